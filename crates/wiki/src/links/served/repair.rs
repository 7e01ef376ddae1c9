//! Making the links of one page on a server follow what a change moves.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use wikismith_markup::{Splice, splice};

use super::fetched::Fetched;
use super::rules::{NewTarget, ServedLink, ServedLinks};
use crate::links::relocations::Relocations;
use crate::{Change, Page, PageId, Result};

/// A page and one of its anchors. `None` stands for the page as a whole.
type Place = (PageId, Option<String>);

pub(crate) struct Repairer<'a> {
    rules: &'a dyn ServedLinks,
    moved: &'a Relocations,
    pub before: Fetched<'a>,
    /// For each id that the change fills or empties, whether it then has a page.
    after: HashMap<PageId, bool>,
    /// The anchors on the left are keys.
    anchors: HashMap<Place, Place>,
    /// A link that asks for none of these stays as it is, unless it has moved itself.
    pub concerned: HashSet<PageId>,
}

/// What has become of one page's links.
pub(crate) struct Repaired {
    pub text: String,
    /// Where the links start that have been written anew, in the old text.
    pub respelled: Vec<usize>,
    /// The same for those that should have been, and cannot be.
    pub left: Vec<usize>,
    /// Whether it has any link to a page that is concerned.
    pub has_concerned: bool,
    /// Where the links are that were understood, in the old text.
    links: Vec<Range<usize>>,
}

impl Repaired {
    /// The old text without the links that were understood. Its lines keep their numbers.
    pub fn without_links(&self, old: &str) -> String {
        let (mut kept, mut end) = (String::new(), 0);
        for span in &self.links {
            // One may lie in the label of another.
            let (start, next) = (span.start.max(end), span.end.max(end));
            kept.push_str(&old[end..start]);
            kept.push(' ');
            kept.extend(old[start..next].matches('\n'));
            end = next;
        }
        kept + &old[end..]
    }
}

/// Where a link has to lead once the change is saved.
struct Goal {
    /// `None` if it finds the right page as it is.
    page: Option<PageId>,
    anchor: Option<String>,
    is_reachable: bool,
}

impl<'a> Repairer<'a> {
    pub fn new(
        rules: &'a dyn ServedLinks,
        mut before: Fetched<'a>,
        moved: &'a Relocations,
        changes: &[Change],
    ) -> Self {
        let mut after = HashMap::new();
        for change in changes {
            change.place().into_iter().for_each(|place| before.note(&place.id, None));
            change.old().into_iter().for_each(|old| before.note(&old.id, Some(old)));
            after.extend(change.moved_from().map(|old| (old.clone(), false)));
            after.insert(change.id().clone(), change.new_text().is_some());
        }
        let mut anchors = HashMap::new();
        for one in moved.followed_anchors() {
            let from = (one.page.clone(), one.anchor.as_ref().map(|id| rules.anchor_key(id)));
            anchors.entry(from).or_insert((one.new_page.clone(), one.new_anchor.clone()));
        }
        let ends = moved.pages.iter().flat_map(|(old, new)| [old, new]);
        let concerned = ends.chain(anchors.keys().map(|(page, _)| page)).cloned().collect();
        Self { rules, moved, before, after, anchors, concerned }
    }

    /// `page` is as the change leaves it, and is stored as `old`. `None` if its links cannot be read.
    pub fn page(&mut self, page: &Page, old: Option<&PageId>) -> Result<Option<Repaired>> {
        let Some(links) = self.rules.links(page, &page.id)? else { return Ok(None) };
        let mut origins = self.moved.link_origins(&page.id);
        let mut as_written: HashMap<PageId, Vec<ServedLink>> = HashMap::new();
        let (mut goals, mut left, mut has_concerned) = (Vec::new(), Vec::new(), false);
        for (position, now) in links.iter().enumerate() {
            let origin = origins.take(&now.link).filter(|origin| *origin != page.id);
            let Some(origin) = origin.or_else(|| old.cloned()) else { continue };
            if origin != page.id && !as_written.contains_key(&origin) {
                as_written
                    .insert(origin.clone(), self.rules.links(page, &origin)?.unwrap_or_default());
            }
            let was = as_written.get(&origin).and_then(|all| all.get(position)).unwrap_or(now);
            let is_concerned = was.pages.iter().any(|id| self.concerned.contains(id));
            has_concerned |= is_concerned;
            if !is_concerned && was.pages == now.pages {
                continue;
            }
            match self.goal(was, now)? {
                Some(goal) if goal.is_reachable => goals.push((position, goal)),
                Some(_) => left.push(now.link.span.start),
                None => {}
            }
        }
        let targets = goals.iter().map(|(position, Goal { page, anchor, .. })| {
            (*position, NewTarget { page: page.as_ref(), anchor: anchor.as_deref() })
        });
        let written = self.rules.respell(page, &targets.collect::<Vec<_>>())?;
        let (mut splices, mut respelled) = (Vec::<Splice>::new(), Vec::new());
        for ((position, _), new) in goals.iter().zip(written) {
            let start = links[*position].link.span.start;
            if new.is_some() { &mut respelled } else { &mut left }.push(start);
            splices.extend(new.into_iter().flatten());
        }
        splices.sort_by_key(|one| one.span.start);
        let understood = links.iter().filter(|one| one.doubt.is_none());
        let mut links: Vec<_> = understood.map(|one| one.link.span.clone()).collect();
        links.sort_by_key(|span| span.start);
        let text = splice(&page.text, &splices);
        Ok(Some(Repaired { text, respelled, left, has_concerned, links }))
    }

    /// `was` is the link as it read where it was written. `None` where it can stay.
    fn goal(&mut self, was: &ServedLink, now: &ServedLink) -> Result<Option<Goal>> {
        let Some(target) = self.before.first(&was.pages)? else { return Ok(None) };
        let mut page = self.moved.pages.get(&target.id).unwrap_or(&target.id).clone();
        let mut anchor = was.anchor.clone();
        // Through a redirect, an anchor names a place in another page.
        let behind = target.facts.redirects_to.as_ref().filter(|_| was.anchor.is_some());
        let behind = behind.and_then(|id| PageId::new(id).ok());
        let place = (behind.as_ref().unwrap_or(&target.id).clone(), was.anchor.clone());
        let anchor_move = self.anchors.get(&place).filter(|_| was.file.is_none()).cloned();
        if let Some((new_page, new_anchor)) = &anchor_move {
            anchor.clone_from(new_anchor);
            if behind.as_ref() != Some(new_page) {
                page = self.moved.pages.get(new_page).unwrap_or(new_page).clone();
            }
        }
        // Nothing can be done for a link to a page that is deleted.
        if self.after.get(&page) == Some(&false) {
            return Ok(None);
        }
        let finds_it = self.finds_after(now)?.is_some_and(|found| found == page);
        let key = anchor.as_ref().map(|anchor| self.rules.anchor_key(anchor));
        if finds_it && key == was.anchor {
            return Ok(None);
        }
        // A page that is merged into another would be included with all of that.
        let is_merged = was.is_include && was.anchor.is_none() && anchor_move.is_some();
        let is_reachable = was.doubt.is_none() && !is_merged;
        Ok(Some(Goal { page: (!finds_it).then_some(page), anchor, is_reachable }))
    }

    fn finds_after(&mut self, link: &ServedLink) -> Result<Option<PageId>> {
        for id in &link.pages {
            let exists = match self.after.get(id) {
                Some(exists) => *exists,
                None => self.before.page(id)?.is_some(),
            };
            if exists {
                return Ok(Some(id.clone()));
            }
        }
        Ok(None)
    }
}
