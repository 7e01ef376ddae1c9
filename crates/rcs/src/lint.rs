//! RCS's rules on age, size and confidence, and the counts that its lint reports.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use wikismith_folder::FolderStore;
use wikismith_wiki::read::{LintReport, ReferenceCounts};
use wikismith_wiki::{IndexedPage, Issue, IssueKind, LintRules, PageId, Result, Severity};

use crate::config::Config;
use crate::front_matter::category_of;
use crate::index_page::{HAND_WRITTEN, is_hand_written};

const STALE: IssueKind = IssueKind("stale");
const LOW_CONFIDENCE: IssueKind = IssueKind("low-confidence");
const OVERSIZED: IssueKind = IssueKind("oversized");
const CONTRADICTION: IssueKind = IssueKind("structural-contradiction");
const HAND_WRITTEN_INDEX: IssueKind = IssueKind("hand-written-index");

const DAY_SECONDS: i64 = 86_400;
const TITLES_NAMED: usize = 10;

/// The reply of every wiki's lint has these keys, since programs written for RCS read them.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LintStats {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_pages: Option<usize>,
    pub orphan_count: usize,
    pub stale_count: usize,
    pub broken_ref_count: usize,
    pub broken_anchor_count: usize,
    pub broken_file_count: usize,
    pub low_confidence_count: usize,
    pub oversized_count: usize,
    pub contradiction_count: usize,
    pub unreadable_count: usize,
    pub broken_front_matter_count: usize,
    pub error_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub references: Option<ReferenceCounts>,
}

impl LintStats {
    /// The rules that only the local wiki has.
    pub const OWN_KINDS: [IssueKind; 5] =
        [STALE, LOW_CONFIDENCE, OVERSIZED, CONTRADICTION, HAND_WRITTEN_INDEX];

    pub fn of(report: &LintReport) -> Self {
        Self {
            total_pages: report.total_pages,
            orphan_count: report.count(IssueKind::ORPHAN),
            stale_count: report.count(STALE),
            broken_ref_count: report.count(IssueKind::BROKEN_REF),
            broken_anchor_count: report.count(IssueKind::BROKEN_ANCHOR),
            broken_file_count: report.count(IssueKind::BROKEN_FILE),
            low_confidence_count: report.count(LOW_CONFIDENCE),
            oversized_count: report.count(OVERSIZED),
            contradiction_count: report.count(CONTRADICTION),
            unreadable_count: report.count(IssueKind::UNREADABLE),
            broken_front_matter_count: report.count(IssueKind::BROKEN_FRONT_MATTER),
            error_count: report.error_count(),
            references: report.references,
        }
    }
}

fn has_confidence(page: &IndexedPage, confidence: &str) -> bool {
    page.properties.get("confidence") == Some(confidence)
}

pub(crate) struct Rules {
    pub root: PathBuf,
    pub store: Arc<FolderStore>,
}

impl LintRules for Rules {
    fn check_each(&self, pages: &[&IndexedPage]) -> Result<Vec<Issue>> {
        let limits = Config::load(&self.root)?;
        Ok(pages.iter().flat_map(|page| check_page(page, limits)).collect())
    }

    /// Pages whose names start with the same two words should agree in confidence and category.
    fn check_together(&self, pages: &[&IndexedPage]) -> Result<Vec<Issue>> {
        let mut groups: BTreeMap<&str, Vec<&IndexedPage>> = BTreeMap::new();
        for &page in pages {
            if let Some((end, _)) = page.id.as_str().match_indices('-').nth(1) {
                groups.entry(&page.id.as_str()[..end]).or_default().push(page);
            }
        }
        let groups = groups.values().filter(|group| group.len() > 1);
        let found = groups.flat_map(|group| [mixed_confidence(group), mixed_category(group)]);
        let mut issues: Vec<Issue> = found.flatten().collect();
        if is_hand_written(&self.store) {
            let (index, message) = (PageId::new("index")?, HAND_WRITTEN.to_owned());
            issues.push(Issue::new(&index, Severity::Info, HAND_WRITTEN_INDEX, message));
        }
        Ok(issues)
    }
}

fn mixed_confidence(group: &[&IndexedPage]) -> Option<Issue> {
    let has = |confidence| group.iter().any(|page| has_confidence(page, confidence));
    (has("high") && has("low")).then(|| {
        let titles = group.iter().take(TITLES_NAMED).map(|page| format!("\"{}\"", page.title));
        let titles = titles.collect::<Vec<_>>().join(", ");
        let message = format!("Conflicting confidence levels for related pages: {titles}");
        Issue::new(&group[0].id, Severity::Warning, CONTRADICTION, message)
    })
}

fn mixed_category(group: &[&IndexedPage]) -> Option<Issue> {
    let mut first_seen: HashMap<&str, &str> = HashMap::new();
    for page in group {
        let category = category_of(page);
        for tag in &page.tags {
            let first = *first_seen.entry(tag).or_insert(category);
            if first != category {
                let message = format!(
                    "Tag \"{tag}\" appears in pages with different categories: {first}, {category}"
                );
                return Some(Issue::new(&group[0].id, Severity::Info, CONTRADICTION, message));
            }
        }
    }
    None
}

fn check_page(page: &IndexedPage, limits: Config) -> Vec<Issue> {
    let (title, mut issues) = (&page.title, Vec::new());
    let mut add =
        |severity, kind, message| issues.push(Issue::new(&page.id, severity, kind, message));
    let age = page.updated.map_or(0, |updated| jiff::Timestamp::now().as_second() - updated);
    if age > i64::from(limits.stale_days) * DAY_SECONDS {
        let days = age / DAY_SECONDS;
        add(Severity::Warning, STALE, format!("\"{title}\" not updated in {days} days"));
    }
    if has_confidence(page, "low") {
        let message = format!("\"{title}\" has low confidence — consider verifying or removing");
        add(Severity::Info, LOW_CONFIDENCE, message);
    }
    if page.body_bytes > limits.max_page_bytes {
        let size = page.body_bytes as f64 / 1024.0;
        let message = format!("\"{title}\" is {size:.1}KB — consider splitting it");
        add(Severity::Warning, OVERSIZED, message);
    }
    issues
}
