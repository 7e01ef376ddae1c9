//! Changing one section of a page.

use std::sync::Arc;

use wikismith_markup::edit::{self, Edited, Operation};
use wikismith_markup::lines::{line_number, trimmed};
use wikismith_markup::{LinkRole, Outline, Reach, SectionId, Syntax};
use xxhash_rust::xxh3::xxh3_64;

use crate::links::relocations::MovedAnchor;
use crate::refusal::{check_shrink, refusal};
use crate::section::find_section;
use crate::steps::labels;
use crate::{
    Done, Draft, Error, ErrorKind, ExpectedVersion, Extent, Hint, Page, PageId, Result,
    SectionVersion,
};

const PARTLY_READ: &str = "Read it without a range of lines, go on to its end, and pass the last `section_version`. Or pass the page's `version`.";

#[derive(Debug, Clone)]
pub struct Edit<'a> {
    pub section: &'a str,
    pub operation: Operation<'a, &'a str>,
    pub reach: Reach,
    pub allow_shrink: bool,
    /// Whether links are to follow the headings whose anchors change. By default they do, in the
    /// wikis where that is possible.
    pub repair_links: Option<bool>,
    /// Only a preview may go without.
    pub expected_version: Option<&'a ExpectedVersion>,
}

/// The section that a step has left, for the caller to go on with.
#[derive(Debug, Clone)]
pub struct EditedSection {
    page: PageId,
    syntax: Syntax,
    section: SectionId,
    /// How much of it the caller knows.
    read: (Reach, Extent),
    /// The hash of the page's text after the step, and the section's anchor and version in that.
    known: (u64, String, SectionVersion),
}

impl EditedSection {
    fn of(page: &PageId, outline: &Outline<'_>, section: SectionId, read: (Reach, Extent)) -> Self {
        let version = SectionVersion::of(page, outline, section, read.0).covering(read.1);
        let known =
            (xxh3_64(outline.text().as_bytes()), outline.anchor(section).to_owned(), version);
        Self { page: page.clone(), syntax: outline.syntax(), section, read, known }
    }

    /// Its anchor and version once the write is finished. A repair or the store may have changed it.
    pub fn after(self, done: &Done) -> Option<(String, SectionVersion)> {
        let (text, (hash, anchor, version)) = (done.text_of(&self.page)?, self.known);
        if hash == xxh3_64(text.as_bytes()) {
            return Some((anchor, version));
        }
        let outline = Outline::parse(text, self.syntax);
        let section = outline
            .ids()
            .find(|id| *id == self.section)
            .or_else(|| outline.with_anchor(&anchor))?;
        let (_, anchor, version) = Self::of(&self.page, &outline, section, self.read).known;
        Some((anchor, version))
    }
}

/// Returns the section, unless it is deleted. `page` is as the draft has it now.
pub fn edit(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    edit: &Edit<'_>,
) -> Result<Option<EditedSection>> {
    let outline = page.outline();
    let (section, read) =
        draft.check_section(page, &outline, (edit.section, edit.reach), edit.expected_version)?;
    let extent =
        draft.expected(edit.expected_version).map_or(Extent::Whole, |version| version.extent());
    let operation = edit.operation.with_target(|anchor| find_section(&outline, anchor))?;
    check_enough_was_read(operation, extent)?;
    if matches!(operation, Operation::Replace { .. } | Operation::Delete) {
        draft.check_was_read(page, &outline, section, edit.reach)?;
    }
    match operation {
        Operation::ReplaceText { .. } => {}
        Operation::Move { .. } | Operation::SetLevel { .. } => {
            check_no_conflict(&outline, section, Reach::Subsections)?
        }
        _ => check_no_conflict(&outline, section, edit.reach)?,
    }
    if matches!(operation, Operation::Delete) && draft.wiki.conventions().navigation.is_in_pages() {
        check_lists_no_pages(&outline, section, edit.reach)?;
    }
    draft.rely_on(|| match operation {
        Operation::Replace { .. } | Operation::Delete => {
            outline.identity(section) + outline.body(section, edit.reach)
        }
        Operation::Move { target, .. } => outline.identity(section) + &outline.identity(target),
        _ => outline.identity(section),
    });

    let pinned = match operation {
        Operation::Rename { text } if edit.repair_links != Some(false) => {
            labels::before_rename(draft, page, [&outline.heading(section).text, text])?
        }
        _ => Arc::clone(page),
    };
    let (page, outline) =
        (&pinned, if Arc::ptr_eq(page, &pinned) { outline } else { pinned.outline() });
    let edited = edit::apply(&outline, section, edit.reach, operation).map_err(refusal)?;
    let replaces = matches!(operation, Operation::Replace { .. });
    if let Some(now) =
        edited.section.filter(|_| replaces && !edit.allow_shrink && draft.checks_versions())
    {
        // All of the new text counts, even what now stands under headings of its own.
        let (text, bytes_after) =
            (edited.page.text(), page.text.len() - outline.span(section, edit.reach).end);
        let new = trimmed(&text[edited.page.heading(now).end..text.len() - bytes_after]);
        let read_at_once = if extent == Extent::Whole { draft.wiki.caller.reply_bytes } else { 0 };
        check_shrink(outline.body(section, edit.reach), new, read_at_once)?;
    }

    let mut moved = moved_anchors(&page.id, (&outline, section), &edited, operation);
    moved.iter_mut().for_each(|anchor| anchor.is_followed = edit.repair_links.unwrap_or(true));
    draft.moved.move_anchors(moved);
    draft.notice.extend(notices(&edited));
    draft.describe("edit", Some(&page.id), format!("Edit the section {:?}", edit.section));
    let read = (read, if replaces { Extent::Whole } else { extent });
    let section = edited.section.map(|now| EditedSection::of(&page.id, &edited.page, now, read));
    draft.set_text(&page.id, edited.page.into_text());
    Ok(section)
}

fn check_enough_was_read(operation: Operation<'_>, extent: Extent) -> Result<()> {
    let hint = match (operation, extent) {
        // These change only what they name.
        (
            Operation::ReplaceText { .. }
            | Operation::Append { .. }
            | Operation::Split { .. }
            | Operation::Set { .. }
            | Operation::Unset { .. },
            _,
        ) => return Ok(()),
        (_, Extent::Line) => "Use replace_text or append, or read the section first.",
        (Operation::Delete, Extent::Part) => PARTLY_READ,
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::UnsafeEdit, "Only a part of this section was read", hint))
}

fn check_lists_no_pages(outline: &Outline<'_>, section: SectionId, reach: Reach) -> Result<()> {
    let (span, links) =
        (outline.span(section, reach), outline.syntax().survey(outline.text()).links);
    let Some(entry) =
        links.iter().find(|link| link.role == LinkRole::Entry && span.contains(&link.span.start))
    else {
        return Ok(());
    };
    let message = format!(
        "The section lists pages, such as {:?}, which would be left out of the navigation",
        entry.target
    );
    let hint = "Move its `toctree` to another section first, or take that out with replace_text.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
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

/// A rename gives its heading another anchor, and any edit may renumber those of equal headings.
fn moved_anchors(
    page: &PageId,
    (outline, section): (&Outline<'_>, SectionId),
    edited: &Edited,
    operation: Operation<'_>,
) -> Vec<MovedAnchor> {
    let [mut old, mut new] = [outline, &edited.page]
        .map(|outline| Vec::from_iter(outline.ids().skip(1).map(|id| outline.heading(id))));
    match (operation, edited.section) {
        (Operation::Rename { .. } | Operation::SetLevel { .. }, _) => {}
        (Operation::Move { .. }, Some(now)) => {
            // With the headings that moved taken to the front, both lists have the same order.
            let left = outline.span(section, Reach::Subsections);
            let arrived = edited.page.span(now, Reach::Subsections);
            old.sort_by_key(|heading| !left.contains(&heading.start));
            new.sort_by_key(|heading| !arrived.contains(&heading.start));
        }
        _ => {
            old.retain(|heading| heading.start >= edited.replaced.end);
            new.drain(..new.len().saturating_sub(old.len()));
        }
    }
    MovedAnchor::between((page, old), (page, new))
}

fn notices(edited: &Edited) -> Vec<String> {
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
