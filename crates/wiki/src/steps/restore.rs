//! Bringing back an old text. It becomes a new revision, so a restore can be undone too.

use std::sync::Arc;

use wikismith_markup::edit::Operation;
use wikismith_markup::{FindError, Outline, Reach, SectionId};

use crate::section::find_section;
use crate::steps::edit::{Edit, EditedSection, edit};
use crate::{Draft, Error, ErrorKind, ExpectedVersion, Page, Result, RevisionId};

#[derive(Debug, Clone)]
pub struct Restore<'a> {
    pub revision: &'a str,
    /// Required unless the page is deleted, or this is a preview.
    pub expected_version: Option<&'a ExpectedVersion>,
    /// Brings back only this section's body.
    pub section: Option<&'a str>,
}

/// Returns the section, if only one was restored.
pub fn restore(
    draft: &mut Draft<'_>,
    name: &str,
    restore: &Restore<'_>,
) -> Result<Option<EditedSection>> {
    let (history, revision) = (draft.wiki.history(), restore.revision);
    let id = history.locate(name)?;
    let (old, has_moved) = history.revision(&id, &RevisionId::new(revision))?;
    let (before, mut edited) = (draft.get(&id)?, None);
    draft.rely_on(|| {
        before.as_ref().filter(|_| restore.section.is_none()).map_or("", |page| &page.text)
    });
    if before.is_some() {
        old.check_has_text()?;
    }
    match (&before, restore.section) {
        (None, None) => bring_back(draft, old)?,
        (None, Some(_)) => {
            let message = format!("{id} is deleted, so it has no section to restore into");
            let hint = "Restore the whole page, without naming a section.";
            return Err(Error::invalid(message, hint));
        }
        (Some(page), None) => {
            draft.check_page(page, restore.expected_version)?;
            draft.set_text(&id, old.text);
        }
        (Some(page), Some(name)) => {
            edited = restore_section(draft, page, &old, name, restore.expected_version)?
        }
    }
    if has_moved && draft.get(&id)? != before {
        draft.notice.add(
            "That revision is from before the page moved, so check its title and relative links.",
        );
    }
    let what =
        restore.section.map(|section| format!("the section {section:?} from ")).unwrap_or_default();
    draft.describe("restore", Some(&id), format!("Restore {what}revision {revision}"));
    Ok(edited)
}

/// A delete has taken the page out of the navigation, so it is listed like a new one. But where the
/// listing decides what is published, it may have been left out on purpose.
fn bring_back(draft: &mut Draft<'_>, page: Page) -> Result<()> {
    let listing = draft.wiki.catalog().ok().and_then(|catalog| catalog.rules().listing());
    let Some(listing) = listing else { return draft.create(page) };
    draft.notice.add(format!(
        "The page is published only if {listing} lists it. Undoing its delete brings back its entry too."
    ));
    draft.bring_back(page)
}

fn restore_section(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    old: &Page,
    name: &str,
    expected_version: Option<&ExpectedVersion>,
) -> Result<Option<EditedSection>> {
    let (now, then) = (page.outline(), old.outline());
    let (section, was) = in_both(&now, &then, name)?;
    let replace = Edit {
        section: now.anchor(section),
        operation: Operation::Replace { text: then.body(was, Reach::Body) },
        reach: Reach::Body,
        allow_shrink: true,
        repair_links: None,
        expected_version,
    };
    let edited = edit(draft, page, &replace)?;
    let text = draft.read(&page.id)?.text.clone();
    draft.set_text(&page.id, exactly(page, &then, was, replace.section, text));
    if subsections(&now, section) != subsections(&then, was) {
        draft
            .notice
            .add("Its subsections differ from that revision too, and were left as they are.");
    }
    Ok(edited)
}

/// An edit writes the page's usual line ends and keeps its blank lines. Where that is all that
/// `edited` differs in, this gives the section the very bytes that it had.
fn exactly(
    page: &Page,
    then: &Outline<'_>,
    was: SectionId,
    anchor: &str,
    edited: String,
) -> String {
    let below = |outline: &Outline<'_>, section| {
        outline.heading(section).end..outline.span(section, Reach::Body).end
    };
    let now = page.outline();
    let Ok(section) = now.find(anchor) else { return edited };
    let (mut own, mut old) = (below(&now, section), below(then, was));
    if (own.end == page.text.len()) != (old.end == then.text().len()) {
        // The blank lines that suit the end of a page do not suit its middle.
        (own, old) = (now.body_span(section, Reach::Body), then.body_span(was, Reach::Body));
    }
    let exact = [&page.text[..own.start], &then.text()[old], &page.text[own.end..]].concat();
    let lines = |text: &'_ str| {
        text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect::<Vec<_>>()
    };
    let headings = |text: &str| {
        page.syntax.headings(text).into_iter().map(|heading| heading.text).collect::<Vec<_>>()
    };
    if lines(&exact) == lines(&edited) && headings(&exact) == headings(&edited) {
        exact
    } else {
        edited
    }
}

/// The section `name` of the page as it is now, and the same section as it was then.
fn in_both(now: &Outline<'_>, then: &Outline<'_>, name: &str) -> Result<(SectionId, SectionId)> {
    let hint =
        "Restore the whole page, or read the section in that revision and write it with an edit.";
    let section = find_section(now, name).map_err(|miss| match miss.kind {
        ErrorKind::NotFound => miss.with_hint(hint),
        _ => miss,
    })?;
    let was = now.counterpart(section, then).ok_or_else(|| {
        let is_missing = then.find(name) == Err(FindError::Missing);
        let kind = if is_missing { ErrorKind::NotFound } else { ErrorKind::Ambiguous };
        Error::new(kind, format!("That revision has no section that is clearly {name:?}"), hint)
    })?;
    Ok((section, was))
}

fn subsections<'a>(outline: &'a Outline<'_>, section: SectionId) -> &'a str {
    let start = outline.span(section, Reach::Body).end;
    outline.text()[start..outline.span(section, Reach::Subsections).end].trim()
}
