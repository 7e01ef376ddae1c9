//! Finding the section that a caller names.

use wikismith_markup::{FindError, Outline, SectionId};

use crate::{Detail, Error, ErrorKind, Result, Section};

/// More than fit in any reply. The rest would only be thrown away.
const OUTLINE_ENTRIES: usize = 2_000;

/// The section with this anchor or heading.
pub fn find_section(outline: &Outline<'_>, name: &str) -> Result<SectionId> {
    outline.find(name).map_err(|miss| match miss {
        FindError::Missing => {
            let hint =
                "Use an anchor from `sections`. To add a section, use the operation insert_after.";
            let sections = outline.entries().take(OUTLINE_ENTRIES).map(Section::from).collect();
            Error::new(ErrorKind::NotFound, format!("The page has no section {name:?}"), hint)
                .with(Detail::Sections(sections))
        }
        FindError::Ambiguous(anchors) => {
            let message = format!("{} sections have the heading {name:?}", anchors.len());
            Error::new(ErrorKind::Ambiguous, message, "Use one of `anchors`.")
                .with(Detail::Anchors(anchors))
        }
    })
}

/// The section that a link with this fragment leads into. That may name a place in its body too.
pub fn section_of_fragment(outline: &Outline<'_>, fragment: &str) -> Result<SectionId> {
    let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
    find_section(outline, &fragment).or_else(|miss| {
        let anchors = outline.syntax().survey(outline.text()).anchors;
        let named = anchors.iter().find(|anchor| anchor.id == fragment && anchor.offset > 0);
        named.map(|anchor| outline.section_at(anchor.offset)).ok_or(miss)
    })
}
