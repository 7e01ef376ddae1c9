//! A mirror that leaves files on the server until they are needed.
//!
//! Git would fetch each missing file by itself, one request at a time and without the user's
//! login. So that is turned off, and we fetch them here.

use std::collections::HashSet;

use crate::command::LONGEST_RUN;
use crate::fault::MirrorResult;
use crate::mirror::{FILTER, Mirror};

impl Mirror {
    /// Fetches those of `wanted` that are missing, in one request. They must be within the commits
    /// that `scope` names, in the words of `git rev-list`.
    pub(crate) fn fetch_missing<'a>(
        &self,
        scope: &[&str],
        wanted: impl Iterator<Item = &'a str>,
    ) -> MirrorResult<()> {
        let mut wanted = wanted.peekable();
        if !self.git.remote.leaves_out_blobs || wanted.peek().is_none() {
            return Ok(());
        }
        let args = [&["rev-list", "--objects", "--quiet", "--missing=print"], scope].concat();
        let listing = self.git.local(&args, Vec::new())?;
        let listing = String::from_utf8_lossy(&listing);
        let missing: HashSet<_> =
            listing.lines().filter_map(|line| line.strip_prefix('?')).collect();
        self.fetch_blobs(&Vec::from_iter(wanted.filter(|blob| missing.contains(blob))))
    }

    pub(crate) fn fetch_blobs(&self, blobs: &[&str]) -> MirrorResult<()> {
        if blobs.is_empty() {
            return Ok(());
        }
        let command = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags"];
        let rest = ["--no-write-fetch-head", FILTER, "--stdin", "--", &self.git.remote.url];
        let input = (blobs.join("\n") + "\n").into_bytes();
        let output = self.git.transfer(&[&command[..], &rest].concat(), input, LONGEST_RUN)?;
        if output.succeeded { Ok(()) } else { Err(self.transfer_fault(output)) }
    }
}
