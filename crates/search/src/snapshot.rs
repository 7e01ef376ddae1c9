//! The index as one file. It is replaced whole, so processes that share it need no lock.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::document::{Indexed, Terms};
use crate::postings::{Postings, Serial};

/// Raise the number whenever the layout, the terms or what users keep of a page changes.
const HEADER: &[u8] = b"wikismith index 4\n";
const FILE: &str = "snapshot";
const TEMPORARY: &str = "saving-";

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("it is damaged or of another version")]
    Unusable,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Postings(#[from] tantivy::TantivyError),
    #[error(transparent)]
    Encoding(#[from] postcard::Error),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record<P> {
    pub serial: Serial,
    pub length: u32,
    pub entry: Arc<P>,
}

impl<P> Clone for Record<P> {
    fn clone(&self) -> Self {
        Self { entry: Arc::clone(&self.entry), ..*self }
    }
}

/// See [`Index::unsaved`](crate::Index::unsaved).
pub struct Unsaved<P> {
    pub(crate) records: Vec<Record<P>>,
    pub(crate) base: Option<Arc<Postings>>,
    pub(crate) removed: Vec<Serial>,
    pub(crate) added: Vec<(Serial, Terms)>,
}

impl<P> Unsaved<P> {
    pub fn build(self) -> Result<Snapshot<P>, SnapshotError> {
        let postings = Postings::updated(self.base.as_deref(), &self.removed, &self.added)?;
        Ok(Snapshot { records: self.records, postings: Arc::new(postings) })
    }
}

pub struct Snapshot<P> {
    pub(crate) records: Vec<Record<P>>,
    pub(crate) postings: Arc<Postings>,
}

impl<P: Indexed> Snapshot<P> {
    pub fn read(folder: &Path) -> Result<Self, SnapshotError> {
        let bytes = std::fs::read(folder.join(FILE))?;
        let (body, _) = bytes
            .strip_prefix(HEADER)
            .and_then(<[u8]>::split_last_chunk)
            .filter(|(body, checksum)| xxh3_64(body).to_le_bytes() == **checksum)
            .ok_or(SnapshotError::Unusable)?;
        let ((records, sizes), mut rest): ((_, Vec<(PathBuf, usize)>), _) =
            postcard::take_from_bytes(body)?;
        let files = sizes.into_iter().map(|(path, size)| Some((path, rest.split_off(..size)?)));
        let files: Vec<_> = files.collect::<Option<_>>().ok_or(SnapshotError::Unusable)?;
        Ok(Self { records, postings: Arc::new(Postings::from_files(&files)?) })
    }

    /// Not synced: a file that a crash tears fails its checksum and is built again.
    pub fn write(&self, folder: &Path) -> Result<(), SnapshotError> {
        // A link in place of the folder is refused, since it may lead anywhere.
        if !std::fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir()) {
            std::fs::create_dir(folder)?;
        }
        let files = self.postings.files()?;
        let sizes: Vec<(&PathBuf, usize)> =
            files.iter().map(|(path, bytes)| (path, bytes.len())).collect();
        let catalog = postcard::to_stdvec(&(&self.records, sizes))?;
        // What a killed process left. A save that is under way fails, which loses nothing.
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
                std::fs::remove_file(entry.path())?;
            }
        }
        let mut file = tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(folder)?;
        let mut checksum = Xxh3::new();
        file.write_all(HEADER)?;
        for part in std::iter::once(&catalog[..]).chain(files.iter().map(|(_, bytes)| &bytes[..])) {
            checksum.update(part);
            file.write_all(part)?;
        }
        file.write_all(&checksum.digest().to_le_bytes())?;
        file.persist(folder.join(FILE)).map_err(|failure| failure.error)?;
        Ok(())
    }
}
