//! A wiki on a server whose address is in the environment.

use std::sync::Arc;

use wikismith_wiki::{Backend, Error, Result};

use crate::settings::variable;

pub(super) struct Server<S> {
    /// The name of the variable that holds the address.
    variable: &'static str,
    /// `None` if that is not set.
    wiki: Option<Result<OpenWiki<S>>>,
}

pub(super) struct OpenWiki<S> {
    pub store: Arc<S>,
    pub backend: Arc<Backend>,
}

impl<S> Server<S> {
    /// A failure of `open` is kept for the calls that ask for this wiki.
    pub fn at(name: &'static str, open: impl FnOnce(String) -> Result<OpenWiki<S>>) -> Self {
        Self { variable: name, wiki: variable(name).map(open) }
    }

    pub fn is_named(&self) -> bool {
        self.wiki.is_some()
    }

    pub fn opened(&self) -> Result<&OpenWiki<S>> {
        let unset = || Error::invalid(format!("{} is not set", self.variable), "Set it.");
        self.wiki.as_ref().ok_or_else(unset)?.as_ref().map_err(Error::clone)
    }
}
