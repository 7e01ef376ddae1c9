//! Lint's findings by page, and their evident fixes.

use askama::Template;
use wikismith_reply::word;
use wikismith_tools::pages::{FixLinks, IssueFilter};
use wikismith_wiki::{Issue, Result, Severity, Space, read};

use crate::frame::Shown;
use crate::request::Visit;
use crate::url::Url;
use crate::when::counted;

const AT_ONCE: usize = 200;

#[derive(Template)]
#[template(path = "health.html")]
struct Findings<'a> {
    visit: &'a Visit<'a>,
    by_page: Vec<&'a [Issue]>,
    page_count: Option<usize>,
    errors: usize,
    warnings: usize,
    notes: usize,
    fixable: usize,
    more: Option<Url>,
}

pub fn findings(visit: &Visit<'_>) -> Result<Shown> {
    let report = visit.look(|wiki| read::lint(wiki, Space::TOP))?;
    let (all, skip) = (&report.issues, visit.arguments.number("skip").min(report.issues.len()));
    let shown = &all[skip..all.len().min(skip + AT_ONCE)];
    let count = |severity| all.iter().filter(|issue| issue.severity == severity).count();
    let findings = Findings {
        visit,
        by_page: shown.chunk_by(|a, b| a.page == b.page).collect(),
        page_count: report.total_pages,
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
        notes: count(Severity::Info),
        fixable: all.iter().filter(|issue| issue.is_fixable).count(),
        more: (skip + shown.len() < all.len())
            .then(|| visit.url_with("health", "skip", skip + shown.len())),
    };
    Shown::page("Health", &findings)
}

/// Repairs one link, or without a page all that have an evident target.
pub fn fix(visit: &Visit<'_>) -> Result<Shown> {
    let only = visit.arguments.get("page").map(|page| {
        (page.to_owned(), visit.arguments.get("target").unwrap_or_default().to_owned())
    });
    let done = visit.run(FixLinks {
        space: None,
        filter: IssueFilter::default(),
        only,
        dry_run: false,
    })?;
    Ok(Shown::GoTo(visit.url_after(done.shared.change, "health")))
}
