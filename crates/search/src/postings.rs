//! Which pages hold which term, and how often.
//!
//! A list has a number for each page: how far its slot is from the one before it, and in the two
//! lowest bits the count. A count that does not fit there follows as a number of its own. A new
//! page has the highest slot, so it is only ever appended.

use crate::ids::{Slot, Term};
use crate::varint::{self, Numbers};

const COUNT_BITS: u32 = 2;
const LARGEST_SMALL_COUNT: u32 = (1 << COUNT_BITS) - 1;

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
    fn push(&mut self, slot: Slot, count: u32) {
        let step = self.step_to(slot);
        self.write(step, count);
    }

    #[inline]
    fn step_to(&mut self, slot: Slot) -> u32 {
        slot - std::mem::replace(&mut self.last, slot)
    }

    #[inline]
    fn write(&mut self, step: u32, count: u32) {
        let small_count = if count <= LARGEST_SMALL_COUNT { count } else { 0 };
        varint::push(&mut self.bytes, step << COUNT_BITS | small_count);
        if small_count == 0 {
            varint::push(&mut self.bytes, count);
        }
    }
}

fn decode(bytes: &[u8]) -> impl Iterator<Item = (Slot, u32)> {
    let (mut numbers, mut slot) = (Numbers::of(bytes), 0);
    std::iter::from_fn(move || {
        let number = numbers.next()?;
        slot += number >> COUNT_BITS;
        match number & LARGEST_SMALL_COUNT {
            0 => Some((slot, numbers.next()?)),
            count => Some((slot, count)),
        }
    })
}

impl Postings {
    pub fn new(packed: Vec<u8>, ends: Vec<usize>) -> Self {
        Self { packed, ends, added: Vec::new() }
    }

    /// Adds a page, which has each of these terms once.
    pub fn add(&mut self, slot: Slot, counts: &[(Term, u32)]) {
        let needed = counts.iter().map(|(term, _)| term.index() + 1).max().unwrap_or_default();
        if self.added.len() < needed {
            self.added.resize(needed, List::default());
        }
        // The lists lie all over the memory. In a loop that does little else, their reads overlap.
        let step = |(term, _): &(Term, u32)| self.added[term.index()].step_to(slot);
        let steps: Vec<u32> = counts.iter().map(step).collect();
        for (&(term, count), step) in counts.iter().zip(steps) {
            self.added[term.index()].write(step, count);
        }
    }

    /// The slots that hold `term`, in order and with its count. Some may be empty by now.
    pub fn of(&self, term: Term) -> impl Iterator<Item = (Slot, u32)> {
        let [packed, added] = self.lists_of(term);
        decode(packed).chain(decode(added))
    }

    /// How long the list of `term` is, which tells how common it is without reading it.
    pub fn bytes_of(&self, term: Term) -> usize {
        self.lists_of(term).iter().map(|list| list.len()).sum()
    }

    fn lists_of(&self, term: Term) -> [&[u8]; 2] {
        let at = term.index();
        let start = self.ends.get(at.wrapping_sub(1)).copied().unwrap_or(0);
        let packed = self.ends.get(at).map_or(&[][..], |&end| &self.packed[start..end]);
        [packed, self.added.get(at).map_or(&[], |list| &list.bytes)]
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
