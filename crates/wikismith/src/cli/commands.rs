//! The commands that work on a wiki's pages. Each takes its flags from its tool's request, and
//! adds only what a terminal has: text from a file or a pipe, and "as it is now" for a version.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::ArgPredicate;
use wikismith_rcs::{Topic, TopicFilter};
use wikismith_tools::edit::OperationName;
use wikismith_tools::files::{AddAttachment, ImportPage, ListAttachments};
use wikismith_tools::local::{Refresh, WikiAdd, WikiIngest, WikiQuery};
use wikismith_tools::pages::{
    AdoptHistory, ApplyEdit, CreatePage, DeletePage, ExportHistory, GetPage, ListPages, MovePage,
    PageHistory, PreviewEdit, RestorePage, SearchPages,
};
use wikismith_wiki::{ExpectedVersion, Result};

use super::input::{Text, from_here};
use super::render::jobs::Adopted;
use super::render::reading::Backlinks;
use super::session::Session;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Search for pages; "a phrase" and word* are the only syntax
    #[command(
        visible_alias = "query",
        mut_arg("space", not_with_topic),
        mut_arg("sort", not_with_topic)
    )]
    #[command(mut_arg("conditions", not_with_topic), mut_arg("updated_since", not_with_topic))]
    Search {
        /// The words to look for
        #[arg(required_unless_present_any = ["tags", "category", "conditions", "updated_since"])]
        words: Vec<String>,
        #[command(flatten)]
        request: SearchPages,
        #[command(flatten)]
        topic: TopicFilter,
    },
    /// List pages
    List(ListPages),
    /// Print a page, a section or the outline
    Read(GetPage),
    /// Create a page; never overwrites
    #[command(mut_arg("space", not_with_topic), mut_arg("page_id", not_with_topic))]
    Add {
        #[command(flatten)]
        request: CreatePage,
        #[command(flatten)]
        text: Text,
        #[command(flatten)]
        topic: Topic,
    },
    /// Create a local page, or add a dated update or metadata to it
    Ingest {
        #[command(flatten)]
        request: WikiIngest,
        #[command(flatten)]
        text: Text,
    },
    /// Change one section, and print the diff
    Edit {
        #[command(flatten)]
        request: ApplyEdit,
        #[command(flatten)]
        text: Text,
        /// Print the diff and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Delete a page; `undo` brings it back
    Delete(DeletePage),
    /// List a page's revisions, newest first
    #[command(mut_arg("page_id", |page| page.required(false).required_unless_present_any(["export", "adopt"]).default_value_ifs([("export", ArgPredicate::IsPresent, ""), ("adopt", ArgPredicate::IsPresent, "")])))]
    History {
        #[command(flatten)]
        request: PageHistory,
        /// Write each revision of the page, or of all pages, as a plain file in this folder
        #[arg(long, value_name = "DIR")]
        export: Option<PathBuf>,
        /// Take over the history that this folder wiki had under its old path
        #[arg(long, value_name = "OLD", conflicts_with_all = ["export", "page_id"])]
        adopt: Option<PathBuf>,
    },
    /// Bring back an old revision, one section of it, or a deleted page
    Restore(RestorePage),
    /// Give a page another title or folder, and repair the links to it
    Move(MovePage),
    /// Attach a file to a page and print the markup that shows it, or list the page's files
    Attach {
        /// The page's id or title
        page: String,
        /// A file in the project
        file: Option<PathBuf>,
        /// The attachment's name [default: the file's own]
        #[arg(long, requires = "file")]
        name: Option<String>,
    },
    /// Make a page of a document, or copy pages from another wiki
    Import(ImportPage),
    /// Rebuild the local wiki's index.md
    Refresh,
}

/// The tools that take tags and a category know no spaces, paths or filters.
fn not_with_topic(flag: clap::Arg) -> clap::Arg {
    flag.conflicts_with_all(["tags", "category"])
}

fn or_latest(given: Option<ExpectedVersion>) -> Option<ExpectedVersion> {
    given.or(Some(ExpectedVersion::Latest))
}

impl Command {
    pub fn run(self, session: &Session<'_>) -> Result<ExitCode> {
        match self {
            Self::Search { words, request, topic } if topic == TopicFilter::default() => {
                session.run(SearchPages { query: words.join(" "), ..request })
            }
            Self::Search { words, request, topic } => {
                session.require_local("tags and categories")?;
                session.run(WikiQuery { query: words.join(" "), topic, paging: request.paging })
            }
            Self::List(request) => session.run(request),
            Self::Read(request) if request.backlinks => session.run_as(request, Backlinks),
            Self::Read(request) => session.run(request),
            Self::Add { request, text, topic } => {
                if topic == Topic::default()
                    && (request.space.is_some() || request.page_id.is_some() || !session.is_local())
                {
                    return session.run(CreatePage { content: text.require()?, ..request });
                }
                session.require_local("tags and categories")?;
                session.run(WikiAdd { title: request.title, content: text.require()?, topic })
            }
            Self::Ingest { request, text } => {
                session.require_local("`ingest`")?;
                session
                    .run(WikiIngest { content: text.read(!request.replace_metadata)?, ..request })
            }
            Self::Edit {
                request: ApplyEdit { mut edit, expected_version, message },
                text,
                dry_run,
            } => {
                edit.new_text =
                    text.read(edit.options.operation.is_none_or(OperationName::takes_text))?;
                if dry_run {
                    return session.run(PreviewEdit { edit, expected_version, cursor: None });
                }
                session.run(ApplyEdit {
                    edit,
                    expected_version: or_latest(expected_version),
                    message,
                })
            }
            Self::Delete(request) => session.run(DeletePage {
                expected_version: or_latest(request.expected_version),
                ..request
            }),
            Self::History { adopt: Some(old), .. } => {
                session.run_as(AdoptHistory { old }, |()| Adopted { adopted: true })
            }
            Self::History { request, export: Some(folder), .. } => session.run(ExportHistory {
                page_id: Some(request.page_id).filter(|page| !page.is_empty()),
                folder,
            }),
            Self::History { request, .. } => session.run(request),
            Self::Restore(request) => session.run(RestorePage {
                expected_version: or_latest(request.expected_version),
                ..request
            }),
            Self::Move(request) => session
                .run(MovePage { expected_version: or_latest(request.expected_version), ..request }),
            Self::Attach { page, file: None, .. } => {
                session.run(ListAttachments { page_id: page, ..ListAttachments::default() })
            }
            Self::Attach { page, file: Some(file), name } => session.run(AddAttachment {
                page_id: page,
                file: Some(from_here(&file)?),
                content_base64: None,
                name,
            }),
            Self::Import(request) => {
                let file =
                    request.file.as_deref().map(|file| from_here(Path::new(file))).transpose()?;
                session.run(ImportPage { file, ..request })
            }
            Self::Refresh => {
                session.require_local("an index.md")?;
                session.run(Refresh)
            }
        }
    }
}
