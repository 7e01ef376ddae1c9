//! One long-lived `git cat-file`, so that reading a page starts no process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use wikismith_wiki::Result;

use crate::command::Git;
use crate::fault::{Fault, MirrorResult};

/// Refuses a size that is too large for what has this name.
pub(crate) type Limit = fn(&str, u64) -> Result<()>;

pub(crate) struct Objects {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    pub fn open(git: &Git) -> MirrorResult<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        command.stderr(Stdio::null());
        let mut child = git.spawn(command)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) =
            pipes.ok_or_else(|| Fault::Mirror("git has no pipes".to_owned()))?;
        Ok(Self { child, requests, answers: BufReader::new(answers) })
    }

    /// After an error the stream is out of step, and this must be dropped.
    pub fn read(&mut self, name: &str, blob: &str, limit: Limit) -> MirrorResult<Vec<u8>> {
        let broken =
            |cause: io::Error| Fault::Mirror(format!("cannot read the object {blob}: {cause}"));
        let mut header = String::new();
        self.requests.write_all(format!("{blob}\n").as_bytes()).map_err(broken)?;
        self.answers.read_line(&mut header).map_err(broken)?;
        let size =
            header.trim_end().split_once(" blob ").and_then(|(_, size)| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| Fault::Mirror(format!("the object {blob} is missing")))?;
        limit(name, size as u64)?;
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes).map_err(broken)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        if let Err(cause) = self.child.kill().and_then(|()| self.child.wait()) {
            tracing::debug!("cannot end git cat-file: {cause}");
        }
    }
}
