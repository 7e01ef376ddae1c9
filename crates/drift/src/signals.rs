//! The measures of how closely each section bears on a change.

use foldhash::HashMap;

use crate::change::{Change, FileQueries, Name, Query};
use crate::profile::{Mention, Profile};
use crate::words::{Term, words};

/// The usual constants of BM25.
const SATURATION: f32 = 1.2;
const LENGTH_SHARE: f32 = 0.7;
/// A file counts half if its best section gets no more than this, as by a word or two.
const WEAK_SCORE: f32 = 5.0;
/// A heading is as if it had a further word of this weight, so one common word does not cover it.
const HEADING_SLACK: f32 = 2.0;

/// The values of [`Signals`], in order.
pub const SIGNAL_NAMES: [&str; 9] = [
    "changed words",
    "removed words",
    "words around",
    "heading",
    "tested heading",
    "path",
    "rare name",
    "lost name",
    "length",
];

pub type Signals = [f32; SIGNAL_NAMES.len()];

/// How common each term is among the sections.
pub(crate) struct Corpus<'a> {
    change: &'a Change<'a>,
    profiles: &'a [Profile],
    /// For the words of the change and of the headings: the sections that have it, and how often.
    postings: HashMap<Term, Vec<(usize, f32)>>,
    /// In how many sections each name and each word of a path stands.
    names: HashMap<Term, f32>,
    page_words: HashMap<Term, f32>,
}

/// The signals of each section.
pub fn measure(change: &Change<'_>, profiles: &[Profile]) -> Vec<Signals> {
    Corpus::new(change, profiles).signals()
}

impl<'a> Corpus<'a> {
    pub fn new(change: &'a Change<'a>, profiles: &'a [Profile]) -> Self {
        let wanted = change
            .words
            .keys()
            .chain(&change.around)
            .chain(profiles.iter().flat_map(|one| &one.heading_words));
        let mut postings: HashMap<Term, Vec<(usize, f32)>> =
            wanted.map(|word| (*word, Vec::new())).collect();
        let [mut names, mut page_words]: [HashMap<Term, f32>; 2] = Default::default();
        let count =
            |counts: &mut HashMap<Term, f32>, term: &Term| *counts.entry(*term).or_default() += 1.0;
        for (at, profile) in profiles.iter().enumerate() {
            for word in &profile.words {
                let Some(list) = postings.get_mut(word) else { continue };
                match list.last_mut() {
                    Some((last, times)) if *last == at => *times += 1.0,
                    _ => list.push((at, 1.0)),
                }
            }
            profile.mentions.iter().for_each(|mention| count(&mut names, &mention.name));
            profile.page_words.iter().for_each(|word| count(&mut page_words, word));
        }
        Self { change, profiles, postings, names, page_words }
    }

    pub fn signals(&self) -> Vec<Signals> {
        let changed = self.similarity(|file| &file.changed);
        let removed = self.similarity(|file| &file.removed);
        let around = self.similarity(|file| &file.around);
        let signals = self.profiles.iter().enumerate().map(|(at, profile)| {
            let rarest = |is_wanted: &dyn Fn(&Mention, &Name<'_>) -> bool| {
                let wanted = profile
                    .mentions
                    .iter()
                    .filter(|one| is_wanted(one, &self.change.names[&one.name]));
                wanted.map(|one| self.rarity(one.name)).fold(0.0, f32::max)
            };
            [
                changed[at],
                removed[at],
                around[at],
                self.heading_cover(profile),
                rarest(&|mention, name| mention.is_in_heading && name.is_in_tests),
                self.path_likeness(profile),
                rarest(&|_, name| name.is_compound && name.is_in_source),
                rarest(&|mention, name| {
                    name.is_lost && (name.is_compound || mention.is_in_heading)
                }),
                (profile.words.len() as f32).ln_1p() / 5.0,
            ]
        });
        signals.collect()
    }

    fn sections_with(&self, word: Term) -> &[(usize, f32)] {
        self.postings.get(&word).map_or(&[], Vec::as_slice)
    }

    /// BM25's inverse document frequency.
    pub fn weight(&self, word: Term) -> f32 {
        let (all, with) = (self.profiles.len() as f32, self.sections_with(word).len() as f32);
        ((all - with + 0.5) / (with + 0.5)).ln_1p()
    }

    /// 1 for a name that one section has, and less for a more common one. A name of one word is
    /// also as common as that word is in prose.
    pub fn rarity(&self, key: Term) -> f32 {
        let (name, as_name) =
            (&self.change.names[&key], self.names.get(&key).copied().unwrap_or(1.0));
        let word = words(name.spelling).next().filter(|_| !name.is_compound);
        let as_word = word.map_or(0.0, |word| self.sections_with(word).len() as f32);
        (as_name * as_word.max(as_name)).powf(-0.25)
    }

    /// BM25 of each section for one query of each file, from 0 to 1. Each file has one vote, so a
    /// long one does not drown the others.
    fn similarity(&self, query_of: fn(&FileQueries) -> &Query) -> Vec<f32> {
        let lengths = || self.profiles.iter().map(|profile| profile.words.len() as f32);
        let mean = lengths().sum::<f32>() / self.profiles.len() as f32;
        let damping: Vec<f32> = lengths()
            .map(|length| SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * length / mean))
            .collect();
        let best = |scores: &[f32]| scores.iter().copied().fold(0.0, f32::max);
        let mut votes = vec![0.0; self.profiles.len()];
        for file in &self.change.files {
            let mut scores = vec![0.0; votes.len()];
            for &(word, in_query) in query_of(file) {
                let weight = in_query * self.weight(word) * (SATURATION + 1.0);
                for &(at, times) in self.sections_with(word) {
                    scores[at] += weight * times / (times + damping[at]);
                }
            }
            let scale = best(&scores) + WEAK_SCORE;
            votes.iter_mut().zip(scores).for_each(|(vote, score)| *vote += score / scale);
        }
        let scale = best(&votes).max(1.0);
        votes.into_iter().map(|vote| vote / scale).collect()
    }

    /// How much of the heading the change's words make up.
    fn heading_cover(&self, profile: &Profile) -> f32 {
        let weights = profile
            .heading_words
            .iter()
            .map(|word| (self.change.subject.contains(word), self.weight(*word)));
        let covered: f32 =
            weights.clone().filter(|(is_shared, _)| *is_shared).map(|(_, weight)| weight).sum();
        covered / (HEADING_SLACK + weights.map(|(_, weight)| weight).sum::<f32>())
    }

    /// The rarity of the rarest word that the page's path shares with a changed file's.
    fn path_likeness(&self, profile: &Profile) -> f32 {
        let all = self.profiles.len() as f32 + 1.0;
        let shared =
            profile.page_words.iter().filter(|word| self.change.path_words.contains(*word));
        shared.map(|word| (all / self.page_words[word]).log(all)).fold(0.0, f32::max)
    }
}
