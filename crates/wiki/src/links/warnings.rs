//! The links that a set of changes breaks, or sends elsewhere.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle, Outline};

use super::faults::Fault;
use super::graph::{CatalogGraph, Graph, Resolution};
use super::overlay::{ChangedPage, Overlay};
use super::rules::LinkRules;
use crate::indexed_page::LinkRef;
use crate::{
    Change, ChangeSet, FileChange, IndexedPage, PageId, Permissions, Provider, Result, Wiki,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LinkWarning {
    /// The page that holds the link.
    pub page: PageId,
    pub line: usize,
    /// The link's target as it is written.
    pub target: String,
    pub cause: String,
}

impl LinkWarning {
    /// What tells this link from others, also after lines have been added above it.
    pub(crate) fn link(&self) -> (PageId, String) {
        (self.page.clone(), self.target.clone())
    }
}

/// It names only the pages that the caller may see.
pub(crate) fn link_warnings(wiki: &Wiki, changes: &ChangeSet) -> Result<Vec<LinkWarning>> {
    if wiki.capabilities().backlinks != Provider::Catalog {
        return Ok(Vec::new());
    }
    let (catalog, permissions) = (wiki.catalog()?, wiki.permissions());
    let files_leave = changes.files().iter().any(FileChange::leaves_its_place);
    if !files_leave && changes.pages().iter().all(changes_only_prose) {
        return Ok(Vec::new());
    }
    let changed = ChangedPage::all(catalog, changes.pages());
    // A change that concerns no link need not wait for the catalog.
    if !files_leave && !changed.iter().any(|page| concerns_links(page, catalog.is_loaded())) {
        return Ok(Vec::new());
    }
    let pages = catalog.pages()?;
    let before = CatalogGraph::new(&pages, wiki.files());
    let after = Overlay::with_files(&before, &changed, changes.files());
    let updates =
        changes.pages().iter().zip(&changed).filter(|(_, page)| page.shows_from_outside());
    let reassigned = updates.flat_map(|(change, _)| reassigned_anchors(change)).collect();
    let check = LinkCheck { rules: catalog.rules(), after: &after, reassigned, permissions };

    let own = changed.iter().filter_map(|page| Some((page.old.as_ref(), page.new.as_ref()?)));
    let others = after.bystanders(std::iter::empty()).into_iter().map(|page| (Some(page), page));
    let visible = own.chain(others).filter(|(_, new)| permissions.sees(&new.id));
    Ok(visible.flat_map(|(old, new)| check.page(old, new)).collect())
}

/// Whether a page keeps its front matter, anchors and links, as it does in most edits.
fn changes_only_prose(change: &Change) -> bool {
    let Change::Update { page, text } = change else { return false };
    let [old_start, new_start] =
        [&page.text, text].map(|text| &text[..page.syntax.body_start(text)]);
    old_start == new_start && {
        let [old, new] = [&page.text, text].map(|text| page.syntax.survey(text));
        let (old_anchors, new_anchors) = (old.anchors.iter(), new.anchors.iter());
        old.title == new.title
            && old.links.iter().map(what_link).eq(new.links.iter().map(what_link))
            && old_anchors.map(what_anchor).eq(new_anchors.map(what_anchor))
    }
}

fn what_link(link: &Link) -> (LinkStyle, LinkRole, &str) {
    (link.style, link.role, &link.target)
}

fn what_anchor(anchor: &Anchor) -> (&str, Option<&str>) {
    (&anchor.id, anchor.heading.as_deref())
}

fn concerns_links(page: &ChangedPage, is_catalog_loaded: bool) -> bool {
    let targets = |entry: &'_ IndexedPage| -> HashSet<String> {
        entry.links.iter().map(|link| link.target.clone()).collect()
    };
    match (&page.old, &page.new) {
        (None, Some(new)) => is_catalog_loaded || !new.links.is_empty(),
        (Some(old), Some(new)) => {
            page.shows_from_outside() || !targets(new).is_subset(&targets(old))
        }
        (_, None) => true,
    }
}

/// The anchors that pass to another section, as `notes` does when the first of two "Notes" goes.
fn reassigned_anchors(change: &Change) -> Vec<(PageId, String)> {
    const MOST_REPEATS: usize = 50;
    let Change::Update { page, text } = change else { return Vec::new() };
    let (old, new) = (page.outline(), Outline::parse(&**text, page.syntax));
    let repeated = old.entries().chain(new.entries()).filter(|entry| entry.duplicate);
    let anchors: HashSet<&str> = repeated.map(|entry| entry.anchor).take(MOST_REPEATS).collect();
    let is_reassigned = |anchor: &&str| {
        let (Ok(was), Ok(is)) = (old.find(anchor), new.find(anchor)) else { return false };
        let body = |outline: &Outline<'_>, section| {
            outline.body(section, wikismith_markup::Reach::Body).to_owned()
        };
        let same_place = old.counterpart(was, &new) == Some(is);
        new.anchor(is) == *anchor && !same_place && body(&old, was) != body(&new, is)
    };
    anchors
        .into_iter()
        .filter(is_reassigned)
        .map(|anchor| (page.id.clone(), anchor.to_owned()))
        .collect()
}

struct LinkCheck<'a> {
    rules: &'a dyn LinkRules,
    after: &'a Overlay<'a>,
    reassigned: HashSet<(PageId, String)>,
    permissions: &'a Permissions,
}

impl LinkCheck<'_> {
    fn page(&self, old: Option<&IndexedPage>, new: &IndexedPage) -> Vec<LinkWarning> {
        let old_links = old.map_or(&[][..], |old| &*old.links);
        let by_target: HashMap<&str, &LinkRef> =
            old_links.iter().map(|link| (&*link.target, link)).collect();
        let is_moved =
            old.is_some_and(|old| old.id != new.id) && old_links.len() == new.links.len();
        let warnings = new.links.iter().enumerate().filter_map(|(position, link)| {
            // A move may have spelled each link anew, but has kept their order.
            let earlier = if is_moved {
                old_links.get(position)
            } else {
                by_target.get(&*link.target).copied()
            };
            let cause = self.cause(old.zip(earlier), new, link)?;
            let (page, target) = (new.id.clone(), link.target.clone());
            Some(LinkWarning { page, line: link.line, target, cause })
        });
        warnings.collect()
    }

    /// `earlier` is the same link before the change, with its page, unless it is new.
    fn cause(
        &self,
        earlier: Option<(&IndexedPage, &LinkRef)>,
        page: &IndexedPage,
        link: &LinkRef,
    ) -> Option<String> {
        let now = self.after.follow(page, &link.parsed);
        let was =
            earlier.map(|(page, link)| (page, link, self.after.before.follow(page, &link.parsed)));
        if was
            .as_ref()
            .is_some_and(|(page, link, target)| Fault::of(self.rules, page, link, target).is_some())
        {
            return None;
        } else if let Some(fault) = Fault::of(self.rules, page, link, &now) {
            return (!fault.is_hidden(self.permissions)).then(|| fault.cause(self.permissions));
        }
        let (Resolution::Page { entry: old, .. }, Resolution::Page { entry: new, key, .. }) =
            (was?.2, now)
        else {
            return None;
        };
        if self.after.successor(&old.id).is_none_or(|successor| successor.id != new.id) {
            let name =
                if self.permissions.sees(&new.id) { new.id.as_str() } else { "another page" };
            return Some(format!("it now leads to {name}"));
        }
        let anchor = (new.id.clone(), link.parsed.anchor(key)?.to_owned());
        self.reassigned.contains(&anchor).then(|| "it now leads to another section".to_owned())
    }
}
