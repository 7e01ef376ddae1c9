//! Our hooks in a client's JSON file. Each change gives the file's new text, which is empty where
//! nothing is left of it.

use clap::ValueEnum;
use serde_json::Value;

use super::clients::{Client, Launcher};
use super::json::{Json, Parsed};
use super::parts::{names_wikismith, unless_empty};
use crate::hooks::event::Hook;

const SECONDS: u32 = 3;
/// Cursor's file has to name its format.
const CURSOR_FORMAT: (&str, u32) = ("version", 1);

/// One hook, as one client registers it.
#[derive(Clone, Copy)]
pub struct Entry {
    client: Client,
    hook: Hook,
}

/// Those that the client can have.
pub fn of(client: Client) -> Vec<Entry> {
    let has_all = matches!(client, Client::Codex | Client::Claude);
    let all = Hook::value_variants().iter().map(|&hook| Entry { client, hook });
    all.filter(|entry| has_all || entry.is_reminder()).collect()
}

/// How many of those that every setup installs are there.
pub fn count_usual(client: Client, text: &str) -> Parsed<usize> {
    let usual = of(client).into_iter().filter(|entry| !entry.is_reminder());
    usual.map(|entry| entry.is_in(text).map(usize::from)).sum()
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Entry {
    pub fn is_reminder(self) -> bool {
        self.hook == Hook::Stop
    }

    pub fn is_in(self, text: &str) -> Parsed<bool> {
        Ok(self.find(&Json::parse(text)?, Self::is_run_by)?.is_some())
    }

    /// Ours go last, since Codex asks for approval again when a hook changes its place.
    pub fn with(self, text: &str, launcher: &Launcher) -> Parsed<String> {
        let (mut json, [hook, client]) =
            (Json::parse(text)?, [name_of(&self.hook), name_of(&self.client)]);
        let is_default = matches!(self.client, Client::Codex | Client::Claude);
        let words = ["hook", &hook, "--client", &client];
        let command = shlex::try_join(launcher.words(&words[..if is_default { 2 } else { 4 }]));
        let command = command.map_err(|cause| cause.to_string())?;
        if let Some(handler) = self.find(&json, Self::is_all_of)? {
            let path: Vec<&str> = handler.iter().map(String::as_str).chain(["command"]).collect();
            if !json.get(&path)?.as_str().is_some_and(|current| current.contains(&command)) {
                json.set(&path, &command.into())?;
            }
        } else if !self.is_in(text)? {
            if self.client == Client::Cursor && json.get(&[CURSOR_FORMAT.0])?.is_null() {
                json.set(&[CURSOR_FORMAT.0], &CURSOR_FORMAT.1.into())?;
            }
            json.push(&["hooks", self.event()], &self.item(command))?;
        }
        Ok(json.text)
    }

    pub fn without(self, text: &str) -> Parsed<String> {
        if !self.is_in(text)? {
            return Ok(text.to_owned());
        }
        let mut json = Json::parse(text)?;
        while let Some(handler) = self.find(&json, Self::is_all_of)? {
            let path: Vec<&str> = handler.iter().map(String::as_str).collect();
            let siblings = json.get(&path[..path.len() - 1])?;
            let is_alone = siblings.as_array().is_some_and(|handlers| handlers.len() == 1);
            json.remove(if is_alone { &path[..3] } else { &path })?;
        }
        if self.client == Client::Cursor && json.get(&[])? == Value::from_iter([CURSOR_FORMAT]) {
            json.remove(&[CURSOR_FORMAT.0])?;
        }
        Ok(unless_empty(json))
    }

    fn event(self) -> &'static str {
        match self.client {
            Client::Gemini => "AfterAgent",
            Client::Cursor => "stop",
            Client::Codex | Client::Claude | Client::Vscode => self.hook.event(),
        }
    }

    /// What goes into the event's list: a handler, or a group of one.
    fn item(self, command: String) -> Value {
        let timeout = if self.client == Client::Gemini { 1_000 * SECONDS } else { SECONDS };
        let keys = [
            ("type", Value::from("command")),
            ("command", command.into()),
            ("timeout", timeout.into()),
        ];
        match self.client {
            Client::Cursor | Client::Vscode => Value::from_iter(keys),
            Client::Codex | Client::Claude | Client::Gemini => {
                Value::from_iter([("hooks", vec![Value::from_iter(keys)])])
            }
        }
    }

    /// The path of the first handler whose command passes `test`.
    fn find(self, json: &Json, test: fn(Self, &str) -> bool) -> Parsed<Option<Vec<String>>> {
        let items = json.get(&["hooks", self.event()])?;
        let is_this = |handler: &Value| {
            handler["command"].as_str().is_some_and(|command| test(self, command))
        };
        let place = |(at, item): (usize, &Value)| {
            let path = ["hooks".to_owned(), self.event().to_owned(), at.to_string()];
            if is_this(item) {
                return Some(path.to_vec());
            }
            let within = item["hooks"].as_array()?.iter().position(is_this)?;
            Some(path.into_iter().chain(["hooks".to_owned(), within.to_string()]).collect())
        };
        Ok(items.as_array().into_iter().flatten().enumerate().find_map(place))
    }

    /// What stands before the words that name this hook.
    fn launcher_in(self, command: &str) -> Option<&str> {
        Some(command.split_once(&format!(" hook {}", name_of(&self.hook)))?.0)
    }

    fn is_run_by(self, command: &str) -> bool {
        self.launcher_in(command).is_some_and(|launcher| launcher.contains("wikismith"))
    }

    /// Whether a command is this hook and nothing else. One that also does more is the user's.
    fn is_all_of(self, command: &str) -> bool {
        let words = self.launcher_in(command).and_then(shlex::split).unwrap_or_default();
        // Within single quotes, which is how we write a pattern, nothing means anything to a shell.
        let mut unquoted = command.split('\'').step_by(2);
        words.iter().any(|word| names_wikismith(word))
            && !unquoted.any(|part| part.contains(['&', '|', ';', '<', '>', '`', '\n', '(']))
    }
}
