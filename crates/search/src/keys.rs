//! Which pages have one of the keys that the index's user gives them.
//!
//! Keys are hashes, and so are spread evenly. In the file, each record has an equal range of them.

use std::collections::BTreeSet;
use std::io;

use crate::file::Damaged;
use crate::ids::Slot;
use crate::records::{RecordWriter, Records};

const PAIRS_IN_A_RECORD: usize = 64;

/// A key and a page that has it, as one number that sorts by the key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pair(u64);

impl Pair {
    pub fn new(key: u32, slot: Slot) -> Self {
        Self(u64::from(key) << 32 | u64::from(slot))
    }

    pub fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn slot(self) -> Slot {
        self.0 as Slot
    }

    pub fn all_in(record: &[u8]) -> impl Iterator<Item = Self> {
        record.as_chunks().0.iter().map(|&pair| Self(u64::from_le_bytes(pair)))
    }
}

/// Each pair once, in order. `pages` has each slot with its keys.
pub(crate) fn sorted(
    pages: impl Iterator<Item = (Slot, Vec<u32>)>,
    mut pairs: Vec<Pair>,
) -> Vec<Pair> {
    for (slot, keys) in pages {
        pairs.extend(keys.into_iter().map(|key| Pair::new(key, slot)));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs.shrink_to_fit();
    pairs
}

fn record_of(key: u32, record_count: usize) -> u32 {
    ((u64::from(key) * record_count as u64) >> 32) as u32
}

pub(crate) fn write(mut sorted: &[Pair], records: &mut RecordWriter<'_, '_>) -> io::Result<()> {
    let count = sorted.len() / PAIRS_IN_A_RECORD + 1;
    (0..count as u32).try_for_each(|number| {
        let end = sorted.partition_point(|pair| record_of(pair.key(), count) <= number);
        let own;
        (own, sorted) = sorted.split_at(end);
        records.push(&Vec::from_iter(own.iter().flat_map(|pair| pair.0.to_le_bytes())))
    })
}

pub(crate) fn saved_slots(records: &Records, key: u32) -> Result<Vec<Slot>, Damaged> {
    let pairs = Pair::all_in(records.get(record_of(key, records.count()))?);
    Ok(pairs.filter(|pair| pair.key() == key).map(Pair::slot).collect())
}

/// Keys in memory. A slot is not used again until the index is compacted, so nothing has to be
/// taken out.
pub(crate) struct KeyTable {
    sorted: Vec<Pair>,
    later: BTreeSet<Pair>,
}

impl KeyTable {
    pub fn of(pages: impl Iterator<Item = (Slot, Vec<u32>)>) -> Self {
        Self { sorted: sorted(pages, Vec::new()), later: BTreeSet::new() }
    }

    pub fn slots(&self, key: u32) -> impl Iterator<Item = Slot> {
        let (first, last) = (Pair::new(key, 0), Pair::new(key, Slot::MAX));
        let from = self.sorted.partition_point(|pair| *pair < first);
        let earlier = self.sorted[from..].iter().take_while(move |pair| **pair <= last);
        earlier.chain(self.later.range(first..=last)).map(|pair| pair.slot())
    }

    pub fn add(&mut self, slot: Slot, keys: Vec<u32>) {
        self.later.extend(keys.into_iter().map(|key| Pair::new(key, slot)));
    }
}
