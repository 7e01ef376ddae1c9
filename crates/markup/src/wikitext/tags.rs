//! Comments and extension tags, which hide what is in them from the rest of the syntax.

use std::collections::HashSet;
use std::ops::Range;

use memchr::memmem;

/// These mark what a template gives to other pages. On the page itself, only the tags go.
const SKIPPED_TAGS: [&str; 4] = ["noinclude", "/noinclude", "onlyinclude", "/onlyinclude"];
pub(super) const INCLUDE_ONLY: &str = "includeonly";

pub(super) enum Hidden {
    Comment {
        is_closed: bool,
    },
    Element {
        name: &'static str,
        content: Range<usize>,
    },
    /// An opening tag without its closer, which is shown as text.
    LoneTag,
}

/// Remembers the searches that have failed, so that none runs to the end of the text twice.
pub(super) struct Tags<'a> {
    text: &'a str,
    names: &'static [&'static str],
    has_no_more_tag_ends: bool,
    never_closed: HashSet<&'static str>,
}

impl<'a> Tags<'a> {
    pub fn new(text: &'a str, names: &'static [&'static str]) -> Self {
        Self { text, names, has_no_more_tag_ends: false, never_closed: HashSet::new() }
    }

    /// What starts with the `<` at `at`, and where it ends. Calls come in the text's order.
    pub fn hidden_at(&mut self, at: usize) -> Option<(Hidden, usize)> {
        let (bytes, after) = (self.text.as_bytes(), at + 1);
        if bytes[after..].starts_with(b"!--") {
            let close = memmem::find(&bytes[at + 4..], b"-->");
            let end = close.map_or(bytes.len(), |close| at + 4 + close + 3);
            return Some((Hidden::Comment { is_closed: close.is_some() }, end));
        }
        let mut names = self.names.iter().chain(&SKIPPED_TAGS).chain([&INCLUDE_ONLY]).copied();
        let name = names.find(|name| {
            let rest = after_name(&bytes[after..], name).unwrap_or_default();
            matches!(rest, [b'>', ..] | [b'/', b'>', ..]) || rest.first().is_some_and(is_space)
        })?;
        let tag_end = self.tag_end(after)?;
        let element = |content| Hidden::Element { name, content };
        if SKIPPED_TAGS.contains(&name) || bytes[tag_end - 2] == b'/' {
            return Some((element(tag_end..tag_end), tag_end));
        }
        Some(match self.closer(name, tag_end) {
            Some(closer) => (element(tag_end..closer.start), closer.end),
            None if bytes[after..].starts_with(INCLUDE_ONLY.as_bytes()) => {
                (element(tag_end..bytes.len()), bytes.len())
            }
            None => (Hidden::LoneTag, tag_end),
        })
    }

    /// All that is hidden from `from` on, each with its place.
    pub fn all(mut self, mut from: usize) -> impl Iterator<Item = (Hidden, Range<usize>)> {
        std::iter::from_fn(move || {
            loop {
                let at = from + self.text[from..].find('<')?;
                from = at + 1;
                if let Some((hidden, end)) = self.hidden_at(at) {
                    from = end;
                    return Some((hidden, at..end));
                }
            }
        })
    }

    fn tag_end(&mut self, from: usize) -> Option<usize> {
        if self.has_no_more_tag_ends {
            return None;
        }
        let found = self.text[from..].find('>');
        self.has_no_more_tag_ends = found.is_none();
        found.map(|found| from + found + 1)
    }

    fn closer(&mut self, name: &'static str, from: usize) -> Option<Range<usize>> {
        if self.never_closed.contains(name) {
            return None;
        }
        let bytes = self.text.as_bytes();
        let found = memmem::find_iter(&bytes[from..], b"</").find_map(|found| {
            let rest = after_name(&bytes[from + found + 2..], name)?;
            let blanks = rest.iter().take_while(|byte| is_space(byte)).count();
            let end = bytes.len() - rest.len() + blanks + 1;
            (rest.get(blanks) == Some(&b'>')).then_some(from + found..end)
        });
        if found.is_none() {
            self.never_closed.insert(name);
        }
        found
    }
}

fn after_name<'b>(bytes: &'b [u8], name: &str) -> Option<&'b [u8]> {
    let (start, rest) = bytes.split_at_checked(name.len())?;
    start.eq_ignore_ascii_case(name.as_bytes()).then_some(rest)
}

fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0B
}
