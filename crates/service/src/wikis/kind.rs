//! What the registry needs of each kind of wiki.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use wikismith_wiki::{Backend, Result, WikiName};

pub trait Kind: Any + Send + Sync {
    /// The names of its wikis, as they are shown. Empty where none is configured.
    fn names(&self) -> Vec<String>;

    fn has(&self, name: &WikiName) -> bool {
        self.names().iter().any(|own| own == name.as_str())
    }

    /// Opens a wiki that it [has](Kind::has), or returns the one that is open. `project` gives
    /// the folder of the caller's project.
    fn open(&self, name: &WikiName, project: &dyn Fn() -> Result<PathBuf>) -> Result<Arc<Backend>>;

    /// Whether its calls wait for a server.
    fn is_remote(&self) -> bool;

    /// Asks its server what it is, and answers such as "XWiki 17.10".
    fn server(&self) -> Result<Option<String>> {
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

    /// Called before the process ends, to write what was put off.
    fn close(&self) {}
}
