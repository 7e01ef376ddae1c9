//! The entries of all pages, found by id, by name, by the links in them, or by their words.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use wikismith_markup::lines::one_line;
use wikismith_search::{Document, Index, Query, is_similar_title};

use super::key_index::KeyIndex;
use crate::indexed_page::Problem;
use crate::{IndexedPage, LinkKey, PageId, PageRef, limits};

const SIMILAR_PAGES: usize = 3;

pub struct Pages {
    pub(crate) index: Index<IndexedPage>,
    by_key: KeyIndex,
    by_link: KeyIndex,
    unreadable: BTreeSet<PageId>,
    /// Made when it is asked for, and dropped by any change.
    in_order: OnceLock<Arc<[PageRef]>>,
}

fn is_unreadable(entry: &IndexedPage) -> bool {
    matches!(entry.problem, Some(Problem::Unreadable(_)))
}

impl Pages {
    pub(crate) fn new(index: Index<IndexedPage>) -> Self {
        let asked = |entry: &IndexedPage| {
            entry.links.peek().iter().flat_map(|link| &link.parsed.keys).copied().collect()
        };
        let unreadable = index.entries().filter(|(_, entry)| is_unreadable(entry));
        Self {
            unreadable: unreadable.map(|(_, entry)| entry.id.clone()).collect(),
            index,
            by_key: KeyIndex::new(|entry| entry.keys.clone()),
            by_link: KeyIndex::new(asked),
            in_order: OnceLock::new(),
        }
    }

    pub(crate) fn put(&mut self, entry: IndexedPage, document: &Document) {
        if is_unreadable(&entry) {
            self.unreadable.insert(entry.id.clone());
        } else {
            self.unreadable.remove(&entry.id);
        }
        let entry = Arc::new(entry);
        let slot = self.index.put(Arc::clone(&entry), document);
        self.by_key.add(slot, &entry);
        self.by_link.add(slot, &entry);
        self.tidy();
    }

    pub(crate) fn remove(&mut self, id: &PageId) {
        self.unreadable.remove(id);
        self.index.remove(id.as_str());
        self.tidy();
    }

    fn tidy(&mut self) {
        self.in_order.take();
        if self.index.compact_if_wasteful() {
            *self = Self::new(std::mem::take(&mut self.index));
        }
    }

    /// By id.
    pub(crate) fn in_order(&self) -> Arc<[PageRef]> {
        Arc::clone(self.in_order.get_or_init(|| {
            let mut pages: Vec<PageRef> = self.entries().map(|entry| entry.to_ref()).collect();
            pages.sort_unstable_by(|a, b| a.id.cmp(&b.id));
            pages.into()
        }))
    }

    /// The pages whose text cannot be read, by id.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = &PageId> {
        self.unreadable.iter()
    }

    pub fn count(&self) -> usize {
        self.index.len()
    }

    pub fn get(&self, id: &PageId) -> Option<&Arc<IndexedPage>> {
        self.index.get(id.as_str())
    }

    /// In no order.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<IndexedPage>> {
        self.index.entries().map(|(_, entry)| entry)
    }

    /// The pages that answer to `key`.
    pub fn named(&self, key: LinkKey) -> impl Iterator<Item = &Arc<IndexedPage>> {
        let slots = self.by_key.candidates(&self.index, key);
        slots
            .filter_map(|slot| self.index.entry(slot))
            .filter(move |entry| entry.keys.contains(&key))
    }

    /// The pages with a link that asks for `key`, whether or not it leads by that one, and perhaps
    /// a few others.
    pub(crate) fn asking_for(&self, key: LinkKey) -> impl Iterator<Item = &Arc<IndexedPage>> {
        self.by_link.candidates(&self.index, key).filter_map(|slot| self.index.entry(slot))
    }

    /// The pages whose front matter gives them this other name, in any letter case.
    pub(crate) fn with_alias(&self, name: &str) -> Vec<PageId> {
        let name = name.trim().to_lowercase();
        let named = self.entries().filter(|entry| entry.aliases().any(|alias| alias == name));
        named.map(|entry| entry.id.clone()).collect()
    }

    /// A few pages whose titles are close to `title`, among those that `is_wanted` accepts.
    pub fn titled_like(
        &self,
        title: &str,
        is_wanted: impl Fn(&IndexedPage) -> bool,
    ) -> Vec<PageRef> {
        let title = one_line(title, limits::TITLE_CHARS);
        let query = Query::titles_like(&title);
        let hits = self.index.search(&query, 4 * SIMILAR_PAGES, is_wanted).hits;
        let similar = hits.iter().filter(|hit| is_similar_title(&title, &hit.entry.title));
        similar.take(SIMILAR_PAGES).map(|hit| hit.entry.to_ref()).collect()
    }
}
