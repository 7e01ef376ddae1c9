//! `wiki_ingest`, `wiki_add` and `wiki_delete`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_rcs::{Ingest, IngestText, Labels, Topic};
use wikismith_wiki::steps::{Created, Restore};
use wikismith_wiki::{Done, Draft, Error, ExpectedVersion, Hint, PageId, Result};

use super::files::{FileName, file, files};
use crate::diff::Shown;
use crate::edit::{EditOptions, SectionNow};
use crate::toolset::{Effect, Toolset};
use crate::write::{Shared, Write};

/// Store knowledge in the project wiki, or correct it. A new title makes a page; on an existing
/// page, content is appended as a dated update. To correct instead, wiki_read the section and pass
/// section and expected_version: only that section changes. To undo, pass restore_revision.
/// Returns a diff that grows with the change.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct WikiIngest {
    /// A title or file name
    pub title: String,
    /// Markdown; link with [[Title]]. With section: its new text
    #[arg(skip)]
    pub content: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub labels: Labels,
    /// Set the four above instead of merging them
    #[serde(default)]
    #[arg(
        long,
        help = "Set the metadata instead of merging it; text is then read only where it is given"
    )]
    pub replace_metadata: bool,
    /// Anchor or unique heading to edit
    #[arg(skip)]
    pub section: Option<String>,
    /// A read's section_version or version
    #[schemars(with = "Option<String>")]
    #[arg(skip)]
    pub expected_version: Option<ExpectedVersion>,
    #[serde(flatten)]
    #[arg(skip)]
    pub options: EditOptions,
    /// In place of content: a revision to bring back, also of a deleted page
    #[arg(skip)]
    pub restore_revision: Option<String>,
    /// For the history
    #[arg(skip)]
    pub message: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Ingested {
    pub created: Vec<FileName>,
    pub updated: Vec<FileName>,
    #[serde(rename = "totalAffected")]
    total_affected: usize,
    /// Only for a new page.
    pub similar_pages: Option<Vec<FileName>>,
    #[serde(flatten)]
    section: Option<SectionNow>,
}

impl Ingested {
    fn new(ingested: wikismith_rcs::Ingested, done: &Done, shared: &Shared) -> Self {
        let saved = files(done.page.iter().filter(|_| shared.is_saved()));
        let none = Self {
            created: Vec::new(),
            updated: Vec::new(),
            total_affected: saved.len(),
            similar_pages: None,
            section: None,
        };
        match ingested {
            wikismith_rcs::Ingested::Created(page) => Self {
                created: saved,
                similar_pages: Some(files(page.similar_pages.iter().map(|similar| &similar.id))),
                ..none
            },
            wikismith_rcs::Ingested::Updated(section) => {
                Self { updated: saved, section: SectionNow::of(section, done, shared), ..none }
            }
        }
    }
}

impl WikiIngest {
    fn text(&self) -> Result<IngestText<'_>> {
        let (section, content) = (self.section.as_deref(), self.content.as_deref());
        let (option, has_labels) = (self.options.given().next(), !self.labels.is_empty());
        let expected_version = self.expected_version.as_ref();
        if let Some(revision) = &self.restore_revision {
            if let Some(ignored) =
                content.map(|_| "content").or(option).or(has_labels.then_some("metadata"))
            {
                let hint = "With restore_revision, give only title, expected_version, section and message.";
                return Err(Error::invalid(format!("A restore would ignore `{ignored}`"), hint));
            }
            return Ok(IngestText::Restore(Restore { revision, expected_version, section }));
        }
        match (section, option, content) {
            (Some(section), ..) => self
                .options
                .edit(section, ("content", content), expected_version)
                .map(IngestText::Edit),
            (None, Some(option), _) => {
                let hint =
                    "Read the section with {wiki_read}, then pass section and {expected_version}.";
                Err(Error::invalid(format!("`{option}` needs `section`"), Hint::Naming(hint)))
            }
            (None, None, Some(content)) => Ok(IngestText::Update(content)),
            (None, None, None) if has_labels => Ok(IngestText::None),
            (None, None, None) => {
                let hint = "Give content, metadata or restore_revision.";
                Err(Error::invalid("The argument `content` is missing", hint))
            }
        }
    }
}

impl Write for WikiIngest {
    const NAME: &str = "wiki_ingest";
    const TOOLSET: Toolset = Toolset::Local;
    type Planned = wikismith_rcs::Ingested;
    type Keys = Ingested;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<wikismith_rcs::Ingested> {
        if self.replace_metadata {
            self.labels.check_not_empty()?;
        }
        let ingest = Ingest {
            name: &self.title,
            text: self.text()?,
            labels: &self.labels,
            replace_metadata: self.replace_metadata,
            expected_version: self.expected_version.as_ref(),
        };
        draft.set_message(self.message.as_deref());
        wikismith_rcs::ingest(draft, &ingest)
    }

    fn keys(
        &self,
        ingested: wikismith_rcs::Ingested,
        done: &Done,
        shared: &mut Shared,
    ) -> Ingested {
        Ingested::new(ingested, done, shared)
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::Edits)
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.title, self.expected_version.as_ref())
    }
}

/// Add a new page to the project wiki. Never overwrites; names up to three similar pages.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct WikiAdd {
    pub title: String,
    /// Markdown; link with [[Title]]
    pub content: String,
    #[serde(flatten)]
    pub topic: Topic,
}

impl Write for WikiAdd {
    const NAME: &str = "wiki_add";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Adds;
    type Planned = Created;
    type Keys = Ingested;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Created> {
        let labels = Labels { topic: self.topic.clone(), ..Labels::default() };
        wikismith_rcs::add(draft, &self.title, &self.content, &labels)
    }

    fn keys(&self, page: Created, done: &Done, shared: &mut Shared) -> Ingested {
        Ingested::new(wikismith_rcs::Ingested::Created(page), done, shared)
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.title, None)
    }
}

/// Delete a page of the project wiki. Returns previous_revision, which wiki_ingest can restore, and
/// the pages whose links break, as far as they fit.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct WikiDelete {
    /// A file name or title
    pub page: String,
    /// The page's version
    #[schemars(with = "Option<String>")]
    pub expected_version: Option<ExpectedVersion>,
}

#[derive(Debug, Serialize)]
pub struct FileDeleted {
    deleted: bool,
    page: Option<FileName>,
    broken_links: Vec<FileName>,
}

impl Write for WikiDelete {
    const NAME: &str = "wiki_delete";
    const TOOLSET: Toolset = Toolset::Local;
    type Planned = Vec<PageId>;
    type Keys = FileDeleted;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Vec<PageId>> {
        wikismith_rcs::delete(draft, &self.page, self.expected_version.as_ref())
    }

    fn keys(&self, broken_links: Vec<PageId>, done: &Done, shared: &mut Shared) -> FileDeleted {
        FileDeleted {
            deleted: shared.is_saved(),
            page: done.page.as_ref().map(file),
            broken_links: files(&broken_links),
        }
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.page, self.expected_version.as_ref())
    }
}
