//! What a search for text looks for. No pattern can take more than linear time.

use std::ops::Range;

use regex::{Captures, Regex, RegexBuilder};
use wikismith_markup::lines::one_line;

use crate::{Error, Result, limits};

/// The most bytes that a compiled pattern may take.
const COMPILED_BYTES: usize = 2 << 20;
/// How far from a word the other end of its emphasis is looked for.
const LONGEST_EMPHASIS: usize = 500;

#[derive(Debug, Clone, Copy, Default)]
pub struct PatternOptions {
    pub is_regex: bool,
    pub ignore_case: bool,
    pub whole_words: bool,
}

#[derive(Debug, Clone)]
pub struct Pattern {
    /// With `whole_words`, the caller's pattern is its first group.
    regex: Regex,
    pub(crate) options: PatternOptions,
}

/// One match of a pattern.
pub(crate) struct Found<'t> {
    pub span: Range<usize>,
    groups: Captures<'t>,
    first_group: usize,
}

impl<'t> Found<'t> {
    /// The text of a group, which is empty if that took no part in the match.
    pub fn group(&self, number: usize) -> &'t str {
        self.groups.get(self.first_group + number).map_or("", |group| group.as_str())
    }

    /// Whether it is a whole word only if the underscores beside it are emphasis.
    pub fn is_emphasised(&self) -> bool {
        self.groups.get(0).is_some_and(|all| all.range() != self.span)
    }
}

impl Pattern {
    pub fn new(text: &str, options: PatternOptions) -> Result<Self> {
        limits::check_chars("pattern", text, limits::QUERY_CHARS)?;
        if text.is_empty() {
            return Err(Error::invalid("The pattern is empty", "Give the text to look for."));
        }
        let literal = || regex::escape(&text.replace("\r\n", "\n")).replace('\n', r"\r?\n");
        let source = if options.is_regex { text.to_owned() } else { literal() };
        let source = if options.whole_words {
            // To the regex an underscore is a letter, but in `_word_` it is emphasis.
            format!(r"\b{{start-half}}_*?({source})_*\b{{end-half}}")
        } else {
            source
        };
        let built = RegexBuilder::new(&source)
            .case_insensitive(options.ignore_case)
            .multi_line(true)
            .crlf(true)
            .size_limit(COMPILED_BYTES)
            .build();
        let regex = built.map_err(|fault| {
            let cause = one_line(fault.to_string().lines().next_back().unwrap_or_default(), 200);
            let hint = "Correct or shorten it. There is no look-around and no back-reference. Without `regex`, the text is taken as it is.";
            Error::invalid(format!("The pattern cannot be used: {}", cause.trim_start_matches("error: ")), hint)
        })?;
        Ok(Self { regex, options })
    }

    fn first_group(&self) -> usize {
        usize::from(self.options.whole_words)
    }

    /// The number of the group with this name or number, if there is one.
    pub(crate) fn group(&self, name: &str) -> Option<usize> {
        let mut names = self.regex.capture_names().skip(self.first_group());
        match name.parse() {
            Ok(number) => names.nth(number).map(|_| number),
            Err(_) => names.position(|own| own == Some(name)),
        }
    }

    pub(crate) fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = Found<'t>> {
        let first_group = self.first_group();
        self.regex.captures_iter(text).filter_map(move |groups| {
            let (all, span) = (groups.get(0)?.range(), groups.get(first_group)?.range());
            has_paired_underscores(text, &all, &span).then_some(Found { span, groups, first_group })
        })
    }

    /// The first match in `text`.
    pub(crate) fn find(&self, text: &str) -> Option<Range<usize>> {
        if self.options.whole_words {
            self.matches(text).next().map(|found| found.span)
        } else {
            self.regex.find(text).map(|found| found.range())
        }
    }

    /// An offset from `start` on, before which no match starts. `None` if there is no match.
    pub(crate) fn next_candidate(&self, text: &str, start: usize) -> Option<usize> {
        self.regex.find_at(text, start).map(|found| found.start())
    }
}

/// Whether the underscores in `all` around `word`, if any, open and close an emphasis. Those of
/// `_private` do not.
fn has_paired_underscores(text: &str, all: &Range<usize>, word: &Range<usize>) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    match (all.start < word.start, word.end < all.end) {
        (true, false) => {
            let near = &text[all.end..text.floor_char_boundary(all.end + LONGEST_EMPHASIS)];
            let mut marks = near.match_indices('_').map(|(at, _)| all.end + at);
            let closer = marks.find(|at| !text[at + 1..].starts_with(is_word));
            closer.is_some_and(|at| is_one_paragraph(&text[all.end..at]))
        }
        (false, true) => {
            let from = text.floor_char_boundary(all.start.saturating_sub(LONGEST_EMPHASIS));
            let mut marks = text[from..all.start].rmatch_indices('_').map(|(at, _)| from + at);
            let opener = marks.find(|at| !text[..*at].ends_with(is_word));
            opener.is_some_and(|at| is_one_paragraph(&text[at..all.start]))
        }
        _ => true,
    }
}

fn is_one_paragraph(text: &str) -> bool {
    !text.contains("\n\n") && !text.contains("\n\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emphasis_is_no_part_of_a_whole_word() {
        let options = PatternOptions { whole_words: true, ..PatternOptions::default() };
        let pattern = Pattern::new("Acme", options).unwrap();
        for text in ["_Acme_", "__Acme__", "*_Acme_*,", "_Acme and\nco_", "__the Acme__."] {
            assert_eq!(pattern.find(text).map(|span| &text[span]), Some("Acme"), "{text}");
        }
        for text in ["my_Acme_", "_Acme_id", "_Acme", "Acme_", "a_b Acme_", "_Acme\n\nb_"] {
            assert_eq!(pattern.find(text), None, "{text}");
        }
    }
}
