//! Naming a section, and the version that stands for just that section.

use serde::Serialize;
use serde_json::json;
use wikismith_markup::{FindError, Outline, Reach, SectionId};

use crate::{Error, ErrorKind, Page, PageId, Result, digest};

const PREFIX: &str = "s:";
const PARTIAL: &str = ":part";
/// More than fit in any reply; the rest would only be thrown away.
const OUTLINE_ENTRIES: usize = 2_000;

/// Covers the page's id, the section's place among the headings, and the text that was read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SectionVersion(String);

impl SectionVersion {
    pub fn of(page: &PageId, outline: &Outline<'_>, section: SectionId, reach: Reach) -> Self {
        let (identity, body) = (outline.identity(section), outline.body(section, reach));
        Self(format!("{PREFIX}{}", digest(format!("{:?}\n{identity}\n{body}", page.as_str()))))
    }

    /// The same, for a caller that was given only a part of the text.
    #[must_use]
    pub fn partial(self) -> Self {
        Self(self.0 + PARTIAL)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A caller's `expected_version`, of either kind.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Expected<'a> {
    version: &'a str,
    pub is_partial: bool,
}

impl<'a> Expected<'a> {
    pub fn parse(version: &'a str) -> Self {
        let version = version.trim();
        let whole = version.strip_suffix(PARTIAL);
        Self { version: whole.unwrap_or(version), is_partial: whole.is_some() }
    }

    fn is_section(self) -> bool {
        self.version.starts_with(PREFIX)
    }

    /// For a change to the page as a whole.
    fn check_page(self, page: &Page) -> Result<()> {
        if self.version == page.version.as_str() {
            return Ok(());
        }
        let message = if self.is_section() {
            format!("a section_version covers one section, and this changes all of {}", page.id)
        } else {
            format!("{} has changed since version {}", page.id, self.version)
        };
        let hint = "Nothing was written. Read the page again, and retry with its `version`.";
        Err(Error::new(ErrorKind::VersionConflict, message, hint)
            .with("current_version", page.version.as_str()))
    }

    /// For a change to the section `name`. Returns it, and how far the caller has read.
    pub fn check_section(
        self,
        page: &Page,
        outline: &Outline<'_>,
        name: &str,
        reach: Reach,
    ) -> Result<(SectionId, Reach)> {
        let section = find_section(outline, name).map_err(|miss| match self.check_page(page) {
            Err(conflict) if !self.is_section() => {
                Error { details: [conflict.details, miss.details].concat(), ..conflict }
            }
            _ => miss,
        })?;
        let current = |reach| SectionVersion::of(&page.id, outline, section, reach);
        let fits = |reach| self.is_section() && current(reach).0 == self.version;
        if self.version == page.version.as_str() || fits(reach) {
            return Ok((section, reach));
        } else if fits(Reach::Subsections) {
            return Ok((section, Reach::Subsections));
        }
        let anchor = outline.anchor(section);
        let message = if fits(Reach::Body) {
            format!(
                "this changes the subsections of {anchor:?} too, which that section_version does not cover"
            )
        } else if self.is_section() {
            format!(
                "the section {anchor:?} of {} has changed, or that section_version is another section's",
                page.id
            )
        } else {
            format!("{} has changed since version {}", page.id, self.version)
        };
        let hint = "Nothing was written. Check your change against `current_text`, then retry with this `section_version` as expected_version.";
        Err(Error::new(ErrorKind::VersionConflict, message, hint)
            .with("current_version", page.version.as_str())
            .with("section_version", current(reach).0)
            .with("current_text", outline.body(section, reach)))
    }
}

impl Page {
    /// Refuses unless `expected` is this page's version.
    pub fn check_version(&self, expected: &str) -> Result<()> {
        Expected::parse(expected).check_page(self)
    }
}

/// The section with this anchor or heading.
pub fn find_section(outline: &Outline<'_>, name: &str) -> Result<SectionId> {
    outline.find(name).map_err(|miss| match miss {
        FindError::Missing => {
            let hint =
                "Use an anchor from `sections`. To add a section, use the operation insert_after.";
            Error::new(ErrorKind::NotFound, format!("The page has no section {name:?}"), hint).with(
                "sections",
                json!(outline.entries().take(OUTLINE_ENTRIES).collect::<Vec<_>>()),
            )
        }
        FindError::Ambiguous(anchors) => {
            let message = format!("{} sections have the heading {name:?}", anchors.len());
            Error::new(ErrorKind::Ambiguous, message, "Use one of `anchors`.")
                .with("anchors", anchors)
        }
    })
}
