//! `move_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_reply::Whole;
use wikismith_wiki::steps::MoveTo;
use wikismith_wiki::{Done, Draft, Error, ExpectedVersion, Result, Space, steps};

use crate::diff::Shown;
use crate::edit::{PAGE_HELP, VERSION_HELP};
use crate::write::{Shared, Write};

/// Rename or move a page by new_title or new_id, and repair links. Needs its version; for a folder,
/// end both ids in / and take that from a dry_run.
///
/// Returns the diff, or a sample of a long one, and the first of the pages that were repaired.
#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct MovePage {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    #[arg(help = "Its new title", required_unless_present = "new_id")]
    pub new_title: Option<String>,
    /// In place of new_title: the exact new path. The title stays
    #[arg(long, visible_alias = "to", value_name = "PAGE", conflicts_with_all = ["new_title", "space"])]
    #[arg(help = "The exact new path, in place of a title")]
    pub new_id: Option<String>,
    /// The page's version. Required unless dry_run
    #[schemars(with = "Option<String>")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// Default: where it is. Empty is the top
    #[arg(long)]
    pub space: Option<String>,
    /// Keep the old address working
    #[schemars(title = "Keep the old address")]
    #[serde(default)]
    #[arg(long)]
    pub redirect: bool,
    #[serde(default)]
    #[arg(long, help = "Print the diff and write nothing")]
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct PageMoved {
    /// The new id of the page or folder.
    pub page_id: Whole<String>,
}

impl Write for MovePage {
    const NAME: &str = "move_page";
    type Planned = String;
    type Keys = PageMoved;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<String> {
        let (space, expected) =
            (self.space.as_deref().map(Space::new).transpose()?, self.expected_version.as_ref());
        draft.wants_redirects = self.redirect;
        let is_folder = |id: &str| id.trim().ends_with('/');
        let to = match (&self.new_title, &self.new_id, &space) {
            (Some(title), None, space) => MoveTo::Title { title, space: space.as_ref() },
            (None, Some(id), None) if is_folder(&self.page_id) && is_folder(id) => {
                let to = Space::new(id)?;
                return steps::move_folder(draft, &Space::new(&self.page_id)?, &to, expected)
                    .map(|()| format!("{to}/"));
            }
            (None, Some(id), None) if is_folder(&self.page_id) || is_folder(id) => {
                let hint =
                    "To move a folder, end both in /. To move a page, give its whole new path.";
                return Err(Error::invalid("Only one of the two ids names a folder", hint));
            }
            (None, Some(id), None) => MoveTo::Id(id),
            _ => {
                let message =
                    "A move takes either `new_title` with an optional `space`, or `new_id`";
                return Err(Error::invalid(message, "Give one of the two, then retry."));
            }
        };
        Ok(steps::move_page(draft, &self.page_id, to, expected)?.to_string())
    }

    fn keys(&self, id: String, done: &Done, shared: &mut Shared) -> PageMoved {
        if self.dry_run && done.page.is_none() {
            // A folder has no version, so its move goes by that of the plan.
            shared.version = Some(done.changes.version());
        }
        shared.links_repaired_count = Some(shared.links_repaired.get_or_insert_default().len());
        PageMoved { page_id: Whole(id) }
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::of_write(self.dry_run))
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.page_id, self.expected_version.as_ref())
    }
}
