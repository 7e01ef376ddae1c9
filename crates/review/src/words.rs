//! Times, counts and lists in the words of the page.

use jiff::Timestamp;
use wikismith_wiki::PageOrFile;

pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Such as "5 minutes ago". The server does not know the reader's time zone, and this needs none.
pub fn ago(time: &Timestamp) -> String {
    let minutes = usize::try_from(Timestamp::now().duration_since(*time).as_mins()).unwrap_or(0);
    match minutes {
        0 => "just now".to_owned(),
        1..60 => counted(minutes, "minute") + " ago",
        60..2_880 => counted(minutes / 60, "hour") + " ago",
        2_880..20_160 => counted(minutes / 1_440, "day") + " ago",
        _ => time.strftime("%F").to_string(),
    }
}

/// The first few of some names, and how many more there are.
pub fn first_few<T: std::fmt::Display>(names: &[T]) -> String {
    const NAMED: usize = 3;
    let named: Vec<String> = names.iter().take(NAMED).map(ToString::to_string).collect();
    match names.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Such as "3 pages and 1 file".
pub fn extent(names: impl IntoIterator<Item = PageOrFile>) -> String {
    let (pages, files): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| matches!(name, PageOrFile::Page(_)));
    match (pages.len(), files.len()) {
        (pages, 0) => counted(pages, "page"),
        (0, files) => counted(files, "file"),
        (pages, files) => format!("{} and {}", counted(pages, "page"), counted(files, "file")),
    }
}
