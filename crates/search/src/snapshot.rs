//! The index as one file. It is replaced whole, so processes that share it need no lock, and each
//! goes on reading the file that it has opened.
//!
//! Only the dictionaries and the [`Columns`] are read at the start.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use crate::dictionary::Dictionary;
use crate::document::{Analyser, Indexed};
use crate::file::{ChunkReader, ChunkWriter, Damaged, Extent};
use crate::ids::{Slot, Term};
use crate::index::{Index, Recover};
use crate::keys::{self, Pair};
use crate::postings::List;
use crate::records::{RecordWriter, Records, Table};
use crate::roster::Columns;
use crate::saved::Saved;
use crate::texts::RecentTexts;
use crate::vocabulary::{Links, Vocabulary};

const FILE: &str = "snapshot";
const TEMPORARY: &str = "saving-";
/// Terms keep their numbers, so only a new index is rid of those that no page has any more.
const FEW_UNUSED_TERMS: usize = 50_000;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("most of its words are no longer in any page")]
    Outgrown,
    #[error(transparent)]
    Damaged(#[from] Damaged),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Dictionary(#[from] fst::Error),
    #[error(transparent)]
    Encoding(#[from] postcard::Error),
}

/// The file's last chunk.
#[derive(Serialize, Deserialize)]
struct Contents {
    /// By slot.
    entries: Table,
    sequences: Table,
    /// By term.
    postings: Table,
    used_terms: usize,
    keys: Table,
    columns: Extent,
    links: Extent,
    dictionaries: [Extent; 3],
}

/// A copy of an index. Writing it takes long, and needs no access to the index.
pub struct Snapshot<P: Indexed> {
    saved: Option<Arc<Saved>>,
    /// Without the empty slots.
    columns: Columns<P::Status>,
    new_slots: Vec<Option<Slot>>,
    recent_entries: Vec<Arc<P>>,
    recent_texts: RecentTexts,
    analyser: Analyser,
    changes: usize,
}

impl<P: Indexed> Index<P> {
    pub fn open(folder: &Path, recover: Recover<P>) -> Result<Self, SnapshotError> {
        let file = Arc::new(ChunkReader::open(File::open(folder.join(FILE))?)?);
        let contents: Contents = file.decode(file.last())?;
        let links = Links::from_bytes(file.read(contents.links)?);
        if links.count() > 2 * contents.used_terms + FEW_UNUSED_TERMS {
            return Err(SnapshotError::Outgrown);
        }
        let dictionary =
            |extent| Ok::<_, SnapshotError>(Dictionary::from_bytes(file.read(extent)?)?);
        let [words, stems, labels] = contents.dictionaries.map(dictionary);
        let vocabulary = Vocabulary { words: words?, stems: stems?, labels: labels?, links };
        let columns = file.decode(contents.columns)?;
        let saved = Saved {
            entries: Records::new(&file, contents.entries),
            sequences: Records::new(&file, contents.sequences),
            postings: Records::new(&file, contents.postings),
            keys: Records::new(&file, contents.keys),
            file,
        };
        Ok(Self::new(Analyser::new(vocabulary), columns, Some(saved), recover))
    }

    /// Deletes the file, so that the next process builds the index again.
    pub fn discard(folder: &Path) -> io::Result<()> {
        std::fs::remove_file(folder.join(FILE))
    }

    pub fn snapshot(&self) -> Snapshot<P> {
        let (columns, new_slots) = self.roster.columns.compacted(0);
        let recent = &self.entries[self.first_recent_slot()..];
        Snapshot {
            saved: self.saved.clone(),
            columns,
            new_slots,
            recent_entries: recent.iter().filter_map(|entry| entry.get().cloned()).collect(),
            recent_texts: self.recent.clone(),
            analyser: self.analyser(),
            changes: self.changes,
        }
    }

    /// Counts only the changes made since `snapshot` as unsaved.
    pub fn mark_saved(&self, snapshot: &Snapshot<P>) {
        self.saved_changes.fetch_max(snapshot.changes, Ordering::Relaxed);
    }
}

type Written<T> = Result<T, SnapshotError>;

impl<P: Indexed> Snapshot<P> {
    /// Not synced: a file that a crash tears fails a checksum and is built again.
    pub fn write(&self, folder: &Path) -> Written<()> {
        // A link in place of the folder is refused, since it may lead anywhere.
        if !std::fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir()) {
            std::fs::create_dir(folder)?;
        }
        // What a killed process left. A save that is under way fails, which loses nothing.
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
                std::fs::remove_file(entry.path())?;
            }
        }
        let file = tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(folder)?;
        self.write_chunks(ChunkWriter::new(file.as_file())?)?;
        // Unlike `persist`, this replaces a file that is open on Windows too.
        let (_, path) = file.keep().map_err(|failure| failure.error)?;
        Ok(std::fs::rename(path, folder.join(FILE))?)
    }

    fn write_chunks(&self, mut file: ChunkWriter<'_>) -> Written<()> {
        let vocabulary = self.analyser.vocabulary.read().clone();
        let [words, stems, labels] = self.pack(&vocabulary)?;
        let (postings, used_terms) = self.write_postings(&mut file, vocabulary.next_term())?;
        let contents = Contents {
            postings,
            used_terms,
            entries: self.write_entries(&mut file)?,
            sequences: self.write_sequences(&mut file)?,
            keys: self.write_keys(&mut file)?,
            columns: file.encode(&self.columns)?,
            links: file.write(&vocabulary.links.to_bytes())?,
            dictionaries: [file.write(&words)?, file.write(&stems)?, file.write(&labels)?],
        };
        Ok(file.finish(&contents)?)
    }

    /// The dictionaries of `copy` as automata. The index gets them too, since they are smaller and
    /// quicker to search than what it has.
    fn pack(&self, copy: &Vocabulary) -> fst::Result<[Vec<u8>; 3]> {
        let bytes = [copy.words.to_bytes()?, copy.stems.to_bytes()?, copy.labels.to_bytes()?];
        let Vocabulary { words, stems, labels, .. } = &mut *self.analyser.vocabulary.write();
        for (dictionary, bytes) in [words, stems, labels].into_iter().zip(&bytes) {
            dictionary.adopt(&Dictionary::from_bytes(bytes.clone())?, copy.next_term());
        }
        Ok(bytes)
    }

    /// Also returns how many of the terms before `end` some page has.
    fn write_postings(&self, file: &mut ChunkWriter<'_>, end: Term) -> Written<(Table, usize)> {
        let (mut records, mut used) = (RecordWriter::new(file), 0);
        let saved = self.saved.as_ref().map(|saved| &saved.postings);
        let mut cursor = saved.map(|lists| (lists.count(), lists.cursor()));
        for term in (0..end.0).map(Term) {
            let cursor = cursor.as_mut().filter(|(count, _)| term.index() < *count);
            let saved = cursor.map(|(_, cursor)| cursor.get(term.0)).transpose()?;
            let lists = [saved.unwrap_or_default(), self.recent_texts.postings.list(term)];
            let list = List::renumbered(&lists, &self.new_slots).bytes;
            used += usize::from(!list.is_empty());
            records.push(&list)?;
        }
        Ok((records.finish()?, used))
    }

    fn write_entries(&self, file: &mut ChunkWriter<'_>) -> Written<Table> {
        let mut records = RecordWriter::new(file);
        self.copy_saved(|saved| &saved.entries, &mut records)?;
        for entry in &self.recent_entries {
            records.push(&postcard::to_stdvec(entry)?)?;
        }
        Ok(records.finish()?)
    }

    fn write_sequences(&self, file: &mut ChunkWriter<'_>) -> Written<Table> {
        let mut records = RecordWriter::new(file);
        self.copy_saved(|saved| &saved.sequences, &mut records)?;
        for sequence in self.recent_texts.kept_sequences(&self.new_slots) {
            records.push(sequence)?;
        }
        Ok(records.finish()?)
    }

    /// Copies the records of the saved pages that are still there.
    fn copy_saved(
        &self,
        part: fn(&Saved) -> &Records,
        records: &mut RecordWriter<'_, '_>,
    ) -> Written<()> {
        let Some(saved) = self.saved.as_deref().map(part) else { return Ok(()) };
        let mut cursor = saved.cursor();
        for slot in (0..saved.count()).filter(|&slot| self.new_slots[slot].is_some()) {
            records.push(cursor.get(slot as Slot)?)?;
        }
        Ok(())
    }

    fn write_keys(&self, file: &mut ChunkWriter<'_>) -> Written<Table> {
        let mut saved_pairs = Vec::new();
        if let Some(saved) = &self.saved {
            let renumbered =
                |pair: Pair| Some(Pair::new(pair.key(), self.new_slots[pair.slot() as usize]?));
            let mut cursor = saved.keys.cursor();
            for number in 0..saved.keys.count() as u32 {
                saved_pairs.extend(Pair::all_in(cursor.get(number)?).filter_map(renumbered));
            }
        }
        let first = (self.columns.lengths.len() - self.recent_entries.len()) as Slot;
        let recent = (first..).zip(self.recent_entries.iter().map(|entry| entry.keys()));
        let mut records = RecordWriter::new(file);
        keys::write(&keys::sorted(recent, saved_pairs), &mut records)?;
        Ok(records.finish()?)
    }
}
