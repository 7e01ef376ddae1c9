//! `wikismith setup`: registers the server, the hooks and the skill with coding agents.

mod clients;
pub mod doctor;
mod file;
mod git;
mod json;
mod parts;
mod toml;

use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;
use wikismith_wiki::{Error, Result};

use crate::settings::{Flags, variable};
use clients::{Client, Launcher, Places, Scope, is_on_path};
use file::Effect;
use json::Parsed;
use parts::REMOTE_SERVER;

const FORGEJO_VARIABLES: [&str; 2] = ["FORGEJO_URL", "FORGEJO_ACCESS_TOKEN"];
const XWIKI_VARIABLES: [&str; 4] =
    ["XWIKI_URL", "XWIKI_MCP_SERVICE_USER", "XWIKI_MCP_SERVICE_PASSWORD", "XWIKI_WIKI"];

#[derive(Debug, clap::Args)]
pub struct Setup {
    /// A client to configure (repeatable) [default: those that are found]
    #[arg(long, env = "WIKISMITH_CLIENT", value_delimiter = ',', ignore_case = true)]
    client: Vec<Client>,
    /// Configure this project, or every project of this user
    #[arg(long, env = "WIKISMITH_SCOPE", default_value = "project")]
    scope: Scope,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what setup put in; the wiki stays
    #[arg(long)]
    remove: bool,
    /// Also register the server `wikismith` with the other toolsets [default: if a remote wiki is configured]
    #[arg(long, visible_alias = "pages")]
    remote: bool,
    /// How clients start Wikismith, such as "uvx wikismith" [default: `wikismith`; for a user, its full path]
    #[arg(long, env = "WIKISMITH_COMMAND")]
    command: Option<String>,
}

/// What `setup` or `doctor` has to say.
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

    fn say(&mut self, subject: &str, status: &'static str, text: impl Into<String>) {
        self.lines.push(Line { subject: subject.to_owned(), status, text: text.into(), fix: None });
    }

    fn problem(&mut self, subject: &str, text: impl Into<String>, fix: impl Into<String>) {
        self.lines.push(Line {
            subject: subject.to_owned(),
            status: Self::PROBLEM,
            text: text.into(),
            fix: Some(fix.into()),
        });
    }

    pub fn has_problem(&self) -> bool {
        self.lines.iter().any(|line| line.status == Self::PROBLEM)
    }
}

impl Setup {
    pub fn run(&self, root: &Path, flags: &Flags) -> Result<Report> {
        let places = Places::new(root)?;
        let launcher = Launcher { command: self.command()?, flags: access_flags(flags) };
        if self.scope == Scope::Project
            && launcher
                .command
                .iter()
                .chain(&launcher.flags)
                .any(|word| Path::new(word).is_absolute())
        {
            let message =
                "A project's files are shared, so they cannot name a path of this machine";
            return Err(Error::invalid(
                message,
                "Use --scope user, a command on PATH, or a relative path.",
            ));
        }
        let is_chosen = |client: &&Client| {
            if self.client.is_empty() {
                client.is_found(&places)
            } else {
                self.client.contains(client)
            }
        };
        let mut report = Report::default();
        for &client in Client::value_variants().iter().filter(is_chosen) {
            self.configure(client, &places, &launcher, &mut report);
        }
        if report.lines.is_empty() && !self.remove {
            return Err(Error::invalid(
                "No coding agent was found",
                "Name one: --client codex, claude, vscode, cursor or gemini.",
            ));
        } else if !self.remove && !is_on_path(&launcher.command[0]) {
            let text = format!(
                "Clients will run `{}`, which is not on PATH. Put it there, or run setup with --command.",
                launcher.command[0]
            );
            report.say("Wikismith", "to do", text);
        }
        report.say(
            "Wikismith",
            "note",
            if self.remove {
                "The wiki's pages were left as they are.".to_owned()
            } else {
                git::tracking(root)
            },
        );
        if self.dry_run {
            report.say("Wikismith", "note", "This was a dry run: nothing was written.");
        }
        Ok(report)
    }

    fn command(&self) -> Result<Vec<String>> {
        let Some(command) = &self.command else {
            let own = || {
                std::env::current_exe()
                    .map(|path| path.display().to_string())
                    .map_err(|cause| Error::io("find this program's path", &cause))
            };
            return Ok(vec![if self.scope == Scope::Project {
                "wikismith".to_owned()
            } else {
                own()?
            }]);
        };
        let words = shlex::split(command)
            .filter(|words| parts::is_ours(&serde_json::json!({"args": words})));
        let words = words.ok_or_else(|| {
            Error::invalid(
                format!("--command {command:?} does not run wikismith"),
                "Give a command such as \"uvx wikismith\".",
            )
        })?;
        Ok(words)
    }

    fn servers(&self, client: Client, launcher: &Launcher, text: &str) -> Parsed<String> {
        if self.remove {
            return parts::without_server(
                client,
                &parts::without_server(client, text, REMOTE_SERVER)?,
                client.local_server(),
            );
        }
        let mut text = parts::with_server(
            client,
            text,
            client.local_server(),
            &client.entry(launcher, "local", &[]),
        )?;
        if client == Client::Gemini {
            text = parts::without_rcs_server(&text)?;
        }
        let kinds = [&FORGEJO_VARIABLES[..], &XWIKI_VARIABLES];
        let variables = kinds
            .into_iter()
            .filter(|names| self.remote || variable(names[0]).is_some())
            .collect::<Vec<_>>()
            .concat();
        let toolsets =
            if variable(FORGEJO_VARIABLES[0]).is_some() { "pages,forgejo" } else { "pages" };
        if variables.is_empty() {
            Ok(text)
        } else {
            parts::with_server(
                client,
                &text,
                REMOTE_SERVER,
                &client.entry(launcher, toolsets, &variables),
            )
        }
    }

    fn configure(&self, client: Client, places: &Places, launcher: &Launcher, report: &mut Report) {
        let files = client.files(places, self.scope);
        let mut outcomes = vec![(
            files.servers.clone(),
            file::update(&files.servers, self.dry_run, |text| self.servers(client, launcher, text)),
        )];
        if let Some(path) = files.hooks {
            let hooks = |text: &str| {
                if self.remove {
                    parts::without_hooks(text)
                } else {
                    parts::with_hooks(text, launcher)
                }
            };
            outcomes.push((path.clone(), file::update(&path, self.dry_run, hooks)));
        }
        for (path, ours) in files.skill.iter().flat_map(|folder| {
            parts::skill_files(client).map(|(name, text)| (folder.join(name), text))
        }) {
            if file::read(&path).is_ok_and(|text| parts::is_foreign(&text.unwrap_or_default())) {
                report.say(client.title(), "kept", format!("{} is your own", places.show(&path)));
                break;
            }
            let skill = |text: &str| {
                Ok(if self.remove {
                    ""
                } else if text.lines().eq(ours.lines()) {
                    text
                } else {
                    ours
                }
                .to_owned())
            };
            outcomes.push((path.clone(), file::update(&path, self.dry_run, skill)));
        }
        let is_changed = outcomes
            .iter()
            .any(|(_, outcome)| matches!(outcome, Ok(Effect::Created | Effect::Updated)));
        for (path, outcome) in outcomes {
            let statuses = if self.dry_run {
                ["to create", "to update", "to delete", "unchanged"]
            } else {
                ["created", "updated", "deleted", "unchanged"]
            };
            match outcome {
                Ok(effect) => {
                    report.say(client.title(), statuses[effect as usize], places.show(&path))
                }
                Err(error) => report.problem(
                    client.title(),
                    format!("{} was left alone: {error}", places.show(&path)),
                    error.hint,
                ),
            }
        }
        if is_changed && !self.remove {
            report.say(client.title(), "to do", client.approval(self.scope));
        }
    }
}

/// Limits that are given to `setup` are meant for what it sets up.
fn access_flags(flags: &Flags) -> Vec<String> {
    let scope = flags.only_pages.iter().map(|pattern| ["--only-pages".to_owned(), pattern.clone()]);
    let audit =
        flags.audit_log.iter().map(|path| ["--audit-log".to_owned(), path.display().to_string()]);
    flags
        .read_only
        .then(|| "--read-only".to_owned())
        .into_iter()
        .chain(scope.chain(audit).flatten())
        .collect()
}
