//! `wiki_ingest`, `wiki_add` and `wiki_delete`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_rcs::{Ingest, IngestText, Labels, Topic};
use wikismith_wiki::{
    Created, Error, ExpectedVersion, Hint, LinkWarning, Restore, Result, RevisionId, Version,
};

use super::files::{FileName, file, files};
use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::edit::{EditOptions, Edited};
use crate::toolset::{Effect, Toolset};

/// Store knowledge in the project wiki, or correct it. A new title makes a page; on an existing
/// page, content is appended as a dated update. To correct instead, wiki_read the section and pass
/// section and expected_version: only that section changes. To undo, pass restore_revision.
/// Returns a diff that grows with the change.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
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
    #[serde(flatten)]
    pub new_page: Option<NewPage>,
    #[serde(flatten)]
    pub edited: Option<Edited>,
}

#[derive(Debug, Serialize)]
pub struct NewPage {
    changed: bool,
    pub version: Option<Version>,
    pub similar_pages: Vec<FileName>,
    pub notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
}

impl Ingested {
    fn created(page: Created) -> Self {
        let similar_pages = files(page.similar_pages.iter().map(|similar| &similar.id));
        let new_page = NewPage {
            changed: true,
            version: page.version,
            similar_pages,
            notice: page.notice.text(),
            link_warnings: page.link_warnings,
        };
        let created = vec![file(&page.id)];
        Self {
            created,
            updated: Vec::new(),
            total_affected: 1,
            new_page: Some(new_page),
            edited: None,
        }
    }

    /// The one file that was created or updated.
    pub fn file(&self) -> &str {
        self.created.iter().chain(&self.updated).next().map_or("", |file| file)
    }

    fn outcome(&self) -> Outcome {
        match &self.edited {
            Some(edited) => edited.outcome(self.file()),
            None => {
                let version = self.new_page.as_ref().and_then(|page| page.version.as_ref());
                Outcome::saved(self.file(), version, None::<&str>)
            }
        }
    }
}

impl WikiIngest {
    fn text(&self) -> Result<IngestText<'_>> {
        let (section, content) = (self.section.as_deref(), self.content.as_deref());
        let (option, has_labels) = (self.options.given().next(), !self.labels.is_empty());
        let expected_version = self.expected_version.clone();
        if let Some(revision) = &self.restore_revision {
            if let Some(ignored) =
                content.map(|_| "content").or(option).or(has_labels.then_some("metadata"))
            {
                let hint = "With restore_revision, give only title, expected_version, section and message.";
                return Err(Error::invalid(format!("A restore would ignore `{ignored}`"), hint));
            }
            let message = self.message.as_deref();
            let restore = Restore { revision, expected_version, section, dry_run: false, message };
            return Ok(IngestText::Restore(restore));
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

impl Operation for WikiIngest {
    const NAME: &str = "wiki_ingest";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Ingested;

    fn run(self, call: &Call<'_>) -> Result<Ingested> {
        if self.replace_metadata {
            self.labels.check_not_empty()?;
        }
        let ingest = Ingest {
            name: &self.title,
            text: self.text()?,
            labels: &self.labels,
            replace_metadata: self.replace_metadata,
            expected_version: self.expected_version.as_ref(),
            message: self.message.as_deref(),
        };
        Ok(match call.local()?.ingest(&ingest)? {
            wikismith_rcs::Ingested::Created(page) => Ingested::created(page),
            wikismith_rcs::Ingested::Updated(applied) => Ingested {
                created: Vec::new(),
                updated: vec![file(&applied.written.page.id)],
                total_affected: 1,
                new_page: None,
                edited: Some(Edited::new(*applied, true)),
            },
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.title, self.expected_version.as_ref())
    }

    fn outcome(reply: &Ingested) -> Outcome {
        reply.outcome()
    }
}

/// Add a new page to the project wiki. Never overwrites; names up to three similar pages.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct WikiAdd {
    pub title: String,
    /// Markdown; link with [[Title]]
    pub content: String,
    #[serde(flatten)]
    pub topic: Topic,
}

impl Operation for WikiAdd {
    const NAME: &str = "wiki_add";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Adds;
    type Reply = Ingested;

    fn run(self, call: &Call<'_>) -> Result<Ingested> {
        let labels = Labels { topic: self.topic, ..Labels::default() };
        Ok(Ingested::created(call.local()?.add(&self.title, &self.content, &labels)?))
    }

    fn target(&self) -> Target {
        Target::page(&self.title, None)
    }

    fn outcome(reply: &Ingested) -> Outcome {
        reply.outcome()
    }
}

/// Delete a page of the project wiki. Returns previous_revision, which wiki_ingest can restore, and
/// the pages whose links break, as far as they fit.
#[derive(Debug, Deserialize, JsonSchema)]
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
    page: FileName,
    previous_revision: Option<RevisionId>,
    broken_links: Vec<FileName>,
    notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    link_warnings: Vec<LinkWarning>,
}

impl Operation for WikiDelete {
    const NAME: &str = "wiki_delete";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = FileDeleted;

    fn run(self, call: &Call<'_>) -> Result<FileDeleted> {
        let expected = self.expected_version.unwrap_or(ExpectedVersion::Latest);
        let gone = call.local()?.delete(&self.page, &expected)?;
        Ok(FileDeleted {
            deleted: true,
            page: file(&gone.id),
            previous_revision: gone.previous_revision,
            broken_links: files(&gone.broken_links),
            notice: gone.notice.text(),
            link_warnings: gone.link_warnings,
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.page, self.expected_version.as_ref())
    }

    fn outcome(reply: &FileDeleted) -> Outcome {
        Outcome::saved(&*reply.page, None::<&str>, reply.previous_revision.as_ref())
    }
}
