//! One call: who makes it, and which wiki it means.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};
use wikismith_local::LocalStore;
use wikismith_wiki::{Error, ErrorKind, Result, Store, Wiki};

use super::budget::size;
use super::{Tool, Toolset};
use crate::app::{App, Caller};
use crate::settings::existing_folder;
use crate::wikis::LOCAL;

const WORKDIR_ROOTS: &str = "RCS_MCP_WORKDIR_ROOTS";

pub struct Call<'a> {
    pub app: &'a App,
    pub caller: &'a Caller,
    pub tool: &'a Tool,
    wiki: Option<String>,
    working_directory: Option<String>,
}

impl<'a> Call<'a> {
    pub(super) fn new(
        app: &'a App,
        caller: &'a Caller,
        tool: &'a Tool,
        arguments: &Map<String, Value>,
    ) -> Self {
        let text = |name: &str| {
            Some(arguments.get(name)?.as_str()?.trim().to_owned()).filter(|text| !text.is_empty())
        };
        Self { app, caller, tool, wiki: text("wiki"), working_directory: text("workingDirectory") }
    }

    pub fn wiki_name(&self) -> &str {
        self.wiki.as_deref().unwrap_or(self.app.wikis.default_name())
    }

    /// The bytes that the tool's own keys may take.
    pub fn room(&self) -> usize {
        let named = if self.tool.toolset == Toolset::Pages {
            size(&self.wiki_name()) + "\"wiki\":,".len()
        } else {
            0
        };
        self.caller.budget.bytes.saturating_sub(named)
    }

    /// The wiki that a `pages` call names.
    pub fn wiki(&self) -> Result<Wiki> {
        match self.wiki_name() {
            LOCAL => Ok(self.local()?.0),
            name => Ok(self.view(name, self.app.wikis.remote(name)?)),
        }
    }

    pub fn local(&self) -> Result<(Wiki, Arc<LocalStore>)> {
        let store = self.app.wikis.local(&self.root()?);
        Ok((self.view(LOCAL, store.clone()), store))
    }

    /// A store as this caller may see it.
    pub fn view(&self, name: &str, store: Arc<dyn Store>) -> Wiki {
        Wiki {
            name: name.to_owned(),
            store,
            access: self.caller.access.clone(),
            reply_bytes: self.caller.budget.bytes,
        }
    }

    fn root(&self) -> Result<PathBuf> {
        let own = &self.app.settings.root;
        let Some(given) = &self.working_directory else { return Ok(own.clone()) };
        let folder = existing_folder("workingDirectory", &own.join(given));
        let is_within = |root: PathBuf| {
            folder
                .as_ref()
                .is_ok_and(|folder| root.canonicalize().is_ok_and(|root| folder.starts_with(root)))
        };
        let roots = std::env::var_os(WORKDIR_ROOTS).filter(|roots| !roots.is_empty());
        // A missing folder gets the same refusal, so that a confined caller cannot probe the disk.
        let fence = if self.caller.is_confined && !is_within(own.clone()) {
            "the server's --root"
        } else if roots.is_some_and(|roots| !std::env::split_paths(&roots).any(is_within)) {
            WORKDIR_ROOTS
        } else {
            return folder;
        };
        let message =
            format!("workingDirectory {given:?} is not an existing folder within {fence}");
        Err(Error::new(
            ErrorKind::Forbidden,
            message,
            "Leave workingDirectory out to use the server's own project.",
        ))
    }
}
