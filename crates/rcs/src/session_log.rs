//! The page on which the session-end hook lists what a conversation changed.

use jiff::Timestamp;
use rayon::prelude::*;
use wikismith_markup::lines::one_line;
use wikismith_markup::markdown::escape;
use wikismith_wiki::read::{self, ChangeFilter, ChangeSummary};
use wikismith_wiki::{Draft, Page, PageId, PageRef, Result, WriteContext};

use crate::labels::Labels;
use crate::names::{SESSION_LOG, file_name};
use crate::page_text::{first_body, with_update};
use crate::wiki::LocalWiki;

const PAGES_LISTED: usize = 100;
const ID_LETTERS: usize = 8;

impl LocalWiki<'_> {
    /// Lists the pages that changed after `since` on a page of their own, if there are any.
    pub fn capture_session(
        &self,
        draft: &mut Draft<'_>,
        session_id: &str,
        since: Timestamp,
    ) -> Result<()> {
        let date = draft.now().strftime("%F");
        let letters = session_id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
        let last_letters = &letters[letters.len().saturating_sub(ID_LETTERS)..];
        let id = PageId::new(format!("{SESSION_LOG}-{date}-{last_letters}").to_lowercase())?;
        let page = PageRef { id, title: format!("Session Log {date}") };
        let (changed, session_id) = (self.changed_since(since)?, one_line(session_id, 100));
        let changes = self.changes_since(since)?;
        let old = draft.get(&page.id)?;
        let Some(content) = self.list(&changed, &changes, old.as_ref().map_or("", |old| &old.text))
        else {
            return Ok(());
        };
        draft.describe(
            "session-end",
            Some(&page.id),
            format!("Auto-captured session log for {session_id}"),
        );
        if let Some(old) = old {
            draft.set_text(&page.id, with_update(&old.text, &content, draft.now()));
            return Ok(());
        }
        let labels = Labels::of_hook(SESSION_LOG, "auto-captured", &session_id);
        let text = labels.block(&page.title, &[], draft.now()) + &first_body(&page.title, &content);
        draft.create(Page::unsaved(page, text))
    }

    /// What was changed through Wikismith, oldest first, without the hook's own writes.
    fn changes_since(&self, since: Timestamp) -> Result<Vec<ChangeSummary>> {
        let filter = ChangeFilter { since: Some(since), ..ChangeFilter::default() };
        let mut changes = read::changes(self.wiki, &filter, None, PAGES_LISTED)?;
        changes.retain(|change| {
            change.pages.iter().any(|name| !name.as_ref().starts_with(SESSION_LOG))
        });
        changes.reverse();
        Ok(changes)
    }

    /// The pages that were written or deleted, by id.
    fn changed_since(&self, since: Timestamp) -> Result<Vec<PageId>> {
        let is_newer = |id: &PageId| {
            self.wiki.pages().file_state(id).is_some_and(|file| file.modified > since)
        };
        let mut changed: Vec<PageId> =
            self.wiki.pages().ids()?.into_par_iter().filter(is_newer).collect();
        changed.extend(self.wiki.pages().only(self.rcs.log.deleted_since(since)?, |id| id));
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
            let fate = if self.wiki.pages().file_state(id).is_some() { "" } else { " (deleted)" };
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
