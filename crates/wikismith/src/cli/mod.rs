//! The command line. A command that works on a wiki is a thin caller of a tool.

mod env_file;
mod input;
mod manual;
mod pages;
mod render;
mod serve;
mod session;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use wikismith_wiki::Result;

use crate::app::App;
use crate::hooks::{self, Hook};
use crate::settings::{Flags, Settings};
use crate::setup::{Setup, doctor};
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
    /// Register the server, the hooks and the skill with your coding agents
    Setup(Setup),
    /// Say what is configured, reachable and permitted, and how to fix what is not
    Doctor,
    /// Run a client's lifecycle hook, with the event's JSON on standard input
    Hook { hook: Hook },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the reference of all MCP tools, in Markdown
    Tools,
}

pub fn main() -> ExitCode {
    // Its exit code 2 for a usage error would make a client drop the user's prompt.
    let is_hook = || {
        let command = Cli::command();
        let mut words = std::env::args_os().filter_map(|word| command.find_subcommand(word));
        words.next().is_some_and(|named| named.get_name() == "hook")
    };
    let outcome = match parse() {
        Ok(Ok(cli)) => {
            let json = cli.json;
            return run(cli).unwrap_or_else(|failure| render::failure(&failure, json));
        }
        Ok(Err(usage)) => {
            usage.print().map_or(ExitCode::FAILURE, |()| ExitCode::from(usage.exit_code() as u8))
        }
        Err(error) => render::failure(&Failure::from(error), false),
    };
    if is_hook() { ExitCode::SUCCESS } else { outcome }
}

/// An `--env-file` can set the twins of other flags, so with one the flags are parsed again.
fn parse() -> Result<clap::error::Result<Cli>> {
    let first = Cli::try_parse();
    let named = match &first {
        Ok(cli) => cli.flags.env_file.clone(),
        Err(_) => Cli::command()
            .ignore_errors(true)
            .try_get_matches()
            .ok()
            .and_then(|mut found| found.remove_one("env_file")),
    };
    named.map_or(Ok(first), |path| env_file::load(&path).map(|()| Cli::try_parse()))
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
        Command::Setup(setup) => {
            render::report(&setup.run(&Settings::new(&cli.flags)?.root, &cli.flags)?, cli.json)
        }
        Command::Doctor => {
            let named = cli.wiki.as_deref().or(cli.flags.default_wiki.as_deref());
            render::report(&doctor::run(&Settings::new(&cli.flags)?, named)?, cli.json)
        }
        Command::Hook { hook } => {
            hooks::run(hook, cli.flags);
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => render::print(&manual::completions(shell)),
        Command::Man => render::print(&manual::man_page()?),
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
