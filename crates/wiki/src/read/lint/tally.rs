//! How many references lint could judge, and why it could not judge the others.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::indexed_page::LinkRef;
use crate::links::faults::Verdict;
use crate::{Doubt, IndexedPage, Issue, IssueKind, PageId, Severity};

#[derive(Debug, Clone, Copy, Serialize)]
pub struct ReferenceCounts {
    /// The good ones and the broken ones.
    pub checked: usize,
    pub unchecked: usize,
}

#[derive(Default)]
pub(super) struct Tally {
    checked: usize,
    /// For each cause, a count and the first example.
    unchecked: BTreeMap<Doubt, (usize, Issue)>,
}

impl Tally {
    /// `name` is how a finding names the page or file `from`.
    pub fn add(
        &mut self,
        verdict: &Verdict<'_>,
        (from, name): (&IndexedPage, &PageId),
        link: &LinkRef,
    ) {
        let example = || Issue {
            line: Some(link.line),
            path: Some(from.path.clone()),
            ..Issue::new(name, Severity::Info, IssueKind::UNCHECKED, link.target.clone())
        };
        match verdict {
            Verdict::Good | Verdict::Broken(_) => self.add_checked(),
            Verdict::Unchecked(doubt) => self.add_unchecked(*doubt, example),
            Verdict::NoReference => {}
        }
    }

    pub fn add_checked(&mut self) {
        self.checked += 1;
    }

    /// The message of the `example` is the reference's target.
    pub fn add_unchecked(&mut self, doubt: Doubt, example: impl FnOnce() -> Issue) {
        self.unchecked.entry(doubt).or_insert_with(|| (0, example())).0 += 1;
    }

    pub fn counts(&self) -> ReferenceCounts {
        let unchecked = self.unchecked.values().map(|(count, _)| count).sum();
        ReferenceCounts { checked: self.checked, unchecked }
    }

    /// One for each cause, at the place of its example.
    pub fn into_issues(self) -> impl Iterator<Item = Issue> {
        self.unchecked.into_iter().map(|(doubt, (count, example))| {
            let (cause, target) = (doubt.cause(), &example.message);
            let message = match count {
                1 => format!("1 reference, \"{target}\", is not checked: {cause}"),
                _ => format!("{count} references, such as \"{target}\", are not checked: {cause}"),
            };
            Issue { message, ..example }
        })
    }
}
