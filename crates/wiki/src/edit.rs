//! Section edits. Preview and apply compute the same value; apply also saves it.

use wikismith_markup::edit::{self, EditError, Operation};
use wikismith_markup::{Outline, Reach};

use crate::section::Expected;
use crate::{
    Error, ErrorKind, Note, Page, PageId, Result, SectionVersion, Wiki, Written, find_section,
};

/// Room for the keys that come with a text in a reply.
const REPLY_OVERHEAD: usize = 800;
const SMALL_TEXT: usize = 2_048;

#[derive(Debug, Clone, Copy)]
pub struct Edit<'a> {
    pub section: &'a str,
    pub operation: Operation<'a, &'a str>,
    pub reach: Reach,
    pub allow_shrink: bool,
    /// A page's version or a section's. Only a preview may go without.
    pub expected_version: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub struct Applied {
    pub written: Written,
    /// The section's anchor and version now, unless it is gone.
    pub section: Option<(String, SectionVersion)>,
}

struct Planned {
    section: Option<(String, SectionVersion)>,
    dropped_heading: bool,
}

impl Wiki {
    pub fn preview_edit(&self, name: &str, edit: &Edit<'_>) -> Result<Applied> {
        self.edit(&self.locate(name)?, edit, None, |_, text| Ok(text))
    }

    pub fn apply_edit(
        &self,
        name: &str,
        edit: &Edit<'_>,
        message: Option<&str>,
    ) -> Result<Applied> {
        let note = Note::new("edit", message, || format!("Edit the section {:?}", edit.section));
        self.edit(&self.locate(name)?, edit, Some(&note), |_, text| Ok(text))
    }

    /// `finish` may adjust the edited page's front matter. Without a note it is a dry run.
    pub fn edit(
        &self,
        id: &PageId,
        edit: &Edit<'_>,
        note: Option<&Note>,
        finish: impl Fn(&Page, String) -> Result<String>,
    ) -> Result<Applied> {
        if note.is_some() && edit.expected_version.is_none() {
            let hint = "Read the section, and pass its `section_version` as expected_version.";
            return Err(Error::invalid("An edit needs `expected_version`", hint));
        }
        let (mut written, planned) = self.rewrite(id, note, |page| {
            let (text, planned) = self.plan(page, edit)?;
            Ok((finish(page, text)?, planned))
        })?;
        if planned.dropped_heading {
            written.add_notice(
                "The new text began with the section's own heading or the page's front matter, which was dropped.",
            );
        }
        Ok(Applied { written, section: planned.section })
    }

    fn plan(&self, page: &Page, edit: &Edit<'_>) -> Result<(String, Planned)> {
        let outline = Outline::parse(&*page.text, page.syntax);
        let expected = edit.expected_version.map(Expected::parse);
        let (section, read) = match expected {
            Some(expected) => expected.check_section(page, &outline, edit.section, edit.reach)?,
            None => (find_section(&outline, edit.section)?, edit.reach),
        };
        let operation = edit.operation.with_target(|anchor| find_section(&outline, anchor))?;
        let edited = edit::apply(&outline, section, edit.reach, operation).map_err(refusal)?;
        let is_partial = expected.is_some_and(|expected| expected.is_partial);
        match (operation, edited.section) {
            (Operation::Replace { .. }, Some(now)) if !edit.allow_shrink => {
                // All of the new text counts, even what now stands under headings of its own.
                let old = outline.body(section, edit.reach);
                let end = edited.page.text().len()
                    - (page.text.len() - outline.span(section, edit.reach).end);
                let new = wikismith_markup::lines::trimmed(
                    &edited.page.text()[edited.page.heading(now).end..end],
                );
                check_shrink(old, new, if is_partial { 0 } else { self.reply_bytes })?;
            }
            (Operation::Delete, _) if is_partial => {
                let hint = "Read the whole section first, or pass the page's `version`.";
                return Err(Error::new(
                    ErrorKind::UnsafeEdit,
                    "Only a part of this section was read",
                    hint,
                ));
            }
            _ => {}
        }
        let section = edited.section.map(|now| {
            let version = SectionVersion::of(&page.id, &edited.page, now, read);
            let still_partial = is_partial && !matches!(operation, Operation::Replace { .. });
            (
                edited.page.anchor(now).to_owned(),
                if still_partial { version.partial() } else { version },
            )
        });
        Ok((
            edited.page.text().to_owned(),
            Planned { section, dropped_heading: edited.dropped_heading },
        ))
    }
}

/// Guards a whole replacement: a model that read a part of a text tends to write that part back.
pub fn check_shrink(old: &str, new: &str, reply_bytes: usize) -> Result<()> {
    let is_over_a_reply =
        || serde_json::json!(old).to_string().len() + REPLY_OVERHEAD > reply_bytes;
    let cause = if old.len() > SMALL_TEXT && new.len() * 2 < old.len() {
        "drops over half of the text"
    } else if new.len() < old.len() && is_over_a_reply() {
        "shortens a text that did not come whole in one reply"
    } else {
        return Ok(());
    };
    let message = format!("The replacement {cause} ({} bytes for {})", new.len(), old.len());
    let hint = "To change a part, use replace_text with `old_text`. If the rest is meant to go, set allow_shrink.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
}

fn refusal(error: EditError) -> Error {
    use ErrorKind::{AlreadyExists, Ambiguous, InvalidArgument, NotFound, UnsafeEdit};
    let (kind, hint) = match &error {
        EditError::EmptyOldText => {
            (InvalidArgument, "Give the text to replace, or use the operation append.")
        }
        EditError::OldTextMissing => (
            NotFound,
            "Read the section and copy the text exactly. For text in a subsection, name that one or set include_subsections.",
        ),
        EditError::OldTextRepeated => {
            (Ambiguous, "Add some of the text around it to `old_text`, so that it occurs once.")
        }
        EditError::TopHasNoHeading => (
            InvalidArgument,
            "Name a section with a heading. To empty the top, replace it with an empty text.",
        ),
        EditError::NoLeadingHeading => (
            InvalidArgument,
            "Start the text with the new section's heading, or use the operation append.",
        ),
        EditError::BadHeadingText => (
            InvalidArgument,
            "Give the heading's text alone, on one line. The operation set_level changes its level.",
        ),
        EditError::LevelOutOfRange(_) => (
            InvalidArgument,
            "Choose a level that keeps the section and its subsections within 1 to 6.",
        ),
        EditError::TargetInside => (InvalidArgument, "Name another section as `target_anchor`."),
        EditError::SiblingExists(_) => {
            (AlreadyExists, "Read that section and edit it, or choose another heading.")
        }
        EditError::HasSubsections(_) => (
            UnsafeEdit,
            "To delete them too, read the section with include_subsections and set it here as well.",
        ),
        EditError::LeavesSection(_) => {
            (UnsafeEdit, "Make that heading deeper, or add it with the operation insert_after.")
        }
        EditError::RepeatsSubsection(_) => {
            (UnsafeEdit, "Leave that subsection out, or read and replace with include_subsections.")
        }
        EditError::Adopts(_) => (
            UnsafeEdit,
            "Put it beside a section of its own level, or change its level first with set_level.",
        ),
        EditError::DamagesHeading(_) => (
            UnsafeEdit,
            "Close every code fence, macro, comment and group that the new text opens, then retry.",
        ),
        EditError::DamagesFrontMatter => {
            (UnsafeEdit, "Leave front matter out of the text, and write a rule as `***`.")
        }
    };
    Error::new(kind, error.to_string(), hint)
}
