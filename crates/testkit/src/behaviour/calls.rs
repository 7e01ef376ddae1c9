//! Each write as one call, for tests that stay below the tools.

use wikismith_markup::Reach;
use wikismith_markup::edit::Operation;
use wikismith_wiki::steps::{self, Created, Edit, MoveTo, Restore};
use wikismith_wiki::{
    Done, Draft, ExpectedVersion, Mode, PageId, Result, SectionVersion, Space, Wiki, write,
};

#[derive(Debug)]
pub struct Applied {
    pub done: Done,
    /// The section's anchor and version now.
    pub section: Option<(String, SectionVersion)>,
}

pub fn edit<'a>(
    section: &'a str,
    operation: Operation<'a, &'a str>,
    version: &'a ExpectedVersion,
) -> Edit<'a> {
    Edit {
        section,
        operation,
        reach: Reach::Body,
        allow_shrink: false,
        repair_links: None,
        expected_version: Some(version),
    }
}

pub trait Calls {
    fn save<T>(&self, steps: impl FnMut(&mut Draft<'_>) -> Result<T>) -> Result<(T, Done)>;

    fn edit(&self, mode: Mode, id: &str, edit: &Edit<'_>) -> Result<Applied>;

    fn apply(
        &self,
        id: &str,
        section: &str,
        operation: Operation<'_, &str>,
        version: &str,
    ) -> Result<Applied> {
        self.edit(Mode::Save, id, &edit(section, operation, &version.into()))
    }

    fn create(&self, title: &str, space: &Space, content: &str) -> Result<Created> {
        Ok(self
            .save(|draft| {
                steps::create(draft, draft.wiki.id_for_title(title, space)?, title, content)
            })?
            .0)
    }

    /// Also returns the pages whose links break.
    fn delete(&self, id: &str, version: &str) -> Result<(Vec<PageId>, Done)> {
        self.save(|draft| steps::delete(draft, id, Some(&version.into())))
    }

    fn move_page(
        &self,
        id: &str,
        title: &str,
        space: Option<&Space>,
        version: &str,
    ) -> Result<(PageId, Done)> {
        self.save(|draft| {
            steps::move_page(draft, id, MoveTo::Title { title, space }, Some(&version.into()))
        })
    }

    /// Over whatever is there now.
    fn restore(&self, id: &str, revision: &str, section: Option<&str>) -> Result<Done> {
        let restore =
            Restore { revision, expected_version: Some(&ExpectedVersion::Latest), section };
        Ok(self.save(|draft| steps::restore(draft, id, &restore))?.1)
    }
}

impl Calls for Wiki {
    fn save<T>(&self, steps: impl FnMut(&mut Draft<'_>) -> Result<T>) -> Result<(T, Done)> {
        write(self, Mode::Save, steps)
    }

    fn edit(&self, mode: Mode, id: &str, edit: &Edit<'_>) -> Result<Applied> {
        let (section, done) = write(self, mode, |draft| {
            let page = draft.open(id)?;
            steps::edit(draft, &page, edit)
        })?;
        Ok(Applied { section: section.and_then(|section| section.after(&done)), done })
    }
}
