//! The audit log: a line of JSON for each attempt to write. It names pages and never holds their text.
//!
//! Internal to Wikismith.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Detail, Done, Error, ErrorKind, ExpectedVersion, Mode, Result, SavedName, Written,
};

const FIELD_CHARS: usize = 300;

pub struct AuditLog(File);

/// One attempt. Its request says what it names, and its operation adds what it has done.
#[derive(Debug, Clone, Default, Serialize)]
pub struct AuditEntry {
    /// Only where the request names the wiki in a way of its own, or a proposal does.
    pub wiki: Option<String>,
    pub page: Option<String>,
    /// The page in the caller's words.
    pub named_as: Option<String>,
    pub expected_version: Option<String>,
    pub version: Option<String>,
    pub previous_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<String>,
    pub outcome: Status,
    /// Every page and file that it has saved or may have, but for `page`.
    #[serde(skip)]
    pub saved: Vec<SavedName>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Ok,
    DryRun,
    Unchanged,
    Pending,
    #[serde(untagged)]
    Failed(ErrorKind),
}

impl AuditEntry {
    pub fn page(name: &str, expected: Option<&ExpectedVersion>) -> Self {
        let expected_version = expected.and_then(ExpectedVersion::to_text);
        Self { named_as: Some(name.to_owned()), expected_version, ..Self::default() }
    }

    pub fn note(&mut self, done: &Done, mode: Mode) {
        self.outcome = match mode {
            Mode::Preview => Status::DryRun,
            _ if done.changes.is_empty() => Status::Unchanged,
            Mode::Propose => Status::Pending,
            Mode::Save => Status::Ok,
        };
        self.page = done.page.as_ref().map(ToString::to_string);
        self.version = done.version().filter(|_| mode == Mode::Save).map(ToString::to_string);
        self.previous_revision = done.previous_revision().map(ToString::to_string);
        self.change = done.change.as_ref().map(ToString::to_string);
        self.saved.clone_from(&done.saved);
        self.saved.retain(|saved| Some(saved.name.as_ref()) != self.page.as_deref());
    }

    /// Notes a failure, and what was saved all the same.
    fn note_failure(&mut self, error: &Error) {
        self.outcome = Status::Failed(error.kind);
        for detail in &error.details {
            match detail {
                Detail::Change(change) => self.change = Some(change.to_string()),
                Detail::SavedPages(names) | Detail::PerhapsSavedPages(names) => {
                    let saved = |name| SavedName { name, page: Default::default(), change: None };
                    self.saved.extend(names.iter().cloned().map(saved));
                }
                _ => {}
            }
        }
    }
}

#[derive(Clone, Serialize)]
struct Line<'a> {
    when: String,
    who: &'a str,
    tool: &'a str,
    #[serde(flatten)]
    entry: AuditEntry,
    /// The other pages and files that an attempt on one page has changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also: Vec<String>,
    #[serde(skip_serializing_if = "Written::is_nothing")]
    written: Written,
}

impl AuditLog {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().append(true).create(true).open(path);
        file.map(Self).map_err(|cause| {
            Error::io(format_args!("open the audit log {}", path.display()), &cause)
        })
    }

    pub fn record(&self, who: &str, tool: &str, mut entry: AuditEntry, error: Option<&Error>) {
        if let Some(error) = error {
            entry.note_failure(error);
        }
        let mut saved = std::mem::take(&mut entry.saved);
        entry.page = entry.page.or_else(|| entry.named_as.clone().filter(|_| saved.is_empty()));
        let AuditEntry { wiki, page, named_as, expected_version, proposal, .. } = &mut entry;
        for text in [wiki, page, named_as, expected_version, proposal].into_iter().flatten() {
            *text = one_line(text, FIELD_CHARS);
        }
        let also = saved
            .extract_if(.., |_| entry.page.is_some())
            .map(|saved| saved.name.to_string())
            .collect();
        let when = format!("{:.3}", jiff::Timestamp::now());
        let written = error.map_or(Written::Nothing, |error| error.written);
        let line = Line { when, who, tool, entry, also, written };
        if saved.is_empty() {
            self.append(&line);
        }
        // An attempt that names no one page gets a line for each that it has changed.
        for SavedName { name, page, change } in saved {
            let mut line = line.clone();
            line.entry.page = Some(name.to_string());
            line.entry.version = page.version.map(|version| version.to_string());
            line.entry.change = change.map(|change| change.to_string()).or(line.entry.change);
            self.append(&line);
        }
    }

    fn append(&self, line: &Line<'_>) {
        // One call, so that the lines of several writers do not mix.
        let append = || (&self.0).write_all((serde_json::to_string(line)? + "\n").as_bytes());
        if let Err(cause) = append() {
            tracing::error!("cannot append to the audit log: {cause}");
        }
    }
}
