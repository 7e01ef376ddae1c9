//! A page's three names: its title, its `sub_url` and its file in git.
//!
//! A space in a title becomes `-`. A title with a dash of its own keeps its spaces and gets the
//! marker `.-`. The rest is percent-encoded, in the file name too.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use wikismith_wiki::{Error, Result};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const MARKER: &str = ".-";
pub const EXTENSION: &str = ".md";
/// Routes of the server's web interface.
pub const RESERVED: [&str; 4] = ["_pages", "_new", "_edit", "raw"];

/// The `sub_url` that the server gives a page with this title.
pub fn sub_url(title: &str) -> String {
    match title.trim() {
        "" | "." | ".." => "unnamed".to_owned(),
        title => encode(title, false),
    }
}

/// Like [`sub_url`], for a page that is to be made.
pub fn new_sub_url(title: &str) -> Result<String> {
    let sub_url = sub_url(title);
    if !RESERVED.contains(&sub_url.as_str()) {
        return Ok(sub_url);
    }
    let hint = format!("Choose a title other than {}.", RESERVED.join(", "));
    Err(Error::invalid(format!("The server reserves the title {sub_url:?}"), hint))
}

/// The server's own spelling of `text` read as a `sub_url`, if it can be read as one.
pub fn respell(text: &str) -> Option<String> {
    let sub_url = encode(&decode(text)?, text.ends_with(MARKER));
    // No URL can have these as a segment.
    Some(sub_url).filter(|sub_url| !matches!(sub_url.as_str(), "" | "." | ".."))
}

/// Whether `text` is a `sub_url` just as the server spells it.
pub fn is_sub_url(text: &str) -> bool {
    respell(text).is_some_and(|sub_url| sub_url == text)
}

/// The `sub_url`s that a caller's name can stand for, best first.
pub fn readings(name: &str) -> Vec<String> {
    let exact = is_sub_url(name).then(|| name.to_owned());
    // A `+` that is not in an exact `sub_url` is a plus, and never a space.
    let loose = respell(&name.trim().replace('+', "%2B"));
    let mut readings = Vec::new();
    for reading in [exact, Some(sub_url(name)), loose].into_iter().flatten() {
        if !readings.contains(&reading) {
            readings.push(reading);
        }
    }
    readings
}

/// The file in which the server keeps the page.
pub fn file(sub_url: &str) -> String {
    format!("{}{EXTENSION}", sub_url.replace('+', " "))
}

/// The `sub_url` under which the server lists a file. It lists none in a folder.
pub fn listed_as(path: &str) -> Option<String> {
    respell(path.strip_suffix(EXTENSION).filter(|stem| !stem.contains('/'))?)
}

/// The id of a file that has no `sub_url` to itself. No `sub_url` ends in `.md`.
pub fn escaped_path(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

pub fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The title of the page with this `sub_url` or escaped path.
pub fn title(id: &str) -> String {
    let stem = id.strip_suffix(EXTENSION).map_or_else(|| id.to_owned(), unescape);
    decode(&stem).unwrap_or(stem)
}

fn encode(title: &str, is_marked: bool) -> String {
    let escaped = escaped_path(title);
    if is_marked || title.contains('-') || title.ends_with(EXTENSION) {
        escaped.replace("%20", "+") + MARKER
    } else {
        escaped.replace("%20", "-")
    }
}

fn decode(sub_url: &str) -> Option<String> {
    let is_escape = |rest: &str| {
        rest.as_bytes().get(..2).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit))
    };
    if !sub_url.split('%').skip(1).all(is_escape) {
        return None;
    }
    let spaced = match sub_url.strip_suffix(MARKER) {
        Some(marked) => marked.replace('+', " "),
        None => sub_url.replace(['+', '-'], " "),
    };
    Some(percent_decode_str(&spaced).decode_utf8().ok()?.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_names_of_any_title_lead_to_one_another() {
        let pieces = ["a", " ", "-", "+", "%", "2F", "20", "/", ".", ".-", ".md", "中", "\n", "#"];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5_000 {
            let text: String =
                (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let id = sub_url(&text);
            if id != "unnamed" {
                assert_eq!(title(&id), text.trim());
            }
            assert_eq!(listed_as(&file(&id)).as_ref(), Some(&id), "{text:?}");
            assert_eq!(readings(&id)[0], id);
            assert!(readings(&text).contains(&id));
        }
    }

    #[test]
    fn files_of_other_names_are_listed_as_the_server_lists_them() {
        assert_eq!(listed_as("With Space.md").unwrap(), "With-Space");
        assert_eq!(listed_as("Q&A.md").unwrap(), "Q%26A");
        assert_eq!(listed_as("x - y.md").unwrap(), "x---y");
        for unlisted in ["dir/Sub.md", "100%.md", "UPPER.MD", ".md", "...md"] {
            assert_eq!(listed_as(unlisted), None, "{unlisted}");
        }
    }

    #[test]
    fn a_title_with_a_plus_never_means_the_page_with_a_space() {
        assert_eq!(readings("a+b"), ["a%2Bb"]);
    }
}
