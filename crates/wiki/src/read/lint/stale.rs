//! The findings about pages whose `sources` have changed or gone.

use crate::{IndexedPage, Issue, IssueKind, Severity, StaleSource, Wiki};

pub(super) fn findings(wiki: &Wiki, pages: &[&IndexedPage]) -> Vec<Issue> {
    let sourced: Vec<_> = pages.iter().filter(|page| !page.sources.is_empty()).collect();
    let stale = wiki.stale_sources(sourced.iter().map(|page| (&page.id, &*page.sources)));
    let finding = |page: &IndexedPage, severity, kind, message| Issue {
        path: Some(page.path.clone()),
        ..Issue::new(&page.id, severity, kind, message)
    };
    let found = sourced.iter().zip(&stale.of_pages).filter(|(_, stale)| !stale.is_empty());
    let found = found.map(|(page, stale)| {
        let message =
            format!("Since \"{}\" last changed, {}", page.title, StaleSource::describe(stale));
        finding(page, Severity::Warning, IssueKind::STALE_SOURCE, message)
    });
    let unchecked = sourced.first().zip(stale.notice);
    found
        .chain(
            unchecked.map(|(page, why)| finding(page, Severity::Info, IssueKind::UNCHECKED, why)),
        )
        .collect()
}
