//! What is always in memory of each slot: its page's id, status and length.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use crate::ids::Slot;

/// The length of an empty slot.
const EMPTY: f32 = -1.0;

/// By slot. The slot of a page that is replaced or removed stays empty.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Columns<S> {
    /// All ids, one after the other, and where each ends.
    ids: String,
    id_ends: Vec<usize>,
    pub statuses: Vec<S>,
    /// The weighted number of words. It is negative for an empty slot.
    pub lengths: Vec<f32>,
}

impl<S> Default for Columns<S> {
    fn default() -> Self {
        Self { ids: String::new(), id_ends: Vec::new(), statuses: Vec::new(), lengths: Vec::new() }
    }
}

impl<S: Copy> Columns<S> {
    pub fn id(&self, slot: Slot) -> &str {
        let start = slot.checked_sub(1).map_or(0, |before| self.id_ends[before as usize]);
        &self.ids[start..self.id_ends[slot as usize]]
    }

    pub fn is_filled(&self, slot: Slot) -> bool {
        self.lengths.get(slot as usize).is_some_and(|&length| length >= 0.0)
    }

    pub fn filled(&self) -> impl Iterator<Item = Slot> {
        (0..self.lengths.len() as Slot).filter(|&slot| self.is_filled(slot))
    }

    fn push(&mut self, id: &str, status: S, length: f32) -> Slot {
        self.ids.push_str(id);
        self.id_ends.push(self.ids.len());
        self.statuses.push(status);
        self.lengths.push(length);
        (self.lengths.len() - 1) as Slot
    }

    /// A copy without the empty slots from `first` on, and the new number of each slot.
    pub fn compacted(&self, first: Slot) -> (Self, Vec<Option<Slot>>) {
        let mut copy = Self::default();
        let new_slots = (0..).zip(&self.lengths).map(|(slot, &length)| {
            let is_kept = slot < first || self.is_filled(slot);
            is_kept.then(|| copy.push(self.id(slot), self.statuses[slot as usize], length))
        });
        let new_slots = new_slots.collect();
        (copy, new_slots)
    }
}

pub(crate) struct Roster<S> {
    pub columns: Columns<S>,
    pub total_length: u64,
    by_id: HashTable<Slot>,
    hasher: RandomState,
}

impl<S: Copy> Roster<S> {
    pub fn new(columns: Columns<S>) -> Self {
        let hasher = RandomState::default();
        let hash = |slot: &Slot| hasher.hash_one(columns.id(*slot));
        let (mut by_id, mut total_length) = (HashTable::with_capacity(columns.lengths.len()), 0);
        for slot in columns.filled() {
            by_id.insert_unique(hash(&slot), slot, hash);
            total_length += columns.lengths[slot as usize] as u64;
        }
        Self { columns, total_length, by_id, hasher }
    }

    pub fn page_count(&self) -> usize {
        self.by_id.len()
    }

    pub fn slot_of(&self, id: &str) -> Option<Slot> {
        self.by_id.find(self.hasher.hash_one(id), |&slot| self.columns.id(slot) == id).copied()
    }

    /// The id must be new.
    pub fn add(&mut self, id: &str, status: S, length: f32) -> Slot {
        let slot = self.columns.push(id, status, length);
        let hash = |slot: &Slot| self.hasher.hash_one(self.columns.id(*slot));
        self.by_id.insert_unique(hash(&slot), slot, hash);
        self.total_length += length as u64;
        slot
    }

    pub fn remove(&mut self, id: &str) -> Option<Slot> {
        let is_it = |slot: &Slot| self.columns.id(*slot) == id;
        let (slot, _) = self.by_id.find_entry(self.hasher.hash_one(id), is_it).ok()?.remove();
        self.total_length -=
            std::mem::replace(&mut self.columns.lengths[slot as usize], EMPTY) as u64;
        Some(slot)
    }
}
