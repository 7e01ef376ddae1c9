//! The commands that check a wiki, and can guard a CI.

use std::path::Path;
use std::process::ExitCode;

use wikismith_tools::pages::{FixLinks, LintPages, ListAffected};
use wikismith_wiki::Result;

use super::input::from_here;
use super::output::print;
use super::render::affected::{Affected, not_compared};
use super::render::findings::{FindingsFormat, Formatted};
use super::session::Session;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Report broken links and other findings; exits with 1 if there are errors
    Lint {
        #[command(flatten)]
        request: LintPages,
        #[arg(long, value_enum, default_value_t, help = "How to print the findings")]
        format: FindingsFormat,
        /// Repair the links that have exactly one evident target, and print the diff
        #[arg(long)]
        fix: bool,
        /// With --fix: print the diff and write nothing
        #[arg(long, requires = "fix")]
        dry_run: bool,
    },
    /// List the sections that a change to the code may have made untrue
    Affected {
        #[command(flatten)]
        request: ListAffected,
        #[arg(long, value_enum, default_value_t, help = "How to print the sections")]
        format: FindingsFormat,
        /// Exit with 1 if a likely section has not been edited
        #[arg(long)]
        check: bool,
    },
}

impl Command {
    pub fn run(self, session: &Session<'_>) -> Result<ExitCode> {
        match self {
            Self::Lint { request, format, fix, dry_run } => {
                if fix {
                    let (space, filter) = (request.space.clone(), request.filter.clone());
                    let outcome = session.run(FixLinks { space, filter, only: None, dry_run })?;
                    if dry_run || session.prints_json() {
                        return Ok(outcome);
                    }
                }
                session.run_as(request, |findings| Formatted { findings, format })
            }
            Self::Affected { request, format, check } => {
                let paths = request
                    .paths
                    .iter()
                    .map(|path| from_here(Path::new(path)))
                    .collect::<Result<_>>()?;
                let outcome = session.run_as(ListAffected { paths, ..request }, |list| Affected {
                    list,
                    format,
                    check,
                });
                let only_annotates =
                    format == FindingsFormat::Github && !check && !session.prints_json();
                match outcome {
                    Err(error) if only_annotates => {
                        print(&not_compared(&error)).map(|()| ExitCode::SUCCESS)
                    }
                    outcome => outcome,
                }
            }
        }
    }
}
