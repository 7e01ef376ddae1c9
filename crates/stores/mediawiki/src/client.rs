//! The reads that the rest of the store is made of.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use wikismith_markup::Syntax;
use wikismith_wiki::{Deadline, Error, ErrorKind, Page, PageFacts, PageId, Result, WRITE_TIMEOUT};

use crate::config::Config;
use crate::connection::Connection;
use crate::model::{PageInfo, Pages, Reply, RevisionInfo};
use crate::refusal::ApiResult;
use crate::site::{Site, Title, WIKITEXT};
use crate::transport::{Effect, Parameters, Request};

/// The parameters that ask for a page's newest text.
pub(crate) const WITH_TEXT: [(&str, &str); 3] =
    [("prop", "revisions"), ("rvprop", "ids|content"), ("rvslots", "main")];

pub(crate) struct Client {
    pub connection: Connection,
    site: OnceLock<Site>,
}

impl Client {
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self { connection: Connection::new(config)?, site: OnceLock::new() })
    }

    pub fn site(&self) -> Result<&Site> {
        if let Some(site) = self.site.get() {
            return Ok(site);
        }
        let wanted = "general|namespaces|namespacealiases|extensiontags|magicwords|fileextensions|interwikimap";
        let parameters = [("meta", "siteinfo|userinfo"), ("siprop", wanted), ("uiprop", "rights")];
        let site = self.query(&parameters, "reach the wiki")?.query;
        Ok(self.site.get_or_init(|| site))
    }

    /// `action` completes "Cannot …".
    pub fn read<T: DeserializeOwned>(
        &self,
        parameters: &Parameters<'_>,
        action: &str,
    ) -> ApiResult<T> {
        let deadline = &Deadline::after(WRITE_TIMEOUT);
        let request = Request { effect: Effect::Read, parameters, upload: None, action, deadline };
        self.connection.send(&request)
    }

    pub fn query<T: DeserializeOwned>(
        &self,
        parameters: &Parameters<'_>,
        action: &str,
    ) -> ApiResult<Reply<T>> {
        self.read(&[&[("action", "query")], parameters].concat(), action)
    }

    /// The items of batch after batch, until there are `wanted` or more, or the list ends.
    pub fn collect<T: DeserializeOwned, Item>(
        &self,
        parameters: &Parameters<'_>,
        action: &str,
        wanted: usize,
        mut items_of: impl FnMut(T) -> Vec<Item>,
    ) -> ApiResult<Vec<Item>> {
        let (mut items, mut next) = (Vec::new(), Vec::<(String, String)>::new());
        loop {
            let mut parameters = parameters.to_vec();
            parameters.extend(next.iter().map(|(name, value)| (&**name, &**value)));
            let reply: Reply<T> = self.query(&parameters, action)?;
            items.extend(items_of(reply.query));
            let as_text = |(name, value): (String, serde_json::Value)| {
                (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            };
            let following: Vec<_> = reply.next.into_iter().map(as_text).collect();
            if items.len() >= wanted || following.is_empty() || following == next {
                return Ok(items);
            }
            next = following;
        }
    }

    /// What `parameters` ask about one page, under its title as the wiki spells it.
    pub fn about(&self, title: &str, parameters: &Parameters<'_>) -> Result<PageInfo> {
        check_is_one_title(title)?;
        let parameters = [parameters, &[("titles", title)]].concat();
        let reply: Reply<Pages> = self.query(&parameters, &format!("read {title}"))?;
        let fault = match reply.query.pages.into_iter().next() {
            Some(PageInfo { invalidreason: Some(reason), .. }) => reason,
            Some(page) if page.ns >= 0 => return Ok(page),
            Some(_) => "The wiki makes such pages itself, and they have no text.".to_owned(),
            None => "It starts with the name of another wiki.".to_owned(),
        };
        Err(Error::invalid(format!("{title:?} cannot be a page. {fault}"), "Use another title."))
    }

    pub fn page(&self, title: &str) -> Result<Option<Page>> {
        let PageInfo { title, revisions, missing, .. } = self.about(title, &WITH_TEXT)?;
        if missing {
            return Ok(None);
        }
        self.page_from(title, revisions.into_iter().next().unwrap_or_default()).map(Some)
    }

    pub fn page_from(&self, title: String, revision: RevisionInfo) -> Result<Page> {
        let (slot, number) = (revision.slots.main, revision.revid);
        let text = slot.content.ok_or_else(|| {
            let message =
                format!("The wiki does not show the text of {title} in revision {number}");
            Error::new(ErrorKind::Forbidden, message, "Ask one of the wiki's administrators.")
        })?;
        let (site, id) = (self.site()?, PageId::new(&title)?);
        let target = site.redirect_target(&text).and_then(|target| target.split('#').next());
        let redirects_to =
            target.map(|target| match site.title_in_link(&format!(":{target}"), &id) {
                Title::Page(title) => title,
                Title::Other => target.to_owned(),
            });
        Ok(Page {
            file: None,
            facts: PageFacts { redirects_to, ..PageFacts::default() },
            id,
            title,
            syntax: if slot.contentmodel == WIKITEXT { site.syntax } else { Syntax::Other },
            syntax_name: slot.contentmodel,
            text,
            version: number.version(),
        })
    }
}

/// MediaWiki would silently take `A#b` for `A`, and `A|B` for two pages.
fn check_is_one_title(title: &str) -> Result<()> {
    let decoded = html_escape::decode_html_entities(title);
    let (character, hint) = match decoded.chars().find(|c| "#|".contains(*c) || c.is_control()) {
        Some('#') => ('#', "Give the title alone, and name a section with `section`."),
        Some(other) => (other, "Give one title, without that character."),
        None => return Ok(()),
    };
    Err(Error::invalid(format!("A title in MediaWiki cannot hold {character:?}"), hint))
}
