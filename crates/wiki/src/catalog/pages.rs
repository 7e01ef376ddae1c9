//! The entries of all pages, found by id, by name, by the links in them, or by their words.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use wikismith_markup::lines::one_line;
use wikismith_search::{Document, Index, Query, Slot, is_similar_title};

use crate::entry::Entry;
use crate::limits;
use crate::links::aim::LinkKey;
use crate::names::PageId;
use crate::page::PageRef;

const SIMILAR_PAGES: usize = 3;

pub struct Pages {
    pub(crate) index: Index<Entry>,
    by_key: KeyIndex,
    by_link: KeyIndex,
    /// Made when it is asked for, and dropped by any change.
    in_order: OnceLock<Arc<[PageRef]>>,
}

/// The slots of pages by some of their keys. It is built when first used, since a search needs none.
struct KeyIndex {
    keys_of: fn(&Entry) -> Vec<LinkKey>,
    slots: OnceLock<BTreeSet<(LinkKey, Slot)>>,
}

impl KeyIndex {
    fn new(keys_of: fn(&Entry) -> Vec<LinkKey>) -> Self {
        Self { keys_of, slots: OnceLock::new() }
    }

    fn find<'a>(
        &'a self,
        index: &'a Index<Entry>,
        key: LinkKey,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        let pairs = |(slot, entry): (Slot, &Arc<Entry>)| {
            (self.keys_of)(entry).into_iter().map(move |key| (key, slot))
        };
        let slots = self.slots.get_or_init(|| index.entries().flat_map(pairs).collect());
        slots.range((key, 0)..=(key, Slot::MAX)).filter_map(|&(_, slot)| index.entry(slot))
    }

    fn add(&mut self, slot: Slot, entry: &Entry) {
        if let Some(slots) = self.slots.get_mut() {
            slots.extend((self.keys_of)(entry).into_iter().map(|key| (key, slot)));
        }
    }

    fn remove(&mut self, slot: Slot, entry: &Entry) {
        let Some(slots) = self.slots.get_mut() else { return };
        for key in (self.keys_of)(entry) {
            slots.remove(&(key, slot));
        }
    }
}

impl Pages {
    pub(crate) fn new(index: Index<Entry>) -> Self {
        let asked =
            |entry: &Entry| entry.links.iter().flat_map(|link| &link.aim.keys).copied().collect();
        Self {
            index,
            by_key: KeyIndex::new(|entry| entry.keys.clone()),
            by_link: KeyIndex::new(asked),
            in_order: OnceLock::new(),
        }
    }

    pub(crate) fn put(&mut self, entry: Entry, document: &Document) {
        let entry = Arc::new(entry);
        self.forget_keys(&entry.id);
        let slot = self.index.put(Arc::clone(&entry), document);
        self.by_key.add(slot, &entry);
        self.by_link.add(slot, &entry);
        self.tidy();
    }

    pub(crate) fn remove(&mut self, id: &PageId) {
        self.forget_keys(id);
        self.index.remove(id.as_str());
        self.tidy();
    }

    fn forget_keys(&mut self, id: &PageId) {
        let Some(slot) = self.index.slot_of(id.as_str()) else { return };
        let Some(entry) = self.index.entry(slot) else { return };
        self.by_key.remove(slot, entry);
        self.by_link.remove(slot, entry);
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

    /// The pages that answer to `key`.
    pub fn named(&self, key: LinkKey) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_key.find(&self.index, key)
    }

    /// The pages with a link that asks for `key`, whether or not it leads by that one.
    pub(crate) fn asking_for(&self, key: LinkKey) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_link.find(&self.index, key)
    }

    /// The pages whose front matter gives them this other name, in any letter case.
    pub(crate) fn with_alias(&self, name: &str) -> Vec<PageId> {
        let name = name.trim().to_lowercase();
        let named = self.entries().filter(|entry| entry.aliases().any(|alias| alias == name));
        named.map(|entry| entry.id.clone()).collect()
    }

    /// A few pages whose titles are close to `title`, among those that `is_wanted` accepts.
    pub fn titled_like(&self, title: &str, is_wanted: impl Fn(&Entry) -> bool) -> Vec<PageRef> {
        let title = one_line(title, limits::TITLE_CHARS);
        let query = Query::titles_like(&title);
        let hits = self.index.search(&query, 4 * SIMILAR_PAGES, is_wanted).hits;
        let similar = hits.iter().filter(|hit| is_similar_title(&title, &hit.entry.title));
        similar.take(SIMILAR_PAGES).map(|hit| hit.entry.to_ref()).collect()
    }
}
