//! The words that can stand in for a word of a query.

use std::sync::LazyLock;

use levenshtein_automata::LevenshteinAutomatonBuilder;
use serde::Serialize;

use crate::forms::Spelling;
use crate::ids::Term;
use crate::query::QueryWord;
use crate::vocabulary::Vocabulary;

/// Nearly every shorter word is one slip away from another, and begins many.
const SHORTEST_GUESSED: usize = 4;
const SHORTEST_WITH_TWO_SLIPS: usize = 8;
/// No more words than this are looked at for one beginning.
const MOST_COMPLETIONS: usize = 2_000;

/// What was matched in place of a word that no page has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Substitution {
    pub word: String,
    /// The likeliest first.
    pub matched: Vec<String>,
}

/// A word of the wiki.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub spelling: Spelling,
    pub term: Term,
    /// What it is worth, up to 1.
    pub share: f32,
}

fn candidates(keys: Vec<(String, Term)>) -> Vec<Candidate> {
    let candidate = |(key, term): (String, Term)| Candidate {
        spelling: Spelling::from_key(&key),
        term,
        share: 1.0,
    };
    keys.into_iter().map(candidate).collect()
}

/// The words that may have been meant by one that no page has, the likeliest first. `pages_with`
/// counts the pages that hold a term.
pub(crate) fn guesses(
    vocabulary: &Vocabulary,
    word: &QueryWord,
    pages_with: &dyn Fn(Term) -> usize,
) -> Vec<Candidate> {
    let plain = &word.spelling.plain;
    // A number or a code that differs in one place is another one, and no slip.
    if plain.chars().count() < SHORTEST_GUESSED || plain.contains(char::is_numeric) {
        return Vec::new();
    }
    // A word that many pages have is a little likelier to have been meant.
    let weighed = |mut found: Vec<Candidate>| {
        found
            .iter_mut()
            .for_each(|guess| guess.share *= (pages_with(guess.term) as f32).powf(0.25));
        found.retain(|guess| guess.share > 0.0);
        found
    };
    let most_slips = if plain.chars().count() < SHORTEST_WITH_TWO_SLIPS { 1 } else { 2 };
    let mut near = (1..=most_slips).map(|slips| weighed(near_spellings(vocabulary, plain, slips)));
    let mut found = near.find(|found| !found.is_empty()).unwrap_or_default();
    found.extend(weighed(completions(vocabulary, plain)));
    if found.is_empty() {
        found = weighed(other_forms(vocabulary, &word.stem));
    }
    found.sort_by(|a, b| {
        b.share.total_cmp(&a.share).then(a.spelling.exact().cmp(b.spelling.exact()))
    });
    let most = found.first().map_or(1.0, |guess| guess.share);
    found.iter_mut().for_each(|guess| guess.share /= most);
    found
}

pub(crate) fn completions(vocabulary: &Vocabulary, start: &str) -> Vec<Candidate> {
    candidates(vocabulary.words.starting_with(start, MOST_COMPLETIONS))
}

/// `slips` is 1 or 2. Two letters that are swapped are one slip.
fn near_spellings(vocabulary: &Vocabulary, word: &str, slips: usize) -> Vec<Candidate> {
    static BUILDERS: [LazyLock<LevenshteinAutomatonBuilder>; 2] = [
        LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true)),
        LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true)),
    ];
    candidates(vocabulary.words.near(&BUILDERS[slips - 1].build_dfa(word)))
}

/// The words whose stems are [`relatives`] of this one.
fn other_forms(vocabulary: &Vocabulary, stem: &str) -> Vec<Candidate> {
    let Some(start) = shared_start(stem) else { return Vec::new() };
    let relatives = relatives(vocabulary, stem);
    let related = completions(vocabulary, start).into_iter().filter_map(|word| {
        let (.., share) =
            relatives.iter().find(|(_, term, _)| *term == vocabulary.stem_of(word.term))?;
        Some(Candidate { share: *share, ..word })
    });
    related.collect()
}

/// The other stems that differ from `stem` only in their endings, each with the share of its
/// letters that the two have in common. This finds the forms of a word in any language that
/// inflects at the end.
pub(crate) fn relatives(vocabulary: &Vocabulary, stem: &str) -> Vec<(String, Term, f32)> {
    let Some(start) = shared_start(stem) else { return Vec::new() };
    let others = vocabulary.stems.starting_with(start, MOST_COMPLETIONS).into_iter();
    let related = others.filter_map(|(other, term)| {
        let common = stem.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let likeness = common as f32 / stem.chars().count().max(other.chars().count()) as f32;
        let is_related = likeness >= 0.5 && other != stem && !other.contains(char::is_numeric);
        is_related.then_some((other, term, likeness))
    });
    related.collect()
}

/// What all relatives of a stem begin with: at least half of it. `None` if it can have none.
fn shared_start(stem: &str) -> Option<&str> {
    let letters = stem.chars().count().div_ceil(2).max(SHORTEST_GUESSED);
    let (at, last) = stem.char_indices().nth(letters - 1)?;
    Some(&stem[..at + last.len_utf8()]).filter(|_| !stem.contains(char::is_numeric))
}
