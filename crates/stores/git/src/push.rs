//! Making one commit, and offering it to the server.

use wikismith_wiki::{Deadline, ErrorKind, Result};

use crate::command::LONGEST_SILENCE;
use crate::fault::Fault;
use crate::head::Head;
use crate::host::{Committer, Pushed};
use crate::mirror::{Lock, Mirror};
use crate::refusal;
use crate::remote::Remote;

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
pub(crate) struct CommitBuilder<'a> {
    remote: &'a Remote,
    /// Its commit is empty for a branch that is yet to be made.
    base: Head,
    script: Vec<u8>,
}

impl<'a> CommitBuilder<'a> {
    pub fn new(remote: &'a Remote, base: Head, committer: &Committer, message: &str) -> Self {
        let plain = |text: &str| text.replace(|c: char| c == '<' || c == '>' || c.is_control(), "");
        let mut script = format!(
            "commit refs/drafts/next\nmark :1\ncommitter {} <{}> {} +0000\ndata {}\n{message}\n",
            plain(&committer.name),
            plain(&committer.email),
            jiff::Timestamp::now().as_second(),
            message.len(),
        );
        if !base.commit.is_empty() {
            script.push_str(&format!("from {}\n", base.commit));
        }
        Self { remote, base, script: script.into_bytes() }
    }

    pub fn put(&mut self, path: &str, mode: &str, bytes: &[u8]) {
        let line = format!("M {mode} inline {}\ndata {}\n", self.quoted(path), bytes.len());
        self.script.extend([line.as_bytes(), bytes, b"\n"].concat());
    }

    pub fn remove(&mut self, path: &str) {
        self.script.extend(format!("D {}\n", self.quoted(path)).bytes());
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        self.script.extend(format!("R {} {}\n", self.quoted(from), self.quoted(to)).bytes());
    }

    fn quoted(&self, path: &str) -> String {
        let path = self.remote.in_repository(path);
        format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

/// The lease makes this a compare-and-swap on the draft's base. A plain push is none: after
/// someone has rewound the branch, it would bring back the commits that they dropped.
pub(crate) fn push(
    mirror: &Mirror,
    lock: &Lock,
    builder: &CommitBuilder<'_>,
    deadline: &Deadline,
) -> Result<Pushed> {
    let git = &mirror.git;
    let script = [&builder.script[..], b"\nget-mark :1\ndone\n"].concat();
    let import = || git.local(&["fast-import", "--quiet", "--force", "--done"], script.clone());
    let commit = String::from_utf8_lossy(&mirror.or_rebuild(Some(lock), import)?).trim().to_owned();

    deadline.check_not_cancelled()?;
    let Head { branch, commit: base } = &builder.base;
    let lease = format!("--force-with-lease={branch}:{base}");
    let refspec = format!("{commit}:{branch}");
    let timeout = deadline.remaining().max(LONGEST_SILENCE / 2);
    let mut args = vec!["push", "--porcelain", &lease];
    // A thin pack is made against the old files, which we may not have.
    args.extend(git.remote.leaves_out_blobs.then_some("--no-thin"));
    args.extend(["--", &git.remote.url, &refspec]);
    let output = git.transfer(&args, Vec::new(), timeout)?;
    if output.succeeded {
        let head = Head { branch: branch.clone(), commit: commit.clone() };
        if let Err(fault) = mirror.advance(lock, head) {
            tracing::warn!("the push landed, but the mirror lags: {}", mirror.to_error(fault));
        }
        return Ok(Pushed::Landed(commit));
    }

    let porcelain = String::from_utf8_lossy(&output.stdout);
    let verdict = verdict(&porcelain).unwrap_or_default();
    let said = format!("{verdict} {}", output.stderr);
    if LOST_RACE.iter().any(|reason| verdict.contains(reason)) {
        return Ok(Pushed::LostRace);
    } else if let Some(refusal) = refusal::of_push(&git.remote, verdict, &output) {
        return Err(refusal);
    }
    let was_refused = output.http_status().is_some_and(|status| !status.is_server_error());
    match mirror.transfer_fault(output) {
        Fault::Other(error) if was_refused || error.kind != ErrorKind::Unavailable => Err(error),
        Fault::Other(error) => Ok(Pushed::Unknown(error)),
        Fault::Mirror(complaint) => {
            let fault = mirror.rebuild(lock, &complaint).err().unwrap_or(Fault::Mirror(said));
            Ok(Pushed::Unknown(mirror.to_error(fault)))
        }
    }
}

/// Git's verdict on the branch if it was not updated, such as `[rejected] (stale info)`.
fn verdict(porcelain: &str) -> Option<&str> {
    porcelain.lines().find_map(|line| line.strip_prefix("!\t")?.rsplit('\t').next())
}
