//! The matches of a plan, grouped by the words around them. A reader can then tell in a few lines
//! whether `Acme` also stands in `Acme Corp` or `acme-cli`, which are not to be renamed.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;
use wikismith_markup::lines::one_line;

use crate::PageId;

const WORD_CHARS: usize = 24;
const MATCH_CHARS: usize = 80;
/// Stands for words that differ within a group.
const VARIOUS: &str = "…";
/// These join the parts of a name such as `acme-cli` or `Acme's`.
const JOINERS: [char; 7] = ['-', '_', '.', '/', '\'', '’', '@'];
/// Markup that may stand between two words which a reader sees side by side.
const UNSEEN: [char; 6] = ['*', '_', '`', '[', ']', '~'];

/// The matches that read alike.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Use {
    pub text: String,
    pub count: usize,
    /// The page that has them, if one has them all.
    pub page_id: Option<PageId>,
}

/// One match, with the rest of its name and the word on each side of that.
#[derive(Debug)]
pub(super) struct Occurrence {
    before: String,
    name: String,
    after: String,
}

/// From U+2E80 on, scripts are written without spaces, so a letter beside a match is no part of it.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{2e80}'
}

/// The characters of a name that goes on in `chars`, which lead away from the match.
fn rest_of_name(chars: impl Iterator<Item = char>) -> Vec<char> {
    let mut name: Vec<char> =
        chars.take_while(|c| is_in_word(*c) || JOINERS.contains(c)).take(WORD_CHARS).collect();
    name.truncate(name.iter().rposition(|c| is_in_word(*c)).map_or(0, |last| last + 1));
    name
}

/// The characters of the next word in `chars`, unless punctuation or a line break comes first.
fn next_word(chars: impl Iterator<Item = char> + Clone) -> Vec<char> {
    let word = chars.take(2 * WORD_CHARS).skip_while(|c| *c == ' ' || UNSEEN.contains(c));
    match word.clone().next() {
        Some(first) if is_in_word(first) => rest_of_name(word),
        _ => word.take(2).take_while(|c| c.is_alphanumeric()).collect(),
    }
}

impl Occurrence {
    pub fn at(text: &str, span: &Range<usize>) -> Self {
        let (left, right) = (text[..span.start].chars().rev(), text[span.end..].chars());
        let (start, end) = (rest_of_name(left.clone()), rest_of_name(right.clone()));
        let found = one_line(&text[span.clone()], MATCH_CHARS);
        Self {
            before: next_word(left.skip(start.len())).iter().rev().collect(),
            after: next_word(right.skip(end.len())).iter().collect(),
            name: start.iter().rev().copied().chain(found.chars()).chain(end).collect(),
        }
    }

    fn pairs(&self) -> [[&str; 3]; 2] {
        [[&self.before, &self.name, VARIOUS], [VARIOUS, &self.name, &self.after]]
    }
}

/// Every match of a plan, with its page.
#[derive(Debug, Default)]
pub struct Uses(Vec<(PageId, Vec<Occurrence>)>);

impl Uses {
    pub(super) fn add(&mut self, page: PageId, occurrences: Vec<Occurrence>) {
        self.0.push((page, occurrences));
    }

    /// The finest groups that `fit`, the commonest first, or else the coarsest. Groups grow by
    /// leaving out the rarer words beside a match, but names such as `Corp` stay as long as they can.
    pub fn grouped(&self, fit: impl Fn(&[Use]) -> bool) -> Vec<Use> {
        let mut counts: HashMap<[&str; 3], usize> = HashMap::new();
        let all = self.0.iter().flat_map(|(_, occurrences)| occurrences);
        all.flat_map(Occurrence::pairs).for_each(|pair| *counts.entry(pair).or_default() += 1);
        let most = counts.values().copied().max().unwrap_or_default();
        let thresholds = || (0..=most.max(1).ilog2() + 1).map(|doublings| 1_usize << doublings);
        let by_pair = |keeps_names: bool, least: usize| {
            self.by(|one| {
                let [left, right] = one.pairs();
                let worth = |pair: &[&str; 3], word: &str| {
                    let is_name = keeps_names && word.starts_with(char::is_uppercase);
                    let is_common = word.contains(char::is_alphabetic) && counts[pair] >= least;
                    (is_name || is_common).then_some((is_name, counts[pair]))
                };
                match (worth(&left, &one.before), worth(&right, &one.after)) {
                    (None, None) => [VARIOUS, &one.name, VARIOUS],
                    (before, after) if before > after => left,
                    _ => right,
                }
            })
        };
        let finest = self.by(|one| [&one.before, &one.name, &one.after]);
        let with_names = thresholds().map(|least| by_pair(true, least));
        let without_names = thresholds().map(|least| by_pair(false, least));
        let mut finest_first = [finest].into_iter().chain(with_names).chain(without_names);
        finest_first.find(|uses| fit(uses)).unwrap_or_else(|| by_pair(false, usize::MAX))
    }

    fn by<'a>(&'a self, words_of: impl Fn(&'a Occurrence) -> [&'a str; 3]) -> Vec<Use> {
        let mut groups: HashMap<String, Use> = HashMap::new();
        for (page, occurrences) in &self.0 {
            for words in occurrences.iter().map(&words_of) {
                let text = words.join(" ").trim().to_owned();
                let new = || Use { text: text.clone(), count: 0, page_id: Some(page.clone()) };
                let group = groups.entry(without_numbers(&text)).or_insert_with(new);
                if group.text != text {
                    group.text = without_numbers(&text);
                }
                group.count += 1;
                group.page_id.take_if(|own| own != page);
            }
        }
        let mut uses: Vec<Use> = groups.into_values().collect();
        uses.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.text.cmp(&b.text)));
        uses
    }
}

/// `step 1` and `step 27` are one use.
fn without_numbers(text: &str) -> String {
    let mut chars: Vec<char> =
        text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    chars.dedup_by(|a, b| *a == '0' && *b == '0');
    String::from_iter(chars).replace('0', VARIOUS)
}
