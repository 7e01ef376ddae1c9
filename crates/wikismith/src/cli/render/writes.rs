//! What a write has done, and how to undo it.

use std::sync::OnceLock;

use anstyle::Style;
use wikismith_tools::local::Ingested;
use wikismith_tools::pages::{LinksFixed, PageCreated, PageDeleted, PageEdited, PageMoved};
use wikismith_tools::{PENDING, Shared, WriteReply};
use wikismith_wiki::PageId;

use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, CYAN, DIM, GREEN, RED, counted, listed, plain, printable};

/// Set once, from the flags that say where the wiki is.
pub static WHERE: OnceLock<Vec<String>> = OnceLock::new();

fn as_word(text: impl ToString) -> String {
    let text = plain(text);
    let is_one_word = text.chars().all(|c| c.is_alphanumeric() || "-_./%+=:".contains(c));
    if is_one_word { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

/// A command that can be pasted as it is.
fn to_undo(words: &str) -> String {
    let flags: String =
        WHERE.get().into_iter().flatten().map(|word| format!(" {}", as_word(word))).collect();
    format!("{DIM}To undo: wikismith {words}{flags}{DIM:#}\n")
}

pub(super) fn undo_line(shared: &Shared) -> String {
    let line = |change| to_undo(&format!("undo {}", as_word(change)));
    shared.change.as_ref().map(line).unwrap_or_default()
}

/// A wiki that has recorded no change can still restore the page.
fn undo_or_restore(shared: &Shared, page: &str) -> String {
    match (&shared.change, &shared.previous_revision) {
        (None, Some(revision)) => {
            to_undo(&format!("restore {} {}", as_word(page), as_word(revision)))
        }
        _ => undo_line(shared),
    }
}

pub(super) fn coloured(diff: &str) -> String {
    let line = |line: &str| {
        let style = match line.chars().next() {
            _ if line.starts_with("--- ") || line.starts_with("+++ ") => BOLD,
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", printable(line))
    };
    diff.lines().map(line).collect()
}

/// What is particular to the reply of one kind of write.
pub(super) trait WriteText {
    /// For a write that is saved, or was a dry run.
    fn text(&self, shared: &Shared, wiki: &str) -> String;

    /// For a write that waits for approval: what to say beside its diff.
    fn remarks(&self) -> String {
        String::new()
    }

    fn is_failure(&self) -> bool {
        false
    }
}

impl<Keys: WriteText> Readable for WriteReply<Keys> {
    fn render(&self, wiki: &str) -> Rendered<'_> {
        let Self { shared, keys, .. } = self;
        let text = match &shared.proposal {
            None => keys.text(shared, wiki),
            Some(id) => format!(
                "{}{}Nothing was written. To approve it: wikismith approve {id}\n",
                diff(shared),
                keys.remarks()
            ),
        };
        // What an agent is told of approval is in the text already.
        let notice = shared.notice.as_ref().map(|all| all.trim_end_matches(PENDING).trim_end());
        Rendered {
            link_warnings: &shared.link_warnings,
            unrepaired: shared.unrepaired.as_deref().unwrap_or_default(),
            notice: notice.filter(|rest| !rest.is_empty()),
            next_cursor: shared.diff.as_ref().and_then(|part| part.next_cursor.as_deref()),
            ..Rendered::of(text)
        }
    }

    fn is_failure(&self) -> bool {
        self.keys.is_failure()
    }
}

pub(super) fn diff(shared: &Shared) -> String {
    shared.diff.as_ref().map(|part| coloured(&part.diff)).unwrap_or_default()
}

fn preview(shared: &Shared) -> String {
    diff(shared) + "Nothing was written.\n"
}

/// The diff, and then `saved` unless nothing was.
pub(super) fn diff_and(shared: &Shared, saved: String) -> String {
    match shared.dry_run {
        _ if !shared.changed => "Unchanged.\n".to_owned(),
        Some(_) => preview(shared),
        None => diff(shared) + &saved,
    }
}

/// What a write has changed beside its own page, for one whose diff is not printed.
fn also_changed(shared: &Shared) -> String {
    listed("Links repaired in", shared.links_repaired.iter().flatten())
        + &listed("Also updated", &shared.edited_files)
}

fn created(
    page: &str,
    similar: impl IntoIterator<Item = impl ToString>,
    shared: &Shared,
) -> String {
    let similar = listed("Similar pages", similar);
    format!(
        "Created {BOLD}{}{BOLD:#}\n{similar}{}{}",
        plain(page),
        also_changed(shared),
        undo_line(shared)
    )
}

impl WriteText for PageEdited {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        diff_and(shared, undo_or_restore(shared, self.page_id.as_ref().map_or("", PageId::as_str)))
    }
}

impl WriteText for PageCreated {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        created(self.page_id.as_str(), self.similar_pages.iter().map(|page| &page.id), shared)
    }
}

impl WriteText for Ingested {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        match self.created.first() {
            Some(file) => {
                created(file, self.similar_pages.iter().flatten().map(|file| file.as_str()), shared)
            }
            None => diff_and(
                shared,
                undo_or_restore(shared, self.updated.first().map_or("", |file| file)),
            ),
        }
    }
}

impl WriteText for PageDeleted {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        if shared.dry_run.is_some() {
            return preview(shared);
        }
        let merged = listed("Merged into", &self.merged_into);
        let broken = listed("Links now broken in", &self.broken_links);
        let page = self.page_id.as_ref().map_or("", PageId::as_str);
        format!(
            "Deleted {BOLD}{}{BOLD:#}\n{merged}{}{broken}{}",
            plain(page),
            also_changed(shared),
            undo_or_restore(shared, page)
        )
    }
}

impl WriteText for PageMoved {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        if shared.dry_run.is_some() {
            return preview(shared);
        }
        let (id, others) = (plain(&*self.page_id), also_changed(shared));
        format!("Moved to {BOLD}{id}{BOLD:#}\n{others}{}", undo_line(shared))
    }
}

impl WriteText for LinksFixed {
    fn text(&self, shared: &Shared, _wiki: &str) -> String {
        let links = counted(self.links_fixed, "link");
        let pages = match self.files.len() {
            0 => counted(self.pages.len(), "page"),
            files => counted(self.pages.len() + files, "file"),
        };
        let verb = if shared.dry_run.is_some() { "Would repair" } else { "Repaired" };
        format!("{}{verb} {links} in {pages}.\n{}", diff(shared), undo_line(shared))
    }
}
