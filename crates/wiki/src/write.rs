//! The guarded write: compute a change from the page as it is, save it if the page is still so,
//! and otherwise compute it again.

use std::time::{Duration, Instant};

use wikismith_markup::lines::one_line;
use wikismith_markup::unified_diff;

use crate::{
    Change, Commit, Error, ErrorKind, Outcome, Page, PageId, Result, RevisionId, Saved, Wiki,
    limits,
};

/// Inside the 60 s after which clients give up on a call.
pub const PATIENCE: Duration = Duration::from_secs(45);
const MESSAGE_CHARS: usize = 300;

/// What a write leaves in the wiki's history.
#[derive(Debug, Clone)]
pub struct Note {
    action: &'static str,
    message: String,
}

impl Note {
    /// A caller's message becomes one line, so that it cannot forge an entry in any log.
    pub fn new(
        action: &'static str,
        given: Option<&str>,
        default: impl FnOnce() -> String,
    ) -> Self {
        let given = given
            .map(|message| one_line(message, MESSAGE_CHARS))
            .filter(|message| !message.is_empty());
        Self { action, message: given.unwrap_or_else(|| one_line(&default(), MESSAGE_CHARS)) }
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

#[derive(Debug, Clone)]
pub struct Written {
    /// The page as it now is, or after a dry run as it would be.
    pub page: Page,
    pub changed: bool,
    pub previous_revision: Option<RevisionId>,
    pub diff: String,
    pub notice: Option<String>,
}

impl Written {
    pub fn add_notice(&mut self, notice: &str) {
        self.notice = Some(
            self.notice
                .take()
                .map_or_else(|| notice.to_owned(), |other| format!("{other} {notice}")),
        );
    }
}

impl Wiki {
    /// Rewrites a page by `compute`, which also does the version check. Without a note it is a dry
    /// run. Text that comes back the same makes no revision.
    pub fn rewrite<T>(
        &self,
        id: &PageId,
        note: Option<&Note>,
        mut compute: impl FnMut(&Page) -> Result<(String, T)>,
    ) -> Result<(Written, T)> {
        if note.is_some() {
            self.access.check_write(&self.name, id.as_str())?;
        }
        let mut attempt = |deadline| {
            let old = self.read(id)?;
            let (text, outcome) = compute(&old)?;
            let changed = text != old.text;
            let notice = if changed { self.vet(id, Some(&old), &text)? } else { None };
            let saved = match note.filter(|_| changed) {
                Some(note) => {
                    self.commit(Change::Update { page: &old, text: &text }, note, deadline)?
                }
                None => Some(Saved::default()),
            };
            Ok(saved.map(|saved| {
                let diff = unified_diff(id.as_str(), &old.text, &text);
                let notice =
                    [notice, saved.notice].into_iter().flatten().reduce(|a, b| format!("{a} {b}"));
                let page = Page {
                    text: saved.merged_text.unwrap_or(text),
                    version: saved.version.unwrap_or(old.version),
                    ..old
                };
                (
                    Written {
                        page,
                        changed,
                        previous_revision: saved.previous_revision,
                        diff,
                        notice,
                    },
                    outcome,
                )
            }))
        };
        retry(|deadline| match note {
            Some(_) => self.in_turn(id, deadline, || attempt(deadline)).unwrap_or(Ok(None)),
            None => attempt(deadline),
        })
    }

    pub(crate) fn vet(
        &self,
        id: &PageId,
        old: Option<&Page>,
        text: &str,
    ) -> Result<Option<String>> {
        limits::check_page(id.as_str(), text.len() as u64)?;
        self.store.vet(old, text)
    }

    /// `None` if another writer came first.
    pub(crate) fn commit(
        &self,
        change: Change<'_>,
        note: &Note,
        deadline: Instant,
    ) -> Result<Option<Saved>> {
        self.access.check_writable()?;
        Ok(
            match self.store.commit(&Commit {
                change,
                action: note.action,
                message: &note.message,
                deadline,
            })? {
                Outcome::Saved(saved) => Some(saved),
                Outcome::Stale => None,
            },
        )
    }
}

/// Runs `attempt` until it has an answer. The pauses are random, and in step with how long an
/// attempt takes, which suits a disk and a distant server alike.
pub(crate) fn retry<T>(mut attempt: impl FnMut(Instant) -> Result<Option<T>>) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    let mut failures = 0.0_f32;
    loop {
        let started = Instant::now();
        if let Some(answer) = attempt(deadline)? {
            return Ok(answer);
        }
        failures = (failures + 1.0).min(3.0);
        let took = started.elapsed();
        let pause = took.min(Duration::from_secs(1)).mul_f32(failures * fastrand::f32());
        if Instant::now() + pause + took >= deadline {
            let message = "Other writers kept changing the page, and nothing was written";
            return Err(Error::new(ErrorKind::Locked, message, "Retry the same call in a moment."));
        }
        std::thread::sleep(pause);
    }
}
