//! Several edits as one change.

use wikismith_markup::{Outline, Reach, SectionId};

use super::edit::Edit;
use super::transfer::Transfer;
use crate::detail::Detail;
use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::links::relocations::Relocations;
use crate::names::PageId;
use crate::page::Page;
use crate::section::find_section;
use crate::version::{ExpectedVersion, SectionVersion};
use crate::wiki::Wiki;
use crate::write::{Done, Mode, Notice};

#[derive(Debug, Clone)]
pub struct BatchEdit<'a> {
    pub page: &'a str,
    pub step: Step<'a>,
}

#[derive(Debug, Clone)]
pub enum Step<'a> {
    /// A change within the page.
    Edit(Edit<'a>),
    /// A section goes to another page, with its subsections.
    Transfer { section: &'a str, expected_version: Option<ExpectedVersion>, to: Transfer<'a> },
}

/// The page of a step, and any page that it gave text to.
pub type StepPages = (PageId, Option<PageId>);

impl Step<'_> {
    fn section_and_version(&self) -> (&str, Option<&ExpectedVersion>) {
        match self {
            Self::Edit(edit) => (edit.section, edit.expected_version.as_ref()),
            Self::Transfer { section, expected_version, .. } => {
                (section, expected_version.as_ref())
            }
        }
    }
}

impl Wiki {
    /// Runs the edits in order.
    pub fn edit_pages(
        &self,
        edits: &[BatchEdit<'_>],
        mode: Mode<'_>,
    ) -> Result<Done<Vec<StepPages>>> {
        self.backend.store.refresh()?;
        let mut notice = Notice::default();
        let mut done = self.write(mode, None, || {
            notice = Notice::default();
            let (mut draft, mut pages) = (Draft::new(self), Vec::new());
            for (at, edit) in edits.iter().enumerate() {
                let step = self.take_step(&mut draft, edit, mode, &mut notice);
                pages.push(step.map_err(|error| error.with(Detail::Edit(at + 1)))?);
            }
            Ok((draft.finish()?, pages))
        })?;
        done.notice.extend(notice.text());
        Ok(done)
    }

    /// The page with this name, which an earlier step may have made.
    pub(super) fn find_in(&self, draft: &Draft<'_>, name: &str) -> Result<PageId> {
        let new = self.backend.names.parse_id(name).ok().filter(|id| draft.has_new(id));
        new.map_or_else(|| self.find(name)?.ok_or_else(|| self.not_found(name)), Ok)
    }

    fn take_step(
        &self,
        draft: &mut Draft<'_>,
        edit: &BatchEdit<'_>,
        mode: Mode<'_>,
        notice: &mut Notice,
    ) -> Result<StepPages> {
        let (name, expected) = edit.step.section_and_version();
        if mode.saves() && expected.is_none() {
            let hint = "Read the section, and pass its `section_version` as {expected_version}.";
            return Err(Error::invalid("An edit needs `expected_version`", Hint::Naming(hint)));
        }
        let id = self.find_in(draft, edit.page)?;
        let page = draft.read(&id)?;
        let outline = page.outline();
        // A section that goes elsewhere loses no text, so its subsections need not have been read.
        let reach = if let Step::Edit(edit) = &edit.step { edit.reach } else { Reach::Body };
        let read = match (draft.stored(&id)?, expected) {
            (Some(stored), Some(expected)) => {
                check_version(expected, &stored, &outline, name, reach)?
            }
            _ => reach,
        };
        let section = find_section(&outline, name)?;
        match &edit.step {
            Step::Transfer { to, .. } => {
                let other = self.transfer(draft, &page, section, to, notice)?;
                Ok((id, Some(other)))
            }
            Step::Edit(edit) => {
                let (text, planned) = self.plan_checked(&page, &outline, (section, read), edit)?;
                draft.set_text(&id, text)?;
                notice.extend(planned.notices);
                if !planned.moved_anchors.is_empty() {
                    draft.repair_links(&Relocations {
                        anchors: planned.moved_anchors,
                        ..Relocations::default()
                    })?;
                }
                Ok((id, None))
            }
        }
    }
}

/// Checks the version against the page as it was before the first edit. Returns how far the caller has read.
fn check_version(
    expected: &ExpectedVersion,
    stored: &Page,
    now: &Outline<'_>,
    name: &str,
    reach: Reach,
) -> Result<Reach> {
    let then = stored.outline();
    let section = now.find(name).ok();
    let was = section.and_then(|section| now.counterpart(section, &then));
    if section.is_some() && was.is_none() {
        // An earlier edit has made or renamed the section, so any version of the old page will do.
        let is_read = |(id, reach): (SectionId, Reach)| matches!(expected, ExpectedVersion::Section { version, .. } if *version == SectionVersion::of(&stored.id, &then, id, reach));
        if then.ids().flat_map(|id| [(id, Reach::Body), (id, Reach::Subsections)]).any(is_read) {
            return Ok(reach);
        }
        return expected.check_page(stored).map(|()| reach);
    }
    let name = was.map_or(name, |was| then.anchor(was));
    Ok(expected.check_section(stored, &then, name, reach)?.1)
}
