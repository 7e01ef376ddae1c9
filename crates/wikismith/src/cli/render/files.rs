//! Attachments and imports.

use wikismith_tools::Shared;
use wikismith_tools::files::{AttachmentAdded, AttachmentList, PagesImported};
use wikismith_wiki::PageId;

use super::readable::{Readable, Rendered};
use super::writes::{WriteText, diff, undo_line};
use crate::cli::output::{counted, plain};

impl Readable for AttachmentList {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let lines = self.attachments.0.iter().map(|file| {
            let bytes =
                file.bytes.map_or("over 25 MiB".to_owned(), |bytes| format!("{bytes} bytes"));
            format!("{}\t{bytes}\t{}\n", plain(&file.name.0), file.media_type)
        });
        Rendered::of(lines.collect())
    }
}

/// The markup alone is printed, so that it can be piped into `edit`.
impl WriteText for AttachmentAdded {
    fn text(&self, _shared: &Shared, _wiki: &str) -> String {
        format!("{}\n", plain(&self.markup.0))
    }
}

impl WriteText for PagesImported {
    fn text(&self, shared: &Shared, wiki: &str) -> String {
        let verb = if shared.dry_run.is_some() { "Would import" } else { "Imported" };
        let summary = match (&self.page_id, &self.copy) {
            (_, Some(copy)) => {
                let (created, existing, failed) =
                    (counted(copy.created.len(), "page"), copy.existing.len(), copy.failed.len());
                format!(
                    "{verb} {created} into {wiki}; {existing} were there already, and {failed} failed"
                )
            }
            (id, None) => format!(
                "{verb} {} into {wiki}, with {}",
                id.as_ref().map_or("", PageId::as_str),
                counted(self.attachments.len(), "attachment")
            ),
        };
        format!("{}{}{}\n{}", diff(shared), self.remarks(), plain(summary), undo_line(shared))
    }

    fn remarks(&self) -> String {
        self.warnings.iter().map(|warning| format!("warning: {}\n", plain(warning))).collect()
    }

    fn is_failure(&self) -> bool {
        self.copy.as_ref().is_some_and(|copy| !copy.failed.is_empty())
    }
}
