//! `search_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::{Rows, Whole};
use wikismith_wiki::read::{Search, SearchResults};
use wikismith_wiki::{PageId, Result, StaleSource, Substitution, read};

use super::filters::Filters;
use super::space::Within;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, Paging, SEARCH_LIMIT, counting_from};
use crate::toolset::Effect;

/// Find pages by their words, best first, each with its best section. Forgives typos; takes "a
/// phrase" and word*. Filters as in list_pages.
///
/// Any word may match. Bounded by limit (10, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
#[schemars(transform = crate::json::without_titles)]
pub struct SearchPages {
    #[arg(skip)]
    pub query: String,
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    #[serde(flatten)]
    #[command(flatten)]
    pub filters: Filters,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct Hits<H> {
    pub results: Rows<H>,
    pub pages_searched: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub substitutions: Vec<Substitution>,
    pub notice: Option<String>,
    pub next_cursor: Option<Cursor>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub page_id: PageId,
    pub title: String,
    pub section: String,
    pub snippet: String,
    pub score: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_sources: Vec<StaleSource>,
}

/// Three decimals say all that a score can.
pub(crate) fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1_000.0).round() / 1_000.0
}

impl<H: Serialize> Hits<H> {
    /// `self` with as many of `hits` as fit. They come after the first `skip`.
    pub(crate) fn filled(self, call: &Call<'_>, hits: Vec<H>, skip: usize, has_more: bool) -> Self {
        let (limit, end) = (hits.len(), skip + hits.len());
        let (results, cut_at) = call.rows(hits, limit, &self, counting_from(skip));
        let next_cursor = cut_at.or_else(|| has_more.then(|| Whole(end.to_string())));
        Self { results, next_cursor, ..self }
    }

    /// All of the reply but its hits.
    pub(crate) fn about(found: &SearchResults) -> Self {
        Self {
            results: Rows::default(),
            pages_searched: found.pages_searched,
            substitutions: found.substitutions.clone(),
            notice: found.notice.clone(),
            next_cursor: None,
        }
    }
}

impl Operation for SearchPages {
    const NAME: &str = "search_pages";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Hits<Hit>;

    fn run(self, call: &Call<'_>) -> Result<Hits<Hit>> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, SEARCH_LIMIT)?);
        let space = &self.within.space()?;
        let wiki = call.wiki()?;
        let (query, selection) = (&*self.query, &self.filters.selection()?);
        let search = Search { query, space, selection, skip, limit, ..Search::default() };
        let mut found = read::search(wiki, &search)?;
        found.notice =
            found.hits.is_empty().then(|| call.docs_notice(wiki)).flatten().or(found.notice);
        let reply = Hits::about(&found);
        let hits = found.hits.into_iter().map(|hit| Hit {
            page_id: hit.page.id,
            title: hit.page.title,
            section: hit.section,
            snippet: hit.snippet,
            score: rounded(hit.score),
            stale_sources: hit.stale_sources,
        });
        Ok(reply.filled(call, hits.collect(), skip, found.has_more))
    }
}
