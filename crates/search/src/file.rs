//! A file of chunks, each of which is read and checked by itself.
//!
//! The file is never mapped, so nothing done to it can harm a running process. Its checksums start
//! from a random salt, so no chunk of another such file passes for one of this.
//!
//! Layout: header, salt, chunks, and the offset of the last chunk, which tells where the others are.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use positioned_io::ReadAt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Raise the number whenever the layout, the terms or what users keep of a page changes.
const HEADER: &[u8] = b"wikismith index 12\n";
const NUMBER_BYTES: usize = size_of::<u64>();
const WRITE_BUFFER_BYTES: usize = 1 << 16;

/// The saved index is cut short, garbled, or of another version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the saved index is damaged or of another version")]
pub struct Damaged;

/// Where a chunk lies, with its checksum.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub start: u64,
    pub end: u64,
}

pub(crate) struct ChunkReader {
    file: File,
    salt: u64,
    last: Extent,
    is_damaged: AtomicBool,
}

impl ChunkReader {
    pub fn open(file: File) -> Result<Self, Damaged> {
        let length = file.metadata().map_err(|_| Damaged)?.len();
        let end = length.checked_sub(NUMBER_BYTES as u64).ok_or(Damaged)?;
        let (mut header, mut salt, mut start) =
            ([0; HEADER.len()], [0; NUMBER_BYTES], [0; NUMBER_BYTES]);
        for (at, bytes) in
            [(0, &mut header[..]), (HEADER.len() as u64, &mut salt), (end, &mut start)]
        {
            file.read_exact_at(at, bytes).map_err(|_| Damaged)?;
        }
        let last = Extent { start: u64::from_le_bytes(start), end };
        if header != HEADER || last.start > end {
            return Err(Damaged);
        }
        Ok(Self { file, salt: u64::from_le_bytes(salt), last, is_damaged: AtomicBool::new(false) })
    }

    /// Where the chunk lies that was given to [`ChunkWriter::finish`].
    pub fn last(&self) -> Extent {
        self.last
    }

    /// Whether any read has failed.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Remembers a failure.
    pub fn checked<T>(&self, found: Option<T>) -> Result<T, Damaged> {
        found.ok_or(Damaged).inspect_err(|_| self.is_damaged.store(true, Ordering::Relaxed))
    }

    pub fn read(&self, Extent { start, end }: Extent) -> Result<Vec<u8>, Damaged> {
        let read = || {
            let mut bytes = vec![0; (end - start) as usize];
            self.file.read_exact_at(start, &mut bytes).ok()?;
            let (chunk, checksum) = bytes.split_last_chunk()?;
            let is_whole = xxh3_64_with_seed(chunk, self.salt ^ start).to_le_bytes() == *checksum;
            bytes.truncate(bytes.len() - NUMBER_BYTES);
            is_whole.then_some(bytes)
        };
        self.checked(read())
    }

    pub fn decode<T: DeserializeOwned>(&self, extent: Extent) -> Result<T, Damaged> {
        self.checked(postcard::from_bytes(&self.read(extent)?).ok())
    }
}

pub(crate) struct ChunkWriter<'a> {
    file: BufWriter<&'a File>,
    salt: u64,
    written: u64,
}

impl<'a> ChunkWriter<'a> {
    pub fn new(file: &'a File) -> io::Result<Self> {
        let (mut file, salt) =
            (BufWriter::with_capacity(WRITE_BUFFER_BYTES, file), fastrand::u64(..));
        file.write_all(HEADER)?;
        file.write_all(&salt.to_le_bytes())?;
        Ok(Self { file, salt, written: (HEADER.len() + NUMBER_BYTES) as u64 })
    }

    pub fn write(&mut self, chunk: &[u8]) -> io::Result<Extent> {
        let start = self.written;
        self.file.write_all(chunk)?;
        self.file.write_all(&xxh3_64_with_seed(chunk, self.salt ^ start).to_le_bytes())?;
        self.written += (chunk.len() + NUMBER_BYTES) as u64;
        Ok(Extent { start, end: self.written })
    }

    pub fn encode(&mut self, value: &impl Serialize) -> io::Result<Extent> {
        self.write(&postcard::to_stdvec(value).map_err(io::Error::other)?)
    }

    pub fn finish(mut self, last: &impl Serialize) -> io::Result<()> {
        let Extent { start, .. } = self.encode(last)?;
        self.file.write_all(&start.to_le_bytes())?;
        self.file.flush()
    }
}
