//! A finding of lint.

use serde::Serialize;

use crate::names::PageId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// The name of a rule, which is public contract. A kind of wiki may add rules of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct IssueKind(pub &'static str);

impl IssueKind {
    pub const ORPHAN: Self = Self("orphan");
    pub const BROKEN_REF: Self = Self("broken-ref");
    pub const UNREADABLE: Self = Self("unreadable");
    pub const BROKEN_FRONT_MATTER: Self = Self("broken-front-matter");
}

#[derive(Debug, Clone, Serialize)]
pub struct Issue {
    pub page: PageId,
    pub severity: Severity,
    #[serde(rename = "type")]
    pub kind: IssueKind,
    pub message: String,
}

impl Issue {
    pub fn new(page: &PageId, severity: Severity, kind: IssueKind, message: String) -> Self {
        Self { page: page.clone(), severity, kind, message }
    }
}
