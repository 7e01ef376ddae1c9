//! `move_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    ChangeId, Error, ExpectedVersion, LinkWarning, MoveTo, PageId, Result, Space, Version,
};

use crate::audit::{Outcome, Status, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::edit::{PAGE_HELP, VERSION_HELP, required};
use crate::toolset::{Effect, Toolset};

/// Give a page another title, space or exact id, and repair the links that would break. Ids that
/// end in / move a folder; its dry_run gives the expected_version. Returns a diff that grows with
/// the change, and the pages repaired, as far as they fit.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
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
    #[serde(default)]
    #[arg(long, help = "Print the diff and write nothing")]
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct PageMoved {
    pub page_id: PageId,
    pub dry_run: Option<bool>,
    pub version: Option<Version>,
    pub change: Option<ChangeId>,
    pub notice: Option<String>,
    pub links_repaired_count: usize,
    pub links_repaired: Vec<PageId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    pub diff: String,
}

impl Operation for MovePage {
    const NAME: &str = "move_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageMoved;

    fn run(self, call: &Call<'_>) -> Result<PageMoved> {
        let space = self.space.as_deref().map(Space::new).transpose()?;
        let to = match (&self.new_title, &self.new_id) {
            (Some(title), None) => MoveTo::Title { title, space: space.as_ref() },
            (None, Some(id)) if space.is_none() => MoveTo::Id(id),
            _ => {
                let message =
                    "A move takes either `new_title` with an optional `space`, or `new_id`";
                return Err(Error::invalid(message, "Give one of the two, then retry."));
            }
        };
        let latest = self.dry_run.then_some(&ExpectedVersion::Latest);
        let expected = required(self.expected_version.as_ref().or(latest))?;
        let is_folder = |id: &str| id.trim().ends_with('/');
        let moved = match to {
            MoveTo::Id(id) if is_folder(&self.page_id) && is_folder(id) => {
                call.wiki()?.move_folder(
                    &Space::new(&self.page_id)?,
                    &Space::new(id)?,
                    expected,
                    self.dry_run,
                )?
            }
            MoveTo::Id(id) if is_folder(&self.page_id) || is_folder(id) => {
                let hint =
                    "To move a folder, end both in /. To move a page, give its whole new path.";
                return Err(Error::invalid("Only one of the two ids names a folder", hint));
            }
            _ => call.wiki()?.move_to(&self.page_id, to, expected, self.dry_run)?,
        };
        Ok(PageMoved {
            page_id: moved.id,
            dry_run: self.dry_run.then_some(true),
            version: moved.version,
            change: moved.change,
            notice: moved.notice.text(),
            links_repaired_count: moved.links_repaired.len(),
            links_repaired: moved.links_repaired,
            link_warnings: moved.link_warnings,
            diff: moved.diff,
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.page_id, self.expected_version.as_ref())
    }

    fn outcome(reply: &PageMoved) -> Outcome {
        let status = if reply.dry_run.is_some() { Status::DryRun } else { Status::Ok };
        Outcome { status, ..Outcome::saved(&reply.page_id, reply.version.as_ref(), None::<&str>) }
    }
}
