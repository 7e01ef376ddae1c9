//! What the registry needs of one wiki on a server.

use std::sync::Arc;

use wikismith_settings::{Settings, variable};
use wikismith_wiki::{Backend, Error, ErrorKind, Result, WikiName};

use crate::kind::Described;

pub(crate) trait Server: Send + Sync {
    fn describe(&self, name: &WikiName) -> Described;

    fn connect(&self, settings: &Settings) -> Result<Connected>;

    /// The address of a page on the server's own site, from the wiki's location on.
    fn page_path(&self, _id: &str) -> Option<String> {
        None
    }

    /// See [`Kind::tops`](crate::Kind::tops).
    fn top(&self) -> Option<String> {
        None
    }
}

#[derive(Clone)]
pub(crate) struct Connected {
    pub backend: Arc<Backend>,
    /// Asks the server what it is, and answers such as "XWiki 17.10".
    pub version: Arc<dyn Fn() -> Result<String> + Send + Sync>,
}

/// The value of a variable that the settings of the wiki `wiki` name.
pub(crate) fn secret(wiki: &WikiName, name: Option<&String>) -> Result<Option<String>> {
    let value = name.map(|name| {
        variable(name).ok_or_else(|| {
            let message = format!("The wiki {wiki} needs the variable {name}, which is not set");
            let hint = "Set it, in the environment or by --env-file.";
            Error::new(ErrorKind::Unauthorized, message, hint)
        })
    });
    value.transpose()
}
