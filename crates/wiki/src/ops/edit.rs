//! Section edits. A preview and a save compute the same value.

use crate::links::relocations::MovedAnchor;
use crate::store::Provider;
use wikismith_markup::edit::{self, Operation};
use wikismith_markup::lines::{line_number, trimmed};
use wikismith_markup::{Outline, Reach, SectionId};

use super::rewrite::Rewritten;
use crate::change::Note;
use crate::error::{Error, ErrorKind, Result};
use crate::hint::Hint;
use crate::names::PageId;
use crate::page::Page;
use crate::refusal::{check_shrink, refusal};
use crate::section::find_section;
use crate::version::{ExpectedVersion, Extent, SectionVersion};
use crate::wiki::Wiki;
use crate::write::Mode;

const PARTLY_READ: &str = "Read it without a range of lines, go on to its end, and pass the last `section_version`. Or pass the page's `version`.";

#[derive(Debug, Clone)]
pub struct Edit<'a> {
    pub section: &'a str,
    pub operation: Operation<'a, &'a str>,
    pub reach: Reach,
    pub allow_shrink: bool,
    /// Whether the links to a heading that is renamed are to follow it.
    pub repair_links: bool,
    /// Only a preview may go without.
    pub expected_version: Option<ExpectedVersion>,
}

#[derive(Debug, Clone)]
pub struct Applied {
    pub written: Rewritten,
    /// The section's anchor and version now, unless it is gone.
    pub section: Option<(String, SectionVersion)>,
}

pub(super) struct Planned {
    section: Option<(String, SectionVersion)>,
    /// The section in the new page, and how far the caller has read it.
    place: Option<(SectionId, Reach)>,
    extent: Extent,
    pub moved_anchors: Vec<MovedAnchor>,
    pub notices: Vec<String>,
}

impl Wiki {
    pub fn preview_edit(&self, name: &str, edit: &Edit<'_>) -> Result<Applied> {
        self.edit(&self.locate(name)?, edit, Mode::Preview, |_, text| Ok(text))
    }

    pub fn apply_edit(
        &self,
        name: &str,
        edit: &Edit<'_>,
        message: Option<&str>,
    ) -> Result<Applied> {
        let note = Note::new("edit", message, || format!("Edit the section {:?}", edit.section));
        self.edit(&self.locate(name)?, edit, Mode::Save(&note), |_, text| Ok(text))
    }

    /// `finish` gets the old page and the edited text, and may adjust its front matter.
    pub fn edit(
        &self,
        id: &PageId,
        edit: &Edit<'_>,
        mode: Mode<'_>,
        finish: impl Fn(&Page, String) -> Result<String>,
    ) -> Result<Applied> {
        if mode.saves() && edit.expected_version.is_none() {
            let hint = "Read the section, and pass its `section_version` as {expected_version}.";
            return Err(Error::invalid("An edit needs `expected_version`", Hint::Naming(hint)));
        }
        if edit.repair_links && self.capabilities().backlinks != Provider::Catalog {
            let hint = Hint::Naming("Leave {repair_links} out.");
            return Err(Error::unsupported("repair the links to a heading").with_hint(hint));
        }
        let (mut written, mut planned) = self.rewrite_with_links(id, mode, |page| {
            let (text, mut planned) = self.plan_edit(page, edit)?;
            Ok((finish(page, text)?, std::mem::take(&mut planned.moved_anchors), planned))
        })?;
        if let Some((section, read)) =
            planned.place.filter(|_| edit.repair_links || written.is_prepared)
        {
            // A repair, or the store, may have changed this very section.
            let outline = written.page.outline();
            if outline.ids().any(|id| id == section) {
                let version = SectionVersion::of(id, &outline, section, read);
                planned.section =
                    Some((outline.anchor(section).to_owned(), version.covering(planned.extent)));
            }
        }
        written.notice.extend(planned.notices);
        Ok(Applied { written, section: planned.section })
    }

    fn plan_edit(&self, page: &Page, edit: &Edit<'_>) -> Result<(String, Planned)> {
        let outline = page.outline();
        let expected = edit.expected_version.as_ref().unwrap_or(&ExpectedVersion::Latest);
        let (section, read) = expected.check_section(page, &outline, edit.section, edit.reach)?;
        self.plan_checked(page, &outline, (section, read), edit)
    }

    /// The same, once the version has been checked and has shown how far the caller has read.
    pub(super) fn plan_checked(
        &self,
        page: &Page,
        outline: &Outline<'_>,
        (section, read): (SectionId, Reach),
        edit: &Edit<'_>,
    ) -> Result<(String, Planned)> {
        let extent = edit.expected_version.as_ref().map_or(Extent::Whole, ExpectedVersion::extent);
        let operation = edit.operation.with_target(|anchor| find_section(outline, anchor))?;
        check_enough_was_read(operation, extent)?;
        if !matches!(operation, Operation::ReplaceText { .. }) {
            let moves_all =
                matches!(operation, Operation::Move { .. } | Operation::SetLevel { .. });
            check_no_conflict(
                outline,
                section,
                if moves_all { Reach::Subsections } else { edit.reach },
            )?;
        }
        let edited = edit::apply(outline, section, edit.reach, operation).map_err(refusal)?;
        if let (Operation::Replace { .. }, Some(now), false) =
            (operation, edited.section, edit.allow_shrink)
        {
            // All of the new text counts, even what now stands under headings of its own.
            let bytes_after = page.text.len() - outline.span(section, edit.reach).end;
            let text = edited.page.text();
            let new = trimmed(&text[edited.page.heading(now).end..text.len() - bytes_after]);
            let read_at_once = if extent == Extent::Whole { self.caller.reply_bytes } else { 0 };
            check_shrink(outline.body(section, edit.reach), new, read_at_once)?;
        }
        let extent =
            if matches!(operation, Operation::Replace { .. }) { Extent::Whole } else { extent };
        let section = edited.section.map(|now| {
            let version = SectionVersion::of(&page.id, &edited.page, now, read);
            (edited.page.anchor(now).to_owned(), version.covering(extent))
        });
        let moved_anchors =
            if edit.repair_links { renamed(&page.id, outline, &edited.page) } else { Vec::new() };
        let place = edited.section.map(|now| (now, read));
        let planned = Planned { section, place, extent, moved_anchors, notices: notices(&edited) };
        Ok((edited.page.into_text(), planned))
    }
}

fn check_enough_was_read(operation: Operation<'_>, extent: Extent) -> Result<()> {
    let hint = match (operation, extent) {
        (Operation::ReplaceText { .. } | Operation::Append { .. }, _) => return Ok(()),
        (_, Extent::Line) => "Use replace_text or append, or read the section first.",
        (Operation::Delete, Extent::Part) => PARTLY_READ,
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::UnsafeEdit, "Only a part of this section was read", hint))
}

/// Only `replace_text` names the very lines that it changes, and so cannot be misled by the markers.
pub(super) fn check_no_conflict(
    outline: &Outline<'_>,
    section: SectionId,
    reach: Reach,
) -> Result<()> {
    let span = outline.span(section, reach);
    let Some(conflict) = outline.conflicts().iter().find(|conflict| span.contains(&conflict.start))
    else {
        return Ok(());
    };
    let line = line_number(outline.text(), conflict.start);
    let message = format!(
        "The section holds the conflict markers of an unfinished merge, from line {line} of the page"
    );
    let hint = "Resolve the conflict first: use replace_text with all of it, from <<<<<<< to >>>>>>>, as `{old_text}`.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, Hint::Naming(hint)))
}

/// A rename keeps the order of the sections. It may also renumber the anchors of equal headings.
fn renamed(page: &PageId, old: &Outline<'_>, new: &Outline<'_>) -> Vec<MovedAnchor> {
    let differs = |(was, is): &(SectionId, SectionId)| {
        old.anchor(*was) != new.anchor(*is) || old.heading(*was).text != new.heading(*is).text
    };
    let moved = old.ids().zip(new.ids()).filter(differs).map(|(was, is)| MovedAnchor {
        page: page.clone(),
        anchor: Some(old.anchor(was).to_owned()),
        new_page: page.clone(),
        new_anchor: Some(new.anchor(is).to_owned()),
    });
    moved.collect()
}

fn notices(edited: &edit::Edited) -> Vec<String> {
    let mut notices = Vec::new();
    if edited.dropped_heading {
        let notice = "The new text began with the section's own heading or the page's front \
                      matter, which was dropped.";
        notices.push(notice.to_owned());
    }
    for (labels, fate) in
        [(&edited.kept_definitions, "kept"), (&edited.changed_definitions, "changed")]
    {
        if !labels.is_empty() {
            let labels = labels.join("], [");
            notices.push(format!("Definitions that other sections use were {fate}: [{labels}]."));
        }
    }
    notices
}
