//! The checks of a caller's versions. Each goes by the wiki as it was before the first step, since
//! that is what the caller has read.

use std::sync::Arc;

use wikismith_markup::{Outline, Reach, SectionId};

use crate::section::find_section;
use crate::{
    Draft, Error, ErrorKind, ExpectedVersion, Extent, Hint, Mode, Page, Result, SectionVersion,
};

impl Draft<'_> {
    /// The version to check, unless one is needed and was not given. A preview needs none.
    pub(crate) fn expected(&self, given: Option<&ExpectedVersion>) -> Option<ExpectedVersion> {
        match given {
            _ if !self.checks_versions() => Some(ExpectedVersion::Latest),
            None if self.mode == Mode::Preview => Some(ExpectedVersion::Latest),
            given => given.cloned(),
        }
    }

    fn is_as_stored(&self, page: &Arc<Page>) -> bool {
        self.pages.stored(&page.id).is_some_and(|stored| Arc::ptr_eq(stored, page))
    }

    /// The check before a step replaces, moves or deletes a whole page.
    pub fn check_page(&self, page: &Page, given: Option<&ExpectedVersion>) -> Result<()> {
        let expected = self.expected(given).ok_or_else(|| {
            let message = format!("{} exists, so changing it needs `expected_version`", page.id);
            let hint = Hint::Naming("Read the page, and pass its `version` as {expected_version}.");
            Error::invalid(message, hint)
        })?;
        self.pages.stored(&page.id).map_or(Ok(()), |stored| expected.check_page(stored))
    }

    /// The check before a step changes the section `name`. Returns that section, and how far the
    /// caller has read it.
    pub(crate) fn check_section(
        &mut self,
        page: &Arc<Page>,
        outline: &Outline<'_>,
        (name, reach): (&str, Reach),
        given: Option<&ExpectedVersion>,
    ) -> Result<(SectionId, Reach)> {
        let expected = self.expected(given).ok_or_else(|| {
            let hint = "Read the section, and pass its `section_version` as {expected_version}.";
            Error::invalid("An edit needs `expected_version`", Hint::Naming(hint))
        })?;
        self.versions.entry(page.id.clone()).or_default().push(expected.clone());
        if expected == ExpectedVersion::Latest || self.is_as_stored(page) {
            return expected.check_section(page, outline, name, reach);
        }

        // An earlier step has changed the page.
        let section = find_section(outline, name)?;
        let mut read = reach;
        if let Some(stored) = self.pages.stored(&page.id) {
            let then = stored.outline();
            let origin = self.moved.origin(&page.id, outline.anchor(section));
            match origin
                .filter(|(id, anchor)| **id == page.id && then.with_anchor(anchor).is_some())
            {
                Some((_, anchor)) => read = expected.check_section(stored, &then, anchor, reach)?.1,
                // The section is new to this page, so any version of the old page will do.
                None if then.ids().any(|id| covers(&expected, stored, &then, id)) => {}
                None => expected.check_page(stored)?,
            }
        }

        Ok((section, read))
    }

    /// The further check before a step throws text away. An earlier step may have brought that from
    /// another page, or put it below this section, so that the step's own version does not cover it.
    pub(crate) fn check_was_read(
        &self,
        page: &Arc<Page>,
        outline: &Outline<'_>,
        section: SectionId,
        reach: Reach,
    ) -> Result<()> {
        if self.is_as_stored(page) {
            return Ok(());
        }
        let span = outline.span(section, reach);
        let mut last: Option<(&Page, Outline<'_>)> = None;
        for part in
            outline.ids().filter(|id| *id >= section && span.contains(&outline.heading(*id).start))
        {
            let Some((id, anchor)) = self.moved.origin(&page.id, outline.anchor(part)) else {
                continue;
            };
            let is_own = part == section && *id == page.id;
            let Some(stored) = self.pages.stored(id).filter(|_| !is_own) else { continue };
            let known = last.take().filter(|(last, _)| last.id == *id);
            let (_, then) = last.insert(known.unwrap_or_else(|| (stored, stored.outline())));
            let given = self.versions.get(id).into_iter().flatten();
            let mut given = given.filter(|version| version.extent() != Extent::Line);
            if then
                .with_anchor(anchor)
                .is_some_and(|was| !given.any(|version| covers(version, stored, then, was)))
            {
                let message = format!(
                    "this changes the section {anchor:?} of {id} too, which no version in this call covers"
                );
                let hint = "Nothing was written. Read the page, and pass its `version` as {expected_version}.";
                return Err(Error::new(ErrorKind::VersionConflict, message, Hint::Naming(hint)));
            }
        }
        Ok(())
    }
}

/// Whether a caller with this version has read the body of `section` as it is in `page`.
fn covers(
    expected: &ExpectedVersion,
    page: &Page,
    outline: &Outline<'_>,
    section: SectionId,
) -> bool {
    let ExpectedVersion::Section { version, .. } = expected else {
        return expected.check_page(page).is_ok();
    };
    let is_of = |section, reach| *version == SectionVersion::of(&page.id, outline, section, reach);
    let mut lineage = std::iter::successors(Some(section), |child| outline.parent(*child));
    is_of(section, Reach::Body) || lineage.any(|above| is_of(above, Reach::Subsections))
}
