//! The wiki `xwiki`, which the environment names.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wikismith_wiki::{Backend, Error, Result, WikiName};
use wikismith_xwiki::Config;

use super::kind::Kind;
use crate::settings::{Settings, XWikiFlags, cache_folder, variable};

pub const NAME: &str = "xwiki";
const URL: &str = "XWIKI_URL";
const USER: &str = "XWIKI_MCP_SERVICE_USER";
const PASSWORD: &str = "XWIKI_MCP_SERVICE_PASSWORD";
const WIKI: &str = "XWIKI_WIKI";

/// Holds `None` if no server is named.
pub(super) struct XWiki(Option<Result<Arc<Backend>>>);

impl XWiki {
    pub fn new(settings: &Settings) -> Self {
        Self(variable(URL).map(|url| open(url, &settings.xwiki)))
    }
}

fn open(url: String, flags: &XWikiFlags) -> Result<Arc<Backend>> {
    let required = |name: &str| {
        variable(name).ok_or_else(|| {
            let hint = format!("Set {USER} and {PASSWORD} to an XWiki account.");
            Error::invalid(format!("{URL} is set, but {name} is not"), hint)
        })
    };
    wikismith_xwiki::open(Config {
        url,
        user: required(USER)?,
        password: required(PASSWORD)?.into(),
        wiki: variable(WIKI).unwrap_or_else(|| "xwiki".to_owned()),
        allow_scripts: flags.allow_scripts,
        timeout: Duration::from_secs(flags.xwiki_timeout),
        // Without a cache folder, writers on one machine only lose their queue.
        lock_folder: cache_folder().ok().map(|cache| cache.join("xwiki-locks-1")),
    })
}

impl Kind for XWiki {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|_| NAME.to_owned()).collect()
    }

    fn open(
        &self,
        _name: &WikiName,
        _project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<Arc<Backend>> {
        self.0
            .clone()
            .unwrap_or_else(|| Err(Error::invalid(format!("{URL} is not set"), "Set it.")))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn variables(&self) -> &'static [&'static str] {
        &[URL, USER, PASSWORD, WIKI]
    }

    fn how_to_configure(&self, name: &str) -> Option<&'static str> {
        (name == NAME).then_some("set XWIKI_URL and its account")
    }
}
