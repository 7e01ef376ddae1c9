//! BM25 over weighted fields.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::Result;
use std::sync::Arc;

use crate::document::Indexed;
use crate::index::{Index, Slot};
use crate::query::{Clause, Phrase, Query};

const K1: f32 = 1.5;
const B: f32 = 0.75;
/// What a tag that was asked for adds, about as much as a rare word.
const TAG_SCORE: f32 = 3.0;

#[derive(Debug, Clone)]
pub struct Hit<P> {
    pub entry: Arc<P>,
    pub score: f32,
}

impl<P: Indexed> Index<P> {
    /// The best `limit` pages that `wanted` accepts, best first and equals by id.
    ///
    /// The index holds no word positions: `has_phrase` reads the page, and is asked only about
    /// pages that have all of a phrase's words and could make the list.
    pub fn search(
        &self,
        query: &Query,
        limit: usize,
        wanted: impl Fn(&P) -> bool,
        has_phrase: impl Fn(&P, &Phrase) -> bool,
    ) -> Result<Vec<Hit<P>>> {
        let mut scorer =
            Scorer { index: self, counts: vec![0.0; self.pages.len()], touched: Vec::new() };
        let mut scores = vec![0.0; self.pages.len()];
        for clause in &query.clauses {
            scorer.score(clause, |slot, score| scores[slot] += score)?;
        }
        for &tag in &query.tags {
            self.for_each_posting(tag, |slot, _| scores[slot as usize] += TAG_SCORE)?;
        }
        let phrases =
            query.phrases.iter().map(|phrase| Ok((phrase, scorer.score_all(&phrase.clauses)?)));
        let phrases: Vec<(&Phrase, Vec<(usize, f32)>)> = phrases.collect::<Result<_>>()?;
        let mut at_best = scores.clone();
        for &(slot, score) in phrases.iter().flat_map(|(_, pages)| pages) {
            at_best[slot] += score;
        }

        // Scores are never negative, so their bits sort as they do.
        let candidates = (0..).zip(at_best).filter(|&(_, score)| score > 0.0 || query.is_blank);
        let mut candidates: BinaryHeap<(u32, Slot)> =
            candidates.map(|(slot, score)| (score.to_bits(), slot)).collect();
        let mut worst_first: BinaryHeap<(Reverse<u32>, &str, Slot)> = BinaryHeap::new();
        while let Some((at_best, slot)) = candidates.pop() {
            if worst_first.len() == limit
                && worst_first.peek().is_none_or(|(worst, ..)| worst.0 > at_best)
            {
                break;
            }
            let Some(entry) = self.entry(slot).filter(|entry| wanted(entry)) else { continue };
            let earned = phrases.iter().filter_map(|(phrase, pages)| {
                let at = pages.binary_search_by_key(&(slot as usize), |&(slot, _)| slot).ok()?;
                has_phrase(entry, phrase).then_some(pages[at].1)
            });
            let score: f32 = earned.fold(scores[slot as usize], |sum, score| sum + score);
            if score > 0.0 || query.is_blank {
                worst_first.push((Reverse(score.to_bits()), entry.id(), slot));
            }
            if worst_first.len() > limit {
                worst_first.pop();
            }
        }
        let hits = worst_first.into_sorted_vec().into_iter().filter_map(|(score, _, slot)| {
            Some(Hit { entry: Arc::clone(self.entry(slot)?), score: f32::from_bits(score.0) })
        });
        Ok(hits.collect())
    }
}

struct Scorer<'a, P> {
    index: &'a Index<P>,
    /// All zero between clauses.
    counts: Vec<f32>,
    touched: Vec<usize>,
}

impl<P: Indexed> Scorer<'_, P> {
    fn score(&mut self, clause: &Clause, mut found: impl FnMut(usize, f32)) -> Result<()> {
        for &(term, share) in &clause.terms {
            self.index.for_each_posting(term, |slot, count| {
                let sum = &mut self.counts[slot as usize];
                if *sum == 0.0 {
                    self.touched.push(slot as usize);
                }
                *sum += share * count as f32;
            })?;
        }
        let (pages, matching) = (self.index.len() as f32, self.touched.len() as f32);
        let weight =
            clause.weight * (K1 + 1.0) * ((pages - matching + 0.5) / (matching + 0.5)).ln_1p();
        let per_word = K1 * B * pages / self.index.total_length.max(1) as f32;
        for slot in self.touched.drain(..) {
            let count = std::mem::take(&mut self.counts[slot]);
            found(
                slot,
                weight * count / (count + K1 * (1.0 - B) + per_word * self.index.lengths[slot]),
            );
        }
        Ok(())
    }

    /// The pages that match every clause, by slot, each with its score.
    fn score_all(&mut self, clauses: &[Clause]) -> Result<Vec<(usize, f32)>> {
        let mut pages = vec![(0, 0.0); self.counts.len()];
        for clause in clauses {
            self.score(clause, |slot, score| {
                pages[slot] = (pages[slot].0 + 1, pages[slot].1 + score)
            })?;
        }
        let complete =
            pages.into_iter().enumerate().filter(|(_, (matched, _))| *matched == clauses.len());
        Ok(complete.map(|(slot, (_, score))| (slot, score)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Document, Snapshot, Text};

    impl Indexed for String {
        fn id(&self) -> &str {
            self
        }
    }

    fn put(index: &mut Index<String>, id: usize, body: &str) {
        index.put(Arc::new(id.to_string()), Document::new(Text { body, ..Text::default() }));
    }

    fn ranked(index: &Index<String>, texts: &[&str], query: &str) -> Vec<(usize, f32)> {
        let id = |entry: &String| entry.parse::<usize>().unwrap();
        let hits = index.search(
            &Query::parse(query, &[]),
            10,
            |_| true,
            |entry, phrase| phrase.is_in(texts[id(entry)]),
        );
        hits.unwrap().iter().map(|hit| (id(&hit.entry), hit.score)).collect()
    }

    #[track_caller]
    fn check(texts: &[&str], query: &str, expected: &[usize]) {
        let mut index = Index::default();
        texts.iter().enumerate().for_each(|(id, text)| put(&mut index, id, text));
        assert_eq!(
            ranked(&index, texts, query).iter().map(|hit| hit.0).collect::<Vec<_>>(),
            expected
        );
    }

    #[test]
    fn english_is_stemmed_and_punctuation_is_no_operator() {
        check(&["deployed", "other", "x"], "-deploying* AND (\"other", &[0, 1]);
        check(&["a"], "?!", &[]);
        check(&["to be", "c"], "to be", &[0]);
        check(&["C#", "C++"], "c++", &[1, 0]);
    }

    #[test]
    fn accents_are_folded_and_the_exact_form_ranks_higher() {
        check(&["cafe", "café"], "CAFE\u{301}", &[1, 0]);
        check(&["café", "cafe"], "cafe", &[1, 0]);
    }

    #[test]
    fn unspaced_scripts_match_down_to_one_character() {
        check(&["毎晩バックアップを確認する", "正確"], "確認", &[0]);
        check(&["毎晩バックアップ", "朝"], "晩", &[0]);
        check(&["\u{1107}\u{1162}\u{1111}\u{1169}", "절차"], "배포", &[0]);
    }

    #[test]
    fn a_phrase_matches_only_words_that_stand_together() {
        check(&["token refresh", "a refresh, token", "other"], "\"refresh token\"", &[1]);
        check(&["token refresh", "refresh token", "other"], "\"refresh token\" other", &[2, 1]);
    }

    #[test]
    fn a_page_ranks_the_same_in_memory_and_in_a_snapshot() {
        let texts = ["red red fish", "blue fish", "red wine", "one red fish"];
        let folder = tempfile::tempdir().unwrap();
        let (mut fresh, mut changed) = (Index::default(), Index::default());
        texts.iter().enumerate().for_each(|(id, text)| put(&mut fresh, id, text));
        (0..5).for_each(|id| put(&mut changed, id, "red herring"));
        for (id, text) in texts.iter().enumerate() {
            let snapshot = changed.unsaved().build().unwrap();
            put(&mut changed, id, text);
            changed.adopt(snapshot);
        }
        changed.remove("4");
        assert_eq!(ranked(&changed, &texts, "red fish"), ranked(&fresh, &texts, "red fish"));
        changed.unsaved().build().unwrap().write(folder.path()).unwrap();
        let reopened = Index::from_snapshot(Snapshot::read(folder.path()).unwrap());
        assert_eq!(ranked(&reopened, &texts, "red fish"), ranked(&fresh, &texts, "red fish"));
    }
}
