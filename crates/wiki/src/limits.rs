//! The size limits, each with its refusal.

use crate::{Error, ErrorKind, Result};

pub const PAGE_BYTES: u64 = 16 << 20;
pub const FILE_BYTES: u64 = 25 << 20;
pub const TEXT_BYTES: usize = 2 << 20;
pub const TITLE_CHARS: usize = 200;
pub const QUERY_CHARS: usize = 4_000;

pub fn check_page(name: &str, bytes: u64) -> Result<()> {
    if bytes <= PAGE_BYTES {
        return Ok(());
    }
    let message = format!("{name} has {bytes} bytes; a page may have 16 MiB");
    Err(Error::new(ErrorKind::TooLarge, message, "Split the text over several pages."))
}

pub fn check_file(name: &str, bytes: u64) -> Result<()> {
    if bytes <= FILE_BYTES {
        return Ok(());
    }
    let message = format!("{name} has {bytes} bytes; a file may have 25 MiB");
    Err(Error::new(ErrorKind::TooLarge, message, "Use a smaller file, or link to it elsewhere."))
}

/// `bytes` is the size of all the files that come with one imported page.
pub fn check_incoming(bytes: usize) -> Result<()> {
    if bytes as u64 <= 4 * FILE_BYTES {
        return Ok(());
    }
    let message = "The page's files have more than 100 MiB together";
    Err(Error::new(ErrorKind::TooLarge, message, "Split it, or make its pictures smaller."))
}

pub fn check_text(argument: &str, text: &str) -> Result<()> {
    if text.len() <= TEXT_BYTES {
        return Ok(());
    }
    let message = format!("`{argument}` has {} bytes; a text argument may have 2 MiB", text.len());
    Err(Error::new(
        ErrorKind::TooLarge,
        message,
        "Send the text in parts, with operation `append`.",
    ))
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
