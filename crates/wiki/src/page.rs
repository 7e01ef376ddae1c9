//! Pages and their revisions.

use serde::{Deserialize, Serialize};
use wikismith_markup::{Outline, Syntax};

use crate::{FilePath, PageId, RevisionId, Version};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageRef {
    #[serde(rename = "page_id")]
    pub id: PageId,
    pub title: String,
}

/// A row of a list of pages.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ListedPage {
    #[serde(flatten)]
    pub page: PageRef,
    /// `None` where it would cost a request of its own.
    pub version: Option<Version>,
}

impl From<PageRef> for ListedPage {
    fn from(page: PageRef) -> Self {
        Self { page, version: None }
    }
}

/// The file that holds a page, in a wiki of files. An id does not tell its extension, nor always
/// its folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageFile {
    pub path: FilePath,
    /// Its permission bits, where they are known.
    pub mode: Option<u32>,
    /// Its user and group, where they are known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<[u32; 2]>,
    /// For a new file: the one whose owner and permissions it is to get.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub like: Option<FilePath>,
}

impl PageFile {
    /// A mode that is not known makes no difference.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        self.path != other.path
            || self.mode.zip(other.mode).is_some_and(|(own, other)| own != other)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    pub id: PageId,
    pub title: String,
    pub syntax: Syntax,
    /// The wiki's own name for the syntax, such as `markdown` or `xwiki/2.1`.
    pub syntax_name: String,
    /// Every byte of the source, with any BOM and front matter.
    pub text: String,
    pub version: Version,
    pub file: Option<PageFile>,
    pub facts: PageFacts,
}

/// What a wiki's server says of a page, beside its text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PageFacts {
    /// The same page in its other languages. A translation has none of its own.
    pub translations: Vec<PageId>,
    /// The page's id, or the address, that its readers are sent to.
    pub redirects_to: Option<String>,
    /// A script that it has outside its text, as in "a title that is Velocity code".
    pub script: Option<String>,
    pub is_translation: bool,
    pub in_bin: Option<InBin>,
}

/// A deleted page that the wiki itself can bring back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InBin {
    pub revision: RevisionId,
    /// `None` if the wiki does not tell its text, which is then taken to be empty.
    pub text_digest: Option<String>,
}

impl InBin {
    /// Whether `text` differs from the one that was read from the bin.
    pub fn is_edited(&self, text: &str) -> bool {
        self.text_digest.as_ref().map_or(!text.is_empty(), |read| *read != crate::digest(text))
    }
}

impl Page {
    /// A page that is not saved yet. The store decides on the rest.
    pub fn unsaved(PageRef { id, title }: PageRef, text: String) -> Self {
        let (syntax, version) = (Syntax::Other, Version::new(""));
        let (syntax_name, facts) = Default::default();
        Self { id, title, syntax, syntax_name, text, version, file: None, facts }
    }

    /// Fails for a deleted page whose text the wiki does not tell.
    pub fn check_has_text(&self) -> crate::Result<()> {
        match &self.facts.in_bin {
            Some(InBin { text_digest: None, .. }) => {
                Err(crate::Error::unsupported("show the text of a deleted translation")
                    .with_hint("Restore it by itself, and then read or edit it."))
            }
            _ => Ok(()),
        }
    }

    pub fn outline(&self) -> Outline<'_> {
        Outline::parse(&*self.text, self.syntax)
    }

    /// What its front matter names as `sources`.
    pub fn sources(&self) -> Vec<String> {
        self.syntax.metadata(&self.text).list("sources").to_vec()
    }

    /// This page with another text. The old one, which may be large, is not copied.
    pub(crate) fn with_text(&self, text: String) -> Self {
        Self {
            id: self.id.clone(),
            title: self.title.clone(),
            syntax: self.syntax,
            syntax_name: self.syntax_name.clone(),
            text,
            version: self.version.clone(),
            file: self.file.clone(),
            facts: self.facts.clone(),
        }
    }

    pub fn to_ref(&self) -> PageRef {
        PageRef { id: self.id.clone(), title: self.title.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Revision {
    pub revision: RevisionId,
    pub author: String,
    pub date: jiff::Timestamp,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections_changed: Option<Vec<String>>,
    /// The id that the page had before, if this revision moved it.
    #[serde(skip)]
    pub moved_from: Option<PageId>,
    #[serde(skip)]
    pub is_deletion: bool,
}

impl Revision {
    /// The message of a text that was found in a file, and that no write of ours has put there.
    pub const FOUND: &str = "Written outside Wikismith";
}

/// For a [`Revision`]: the anchors of the first sections in which two texts differ.
pub fn sections_changed(syntax: Syntax, old: &str, new: &str) -> Vec<String> {
    const MOST_SECTIONS: usize = 20;
    const LONGEST_ANCHOR: usize = 1_000;
    let changed = Outline::parse(new, syntax).changed_since(&Outline::parse(old, syntax));
    changed.into_iter().filter(|anchor| anchor.len() < LONGEST_ANCHOR).take(MOST_SECTIONS).collect()
}
