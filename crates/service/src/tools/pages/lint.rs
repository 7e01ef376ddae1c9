//! `lint_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_rcs::LintStats;
use wikismith_wiki::{Issue, LintReport, Result};

use super::space::or_top;
use crate::budget::Rows;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, counting_from};
use crate::toolset::{Effect, Toolset};

/// Report broken links, unreadable files, orphans, and stale or oversized pages, errors first.
/// Bounded by limit (30, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct LintPages {
    /// Only this folder and those below it
    #[arg(long)]
    pub space: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct Findings {
    pub issues: Rows<Issue>,
    pub stats: LintStats,
    pub next_cursor: Option<Cursor>,
}

impl Findings {
    /// The findings after the first `skip`, as far as they fit.
    pub(crate) fn new(call: &Call<'_>, report: LintReport, skip: usize, limit: usize) -> Self {
        let reply =
            Self { issues: Rows::default(), stats: LintStats::of(&report), next_cursor: None };
        let rest = report.issues.into_iter().skip(skip);
        let (issues, next_cursor) = call.rows(rest, limit, &reply, counting_from(skip));
        Self { issues, next_cursor, ..reply }
    }
}

impl Operation for LintPages {
    const NAME: &str = "lint_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Findings;

    fn run(self, call: &Call<'_>) -> Result<Findings> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        let report = call.wiki()?.lint(&or_top(self.space.as_deref())?)?;
        Ok(Findings::new(call, report, skip, limit))
    }
}
