//! The versions that a write can expect: a page's, or one section's.

use serde::{Deserialize, Serialize};
use wikismith_markup::{Outline, Reach, SectionId};

use crate::section::find_section;
use crate::text::digest_of_parts;
use crate::{Detail, Error, ErrorKind, Hint, Page, PageId, Result, Version};

const PREFIX: &str = "s:";

/// How much of a section a caller has been given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// The last part of a section that is too long for one reply.
    End,
    Part,
    /// One line, by a search for text.
    Line,
}

impl Extent {
    fn suffix(self) -> &'static str {
        match self {
            Self::Whole => "",
            Self::End => ":end",
            Self::Part => ":part",
            Self::Line => ":line",
        }
    }
}

/// Covers the page's id, the section's place among the headings, and the text that was read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SectionVersion(String);

impl SectionVersion {
    pub fn of(page: &PageId, outline: &Outline<'_>, section: SectionId, reach: Reach) -> Self {
        let (identity, body) = (outline.identity(section), outline.body(section, reach));
        let place = format!("{:?}\n{identity}\n", page.as_str());
        Self(format!("{PREFIX}{}", digest_of_parts(&[place.as_bytes(), body.as_bytes()])))
    }

    /// Marks how much of the text the caller was given.
    #[must_use]
    pub fn covering(self, extent: Extent) -> Self {
        Self(self.0 + extent.suffix())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A caller's `expected_version`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum ExpectedVersion {
    /// Any change to the page is a conflict.
    Page(Version),
    /// Only a change to this section is.
    Section { version: SectionVersion, extent: Extent },
    /// Whatever is there at the moment of the write. No text stands for this, so only a person's
    /// command can ask for it, and no agent.
    Latest,
}

/// A request is stored only to be run again for an approval, which checks no version.
impl Serialize for ExpectedVersion {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.serialize_str(&self.to_text().unwrap_or_default())
    }
}

impl From<String> for ExpectedVersion {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&str> for ExpectedVersion {
    fn from(text: &str) -> Self {
        let text = text.trim();
        if !text.starts_with(PREFIX) {
            return Self::Page(Version::new(text));
        }
        let split = |extent: Extent| Some((text.strip_suffix(extent.suffix())?, extent));
        let (version, extent) = [Extent::End, Extent::Part, Extent::Line]
            .into_iter()
            .find_map(split)
            .unwrap_or((text, Extent::Whole));
        Self::Section { version: SectionVersion(version.to_owned()), extent }
    }
}

impl ExpectedVersion {
    /// The text that the caller gave.
    pub fn to_text(&self) -> Option<String> {
        match self {
            Self::Page(version) => Some(version.to_string()),
            Self::Section { version, extent } => Some(version.clone().covering(*extent).0),
            Self::Latest => None,
        }
    }

    pub(crate) fn extent(&self) -> Extent {
        if let Self::Section { extent, .. } = self { *extent } else { Extent::Whole }
    }

    /// The check before a change to the page as a whole.
    pub fn check_page(&self, page: &Page) -> Result<()> {
        let message = match self {
            Self::Latest => return Ok(()),
            Self::Page(version) if *version == page.version => return Ok(()),
            Self::Page(version) => format!("{} has changed since version {version}", page.id),
            Self::Section { .. } => {
                format!("a section_version covers one section, and this changes all of {}", page.id)
            }
        };
        let hint = "Nothing was written. Read the page again, and retry with its `version`.";
        let error = Error::new(ErrorKind::VersionConflict, message, hint);
        Err(error.with(Detail::CurrentVersion(page.version.clone())))
    }

    /// The check before a change to the section `name`. Returns that section, and how far the
    /// caller has read.
    pub(crate) fn check_section(
        &self,
        page: &Page,
        outline: &Outline<'_>,
        name: &str,
        reach: Reach,
    ) -> Result<(SectionId, Reach)> {
        let section = find_section(outline, name).map_err(|miss| match self.check_page(page) {
            // The section may have been there in the version that the caller read.
            Err(conflict) if matches!(self, Self::Page(_)) => {
                Error { details: [conflict.details, miss.details].concat(), ..conflict }
            }
            _ => miss,
        })?;
        let current = |reach| SectionVersion::of(&page.id, outline, section, reach);
        let anchor = outline.anchor(section);
        let message = match self {
            Self::Latest => return Ok((section, reach)),
            Self::Page(version) if *version == page.version => return Ok((section, reach)),
            Self::Page(version) => format!("{} has changed since version {version}", page.id),
            Self::Section { version, .. } if *version == current(reach) => {
                return Ok((section, reach));
            }
            Self::Section { version, .. } if *version == current(Reach::Subsections) => {
                return Ok((section, Reach::Subsections));
            }
            Self::Section { version, .. } if *version == current(Reach::Body) => format!(
                "this changes the subsections of {anchor:?} too, which that section_version does \
                 not cover"
            ),
            Self::Section { .. } => format!(
                "the section {anchor:?} of {} has changed, or that section_version is another \
                 section's",
                page.id
            ),
        };
        let hint = Hint::Naming(
            "Nothing was written. Check your change against `current_text`, then retry with this \
             `section_version` as {expected_version}.",
        );
        Err(Error::new(ErrorKind::VersionConflict, message, hint)
            .with(Detail::CurrentVersion(page.version.clone()))
            .with(Detail::SectionVersion(current(reach).0))
            .with(Detail::CurrentText(outline.body(section, reach).to_owned())))
    }
}
