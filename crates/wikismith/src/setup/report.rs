//! What `setup` or `doctor` has to say.

use serde::Serialize;
use wikismith_wiki::{Error, Result};

pub const OK: &str = "ok";
pub const OFF: &str = "off";

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub lines: Vec<Line>,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub subject: String,
    /// One word.
    pub status: &'static str,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Report {
    const PROBLEM: &str = "problem";

    pub fn say(&mut self, subject: &str, status: &'static str, text: impl Into<String>) {
        self.lines.push(Line { subject: subject.to_owned(), status, text: text.into(), fix: None });
    }

    pub fn problem(&mut self, subject: &str, text: impl Into<String>, fix: impl ToString) {
        self.lines.push(Line {
            subject: subject.to_owned(),
            status: Self::PROBLEM,
            text: text.into(),
            fix: Some(fix.to_string()),
        });
    }

    /// Reports a file that could not be changed.
    pub fn left_alone(&mut self, subject: &str, file: &str, error: Error) {
        self.problem(subject, format!("{file} was left alone: {error}"), error.hint);
    }

    /// Returns whether all is well.
    pub fn check(&mut self, subject: &str, result: Result<impl Into<String>>) -> bool {
        let is_ok = result.is_ok();
        match result {
            Ok(text) => self.say(subject, OK, text),
            Err(error) => self.problem(subject, error.message, error.hint),
        }
        is_ok
    }

    pub fn has_problem(&self) -> bool {
        self.lines.iter().any(|line| line.status == Self::PROBLEM)
    }
}
