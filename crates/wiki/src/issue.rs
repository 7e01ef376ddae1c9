//! A finding of lint.

use serde::Serialize;

use crate::PageId;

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
    pub const BROKEN_ANCHOR: Self = Self("broken-anchor");
    pub const BROKEN_FILE: Self = Self("broken-file");
    pub const AMBIGUOUS_LINK: Self = Self("ambiguous-link");
    pub const CONFLICT_MARKERS: Self = Self("conflict-markers");
    pub const UNREADABLE: Self = Self("unreadable");
    pub const BROKEN_FRONT_MATTER: Self = Self("broken-front-matter");
    pub const NAME_CLASH: Self = Self("name-clash");
    pub const STALE_SOURCE: Self = Self("stale-source");
    pub const UNCHECKED: Self = Self("unchecked");
    pub const NO_PAGES: Self = Self("no-pages");
    /// A wiki's own report is not whole, or not current.
    pub const PARTIAL_REPORT: Self = Self("partial-report");
    /// The rules that every wiki with a catalog has.
    pub const COMMON: [Self; 12] = [
        Self::BROKEN_REF,
        Self::BROKEN_ANCHOR,
        Self::BROKEN_FILE,
        Self::AMBIGUOUS_LINK,
        Self::CONFLICT_MARKERS,
        Self::UNREADABLE,
        Self::BROKEN_FRONT_MATTER,
        Self::NAME_CLASH,
        Self::STALE_SOURCE,
        Self::ORPHAN,
        Self::UNCHECKED,
        Self::NO_PAGES,
    ];
}

#[derive(Debug, Clone, Serialize)]
pub struct Issue {
    /// For a file that is no page, its path from the project's root.
    pub page: PageId,
    pub severity: Severity,
    #[serde(rename = "type")]
    pub kind: IssueKind,
    pub message: String,
    pub line: Option<usize>,
    /// The anchor of the section that holds the link.
    pub section: Option<String>,
    /// The link's target as it is written.
    pub target: Option<String>,
    /// What the target was probably meant to be.
    pub suggestion: Option<String>,
    /// The page's file, from the wiki's top, where the wiki has files.
    #[serde(skip)]
    pub path: Option<String>,
    /// Whether the suggestion is so evident that `lint --fix` applies it.
    #[serde(skip)]
    pub is_fixable: bool,
}

impl Issue {
    pub fn new(page: &PageId, severity: Severity, kind: IssueKind, message: String) -> Self {
        Self {
            page: page.clone(),
            severity,
            kind,
            message,
            line: None,
            section: None,
            target: None,
            suggestion: None,
            path: None,
            is_fixable: false,
        }
    }
}
