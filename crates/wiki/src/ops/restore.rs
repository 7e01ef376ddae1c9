//! Bringing back an old text. It becomes a new revision, so a restore can be undone too.

use wikismith_markup::edit::Operation;
use wikismith_markup::{FindError, Outline, Reach, SectionId};

use super::edit::{Applied, Edit};
use super::rewrite::Rewritten;
use crate::change::{Change, Note};
use crate::detail::Detail;
use crate::error::{Error, ErrorKind, Result};
use crate::hint::Hint;
use crate::names::RevisionId;
use crate::page::Page;
use crate::section::find_section;
use crate::version::{ExpectedVersion, SectionVersion};
use crate::wiki::Wiki;
use crate::write::Mode;

#[derive(Debug, Clone)]
pub struct Restore<'a> {
    pub revision: &'a str,
    /// Required unless the page is deleted, or this is a dry run.
    pub expected_version: Option<ExpectedVersion>,
    /// Brings back only this section's body.
    pub section: Option<&'a str>,
    pub dry_run: bool,
    pub message: Option<&'a str>,
}

impl Wiki {
    pub fn restore(&self, name: &str, restore: &Restore<'_>) -> Result<Applied> {
        let id = self.locate_with_deleted(name)?;
        let old = self.backend.store.read_revision(&id, &RevisionId::new(restore.revision))?;
        let has_moved = old.id != id;
        let note = Note::new("restore", restore.message, || match restore.section {
            Some(section) => {
                format!("Restore the section {section:?} from revision {}", restore.revision)
            }
            None => format!("Restore revision {}", restore.revision),
        });
        let mode = Mode::of(restore.dry_run, &note);
        let mut applied = self.bring_back(Page { id, ..old }, restore, mode)?;
        if has_moved && applied.written.changed {
            applied.written.notice.add(
                "That revision is from before the page moved, so check its title and relative links.",
            );
        }
        Ok(applied)
    }

    fn bring_back(&self, old: Page, restore: &Restore<'_>, mode: Mode<'_>) -> Result<Applied> {
        let id = &old.id;
        if self.read_if_there(id)?.is_none() {
            if restore.section.is_some() {
                let message = format!("{id} is deleted, so it has no section to restore into");
                let hint = "Restore the whole page, without naming a section.";
                return Err(Error::invalid(message, hint));
            }
            return Ok(Applied { written: self.undelete(old, mode)?, section: None });
        }
        if mode.saves() && restore.expected_version.is_none() {
            let message = format!("{id} exists, so restoring over it needs `expected_version`");
            let hint = "Read the page, and pass its `version` as {expected_version}.";
            return Err(Error::invalid(message, Hint::Naming(hint)));
        }
        let expected = restore.expected_version.clone().unwrap_or(ExpectedVersion::Latest);
        if let Some(section) = restore.section {
            return self.restore_section(&old, section, expected, mode);
        }
        let (written, ()) = self.rewrite(id, mode, |page| {
            expected.check_page(page)?;
            Ok((old.text.clone(), ()))
        })?;
        Ok(Applied { written, section: None })
    }

    fn restore_section(
        &self,
        old: &Page,
        name: &str,
        expected: ExpectedVersion,
        mode: Mode<'_>,
    ) -> Result<Applied> {
        let page = self.read(&old.id)?;
        let (now, then) = (page.outline(), old.outline());
        let (section, was) = in_both(&now, &then, name)?;
        let edit = Edit {
            section: now.anchor(section),
            operation: Operation::Replace { text: then.body(was, Reach::Body) },
            reach: Reach::Body,
            allow_shrink: true,
            repair_links: false,
            expected_version: Some(expected),
        };
        let exact = |page: &Page, text| Ok(exactly(page, &then, was, edit.section, text));
        let mut applied = self.edit(&old.id, &edit, mode, exact)?;
        if let Some((anchor, version)) = &mut applied.section {
            let outline = applied.written.page.outline();
            *version =
                SectionVersion::of(&old.id, &outline, find_section(&outline, anchor)?, Reach::Body);
        }
        if subsections(&now, section) != subsections(&then, was) {
            let notice =
                "Its subsections differ from that revision too, and were left as they are.";
            applied.written.notice.add(notice);
        }
        Ok(applied)
    }

    fn undelete(&self, old: Page, mode: Mode<'_>) -> Result<Rewritten> {
        let done = self.write(mode, None, || {
            if let Some(other) = self.read_if_there(&old.id)? {
                let message = format!("{} was created meanwhile", old.id);
                let hint = "Nothing was written. Read the page, and retry with its `version`.";
                let error = Error::new(ErrorKind::VersionConflict, message, hint);
                return Err(error.with(Detail::CurrentVersion(other.version)));
            }
            Ok((Change::Create { page: old.to_ref(), text: old.text.clone() }.into(), ()))
        })?;
        Ok(Rewritten {
            page: Page { version: done.first_saved().version.unwrap_or(old.version), ..old },
            changed: true,
            is_prepared: false,
            previous_revision: None,
            diff: done.changes.diff(),
            change: done.change,
            link_warnings: done.link_warnings,
            links_repaired: Vec::new(),
            notice: done.notice,
        })
    }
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
