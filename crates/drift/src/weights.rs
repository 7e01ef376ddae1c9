//! How the signals add up. The benchmark `cases` fits these numbers.

use crate::signals::Signals;

/// Few sections make each of them stand out. So a small wiki is filled up to this many with
/// sections that share nothing with the change.
const FEWEST_SECTIONS: usize = 200;
/// In logarithmic odds. It is as low as leaves nine in ten quiet commits without a likely section.
const LIKELY_FROM: f32 = -0.2;

/// Two linear models: one orders the sections, and one says whether a section is likely untrue.
#[derive(Debug, Clone, Default)]
pub struct Weights {
    pub order: Signals,
    pub likely: Signals,
    /// That of the logarithm of a section's share of all sections' odds.
    pub standing_out: f32,
    pub bias: f32,
}

impl Weights {
    pub const FITTED: Self = Self {
        order: [2.8, 2.4, 1.1, 2.7, 1.8, 1.4, 1.2, 0.8, 0.6],
        likely: [0.2, 1.1, 0.3, 0.6, 1.1, 1.5, 0.9, 1.3, -0.5],
        standing_out: 0.8,
        bias: -1.9,
    };

    pub fn score(&self, signals: &Signals) -> f32 {
        dot(&self.order, signals)
    }

    /// The logarithm of the sum of the odds that these scores stand for.
    pub fn total(scores: impl Iterator<Item = f32>) -> f32 {
        let (sum, count) =
            scores.fold((0.0, 0), |(sum, count), score| (sum + f64::from(score).exp(), count + 1));
        (sum + FEWEST_SECTIONS.saturating_sub(count) as f64).ln() as f32
    }

    /// `total` is that of all sections.
    pub fn is_likely(&self, signals: &Signals, total: f32) -> bool {
        let share = (self.score(signals) - total).min(0.0);
        dot(&self.likely, signals) + self.standing_out * share + self.bias > LIKELY_FROM
    }
}

fn dot(weights: &Signals, signals: &Signals) -> f32 {
    weights.iter().zip(signals).map(|(weight, signal)| weight * signal).sum()
}
