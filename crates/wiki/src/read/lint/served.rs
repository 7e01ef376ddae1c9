//! Lint for a wiki on a server, whose pages are read one by one.

use std::cell::LazyCell;
use std::sync::Arc;

use wikismith_markup::Outline;
use wikismith_markup::lines::LineCounter;

use super::report::LintReport;
use super::tally::Tally;
use crate::links::served::check::{Judge, Judged};
use crate::links::served::fetched::{Fetch, Fetched};
use crate::{
    Doubt, ErrorKind, Issue, IssueKind, Page, PageId, Provider, Result, ServedLink, ServedLinks,
    Severity, Space, Wiki,
};

pub(super) fn lint(wiki: &Wiki, rules: &dyn ServedLinks, space: &Space) -> Result<LintReport> {
    // Such a wiki knows its missing pages, but not which anchors its links name.
    let has_reports = wiki.capabilities().lint == Provider::Store;
    let mut issues = if has_reports { wiki.pages().lint_store(space)? } else { Vec::new() };
    let ids = match wiki.pages().few_enough_to_read(space) {
        Err(error) if has_reports && error.kind == ErrorKind::TooLarge => {
            issues.push(anchors_unchecked(space, error.cause())?);
            return Ok(LintReport { issues, total_pages: None, references: None });
        }
        ids => ids?,
    };
    let are_reports_whole = issues.iter().all(|issue| issue.kind != IssueKind::PARTIAL_REPORT);
    let mut fetched = Fetched::new(wiki);
    let pages = read_all(wiki, &mut fetched, ids, &mut issues)?;
    let (mut judge, mut tally) = (Judge::new(wiki, rules, fetched), Tally::default());
    for page in &pages {
        let Some(links) = rules.links(page, &page.id)? else {
            tally.add_unchecked(Doubt::Syntax, || example(page, 1, page.id.as_str()));
            continue;
        };
        let (mut lines, outline) = (LineCounter::new(&page.text), LazyCell::new(|| page.outline()));
        for link in &links {
            let is_visible = judge.is_in_scope(link);
            let is_reported =
                has_reports && is_visible && link.anchor.is_none() && link.doubt.is_none();
            let verdict = match is_reported {
                true if are_reports_whole => Judged::Good,
                true => Judged::Unchecked(Doubt::Report),
                false => judge.judge(link)?,
            };
            let line = lines.line_at(link.link.span.start);
            let fault = match verdict {
                Judged::Unchecked(doubt) => {
                    tally.add_unchecked(doubt, || example(page, line, &link.link.target));
                    continue;
                }
                Judged::Good => None,
                Judged::NoPage if has_reports && are_reports_whole => None,
                Judged::NoPage => Some((IssueKind::BROKEN_REF, "there is no such page".to_owned())),
                Judged::NoFile => {
                    Some((IssueKind::BROKEN_FILE, "there is no such file".to_owned()))
                }
                Judged::NoAnchor => {
                    let anchor = link.anchor.as_deref().unwrap_or_default();
                    Some((IssueKind::BROKEN_ANCHOR, format!("the page has no anchor {anchor:?}")))
                }
            };
            tally.add_checked();
            issues.extend(
                fault.map(|(kind, cause)| finding(page, (&outline, line), link, kind, &cause)),
            );
        }
    }
    issues.sort_by(|a, b| a.page.cmp(&b.page));
    let references = Some(tally.counts());
    issues.extend(tally.into_issues());
    Ok(LintReport { issues, total_pages: Some(pages.len()), references })
}

/// These pages and their translations. One that cannot be read is a finding.
fn read_all(
    wiki: &Wiki,
    fetched: &mut Fetched<'_>,
    mut ids: Vec<PageId>,
    issues: &mut Vec<Issue>,
) -> Result<Vec<Arc<Page>>> {
    let mut pages = Vec::new();
    let mut at = 0;
    while let Some(id) = ids.get(at).cloned() {
        at += 1;
        match fetched.get(&id)? {
            Fetch::Page(page) => {
                ids.extend(wiki.pages().only(page.facts.translations.clone(), |id| id));
                pages.push(page);
            }
            Fetch::Withheld => {
                let message = format!("The server does not give the text of {id}");
                issues.push(Issue::new(&id, Severity::Warning, IssueKind::UNREADABLE, message));
            }
            Fetch::Missing => {}
        }
        wiki.caller.report_progress(at, ids.len());
    }
    Ok(pages)
}

fn anchors_unchecked(space: &Space, cause: &str) -> Result<Issue> {
    let name = PageId::new(if space.is_top() { "(all pages)" } else { space.as_str() })?;
    let message = format!("No link's anchor is checked. {cause}: name a smaller space");
    Ok(Issue::new(&name, Severity::Info, IssueKind::UNCHECKED, message))
}

fn example(page: &Page, line: usize, target: &str) -> Issue {
    let issue = Issue::new(&page.id, Severity::Info, IssueKind::UNCHECKED, target.to_owned());
    Issue { line: Some(line), ..issue }
}

fn finding(
    page: &Page,
    (outline, line): (&Outline<'_>, usize),
    link: &ServedLink,
    kind: IssueKind,
    cause: &str,
) -> Issue {
    let (at, target) = (link.link.span.start, &link.link.target);
    let what = if link.is_include { "include of" } else { "link to" };
    Issue {
        line: Some(line),
        section: Some(outline.anchor(outline.section_at(at)).to_owned()),
        target: Some(target.clone()),
        ..Issue::new(
            &page.id,
            Severity::Error,
            kind,
            format!("Broken {what} \"{target}\": {cause}"),
        )
    }
}
