//! Findings about a wiki's health.

use std::collections::HashSet;

use crate::backend::no_links;
use crate::entry::{Entry, Problem};
use crate::error::Result;
use crate::issue::{Issue, IssueKind, Severity};
use crate::links::graph::{Linked, follow_links};
use crate::names::Space;
use crate::store::Provider;
use crate::wiki::Wiki;

#[derive(Debug, Clone)]
pub struct LintReport {
    /// Errors come first, then warnings. Within each, they are in the order of their pages.
    pub issues: Vec<Issue>,
    /// How many pages were checked, where that is known.
    pub total_pages: Option<usize>,
}

impl LintReport {
    pub fn count(&self, kind: IssueKind) -> usize {
        self.issues.iter().filter(|issue| issue.kind == kind).count()
    }

    pub fn error_count(&self) -> usize {
        self.issues.iter().filter(|issue| issue.severity == Severity::Error).count()
    }
}

impl Wiki {
    pub fn lint(&self, space: &Space) -> Result<LintReport> {
        self.check_has_spaces(space)?;
        self.backend.store.refresh()?;
        let mut report = match self.capabilities().lint {
            Provider::Nobody => return Err(no_links()),
            Provider::Catalog => self.lint_catalog(space)?,
            Provider::Store => {
                LintReport { issues: self.backend.store.lint(space)?, total_pages: None }
            }
        };
        report.issues.retain(|issue| self.sees(&issue.page));
        report.issues.sort_by_key(|issue| issue.severity);
        Ok(report)
    }

    fn lint_catalog(&self, space: &Space) -> Result<LintReport> {
        let own_rules = self.backend.conventions.lint_rules()?;
        let entries: Vec<_> = self.backend.catalog()?.pages()?.entries().cloned().collect();
        let mut pages = follow_links(&entries, |page| self.sees(&page.id));
        pages.retain(|Linked { page, .. }| self.sees(&page.id) && space.contains(&page.id));
        pages.sort_by_cached_key(|linked| &linked.page.id);

        let mut issues = Vec::new();
        for linked in &mut pages {
            let page = linked.page;
            if let Some(Problem::Unreadable(cause)) = &page.problem {
                issues.push(Issue::new(
                    &page.id,
                    Severity::Error,
                    IssueKind::UNREADABLE,
                    cause.clone(),
                ));
                continue;
            }
            let store = &self.backend.store;
            linked.broken.retain(|link| !link.files.iter().any(|path| store.has_file(path)));
            check_page(linked, &mut issues);
            issues.extend(own_rules.iter().flat_map(|rules| rules.check_page(page)));
        }
        let checked: Vec<&Entry> = pages.iter().map(|linked| linked.page).collect();
        issues.extend(own_rules.iter().flat_map(|rules| rules.check_together(&checked)));
        Ok(LintReport { issues, total_pages: Some(checked.len()) })
    }
}

fn check_page(Linked { page, incoming, broken }: &Linked<'_>, issues: &mut Vec<Issue>) {
    let title = &page.title;
    let mut add =
        |severity, kind, message| issues.push(Issue::new(&page.id, severity, kind, message));
    if let Some(Problem::FrontMatter(cause)) = &page.problem {
        let message = format!("Front matter of \"{title}\": {cause}");
        add(Severity::Warning, IssueKind::BROKEN_FRONT_MATTER, message);
    }
    if *incoming == 0 {
        add(Severity::Info, IssueKind::ORPHAN, format!("No other pages link to \"{title}\""));
    }
    let mut reported = HashSet::new();
    for link in broken.iter().filter(|link| reported.insert(&link.wanted)) {
        let message = format!("Broken link to \"{}\" from \"{title}\"", link.wanted);
        add(Severity::Error, IssueKind::BROKEN_REF, message);
    }
}
