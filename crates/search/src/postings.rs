//! Which pages hold which term: a tantivy index that lives in memory.
//!
//! It is never mapped from disk, so nothing done to the file can harm a running process.

use std::path::{Path, PathBuf};

use tantivy::directory::{Directory, RamDirectory};
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{Index, InvertedIndexReader, Result, SegmentReader, TantivyDocument};

use crate::document::Terms;
use crate::words::Term;

const SERIAL: Field = Field::from_field_id(0);
const TERMS: Field = Field::from_field_id(1);
const SERIAL_NAME: &str = "serial";
const TOKENIZER: &str = "counted";
const WRITER_BYTES: usize = 32 << 20;
/// Terms and counts go to tantivy as text, six bits to a character.
const TERM_CHARS: usize = 8;
const COUNT_CHARS: usize = 3;

/// Names one state of one page for as long as the index lasts.
pub(crate) type Serial = u64;

pub(crate) struct Postings {
    directory: RamDirectory,
    segments: Vec<std::sync::Arc<InvertedIndexReader>>,
    /// For each segment, the serial of each of its documents.
    pub serials: Vec<Vec<Serial>>,
}

impl Postings {
    pub fn from_files(files: &[(PathBuf, &[u8])]) -> Result<Self> {
        let directory = RamDirectory::create();
        for (path, bytes) in files {
            directory.atomic_write(path, bytes)?;
        }
        Self::open(directory)
    }

    fn open(directory: RamDirectory) -> Result<Self> {
        let (mut segments, mut serials) = (Vec::new(), Vec::new());
        for segment in Index::open(directory.clone())?.searchable_segments()? {
            let reader = SegmentReader::open(&segment)?;
            serials.push(reader.fast_fields().u64(SERIAL_NAME)?.values.iter().collect());
            segments.push(reader.inverted_index(TERMS)?);
        }
        Ok(Self { directory, segments, serials })
    }

    pub fn files(&self) -> Result<Vec<(PathBuf, tantivy::directory::OwnedBytes)>> {
        let mut paths = Index::open(self.directory.clone())?.directory().list_managed_files();
        paths.extend(["meta.json", ".managed.json"].map(PathBuf::from));
        let read =
            |path: &Path| Ok((path.to_owned(), self.directory.open_read(path)?.read_bytes()?));
        paths.iter().map(|path| read(path)).collect()
    }

    /// A copy of `base` without the pages `removed` and with those `added`.
    pub fn updated(
        base: Option<&Self>,
        removed: &[Serial],
        added: &[(Serial, Terms)],
    ) -> Result<Self> {
        let directory = RamDirectory::create();
        if let Some(base) = base {
            base.directory.persist(&directory)?;
        }
        let index = Index::open_or_create(directory.clone(), schema())?;
        index.tokenizers().register(TOKENIZER, CountedTerms);
        let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(1);
        let mut writer =
            index.writer_with_options(options.memory_budget_per_thread(WRITER_BYTES).build())?;
        let mut policy = LogMergePolicy::default();
        policy.set_del_docs_ratio_before_merge(0.3);
        writer.set_merge_policy(Box::new(policy));
        for &serial in removed {
            writer.delete_term(tantivy::Term::from_field_u64(SERIAL, serial));
        }
        let mut text = String::new();
        for (serial, terms) in added {
            text.clear();
            for (term, count) in terms.iter() {
                text.extend(digits(term.0, TERM_CHARS).chain(digits(count.into(), COUNT_CHARS)));
            }
            let mut document = TantivyDocument::new();
            document.add_u64(SERIAL, *serial);
            document.add_text(TERMS, &text);
            writer.add_document(document)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        Self::open(directory)
    }

    /// Calls `found` with the segment, document and count of each page that holds `term`.
    pub fn for_each(
        &self,
        term: Term,
        mut found: impl FnMut(usize, usize, u32),
    ) -> std::io::Result<()> {
        let term =
            tantivy::Term::from_field_text(TERMS, &digits(term.0, TERM_CHARS).collect::<String>());
        for (segment, reader) in self.segments.iter().enumerate() {
            let Some(mut block) =
                reader.read_block_postings(&term, IndexRecordOption::WithFreqs)?
            else {
                continue;
            };
            while !block.docs().is_empty() {
                for (&doc, &count) in block.docs().iter().zip(block.freqs()) {
                    found(segment, doc as usize, count);
                }
                block.advance();
            }
        }
        Ok(())
    }
}

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    schema.add_u64_field(SERIAL_NAME, INDEXED | FAST);
    schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
    schema.build()
}

fn digits(value: u64, count: usize) -> impl Iterator<Item = char> {
    (0..count).rev().map(move |place| char::from(b'0' + (value >> (6 * place) & 63) as u8))
}

/// Gives tantivy each of a page's terms as often as it counts, without analysing the page again.
#[derive(Clone)]
struct CountedTerms;

struct CountedStream<'a> {
    rest: &'a str,
    repeats: u32,
    token: Token,
}

impl Tokenizer for CountedTerms {
    type TokenStream<'a> = CountedStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> CountedStream<'a> {
        CountedStream { rest: text, repeats: 0, token: Token { position: 0, ..Token::default() } }
    }
}

impl TokenStream for CountedStream<'_> {
    fn advance(&mut self) -> bool {
        while self.repeats == 0 {
            let Some((next, rest)) = self.rest.split_at_checked(TERM_CHARS + COUNT_CHARS) else {
                return false;
            };
            self.rest = rest;
            self.token.text.replace_range(.., &next[..TERM_CHARS]);
            self.repeats = next[TERM_CHARS..]
                .bytes()
                .fold(0, |count, digit| count << 6 | u32::from(digit - b'0'));
        }
        self.repeats -= 1;
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
