//! The files of a draft that are no pages. One that is only moved is never read.

use std::collections::{BTreeMap, HashMap};

use crate::text::decode;
use crate::{Error, ErrorKind, FileChange, FilePath, Result, SourceFile, Wiki};

/// Throughout, `None` stands for no file.
pub(crate) struct DraftFiles<'a> {
    wiki: &'a Wiki,
    /// Each file as it was first read, which is what the commit then expects.
    stored: HashMap<FilePath, Option<Vec<u8>>>,
    changed: BTreeMap<FilePath, Option<Content>>,
    /// The symbolic links that are changed, with their new targets.
    links: BTreeMap<FilePath, Option<String>>,
}

#[derive(Clone)]
enum Content {
    /// With the permission bits of a file that comes back.
    Bytes(Vec<u8>, Option<u32>),
    /// What the wiki has at this path.
    Of(FilePath),
}

impl<'a> DraftFiles<'a> {
    pub fn new(wiki: &'a Wiki) -> Self {
        Self { wiki, stored: HashMap::new(), changed: BTreeMap::new(), links: BTreeMap::new() }
    }

    fn is_stored(&self, path: &FilePath) -> bool {
        self.wiki.store().has_file(path.as_str())
    }

    pub fn has(&self, path: &FilePath) -> bool {
        self.changed.get(path).map_or_else(|| self.is_stored(path), Option::is_some)
    }

    pub fn has_changed(&self, path: &FilePath) -> bool {
        self.changed.contains_key(path) || self.links.contains_key(path)
    }

    /// The target of the symbolic link at `path`, as it is written.
    pub fn read_link(&self, path: &FilePath) -> Option<String> {
        self.links.get(path).cloned().unwrap_or_else(|| self.wiki.store().read_link(path))
    }

    pub fn set_link(&mut self, path: &FilePath, target: Option<String>) {
        self.links.insert(path.clone(), target);
    }

    /// Takes in a file that has been read in another way. The first reading stays.
    pub fn note_stored(&mut self, path: &FilePath, bytes: Vec<u8>) {
        self.stored.entry(path.clone()).or_insert(Some(bytes));
    }

    fn stored(&mut self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        if !self.stored.contains_key(path) {
            self.stored.insert(path.clone(), self.wiki.read_file(path)?);
        }
        Ok(self.stored.get(path).cloned().flatten())
    }

    pub fn read(&mut self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        match self.changed.get(path).cloned() {
            None => self.stored(path),
            Some(Some(Content::Of(origin))) => self.stored(&origin),
            Some(Some(Content::Bytes(bytes, _))) => Ok(Some(bytes)),
            Some(None) => Ok(None),
        }
    }

    /// The text that a file has in the draft, where it lies at `path`. Nothing is read from the store,
    /// since `stored` has been read already. `None` if no file is there.
    pub fn text_now(&mut self, stored: &SourceFile, path: &str) -> Result<Option<String>> {
        self.note_stored(&FilePath::new(&*stored.path)?, stored.text.clone().into_bytes());
        self.read(&FilePath::new(path)?)?.map(|bytes| decode(path, bytes)).transpose()
    }

    pub fn write(&mut self, path: &FilePath, bytes: Option<Vec<u8>>, mode: Option<u32>) {
        self.changed.insert(path.clone(), bytes.map(|bytes| Content::Bytes(bytes, mode)));
    }

    /// Moves a file that is there. Never overwrites.
    pub fn rename(&mut self, from: &FilePath, to: &FilePath) -> Result<()> {
        self.wiki.permissions().check(to)?;
        if self.has(to) {
            let message = format!("The file {to} already exists");
            return Err(Error::new(ErrorKind::AlreadyExists, message, "Move or delete it first."));
        }
        let content = self.changed.insert(from.clone(), None);
        self.changed.insert(to.clone(), content.unwrap_or_else(|| Some(Content::Of(from.clone()))));
        Ok(())
    }

    /// The files that can simply be renamed, from old path to new.
    pub fn moves(&self) -> BTreeMap<FilePath, FilePath> {
        let mut moves = BTreeMap::new();
        for (to, content) in &self.changed {
            if let Some(Content::Of(from)) = content
                && matches!(self.changed.get(from), Some(None))
                && !self.is_stored(to)
            {
                moves.insert(from.clone(), to.clone());
            }
        }
        moves
    }

    pub fn into_changes(mut self) -> Result<Vec<FileChange>> {
        let (moves, mut changes) = (self.moves(), Vec::new());
        for (path, content) in std::mem::take(&mut self.changed) {
            let (new, mode) = match content {
                None if moves.contains_key(&path) => continue,
                Some(Content::Of(from)) if from == path => continue,
                Some(Content::Of(from)) if moves.contains_key(&from) => {
                    changes.push(FileChange::Move { from, to: path });
                    continue;
                }
                Some(Content::Of(from)) => (self.stored(&from)?, None),
                Some(Content::Bytes(bytes, mode)) => (Some(bytes), mode),
                None => (None, None),
            };
            let old = self.stored(&path)?;
            if old != new {
                changes.push(FileChange::Write { path, old, new, mode });
            }
        }
        for (path, new) in self.links {
            let old = self.wiki.store().read_link(&path);
            changes.extend((old != new).then_some(FileChange::Symlink { path, old, new }));
        }
        Ok(changes)
    }
}
