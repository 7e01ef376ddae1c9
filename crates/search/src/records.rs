//! Numbered runs of bytes in a file, read when they are asked for.
//!
//! Neighbours share a block, in which each has its length before it. So only a short table of the
//! blocks has to be read at the start.

use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::file::{ChunkReader, ChunkWriter, Damaged, Extent};
use crate::varint::{self, Numbers};

/// A block ends with the record that brings it to either of these.
const BLOCK_BYTES: usize = 1_024;
const BLOCK_RECORDS: u32 = 32;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Block {
    /// The number after that of its last record.
    end: u32,
    /// The offset at which it ends in the file.
    offset: u64,
}

/// Where the blocks lie, which follow each other without a gap.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Table {
    start: u64,
    blocks: Vec<Block>,
}

pub(crate) struct Records {
    file: Arc<ChunkReader>,
    table: Table,
    /// The block of every [`BLOCK_RECORDS`]th record. A search of the whole table would wait for
    /// memory at each step.
    signposts: Vec<u32>,
    /// By block. The list is made when the first one is kept.
    kept: OnceLock<Box<[KeptBlock]>>,
}

type KeptBlock = OnceLock<Box<[u8]>>;

impl Records {
    pub fn new(file: &Arc<ChunkReader>, table: Table) -> Self {
        let mut signposts = Vec::new();
        for (at, block) in (0..).zip(&table.blocks) {
            if signposts.len() < block.end.div_ceil(BLOCK_RECORDS) as usize {
                signposts.push(at);
            }
        }
        Self { file: Arc::clone(file), table, signposts, kept: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        self.table.blocks.last().map_or(0, |block| block.end as usize)
    }

    /// A record that is likely to be wanted again, so its block stays in memory.
    pub fn get(&self, number: u32) -> Result<&[u8], Damaged> {
        let at = self.block_of(number);
        let all = self.kept.get_or_init(|| vec![OnceLock::new(); self.table.blocks.len()].into());
        let kept = self.file.checked(all.get(at))?;
        let block = match kept.get() {
            Some(block) => block,
            None => {
                let read = self.read_block(at)?;
                kept.get_or_init(|| read.into())
            }
        };
        self.file.checked(nth(block, number - self.numbers_in(at).start))
    }

    /// For records that are wanted once.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { records: self, numbers: 0..0, block: Vec::new() }
    }

    fn block_of(&self, number: u32) -> usize {
        let blocks = &self.table.blocks;
        let signpost = self.signposts.get((number / BLOCK_RECORDS) as usize);
        let from = signpost.map_or(blocks.len(), |&at| at as usize);
        from + blocks[from..].iter().take_while(|block| block.end <= number).count()
    }

    fn before(&self, at: usize) -> Block {
        let first = Block { end: 0, offset: self.table.start };
        at.checked_sub(1).map_or(first, |before| self.table.blocks[before])
    }

    fn numbers_in(&self, at: usize) -> Range<u32> {
        self.before(at).end..self.table.blocks[at].end
    }

    fn read_block(&self, at: usize) -> Result<Vec<u8>, Damaged> {
        let end = self.file.checked(self.table.blocks.get(at))?.offset;
        self.file.read(Extent { start: self.before(at).offset, end })
    }
}

/// Holds one block, so a pass over all records reads each block once.
pub(crate) struct Cursor<'a> {
    records: &'a Records,
    numbers: Range<u32>,
    block: Vec<u8>,
}

impl Cursor<'_> {
    pub fn get(&mut self, number: u32) -> Result<&[u8], Damaged> {
        if !self.numbers.contains(&number) {
            let at = self.records.block_of(number);
            self.block = self.records.read_block(at)?;
            self.numbers = self.records.numbers_in(at);
        }
        self.records.file.checked(nth(&self.block, number - self.numbers.start))
    }
}

fn nth(mut block: &[u8], position: u32) -> Option<&[u8]> {
    let mut record = None;
    for _ in 0..=position {
        let mut numbers = Numbers::of(block);
        let length = numbers.next()?;
        let (own, rest) = numbers.rest().split_at_checked(length as usize)?;
        (record, block) = (Some(own), rest);
    }
    record
}

pub(crate) struct RecordWriter<'a, 'f> {
    file: &'a mut ChunkWriter<'f>,
    table: Table,
    block: Vec<u8>,
    count: u32,
}

impl<'a, 'f> RecordWriter<'a, 'f> {
    pub fn new(file: &'a mut ChunkWriter<'f>) -> Self {
        Self { file, table: Table::default(), block: Vec::new(), count: 0 }
    }

    pub fn push(&mut self, record: &[u8]) -> io::Result<()> {
        varint::push(&mut self.block, record.len().try_into().map_err(io::Error::other)?);
        self.block.extend_from_slice(record);
        self.count += 1;
        let in_block = self.count - self.table.blocks.last().map_or(0, |block| block.end);
        if self.block.len() >= BLOCK_BYTES || in_block == BLOCK_RECORDS {
            self.end_block()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Table> {
        if !self.block.is_empty() {
            self.end_block()?;
        }
        Ok(self.table)
    }

    fn end_block(&mut self) -> io::Result<()> {
        let Extent { start, end } = self.file.write(&self.block)?;
        if self.table.blocks.is_empty() {
            self.table.start = start;
        }
        self.table.blocks.push(Block { end: self.count, offset: end });
        self.block.clear();
        Ok(())
    }
}
