//! `replace_in_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::{Rows, Whole, size};
use wikismith_wiki::steps::{Replace, Replaced, Skipped, Use};
use wikismith_wiki::{Done, Draft, PageId, Pattern, PatternOptions, Result, Version, steps};

use super::space::Within;
use crate::diff::{DiffPart, END_OF_DIFF, Shown};
use crate::paging::{SHORT_LIST_BYTES, bad_cursor, keep_within};
use crate::write::{Shared, Write};

const USES_BYTES: usize = 1_600;
const DETAILED_USES_BYTES: usize = 6_000;
/// Starts the cursor that follows the summary.
const AFTER_SUMMARY: &str = "more:";
/// Stands between the two parts of a cursor.
const ROWS_SHOWN: char = '+';

/// Replace a text in all pages, but for link targets and code. Returns a plan with each use; repeat
/// with its version as expected_version to save.
///
/// Dates are skipped too, and `skipped` lists the lines. Links to changed headings are repaired.
/// The cursor leads to the whole lists and the whole diff.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct ReplaceInPages {
    #[arg(value_name = "OLD", help = "The text to replace")]
    pub old_text: String,
    /// With regex, ${1} is a group
    #[schemars(title = "With regex, ${1} is a group")]
    #[arg(value_name = "NEW", help = "What takes its place; with --regex, ${1} is a group")]
    pub new_text: String,
    #[serde(default)]
    #[arg(short = 'E', long, help = "Take OLD as a regular expression")]
    pub regex: bool,
    #[serde(default)]
    #[arg(short, long, help = "In any letter case")]
    pub ignore_case: bool,
    /// Match any letter case, and write Zenith, ZENITH or zenith to fit each match
    #[serde(default)]
    #[schemars(title = "Match any case, and write the same")]
    #[arg(short, long)]
    pub keep_case: bool,
    #[serde(default)]
    #[arg(short, long, help = "Not inside a longer word")]
    pub whole_words: bool,
    #[serde(default)]
    #[arg(long, help = "In code too")]
    pub include_code: bool,
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    /// Leave alone the pages that these ids, folders or globs name
    #[serde(default)]
    #[schemars(title = "Page globs")]
    #[arg(short = 'x', long, value_name = "GLOB")]
    pub exclude: Vec<String>,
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
    /// Only a plan has them.
    pub uses: Option<Vec<Use>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uses_truncated: Option<bool>,
    pub page_count: usize,
    pub pages: Rows<PageCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages_truncated: Option<bool>,
    pub skipped_count: usize,
    pub skipped: Rows<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_truncated: Option<bool>,
}

/// The replies by which a plan is read, each with the cursor of the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The uses, and the start of all else.
    Summary,
    /// The uses in more detail, the lists as far as they fit, and more of the diff.
    Details,
    /// Yet more of the lists and the diff.
    Rest,
}

impl ReplaceInPages {
    fn part(&self) -> Part {
        match self.cursor.as_deref().unwrap_or_default() {
            "" => Part::Summary,
            cursor if cursor.starts_with(AFTER_SUMMARY) => Part::Details,
            _ => Part::Rest,
        }
    }

    /// Where the diff goes on, and how many rows of `pages` and then `skipped` have been shown.
    fn position(&self) -> Result<(Option<&str>, usize)> {
        match self.cursor.as_deref().and_then(|cursor| cursor.split_once(ROWS_SHOWN)) {
            Some((place, rows)) => Ok((Some(place), rows.parse().map_err(|_| bad_cursor())?)),
            None => {
                Ok((self.cursor.as_deref().map(|all| all.trim_start_matches(AFTER_SUMMARY)), 0))
            }
        }
    }

    fn rows_shown(&self) -> usize {
        self.position().map_or(0, |(_, rows)| rows)
    }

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
            ignore_case: self.ignore_case || self.keep_case,
            whole_words: self.whole_words,
        };
        let replace = Replace {
            pattern: Pattern::new(&self.old_text, options)?,
            new_text: &self.new_text,
            keep_case: self.keep_case,
            include_code: self.include_code,
            exclude: &self.exclude,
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
        let room = match self.part() {
            Part::Summary if self.is_dry_run() => Some(USES_BYTES),
            Part::Details => Some(DETAILED_USES_BYTES),
            Part::Summary | Part::Rest => None,
        };
        let (seen, page_count) = (self.rows_shown(), plan.pages.len());
        let replacements = plan.pages.iter().map(|(_, count)| count).sum();
        let pages = plan.pages.into_iter().skip(seen);
        Replacements {
            uses: room.map(|room| plan.uses.grouped(|uses| size(&uses) <= room)),
            uses_truncated: None,
            pages_truncated: None,
            skipped_truncated: None,
            replacements,
            page_count,
            pages: Rows(pages.map(|(page_id, count)| PageCount { page_id, count }).collect()),
            skipped_count: plan.skipped.len(),
            skipped: Rows(plan.skipped.into_iter().skip(seen.saturating_sub(page_count)).collect()),
        }
    }

    fn shorten(&self, keys: &mut Replacements, room: usize) {
        let (Rows(pages), Rows(skipped)) = (&mut keys.pages, &mut keys.skipped);
        if self.part() == Part::Summary {
            let room = SHORT_LIST_BYTES.min(room / 8);
            keys.uses_truncated = keys.uses.as_mut().and_then(|uses| keep_within(uses, USES_BYTES));
            keys.pages_truncated = keep_within(pages, room);
            keys.skipped_truncated = keep_within(skipped, room);
            return;
        }
        // A reply has at least one row, so that following the cursor reaches the end.
        let first_row = pages.first().map(size).or_else(|| skipped.first().map(size));
        let room = (room / 4).max(first_row.unwrap_or_default() + 1);
        keys.pages_truncated = keep_within(pages, room);
        let used = pages.iter().map(|row| size(row) + 1).sum::<usize>();
        keys.skipped_truncated =
            keep_within(skipped, if keys.pages_truncated.is_some() { 0 } else { room - used });
    }

    fn go_on(&self, keys: &Replacements, diff: &mut DiffPart) {
        let is_cut =
            keys.pages_truncated.or(keys.skipped_truncated).or(keys.uses_truncated).is_some();
        if !self.is_dry_run() || !is_cut && diff.next_cursor.is_none() {
            return;
        }
        let place = diff.next_cursor.as_ref().map_or(END_OF_DIFF, |next| next.as_str());
        let rows = self.rows_shown() + keys.pages.len() + keys.skipped.len();
        diff.next_cursor = Some(Whole(match self.part() {
            Part::Summary => format!("{AFTER_SUMMARY}{place}"),
            Part::Details | Part::Rest => format!("{place}{ROWS_SHOWN}{rows}"),
        }));
    }

    fn is_dry_run(&self) -> bool {
        self.plan_version().is_none()
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(match Shown::of_job(self.is_dry_run(), self.position()?.0)? {
            Shown::Preview(cursor) => Shown::Plan(cursor),
            saved => saved,
        })
    }
}
