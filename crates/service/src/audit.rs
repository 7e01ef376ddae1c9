//! The audit log: a line of JSON for each attempt to write. It names pages and never holds their text.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, ErrorKind, ExpectedVersion, Result, SavedName, Written};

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

/// What an attempt that succeeded has done.
#[derive(Debug, Default)]
pub struct Outcome {
    pub status: Status,
    /// Where only the operation could find out which wiki it is about.
    pub wiki: Option<String>,
    pub proposal: Option<String>,
    pub page: Option<String>,
    pub version: Option<String>,
    pub previous_revision: Option<String>,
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

impl Status {
    pub fn of(is_dry_run: bool, has_changed: bool) -> Self {
        match (is_dry_run, has_changed) {
            (true, _) => Self::DryRun,
            (_, false) => Self::Unchanged,
            (_, true) => Self::Ok,
        }
    }
}

impl Outcome {
    pub fn saved(
        page: impl ToString,
        version: Option<impl ToString>,
        previous_revision: Option<impl ToString>,
    ) -> Self {
        Self {
            page: Some(page.to_string()),
            version: version.map(|version| version.to_string()),
            previous_revision: previous_revision.map(|revision| revision.to_string()),
            ..Self::default()
        }
    }
}

/// An attempt before it has ended.
pub(crate) struct Attempt<'a> {
    pub who: &'a str,
    pub tool: &'static str,
    pub wiki: &'a str,
    pub target: Target,
    pub saved: Vec<SavedName>,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    written: bool,
}

impl AuditLog {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().append(true).create(true).open(path);
        file.map(Self).map_err(|cause| {
            Error::io(format_args!("open the audit log {}", path.display()), &cause)
        })
    }

    pub(crate) fn record(
        &self,
        attempt: Attempt<'_>,
        result: std::result::Result<Outcome, &Error>,
    ) {
        let written = result.as_ref().is_err_and(|error| error.written == Written::Something);
        let failed =
            |error: &Error| Outcome { status: Status::Failed(error.kind), ..Outcome::default() };
        let (outcome, target) = (result.unwrap_or_else(failed), attempt.target);
        let short = |text: Option<String>| text.map(|text| one_line(&text, FIELD_CHARS));
        let (saved, page) = (attempt.saved, outcome.page.or_else(|| target.page.clone()));
        let others = saved.iter().map(|name| name.id.to_string());
        let line = Line {
            change: saved.first().and_then(|first| first.change.as_ref()).map(ToString::to_string),
            also: others
                .filter(|id| {
                    page.as_ref().is_some_and(|page| id != page && format!("{id}.md") != *page)
                })
                .collect(),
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
        if line.page.is_some() || saved.is_empty() {
            return self.append(&line);
        }
        // An attempt that names no one page gets a line for each that it has changed.
        for SavedName { id, version, change } in saved {
            let (version, change) = (
                version.map(|version| version.to_string()),
                change.map(|change| change.to_string()),
            );
            self.append(&Line { page: Some(id.to_string()), version, change, ..line.clone() });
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
