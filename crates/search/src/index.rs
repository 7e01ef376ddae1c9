//! The pages as they are now, with their words.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use crate::document::{Analyser, Document, Indexed};
use crate::ids::{Slot, Term};
use crate::postings::Postings;

/// Fewer empty slots than this are never worth a compaction.
const FEW_EMPTY_SLOTS: usize = 256;

pub struct Index<P> {
    pub(crate) analyser: Analyser,
    /// By slot. The slot of a page that is replaced or removed stays empty.
    pub(crate) pages: Vec<Option<Arc<P>>>,
    pub(crate) words: Words,
    pub(crate) total_length: u64,
    by_id: HashMap<String, Slot>,
    /// How often a page has been put or removed, and how many of those changes are saved.
    pub(crate) changes: usize,
    pub(crate) saved_changes: AtomicUsize,
}

/// What the index has of the pages' texts.
#[derive(Default)]
pub(crate) struct Words {
    pub postings: Postings,
    /// By slot, the weighted number of words. It is [`Words::EMPTY`] for an empty slot.
    pub lengths: Vec<f32>,
    /// The [sequences](crate::sequence) of all slots, and where each ends.
    pub sequences: Vec<u8>,
    pub sequence_ends: Vec<usize>,
}

impl Words {
    const EMPTY: f32 = -1.0;

    pub fn sequence(&self, slot: Slot) -> &[u8] {
        let start = slot.checked_sub(1).map_or(0, |before| self.sequence_ends[before as usize]);
        &self.sequences[start..self.sequence_ends[slot as usize]]
    }

    /// The pages that hold `term`, in order and with its count.
    pub fn holding(&self, term: Term) -> impl Iterator<Item = (Slot, u32)> {
        self.postings.of(term).filter(|&(slot, _)| self.lengths[slot as usize] >= 0.0)
    }

    fn push(&mut self, length: f32, sequence: &[u8]) -> Slot {
        self.lengths.push(length);
        self.sequences.extend_from_slice(sequence);
        self.sequence_ends.push(self.sequences.len());
        (self.lengths.len() - 1) as Slot
    }

    /// A copy without the empty slots.
    pub fn compacted(&self) -> Self {
        let mut copy =
            Self { sequences: Vec::with_capacity(self.sequences.len()), ..Self::default() };
        let new_slots = (0..)
            .zip(&self.lengths)
            .map(|(slot, &length)| (length >= 0.0).then(|| copy.push(length, self.sequence(slot))));
        let new_slots: Vec<Option<Slot>> = new_slots.collect();
        Self { postings: self.postings.renumbered(&new_slots), ..copy }
    }
}

impl<P: Indexed> Default for Index<P> {
    fn default() -> Self {
        Self::new(Analyser::default(), Vec::new(), Words::default())
    }
}

impl<P: Indexed> Index<P> {
    /// `words` has no empty slot.
    pub(crate) fn new(analyser: Analyser, pages: Vec<Arc<P>>, words: Words) -> Self {
        Self {
            analyser,
            by_id: pages.iter().zip(0..).map(|(page, slot)| (page.id().to_owned(), slot)).collect(),
            pages: pages.into_iter().map(Some).collect(),
            total_length: words.lengths.iter().map(|&length| length as u64).sum(),
            words,
            changes: 0,
            saved_changes: AtomicUsize::new(0),
        }
    }

    pub fn analyser(&self) -> Analyser {
        self.analyser.clone()
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn get(&self, id: &str) -> Option<&Arc<P>> {
        self.entry(self.slot_of(id)?)
    }

    pub fn slot_of(&self, id: &str) -> Option<Slot> {
        self.by_id.get(id).copied()
    }

    pub fn entry(&self, slot: Slot) -> Option<&Arc<P>> {
        self.pages.get(slot as usize)?.as_ref()
    }

    /// In no order.
    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Arc<P>)> {
        (0..).zip(&self.pages).filter_map(|(slot, page)| Some((slot, page.as_ref()?)))
    }

    /// Adds a page, in place of any with the same id.
    pub fn put(&mut self, entry: Arc<P>, document: &Document) -> Slot {
        if self.remove(entry.id()).is_none() {
            self.changes += 1;
        }
        let length = document.length as f32;
        let slot = self.words.push(length, &document.sequence);
        self.words.postings.add(slot, &document.counts);
        self.total_length += length as u64;
        self.by_id.insert(entry.id().to_owned(), slot);
        self.pages.push(Some(entry));
        slot
    }

    /// Returns the page that was there.
    pub fn remove(&mut self, id: &str) -> Option<Arc<P>> {
        let slot = self.by_id.remove(id)?;
        let length = std::mem::replace(&mut self.words.lengths[slot as usize], Words::EMPTY);
        self.total_length -= length as u64;
        self.changes += 1;
        self.pages[slot as usize].take()
    }

    /// Frees what removed pages have left, once that is a large share of the slots or the words.
    /// Returns whether it did, in which case every page has a new slot.
    pub fn compact_if_wasteful(&mut self) -> bool {
        // A word takes at most four bytes of a sequence, so anything beyond that is waste.
        let needed_bytes = 4 * self.total_length as usize + (1 << 20);
        let is_wasteful = self.pages.len() - self.len() > FEW_EMPTY_SLOTS + self.len() / 2
            || self.words.sequences.len() > needed_bytes && self.pages.len() > self.len();
        if is_wasteful {
            let pages = self.pages.drain(..).flatten().collect();
            let compacted = Self::new(self.analyser(), pages, self.words.compacted());
            *self = Self {
                changes: self.changes,
                saved_changes: std::mem::take(&mut self.saved_changes),
                ..compacted
            };
        }
        is_wasteful
    }

    /// How often a page has changed since the last snapshot.
    pub fn unsaved_count(&self) -> usize {
        self.changes - self.saved_changes.load(Ordering::Relaxed)
    }
}
