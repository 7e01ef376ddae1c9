//! The links that lead to a page.

use std::collections::HashMap;
use std::sync::Arc;

use super::namesakes::Namesakes;
use crate::{IndexedPage, PageId, Pages};

impl Pages {
    /// The other pages that link to this one, by id.
    pub fn backlinks(&self, id: &PageId) -> Vec<PageId> {
        let Some(page) = self.get(id) else { return Vec::new() };
        // A link that asks for one of the page's keys may have a better key that leads elsewhere.
        let mut asking: Vec<_> = page.keys.iter().flat_map(|&key| self.asking_for(key)).collect();
        asking.sort_unstable_by_key(|entry| &entry.id);
        asking.dedup_by_key(|entry| &entry.id);
        let namesakes = Namesakes::of(self);
        let leads_here = |keys| namesakes.resolve(keys).is_some_and(|target| target.id == *id);
        asking.retain(|entry| {
            entry.id != *id && entry.links.iter().any(|link| leads_here(&link.parsed.keys))
        });
        asking.into_iter().map(|entry| entry.id.clone()).collect()
    }

    /// Each page, with the number of links that lead to it.
    pub fn with_incoming_counts(&self) -> Vec<(Arc<IndexedPage>, usize)> {
        let mut counts: HashMap<&PageId, usize> = HashMap::new();
        let namesakes = Namesakes::of(self);
        for links in self.entries().map(|entry| entry.links.peek()) {
            for target in links.iter().filter_map(|link| namesakes.resolve(&link.parsed.keys)) {
                *counts.entry(&target.id).or_default() += 1;
            }
        }
        let count = |entry: &IndexedPage| counts.get(&entry.id).copied().unwrap_or_default();
        self.entries().map(|entry| (Arc::clone(entry), count(entry))).collect()
    }
}
