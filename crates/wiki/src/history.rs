//! History and undo. An old text comes back as a new revision, so an undo can be undone.

use wikismith_markup::edit::Operation;
use wikismith_markup::{FindError, Outline, Reach, unified_diff};

use crate::write::retry;
use crate::{
    Applied, Change, Edit, Error, ErrorKind, Note, Page, PageId, PageRef, Result, Revision,
    RevisionId, Saved, Wiki, Written, find_section,
};

#[derive(Debug, Clone, Copy)]
pub struct Restore<'a> {
    pub revision: &'a str,
    /// Required unless the page is deleted, or this is a dry run.
    pub expected_version: Option<&'a str>,
    /// Brings back only this section's body.
    pub section: Option<&'a str>,
    pub dry_run: bool,
    pub message: Option<&'a str>,
}

impl Wiki {
    pub fn history(
        &self,
        name: &str,
        skip: usize,
        limit: usize,
    ) -> Result<(PageId, Vec<Revision>)> {
        let id = self.locate_with_deleted(name)?;
        let revisions = self.store.history(&id, skip, limit)?;
        Ok((id, revisions))
    }

    pub fn restore(&self, name: &str, restore: &Restore<'_>) -> Result<Applied> {
        let id = self.locate_with_deleted(name)?;
        let old = self.store.read_revision(&id, &RevisionId::new(restore.revision.trim()))?;
        let has_moved = old.id != id;
        let mut applied = self.bring_back(Page { id, ..old }, restore)?;
        if has_moved && applied.written.changed {
            applied.written.add_notice(
                "That revision is from before the page moved, so check its title and relative links.",
            );
        }
        Ok(applied)
    }

    fn bring_back(&self, old: Page, restore: &Restore<'_>) -> Result<Applied> {
        let id = old.id.clone();
        let note = Note::new("restore", restore.message, || match restore.section {
            Some(section) => {
                format!("Restore the section {section:?} from revision {}", restore.revision)
            }
            None => format!("Restore revision {}", restore.revision),
        });
        let note = (!restore.dry_run).then_some(&note);
        if self.store.read(&id)?.is_none() {
            if restore.section.is_some() {
                let hint = "Restore the whole page, without naming a section.";
                return Err(Error::invalid(
                    format!("{id} is deleted, so it has no section to restore into"),
                    hint,
                ));
            }
            return Ok(Applied { written: self.undelete(old, note)?, section: None });
        }
        if note.is_some() && restore.expected_version.is_none() {
            let hint = "Read the page, and pass its `version` as expected_version.";
            return Err(Error::invalid(
                format!("{id} exists, so restoring over it needs `expected_version`"),
                hint,
            ));
        }
        let Some(section) = restore.section else {
            let (written, ()) = self.rewrite(&id, note, |page| {
                restore.expected_version.map_or(Ok(()), |version| page.check_version(version))?;
                Ok((old.text.clone(), ()))
            })?;
            return Ok(Applied { written, section: None });
        };
        self.restore_section(&old, section, restore.expected_version, note)
    }

    fn restore_section(
        &self,
        old: &Page,
        name: &str,
        expected_version: Option<&str>,
        note: Option<&Note>,
    ) -> Result<Applied> {
        let page = self.read(&old.id)?;
        let (now, then) =
            (Outline::parse(&*page.text, page.syntax), Outline::parse(&*old.text, old.syntax));
        let hint = "Restore the whole page, or read the section in that revision and write it with an edit.";
        let section = find_section(&now, name).map_err(|miss| match miss.kind {
            ErrorKind::NotFound => Error { hint: hint.to_owned(), ..miss },
            _ => miss,
        })?;
        let Some(was) = now.counterpart(section, &then) else {
            let kind = if then.find(name) == Err(FindError::Missing) {
                ErrorKind::NotFound
            } else {
                ErrorKind::Ambiguous
            };
            return Err(Error::new(
                kind,
                format!("That revision has no section that is clearly {name:?}"),
                hint,
            ));
        };
        let edit = Edit {
            section: now.anchor(section),
            operation: Operation::Replace { text: then.body(was, Reach::Body) },
            reach: Reach::Body,
            allow_shrink: true,
            expected_version,
        };
        let mut applied = self.edit(&old.id, &edit, note, |_, text| Ok(text))?;
        let below = |outline: &Outline<'_>, id| {
            let span = outline.span(id, Reach::Body).end..outline.span(id, Reach::Subsections).end;
            outline.text()[span].trim().to_owned()
        };
        if below(&now, section) != below(&then, was) {
            applied.written.add_notice(
                "Its subsections differ from that revision too, and were left as they are.",
            );
        }
        Ok(applied)
    }

    fn undelete(&self, old: Page, note: Option<&Note>) -> Result<Written> {
        let notice = self.vet(&old.id, None, &old.text)?;
        let page = PageRef { id: old.id.clone(), title: old.title.clone() };
        let saved = note.map_or(Ok(Saved::default()), |note| {
            retry(|deadline| {
                if let Some(rival) = self.store.read(&page.id)? {
                    let hint = "Nothing was written. Read the page, and retry with its `version`.";
                    let error = Error::new(
                        ErrorKind::VersionConflict,
                        format!("{} was created meanwhile", page.id),
                        hint,
                    );
                    return Err(error.with("current_version", rival.version.as_str()));
                }
                self.commit(Change::Create { page: &page, text: &old.text }, note, deadline)
            })
        })?;
        let diff = unified_diff(old.id.as_str(), "", &old.text);
        let page = Page { version: saved.version.unwrap_or(old.version), ..old };
        Ok(Written {
            page,
            changed: true,
            previous_revision: None,
            diff,
            notice: saved.notice.or(notice),
        })
    }
}
