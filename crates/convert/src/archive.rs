//! A Word or OpenDocument file is a zip archive, and a small one can unpack to gigabytes.

use std::io::{self, Cursor, Read};

use wikismith_wiki::{Error, ErrorKind, Result};

const MOST_BYTES: u64 = 100 << 20;

/// The sizes that an archive declares can lie, so it is unpacked, and the bytes are only counted.
pub(crate) fn check_size(bytes: &[u8]) -> Result<()> {
    let damaged = |cause: &dyn std::fmt::Display| {
        let hint = "Open it in its own program, and save it again without a password.";
        Error::invalid(format!("The file is no whole .docx or .odt document: {cause}"), hint)
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(&cause))?;
    let mut room = MOST_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| damaged(&cause))?;
        let size = match entry.size() {
            declared if declared > room => declared,
            _ => io::copy(&mut entry.take(room + 1), &mut io::sink())
                .map_err(|cause| damaged(&cause))?,
        };
        room = room.checked_sub(size).ok_or_else(|| {
            let message = "The document unpacks to more than 100 MiB";
            Error::new(ErrorKind::TooLarge, message, "Split it, or make its pictures smaller.")
        })?;
    }
    Ok(())
}
