//! All that lint has found.

use super::tally::ReferenceCounts;
use crate::{Issue, IssueKind, Severity};

#[derive(Debug, Clone)]
pub struct LintReport {
    /// Errors come first, then warnings. Within each, they are in the order of their pages.
    pub issues: Vec<Issue>,
    /// How many pages were checked, where that is known.
    pub total_pages: Option<usize>,
    pub references: Option<ReferenceCounts>,
}

impl LintReport {
    pub fn count(&self, kind: IssueKind) -> usize {
        self.issues.iter().filter(|issue| issue.kind == kind).count()
    }

    pub fn error_count(&self) -> usize {
        self.issues.iter().filter(|issue| issue.severity == Severity::Error).count()
    }
}
