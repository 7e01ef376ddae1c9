//! Following a link to its page or file.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use parking_lot::Mutex;

use super::files::{Files, ends_with, is_served_at};
use super::namesakes::{Namesakes, precedence};
use super::target::{LinkKey, LinkTarget, TargetKind};
use crate::{IndexedPage, Pages};

/// Where a link leads.
#[derive(Debug, Clone)]
pub(crate) enum Resolution<'a> {
    Page {
        entry: &'a IndexedPage,
        /// The position of the key that found it. `None` for a link within its page.
        key: Option<usize>,
        /// Another page that answers to that key.
        rival: Option<&'a IndexedPage>,
    },
    File {
        path: String,
        rival: Option<String>,
    },
    Missing,
}

/// Which of a link's [guesses](LinkTarget::guesses) has found its target, counted from the last.
pub(crate) type Guess = Option<usize>;

impl Resolution<'_> {
    pub fn guess<Key>(&self, parsed: &LinkTarget<Key>) -> Guess {
        let (from_last, guesses) = match self {
            Self::Page { key: None, .. } | Self::Missing => return None,
            Self::Page { key: Some(key), .. } => (parsed.keys.len() - 1 - key, parsed.guesses.0),
            Self::File { path, .. } => {
                let first = parsed.files.iter().position(|file| file == path)?;
                (parsed.files.len() - 1 - first, parsed.guesses.1)
            }
        };
        (from_last < guesses.into()).then_some(from_last)
    }
}

/// One state of a wiki's pages and files.
pub(crate) trait Graph {
    /// The first two pages that answer to `key`, by their [`precedence`].
    fn named(&self, key: LinkKey) -> [Option<&IndexedPage>; 2];

    fn has_file(&self, path: &str) -> bool;

    /// The files with the same name as `path`, in any folder and letter case.
    fn files_named_like(&self, path: &str) -> Vec<String>;

    fn follow<'a>(&'a self, from: &'a IndexedPage, parsed: &LinkTarget<LinkKey>) -> Resolution<'a> {
        if parsed.kind == TargetKind::OwnPage {
            return Resolution::Page { entry: from, key: None, rival: None };
        }
        let page = |position: usize| {
            let [entry, second] = self.named(*parsed.keys.get(position)?);
            let rival = second.filter(|rival| self.is_built(rival));
            Some(Resolution::Page { entry: entry?, key: Some(position), rival })
        };
        let file = |position: usize| {
            let path = parsed.files.get(position).filter(|path| self.has_file(path))?;
            Some(Resolution::File { path: path.clone(), rival: None })
        };
        let by_ending = || {
            let ending = parsed.file_ending.as_ref()?;
            let mut found = self.files_named_like(ending);
            let matches = if parsed.is_ending_an_address { is_served_at } else { ends_with };
            found.retain(|path| matches(path, ending));
            found.sort_unstable();
            let mut found = found.into_iter();
            Some(Resolution::File { path: found.next()?, rival: found.next() })
        };
        let guesses = [parsed.guesses.0, parsed.guesses.1].map(usize::from);
        let (keys, files) = (parsed.keys.len() - guesses[0], parsed.files.len() - guesses[1]);
        let by_guess = || {
            (0..guesses[0].max(guesses[1]))
                .find_map(|at| page(keys + at).or_else(|| file(files + at)))
        };
        let by_rules = (0..keys).find_map(page).or_else(|| (0..files).find_map(file));
        by_rules.or_else(by_ending).or_else(by_guess).unwrap_or(Resolution::Missing)
    }

    /// The page whose presence keeps this one from being built.
    fn hider_of(&self, page: &IndexedPage) -> Option<&IndexedPage> {
        page.hidden_by.iter().find_map(|key| self.named(*key)[0])
    }

    fn is_built(&self, page: &IndexedPage) -> bool {
        page.is_published && self.hider_of(page).is_none()
    }

    /// The pages whose text `page` takes in.
    fn included_by<'a>(&'a self, page: &'a IndexedPage) -> Vec<&'a IndexedPage> {
        let includes = page.links.iter().filter(|link| link.brings_text());
        let pages = includes.filter_map(|link| match self.follow(page, &link.parsed) {
            Resolution::Page { entry, .. } => Some(entry),
            _ => None,
        });
        pages.collect()
    }
}

pub(super) fn best_two<'a>(
    pages: impl Iterator<Item = &'a IndexedPage>,
) -> [Option<&'a IndexedPage>; 2] {
    let beats = |page: &IndexedPage, other: Option<&IndexedPage>| {
        other.is_none_or(|other| precedence(&page) < precedence(&other))
    };
    pages.fold([None, None], |[first, second], page| match () {
        () if beats(page, first) => [Some(page), first],
        () if beats(page, second) => [first, Some(page)],
        () => [first, second],
    })
}

/// The wiki as its catalog has it.
pub(crate) struct CatalogGraph<'a> {
    pub pages: &'a Pages,
    pub namesakes: Namesakes<'a>,
    files: Files<'a>,
    /// The first answer about each file stands, since another program may move it between two looks.
    seen_files: Mutex<HashMap<String, bool>>,
}

impl<'a> CatalogGraph<'a> {
    pub fn new(pages: &'a Pages, files: Files<'a>) -> Self {
        Self { pages, namesakes: Namesakes::of(pages), files, seen_files: Mutex::default() }
    }
}

impl Graph for CatalogGraph<'_> {
    fn named(&self, key: LinkKey) -> [Option<&IndexedPage>; 2] {
        let named = self.namesakes.named(key);
        [0, 1].map(|at| named.get(at).copied())
    }

    fn has_file(&self, path: &str) -> bool {
        let mut seen = self.seen_files.lock();
        *seen.entry(path.to_owned()).or_insert_with(|| self.files.has(path))
    }

    fn files_named_like(&self, path: &str) -> Vec<String> {
        self.files.named_like(path).to_vec()
    }
}

/// A copy of all entries. It follows every link of a wiki quickly, and holds up no write.
pub(crate) struct WholeGraph<'a> {
    pub entries: &'a [Arc<IndexedPage>],
    pub files: Files<'a>,
    by_key: HashMap<LinkKey, [Option<&'a IndexedPage>; 2]>,
}

impl<'a> WholeGraph<'a> {
    pub fn new(entries: &'a [Arc<IndexedPage>], files: Files<'a>) -> Self {
        let count = entries.iter().map(|entry| entry.keys.len()).sum();
        let mut by_key: HashMap<_, [Option<&IndexedPage>; 2]> = HashMap::with_capacity(count);
        for entry in entries.iter().map(|entry| &**entry) {
            for key in &entry.keys {
                let best = by_key.entry(*key).or_default();
                *best = best_two(best.iter().flatten().copied().chain([entry]));
            }
        }
        Self { entries, files, by_key }
    }
}

impl Graph for WholeGraph<'_> {
    fn named(&self, key: LinkKey) -> [Option<&IndexedPage>; 2] {
        self.by_key.get(&key).copied().unwrap_or_default()
    }

    fn has_file(&self, path: &str) -> bool {
        self.files.has(path)
    }

    fn files_named_like(&self, path: &str) -> Vec<String> {
        self.files.named_like(path).to_vec()
    }
}
