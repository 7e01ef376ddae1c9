//! The file that tells the copy of a half-done move from another page with the same text.

use std::fs;
use std::io;
use std::path::PathBuf;

use wikismith_wiki::{PageId, digest};

use crate::files::if_found;
use crate::state::{Lock, State};

pub(crate) struct MoveMark(PathBuf);

impl MoveMark {
    pub fn of(state: &State, from: &PageId, to: &PageId) -> Self {
        Self(state.path.join(format!("moving-{}", digest(format!("{from}\0{to}")))))
    }

    pub fn is_set(&self) -> bool {
        self.0.is_file()
    }

    pub fn set(&self, lock: &Lock) -> io::Result<()> {
        lock.stage(b"", None)?.rename_to(&self.0)
    }

    /// The move is over either way, so a failure here must not change its answer.
    pub fn clear(&self) {
        if let Err(cause) = if_found(fs::remove_file(&self.0)) {
            tracing::warn!("cannot remove {}: {cause}", self.0.display());
        }
    }
}
