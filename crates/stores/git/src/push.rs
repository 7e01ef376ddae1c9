//! Making one commit, and offering it to the server.

use wikismith_wiki::{Deadline, Error, ErrorKind, Result};

use crate::command::LONGEST_SILENCE;
use crate::fault::Fault;
use crate::head::Head;
use crate::host::{Committer, Pushed};
use crate::mirror::{Lock, Mirror};

/// Git's reasons for a refusal when the branch was not where the lease expected it.
const LOST_RACE: [&str; 7] = [
    "stale info",
    "fetch first",
    "failed to update ref",
    "failed to lock",
    "cannot lock ref",
    "incorrect old value",
    "reference already exists",
];

/// A commit in the making, as a script for `git fast-import`, which needs no work tree.
pub(crate) struct Draft {
    base: Head,
    script: Vec<u8>,
}

impl Draft {
    pub fn new(base: &Head, committer: &Committer, message: &str) -> Self {
        let plain = |text: &str| text.replace(|c: char| c == '<' || c == '>' || c.is_control(), "");
        let script = format!(
            "commit refs/drafts/next\nmark :1\ncommitter {} <{}> {} +0000\ndata {}\n{message}\nfrom {}\n",
            plain(&committer.name),
            plain(&committer.email),
            jiff::Timestamp::now().as_second(),
            message.len(),
            base.commit,
        );
        Self { base: base.clone(), script: script.into_bytes() }
    }

    pub fn put(&mut self, path: &str, mode: &str, text: &str) {
        self.script
            .extend(format!("M {mode} inline {}\ndata {}\n", quoted(path), text.len()).bytes());
        self.script.extend(text.bytes().chain([b'\n']));
    }

    pub fn remove(&mut self, path: &str) {
        self.script.extend(format!("D {}\n", quoted(path)).bytes());
    }
}

/// The lease makes this a compare-and-swap on the draft's base. A plain push is none: after
/// someone has rewound the branch, it would bring back the commits that they dropped.
pub(crate) fn push(
    mirror: &Mirror,
    lock: &Lock,
    draft: &Draft,
    deadline: &Deadline,
) -> Result<Pushed> {
    let git = &mirror.git;
    let script = [&draft.script[..], b"\nget-mark :1\ndone\n"].concat();
    let import = || git.local(&["fast-import", "--quiet", "--force", "--done"], script.clone());
    let commit = String::from_utf8_lossy(&mirror.or_rebuild(Some(lock), import)?).trim().to_owned();

    deadline.check_not_cancelled()?;
    let Head { branch, commit: base } = &draft.base;
    let lease = format!("--force-with-lease={branch}:{base}");
    let refspec = format!("{commit}:{branch}");
    let timeout = deadline.remaining().max(LONGEST_SILENCE / 2);
    let output =
        git.transfer(&["push", "--porcelain", &lease, &git.remote.url, &refspec], timeout)?;
    if output.succeeded {
        let head = Head { branch: branch.clone(), commit: commit.clone() };
        if let Err(fault) = mirror.advance(lock, head) {
            tracing::warn!("the push landed, but the mirror lags: {}", mirror.to_error(fault));
        }
        return Ok(Pushed::Landed(commit));
    }

    let porcelain = String::from_utf8_lossy(&output.stdout);
    let refusal = refusal(&porcelain).unwrap_or_default();
    let said = format!("{refusal} {}", output.stderr);
    if LOST_RACE.iter().any(|reason| refusal.contains(reason)) {
        return Ok(Pushed::LostRace);
    } else if refusal.contains("declined") {
        let message = format!("The server declined the push: {}", git.remote.quote(&said));
        let hint = "Nothing was written. Ask the server's operator.";
        return Err(Error::new(ErrorKind::Forbidden, message, hint));
    }
    let was_refused = output.http_status().is_some_and(|status| !status.is_server_error());
    match mirror.transfer_fault(output) {
        Fault::Other(error) if was_refused => Err(error),
        Fault::Other(error) => Ok(Pushed::Unknown(error)),
        Fault::Mirror(complaint) => {
            let fault = mirror.rebuild(lock, &complaint).err().unwrap_or(Fault::Mirror(said));
            Ok(Pushed::Unknown(mirror.to_error(fault)))
        }
    }
}

/// Git's verdict on the branch if it was not updated, such as `[rejected] (stale info)`.
fn refusal(porcelain: &str) -> Option<&str> {
    porcelain.lines().find_map(|line| line.strip_prefix("!\t")?.rsplit('\t').next())
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
