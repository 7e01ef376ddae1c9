//! Which pages hold which term, and how often.
//!
//! A list is pairs of numbers: how far a slot is from the one before it, and the count. A new page
//! has the highest slot, so it is only ever appended.

use crate::ids::{Slot, Term};
use crate::varint::{self, Numbers};

#[derive(Default)]
pub(crate) struct Postings {
    /// The lists of the last snapshot or compaction, one after the other.
    pub packed: Vec<u8>,
    /// Where each term's list ends in those bytes.
    pub ends: Vec<usize>,
    /// By term, what has been added since.
    added: Vec<List>,
}

#[derive(Clone, Default)]
struct List {
    bytes: Vec<u8>,
    last: Slot,
}

impl List {
    #[inline]
    fn push(&mut self, slot: Slot, count: u32) {
        varint::push(&mut self.bytes, slot - self.last);
        varint::push(&mut self.bytes, count);
        self.last = slot;
    }
}

fn decode(bytes: &[u8]) -> impl Iterator<Item = (Slot, u32)> {
    let (mut numbers, mut slot) = (Numbers::of(bytes), 0);
    std::iter::from_fn(move || {
        slot += numbers.next()?;
        Some((slot, numbers.next()?))
    })
}

impl Postings {
    pub fn new(packed: Vec<u8>, ends: Vec<usize>) -> Self {
        Self { packed, ends, added: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, term: Term, slot: Slot, count: u32) {
        if self.added.len() <= term.index() {
            self.added.resize(term.index() + 1, List::default());
        }
        self.added[term.index()].push(slot, count);
    }

    /// The slots that hold `term`, in order and with its count. Some may be empty by now.
    pub fn of(&self, term: Term) -> impl Iterator<Item = (Slot, u32)> {
        let at = term.index();
        let start = self.ends.get(at.wrapping_sub(1)).copied().unwrap_or(0);
        let packed = self.ends.get(at).map_or(&[][..], |&end| &self.packed[start..end]);
        decode(packed).chain(decode(self.added.get(at).map_or(&[], |list| &list.bytes)))
    }

    /// A packed copy in which each slot has its new number, and those without one are left out.
    pub fn renumbered(&self, new_slots: &[Option<Slot>]) -> Self {
        let added: usize = self.added.iter().map(|list| list.bytes.len()).sum();
        let mut all = List { bytes: Vec::with_capacity(self.packed.len() + added), last: 0 };
        let terms = (0..self.ends.len().max(self.added.len())).map(|at| Term(at as u32));
        let ends = terms.map(|term| {
            all.last = 0;
            self.of(term).for_each(|(slot, count)| {
                if let Some(slot) = new_slots[slot as usize] {
                    all.push(slot, count);
                }
            });
            all.bytes.len()
        });
        let ends = ends.collect();
        Self::new(all.bytes, ends)
    }
}
