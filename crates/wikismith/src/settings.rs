//! The flags that every command takes, and the checked settings made from them.

use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use wikismith_wiki::{Access, Error, Result};

pub const DEFAULT_OUTPUT_BYTES: usize = 30_000;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// The project's folder [default: the nearest one upward with a wiki or a git root]
    #[arg(long, global = true, env = "WIKISMITH_ROOT", value_name = "DIR")]
    pub root: Option<PathBuf>,

    /// The wiki to use where none is named [default: xwiki where configured, else local]
    #[arg(long, global = true, env = "WIKISMITH_DEFAULT_WIKI", value_name = "NAME")]
    pub default_wiki: Option<String>,

    /// Hide and refuse everything that writes
    #[arg(long, global = true, env = "WIKISMITH_READ_ONLY", value_parser = FalseyValueParser::new())]
    pub read_only: bool,

    /// Allow only the pages that match this glob over WIKI:PAGE_ID (repeatable)
    #[arg(long, global = true, env = "WIKISMITH_ONLY_PAGES", value_name = "PATTERN")]
    pub only_pages: Vec<String>,

    /// The most bytes of JSON in one reply [default: 30000]
    #[arg(long, global = true, env = "WIKISMITH_MAX_OUTPUT_BYTES", value_name = "N", value_parser = clap::value_parser!(u32).range(1_000..))]
    pub max_output_bytes: Option<u32>,

    /// Append a line of JSON to this file for each attempt to write
    #[arg(long, global = true, env = "WIKISMITH_AUDIT_LOG", value_name = "FILE")]
    pub audit_log: Option<PathBuf>,

    /// Load settings from this .env file; none is ever loaded unasked
    #[arg(long, global = true, env = "WIKISMITH_ENV_FILE", value_name = "PATH")]
    pub env_file: Option<PathBuf>,

    #[command(flatten)]
    pub xwiki: crate::wikis::xwiki::Flags,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// Canonical.
    pub root: PathBuf,
    pub default_wiki: Option<String>,
    pub access: Access,
    pub max_output_bytes: usize,
    pub audit_log: Option<PathBuf>,
    pub xwiki: crate::wikis::xwiki::Flags,
}

impl Settings {
    pub fn new(flags: &Flags) -> Result<Self> {
        let root = match &flags.root {
            Some(root) => existing_folder("--root", root)?,
            None => {
                wikismith_local::find_root(&existing_folder("The current folder", ".".as_ref())?)
                    .to_owned()
            }
        };
        let patterns: Vec<String> =
            flags.only_pages.iter().flat_map(|list| split_patterns(list)).collect();
        Ok(Self {
            root,
            default_wiki: flags.default_wiki.clone(),
            access: Access::new(flags.read_only, &patterns)?,
            max_output_bytes: flags
                .max_output_bytes
                .map_or(DEFAULT_OUTPUT_BYTES, |bytes| bytes as usize),
            audit_log: flags.audit_log.clone(),
            xwiki: flags.xwiki.clone(),
        })
    }
}

/// A setting that has no flag. A blank one is unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A mistyped folder must not pass for a project with an empty wiki.
pub fn existing_folder(what: &str, path: &std::path::Path) -> Result<PathBuf> {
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
