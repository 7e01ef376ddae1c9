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

/// Find the lines that hold a text, in all pages. Each section_version permits replace_text and
/// append with no read. Bounded by limit (30, at most 50) and cursor.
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
    pub text: String,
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
        // One line beyond the limit tells whether there are more.
        let found =
            read::grep(wiki, &pattern, &space, after.transpose()?, limit.saturating_add(1))?;
        let reply = Matches {
            total_matches: found.total_lines,
            total_pages: found.total_pages,
            notice: found.notice.text(),
            ..Matches::default()
        };
        let row = |GrepLine { page, section, section_version, line, text, found }| {
            let text = if call.client.budget.is_paged { around(&text, found) } else { text };
            GrepMatch { page_id: page, section, line, text, section_version }
        };
        let cursor = |_, last: &GrepMatch| cursor_after(&format!("{}:{}", last.page_id, last.line));
        let (matches, next_cursor) =
            call.rows(found.lines.into_iter().map(row), limit, &reply, cursor);
        Ok(Matches { matches, next_cursor, ..reply })
    }
}
