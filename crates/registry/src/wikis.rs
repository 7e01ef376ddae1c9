//! The registry of the wikis that this process can reach, by name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wikismith_folder::ProjectFolder;
use wikismith_proposals::ProposerSettings;
use wikismith_rcs::{NAME as LOCAL, Project};
use wikismith_settings::{FolderEntry, ServerAddress, Settings, existing_folder};
use wikismith_wiki::{Backend, Error, ErrorKind, Result, WikiName};

use crate::folders::Folders;
use crate::forgejo::{self, Forgejo};
use crate::kind::{Described, Kind};
use crate::local::Local;
use crate::servers::Servers;
use crate::{mediawiki, xwiki};

pub struct Wikis {
    local: Local,
    servers: Servers,
    pub forgejo: Forgejo,
    pub folders: Folders,
    default: String,
}

impl Wikis {
    /// Connects to nothing. A fault in one kind's settings is told to those who use it, and keeps
    /// no other wiki from working.
    pub fn new(settings: &Settings) -> Result<Self> {
        let root = ProjectFolder::open(&settings.root, !settings.access.read_only);
        let mut wikis = Self {
            local: Local::new(settings, root.clone()),
            servers: Servers::new(settings)?,
            forgejo: Forgejo::new(settings),
            folders: Folders::new(settings, root),
            default: LOCAL.to_owned(),
        };
        let config = &settings.config;
        if let Some(named) = settings.default_wiki.as_ref().or(config.user_default.as_ref()) {
            wikis.open_without_fetching(named, settings)?;
            wikis.default.clone_from(named);
        } else if wikis.kind_of(xwiki::NAME).is_some() {
            wikis.default = xwiki::NAME.to_owned();
        } else if let Some(named) = &config.project_default {
            wikis.default.clone_from(named);
        } else if wikis.kind_of(mediawiki::NAME).is_some() {
            wikis.default = mediawiki::NAME.to_owned();
        }
        Ok(wikis)
    }

    pub fn default_name(&self) -> &str {
        &self.default
    }

    /// The names that `wiki` can take.
    pub fn names(&self) -> Vec<String> {
        self.kinds().flat_map(|kind| kind.names()).collect()
    }

    pub fn describe(&self, settings: &Settings) -> Result<Vec<Described>> {
        let kinds = self.kinds().map(|kind| kind.describe(&settings.root));
        Ok(kinds.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The path or the address of a wiki, as `wikismith wikis` shows it.
    pub fn location(&self, name: &str, settings: &Settings) -> Result<String> {
        let (name, kind) = self.kind_of(name).ok_or_else(|| self.unknown(name))?;
        kind.location(&name, &settings.root)
    }

    /// The wiki that had this name and location when a proposal was made.
    pub fn open_at(
        &self,
        name: &WikiName,
        then: &ProposerSettings,
        settings: &Settings,
    ) -> Result<Arc<Backend>> {
        let location = Path::new(&then.location);
        if name.as_str() == LOCAL {
            let project =
                location.ancestors().nth(Path::new(wikismith_rcs::WIKI_FOLDER).iter().count());
            return Ok(self
                .open(LOCAL, || existing_folder("The project", project.unwrap_or(location)))?
                .1);
        }
        let now = self.location(name.as_str(), settings);
        if now.as_ref().is_ok_and(|now| Path::new(now) == location) {
            return Ok(self.open(name.as_str(), || Ok(settings.root.clone()))?.1);
        } else if location.is_absolute() && location.is_dir() && !location.join("HEAD").is_file() {
            // A flavour that this release does not know is found anew.
            let (flavour, ignore) =
                (then.flavour.as_ref().and_then(|name| name.parse().ok()), then.ignore.clone());
            let entry = FolderEntry { flavour, ignore, ..FolderEntry::of_flag(location)? };
            return Ok(self.folders.open_entry(name, &entry)?.backend);
        }
        let message = format!(
            "The proposal is for the wiki {name} at {}, which is not configured here",
            location.display()
        );
        let hint = "Give this command the settings that the agent's server has.";
        Err(Error::new(ErrorKind::NotFound, message, hint))
    }

    /// Where a person finds the page on the wiki's own site, if it has one.
    pub fn page_address(&self, name: &str, id: &str, settings: &Settings) -> Option<String> {
        let site = self.location(name, settings).ok()?;
        self.kind_of(name)?.1.page_path(name, id).map(|path| {
            format!("{}/{path}", site.trim_end_matches("/api.php").trim_end_matches('/'))
        })
    }

    fn kinds(&self) -> impl Iterator<Item = &dyn Kind> {
        [&self.local as &dyn Kind, &self.servers, &self.forgejo, &self.folders].into_iter()
    }

    /// For each kind of server, the environment variables that configure it, with its address first.
    pub const VARIABLES: [&[&str]; 3] =
        [forgejo::VARIABLES, mediawiki::VARIABLES, xwiki::VARIABLES];

    /// The variables that the wikis of `--git` and of the user's file need.
    pub fn variables_of_entries(&self) -> Vec<&str> {
        let entries = || self.servers.settings.config.remotes().map(|(_, entry)| entry);
        let secrets = entries().flat_map(|entry| [&entry.password_env, &entry.token_env]).flatten();
        let has_git = entries().any(|entry| matches!(entry.server, ServerAddress::Git(_)));
        secrets.map(String::as_str).chain(has_git.then_some("SSH_AUTH_SOCK")).collect()
    }

    pub fn has_remote_entries(&self) -> bool {
        self.servers.settings.config.remotes().next().is_some()
    }

    /// The local wiki of the project at `root`.
    pub fn local(&self, root: PathBuf) -> Project {
        self.local.of_project(root)
    }

    /// Where the wikis lie, for [`Access::with_tops`](wikismith_wiki::Access::with_tops).
    pub fn tops(&self, project: impl Fn() -> Result<PathBuf>) -> Vec<(String, String)> {
        self.kinds().flat_map(|kind| kind.tops(&project)).collect()
    }

    /// Opens a wiki, unless that would wait for a server.
    pub fn open_without_fetching(
        &self,
        name: &str,
        settings: &Settings,
    ) -> Result<Option<Arc<Backend>>> {
        if self.kind_of(name).is_some_and(|(name, kind)| kind.fetches_to_open(&name)) {
            return Ok(None);
        }
        self.open(name, || Ok(settings.root.clone())).map(|(_, backend)| Some(backend))
    }

    /// The server that keeps a wiki, with its version. `None` for a wiki on this machine.
    pub fn server(&self, name: &str) -> Result<Option<String>> {
        let (name, kind) = self.kind_of(name).ok_or_else(|| self.unknown(name))?;
        kind.server(&name)
    }

    pub fn is_remote(&self, name: &str) -> bool {
        self.kind_of(name).is_some_and(|(_, kind)| kind.is_remote())
    }

    /// `project` gives the project's folder, for the kinds of wiki that lie in one.
    pub fn open(
        &self,
        name: &str,
        project: impl Fn() -> Result<PathBuf>,
    ) -> Result<(WikiName, Arc<Backend>)> {
        let (name, kind) = self.kind_of(name).ok_or_else(|| self.unknown(name))?;
        kind.open(&name, &project).map(|backend| (name, backend))
    }

    pub fn close(&self) {
        self.kinds().for_each(Kind::close);
    }

    fn kind_of(&self, name: &str) -> Option<(WikiName, &dyn Kind)> {
        let name = WikiName::new(name).ok()?;
        let kind = self.kinds().find(|kind| kind.has(&name))?;
        Some((name, kind))
    }

    fn unknown(&self, name: &str) -> Error {
        let known = self.names().join(", ");
        let message = format!("There is no wiki {name:?}; the known ones are: {known}");
        let hint = match self.kinds().find_map(|kind| kind.how_to_configure(name)) {
            Some(how) => format!("Use one of those, or {how}."),
            None => "Set `wiki` to one of those, or leave it out.".to_owned(),
        };
        Error::new(ErrorKind::NotFound, message, hint)
    }
}
