//! Several steps on their way to being one change. Each step sees what the earlier ones have done.

mod files;

use std::collections::HashMap;

pub(crate) use self::files::DraftFiles;
use crate::change::{Change, ChangeSet};
use crate::error::Result;
use crate::links::relocations::Relocations;
use crate::names::PageId;
use crate::page::{Page, PageRef};
use crate::wiki::Wiki;

pub(crate) struct Draft<'a> {
    pub wiki: &'a Wiki,
    /// In the order in which they were first looked at.
    slots: Vec<Slot>,
    places: HashMap<PageId, usize>,
    pub files: DraftFiles<'a>,
}

/// What is under one id: in the wiki, and in the draft. A page that was moved keeps its old id here.
struct Slot {
    id: PageId,
    stored: Option<Page>,
    now: Option<Page>,
}

impl<'a> Draft<'a> {
    pub fn new(wiki: &'a Wiki) -> Self {
        Self { wiki, slots: Vec::new(), places: HashMap::new(), files: DraftFiles::new(wiki) }
    }

    fn slot(&mut self, id: &PageId) -> Result<&mut Slot> {
        let at = match self.places.get(id) {
            Some(at) => *at,
            None => self.add(id, self.wiki.read_if_there(id)?),
        };
        Ok(&mut self.slots[at])
    }

    fn add(&mut self, id: &PageId, stored: Option<Page>) -> usize {
        self.places.insert(id.clone(), self.slots.len());
        self.slots.push(Slot { id: id.clone(), now: stored.clone(), stored });
        self.slots.len() - 1
    }

    /// The page as it was before the first step.
    pub fn stored(&mut self, id: &PageId) -> Result<Option<Page>> {
        Ok(self.slot(id)?.stored.clone())
    }

    pub fn get(&mut self, id: &PageId) -> Result<Option<Page>> {
        Ok(self.slot(id)?.now.clone().map(|page| Page { id: id.clone(), ..page }))
    }

    pub fn read(&mut self, id: &PageId) -> Result<Page> {
        self.get(id)?.ok_or_else(|| self.wiki.not_found(id.as_str()))
    }

    /// Whether an earlier step has made this page.
    pub fn has_new(&self, id: &PageId) -> bool {
        self.places
            .get(id)
            .is_some_and(|at| self.slots[*at].stored.is_none() && self.slots[*at].now.is_some())
    }

    pub fn set_text(&mut self, id: &PageId, text: String) -> Result<()> {
        if let Some(page) = &mut self.slot(id)?.now {
            page.text = text;
        }
        Ok(())
    }

    /// Only its id, title, syntax and text count.
    pub fn create(&mut self, page: Page) -> Result<()> {
        let slot = self.slot(&page.id)?;
        slot.now = Some(page);
        Ok(())
    }

    pub fn delete(&mut self, id: &PageId) -> Result<()> {
        self.slot(id)?.now = None;
        Ok(())
    }

    pub fn rename(&mut self, from: &PageId, to: &PageId) -> Result<()> {
        let page = self.slot(from)?.now.take();
        self.slot(to)?.now = page;
        Ok(())
    }

    /// Where a wiki saves page by page, the page that gets a text goes before the one that loses it.
    pub fn save_first(&mut self, id: &PageId) {
        if let Some(at) = self.places.get(id) {
            self.slots[..=*at].rotate_right(1);
            self.places =
                self.slots.iter().enumerate().map(|(at, slot)| (slot.id.clone(), at)).collect();
        }
    }

    /// Makes the links follow what the last step has moved.
    pub fn repair_links(&mut self, moved: &Relocations) -> Result<()> {
        let repaired = self.wiki.repair_links(self.page_changes(), moved)?;
        self.take_texts(repaired)
    }

    /// Takes over the texts of `changes`, and the pages that they were computed from.
    pub fn take_texts(&mut self, mut changes: ChangeSet) -> Result<()> {
        for change in changes.take_changes() {
            if let Change::Update { page, .. } = &change
                && !self.places.contains_key(&page.id)
            {
                self.add(&page.id, Some(page.clone()));
            }
            if let Some(text) = change.new_text() {
                self.set_text(change.id(), text.to_owned())?;
            }
        }
        Ok(())
    }

    /// The page whose file can simply be renamed to `slot`, which it has moved to.
    fn origin(&self, slot: &Slot) -> Option<&Page> {
        let from = &self.slots
            [*self.places.get(&slot.now.as_ref().filter(|_| slot.stored.is_none())?.id)?];
        from.stored.as_ref().filter(|_| from.now.is_none())
    }

    /// The least that makes the wiki's pages what they are here. No id is in two changes.
    pub fn page_changes(&self) -> ChangeSet {
        let mut renamed: HashMap<&PageId, &PageId> = HashMap::new();
        for slot in &self.slots {
            renamed.extend(self.origin(slot).map(|page| (&page.id, &slot.id)));
        }
        let change = |slot: &Slot| {
            let origin = self.origin(slot).filter(|page| renamed.get(&page.id) == Some(&&slot.id));
            let named = |now: &Page| PageRef { id: slot.id.clone(), title: now.title.clone() };
            Some(match (&slot.stored, &slot.now, origin) {
                (Some(page), Some(now), _) => {
                    Change::Update { page: page.clone(), text: now.text.clone() }
                }
                (Some(page), None, _) if !renamed.contains_key(&page.id) => {
                    Change::Delete { page: page.clone() }
                }
                (None, Some(now), Some(page)) => {
                    Change::Rename { page: page.clone(), to: named(now), text: now.text.clone() }
                }
                (None, Some(now), None) => {
                    Change::Create { page: named(now), text: now.text.clone() }
                }
                _ => return None,
            })
        };
        self.slots.iter().filter_map(change).collect()
    }

    pub fn finish(self) -> Result<ChangeSet> {
        let mut changes = self.page_changes();
        self.files.finish()?.into_iter().for_each(|file| changes.push_file(file));
        Ok(changes)
    }
}
