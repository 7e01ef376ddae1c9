//! The wiki's history, and each page's way through it.
//!
//! `git log --follow` is not used: it takes a page that resembles another for its copy, and goes
//! on with the other's history.

use std::collections::HashSet;

use jiff::Timestamp;
use wikismith_wiki::PageId;

use super::Tree;
use crate::names;

const TRAILER: &str = "Wikismith-Id: ";

pub(super) const ARGS: [&str; 8] = [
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
pub struct Log(Vec<Commit>);

pub struct Commit {
    pub id: String,
    pub author: String,
    pub date: Timestamp,
    pub message: String,
    changes: Vec<Change>,
}

struct Change {
    path: String,
    is_new: bool,
    moved_from: Option<String>,
    /// `None` if the file was deleted.
    blob: Option<String>,
}

/// A commit that touched a page.
pub struct Step<'a> {
    pub commit: &'a Commit,
    /// The page afterwards. `None` if it was deleted.
    pub blob: Option<&'a str>,
}

/// A last line for a commit's message, which marks it as ours and which no other commit has.
pub fn new_trailer() -> String {
    format!("{TRAILER}{:016x}{:08x}", fastrand::u64(..), std::process::id())
}

/// A commit's message as its author gave it.
pub fn without_trailer(message: &str) -> &str {
    message.rsplit_once(&format!("\n{TRAILER}")).map_or(message, |(given, _)| given).trim()
}

impl Log {
    pub(super) fn parse(output: &[u8]) -> Self {
        let output = String::from_utf8_lossy(output);
        let mut fields = output.split('\0');
        let mut commits: Vec<Commit> = Vec::new();
        while let Some(field) = fields.next() {
            let field = field.trim_start_matches('\n');
            if let Some(id) = field.strip_prefix('\x01') {
                commits.extend(Commit::parse(id, &mut fields));
            } else if let Some(commit) = commits.last_mut().filter(|_| field.starts_with(':')) {
                commit.changes.extend(Change::parse(field, &mut fields));
            }
        }
        commits.iter_mut().for_each(Commit::join_our_move);
        Self(commits)
    }

    /// The history of a page that exists or was deleted, through its moves.
    pub fn of_page(&self, tree: &Tree, id: &PageId) -> Vec<Step<'_>> {
        let present: HashSet<&str> = tree.iter().map(|(_, file)| file.path.as_str()).collect();
        let mut path = tree.get(id).map(|file| file.path.as_str());
        // A deleted page is known by its id alone, and a restored one may have had another file.
        let mut former_id = Some(id).filter(|_| path.is_none());
        let mut steps = Vec::new();
        for commit in &self.0 {
            let is_the_page = |change: &&Change| {
                Some(change.path.as_str()) == path
                    || (change.blob.is_none()
                        && !present.contains(change.path.as_str())
                        && former_id.is_some_and(|id| [change.id(), change.path_id()].contains(id)))
            };
            if let Some(change) = commit.changes.iter().find(is_the_page) {
                steps.push(Step { commit, blob: change.blob.as_deref() });
                path = Some(change.moved_from.as_deref().unwrap_or(&change.path));
                former_id = Some(id).filter(|id| change.is_new && change.id() == **id);
            } else if path.is_some()
                && commit.changes.iter().any(|change| change.moved_from.as_deref() == path)
            {
                // Before this, the name was another page's.
                break;
            }
        }
        steps
    }

    /// The file at `path` after a commit that wrote it, whichever page it then was.
    pub fn written(&self, path: &str, is_it: impl Fn(&Commit) -> bool) -> Option<&str> {
        let commit = self.0.iter().find(|commit| is_it(commit))?;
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
            } else if known.insert(&change.path)
                && change.blob.is_none()
                && change.path.ends_with(names::EXTENSION)
            {
                match (change.id(), tree.get(&change.id())) {
                    (id, _) if remade.contains(&id) => {}
                    (id, None) => deleted.push(id),
                    (_, Some(heir)) if heir.path != change.path => deleted.push(change.path_id()),
                    _ => {}
                }
            } else if change.is_new && tree.get(&change.id()).is_some() {
                remade.insert(change.id());
            }
        }
        deleted.sort_unstable();
        deleted.dedup();
        deleted
    }
}

impl Commit {
    fn parse<'a>(id: &str, fields: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let (author, seconds, message) = (fields.next()?, fields.next()?, fields.next()?);
        let date = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        Some(Self {
            id: id.to_owned(),
            author: author.to_owned(),
            date: date.unwrap_or_default(),
            message: message.to_owned(),
            changes: Vec::new(),
        })
    }

    /// Git sees a move only where most of the text stays. In our own commits there is no doubt.
    fn join_our_move(&mut self) {
        let gone = self.changes.iter().position(|change| change.blob.is_none());
        let new = self.changes.iter().position(|change| change.is_new);
        if let Some((gone, new)) = gone.zip(new).filter(|_| self.message.contains(TRAILER)) {
            self.changes[new].moved_from = Some(self.changes[gone].path.clone());
            self.changes[new].is_new = false;
            self.changes.remove(gone);
        }
    }
}

impl Change {
    /// `facts` ends in the new object and the status, for merges too.
    fn parse<'a>(facts: &str, fields: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut last = facts.rsplit(' ');
        let (status, blob) = (last.next()?, last.next()?);
        let is_move = status.starts_with('R') && !facts.starts_with("::");
        let moved_from = if is_move { Some(fields.next()?.to_owned()) } else { None };
        let blob = Some(blob.to_owned()).filter(|blob| blob.bytes().any(|digit| digit != b'0'));
        Some(Self { path: fields.next()?.to_owned(), is_new: status == "A", moved_from, blob })
    }

    fn id(&self) -> PageId {
        names::listed_as(&self.path).map_or_else(|| self.path_id(), PageId::new)
    }

    fn path_id(&self) -> PageId {
        PageId::new(names::escaped_path(&self.path))
    }
}
