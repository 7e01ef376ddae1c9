//! BM25 over weighted fields, and a bonus for words that stand close together.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use foldhash::HashMap;

use crate::document::Indexed;
use crate::file::Damaged;
use crate::ids::{Slot, Term};
use crate::index::Index;
use crate::matcher::Matcher;
use crate::plan::{Clause, Plan, PlannedPhrase, Planner};
use crate::query::Query;
use crate::sequence::{PhraseFinder, closeness};
use crate::substitutes::Substitution;
use crate::texts::Texts;
use crate::vocabulary::Vocabulary;

const K1: f32 = 1.5;
const B: f32 = 0.75;
/// What a tag that was asked for adds, about as much as a rare word.
const TAG_SCORE: f32 = 3.0;
/// What two words side by side add, beside what the commoner of them earns alone.
const CLOSENESS: f32 = 0.3;
/// The same for two syllables, in a language that writes a space between those of one word.
const SYLLABLE_CLOSENESS: f32 = 0.6;
/// Only this many of the best pages are read for words that stand close together.
const CLOSELY_READ: usize = 30;
/// The words of a longer query are no one expression, so only its first ones count for that.
const MOST_CLOSE_WORDS: usize = 32;
/// The most that a look-alike earns, beside the last page that has the word itself.
const JUST_BELOW: f32 = 0.9;
/// A processor finds the highest of a run of this many scores in a few steps.
const SCORES_AT_ONCE: usize = 32;

#[derive(Debug, Clone)]
pub struct Hit<P> {
    pub entry: Arc<P>,
    pub score: f32,
}

#[derive(Debug)]
pub struct Ranking<P> {
    /// Best first, and equals by id.
    pub hits: Vec<Hit<P>>,
    pub substitutions: Vec<Substitution>,
    /// Finds the places in a hit that made it one.
    pub matcher: Matcher,
}

impl<P: Indexed> Index<P> {
    /// The best `limit` pages among the slots that `wanted` accepts.
    pub fn search(
        &self,
        query: &Query,
        limit: usize,
        wanted: impl Fn(Slot) -> bool,
    ) -> Result<Ranking<P>, Damaged> {
        let is_searched = |slot| self.roster.columns.is_filled(slot) && wanted(slot);
        let vocabulary = self.analyser.vocabulary.read();
        let plan = Planner::plan(query, &vocabulary, self.texts(), self.len(), &is_searched);
        let mut scorer = Scorer::new(self.texts(), self.len(), self.roster.total_length);
        let scores = scorer.scores(&vocabulary, &plan);
        // A single word has no neighbour to stand close to.
        let to_read = if close_words(&plan).len() < 2 { 0 } else { CLOSELY_READ };
        let mut best = self.best(&scores, limit.max(to_read), query.is_blank, &is_searched);
        let closely_read = best.len().min(to_read);
        scorer.add_closeness(&vocabulary, &plan, limit, &mut best[..closely_read]);
        best.sort_by(|a, b| self.order(a, b));
        let mut cursor = self.cursor();
        let hit = |&(slot, score)| Some(Hit { entry: self.peek(slot, &mut cursor)?, score });
        let hits = best.iter().take(limit).filter_map(hit).collect();
        if self.is_damaged() {
            return Err(Damaged);
        }
        Ok(Ranking { hits, substitutions: plan.substitutions, matcher: plan.matcher })
    }

    fn order(&self, one: &(Slot, f32), other: &(Slot, f32)) -> Ordering {
        other.1.total_cmp(&one.1).then_with(|| self.id(one.0).cmp(self.id(other.0)))
    }

    /// The `limit` highest scores with their slots, best first and equals by id.
    fn best(
        &self,
        scores: &[f32],
        limit: usize,
        takes_zero: bool,
        is_searched: &dyn Fn(Slot) -> bool,
    ) -> Vec<(Slot, f32)> {
        let runs = scores.chunks(SCORES_AT_ONCE);
        let highest: Vec<u32> = runs.clone().map(highest_bits).collect();
        let from = |least: u32| -> Vec<(Slot, f32)> {
            let runs = (0..).step_by(SCORES_AT_ONCE).zip(runs.clone()).zip(&highest);
            let good_runs = runs.filter(|(_, highest)| **highest >= least);
            let pages = good_runs.flat_map(|((first, run), _)| (first..).zip(run.iter().copied()));
            pages.filter(|&(slot, score)| score.to_bits() >= least && is_searched(slot)).collect()
        };
        // If `limit` runs reach a score, then so do that many pages, unless some are not searched.
        let any = u32::from(!takes_zero);
        let high = (limit < highest.len())
            .then(|| *highest.clone().select_nth_unstable_by_key(limit, |bits| Reverse(*bits)).1);
        let enough = high.filter(|high| *high > any).map(from).filter(|best| best.len() >= limit);
        let mut best = enough.unwrap_or_else(|| from(any));
        let order = |a: &_, b: &_| self.order(a, b);
        if best.len() > limit {
            best.select_nth_unstable_by(limit, order);
            best.truncate(limit);
        }
        best.sort_unstable_by(order);
        best
    }
}

/// The highest score as its bits. Scores are never negative, so their bits sort as they do.
fn highest_bits(scores: &[f32]) -> u32 {
    scores.iter().map(|score| score.to_bits()).fold(0, u32::max)
}

/// The stems of the words that earn more where they stand close together.
fn close_words(plan: &Plan) -> &[Term] {
    &plan.stems[..plan.stems.len().min(MOST_CLOSE_WORDS)]
}

/// The bit for a position among those. The words of a long query share them.
fn word_bit(position: usize) -> u8 {
    1 << (position % u8::BITS as usize)
}

struct Scorer<'a> {
    texts: Texts<'a>,
    pages: f32,
    /// What each word of a page adds to the count that earns half of a term's weight.
    per_word: f32,
    /// By slot, once a clause has had several terms. All are zero between clauses.
    counts: Vec<f32>,
    /// Room for the slots whose counts are not zero, and for one more.
    touched: Vec<Slot>,
    /// By slot, the [`word_bit`] of each word of the query that the page may have.
    words_held: Vec<u8>,
    /// How many pages hold each of the terms that have been scored.
    pages_holding: HashMap<Term, usize>,
}

impl<'a> Scorer<'a> {
    fn new(texts: Texts<'a>, pages: usize, total_length: u64) -> Self {
        let pages = pages as f32;
        let per_word = K1 * B * pages / total_length.max(1) as f32;
        let (counts, touched, words_held, pages_holding) = Default::default();
        Self { texts, pages, per_word, counts, touched, words_held, pages_holding }
    }

    /// The most that a term can earn if this many pages hold it.
    fn rarity(&self, holding: usize) -> f32 {
        let holding = holding as f32;
        (K1 + 1.0) * ((self.pages - holding + 0.5) / (holding + 0.5)).ln_1p()
    }

    /// The share of that which `count` occurrences earn.
    #[inline]
    fn saturated(&self, slot: Slot, count: f32) -> f32 {
        count / (count + K1 * (1.0 - B) + self.per_word * self.texts.lengths[slot as usize])
    }

    /// By slot.
    fn scores(&mut self, vocabulary: &Vocabulary, plan: &Plan) -> Vec<f32> {
        let slots = self.texts.lengths.len();
        let (mut scores, mut words_held) = (vec![0.0; slots], vec![0; slots]);
        for clause in &plan.clauses {
            let is_of =
                |stem: Term| clause.terms.iter().any(|(term, _)| vocabulary.stem_of(*term) == stem);
            let words = close_words(plan).iter().enumerate().filter(|(_, stem)| is_of(**stem));
            let bits = words.fold(0, |bits, (position, _)| bits | word_bit(position));
            self.score(clause, |slot, score| {
                scores[slot as usize] += score;
                words_held[slot as usize] |= bits;
            });
        }
        self.words_held = words_held;
        for &tag in &plan.tags {
            self.texts.holding(tag).for_each(|(slot, _)| scores[slot as usize] += TAG_SCORE);
        }
        plan.phrases.iter().for_each(|phrase| self.add_phrase(phrase, &mut scores));
        self.put_first(&plan.leading_terms, &mut scores);
        scores
    }

    /// Scales down the scores of the pages that have none of `terms`, below those of the others.
    fn put_first(&self, terms: &[Term], scores: &mut [f32]) {
        let pages = terms.iter().flat_map(|term| self.texts.holding(*term));
        let taken = pages.map(|(slot, _)| (slot, std::mem::take(&mut scores[slot as usize])));
        let leading: Vec<(Slot, f32)> = taken.filter(|(_, score)| *score > 0.0).collect();
        let Some(last) = leading.iter().map(|(_, score)| *score).reduce(f32::min) else { return };
        let scale = JUST_BELOW * last / f32::from_bits(highest_bits(scores));
        if scale < 1.0 {
            scores.iter_mut().for_each(|score| *score *= scale);
        }
        leading.into_iter().for_each(|(slot, score)| scores[slot as usize] = score);
    }

    /// No more pages than this match the clause.
    fn commonness(&self, clause: &Clause) -> usize {
        clause.terms.iter().map(|&(term, _)| self.texts.commonness(term)).sum()
    }

    /// Returns the most that the clause can earn.
    fn score(&mut self, clause: &Clause, mut found: impl FnMut(Slot, f32)) -> f32 {
        // One term needs no adding up.
        if let [(term, share)] = clause.terms[..] {
            let mut pages = Vec::with_capacity(self.commonness(clause));
            self.texts.holding(term).for_each(|page| pages.push(page));
            self.pages_holding.insert(term, pages.len());
            let weight = clause.weight * self.rarity(pages.len());
            for (slot, count) in pages {
                found(slot, weight * self.saturated(slot, share * count as f32));
            }
            return weight;
        }
        self.counts.resize(self.texts.lengths.len(), 0.0);
        self.touched.resize(self.counts.len() + 1, 0);
        let (counts, touched, mut in_use) = (&mut self.counts[..], &mut self.touched[..], 0);
        for &(term, share) in &clause.terms {
            let mut pages = 0;
            self.texts.holding(term).for_each(|(slot, count)| {
                let sum = &mut counts[slot as usize];
                // Writing the slot in any case is quicker than a branch on whether it is new.
                touched[in_use] = slot;
                in_use += usize::from(*sum == 0.0);
                *sum += share * count as f32;
                pages += 1;
            });
            self.pages_holding.insert(term, pages);
        }
        let weight = clause.weight * self.rarity(in_use);
        for &slot in &self.touched[..in_use] {
            let count = std::mem::take(&mut self.counts[slot as usize]);
            found(slot, weight * self.saturated(slot, count));
        }
        weight
    }

    fn add_phrase(&mut self, phrase: &PlannedPhrase, scores: &mut [f32]) {
        let found = self.pages_with_phrase(phrase);
        if found.is_empty() {
            return;
        }
        let most: f32 = phrase.clauses.iter().map(|clause| self.score(clause, |_, _| {})).sum();
        // An identifier puts its page above any that only has its words, however often.
        let floor = if phrase.is_identifier { most } else { 0.0 };
        for (slot, count) in found {
            scores[slot as usize] += floor + most * self.saturated(slot, count as f32);
        }
    }

    /// Each with how often it has the phrase. Only the pages that hold its rarest word are read.
    fn pages_with_phrase(&mut self, phrase: &PlannedPhrase) -> Vec<(Slot, u32)> {
        let texts = self.texts;
        let rarest = phrase.clauses.iter().min_by_key(|clause| self.commonness(clause));
        let Some(rarest) = rarest else { return Vec::new() };
        let (finder, mut found) = (PhraseFinder::new(&phrase.stems), Vec::new());
        self.score(rarest, |slot, _| {
            let count = finder.count_in(texts.kept_sequence(slot));
            found.extend((count > 0).then_some((slot, count)));
        });
        found
    }

    /// `pages` come best first. Those that have no two neighbouring words of the query, or cannot get
    /// among the first `limit`, are not read.
    fn add_closeness(
        &self,
        vocabulary: &Vocabulary,
        plan: &Plan,
        limit: usize,
        pages: &mut [(Slot, f32)],
    ) {
        let stems = close_words(plan);
        let weight = if plan.has_syllables { SYLLABLE_CLOSENESS } else { CLOSENESS };
        if pages.is_empty() {
            return;
        }
        let pages_holding = |term: Term| {
            let known = self.pages_holding.get(&term).copied();
            known.unwrap_or_else(|| self.texts.holding(term).count())
        };
        let holding = |stem: &Term| vocabulary.spellings(*stem).map(pages_holding).max();
        let rarities: Vec<f32> =
            stems.iter().map(|stem| self.rarity(holding(stem).unwrap_or_default())).collect();
        let finders: Vec<PhraseFinder> =
            stems.iter().map(|&stem| PhraseFinder::new(&[stem])).collect();
        let most_earned: Vec<f32> = rarities.windows(2).map(|pair| pair[0].min(pair[1])).collect();
        let mut first_scores = Vec::new();
        for (slot, score) in pages {
            let has = |position| self.words_held[*slot as usize] & word_bit(position) != 0;
            let pairs = most_earned.iter().enumerate().filter(|(at, _)| has(*at) && has(at + 1));
            let most = weight * pairs.map(|(_, most)| most).sum::<f32>();
            let last = limit.checked_sub(1).and_then(|at| first_scores.get(at));
            if most > 0.0 && last.is_none_or(|last| *score + most >= *last) {
                let counts =
                    self.texts.with_sequence(*slot, |sequence| closeness(sequence, &finders));
                let pairs = counts.into_iter().zip(&most_earned);
                let earned = pairs.map(|(count, most)| most * self.saturated(*slot, count));
                *score += weight * earned.sum::<f32>();
            }
            first_scores.insert(first_scores.partition_point(|other| other > score), *score);
        }
    }
}
