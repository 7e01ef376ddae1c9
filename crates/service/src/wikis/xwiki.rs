//! The wiki `xwiki`, which the environment names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wikismith_wiki::{Backend, Error, Result, WikiName};
use wikismith_xwiki::{Config, XWikiStore};

use super::kind::{Described, Kind};
use super::server::{OpenWiki, Server};
use crate::settings::{Settings, cache_folder, variable};

pub const NAME: &str = "xwiki";
const URL: &str = "XWIKI_URL";
const USER: &str = "XWIKI_MCP_SERVICE_USER";
const PASSWORD: &str = "XWIKI_MCP_SERVICE_PASSWORD";
const WIKI: &str = "XWIKI_WIKI";

pub(super) struct XWiki(Server<XWikiStore>);

impl XWiki {
    pub fn new(settings: &Settings) -> Self {
        Self(Server::at(URL, |url| open(url, settings)))
    }
}

fn open(url: String, settings: &Settings) -> Result<OpenWiki<XWikiStore>> {
    let required = |name: &str| {
        variable(name).ok_or_else(|| {
            let hint = format!("Set {USER} and {PASSWORD} to an XWiki account.");
            Error::invalid(format!("{URL} is set, but {name} is not"), hint)
        })
    };
    let store = store(url, (required(USER)?, required(PASSWORD)?), variable(WIKI), settings)?;
    Ok(OpenWiki { backend: Arc::new(store.backend()), store })
}

pub(super) fn store(
    url: String,
    (user, password): (String, String),
    wiki: Option<String>,
    settings: &Settings,
) -> Result<Arc<XWikiStore>> {
    let flags = &settings.xwiki;
    let config = Config {
        url,
        user,
        password: password.into(),
        wiki: wiki.unwrap_or_else(|| "xwiki".to_owned()),
        allow_scripts: flags.allow_scripts,
        major_versions: flags.xwiki_major_versions,
        ca_file: settings.read_ca_file()?,
        timeout: Duration::from_secs(flags.xwiki_timeout),
        // Without a cache folder, writers on one machine only lose their queue.
        lock_folder: cache_folder().ok().map(|cache| cache.join("xwiki-locks-1")),
    };
    XWikiStore::new(config).map(Arc::new)
}

pub(super) fn page_path(id: &str) -> String {
    // A dot that is a part of a name is escaped with a backslash.
    let names = id.replace("\\.", "\0");
    let names =
        names.split('.').map(|name| wikismith_wiki::paths::encode(&name.replace('\0', ".")));
    format!("bin/view/{}", names.collect::<Vec<_>>().join("/"))
}

impl Kind for XWiki {
    fn names(&self) -> Vec<String> {
        Vec::from_iter(self.0.is_named().then(|| NAME.to_owned()))
    }

    fn open(
        &self,
        _name: &WikiName,
        _project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<Arc<Backend>> {
        Ok(Arc::clone(&self.0.opened()?.backend))
    }

    fn describe(&self, _root: &Path) -> Result<Vec<Described>> {
        Ok(Described::of_server(self, "xwiki"))
    }

    fn page_path(&self, _name: &str, id: &str) -> Option<String> {
        Some(page_path(id))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn server(&self, _name: &WikiName) -> Result<Option<String>> {
        Ok(Some(format!("XWiki {}", self.0.opened()?.store.server_version()?)))
    }

    fn variables(&self) -> &'static [&'static str] {
        &[URL, USER, PASSWORD, WIKI]
    }

    fn how_to_configure(&self, name: &str) -> Option<&'static str> {
        (name == NAME).then_some("set XWIKI_URL and its account")
    }
}
