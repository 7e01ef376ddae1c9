//! `replace_in_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::steps::{Replace, Replaced, Skipped};
use wikismith_wiki::{Done, Draft, PageId, Pattern, PatternOptions, Result, Version, steps};

use super::space::Within;
use crate::diff::Shown;
use crate::write::{Shared, Write};

/// Replace a text in all pages, as one change. Without expected_version it only returns the plan
/// and its version. Skips link targets, dates and code, and lists what it skipped. Links to changed
/// headings are repaired. Returns counts and a sample of the diff.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema, clap::Args)]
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
    pub replacements: usize,
    pub page_count: usize,
    pub pages: Vec<PageCount>,
    pub skipped_count: usize,
    pub skipped: Vec<Skipped>,
}

impl ReplaceInPages {
    fn plan_version(&self) -> Option<Version> {
        self.expected_version
            .as_deref()
            .map(str::trim)
            .filter(|given| !given.is_empty())
            .map(Version::new)
    }
}

impl Write for ReplaceInPages {
    const NAME: &str = "replace_in_pages";
    type Planned = Replaced;
    type Keys = Replacements;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Replaced> {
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
        draft.set_message(self.message.as_deref());
        let message = format!("Replace {:?} with {:?}", self.old_text, self.new_text);
        draft.describe("replace", None, message);
        steps::replace(draft, &replace, self.plan_version().as_ref())
    }

    fn keys(&self, plan: Replaced, _: &Done, shared: &mut Shared) -> Replacements {
        if self.is_dry_run() {
            (shared.changed, shared.version) = (false, Some(plan.version));
        }
        Replacements {
            replacements: plan.pages.iter().map(|(_, count)| count).sum(),
            page_count: plan.pages.len(),
            pages: plan
                .pages
                .into_iter()
                .map(|(page_id, count)| PageCount { page_id, count })
                .collect(),
            skipped_count: plan.skipped.len(),
            skipped: plan.skipped,
        }
    }

    fn is_dry_run(&self) -> bool {
        self.plan_version().is_none()
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(match Shown::of_job(self.is_dry_run(), self.cursor.as_deref())? {
            Shown::Preview(cursor) => Shown::Plan(cursor),
            saved => saved,
        })
    }
}
