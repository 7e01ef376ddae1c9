//! The files of a draft that are no pages. One that is only moved is never read.

use std::collections::{BTreeMap, HashMap};

use crate::change::FileChange;
use crate::error::Result;
use crate::names::FilePath;
use crate::wiki::Wiki;

pub(crate) struct DraftFiles<'a> {
    wiki: &'a Wiki,
    /// `None` stands for no file.
    changed: BTreeMap<FilePath, Option<Content>>,
}

#[derive(Clone)]
enum Content {
    Bytes(Vec<u8>),
    /// What the wiki has at this path.
    Of(FilePath),
}

impl<'a> DraftFiles<'a> {
    pub fn new(wiki: &'a Wiki) -> Self {
        Self { wiki, changed: BTreeMap::new() }
    }

    fn content(&self, path: &FilePath) -> Option<Content> {
        let stored = || self.is_stored(path).then(|| Content::Of(path.clone()));
        self.changed.get(path).map_or_else(stored, Clone::clone)
    }

    fn is_stored(&self, path: &FilePath) -> bool {
        self.wiki.backend.store.has_file(path.as_str())
    }

    pub fn has(&self, path: &FilePath) -> bool {
        self.content(path).is_some()
    }

    pub fn read(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        match self.changed.get(path) {
            None => self.wiki.read_file(path),
            Some(Some(Content::Of(origin))) => self.wiki.read_file(origin),
            Some(Some(Content::Bytes(bytes))) => Ok(Some(bytes.clone())),
            Some(None) => Ok(None),
        }
    }

    pub fn write(&mut self, path: &FilePath, bytes: Option<Vec<u8>>) {
        self.changed.insert(path.clone(), bytes.map(Content::Bytes));
    }

    pub fn rename(&mut self, from: &FilePath, to: &FilePath) {
        self.changed.insert(to.clone(), self.content(from));
        self.changed.insert(from.clone(), None);
    }

    /// From old path to new.
    pub fn moves(&self) -> HashMap<String, String> {
        self.plain_moves()
            .into_iter()
            .map(|(from, to)| (from.to_string(), to.to_string()))
            .collect()
    }

    fn plain_moves(&self) -> BTreeMap<&FilePath, &FilePath> {
        let mut moves = BTreeMap::new();
        for (to, content) in &self.changed {
            if let Some(Content::Of(from)) = content
                && matches!(self.changed.get(from), Some(None))
                && !self.is_stored(to)
            {
                moves.insert(from, to);
            }
        }
        moves
    }

    pub fn finish(self) -> Result<Vec<FileChange>> {
        let (moves, mut changes) = (self.plain_moves(), Vec::new());
        for (path, content) in self.changed.iter().filter(|(path, _)| !moves.contains_key(path)) {
            changes.push(match content {
                Some(Content::Of(from)) if from == path => continue,
                Some(Content::Of(from)) if moves.contains_key(from) => {
                    FileChange::Move { from: from.clone(), to: path.clone() }
                }
                _ => FileChange::Write {
                    path: path.clone(),
                    old: self.wiki.read_file(path)?,
                    new: self.read(path)?,
                },
            });
        }
        Ok(changes)
    }
}
