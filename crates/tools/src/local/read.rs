//! `wiki_read`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_markup::front_matter::Metadata;
use wikismith_rcs::FrontMatter;
use wikismith_wiki::{Detail, Error, ErrorKind, Result, Revision, Wiki, read};

use super::files::{FileName, file, files};
use crate::call::Call;
use crate::operation::Operation;
use crate::read::{Reading, View};
use crate::toolset::{Effect, Toolset};

const RECENT_REVISIONS: usize = 5;

/// Read a page of the project wiki with its outline, version, backlinks and last revisions, or one
/// section of it. Bounded by section, outline_only, find, start_line and end_line; a cut reply says
/// how to go on.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct WikiRead {
    /// A file name or title
    pub page: String,
    #[serde(flatten)]
    pub view: View,
}

#[derive(Debug, Serialize)]
pub struct AboutFile {
    filename: FileName,
    frontmatter: FrontMatter,
    /// The page's own front matter, where that is more than `frontmatter` shows.
    properties: Option<BTreeMap<String, Property>>,
    backlinks: Vec<FileName>,
    revisions: Vec<Revision>,
    revisions_error: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Property {
    Text(String),
    List(Vec<String>),
}

/// `None` where `frontmatter` already shows just what the page says.
fn properties(metadata: &Metadata) -> Option<BTreeMap<String, Property>> {
    if metadata.iter().map(|(key, _)| key).eq(FrontMatter::KEYS) || metadata.iter().next().is_none()
    {
        return None;
    }
    let property = |(key, values): (&str, &[String])| {
        let text = || Property::Text(values.concat());
        (
            key.to_owned(),
            if metadata.is_list(key) { Property::List(values.to_vec()) } else { text() },
        )
    };
    Some(metadata.iter().map(property).collect())
}

impl WikiRead {
    /// This toolset has no other way to find a deleted page's revisions.
    fn with_revisions_if_deleted(&self, wiki: &Wiki, error: Error) -> Error {
        let history = (error.kind == ErrorKind::NotFound)
            .then(|| read::revisions(wiki, &self.page, 0, RECENT_REVISIONS));
        let Some(Ok((_, revisions))) = history else { return error };
        let hint = "Pass one of `revisions` as `revision` to read it, or to wiki_ingest as restore_revision.";
        error.with_hint(hint).with(Detail::Revisions(revisions))
    }
}

impl Operation for WikiRead {
    const NAME: &str = "wiki_read";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Reading<AboutFile>;

    fn run(mut self, call: &Call<'_>) -> Result<Self::Reply> {
        let local = call.local()?;
        let wiki = local.wiki;
        let page = self
            .view
            .page(wiki, &self.page)
            .map_err(|error| self.with_revisions_if_deleted(wiki, error))?;
        // History that cannot be read must not keep a page from being read.
        let revisions = wiki.history().revisions(&page.id, 0, RECENT_REVISIONS);
        let about = AboutFile {
            filename: file(&page.id),
            frontmatter: local.front_matter(&page.id, &page.title, &page.text),
            properties: properties(&page.syntax.metadata(&page.text)),
            backlinks: files(&wiki.links().sources(&page.id)?),
            revisions_error: revisions.as_ref().err().map(ToString::to_string),
            revisions: revisions.unwrap_or_default(),
        };
        self.view.read(call, &page, page.syntax.body_start(&page.text), about)
    }
}
