//! Sixteen bytes of text as one number.
//!
//! Nearly every word fits in that. Words have lengths that no processor can predict, so looking at
//! all of their bytes at once is several times as quick as a loop over them.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use xxhash_rust::xxh3::xxh3_64;

const BYTES: usize = 16;

const fn in_each_byte(byte: u8) -> u128 {
    u128::from_le_bytes([byte; BYTES])
}

/// The start of `bytes`, with zeros beyond their end.
#[inline]
fn first_chunk(bytes: &[u8]) -> u128 {
    u128::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; BYTES];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    }))
}

/// The first `length` bytes, which are fewer than a chunk has, padded with zeros.
#[inline]
fn short_start(bytes: &[u8], length: usize) -> u128 {
    first_chunk(bytes) & ((1 << (8 * length)) - 1)
}

/// Sets the high bit of each byte that lies from `low` to `high`. All bytes must be ASCII.
#[inline]
fn in_range(chunk: u128, low: u8, high: u8) -> u128 {
    (chunk + in_each_byte(0x80 - low)) & !(chunk + in_each_byte(0x7f - high))
}

/// How many ASCII letters and digits `bytes` starts with.
#[inline]
pub(crate) fn ascii_word_length(bytes: &[u8]) -> usize {
    let chunk = first_chunk(bytes);
    let ascii = chunk & in_each_byte(0x7f);
    let letters = in_range(ascii | in_each_byte(0x20), b'a', b'z');
    let in_word = (letters | in_range(ascii, b'0', b'9')) & !chunk;
    match (!in_word & in_each_byte(0x80)).trailing_zeros() as usize / 8 {
        BYTES => bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count(),
        length => length,
    }
}

/// Whether an ASCII capital follows the first of these `length` bytes.
#[inline]
pub(crate) fn has_inner_capital(bytes: &[u8], length: usize) -> bool {
    if length >= BYTES {
        return bytes[1..length].iter().any(u8::is_ascii_uppercase);
    }
    let chunk = short_start(bytes, length) >> 8;
    in_range(chunk & in_each_byte(0x7f), b'A', b'Z') & !chunk & in_each_byte(0x80) != 0
}

/// A hash of the first `length` bytes, of which none is zero.
#[inline(always)]
pub(crate) fn hash_of_start(bytes: &[u8], length: usize) -> u64 {
    if length >= BYTES {
        return xxh3_64(&bytes[..length]);
    }
    FixedState::default().hash_one(short_start(bytes, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_ends_at_any_byte_that_is_no_letter_or_digit() {
        for (byte, length) in (0..=u8::MAX).flat_map(|byte| (0..20).map(move |at| (byte, at))) {
            let bytes = [&b"aZ09zA".repeat(4)[..length], &[byte]].concat();
            let expected = length + usize::from(byte.is_ascii_alphanumeric());
            assert_eq!(ascii_word_length(&bytes), expected, "{bytes:?}");
            assert_eq!(hash_of_start(&bytes, length), hash_of_start(&bytes[..length], length));
            let lower = [&b"a".repeat(length)[..], &[byte, b'X']].concat();
            let is_inner_capital = length > 0 && byte.is_ascii_uppercase();
            assert_eq!(has_inner_capital(&lower, length + 1), is_inner_capital);
        }
    }
}
