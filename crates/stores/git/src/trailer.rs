//! The last line of each of our commit messages, by which we know a commit again.

const KEY: &str = "Wikismith-Id: ";

/// A trailer that no other commit has.
pub fn new_trailer() -> String {
    format!("{KEY}{:016x}{:08x}", fastrand::u64(..), std::process::id())
}

/// A commit's message as its author gave it.
pub fn without_trailer(message: &str) -> &str {
    message.rsplit_once(&format!("\n{KEY}")).map_or(message, |(given, _)| given).trim()
}

pub(crate) fn has_trailer(message: &str) -> bool {
    message.contains(KEY)
}
