//! The entries of all pages, found by id, by name, by the links in them, or by their words.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use wikismith_markup::lines::one_line;
use wikismith_search::{Document, Index, Query, Slot, is_similar_title};

use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::limits;
use crate::links::aim::LinkKey;
use crate::names::PageId;
use crate::page::PageRef;

const SIMILAR_PAGES: usize = 3;

#[derive(Default)]
pub struct Pages {
    pub(crate) index: Index<Entry>,
    by_key: BTreeSet<(LinkKey, Slot)>,
    by_link: BTreeSet<(LinkKey, Slot)>,
}

fn own_keys(slot: Slot, entry: &Entry) -> impl Iterator<Item = (LinkKey, Slot)> {
    entry.keys.iter().map(move |&key| (key, slot))
}

fn link_keys(slot: Slot, entry: &Entry) -> impl Iterator<Item = (LinkKey, Slot)> {
    entry.links.iter().flat_map(|link| &link.aim.keys).map(move |&key| (key, slot))
}

impl Pages {
    pub(crate) fn new(index: Index<Entry>) -> Self {
        let by_key = index.entries().flat_map(|(slot, entry)| own_keys(slot, entry)).collect();
        let by_link = index.entries().flat_map(|(slot, entry)| link_keys(slot, entry)).collect();
        Self { index, by_key, by_link }
    }

    pub(crate) fn put(&mut self, entry: Entry, document: Document) {
        self.remove(&entry.id);
        let entry = Arc::new(entry);
        let slot = self.index.put(Arc::clone(&entry), document);
        self.by_key.extend(own_keys(slot, &entry));
        self.by_link.extend(link_keys(slot, &entry));
    }

    pub(crate) fn remove(&mut self, id: &PageId) {
        let Some((slot, entry)) = self.index.remove(id.as_str()) else { return };
        for key in own_keys(slot, &entry) {
            self.by_key.remove(&key);
        }
        for key in link_keys(slot, &entry) {
            self.by_link.remove(&key);
        }
    }

    pub fn count(&self) -> usize {
        self.index.len()
    }

    pub fn get(&self, id: &PageId) -> Option<&Arc<Entry>> {
        self.index.get(id.as_str())
    }

    /// In no order.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.index.entries().map(|(_, entry)| entry)
    }

    fn with_key<'a>(
        &'a self,
        keys: &'a BTreeSet<(LinkKey, Slot)>,
        key: LinkKey,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        keys.range((key, 0)..=(key, Slot::MAX)).filter_map(|&(_, slot)| self.index.entry(slot))
    }

    /// The pages that answer to `key`.
    pub fn named(&self, key: LinkKey) -> impl Iterator<Item = &Arc<Entry>> {
        self.with_key(&self.by_key, key)
    }

    /// The pages with a link that asks for `key`, whether or not it leads by that one.
    pub(crate) fn asking_for(&self, key: LinkKey) -> impl Iterator<Item = &Arc<Entry>> {
        self.with_key(&self.by_link, key)
    }

    /// Where a link leads: by which of its keys, and to which page. Among equals, the first by id.
    pub fn resolve(&self, keys: &[LinkKey]) -> Option<(usize, &Arc<Entry>)> {
        let first_named =
            |key| self.named(key).min_by_key(|entry| (!entry.is_published, &entry.id));
        keys.iter().enumerate().find_map(|(at, &key)| Some((at, first_named(key)?)))
    }

    /// The other pages that link to this one, by id.
    pub fn backlinks(&self, id: &PageId) -> Vec<PageId> {
        let Some(page) = self.get(id) else { return Vec::new() };
        // A link that asks for one of the page's keys may have a better key that leads elsewhere.
        let mut asking: Vec<_> =
            page.keys.iter().flat_map(|&key| self.with_key(&self.by_link, key)).collect();
        asking.sort_unstable_by_key(|entry| &entry.id);
        asking.dedup_by_key(|entry| &entry.id);
        let leads_here = |keys| self.resolve(keys).is_some_and(|(_, target)| target.id == *id);
        asking.retain(|entry| {
            entry.id != *id && entry.links.iter().any(|link| leads_here(&link.aim.keys))
        });
        asking.into_iter().map(|entry| entry.id.clone()).collect()
    }

    /// The pages whose front matter gives them this other name, in any letter case.
    pub(crate) fn with_alias(&self, name: &str) -> Vec<PageId> {
        let name = name.trim().to_lowercase();
        let named = self.entries().filter(|entry| entry.aliases().any(|alias| alias == name));
        named.map(|entry| entry.id.clone()).collect()
    }

    /// Each page, with the number of links that lead to it.
    pub fn with_incoming_counts(&self) -> Vec<(Arc<Entry>, usize)> {
        let mut counts: HashMap<&PageId, usize> = HashMap::new();
        let links = self.entries().flat_map(|entry| &entry.links);
        for (_, target) in links.filter_map(|link| self.resolve(&link.aim.keys)) {
            *counts.entry(&target.id).or_default() += 1;
        }
        let count = |entry: &Entry| counts.get(&entry.id).copied().unwrap_or_default();
        self.entries().map(|entry| (Arc::clone(entry), count(entry))).collect()
    }

    /// A few pages whose titles are close to `title`, among those that `is_wanted` accepts.
    pub fn titled_like(
        &self,
        title: &str,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<PageRef>> {
        let title = one_line(title, limits::TITLE_CHARS);
        let query = Query::titles_like(&title);
        let hits = self.index.search(&query, 4 * SIMILAR_PAGES, is_wanted, |_, _| false);
        let hits = hits.map_err(|cause| Error::io("search the index", &cause))?;
        let similar = hits.iter().filter(|hit| is_similar_title(&title, &hit.entry.title));
        Ok(similar.take(SIMILAR_PAGES).map(|hit| hit.entry.to_ref()).collect())
    }
}
