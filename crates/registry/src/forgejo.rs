//! The wikis of the Forgejo or Gitea server that the environment names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wikismith_forgejo::{Config, Forge, RepoName};
use wikismith_settings::{Settings, cache_folder, variable};
use wikismith_wiki::{Backend, Error, Result, WikiName};

use crate::kind::{Described, Kind};

const URL: &str = "FORGEJO_URL";
const TOKEN: &str = "FORGEJO_ACCESS_TOKEN";
pub(crate) const VARIABLES: &[&str] = &[URL, TOKEN];

/// Holds `None` if no server is named.
pub struct Forgejo(Option<Result<Forge>>);

impl Forgejo {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self(variable(URL).map(|url| {
            let (token, ca_file) = (variable(TOKEN).map(Into::into), settings.read_ca_file()?);
            Forge::new(Config { url, token, cache: cache_folder()?, ca_file })
        }))
    }

    pub fn is_configured(&self) -> bool {
        self.0.is_some()
    }

    pub fn has_token(&self) -> bool {
        variable(TOKEN).is_some()
    }

    pub fn forge(&self) -> Result<&Forge> {
        let forge = self.0.as_ref().ok_or_else(|| {
            let hint = format!("Set {URL}, and {TOKEN} for private wikis and for writing.");
            Error::invalid("No Forgejo or Gitea server is configured", hint)
        })?;
        forge.as_ref().map_err(Error::clone)
    }
}

impl Kind for Forgejo {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|_| "OWNER/REPO".to_owned()).collect()
    }

    fn has(&self, name: &WikiName) -> bool {
        self.is_configured() && name.as_str().contains('/')
    }

    fn open(
        &self,
        name: &WikiName,
        _project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<Arc<Backend>> {
        let (owner, repo) = name.as_str().split_once('/').unwrap_or_default();
        Ok(self.forge()?.backend(&RepoName::new(owner, repo)?))
    }

    fn describe(&self, _root: &Path) -> Result<Vec<Described>> {
        let url = variable(URL).unwrap_or_default();
        Ok(self.names().iter().map(|name| Described::server(name, "forgejo", &url)).collect())
    }

    fn page_path(&self, name: &str, id: &str) -> Option<String> {
        Some(format!("{name}/wiki/{id}"))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn server(&self, _name: &WikiName) -> Result<Option<String>> {
        Ok(Some(format!("Forgejo or Gitea {}", self.forge()?.version()?)))
    }

    fn how_to_configure(&self, name: &str) -> Option<&'static str> {
        name.contains('/').then_some("set FORGEJO_URL to reach a repository")
    }

    fn close(&self) {
        self.0.iter().flatten().for_each(Forge::close);
    }
}
