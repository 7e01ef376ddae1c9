//! `get_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::read::Backlink;
use wikismith_wiki::{PageId, Result, read};

use crate::call::Call;
use crate::operation::Operation;
use crate::read::{Reading, View};
use crate::toolset::Effect;

/// Read a page's source and outline, or better one section, with the version that an edit needs.
///
/// Bounded by section, outline_only, find, start_line and end_line; a cut reply says how to go on.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct GetPage {
    /// An id or a unique title; PAGE#anchor reads that section
    #[schemars(title = "Id, title or PAGE#anchor")]
    #[arg(value_name = "PAGE")]
    pub page_id: String,
    #[serde(flatten)]
    #[command(flatten)]
    pub view: View,
    /// Also list the links to this page, as far as they fit
    #[serde(default)]
    #[arg(long)]
    pub backlinks: bool,
}

#[derive(Debug, Serialize)]
pub struct AboutPage {
    pub page_id: PageId,
    pub title: String,
    pub syntax: String,
    pub redirects_to: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub translations: Vec<PageId>,
    pub backlinks: Option<Vec<Backlink>>,
}

impl Operation for GetPage {
    const NAME: &str = "get_page";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Reading<AboutPage>;

    fn run(mut self, call: &Call<'_>) -> Result<Self::Reply> {
        let wiki = call.wiki()?;
        let page = self.view.page(wiki, &self.page_id)?;
        let backlinks = self.backlinks.then(|| read::backlinks(wiki, &page.id)).transpose()?;
        let about = AboutPage {
            page_id: page.id.clone(),
            title: page.title.clone(),
            syntax: page.syntax_name.clone(),
            redirects_to: wiki.pages().redirect_target(&page),
            translations: wiki.pages().only(page.facts.translations.clone(), |id| id),
            backlinks,
        };
        self.view.read(call, &page, 0, about)
    }
}
