//! Waiting for a git process, and reading what it said.

use std::io::{self, Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use wikismith_remote::StatusCode;
use wikismith_wiki::Error;

pub(crate) struct Output {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    /// The HTTP status that made the command fail.
    pub fn http_status(&self) -> Option<StatusCode> {
        if self.says(&[
            "could not read Username",
            "could not read Password",
            "unable to get password",
            "Authentication failed",
        ]) {
            return Some(StatusCode::UNAUTHORIZED);
        }
        let (_, rest) = self.own_lines().find_map(|line| line.split_once("returned error: "))?;
        rest.get(..3)?.parse().ok()
    }

    /// Whether the command failed on the way to the server, rather than in the mirror.
    pub fn is_network_failure(&self) -> bool {
        self.says(&[
            "unable to access",
            "RPC failed",
            "timed out",
            "' not found",
            "Could not read from remote",
        ])
    }

    pub fn is_certificate_failure(&self) -> bool {
        self.says(&["certificate", "verification failed"])
    }

    pub fn says(&self, signs: &[&str]) -> bool {
        self.own_lines().any(|line| signs.iter().any(|sign| line.contains(sign)))
    }

    /// The server and its hooks can say anything, so only git's own lines are evidence.
    fn own_lines(&self) -> impl Iterator<Item = &str> {
        self.stderr.lines().filter(|line| !line.starts_with("remote:"))
    }
}

/// Lets [`finish`] end the command together with the helpers that it starts: one that lived on
/// could complete a push after we have looked for it. It also leaves ssh no terminal to prompt on.
#[cfg(unix)]
pub(crate) fn in_own_session(command: &mut Command) -> Result<(), Error> {
    use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
    let others = CommandWrap::from(Command::new(command.get_program()));
    ProcessSession.pre_spawn(command, &others).map_err(|cause| Error::io("start git", &cause))
}

#[cfg(windows)]
pub(crate) fn in_own_session(command: &mut Command) -> Result<(), Error> {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    Ok(())
}

/// Feeds the child and collects its output. One that outlasts `timeout` is killed.
pub(crate) fn finish(mut child: Child, input: Vec<u8>, timeout: Duration) -> Result<Output, Error> {
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    if !input.is_empty() {
        // A child that stops reading fails, and says why.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    } else {
        drop(stdin);
    }
    let complaint = thread::spawn(move || read_all(stderr));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send((read_all(stdout), complaint.join())));
    let failed = |cause: io::Error| Error::io("run git", &cause);
    let Ok((stdout, Ok(stderr))) = receiver.recv_timeout(timeout) else {
        kill_with_helpers(&mut child).and_then(|()| child.wait()).map_err(failed)?;
        let stderr = format!("git timed out after {} s", timeout.as_secs());
        return Ok(Output { succeeded: false, stdout: Vec::new(), stderr });
    };
    Ok(Output {
        succeeded: child.wait().map_err(failed)?.success(),
        stdout: stdout.map_err(failed)?,
        stderr: String::from_utf8_lossy(&stderr.map_err(failed)?).into_owned(),
    })
}

fn read_all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes))?;
    Ok(bytes)
}

#[cfg(unix)]
fn kill_with_helpers(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    // There is no such group unless the child was started in one of its own.
    kill_process_group(Pid::from_child(child), Signal::KILL).or_else(|_| child.kill())
}

#[cfg(not(unix))]
fn kill_with_helpers(child: &mut Child) -> io::Result<()> {
    let tree =
        Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
    if tree.is_ok_and(|tree| tree.status.success()) { Ok(()) } else { child.kill() }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use super::*;

    #[test]
    fn a_timeout_ends_the_commands_children_too() {
        let (mut reader, writer) = io::pipe().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", "(printf started >&2; sleep 20; printf survived >&2); :"]);
        in_own_session(&mut command).unwrap();
        let child = command.stdout(Stdio::piped()).stderr(writer).spawn().unwrap();
        drop(command);
        reader.read_exact(&mut [0; "started".len()]).unwrap();
        assert!(!finish(child, Vec::new(), Duration::ZERO).unwrap().succeeded);
        assert_eq!(io::read_to_string(reader).unwrap(), "");
    }
}
