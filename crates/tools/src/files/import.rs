//! `import_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_wiki::steps::{self, Imported};
use wikismith_wiki::{Done, Draft, Error, PageId, PageOrFile, Result, Space};

use super::sources::{Source, Sources};
use crate::call::Call;
use crate::diff::Shown;
use crate::toolset::{Effect, Toolset};
use crate::write::{Shared, Write};

/// Make a page, with its pictures, of a .docx, .odt, .html or .md file or of another wiki's page.
/// Without source_page it copies all of source_space, and can be run again. Never overwrites.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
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
    /// It is no argument, and is filled in before the steps.
    #[serde(default)]
    #[schemars(skip)]
    #[arg(skip)]
    pub sources: Sources,
}

#[derive(Debug, Default, Serialize)]
pub struct PagesImported {
    /// For a single page.
    pub page_id: Option<PageId>,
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
    pub failed: Vec<String>,
}

/// One id for more changes than this would crowd out the rest of the reply.
const MOST_JOINED: usize = 100;

impl ImportPage {
    fn copies_a_space(&self) -> bool {
        self.file.is_none() && self.source_page.is_none()
    }
}

impl Write for ImportPage {
    const NAME: &str = "import_page";
    const TOOLSET: Toolset = Toolset::Files;
    const EFFECT: Effect = Effect::Adds;
    /// For each of the sources, what became of it.
    type Planned = Vec<Result<Imported>>;
    type Keys = PagesImported;

    fn read_sources(&mut self, call: &Call<'_>) -> Result<()> {
        let (space, title) =
            (Space::new(self.space.as_deref().unwrap_or_default())?, self.title.as_deref());
        self.sources = match (&self.file, &self.source_wiki, &self.source_page, &self.source_space)
        {
            (Some(file), None, None, None) => Sources::file(call, file, title, &space)?,
            (None, Some(source), Some(page), None) => {
                Sources::page(call.wiki()?, &call.wiki_named(source)?, page, title, &space)?
            }
            (None, Some(source), None, from) if title.is_none() => {
                let from = Space::new(from.as_deref().unwrap_or_default())?;
                Sources::space(call, &call.wiki_named(source)?, &from, &space)?
            }
            _ => {
                let hint = "Give `file`; or `source_wiki` with `source_page`; or `source_wiki` with no `title`.";
                return Err(Error::invalid("It is not clear what to import", hint));
            }
        };
        Ok(())
    }

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Self::Planned> {
        let (is_space, total) = (self.copies_a_space(), self.sources.pages.len());
        let mut all = Vec::new();
        for Source { page, incoming, .. } in &self.sources.pages {
            match steps::import(draft, incoming, page, is_space) {
                Err(error) if !(is_space && error.concerns_one_page()) => return Err(error),
                imported => all.push(imported),
            }
            draft.report_progress(all.len(), total)?;
        }
        if is_space {
            draft.allow_failures();
            let source = self.source_wiki.as_deref().unwrap_or_default();
            draft.describe("import", None, format!("Import pages from {source}"));
        }
        Ok(all)
    }

    fn keys(&self, all: Self::Planned, done: &Done, shared: &mut Shared) -> PagesImported {
        shared.changed &= !self.dry_run;
        shared.change.take_if(|change| change.parts().count() > MOST_JOINED);
        let mut keys = PagesImported { page_id: done.page.clone(), ..PagesImported::default() };
        let mut failures = self.sources.unreadable.clone();
        let mut copied = Copied { total_count: all.len() + failures.len(), ..Copied::default() };
        for (Source { origin, page, incoming }, imported) in self.sources.pages.iter().zip(all) {
            let refusal =
                done.refused.iter().find(|(name, _)| *name == PageOrFile::Page(page.id.clone()));
            match refusal.map_or(imported, |(_, error)| Err(error.clone())) {
                Ok(Imported { is_new: true, attachments }) => {
                    let about = if self.copies_a_space() {
                        format!("{}: ", page.id)
                    } else {
                        String::new()
                    };
                    keys.warnings.extend(
                        incoming.warnings.iter().map(|warning| format!("{about}{warning}")),
                    );
                    keys.attachments.extend(attachments);
                    copied.created.push(page.id.clone());
                }
                Ok(_) => copied.existing.push(page.id.clone()),
                Err(error) => failures.push((origin.clone(), error.message)),
            }
        }
        let files = done.refused.iter().filter(|(name, _)| matches!(name, PageOrFile::File(_)));
        for (name, cause) in failures
            .into_iter()
            .chain(files.map(|(name, error)| (name.to_string(), error.message.clone())))
        {
            keys.warnings.push(format!("{name} was not copied: {cause}."));
            copied.failed.push(name);
        }
        PagesImported { copy: self.copies_a_space().then_some(copied), ..keys }
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(if self.dry_run && !self.copies_a_space() { Shown::Whole } else { Shown::Nothing })
    }

    fn audit_entry(&self) -> AuditEntry {
        let names = [&self.title, &self.source_page, &self.file, &self.source_wiki];
        AuditEntry::page(names.into_iter().flatten().next().map_or("", String::as_str), None)
    }
}
