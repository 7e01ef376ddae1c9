//! The page on which the session-end hook lists what a conversation changed.

use jiff::Timestamp;
use rayon::prelude::*;
use wikismith_markup::lines::one_line;
use wikismith_markup::markdown::escape;
use wikismith_wiki::{
    Change, ChangeFilter, ChangeSet, ChangeSummary, Mode, Note, PageId, PageRef, Result,
};

use crate::labels::Labels;
use crate::names::{SESSION_LOG, file_name};
use crate::page_text::{first_body, with_update};
use crate::wiki::LocalWiki;

const PAGES_LISTED: usize = 100;
const ID_LETTERS: usize = 8;

impl LocalWiki {
    /// Lists the pages that changed after `since` on a page of their own, if there are any.
    /// Returns that page, if it was written.
    pub fn capture_session(&self, session_id: &str, since: Timestamp) -> Result<Option<PageId>> {
        let date = Timestamp::now().strftime("%F");
        let letters = session_id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
        let last_letters = &letters[letters.len().saturating_sub(ID_LETTERS)..];
        let id = PageId::new(format!("{SESSION_LOG}-{date}-{last_letters}").to_lowercase())?;
        let page = PageRef { id, title: format!("Session Log {date}") };
        let (changed, session_id) = (self.changed_since(since)?, one_line(session_id, 100));
        let changes = self.changes_since(since)?;
        let message = || format!("Auto-captured session log for {session_id}");
        let done =
            self.wiki.write(Mode::Save(&Note::new("session-end", None, message)), None, || {
                let old = self.wiki.read_if_there(&page.id)?;
                let Some(content) =
                    self.list(&changed, &changes, old.as_ref().map_or("", |old| &old.text))
                else {
                    return Ok((ChangeSet::default(), ()));
                };
                let now = Timestamp::now();
                let change = match old {
                    Some(old) => {
                        Change::Update { text: with_update(&old.text, &content, now), page: old }
                    }
                    None => {
                        let labels = Labels::of_hook(SESSION_LOG, "auto-captured", &session_id);
                        let text = labels.block(&page.title, &[], now)
                            + &first_body(&page.title, &content);
                        Change::Create { page: page.clone(), text }
                    }
                };
                Ok((change.into(), ()))
            })?;
        Ok((!done.changes.is_empty()).then_some(page.id))
    }

    /// What was changed through Wikismith, oldest first, without the hook's own writes.
    fn changes_since(&self, since: Timestamp) -> Result<Vec<ChangeSummary>> {
        let filter = ChangeFilter { since: Some(since), ..ChangeFilter::default() };
        let mut changes = self.wiki.changes(&filter, None, PAGES_LISTED)?;
        changes
            .retain(|change| change.pages.iter().any(|id| !id.as_str().starts_with(SESSION_LOG)));
        changes.reverse();
        Ok(changes)
    }

    /// The pages that were written or deleted, by id.
    fn changed_since(&self, since: Timestamp) -> Result<Vec<PageId>> {
        let is_newer =
            |id: &PageId| self.wiki.file_state(id).is_some_and(|file| file.modified > since);
        let mut changed: Vec<PageId> =
            self.wiki.page_ids()?.into_par_iter().filter(is_newer).collect();
        changed
            .extend(self.rcs.log.deleted_since(since)?.into_iter().filter(|id| self.wiki.sees(id)));
        changed.retain(|id| !id.as_str().starts_with(SESSION_LOG));
        changed.sort_unstable();
        changed.dedup();
        Ok(changed)
    }

    /// The text about those of `changed` that `old_text` does not list yet, if there are any.
    fn list(
        &self,
        changed: &[PageId],
        changes: &[ChangeSummary],
        old_text: &str,
    ) -> Option<String> {
        // These are plain text and not links, so that a later delete makes no lint error here.
        let lines = changed.iter().take(PAGES_LISTED).map(|id| {
            let fate = if self.wiki.file_state(id).is_some() { "" } else { " (deleted)" };
            format!("- {}{fate}\n", escape(&file_name(id.as_str())))
        });
        let mut list: String = lines.filter(|line| !old_text.contains(line)).collect();
        if list.is_empty() {
            return None;
        } else if changed.len() > PAGES_LISTED {
            list += &format!("- and {} more\n", changed.len() - PAGES_LISTED);
        }
        let line = |change: &ChangeSummary| {
            format!(
                "- `{}` by {}: {}\n",
                change.change,
                escape(&change.author),
                escape(&change.message)
            )
        };
        let changes: String =
            changes.iter().map(line).filter(|line| !old_text.contains(line)).collect();
        if !changes.is_empty() {
            list += &format!(
                "\nThe changes, each of which `wikismith undo --wiki local` takes back:\n\n{changes}"
            );
        }
        Some(format!("Wiki pages that changed during this conversation:\n\n{}", list.trim_end()))
    }
}
