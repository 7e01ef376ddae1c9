//! Why a section bears on a change, in terms that a reader can check.

use serde::Serialize;

use crate::change::{Change, Name};
use crate::lost::LostNames;
use crate::profile::{Mention, Profile};
use crate::signals::Corpus;

const MOST_REASONS: usize = 3;
/// A reason that has less than this share of the best one's strength is left out.
const WEAKEST: f32 = 0.4;
/// That of a word which one section in five has.
const TELLING_WEIGHT: f32 = 1.6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Removed,
    Changed,
    Added,
}

/// A name, word or path that the section has and the change touches.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reason {
    pub name: String,
    /// It is withheld from a caller who may not learn the project's paths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub change: ChangeKind,
}

impl Reason {
    pub fn new(name: &str, file: &str, change: ChangeKind) -> Self {
        Self { name: name.to_owned(), file: Some(file.to_owned()), change }
    }
}

impl Name<'_> {
    fn kind(&self) -> ChangeKind {
        match (self.is_removed, self.is_added) {
            _ if self.is_lost => ChangeKind::Removed,
            (false, true) if !self.was_present => ChangeKind::Added,
            _ => ChangeKind::Changed,
        }
    }
}

/// The `declared` ones, and then the strongest. Where the section has none of the change's names, it is their rarest word.
pub(crate) fn of(
    change: &Change<'_>,
    corpus: &Corpus<'_>,
    lost: &LostNames<'_>,
    profile: &Profile,
    declared: Vec<Reason>,
) -> Vec<Reason> {
    let strength = |mention: &Mention| {
        let name = &change.names[&mention.name];
        let marks = [
            mention.is_in_heading,
            name.is_compound,
            name.is_in_source || name.encloses,
            name.is_removed != name.is_added || mention.has_old_value,
        ];
        let doubled = marks.into_iter().filter(|is_set| *is_set).count() as f32;
        if lost.has(mention) { 32.0 } else { corpus.rarity(mention.name) * doubled.exp2() }
    };
    let mut named: Vec<(f32, &Name<'_>)> = profile
        .mentions
        .iter()
        .map(|mention| (strength(mention), &change.names[&mention.name]))
        .collect();
    named.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let least = named.first().map_or(0.0, |(best, _)| best * WEAKEST);
    let names = named.iter().take_while(|(strength, _)| *strength >= least);
    let mut paths = Vec::from_iter(profile.deleted.iter().map(|at| &change.deleted[*at]));
    paths.dedup_by_key(|(_, file)| *file);
    let paths = paths.into_iter().map(|(name, file)| Reason::new(name, file, ChangeKind::Removed));
    let names = names.map(|(_, name)| Reason::new(name.spelling, name.file, name.kind()));
    let mut reasons: Vec<Reason> = Vec::new();
    for reason in declared.into_iter().chain(paths).chain(names) {
        if reasons.len() < MOST_REASONS && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    if reasons.is_empty() {
        let shared = profile
            .words
            .iter()
            .filter_map(|word| Some((corpus.weight(*word), change.words.get(word)?)));
        // A word that many sections have, or a small number, explains nothing.
        let telling =
            shared.filter(|(weight, (word, _))| *weight >= TELLING_WEIGHT && word.len() > 2);
        let rarest = telling.max_by(|(a, _), (b, _)| a.total_cmp(b));
        reasons
            .extend(rarest.map(|(_, (word, file))| Reason::new(word, file, ChangeKind::Changed)));
    }
    reasons
}
