//! Many bytes of text as one number.
//!
//! Words have lengths that no processor can predict, so looking at all of their bytes at once is
//! several times as quick as a loop over them.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use xxhash_rust::xxh3::xxh3_64;

/// Nearly every word fits in this many.
const BYTES: usize = 16;
/// A piece of this keeps the start of a chunk, and is quicker to get than by shifting.
const FULL_THEN_EMPTY: &[u8] = [[0xff; BYTES], [0; BYTES]].as_flattened();
const HIGH_BITS: u64 = in_each_byte(0x80);

const fn in_each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The start of `bytes`, with zeros beyond their end.
#[inline(always)]
pub(crate) fn first_chunk<const LENGTH: usize>(bytes: &[u8]) -> [u8; LENGTH] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; LENGTH];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}

/// The high bit of each byte that lies from `low` to `high`, which are ASCII.
#[inline(always)]
fn in_range(eight: u64, low: u8, high: u8) -> u64 {
    let ascii = eight & !HIGH_BITS;
    (ascii + in_each_byte(0x80 - low)) & !(ascii + in_each_byte(0x7f - high)) & !eight & HIGH_BITS
}

/// The eight high bits side by side. The product has each of them in its last byte.
#[inline(always)]
fn gathered(eight: u64) -> u64 {
    (eight & HIGH_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56
}

/// The next 64 bytes of a text, as a bit for each. The first byte has the lowest.
#[derive(Default)]
pub(crate) struct Block {
    pub ascii_letters_and_digits: u64,
    pub ascii_capitals: u64,
    pub beyond_ascii: u64,
}

impl Block {
    #[inline(always)]
    pub fn starting(bytes: &[u8]) -> Self {
        let mut block = Self::default();
        for (at, eight) in first_chunk::<64>(bytes).as_chunks().0.iter().enumerate() {
            let eight = u64::from_le_bytes(*eight);
            let letters = in_range(eight | in_each_byte(0x20), b'a', b'z');
            block.ascii_letters_and_digits |=
                gathered(letters | in_range(eight, b'0', b'9')) << (8 * at);
            block.ascii_capitals |= gathered(in_range(eight, b'A', b'Z')) << (8 * at);
            block.beyond_ascii |= gathered(eight) << (8 * at);
        }
        block
    }
}

/// A hash of the first `length` bytes, of which none is zero.
#[inline(always)]
pub(crate) fn hash_of_start(bytes: &[u8], length: usize) -> u64 {
    if length >= BYTES {
        return xxh3_64(&bytes[..length]);
    }
    let mask = first_chunk(&FULL_THEN_EMPTY[BYTES - length..]);
    FixedState::default()
        .hash_one(u128::from_le_bytes(first_chunk(bytes)) & u128::from_le_bytes(mask))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_ends_at_any_byte_that_is_no_letter_or_digit() {
        for (byte, length) in (0..=u8::MAX).flat_map(|byte| (0..63).map(move |at| (byte, at))) {
            let bytes = [&b"aZ09zA".repeat(11)[..length], &[byte]].concat();
            let expected = length + usize::from(byte.is_ascii_alphanumeric());
            let block = Block::starting(&bytes);
            assert_eq!(block.ascii_letters_and_digits, (1 << expected) - 1, "{bytes:?}");
            assert_eq!(block.beyond_ascii, u64::from(!byte.is_ascii()) << length);
            assert_eq!(hash_of_start(&bytes, length), hash_of_start(&bytes[..length], length));
            let capitals = bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_uppercase());
            assert_eq!(block.ascii_capitals, capitals.map(|(at, _)| 1 << at).sum::<u64>());
        }
    }
}
