//! A search as the user typed it. `"a phrase"` and `word*` are the only syntax.

use crate::forms::{Spelling, is_stop_word};
use crate::titles::title_labels;
use crate::vocabulary::Label;
use crate::words::{Shape, Word, composed, parts, words};

/// What one character of a longer unspaced run is worth, beside the run's pairs.
const CHARACTER_WEIGHT: f32 = 0.5;

#[derive(Debug, Clone)]
pub(crate) struct QueryWord {
    pub spelling: Spelling,
    pub stem: String,
    pub shape: Shape,
    pub weight: f32,
    /// Whether a `*` follows it.
    pub is_prefix: bool,
    /// Its parts, if it is an identifier in camel case.
    pub parts: Vec<QueryWord>,
}

impl QueryWord {
    fn new(text: &str, shape: Shape) -> Self {
        let spelling = Spelling::of(text);
        let stem = if shape == Shape::Word { spelling.stem() } else { spelling.plain.clone() };
        let parts = parts(text).into_iter().map(|part| Self::new(part, shape)).collect();
        Self { spelling, stem, shape, weight: 1.0, is_prefix: false, parts }
    }
}

/// Words that must stand together.
#[derive(Debug, Clone)]
pub(crate) struct Phrase {
    pub words: Vec<QueryWord>,
    /// It is written as one name, such as `v1.8.2`, and not in quotes. Its words also match alone.
    pub is_identifier: bool,
}

impl Phrase {
    fn new(words: &[Word<'_>], is_identifier: bool) -> Option<Self> {
        let single = words.iter().filter(|word| word.shape != Shape::Pair);
        let words: Vec<_> = single.map(|word| QueryWord::new(word.text, word.shape)).collect();
        (words.len() > 1).then_some(Self { words, is_identifier })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Query {
    pub(crate) words: Vec<QueryWord>,
    pub(crate) phrases: Vec<Phrase>,
    pub(crate) tags: Vec<Label>,
    pub(crate) title: Vec<Label>,
    /// Nothing at all was asked, so every page matches.
    pub(crate) is_blank: bool,
}

impl Query {
    /// A page that has one of `tags` ranks higher, and matches even without a word.
    pub fn parse(text: &str, tags: &[String]) -> Self {
        let text = composed(text);
        let pieces: Vec<&str> = text.split(['"', '“', '”']).collect();
        let (mut loose, mut phrases) = (String::new(), Vec::new());
        for (at, piece) in pieces.iter().enumerate() {
            // A phrase is a run of whole words, so one that ends in a prefix counts as loose words.
            let is_quoted = at % 2 == 1 && at + 1 < pieces.len() && !ends_in_prefix(piece);
            match is_quoted.then(|| Phrase::new(&words(piece), false)).flatten() {
                Some(phrase) => phrases.push(phrase),
                None => loose.extend([piece, " "]),
            }
        }
        let mut words = words(&loose);
        let is_prefix = |word: &Word<'_>| loose[word.span.end..].starts_with('*');
        let says_nothing = |word: &Word<'_>| is_stop_word(word.text) && !is_prefix(word);
        let has_telling_word = !phrases.is_empty() || !words.iter().all(says_nothing);
        phrases.extend(identifiers(&loose, &words));
        words.retain(|word| !(has_telling_word && says_nothing(word)));
        let words = weighted(&words).map(|(word, weight)| QueryWord {
            weight,
            is_prefix: is_prefix(word),
            ..QueryWord::new(word.text, word.shape)
        });
        Self {
            words: words.collect(),
            phrases,
            tags: tags.iter().map(|tag| Label::tag(tag)).collect(),
            title: Vec::new(),
            is_blank: text.trim().is_empty() && tags.is_empty(),
        }
    }

    pub(crate) fn is_one_word(&self) -> bool {
        self.words.len() == 1 && self.phrases.is_empty() && self.tags.is_empty()
    }

    /// Finds pages whose titles share words with `title`.
    pub fn titles_like(title: &str) -> Self {
        Self { title: title_labels(title), ..Self::default() }
    }
}

fn ends_in_prefix(text: &str) -> bool {
    let start = text.trim_end().strip_suffix('*');
    start.is_some_and(|start| start.ends_with(char::is_alphanumeric))
}

/// The names that punctuation cuts into several words, such as `OPS-77` and `max_size`.
fn identifiers(text: &str, words: &[Word<'_>]) -> Vec<Phrase> {
    let is_joined = |a: &Word<'_>, b: &Word<'_>| {
        let between = text.get(a.span.end..b.span.start).unwrap_or_default();
        let are_words = a.shape == Shape::Word && b.shape == Shape::Word;
        are_words && ["_", "__", ".", "-", "::", "/"].contains(&between)
    };
    let runs = words.chunk_by(is_joined).filter(|run| {
        // Prose has hyphens and slashes too, and its words need not stand together.
        let name = &text[run[0].span.start..run[run.len() - 1].span.end];
        name.contains(|c: char| c.is_ascii_digit() || "_.:".contains(c))
    });
    runs.filter_map(|run| Phrase::new(run, true)).collect()
}

fn weighted<'w>(words: &'w [Word<'w>]) -> impl Iterator<Item = (&'w Word<'w>, f32)> {
    let same_run = |a: &Word<'_>, b: &Word<'_>| {
        a.shape != Shape::Word && b.shape != Shape::Word && b.span.start <= a.span.end
    };
    words.chunk_by(same_run).flat_map(|run| {
        let characters = run.iter().filter(|word| word.shape == Shape::Character).count();
        run.iter().filter_map(move |word| match (word.shape, characters) {
            // Two characters are one word, which neither stands for alone.
            (Shape::Character, 2) => None,
            (Shape::Character, 3..) => Some((word, CHARACTER_WEIGHT)),
            _ => Some((word, 1.0)),
        })
    })
}
