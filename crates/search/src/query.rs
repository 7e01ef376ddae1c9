//! A search as the user typed it. `"a phrase"` is the only syntax.

use std::ops::Range;
use std::sync::LazyLock;

use crate::words::{
    Initials, Kind, Shape, Term, Word, composed, for_each_word, for_each_word_with,
};

/// What a word that differs in its accents is worth, beside the exact form.
const FOLDED_WEIGHT: f32 = 0.5;
/// What one character of a longer unspaced run is worth, beside the run's pairs.
const CHARACTER_WEIGHT: f32 = 0.5;

/// English words that say nothing about a page. They count only in a phrase, or when alone.
const STOP_WORDS: &str = "a an and are as at be been but by can could did do does for from had has have \
    how i if in into is it its of on or our s should so such than that the their them then there these they \
    this those to was we were what when where which who whom why will with would you your";

/// One thing that a page can match: any of some terms, each worth a share of an occurrence.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Clause {
    pub terms: Vec<(Term, f32)>,
    pub weight: f32,
}

/// Words that must stand together.
#[derive(Debug, Clone, PartialEq)]
pub struct Phrase {
    pub(crate) clauses: Vec<Clause>,
    stems: Vec<Term>,
}

impl Phrase {
    pub fn is_in(&self, text: &str) -> bool {
        !self.places(&words(&composed(text))).is_empty()
    }

    fn places(&self, words: &[Word]) -> Vec<Range<usize>> {
        let words: Vec<&Word> = words.iter().filter(|word| word.shape != Shape::Pair).collect();
        let runs = words
            .windows(self.stems.len())
            .filter(|run| run.iter().map(|word| &word.stem).eq(&self.stems));
        runs.map(|run| run[0].span.start..run[run.len() - 1].span.end).collect()
    }
}

/// A place where a text matches a query.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub span: Range<usize>,
    /// Which of the query's words or phrases matched.
    pub part: usize,
    pub weight: f32,
}

#[derive(Debug, Clone, Default)]
pub struct Query {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) phrases: Vec<Phrase>,
    pub(crate) tags: Vec<Term>,
    initials: Initials,
    /// Nothing at all was asked, so every page matches.
    pub(crate) is_blank: bool,
}

impl Query {
    /// A page that has one of `tags` ranks higher, and matches even without a word.
    pub fn parse(text: &str, tags: &[String]) -> Self {
        let text = composed(text);
        let mut query = Self {
            tags: tags.iter().map(|tag| Term::tag(tag)).collect(),
            is_blank: text.trim().is_empty() && tags.is_empty(),
            ..Self::default()
        };
        let pieces: Vec<&str> = text.split(['"', '“', '”']).collect();
        let mut loose = String::new();
        for (at, piece) in pieces.iter().enumerate() {
            let words = words(piece);
            let stems: Vec<Term> = words
                .iter()
                .filter(|word| word.shape != Shape::Pair)
                .map(|word| word.stem)
                .collect();
            if at % 2 == 1 && at + 1 < pieces.len() && stems.len() > 1 {
                query.phrases.push(Phrase { clauses: clauses(&words, true), stems });
            } else {
                loose.extend([piece, " "]);
            }
        }
        let mut words = words(&loose);
        if !query.phrases.is_empty()
            || !words.iter().all(|word| is_stop_word(&loose[word.span.clone()]))
        {
            words.retain(|word| !is_stop_word(&loose[word.span.clone()]));
        }
        query.clauses = clauses(&words, false);
        words.iter().for_each(|word| query.initials.add(&loose[word.span.clone()]));
        query
    }

    /// Finds pages whose titles share words with `title`.
    pub fn titles_like(title: &str) -> Self {
        let clause = |term| Clause { terms: vec![(term, 1.0)], weight: 1.0 };
        Self { clauses: title_terms(title).into_iter().map(clause).collect(), ..Self::default() }
    }

    /// Where `text` matches, in order.
    pub fn matches(&self, text: &str) -> Vec<Match> {
        let mut found = Vec::new();
        let mut words = Vec::new();
        let initials = if self.phrases.is_empty() { self.initials } else { Initials::ALL };
        for_each_word_with(text, initials, |word| {
            for (part, clause) in self.clauses.iter().enumerate() {
                if clause.terms[0].0 == word.stem || Some(clause.terms[0].0) == word.exact {
                    found.push(Match { span: word.span.clone(), part, weight: clause.weight });
                }
            }
            words.extend((!self.phrases.is_empty()).then_some(word));
        });
        for (at, phrase) in self.phrases.iter().enumerate() {
            let (part, weight) = (self.clauses.len() + at, phrase.stems.len() as f32);
            found.extend(phrase.places(&words).into_iter().map(|span| Match {
                span,
                part,
                weight,
            }));
        }
        found.sort_by_key(|found| found.span.start);
        found
    }
}

fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word));
    words
}

fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.iter().any(|stop| stop.eq_ignore_ascii_case(word))
}

fn clauses(words: &[Word], in_phrase: bool) -> Vec<Clause> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut add = |terms: Vec<(Term, f32)>, weight| match clauses
        .iter_mut()
        .find(|clause| clause.terms == terms)
    {
        Some(clause) => clause.weight += weight,
        None => clauses.push(Clause { terms, weight }),
    };
    let same_run = |a: &Word, b: &Word| {
        a.shape != Shape::Word && b.shape != Shape::Word && b.span.start <= a.span.end
    };
    for run in words.chunk_by(same_run) {
        let characters = run.iter().filter(|word| word.shape == Shape::Character).count();
        for word in run {
            let folded = word.stem.as_kind(Kind::Folded);
            match (word.shape, word.exact) {
                (Shape::Character, _) if characters > 2 => {
                    add(vec![(word.stem, 1.0)], CHARACTER_WEIGHT)
                }
                // Two characters are one word, which neither stands for alone.
                (Shape::Character, _) if characters == 2 => {}
                (Shape::Pair, _) if in_phrase && characters > 2 => {}
                (_, Some(exact)) if !in_phrase => {
                    add(vec![(word.stem, 1.0), (folded, 1.0)], FOLDED_WEIGHT);
                    add(vec![(exact, 1.0)], 1.0 - FOLDED_WEIGHT);
                }
                _ => add(vec![(word.stem, 1.0), (folded, FOLDED_WEIGHT)], 1.0),
            }
        }
    }
    clauses
}

/// The telling words of a title, and last all of its letters as one term.
pub(crate) fn title_terms(title: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    for_each_word(title, |word| {
        if word.shape != Shape::Character && !is_stop_word(&title[word.span]) {
            terms.push(word.stem.as_kind(Kind::Title));
        }
    });
    terms.sort_unstable();
    terms.dedup();
    terms.push(Term::of(
        Kind::Title,
        &title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""),
    ));
    terms
}

/// Whether two titles have the same letters, or share at least half of their words.
pub fn is_similar_title(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (title_terms(one), title_terms(other));
    if one.pop() == other.pop() {
        return true;
    }
    let shared = one.iter().filter(|term| other.contains(term)).count();
    shared > 0 && 4 * shared >= one.len() + other.len()
}

#[cfg(test)]
mod tests {
    use super::Query;

    #[test]
    fn a_match_is_placed_whatever_its_case_accents_or_ending() {
        let text = "Other Écoles, ecole, DYING 確認";
        let found = Query::parse("école die 確認", &[]).matches(text);
        assert_eq!(
            found.into_iter().map(|found| &text[found.span]).collect::<Vec<_>>(),
            ["Écoles", "ecole", "DYING", "確認"]
        );
    }
}
