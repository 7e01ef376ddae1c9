//! The flags that every command takes, and the checked settings made from them. A flag's one
//! definition here also gives its variable, and the entry that `setup` writes for it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::FalseyValueParser;
use clap::parser::ValueSource;
use wikismith_remote::CaFile;
use wikismith_wiki::{Access, Author, Error, Result};

use crate::config::{Config, PROJECT_FILE, WikiFlags};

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

#[derive(Debug, Clone)]
pub struct Settings {
    /// The project's folder, as a canonical path.
    pub root: PathBuf,
    pub default_wiki: Option<String>,
    pub config: Config,
    /// What `--author` says.
    pub author: Option<Author>,
    pub access: Access,
    pub require_approval: bool,
    pub max_output_bytes: usize,
    pub audit_log: Option<PathBuf>,
    /// How long a write to a folder waits for its lock.
    pub lock_wait: Duration,
    /// Whether this process is a client's hook, which alone may write the hooks' own pages.
    pub is_hook: bool,
    pub ca_file: Option<PathBuf>,
    pub xwiki: XWikiFlags,
}

impl Settings {
    pub fn new(flags: &Flags) -> Result<Self> {
        let root = match &flags.root {
            Some(root) => existing_folder("--root", root)?,
            None => find_root(&existing_folder("The current folder", ".".as_ref())?).to_owned(),
        };
        let patterns: Vec<String> =
            flags.limits.only_pages.iter().flat_map(|list| split_patterns(list)).collect();
        Ok(Self {
            config: Config::load(&flags.wikis, &root)?,
            author: flags.author.as_deref().map(Author::new).transpose()?,
            root,
            default_wiki: flags.default_wiki.clone(),
            access: Access::new(flags.limits.read_only, &patterns)?,
            require_approval: flags.limits.require_approval,
            max_output_bytes: flags.output_bytes(),
            audit_log: flags.limits.audit_log.clone(),
            lock_wait: wikismith_folder::Options::default().lock_wait,
            is_hook: false,
            ca_file: flags.ca_file.clone(),
            xwiki: flags.xwiki.clone(),
        })
    }

    /// Only a remote wiki reads the file, so that a fault in it stops no other.
    pub(crate) fn read_ca_file(&self) -> Result<Option<CaFile>> {
        self.ca_file.as_deref().map(CaFile::read).transpose()
    }
    pub(crate) fn folder_options(&self) -> wikismith_folder::Options {
        wikismith_folder::Options {
            lock_wait: self.lock_wait,
            creates_state: !self.access.read_only,
        }
    }

    /// Who makes the changes that come in through `program`, such as `cli` or an MCP client.
    pub fn author_through(&self, program: &str) -> Author {
        let name = user().map_or_else(|| program.to_owned(), |user| format!("{program} ({user})"));
        self.author.clone().or_else(|| Author::new(&name).ok()).unwrap_or_default()
    }
}

/// The nearest folder upward that is a project, or else `start`.
pub fn find_root(start: &Path) -> &Path {
    let is_root =
        |folder: &&Path| folder.join(PROJECT_FILE).is_file() || wikismith_rcs::is_project(folder);
    start.ancestors().find(is_root).unwrap_or(start)
}

/// Who started this process.
pub fn user() -> Option<Author> {
    ["USER", "USERNAME"].into_iter().find_map(|name| Author::new(&variable(name)?).ok())
}

/// A setting that has no flag. A blank one is unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Wikismith's own folder in the user's cache.
pub fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = chosen.filter(|folder| folder.is_absolute()).or_else(dirs::cache_dir);
    let missing = || Error::invalid("This user has no cache folder", "Set XDG_CACHE_HOME.");
    Ok(cache.ok_or_else(missing)?.join("wikismith"))
}

/// Wikismith's own folder for what it keeps for this user, and cannot make again.
pub fn state_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let state = chosen
        .filter(|folder| folder.is_absolute())
        .or_else(dirs::state_dir)
        .or_else(dirs::data_local_dir);
    let missing = || Error::invalid("This user has no state folder", "Set XDG_STATE_HOME.");
    Ok(state.ok_or_else(missing)?.join("wikismith"))
}

/// A mistyped folder must not pass for a project with an empty wiki.
pub fn existing_folder(what: &str, path: &Path) -> Result<PathBuf> {
    let found = path.canonicalize().and_then(|real| {
        if real.is_dir() { Ok(real) } else { Err(std::io::ErrorKind::NotADirectory.into()) }
    });
    found.map_err(|cause| {
        Error::invalid(
            format!("{what} {path:?} is not a folder: {cause}"),
            "Name the project's folder, which must exist.",
        )
    })
}

/// One variable has to hold several patterns. A comma inside `{a,b}` belongs to the glob.
fn split_patterns(list: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |c| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::to_owned).collect()
}
