//! Which pages hold which term, and how often.
//!
//! A list has a number for each page: how far its slot is from the one before it, and in the two
//! lowest bits the count. A count that does not fit there follows as a number of its own. A new
//! page has the highest slot, so it is only ever appended.

use crate::ids::{Slot, Term};
use crate::varint::{self, Numbers};

/// Most lists never outgrow this.
const FIRST_BYTES: usize = 32;
/// Up to this many pages are not worth sorting by term.
const FEW_PAGES: usize = 16;
const BUFFER_BYTES: usize = 128;
const COUNT_BITS: u32 = 2;
const LARGEST_SMALL_COUNT: u32 = (1 << COUNT_BITS) - 1;

#[derive(Clone, Default)]
pub(crate) struct Postings {
    /// By term, the position of its list, counted from 1. A few new pages use few of the terms.
    positions: Vec<u32>,
    lists: Vec<List>,
}

#[derive(Clone, Default)]
pub(crate) struct List {
    pub bytes: Vec<u8>,
    last: Slot,
}

impl List {
    /// These lists as one, in which each slot has its new number. Those without one are left out.
    pub fn renumbered(lists: &[&[u8]], new_slots: &[Option<Slot>]) -> Self {
        let mut all = Self::default();
        let pages = lists.iter().flat_map(|list| decode(list));
        let kept = pages.filter_map(|(slot, count)| Some((new_slots[slot as usize]?, count)));
        all.bytes.reserve(lists.iter().map(|list| list.len()).sum());
        all.extend(kept);
        all
    }

    /// Each page comes with its count. They go through a buffer, which is quicker than growing the
    /// list for each.
    #[inline]
    fn extend(&mut self, pages: impl IntoIterator<Item = (Slot, u32)>) {
        let (mut buffer, mut end, mut last) = ([0; BUFFER_BYTES], 0, self.last);
        pages.into_iter().for_each(|(slot, count)| {
            if end + 2 * varint::ROOM > BUFFER_BYTES {
                self.bytes.extend_from_slice(&buffer[..std::mem::take(&mut end)]);
            }
            let step = slot - std::mem::replace(&mut last, slot);
            let small_count = if count <= LARGEST_SMALL_COUNT { count } else { 0 };
            end += varint::write(&mut buffer[end..], step << COUNT_BITS | small_count);
            if small_count == 0 {
                end += varint::write(&mut buffer[end..], count);
            }
        });
        self.bytes.extend_from_slice(&buffer[..end]);
        self.last = last;
    }
}

/// The slots in a list, in order and each with its count. Some may be empty by now.
pub(crate) fn decode(bytes: &[u8]) -> impl Iterator<Item = (Slot, u32)> {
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
    /// Adds pages at the slots from `first` on. Each has each of its terms once.
    pub fn add(&mut self, first: Slot, pages: &[&[(Term, u32)]]) {
        let terms = || pages.iter().flat_map(|counts| counts.iter().map(|(term, _)| term.index()));
        let last =
            pages.iter().map(|counts| counts.iter().map(|(term, _)| term.0).fold(0, u32::max));
        let needed = last.max().map_or(0, |last| last as usize + 1);
        if self.positions.len() < needed {
            self.positions.resize(needed, 0);
        }
        if pages.len() <= FEW_PAGES {
            for (slot, counts) in (first..).zip(pages) {
                counts
                    .iter()
                    .for_each(|&(term, count)| self.list_mut(term).extend([(slot, count)]));
            }
            return;
        }
        // The lists lie all over the memory. After a counting sort, each is visited only once.
        let mut places = vec![0_u32; needed];
        terms().for_each(|term| places[term] += 1);
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        let mut sorted = vec![(0, 0); total as usize];
        for (slot, counts) in (first..).zip(pages) {
            for &(term, count) in *counts {
                sorted[places[term.index()] as usize] = (slot, count);
                places[term.index()] += 1;
            }
        }
        let mut start = 0;
        for (term, end) in (0..).map(Term).zip(places) {
            let own = &sorted[std::mem::replace(&mut start, end) as usize..end as usize];
            if !own.is_empty() {
                self.list_mut(term).extend(own.iter().copied());
            }
        }
    }

    #[inline]
    fn list_mut(&mut self, term: Term) -> &mut List {
        let position = &mut self.positions[term.index()];
        if *position == 0 {
            self.lists.push(List { bytes: Vec::with_capacity(FIRST_BYTES), last: 0 });
            *position = self.lists.len() as u32;
        }
        &mut self.lists[*position as usize - 1]
    }

    pub fn list(&self, term: Term) -> &[u8] {
        let position = self.positions.get(term.index()).and_then(|at| at.checked_sub(1));
        position.map_or(&[], |at| &self.lists[at as usize].bytes)
    }

    pub fn renumbered(&self, new_slots: &[Option<Slot>]) -> Self {
        let lists = self.lists.iter().map(|list| List::renumbered(&[&list.bytes], new_slots));
        Self { positions: self.positions.clone(), lists: lists.collect() }
    }
}
