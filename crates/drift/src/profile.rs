//! What one section shares with a change.

use std::ops::Range;

use foldhash::HashMap;
use wikismith_markup::{Outline, Reach, SectionId};

use crate::change::Change;
use crate::words::{Term, names, tokens, words};

/// How many words may lie between a name and its value.
const VALUE_DISTANCE: usize = 15;
/// The same for a value that follows the word "default".
const DEFAULT_DISTANCE: usize = 120;

pub struct Profile {
    pub section: SectionId,
    /// All its words, in order.
    pub(crate) words: Vec<Term>,
    pub(crate) heading_words: Vec<Term>,
    /// The words of its page's path.
    pub(crate) page_words: Vec<Term>,
    pub(crate) mentions: Vec<Mention>,
    /// The positions in [`Change::deleted`] of the paths that it names.
    pub(crate) deleted: Vec<usize>,
}

/// One of the change's names, where it cannot be a plain word: it is compound, in code font, or
/// in the heading.
pub(crate) struct Mention {
    pub name: Term,
    pub is_in_heading: bool,
    /// Whether it surely stands for a thing in the code, as a word in an example need not.
    pub is_named: bool,
    /// Whether it is that in the very spelling that the code has.
    pub is_exact: bool,
    /// Whether a value that the change takes from it stands close by.
    pub has_old_value: bool,
}

impl Profile {
    /// Those of all sections of a page that are not blank. `path` is the page's within its wiki.
    pub fn of_page(change: &Change<'_>, path: &str, outline: &Outline<'_>) -> Vec<Self> {
        let page_words = distinct(words(path.rsplit_once('.').map_or(path, |(name, _)| name)));
        let profiles =
            outline.ids().map(|section| Self::new(change, outline, section, &page_words));
        profiles.filter(|profile| !profile.words.is_empty()).collect()
    }

    fn new(
        change: &Change<'_>,
        outline: &Outline<'_>,
        section: SectionId,
        page_words: &[Term],
    ) -> Self {
        let text = &outline.text()[outline.span(section, Reach::Body)];
        let heading = &outline.heading(section).text;
        let heading_names: Vec<Term> = names(heading).collect();
        let mut spans = code_spans(text).into_iter().peekable();
        let (mut mentions, mut positions) = (Vec::<Mention>::new(), HashMap::default());
        let (mut all, mut found) = (Vec::new(), Vec::new());
        for token in tokens(text) {
            all.extend(token.words());
            found.extend(
                token
                    .name()
                    .and_then(|key| change.names.get_key_value(&key))
                    .map(|name| (token, name, all.len())),
            );
        }
        for (token, (key, name), position) in found {
            while spans.next_if(|span| span.end <= token.start).is_some() {}
            let code = spans
                .peek()
                .filter(|span| span.start <= token.start)
                .map(|span| &text[span.clone()]);
            let (is_compound, is_in_heading) = (token.is_compound(), heading_names.contains(key));
            let is_flag = text[..token.start].ends_with("--");
            if !is_compound && !is_flag && code.is_none() && !is_in_heading {
                continue;
            }
            // An example also has the names of other projects, which the code has merely used.
            let is_named = is_flag
                || match code {
                    Some(code) => {
                        is_compound && (name.was_defined || !code.contains('\n'))
                            || is_only_name(code, token.text)
                    }
                    None => is_compound && !token.text.contains('-'),
                };
            let is_exact = is_named && token.text == name.spelling;
            let at = *positions.entry(*key).or_insert(mentions.len());
            let is_first = at == mentions.len();
            if is_first {
                mentions.push(Mention {
                    name: *key,
                    is_in_heading,
                    is_named,
                    is_exact,
                    has_old_value: false,
                });
            }
            mentions[at].is_named |= is_named;
            mentions[at].is_exact |= is_exact;
            // A whole section is about what its heading names.
            let reach = if is_in_heading && is_first { all.len() } else { VALUE_DISTANCE };
            mentions[at].has_old_value |=
                name.old_values.iter().any(|value| has_value(&all, position, reach, value));
        }
        let deleted =
            change.deleted.iter().enumerate().filter(|(_, (path, _))| names_path(text, path));
        Self {
            section,
            heading_words: distinct(words(heading)),
            page_words: page_words.to_vec(),
            mentions,
            deleted: deleted.map(|(at, _)| at).collect(),
            words: all,
        }
    }
}

/// Whether `value` stands within `reach` of the name at `position`, or is the next default after it.
fn has_value(all: &[Term], position: usize, reach: usize, value: &[Term]) -> bool {
    let has = |from: usize, to: usize| {
        all[from..all.len().min(to)].windows(value.len()).any(|words| words == value)
    };
    let default = words("default").next();
    let next_default =
        all[position..].iter().take(DEFAULT_DISTANCE).position(|word| Some(*word) == default);
    has(position.saturating_sub(reach), position + reach)
        || next_default.is_some_and(|at| has(position + at, position + at + value.len() + 3))
}

fn distinct(terms: impl Iterator<Item = Term>) -> Vec<Term> {
    let mut terms: Vec<Term> = terms.collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Whether a span of code is such as `name`, `client.name()` or `name = 3`.
fn is_only_name(code: &str, name: &str) -> bool {
    let path = code.split(['(', '=', ' ']).next().unwrap_or_default().trim_end_matches(':');
    !code.contains('\n') && path.rsplit(['.', ':']).next() == Some(name)
}

/// What lies between two equal runs of backticks.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    const FENCE: usize = 3;
    let (mut spans, mut open, mut end) = (Vec::new(), None, 0);
    while let Some(start) = text[end..].find('`').map(|at| end + at) {
        end = text.len() - text[start..].trim_start_matches('`').len();
        let length = end - start;
        // A span ends with its paragraph at the latest.
        open.take_if(|(from, ticks)| {
            *ticks < FENCE && text[*from..start].lines().skip(1).any(str::is_empty)
        });
        match open {
            None => open = Some((end, length)),
            Some((from, ticks)) if ticks == length => {
                spans.push(from..start);
                open = None;
            }
            Some(_) => {}
        }
    }
    spans
}

/// Whether the whole path stands there. One without a folder or an extension could be a word.
fn names_path(text: &str, path: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    text.match_indices(path).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + path.len()..]);
        // A module is also named by what it holds, as in `app.views.View`.
        let is_member = !path.contains('/')
            && after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let goes_on =
            !is_member && after.strip_prefix(['.', '/']).unwrap_or(after).starts_with(is_in_name);
        match (path.contains('/'), path.contains('.')) {
            _ if goes_on || before.ends_with(is_in_name) => false,
            (true, _) => true,
            (false, true) => !before.ends_with('/') || before.ends_with("./"),
            (false, false) => before.ends_with('`') && after.starts_with('`'),
        }
    })
}
