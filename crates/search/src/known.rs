//! The words that one thread has met, by their hashes.
//!
//! Building an index is mostly waiting for this table to come from memory. A general hash map needs
//! two reads for a word, one after the other. This needs one, and those of many words overlap.

use crate::ids::Term;

const FIRST_SIZE: usize = 1 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Known {
    pub term: Term,
    pub stem: Term,
}

/// A hash and its word. The place is free if the word's term is [`Term::GAP`].
pub(crate) type Place = (u64, Known);

pub(crate) const FREE: Place = (0, Known { term: Term::GAP, stem: Term::GAP });

pub(crate) struct KnownWords {
    /// Their number is a power of two, and at least half of them are free.
    places: Vec<Place>,
    count: usize,
}

impl Default for KnownWords {
    fn default() -> Self {
        Self { places: vec![FREE; FIRST_SIZE], count: 0 }
    }
}

impl KnownWords {
    pub fn count(&self) -> usize {
        self.count
    }

    /// The place where this hash most likely is.
    #[inline]
    pub fn first_place(&self, hash: u64) -> Place {
        self.places[hash as usize & (self.places.len() - 1)]
    }

    pub fn get(&self, hash: u64) -> Option<Known> {
        Some(self.places[self.position(hash)]).filter(|place| *place != FREE).map(|place| place.1)
    }

    /// The hash must be new.
    pub fn insert(&mut self, hash: u64, known: Known) {
        self.count += 1;
        if 2 * self.count > self.places.len() {
            let larger = vec![FREE; 2 * self.places.len()];
            let old = std::mem::replace(&mut self.places, larger);
            old.into_iter().filter(|place| *place != FREE).for_each(|place| self.put(place));
        }
        self.put((hash, known));
    }

    fn put(&mut self, place: Place) {
        let at = self.position(place.0);
        self.places[at] = place;
    }

    /// Where the hash is, or else the free place that it would get.
    fn position(&self, hash: u64) -> usize {
        let last = self.places.len() - 1;
        let mut at = hash as usize & last;
        while self.places[at].0 != hash && self.places[at] != FREE {
            at = (at + 1) & last;
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_that_want_the_same_place_are_all_kept_as_the_table_grows() {
        let known = |n: u32| Known { term: Term(n), stem: Term(n) };
        let hash = |n: u32| u64::from(n) << 32 | 0xffff_ffff;
        let mut words = KnownWords::default();
        (1..2_000).for_each(|n| words.insert(hash(n), known(n)));
        assert!((1..2_000).all(|n| words.get(hash(n)) == Some(known(n))));
        assert_eq!(words.get(hash(2_000)), None);
    }
}
