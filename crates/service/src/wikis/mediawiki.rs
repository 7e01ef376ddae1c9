//! The wiki `mediawiki`, which the `MEDIAWIKI_` variables configure.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wikismith_mediawiki::{Config, Login, MediaWikiStore};
use wikismith_wiki::{Backend, Error, Result, WikiName};

use super::kind::{Described, Kind};
use super::server::{OpenWiki, Server};
use crate::settings::{Settings, variable};

pub const NAME: &str = "mediawiki";
const URL: &str = "MEDIAWIKI_URL";
const USER: &str = "MEDIAWIKI_USER";
const PASSWORD: &str = "MEDIAWIKI_PASSWORD";
const TOKEN: &str = "MEDIAWIKI_TOKEN";

pub(super) struct MediaWiki(Server<MediaWikiStore>);

impl MediaWiki {
    pub fn new(settings: &Settings) -> Self {
        Self(Server::at(URL, |url| open(url, settings)))
    }
}

fn open(url: String, settings: &Settings) -> Result<OpenWiki<MediaWikiStore>> {
    let hint = format!("Set both {USER} and {PASSWORD}, or {TOKEN} alone.");
    let login = login(variable(USER), variable(PASSWORD), variable(TOKEN), &hint)?;
    let store =
        Arc::new(MediaWikiStore::new(Config { url, login, ca_file: settings.read_ca_file()? })?);
    Ok(OpenWiki { backend: Arc::new(store.backend()), store })
}

pub(super) fn login(
    user: Option<String>,
    password: Option<String>,
    token: Option<String>,
    hint: &str,
) -> Result<Option<Login>> {
    Ok(match (user, password, token) {
        (Some(user), Some(password), None) => {
            Some(Login::Password { user, password: password.into() })
        }
        (_, None, Some(token)) => Some(Login::Token(token.trim().into())),
        (None, None, None) => None,
        _ => return Err(Error::invalid("The login for MediaWiki is not clear", hint)),
    })
}

pub(super) fn page_path(title: &str) -> String {
    format!("index.php?title={}", wikismith_wiki::paths::encode(title).replace('+', "%2B"))
}

impl Kind for MediaWiki {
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
        Ok(Described::of_server(self, NAME))
    }

    fn page_path(&self, _name: &str, id: &str) -> Option<String> {
        Some(page_path(id))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn server(&self, _name: &WikiName) -> Result<Option<String>> {
        self.0.opened()?.store.server_version().map(Some)
    }

    fn variables(&self) -> &'static [&'static str] {
        &[URL, USER, PASSWORD, TOKEN]
    }

    fn how_to_configure(&self, name: &str) -> Option<&'static str> {
        (name == NAME).then_some("set MEDIAWIKI_URL")
    }
}
