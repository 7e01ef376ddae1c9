//! Markdown, as CommonMark with GitHub's tables, strikethrough and task lists.

mod headings;
mod links;

use std::borrow::Cow;

use pulldown_cmark::{Options, Parser};

pub(crate) use headings::headings;
pub use links::{Survey, survey};

fn parser(source: &str) -> Parser<'_> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(source, options)
}

/// CommonMark ends a line at a lone CR, but the parser does so only in some blocks.
/// LF has the same length, so offsets hold.
fn lone_cr_as_lf(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n')) {
        return Cow::Borrowed(text);
    }
    let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    Cow::Owned(lines.join("\r\n"))
}

/// `text` as one line of Markdown that shows just that text.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' | '[' | ']' | '`' | '*' | '_' | '<' | '|' | '&' | '~' => escaped.extend(['\\', c]),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
