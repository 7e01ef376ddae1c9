//! Sphinx's patterns for paths, in which `*` stops at a `/` and `**` does not.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use regex::Regex;

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];
const MOST_KEPT: usize = 1_000;

/// One pattern is tried on every page of a site.
static COMPILED: LazyLock<Mutex<HashMap<String, Option<Regex>>>> = LazyLock::new(Mutex::default);

pub(super) fn matches(pattern: &str, path: &str) -> bool {
    let Some(first) = pattern.find(WILDCARDS) else { return pattern == path };
    path.starts_with(&pattern[..first]) && {
        let mut compiled = COMPILED.lock();
        if compiled.len() > MOST_KEPT {
            compiled.clear();
        }
        let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| as_regex(pattern));
        regex.as_ref().is_some_and(|regex| regex.is_match(path))
    }
}

fn as_regex(pattern: &str) -> Option<Regex> {
    let (mut regex, mut rest) = ("^".to_owned(), pattern);
    while let Some(first) = rest.chars().next() {
        let set = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (piece, length) = match (first, set) {
            ('*', _) if rest.starts_with("**") => (".*".to_owned(), 2),
            ('*', _) => ("[^/]*".to_owned(), 1),
            ('?', _) => ("[^/]".to_owned(), 1),
            (_, Some((set, _))) => (
                format!(
                    "[{}]",
                    set.strip_prefix('!').map_or(set.to_owned(), |set| format!("^/{set}"))
                ),
                set.len() + 2,
            ),
            _ => (regex::escape(&first.to_string()), first.len_utf8()),
        };
        regex += &piece;
        rest = &rest[length..];
    }
    Regex::new(&(regex + "$")).ok()
}
