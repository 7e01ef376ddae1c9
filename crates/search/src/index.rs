//! The pages as they are now, with their words.
//!
//! The first slots are those of the saved file, from which a page's entry and words are read when
//! they are needed. Pages that are put later get the slots after them, and are held in memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::document::{Analyser, Document, Indexed};
use crate::file::Damaged;
use crate::ids::Slot;
use crate::keys::{self, KeyTable};
use crate::records::Cursor;
use crate::roster::{Columns, Roster};
use crate::saved::Saved;
use crate::texts::{RecentTexts, Texts};

/// Fewer empty slots than this are never worth a compaction.
const FEW_EMPTY_SLOTS: usize = 256;

/// Makes the entry of the page with this id anew, where its saved one is damaged. `None` if that
/// page is gone.
pub type Recover<P> = Box<dyn Fn(&str) -> Option<P> + Send + Sync>;

pub struct Index<P: Indexed> {
    pub(crate) analyser: Analyser,
    pub(crate) roster: Roster<P::Status>,
    pub(crate) saved: Option<Arc<Saved>>,
    recover: Recover<P>,
    /// By slot. That of a saved page is unset until it is asked for.
    pub(crate) entries: Vec<OnceLock<Arc<P>>>,
    pub(crate) recent: RecentTexts,
    /// Made when first used, since a search needs no keys.
    recent_keys: OnceLock<KeyTable>,
    /// Those of the saved pages, if the file's own cannot be read.
    recovered_keys: OnceLock<KeyTable>,
    /// How many of the slots after the saved ones are empty.
    empty_recent_slots: usize,
    /// How often a page has been put or removed, and how many of those changes are saved.
    pub(crate) changes: usize,
    pub(crate) saved_changes: AtomicUsize,
}

impl<P: Indexed> Default for Index<P> {
    fn default() -> Self {
        Self::new(Analyser::default(), Columns::default(), None, Box::new(|_| None))
    }
}

impl<P: Indexed> Index<P> {
    pub(crate) fn new(
        analyser: Analyser,
        columns: Columns<P::Status>,
        saved: Option<Saved>,
        recover: Recover<P>,
    ) -> Self {
        Self {
            analyser,
            entries: vec![OnceLock::new(); columns.lengths.len()],
            roster: Roster::new(columns),
            saved: saved.map(Arc::new),
            recover,
            recent: RecentTexts::default(),
            recent_keys: OnceLock::new(),
            recovered_keys: OnceLock::new(),
            empty_recent_slots: 0,
            changes: 0,
            saved_changes: AtomicUsize::new(0),
        }
    }

    pub fn analyser(&self) -> Analyser {
        self.analyser.clone()
    }

    pub fn len(&self) -> usize {
        self.roster.page_count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether some part of the saved file could not be read. Every search then fails, and all else
    /// is slow, so the index should be built again.
    pub fn is_damaged(&self) -> bool {
        self.saved.as_ref().is_some_and(|saved| saved.file.is_damaged())
    }

    /// Those of all pages, in no order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.roster.columns.filled()
    }

    pub fn slot_of(&self, id: &str) -> Option<Slot> {
        self.roster.slot_of(id)
    }

    pub fn id(&self, slot: Slot) -> &str {
        self.roster.columns.id(slot)
    }

    pub fn status(&self, slot: Slot) -> P::Status {
        self.roster.columns.statuses[slot as usize]
    }

    pub fn get(&self, id: &str) -> Option<&Arc<P>> {
        self.entry(self.slot_of(id)?)
    }

    /// From now on it stays in memory.
    pub fn entry(&self, slot: Slot) -> Option<&Arc<P>> {
        self.roster.columns.is_filled(slot).then(|| self.keep(slot, &mut self.cursor()))?
    }

    /// In no order. From now on they stay in memory.
    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Arc<P>)> {
        let mut cursor = self.cursor();
        self.slots().filter_map(move |slot| Some((slot, self.keep(slot, &mut cursor)?)))
    }

    /// The same, for a pass over all pages that should not leave them all in memory.
    pub fn scan(&self) -> impl Iterator<Item = (Slot, Arc<P>)> {
        let mut cursor = self.cursor();
        self.slots().filter_map(move |slot| Some((slot, self.peek(slot, &mut cursor)?)))
    }

    /// An entry that is not in memory does not stay there.
    pub(crate) fn peek(&self, slot: Slot, cursor: &mut Option<Cursor<'_>>) -> Option<Arc<P>> {
        self.entries[slot as usize].get().cloned().or_else(|| self.load(slot, cursor))
    }

    pub(crate) fn cursor(&self) -> Option<Cursor<'_>> {
        self.saved.as_ref().map(|saved| saved.entries.cursor())
    }

    fn keep(&self, slot: Slot, cursor: &mut Option<Cursor<'_>>) -> Option<&Arc<P>> {
        let kept = &self.entries[slot as usize];
        kept.get().or_else(|| self.load(slot, cursor).map(|entry| kept.get_or_init(|| entry)))
    }

    fn load(&self, slot: Slot, cursor: &mut Option<Cursor<'_>>) -> Option<Arc<P>> {
        let (saved, bytes) = (self.saved.as_ref()?, cursor.as_mut()?.get(slot));
        let entry = bytes.and_then(|bytes| saved.file.checked(postcard::from_bytes(bytes).ok()));
        entry.ok().or_else(|| (self.recover)(self.id(slot))).map(Arc::new)
    }

    /// The pages that have `key` among their [keys](Indexed::keys).
    pub fn with_key(&self, key: u32) -> impl Iterator<Item = &Arc<P>> {
        let saved = self.saved.as_ref().map(|saved| keys::saved_slots(&saved.keys, key));
        let mut slots = match saved {
            None => Vec::new(),
            Some(Ok(slots)) => slots,
            Some(Err(Damaged)) => self.recovered_keys().slots(key).collect(),
        };
        let recent = || {
            let entries = (0..).zip(&self.entries).skip(self.first_recent_slot());
            KeyTable::of(entries.filter_map(|(slot, entry)| Some((slot, entry.get()?.keys()))))
        };
        slots.extend(self.recent_keys.get_or_init(recent).slots(key));
        slots.into_iter().filter_map(|slot| self.entry(slot))
    }

    fn recovered_keys(&self) -> &KeyTable {
        let saved = self.scan().take_while(|(slot, _)| (*slot as usize) < self.first_recent_slot());
        self.recovered_keys
            .get_or_init(|| KeyTable::of(saved.map(|(slot, page)| (slot, page.keys()))))
    }

    pub(crate) fn first_recent_slot(&self) -> usize {
        self.saved.as_ref().map_or(0, |saved| saved.page_count())
    }

    pub(crate) fn texts(&self) -> Texts<'_> {
        let lengths = &self.roster.columns.lengths;
        Texts { saved: self.saved.as_deref(), recent: &self.recent, lengths }
    }

    /// Adds pages, each in place of any with the same id.
    pub fn put_all(&mut self, pages: Vec<(Arc<P>, Document)>) {
        let (first, mut documents) = (self.entries.len() as Slot, Vec::with_capacity(pages.len()));
        for (entry, document) in pages {
            self.empty_slot_of(entry.id());
            let slot = self.roster.add(entry.id(), entry.status(), document.length as f32);
            if let Some(table) = self.recent_keys.get_mut() {
                table.add(slot, entry.keys());
            }
            self.entries.push(entry.into());
            documents.push(document);
        }
        self.changes += documents.len();
        self.recent.add(first, documents);
        self.compact_if_wasteful();
    }

    pub fn remove(&mut self, id: &str) {
        if self.empty_slot_of(id) {
            self.changes += 1;
            self.compact_if_wasteful();
        }
    }

    /// Returns whether there was such a page.
    fn empty_slot_of(&mut self, id: &str) -> bool {
        let Some(slot) = self.roster.remove(id) else { return false };
        self.entries[slot as usize].take();
        self.empty_recent_slots += usize::from(slot as usize >= self.first_recent_slot());
        true
    }

    /// Frees what removed pages have left in memory, once that is a large share of the slots or the
    /// words. The recent pages then get new slots.
    fn compact_if_wasteful(&mut self) {
        // A word takes at most four bytes of a sequence, so anything beyond that is waste.
        let needed_bytes = 4 * self.roster.total_length as usize + (1 << 20);
        let is_wasteful = self.empty_recent_slots > FEW_EMPTY_SLOTS + self.len() / 2
            || self.empty_recent_slots > 0 && self.recent.sequence_bytes > needed_bytes;
        if !is_wasteful {
            return;
        }
        let (columns, new_slots) = self.roster.columns.compacted(self.first_recent_slot() as Slot);
        let entries = self.entries.drain(..).zip(&new_slots).filter(|(_, slot)| slot.is_some());
        self.entries = entries.map(|(entry, _)| entry).collect();
        self.recent = self.recent.renumbered(&new_slots);
        self.roster = Roster::new(columns);
        self.recent_keys.take();
        self.empty_recent_slots = 0;
    }

    /// How often a page has changed since the last snapshot.
    pub fn unsaved_count(&self) -> usize {
        self.changes - self.saved_changes.load(Ordering::Relaxed)
    }
}
