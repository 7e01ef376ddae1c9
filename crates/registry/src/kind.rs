//! What the registry needs of each kind of wiki.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use wikismith_wiki::{Backend, Result, WikiName};

/// A line of `wikismith wikis`.
#[derive(Debug, Clone, Serialize)]
pub struct Described {
    pub name: String,
    pub kind: &'static str,
    pub flavour: Option<String>,
    /// A path or an address. It holds no secret.
    pub location: String,
}

impl Described {
    /// The address is shown as it was given, without any user and password in it.
    pub(crate) fn server(name: &str, kind: &'static str, address: &str) -> Self {
        let location = match (address.split_once("://"), address.rsplit_once('@')) {
            (Some((scheme, _)), Some((_, host))) => format!("{scheme}://{host}"),
            _ => address.to_owned(),
        };
        Self { name: name.to_owned(), kind, flavour: None, location }
    }
}

pub trait Kind: Send + Sync {
    /// The names of its wikis, as they are shown. Empty where none is configured.
    fn names(&self) -> Vec<String>;

    /// `root` is the folder of this project.
    fn describe(&self, root: &Path) -> Result<Vec<Described>>;

    fn location(&self, name: &WikiName, root: &Path) -> Result<String> {
        let mut all = self.describe(root)?;
        // The wikis of a forge have one line for all of them.
        let at = all.iter().position(|wiki| wiki.name == name.as_str()).unwrap_or(0);
        Ok(all.drain(..).nth(at).map(|wiki| wiki.location).unwrap_or_default())
    }

    fn has(&self, name: &WikiName) -> bool {
        self.names().iter().any(|own| own == name.as_str())
    }

    /// Opens a wiki that it [has](Kind::has), or returns the one that is open. `project` gives
    /// the folder of the caller's project.
    fn open(&self, name: &WikiName, project: &dyn Fn() -> Result<PathBuf>) -> Result<Arc<Backend>>;

    /// Whether its calls wait for a server.
    fn is_remote(&self) -> bool;

    /// Whether opening a wiki may wait for a server, so that only a call should do it.
    fn fetches_to_open(&self, _name: &WikiName) -> bool {
        false
    }

    /// Asks its server what it is, and answers such as "XWiki 17.10".
    fn server(&self, _name: &WikiName) -> Result<Option<String>> {
        Ok(None)
    }

    /// Where each of its wikis lies, if other wikis can lie beside it: a path with `/` between its parts.
    fn tops(&self, _project: &dyn Fn() -> Result<PathBuf>) -> Vec<(String, String)> {
        Vec::new()
    }

    /// For a name that it could have but lacks: what would add it, such as "set X".
    fn how_to_configure(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// The address of a page on its server's own site, from the wiki's location on.
    fn page_path(&self, _name: &str, _id: &str) -> Option<String> {
        None
    }

    /// Called before the process ends, to write what was put off.
    fn close(&self) {}
}
