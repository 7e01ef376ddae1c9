//! The links that a set of changes breaks, or sends elsewhere.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use wikismith_markup::{Anchor, Directive, Link, LinkRole, LinkStyle, Outline};

use super::faults::{Fault, Verdict};
use super::graph::{CatalogGraph, Graph, Resolution};
use super::overlay::{ChangedPage, Overlay};
use super::referrers::Referrer;
use super::relocations::Relocations;
use super::rules::LinkRules;
use crate::indexed_page::LinkRef;
use crate::text::decode;
use crate::{
    Change, ChangeSet, FileChange, IndexedPage, PageId, Part, Permissions, Provider, Result,
    SourceFile, Wiki,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LinkWarning {
    /// The page that holds the link, or the path of another file from the project's root.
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
pub(crate) fn link_warnings(
    wiki: &Wiki,
    changes: &ChangeSet,
    moved: &Relocations,
    repaired: &[PageId],
) -> Result<Vec<LinkWarning>> {
    if wiki.capabilities().backlinks != Provider::Catalog {
        return Ok(Vec::new());
    }
    let (catalog, permissions) = (wiki.catalog()?, wiki.permissions());
    let files_leave = changes.files().iter().any(FileChange::leaves_its_place);
    let markers = wiki.conventions().surroundings.part_markers();
    let cut: HashMap<_, _> =
        changes.pages().iter().filter_map(|one| may_lose_parts(one, markers)).collect();
    let is_quiet = !files_leave && cut.is_empty();
    if is_quiet && changes.pages().iter().all(changes_only_prose) {
        return Ok(Vec::new());
    }
    let changed = ChangedPage::all(catalog, changes.pages());
    // A change that concerns no link need not wait for the catalog.
    if is_quiet && !changed.iter().any(|page| concerns_links(page, catalog.is_loaded())) {
        return Ok(Vec::new());
    }
    let loses_targets = files_leave || changed.iter().any(ChangedPage::loses_targets);
    let files = if loses_targets { before_and_after(wiki, changes)? } else { Vec::new() };
    let pages = catalog.pages()?;
    let before = CatalogGraph::new(&pages, wiki.files());
    let after = Overlay::with_files(&before, &changed, changes.files());
    let updates =
        changes.pages().iter().zip(&changed).filter(|(_, page)| page.shows_from_outside());
    let mut reassigned: HashSet<_> =
        updates.flat_map(|(change, _)| reassigned_anchors(change)).collect();
    for followed in moved.followed_anchors() {
        reassigned.remove(&(followed.page.clone(), followed.anchor.clone().unwrap_or_default()));
    }
    let check = LinkCheck {
        rules: catalog.rules(),
        after: &after,
        reassigned,
        repaired: repaired.iter().collect(),
        cut: &cut,
        permissions,
    };

    let own = changed.iter().filter_map(|page| Some((page.old.as_ref(), page.new.as_ref()?)));
    let cut_pages = cut.keys().filter_map(|id| Some(&**pages.get(id)?));
    let others = after.bystanders(cut_pages).into_iter().map(|page| (Some(page), page));
    let visible = own.chain(others).filter(|(_, new)| permissions.sees(&new.id));
    let mut warnings: Vec<_> = visible.flat_map(|(old, new)| check.page(old, new)).collect();
    for (old, new) in &files {
        let name = wiki.name_of_file(&old.path)?;
        let found = check.page(Some(old), new.as_ref().unwrap_or(old)).into_iter();
        warnings.extend(found.map(|warning| LinkWarning { page: name.clone(), ..warning }));
    }
    Ok(warnings)
}

/// The entry of each file that refers to pages, and its new one if it is written. One that leaves
/// its place is left out.
fn before_and_after(
    wiki: &Wiki,
    changes: &ChangeSet,
) -> Result<Vec<(IndexedPage, Option<IndexedPage>)>> {
    let by_path: HashMap<&str, &FileChange> = (changes.files().iter())
        .flat_map(|change| change.paths().into_iter().map(move |path| (path.as_str(), change)))
        .collect();
    let page_files = changes.pages().iter().filter_map(|change| change.old()?.file.as_ref());
    let linked: HashSet<&str> = page_files.map(|file| file.path.as_str()).collect();
    let mut files = Vec::new();
    for Referrer { file, kind, entry, .. } in wiki.links().only_visible(Referrer::all(wiki)?) {
        match by_path.get(&*file.path) {
            // The text of a linked page is judged as that page.
            None if linked.contains(&*file.path) => {}
            None => files.push((entry, None)),
            Some(FileChange::Write { new: Some(bytes), .. }) => {
                let new = SourceFile { text: decode(&file.path, bytes.clone())?, path: file.path };
                files.push((entry, Some(Referrer::new(wiki, new, kind)?.entry)));
            }
            Some(_) => {}
        }
    }
    Ok(files)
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

/// The page and its two texts, if it loses one of these markers or its sections change their order.
fn may_lose_parts<'c>(change: &'c Change, markers: &[&str]) -> Option<(&'c PageId, [&'c str; 2])> {
    let Change::Update { page, text } = change else { return None };
    let loses = |marker: &&str| text.matches(marker).count() < page.text.matches(marker).count();
    let anchors = |text| page.syntax.headings(text).into_iter().map(|heading| heading.anchor);
    let is_cut =
        markers.iter().any(loses) || !markers.is_empty() && anchors(&page.text).ne(anchors(text));
    is_cut.then_some((&page.id, [&page.text, text]))
}

fn what_link(link: &Link) -> (LinkStyle, LinkRole, &str) {
    (link.style, link.role, &link.target)
}

/// A label and a page may have the same name.
fn name_of(link: &LinkRef) -> (bool, &str) {
    (link.style == LinkStyle::Label, &link.target)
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
    repaired: HashSet<&'a PageId>,
    /// The old and the new text of the pages of which an include may now get less, or something else.
    cut: &'a HashMap<&'a PageId, [&'a str; 2]>,
    permissions: &'a Permissions,
}

impl LinkCheck<'_> {
    /// Whether the change only spells some of the page's links anew.
    fn is_repaired(&self, page: &IndexedPage) -> bool {
        self.repaired.contains(&page.id)
    }

    fn page(&self, old: Option<&IndexedPage>, new: &IndexedPage) -> Vec<LinkWarning> {
        let old_links = old.map_or(&[][..], |old| &*old.links);
        let by_target: HashMap<(bool, &str), &LinkRef> =
            old_links.iter().map(|link| (name_of(link), link)).collect();
        let is_moved = old.is_some_and(|old| old.id != new.id || self.is_repaired(new))
            && old_links.len() == new.links.len();
        let warnings = new.links.iter().enumerate().filter_map(|(position, link)| {
            // A move may have spelled each link anew, but has kept their order.
            let earlier = if is_moved {
                old_links.get(position)
            } else {
                by_target.get(&name_of(link)).copied()
            };
            let cause = self.cause(old.zip(earlier), new, link)?;
            let (page, target) = (new.id.clone(), link.target.clone());
            Some(LinkWarning { page, line: link.line, target, cause })
        });
        warnings.collect()
    }

    /// Each pair is a page and the one whose text it takes in, before the change and after it.
    fn lost_in_include(
        &self,
        old: (&IndexedPage, &IndexedPage),
        new: (&IndexedPage, &IndexedPage),
    ) -> Option<String> {
        let works = |graph: &dyn Graph, page: &IndexedPage, link: &LinkRef| {
            let parsed = self.rules.parse_link(page.node(), &link.to_link());
            parsed.is_none_or(|parsed| {
                !matches!(graph.follow(page, &parsed.into_hashed()), Resolution::Missing)
            })
        };
        let mut pairs = old
            .1
            .links
            .iter()
            .zip(new.1.links.iter())
            .filter(|_| old.1.links.len() == new.1.links.len());
        let (_, lost) = pairs.find(|(was, is)| {
            is.is_followed()
                && works(self.after.before, old.0, was)
                && !works(self.after, new.0, is)
        })?;
        Some(lost.target.clone())
    }

    fn lost_part(&self, include: &LinkRef, of: &IndexedPage) -> Option<String> {
        let (part, [old, new]) = (include.parsed.part.as_deref()?, self.cut.get(&of.id)?);
        let cause = match part {
            _ if !part.is_in(old) || !self.permissions.sees(&of.id) => return None,
            _ if !part.is_in(new) => Fault::NoPart.cause(self.permissions),
            Part::UpToLine(line)
                if old.lines().take(*line).last() != new.lines().take(*line).last() =>
            {
                "it now takes in other lines".to_owned()
            }
            _ => return None,
        };
        Some(cause)
    }

    /// `earlier` is the same link before the change, with its page, unless it is new.
    fn cause(
        &self,
        earlier: Option<(&IndexedPage, &LinkRef)>,
        page: &IndexedPage,
        link: &LinkRef,
    ) -> Option<String> {
        if matches!(link.role, LinkRole::Redirected | LinkRole::Unused) {
            return None;
        }
        let now = self.after.follow(page, &link.parsed);
        let was =
            earlier.map(|(page, link)| (page, link, self.after.before.follow(page, &link.parsed)));
        let verdict_before = was.as_ref().map(|(page, link, target)| {
            Verdict::of(self.rules, self.after.before, (page, link), target)
        });
        let was_found = was.as_ref().is_some_and(|(.., end)| !matches!(end, Resolution::Missing));
        let fault = match (verdict_before, Verdict::of(self.rules, self.after, (page, link), &now))
        {
            (Some(Verdict::Broken(_)), _) => return None,
            (_, Verdict::Broken(fault)) => Some(fault),
            // What it has led to is gone, whatever else might take its place.
            (Some(Verdict::Good), Verdict::Unchecked(_) | Verdict::NoReference) => match &now {
                Resolution::Missing if was_found && link.style == LinkStyle::Label => {
                    Some(Fault::NoLabel)
                }
                Resolution::Missing if was_found => Some(Fault::NoPage),
                Resolution::Page { entry, .. } => Some(Fault::NoAnchor(entry)),
                _ => None,
            },
            _ => None,
        };
        if let Some(fault) = fault {
            return (!fault.is_hidden(self.permissions)).then(|| fault.cause(self.permissions));
        }
        let (old_page, _, was) = was?;
        let (Resolution::Page { entry: old, .. }, Resolution::Page { entry: new, key, .. }) =
            (was, now)
        else {
            return None;
        };
        if let Some(cause) = self.lost_part(link, new) {
            return Some(cause);
        } else if link.brings_text()
            && link.style != LinkStyle::Include(Directive::Import)
            && self.permissions.sees(&new.id)
        {
            let lost = self.lost_in_include((old_page, old), (page, new))?;
            return Some(format!(
                "the link {lost:?} in the included text is followed from here, and no longer works"
            ));
        }
        let is_rewritten = earlier.is_some_and(|(_, was)| was.target != link.target);
        // A label is meant to lead wherever its text goes.
        let is_label = link.style == LinkStyle::Label
            || link.target.starts_with('#') && key == Some(0) && self.rules.has_labels();
        if is_rewritten && self.is_repaired(page) || is_label {
            return None;
        } else if self.after.successor(&old.id).is_none_or(|successor| successor.id != new.id) {
            let name =
                if self.permissions.sees(&new.id) { new.id.as_str() } else { "another page" };
            // A link that the change itself has rewritten is meant to lead elsewhere.
            return (!is_rewritten).then(|| format!("it now leads to {name}"));
        }
        let anchor = (new.id.clone(), link.parsed.anchor(key)?.to_owned());
        self.reassigned.contains(&anchor).then(|| "it now leads to another section".to_owned())
    }
}
