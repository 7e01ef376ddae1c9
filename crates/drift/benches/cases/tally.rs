//! The figures of a set of answers.

use std::fmt;

#[derive(Default)]
pub struct Tally {
    affected: usize,
    hits: usize,
    likely_hits: usize,
    likely: usize,
    true_likely: usize,
    quiet: usize,
    noisy: usize,
}

pub struct Row {
    pub is_true: bool,
    pub is_likely: bool,
}

impl Tally {
    pub const HEADER: &str = "| hit@5 | Likely that are true | Cases with a true likely | Quiet with a likely |\n|---|--:|--:|--:|--:|";

    /// `rows` come best first.
    pub fn add(&mut self, is_quiet: bool, rows: &[Row]) {
        let likely = rows.iter().filter(|row| row.is_likely).count();
        let true_likely = rows.iter().filter(|row| row.is_likely && row.is_true).count();
        self.likely += likely;
        self.true_likely += true_likely;
        if is_quiet {
            self.quiet += 1;
            self.noisy += usize::from(likely > 0);
        } else {
            self.affected += 1;
            self.hits += usize::from(rows.iter().take(5).any(|row| row.is_true));
            self.likely_hits += usize::from(true_likely > 0);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares = [
            (self.hits, self.affected),
            (self.true_likely, self.likely),
            (self.likely_hits, self.affected),
            (self.noisy, self.quiet),
        ];
        for (part, all) in shares {
            write!(out, "| {:.2} ({part}/{all}) ", part as f32 / all.max(1) as f32)?;
        }
        write!(out, "|")
    }
}
