//! Keeping a site's navigation in step with the pages that a draft adds, deletes or retitles.
//!
//! An entry whose page only moves is repaired like any other reference.

mod patterns;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wikismith_markup::{Link, LinkRole, LinkStyle};

use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::paths;
use crate::links::referrers::{Listed, Referrer, ReferrerKind, listing_pages};
use crate::links::relocations::{Repairs, moved_path};
use crate::{
    Draft, Error, ErrorKind, FilePath, IndexedPage, LinkKey, NewEntry, Page, PageId, Result,
    SourceFile, Wiki,
};

pub(super) fn update(draft: &mut Draft<'_>) -> Result<()> {
    let (wiki, deleted) = (draft.wiki, draft.pages.deleted());
    let mut moves: Vec<_> = draft.pages.moves().collect();
    moves.sort_unstable();
    let is_idle = deleted.is_empty() && moves.is_empty() && draft.created.is_empty();
    if is_idle && draft.retitled.is_empty() || !wiki.conventions().surroundings.is_project() {
        return Ok(());
    }
    let has_left = |id: &PageId| deleted.contains(id) || moves.iter().any(|(old, _)| old == id);
    let listing = wiki.conventions().navigation.page().filter(has_left);
    if let Some(id) = listing.filter(|_| matches!(draft.repairs, Repairs::All)) {
        let message = format!("{id} is the site's navigation, and its builder looks for it there");
        return Err(Error::new(
            ErrorKind::UnsafeEdit,
            message,
            "Nothing was written. Leave it in place.",
        ));
    }
    let new_ids: HashMap<PageId, PageId> = moves.iter().cloned().collect();
    let mut files = files(draft, &new_ids, &deleted)?;
    if files.is_empty() {
        return Ok(());
    }
    let texts: Vec<String> = files.iter().map(|one| one.file.text.clone()).collect();
    let new = draft.created.iter().map(|id| (None, id.clone()));
    let arrivals: Vec<_> =
        new.chain(moves.into_iter().map(|(old, new)| (Some(old), new))).collect();
    let arrivals: Vec<Arrival> = (arrivals.into_iter())
        .filter_map(|(old, id)| Arrival::of(draft, old, &id).transpose())
        .collect::<Result<_>>()?;

    let notices = edit(draft, &mut files, &arrivals, &deleted)?;
    draft.notice.extend(notices);
    let changed = files.into_iter().zip(texts).filter(|(one, old)| one.file.text != *old);
    changed.into_iter().try_for_each(|(one, _)| save(draft, one.file, &new_ids))
}

/// Returns a notice for each page that could not be listed.
fn edit(
    draft: &Draft<'_>,
    files: &mut [Referrer],
    arrivals: &[Arrival],
    deleted: &[PageId],
) -> Result<Vec<String>> {
    let (wiki, pages) = (draft.wiki, draft.wiki.catalog()?.pages()?);
    let graph = CatalogGraph::new(&pages, wiki.files());
    let wanted = wanted_entries(draft, &graph, files, arrivals)?;
    let moved = arrivals.iter().filter_map(|one| Some((one.old_id.as_ref()?, one))).collect();
    let mut editor = Editor { wiki, graph: &graph, draft, arrivals, moved, added: HashMap::new() };
    for file in files.iter_mut() {
        editor.remove_entries(file, deleted)?;
        editor.relabel(file)?;
    }
    let mut notices = Vec::new();
    let listed: Vec<HashSet<String>> =
        files.iter().map(|file| editor.entries(file).map(|(_, path)| path).collect()).collect();
    // An undo brings back the entries themselves.
    for arrival in wanted.into_iter().filter(|_| matches!(draft.repairs, Repairs::All)) {
        notices.extend(editor.add_entries(files.iter_mut().zip(&listed), arrival)?);
    }
    Ok(notices)
}

/// The builder's files and the listing, as the draft has them. One that moves with its folder
/// still lists what it did, and is left out.
fn files(
    draft: &mut Draft<'_>,
    new_ids: &HashMap<PageId, PageId>,
    deleted: &[PageId],
) -> Result<Vec<Referrer>> {
    let (wiki, catalog) = (draft.wiki, draft.wiki.catalog()?);
    let mut files = Vec::new();
    for stored in wiki.conventions().surroundings.builder_files() {
        if draft.repairs.apply_to(&stored.path, || wiki.store().modified(&stored.path)) {
            let text = draft.files.text_now(&stored, &stored.path)?;
            files.extend(text.map(|text| SourceFile { text, ..stored }));
        }
    }
    let mut ids = Vec::from_iter(wiki.conventions().navigation.page());
    if wiki.conventions().navigation.is_in_pages() {
        let pages = catalog.pages()?;
        let others = listing_pages(wiki, pages.entries().map(|page| &**page)).into_iter();
        let first = ids.first().cloned();
        ids.extend(others.map(|page| page.id.clone()).filter(|id| Some(id) != first.as_ref()));
    }
    for id in ids {
        if deleted.contains(&id) && matches!(draft.repairs, Repairs::All) {
            let message =
                format!("{id} lists other pages, which would be left out of the navigation");
            let hint = "Nothing was written. Move its `toctree` to another page first, or delete those pages.";
            return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
        }
        let path = catalog.feed().path_of(&id, None);
        let is_wanted = draft.repairs.apply_to(id.as_str(), || wiki.store().modified(&path));
        let page =
            if is_wanted { draft.get_unchecked(new_ids.get(&id).unwrap_or(&id))? } else { None };
        files.extend(page.map(|page| SourceFile { path, text: page.text.clone() }));
    }
    files.into_iter().map(|file| Referrer::new(wiki, file, ReferrerKind::Builder)).collect()
}

fn save(
    draft: &mut Draft<'_>,
    SourceFile { path, text }: SourceFile,
    new_ids: &HashMap<PageId, PageId>,
) -> Result<()> {
    match draft.wiki.conventions().surroundings.page_at(&path) {
        Some(id) => draft.set_text(new_ids.get(&id).unwrap_or(&id), text),
        None => draft.files.write(&FilePath::new(path)?, Some(text.into_bytes()), None),
    }
    Ok(())
}

/// A page that is new, or in a new place.
struct Arrival {
    old_id: Option<PageId>,
    page: Arc<Page>,
    entry: IndexedPage,
}

impl Arrival {
    fn of(draft: &mut Draft<'_>, old_id: Option<PageId>, id: &PageId) -> Result<Option<Self>> {
        let (catalog, Some(page)) = (draft.wiki.catalog()?, draft.get(id)?) else {
            return Ok(None);
        };
        let path = match &page.file {
            Some(file) => file.path.to_string(),
            None => catalog.feed().path_of(id, old_id.as_ref()),
        };
        Ok(Some(Self { entry: catalog.entry_at(id, &path, &page.text), old_id, page }))
    }
}

/// The arrivals that are to be listed. One that comes from a page which was left out is left out too.
fn wanted_entries<'a>(
    draft: &Draft<'_>,
    graph: &CatalogGraph<'_>,
    files: &[Referrer],
    arrivals: &'a [Arrival],
) -> Result<Vec<&'a Arrival>> {
    let listed = Listed::by(draft.wiki, files.iter(), graph)?;
    let is_wanted = |Arrival { old_id, entry, .. }: &&Arrival| {
        let origin = old_id.as_ref().or(draft.sources.get(&entry.id));
        let was_left_out =
            origin.and_then(|id| graph.pages.get(id)).is_some_and(|old| listed.lacks(old));
        graph.is_built(entry) && !was_left_out && !draft.unlisted.contains(&entry.id)
    };
    Ok(arrivals.iter().filter(is_wanted).collect())
}

struct Editor<'a> {
    wiki: &'a Wiki,
    graph: &'a CatalogGraph<'a>,
    draft: &'a Draft<'a>,
    arrivals: &'a [Arrival],
    /// Those of them that have moved, by their old ids.
    moved: HashMap<&'a PageId, &'a Arrival>,
    /// The path of the page of each entry that has been added, by its target.
    added: HashMap<String, String>,
}

impl Editor<'_> {
    fn follow<'g>(&'g self, file: &'g Referrer, link: &Link) -> Resolution<'g> {
        let parsed = self
            .wiki
            .catalog()
            .ok()
            .and_then(|all| all.rules().parse_link(file.entry.node(), link));
        parsed.map_or(Resolution::Missing, |parsed| {
            self.graph.follow(&file.entry, &parsed.into_hashed())
        })
    }

    /// Where the page, file or folder that a link names will be.
    fn new_path(&self, file: &Referrer, link: &Link) -> Option<String> {
        match self.follow(file, link) {
            Resolution::Page { entry, .. } => {
                Some(self.moved.get(&entry.id).map_or(&entry.path, |one| &one.entry.path).clone())
            }
            Resolution::File { path, .. } => {
                Some(moved_path(&self.draft.moved.files, &path).unwrap_or(path))
            }
            Resolution::Missing => self.added.get(&link.target).cloned(),
        }
    }

    /// The file's entries, each with the path that it will lead to.
    fn entries<'f>(&self, file: &'f Referrer) -> impl Iterator<Item = (&'f Link, String)> {
        let links = file
            .links
            .iter()
            .filter(|link| link.role == LinkRole::Entry && link.style != LinkStyle::Glob);
        links.filter_map(move |link| Some((link, self.new_path(file, link)?)))
    }

    fn set_text(&self, file: &mut Referrer, text: String) -> Result<()> {
        *file =
            Referrer::new(self.wiki, SourceFile { path: file.file.path.clone(), text }, file.kind)?;
        Ok(())
    }

    /// Takes out what names a deleted page, what the file can no longer name, and the redirects
    /// whose address a page takes. After a merge, all but the entries follow the text.
    fn remove_entries(&self, file: &mut Referrer, deleted: &[PageId]) -> Result<()> {
        let (navigation, rules) =
            (&self.wiki.conventions().navigation, self.wiki.catalog()?.rules());
        let new_keys: HashSet<&LinkKey> =
            self.arrivals.iter().flat_map(|one| &one.entry.keys).collect();
        // An undo moves pages one by one, so that it cannot tell whether a pattern goes along.
        let is_undo = !matches!(self.draft.repairs, Repairs::All);
        let must_go = |file: &Referrer, link: &Link| match (link.role, self.follow(file, link)) {
            (LinkRole::Redirected, _) => {
                rules.parse_link(file.entry.node(), link).is_some_and(|parsed| {
                    parsed.into_hashed().keys.iter().any(|key| new_keys.contains(key))
                })
            }
            _ if link.style == LinkStyle::Glob => {
                !is_undo && self.matches_no_more(file, link, deleted)
            }
            (LinkRole::Entry, Resolution::Page { entry, .. })
                if !is_undo && self.comes_under_pattern(file, entry) =>
            {
                true
            }
            (role, Resolution::Page { entry, .. }) if deleted.contains(&entry.id) => {
                role == LinkRole::Entry || !self.draft.moved.pages.contains_key(&entry.id)
            }
            (LinkRole::Entry, Resolution::File { path, .. }) if self.is_emptied(&path, deleted) => {
                true
            }
            (LinkRole::Entry, _) if navigation.is_for_own_folder(&file.file) => {
                let folder = paths::folder(&file.file.path);
                self.new_path(file, link).is_some_and(|path| {
                    paths::inside(folder, &path)
                        .is_none_or(|rest| rest.contains('/') && !link.target.contains('/'))
                })
            }
            _ => false,
        };
        // Each removal shifts the places of the others, so the file is read again after it.
        while let Some(text) =
            (file.links.iter().filter(|link| must_go(file, link))).find_map(|link| {
                navigation.without(&file.file, link).filter(|text| *text != file.file.text)
            })
        {
            self.set_text(file, text)?;
        }
        let is_dead_entry = |link: &&Link| link.role == LinkRole::Entry && must_go(file, link);
        match file.links.iter().find(is_dead_entry) {
            Some(link) if matches!(self.draft.repairs, Repairs::All) => {
                let message = format!(
                    "The entry {:?} cannot be taken out of {} without breaking the site",
                    link.target,
                    self.wiki.name_of_file(&file.file.path)?
                );
                let hint =
                    "Nothing was written. Take it out by hand, with what refers to it, and retry.";
                Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
            }
            _ => Ok(()),
        }
    }

    /// Whether the draft takes the last pages out of a folder, one by one.
    fn is_emptied(&self, folder: &str, deleted: &[PageId]) -> bool {
        let is_in_it = |page: &IndexedPage| paths::inside(folder, &page.path).is_some();
        let leaves = |id: &PageId| deleted.contains(id) || self.moved.contains_key(id);
        let mut pages = self.graph.pages.entries().filter(|page| is_in_it(page)).peekable();
        moved_path(&self.draft.moved.files, folder).is_none()
            && !self.arrivals.iter().any(|one| is_in_it(&one.entry))
            && pages.peek().is_some()
            && pages.all(|page| leaves(&page.id))
    }

    fn relabel(&self, file: &mut Referrer) -> Result<()> {
        for (id, [old, new]) in &self.draft.retitled {
            let names_it = |link: &&Link| matches!(self.follow(file, link), Resolution::Page { entry, .. } if entry.id == *id);
            let mut entries = file.links.iter().filter(names_it);
            let navigation = &self.wiki.conventions().navigation;
            if let Some(text) =
                entries.find_map(|link| navigation.relabelled(&file.file, link, [old, new]))
            {
                self.set_text(file, text)?;
            }
        }
        Ok(())
    }

    /// Lists the page in each file for a folder on its way, and in the one other file that lists
    /// the pages nearest to it. Returns a notice for each file that it could not be put into.
    /// Each file comes with the paths that it lists already.
    fn add_entries<'f>(
        &mut self,
        files: impl Iterator<Item = (&'f mut Referrer, &'f HashSet<String>)>,
        arrival: &Arrival,
    ) -> Result<Vec<String>> {
        let navigation = &self.wiki.conventions().navigation;
        let metadata = arrival.page.syntax.metadata(&arrival.page.text);
        let (mut chosen, mut of_site, mut is_listed) = (Vec::new(), Vec::new(), false);
        for (file, listed) in files {
            is_listed |= file.patterns().any(|pattern| self.will_match(file, pattern, arrival));
            let target =
                navigation.entry_for(&file.file, &arrival.entry.path, &metadata).or_else(|| {
                    self.source_of(arrival).filter(|source| listed.contains(&source.path))?;
                    navigation.entry_beside_source(&arrival.entry.path, &metadata)
                });
            let Some(target) = target else { continue };
            let is_own = navigation.is_for_own_folder(&file.file);
            let is_in_it =
                paths::with_folders(&arrival.entry.path).any(|path| listed.contains(path));
            match (!is_in_it).then(|| self.place_in(file, arrival, target)).flatten() {
                Some(place) if is_own => chosen.push((file, place)),
                Some(_) if !self.may_list(file, arrival) => {}
                Some(place) => of_site.push((file, place)),
                None => is_listed |= !is_own,
            }
        }
        if !is_listed {
            // Of equally good files, the first is taken.
            chosen.extend(of_site.into_iter().rev().max_by_key(|(_, place)| place.fit));
        }
        let mut notices = Vec::new();
        for (file, Place { target, text, .. }) in chosen {
            let is_page = self.wiki.conventions().surroundings.page_at(&file.file.path).is_some();
            // A listing decides what is published, so a page must not be left out of it quietly.
            let may_write = is_page || self.wiki.permissions().sees(&file.file.path);
            match text.filter(|_| may_write) {
                Some(text) => self.set_text(file, text)?,
                None => notices.push(format!(
                    "{} is not in the navigation, and has to be added to {} by hand.",
                    arrival.entry.id,
                    self.wiki.name_of_file(&file.file.path)?
                )),
            }
            self.added.insert(target, arrival.entry.path.clone());
        }
        Ok(notices)
    }

    /// A page that moves has its entries spelled for its old place, and so gets no new one. Nor
    /// does one below a page that lists others, which could close a circle.
    fn may_list(&self, file: &Referrer, arrival: &Arrival) -> bool {
        let Some(id) = self.wiki.conventions().surroundings.page_at(&file.file.path) else {
            return true;
        };
        let lists_others = arrival.entry.links.iter().any(|link| link.role == LinkRole::Entry);
        let is_below = paths::inside(paths::folder(&arrival.entry.path), &file.file.path).is_some();
        let is_first = self.wiki.conventions().navigation.page().as_ref() == Some(&id);
        is_first || !(self.moved.contains_key(&id) || lists_others && is_below)
    }

    /// The page that its text has come from.
    fn source_of(&self, arrival: &Arrival) -> Option<&IndexedPage> {
        Some(self.graph.pages.get(self.draft.sources.get(&arrival.entry.id)?)?)
    }

    /// `None` if the file lists the page already, or a folder that it lies in.
    fn place_in(&self, file: &Referrer, arrival: &Arrival, target: String) -> Option<Place> {
        let path = &arrival.entry.path;
        let entries: Vec<(&Link, String)> = self.entries(file).collect();
        if file.has_entry(&target)
            || entries.iter().any(|(_, other)| paths::inside(other, path).is_some())
        {
            return None;
        }
        let origin = self.source_of(arrival);
        let source = (entries.iter())
            .find(|(_, other)| origin.is_some_and(|page| page.path == *other))
            .map(|(link, _)| *link);
        let nearest = entries.iter().filter_map(|(_, other)| nearness(path, other)).max();
        let neighbours: Vec<&Link> = (entries.iter())
            .filter(|(_, other)| nearest.is_some() && nearness(path, other) == nearest)
            .map(|(link, _)| *link)
            .collect();
        let title = &arrival.page.title;
        let entry = NewEntry { target: &target, title, source, neighbours: &neighbours };
        let text = self.wiki.conventions().navigation.with_entry(&file.file, entry);
        let folder = paths::folder(&file.file.path);
        let is_above = self.wiki.conventions().navigation.is_in_pages()
            && paths::inside(folder, path).is_some();
        let closeness = if is_above { folder.len() } else { 0 };
        let fit = Fit {
            lists_source: source.is_some(),
            nearest,
            closeness,
            has_entries: !entries.is_empty(),
        };
        Some(Place { target, text, fit })
    }
}

/// A new entry in one file of the navigation.
struct Place {
    target: String,
    /// The file's text with the entry. `None` if its layout lets none be added.
    text: Option<String>,
    fit: Fit,
}

/// How well a file suits a page. What comes first here counts most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    lists_source: bool,
    nearest: Option<(usize, bool)>,
    /// The length of the folder of a page that lists others, if the new one lies in that.
    closeness: usize,
    has_entries: bool,
}

/// How near `other` lies to the page at `path`: the depth of the folder that they share, and whether
/// it is right in that. `None` if all that they share is the top, and it lies deeper.
fn nearness(path: &str, other: &str) -> Option<(usize, bool)> {
    let [own, theirs] = [path, other].map(|path| paths::folder(path).split_terminator('/'));
    let shared = own.zip(theirs.clone()).take_while(|(a, b)| a == b).count();
    let is_right_in_it = theirs.count() == shared;
    let is_sibling = paths::folder(path) == paths::folder(other);
    (shared > 0 || is_sibling).then_some((shared, is_right_in_it))
}
