//! The audit log: a line of JSON for each attempt to write. It names pages and never holds their text.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, ErrorKind, ExpectedVersion, Result, Written};

const FIELD_CHARS: usize = 300;

pub struct AuditLog(File);

/// What an attempt names, in its caller's words.
#[derive(Debug, Default)]
pub struct Target {
    /// Where the request names the wiki in a way of its own.
    pub wiki: Option<String>,
    pub page: Option<String>,
    pub expected_version: Option<String>,
}

impl Target {
    pub fn page(name: &str, expected: Option<&ExpectedVersion>) -> Self {
        let expected_version = expected.and_then(ExpectedVersion::to_text);
        Self { wiki: None, page: Some(name.to_owned()), expected_version }
    }
}

/// What an attempt that succeeded has done.
#[derive(Debug, Default)]
pub struct Outcome {
    pub status: Status,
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
    #[serde(untagged)]
    Failed(ErrorKind),
}

impl Outcome {
    pub fn saved(
        page: impl ToString,
        version: Option<impl ToString>,
        previous_revision: Option<impl ToString>,
    ) -> Self {
        Self {
            status: Status::Ok,
            page: Some(page.to_string()),
            version: version.map(|version| version.to_string()),
            previous_revision: previous_revision.map(|revision| revision.to_string()),
        }
    }
}

/// An attempt before it has ended.
pub(crate) struct Attempt<'a> {
    pub who: &'a str,
    pub tool: &'static str,
    pub wiki: &'a str,
    pub target: Target,
}

#[derive(Serialize)]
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
        let line = Line {
            when: format!("{:.3}", jiff::Timestamp::now()),
            who: attempt.who,
            tool: attempt.tool,
            wiki: one_line(target.wiki.as_deref().unwrap_or(attempt.wiki), FIELD_CHARS),
            page: short(outcome.page.or_else(|| target.page.clone())),
            named_as: short(target.page),
            expected_version: short(target.expected_version),
            version: short(outcome.version),
            previous_revision: short(outcome.previous_revision),
            outcome: outcome.status,
            written,
        };
        // One call, so that the lines of several writers do not mix.
        let append = || (&self.0).write_all((serde_json::to_string(&line)? + "\n").as_bytes());
        if let Err(cause) = append() {
            tracing::error!("cannot append to the audit log: {cause}");
        }
    }
}
