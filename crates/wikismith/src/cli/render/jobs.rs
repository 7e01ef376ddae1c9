//! Matches, plans, changes and diffs.

use std::collections::BTreeMap;

use serde::Serialize;
use wikismith_tools::Shared;
use wikismith_tools::pages::{
    ChangeList, ChangeRow, Diff, Exported, GrepMatch, Matches, PagesChanged, Replacements,
};
use wikismith_wiki::PageId;
use wikismith_wiki::steps::{Skipped, Use};

use super::readable::{Readable, Rendered};
use super::writes::{WriteText, coloured, diff, diff_and, undo_line};
use crate::cli::output::{BOLD, CYAN, DIM, YELLOW, counted, each_or, plain, printable};

/// A change to more pages than this names only the first of them.
const PAGES_NAMED: usize = 5;

impl Readable for Matches {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        // As grep does, this shows each line once, with `:` for a match and `-` for one beside it.
        let mut lines = BTreeMap::new();
        for GrepMatch { page_id, line, before, text, after, .. } in &*self.matches {
            let beside = (line - before.len()..).zip(before).chain((line + 1..).zip(after));
            for (number, text) in beside {
                lines.entry((page_id, number)).or_insert(('-', text));
            }
            lines.insert((page_id, *line), (':', text));
        }
        let line = |((page, number), (mark, text)): &((&PageId, usize), (char, &String))| {
            let (page, text) = (plain(page), printable(text));
            format!("{BOLD}{page}{BOLD:#}{mark}{CYAN}{number}{CYAN:#}{mark}{text}\n")
        };
        Rendered {
            notice: self.notice.as_deref(),
            next_cursor: self.next_cursor.as_deref(),
            ..Rendered::of(each_or(&Vec::from_iter(lines), line, "No match.\n"))
        }
    }
}

impl WriteText for Replacements {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        let skipped = |Skipped { page_id, line, cause }: &Skipped| {
            let cause = wikismith_reply::word(cause).replace('_', " ");
            format!("{YELLOW}skipped{YELLOW:#} {}:{line}: {cause}\n", plain(page_id))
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
        let line = |Use { text, count, .. }: &Use| format!("{count:>5}  {}\n", printable(text));
        let uses: String = self.uses.iter().flat_map(|uses| uses.iter()).map(line).collect();
        let heading = if uses.is_empty() { "" } else { "How it is used:\n" };
        diff(shared) + heading + &uses + &skipped + &ending
    }
}

impl WriteText for PagesChanged {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        let pages = counted(self.page_count, "page");
        diff_and(shared, format!("Changed {pages}.\n{}", undo_line(shared)))
    }
}

impl Readable for ChangeList {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let lines = |ChangeRow { summary: change, page_count }: &ChangeRow| {
            let mut pages: Vec<String> = change.pages.iter().take(PAGES_NAMED).map(plain).collect();
            if *page_count > PAGES_NAMED {
                pages.push(format!("and {} more", page_count - PAGES_NAMED));
            }
            let (id, date) = (plain(&change.change), change.date.strftime("%F %T"));
            let partial = if change.partial { " (partial)" } else { "" };
            let undone = if change.undone_by.is_some() { " (undone)" } else { "" };
            format!(
                "{YELLOW}{id}{YELLOW:#}  {date}  {}  {}{partial}{undone}\n    {DIM}{}{DIM:#}\n",
                plain(&change.author),
                plain(&change.message),
                pages.join(", ")
            )
        };
        let text = each_or(&self.changes, lines, "No changes.\n");
        Rendered { next_cursor: self.next_cursor.as_deref(), ..Rendered::of(text) }
    }
}

impl Readable for Diff {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        Rendered {
            link_warnings: &self.link_warnings,
            notice: self.notice.as_deref(),
            next_cursor: self.diff.next_cursor.as_deref(),
            ..Rendered::of(coloured(&self.diff.diff))
        }
    }
}

impl Readable for Exported {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let (revisions, pages) = (counted(self.revisions, "revision"), counted(self.pages, "page"));
        Rendered::of(format!("Wrote {revisions} of {pages} to {}\n", plain(self.folder.display())))
    }
}

#[derive(Serialize)]
pub struct Adopted {
    pub adopted: bool,
}

impl Readable for Adopted {
    fn render(&self, wiki: &str) -> Rendered<'_> {
        Rendered::of(format!("The wiki {} has its history back.\n", plain(wiki)))
    }
}
