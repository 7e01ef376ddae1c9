//! The entries of all pages, found by id, by name, by the links in them, or by their words.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use wikismith_markup::lines::one_line;
use wikismith_search::{Damaged, Document, Index, Indexed, Query, similar_to_title};

use crate::indexed_page::KeyUse;
use crate::{IndexedPage, LinkKey, PageId, PageRef, limits};

const SIMILAR_PAGES: usize = 3;

pub struct Pages {
    pub(crate) index: Index<IndexedPage>,
    unreadable: BTreeSet<String>,
    /// Made when it is asked for, and dropped by any change.
    in_order: OnceLock<Arc<[PageRef]>>,
}

impl Pages {
    pub(crate) fn new(index: Index<IndexedPage>) -> Self {
        let unreadable = index.slots().filter(|&slot| index.status(slot).is_unreadable);
        Self {
            unreadable: unreadable.map(|slot| index.id(slot).to_owned()).collect(),
            index,
            in_order: OnceLock::new(),
        }
    }

    pub(crate) fn put_all(&mut self, pages: Vec<(Arc<IndexedPage>, Document)>) {
        for (entry, _) in &pages {
            if entry.status().is_unreadable {
                self.unreadable.insert(entry.id.to_string());
            } else {
                self.unreadable.remove(entry.id.as_str());
            }
        }
        self.index.put_all(pages);
        self.in_order.take();
    }

    pub(crate) fn remove(&mut self, id: &str) {
        self.unreadable.remove(id);
        self.index.remove(id);
        self.in_order.take();
    }

    /// By id.
    pub(crate) fn in_order(&self) -> Arc<[PageRef]> {
        Arc::clone(self.in_order.get_or_init(|| {
            let mut pages: Vec<PageRef> = self.scan().map(|entry| entry.to_ref()).collect();
            pages.sort_unstable_by(|a, b| a.id.cmp(&b.id));
            pages.into()
        }))
    }

    /// The pages whose text cannot be read, by id.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = &str> {
        self.unreadable.iter().map(String::as_str)
    }

    /// In no order. No entry is read for this.
    pub(crate) fn ids(&self) -> Vec<PageId> {
        self.index.slots().filter_map(|slot| PageId::new(self.index.id(slot)).ok()).collect()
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

    /// The same, for a pass over all pages that should not leave them all in memory.
    pub fn scan(&self) -> impl Iterator<Item = Arc<IndexedPage>> {
        self.index.scan().map(|(_, entry)| entry)
    }

    /// The pages that answer to `key`.
    pub fn named(&self, key: LinkKey) -> impl Iterator<Item = &Arc<IndexedPage>> {
        let listed = self.index.with_key(KeyUse::AnswersTo.number(key));
        listed.filter(move |entry| entry.keys.contains(&key))
    }

    /// The pages with a link that asks for `key`, whether or not it leads by that one, and perhaps
    /// a few others.
    pub(crate) fn asking_for(&self, key: LinkKey) -> impl Iterator<Item = &Arc<IndexedPage>> {
        self.index.with_key(KeyUse::LinksTo.number(key))
    }

    /// The pages whose front matter gives them this other name, in any letter case.
    pub(crate) fn with_alias(&self, name: &str) -> Vec<PageId> {
        let name = name.trim().to_lowercase();
        let named = self.entries().filter(|entry| entry.aliases().any(|alias| alias == name));
        named.map(|entry| entry.id.clone()).collect()
    }

    /// A few pages whose titles are close to `title`, among the ids that `is_wanted` accepts.
    pub(crate) fn titled_like(
        &self,
        title: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<PageRef>, Damaged> {
        let title = one_line(title, limits::TITLE_CHARS);
        let (query, index) = (Query::titles_like(&title), &self.index);
        let hits = index.search(&query, 4 * SIMILAR_PAGES, |slot| is_wanted(index.id(slot)))?.hits;
        let is_similar = similar_to_title(&title);
        let similar = hits.iter().filter(|hit| is_similar(&hit.entry.title));
        Ok(similar.take(SIMILAR_PAGES).map(|hit| hit.entry.to_ref()).collect())
    }
}
