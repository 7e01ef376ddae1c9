//! What the registry needs of each kind of wiki.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use wikismith_wiki::{Backend, Result, WikiName};

use crate::settings::variable;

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
    /// The wikis of a kind whose first variable is its server's address.
    pub fn of_server(wikis: &impl Kind, kind: &'static str) -> Vec<Self> {
        let address = wikis.variables().first().and_then(|name| variable(name)).unwrap_or_default();
        let location = match (address.split_once("://"), address.rsplit_once('@')) {
            (Some((scheme, _)), Some((_, host))) => format!("{scheme}://{host}"),
            _ => address,
        };
        let describe = |name| Self { name, kind, flavour: None, location: location.clone() };
        wikis.names().into_iter().map(describe).collect()
    }
}

pub trait Kind: Any + Send + Sync {
    /// The names of its wikis, as they are shown. Empty where none is configured.
    fn names(&self) -> Vec<String>;

    /// `root` is the folder of this project.
    fn describe(&self, root: &Path) -> Result<Vec<Described>>;

    fn has(&self, name: &WikiName) -> bool {
        self.names().iter().any(|own| own == name.as_str())
    }

    /// Opens a wiki that it [has](Kind::has), or returns the one that is open. `project` gives
    /// the folder of the caller's project.
    fn open(&self, name: &WikiName, project: &dyn Fn() -> Result<PathBuf>) -> Result<Arc<Backend>>;

    /// Whether its calls wait for a server.
    fn is_remote(&self) -> bool;

    /// Whether opening one of its wikis may wait for a server, so that only a call should do it.
    fn fetches_to_open(&self) -> bool {
        false
    }

    /// Asks its server what it is, and answers such as "XWiki 17.10".
    fn server(&self, _name: &WikiName) -> Result<Option<String>> {
        Ok(None)
    }

    /// The environment variables that configure it, with its address first. `setup` passes them on.
    fn variables(&self) -> &'static [&'static str] {
        &[]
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
