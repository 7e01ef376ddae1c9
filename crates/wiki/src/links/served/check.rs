//! Whether a link in a wiki on a server is good, broken or unchecked.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::fetched::{Fetch, Fetched, PAGES_FROM_A_SERVER};
use super::rules::{ServedLink, ServedLinks};
use crate::{Doubt, Page, PageId, Result, Wiki};

pub(crate) enum Judged {
    Good,
    NoPage,
    NoFile,
    NoAnchor,
    Unchecked(Doubt),
}

struct Anchors {
    keys: HashSet<String>,
    /// Whether the page may have others.
    is_open: bool,
}

pub(crate) struct Judge<'a> {
    wiki: &'a Wiki,
    rules: &'a dyn ServedLinks,
    fetched: Fetched<'a>,
    /// No further target is read once this many pages have been asked for.
    most_pages: usize,
    anchors: HashMap<PageId, Anchors>,
    files: HashMap<PageId, HashSet<String>>,
}

impl<'a> Judge<'a> {
    /// `fetched` has the pages whose links are to be judged.
    pub fn new(wiki: &'a Wiki, rules: &'a dyn ServedLinks, fetched: Fetched<'a>) -> Self {
        // A link may ask for several pages that do not exist before it finds its own.
        let most_pages = fetched.count() + 3 * PAGES_FROM_A_SERVER;
        Self { wiki, rules, fetched, most_pages, anchors: HashMap::new(), files: HashMap::new() }
    }

    /// Whether the caller may see each page that the link can mean.
    pub fn is_in_scope(&self, link: &ServedLink) -> bool {
        link.pages.iter().all(|id| self.wiki.permissions().sees(id))
    }

    pub fn judge(&mut self, link: &ServedLink) -> Result<Judged> {
        if let Some(doubt) = link.doubt {
            return Ok(Judged::Unchecked(doubt));
        }
        let page = match self.find(&link.pages)? {
            Ok(page) => page,
            Err(Judged::NoPage) if link.file.is_some() => return Ok(Judged::NoFile),
            Err(verdict) => return Ok(verdict),
        };
        match (&link.file, &link.anchor) {
            (None, None) => Ok(Judged::Good),
            (Some(name), _) => self.file(&page.id, name),
            (None, Some(anchor)) => self.anchor(page, anchor),
        }
    }

    /// The first of these pages that exists, or the verdict on a link that finds none.
    fn find(&mut self, ids: &[PageId]) -> Result<std::result::Result<Arc<Page>, Judged>> {
        let mut verdict =
            if ids.is_empty() { Judged::Unchecked(Doubt::Elsewhere) } else { Judged::NoPage };
        for id in ids {
            // Any other answer would tell whether a hidden page exists, or what it holds.
            if !self.wiki.permissions().sees(id) {
                verdict = Judged::Unchecked(Doubt::Withheld);
                continue;
            } else if !self.fetched.knows(id) && self.fetched.count() >= self.most_pages {
                return Ok(Err(Judged::Unchecked(Doubt::TooMany)));
            }
            match self.fetched.get(id)? {
                Fetch::Page(page) => return Ok(Ok(page)),
                Fetch::Withheld => verdict = Judged::Unchecked(Doubt::Withheld),
                Fetch::Missing => {}
            }
        }
        Ok(Err(verdict))
    }

    fn file(&mut self, page: &PageId, name: &str) -> Result<Judged> {
        if !self.files.contains_key(page) {
            let files = self.wiki.conventions().attachments.list(page)?.unwrap_or_default();
            self.files.insert(page.clone(), files.into_iter().map(|file| file.name).collect());
        }
        let is_there = self.files.get(page).is_some_and(|names| names.contains(name));
        Ok(if is_there { Judged::Good } else { Judged::NoFile })
    }

    /// A browser keeps the anchor when it is redirected.
    fn anchor(&mut self, mut page: Arc<Page>, key: &str) -> Result<Judged> {
        if let Some(target) = &page.facts.redirects_to {
            match self.find(PageId::new(target).ok().as_slice())? {
                Ok(target) => page = target,
                Err(_) => return Ok(Judged::Unchecked(Doubt::Withheld)),
            }
        }
        let rules = self.rules;
        let anchors = match self.anchors.entry(page.id.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let (is_read, survey) =
                    (rules.links(&page, &page.id)?.is_some(), page.syntax.survey(&page.text));
                let keys =
                    survey.anchors.iter().filter(|_| is_read).map(|one| rules.anchor_key(&one.id));
                place.insert(Anchors {
                    keys: keys.collect(),
                    is_open: survey.has_generated_text || !is_read,
                })
            }
        };
        Ok(if anchors.keys.contains(key) {
            Judged::Good
        } else if anchors.is_open || rules.may_generate_anchor(key) {
            Judged::Unchecked(Doubt::GeneratedText)
        } else {
            Judged::NoAnchor
        })
    }
}
