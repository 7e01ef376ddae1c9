//! The sections in the order in which they are worth a look.

use std::ops::Range;

use foldhash::HashMap;

use crate::change::Change;
use crate::lost::LostNames;
use crate::profile::Profile;
use crate::reasons::{self, Reason};
use crate::signals::Corpus;
use crate::weights::Weights;

#[derive(Debug)]
pub struct Ranked {
    /// The position of its profile.
    pub position: usize,
    /// Whether it is worth interrupting someone for.
    pub is_likely: bool,
    pub because: Vec<Reason>,
}

/// The sections to choose among.
#[derive(Default)]
pub struct Sections {
    pub profiles: Vec<Profile>,
    /// How many of the first are the wiki's own. The others may repeat those, so they do not make
    /// them stand out less, and are given only if they are likely.
    pub own: usize,
    pub declared: Vec<Declared>,
}

/// An author's word that a text depends on a file which has changed.
pub struct Declared {
    /// The positions of the text's sections. The one that fits best is likely.
    pub among: Range<usize>,
    pub reason: Reason,
}

/// All likely sections, and then up to `most_others` that share something with the change.
/// `vanished` are the names that the whole project has lost.
pub fn rank(
    change: &Change<'_>,
    sections: &Sections,
    vanished: &LostNames<'_>,
    most_others: usize,
) -> Vec<Ranked> {
    let (Sections { profiles, own, .. }, weights) = (sections, Weights::FITTED);
    let corpus = Corpus::new(change, profiles);
    let signals = corpus.signals();
    let scores: Vec<f32> = signals.iter().map(|signals| weights.score(signals)).collect();
    let [own_total, total] =
        [*own, scores.len()].map(|end| Weights::total(scores.iter().copied().take(end)));
    let mut declared: HashMap<usize, Vec<Reason>> = HashMap::default();
    for Declared { among, reason } in &sections.declared {
        if let Some(best) = among.clone().rev().max_by(|a, b| scores[*a].total_cmp(&scores[*b])) {
            declared.entry(best).or_default().push(reason.clone());
        }
    }
    let has_source = change.has_source();
    let is_likely = |at: usize| {
        let (profile, total) = (&profiles[at], if at < *own { own_total } else { total });
        declared.contains_key(&at)
            || !profile.deleted.is_empty()
            || profile
                .mentions
                .iter()
                .any(|mention| vanished.has(mention) || mention.is_named && mention.has_old_value)
            || has_source && weights.is_likely(&signals[at], total)
    };
    let mut order: Vec<(usize, bool)> = (0..profiles.len()).map(|at| (at, is_likely(at))).collect();
    order.sort_by(|(a, is_a), (b, is_b)| is_b.cmp(is_a).then(scores[*b].total_cmp(&scores[*a])));
    order.retain(|(at, is_likely)| *is_likely || at < own);
    let most = order.partition_point(|(_, is_likely)| *is_likely) + most_others;
    let ranked = order.into_iter().map(|(position, is_likely)| {
        let given = declared.remove(&position).unwrap_or_default();
        Ranked {
            position,
            is_likely,
            because: reasons::of(change, &corpus, vanished, &profiles[position], given),
        }
    });
    ranked.take(most).filter(|ranked| !ranked.because.is_empty()).collect()
}
