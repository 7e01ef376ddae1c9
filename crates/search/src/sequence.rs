//! A page's words in order, each as the number of its stem.
//!
//! This takes the place of word positions in the postings. It needs less room, and a phrase is
//! then a run of bytes, which is found as quickly as memory can be read.

use memchr::memmem::Finder;

use crate::ids::Term;
use crate::varint;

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
        self.offsets_in(sequence).count() as u32
    }

    fn offsets_in(&self, sequence: &[u8]) -> impl Iterator<Item = usize> {
        let find = |from: usize| Some(from + self.0.find(sequence.get(from..)?)?);
        // The bytes may also be the end of a longer number.
        std::iter::successors(find(0), move |at| find(at + 1))
            .filter(|&at| at == 0 || sequence[at - 1] < 0x80)
    }
}

/// For each two neighbours among `words`, how much they stand together in `sequence`. Side by side
/// counts 1, and further apart counts less.
pub(crate) fn closeness(sequence: &[u8], words: &[PhraseFinder]) -> Vec<f32> {
    let mut places: Vec<(usize, usize)> = Vec::new();
    for (word, finder) in words.iter().enumerate() {
        places.extend(finder.offsets_in(sequence).map(|offset| (offset, word)));
    }
    places.sort_unstable();
    let mut closeness = vec![0.0; words.len().saturating_sub(1)];
    let mut last_seen: Vec<Option<usize>> = vec![None; words.len()];
    for (offset, word) in places {
        for neighbour in [word.wrapping_sub(1), word + 1] {
            let Some(&Some(seen)) = last_seen.get(neighbour) else { continue };
            let last_bytes = sequence[seen..offset].iter().filter(|&&byte| byte < 0x80);
            let distance = last_bytes.take(NEAR_WORDS + 1).count();
            if (1..=NEAR_WORDS).contains(&distance) {
                closeness[word.min(neighbour)] += 1.0 / distance as f32;
            }
        }
        last_seen[word] = Some(offset);
    }
    closeness
}
