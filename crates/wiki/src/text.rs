//! Small things that are done with text: decoding it, its digest, and its first capital.

use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result, limits};

pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    limits::check_page(name, bytes.len() as u64)?;
    String::from_utf8(bytes).map_err(|cause| {
        let message = format!("{name} has an encoding other than UTF-8 ({})", cause.utf8_error());
        let hint = "Save the page as UTF-8 in an editor, then retry.";
        Error::new(ErrorKind::Unsupported, message, hint)
    })
}

/// The first 16 hex digits of the SHA-256 of `bytes`.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    digest_of_parts(&[bytes.as_ref()])
}

/// The [`digest`] of bytes that lie in several places, and may be too many to copy.
pub(crate) fn digest_of_parts(parts: &[&[u8]]) -> String {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    let start = hash[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    format!("{start:016x}")
}

/// `word` with its first letter as a capital.
pub(crate) fn capitalised(word: &str) -> String {
    let Some((at, first)) = word.char_indices().find(|(_, c)| c.is_alphanumeric()) else {
        return word.to_owned();
    };
    format!("{}{}{}", &word[..at], first.to_uppercase(), &word[at + first.len_utf8()..])
}
