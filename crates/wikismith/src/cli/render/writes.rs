//! What a write has done, and how to undo it.

use std::sync::OnceLock;

use anstyle::Style;
use wikismith_service::tools::edit::Edited;
use wikismith_service::tools::local::Ingested;
use wikismith_service::tools::pages::{
    LinksFixed, PageCreated, PageDeleted, PageEdited, PageMoved,
};
use wikismith_wiki::{ChangeId, LinkWarning, RevisionId};

use super::readable::Readable;
use crate::cli::output::{BOLD, CYAN, DIM, GREEN, RED, counted, listed, plain};

/// Set once, from the flags that say where the wiki is.
pub static WHERE: OnceLock<Vec<String>> = OnceLock::new();

fn as_word(text: impl ToString) -> String {
    let text = plain(text.to_string());
    let is_one_word = text.chars().all(|c| c.is_alphanumeric() || "-_./%+=:".contains(c));
    if is_one_word { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

/// A command that can be pasted as it is.
fn to_undo(words: &str) -> String {
    let flags: String =
        WHERE.get().into_iter().flatten().map(|word| format!(" {}", as_word(word))).collect();
    format!("{DIM}To undo: wikismith {words}{flags}{DIM:#}\n")
}

pub(super) fn undo_line(change: Option<&ChangeId>) -> String {
    change.map(|change| to_undo(&format!("undo {}", as_word(change)))).unwrap_or_default()
}

/// A wiki that has recorded no change can still restore the page.
fn undo_or_restore(change: Option<&ChangeId>, page: &str, revision: Option<&RevisionId>) -> String {
    match (change, revision) {
        (None, Some(revision)) => {
            to_undo(&format!("restore {} {}", as_word(page), as_word(revision)))
        }
        _ => undo_line(change),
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
        format!("{style}{}{style:#}\n", line.replace(|c: char| c.is_control() && c != '\t', ""))
    };
    diff.lines().map(line).collect()
}

fn edited(page: &str, edit: &Edited) -> String {
    if !edit.changed {
        "Unchanged.\n".to_owned()
    } else if edit.dry_run.is_some() {
        coloured(&edit.diff) + "Nothing was written.\n"
    } else {
        coloured(&edit.diff)
            + &undo_or_restore(edit.change.as_ref(), page, edit.previous_revision.as_ref())
    }
}

fn created(page: &str, similar: impl IntoIterator<Item = impl ToString>) -> String {
    format!("Created {BOLD}{}{BOLD:#}\n{}", plain(page), listed("Similar pages", similar))
}

impl Readable for PageEdited {
    fn link_warnings(&self) -> &[LinkWarning] {
        &self.edited.link_warnings
    }

    fn text(&self, _wiki: &str) -> String {
        edited(self.page_id.as_str(), &self.edited)
    }

    fn notice(&self) -> Option<&str> {
        self.edited.notice.as_deref()
    }
}

impl Readable for PageCreated {
    fn link_warnings(&self) -> &[LinkWarning] {
        &self.link_warnings
    }

    fn text(&self, _wiki: &str) -> String {
        created(self.page_id.as_str(), self.similar_pages.iter().map(|page| &page.id))
            + &undo_line(self.change.as_ref())
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }
}

impl Readable for Ingested {
    fn link_warnings(&self) -> &[LinkWarning] {
        let of_new = self.new_page.as_ref().map_or(&[][..], |page| &page.link_warnings);
        self.edited.as_ref().map_or(of_new, |edit| &edit.link_warnings)
    }

    fn text(&self, _wiki: &str) -> String {
        let similar = self.new_page.iter().flat_map(|page| &page.similar_pages);
        match &self.edited {
            Some(edit) => edited(self.file(), edit),
            None => created(self.file(), similar.map(|file| file.as_str())),
        }
    }

    fn notice(&self) -> Option<&str> {
        let of_edit = self.edited.as_ref().and_then(|edit| edit.notice.as_deref());
        of_edit.or_else(|| self.new_page.as_ref()?.notice.as_deref())
    }
}

impl Readable for PageDeleted {
    fn link_warnings(&self) -> &[LinkWarning] {
        &self.link_warnings
    }

    fn text(&self, _wiki: &str) -> String {
        let broken = listed("Links now broken in", &self.broken_links);
        let undo = undo_or_restore(
            self.change.as_ref(),
            self.page_id.as_str(),
            self.previous_revision.as_ref(),
        );
        let merged = listed("Merged into", &self.merged_into);
        format!("Deleted {BOLD}{}{BOLD:#}\n{merged}{broken}{undo}", plain(&self.page_id))
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }
}

impl Readable for PageMoved {
    fn link_warnings(&self) -> &[LinkWarning] {
        &self.link_warnings
    }

    fn text(&self, _wiki: &str) -> String {
        if self.dry_run.is_some() {
            return coloured(&self.diff) + "Nothing was written.\n";
        }
        let repaired = listed("Links repaired in", &self.links_repaired);
        format!("Moved to {BOLD}{}{BOLD:#}\n{repaired}", plain(&self.page_id))
            + &undo_line(self.change.as_ref())
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }
}

impl Readable for LinksFixed {
    fn text(&self, _wiki: &str) -> String {
        let (links, pages) = (counted(self.links_fixed, "link"), counted(self.pages.len(), "page"));
        match self.dry_run {
            Some(_) => format!("{}Would repair {links} in {pages}.\n", coloured(&self.diff)),
            None => {
                format!("{}Repaired {links} in {pages}.\n", coloured(&self.diff))
                    + &undo_line(self.change.as_ref())
            }
        }
    }
}
