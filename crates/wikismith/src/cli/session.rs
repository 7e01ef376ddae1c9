//! Calling tools on behalf of a command.

use std::process::ExitCode;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use wikismith_wiki::{Error, ErrorKind, PATIENCE};

use super::render;
use crate::app::{App, Caller};
use crate::tools::{self, Budget};
use crate::wikis::LOCAL;

/// An error in the form that tools give it.
#[derive(Debug)]
pub struct Failure(pub Value);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(tools::failure(error, Budget::UNBOUNDED))
    }
}

pub type Outcome<T = ExitCode> = Result<T, Failure>;

pub struct Session<'a> {
    pub app: &'a App,
    pub caller: Caller,
    json: bool,
}

impl<'a> Session<'a> {
    pub fn new(app: &'a App, caller: Caller, json: bool) -> Self {
        // It draws only on a terminal, and only once the index reports a long build.
        let style = ProgressStyle::with_template("Indexing {wide_bar} {pos}/{len} pages")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style);
        app.wikis.local(&app.settings.root).on_progress(Box::new(move |done, total| {
            bar.set_length(total as u64);
            if done < total { bar.set_position(done as u64) } else { bar.finish_and_clear() }
        }));
        Self { app, caller, json }
    }

    pub fn is_local(&self) -> bool {
        self.app.wikis.default_name() == LOCAL
    }

    pub fn require_local(&self, what: &str) -> Outcome<()> {
        let refusal = || {
            Error::new(
                ErrorKind::Unsupported,
                format!("Only the local wiki has {what}"),
                "Pass `--wiki local`, or do without.",
            )
        };
        if self.is_local() { Ok(()) } else { Err(refusal().into()) }
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Outcome<Value> {
        self.call_as(&self.caller, tool, arguments)
    }

    fn call_as(&self, caller: &Caller, tool: &str, arguments: Value) -> Outcome<Value> {
        let missing = || {
            Error::new(
                ErrorKind::Internal,
                format!("There is no tool {tool}"),
                "Please report this.",
            )
        };
        self.app.call(caller, tools::find(tool).ok_or_else(missing)?, arguments).map_err(Failure)
    }

    /// Calls a tool that takes `expected_version`. Where the user gave none, that is the version of
    /// this very moment, and is read again if another writer comes between.
    pub fn write(&self, tool: &str, mut arguments: Value, given: Option<String>) -> Outcome<Value> {
        if let Some(version) = given {
            arguments["expected_version"] = version.into();
            return self.call(tool, arguments);
        }
        let deadline = Instant::now() + PATIENCE;
        arguments["expected_version"] = self.version_now(tool, &arguments)?;
        loop {
            let conflict = match self.call(tool, arguments.clone()) {
                Err(Failure(error))
                    if error["kind"] == "version_conflict" && error["written"] != true =>
                {
                    Failure(error)
                }
                outcome => return outcome,
            };
            let version = self.version_now(tool, &arguments)?;
            if version == arguments["expected_version"] || Instant::now() >= deadline {
                return Err(conflict);
            }
            arguments["expected_version"] = version;
        }
    }

    /// Of the section that an edit names, or else of the page.
    fn version_now(&self, tool: &str, write: &Value) -> Outcome<Value> {
        let caller = Caller { budget: Budget::UNBOUNDED, ..self.caller.clone() };
        let (page, wide) = (&write["page_id"], &write["include_subsections"]);
        let (key, read) = match tool {
            "apply_edit" | "preview_edit" => (
                "section_version",
                json!({"page_id": page, "section": write["section"], "include_subsections": wide}),
            ),
            _ => ("version", json!({"page_id": page, "end_line": 1})),
        };
        match self.call_as(&caller, "get_page", read) {
            // A deleted page has no version, and needs none to be restored.
            Err(Failure(error)) if tool == "restore_page" && error["kind"] == "not_found" => {
                Ok(Value::Null)
            }
            read => Ok(read?[key].take()),
        }
    }

    pub fn show(&self, reply: &Value, readable: fn(&Value) -> String) -> Outcome {
        if self.json {
            render::print(&format!("{reply}\n"))
        } else {
            render::styled(&readable(reply), reply)
        }
    }

    /// Page text goes out as it is, with no colour added or taken away.
    pub fn show_page(&self, reply: &Value) -> Outcome {
        if !self.json && reply.get("content").is_some() {
            render::content(reply)
        } else {
            self.show(reply, render::rows)
        }
    }
}
