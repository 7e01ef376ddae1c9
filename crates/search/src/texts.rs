//! The words of all pages, whether they lie in the saved file or in memory.

use std::sync::Arc;

use crate::document::Document;
use crate::ids::{Slot, Term};
use crate::postings::{self, Postings};
use crate::saved::Saved;

/// The words of the pages that were put since the file was read. Their slots follow the saved ones.
#[derive(Clone, Default)]
pub(crate) struct RecentTexts {
    pub postings: Postings,
    /// Their [sequences](crate::sequence), from the first recent page on.
    pub sequences: Vec<Arc<[u8]>>,
    pub sequence_bytes: usize,
}

impl RecentTexts {
    /// The documents get the slots from `first` on.
    pub fn add(&mut self, first: Slot, documents: Vec<Document>) {
        let counts = Vec::from_iter(documents.iter().map(|document| &*document.counts));
        self.postings.add(first, &counts);
        documents.into_iter().for_each(|document| self.push(document.sequence));
    }

    fn push(&mut self, sequence: Arc<[u8]>) {
        self.sequence_bytes += sequence.len();
        self.sequences.push(sequence);
    }

    /// The sequences of the pages that have a new slot.
    pub fn kept_sequences(&self, new_slots: &[Option<Slot>]) -> impl Iterator<Item = &Arc<[u8]>> {
        let own = &new_slots[new_slots.len() - self.sequences.len()..];
        self.sequences.iter().zip(own).filter_map(|(sequence, slot)| slot.and(Some(sequence)))
    }

    /// A copy in which each slot has its new number, and those without one are left out.
    pub fn renumbered(&self, new_slots: &[Option<Slot>]) -> Self {
        let mut copy = Self { postings: self.postings.renumbered(new_slots), ..Self::default() };
        self.kept_sequences(new_slots).for_each(|sequence| copy.push(Arc::clone(sequence)));
        copy
    }
}

/// What cannot be read counts as empty here. The file remembers that, and the search then fails.
#[derive(Clone, Copy)]
pub(crate) struct Texts<'a> {
    pub saved: Option<&'a Saved>,
    pub recent: &'a RecentTexts,
    /// By slot, the weighted number of words. It is negative for an empty slot.
    pub lengths: &'a [f32],
}

impl<'a> Texts<'a> {
    /// The pages that hold `term`, in order and with its count.
    pub fn holding(self, term: Term) -> impl Iterator<Item = (Slot, u32)> {
        let [saved, recent] = self.lists_of(term).map(postings::decode);
        saved.chain(recent).filter(move |&(slot, _)| self.lengths[slot as usize] >= 0.0)
    }

    /// How long the list of `term` is, which tells how common it is without decoding it.
    pub fn commonness(self, term: Term) -> usize {
        self.lists_of(term).iter().map(|list| list.len()).sum()
    }

    fn lists_of(self, term: Term) -> [&'a [u8]; 2] {
        let saved = self.saved.filter(|saved| term.index() < saved.postings.count());
        let saved = saved.and_then(|saved| saved.postings.get(term.0).ok());
        [saved.unwrap_or_default(), self.recent.postings.list(term)]
    }

    /// For one of thousands of pages, which would be slow to read again for the next query.
    pub fn kept_sequence(self, slot: Slot) -> &'a [u8] {
        match self.file_of(slot) {
            Some(saved) => saved.sequences.get(slot).unwrap_or_default(),
            None => self.recent_sequence(slot),
        }
    }

    /// What `read` makes of the sequence of one of a few pages.
    pub fn with_sequence<T>(self, slot: Slot, read: impl FnOnce(&[u8]) -> T) -> T {
        match self.file_of(slot) {
            Some(saved) => read(saved.sequences.cursor().get(slot).unwrap_or_default()),
            None => read(self.recent_sequence(slot)),
        }
    }

    fn file_of(self, slot: Slot) -> Option<&'a Saved> {
        self.saved.filter(|saved| (slot as usize) < saved.page_count())
    }

    fn recent_sequence(self, slot: Slot) -> &'a [u8] {
        &self.recent.sequences[slot as usize - self.saved.map_or(0, Saved::page_count)]
    }
}
