//! One visit to a view: who makes it, and the ways in which it reaches a wiki.

use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;
use wikismith_proposals::Proposal;
use wikismith_reply::Budget;
use wikismith_tools::{Address, App, Call, Client, Operation};
use wikismith_wiki::{Person, Result, Wiki};

use crate::url::Url;

/// The arguments that any view takes.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Common {
    wiki: Option<String>,
    via: Option<String>,
    skip: Option<usize>,
    line: Option<usize>,
    rendered: Option<usize>,
}

/// Which part of a long list or diff is shown.
#[derive(Debug, Clone, Copy)]
pub struct Paging {
    /// How many rows or pages come before it.
    pub skip: usize,
    /// How many lines of the first page's diff come before it.
    pub line: usize,
    /// The position of the page whose sections are shown as their readers see them.
    pub rendered: Option<usize>,
}

#[derive(Clone)]
pub struct Visit {
    pub app: Arc<App>,
    client: Client,
    pub wiki: String,
    /// The proposal whose wiki is meant, where our own settings do not name that.
    pub via: Option<String>,
    pub paging: Paging,
    started: Instant,
}

impl Visit {
    pub fn new(
        app: Arc<App>,
        client: Client,
        Common { wiki, via, skip, line, rendered }: Common,
    ) -> Self {
        Self {
            wiki: wiki.unwrap_or_else(|| app.wikis.default_name().to_owned()),
            app,
            client: Client { budget: Budget::UNBOUNDED, ..client },
            via,
            paging: Paging { skip: skip.unwrap_or(0), line: line.unwrap_or(0), rendered },
            started: Instant::now(),
        }
    }

    /// The same visit, aimed at the wiki that a proposal was made for.
    pub fn at(&self, proposal: &Proposal) -> Self {
        let is_named = self.call(|call| Ok(call.has_wiki_of(proposal))).unwrap_or(false);
        let via = (!is_named).then(|| proposal.id.clone());
        Self { wiki: proposal.wiki.clone(), via, ..self.clone() }
    }

    pub fn may_write(&self) -> bool {
        !self.client.access.read_only
    }

    /// Whether it may be shown the project's files that are in no wiki.
    pub fn sees_project(&self) -> bool {
        !self.client.is_confined
    }

    /// The patterns that limit its pages.
    pub fn scope(&self) -> Vec<&str> {
        let access = &self.client.access;
        access
            .only_pages
            .patterns()
            .iter()
            .chain(access.token_pages.patterns())
            .map(String::as_str)
            .collect()
    }

    pub fn person(&self) -> Option<&Person> {
        self.client.author.person()
    }

    /// The address of a view of this wiki.
    pub fn url(&self, view: &str) -> Url {
        Url::of(view).with("wiki", &self.wiki).with_each("via", &self.via)
    }

    fn address(&self) -> Address {
        Address {
            wiki: Some(self.wiki.clone()),
            via_proposal: self.via.clone(),
            ..Address::default()
        }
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
