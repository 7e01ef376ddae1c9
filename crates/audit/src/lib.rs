//! The audit log: a line of JSON for each attempt to write. It names pages and never holds their text.
//!
//! Internal to Wikismith.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Detail, Done, Error, ErrorKind, ExpectedVersion, Mode, Result, Written};

const FIELD_CHARS: usize = 300;

pub struct AuditLog(File);

/// What an attempt names, in its caller's words.
#[derive(Debug, Default)]
pub struct Target {
    /// Where the request names the wiki in a way of its own.
    pub wiki: Option<String>,
    pub page: Option<String>,
    pub expected_version: Option<String>,
    pub proposal: Option<String>,
}

impl Target {
    pub fn page(name: &str, expected: Option<&ExpectedVersion>) -> Self {
        let expected_version = expected.and_then(ExpectedVersion::to_text);
        Self { page: Some(name.to_owned()), expected_version, ..Self::default() }
    }
}

/// What an attempt has done.
#[derive(Debug, Default)]
pub struct Outcome {
    pub status: Status,
    /// Where only the operation could find out which wiki it is about.
    pub wiki: Option<String>,
    pub proposal: Option<String>,
    pub page: Option<String>,
    pub version: Option<String>,
    pub previous_revision: Option<String>,
    /// Every page and file that it has saved, but for `page`.
    pub others: Vec<Saved>,
    pub change: Option<String>,
}

#[derive(Debug)]
pub struct Saved {
    pub name: String,
    pub version: Option<String>,
    pub change: Option<String>,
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

impl Outcome {
    pub fn of(done: &Done, mode: Mode) -> Self {
        let status = match mode {
            Mode::Preview => Status::DryRun,
            _ if done.changes.is_empty() => Status::Unchanged,
            Mode::Propose => Status::Pending,
            Mode::Save => Status::Ok,
        };
        let saved = done.saved.iter().map(|saved| Saved {
            name: saved.name.to_string(),
            version: saved.page.version.as_ref().map(ToString::to_string),
            change: saved.change.as_ref().map(ToString::to_string),
        });
        let page = done.page.as_ref().map(ToString::to_string);
        Self {
            status,
            version: done.version().filter(|_| mode == Mode::Save).map(ToString::to_string),
            previous_revision: done.previous_revision().map(ToString::to_string),
            others: saved.filter(|saved| Some(&saved.name) != page.as_ref()).collect(),
            change: done.change.as_ref().map(ToString::to_string),
            page,
            ..Self::default()
        }
    }

    /// What an attempt that failed has saved all the same, or may have.
    fn of_failure(error: &Error) -> Self {
        let mut outcome = Self { status: Status::Failed(error.kind), ..Self::default() };
        for detail in &error.details {
            match detail {
                Detail::Change(change) => outcome.change = Some(change.to_string()),
                Detail::SavedPages(names) | Detail::PerhapsSavedPages(names) => {
                    outcome.others.extend(names.iter().map(|name| Saved {
                        name: name.to_string(),
                        version: None,
                        change: None,
                    }));
                }
                _ => {}
            }
        }
        outcome
    }
}

/// An attempt before it has ended.
pub struct Attempt<'a> {
    pub who: &'a str,
    pub tool: &'static str,
    pub wiki: &'a str,
    pub target: Target,
}

#[derive(Clone, Serialize)]
struct Line<'a> {
    when: String,
    who: &'a str,
    tool: &'static str,
    wiki: String,
    page: Option<String>,
    named_as: Option<String>,
    expected_version: Option<String>,
    version: Option<String>,
    previous_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<String>,
    /// The other pages and files that an attempt on one page has changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also: Vec<String>,
    outcome: Status,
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

    pub fn record(&self, attempt: Attempt<'_>, result: std::result::Result<Outcome, &Error>) {
        let written = result.as_ref().map_or_else(|error| error.written, |_| Written::Nothing);
        let (mut outcome, target) = (result.unwrap_or_else(Outcome::of_failure), attempt.target);
        let short = |text: Option<String>| text.map(|text| one_line(&text, FIELD_CHARS));
        let page =
            outcome.page.or_else(|| target.page.clone().filter(|_| outcome.others.is_empty()));
        let also =
            outcome.others.extract_if(.., |_| page.is_some()).map(|saved| saved.name).collect();
        let line = Line {
            change: outcome.change,
            also,
            when: format!("{:.3}", jiff::Timestamp::now()),
            who: attempt.who,
            tool: attempt.tool,
            wiki: one_line(
                outcome.wiki.or(target.wiki).as_deref().unwrap_or(attempt.wiki),
                FIELD_CHARS,
            ),
            page: short(page),
            proposal: short(outcome.proposal.or(target.proposal)),
            named_as: short(target.page),
            expected_version: short(target.expected_version),
            version: short(outcome.version),
            previous_revision: short(outcome.previous_revision),
            outcome: outcome.status,
            written,
        };
        if outcome.others.is_empty() {
            self.append(&line);
        }
        // An attempt that names no one page gets a line for each that it has changed.
        for Saved { name, version, change } in outcome.others {
            let change = change.or_else(|| line.change.clone());
            self.append(&Line { page: Some(name), version, change, ..line.clone() });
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
