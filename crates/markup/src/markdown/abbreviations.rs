//! Python-Markdown's abbreviations: `*[HTML]: Hyper Text Markup Language`.

use std::collections::{BTreeSet, HashSet};

use super::indentation::lines;
use super::parser::Spans;
use crate::meaning::Kind;
use crate::{Definition, Meaning};

/// Bounds the work for each word of the page.
const LONGEST_TERM: usize = 100;

/// Adds the abbreviations from `body_start` on, and their uses outside `code`.
pub(super) fn add(meaning: &mut Meaning, page: &str, body_start: usize, code: &Spans) {
    let (mut terms, mut prose) = (HashSet::new(), Vec::new());
    for (start, line) in lines(&page[body_start..]) {
        let start = body_start + start;
        let Some((term, title)) = definition(line).filter(|_| !code.contains(start)) else {
            prose.push((start, line));
            continue;
        };
        let (span, value) = (start..start + line.len(), title.to_owned());
        // Of several definitions the last counts.
        meaning
            .definitions
            .insert(label(term), Definition { span, value, kind: Kind::Abbreviation });
        terms.insert(term);
    }
    let lengths: BTreeSet<usize> = terms.iter().map(|term| term.len()).collect();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    for (start, line) in prose.into_iter().filter(|_| !terms.is_empty()) {
        for (at, _) in line.char_indices().filter(|(at, _)| !line[..*at].ends_with(is_word)) {
            let found = lengths
                .iter()
                .filter_map(|length| line[at..].split_at_checked(*length))
                .filter(|(term, after)| !after.starts_with(is_word) && terms.contains(term))
                .filter(|_| !code.contains(start + at));
            meaning.uses.extend(found.map(|(term, _)| (label(term), start + at)));
        }
    }
}

fn label(term: &str) -> String {
    format!("*{term}")
}

fn definition(line: &str) -> Option<(&str, &str)> {
    let (term, rest) = line.strip_prefix("*[")?.split_once(']')?;
    let (term, title) = (term.trim(), rest.trim_start_matches(' ').strip_prefix(':')?.trim());
    (1..=LONGEST_TERM).contains(&term.len()).then_some((term, title))
}
