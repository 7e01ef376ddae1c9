//! `import_page`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    ChangeId, Error, ErrorKind, Import, Imported, Incoming, PageId, PageRef, Result, Space,
    Version, Wiki, Written,
};

use super::copy::Naming;
use super::source::{Document, draft_of_page};
use crate::audit::Target;
use crate::call::Call;
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

/// Make a page, with its pictures, of a .docx, .odt, .html or .md file or of another wiki's page.
/// Without source_page it copies all of source_space, and can be run again. Never overwrites.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ImportPage {
    /// A path in the project
    #[arg(required_unless_present = "source_wiki")]
    pub file: Option<String>,
    #[arg(long = "from", value_name = "WIKI", help = "Copy from this wiki")]
    pub source_wiki: Option<String>,
    #[arg(long = "page", value_name = "PAGE", help = "The one page to copy")]
    pub source_page: Option<String>,
    #[arg(long = "from-space", value_name = "SPACE", help = "The space to copy [default: all]")]
    pub source_space: Option<String>,
    /// By default the source's own
    #[arg(long)]
    pub title: Option<String>,
    /// Where new pages go
    #[arg(long)]
    pub space: Option<String>,
    /// Write nothing
    #[serde(default)]
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct PagesImported {
    /// These three are for a single page.
    pub page_id: Option<PageId>,
    pub version: Option<Version>,
    pub diff: Option<String>,
    pub changed: bool,
    pub change: Option<ChangeId>,
    pub attachments: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub copy: Option<Copied>,
}

/// What became of the pages of a space.
#[derive(Debug, Default, Serialize)]
pub struct Copied {
    pub total_count: usize,
    pub created: Vec<PageId>,
    /// These were there already, and are left as they are.
    pub existing: Vec<PageId>,
    /// By their ids in the source. `warnings` says why.
    pub failed: Vec<PageId>,
}

impl Operation for ImportPage {
    const NAME: &str = "import_page";
    const TOOLSET: Toolset = Toolset::Files;
    const EFFECT: Effect = Effect::Adds;
    type Reply = PagesImported;

    fn run(self, call: &Call<'_>) -> Result<PagesImported> {
        let (wiki, space) = (call.wiki()?, Space::new(self.space.as_deref().unwrap_or_default())?);
        wiki.refresh()?;
        let importer = Importer { call, wiki, space, is_dry_run: self.dry_run };
        let title = self.title.as_deref();
        match (self.file, self.source_wiki, self.source_page, self.source_space) {
            (Some(file), None, None, None) => importer.file(&file, title),
            (None, Some(source), Some(page), None) => {
                importer.page(&call.wiki_named(&source)?, &page, title)
            }
            (None, Some(source), None, from) if title.is_none() => {
                importer.all(&call.wiki_named(&source)?, &Space::new(&from.unwrap_or_default())?)
            }
            _ => Err(Error::invalid(
                "It is not clear what to import",
                "Give `file`; or `source_wiki` with `source_page`; or `source_wiki` with no `title`.",
            )),
        }
    }

    fn target(&self) -> Target {
        let names = [&self.title, &self.source_page, &self.file, &self.source_wiki];
        Target::page(names.into_iter().flatten().next().map_or("", String::as_str), None)
    }
}

struct Importer<'a> {
    call: &'a Call<'a>,
    wiki: Wiki,
    space: Space,
    is_dry_run: bool,
}

impl Importer<'_> {
    fn file(&self, file: &str, title: Option<&str>) -> Result<PagesImported> {
        let document = Document::read(self.call, file, title)?;
        let page = self.new_page(&document.title)?;
        let draft = document.incoming(self.wiki.syntax_for(&page.id)?)?;
        self.one(draft, page, &|id| Ok(id.clone()))
    }

    /// Its links lead to where the other pages would be if they were copied too.
    fn page(&self, source: &Wiki, name: &str, title: Option<&str>) -> Result<PagesImported> {
        let original = source.get(name)?;
        let page = self.new_page(title.unwrap_or(&original.title))?;
        let draft = draft_of_page(source, &original, &page.title, self.wiki.syntax_for(&page.id)?)?;
        let linked = RefCell::new(BTreeSet::new());
        let mut reply = self.one(draft, page, &|id| {
            let id = self.wiki.id_for_title(&source.read(id)?.title, &self.space)?;
            linked.borrow_mut().insert(id.clone());
            Ok(id)
        })?;
        // The page is saved, so a page that cannot be read is only named with the missing ones.
        let is_missing = |id: &PageId| !matches!(self.wiki.read_if_there(id), Ok(Some(_)));
        let missing = linked.into_inner().into_iter().filter(is_missing);
        reply
            .warnings
            .extend(missing.map(|id| format!("It links to {id}, which is not in this wiki yet.")));
        Ok(reply)
    }

    fn new_page(&self, title: &str) -> Result<PageRef> {
        Ok(PageRef {
            id: self.wiki.id_for_title(title, &self.space)?,
            title: title.trim().to_owned(),
        })
    }

    fn one(
        &self,
        draft: Incoming,
        page: PageRef,
        ids: &dyn Fn(&PageId) -> Result<PageId>,
    ) -> Result<PagesImported> {
        let import =
            Import { draft: &draft, page: &page, ids, resumes: false, is_dry_run: self.is_dry_run };
        let Imported { version, change, attachments, diff, notice, .. } =
            self.wiki.import(&import)?;
        Ok(PagesImported {
            page_id: Some(page.id),
            version,
            diff: self.is_dry_run.then_some(diff),
            changed: !self.is_dry_run,
            change,
            attachments,
            warnings: draft.warnings.into_iter().chain(notice.text()).collect(),
            copy: None,
        })
    }

    /// Page by page, so that an interruption keeps what is done.
    fn all(&self, source: &Wiki, from: &Space) -> Result<PagesImported> {
        let pages = source.list(from, false)?;
        if pages.is_empty() {
            let message = format!("The wiki {} has no pages in {:?}", source.name(), from.as_str());
            return Err(Error::new(
                ErrorKind::NotFound,
                message,
                "List its pages to find the space.",
            ));
        }
        let naming = Naming::new(source, &pages, from, &self.wiki, &self.space);
        let (mut reply, mut changes) = (PagesImported::default(), Vec::new());
        let mut copied = Copied { total_count: pages.len(), ..Copied::default() };
        for (at, original) in pages.iter().enumerate() {
            match self.copy(source, &original.id, &naming, &pages) {
                Ok((id, imported, warnings)) => {
                    if imported.is_new {
                        reply
                            .warnings
                            .extend(warnings.iter().map(|warning| format!("{id}: {warning}")));
                        reply.attachments.extend(imported.attachments);
                    }
                    if imported.is_new { &mut copied.created } else { &mut copied.existing }
                        .push(id);
                    changes.extend(imported.change);
                }
                // Each page that is held back joins one proposal.
                Err(error)
                    if self.call.client.needs_approval && error.kind == ErrorKind::Forbidden => {}
                Err(error) if concerns_one_page(&error) => {
                    reply.warnings.push(format!("{} was not copied: {error}.", original.id));
                    copied.failed.push(original.id.clone());
                }
                Err(error) if changes.is_empty() => return Err(error),
                Err(error) => {
                    let hint = format!(
                        "{at} of {} pages are done, and the same call goes on from there. {}",
                        pages.len(),
                        error.hint
                    );
                    return Err(error.with_hint(hint).after_writing());
                }
            }
            self.call.observer.progress(at + 1, pages.len());
        }
        let (changed, change) = (
            !changes.is_empty(),
            ChangeId::joined(&changes).filter(|_| changes.len() <= MOST_JOINED),
        );
        Ok(PagesImported { changed, change, copy: Some(copied), ..reply })
    }

    fn copy(
        &self,
        source: &Wiki,
        id: &PageId,
        naming: &Naming<'_>,
        all: &[PageRef],
    ) -> Result<(PageId, Imported, Vec<String>)> {
        let page = naming.page(id)?;
        let draft =
            draft_of_page(source, &source.read(id)?, &page.title, self.wiki.syntax_for(&page.id)?)?;
        let warnings = RefCell::new(BTreeSet::from_iter(draft.warnings.clone()));
        let ids = |linked: &PageId| {
            if all.binary_search_by(|page| page.id.cmp(linked)).is_err() {
                warnings.borrow_mut().insert(format!("It links to {linked}, which is not copied."));
            }
            naming.id(linked)
        };
        let import = Import {
            draft: &draft,
            page: &page,
            ids: &ids,
            resumes: true,
            is_dry_run: self.is_dry_run,
        };
        let imported = self.wiki.import(&import)?;
        let warnings = warnings.into_inner().into_iter().chain(imported.notice.text()).collect();
        Ok((page.id, imported, warnings))
    }
}

/// One id for more changes than this would crowd out the rest of the reply.
const MOST_JOINED: usize = 100;

/// Whether the other pages may still be copied.
fn concerns_one_page(error: &Error) -> bool {
    use ErrorKind::{AlreadyExists, InvalidArgument, NotFound, TooLarge, UnsafeEdit};
    error.written == Written::Nothing
        && matches!(error.kind, InvalidArgument | NotFound | AlreadyExists | UnsafeEdit | TooLarge)
}
