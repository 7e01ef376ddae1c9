//! A page's words in order, each as the number of its stem.
//!
//! This takes the place of word positions in the postings. It needs less room, and a phrase is
//! then a run of bytes, which is found as quickly as memory can be read.

use memchr::memmem::Finder;

use crate::ids::Term;
use crate::varint::{self, Numbers};

/// Words this close together, in either order, count as near each other.
const NEAR_WORDS: usize = 5;

pub(crate) struct PhraseFinder(Finder<'static>);

impl PhraseFinder {
    pub fn new(stems: &[Term]) -> Self {
        let mut bytes = Vec::new();
        stems.iter().for_each(|stem| varint::push(&mut bytes, stem.0));
        Self(Finder::new(&bytes).into_owned())
    }

    pub fn count_in(&self, sequence: &[u8]) -> u32 {
        let (mut count, mut from) = (0, 0);
        while let Some(found) = sequence.get(from..).and_then(|rest| self.0.find(rest)) {
            let at = from + found;
            // The bytes may also be the end of a longer number.
            count += u32::from(at == 0 || sequence[at - 1] < 0x80);
            from = at + 1;
        }
        count
    }
}

/// For each two neighbours among `stems`, how much they stand together in `sequence`. Side by side
/// counts 1, and further apart counts less.
pub(crate) fn closeness(sequence: &[u8], stems: &[Term]) -> Vec<f32> {
    let mut closeness = vec![0.0; stems.len().saturating_sub(1)];
    let mut last_seen: Vec<Option<usize>> = vec![None; stems.len()];
    // Nearly every word of a page is ruled out by this alone.
    let filter = stems.iter().fold(0_u128, |filter, stem| filter | 1 << (stem.0 % 128));
    for (position, number) in Numbers::of(sequence).enumerate() {
        if filter >> (number % 128) & 1 == 0 {
            continue;
        }
        for at in (0..stems.len()).filter(|&at| stems[at].0 == number) {
            for neighbour in [at.wrapping_sub(1), at + 1] {
                let Some(Some(seen)) = last_seen.get(neighbour) else { continue };
                if (1..=NEAR_WORDS).contains(&(position - seen)) {
                    closeness[at.min(neighbour)] += 1.0 / (position - seen) as f32;
                }
            }
            last_seen[at] = Some(position);
        }
    }
    closeness
}
