//! The `pages` toolset: one contract for every kind of wiki.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use wikismith_wiki::{Restore, Result, Search};

use super::budget::merge;
use super::edit::{EditOptions, edit_reply};
use super::paging::{self, LIST_LIMIT, Listing, SEARCH_LIMIT};
use super::read::View;
use super::{Arguments, Call, Effect, Tool, Toolset};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::of::<SearchPages>(),
        Tool::of::<ListPages>(),
        Tool::of::<GetPage>(),
        Tool::of::<PreviewEdit>(),
        Tool::of::<ApplyEdit>(),
        Tool::of::<CreatePage>(),
        Tool::of::<PageHistory>(),
        Tool::of::<RestorePage>(),
        Tool::of::<MovePage>(),
        Tool::of::<DeletePage>(),
        Tool::of::<LintPages>(),
    ]
}

/// Three decimals say all that a score can.
pub(super) fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1_000.0).round() / 1_000.0
}

/// Search a wiki. Each hit names its best section, ready for get_page. Any word may match;
/// "a phrase" is the only syntax. Bounded by limit (10, at most 50) and cursor.
#[derive(Deserialize, JsonSchema)]
struct SearchPages {
    query: String,
    /// Only this folder or XWiki space, and those below it
    #[serde(default)]
    space: String,
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for SearchPages {
    const NAME: &str = "search_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (skip, limit) =
            (paging::skip(self.cursor.as_deref())?, call.limit(self.limit, SEARCH_LIMIT)?);
        let found = call.wiki()?.search(&Search {
            query: &self.query,
            space: &self.space,
            skip,
            limit,
            ..Search::default()
        })?;
        let hits = found.hits.iter().map(|hit| {
            json!({"page_id": hit.page.id, "title": hit.page.title, "section": hit.section, "snippet": hit.snippet, "score": rounded(hit.score)})
        });
        let listing =
            Listing { key: "results", items: &hits.collect::<Vec<_>>(), has_more: found.has_more };
        Ok(call.listed(listing, json!({"pages_searched": found.pages_searched}), |count| {
            (skip + count).to_string()
        }))
    }
}

/// List a wiki's pages by id. Bounded by limit (30, at most 50) and cursor.
#[derive(Deserialize, JsonSchema)]
struct ListPages {
    /// Only this folder or XWiki space, and those below it
    #[serde(default)]
    space: String,
    /// List the deleted pages that can be restored
    #[serde(default)]
    deleted: bool,
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for ListPages {
    const NAME: &str = "list_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (after, limit) =
            (paging::after(self.cursor.as_deref())?, call.limit(self.limit, LIST_LIMIT)?);
        let all = call.wiki()?.list(&self.space, self.deleted)?;
        let rest = &all[all.partition_point(|page| page.id.as_str() <= after)..];
        let cursor = |count: usize| paging::cursor_after(rest[count - 1].id.as_str());
        Ok(call.listed(
            Listing::first("pages", rest, limit),
            json!({"total_count": all.len()}),
            cursor,
        ))
    }
}

/// Read a page's source with its outline and version, or one section of it. To change a page, read
/// only the section (or find the text) and pass the version on to apply_edit. Bounded by section,
/// outline_only, find, start_line and end_line; a cut reply says how to go on.
#[derive(Deserialize, JsonSchema)]
struct GetPage {
    /// An id, or a unique title
    page_id: String,
    #[serde(flatten)]
    view: View,
}

impl Arguments for GetPage {
    const NAME: &str = "get_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let page = self.view.page(&call.wiki()?, &self.page_id)?;
        self.view.reply(
            call,
            &page,
            0,
            json!({"page_id": page.id, "title": page.title, "syntax": page.syntax_name}),
        )
    }
}

#[derive(Deserialize, JsonSchema)]
struct SectionEdit {
    page_id: String,
    /// An anchor from the outline, a unique heading, or (top)
    section_anchor: String,
    /// In the page's own syntax, without the section's heading
    new_text: Option<String>,
    #[serde(flatten)]
    options: EditOptions,
}

impl SectionEdit {
    fn edit<'a>(&'a self, expected_version: Option<&'a str>) -> Result<wikismith_wiki::Edit<'a>> {
        self.options.edit(
            &self.section_anchor,
            ("new_text", self.new_text.as_deref()),
            expected_version,
        )
    }
}

/// Show the diff that apply_edit would make with the same arguments. Writes nothing. The diff
/// grows with the change, and long lines are clipped.
#[derive(Deserialize, JsonSchema)]
struct PreviewEdit {
    #[serde(flatten)]
    edit: SectionEdit,
    expected_version: Option<String>,
}

impl Arguments for PreviewEdit {
    const NAME: &str = "preview_edit";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let applied = call
            .wiki()?
            .preview_edit(&self.edit.page_id, &self.edit.edit(self.expected_version.as_deref())?)?;
        Ok(edit_reply(json!({"page_id": applied.written.page.id}), applied, false))
    }
}

/// Change one section and no other byte. Prefer old_text with new_text for a small fix. The result
/// is checked before it is saved; a stale version writes nothing and returns the current text.
/// Returns a diff that grows with the change, and previous_revision for restore_page.
#[derive(Deserialize, JsonSchema)]
struct ApplyEdit {
    #[serde(flatten)]
    edit: SectionEdit,
    /// A read's section_version (edits to other sections are then no conflict) or version
    expected_version: String,
    /// For the history
    message: Option<String>,
}

impl Arguments for ApplyEdit {
    const NAME: &str = "apply_edit";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let edit = self.edit.edit(Some(&self.expected_version))?;
        let applied =
            call.wiki()?.apply_edit(&self.edit.page_id, &edit, self.message.as_deref())?;
        Ok(edit_reply(json!({"page_id": applied.written.page.id}), applied, true))
    }
}

/// Create a page. Never overwrites. Search first; the reply names up to three similar pages.
#[derive(Deserialize, JsonSchema)]
struct CreatePage {
    title: String,
    /// In the wiki's own syntax
    content: String,
    /// A folder or XWiki space
    #[serde(default)]
    space: String,
    /// For the history
    message: Option<String>,
}

impl Arguments for CreatePage {
    const NAME: &str = "create_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Adds;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let page = call.wiki()?.create(
            &self.title,
            &self.space,
            &self.content,
            self.message.as_deref(),
        )?;
        Ok(
            json!({"page_id": page.id, "version": page.version, "similar_pages": page.similar_pages, "notice": page.notice}),
        )
    }
}

/// List a page's revisions, newest first, across moves and for a deleted page too. Bounded by
/// limit (30, at most 50) and cursor.
#[derive(Deserialize, JsonSchema)]
struct PageHistory {
    page_id: String,
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for PageHistory {
    const NAME: &str = "page_history";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (skip, limit) =
            (paging::skip(self.cursor.as_deref())?, call.limit(self.limit, LIST_LIMIT)?);
        let (id, revisions) = call.wiki()?.history(&self.page_id, skip, limit.saturating_add(1))?;
        Ok(call.listed(
            Listing::first("revisions", &revisions, limit),
            json!({"page_id": id}),
            |count| (skip + count).to_string(),
        ))
    }
}

/// Undo: save an old revision, or one section of it, as a new revision. Also brings back a deleted
/// page. Returns a diff that grows with the change.
#[derive(Deserialize, JsonSchema)]
struct RestorePage {
    page_id: String,
    /// From page_history, or a write's previous_revision
    revision: String,
    /// Required unless the page is deleted
    expected_version: Option<String>,
    /// Restore only this section's body
    section_anchor: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

impl Arguments for RestorePage {
    const NAME: &str = "restore_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (expected_version, section) =
            (self.expected_version.as_deref(), self.section_anchor.as_deref());
        let restore = Restore {
            revision: &self.revision,
            expected_version,
            section,
            dry_run: self.dry_run,
            message: None,
        };
        let applied = call.wiki()?.restore(&self.page_id, &restore)?;
        Ok(edit_reply(json!({"page_id": applied.written.page.id}), applied, !self.dry_run))
    }
}

/// Give a page another title or space, and repair the links to it. If it is interrupted, the same
/// call finishes it. Returns the pages repaired, as far as they fit, and their count.
#[derive(Deserialize, JsonSchema)]
struct MovePage {
    page_id: String,
    new_title: String,
    /// The page's version
    expected_version: String,
    /// Default: where it is. Empty is the top
    space: Option<String>,
}

impl Arguments for MovePage {
    const NAME: &str = "move_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let moved = call.wiki()?.move_page(
            &self.page_id,
            &self.new_title,
            self.space.as_deref(),
            &self.expected_version,
        )?;
        let links = json!({"links_repaired_count": moved.links_repaired.len(), "links_repaired": moved.links_repaired});
        Ok(merge(
            json!({"page_id": moved.id, "version": moved.version, "notice": moved.notice}),
            links,
        ))
    }
}

/// Delete a page. Returns previous_revision for restore_page, and the pages whose links break, as
/// far as they fit; lint_pages lists them all.
#[derive(Deserialize, JsonSchema)]
struct DeletePage {
    page_id: String,
    /// The page's version
    expected_version: String,
}

impl Arguments for DeletePage {
    const NAME: &str = "delete_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let gone = call.wiki()?.delete(&self.page_id, Some(&self.expected_version), None)?;
        let links = json!({"broken_links": gone.broken_links, "notice": gone.notice});
        Ok(merge(
            json!({"page_id": gone.id, "deleted": true, "previous_revision": gone.previous_revision}),
            links,
        ))
    }
}

/// Report broken links, unreadable files, orphans, and stale or oversized pages, errors first.
/// Bounded by limit (30, at most 50) and cursor.
#[derive(Deserialize, JsonSchema)]
struct LintPages {
    /// Only this folder and those below it
    #[serde(default)]
    space: String,
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Arguments for LintPages {
    const NAME: &str = "lint_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let (skip, limit) =
            (paging::skip(self.cursor.as_deref())?, call.limit(self.limit, LIST_LIMIT)?);
        let report = call.wiki()?.lint(&self.space)?;
        let listing =
            Listing::first("issues", report.issues.get(skip..).unwrap_or_default(), limit);
        Ok(call.listed(listing, json!({"stats": report.stats}), |count| (skip + count).to_string()))
    }
}
