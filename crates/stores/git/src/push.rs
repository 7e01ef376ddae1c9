//! Making one commit, and offering it to the server.

use wikismith_wiki::{Deadline, ErrorKind, Notice, Person, Result};

use crate::command::LONGEST_SILENCE;
use crate::edits::Edit;
use crate::fault::Fault;
use crate::head::Head;
use crate::host::{Committer, Pushed};
use crate::mirror::{Lock, Mirror};
use crate::remote::Remote;
use crate::{pull_request, refusal};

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

/// A host links a commit to the account that has its address, and none has this one.
const NO_EMAIL: &str = "person@noreply.invalid";

/// Where a commit goes.
pub(crate) struct Destination {
    /// Such as `refs/heads/main`.
    pub branch: String,
    /// `None` for the first commit of a repository.
    pub parent: Option<String>,
    /// Whether the branch is yet to be made. If not, it has to stand at `parent`.
    pub is_new: bool,
}

/// A commit in the making, as a script for `git fast-import`, which needs no work tree.
pub(crate) struct CommitBuilder<'a> {
    remote: &'a Remote,
    to: &'a Destination,
    script: Vec<u8>,
}

impl<'a> CommitBuilder<'a> {
    pub fn new(
        remote: &'a Remote,
        to: &'a Destination,
        author: Option<&Person>,
        committer: &Committer,
        message: &str,
    ) -> Self {
        let plain = |text: &str| text.replace(|c: char| c == '<' || c == '>' || c.is_control(), "");
        let now = jiff::Timestamp::now().as_second();
        let line =
            |role, name, email| format!("{role} {} <{}> {now} +0000\n", plain(name), plain(email));
        let author = author.map(|one| line("author", one.name(), one.email().unwrap_or(NO_EMAIL)));
        let mut script = format!(
            "commit refs/drafts/next\nmark :1\n{}{}data {}\n{message}\n",
            author.unwrap_or_default(),
            line("committer", &committer.name, &committer.email),
            message.len(),
        );
        script.extend(to.parent.as_ref().map(|parent| format!("from {parent}\n")));
        Self { remote, to, script: script.into_bytes() }
    }

    pub fn add(&mut self, edit: &Edit<'_>) {
        let command = match edit {
            Edit::Put { path, mode, bytes } => {
                let line = format!("M {mode} inline {}\ndata {}\n", self.quoted(path), bytes.len());
                [line.as_bytes(), bytes, b"\n"].concat()
            }
            Edit::Remove { path } => format!("D {}\n", self.quoted(path)).into(),
            Edit::Rename { from, to } => {
                format!("R {} {}\n", self.quoted(from), self.quoted(to)).into()
            }
        };
        self.script.extend(command);
    }

    fn quoted(&self, path: &str) -> String {
        let path = self.remote.in_repository(path);
        format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

/// The lease makes this a compare-and-swap on the draft's base. A plain push is none: after
/// someone has rewound the branch, it would bring back the commits that they dropped.
///
/// `notice` gets what the caller should know of a push that has landed.
pub(crate) fn push(
    mirror: &Mirror,
    lock: &Lock,
    builder: &CommitBuilder<'_>,
    deadline: &Deadline,
    notice: &mut Notice,
) -> Result<Pushed> {
    let git = &mirror.git;
    let script = [&builder.script[..], b"\nget-mark :1\ndone\n"].concat();
    let import = || git.local(&["fast-import", "--quiet", "--force", "--done"], script.clone());
    let commit = String::from_utf8_lossy(&mirror.or_rebuild(Some(lock), import)?).trim().to_owned();

    deadline.check_not_cancelled()?;
    let Destination { branch, parent, is_new } = builder.to;
    let expected = parent.as_deref().filter(|_| !is_new).unwrap_or_default();
    let lease = format!("--force-with-lease={branch}:{expected}");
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
        notice.extend(pull_request::notice(&git.remote, &output.stderr));
        return Ok(Pushed::Landed(commit));
    }

    let porcelain = String::from_utf8_lossy(&output.stdout);
    let verdict = verdict(&porcelain).unwrap_or_default();
    let said = format!("{verdict} {}", output.stderr);
    if *is_new && let Some(refusal) = refusal::of_new_branch(&git.remote, verdict, &output) {
        return Err(refusal);
    } else if LOST_RACE.iter().any(|reason| verdict.contains(reason)) {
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
