//! The flags that every command takes. A flag's one
//! definition here also gives its variable, and the entry that `setup` writes for it.

use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use clap::parser::ValueSource;

use crate::config::WikiFlags;

const DEFAULT_OUTPUT_BYTES: usize = 30_000;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// The project's folder [default: the nearest one upward with a wiki, a wikismith.toml or a git root]
    #[arg(long, global = true, env = "WIKISMITH_ROOT", value_name = "DIR")]
    pub root: Option<PathBuf>,

    /// The wiki to use where none is named [default: the first --folder, a config's default, xwiki where configured, else local]
    #[arg(long, global = true, env = "WIKISMITH_DEFAULT_WIKI", value_name = "NAME")]
    pub default_wiki: Option<String>,

    #[command(flatten)]
    pub wikis: WikiFlags,

    /// The author of changes in history [default: the client's name, with the user]
    #[arg(long, global = true, env = "WIKISMITH_AUTHOR", value_name = "NAME")]
    pub author: Option<String>,

    #[command(flatten)]
    pub limits: Limits,

    /// The most bytes of JSON in one reply [default: 30000]
    #[arg(long, global = true, env = "WIKISMITH_MAX_OUTPUT_BYTES", value_name = "N", value_parser = clap::value_parser!(u32).range(1_000..))]
    pub max_output_bytes: Option<u32>,

    /// Load settings from this .env file; none is ever loaded unasked
    #[arg(long, global = true, env = "WIKISMITH_ENV_FILE", value_name = "PATH")]
    pub env_file: Option<PathBuf>,

    /// Trust the certificates in this PEM file, in place of the system's
    #[arg(long, global = true, env = "WIKISMITH_CA_FILE", value_name = "PATH")]
    pub ca_file: Option<PathBuf>,

    /// The file of a shared server's named tokens [default: this project's, in your state folder]
    #[arg(long, global = true, env = "WIKISMITH_TOKENS", value_name = "FILE")]
    pub tokens: Option<PathBuf>,

    #[command(flatten)]
    pub xwiki: XWikiFlags,
}

impl Flags {
    pub fn output_bytes(&self) -> usize {
        self.max_output_bytes.map_or(DEFAULT_OUTPUT_BYTES, |bytes| bytes as usize)
    }
}

/// The flags that limit an agent. Given to `setup`, they are meant for what it sets up.
#[derive(Debug, Clone, clap::Args)]
pub struct Limits {
    /// Hide and refuse everything that writes
    #[arg(long, global = true, env = "WIKISMITH_READ_ONLY", value_parser = FalseyValueParser::new())]
    pub read_only: bool,

    /// Allow only the pages that match this glob over WIKI:PAGE_ID (repeatable)
    #[arg(long, global = true, env = "WIKISMITH_ONLY_PAGES", value_name = "PATTERN")]
    pub only_pages: Vec<String>,

    /// Keep each write as a proposal, for a person to approve
    #[arg(long, global = true, env = "WIKISMITH_REQUIRE_APPROVAL", value_parser = FalseyValueParser::new())]
    pub require_approval: bool,

    /// Append a line of JSON to this file for each attempt to write
    #[arg(long, global = true, env = "WIKISMITH_AUDIT_LOG", value_name = "FILE")]
    pub audit_log: Option<PathBuf>,
}

impl Limits {
    /// The words that set these flags as they were given to this process.
    pub fn as_words(given: &clap::ArgMatches) -> Vec<String> {
        let definition = <Self as clap::Args>::augment_args(clap::Command::new("limits"));
        let mut words = Vec::new();
        for argument in definition.get_arguments() {
            let (id, flag) = (argument.get_id().as_str(), argument.get_long().unwrap_or_default());
            if given.value_source(id).is_none_or(|source| source == ValueSource::DefaultValue) {
                continue;
            } else if !argument.get_action().takes_values() {
                words.extend(given.get_flag(id).then(|| format!("--{flag}")));
                continue;
            }
            for value in given.get_raw(id).into_iter().flatten() {
                words.extend([format!("--{flag}"), value.to_string_lossy().into_owned()]);
            }
        }
        words
    }
}

#[derive(Debug, Clone, clap::Args)]
pub struct XWikiFlags {
    /// Let edits add or change XWiki script macros, which run with the service account's rights
    #[arg(long, global = true, env = "WIKISMITH_ALLOW_SCRIPTS", value_parser = FalseyValueParser::new())]
    pub allow_scripts: bool,

    /// Let edits change the other text of XWiki pages that have scripts, which then run with the
    /// service account's rights
    #[arg(long, global = true, env = "WIKISMITH_ALLOW_SCRIPT_PAGES", value_parser = FalseyValueParser::new())]
    pub allow_script_pages: bool,

    /// Save XWiki edits as major versions, since minor ones may notify no watcher
    #[arg(long, global = true, env = "WIKISMITH_XWIKI_MAJOR_VERSIONS", value_parser = FalseyValueParser::new())]
    pub xwiki_major_versions: bool,

    /// How long one request to XWiki may take
    #[arg(
        long,
        global = true,
        env = "WIKISMITH_XWIKI_TIMEOUT",
        value_name = "SECONDS",
        default_value_t = 15,
        value_parser = clap::value_parser!(u64).range(1..=600)
    )]
    pub xwiki_timeout: u64,
}
