//! Moving a page, together with the repairs that this calls for.

use crate::lifecycle::already_exists;
use crate::write::retry;
use crate::{
    Change, Error, ErrorKind, Note, PageId, PageRef, Repair, Result, Version, Wiki, limits,
};

#[derive(Debug, Clone)]
pub struct Moved {
    pub id: PageId,
    pub version: Option<Version>,
    /// The other pages whose links were changed.
    pub links_repaired: Vec<PageId>,
    pub notice: Option<String>,
}

impl Wiki {
    /// Without a `space` the page stays in its own.
    pub fn move_page(
        &self,
        name: &str,
        title: &str,
        space: Option<&str>,
        expected_version: &str,
    ) -> Result<Moved> {
        let title = title.trim();
        limits::check_title(title)?;
        self.access.check_writable()?;
        self.store.refresh()?;
        self.store.catalog()?;
        let found = self.find(name)?;
        let spelled = found.clone().map_or_else(|| self.store.id(name), Ok)?;
        let own_space =
            spelled.as_str().rsplit_once('/').filter(|_| self.store.capabilities().spaces);
        let space = self.space(space.unwrap_or(own_space.map_or("", |(space, _)| space)))?;
        let to = PageRef {
            id: self.destination(found.as_ref(), title, space)?,
            title: title.to_owned(),
        };
        self.access.check_write(&self.name, to.id.as_str())?;
        let Some(id) = found else {
            return self.finished_move(&spelled, &to.id)?.ok_or_else(|| self.not_found(name));
        };
        let note = Note::new("move", None, || move_message(&id, &to.id));
        retry(|deadline| {
            let page = self.read(&id)?;
            page.check_version(expected_version)?;
            let text = self.relinked(&page, &id, &to)?;
            if to.id == id && text == page.text {
                return Ok(Some(Moved {
                    id: page.id,
                    version: Some(page.version),
                    links_repaired: Vec::new(),
                    notice: None,
                }));
            } else if to.id != id
                && let Some(there) = self.store.read(&to.id)?
                && !(there.text == text && self.store.is_half_moved(&id, &to.id))
            {
                return Err(already_exists(&to.id));
            }
            let repairs = self.repairs(&id, &to)?;
            let saved = self.commit(
                Change::Move { page: &page, to: &to, text: &text, repairs: &repairs },
                &note,
                deadline,
            )?;
            let links_repaired = repairs.into_iter().map(|repair| repair.page.id).collect();
            Ok(saved.map(|saved| Moved {
                id: to.id.clone(),
                version: saved.version,
                notice: saved.notice,
                links_repaired,
            }))
        })
    }

    /// A page that only changes its space keeps its name, which a person may have chosen.
    fn destination(&self, page: Option<&PageId>, title: &str, space: &str) -> Result<PageId> {
        let placed = self.store.place(title, space)?;
        let Some(id) = page.filter(|_| self.store.capabilities().spaces) else { return Ok(placed) };
        let name = id.as_str().rsplit('/').next().unwrap_or_default();
        let kept = self.store.id(format!("{space}/{name}").trim_start_matches('/'))?;
        let is_free = |id| self.store.read(id).map(|page| page.is_none());
        Ok(if self.read(id)?.title == title && is_free(&placed)? && is_free(&kept)? {
            kept
        } else {
            placed
        })
    }

    /// The answer to a move that was done although its reply never came.
    fn finished_move(&self, from: &PageId, to: &PageId) -> Result<Option<Moved>> {
        let Some(page) = self.store.read(to)?.filter(|_| self.sees(from.as_str())) else {
            return Ok(None);
        };
        let is_done =
            self.store.history(to, 0, 1)?.iter().any(|last| last.message == move_message(from, to));
        Ok(is_done.then(|| Moved {
            id: page.id,
            version: Some(page.version),
            links_repaired: Vec::new(),
            notice: None,
        }))
    }

    fn repairs(&self, from: &PageId, to: &PageRef) -> Result<Vec<Repair>> {
        let mut repairs = Vec::new();
        for id in self.all_backlinks(from)?.iter().filter(|id| **id != to.id) {
            let Some(page) = self.store.read(id)? else { continue };
            let text = self.relinked(&page, from, to)?;
            if text == page.text {
                continue;
            } else if !self.sees(id.as_str()) {
                let message = "The move would have to repair a page outside --only-pages";
                return Err(Error::new(
                    ErrorKind::Forbidden,
                    message,
                    "Ask the user to move the page.",
                ));
            }
            self.vet(id, Some(&page), &text)?;
            repairs.push(Repair { page, text });
        }
        Ok(repairs)
    }
}

fn move_message(from: &PageId, to: &PageId) -> String {
    format!("Move {from} to {to}")
}
