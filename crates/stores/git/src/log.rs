//! The wiki's history, and each page's way through it.
//!
//! `git log --follow` is not used: it takes a page that resembles another for its copy, and goes
//! on with the other's history.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use wikismith_wiki::{PageId, paths};

use crate::trailer::{Facts, has_trailer, person_in};
use crate::tree::{Tree, permission_bits};

pub(crate) const ARGS: [&str; 8] = [
    "log",
    "-z",
    "--raw",
    "--no-abbrev",
    "-M",
    "-c",
    "--date-order",
    "--format=%x01%H%x00%an%x00%at%x00%B",
];

/// Newest first.
#[derive(Default)]
pub struct Log(Vec<LoggedCommit>);

pub struct LoggedCommit {
    pub id: String,
    pub author: String,
    pub date: Timestamp,
    pub message: String,
    pub(crate) changes: Vec<FileChange>,
}

pub(crate) struct FileChange {
    pub path: String,
    is_new: bool,
    pub moved_from: Option<String>,
    /// `None` if the file was deleted.
    pub blob: Option<String>,
    /// `None` if the file is new.
    pub old_blob: Option<String>,
    /// Its permission bits before.
    pub old_mode: Option<u32>,
}

/// A commit that touched a page.
pub struct PageCommit<'a> {
    pub commit: &'a LoggedCommit,
    pub(crate) path: &'a str,
    /// The page afterwards. `None` if it was deleted.
    pub(crate) blob: Option<&'a str>,
    pub(crate) moved_from: Option<&'a str>,
}

impl Log {
    /// Its paths start at `folder`, as the store's own do.
    pub(crate) fn parse(output: &[u8], folder: &str) -> Self {
        let output = String::from_utf8_lossy(output);
        let mut fields = output.split('\0');
        let mut commits: Vec<LoggedCommit> = Vec::new();
        while let Some(field) = fields.next() {
            let field = field.trim_start_matches('\n');
            if let Some(id) = field.strip_prefix('\x01') {
                commits.extend(LoggedCommit::parse(id, &mut fields));
            } else if let Some(commit) = commits.last_mut().filter(|_| field.starts_with(':')) {
                commit.changes.extend(FileChange::parse(field, &mut fields));
            }
        }
        for change in
            commits.iter_mut().flat_map(|commit| &mut commit.changes).filter(|_| !folder.is_empty())
        {
            for path in change.moved_from.iter_mut().chain([&mut change.path]) {
                *path = paths::relative(folder, path);
            }
        }
        commits.iter_mut().for_each(LoggedCommit::join_our_moves);
        Self(commits)
    }

    pub(crate) fn commits(&self) -> &[LoggedCommit] {
        &self.0
    }

    /// The history of a page that exists or was deleted, through its moves.
    pub fn of_page(&self, tree: &Tree, id: &PageId) -> Vec<PageCommit<'_>> {
        let present: HashSet<&str> = tree.iter().map(|(_, file)| file.path.as_str()).collect();
        let mut path = tree.get(id).map(|file| file.path.as_str());
        // A deleted page is known by its id alone, and a restored one may have had another file.
        let mut former_id = Some(id).filter(|_| path.is_none());
        let has_id =
            |change: &FileChange, id: &PageId| tree.id_of_path(&change.path).as_ref() == Some(id);
        let mut found = Vec::new();
        for commit in &self.0 {
            let is_deletion_of = |change: &FileChange, id: &PageId| {
                change.blob.is_none()
                    && !present.contains(change.path.as_str())
                    && (has_id(change, id)
                        || tree.naming.path_id(&change.path).as_ref() == Some(id))
            };
            let is_the_page = |change: &&FileChange| {
                Some(change.path.as_str()) == path
                    || former_id.is_some_and(|id| is_deletion_of(change, id))
            };
            if let Some(change) = commit.changes.iter().find(is_the_page) {
                let (blob, moved_from) = (change.blob.as_deref(), change.moved_from.as_deref());
                found.push(PageCommit { commit, path: &change.path, blob, moved_from });
                path = Some(moved_from.unwrap_or(&change.path));
                former_id = Some(id).filter(|id| change.is_new && has_id(change, id));
            } else if path.is_some()
                && commit.changes.iter().any(|change| change.moved_from.as_deref() == path)
            {
                // Before this, the name was another page's.
                break;
            }
        }
        found
    }

    /// The file at `path` after a commit that wrote it, whichever page it then was.
    pub(crate) fn written(
        &self,
        path: &str,
        is_wanted: impl Fn(&LoggedCommit) -> bool,
    ) -> Option<&str> {
        let commit = self.0.iter().find(|commit| is_wanted(commit))?;
        commit.changes.iter().find(|change| change.path == path)?.blob.as_deref()
    }

    /// The pages that were deleted and have not come back. One whose id has passed to another file
    /// is listed under its path.
    pub fn deleted(&self, tree: &Tree) -> Vec<PageId> {
        // Going back in time: the paths whose page is accounted for, and the ids made anew.
        let mut known: HashSet<&str> = tree.iter().map(|(_, file)| file.path.as_str()).collect();
        let mut remade = HashSet::new();
        let mut deleted = Vec::new();
        for change in self.0.iter().flat_map(|commit| &commit.changes) {
            if let Some(from) = &change.moved_from {
                known.remove(change.path.as_str());
                known.insert(from);
                continue;
            }
            let is_last_change = known.insert(&change.path);
            let is_deletion = is_last_change && change.blob.is_none();
            if !is_deletion && !change.is_new {
                continue;
            }
            let Some(id) = tree.id_of_path(&change.path) else { continue };
            match tree.get(&id) {
                Some(_) if change.is_new => drop(remade.insert(id)),
                _ if change.is_new || remade.contains(&id) => {}
                None => deleted.push(id),
                Some(other) if other.path != change.path => {
                    deleted.extend(tree.naming.path_id(&change.path));
                }
                Some(_) => {}
            }
        }
        deleted.sort_unstable();
        deleted.dedup();
        deleted
    }
}

impl LoggedCommit {
    fn parse<'a>(id: &str, fields: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let (author, seconds, message) = (fields.next()?, fields.next()?, fields.next()?);
        let date = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        Some(Self {
            id: id.to_owned(),
            author: person_in(message).unwrap_or(author).to_owned(),
            date: date.unwrap_or_default(),
            message: message.to_owned(),
            changes: Vec::new(),
        })
    }

    /// Git sees a move only where most of the text stays. In our own commits there is no doubt.
    fn join_our_moves(&mut self) {
        let facts = Facts::of(&self.message);
        let mut moves = facts.moves;
        if facts.author.is_none() && has_trailer(&self.message) {
            // Before moves were named, a commit of ours held at most one.
            let path_of = |is_it: fn(&FileChange) -> bool| {
                self.changes.iter().find(|change| is_it(change)).map(|change| change.path.clone())
            };
            moves.extend(
                path_of(|change| change.blob.is_none()).zip(path_of(|change| change.is_new)),
            );
        } else if facts.author.is_some() {
            self.changes = std::mem::take(&mut self.changes)
                .into_iter()
                .flat_map(FileChange::without_move)
                .collect();
        }
        let origins: HashMap<&str, &str> =
            moves.iter().map(|(from, to)| (&**to, &**from)).collect();
        let gone = self.changes.iter().filter(|change| change.blob.is_none());
        let mut gone: HashMap<String, Option<String>> =
            gone.map(|change| (change.path.clone(), change.old_blob.clone())).collect();
        for change in self.changes.iter_mut().filter(|change| change.is_new) {
            if let Some((from, old_blob)) =
                origins.get(&*change.path).and_then(|from| gone.remove_entry(*from))
            {
                (change.moved_from, change.old_blob, change.is_new) = (Some(from), old_blob, false);
            }
        }
        self.changes.retain(|change| change.blob.is_some() || gone.contains_key(&change.path));
    }
}

impl FileChange {
    /// What git took for a move, as a deletion and a new file.
    fn without_move(self) -> Vec<Self> {
        let Some(from) = self.moved_from else { return vec![self] };
        let gone = Self {
            path: from,
            is_new: false,
            moved_from: None,
            blob: None,
            old_blob: self.old_blob,
            old_mode: self.old_mode,
        };
        vec![
            gone,
            Self {
                path: self.path,
                is_new: true,
                moved_from: None,
                blob: self.blob,
                old_blob: None,
                old_mode: None,
            },
        ]
    }

    /// `facts` ends in the new object and the status, for merges too.
    fn parse<'a>(facts: &str, fields: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut last = facts.rsplit(' ');
        let (status, blob) = (last.next()?, last.next()?);
        let is_move = status.starts_with('R') && !facts.starts_with("::");
        let moved_from = if is_move { Some(fields.next()?.to_owned()) } else { None };
        // The first parent's object comes after the modes, of which there is one more than parents.
        let parents = facts.bytes().take_while(|byte| *byte == b':').count();
        let unless_none = |blob: &str| {
            Some(blob.to_owned()).filter(|blob| blob.bytes().any(|digit| digit != b'0'))
        };
        let (blob, old_blob) = (unless_none(blob), unless_none(facts.split(' ').nth(parents + 1)?));
        Some(Self {
            path: fields.next()?.to_owned(),
            is_new: status == "A",
            moved_from,
            blob,
            old_blob,
            old_mode: permission_bits(facts.split(' ').next()?.trim_start_matches(':')),
        })
    }
}
