//! The `local` toolset: the seven tools of RCS's `rcs_wiki` server, which name pages by file.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use wikismith_local::{
    CATEGORIES, CONFIDENCES, Ingest, IngestText, Ingested, Labels, file_name, render_index,
};
use wikismith_markup::Syntax;
use wikismith_wiki::{Created, Error, ErrorKind, PageId, Restore, Result, Search, Store};

use super::budget::{merge, size};
use super::edit::{EditOptions, edit_reply};
use super::pages::rounded;
use super::paging::{self, Listing, SEARCH_LIMIT};
use super::read::View;
use super::{Arguments, Call, Effect, Tool, Toolset};

const RECENT_REVISIONS: usize = 5;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::of::<WikiIngest>(),
        Tool::of::<WikiQuery>(),
        Tool::of::<WikiLint>(),
        Tool::of::<WikiAdd>(),
        Tool::of::<WikiList>(),
        Tool::of::<WikiRead>(),
        Tool::of::<WikiDelete>(),
    ]
}

fn files<'a>(ids: impl IntoIterator<Item = &'a PageId>) -> Vec<String> {
    ids.into_iter().map(|id| file_name(id.as_str())).collect()
}

fn created_reply(page: &Created) -> Value {
    let similar = files(page.similar_pages.iter().map(|similar| &similar.id));
    json!({"created": files([&page.id]), "updated": [], "totalAffected": 1, "changed": true, "version": page.version, "similar_pages": similar})
}

/// Store knowledge in the project wiki, or correct it. A new title makes a page; on an existing
/// page, content is appended as a dated update. To correct instead, wiki_read the section and pass
/// section and expected_version: only that section changes. To undo, pass restore_revision.
/// Returns a diff that grows with the change.
#[derive(Deserialize, JsonSchema)]
struct WikiIngest {
    /// A title or file name
    title: String,
    /// Markdown; link with [[Title]]. With section: its new text
    content: Option<String>,
    tags: Option<Vec<String>>,
    #[schemars(extend("enum" = CATEGORIES))]
    category: Option<String>,
    sources: Option<Vec<String>>,
    #[schemars(extend("enum" = CONFIDENCES))]
    confidence: Option<String>,
    /// Set the four above instead of merging them
    #[serde(default)]
    replace_metadata: bool,
    /// Anchor or unique heading to edit
    section: Option<String>,
    /// A read's section_version or version
    expected_version: Option<String>,
    #[serde(flatten)]
    options: EditOptions,
    /// In place of content: a revision to bring back, also of a deleted page
    restore_revision: Option<String>,
    /// For the history
    message: Option<String>,
}

impl WikiIngest {
    fn text(&self, has_labels: bool) -> Result<IngestText<'_>> {
        let (section, content, expected_version) =
            (self.section.as_deref(), self.content.as_deref(), self.expected_version.as_deref());
        let option = self.options.given().next();
        if let Some(revision) = &self.restore_revision {
            if let Some(ignored) =
                content.map(|_| "content").or(option).or(has_labels.then_some("metadata"))
            {
                let hint = "With restore_revision, give only title, expected_version, section and message.";
                return Err(Error::invalid(format!("A restore would ignore `{ignored}`"), hint));
            }
            let message = self.message.as_deref();
            return Ok(IngestText::Restore(Restore {
                revision,
                expected_version,
                section,
                dry_run: false,
                message,
            }));
        }
        match (section, option, content) {
            (Some(section), ..) => self
                .options
                .edit(section, ("content", content), expected_version)
                .map(IngestText::Edit),
            (None, Some(option), _) => Err(Error::invalid(
                format!("`{option}` needs `section`"),
                "Read the section with wiki_read, then pass section and expected_version.",
            )),
            (None, None, Some(content)) => Ok(IngestText::Update(content)),
            (None, None, None) if has_labels => Ok(IngestText::None),
            (None, None, None) => Err(Error::invalid(
                "The argument `content` is missing",
                "Give content, metadata or restore_revision.",
            )),
        }
    }
}

impl Arguments for WikiIngest {
    const NAME: &str = "wiki_ingest";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;

    fn run(mut self, call: &Call<'_>) -> Result<Value> {
        let labels = Labels {
            tags: self.tags.take(),
            sources: self.sources.take(),
            category: self.category.take(),
            confidence: self.confidence.take(),
        };
        let has_labels = labels != Labels::default();
        if self.replace_metadata && !has_labels {
            return Err(Error::invalid(
                "`replace_metadata` has nothing to set",
                "Give tags, sources, category or confidence.",
            ));
        }
        let ingest = Ingest {
            name: &self.title,
            text: self.text(has_labels)?,
            labels,
            replace_metadata: self.replace_metadata,
            expected_version: self.expected_version.as_deref(),
            message: self.message.as_deref(),
        };
        let (wiki, store) = call.local()?;
        Ok(match store.ingest(&wiki, &ingest)? {
            Ingested::Created(page) => created_reply(&page),
            Ingested::Updated(applied) => edit_reply(
                json!({"created": [], "updated": files([&applied.written.page.id]), "totalAffected": 1}),
                *applied,
                true,
            ),
        })
    }
}

/// Search the project wiki; do so before adding to it. Each hit names its best section, ready for
/// wiki_read. Any word may match; "a phrase" is the only syntax. Bounded by limit (10, at most 50)
/// and cursor.
#[derive(Deserialize, JsonSchema)]
struct WikiQuery {
    query: String,
    /// Pages with these rank higher
    #[serde(default)]
    tags: Vec<String>,
    #[schemars(extend("enum" = CATEGORIES))]
    category: Option<String>,
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for WikiQuery {
    const NAME: &str = "wiki_query";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (skip, limit) =
            (paging::skip(self.cursor.as_deref())?, call.limit(self.limit, SEARCH_LIMIT)?);
        let (wiki, store) = call.local()?;
        let found = wiki.search(&Search {
            query: &self.query,
            space: "",
            tags: &self.tags,
            category: self.category.as_deref(),
            skip,
            limit,
        })?;
        let hits = found.hits.iter().map(|hit| {
            let front_matter = store.front_matter(&hit.page.id, &hit.page.title, &hit.front_matter);
            let page = json!({"filename": file_name(hit.page.id.as_str()), "frontmatter": front_matter});
            json!({"page": page, "section": hit.section, "snippet": hit.snippet, "score": rounded(hit.score)})
        });
        let notice = found
            .hits
            .is_empty()
            .then(|| format!("No match in the local wiki at {}.", store.folder().display()));
        let listing =
            Listing { key: "results", items: &hits.collect::<Vec<_>>(), has_more: found.has_more };
        Ok(call.listed(
            listing,
            json!({"pages_searched": found.pages_searched, "notice": notice}),
            |count| (skip + count).to_string(),
        ))
    }
}

/// Check the project wiki for broken links, unreadable files, orphans, and stale or oversized
/// pages, errors first. Returns what fits, then a cursor.
#[derive(Deserialize, JsonSchema)]
struct WikiLint {
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for WikiLint {
    const NAME: &str = "wiki_lint";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (skip, limit) =
            (paging::skip(self.cursor.as_deref())?, call.limit(self.limit, usize::MAX)?);
        let mut report = call.local()?.0.lint("")?;
        report
            .issues
            .iter_mut()
            .for_each(|issue| issue.page = PageId::new(file_name(issue.page.as_str())));
        let listing =
            Listing::first("issues", report.issues.get(skip..).unwrap_or_default(), limit);
        Ok(call.listed(listing, json!({"stats": report.stats}), |count| (skip + count).to_string()))
    }
}

/// Add a new page to the project wiki. Never overwrites; names up to three similar pages.
#[derive(Deserialize, JsonSchema)]
struct WikiAdd {
    title: String,
    /// Markdown; link with [[Title]]
    content: String,
    tags: Option<Vec<String>>,
    #[schemars(extend("enum" = CATEGORIES))]
    category: Option<String>,
}

impl Arguments for WikiAdd {
    const NAME: &str = "wiki_add";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Adds;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (wiki, store) = call.local()?;
        let labels = Labels { tags: self.tags, category: self.category, ..Labels::default() };
        Ok(created_reply(&store.add(&wiki, &self.title, &self.content, &labels)?))
    }
}

/// List the project wiki's files, with an index of their titles and summaries. Returns what fits,
/// then a cursor.
#[derive(Deserialize, JsonSchema)]
struct WikiList {
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for WikiList {
    const NAME: &str = "wiki_list";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (after, limit) =
            (paging::after(self.cursor.as_deref())?, call.limit(self.limit, usize::MAX)?);
        let (wiki, store) = call.local()?;
        let mut all: Vec<_> = store
            .catalog()?
            .index()
            .entries()
            .filter(|page| wiki.sees(&page.id))
            .map(|page| (file_name(&page.id), page.clone()))
            .collect();
        all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let rest = &all[all.partition_point(|(file, _)| file.as_str() <= after)..];
        let reply = |count: usize| {
            let (files, pages): (Vec<_>, Vec<_>) = rest[..count].iter().cloned().unzip();
            let next =
                files.last().filter(|_| count < rest.len()).map(|last| paging::cursor_after(last));
            let mut reply = merge(json!({"pages": files}), json!({"next_cursor": next}));
            reply["index"] = json!((count > 0).then(|| render_index(&pages, all.len())));
            reply
        };
        // A page takes more than 16 bytes, so no more than this many can fit.
        let counts: Vec<usize> = (1..=rest.len().min(limit).min(call.room() / 16)).collect();
        let fitting = counts.partition_point(|&count| size(&reply(count)) <= call.room());
        Ok(reply(fitting.max(1).min(rest.len())))
    }
}

/// Read a page of the project wiki with its outline, version, backlinks and last revisions, or one
/// section of it. Bounded by section, outline_only, find, start_line and end_line; a cut reply says
/// how to go on.
#[derive(Deserialize, JsonSchema)]
struct WikiRead {
    /// A file name or title
    page: String,
    #[serde(flatten)]
    view: View,
}

impl Arguments for WikiRead {
    const NAME: &str = "wiki_read";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (wiki, store) = call.local()?;
        let page = self.view.page(&wiki, &self.page).map_err(|error| match error.kind {
            // This toolset has no other way to find a deleted page's revisions.
            ErrorKind::NotFound => match wiki.history(&self.page, 0, RECENT_REVISIONS) {
                Ok((_, revisions)) => {
                    let hint = "Pass one of `revisions` as `revision` to read it, or to wiki_ingest as restore_revision.".into();
                    Error { hint, ..error }.with("revisions", json!(revisions))
                }
                Err(_) => error,
            },
            _ => error,
        })?;
        // History that cannot be read must not keep a page from being read.
        let revisions = store.history(&page.id, 0, RECENT_REVISIONS);
        let head = json!({
            "filename": file_name(page.id.as_str()),
            "frontmatter": store.front_matter(&page.id, &page.title, &page.text),
            "backlinks": files(&wiki.backlinks(&page.id)?),
            "revisions": revisions.as_deref().unwrap_or_default(),
            "revisions_error": revisions.as_ref().err().map(ToString::to_string),
        });
        self.view.reply(call, &page, Syntax::Markdown.body_start(&page.text), head)
    }
}

/// Delete a page of the project wiki. Returns previous_revision, which wiki_ingest can restore, and
/// the pages whose links break, as far as they fit.
#[derive(Deserialize, JsonSchema)]
struct WikiDelete {
    /// A file name or title
    page: String,
    /// The page's version
    expected_version: Option<String>,
}

impl Arguments for WikiDelete {
    const NAME: &str = "wiki_delete";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (wiki, store) = call.local()?;
        let gone = store.delete(&wiki, &self.page, self.expected_version.as_deref())?;
        let (page, broken_links) = (file_name(gone.id.as_str()), files(&gone.broken_links));
        Ok(
            json!({"deleted": true, "page": page, "previous_revision": gone.previous_revision, "broken_links": broken_links}),
        )
    }
}
