//! `wiki_query`, `wiki_lint` and `wiki_list`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_rcs::{FrontMatter, TopicFilter, file_name, render_index};
use wikismith_reply::{Whole, size};
use wikismith_wiki::read::Search;
use wikismith_wiki::{IndexedPage, Notice, PageId, Result, Space, StaleSource, read};

use super::files::{FileName, file};
use crate::call::Call;
use crate::operation::Operation;
use crate::pages::{Findings, Hits, rounded};
use crate::paging::{Cursor, NO_LIMIT, Paging, SEARCH_LIMIT, cursor_after};
use crate::toolset::{Effect, Toolset};

/// A page takes more than this in the reply of `wiki_list`.
const LEAST_BYTES_OF_A_PAGE: usize = 16;

/// Search the project wiki; do so before adding to it. Each hit names its best section, ready for
/// wiki_read. Any word may match, and typos are forgiven; "a phrase" and word* are the only
/// syntax. Bounded by limit (10, at most 50)
/// and cursor.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct WikiQuery {
    pub query: String,
    #[serde(flatten)]
    pub topic: TopicFilter,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct LocalHit {
    pub page: FoundPage,
    pub section: String,
    pub snippet: String,
    pub score: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_sources: Vec<StaleSource>,
}

#[derive(Debug, Serialize)]
pub struct FoundPage {
    pub filename: FileName,
    pub frontmatter: FrontMatter,
}

impl Operation for WikiQuery {
    const NAME: &str = "wiki_query";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Hits<LocalHit>;

    fn run(self, call: &Call<'_>) -> Result<Self::Reply> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, SEARCH_LIMIT)?);
        let (local, test) = (call.local()?, self.topic.test());
        let filter = test.as_ref().map(|test| test as &dyn Fn(&IndexedPage) -> bool);
        let search = Search {
            query: &self.query,
            tags: &self.topic.tags,
            filter,
            skip,
            limit,
            ..Search::default()
        };
        let found = read::search(local.wiki, &search)?;
        let no_match = || {
            call.docs_notice(local.wiki).unwrap_or_else(|| {
                format!("No match in the local wiki at {}.", local.folder().display())
            })
        };
        let mut notice = Notice::default();
        notice.extend(found.hits.is_empty().then(no_match).into_iter().chain(found.notice.clone()));
        let reply = Hits { notice: notice.text(), ..Hits::about(&found) };
        let hits = found.hits.into_iter().map(|hit| {
            let frontmatter = local.front_matter(&hit.page.id, &hit.page.title, &hit.front_matter);
            let page = FoundPage { filename: file(&hit.page.id), frontmatter };
            LocalHit {
                page,
                section: hit.section,
                snippet: hit.snippet,
                score: rounded(hit.score),
                stale_sources: hit.stale_sources,
            }
        });
        Ok(reply.filled(call, hits.collect(), skip, found.has_more))
    }
}

/// Check the project wiki for broken links, unreadable files, orphans, and stale or oversized
/// pages, errors first. Returns what fits, then a cursor.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct WikiLint {
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for WikiLint {
    const NAME: &str = "wiki_lint";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Findings;

    fn run(self, call: &Call<'_>) -> Result<Findings> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, NO_LIMIT)?);
        let mut report = read::lint(call.wiki()?, Space::TOP)?;
        for issue in &mut report.issues {
            issue.page = PageId::new(file_name(issue.page.as_str()))?;
        }
        Ok(Findings::new(call, report, skip, limit))
    }
}

/// List the project wiki's files, with an index of their titles and summaries. Returns what fits,
/// then a cursor.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct WikiList {
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct FileList {
    pages: Whole<Vec<FileName>>,
    next_cursor: Option<Cursor>,
    index: Index,
}

/// The key is there for an empty wiki too, as null.
#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Index {
    Null,
    Text(String),
}

impl Operation for WikiList {
    const NAME: &str = "wiki_list";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = FileList;

    fn run(self, call: &Call<'_>) -> Result<FileList> {
        let (after, limit) = (self.paging.after()?, call.limit(self.paging.limit, NO_LIMIT)?);
        let entries = call.wiki()?.pages().entries(Space::TOP)?;
        let mut all: Vec<_> = entries.into_iter().map(|page| (file(&page.id), page)).collect();
        all.sort_unstable_by(|(a, _), (b, _)| a.0.cmp(&b.0));
        let rest = &all[all.partition_point(|(file, _)| file.as_str() <= after)..];
        let reply = |count: usize| {
            let (files, pages): (Vec<_>, Vec<_>) = rest[..count].iter().cloned().unzip();
            let next_cursor =
                files.last().filter(|_| count < rest.len()).map(|last| cursor_after(last));
            let index =
                if count == 0 { Index::Null } else { Index::Text(render_index(&pages, all.len())) };
            FileList { pages: Whole(files), next_cursor, index }
        };
        let most = rest.len().min(limit).min(call.room() / LEAST_BYTES_OF_A_PAGE);
        let counts: Vec<usize> = (1..=most).collect();
        let fitting = counts.partition_point(|&count| size(&reply(count)) <= call.room());
        Ok(reply(fitting.max(1).min(rest.len())))
    }
}
