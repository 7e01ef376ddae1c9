//! Moving a page, together with the repairs that this calls for.

use crate::backend::no_links;
use crate::change::{Change, ChangeSet, Note};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::links::repair::Move;
use crate::names::{PageId, Space, Version};
use crate::page::{Page, PageRef};
use crate::store::Provider;
use crate::version::ExpectedVersion;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Moved {
    pub id: PageId,
    pub version: Option<Version>,
    /// The other pages whose links were changed.
    pub links_repaired: Vec<PageId>,
    pub notice: Notice,
}

impl Wiki {
    /// Without a `space`, the page stays in its own.
    pub fn move_page(
        &self,
        name: &str,
        title: &str,
        space: Option<&Space>,
        expected: &ExpectedVersion,
    ) -> Result<Moved> {
        let title = title.trim();
        limits::check_title(title)?;
        self.permissions.check_writable()?;
        if self.capabilities().moves == Provider::Nobody {
            return Err(no_links());
        }
        self.backend.store.refresh()?;
        let found = self.find(name)?;
        let from = found.clone().map_or_else(|| self.backend.names.parse_id(name), Ok)?;
        let own_space =
            if self.capabilities().spaces { Space::of(&from) } else { Space::default() };
        let space = space.unwrap_or(&own_space);
        self.check_has_spaces(space)?;
        let id = self.destination(found.as_ref(), title, space)?;
        self.permissions.to_write(&id)?;
        let to = PageRef { id, title: title.to_owned() };
        if found.is_none() {
            return self.finished_move(&from, &to.id)?.ok_or_else(|| self.not_found(name));
        }
        let note = Note::new("move", None, || format!("Move {from} to {}", to.id));
        let done = self.write(Mode::Save(&note), None, || {
            let page = self.read(&from)?;
            expected.check_page(&page)?;
            let version = page.version.clone();
            Ok((self.plan_move(page, &to)?, version))
        })?;
        let changed = done.changes.changes().iter().map(|change| change.id().clone());
        let mut notice = done.notice.clone();
        notice.extend(self.title_notice(&done.changes, &to));
        Ok(Moved {
            version: done.first_saved().version.or(Some(done.planned)),
            links_repaired: changed.filter(|id| *id != to.id).collect(),
            id: to.id,
            notice,
        })
    }

    /// A page that only changes its space keeps its name, which a person may have chosen.
    fn destination(&self, page: Option<&PageId>, title: &str, space: &Space) -> Result<PageId> {
        let by_title = self.backend.names.id_for_title(title, space)?;
        let Some(id) = page.filter(|_| self.capabilities().spaces) else { return Ok(by_title) };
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
            notice: Notice::default(),
        }))
    }

    fn plan_move(&self, page: Page, to: &PageRef) -> Result<ChangeSet> {
        let from = page.id.clone();
        let (text, repairs) = match self.capabilities().moves {
            Provider::Catalog => self.repair_links(&page, to)?,
            Provider::Store | Provider::Nobody => (page.text.clone(), Vec::new()),
        };
        if to.id == from && text == page.text {
            return Ok(ChangeSet::default());
        } else if to.id == from {
            return Ok([Change::Update { page, text }].into_iter().chain(repairs).collect());
        }
        // A page with the very same text may be what an interrupted move left. The store knows.
        if self.read_if_there(&to.id)?.is_some_and(|there| there.text != text) {
            return Err(Error::already_exists(&to.id));
        }
        Ok([Change::Rename { page, to: to.clone(), text }].into_iter().chain(repairs).collect())
    }

    /// The moved page's new text, and the updates of the pages that link to it.
    fn repair_links(&self, moved: &Page, to: &PageRef) -> Result<(String, Vec<Change>)> {
        let catalog = self.backend.catalog()?;
        let pages = catalog.pages()?;
        let repair = Move { pages: &pages, rules: catalog.rules(), from: &moved.id, to };
        let own_text = repair.repaired(moved)?;
        let mut updates = Vec::new();
        for id in pages.backlinks(&moved.id).iter().filter(|id| **id != to.id) {
            let Some(page) = self.backend.store.read(id)? else { continue };
            let text = repair.repaired(&page)?;
            if text == page.text {
                continue;
            } else if !self.sees(id) {
                let message = "The move would have to repair a page outside --only-pages";
                let hint = "Ask the user to move the page.";
                return Err(Error::new(ErrorKind::Forbidden, message, hint));
            }
            updates.push(Change::Update { page, text });
        }
        Ok((own_text, updates))
    }

    fn title_notice(&self, changes: &ChangeSet, to: &PageRef) -> Option<String> {
        let text = changes.changes().first()?.new_text()?;
        self.backend.conventions.title_notice(to, text)
    }
}
