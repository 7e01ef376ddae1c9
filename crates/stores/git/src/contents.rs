//! What a commit is to do, checked against a tree and turned into edits of its files.

use std::borrow::Cow;

use wikismith_wiki::{Change, Error, FileChange, PageFile, PageId, Person, Result, decode, limits};

use crate::edits::Edit;
use crate::mirror::{Lock, Mirror};
use crate::names::{PageMove, ReadListing};
use crate::tree::{File, Tree};

/// Git knows of a file's mode only whether it can be run.
fn git_mode(permission_bits: Option<u32>) -> &'static str {
    if permission_bits.is_some_and(|bits| bits & 0o100 != 0) { "100755" } else { "100644" }
}

fn no_symlinks() -> Error {
    Error::unsupported("change a symbolic link")
}

/// What one commit does to one page. `None` stands for no page.
pub struct Write<'a> {
    pub id: &'a PageId,
    pub expected: Option<&'a str>,
    pub text: Option<&'a str>,
    /// The id that a new page had so far. Another write removes that.
    pub moved_from: Option<&'a PageId>,
    /// The very file that the page is to get back.
    pub file: Option<&'a PageFile>,
}

impl<'a> Write<'a> {
    pub fn new(id: &'a PageId, expected: Option<&'a str>, text: Option<&'a str>) -> Self {
        Self { id, expected, text, moved_from: None, file: None }
    }

    pub(crate) fn all_for(tree: &Tree, change: &'a Change) -> Vec<Self> {
        let (old, moved_from) = (change.old().map(|page| &*page.text), change.moved_from());
        let own = Self::new(change.id(), old.filter(|_| moved_from.is_none()), change.new_text());
        let own = Self { moved_from, file: tree.naming.file_to_restore(change), ..own };
        moved_from.map(|from| Self::new(from, old, None)).into_iter().chain([own]).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub writes: &'a [Write<'a>],
    pub files: &'a [FileChange],
    pub is_undo: bool,
    /// The commit's author, where that is not the account.
    pub person: Option<&'a Person>,
}

/// The tree that a commit is made on.
pub(crate) struct Base<'a> {
    pub mirror: &'a Mirror,
    pub lock: Option<&'a Lock>,
    pub tree: &'a Tree,
}

impl<'a> Contents<'a> {
    pub fn are_as_expected(&self, base: &Base<'_>) -> Result<bool> {
        let Base { mirror, lock, tree } = *base;
        for write in self.writes {
            let read =
                |file: &File| mirror.blob(lock, write.id.as_str(), &file.blob, limits::check_page);
            let current = tree.get(write.id).map(read).transpose()?;
            if current.as_deref() != write.expected.map(str::as_bytes) {
                return Ok(false);
            }
        }
        for change in self.files {
            let holds = match change {
                FileChange::Write { path, old, .. } => {
                    mirror.file(lock, tree, path.as_str())? == *old
                }
                FileChange::Move { from, .. } => tree.file(from.as_str()).is_some(),
                FileChange::Symlink { .. } => return Err(no_symlinks()),
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn edits(&self, base: &Base<'a>) -> Result<Vec<Edit<'a>>> {
        let mut edits = Vec::new();
        let (tree, mut moves) = (base.tree, Vec::<(Option<&str>, Option<String>)>::new());
        for write in self.writes {
            let (own, restored) =
                (tree.get(write.id), write.file.map(|file| file.path.to_string()));
            if let (Some(file), Some(text)) = (own, write.text)
                && restored.as_ref().is_none_or(|path| *path == file.path)
            {
                let (path, bytes) = (file.path.clone(), text.as_bytes().into());
                edits.push(Edit::Put { path, mode: &file.mode, bytes });
                continue;
            } else if let Some(file) = own {
                edits.push(Edit::Remove { path: &file.path });
                moves.push((Some(&file.path), None));
            }
            let Some(text) = write.text else { continue };
            let old = own.or_else(|| tree.get(write.moved_from?));
            let old_path = old.map(|file| &*file.path);
            let path = restored
                .or_else(|| tree.naming.file_after_move(write.id, old_path.unwrap_or_default()));
            let path = path.ok_or_else(|| {
                let message = format!("No file can be the page {}", write.id);
                Error::invalid(message, "Choose another title.")
            })?;
            let mode =
                old.map_or(git_mode(write.file.and_then(|file| file.mode)), |file| &file.mode);
            edits.push(Edit::Put {
                path: base.free(&path)?.to_owned(),
                mode,
                bytes: text.as_bytes().into(),
            });
            moves.retain(|(from, _)| old.is_none() || *from != old_path);
            moves.push((old_path, Some(path)));
        }
        for change in self.files {
            match change {
                FileChange::Write { path, new, mode, .. } => {
                    edits.extend(base.write(path.as_str(), new.as_deref().map(Cow::from), *mode)?)
                }
                FileChange::Move { from, to } => {
                    edits.push(Edit::Rename { from: from.as_str(), to: base.free(to.as_str())? })
                }
                FileChange::Symlink { .. } => return Err(no_symlinks()),
            }
        }
        let moves: Vec<_> =
            moves.iter().map(|(from, to)| PageMove { from: *from, to: to.as_deref() }).collect();
        for edit in tree.naming.update_listings(&moves, base)? {
            // An undo brings such a file back itself, and so starts none.
            let mut changed = self.files.iter().flat_map(FileChange::paths);
            let is_settled = changed.any(|path| path.as_str() == edit.path)
                || self.is_undo && tree.file(&edit.path).is_none();
            if !is_settled {
                let bytes = edit.text.map(|text| text.into_bytes().into());
                edits.extend(base.write(&edit.path, bytes, None)?);
            }
        }
        Ok(edits)
    }
}

impl<'a> Base<'a> {
    /// What gives the file at `path` these bytes, or removes it.
    fn write(
        &self,
        path: &str,
        bytes: Option<Cow<'a, [u8]>>,
        mode: Option<u32>,
    ) -> Result<Option<Edit<'a>>> {
        Ok(match (self.tree.other_file(path), bytes) {
            (Some(file), Some(bytes)) => {
                Some(Edit::Put { path: path.to_owned(), mode: &file.mode, bytes })
            }
            (Some(file), None) => Some(Edit::Remove { path: &file.path }),
            (None, Some(bytes)) => {
                Some(Edit::Put { path: self.free(path)?.to_owned(), mode: git_mode(mode), bytes })
            }
            (None, None) => None,
        })
    }

    fn free<'p>(&self, path: &'p str) -> Result<&'p str> {
        let in_repository = self.mirror.git.remote.in_repository(path);
        let is_gits = |name: &str| name == ".." || name.eq_ignore_ascii_case(".git");
        if in_repository.split('/').any(is_gits) {
            let message = format!("{path:?} is no path in the repository");
            return Err(Error::invalid(message, "Choose another name."));
        }
        self.tree.check_free(path).map(|()| path)
    }
}

impl ReadListing for Base<'_> {
    fn read(&self, path: &str) -> Result<Option<String>> {
        let bytes = self.mirror.file(self.lock, self.tree, path)?;
        bytes.map(|bytes| decode(path, bytes)).transpose()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        self.tree.names_in(folder)
    }
}
