//! The commands that work on a wiki's pages.

use std::process::ExitCode;

use serde_json::json;

use super::input::Text;
use super::render;
use super::session::{Outcome, Session};
use crate::tools::OperationName;

#[derive(Debug, clap::Args)]
pub struct Paging {
    /// The most results to print
    #[arg(short = 'n', long)]
    limit: Option<usize>,
    /// Go on from an earlier result's cursor
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct Labels {
    /// A tag (repeatable, or several with commas)
    #[arg(short, long = "tag", visible_alias = "tags", value_delimiter = ',', value_name = "TAG")]
    tags: Option<Vec<String>>,
    /// architecture, decision, pattern, debugging, environment, session-log, reference or convention
    #[arg(short, long)]
    category: Option<String>,
}

impl Labels {
    fn is_empty(&self) -> bool {
        self.tags.is_none() && self.category.is_none()
    }
}

#[derive(Debug, clap::Args)]
pub struct Expected {
    /// Refuse unless the page or section is still at this version [default: as it is now]
    #[arg(long = "expected-version", value_name = "VERSION")]
    version: Option<String>,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Search for pages; "a phrase" is the only syntax
    #[command(visible_alias = "query")]
    Search {
        /// The words to look for
        #[arg(required_unless_present_any = ["tags", "category"])]
        words: Vec<String>,
        /// Only this folder or XWiki space
        #[arg(long, conflicts_with_all = ["tags", "category"])]
        space: Option<String>,
        #[command(flatten)]
        labels: Labels,
        #[command(flatten)]
        paging: Paging,
    },
    /// List pages
    List {
        /// Only this folder or XWiki space
        #[arg(long)]
        space: Option<String>,
        /// List the deleted pages that can be restored
        #[arg(long)]
        deleted: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print a page, a section or the outline
    Read(Read),
    /// Create a page; never overwrites
    Add {
        /// The new page's title
        title: String,
        #[command(flatten)]
        text: Text,
        /// The folder or XWiki space to put it in
        #[arg(long, conflicts_with_all = ["tags", "category"])]
        space: Option<String>,
        #[command(flatten)]
        labels: Labels,
    },
    /// Create a local page, or add a dated update or metadata to it
    Ingest(Ingest),
    /// Change one section, and print the diff
    Edit(Edit),
    /// Delete a page; `restore` brings it back
    Delete {
        /// A page's id or title
        page: String,
        #[command(flatten)]
        expected: Expected,
    },
    /// List a page's revisions, newest first
    History {
        /// A page's id or title
        page: String,
        #[command(flatten)]
        paging: Paging,
    },
    /// Bring back an old revision, one section of it, or a deleted page
    Restore {
        /// A page's id or title
        page: String,
        /// A revision from `history`
        revision: String,
        /// Restore only this section's body
        #[arg(short, long)]
        section: Option<String>,
        /// Print the diff and write nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        expected: Expected,
    },
    /// Give a page another title or folder, and repair the links to it
    Move {
        /// A page's id or title
        page: String,
        /// Its new title
        new_title: String,
        /// Its new folder; empty is the top [default: where it is]
        #[arg(long)]
        space: Option<String>,
        #[command(flatten)]
        expected: Expected,
    },
    /// Report broken links and other findings; exits with 1 if there are errors
    Lint {
        /// Only this folder
        #[arg(long)]
        space: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Rebuild the local wiki's index.md
    Refresh,
}

#[derive(Debug, clap::Args, serde::Serialize)]
pub struct Read {
    /// A page's id or title
    #[arg(value_name = "PAGE")]
    page_id: String,
    /// Only this section, by anchor or heading
    #[arg(short, long)]
    section: Option<String>,
    /// With its subsections
    #[arg(long)]
    include_subsections: bool,
    /// Only the outline
    #[arg(long = "outline", visible_alias = "outline-only")]
    outline_only: bool,
    /// Only the lines that hold this text
    #[arg(long, allow_hyphen_values = true)]
    find: Option<String>,
    /// The first line, from 1
    #[arg(long)]
    start_line: Option<usize>,
    /// The last line
    #[arg(long)]
    end_line: Option<usize>,
    /// Bytes to skip in the first line
    #[arg(long)]
    offset: Option<usize>,
    /// An old revision
    #[arg(long)]
    revision: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct Ingest {
    /// A title or file name
    title: String,
    #[command(flatten)]
    text: Text,
    #[command(flatten)]
    labels: Labels,
    /// Where the knowledge comes from (repeatable)
    #[arg(long = "source", value_name = "SOURCE")]
    sources: Option<Vec<String>>,
    /// high, medium or low
    #[arg(long)]
    confidence: Option<String>,
    /// Set the metadata instead of merging it; text is then read only where it is given
    #[arg(long)]
    replace_metadata: bool,
}

#[derive(Debug, clap::Args, serde::Serialize)]
pub struct Edit {
    /// A page's id or title
    #[arg(value_name = "PAGE")]
    page_id: String,
    #[command(flatten)]
    #[serde(skip)]
    text: Text,
    /// The section, by anchor or heading; (top) is the text above the first heading
    #[arg(short, long)]
    section: String,
    /// [default: replace, or replace_text with --old-text]
    #[arg(short, long)]
    operation: Option<OperationName>,
    /// Replace only this text, which occurs once in the section
    #[arg(long, visible_alias = "old", allow_hyphen_values = true, value_name = "TEXT")]
    old_text: Option<String>,
    /// The section to move beside
    #[arg(long = "target", value_name = "SECTION")]
    target_anchor: Option<String>,
    /// The new level, for set_level
    #[arg(long)]
    level: Option<usize>,
    /// Work on the subsections too
    #[arg(long)]
    include_subsections: bool,
    /// Allow a replacement that drops much of a long text
    #[arg(long)]
    allow_shrink: bool,
    /// A message for the history
    #[arg(short, long)]
    #[serde(skip)]
    message: Option<String>,
    /// Print the diff and write nothing
    #[arg(long)]
    #[serde(skip)]
    dry_run: bool,
    #[command(flatten)]
    #[serde(skip)]
    expected: Expected,
}

impl Edit {
    fn run(self, session: &Session<'_>) -> Outcome {
        let mut arguments = json!(self);
        arguments["new_text"] =
            json!(self.text.read(self.operation.is_none_or(OperationName::takes_text))?);
        arguments["message"] = json!(self.message.filter(|_| !self.dry_run));
        let tool = if self.dry_run { "preview_edit" } else { "apply_edit" };
        session.show(&session.write(tool, arguments, self.expected.version)?, render::written)
    }
}

impl Command {
    pub fn run(self, session: &Session<'_>) -> Outcome {
        let (tool, arguments, readable): (_, _, fn(&_) -> _) = match self {
            Self::Search { words, space, labels, paging: Paging { limit, cursor } }
                if labels.is_empty() =>
            {
                (
                    "search_pages",
                    json!({"query": words.join(" "), "space": space, "limit": limit, "cursor": cursor}),
                    render::hits,
                )
            }
            Self::Search {
                words,
                labels: Labels { tags, category },
                paging: Paging { limit, cursor },
                ..
            } => {
                session.require_local("tags and categories")?;
                (
                    "wiki_query",
                    json!({"query": words.join(" "), "tags": tags, "category": category, "limit": limit, "cursor": cursor}),
                    render::hits,
                )
            }
            Self::List { space, deleted, paging: Paging { limit, cursor } } => (
                "list_pages",
                json!({"space": space, "deleted": deleted, "limit": limit, "cursor": cursor}),
                render::pages,
            ),
            Self::Read(read) => return session.show_page(&session.call("get_page", json!(read))?),
            Self::Add { title, text, space, labels }
                if labels.is_empty() && (space.is_some() || !session.is_local()) =>
            {
                (
                    "create_page",
                    json!({"title": title, "content": text.require()?, "space": space}),
                    render::created,
                )
            }
            Self::Add { title, text, labels: Labels { tags, category }, .. } => {
                session.require_local("tags and categories")?;
                (
                    "wiki_add",
                    json!({"title": title, "content": text.require()?, "tags": tags, "category": category}),
                    render::created,
                )
            }
            Self::Ingest(Ingest {
                title,
                text,
                labels: Labels { tags, category },
                sources,
                confidence,
                replace_metadata,
            }) => {
                session.require_local("`ingest`")?;
                let arguments = json!({
                    "title": title, "content": text.read(!replace_metadata)?, "tags": tags, "category": category,
                    "sources": sources, "confidence": confidence, "replace_metadata": replace_metadata,
                });
                ("wiki_ingest", arguments, render::ingested)
            }
            Self::Edit(edit) => return edit.run(session),
            Self::Delete { page, expected } => {
                let reply =
                    session.write("delete_page", json!({"page_id": page}), expected.version)?;
                return session.show(&reply, render::deleted);
            }
            Self::History { page, paging: Paging { limit, cursor } } => (
                "page_history",
                json!({"page_id": page, "limit": limit, "cursor": cursor}),
                render::revisions,
            ),
            Self::Restore { page, revision, section, dry_run, expected } => {
                let arguments = json!({"page_id": page, "revision": revision, "section": section, "dry_run": dry_run});
                let reply = session.write("restore_page", arguments, expected.version)?;
                return session.show(&reply, render::written);
            }
            Self::Move { page, new_title, space, expected } => {
                let arguments = json!({"page_id": page, "new_title": new_title, "space": space});
                let reply = session.write("move_page", arguments, expected.version)?;
                return session.show(&reply, render::moved);
            }
            Self::Lint { space, paging: Paging { limit, cursor } } => {
                let report = session.call(
                    "lint_pages",
                    json!({"space": space, "limit": limit, "cursor": cursor}),
                )?;
                session.show(&report, render::findings)?;
                return Ok(if report["stats"]["errorCount"] == 0 {
                    ExitCode::SUCCESS
                } else {
                    ExitCode::FAILURE
                });
            }
            Self::Refresh => {
                session.require_local("an index.md")?;
                session.caller.access.check_writable()?;
                let pages =
                    session.app.wikis.local(&session.app.settings.root).write_index_page()?;
                return session
                    .show(&json!({"refreshed": true, "pages": pages}), render::refreshed);
            }
        };
        session.show(&session.call(tool, arguments)?, readable)
    }
}
