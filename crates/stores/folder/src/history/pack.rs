//! Compressing a text against an earlier one, with Zstandard.

use std::io;

use zstd_safe::{CCtx, CParameter, DCtx};

/// `key` may be empty.
pub(super) fn pack(text: &[u8], key: &[u8]) -> io::Result<Vec<u8>> {
    let compress = || {
        let mut context = CCtx::create();
        context.set_parameter(CParameter::CompressionLevel(1))?;
        if !key.is_empty() {
            // The window must reach from the end of the text back to the start of the key.
            let window = (key.len() + text.len()).next_power_of_two().ilog2().clamp(10, 27);
            context.set_parameter(CParameter::WindowLog(window))?;
            context.set_parameter(CParameter::EnableLongDistanceMatching(key.len() > 1 << 14))?;
            context.ref_prefix(key)?;
        }
        let mut packed = Vec::with_capacity(zstd_safe::compress_bound(text.len()));
        context.compress2(&mut packed, text).map(|_| packed)
    };
    compress().map_err(|code| io::Error::other(zstd_safe::get_error_name(code)))
}

/// `None` if `packed` is damaged, or holds more than `bytes`.
pub(super) fn unpack(packed: &[u8], key: &[u8], bytes: u64) -> Option<Vec<u8>> {
    let mut context = DCtx::create();
    context.ref_prefix(key).ok()?;
    let mut text = Vec::with_capacity(usize::try_from(bytes).ok()?);
    context.decompress(&mut text, packed).ok().map(|_| text)
}
