//! Making links follow the pages, files and anchors that a change moves.

use std::collections::HashMap;

use wikismith_markup::{Anchor, Link, Syntax};

use crate::catalog::Catalog;
use crate::change::{Change, ChangeSet, FileChange};
use crate::conventions::{FileEdit, Navigation};
use crate::error::{Error, ErrorKind, Result};
use crate::indexed_page::{IndexedPage, Problem};
use crate::links::files::Files;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::overlay::{ChangedPage, Overlay};
use crate::links::paths;
use crate::links::relink::{Relinker, respelled, with_fragment};
use crate::links::relocations::Relocations;
use crate::links::rules::{Destination, LinkRules, Spelling};
use crate::names::{FilePath, PageId};
use crate::store::Provider;
use crate::wiki::Wiki;

/// For a page and a fragment's key, the page and the fragment that take their place.
type Fragments = HashMap<(PageId, Option<String>), (PageId, Option<String>)>;

impl Wiki {
    /// [`Wiki::repair_links`], and the repairs to the site's navigation. Also returns a notice for
    /// each file that names what has moved, and that cannot be repaired.
    pub(crate) fn follow_moves(
        &self,
        changes: ChangeSet,
        moved: &Relocations,
    ) -> Result<(ChangeSet, Vec<String>)> {
        let feed = self.backend.catalog()?.feed();
        let of_pages = changes.changes().iter().filter_map(|change| match change {
            Change::Rename { page, to, .. } => {
                Some((feed.file_of(&page.id, None).0, feed.file_of(&to.id, Some(&page.id)).0))
            }
            _ => None,
        });
        let moves: Vec<(String, String)> = of_pages.chain(moved.files.clone()).collect();
        self.check_can_read_all_links(&changes)?;
        let Navigation { edits, mut notices } = self.backend.conventions.navigation(&moves);
        let mut changes = self.repair_links(changes, moved)?;
        for FileEdit { path, old, new } in edits {
            if self.capabilities().files {
                changes.push_file(rewritten(path, old, new)?);
            } else {
                notices
                    .push(format!("{path} still has the old path, and has to be changed by hand."));
            }
        }
        Ok((changes, notices))
    }

    /// A page that cannot be read may link to one that moves, unless its bytes lack that one's names.
    fn check_can_read_all_links(&self, changes: &ChangeSet) -> Result<()> {
        let letters =
            |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let moved = changes
            .changes()
            .iter()
            .filter_map(|change| change.old().filter(|old| old.id != *change.id()));
        let names: Vec<String> = moved
            .flat_map(|page| [paths::name(page.id.as_str()), &page.title].map(letters))
            .collect();
        let pages = self.backend.catalog()?.pages()?;
        for entry in pages.entries().filter(|_| !names.is_empty()) {
            let Some(Problem::Unreadable(cause)) = &entry.problem else { continue };
            let bytes = FilePath::new(&entry.path)
                .ok()
                .and_then(|path| self.backend.store.read_file(&path).ok().flatten());
            let text =
                bytes.map(|bytes| letters(&String::from_utf8_lossy(&bytes).replace("%20", "")));
            if text.is_none_or(|text| names.iter().any(|name| text.contains(name))) {
                let cause = if self.sees(&entry.id) { cause } else { "It is outside --only-pages" };
                let message = format!("A page that may link to what moves cannot be read. {cause}");
                return Err(Error::new(
                    ErrorKind::UnsafeEdit,
                    message,
                    "Nothing was written. Make that page readable, then retry.",
                ));
            }
        }
        Ok(())
    }

    /// `changes`, together with the repairs to the links that would otherwise break or lead
    /// elsewhere. Call it inside [`Wiki::write`], with no hold on the catalog's pages.
    pub fn repair_links(&self, mut changes: ChangeSet, moved: &Relocations) -> Result<ChangeSet> {
        if self.capabilities().backlinks != Provider::Catalog {
            return Ok(changes);
        }
        let catalog = self.backend.catalog()?;
        let changed = ChangedPage::all(catalog, &changes);
        let pages = catalog.pages()?;
        let before = CatalogGraph::new(&pages, Files::new(&*self.backend.store));
        let after = Overlay::new(&before, &changed, &moved.files);
        let mut page_moves = moved.pages.clone();
        page_moves.extend(changes.changes().iter().filter_map(|change| match change {
            Change::Rename { page, to, .. } => Some((page.id.clone(), to.id.clone())),
            _ => None,
        }));
        let fragments = fragments(catalog, &changes, moved);
        let repair = Repair { rules: catalog.rules(), after: &after, moved, page_moves, fragments };

        let (unrepaired, mut repaired) = (changes.take_changes(), changes);
        for (mut change, ChangedPage { old, new }) in unrepaired.into_iter().zip(&changed) {
            let syntax = catalog.syntax_for(change.id(), change.old().map(|page| &page.id));
            if let (Some(text), Some(new)) = (change.new_text_mut(), new) {
                *text = repair.page(text, syntax, old.as_ref().unwrap_or(new), new)?;
            }
            repaired.push(change);
        }
        let sources = moved.pages.keys().chain(moved.anchors.iter().map(|anchor| &anchor.page));
        let bystanders = after.bystanders(sources.filter_map(|id| Some(&**pages.get(id)?)));
        let read = |entry: &IndexedPage| {
            let page = self.backend.store.read(&entry.id)?;
            Ok::<_, Error>(page.map(|page| (page.syntax.survey(&page.text).links, page)))
        };
        for (entry, found) in bystanders.iter().zip(self.read_each(bystanders.clone(), read)) {
            let Some((links, page)) = found? else { continue };
            let text = repair.links(&links, &page.text, page.syntax, entry, entry)?;
            if text != page.text && !self.sees(&page.id) {
                let message = "The change would have to repair a page outside --only-pages";
                return Err(Error::new(ErrorKind::Forbidden, message, "Ask the user to make it."));
            }
            repaired.push(Change::Update { page, text });
        }
        let outside = self.capabilities().files.then(|| self.backend.conventions.outside_pages());
        for (path, old) in outside.unwrap_or_default() {
            let (entry, syntax) = catalog.entry_outside(&path, &old)?;
            let new = repair.page(&old, syntax, &entry, &entry)?;
            repaired.push_file(rewritten(path, old, new)?);
        }
        Ok(repaired)
    }
}

fn rewritten(path: String, old: String, new: String) -> Result<FileChange> {
    Ok(FileChange::Write {
        path: FilePath::new(path)?,
        old: Some(old.into()),
        new: Some(new.into()),
    })
}

fn fragments(catalog: &Catalog, changes: &ChangeSet, moved: &Relocations) -> Fragments {
    let (rules, mut fragments) = (catalog.rules(), Fragments::new());
    if moved.anchors.is_empty() {
        return fragments;
    }
    let (mut old_anchors, mut new_anchors) = (HashMap::new(), HashMap::new());
    for change in changes.changes() {
        let syntax = catalog.syntax_for(change.id(), change.old().map(|page| &page.id));
        old_anchors.extend(change.old().map(|page| (&page.id, syntax.survey(&page.text).anchors)));
        new_anchors
            .extend(change.new_text().map(|text| (change.id(), syntax.survey(text).anchors)));
    }
    let names = |anchors: Option<&Vec<Anchor>>, id: &Option<String>| -> Vec<String> {
        let found = anchors.into_iter().flatten().find(|anchor| Some(&anchor.id) == id.as_ref());
        found.map(|anchor| rules.anchor_names(anchor)).unwrap_or_default()
    };
    for anchor in &moved.anchors {
        let old = names(old_anchors.get(&anchor.page), &anchor.anchor);
        let new = names(new_anchors.get(&anchor.new_page), &anchor.new_anchor);
        let keys = old.iter().map(|name| Some(rules.anchor_key(name)));
        // A link keeps its form: one that quoted the old heading quotes the new one.
        for (form, key) in keys.chain(anchor.anchor.is_none().then_some(None)).enumerate() {
            let name = new.get(form).or(new.first()).cloned();
            fragments.entry((anchor.page.clone(), key)).or_insert((anchor.new_page.clone(), name));
        }
    }
    fragments
}

struct Repair<'a> {
    rules: &'a dyn LinkRules,
    after: &'a Overlay<'a>,
    moved: &'a Relocations,
    page_moves: HashMap<PageId, PageId>,
    fragments: Fragments,
}

impl Repair<'_> {
    /// `text` with its links repaired. They were written for the page `old`, which becomes `new`.
    fn page(
        &self,
        text: &str,
        syntax: Syntax,
        old: &IndexedPage,
        new: &IndexedPage,
    ) -> Result<String> {
        self.links(&syntax.survey(text).links, text, syntax, old, new)
    }

    /// The same, where the links of `text` are known.
    fn links(
        &self,
        links: &[Link],
        text: &str,
        syntax: Syntax,
        old: &IndexedPage,
        new: &IndexedPage,
    ) -> Result<String> {
        let relinker = Relinker { rules: self.rules, graph: self.after, page: new, syntax };
        let mut repairs = Vec::new();
        for link in links {
            let mut texts = self.moved.texts.iter();
            let brought =
                texts.find(|text| text.into == new.id && text.span.contains(&link.span.start));
            let origin = brought.and_then(|text| self.after.before.pages.get(&text.from));
            let spelling = self.link(&relinker, origin.map_or(old, |origin| origin), link)?;
            repairs.extend(spelling.map(|spelling| (link, spelling)));
        }
        self.rules.after_moves(respelled(text, repairs), &self.page_moves)
    }

    /// How a link that was written in `origin` has to be written now. `None` where it can stay.
    fn link(
        &self,
        relinker: &Relinker<'_>,
        origin: &IndexedPage,
        link: &Link,
    ) -> Result<Option<Spelling>> {
        let Some(parsed) = self.rules.parse_link(origin.node(), link) else { return Ok(None) };
        let rebased =
            || self.rules.rebase(origin.node(), relinker.page.node(), link).map(Spelling::Target);
        let mut new_link = link.clone();
        let new_path;
        let (to, key, had_rival) = match self.after.before.follow(origin, &parsed.hashed()) {
            Resolution::Missing => {
                // A link that the change itself has brought may lead to a page that is new too.
                let is_new = !origin.links.iter().any(|known| known.is(link, &parsed));
                let finds_page = !matches!(
                    self.after.follow(relinker.page, &parsed.hashed()),
                    Resolution::Missing
                );
                return Ok(if is_new && finds_page { None } else { rebased() });
            }
            Resolution::File { path, rival } => {
                new_path = self.after.new_path(&path);
                (Destination::File(&new_path), None, rival.is_some())
            }
            Resolution::Page { entry, key, rival } => {
                let is_in_name = key.is_some_and(|key| key < parsed.keys_with_hash);
                let fragment = parsed.fragment.as_deref().filter(|_| !is_in_name);
                let fragment = fragment.map(|fragment| self.rules.anchor_key(fragment));
                let mut id = self.page_moves.get(&entry.id).unwrap_or(&entry.id);
                if let Some((page, name)) =
                    self.fragments.get(&(entry.id.clone(), fragment.clone()))
                {
                    id = page;
                    if name.as_deref().map(|name| self.rules.anchor_key(name)) != fragment {
                        new_link = with_fragment(link, &parsed, name.as_deref());
                    }
                }
                // Nothing can be done for a link to a page that is deleted.
                let Some(page) = self.after.get(id) else { return Ok(rebased()) };
                (Destination::Page(page.node()), key.map(|key| &*parsed.keys[key]), rival.is_some())
            }
        };
        if relinker.leads_to(&new_link, to, had_rival) {
            return Ok((new_link != *link).then_some(Spelling::Target(new_link.target)));
        }
        let spelling = relinker.spell(&new_link, key.unwrap_or_default(), to);
        spelling.map(Some).ok_or_else(|| unwritable(link, relinker.page))
    }
}

fn unwritable(link: &Link, page: &IndexedPage) -> Error {
    let message = format!(
        "The link {:?} in {} cannot be written so that it leads to the new place",
        link.target, page.id
    );
    let hint = "Choose a name that no other page has, without `[`, `]`, `|`, `#` or quotes.";
    Error::new(ErrorKind::UnsafeEdit, message, hint)
}
