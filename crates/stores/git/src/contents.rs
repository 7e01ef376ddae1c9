//! What a commit is to do, checked against a tree and written into a draft.

use wikismith_wiki::{Change, Error, ErrorKind, FileChange, PageId, Result, decode, limits};

use crate::mirror::{Lock, Mirror};
use crate::names::{PageMove, ReadListing};
use crate::push::CommitBuilder;
use crate::tree::{File, Tree};

const PLAIN_FILE: &str = "100644";

/// What one commit does to one page. `None` stands for no page.
pub struct Write<'a> {
    pub id: &'a PageId,
    pub expected: Option<&'a str>,
    pub text: Option<&'a str>,
    /// The id that a new page had so far. Another write removes that.
    pub moved_from: Option<&'a PageId>,
}

impl<'a> Write<'a> {
    pub(crate) fn all_for(change: &'a Change) -> Vec<Self> {
        let (id, text, moved_from) = (change.id(), change.new_text(), None);
        match change {
            Change::Rename { page, .. } => vec![
                Self { id: &page.id, expected: Some(&page.text), text: None, moved_from },
                Self { id, expected: None, text, moved_from: Some(&page.id) },
            ],
            _ => {
                vec![Self { id, expected: change.old().map(|page| &*page.text), text, moved_from }]
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub writes: &'a [Write<'a>],
    pub files: &'a [FileChange],
}

/// The tree that a commit is made on.
pub(crate) struct Base<'a> {
    pub mirror: &'a Mirror,
    pub lock: &'a Lock,
    pub tree: &'a Tree,
}

impl Contents<'_> {
    pub fn are_as_expected(&self, base: &Base<'_>) -> Result<bool> {
        let Base { mirror, lock, tree } = *base;
        for write in self.writes {
            let read = |file: &File| {
                mirror.blob(Some(lock), write.id.as_str(), &file.blob, limits::check_page)
            };
            let current = tree.get(write.id).map(read).transpose()?;
            if current.as_deref() != write.expected.map(str::as_bytes) {
                return Ok(false);
            }
        }
        for change in self.files {
            let holds = match change {
                FileChange::Write { path, old, .. } => {
                    mirror.file(Some(lock), tree, path.as_str())? == *old
                }
                FileChange::Move { from, .. } => tree.file(from.as_str()).is_some(),
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn write_into(&self, builder: &mut CommitBuilder<'_>, base: &Base<'_>) -> Result<()> {
        let (tree, mut moves) = (base.tree, Vec::<(Option<&str>, Option<String>)>::new());
        for write in self.writes {
            match (tree.get(write.id), write.text) {
                (Some(file), Some(text)) => builder.put(&file.path, &file.mode, text.as_bytes()),
                (Some(file), None) => {
                    builder.remove(&file.path);
                    moves.push((Some(&file.path), None));
                }
                (None, Some(text)) => {
                    let old = write.moved_from.and_then(|id| tree.get(id)).map(|file| &*file.path);
                    let path = tree.naming.file_after_move(write.id, old.unwrap_or_default());
                    let path = path.ok_or_else(|| {
                        Error::invalid(
                            format!("No file can be the page {}", write.id),
                            "Choose another title.",
                        )
                    })?;
                    builder.put(base.free(&path)?, PLAIN_FILE, text.as_bytes());
                    moves.retain(|(from, _)| old.is_none() || *from != old);
                    moves.push((old, Some(path)));
                }
                (None, None) => {}
            }
        }
        for change in self.files {
            match change {
                FileChange::Write { path, new, .. } => {
                    base.write(builder, path.as_str(), new.as_deref())?
                }
                FileChange::Move { from, to } => {
                    builder.rename(from.as_str(), base.free(to.as_str())?)
                }
            }
        }
        let moves: Vec<_> =
            moves.iter().map(|(from, to)| PageMove { from: *from, to: to.as_deref() }).collect();
        for edit in tree.naming.update_listings(&moves, base)? {
            // An undo brings such a file back itself.
            if !self.files.iter().flat_map(FileChange::paths).any(|path| path.as_str() == edit.path)
            {
                base.write(builder, &edit.path, edit.text.as_deref().map(str::as_bytes))?;
            }
        }
        Ok(())
    }
}

impl Base<'_> {
    fn write(
        &self,
        builder: &mut CommitBuilder<'_>,
        path: &str,
        bytes: Option<&[u8]>,
    ) -> Result<()> {
        match (self.tree.other_file(path), bytes) {
            (Some(file), Some(bytes)) => builder.put(path, &file.mode, bytes),
            (Some(_), None) => builder.remove(path),
            (None, Some(bytes)) => builder.put(self.free(path)?, PLAIN_FILE, bytes),
            (None, None) => {}
        }
        Ok(())
    }

    fn free<'p>(&self, path: &'p str) -> Result<&'p str> {
        let in_repository = self.mirror.git.remote.in_repository(path);
        let is_gits = |name: &str| name == ".." || name.eq_ignore_ascii_case(".git");
        if in_repository.split('/').any(is_gits) {
            return Err(Error::invalid(
                format!("{path:?} is no path in the repository"),
                "Choose another name.",
            ));
        } else if self.tree.is_obstructed(path) {
            let message =
                format!("The wiki has a folder, a link or another file in the way of {path:?}");
            return Err(Error::new(ErrorKind::AlreadyExists, message, "Choose another name."));
        }
        Ok(path)
    }
}

impl ReadListing for Base<'_> {
    fn read(&self, path: &str) -> Result<Option<String>> {
        let bytes = self.mirror.file(Some(self.lock), self.tree, path)?;
        bytes.map(|bytes| decode(path, bytes)).transpose()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        self.tree.names_in(folder)
    }
}
