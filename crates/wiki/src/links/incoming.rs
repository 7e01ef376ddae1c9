//! The links that lead to a page.

use std::cmp::Reverse;

use wikismith_search::Slot;

use super::namesakes::{Namesakes, precedence_of};
use crate::{IndexedPage, LinkKey, PageId, Pages};

/// Few pages answer to more keys than this.
const USUAL_KEYS: usize = 6;

/// The little that is kept of each page while the links to it are counted.
struct Linked {
    slot: Slot,
    is_published: bool,
    updated: Option<i64>,
    links: usize,
}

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

    /// Up to `most` of the ids that `is_wanted` accepts: those of the most linked pages, and among
    /// equals of the last updated. It holds only one entry at a time.
    pub fn most_linked(&self, most: usize, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let index = &self.index;
        let mut pages = Vec::with_capacity(self.count());
        // Each key with a page that answers to it, by its position in `pages`.
        let mut targets: Vec<(LinkKey, usize)> = Vec::with_capacity(USUAL_KEYS * self.count());
        for (slot, entry) in index.scan() {
            targets.extend(entry.keys.iter().map(|&key| (key, pages.len())));
            let IndexedPage { is_published, updated, .. } = *entry;
            pages.push(Linked { slot, is_published, updated, links: 0 });
        }
        let precedence = |page: &Linked| precedence_of(page.is_published, index.id(page.slot));
        targets.sort_unstable_by(|(key, at), (other_key, other)| {
            let by_page = || precedence(&pages[*at]).cmp(&precedence(&pages[*other]));
            key.cmp(other_key).then_with(by_page)
        });
        let target_of = |key: &LinkKey| {
            let first = targets.get(targets.partition_point(|(other, _)| other < key));
            first.filter(|(found, _)| found == key).map(|(_, at)| *at)
        };
        for entry in self.scan() {
            for link in entry.links.peek().iter() {
                if let Some(at) = link.parsed.keys.iter().find_map(target_of) {
                    pages[at].links += 1;
                }
            }
        }
        pages.retain(|page| is_wanted(index.id(page.slot)));
        pages.sort_unstable_by_key(|page| {
            (Reverse((page.links, page.updated)), index.id(page.slot))
        });
        pages.iter().take(most).map(|page| index.id(page.slot).to_owned()).collect()
    }
}
