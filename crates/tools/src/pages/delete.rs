//! `delete_page`.

use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_wiki::{Done, Draft, ExpectedVersion, PageId, Result, steps};

use crate::diff::Shown;
use crate::edit::{PAGE_HELP, VERSION_HELP};
use crate::write::{Shared, Write};

/// Delete a page, or append it to merge_into, where its links follow.
///
/// Returns a change for undo_changes, and the pages whose links break, as far as they fit;
/// lint_pages lists them all.
#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct DeletePage {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    /// The page's version
    #[schemars(with = "String")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// Append it to this page as a section. Links follow
    #[arg(long, value_name = "PAGE")]
    pub merge_into: Option<String>,
    #[serde(default)]
    #[arg(long, help = "Print the diff and write nothing")]
    pub dry_run: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct PageDeleted {
    pub page_id: Option<PageId>,
    pub deleted: bool,
    pub merged_into: Option<PageId>,
    pub broken_links: Vec<PageId>,
}

impl Write for DeletePage {
    const NAME: &str = "delete_page";
    type Planned = PageDeleted;
    type Keys = PageDeleted;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<PageDeleted> {
        let (name, expected) = (&self.page_id, self.expected_version.as_ref());
        Ok(match &self.merge_into {
            Some(into) => PageDeleted {
                merged_into: Some(steps::merge(draft, name, into, expected)?),
                ..PageDeleted::default()
            },
            None => PageDeleted {
                broken_links: steps::delete(draft, name, expected)?,
                ..PageDeleted::default()
            },
        })
    }

    fn keys(&self, mut planned: PageDeleted, done: &Done, shared: &mut Shared) -> PageDeleted {
        // The warnings also know the files that are no pages.
        let known: HashSet<PageId> = planned.broken_links.iter().cloned().collect();
        let others = shared
            .link_warnings
            .iter()
            .map(|warning| &warning.page)
            .filter(|page| !known.contains(page) && self.merge_into.is_none());
        planned.broken_links.extend(BTreeSet::from_iter(others.cloned()));
        PageDeleted { page_id: done.page.clone(), deleted: shared.is_saved(), ..planned }
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        let shows_some = self.dry_run || self.merge_into.is_some();
        Ok(if shows_some { Shown::of_write(self.dry_run) } else { Shown::Nothing })
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.page_id, self.expected_version.as_ref())
    }
}
