//! A page on its way into a wiki. Only that wiki knows how to write its links, so until then a
//! mark stands for the destination of each. A mark is a plain word, which survives any conversion.

use serde::{Deserialize, Serialize};

use crate::text::digest;
use crate::{Base64, PageId, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    /// A page of the source, or with `None` the incoming page itself. `heading` is plain text.
    Page {
        id: Option<PageId>,
        heading: Option<String>,
    },
    File {
        name: String,
        bytes: Base64,
        is_shown: bool,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Incoming {
    pub title: String,
    /// Whether the text was written anew, and so need not keep its bytes.
    pub is_converted: bool,
    pub text: String,
    /// What was lost or left as it is on the way, a sentence each.
    pub warnings: Vec<String>,
    pub(crate) references: Vec<(String, Reference)>,
    /// It comes from the source, which therefore cannot hold a mark.
    mark_start: String,
}

impl Incoming {
    pub fn new(title: &str, source: &[u8]) -> Self {
        let (warnings, references) = (Vec::new(), Vec::new());
        let mark_start = format!("wikismith{}n", digest(source));
        Self {
            title: title.into(),
            is_converted: false,
            text: String::new(),
            warnings,
            references,
            mark_start,
        }
    }

    /// The word to write as the destination of a link or picture.
    pub fn mark(&mut self, reference: Reference) -> String {
        let mark = format!("{}{}x", self.mark_start, self.references.len());
        self.references.push((mark.clone(), reference));
        mark
    }

    #[must_use]
    pub fn with_text(self, text: String) -> Self {
        Self { text, ..self }
    }

    /// The mark of the file with this name. Wikis differ in letter case and in `_` for a space.
    pub fn mark_of(&self, wanted: &str) -> Option<String> {
        let fold = |name: &str| name.trim().replace('_', " ").to_lowercase();
        let is_wanted = |(_, file): &&(String, Reference)| matches!(file, Reference::File { name, .. } if fold(name) == fold(wanted));
        self.references.iter().find(is_wanted).map(|(mark, _)| mark.clone())
    }

    pub fn is_mark(&self, text: &str) -> bool {
        text.starts_with(&self.mark_start)
    }

    pub fn warn(&mut self, sentence: String) {
        if !self.warnings.contains(&sentence) {
            self.warnings.push(sentence);
        }
    }

    /// Gives the links the ids that their pages have in the wiki which it goes to.
    pub fn map_pages(&mut self, mut new_id: impl FnMut(&PageId) -> Result<PageId>) -> Result<()> {
        for (_, reference) in &mut self.references {
            if let Reference::Page { id: Some(id), .. } = reference {
                *id = new_id(id)?;
            }
        }
        Ok(())
    }

    /// The size of all its files together.
    pub fn file_bytes(&self) -> usize {
        let bytes = |(_, reference): &(String, Reference)| match reference {
            Reference::File { bytes, .. } => bytes.0.len(),
            Reference::Page { .. } => 0,
        };
        self.references.iter().map(bytes).sum()
    }
}
