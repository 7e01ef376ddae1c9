//! `lint_pages`, and the repairs of `lint --fix`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_rcs::LintStats;
use wikismith_registry::find_docs;
use wikismith_reply::Rows;
use wikismith_wiki::read::LintReport;
use wikismith_wiki::{
    Done, Draft, Error, FilePath, Issue, IssueKind, PageId, Provider, Result, Severity, Space,
    Wiki, read, steps,
};

use super::space::or_top;
use crate::call::Call;
use crate::diff::Shown;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, counting_from};
use crate::toolset::Effect;
use crate::write::{Shared, Write};

/// Report broken links, anchors and files, and other faults.
///
/// Errors come first, each with its line and any suggestion. Bounded by type, severity, limit (30,
/// at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct LintPages {
    /// Only this folder and those below it
    #[arg(long)]
    pub space: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub filter: IssueFilter,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct IssueFilter {
    /// Only these, such as broken-ref,broken-anchor
    #[serde(rename = "type")]
    #[arg(long = "type", value_name = "TYPES")]
    pub types: Option<String>,
    /// Only findings of this severity
    #[arg(long)]
    pub severity: Option<SeverityName>,
}

#[derive(Debug, Clone, Copy, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SeverityName {
    Error,
    Warning,
    Info,
}

impl IssueFilter {
    /// A misspelt type is refused, since it would make a broken wiki look clean.
    fn matcher(&self) -> Result<impl Fn(&Issue) -> bool> {
        let given = self.types.iter().flat_map(|types| types.split(','));
        let types: Vec<&str> = given.map(str::trim).filter(|name| !name.is_empty()).collect();
        let known: Vec<&str> =
            IssueKind::COMMON.iter().chain(&LintStats::OWN_KINDS).map(|kind| kind.0).collect();
        if let Some(unknown) = types.iter().find(|name| !known.contains(name)) {
            let hint = format!("The types are {}.", known.join(", "));
            return Err(Error::invalid(format!("Lint has no type {unknown:?}"), hint));
        }
        let severity = self.severity.map(|name| match name {
            SeverityName::Error => Severity::Error,
            SeverityName::Warning => Severity::Warning,
            SeverityName::Info => Severity::Info,
        });
        Ok(move |issue: &Issue| {
            (types.is_empty() || types.contains(&issue.kind.0))
                && severity.is_none_or(|severity| issue.severity == severity)
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Findings {
    pub issues: Rows<Issue>,
    pub stats: LintStats,
    pub next_cursor: Option<Cursor>,
    /// Where the pages' files are, if they are on this machine.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

impl Findings {
    /// The findings after the first `skip`, as far as they fit.
    pub(crate) fn new(call: &Call<'_>, report: LintReport, skip: usize, limit: usize) -> Self {
        let reply = Self {
            issues: Rows::default(),
            stats: LintStats::of(&report),
            next_cursor: None,
            folder: None,
        };
        let rest = report.issues.into_iter().skip(skip);
        let (issues, next_cursor) = call.rows(rest, limit, &reply, counting_from(skip));
        Self { issues, next_cursor, ..reply }
    }
}

impl Operation for LintPages {
    const NAME: &str = "lint_pages";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Findings;

    fn run(self, call: &Call<'_>) -> Result<Findings> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        let (wiki, is_wanted) = (call.wiki()?, self.filter.matcher()?);
        let mut report = call.lint(&or_top(self.space.as_deref())?)?;
        report.issues.retain(|issue| issue.kind == IssueKind::NO_PAGES || is_wanted(issue));
        Ok(Findings { folder: wiki.folder(), ..Findings::new(call, report, skip, limit) })
    }
}

impl Call<'_> {
    /// A lint that has checked nothing must not pass for a clean one, so that is its first finding.
    pub fn lint(&self, space: &Space) -> Result<LintReport> {
        let wiki = self.wiki()?;
        let mut report = read::lint(wiki, space)?;
        if report.total_pages == Some(0) {
            report.issues.insert(0, no_pages(self, wiki)?);
        }
        Ok(report)
    }
}

fn no_pages(call: &Call<'_>, wiki: &Wiki) -> Result<Issue> {
    let others =
        call.settings.config.folders().map(|(name, _)| name).filter(|name| *name != wiki.name());
    let others: Vec<String> = others.map(|name| format!("--wiki {name}")).collect();
    let root = call.project()?;
    let folders = find_docs(&root)
        .into_iter()
        .map(|docs| docs.folder)
        .filter(|folder| Some(root.join(folder)) != wiki.folder());
    let ways: Vec<String> = match others[..] {
        // Only those who may see all are told of the project's other folders.
        _ if !wiki.permissions().sees_all() => Vec::new(),
        [] => folders.take(10).map(|folder| format!("--folder ./{folder}")).collect(),
        _ => others,
    };
    let advice = match ways[..] {
        _ if wiki.capabilities().lint != Provider::Catalog => "Check its rights".to_owned(),
        [] => "Name a folder of Markdown with --folder".to_owned(),
        _ => format!("The project has pages elsewhere: pass {}", ways.join(" or ")),
    };
    let message = format!(
        "Nothing was checked: the wiki {:?} {}. {advice}",
        wiki.name().as_str(),
        read::why_no_pages(wiki)?
    );
    Ok(Issue::new(
        &PageId::new(wiki.name().as_str())?,
        Severity::Error,
        IssueKind::NO_PAGES,
        message,
    ))
}

/// Repairs the broken links that have exactly one evident target. It is a command and no tool.
#[derive(Debug, Deserialize, Serialize)]
pub struct FixLinks {
    pub space: Option<String>,
    pub filter: IssueFilter,
    /// Only the links of this page that have this target.
    pub only: Option<(String, String)>,
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct LinksFixed {
    pub links_fixed: usize,
    pub pages: Vec<PageId>,
    /// The others, such as the README or the navigation.
    pub files: Vec<FilePath>,
}

impl Write for FixLinks {
    const NAME: &str = "lint --fix";
    type Planned = usize;
    type Keys = LinksFixed;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<usize> {
        let passes = self.filter.matcher()?;
        let is_named = |issue: &Issue| {
            self.only.as_ref().is_none_or(|(page, target)| {
                issue.page.as_str() == page && issue.target.as_ref() == Some(target)
            })
        };
        steps::fix_links(draft, &or_top(self.space.as_deref())?, |issue| {
            passes(issue) && is_named(issue)
        })
    }

    fn keys(&self, links_fixed: usize, done: &Done, shared: &mut Shared) -> LinksFixed {
        LinksFixed {
            links_fixed,
            pages: done.changes.ids().cloned().collect(),
            files: shared.edited_files.clone(),
        }
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::of_write(self.dry_run))
    }
}
