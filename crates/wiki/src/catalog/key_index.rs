//! Which pages may have a key.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use wikismith_search::{Index, Slot};

use crate::{IndexedPage, LinkKey};

/// Half of a key's bits, which saves as much memory, and a page that has the key.
type Pair = (u32, Slot);

/// It is built when first used, since a search needs none. The slot of a page that is gone stays
/// empty until the index is compacted, so nothing has to be taken out.
pub(super) struct KeyIndex {
    keys_of: fn(&IndexedPage) -> Vec<LinkKey>,
    sorted: OnceLock<Vec<Pair>>,
    added: BTreeSet<Pair>,
}

impl KeyIndex {
    pub fn new(keys_of: fn(&IndexedPage) -> Vec<LinkKey>) -> Self {
        Self { keys_of, sorted: OnceLock::new(), added: BTreeSet::new() }
    }

    fn pairs(&self, slot: Slot, entry: &IndexedPage) -> impl Iterator<Item = Pair> + use<> {
        (self.keys_of)(entry).into_iter().map(move |key| (key.shortened(), slot))
    }

    /// The slots of all pages that have `key`, and now and then of one that does not.
    pub fn candidates(
        &self,
        index: &Index<IndexedPage>,
        key: LinkKey,
    ) -> impl Iterator<Item = Slot> {
        let sorted = self.sorted.get_or_init(|| {
            let mut pairs: Vec<Pair> =
                index.entries().flat_map(|(slot, entry)| self.pairs(slot, entry)).collect();
            pairs.sort_unstable_by_key(|&(key, slot)| u64::from(key) << 32 | u64::from(slot));
            pairs.dedup();
            pairs.shrink_to_fit();
            pairs
        });
        let key = key.shortened();
        let later = &sorted[sorted.partition_point(|pair| pair.0 < key)..];
        let pairs = later.iter().take_while(move |pair| pair.0 == key);
        pairs.chain(self.added.range((key, 0)..=(key, Slot::MAX))).map(|&(_, slot)| slot)
    }

    pub fn add(&mut self, slot: Slot, entry: &IndexedPage) {
        if self.sorted.get().is_some() {
            self.added.extend(self.pairs(slot, entry));
        }
    }
}
