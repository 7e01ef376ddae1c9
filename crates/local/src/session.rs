//! The two pages that the hooks write: a conversation's log, and `environment.md`.

use std::time::Instant;

use jiff::Timestamp;
use serde_json::Value;
use wikismith_markup::lines::one_line;
use wikismith_markup::markdown::escape;
use wikismith_wiki::{Access, Change, Commit, Error, Page, PageId, PageRef, Result, Store, decode};

use crate::names::ENVIRONMENT;
use crate::page_format::{first_body, with_update};
use crate::{Labels, LocalStore, NAME, file_name};

pub(crate) const SESSION_LOG: &str = "session-log";
const PAGES_LISTED: usize = 100;
const MEMORY_FILE: &str = "project-memory.json";
const MEMORY_ITEMS: usize = 20;

fn words(words: &[&str]) -> Option<Vec<String>> {
    Some(words.iter().map(|word| (*word).to_owned()).collect())
}

impl LocalStore {
    /// Lists the pages that changed after `since` on a page of their own, if there are any.
    pub fn capture_session(
        &self,
        access: &Access,
        session_id: &str,
        since: Timestamp,
    ) -> Result<()> {
        let (date, letters) = (
            Timestamp::now().strftime("%F"),
            session_id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', ""),
        );
        let id = PageId::new(
            format!("{SESSION_LOG}-{date}-{}", &letters[letters.len().saturating_sub(8)..])
                .to_lowercase(),
        );
        access.check_write(NAME, id.as_str())?;
        let is_newer = |file: &std::fs::DirEntry| {
            file.metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|time| Timestamp::try_from(time).is_ok_and(|time| time > since))
        };
        let mut changed: Vec<String> = self
            .folder
            .walk(|_, _| {}, |id, file| is_newer(file).then_some(id))?
            .into_iter()
            .flatten()
            .collect();
        changed.extend(self.deleted_since(since)?);
        changed.retain(|id| !id.starts_with(SESSION_LOG) && access.sees(NAME, id));
        changed.sort_unstable();
        changed.dedup();

        // Plain text and not links, so that a later delete makes no lint error here.
        let lines = changed.iter().map(|id| {
            let fate = if self.folder.exists(&PageId::new(id)) { "" } else { " (deleted)" };
            format!("- {}{fate}\n", escape(&file_name(id)))
        });
        let old = self.read(&id)?;
        let list: String = lines
            .take(PAGES_LISTED)
            .filter(|line| !old.as_ref().is_some_and(|old| old.text.contains(line)))
            .collect();
        if list.is_empty() {
            return Ok(());
        }
        let more = if changed.len() > PAGES_LISTED {
            format!("- and {} more\n", changed.len() - PAGES_LISTED)
        } else {
            String::new()
        };
        let content = format!("Wiki pages that changed during this conversation:\n\n{list}{more}");
        let (page, session_id) =
            (PageRef { id, title: format!("Session Log {date}") }, one_line(session_id, 100));
        let labels = Labels {
            tags: words(&[SESSION_LOG, "auto-captured"]),
            sources: words(&[&session_id]),
            category: Some(SESSION_LOG.into()),
            confidence: None,
        };
        let text = match &old {
            Some(old) => with_update(&old.text, content.trim_end(), Timestamp::now()),
            None => {
                labels.block(&page.title, &[], Timestamp::now())
                    + &first_body(&page.title, content.trim_end())
            }
        };
        self.write_now(
            &page,
            old.as_ref(),
            &text,
            "session-end",
            &format!("Auto-captured session log for {session_id}"),
        )
    }

    /// Rewrites `environment.md` from RCS's project memory, if that is newer.
    pub fn feed_project_memory(&self, access: &Access) -> Result<()> {
        let page =
            PageRef { id: PageId::new(ENVIRONMENT), title: "Project Environment".to_owned() };
        access.check_write(NAME, ENVIRONMENT)?;
        let source = self.folder.path.with_file_name(MEMORY_FILE);
        let modified =
            |path: &std::path::Path| path.metadata().and_then(|file| file.modified()).ok();
        if modified(&source) <= modified(&self.folder.file(&page.id)) {
            return Ok(());
        }
        let text = decode(
            MEMORY_FILE,
            std::fs::read(&source)
                .map_err(|cause| Error::io(format_args!("read {MEMORY_FILE}"), &cause))?,
        )?;
        let memory: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
                Error::invalid(format!("{MEMORY_FILE} is not JSON: {cause}"), "Correct that file.")
            })?;
        let parts = [
            ("techStack", "Tech Stack"),
            ("build", "Build"),
            ("conventions", "Conventions"),
            ("structure", "Structure"),
            ("notes", "Notes"),
            ("directives", "Directives"),
        ];
        let sections =
            parts.into_iter().filter(|(key, _)| !memory[key].is_null()).map(|(key, heading)| {
                let items = memory[key]
                    .as_array()
                    .map_or(std::slice::from_ref(&memory[key]), Vec::as_slice)
                    .iter()
                    .take(MEMORY_ITEMS);
                let items = items.map(|item| {
                    ["content", "directive"].iter().find_map(|key| item.get(key)).unwrap_or(item)
                });
                let items = items.map(|item| {
                    format!(
                        "\n- {}",
                        escape(&item.as_str().map_or_else(|| item.to_string(), str::to_owned))
                    )
                });
                format!("## {heading}\n{}", items.collect::<String>())
            });
        let labels = Labels {
            tags: words(&[ENVIRONMENT, "auto-detected"]),
            sources: words(&[MEMORY_FILE]),
            category: Some(ENVIRONMENT.into()),
            confidence: Some("high".into()),
        };
        let text = labels.block(&page.title, &[], Timestamp::now())
            + &first_body(&page.title, &sections.collect::<Vec<_>>().join("\n\n"));
        self.write_now(
            &page,
            self.read(&page.id)?.as_ref(),
            &text,
            "session-start",
            "Fed the project memory into environment.md",
        )
    }

    /// One try, with no wait for the lock: a hook must not hold up its client.
    fn write_now(
        &self,
        page: &PageRef,
        old: Option<&Page>,
        text: &str,
        action: &'static str,
        message: &str,
    ) -> Result<()> {
        let change =
            old.map_or(Change::Create { page, text }, |page| Change::Update { page, text });
        self.write(&Commit { change, action, message, deadline: Instant::now() }).map(drop)
    }
}
