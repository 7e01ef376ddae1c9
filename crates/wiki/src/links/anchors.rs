//! Where a link's fragment has to lead once headings have moved or been renamed.

use std::collections::HashMap;

use wikismith_markup::markdown::{Markdown, github_ids};
use wikismith_markup::{Anchor, Survey, Syntax, docutils_id};

use super::relocations::Relocations;
use super::rules::LinkRules;
use crate::{Catalog, Change, PageId, Result};

/// A page and the id of one of its anchors. `None` stands for the page as a whole.
pub(super) type Place = (PageId, Option<String>);

/// The anchors of the changed pages, before and after.
pub(super) struct AnchorMoves<'a> {
    rules: &'a dyn LinkRules,
    usual_form: usize,
    moves: HashMap<Place, Place>,
    old: HashMap<PageId, Anchors>,
    new: HashMap<PageId, Anchors>,
}

struct Anchors {
    all: Vec<Anchor>,
    /// For each, the id that the repository's host gives it.
    on_host: Vec<String>,
}

impl Anchors {
    fn of(syntax: Syntax, text: &str, is_read_on_host: bool) -> Self {
        let Survey { anchors: all, headings, .. } = syntax.survey(text);
        if syntax == Syntax::Rst {
            let others = all
                .iter()
                .filter(|anchor| anchor.heading.is_none())
                .map(|anchor| docutils_id(&anchor.id));
            return Self {
                on_host: github_ids(&headings).into_iter().chain(others).collect(),
                all,
            };
        }
        let host = Syntax::MarkdownWith(Markdown::GITHUB);
        let theirs = if is_read_on_host { host.survey(text).anchors } else { Vec::new() };
        let by_start: HashMap<_, _> =
            theirs.into_iter().filter_map(|one| Some((one.section_start?, one.id))).collect();
        let on_host = all.iter().map(|anchor| {
            anchor.section_start.and_then(|at| by_start.get(&at)).unwrap_or(&anchor.id).clone()
        });
        Self { on_host: on_host.collect(), all }
    }

    fn find(&self, rules: &dyn LinkRules, fragment: &str, is_on_host: bool) -> Option<usize> {
        let on_host = || self.on_host.iter().position(|id| *id == fragment.to_lowercase());
        is_on_host.then(on_host).flatten().or_else(|| rules.find_anchor(&self.all, fragment))
    }
}

impl<'a> AnchorMoves<'a> {
    /// `is_read_on_host` says whether any link is followed on the repository's host.
    pub fn new(
        catalog: &'a Catalog,
        changes: &[Change],
        moved: &Relocations,
        is_read_on_host: bool,
    ) -> Result<Self> {
        let (mut moves, mut old, mut new) = (HashMap::new(), HashMap::new(), HashMap::new());
        for anchor in moved.followed_anchors() {
            let to = (anchor.new_page.clone(), anchor.new_anchor.clone());
            moves.entry((anchor.page.clone(), anchor.anchor.clone())).or_insert(to);
        }
        for change in changes.iter().filter(|_| !moves.is_empty()) {
            let syntax = catalog.feed().syntax_of(&catalog.path_after(change));
            let anchors = |text| Anchors::of(syntax, text, is_read_on_host);
            old.extend(change.old().map(|page| (page.id.clone(), anchors(&page.text))));
            new.extend(change.new_text().map(|text| (change.id().clone(), anchors(text))));
        }
        let rules = catalog.rules();
        let usual_form = if moves.is_empty() { 0 } else { rules.usual_anchor_form()? };
        Ok(Self { rules, usual_form, moves, old, new })
    }

    /// The page and the fragment that take the place of a link's. `None` where only the page's own
    /// move matters. `new_page` is where that leads.
    pub fn follow(
        &self,
        (page, new_page): (&PageId, &PageId),
        fragment: Option<&str>,
        is_on_host: bool,
    ) -> Option<Place> {
        let Some(fragment) = fragment else {
            let whole = self.moves.get(&(page.clone(), None))?;
            let (page, id) =
                self.title_for_label(page, whole).filter(|_| is_on_host).unwrap_or(whole);
            let name =
                id.as_ref().and_then(|id| self.name((page, id), "", self.usual_form, is_on_host));
            return Some((page.clone(), name));
        };
        let old = self.old.get(page)?;
        let anchor = &old.all[old.find(self.rules, fragment, is_on_host)?];
        // A link keeps its form: one that quoted the old heading quotes the new one.
        let key = self.rules.anchor_key(fragment);
        let names = self.rules.anchor_names(anchor);
        let has_key = |name: &String| self.rules.anchor_key(name) == key;
        let usual = Some(self.usual_form)
            .filter(|form| names.get(*form).is_some_and(|name| name == fragment));
        let exact = usual.or_else(|| names.iter().position(|name| name == fragment));
        let form = exact.or_else(|| names.iter().position(has_key)).unwrap_or(0);
        let (page, id) = match self.moves.get(&(page.clone(), Some(anchor.id.clone()))) {
            Some((page, None)) => return Some((page.clone(), None)),
            Some((page, Some(id))) => (page, id),
            None => (new_page, &anchor.id),
        };
        Some((page.clone(), Some(self.name((page, id), fragment, form, is_on_host)?)))
    }

    /// Where the first heading of `page` has gone, if the page as a whole has become a label. The
    /// repository's host may not know that.
    fn title_for_label(&self, page: &PageId, (new_page, id): &Place) -> Option<&Place> {
        let is_label =
            |anchor: &Anchor| anchor.heading.is_none() && Some(&anchor.id) == id.as_ref();
        let title = self.old.get(page)?.all.first().filter(|first| first.heading.is_some())?;
        self.new
            .get(new_page)?
            .all
            .iter()
            .any(is_label)
            .then(|| self.moves.get(&(page.clone(), Some(title.id.clone()))))?
    }

    /// A fragment for an anchor as it will be, which is `like` if that still finds it. `None` if the
    /// anchor is deleted.
    fn name(
        &self,
        (page, id): (&PageId, &String),
        like: &str,
        form: usize,
        is_on_host: bool,
    ) -> Option<String> {
        let new = self.new.get(page)?;
        let position = new.all.iter().position(|anchor| anchor.id == *id)?;
        let finds_it = |name: &String| new.find(self.rules, name, is_on_host) == Some(position);
        let own = self.rules.anchor_names(&new.all[position]);
        let plain = match is_on_host {
            true => &new.on_host[position],
            false => own.get(form).or(own.first())?,
        };
        let longer = self.rules.longer_anchor_names(&new.all, position, like);
        let kept = (!like.is_empty()).then(|| like.to_owned());
        let is_chain = like.contains('#');
        let names = kept.into_iter().chain((!is_chain).then(|| plain.clone())).chain(longer);
        names.chain(own.iter().cloned()).find(finds_it).or_else(|| Some(plain.clone()))
    }
}
