//! Moving a page, together with the repairs that this calls for.

use crate::backend::no_links;
use crate::change::{Change, ChangeSet, Note};
use crate::error::{Error, Result};
use crate::limits;
use crate::links::relocations::Relocations;
use crate::links::warnings::LinkWarning;
use crate::names::{ChangeId, PageId, Space, Version};
use crate::page::{Page, PageRef};
use crate::store::Provider;
use crate::version::ExpectedVersion;
use crate::wiki::Wiki;
use crate::write::{Done, Mode, Notice};

#[derive(Debug, Clone, Copy)]
pub enum MoveTo<'a> {
    /// The name follows from the title. Without a space, the page stays in its own.
    Title { title: &'a str, space: Option<&'a Space> },
    /// Exactly this id. The title stays.
    Id(&'a str),
}

#[derive(Debug, Clone)]
pub struct Moved {
    pub id: PageId,
    pub version: Option<Version>,
    /// The other pages whose links were changed.
    pub links_repaired: Vec<PageId>,
    pub link_warnings: Vec<LinkWarning>,
    pub diff: String,
    pub change: Option<ChangeId>,
    pub notice: Notice,
}

impl Moved {
    pub(crate) fn new<T>(id: PageId, version: Option<Version>, done: Done<T>) -> Self {
        let changes = done.changes.changes();
        let updates = changes.iter().filter(|change| matches!(change, Change::Update { .. }));
        Self {
            links_repaired: updates
                .map(Change::id)
                .filter(|other| **other != id)
                .cloned()
                .collect(),
            diff: done.changes.diff(),
            change: done.change,
            link_warnings: done.link_warnings,
            notice: done.notice,
            id,
            version,
        }
    }
}

impl Wiki {
    pub fn move_page(
        &self,
        name: &str,
        title: &str,
        space: Option<&Space>,
        expected: &ExpectedVersion,
    ) -> Result<Moved> {
        self.move_to(name, MoveTo::Title { title, space }, expected, false)
    }

    pub fn move_to(
        &self,
        name: &str,
        to: MoveTo<'_>,
        expected: &ExpectedVersion,
        is_dry_run: bool,
    ) -> Result<Moved> {
        if let MoveTo::Title { title, .. } = to {
            limits::check_title(title.trim())?;
        }
        self.permissions.check_writable()?;
        if self.capabilities().moves == Provider::Nobody {
            return Err(no_links());
        }
        self.backend.store.refresh()?;
        let found = self.find(name)?;
        let from = found.clone().map_or_else(|| self.backend.names.parse_id(name), Ok)?;
        let (id, title) = match to {
            MoveTo::Id(name) => (self.backend.names.parse_id(name)?, None),
            MoveTo::Title { title, space } => {
                let own = if self.capabilities().spaces {
                    self.backend.names.space_of(&from)?
                } else {
                    Space::default()
                };
                let (title, space) = (title.trim(), space.unwrap_or(&own));
                self.check_has_spaces(space)?;
                (self.destination(found.as_ref(), title, space)?, Some(title))
            }
        };
        self.permissions.to_write(&id)?;
        if found.is_none() {
            return self.finished_move(&from, &id)?.ok_or_else(|| self.not_found(name));
        }
        self.check_is_no_link(name, &from)?;
        let note = Note::new("move", None, || format!("Move {from} to {id}"));
        let mut done = self.write(Mode::of(is_dry_run, &note), None, || {
            let page = self.read(&from)?;
            expected.check_page(&page)?;
            let version = page.version.clone();
            let (changes, notice) = self.plan_move(page, &id, title)?;
            Ok((changes, (version, notice)))
        })?;
        let (old_version, notice) = done.planned.clone();
        done.notice.extend(notice);
        let version = done.first_saved().version.or(Some(old_version)).filter(|_| !is_dry_run);
        Ok(Moved::new(id, version, done))
    }

    /// A page that only changes its space keeps its name, which a person may have chosen.
    fn destination(&self, page: Option<&PageId>, title: &str, space: &Space) -> Result<PageId> {
        let by_title = self.backend.names.id_for_title(title, space)?;
        let has_folders =
            self.capabilities().spaces && self.capabilities().moves == Provider::Catalog;
        let Some(id) = page.filter(|_| has_folders) else { return Ok(by_title) };
        let name = id.as_str().rsplit('/').next().unwrap_or_default();
        let kept = self.backend.names.parse_id(&space.join(name))?;
        let is_free = |id| self.backend.store.read(id).map(|page| page.is_none());
        let keeps_name = self.read(id)?.title == title && is_free(&by_title)? && is_free(&kept)?;
        Ok(if keeps_name { kept } else { by_title })
    }

    /// The answer to a move that was done although its reply never came.
    fn finished_move(&self, from: &PageId, to: &PageId) -> Result<Option<Moved>> {
        let Some(page) = self.read_if_there(to)?.filter(|_| self.sees(from)) else {
            return Ok(None);
        };
        let last = self.revisions(to, 0, 1)?.pop();
        let is_done = last.is_some_and(|last| last.moved_from.as_ref() == Some(from));
        Ok(is_done.then(|| Moved {
            id: page.id,
            version: Some(page.version),
            links_repaired: Vec::new(),
            link_warnings: Vec::new(),
            diff: String::new(),
            change: None,
            notice: Notice::default(),
        }))
    }

    /// The changes, and what the caller should know about them.
    fn plan_move(
        &self,
        page: Page,
        id: &PageId,
        title: Option<&str>,
    ) -> Result<(ChangeSet, Vec<String>)> {
        let conventions = &self.backend.conventions;
        let to = PageRef { id: id.clone(), title: title.unwrap_or(&page.title).to_owned() };
        let mut text = page.text.clone();
        if to.title != page.title {
            text = conventions.retitle(text, &to.title)?;
        }
        let mut notices = Vec::from_iter(title.and_then(|_| conventions.title_notice(&to, &text)));
        let is_rename = *id != page.id;
        let mut changes = ChangeSet::from(if is_rename {
            Change::Rename { page, to, text }
        } else {
            Change::Update { page, text }
        });
        if self.capabilities().moves == Provider::Catalog {
            let unrepaired;
            (changes, unrepaired) = self.follow_moves(changes, &Relocations::default())?;
            notices.extend(unrepaired);
        }
        // A wiki that moves pages itself decides, since it may move one over a redirect.
        let is_ours = is_rename && self.capabilities().moves == Provider::Catalog;
        if is_ours && self.read_if_there(id)?.is_some() {
            return Err(Error::already_exists(id));
        }
        Ok((changes, notices))
    }
}
