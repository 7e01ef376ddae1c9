//! One visit to a view: its arguments, and the ways in which it reaches a wiki.

use std::time::Instant;

use wikismith_reply::Budget;
use wikismith_tools::{Address, App, Call, Client, Operation};
use wikismith_wiki::{ChangeId, Error, Person, Result, Wiki};

use crate::url::Url;

/// Those of the address and of a form, in order. A name may come several times.
#[derive(Debug, Default)]
pub struct Arguments(Vec<(String, String)>);

impl Arguments {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(own, value)| own == name && !value.is_empty())
            .map(|(_, value)| &**value)
    }

    /// A field that was left empty counts as missing.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn require(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| {
            Error::invalid(format!("The address has no `{name}`"), "Go back, and follow a link.")
        })
    }

    pub fn number(&self, name: &str) -> usize {
        self.get(name).and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    /// With its `?`, unless it is empty.
    pub fn query_without(&self, name: &str) -> String {
        let pairs = self.0.iter().filter(|(own, _)| own != name);
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        if query.is_empty() { query } else { format!("?{query}") }
    }
}

pub struct Visit<'a> {
    pub app: &'a App,
    client: Client,
    pub arguments: Arguments,
    pub wiki: String,
    started: Instant,
}

impl<'a> Visit<'a> {
    pub fn new(app: &'a App, client: &Client, arguments: Arguments) -> Self {
        let wiki = arguments.get("wiki").unwrap_or(app.wikis.default_name()).to_owned();
        Self {
            app,
            client: Client { budget: Budget::UNBOUNDED, ..client.clone() },
            arguments,
            wiki,
            started: Instant::now(),
        }
    }

    pub fn may_write(&self) -> bool {
        !self.client.access.read_only
    }

    pub fn person(&self) -> Option<&Person> {
        self.client.author.person()
    }

    /// The address of a view of this wiki.
    pub fn url(&self, view: &str) -> Url {
        Url::of(view).with("wiki", &self.wiki)
    }

    /// The address of a view with this visit's arguments, but another value for one.
    pub fn url_with(&self, view: &str, name: &str, value: impl std::fmt::Display) -> Url {
        Url::of(&format!("{view}{}", self.arguments.query_without(name))).with(name, value)
    }

    /// Where a write leads: to the change that it made, or else back to `view`.
    pub fn url_after(&self, change: Option<ChangeId>, view: &str) -> Url {
        change.map_or_else(|| self.url(view), |id| self.url("change").with("id", id).with("new", 1))
    }

    fn address(&self) -> Address {
        Address { wiki: Some(self.wiki.clone()), working_directory: None }
    }

    pub fn call<T>(&self, look: impl FnOnce(&Call<'_>) -> Result<T>) -> Result<T> {
        self.app.look(&self.client, &self.address(), self.started, look)
    }

    /// The wiki, for reading only.
    pub fn look<T>(&self, look: impl FnOnce(&Wiki) -> Result<T>) -> Result<T> {
        self.call(|call| look(call.wiki()?))
    }

    pub fn run<O: Operation>(&self, request: O) -> Result<O::Reply> {
        self.app.run(&self.client, &self.address(), request)
    }
}
