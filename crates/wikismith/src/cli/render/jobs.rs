//! Matches, plans, changes and diffs.

use super::writes::{WriteText, diff, diff_and};
use serde::Serialize;
use wikismith_tools::Shared;
use wikismith_tools::pages::{
    ChangeList, ChangeRow, Diff, Exported, GrepMatch, Matches, PagesChanged, Replacements,
};
use wikismith_wiki::LinkWarning;
use wikismith_wiki::steps::Skipped;

use super::readable::Readable;
use super::writes::{coloured, undo_line};
use crate::cli::output::{BOLD, CYAN, DIM, YELLOW, counted, plain};

/// A change to more pages than this names only the first of them.
const PAGES_NAMED: usize = 5;

impl Readable for Matches {
    fn text(&self, _wiki: &str) -> String {
        let line = |found: &GrepMatch| {
            let (page, text) = (
                plain(&found.page_id),
                found.text.replace(|c: char| c.is_control() && c != '\t', ""),
            );
            format!("{BOLD}{page}{BOLD:#}:{CYAN}{}{CYAN:#}:{text}\n", found.line)
        };
        if self.matches.is_empty() {
            "No match.\n".to_owned()
        } else {
            self.matches.iter().map(line).collect()
        }
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.next_cursor.as_ref()?)
    }
}

impl WriteText for Replacements {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        let skipped = |Skipped { page_id, line, cause }: &Skipped| {
            format!(
                "{YELLOW}skipped{YELLOW:#} {}:{line}: {}\n",
                plain(page_id),
                wikismith_reply::word(cause).replace('_', " ")
            )
        };
        let skipped: String = self.skipped.iter().map(skipped).collect();
        let counts = format!(
            "{} in {}",
            counted(self.replacements, "replacement"),
            counted(self.page_count, "page")
        );
        let ending = match &shared.version {
            _ if self.replacements == 0 => "There is nothing to replace.\n".to_owned(),
            Some(version) => format!(
                "Would make {counts}. Nothing was written.\n{DIM}To make them, add: --expected-version {version}{DIM:#}\n"
            ),
            None => format!("Made {counts}.\n{}", undo_line(shared)),
        };
        diff(shared) + &skipped + &ending
    }
}

impl WriteText for PagesChanged {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        diff_and(
            shared,
            format!("Changed {}.\n{}", counted(self.page_count, "page"), undo_line(shared)),
        )
    }
}

impl Readable for ChangeList {
    fn text(&self, _wiki: &str) -> String {
        let lines = |ChangeRow { summary: change, page_count }: &ChangeRow| {
            let mut pages: Vec<String> = change.pages.iter().take(PAGES_NAMED).map(plain).collect();
            pages.extend(
                (*page_count > PAGES_NAMED)
                    .then(|| format!("and {} more", page_count - PAGES_NAMED)),
            );
            let (id, date, partial) = (
                plain(&change.change),
                change.date.strftime("%F %T"),
                if change.partial { " (partial)" } else { "" },
            );
            format!(
                "{YELLOW}{id}{YELLOW:#}  {date}  {}  {}{partial}\n    {DIM}{}{DIM:#}\n",
                plain(&change.author),
                plain(&change.message),
                pages.join(", ")
            )
        };
        if self.changes.is_empty() {
            "No changes.\n".to_owned()
        } else {
            self.changes.iter().map(lines).collect()
        }
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.next_cursor.as_ref()?)
    }
}

impl Readable for Diff {
    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn link_warnings(&self) -> &[LinkWarning] {
        &self.link_warnings
    }

    fn text(&self, _wiki: &str) -> String {
        coloured(&self.diff.diff)
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.diff.next_cursor.as_ref()?)
    }
}

impl Readable for Exported {
    fn text(&self, _wiki: &str) -> String {
        let (revisions, pages) = (counted(self.revisions, "revision"), counted(self.pages, "page"));
        format!("Wrote {revisions} of {pages} to {}\n", plain(self.folder.display()))
    }
}

#[derive(Serialize)]
pub struct Adopted {
    pub adopted: bool,
}

impl Readable for Adopted {
    fn text(&self, wiki: &str) -> String {
        format!("The wiki {} has its history back.\n", plain(wiki))
    }
}
