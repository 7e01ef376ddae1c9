//! Making one commit, and offering it to the server.

use std::time::Instant;

use wikismith_wiki::{Error, ErrorKind, Result};

use super::head::Head;
use super::mirror::TRACKING;
use super::{Attempt, Fault, Lock, Mirror};
use crate::api::Author;
use crate::http::SILENCE;

/// What the server says when the branch was not where the lease expected it.
const LOST_RACE: [&str; 6] = [
    "stale info",
    "fetch first",
    "failed to update ref",
    "cannot lock ref",
    "incorrect old value",
    "reference already exists",
];

/// A commit in the making, as a script for `git fast-import`, which needs no work tree.
pub struct Draft {
    base: Head,
    script: Vec<u8>,
}

pub enum Pushed {
    /// With the new commit's id.
    Landed(String),
    /// The branch had moved on.
    Outrun,
    /// The server may or may not have taken the commit.
    Unknown(Error),
}

impl Draft {
    pub fn new(base: &Head, author: &Author, message: &str) -> Self {
        let plain = |text: &str| text.replace(|c: char| c == '<' || c == '>' || c.is_control(), "");
        let script = format!(
            "commit refs/drafts/next\nmark :1\ncommitter {} <{}> {} +0000\ndata {}\n{message}\nfrom {}\n",
            plain(&author.name),
            plain(&author.email),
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

impl Mirror {
    /// The lease makes this a compare-and-swap on the draft's base. A plain push is none: after
    /// someone has rewound the branch, it would bring back the commits that they dropped.
    pub fn push(&self, lock: &Lock, draft: &Draft, deadline: Instant) -> Result<Pushed> {
        let script = [&draft.script[..], b"\nget-mark :1\ndone\n"].concat();
        let import =
            || self.git.local(&["fast-import", "--quiet", "--force", "--done"], script.clone());
        let commit = String::from_utf8_lossy(&self.healing(Some(lock), import)?).trim().to_owned();

        let Head { branch, commit: base } = &draft.base;
        let (lease, refspec) =
            (format!("--force-with-lease={branch}:{base}"), format!("{commit}:{branch}"));
        let patience = deadline.saturating_duration_since(Instant::now()).max(SILENCE / 2);
        let output = self
            .git
            .remote(&["push", "--porcelain", &lease, &self.git.url(), &refspec], patience)?;
        if output.succeeded {
            if let Err(fault) =
                self.advance(Head { branch: branch.clone(), commit: commit.clone() })
            {
                tracing::warn!("the push landed, but the mirror lags: {}", self.give_up(fault));
            }
            return Ok(Pushed::Landed(commit));
        }

        let said = format!("{}{}", output.stderr, String::from_utf8_lossy(&output.stdout));
        if LOST_RACE.iter().any(|sign| said.contains(sign)) {
            return Ok(Pushed::Outrun);
        } else if said.contains("declined") {
            let message =
                format!("The server declined the push: {}", self.git.api.connection.quote(&said));
            return Err(Error::new(
                ErrorKind::Forbidden,
                message,
                "Nothing was written. Ask the server's operator.",
            ));
        }
        let was_refused = output.http_status().is_some_and(|status| !status.is_server_error());
        match self.transfer_fault(output) {
            Fault::Other(error) if was_refused => Err(error),
            Fault::Other(error) => Ok(Pushed::Unknown(error)),
            Fault::Mirror(complaint) => {
                let fault = self.rebuild(lock, &complaint).err().unwrap_or(Fault::Mirror(said));
                Ok(Pushed::Unknown(self.give_up(fault)))
            }
        }
    }

    fn advance(&self, head: Head) -> Attempt<()> {
        self.git.local(&["update-ref", TRACKING, &head.commit], Vec::new())?;
        self.adopt(head)
    }
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
