//! Numbers in seven bits a byte. The high bit is set in every byte of a number but its last.

/// The room that [`write`] needs.
pub(crate) const ROOM: usize = 8;

/// Writes at the start of `buffer`, and returns how many of its bytes count. The lengths of numbers
/// follow no pattern, so this has no branch on them.
#[inline(always)]
pub(crate) fn write(buffer: &mut [u8], number: u32) -> usize {
    let length = (number | 1).ilog2() as usize / 7 + 1;
    let group = |at: u32| u64::from((number >> (7 * at)) & 0x7f) << (8 * at);
    let high_bits = 0x8080_8080 >> (8 * (5 - length));
    let encoded = group(0) | group(1) | group(2) | group(3) | group(4) | high_bits;
    buffer[..ROOM].copy_from_slice(&encoded.to_le_bytes());
    length
}

#[inline]
pub(crate) fn push(bytes: &mut Vec<u8>, number: u32) {
    let mut buffer = [0; ROOM];
    let end = bytes.len() + write(&mut buffer, number);
    bytes.extend_from_slice(&buffer);
    bytes.truncate(end);
}

/// The numbers in these bytes.
pub(crate) struct Numbers<'a>(std::slice::Iter<'a, u8>);

impl<'a> Numbers<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self(bytes.iter())
    }

    /// The bytes that have not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.0.as_slice()
    }
}

impl Iterator for Numbers<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *self.0.next()?;
            number |= u32::from(byte & 0x7f).wrapping_shl(shift);
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_come_back() {
        let numbers: Vec<u32> = (0..32).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).collect();
        let mut bytes = Vec::new();
        numbers.iter().for_each(|&number| push(&mut bytes, number));
        assert_eq!(Numbers::of(&bytes).collect::<Vec<_>>(), numbers);
    }
}
