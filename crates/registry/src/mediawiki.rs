//! A MediaWiki: the wiki `mediawiki` that the environment names, or one of the user's settings file.

use std::sync::Arc;

use wikismith_mediawiki::{Config, Login, MediaWikiStore};
use wikismith_settings::{RemoteEntry, Settings, variable};
use wikismith_wiki::{Error, Result, WikiName, paths};

use crate::kind::Described;
use crate::server::{Connected, Server, secret};

pub const NAME: &str = "mediawiki";
const URL: &str = "MEDIAWIKI_URL";
const USER: &str = "MEDIAWIKI_USER";
const PASSWORD: &str = "MEDIAWIKI_PASSWORD";
const TOKEN: &str = "MEDIAWIKI_TOKEN";
const CONTACT: &str = "MEDIAWIKI_CONTACT";
pub(crate) const VARIABLES: &[&str] = &[URL, USER, PASSWORD, TOKEN, CONTACT];

pub(crate) struct MediaWiki {
    url: String,
    user: Option<String>,
    password: Result<Option<String>>,
    token: Result<Option<String>>,
    contact: Option<String>,
    /// How to give a login, where this wiki is configured.
    hint: String,
}

impl MediaWiki {
    pub fn of_environment() -> Option<Self> {
        let hint = format!("Set both {USER} and {PASSWORD}, or {TOKEN} alone.");
        Some(Self {
            url: variable(URL)?,
            user: variable(USER),
            password: Ok(variable(PASSWORD)),
            token: Ok(variable(TOKEN)),
            contact: variable(CONTACT),
            hint,
        })
    }

    pub fn of_entry(name: &WikiName, url: String, entry: &RemoteEntry) -> Self {
        let [password, token] =
            [&entry.password_env, &entry.token_env].map(|variable| secret(name, variable.as_ref()));
        let hint = "Give both `user` and `password_env`, or `token_env` alone.".to_owned();
        Self { url, user: entry.user.clone(), password, token, contact: variable(CONTACT), hint }
    }
}

impl Server for MediaWiki {
    fn describe(&self, name: &WikiName) -> Described {
        Described::server(name.as_str(), NAME, &self.url)
    }

    fn connect(&self, settings: &Settings) -> Result<Connected> {
        let login = match (self.user.clone(), self.password.clone()?, self.token.clone()?) {
            (Some(user), Some(password), None) => {
                Some(Login::Password { user, password: password.into() })
            }
            (_, None, Some(token)) => Some(Login::Token(token.into())),
            (None, None, None) => None,
            _ => return Err(Error::invalid("The login for MediaWiki is not clear", &*self.hint)),
        };
        let store = Arc::new(MediaWikiStore::new(Config {
            url: self.url.clone(),
            login,
            contact: self.contact.clone(),
            ca_file: settings.read_ca_file()?,
        })?);
        Ok(Connected {
            backend: Arc::new(store.backend()),
            version: Arc::new(move || store.server_version()),
        })
    }

    fn page_path(&self, title: &str) -> Option<String> {
        Some(format!("index.php?title={}", paths::encode(title).replace('+', "%2B")))
    }
}
