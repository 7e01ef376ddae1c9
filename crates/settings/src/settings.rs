//! The checked settings that the flags and the settings files come to.

use std::path::{Path, PathBuf};
use std::time::Duration;

use wikismith_remote::CaFile;
use wikismith_wiki::{Access, Author, Error, Result};

use crate::config::{Config, PROJECT_FILE};
use crate::environment::{real_folder, user};
use crate::flags::{Flags, XWikiFlags};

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
    /// Whether this process goes on serving calls, unlike a command.
    pub is_server: bool,
    pub ca_file: Option<PathBuf>,
    pub tokens: Option<PathBuf>,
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
            is_server: false,
            ca_file: flags.ca_file.clone(),
            tokens: flags.tokens.clone(),
            xwiki: flags.xwiki.clone(),
        })
    }

    /// Only a remote wiki reads the file, so that a fault in it stops no other.
    pub fn read_ca_file(&self) -> Result<Option<CaFile>> {
        self.ca_file.as_deref().map(CaFile::read).transpose()
    }
    pub fn folder_options(&self) -> wikismith_folder::Options {
        wikismith_folder::Options {
            lock_wait: self.lock_wait,
            is_read_only: self.access.read_only,
            watches: self.is_server,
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

pub fn existing_folder(what: &str, path: &Path) -> Result<PathBuf> {
    real_folder(path).map_err(|cause| {
        let message = format!("{what} {path:?} is not a folder: {cause}");
        Error::invalid(message, "Name the project's folder, which must exist.")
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
