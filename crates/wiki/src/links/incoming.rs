//! The links that lead to a page.

use foldhash::HashMap;

use super::namesakes::{Namesakes, precedence};
use crate::{IndexedPage, LinkKey, PageId, Pages};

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

    /// What `describe` makes of each page, with the number of links that lead to it. It holds only
    /// one entry at a time.
    pub fn with_incoming_counts<T>(&self, describe: impl Fn(&IndexedPage) -> T) -> Vec<(T, usize)> {
        let (mut counted, mut precedences) = (Vec::new(), Vec::new());
        // By key, the position of the page that a link prefers.
        let mut targets: HashMap<LinkKey, usize> = HashMap::default();
        for (position, entry) in self.scan().enumerate() {
            let (is_unpublished, id) = precedence(&&*entry);
            precedences.push((is_unpublished, id.clone()));
            counted.push((describe(&entry), 0));
            for &key in &entry.keys {
                let target = targets.entry(key).or_insert(position);
                if precedences[position] < precedences[*target] {
                    *target = position;
                }
            }
        }
        for entry in self.scan() {
            for link in entry.links.peek().iter() {
                if let Some(&target) = link.parsed.keys.iter().find_map(|key| targets.get(key)) {
                    counted[target].1 += 1;
                }
            }
        }
        counted
    }
}
