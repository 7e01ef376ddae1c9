//! Section edits. A preview and a save compute the same value.

use crate::links::relocations::MovedAnchor;
use crate::store::Provider;
use wikismith_markup::edit::{self, Operation};
use wikismith_markup::lines::trimmed;
use wikismith_markup::{Outline, Reach, SectionId};

use super::rewrite::Rewritten;
use crate::change::Note;
use crate::error::{Error, ErrorKind, Result};
use crate::hint::Hint;
use crate::names::PageId;
use crate::page::Page;
use crate::refusal::{check_shrink, refusal};
use crate::section::find_section;
use crate::version::{ExpectedVersion, SectionVersion};
use crate::wiki::Wiki;
use crate::write::Mode;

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

struct Planned {
    section: Option<(String, SectionVersion)>,
    /// The section in the new page, and how far the caller has read it.
    place: Option<(SectionId, Reach)>,
    is_partial: bool,
    moved_anchors: Vec<MovedAnchor>,
    notices: Vec<String>,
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
        if let Some((section, read)) = planned.place.filter(|_| edit.repair_links) {
            // A repair may have changed a link in this very section.
            let outline = written.page.outline();
            if outline.ids().any(|id| id == section) {
                let version = SectionVersion::of(id, &outline, section, read);
                let version = if planned.is_partial { version.partial() } else { version };
                planned.section = Some((outline.anchor(section).to_owned(), version));
            }
        }
        written.notice.extend(planned.notices);
        Ok(Applied { written, section: planned.section })
    }

    fn plan_edit(&self, page: &Page, edit: &Edit<'_>) -> Result<(String, Planned)> {
        let outline = page.outline();
        let expected = edit.expected_version.as_ref().unwrap_or(&ExpectedVersion::Latest);
        let (section, read) = expected.check_section(page, &outline, edit.section, edit.reach)?;
        let operation = edit.operation.with_target(|anchor| find_section(&outline, anchor))?;
        let edited = edit::apply(&outline, section, edit.reach, operation).map_err(refusal)?;
        let is_partial = expected.is_partial();
        match (operation, edited.section) {
            (Operation::Replace { .. }, Some(now)) if !edit.allow_shrink => {
                // All of the new text counts, even what now stands under headings of its own.
                let bytes_after = page.text.len() - outline.span(section, edit.reach).end;
                let text = edited.page.text();
                let new = trimmed(&text[edited.page.heading(now).end..text.len() - bytes_after]);
                let read_at_once = if is_partial { 0 } else { self.caller.reply_bytes };
                check_shrink(outline.body(section, edit.reach), new, read_at_once)?;
            }
            (Operation::Delete, _) if is_partial => {
                let message = "Only a part of this section was read";
                let hint = "Read the whole section first, or pass the page's `version`.";
                return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
            }
            _ => {}
        }
        let section = edited.section.map(|now| {
            let version = SectionVersion::of(&page.id, &edited.page, now, read);
            let is_still_partial = is_partial && !matches!(operation, Operation::Replace { .. });
            let version = if is_still_partial { version.partial() } else { version };
            (edited.page.anchor(now).to_owned(), version)
        });
        let moved_anchors =
            if edit.repair_links { renamed(&page.id, &outline, &edited.page) } else { Vec::new() };
        let place = edited.section.map(|now| (now, read));
        let planned =
            Planned { section, place, is_partial, moved_anchors, notices: notices(&edited) };
        Ok((edited.page.text().to_owned(), planned))
    }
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
