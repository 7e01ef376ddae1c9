//! `grep_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::Rows;
use wikismith_wiki::read::GrepLine;
use wikismith_wiki::{Error, PageId, Pattern, PatternOptions, Result, SectionVersion, read};

use super::space::Within;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, bad_cursor, cursor_after};
use crate::read::around;
use crate::toolset::Effect;

const MOST_CONTEXT: usize = 20;

/// Find the lines that hold an exact text. Each section_version permits an edit by old_text.
///
/// It permits append too. Bounded by limit (30, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct GrepPages {
    /// Literal unless regex is set
    #[arg(help = "The text to find")]
    pub pattern: String,
    #[serde(default)]
    #[arg(short = 'E', long, help = "Take the pattern as a regular expression")]
    pub regex: bool,
    #[serde(default)]
    #[arg(short, long, help = "In any letter case")]
    pub ignore_case: bool,
    /// How many lines to add above and below each match, up to 20
    #[schemars(title = "Lines around each")]
    #[arg(short = 'C', long, value_name = "LINES")]
    pub context: Option<usize>,
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct GrepMatch {
    pub page_id: PageId,
    pub section: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<String>,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    pub section_version: SectionVersion,
}

#[derive(Debug, Default, Serialize)]
pub struct Matches {
    pub matches: Rows<GrepMatch>,
    pub total_matches: usize,
    pub total_pages: usize,
    pub notice: Option<String>,
    pub next_cursor: Option<Cursor>,
}

impl Operation for GrepPages {
    const NAME: &str = "grep_pages";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Matches;

    fn run(self, call: &Call<'_>) -> Result<Matches> {
        if self.pattern.contains('\n') {
            let message = "The pattern has a line break, and is matched line by line";
            return Err(Error::invalid(message, "Give one line of it."));
        }
        let options = PatternOptions {
            is_regex: self.regex,
            ignore_case: self.ignore_case,
            whole_words: false,
        };
        let (pattern, limit) =
            (Pattern::new(&self.pattern, options)?, call.limit(self.paging.limit, LIST_LIMIT)?);
        let after = Some(self.paging.after()?).filter(|after| !after.is_empty()).map(|after| {
            after
                .rsplit_once(':')
                .and_then(|(page, line)| Some((page, line.parse().ok()?)))
                .ok_or_else(bad_cursor)
        });
        let (wiki, space) = (call.wiki()?, self.within.space()?);
        let context = self.context.unwrap_or_default();
        if context > MOST_CONTEXT {
            let hint = format!("Ask for up to {MOST_CONTEXT} lines, or read the section.");
            return Err(Error::invalid(format!("`context` is {context}"), hint));
        }
        // One line beyond the limit tells whether there are more.
        let wanted = limit.saturating_add(1);
        let found = read::grep(wiki, &pattern, &space, after.transpose()?, wanted, context)?;
        let reply = Matches {
            total_matches: found.total_lines,
            total_pages: found.total_pages,
            notice: found.notice.text(),
            ..Matches::default()
        };
        let clipped = |line: String, found| {
            if call.client.budget.is_paged { around(&line, found) } else { line }
        };
        let row =
            |GrepLine { page, section, section_version, line, text, found, before, after }| {
                let [before, after] = [before, after].map(|lines: Vec<String>| {
                    lines.into_iter().map(|line| clipped(line, 0..usize::MAX)).collect()
                });
                let text = clipped(text, found);
                GrepMatch { page_id: page, section, line, before, text, after, section_version }
            };
        let cursor = |_, last: &GrepMatch| cursor_after(&format!("{}:{}", last.page_id, last.line));
        let (matches, next_cursor) =
            call.rows(found.lines.into_iter().map(row), limit, &reply, cursor);
        Ok(Matches { matches, next_cursor, ..reply })
    }
}
