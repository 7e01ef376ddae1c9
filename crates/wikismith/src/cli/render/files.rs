//! Attachments and imports.

use wikismith_service::tools::files::{AttachmentAdded, AttachmentList, PagesImported};

use super::readable::Readable;
use crate::cli::output::plain;

impl Readable for AttachmentList {
    fn text(&self, _wiki: &str) -> String {
        let lines = self.attachments.0.iter().map(|file| {
            let bytes =
                file.bytes.map_or("over 25 MiB".to_owned(), |bytes| format!("{bytes} bytes"));
            format!("{}\t{bytes}\t{}\n", plain(&file.name.0), file.media_type)
        });
        lines.collect()
    }
}

/// The markup alone is printed, so that it can be piped into `edit`.
impl Readable for AttachmentAdded {
    fn text(&self, _wiki: &str) -> String {
        format!("{}\n", plain(&self.markup.0))
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }
}

impl Readable for PagesImported {
    fn text(&self, wiki: &str) -> String {
        let verb = if self.changed { "Imported" } else { "Would import" };
        let mut lines =
            Vec::from_iter(self.diff.iter().flat_map(|diff| diff.lines().map(str::to_owned)));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        let files = self.attachments.len();
        lines.extend(
            self.page_id
                .iter()
                .map(|id| format!("{verb} {id} into {wiki}, with {files} attachments")),
        );
        lines.extend(self.copy.iter().map(|copy| {
            let (created, existing, failed) = (copy.created.len(), copy.existing.len(), copy.failed.len());
            let verb = if created == 0 { "Imported" } else { verb };
            format!("{verb} {created} pages into {wiki}; {existing} were there already, and {failed} failed")
        }));
        lines.iter().map(|line| plain(line) + "\n").collect()
    }

    fn is_failure(&self) -> bool {
        self.copy.as_ref().is_some_and(|copy| !copy.failed.is_empty())
    }
}
