//! The pages of a draft: as the wiki has them, and as the steps have left them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::{Change, InBin, Page, PageId, Place};

#[derive(Default)]
pub(crate) struct DraftPages {
    /// In the order in which they are saved.
    order: Vec<PageId>,
    slots: HashMap<PageId, Slot>,
}

/// What is under one id.
struct Slot {
    stored: Option<Arc<Page>>,
    now: Option<Arc<Page>>,
    /// The id under which the wiki has the page that is here now.
    origin: Option<PageId>,
}

/// A page that has left its place, with the id under which the wiki has it.
pub(crate) struct Lifted {
    page: Arc<Page>,
    origin: Option<PageId>,
}

impl Lifted {
    pub fn title(&self) -> &str {
        &self.page.title
    }

    pub fn id(&self) -> &PageId {
        &self.page.id
    }
}

impl DraftPages {
    pub fn knows(&self, id: &PageId) -> bool {
        self.slots.contains_key(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = &PageId> {
        self.order.iter()
    }

    /// Notes what the wiki has under an id. The first reading stays.
    pub fn note_stored(&mut self, id: &PageId, stored: Option<Page>) {
        if !self.knows(id) {
            let (origin, stored) = (stored.as_ref().map(|_| id.clone()), stored.map(Arc::new));
            self.slots.insert(id.clone(), Slot { now: stored.clone(), stored, origin });
            self.order.push(id.clone());
        }
    }

    /// The page as it was before the first step.
    pub fn stored(&self, id: &PageId) -> Option<&Arc<Page>> {
        self.slots.get(id)?.stored.as_ref()
    }

    pub fn now(&self, id: &PageId) -> Option<&Arc<Page>> {
        self.slots.get(id)?.now.as_ref()
    }

    pub fn set_text(&mut self, id: &PageId, text: String) {
        if let Some(page) = self.slots.get_mut(id).and_then(|slot| slot.now.as_mut()) {
            *page = Arc::new(page.with_text(text));
        }
    }

    pub fn put(&mut self, page: Page) {
        self.put_from(page, None);
    }

    fn put_from(&mut self, page: Page, origin: Option<PageId>) {
        if let Some(slot) = self.slots.get_mut(&page.id) {
            (slot.now, slot.origin) = (Some(Arc::new(page)), origin);
        }
    }

    pub fn remove(&mut self, id: &PageId) -> Option<Lifted> {
        let slot = self.slots.get_mut(id)?;
        Some(Lifted { page: slot.now.take()?, origin: slot.origin.take() })
    }

    pub fn put_down(&mut self, Lifted { page, origin }: Lifted, Place { id, title, file }: Place) {
        self.put_from(Page { id, title, file, ..Arc::unwrap_or_clone(page) }, origin);
    }

    pub fn rename(&mut self, from: &PageId, to: Place) {
        if let Some(page) = self.remove(from) {
            self.put_down(page, to);
        }
    }

    /// The old and the new id of each page that has moved.
    pub fn moves(&self) -> impl Iterator<Item = (PageId, PageId)> {
        let moved = self.slots.iter().filter(|(id, slot)| slot.origin.as_ref() != Some(id));
        moved.filter_map(|(id, slot)| Some((slot.origin.clone()?, id.clone())))
    }

    /// The stored pages that are in no place of the draft.
    pub fn deleted(&self) -> Vec<PageId> {
        let kept: HashSet<&PageId> =
            self.slots.values().filter_map(|slot| slot.origin.as_ref()).collect();
        let is_gone = |id: &&PageId| {
            self.stored(id).is_some() && self.now(id).is_none() && !kept.contains(id)
        };
        self.order.iter().filter(is_gone).cloned().collect()
    }

    /// The pages that come back from the wiki's recycle bin.
    pub fn restored(&self) -> HashMap<PageId, InBin> {
        let new = self.slots.iter().filter(|(_, slot)| slot.stored.is_none());
        new.filter_map(|(id, slot)| Some((id.clone(), slot.now.as_ref()?.facts.in_bin.clone()?)))
            .collect()
    }

    /// Takes a place for free although the wiki has a page there, which a move will overwrite.
    pub fn disregard(&mut self, id: &PageId) {
        self.slots.entry(id.clone()).insert_entry(Slot { stored: None, now: None, origin: None });
    }

    pub fn put_first(&mut self, id: &PageId) {
        self.order.sort_by_key(|other| other != id);
    }

    /// What makes the wiki's pages those of the draft. No id is in two changes. A page that was only
    /// read is an update that changes nothing.
    pub fn into_changes(mut self) -> Vec<Change> {
        // A file can simply be renamed where it leaves one place empty and fills one that was.
        let is_plain =
            |(from, to): &(PageId, PageId)| self.now(from).is_none() && self.stored(to).is_none();
        let renames: Vec<_> = self.moves().filter(is_plain).collect();
        for (from, to) in renames {
            let stored = self.slots.remove(&from).and_then(|slot| slot.stored);
            self.slots.entry(to).and_modify(|slot| slot.stored = stored);
        }
        self.order.iter().filter_map(|id| self.slots.remove(id)?.into_change()).collect()
    }
}

impl Slot {
    fn into_change(self) -> Option<Change> {
        let now = self.now.map(Arc::unwrap_or_clone);
        let now = now.map(|Page { id, title, file, text, .. }| (Place { id, title, file }, text));
        let stays = |page: &Page, to: &Place| {
            let files = page.file.as_ref().zip(to.file.as_ref());
            page.id == to.id && files.is_none_or(|(old, new)| !new.differs_from(old))
        };
        Some(match (self.stored.map(Arc::unwrap_or_clone), now) {
            (Some(page), Some((to, text))) if stays(&page, &to) => Change::Update { page, text },
            (Some(page), Some((to, text))) => Change::Rename { page, to, text },
            (Some(page), None) => Change::Delete { page },
            (None, Some((page, text))) => Change::Create { page, text },
            (None, None) => return None,
        })
    }
}
