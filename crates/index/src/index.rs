//! The catalog of pages as they are now.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::document::Terms;
use crate::postings::{Postings, Serial};
use crate::snapshot::{Record, Snapshot, Unsaved};
use crate::words::Term;
use crate::{Document, Entry, Key};

/// A position in [`Index::pages`].
pub(crate) type Slot = u32;

#[derive(Default)]
pub struct Index {
    pub(crate) pages: Vec<Option<Record>>,
    /// Each slot's length again, densely, since scoring reads little else.
    pub(crate) lengths: Vec<f32>,
    pub(crate) total_length: u64,
    free: Vec<Slot>,
    by_id: HashMap<String, Slot>,
    by_key: BTreeSet<(Key, Slot)>,
    by_link: BTreeSet<(Key, Slot)>,
    next_serial: Serial,
    saved: Option<Saved>,
    /// The terms of the pages that changed since the postings were saved.
    recent: BTreeMap<Slot, Terms>,
    /// The pages in the saved postings that have since changed or gone.
    outdated: Vec<Serial>,
}

struct Saved {
    postings: Arc<Postings>,
    /// For each segment and document its slot, while it is current.
    slots: Vec<Vec<Option<Slot>>>,
    /// The reverse.
    places: Vec<Option<(u32, u32)>>,
}

impl Index {
    pub fn from_snapshot(snapshot: Snapshot) -> Self {
        let records = snapshot.records;
        let slots = || (0..).zip(&records);
        let mut index = Self {
            lengths: records.iter().map(|record| record.length as f32).collect(),
            total_length: records.iter().map(|record| u64::from(record.length)).sum(),
            by_id: slots().map(|(slot, record)| (record.entry.id.clone(), slot)).collect(),
            by_key: slots()
                .flat_map(|(slot, record)| record.entry.keys.iter().map(move |&key| (key, slot)))
                .collect(),
            by_link: slots()
                .flat_map(|(slot, record)| link_keys(&record.entry).map(move |key| (key, slot)))
                .collect(),
            next_serial: snapshot
                .postings
                .serials
                .iter()
                .flatten()
                .max()
                .map_or(0, |last| last + 1),
            pages: records.into_iter().map(Some).collect(),
            ..Self::default()
        };
        index.use_postings(snapshot.postings);
        index
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Entry>> {
        self.entry(*self.by_id.get(id)?)
    }

    pub(crate) fn entry(&self, slot: Slot) -> Option<&Arc<Entry>> {
        Some(&self.pages.get(slot as usize)?.as_ref()?.entry)
    }

    /// In no order.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.pages.iter().flatten().map(|record| &record.entry)
    }

    /// The pages that answer to `key`.
    pub fn named(&self, key: Key) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_key.range((key, 0)..=(key, Slot::MAX)).filter_map(|&(_, slot)| self.entry(slot))
    }

    /// The pages with a link that asks for `key`, whether or not a better key leads elsewhere.
    pub fn asking_for(&self, key: Key) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_link.range((key, 0)..=(key, Slot::MAX)).filter_map(|&(_, slot)| self.entry(slot))
    }

    /// Where a link leads: by which of its keys, and to which page. Among equals, the first by id.
    pub fn resolve(&self, keys: &[Key]) -> Option<(usize, &Arc<Entry>)> {
        keys.iter()
            .enumerate()
            .find_map(|(at, &key)| Some((at, self.named(key).min_by_key(|entry| &entry.id)?)))
    }

    pub fn put(&mut self, document: Document) {
        let Document { entry, terms, length } = document;
        self.remove(&entry.id);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.pages.push(None);
            self.lengths.push(0.0);
            (self.pages.len() - 1) as Slot
        });
        self.by_id.insert(entry.id.clone(), slot);
        self.by_key.extend(entry.keys.iter().map(|&key| (key, slot)));
        self.by_link.extend(link_keys(&entry).map(|key| (key, slot)));
        self.recent.insert(slot, terms);
        self.total_length += u64::from(length);
        self.lengths[slot as usize] = length as f32;
        self.pages[slot as usize] =
            Some(Record { serial: self.next_serial, length, entry: Arc::new(entry) });
        self.next_serial += 1;
    }

    pub fn remove(&mut self, id: &str) {
        let Some(slot) = self.by_id.remove(id) else { return };
        let Some(record) = self.pages[slot as usize].take() else { return };
        for &key in &record.entry.keys {
            self.by_key.remove(&(key, slot));
        }
        for key in link_keys(&record.entry) {
            self.by_link.remove(&(key, slot));
        }
        self.total_length -= u64::from(record.length);
        self.free.push(slot);
        self.recent.remove(&slot);
        if let Some(saved) = &mut self.saved
            && let Some((segment, doc)) = saved.places.get_mut(slot as usize).and_then(Option::take)
        {
            saved.slots[segment as usize][doc as usize] = None;
            self.outdated.push(record.serial);
        }
    }

    /// Calls `found` with the slot and the count of each page that holds `term`.
    pub(crate) fn for_each_posting(
        &self,
        term: Term,
        mut found: impl FnMut(Slot, u32),
    ) -> std::io::Result<()> {
        for (&slot, terms) in &self.recent {
            if let Some(count) = terms.count(term) {
                found(slot, count);
            }
        }
        let Some(saved) = &self.saved else { return Ok(()) };
        saved.postings.for_each(term, |segment, doc, count| {
            if let Some(slot) = saved.slots[segment][doc] {
                found(slot, count);
            }
        })
    }

    /// How many pages differ from the last snapshot.
    pub fn unsaved_count(&self) -> usize {
        self.recent.len().max(self.outdated.len())
    }

    pub fn has_snapshot(&self) -> bool {
        self.saved.is_some()
    }

    /// What the next snapshot is built from. That takes long, and needs no access to the index.
    pub fn unsaved(&self) -> Unsaved {
        let serial = |slot: Slot| Some(self.pages[slot as usize].as_ref()?.serial);
        Unsaved {
            records: self.pages.iter().flatten().cloned().collect(),
            base: self.saved.as_ref().map(|saved| Arc::clone(&saved.postings)),
            removed: self.outdated.clone(),
            added: self
                .recent
                .iter()
                .filter_map(|(&slot, terms)| Some((serial(slot)?, terms.clone())))
                .collect(),
        }
    }

    /// Switches to a snapshot built from [`Index::unsaved`]. Changes made since then stay recent.
    pub fn adopt(&mut self, snapshot: Snapshot) {
        let current = self.use_postings(snapshot.postings);
        let serials = snapshot.records.iter().map(|record| record.serial);
        self.outdated = serials.filter(|serial| !current.contains_key(serial)).collect();
    }

    fn use_postings(&mut self, postings: Arc<Postings>) -> HashMap<Serial, Slot> {
        let pages = (0..).zip(&self.pages);
        let current: HashMap<Serial, Slot> =
            pages.filter_map(|(slot, page)| Some((page.as_ref()?.serial, slot))).collect();
        let mut places = vec![None; self.pages.len()];
        let mut slots = Vec::new();
        for (segment, serials) in (0..).zip(&postings.serials) {
            let found: Vec<Option<Slot>> =
                serials.iter().map(|serial| current.get(serial).copied()).collect();
            for (doc, slot) in (0..).zip(&found) {
                if let Some(slot) = slot {
                    places[*slot as usize] = Some((segment, doc));
                    self.recent.remove(slot);
                }
            }
            slots.push(found);
        }
        self.saved = Some(Saved { postings, slots, places });
        current
    }
}

fn link_keys(entry: &Entry) -> impl Iterator<Item = Key> {
    entry.links.iter().flat_map(|link| link.keys.iter().copied())
}
