//! `replace_in_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    ChangeId, LinkWarning, Note, PageId, Pattern, PatternOptions, Replace, Result, Skipped, Version,
};

use super::space::Within;
use crate::audit::{Outcome, Status};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::diff::{DiffPart, Shown};
use crate::toolset::{Effect, Toolset};

/// Replace a text in all pages, as one change. Without expected_version it only returns the plan
/// and its version. Skips link targets, dates and code, and lists what it skipped. Links to changed
/// headings are repaired. Returns counts and a sample of the diff.
#[derive(Debug, Clone, Deserialize, JsonSchema, clap::Args)]
pub struct ReplaceInPages {
    #[arg(value_name = "OLD", help = "The text to replace")]
    pub old_text: String,
    /// With regex, ${1} is a group
    #[arg(value_name = "NEW", help = "What takes its place; with --regex, ${1} is a group")]
    pub new_text: String,
    #[serde(default)]
    #[arg(short = 'E', long, help = "Take OLD as a regular expression")]
    pub regex: bool,
    #[serde(default)]
    #[arg(short, long, help = "In any letter case")]
    pub ignore_case: bool,
    #[serde(default)]
    #[arg(short, long, help = "Not inside a longer word")]
    pub whole_words: bool,
    #[serde(default)]
    #[arg(long, help = "In code too")]
    pub include_code: bool,
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    /// The plan's version
    #[arg(
        long,
        value_name = "VERSION",
        help = "Make the replacements of the plan that has this version"
    )]
    pub expected_version: Option<String>,
    #[arg(long, help = "Go on with a plan's diff")]
    pub cursor: Option<String>,
    #[arg(short, long, help = "For the history")]
    pub message: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PageCount {
    pub page_id: PageId,
    pub count: usize,
}

#[derive(Debug, Serialize)]
pub struct Replacements {
    /// Whether anything was written, which a plan never has.
    pub changed: bool,
    pub version: Option<Version>,
    pub change: Option<ChangeId>,
    pub replacements: usize,
    pub page_count: usize,
    pub pages: Vec<PageCount>,
    pub skipped_count: usize,
    pub skipped: Vec<Skipped>,
    /// The pages in which only links are changed, to follow a heading or a title.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links_repaired: Vec<PageId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    pub notice: Option<String>,
    #[serde(flatten)]
    pub diff: DiffPart,
}

impl Operation for ReplaceInPages {
    const NAME: &str = "replace_in_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Replacements;

    fn run(self, call: &Call<'_>) -> Result<Replacements> {
        let expected = self
            .expected_version
            .as_deref()
            .map(str::trim)
            .filter(|given| !given.is_empty())
            .map(Version::new);
        let shown = match Shown::of(expected.is_none(), self.cursor.as_deref())? {
            Shown::Preview(cursor) => Shown::Plan(cursor),
            saved => saved,
        };
        let options = PatternOptions {
            is_regex: self.regex,
            ignore_case: self.ignore_case,
            whole_words: self.whole_words,
        };
        let replace = Replace {
            pattern: Pattern::new(&self.old_text, options)?,
            new_text: &self.new_text,
            include_code: self.include_code,
            space: self.within.space()?,
        };
        let note = Note::new("replace", self.message.as_deref(), || {
            format!("Replace {:?} with {:?}", self.old_text, self.new_text)
        });
        let done = call.wiki()?.replace(&replace, expected.as_ref(), &note)?;
        let plan = done.planned;
        let has_replacements =
            |id: &&PageId| plan.pages.binary_search_by_key(id, |(id, _)| id).is_ok();
        let reply = Replacements {
            changed: expected.is_some() && !done.changes.is_empty(),
            version: expected.is_none().then_some(plan.version),
            change: done.change,
            replacements: plan.pages.iter().map(|(_, count)| count).sum(),
            page_count: plan.pages.len(),
            links_repaired: done
                .changes
                .ids()
                .filter(|id| !has_replacements(id))
                .cloned()
                .collect(),
            pages: plan
                .pages
                .into_iter()
                .map(|(page_id, count)| PageCount { page_id, count })
                .collect(),
            skipped_count: plan.skipped.len(),
            skipped: plan.skipped,
            link_warnings: done.link_warnings,
            notice: done.notice.text(),
            diff: DiffPart::default(),
        };
        Ok(Replacements { diff: call.job_diff(&done.changes, shown, &reply)?, ..reply })
    }

    fn outcome(reply: &Replacements) -> Outcome {
        Outcome { status: Status::of(reply.version.is_some(), reply.changed), ..Outcome::default() }
    }
}
