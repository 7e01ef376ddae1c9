//! The pages as they are now: those of the last snapshot, and the changes since.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::document::{Document, Indexed, Terms};
use crate::postings::{Postings, Serial};
use crate::snapshot::{Record, Snapshot, Unsaved};
use crate::words::Term;

/// A page's place in the index, which it keeps until it is replaced or removed.
pub type Slot = u32;

pub struct Index<P> {
    pub(crate) pages: Vec<Option<Record<P>>>,
    /// Each slot's length again, densely, since scoring reads little else.
    pub(crate) lengths: Vec<f32>,
    pub(crate) total_length: u64,
    free: Vec<Slot>,
    by_id: HashMap<String, Slot>,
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

impl<P> Default for Index<P> {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            lengths: Vec::new(),
            total_length: 0,
            free: Vec::new(),
            by_id: HashMap::default(),
            next_serial: 0,
            saved: None,
            recent: BTreeMap::new(),
            outdated: Vec::new(),
        }
    }
}

impl<P: Indexed> Index<P> {
    pub fn from_snapshot(snapshot: Snapshot<P>) -> Self {
        let records = snapshot.records;
        let slots = || (0..).zip(&records);
        let last_serial = snapshot.postings.serials.iter().flatten().max();
        let mut index = Self {
            lengths: records.iter().map(|record| record.length as f32).collect(),
            total_length: records.iter().map(|record| u64::from(record.length)).sum(),
            by_id: slots().map(|(slot, record)| (record.entry.id().to_owned(), slot)).collect(),
            next_serial: last_serial.map_or(0, |last| last + 1),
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

    pub fn get(&self, id: &str) -> Option<&Arc<P>> {
        self.entry(*self.by_id.get(id)?)
    }

    pub fn entry(&self, slot: Slot) -> Option<&Arc<P>> {
        Some(&self.pages.get(slot as usize)?.as_ref()?.entry)
    }

    /// In no order.
    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Arc<P>)> {
        (0..).zip(&self.pages).filter_map(|(slot, page)| Some((slot, &page.as_ref()?.entry)))
    }

    /// Adds a page, in place of any with the same id.
    pub fn put(&mut self, entry: Arc<P>, Document { terms, length }: Document) -> Slot {
        self.remove(entry.id());
        let slot = self.free.pop().unwrap_or_else(|| {
            self.pages.push(None);
            self.lengths.push(0.0);
            (self.pages.len() - 1) as Slot
        });
        self.by_id.insert(entry.id().to_owned(), slot);
        self.recent.insert(slot, terms);
        self.total_length += u64::from(length);
        self.lengths[slot as usize] = length as f32;
        self.pages[slot as usize] = Some(Record { serial: self.next_serial, length, entry });
        self.next_serial += 1;
        slot
    }

    /// Returns the page that was there, with the slot that it had.
    pub fn remove(&mut self, id: &str) -> Option<(Slot, Arc<P>)> {
        let slot = self.by_id.remove(id)?;
        let record = self.pages[slot as usize].take()?;
        self.total_length -= u64::from(record.length);
        self.free.push(slot);
        self.recent.remove(&slot);
        if let Some(saved) = &mut self.saved
            && let Some((segment, doc)) = saved.places.get_mut(slot as usize).and_then(Option::take)
        {
            saved.slots[segment as usize][doc as usize] = None;
            self.outdated.push(record.serial);
        }
        Some((slot, record.entry))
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
    pub fn unsaved(&self) -> Unsaved<P> {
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
    pub fn adopt(&mut self, snapshot: Snapshot<P>) {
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
