//! Fitting the weights by gradient descent.

use std::collections::BTreeSet;

use wikismith_drift::{SIGNAL_NAMES, Signals, Weights};

use crate::samples::Sample;
use crate::tally::{Row, Tally};

const STEPS: usize = 300;
const MOMENTUM: f32 = 0.9;
/// The penalty on large weights.
const DECAY: f32 = 0.005;
/// How many of a case's best sections the second model learns from.
const BEST: usize = 8;
/// A false alarm on a quiet commit counts this many times.
const QUIET_WEIGHT: f32 = 3.0;

/// Prints the weights, and how they do on projects that they were not fitted on.
pub fn report(samples: &[Sample]) {
    println!("{:.1?}\n\n| Signals {}", fit(&Vec::from_iter(samples), None), Tally::HEADER);
    println!("| All {}", leaving_projects_out(samples, None));
    for (signal, name) in SIGNAL_NAMES.iter().enumerate() {
        println!("| Without {name} {}", leaving_projects_out(samples, Some(signal)));
    }
}

fn leaving_projects_out(samples: &[Sample], unused: Option<usize>) -> Tally {
    let mut tally = Tally::default();
    for project in BTreeSet::from_iter(samples.iter().map(|sample| &sample.project)) {
        let (own, others): (Vec<_>, Vec<_>) =
            samples.iter().partition(|sample| sample.project == *project);
        let weights = fit(&others, unused);
        for sample in own {
            let (best, total) = best_sections(&weights, sample);
            let is_likely = |at: usize| weights.is_likely(&sample.signals[at], total);
            let rows = best
                .into_iter()
                .map(|at| Row { is_true: sample.is_true[at], is_likely: is_likely(at) });
            tally.add(sample.is_quiet, &Vec::from_iter(rows));
        }
    }
    tally
}

/// The positions of the best sections, and the total of all.
fn best_sections(weights: &Weights, sample: &Sample) -> (Vec<usize>, f32) {
    let scores: Vec<f32> = sample.signals.iter().map(|signals| weights.score(signals)).collect();
    let mut order = Vec::from_iter(0..scores.len());
    order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    order.truncate(BEST);
    (order, Weights::total(scores.into_iter()))
}

fn fit(samples: &[&Sample], unused: Option<usize>) -> Weights {
    let order = fit_order(samples, unused);
    fit_likely(samples, Weights { order, ..Weights::default() }, unused)
}

/// A softmax over the sections of each case, which is to favour the true ones.
fn fit_order(samples: &[&Sample], unused: Option<usize>) -> Signals {
    let samples: Vec<_> = samples.iter().filter(|sample| sample.is_true.contains(&true)).collect();
    descend(STEPS, unused, |order: &Signals, slope| {
        let weights = Weights { order: *order, ..Weights::default() };
        for sample in &samples {
            let odds: Vec<f32> =
                sample.signals.iter().map(|signals| weights.score(signals).exp()).collect();
            let (total, truths) =
                (odds.iter().sum::<f32>(), sample.is_true.iter().filter(|is| **is).count());
            for ((signals, odds), is_true) in sample.signals.iter().zip(odds).zip(&sample.is_true) {
                let error = odds / total - f32::from(*is_true) / truths as f32;
                add(slope, signals, error / samples.len() as f32);
            }
        }
    })
}

/// A logistic regression on the best sections of each case.
fn fit_likely(samples: &[&Sample], weights: Weights, unused: Option<usize>) -> Weights {
    const SIGNALS: usize = SIGNAL_NAMES.len();
    let mut rows = Vec::new();
    for sample in samples {
        let (best, total) = best_sections(&weights, sample);
        for at in best {
            let mut inputs = [BIAS_INPUT; SIGNALS + 2];
            inputs[..SIGNALS].copy_from_slice(&sample.signals[at]);
            inputs[SIGNALS] = weights.score(&sample.signals[at]) - total;
            rows.push((
                inputs,
                sample.is_true[at],
                if sample.is_quiet { QUIET_WEIGHT } else { 1.0 },
            ));
        }
    }
    let fitted = descend(10 * STEPS, unused, |fitted: &[f32; SIGNALS + 2], slope| {
        for (inputs, is_true, weight) in &rows {
            let sum: f32 = fitted.iter().zip(inputs).map(|(weight, input)| weight * input).sum();
            let error = 1.0 / (1.0 + (-sum).exp()) - f32::from(*is_true);
            add(slope, inputs, weight * error / samples.len() as f32);
        }
    });
    let likely = std::array::from_fn(|at| fitted[at]);
    Weights {
        likely,
        standing_out: fitted[SIGNALS],
        bias: fitted[SIGNALS + 1] * BIAS_INPUT,
        ..weights
    }
}

/// It is large so that the bias is hardly penalised.
const BIAS_INPUT: f32 = 3.0;

fn add(slope: &mut [f32], inputs: &[f32], factor: f32) {
    slope.iter_mut().zip(inputs).for_each(|(slope, input)| *slope += factor * input);
}

/// The weight at `unused` stays 0. More steps are also smaller ones.
fn descend<const N: usize>(
    steps: usize,
    unused: Option<usize>,
    add_slope: impl Fn(&[f32; N], &mut [f32; N]),
) -> [f32; N] {
    let (mut weights, mut speed, rate) = ([0.0; N], [0.0; N], 150.0 / steps as f32);
    for _ in 0..steps {
        let mut slope = weights.map(|weight| 2.0 * DECAY * weight);
        add_slope(&weights, &mut slope);
        for at in (0..N).filter(|at| Some(*at) != unused) {
            speed[at] = MOMENTUM * speed[at] - rate * slope[at];
            weights[at] += speed[at];
        }
    }
    weights
}
