//! The size limits, each with its refusal.

use crate::{Error, ErrorKind, Result};

pub const PAGE_BYTES: u64 = 16 << 20;
pub const FILE_BYTES: u64 = 25 << 20;
pub const TEXT_BYTES: usize = 2 << 20;
pub const TITLE_CHARS: usize = 200;
pub const QUERY_CHARS: usize = 4_000;

fn check(fits: bool, message: impl FnOnce() -> String, hint: &str) -> Result<()> {
    if fits { Ok(()) } else { Err(Error::new(ErrorKind::TooLarge, message(), hint)) }
}

pub fn check_page(name: &str, bytes: u64) -> Result<()> {
    let message = || format!("{name} has {bytes} bytes; a page may have 16 MiB");
    check(bytes <= PAGE_BYTES, message, "Split the text over several pages.")
}

pub fn check_file(name: &str, bytes: u64) -> Result<()> {
    let message = || format!("{name} has {bytes} bytes; a file may have 25 MiB");
    check(bytes <= FILE_BYTES, message, "Use a smaller file, or link to it elsewhere.")
}

/// `bytes` is the size of all the files that come with one imported page.
pub fn check_incoming(bytes: usize) -> Result<()> {
    let message = || "The page's files have more than 100 MiB together".to_owned();
    check(bytes as u64 <= 4 * FILE_BYTES, message, "Split it, or make its pictures smaller.")
}

pub fn check_text(argument: &str, text: &str) -> Result<()> {
    let bytes = text.len();
    let message = || format!("`{argument}` has {bytes} bytes; a text argument may have 2 MiB");
    check(bytes <= TEXT_BYTES, message, "Send the text in parts, with operation `append`.")
}

pub fn check_title(title: &str) -> Result<()> {
    if title.trim().is_empty() {
        return Err(Error::invalid("The title is empty", "Give the page a title."));
    }
    check_chars("title", title, TITLE_CHARS)
}

pub fn check_chars(what: &str, text: &str, most: usize) -> Result<()> {
    if text.chars().nth(most).is_none() {
        return Ok(());
    }
    let message = format!("The {what} has more than {most} characters");
    Err(Error::new(ErrorKind::TooLarge, message, format!("Shorten the {what}.")))
}
