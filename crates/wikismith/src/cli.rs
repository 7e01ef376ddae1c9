//! The command line. A command that works on a wiki is a thin caller of an operation.

mod checks;
mod commands;
mod env_file;
mod input;
mod jobs;
mod manual;
pub mod output;
pub mod render;
mod review;
mod serve;
mod session;
mod token;

use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use wikismith_reply::Budget;
use wikismith_settings::{Flags, Limits, Settings};
use wikismith_tools::{App, json};
use wikismith_wiki::{Error, Result};

use self::output::{print, print_aside};
use self::render::wikis::WikiList;
use self::session::{Format, Session};
use crate::hooks::event::Hook;
use crate::hooks::{self};
use crate::setup::clients::Client;
use crate::setup::given_files::{CA_FILE, GivenFile, with_root};
use crate::setup::{Setup, doctor, sharing, trial};

/// Read, search and edit wikis one section at a time, as an MCP server or from here.
#[derive(Debug, Parser)]
#[command(name = "wikismith", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

// The flags of every command. A doc comment here would take the place of the program's.
#[derive(Debug, Args)]
struct Global {
    /// The wiki, by a name that `wikismith wikis` lists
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
    flags: Flags,
}

#[derive(Debug, Subcommand)]
enum Servers {
    /// Serve MCP on standard input and output, or over HTTP
    Serve(Box<serve::Serve>),
    /// Serve a web page for seeing, approving and undoing changes, and print its address
    Review(review::Review),
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    Servers(Servers),
    #[command(flatten)]
    Pages(Box<commands::Command>),
    #[command(flatten)]
    Checks(checks::Command),
    #[command(flatten)]
    Jobs(jobs::Command),
    /// Register the server, the hooks and the skill with your coding agents
    Setup(Setup),
    /// Add, list or revoke the named tokens of a shared server
    #[command(subcommand)]
    Token(token::Command),
    /// List the wikis that are configured
    Wikis,
    /// Say what is configured, reachable and permitted, and how to fix what is not
    Doctor {
        /// Test one wiki instead: create a page, list, search, edit and restore it, and delete it
        #[arg(long)]
        try_writing: bool,
        /// The folder or XWiki space for that page
        #[arg(long, requires = "try_writing")]
        space: Option<String>,
        #[command(flatten)]
        server: sharing::Flags,
    },
    /// Run a client's lifecycle hook, with the event's JSON on standard input
    Hook {
        hook: Hook,
        /// The client that calls `stop`, since they differ in the answer that they take
        #[arg(long, default_value = "claude")]
        client: Client,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the reference of all MCP tools, in Markdown
    Tools,
    /// Print what is checked and repaired for each site builder, in Markdown
    Flavours,
}

static COMMAND_LINE: LazyLock<clap::Command> = LazyLock::new(Cli::command);
/// The same without any command.
static SETTINGS: LazyLock<clap::Command> =
    LazyLock::new(|| Global::augment_args(clap::Command::new("wikismith")));

pub fn main() -> ExitCode {
    // Its exit code 2 for a usage error would make a client drop the user's prompt.
    let is_hook = || named_command().is_some_and(|named| named.get_name() == "hook");
    let outcome = match parse() {
        Ok(Ok((cli, given))) => {
            let format = cli.global.format();
            return run(cli, &given).unwrap_or_else(|error| fail(&error, format));
        }
        Ok(Err(usage)) => {
            usage.print().map_or(ExitCode::FAILURE, |()| ExitCode::from(usage.exit_code() as u8))
        }
        Err(error) => fail(&error, Format { is_json: false, budget: Budget::UNBOUNDED }),
    };
    if is_hook() { ExitCode::SUCCESS } else { outcome }
}

/// The first of the arguments that is a command's name. It may also be a flag's value.
fn named_command() -> Option<clap::Command> {
    fn among<Group: Subcommand>(word: &str) -> Option<clap::Command> {
        let group = Group::has_subcommand(word)
            .then(|| Group::augment_subcommands(clap::Command::default()))?;
        group.find_subcommand(word).cloned()
    }
    let groups = [
        among::<checks::Command>,
        among::<jobs::Command>,
        among::<commands::Command>,
        among::<Servers>,
        among::<Command>,
    ];
    std::env::args_os().find_map(|word| groups.iter().find_map(|among| among(word.to_str()?)))
}

/// The parser copies every setting into every command, which is a third of a server's start. So
/// it first gets only the command that is named, and all of them for help and for a mistake.
fn arguments() -> clap::error::Result<ArgMatches> {
    let quickly = named_command().and_then(|named| {
        SETTINGS.clone().subcommand(named).subcommand_required(true).try_get_matches().ok()
    });
    quickly.map_or_else(|| Cli::command().try_get_matches(), Ok)
}

/// An `--env-file` can set the twins of other flags, so with one the flags are parsed again.
fn parse() -> Result<clap::error::Result<(Cli, ArgMatches)>> {
    let read = |given: clap::error::Result<ArgMatches>| {
        let given = given?;
        let mut cli = Cli::from_arg_matches(&given)?;
        cli.global.flags.wikis.is_git_first = is_git_first();
        Ok((cli, given))
    };
    let first = read(arguments());
    let named = match &first {
        Ok((cli, _)) => {
            let Flags { env_file, root, .. } = &cli.global.flags;
            env_file.clone().map(|path| (path, root.clone()))
        }
        Err(_) => {
            let given = Cli::command().ignore_errors(true).try_get_matches().ok();
            given.and_then(|mut given| {
                Some((given.remove_one("env_file")?, given.remove_one("root")))
            })
        }
    };
    let mut parsed = match named {
        None => first,
        Some((path, root)) => {
            env_file::load(&with_root(path, root.as_deref())?)?;
            // A command line takes in the environment when it is made, so this needs a new one.
            read(Cli::command().try_get_matches())
        }
    };
    if let Ok((cli, _)) = &mut parsed {
        let Flags { env_file, ca_file, root, .. } = &mut cli.global.flags;
        for file in [env_file, ca_file] {
            *file = file.take().map(|path| with_root(path, root.as_deref())).transpose()?;
        }
    }
    Ok(parsed)
}

/// The parsed flags do not tell which of two came first.
fn is_git_first() -> bool {
    let flag = |word: std::ffi::OsString| Some(word.to_str()?.split('=').next()?.to_owned());
    let first =
        std::env::args_os().filter_map(flag).find(|flag| flag == "--git" || flag == "--folder");
    first.is_some_and(|flag| flag == "--git")
}

impl Global {
    /// A person at a terminal gets a whole result, unless they ask for a budget.
    fn format(&self) -> Format {
        let is_bounded = self.json || self.flags.max_output_bytes.is_some();
        let budget =
            if is_bounded { Budget::of(self.flags.output_bytes()) } else { Budget::UNBOUNDED };
        Format { is_json: self.json, budget }
    }
}

fn fail(error: &Error, format: Format) -> ExitCode {
    let printed = if format.is_json {
        print(&format!("{}\n", wikismith_reply::failure(error, format.budget)))
    } else {
        print_aside(&render::failure::text(error, &COMMAND_LINE))
    };
    // There is nowhere left to report a failure to print this one.
    drop(printed);
    ExitCode::FAILURE
}

/// The flags of `setup` that are meant for the server and the hooks.
fn launch_flags(given: &ArgMatches) -> Vec<String> {
    [Limits::as_words(given), words_for(given, &["config", "folder", "git"])].concat()
}

/// The files that `setup` is to pass on.
fn launch_files(flags: &Flags, given: &ArgMatches) -> Result<Vec<GivenFile>> {
    let file = |id, flag, path: &Path, variables| GivenFile {
        flag,
        path: path.to_owned(),
        is_on_command_line: given.value_source(id) == Some(ValueSource::CommandLine),
        variables,
    };
    let mut files = Vec::new();
    if let Some(path) = &flags.env_file {
        files.push(file("env_file", "--env-file", path, env_file::names(path)?));
    }
    files.extend(flags.ca_file.as_ref().map(|path| file("ca_file", CA_FILE, path, Vec::new())));
    Ok(files)
}

/// The words by which these flags were given on the command line.
fn words_for(given: &ArgMatches, ids: &[&str]) -> Vec<String> {
    let flags = SETTINGS
        .get_arguments()
        .filter_map(|flag| Some((flag.get_id().as_str(), flag.get_long()?)));
    let used = flags.filter(|(id, _)| {
        ids.contains(id) && given.value_source(id) == Some(ValueSource::CommandLine)
    });
    let words = used.flat_map(|(id, long)| {
        given
            .get_raw(id)
            .into_iter()
            .flatten()
            .flat_map(move |value| [format!("--{long}"), value.to_string_lossy().into_owned()])
    });
    words.collect()
}

fn run(cli: Cli, given: &ArgMatches) -> Result<ExitCode> {
    let format = cli.global.format();
    let places = ["root", "config", "folder", "git", "default_wiki", "wiki"];
    render::writes::WHERE.get_or_init(|| words_for(given, &places));
    let whole = Format { budget: Budget::UNBOUNDED, ..format };
    let settings = || {
        let settings = Settings::new(&cli.global.flags)?;
        Ok::<_, Error>(Settings {
            default_wiki: cli.global.wiki.clone().or(settings.default_wiki),
            ..settings
        })
    };
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    match cli.command {
        Command::Setup(setup) => {
            let files = launch_files(&cli.global.flags, given)?;
            whole.print(&setup.run(&settings()?, launch_flags(given), files)?)
        }
        Command::Doctor { try_writing: true, space, .. } => {
            whole.print(&trial::run(settings()?, space)?)
        }
        Command::Doctor { server, .. } => whole.print(&doctor::run(settings()?, &server)?),
        Command::Token(command) => {
            let is_given = |id: &str| given.value_source(id) == Some(ValueSource::CommandLine);
            token::check_flags(is_given)?;
            let settings = settings()?;
            let only_pages =
                if is_given("only_pages") { settings.access.only_pages.patterns() } else { &[] };
            command.run(&settings, only_pages, whole)
        }
        Command::Wikis => {
            let app = App::new(settings()?)?;
            let default = app.wikis.default_name().to_owned();
            whole.print(&WikiList { wikis: app.wikis.describe(&app.settings)?, default })
        }
        Command::Hook { hook, client } => {
            hooks::run(hook, client, cli.global.flags);
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => done(print(&manual::completions(shell, Cli::command()))),
        Command::Man => done(print(&manual::man_page(&COMMAND_LINE)?)),
        Command::Tools => done(print(&json::reference())),
        Command::Flavours => done(print(&wikismith_registry::flavour_reference())),
        Command::Servers(Servers::Serve(serve)) => {
            done(with_app(for_server(settings()?), |app| serve.run(app)))
        }
        Command::Servers(Servers::Review(review)) => {
            done(with_app(for_server(settings()?), |app| review.run(app)))
        }
        Command::Jobs(command) => {
            let mut settings = settings()?;
            let author = settings.author.take_if(|_| command.picks_by_author());
            // The variable says who is at work, and so picks nobody's changes.
            let is_given = given.value_source("author") == Some(ValueSource::CommandLine);
            let author = author.filter(|_| is_given).map(|author| author.to_string());
            with_app(settings, |app| command.run(&Session::new(app, format), author))
        }
        Command::Pages(command) => {
            with_app(settings()?, |app| command.run(&Session::new(app, format)))
        }
        Command::Checks(command) => {
            if matches!(
                command,
                checks::Command::Lint { fix: false, .. } | checks::Command::Affected { .. }
            ) {
                wikismith_wiki::join_shared_pool();
            }
            with_app(settings()?, |app| command.run(&Session::new(app, format)))
        }
    }
}

fn for_server(settings: Settings) -> Settings {
    Settings { is_server: true, ..settings }
}

/// Closes the wikis after `work`, however that ends.
fn with_app<T>(settings: Settings, work: impl FnOnce(&Arc<App>) -> Result<T>) -> Result<T> {
    let app = Arc::new(App::new(settings)?);
    let outcome = work(&app);
    app.close();
    outcome
}
