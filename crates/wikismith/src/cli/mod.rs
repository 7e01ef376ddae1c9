//! The command line. A command that works on a wiki is a thin caller of a tool.

mod env_file;
mod input;
mod pages;
mod render;
mod serve;
mod session;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use wikismith_wiki::Result;

use crate::app::App;
use crate::settings::{Flags, Settings};
use crate::tools::{self, Budget};
use session::{Failure, Session};

/// Read, search and edit wikis one section at a time, as an MCP server or from here.
#[derive(Debug, Parser)]
#[command(name = "wikismith", version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// The wiki: local, xwiki or OWNER/REPO
    #[arg(
        long,
        global = true,
        env = "WIKISMITH_WIKI",
        value_name = "NAME",
        help_heading = "Settings"
    )]
    wiki: Option<String>,

    /// Print the result as the tool's JSON
    #[arg(long, global = true, env = "WIKISMITH_JSON", value_parser = clap::builder::FalseyValueParser::new(), help_heading = "Settings")]
    json: bool,

    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Serve MCP on standard input and output, or over HTTP
    Serve(serve::Serve),
    #[command(flatten)]
    Pages(pages::Command),
    /// Print the reference of all MCP tools, in Markdown
    Tools,
}

pub fn main() -> ExitCode {
    let cli = match load_env_file() {
        Ok(()) => Cli::parse(),
        Err(error) => return render::failure(&Failure::from(error), false),
    };
    let json = cli.json;
    run(cli).unwrap_or_else(|failure| render::failure(&failure, json))
}

/// The file can set the twins of other flags, so it is loaded before those are parsed.
fn load_env_file() -> Result<()> {
    let matches = Cli::command().ignore_errors(true).try_get_matches().ok();
    let Some(path) =
        matches.as_ref().and_then(|matches| matches.get_one::<std::path::PathBuf>("env_file"))
    else {
        return Ok(());
    };
    env_file::load(path)
}

fn run(cli: Cli) -> std::result::Result<ExitCode, Failure> {
    let open = || {
        let settings = Settings::new(&cli.flags)?;
        App::new(Settings {
            default_wiki: cli.wiki.clone().or(settings.default_wiki.clone()),
            ..settings
        })
        .map(Arc::new)
    };
    match cli.command {
        Command::Tools => render::print(&tools::reference()),
        Command::Serve(serve) => {
            let app = open()?;
            let served = serve.run(&app);
            app.close();
            Ok(served.map(|()| ExitCode::SUCCESS)?)
        }
        Command::Pages(command) => {
            let app = open()?;
            let mut caller = app.local_caller("cli");
            if !cli.json && cli.flags.max_output_bytes.is_none() {
                caller.budget = Budget::UNBOUNDED;
            }
            let outcome = command.run(&Session::new(&app, caller, cli.json));
            app.close();
            outcome
        }
    }
}
