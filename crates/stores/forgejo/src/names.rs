//! A page's three names: its title, its `sub_url` and its file in git.
//!
//! A space in a title becomes `-`. A title with a dash of its own keeps its spaces and gets the
//! marker `.-`. The rest is percent-encoded, in the file name too.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use wikismith_git::Naming;
use wikismith_markup::Syntax;
use wikismith_wiki::{Attachments, Error, Layout, PageId, Placement, Result, Space};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const MARKER: &str = ".-";
pub const EXTENSION: &str = ".md";
/// Routes of the server's web interface.
pub const RESERVED: [&str; 4] = ["_pages", "_new", "_edit", "raw"];

/// A page's id is its `sub_url`, or else its escaped path.
pub(crate) struct ForgeNaming;

impl Layout for ForgeNaming {
    fn page_of(&self, path: &str) -> Option<PageId> {
        PageId::new(listed_as(path)?).ok()
    }

    fn files_of(&self, id: &PageId) -> Vec<String> {
        let id = id.as_str();
        vec![if id.ends_with(EXTENSION) { unescape(id) } else { file(id) }]
    }

    fn syntax(&self, _path: &str) -> Syntax {
        Syntax::Markdown
    }

    fn title(&self, id: &PageId, _path: &str, _text: &str) -> String {
        title(id.as_str())
    }
}

impl Attachments for ForgeNaming {
    /// The server reads a link to a file as it does one to a page, so it finds no name with a space.
    fn place(&self, _page: &PageId, _page_path: &str, name: &str) -> Result<Placement> {
        Placement::beside("", &name.replace([' ', '+', '%'], "-"))
    }
}

impl Naming for ForgeNaming {
    fn has_spaces(&self) -> bool {
        false
    }

    fn path_id(&self, path: &str) -> Option<PageId> {
        PageId::new(escaped_path(path)).ok().filter(|_| path.ends_with(EXTENSION))
    }

    fn parse_id(&self, name: &str) -> Result<PageId> {
        let is_escaped_path = name.ends_with(EXTENSION) && escaped_path(&unescape(name)) == name;
        let is_id = is_escaped_path || is_sub_url(name);
        Ok(PageId::new(if is_id { name.to_owned() } else { sub_url(name) })?)
    }

    fn loose_ids(&self, name: &str) -> Vec<PageId> {
        readings(name).into_iter().filter_map(|sub_url| PageId::new(sub_url).ok()).collect()
    }

    fn parse_path(&self, name: &str) -> String {
        unescape(name)
    }

    fn id_for_title(&self, title: &str, _space: &Space) -> Result<PageId> {
        new_sub_url(title)
    }
}

/// The `sub_url` that the server gives a page with this title.
pub fn sub_url(title: &str) -> String {
    match title.trim() {
        "" | "." | ".." => "unnamed".to_owned(),
        title => encode(title, false),
    }
}

/// Like [`sub_url`], for a page that is to be made.
pub fn new_sub_url(title: &str) -> Result<PageId> {
    let sub_url = sub_url(title);
    if !RESERVED.contains(&sub_url.as_str()) {
        return Ok(PageId::new(sub_url)?);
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
