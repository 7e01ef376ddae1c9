//! A write in the making. Each step sees what the earlier ones have done, and nothing is saved yet.

mod files;
mod pages;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use wikismith_markup::Link;

pub(crate) use self::files::DraftFiles;
pub(crate) use self::pages::{DraftPages, Lifted};
use crate::links::relocations::{Relocations, Repairs};
use crate::text::digest_of_parts;
use crate::turns::Turn;
use crate::write::checks::{check_change, check_new_file};
use crate::{
    Change, ChangeId, ChangeSet, Deadline, Error, ErrorKind, ExpectedVersion, FileChange, FilePath,
    Hint, Notice, OlderLink, Page, PageId, PageOrFile, PageRef, Place, Provider, Result, Version,
    WRITE_TIMEOUT, Wiki, WriteContext,
};

/// What becomes of a write. Every mode runs the same steps and the same checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Preview,
    /// It is handed back, to be kept until someone approves it.
    Propose,
    Save,
}

pub struct Draft<'a> {
    pub wiki: &'a Wiki,
    pub notice: Notice,
    pub(crate) files: DraftFiles<'a>,
    pub(crate) moved: Relocations,
    pub(crate) repairs: Repairs,
    /// The changes that this one takes back.
    pub(crate) undoes: Vec<ChangeId>,
    /// The same for each page and file, where a wiki saves page by page.
    pub(crate) undoes_by_name: HashMap<PageOrFile, Vec<ChangeId>>,
    /// The links that an undo leaves as they are. The repairs add those that they come across.
    pub(crate) older_links: BTreeSet<OlderLink>,
    /// The old and the new path of a folder that moves as a whole.
    pub(crate) moved_folder: Option<(FilePath, FilePath)>,
    /// The [version](crate::ChangeSet::version) that the finished changes must have.
    pub expected_plan: Option<Version>,
    pub(super) mode: Mode,
    is_approval: bool,
    pub(super) pages: DraftPages,
    /// The new pages, which a site's navigation is to name.
    pub(super) created: Vec<PageId>,
    /// Those among them that it is not to name.
    pub(super) unlisted: Vec<PageId>,
    /// For a new page that is made of a part of another, that page.
    pub(super) sources: HashMap<PageId, PageId>,
    /// The stored pages that get another title, each with its old one and its new one.
    pub(crate) retitled: Vec<(PageId, [String; 2])>,
    /// Whether the old addresses of the pages that move are to be recorded.
    pub wants_redirects: bool,
    /// The versions that the steps so far were given for each page.
    pub(super) versions: HashMap<PageId, Vec<ExpectedVersion>>,
    pub(super) description: Description,
    pub(super) refused: Vec<(PageOrFile, Error)>,
    pub(super) terms: Terms,
}

#[derive(Default)]
pub(super) struct Description {
    pub action: &'static str,
    pub page: Option<PageId>,
    pub message: Option<String>,
    pub default_message: String,
}

/// How a draft is to be saved or proposed.
pub(super) struct Terms {
    pub clock: Timestamp,
    pub deadline: Deadline,
    /// A digest for each thing that an approval must find unchanged.
    pub relied_on: Vec<String>,
    pub allows_failures: bool,
    /// It is held until the commit has ended.
    pub turn: Option<Turn>,
}

impl<'a> Draft<'a> {
    /// An approval goes by the time at which it was proposed.
    pub(super) fn new(
        wiki: &'a Wiki,
        mode: Mode,
        proposed_at: Option<Timestamp>,
        deadline: Deadline,
    ) -> Self {
        let clock = proposed_at.unwrap_or_else(Timestamp::now);
        Self {
            wiki,
            notice: Notice::default(),
            files: DraftFiles::new(wiki),
            moved: Relocations::default(),
            repairs: Repairs::All,
            undoes: Vec::new(),
            undoes_by_name: HashMap::new(),
            older_links: BTreeSet::new(),
            moved_folder: None,
            expected_plan: None,
            mode,
            is_approval: proposed_at.is_some(),
            pages: DraftPages::default(),
            created: Vec::new(),
            unlisted: Vec::new(),
            sources: HashMap::new(),
            retitled: Vec::new(),
            wants_redirects: false,
            versions: HashMap::new(),
            description: Description::default(),
            refused: Vec::new(),
            terms: Terms {
                clock,
                deadline,
                relied_on: Vec::new(),
                allows_failures: false,
                turn: None,
            },
        }
    }

    /// Says what the write is: one word for logs, the page that it is about, and a message for
    /// the history unless the caller has given one. A later step may describe it anew.
    pub fn describe(&mut self, action: &'static str, page: Option<&PageId>, message: String) {
        let given = self.description.message.take();
        self.description =
            Description { action, page: page.cloned(), message: given, default_message: message };
    }

    /// Sets the caller's own message. The first one stays.
    pub fn set_message(&mut self, message: Option<&str>) {
        self.description.message = self.description.message.take().or(message.map(str::to_owned));
    }

    /// Lets the other pages be saved when the wiki refuses one. That one is listed as refused.
    pub fn allow_failures(&mut self) {
        self.terms.allows_failures = true;
    }

    /// Tells the caller how far a long job has come. While it gets on, it does not time out.
    pub fn report_progress(&mut self, done: usize, total: usize) -> Result<()> {
        let caller = &self.wiki.caller;
        caller.report_progress(done, total);
        self.terms.deadline = Deadline::after(WRITE_TIMEOUT).or_cancelled(&caller.cancel);
        caller.cancel.check()
    }

    /// Whether the caller's versions count. An approval compares what it does instead.
    pub fn checks_versions(&self) -> bool {
        !self.is_approval
    }

    /// Notes something that a step replaces or goes by, so that an approval finds it unchanged.
    pub fn rely_on<T: AsRef<[u8]>>(&mut self, fact: impl FnOnce() -> T) {
        if self.mode == Mode::Propose || self.is_approval {
            self.terms.relied_on.push(digest_of_parts(&[fact().as_ref()]));
        }
    }

    /// The id of the page with this name, which an earlier step may have made.
    pub fn find(&mut self, name: &str) -> Result<Option<PageId>> {
        let spelled = (!self.created.is_empty()).then(|| self.wiki.names().parse_id(name).ok());
        if let Some(id) = spelled.flatten().filter(|id| self.created.contains(id)) {
            return Ok(Some(id));
        }
        let Some((id, page)) = self.wiki.look_up(name)? else { return Ok(None) };
        if page.is_some() {
            self.take_turn(&id)?;
            self.pages.note_stored(&id, page);
        }
        Ok(Some(id))
    }

    /// The page with this id or title.
    pub fn open(&mut self, name: &str) -> Result<Arc<Page>> {
        let id = self.find(name)?.ok_or_else(|| self.wiki.not_found(name))?;
        let page = self.read(&id)?;
        page.check_has_text().map(|()| page)
    }

    /// Like [`Draft::open`], for a step that takes the page away. That must not hit another page
    /// than the caller has in mind, so a symbolic link is not followed, and an anchor is refused.
    pub fn open_to_remove(&mut self, name: &str) -> Result<Arc<Page>> {
        let page = self.open(name)?;
        if self.wiki.split_anchor(name).1.is_some() {
            let message = format!("{name:?} names a section, and this works on a whole page");
            let hint = "Name the page alone, or change the section with {apply_edit}.";
            return Err(Error::invalid(message, Hint::Naming(hint)));
        } else if self.wiki.linked_file(&page.id).is_some() {
            return Err(Error::only_a_symlink(page.id.as_str()));
        } else if !self.wiki.names().is_link(name) {
            return Ok(page);
        }
        let message =
            format!("{name:?} is only a symbolic link to the page {:?}", page.id.as_str());
        let hint = "Name that page to change it, or remove the link with the system's own tools.";
        Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
    }

    pub fn read(&mut self, id: &PageId) -> Result<Arc<Page>> {
        self.get(id)?.ok_or_else(|| self.wiki.not_found(id.as_str()))
    }

    /// `None` if there is no such page.
    pub fn get(&mut self, id: &PageId) -> Result<Option<Arc<Page>>> {
        if !self.pages.knows(id) {
            self.take_turn(id)?;
            self.pages.note_stored(id, self.wiki.read_if_there(id)?);
        }
        Ok(self.pages.now(id).cloned())
    }

    /// The same for a page that may be out of scope, which `finish` refuses only if it is changed.
    pub(super) fn get_unchecked(&mut self, id: &PageId) -> Result<Option<Arc<Page>>> {
        if !self.pages.knows(id) {
            self.pages.note_stored(id, self.wiki.store().read(id)?);
        }
        Ok(self.pages.now(id).cloned())
    }

    /// A copy of what it has under each id that has been read. `None` stands for no page.
    pub(crate) fn known_pages(&self) -> HashMap<PageId, Option<Page>> {
        self.pages
            .ids()
            .map(|id| (id.clone(), self.pages.now(id).map(|page| Page::clone(page))))
            .collect()
    }

    /// A page that has been read, as it was before the first step.
    pub(crate) fn stored(&self, id: &PageId) -> Option<&Arc<Page>> {
        self.pages.stored(id)
    }

    /// Takes in a page that a step has read by itself.
    pub(crate) fn note_stored(&mut self, page: Page) {
        self.pages.note_stored(&page.id.clone(), Some(page));
    }

    /// Makes the steps of a preview find the pages and files as `changes` would leave them.
    pub(super) fn assume(&mut self, changes: &ChangeSet) -> Result<()> {
        for change in changes.pages() {
            let syntax = self.wiki.syntax_for(change.id())?;
            let page = change.new_text().map(|text| match change.old() {
                Some(old) => Page { id: change.id().clone(), ..old.with_text(text.to_owned()) },
                None => {
                    let name =
                        PageRef { id: change.id().clone(), title: change.title().to_owned() };
                    Page { syntax, ..Page::unsaved(name, text.to_owned()) }
                }
            });
            self.pages.note_stored(change.id(), page);
        }
        changes
            .pages()
            .iter()
            .filter_map(Change::moved_from)
            .for_each(|id| self.pages.note_stored(id, None));
        for file in changes.files() {
            if let FileChange::Write { path, old: Some(_), new: Some(bytes), .. } = file {
                self.files.note_stored(path, bytes.clone());
            }
        }
        Ok(())
    }

    /// Writers that start with the same page take turns.
    fn take_turn(&mut self, id: &PageId) -> Result<()> {
        if self.mode == Mode::Save && self.terms.turn.is_none() {
            self.terms.turn =
                Some(self.wiki.wait_for_turn(id, &self.terms.deadline).ok_or_else(busy)?);
        }
        Ok(())
    }

    /// Gives a page that has been read another text.
    pub fn set_text(&mut self, id: &PageId, text: String) {
        self.pages.set_text(id, text);
    }

    /// Adds a new page. Never overwrites.
    pub fn create(&mut self, mut page: Page) -> Result<()> {
        let id = page.id.clone();
        if let Some(path) =
            self.wiki.conventions().authoring.file_for_new(&id).filter(|_| page.file.is_none())
        {
            page.file = Some(crate::PageFile {
                path: FilePath::new(path)?,
                mode: None,
                owner: None,
                like: None,
            });
        }
        self.bring_back(page).map(|()| self.created.push(id))
    }

    pub(crate) fn has_created(&self, id: &PageId) -> bool {
        self.created.contains(id)
    }

    /// Refuses a new page that the wiki would not take with these new files. `finish` checks all of
    /// this too, so it is only for a step that leaves all of them out if one is refused.
    pub(crate) fn check_early<'f>(
        &self,
        page: Option<&Change>,
        files: impl IntoIterator<Item = (&'f FilePath, &'f [u8])>,
    ) -> Result<()> {
        if let Some(change) = page {
            check_change(self.wiki, change)?;
            if let Ok(catalog) = self.wiki.catalog() {
                self.wiki.store().check_file(&FilePath::new(catalog.path_after(change))?)?;
            }
        }
        files.into_iter().try_for_each(|(path, bytes)| check_new_file(self.wiki, path, bytes))
    }

    /// Adds a page that was there before, in the file that it had. It is not listed anew.
    pub(crate) fn bring_back(&mut self, page: Page) -> Result<()> {
        if self.get(&page.id)?.is_some() {
            return Err(Error::already_exists(&page.id));
        }
        self.pages.put(page);
        Ok(())
    }

    /// Deletes a page that has been read.
    pub(crate) fn delete(&mut self, id: &PageId) {
        self.pages.remove(id);
    }

    /// Moves a page that has been read. Never overwrites.
    pub(crate) fn rename(&mut self, from: &PageId, to: Place) -> Result<()> {
        if self.wiki.capabilities().moves == Provider::Store {
            // The wiki decides whether the place is free, since it may move a page over a redirect.
            self.pages.note_stored(&to.id, None);
        } else if to.id != *from && self.occupant(&to.id, from)?.is_some() {
            return Err(Error::already_exists(&to.id));
        }
        self.pages.rename(from, to);
        Ok(())
    }

    /// The page that is in the way when `mover` goes to `id`. A redirect to it is not.
    pub(crate) fn occupant(&mut self, id: &PageId, mover: &PageId) -> Result<Option<Arc<Page>>> {
        let there = self.get(id)?;
        let is_left_over = |page: &Page| {
            page.facts.redirects_to.as_deref() == Some(mover.as_str())
                && page.text.trim().is_empty()
        };
        if there.as_deref().is_some_and(is_left_over) {
            self.pages.disregard(id);
            return Ok(None);
        }
        Ok(there)
    }

    /// Takes a page that has been read out of its place, so that another can go there before it
    /// is [put down](Draft::put_down).
    pub(crate) fn lift(&mut self, id: &PageId) -> Option<Lifted> {
        self.pages.remove(id)
    }

    /// `to` has been read, and found free.
    pub(crate) fn put_down(&mut self, page: Lifted, to: Place) {
        self.pages.put_down(page, to);
    }

    /// Where a wiki saves page by page, the page that gets a text goes before the one that loses it.
    pub(crate) fn save_first(&mut self, id: &PageId) {
        self.pages.put_first(id);
    }
}

impl WriteContext for Draft<'_> {
    fn now(&self) -> Timestamp {
        self.terms.clock
    }

    fn link_targets(&self, from: &PageId, links: &[Link]) -> Result<Vec<Option<PageId>>> {
        self.wiki.links().targets(from, links)
    }
}

pub(super) fn busy() -> Error {
    let message = "Other writers kept changing the page, and nothing was written";
    Error::new(ErrorKind::Locked, message, "Retry the same call in a moment.")
}
