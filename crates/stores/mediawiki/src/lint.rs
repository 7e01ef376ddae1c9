//! The wiki's own maintenance reports, as findings.

use serde::Deserialize;
use wikismith_wiki::{Issue, IssueKind, PageId, Result, Severity, Space};

use crate::client::Client;
use crate::model::{Pages, Reply, Titled};

const DOUBLE_REDIRECT: IssueKind = IssueKind("double-redirect");
/// The most titles that one request may name.
const TITLES_AT_ONCE: usize = 50;
/// The most links to missing pages that are followed up, for each request's titles.
const MOST_LINKS: usize = 2_000;

/// The reports that name the page at fault, each with what it finds.
const REPORTS: [(&str, Severity, IssueKind, &str); 3] = [
    ("BrokenRedirects", Severity::Error, IssueKind::BROKEN_REF, "redirects to a missing page"),
    ("DoubleRedirects", Severity::Warning, DOUBLE_REDIRECT, "redirects to another redirect"),
    ("Lonelypages", Severity::Info, IssueKind::ORPHAN, "has no other page that links to it"),
];

#[derive(Deserialize)]
struct ReportReply {
    querypage: Report,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    results: Vec<Titled>,
    cached: bool,
    disabled: bool,
}

struct Findings<'a> {
    client: &'a Client,
    namespaces: Vec<i32>,
    issues: Vec<Issue>,
}

pub(crate) fn issues(client: &Client, space: &Space) -> Result<Vec<Issue>> {
    let namespaces =
        client.site()?.namespaces_in(space)?.iter().map(|found| found.number).collect();
    let mut findings = Findings { client, namespaces, issues: Vec::new() };
    for (report, severity, kind, fault) in REPORTS {
        for page in findings.report(report)? {
            let message = format!("\"{}\" {fault}", page.title);
            findings.add(&page, severity, kind, message, None)?;
        }
    }
    for wanted in findings.report("Wantedpages")?.chunks(TITLES_AT_ONCE) {
        findings.add_links_to(wanted)?;
    }
    findings.issues.sort_by(|a, b| a.page.cmp(&b.page));
    Ok(findings.issues)
}

impl Findings<'_> {
    /// A report that is not whole and current is itself a finding, so that it cannot pass for clean.
    fn report(&mut self, name: &str) -> Result<Vec<Titled>> {
        let parameters = [("list", "querypage"), ("qppage", name), ("qplimit", "500")];
        let reply: Reply<ReportReply> = self.client.query(&parameters, "check the wiki")?;
        let report = reply.query.querypage;
        let fault = if report.cached || report.disabled {
            "is not kept current on this wiki"
        } else if !reply.next.is_empty() {
            "is longer than the 500 entries that were read"
        } else {
            return Ok(report.results);
        };
        let page = PageId::new(&self.client.site()?.general.mainpage)?;
        let message = format!("The report Special:{name} {fault}, so findings may be missing");
        self.issues.push(Issue::new(&page, Severity::Warning, IssueKind::PARTIAL_REPORT, message));
        Ok(report.results)
    }

    fn add_links_to(&mut self, wanted: &[Titled]) -> Result<()> {
        let titles = Vec::from_iter(wanted.iter().map(|page| &*page.title)).join("|");
        let parameters = [
            ("prop", "linkshere"),
            ("titles", &titles),
            ("lhlimit", "max"),
            ("lhshow", "!redirect"),
        ];
        let links = |reply: Pages| {
            let missing = reply.pages.into_iter().filter(|page| page.missing);
            let links = missing.flat_map(|page| {
                page.linkshere.into_iter().map(move |source| (source, page.title.clone()))
            });
            links.collect()
        };
        for (source, target) in
            self.client.collect(&parameters, "check the wiki", MOST_LINKS, links)?
        {
            let message = format!("Broken link to \"{target}\" from \"{}\"", source.title);
            self.add(&source, Severity::Error, IssueKind::BROKEN_REF, message, Some(target))?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        page: &Titled,
        severity: Severity,
        kind: IssueKind,
        message: String,
        target: Option<String>,
    ) -> Result<()> {
        if self.namespaces.contains(&page.ns) {
            let issue = Issue::new(&PageId::new(&page.title)?, severity, kind, message);
            self.issues.push(Issue { target, ..issue });
        }
        Ok(())
    }
}
