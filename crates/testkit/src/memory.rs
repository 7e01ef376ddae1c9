//! A wiki in memory. It is the least that a kind of wiki must be, and it makes tests quick.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard};

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, Syntax};
use wikismith_wiki::{
    Backend, Capabilities, Catalog, Change, ChangeId, ChangeRecord, Changed, Commit, Destination,
    Error, ErrorKind, Feed, History, LinkRules, LinkTarget, ListedPage, Loaded, Lookup, Names,
    Node, Outcome, Page, PageId, PageOrFile, PageRef, PageState, Provider, Queries, Reader, Result,
    Revision, RevisionId, Saved, SavedPage, Space, Spelling, Stamp, Store, Touched, Version,
    Writer, digest,
};

use crate::behaviour::Subject;

pub fn subject() -> Subject {
    let store = Arc::new(MemoryStore::default());
    let catalog = Catalog::new(store.clone(), Arc::new(LinksById), None);
    let backend = Backend::new(store.clone(), store).with_catalog(Arc::new(catalog));
    Subject::new(Arc::new(backend), Syntax::Markdown, ())
}

/// Each page's revisions, oldest first, with the page as each left it. `None` is a deletion.
type Pages = BTreeMap<PageId, Vec<(Revision, Option<Page>)>>;

#[derive(Default)]
struct MemoryStore {
    pages: Mutex<Pages>,
    /// Oldest first.
    changes: Mutex<Vec<ChangeRecord>>,
}

fn current<'a>(pages: &'a Pages, id: &PageId) -> Option<&'a Page> {
    pages.get(id)?.last()?.1.as_ref()
}

fn slug(title: &str) -> String {
    title.trim().to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '/', "-")
}

impl MemoryStore {
    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock().unwrap()
    }
}

impl Store for MemoryStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities { files: false, list: Provider::Store, ..Capabilities::OF_FILES }
    }
}

impl Reader for MemoryStore {
    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        Ok(current(&self.pages(), id).cloned())
    }
}

impl Queries for MemoryStore {
    fn list(&self, space: &Space) -> Result<Vec<ListedPage>> {
        let pages = self.pages();
        let ids = pages.keys().filter(|id| space.contains(id));
        Ok(ids.filter_map(|id| current(&pages, id)).map(|page| page.to_ref().into()).collect())
    }
}

impl History for MemoryStore {
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let pages = self.pages();
        let newest_first = pages.get(id).into_iter().flatten().rev();
        Ok(newest_first.skip(skip).take(limit).map(|(revision, _)| revision.clone()).collect())
    }

    fn read_revision(&self, id: &PageId, wanted: &RevisionId) -> Result<Page> {
        let pages = self.pages();
        let found = pages.get(id).into_iter().flatten().find(|(kept, _)| kept.revision == *wanted);
        let missing = || Error::new(ErrorKind::NotFound, "No such revision", "See the history.");
        found.and_then(|(_, page)| page.clone()).ok_or_else(missing)
    }

    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        let _stopped = self.changes.lock().unwrap().clone().into_iter().rev().try_for_each(visit);
        Ok(())
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        Ok(self.changes.lock().unwrap().iter().find(|record| record.id == *id).cloned())
    }

    /// A change names a text by its version, which stays true when the page moves.
    fn recorded_page(&self, state: &PageState) -> Result<Page> {
        let pages = self.pages();
        let mut texts = pages.values().flatten().filter_map(|(_, page)| page.as_ref());
        Ok(texts
            .find(|page| page.id == state.id && page.version.as_str() == state.revision.as_str())
            .unwrap()
            .clone())
    }

    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        let PageOrFile::Page(id) = name else { return Err(Error::unsupported("keep files")) };
        Ok(self
            .recorded_page(&PageState { id: id.clone(), revision: revision.clone(), file: None })?
            .text
            .into_bytes())
    }

    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        let pages = self.pages();
        let gone =
            pages.iter().filter(|(id, _)| space.contains(id) && current(&pages, id).is_none());
        let last_texts =
            gone.filter_map(|(_, past)| past.iter().rev().find_map(|(_, page)| page.as_ref()));
        Ok(last_texts.map(Page::to_ref).collect())
    }
}

impl Writer for MemoryStore {
    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let mut pages = self.pages();
        for change in commit.changes.pages() {
            if matches!(change, Change::Rename { to, .. } if current(&pages, &to.id).is_some()) {
                return Err(Error::already_exists(change.id()));
            } else if current(&pages, change.old().map_or(change.id(), |old| &old.id))
                != change.old()
            {
                return Ok(Outcome::Stale);
            }
        }
        let saved = commit.changes.pages().iter().map(|change| apply(&mut pages, change, commit));
        let (pages, mut changes) = (saved.collect(), self.changes.lock().unwrap());
        let id = ChangeId::new((changes.len() + 1).to_string());
        changes.push(record(id.clone(), commit));
        Ok(Outcome::Saved(Saved { pages, change: Some(id), notice: None }))
    }
}

fn record(id: ChangeId, commit: &Commit<'_>) -> ChangeRecord {
    let state = |id: &PageId, text: &str| PageState {
        id: id.clone(),
        revision: RevisionId::new(digest(text)),
        file: None,
    };
    let touched = |change: &Change| Touched::Page {
        before: change.old().map(|page| state(&page.id, &page.text)),
        after: change.new_text().map(|text| state(change.id(), text)),
    };
    ChangeRecord {
        id,
        date: jiff::Timestamp::now(),
        author: commit.author.to_string(),
        message: commit.note.message().to_owned(),
        touched: commit.changes.pages().iter().map(touched).collect(),
        undoes: commit.note.undoes().to_vec(),
        is_partial: false,
        left_out: Vec::new(),
        older_links: Vec::new(),
    }
}

fn apply(pages: &mut Pages, change: &Change, commit: &Commit<'_>) -> SavedPage {
    let moved_from = change.moved_from().cloned();
    let brought = moved_from.as_ref().and_then(|old| pages.remove(old)).unwrap_or_default();
    let past = pages.entry(change.id().clone()).or_default();
    past.extend(brought);
    let page = change.new_text().map(|text| Page {
        id: change.id().clone(),
        title: change.title().to_owned(),
        syntax: Syntax::Markdown,
        syntax_name: "markdown".to_owned(),
        facts: Default::default(),
        text: text.to_owned(),
        version: Version::new(digest(text)),
        file: None,
    });
    let saved = SavedPage {
        version: page.as_ref().map(|page| page.version.clone()),
        previous_revision: change.old().and(past.last()).map(|(last, _)| last.revision.clone()),
        merged_text: None,
    };
    let revision = Revision {
        revision: RevisionId::new((past.len() + 1).to_string()),
        author: commit.author.to_string(),
        date: jiff::Timestamp::now(),
        message: commit.note.message().to_owned(),
        bytes: None,
        sections_changed: None,
        moved_from,
        is_deletion: false,
    };
    past.push((revision, page));
    saved
}

impl Feed for MemoryStore {
    fn changed(&self, _list_all: bool) -> Result<Changed> {
        Ok(Changed::Listing(self.ids()?.into_iter().map(|id| (id, Stamp::UNKNOWN)).collect()))
    }

    fn load(&self, id: &PageId) -> Result<Loaded> {
        let as_loaded =
            |Page { syntax, text, .. }| Loaded::Text { stamp: Stamp::UNKNOWN, syntax, text };
        Ok(self.read(id)?.map_or(Loaded::Gone, as_loaded))
    }

    fn ids(&self) -> Result<Vec<PageId>> {
        Ok(self.list(Space::TOP)?.into_iter().map(|page| page.page.id).collect())
    }
}

impl Names for MemoryStore {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        Ok(PageId::new(slug(name))?)
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        Ok(self
            .read(&self.parse_id(name)?)?
            .map_or(Lookup::Ids(Vec::new()), |page| Lookup::Page(page.into())))
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        Ok(PageId::new(space.join(&slug(title)))?)
    }
}

/// A link names a page by its whole id.
struct LinksById;

fn without_fragment(link: &Link) -> &str {
    link.target.split('#').next().unwrap_or_default()
}

impl LinkRules for LinksById {
    fn page_keys(&self, page: Node<'_>, _: &Metadata) -> Vec<String> {
        vec![slug(page.id.as_str())]
    }

    fn parse_link(&self, _from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        Some(LinkTarget { keys: vec![slug(without_fragment(link))], ..LinkTarget::default() })
    }

    fn spellings(&self, _: Node<'_>, link: &Link, _: &str, to: Destination<'_>) -> Vec<Spelling> {
        let Destination::Page(page) = to else { return Vec::new() };
        let fragment = link.target.find('#').map_or("", |at| &link.target[at..]);
        vec![Spelling::Target(format!("{}{fragment}", page.id))]
    }

    fn title(&self, id: &PageId, _front_matter: Option<&str>, _heading: Option<&str>) -> String {
        id.to_string()
    }
}
