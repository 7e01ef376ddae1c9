//! Following a link to its page or file.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::aim::{Aim, AimKind, LinkKey};
use super::files::{Files, ends_with};
use crate::catalog::pages::Pages;
use crate::entry::Entry;

/// Where a link leads.
#[derive(Debug, Clone)]
pub(crate) enum Target<'a> {
    Page {
        entry: &'a Entry,
        /// The position of the key that found it. `None` for a link within its page.
        key: Option<usize>,
        /// Another page that answers to that key.
        rival: Option<&'a Entry>,
    },
    File {
        path: String,
        rival: Option<String>,
    },
    Missing,
}

/// One state of a wiki's pages and files.
pub(crate) trait Graph {
    /// The pages that answer to `key`, in any order.
    fn named(&self, key: LinkKey) -> Vec<&Entry>;

    fn has_file(&self, path: &str) -> bool;

    /// The files with the same name as `path`, in any folder and letter case.
    fn files_named_like(&self, path: &str) -> Vec<String>;

    /// Among pages that answer to the same key, a published one wins, and then the first by id.
    fn follow<'a>(&'a self, from: &'a Entry, aim: &Aim<LinkKey>) -> Target<'a> {
        if aim.kind == AimKind::OwnPage {
            return Target::Page { entry: from, key: None, rival: None };
        }
        for (position, key) in aim.keys.iter().enumerate() {
            let mut named = self.named(*key);
            named.sort_unstable_by_key(|entry| (!entry.is_published, &entry.id));
            if let Some(entry) = named.first() {
                let rival = named.get(1).copied().filter(|rival| rival.is_published);
                return Target::Page { entry, key: Some(position), rival };
            }
        }
        if let Some(path) = aim.files.iter().find(|path| self.has_file(path)) {
            return Target::File { path: path.clone(), rival: None };
        }
        let Some(ending) = &aim.file_ending else { return Target::Missing };
        let mut found = self.files_named_like(ending);
        found.retain(|path| ends_with(path, ending));
        found.sort_unstable();
        let mut found = found.into_iter();
        found.next().map_or(Target::Missing, |path| Target::File { path, rival: found.next() })
    }
}

/// The wiki as its catalog has it.
pub(crate) struct Present<'a> {
    pub pages: &'a Pages,
    pub files: Files<'a>,
}

impl Graph for Present<'_> {
    fn named(&self, key: LinkKey) -> Vec<&Entry> {
        self.pages.named(key).map(|entry| &**entry).collect()
    }

    fn has_file(&self, path: &str) -> bool {
        self.files.has(path)
    }

    fn files_named_like(&self, path: &str) -> Vec<String> {
        self.files.named_like(path).to_vec()
    }
}

/// A copy of all entries. It follows every link of a wiki quickly, and holds up no write.
pub(crate) struct Whole<'a> {
    pub entries: &'a [Arc<Entry>],
    pub files: Files<'a>,
    /// The first page that answers to each key, and any further ones.
    by_key: HashMap<LinkKey, (&'a Entry, Vec<&'a Entry>)>,
}

impl<'a> Whole<'a> {
    pub fn new(entries: &'a [Arc<Entry>], files: Files<'a>) -> Self {
        let count = entries.iter().map(|entry| entry.keys.len()).sum();
        let mut by_key: HashMap<_, (&Entry, Vec<&Entry>)> = HashMap::with_capacity(count);
        for entry in entries {
            for key in &entry.keys {
                by_key
                    .entry(*key)
                    .and_modify(|(_, more)| more.push(entry))
                    .or_insert((entry, Vec::new()));
            }
        }
        Self { entries, files, by_key }
    }
}

impl Graph for Whole<'_> {
    fn named(&self, key: LinkKey) -> Vec<&Entry> {
        self.by_key.get(&key).map_or_else(Vec::new, |(first, more)| [&[*first], &more[..]].concat())
    }

    fn has_file(&self, path: &str) -> bool {
        self.files.has(path)
    }

    fn files_named_like(&self, path: &str) -> Vec<String> {
        self.files.named_like(path).to_vec()
    }
}
