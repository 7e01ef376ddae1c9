//! What lint has checked and found, its evident fixes, and the sections that changed code bears on.

use askama::Template;
use serde::Deserialize;
use wikismith_markup::TOP;
use wikismith_markup::render::fragment;
use wikismith_reply::word;
use wikismith_tools::pages::{FixLinks, IssueFilter};
use wikismith_wiki::read::{Affected, AffectedSection, Holder, LintReport};
use wikismith_wiki::{Issue, IssueKind, Result, Severity, Since, Space, Wiki};

use crate::frame::{Shown, sentence};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::counted;

const FINDINGS_AT_ONCE: usize = 200;
const SECTIONS_SHOWN: usize = 30;

#[derive(Template)]
#[template(path = "health.html")]
struct Health<'a> {
    visit: &'a Visit,
    report: &'a LintReport,
    repaired_nothing: bool,
    /// The findings that say what was not checked.
    gaps: Vec<Finding<'a>>,
    by_page: Vec<&'a [Finding<'a>]>,
    more: Option<Url>,
    /// Or else why that cannot be told.
    affected: std::result::Result<Affected, String>,
}

struct Finding<'a> {
    issue: &'a Issue,
    /// That of its page, unless it is in another file.
    page_url: Option<Url>,
    line_url: Option<String>,
}

impl<'a> Finding<'a> {
    fn new(visit: &Visit, wiki: &Wiki, issue: &'a Issue) -> Self {
        let file = issue.path.as_ref().filter(|_| wiki.pages().file_state(&issue.page).is_none());
        let is_about_wiki = [IssueKind::NO_PAGES, IssueKind::PARTIAL_REPORT].contains(&issue.kind);
        let (page_url, source) = match file {
            _ if is_about_wiki => (None, None),
            Some(path) => {
                (None, visit.sees_project().then(|| visit.url("file").with("path", path)))
            }
            None => (
                Some(visit.url("page").with("id", &issue.page)),
                Some(visit.url("source").with("id", &issue.page)),
            ),
        };
        Self {
            issue,
            page_url,
            line_url: source.map(|url| format!("{url}#L{}", issue.line.unwrap_or(1))),
        }
    }
}

impl Health<'_> {
    fn count(&self, severity: Severity) -> usize {
        let findings = self.report.issues.iter().filter(|issue| !is_gap(issue));
        findings.filter(|issue| issue.severity == severity).count()
    }

    fn fixable(&self) -> usize {
        self.report.issues.iter().filter(|issue| issue.is_fixable).count()
    }

    fn has_pages(&self) -> bool {
        self.report.total_pages != Some(0)
    }

    fn section_url(&self, section: &AffectedSection) -> Option<String> {
        let Holder::Page(id, _) = &section.holder else { return None };
        let place = if section.section == TOP { String::new() } else { fragment(&section.section) };
        Some(format!("{}{place}", self.visit.url("page").with("id", id)))
    }
}

fn holder(section: &AffectedSection) -> &str {
    match &section.holder {
        Holder::Page(id, _) => id.as_str(),
        Holder::Outside => section.file.as_deref().unwrap_or_default(),
    }
}

fn is_gap(issue: &Issue) -> bool {
    [IssueKind::UNCHECKED, IssueKind::NO_PAGES, IssueKind::PARTIAL_REPORT].contains(&issue.kind)
}

#[derive(Deserialize)]
pub struct HealthArguments {
    /// It is 0 after a repair that has found nothing to do.
    repaired: Option<usize>,
}

pub fn findings(visit: &Visit, HealthArguments { repaired }: HealthArguments) -> Result<Shown> {
    visit.call(|call| {
        let (wiki, report) = (call.wiki()?, call.lint(Space::TOP)?);
        let (gaps, found): (Vec<&Issue>, Vec<&Issue>) =
            report.issues.iter().partition(|issue| is_gap(issue));
        let (finding, skip) = (|issue| Finding::new(visit, wiki, issue), visit.paging.skip);
        let shown: Vec<Finding<'_>> =
            found.iter().copied().skip(skip).take(FINDINGS_AT_ONCE).map(finding).collect();
        let affected = call.affected(Since::Head, &[], Space::TOP).map(|mut affected| {
            affected.sections.retain(|section| section.is_likely);
            affected
        });
        let health = Health {
            visit,
            report: &report,
            repaired_nothing: repaired == Some(0),
            gaps: gaps.into_iter().map(finding).collect(),
            by_page: shown.chunk_by(|a, b| a.issue.page == b.issue.page).collect(),
            more: (found.len().saturating_sub(skip) > shown.len())
                .then(|| visit.url("health").with("skip", skip + shown.len())),
            affected: affected.map_err(|error| sentence(&error)),
        };
        Shown::page("Health", &health)
    })
}

/// One link. Without a page, it stands for all that have an evident target.
#[derive(Deserialize)]
pub struct Repair {
    page: Option<String>,
    #[serde(default)]
    target: String,
}

pub fn fix(visit: &Visit, Repair { page, target }: Repair) -> Result<Shown> {
    let only = page.map(|page| (page, target));
    let done = visit.run(FixLinks {
        space: None,
        filter: IssueFilter::default(),
        only,
        dry_run: false,
    })?;
    match done.shared.change {
        Some(id) => Ok(Shown::GoTo(visit.url("change").with("id", id).with("new", "repair"))),
        None if done.shared.changed => Ok(Shown::GoTo(visit.url("health"))),
        None => Ok(Shown::GoTo(visit.url("health").with("repaired", 0))),
    }
}
