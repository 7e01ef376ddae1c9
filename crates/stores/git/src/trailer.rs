//! The last lines of each of our commit messages: what git itself does not record of a change, and
//! an id by which we know the commit again.

use wikismith_wiki::{Author, OlderLink};

const START: &str = "\nWikismith-";
const ID: &str = "Wikismith-Id: ";
const AUTHOR: &str = "Wikismith-Author: ";
/// The same, in a commit that a server has made for us, which has none of the other facts.
const BY: &str = "Wikismith-By: ";
const UNDOES: &str = "Wikismith-Undoes: ";
const MOVED: &str = "Wikismith-Moved: ";
const OLDER_LINK: &str = "Wikismith-Older-Link: ";

/// A trailer that no other commit has.
pub fn new_trailer() -> String {
    format!("{ID}{:016x}{:08x}", fastrand::u64(..), std::process::id())
}

/// The trailer that names a person in a commit which a server makes under its own account.
pub fn person_trailer(author: &Author) -> Option<String> {
    author.person().map(|_| format!("{BY}{author}"))
}

/// The author in such a trailer.
pub(crate) fn person_in(message: &str) -> Option<&str> {
    trailer_value(message, BY)
}

/// `message` with `trailer` as its last line.
pub(crate) fn with_trailer(message: &str, trailer: &str) -> String {
    format!("{message}{}{trailer}\n", if message.contains(START) { "\n" } else { "\n\n" })
}

/// A commit's message as its author gave it.
pub fn without_trailer(message: &str) -> &str {
    message.split_once(START).map_or(message, |(given, _)| given).trim()
}

/// The lines of the last paragraph, unless that is the first: a caller's own message is only text.
fn trailers(message: &str) -> std::str::Lines<'_> {
    message.trim().rsplit_once("\n\n").unwrap_or_default().1.lines()
}

/// The rest of the first trailer that starts with `key`, which includes its `: `.
pub fn trailer_value<'m>(message: &'m str, key: &str) -> Option<&'m str> {
    trailers(message).find_map(|line| line.strip_prefix(key))
}

pub(crate) fn has_trailer(message: &str) -> bool {
    trailer_value(message, ID).is_some()
}

#[derive(Debug, Default)]
pub(crate) struct Facts {
    /// The commit's own author is an account, which an agent and a person share.
    pub author: Option<String>,
    pub undoes: Vec<String>,
    /// Old and new paths. Git sees a move only where most of the text stays.
    pub moves: Vec<(String, String)>,
    pub older_links: Vec<OlderLink>,
}

impl Facts {
    pub fn of(message: &str) -> Self {
        let values = |key| trailers(message).filter_map(move |line| line.strip_prefix(key));
        Self {
            author: values(AUTHOR).next_back().map(str::to_owned),
            undoes: values(UNDOES).map(str::to_owned).collect(),
            moves: values(MOVED).filter_map(|paths| serde_json::from_str(paths).ok()).collect(),
            older_links: values(OLDER_LINK)
                .filter_map(|link| serde_json::from_str(link).ok())
                .collect(),
        }
    }

    /// `message` with these as trailers.
    pub fn after(&self, message: &str) -> String {
        let mut lines = vec![message.to_owned(), String::new()];
        lines.extend(self.author.iter().map(|author| format!("{AUTHOR}{author}")));
        lines.extend(self.undoes.iter().map(|commit| format!("{UNDOES}{commit}")));
        let moves = self.moves.iter().filter_map(|paths| serde_json::to_string(paths).ok());
        lines.extend(moves.map(|paths| format!("{MOVED}{paths}")));
        let links = self.older_links.iter().filter_map(|link| serde_json::to_string(link).ok());
        lines.extend(links.map(|link| format!("{OLDER_LINK}{link}")));
        lines.join("\n")
    }
}
