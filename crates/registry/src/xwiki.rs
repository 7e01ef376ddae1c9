//! An XWiki: the wiki `xwiki` that the environment names, or one of the user's settings file.

use std::sync::Arc;
use std::time::Duration;

use wikismith_settings::{RemoteEntry, Settings, cache_folder, variable};
use wikismith_wiki::{Error, Result, WikiName};
use wikismith_xwiki::{Config, Scripts, XWikiStore, view_path};

use crate::kind::Described;
use crate::server::{Connected, Server, secret};

pub const NAME: &str = "xwiki";
const URL: &str = "XWIKI_URL";
const USER: &str = "XWIKI_MCP_SERVICE_USER";
const PASSWORD: &str = "XWIKI_MCP_SERVICE_PASSWORD";
const WIKI: &str = "XWIKI_WIKI";
pub(crate) const VARIABLES: &[&str] = &[URL, USER, PASSWORD, WIKI];

pub(crate) struct XWiki {
    url: String,
    /// The user and the password.
    login: Result<(String, String)>,
    wiki: Option<String>,
}

impl XWiki {
    pub fn of_environment() -> Option<Self> {
        let required = |name: &str| {
            variable(name).ok_or_else(|| {
                let hint = format!("Set {USER} and {PASSWORD} to an XWiki account.");
                Error::invalid(format!("{URL} is set, but {name} is not"), hint)
            })
        };
        let login = required(USER).and_then(|user| Ok((user, required(PASSWORD)?)));
        Some(Self { url: variable(URL)?, login, wiki: variable(WIKI) })
    }

    pub fn of_entry(
        name: &WikiName,
        url: String,
        wiki: Option<String>,
        entry: &RemoteEntry,
    ) -> Self {
        let missing = || {
            let message = format!("The wiki {name} has no login");
            Error::invalid(message, "Give it `user` and `password_env`.")
        };
        let password = secret(name, entry.password_env.as_ref());
        Self {
            url,
            login: password
                .and_then(|password| entry.user.clone().zip(password).ok_or_else(missing)),
            wiki,
        }
    }
}

impl Server for XWiki {
    fn describe(&self, name: &WikiName) -> Described {
        Described::server(name.as_str(), NAME, &self.url)
    }

    fn connect(&self, settings: &Settings) -> Result<Connected> {
        let ((user, password), flags) = (self.login.clone()?, &settings.xwiki);
        let store = Arc::new(XWikiStore::new(Config {
            url: self.url.clone(),
            user,
            password: password.into(),
            wiki: self.wiki.clone().unwrap_or_else(|| "xwiki".to_owned()),
            scripts: match (flags.allow_scripts, flags.allow_script_pages) {
                (true, _) => Scripts::Written,
                (false, true) => Scripts::Kept,
                (false, false) => Scripts::Refused,
            },
            major_versions: flags.xwiki_major_versions,
            ca_file: settings.read_ca_file()?,
            timeout: Duration::from_secs(flags.xwiki_timeout),
            // Without a cache folder, writers on one machine only lose their queue.
            lock_folder: cache_folder().ok().map(|cache| cache.join("xwiki-locks-1")),
        })?);
        let backend = Arc::new(store.backend());
        Ok(Connected {
            backend,
            version: Arc::new(move || Ok(format!("XWiki {}", store.server_version()?))),
        })
    }

    fn page_path(&self, id: &str) -> Option<String> {
        view_path(id)
    }
}
