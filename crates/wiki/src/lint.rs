//! Findings about a wiki's health, taken from its catalog.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;
use wikismith_index::{Entry, Linked, Problem, follow_links};

use crate::wiki::is_in_space;
use crate::{PageId, Result, Search, Wiki};

const DAY_SECONDS: i64 = 86_400;
const TITLES_NAMED: usize = 10;

/// The age and size above which a page is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LintLimits {
    pub stale_days: u32,
    pub max_page_bytes: u64,
}

impl Default for LintLimits {
    fn default() -> Self {
        Self { stale_days: 30, max_page_bytes: 10_240 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum IssueKind {
    Orphan,
    Stale,
    BrokenRef,
    LowConfidence,
    Oversized,
    StructuralContradiction,
    Unreadable,
    BrokenFrontMatter,
}

#[derive(Debug, Clone, Serialize)]
pub struct Issue {
    pub page: PageId,
    pub severity: Severity,
    #[serde(rename = "type")]
    pub kind: IssueKind,
    pub message: String,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LintStats {
    pub total_pages: usize,
    pub orphan_count: usize,
    pub stale_count: usize,
    pub broken_ref_count: usize,
    pub low_confidence_count: usize,
    pub oversized_count: usize,
    pub contradiction_count: usize,
    pub unreadable_count: usize,
    pub broken_front_matter_count: usize,
    pub error_count: usize,
}

#[derive(Debug, Clone)]
pub struct LintReport {
    /// Errors first, then by page.
    pub issues: Vec<Issue>,
    pub stats: LintStats,
}

#[derive(Default)]
struct Findings(Vec<Issue>);

impl Wiki {
    pub fn lint(&self, space: &str) -> Result<LintReport> {
        let (space, limits) = (self.space(space)?, self.store.lint_limits()?);
        self.store.refresh()?;
        let entries: Vec<_> = self.store.catalog()?.index().entries().cloned().collect();
        let mut pages = follow_links(&entries, |page| self.sees(&page.id));
        pages.retain(|Linked { page, .. }| self.sees(&page.id) && is_in_space(&page.id, space));
        pages.sort_by_cached_key(|linked| linked.page.id.as_str());

        let mut findings = Findings::default();
        let now = jiff::Timestamp::now().as_second();
        for page in &mut pages {
            page.broken.retain(|link| !link.files.iter().any(|path| self.store.has_file(path)));
            findings.check_page(page, limits, now);
        }
        findings.check_groups(&pages);
        let mut issues = findings.0;
        issues.sort_by_key(|issue| issue.severity);
        let count = |kind| issues.iter().filter(|issue| issue.kind == kind).count();
        let stats = LintStats {
            total_pages: pages.len(),
            orphan_count: count(IssueKind::Orphan),
            stale_count: count(IssueKind::Stale),
            broken_ref_count: count(IssueKind::BrokenRef),
            low_confidence_count: count(IssueKind::LowConfidence),
            oversized_count: count(IssueKind::Oversized),
            contradiction_count: count(IssueKind::StructuralContradiction),
            unreadable_count: count(IssueKind::Unreadable),
            broken_front_matter_count: count(IssueKind::BrokenFrontMatter),
            error_count: issues.partition_point(|issue| issue.severity == Severity::Error),
        };
        Ok(LintReport { issues, stats })
    }
}

impl Findings {
    fn add(&mut self, page: &Entry, severity: Severity, kind: IssueKind, message: String) {
        self.0.push(Issue { page: PageId::new(&page.id), severity, kind, message });
    }

    fn check_page(&mut self, linked: &Linked<'_>, limits: LintLimits, now: i64) {
        let Linked { page, incoming, broken } = linked;
        let title = &page.title;
        let mut add = |severity, kind, message| self.add(page, severity, kind, message);
        match &page.problem {
            Some(Problem::Unreadable(cause)) => {
                return add(Severity::Error, IssueKind::Unreadable, cause.clone());
            }
            Some(Problem::FrontMatter(cause)) => {
                add(
                    Severity::Warning,
                    IssueKind::BrokenFrontMatter,
                    format!("Front matter of \"{title}\": {cause}"),
                );
            }
            None => {}
        }
        if *incoming == 0 {
            add(Severity::Info, IssueKind::Orphan, format!("No other pages link to \"{title}\""));
        }
        if let Some(age) = page
            .updated
            .map(|updated| now - updated)
            .filter(|&age| age > i64::from(limits.stale_days) * DAY_SECONDS)
        {
            add(
                Severity::Warning,
                IssueKind::Stale,
                format!("\"{title}\" not updated in {} days", age / DAY_SECONDS),
            );
        }
        let mut reported = HashSet::new();
        for link in broken.iter().filter(|link| reported.insert(&link.wanted)) {
            add(
                Severity::Error,
                IssueKind::BrokenRef,
                format!("Broken link to \"{}\" from \"{title}\"", link.wanted),
            );
        }
        if page.confidence.as_deref() == Some("low") {
            add(
                Severity::Info,
                IssueKind::LowConfidence,
                format!("\"{title}\" has low confidence — consider verifying or removing"),
            );
        }
        if page.body_bytes > limits.max_page_bytes {
            let size = page.body_bytes as f64 / 1024.0;
            add(
                Severity::Warning,
                IssueKind::Oversized,
                format!("\"{title}\" is {size:.1}KB — consider splitting it"),
            );
        }
    }

    /// Pages whose names start with the same two words should agree in confidence and category.
    fn check_groups(&mut self, pages: &[Linked<'_>]) {
        let mut groups: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
        for &Linked { page, .. } in pages {
            if let Some((end, _)) = page.id.match_indices('-').nth(1) {
                groups.entry(&page.id[..end]).or_default().push(page);
            }
        }
        for group in groups.values().filter(|group| group.len() > 1) {
            let has = |confidence| {
                group.iter().any(|page| page.confidence.as_deref() == Some(confidence))
            };
            if has("high") && has("low") {
                let titles: Vec<String> = group
                    .iter()
                    .take(TITLES_NAMED)
                    .map(|page| format!("\"{}\"", page.title))
                    .collect();
                let message = format!(
                    "Conflicting confidence levels for related pages: {}",
                    titles.join(", ")
                );
                self.add(group[0], Severity::Warning, IssueKind::StructuralContradiction, message);
            }
            let mut first_seen: HashMap<&str, &str> = HashMap::new();
            let mut tags = group.iter().flat_map(|page| {
                let category = page.category.as_deref().unwrap_or(Search::DEFAULT_CATEGORY);
                page.tags.iter().map(move |tag| (tag.as_str(), category))
            });
            if let Some((tag, category)) =
                tags.find(|&(tag, category)| *first_seen.entry(tag).or_insert(category) != category)
            {
                let message = format!(
                    "Tag \"{tag}\" appears in pages with different categories: {}, {category}",
                    first_seen[tag]
                );
                self.add(group[0], Severity::Info, IssueKind::StructuralContradiction, message);
            }
        }
    }
}
