//! Asking git itself for a repository's branches, where no host has a quicker way.

use std::fs;

use wikismith_wiki::{Error, Result};

use crate::command::LONGEST_SILENCE;
use crate::head::Branches;
use crate::mirror::{Lock, Mirror};

impl Mirror {
    /// `pattern` says which branches are wanted, as in `refs/heads/*`.
    pub(crate) fn list_branches(&self, pattern: &str) -> Result<Branches> {
        let listing =
            self.ask(&["ls-remote", "--symref", "--", &self.git.remote.url, "HEAD", pattern])?;
        Ok(Branches::from_listing(&listing))
    }

    /// The branch that an empty repository's `HEAD` names, which only a clone reveals.
    pub(crate) fn unborn_branch(&self, _lock: &Lock, otherwise: &str) -> Result<String> {
        let clone = self.git.folder.join("empty");
        let failed = |cause| Error::io(format_args!("use {}", clone.display()), &cause);
        if clone.exists() {
            fs::remove_dir_all(&clone).map_err(failed)?;
        }
        let (default, path) = (format!("init.defaultBranch={otherwise}"), clone.to_string_lossy());
        let command = ["-c", &default, "clone", "--bare", "--quiet", "--depth=1", "--template="];
        self.ask(&[&command[..], &["--", &self.git.remote.url, &path]].concat())?;
        let head = fs::read_to_string(clone.join("HEAD")).map_err(failed)?;
        fs::remove_dir_all(&clone).map_err(failed)?;
        let named = head.trim().strip_prefix("ref: refs/heads/");
        Ok(format!("refs/heads/{}", named.unwrap_or(otherwise)))
    }

    /// Makes the repository that a first commit is made in.
    pub(crate) fn start_empty(&self, _lock: &Lock) -> Result<()> {
        let init = self.git.local(&["init", "--quiet", "--bare", "--template="], Vec::new());
        init.map(drop).map_err(|fault| self.to_error(fault))
    }

    fn ask(&self, args: &[&str]) -> Result<String> {
        let output = self.git.transfer(args, Vec::new(), LONGEST_SILENCE)?;
        if output.succeeded {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Err(self.server_error(&output).unwrap_or_else(|| self.not_reached(&output)))
    }
}
