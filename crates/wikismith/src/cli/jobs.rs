//! The commands that span pages: finding, replacing, and seeing, undoing and approving changes.

use std::path::PathBuf;
use std::process::ExitCode;

use wikismith_tools::approval::{Approve, Reject};
use wikismith_tools::json;
use wikismith_tools::pages::{
    EditPages, GetDiff, GrepPages, ListChanges, ListProposals, ReplaceInPages, UndoChanges,
};
use wikismith_wiki::{ChangeId, Error, ExpectedVersion, Result, read};

use super::input::Text;
use super::session::Session;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print the lines that hold a text, in all pages
    Grep(GrepPages),
    /// Replace a text in all pages; prints the plan, unless that is confirmed
    Replace {
        #[command(flatten)]
        request: ReplaceInPages,
        /// Make the replacements without showing the plan first
        #[arg(short, long, conflicts_with_all = ["expected_version", "dry_run"])]
        yes: bool,
        /// Only print the plan, as is the default
        #[arg(long, conflicts_with = "expected_version")]
        dry_run: bool,
    },
    /// Make a JSON list of edits as one change; each has the arguments of apply_edit
    Apply {
        /// The file with the list; `-`, or none, reads standard input
        #[arg(value_name = "FILE")]
        list: Option<PathBuf>,

        /// Print the diff and write nothing
        #[arg(long)]
        dry_run: bool,
        /// For the history
        #[arg(short, long)]
        message: Option<String>,
    },
    /// List the wiki's changes, newest first; --author picks one author's
    Log(ListChanges),
    /// Print the diff of a change, or between two revisions of a page
    Diff(GetDiff),
    /// Take changes back, as one new change
    #[command(mut_arg("changes", |changes| changes.required_unless_present("since")))]
    Undo {
        #[command(flatten)]
        request: UndoChanges,
        /// Undo all changes since this date or span, such as 2h; --author picks one author's
        #[arg(long, value_name = "WHEN", conflicts_with = "changes")]
        since: Option<String>,
    },
    /// List the writes that wait for approval; `diff ID` shows one
    Proposals(ListProposals),
    /// Save a proposal's diff
    Approve(Approve),
    /// Turn a proposal down
    Reject(Reject),
}

impl Command {
    /// Whether `--author` says whose changes are meant, and not who makes one.
    pub fn picks_by_author(&self) -> bool {
        matches!(self, Self::Log(_) | Self::Undo { since: Some(_), .. })
    }

    pub fn run(self, session: &Session<'_>, author: Option<String>) -> Result<ExitCode> {
        match self {
            Self::Grep(request) => session.run(request),
            Self::Replace { request, yes: false, .. } => session.run(request),
            Self::Replace { request, .. } => {
                let expected_version =
                    session.ask(request.clone())?.shared.version.map(|version| version.to_string());
                session.run(ReplaceInPages { expected_version, ..request })
            }
            Self::Apply { list, dry_run, message } => {
                let mut edits = json::edits_in(&Text::in_file(list).require()?)?;
                for edit in &mut edits {
                    edit.expected_version.get_or_insert(ExpectedVersion::Latest);
                }
                session.run(EditPages { edits, dry_run, cursor: None, message })
            }
            Self::Log(request) => session.run(ListChanges { author, ..request }),
            Self::Diff(request) => session.run(request),
            Self::Proposals(request) => session.run(request),
            Self::Approve(request) => session.run(request),
            Self::Reject(request) => session.run(request),
            Self::Undo { request, since: None } => session.run(request),
            Self::Undo { request, since } => session
                .run(UndoChanges { changes: still_in_force(session, since, author)?, ..request }),
        }
    }
}

/// The author's changes since then, but for those that someone else has undone.
fn still_in_force(
    session: &Session<'_>,
    since: Option<String>,
    author: Option<String>,
) -> Result<Vec<String>> {
    let own = session.ask(ListChanges { since, author, ..ListChanges::default() })?.saved();
    let ids: Vec<ChangeId> = own.into_iter().map(|row| row.summary.change).collect();
    let changes = session.look(|wiki| read::selected_changes(wiki, &ids))?.into_iter();
    let in_force = changes.filter(|one| one.undone_by.is_none());
    let ids: Vec<String> = in_force.map(|one| one.change.to_string()).collect();
    if ids.is_empty() {
        let message = "No change in that time is left to undo";
        return Err(Error::invalid(
            message,
            "Run `wikismith log` to see the changes and their times.",
        ));
    }
    Ok(ids)
}
