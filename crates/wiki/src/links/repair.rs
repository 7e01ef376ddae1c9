//! Making links follow the pages, files and anchors that a change moves.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax, sphinx};

use crate::indexed_page::{LinkRef, Problem};
use crate::links::anchors::{AnchorMoves, Place};
use crate::links::faults::Verdict;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::overlay::{ChangedPage, Overlay};
use crate::links::partials::Partials;
use crate::links::paths;
use crate::links::referrers::{Referrer, ReferrerKind};
use crate::links::relink::{Relinker, breaks_out, respelled, with_fragment};
use crate::links::relocations::{Relocations, Repairs};
use crate::links::target::LABEL;
use crate::{
    Change, Destination, Error, ErrorKind, FilePath, IfMissing, IndexedPage, LinkRules, OlderLink,
    PageId, Part, Result, SourceFile, Spelling, Wiki,
};

/// What lies in the project around a wiki.
pub(crate) struct Around<'a> {
    pub files: &'a mut [Rewritten],
    /// The pages that are symbolic links, with the files that hold their text.
    pub linked_pages: &'a HashMap<PageId, FilePath>,
}

/// A file with references, and the path and text that a change gives it.
pub(crate) struct Rewritten {
    pub stored: Referrer,
    pub path: String,
    pub text: String,
}

/// Repairs the links that would otherwise break or lead elsewhere: in the texts of `changes`, in the
/// other pages, whose changes are added, and in the files `around` the wiki. It leaves the links in
/// `older` alone, and adds to them.
pub(crate) fn repair(
    wiki: &Wiki,
    moved: &Relocations,
    repairs: &Repairs,
    changes: &mut Vec<Change>,
    around: Around<'_>,
    older: &mut BTreeSet<OlderLink>,
) -> Result<()> {
    let (catalog, store) = (wiki.catalog()?, wiki.store());
    // An undo is never held up by a page that cannot be read.
    if matches!(repairs, Repairs::All) {
        check_can_read_all_links(wiki, changes)?;
    }
    let changed = ChangedPage::all(catalog, changes);
    let pages = catalog.pages()?;
    let before = CatalogGraph::new(&pages, wiki.files());
    let after = Overlay::new(&before, &changed, &moved.files);
    let is_read_on_host =
        around.files.iter().any(|file| file.stored.kind == ReferrerKind::Markdown);
    let anchors = AnchorMoves::new(catalog, changes, moved, is_read_on_host)?;
    let is_party = |id: &PageId| moved.texts.iter().any(|(from, into)| from == id || into == id);
    let parties = changes.iter().filter(|change| is_party(change.id()));
    let repair = Repair {
        partials: Partials::in_catalog(catalog.rules(), &before),
        texts: parties
            .filter_map(|one| Some((one.id().clone(), one.new_text()?.to_owned())))
            .collect(),
        rules: catalog.rules(),
        after: &after,
        moved,
        anchors,
        is_undo: matches!(repairs, Repairs::WrittenSince { .. }),
        linked_pages: around.linked_pages,
        older,
        found_older: RefCell::default(),
    };
    let is_wanted =
        |page: &&IndexedPage| repairs.apply_to(page.id.as_str(), || store.modified(&page.path));
    // A refusal must not name a link of a page that the caller cannot see.
    let hide =
        |name: &str, error| if wiki.permissions().sees(name) { error } else { out_of_scope() };

    for (change, ChangedPage { old, new }) in changes.iter_mut().zip(&changed) {
        if let (Some(text), Some(new)) = (change.new_text_mut(), new.as_ref().filter(is_wanted)) {
            let syntax = catalog.feed().syntax_of(&new.path);
            *text = repair.page(text, &syntax.survey(text).links, syntax, old.as_ref(), new)?;
        }
    }

    let sources = moved.pages.keys().chain(moved.followed_anchors().map(|anchor| &anchor.page));
    let mut bystanders = after.bystanders(sources.filter_map(|id| Some(&**pages.get(id)?)));
    // The catalog knows the links of included text only as they would be read from its own place.
    let partials = repair.partials.ids().filter(|id| !after.is_changed(id));
    bystanders.extend(partials.filter_map(|id| Some(&**pages.get(id)?)));
    bystanders.sort_by_key(|page| &page.id);
    bystanders.dedup_by_key(|page| &page.id);
    bystanders.retain(is_wanted);
    let read = |entry: &&IndexedPage| {
        Ok::<_, Error>(
            store.read(&entry.id)?.map(|page| (page.syntax.survey(&page.text).links, page)),
        )
    };
    for (entry, found) in bystanders.iter().zip(catalog.workers().map(&bystanders, 4, read)) {
        let hide = |error| hide(entry.id.as_str(), error);
        let Some((links, page)) = found.map_err(hide)? else { continue };
        let text =
            repair.page(&page.text, &links, page.syntax, Some(entry), entry).map_err(hide)?;
        if text != page.text {
            changes.push(Change::Update { page, text });
        }
    }

    for Rewritten { stored, path: new_path, text: new } in around.files {
        let (path, surroundings) = (&stored.file.path, &*wiki.conventions().surroundings);
        let repaired = |text: &str| {
            let file = SourceFile { path: new_path.clone(), text: text.to_owned() };
            let now = Referrer::new(wiki, file, stored.kind)?;
            let syntax = Syntax::MarkdownWith(Markdown::GITHUB);
            let repairs = repair.links(text, &now.links, syntax, Some(&stored.entry), &now.entry);
            Ok::<_, Error>(now.respelled(surroundings, repairs.map_err(|error| hide(path, error))?))
        };
        // A file that is also a page has links for either place, and is written as that page.
        let pages = around.linked_pages.iter().filter(|(_, file)| file.as_str() == path);
        let ids: BTreeSet<&PageId> = pages.map(|(id, _)| id).collect();
        let is_its = |change: &&mut Change| change.old().is_some_and(|old| ids.contains(&old.id));
        let mut texts =
            changes.iter_mut().filter(is_its).filter_map(Change::new_text_mut).peekable();
        match ids.first() {
            None => *new = repaired(new)?,
            Some(_) if texts.peek().is_some() => {
                texts.try_for_each(|text| repaired(text).map(|new| *text = new))?
            }
            Some(id) => {
                let Some(page) = store.read(id)? else { continue };
                let text = repaired(&page.text)?;
                changes.extend((text != page.text).then_some(Change::Update { page, text }));
            }
        }
    }
    let found = repair.found_older.into_inner();
    older.extend(found);
    Ok(())
}

pub(crate) fn out_of_scope() -> Error {
    let message = "The change would have to repair or write a page outside --only-pages";
    Error::new(
        ErrorKind::Forbidden,
        message,
        "That may be a page that links here, or the site's navigation. Ask the user to make it.",
    )
}

/// A page that cannot be read may link to one that moves, unless its bytes lack that one's names.
fn check_can_read_all_links(wiki: &Wiki, changes: &[Change]) -> Result<()> {
    let letters =
        |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let moved = changes.iter().filter_map(|change| change.moved_from().and(change.old()));
    let names: Vec<String> =
        moved.flat_map(|page| [paths::name(page.id.as_str()), &page.title].map(letters)).collect();
    if names.is_empty() {
        return Ok(());
    }
    for entry in wiki.catalog()?.pages()?.entries() {
        let Some(Problem::Unreadable(cause)) = &entry.problem else { continue };
        let bytes = FilePath::new(&entry.path)
            .ok()
            .and_then(|path| wiki.store().read_file(&path).ok().flatten());
        let text = bytes.map(|bytes| letters(&String::from_utf8_lossy(&bytes).replace("%20", "")));
        if text.is_none_or(|text| names.iter().any(|name| text.contains(name))) {
            let cause = if wiki.permissions().sees(&entry.id) {
                cause
            } else {
                "It is outside --only-pages"
            };
            let message = format!("A page that may link to what moves cannot be read. {cause}");
            let hint = "Nothing was written. Make that page readable, then retry.";
            return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
        }
    }
    Ok(())
}

struct Repair<'a> {
    rules: &'a dyn LinkRules,
    after: &'a Overlay<'a>,
    moved: &'a Relocations,
    anchors: AnchorMoves<'a>,
    partials: Partials<'a>,
    /// The new text of each page that has given or got some.
    texts: HashMap<PageId, String>,
    is_undo: bool,
    linked_pages: &'a HashMap<PageId, FilePath>,
    older: &'a BTreeSet<OlderLink>,
    found_older: RefCell<Vec<OlderLink>>,
}

impl Repair<'_> {
    /// `text` with its `links` repaired. It is that of the page `new`, which is stored as `old`.
    fn page(
        &self,
        text: &str,
        links: &[Link],
        syntax: Syntax,
        old: Option<&IndexedPage>,
        new: &IndexedPage,
    ) -> Result<String> {
        let repairs = self.links(text, links, syntax, old, new)?;
        self.rules.after_moves(respelled(syntax, text, repairs), &self.moved.pages)
    }

    /// Those of the links that have to be written anew.
    fn links<'l>(
        &self,
        text: &str,
        links: &'l [Link],
        syntax: Syntax,
        old: Option<&IndexedPage>,
        new: &IndexedPage,
    ) -> Result<Vec<(&'l Link, Spelling)>> {
        let reader = old.and_then(|old| self.partials.reader_of(&old.id));
        let reader = reader.and_then(|reader| self.after.successor(&reader.id));
        let (mut origins, mut repairs) = (self.moved.link_origins(&new.id), Vec::new());
        for link in links.iter().filter(|link| link.role != LinkRole::Redirected) {
            let source = origins.take(link).filter(|origin| *origin != new.id);
            let source = source.and_then(|origin| self.after.before.pages.get(&origin));
            let Some(origin) = source.map(|source| &**source).or(old) else { continue };
            let name = name_for_undo(text, link);
            if self.is_older(name, [origin, new]) {
                continue;
            }
            // A link that a step has written for this very page is meant as it stands.
            let is_written_for_it =
                source.is_none() && !std::ptr::eq(origin, new) && !self.has_link(origin, link);
            if is_written_for_it && (origin.path != new.path || self.works(new, link)) {
                continue;
            }
            let (origin, page) = match link.style.is_include() {
                true => (origin, new),
                false => {
                    (self.partials.reader_of(&origin.id).unwrap_or(origin), reader.unwrap_or(new))
                }
            };
            let relinker = Relinker { rules: self.rules, graph: self.after, page, syntax };
            repairs
                .extend(self.link(&relinker, origin, (link, text, name))?.map(|new| (link, new)));
        }
        Ok(repairs)
    }

    fn is_older(&self, name: &str, pages: [&IndexedPage; 2]) -> bool {
        let as_older =
            |page: &IndexedPage| OlderLink { file: page.path.clone(), target: name.to_owned() };
        !self.older.is_empty() && pages.into_iter().any(|page| self.older.contains(&as_older(page)))
    }

    /// Notes a link of `page` that has found nothing so far, if it will once the change is saved.
    /// Returns whether it will.
    fn note_if_revived(&self, page: &IndexedPage, link: &Link, name: &str) -> bool {
        let end = self.known(page, link).map(|link| self.after.follow(page, &link.parsed));
        let is_revived = end.is_some_and(|end| !matches!(end, Resolution::Missing));
        if is_revived {
            let older = OlderLink { file: page.path.clone(), target: name.to_owned() };
            self.found_older.borrow_mut().push(older);
        }
        is_revived
    }

    fn known(&self, page: &IndexedPage, link: &Link) -> Option<LinkRef> {
        Some(LinkRef::new(link, self.rules.parse_link(page.node(), link)?))
    }

    fn has_link(&self, page: &IndexedPage, link: &Link) -> bool {
        self.known(page, link).is_some_and(|link| {
            page.links.iter().any(|own| own.style == link.style && own.target == link.target)
        })
    }

    /// Whether the link finds its target once the change is saved.
    fn works(&self, page: &IndexedPage, link: &Link) -> bool {
        self.known(page, link).is_none_or(|link| {
            let end = self.after.follow(page, &link.parsed);
            Verdict::of(self.rules, self.after, (page, &link), &end).fault().is_none()
        })
    }

    /// How a link that was written in `origin` has to be written now. `None` where it can stay.
    fn link(
        &self,
        relinker: &Relinker<'_>,
        origin: &IndexedPage,
        (link, text, name): (&Link, &str, &str),
    ) -> Result<Option<Spelling>> {
        let Some(parsed) = self.rules.parse_link(origin.node(), link) else { return Ok(None) };
        let rebased = || {
            // The file behind a symbolic link stays where it is, and the link may be meant for there.
            let stays = self.linked_pages.contains_key(&origin.id)
                && self.after.successor(&origin.id).is_some_and(|new| new.id == relinker.page.id);
            let target = self.rules.rebase(origin.node(), relinker.page.node(), link);
            target.filter(|_| !stays).map(Spelling::Target)
        };
        let mut new_link = link.clone();
        let new_path;
        let end = self.after.before.follow(origin, &parsed.hashed());
        let guess = end.guess(&parsed);
        let (to, key, had_rival) = match end {
            Resolution::Missing if link.style == LinkStyle::Label => return Ok(None),
            Resolution::Page { key: Some(key), .. } if parsed.keys[key].starts_with(LABEL) => {
                return Ok(None);
            }
            Resolution::Missing => {
                // An undo takes a page back to the place that its links were written for.
                let is_home = self.note_if_revived(relinker.page, link, name) && self.is_undo;
                let is_text =
                    parsed.if_missing == IfMissing::NoReference || link.role == LinkRole::Property;
                return Ok(rebased().filter(|_| !is_home && !is_text));
            }
            Resolution::File { path, rival } => {
                new_path = self.after.new_path(&path);
                (Destination::File(&new_path), None, rival.is_some())
            }
            Resolution::Page { entry, key, rival } => {
                let mut id = self.moved.pages.get(&entry.id).unwrap_or(&entry.id).clone();
                if link.style.is_include() && id != entry.id && self.is_deleted(entry) {
                    return Err(is_included(entry, relinker.page));
                }
                let holder = parsed.part.as_ref().and_then(|part| self.new_holder(&entry.id, part));
                id = holder.cloned().unwrap_or(id);
                let fragment = parsed.anchor(key);
                let moved = self.anchors.follow((&entry.id, &id), fragment, parsed.is_on_host);
                let moved = moved.or_else(|| self.anchor_of_included(entry, &id, fragment?));
                if link.style == LinkStyle::Name {
                    // It can name only what is in its own page.
                    let name = moved
                        .filter(|(page, _)| *page == relinker.page.id)
                        .and_then(|(_, name)| name);
                    let is_new = |name: &String| {
                        sphinx::anchor_name(name).is_some() && Some(&**name) != fragment
                    };
                    let renamed =
                        name.filter(is_new).map(|name| with_fragment(link, &parsed, Some(&name)));
                    return renamed.map(|new| as_spelling(link, new, relinker.page)).transpose();
                } else if let (LinkStyle::Doc, Some((_, label))) = (link.style, &moved) {
                    // It can name only a whole page, and a merged one has a label in place of that.
                    if let Some(source) =
                        label.as_ref().and_then(|label| sphinx::with_label(text, link, label))
                    {
                        return Ok(Some(Spelling::WholeLink(source)));
                    }
                } else if let Some((page, anchor)) = moved {
                    id = page;
                    let can_gain_one = !link.style.is_include()
                        && !matches!(link.role, LinkRole::Entry | LinkRole::Setting)
                        && (link.role != LinkRole::Property || link.style == LinkStyle::Wiki)
                        && !link.target.contains('#');
                    if anchor.as_deref() != fragment && (fragment.is_some() || can_gain_one) {
                        new_link = with_fragment(link, &parsed, anchor.as_deref());
                    }
                }
                // Nothing can be done for a link to a page that is deleted.
                let Some(page) = self.after.get(&id) else { return Ok(rebased()) };
                (Destination::Page(page.node()), key.map(|key| &*parsed.keys[key]), rival.is_some())
            }
        };
        // A link that has lost its fragment may have nothing left.
        let is_emptied = new_link.target.is_empty() && !link.target.is_empty();
        if !is_emptied && relinker.leads_to(&new_link, (to, guess), had_rival) {
            return (new_link != *link)
                .then(|| as_spelling(link, new_link, relinker.page))
                .transpose();
        }
        match relinker.spell(&new_link, key.unwrap_or_default(), (to, guess)) {
            // A value of front matter that only may be a path does not hold up a move.
            None if link.style == LinkStyle::Path && link.role == LinkRole::Property => Ok(None),
            spelling => spelling.map(Some).ok_or_else(|| unwritable(link, relinker.page)),
        }
    }

    /// Where a fragment has to lead whose heading `page` has from a page that it includes.
    fn anchor_of_included(
        &self,
        page: &IndexedPage,
        new_id: &PageId,
        fragment: &str,
    ) -> Option<Place> {
        let included = self.after.before.included_by(page).into_iter();
        included.filter(|_| !page.has_anchor(&self.rules.anchor_key(fragment))).find_map(|part| {
            let new_part = self.moved.pages.get(&part.id).unwrap_or(&part.id);
            let (id, name) = self.anchors.follow((&part.id, new_part), Some(fragment), false)?;
            Some((if id == *new_part { new_id.clone() } else { id }, name))
        })
    }

    /// The page that a named part of `page` has moved to.
    fn new_holder(&self, page: &PageId, part: &Part) -> Option<&PageId> {
        let has_it = |id: &PageId| self.texts.get(id).is_some_and(|text| part.is_in(text));
        let has_left = matches!(part, Part::Named { .. }) && !has_it(page);
        let mut moves = self.moved.texts.iter().filter(|(from, _)| has_left && from == page);
        moves.find(|(_, into)| has_it(into)).map(|(_, into)| into)
    }

    fn is_deleted(&self, page: &IndexedPage) -> bool {
        self.after.successor(&page.id).is_none()
    }
}

/// What an [`OlderLink`] knows a link by. Entries with one target differ only in their lines.
fn name_for_undo<'t>(text: &'t str, link: &'t Link) -> &'t str {
    if link.role != LinkRole::Entry {
        return &link.target;
    }
    let start = text[..link.span.start].rfind('\n').map_or(0, |at| at + 1);
    text[start..].lines().next().unwrap_or_default().trim()
}

fn is_included(page: &IndexedPage, by: &IndexedPage) -> Error {
    let message = format!(
        "{} includes {}, and after the merge would take in all of the other page",
        by.id, page.id
    );
    let hint =
        "Nothing was written. Replace that include first, or move the page in place of merging it.";
    Error::new(ErrorKind::UnsafeEdit, message, hint)
}

/// `new` is `link` with another fragment, which may be a heading's whole text.
fn as_spelling(link: &Link, new: Link, page: &IndexedPage) -> Result<Spelling> {
    let is_name = matches!(link.style, LinkStyle::Name | LinkStyle::Label);
    if is_name && breaks_out(link.style, &new.target) {
        return Err(unwritable(link, page));
    }
    Ok(Spelling::Target(new.target))
}

fn unwritable(link: &Link, page: &IndexedPage) -> Error {
    let message = format!(
        "The link {:?} in {} cannot be written so that it leads to the new place",
        link.target, page.id
    );
    let hint = "Nothing was written. Change that link first, or choose a name that no other page has, without spaces, brackets, quotes, `|` or `#`.";
    Error::new(ErrorKind::UnsafeEdit, message, hint)
}
