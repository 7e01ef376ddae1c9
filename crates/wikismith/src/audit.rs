//! The audit log: a line of JSON for each attempt to write. It names pages and never holds their text.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde_json::{Map, Value, json};
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, Result};

const FIELD_CHARS: usize = 300;

pub struct AuditLog(File);

/// What an attempt names, taken before the call consumes its arguments.
pub struct Attempt {
    tool: &'static str,
    wiki: String,
    page: Option<String>,
    expected_version: Option<String>,
}

/// The first of these places that holds a string.
fn field(value: &Value, pointers: &[&str]) -> Option<String> {
    pointers
        .iter()
        .find_map(|pointer| value.pointer(pointer)?.as_str())
        .map(|text| one_line(text, FIELD_CHARS))
}

impl Attempt {
    pub fn new(tool: &'static str, default_wiki: &str, arguments: &Value) -> Self {
        let repository = field(arguments, &["/owner"])
            .zip(field(arguments, &["/repo"]))
            .map(|(owner, repo)| format!("{owner}/{repo}"));
        Self {
            tool,
            wiki: repository
                .or(field(arguments, &["/wiki"]))
                .unwrap_or_else(|| default_wiki.to_owned()),
            page: field(arguments, &["/page_id", "/page", "/page_name", "/title"]),
            expected_version: field(arguments, &["/expected_version", "/last_commit_sha"]),
        }
    }
}

impl AuditLog {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().append(true).create(true).open(path);
        file.map(Self).map_err(|cause| {
            Error::io(format_args!("open the audit log {}", path.display()), &cause)
        })
    }

    pub fn record(&self, who: &str, attempt: Attempt, result: &Result<Value>) {
        let nothing = Value::Object(Map::new());
        let reply = result.as_ref().unwrap_or(&nothing);
        let outcome = match result {
            Err(error) => json!(error.kind),
            Ok(_) if reply["dry_run"] == true => json!("dry_run"),
            Ok(_) if reply["changed"] == false => json!("unchanged"),
            Ok(_) => json!("ok"),
        };
        let mut line = json!({
            "when": wikismith_local::timestamp(jiff::Timestamp::now()),
            "who": who,
            "tool": attempt.tool,
            "wiki": attempt.wiki,
            "page": field(reply, &["/page_id", "/page", "/page_name", "/created/0", "/updated/0"]).or(attempt.page.clone()),
            "named_as": attempt.page,
            "expected_version": attempt.expected_version,
            "version": field(reply, &["/version", "/commit_sha"]),
            "previous_revision": field(reply, &["/previous_revision"]),
            "outcome": outcome,
        });
        if let Some(written) = result.as_ref().err().and_then(|error| error.detail("written")) {
            line["written"] = written.clone();
        }
        // One call, so that the lines of several writers do not mix.
        if let Err(cause) = (&self.0).write_all(format!("{line}\n").as_bytes()) {
            tracing::error!("cannot append to the audit log: {cause}");
        }
    }
}
