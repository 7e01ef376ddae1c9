//! The index as one file. It is replaced whole, so processes that share it need no lock.
//!
//! After the header come [`PARTS`] parts, each with its length and its checksum before it. The
//! file is read and never mapped, so nothing done to it can harm a running process.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use xxhash_rust::xxh3::xxh3_64;

use crate::dictionary::Dictionary;
use crate::document::{Analyser, Indexed};
use crate::index::{Index, Words};
use crate::postings::Postings;
use crate::vocabulary::Vocabulary;

/// Raise the number whenever the layout, the terms or what users keep of a page changes.
const HEADER: &[u8] = b"wikismith index 11\n";
const PARTS: usize = 7;
const FILE: &str = "snapshot";
const TEMPORARY: &str = "saving-";
/// Terms keep their numbers, so only a new index is rid of those that no page has any more.
const FEW_UNUSED_TERMS: usize = 50_000;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("it is damaged or of another version")]
    Unusable,
    #[error("most of its words are no longer in any page")]
    Outgrown,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Dictionary(#[from] fst::Error),
    #[error(transparent)]
    Encoding(#[from] postcard::Error),
}

/// A copy of an index. Writing it takes long, and needs no access to the index.
pub struct Snapshot<P> {
    pages: Vec<Arc<P>>,
    words: Words,
    analyser: Analyser,
    changes: usize,
}

impl<P: Indexed> Index<P> {
    pub fn snapshot(&self) -> Snapshot<P> {
        let pages = self.pages.iter().flatten().cloned().collect();
        let words = self.words.compacted();
        Snapshot { pages, words, analyser: self.analyser(), changes: self.changes }
    }

    /// Counts only the changes made since `snapshot` as unsaved.
    pub fn mark_saved(&self, snapshot: &Snapshot<P>) {
        self.saved_changes.fetch_max(snapshot.changes, Ordering::Relaxed);
    }

    pub fn read(folder: &Path) -> Result<Self, SnapshotError> {
        let mut file = File::open(folder.join(FILE))?;
        let mut header = [0; HEADER.len()];
        file.read_exact(&mut header)?;
        if header != HEADER {
            return Err(SnapshotError::Unusable);
        }
        let pages = postcard::from_bytes(&read_part(&mut file)?)?;
        let (links, ends, lengths, sequence_ends): (Vec<_>, Vec<usize>, _, _) =
            postcard::from_bytes(&read_part(&mut file)?)?;
        let used = ends.windows(2).filter(|pair| pair[0] < pair[1]).count();
        if links.len() > 2 * used + FEW_UNUSED_TERMS {
            return Err(SnapshotError::Outgrown);
        }
        let postings = Postings::new(read_part(&mut file)?, ends);
        let words = Words { postings, lengths, sequences: read_part(&mut file)?, sequence_ends };
        let mut dictionary =
            || Ok::<_, SnapshotError>(Dictionary::from_bytes(read_part(&mut file)?)?);
        let vocabulary =
            Vocabulary { words: dictionary()?, stems: dictionary()?, labels: dictionary()?, links };
        Ok(Self::new(Analyser::new(vocabulary), pages, words))
    }
}

fn read_part(file: &mut File) -> Result<Vec<u8>, SnapshotError> {
    let mut numbers = [[0; 8]; 2];
    file.read_exact(numbers.as_flattened_mut())?;
    let [length, checksum] = numbers.map(u64::from_le_bytes);
    let mut bytes = Vec::with_capacity(length.min(file.metadata()?.len()) as usize);
    file.take(length).read_to_end(&mut bytes)?;
    if xxh3_64(&bytes) == checksum { Ok(bytes) } else { Err(SnapshotError::Unusable) }
}

impl<P: Indexed> Snapshot<P> {
    /// Not synced: a file that a crash tears fails a checksum and is built again.
    pub fn write(&self, folder: &Path) -> Result<(), SnapshotError> {
        // A link in place of the folder is refused, since it may lead anywhere.
        if !std::fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir()) {
            std::fs::create_dir(folder)?;
        }
        let vocabulary = self.analyser.vocabulary.read().clone();
        let [words, stems, labels] = self.pack(&vocabulary)?;
        let Words { postings, lengths, sequences, sequence_ends } = &self.words;
        let tables = (&vocabulary.links, &postings.ends, lengths, sequence_ends);
        let (pages, tables) = (postcard::to_stdvec(&self.pages)?, postcard::to_stdvec(&tables)?);
        let parts: [&[u8]; PARTS] =
            [&pages, &tables, &postings.packed, sequences, &words, &stems, &labels];
        // What a killed process left. A save that is under way fails, which loses nothing.
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
                std::fs::remove_file(entry.path())?;
            }
        }
        let mut file = tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(folder)?;
        file.write_all(HEADER)?;
        for part in parts {
            file.write_all(
                [part.len() as u64, xxh3_64(part)].map(u64::to_le_bytes).as_flattened(),
            )?;
            file.write_all(part)?;
        }
        file.persist(folder.join(FILE)).map_err(|failure| failure.error)?;
        Ok(())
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
}
