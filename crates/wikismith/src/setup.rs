//! `wikismith setup`: registers the server, the hooks and the skill with coding agents.

pub mod clients;
mod docs;
pub mod doctor;
mod file;
mod gemini;
mod git;
pub mod given_files;
mod hooks;
mod json;
mod parts;
pub mod report;
pub mod sharing;
mod toml;
pub mod trial;

use std::path::Path;

use clap::ValueEnum;
use wikismith_registry::Wikis;
use wikismith_settings::{Settings, variable};
use wikismith_wiki::{Error, Result};

use self::clients::{Client, Launcher, Places, Scope, is_on_path};
use self::file::Effect;
use self::given_files::GivenFile;
use self::json::Parsed;
use self::parts::REMOTE_SERVER;
use self::report::Report;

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
    /// Also register the server `wikismith` with the other toolsets [default: if the project has docs, or another wiki is configured]
    #[arg(long, visible_alias = "pages")]
    remote: bool,
    /// Leave out the server `rcs_wiki`, which serves the local wiki
    #[arg(long)]
    no_local: bool,
    /// At the end of a turn, tell the agent of sections that its change has likely made untrue
    #[arg(long, conflicts_with = "remove")]
    remind: bool,
    /// Take that reminder out again
    #[arg(long, conflicts_with = "remind")]
    no_remind: bool,
    /// Have git merge the local wiki's index.md and log.md without conflicts
    #[arg(long, conflicts_with_all = ["remove", "no_local"])]
    merge_attributes: bool,
    /// How clients start Wikismith, such as "uvx wikismith" [default: `wikismith`; for a user, its full path]
    #[arg(long, env = "WIKISMITH_COMMAND")]
    command: Option<String>,
}

/// What the server `wikismith` would have to serve.
#[derive(Clone, Copy)]
struct Offer<'a> {
    wikis: &'a Wikis,
    has_docs: bool,
}

impl Setup {
    /// The server and the hooks are to be started with these `flags` and `files`.
    pub fn run(
        &self,
        settings: &Settings,
        flags: Vec<String>,
        files: Vec<GivenFile>,
    ) -> Result<Report> {
        let root = &settings.root;
        let wikis = Wikis::new(&Settings { default_wiki: None, ..settings.clone() })?;
        let places = Places::new(root)?;
        let mut report = Report::default();
        let (command, variables_in_file) = (self.command()?, Vec::new());
        let mut launcher = Launcher { command, flags, scope: self.scope, variables_in_file };
        for file in files.into_iter().filter(|_| !self.remove) {
            if let Some(path) = file.spelled(root, self.scope, &mut report)? {
                launcher.flags.extend([file.flag.to_owned(), path]);
                launcher.variables_in_file.extend(file.variables);
            }
        }
        let mut words = launcher.words(&[]).into_iter();
        if self.scope == Scope::Project && words.any(|word| Path::new(word).is_absolute()) {
            let message =
                "A project's files are shared, so they cannot name a path of this machine";
            let hint = "Use --scope user, a command on PATH, or a relative path.";
            return Err(Error::invalid(message, hint));
        }
        let is_chosen = |client: &&Client| {
            if self.client.is_empty() {
                client.is_found(&places)
            } else {
                self.client.contains(client)
            }
        };
        let clients: Vec<Client> =
            Client::value_variants().iter().filter(is_chosen).copied().collect();
        if clients.is_empty() && !self.remove {
            let hint = "Name one: --client codex, claude, vscode, cursor or gemini. The other commands need no agent: pass --folder to name your docs.";
            return Err(Error::invalid("No coding agent was found", hint));
        }
        let found = docs::Found::in_project(settings, self.remove);
        found.name_them(settings, &wikis, self.dry_run, &mut report);
        let has_docs = !self.remove
            && (!found.chosen.is_empty() || !settings.config.wikis.is_empty() || self.no_local);
        let offer = Offer { wikis: &wikis, has_docs };
        for client in clients {
            self.configure(client, &places, &launcher, offer, &mut report);
            if client == Client::Gemini && !self.remove {
                gemini::check_variables(
                    &launcher.not_in_file(&self.variables(&wikis)),
                    &wikis,
                    &mut report,
                );
            }
        }
        if !self.remove && !self.no_local {
            git::merge_attributes(root, self.merge_attributes, self.dry_run, &mut report);
        }
        if !self.remove && !is_on_path(&launcher.command[0]) {
            let text = format!(
                "Clients will run `{}`, which is not on PATH. Put it there, or run setup with --command.",
                launcher.command[0]
            );
            report.say("Wikismith", "to do", text);
        }
        if self.remove {
            report.say(
                "Wikismith",
                "note",
                "The wiki's pages, and any wikismith.toml, were left as they are.",
            );
        } else if !self.no_local {
            report.say(git::SUBJECT, "note", git::tracking(root));
        }
        if self.dry_run {
            report.say("Wikismith", "note", "This was a dry run: nothing was written.");
        }
        if !self.remove {
            found.describe(settings, &mut report);
        }
        Ok(report)
    }

    fn command(&self) -> Result<Vec<String>> {
        let Some(command) = &self.command else {
            if self.scope == Scope::Project {
                return Ok(vec!["wikismith".to_owned()]);
            }
            let own = std::env::current_exe()
                .map_err(|cause| Error::io("find this program's path", &cause))?;
            return Ok(vec![own.display().to_string()]);
        };
        let words = shlex::split(command).unwrap_or_default();
        if !words.iter().any(|word| parts::names_wikismith(word)) {
            let message = format!("--command {command:?} does not run wikismith");
            return Err(Error::invalid(message, "Give a command such as \"uvx wikismith\"."));
        }
        Ok(words)
    }

    fn servers(
        &self,
        client: Client,
        launcher: &Launcher,
        Offer { wikis, has_docs }: Offer<'_>,
        text: &str,
    ) -> Parsed<String> {
        let local = client.local_server();
        if self.remove {
            let text = parts::without_server(client, text, REMOTE_SERVER)?;
            return parts::without_server(client, &text, local);
        }
        let mut text = if self.no_local {
            parts::without_server(client, text, local)?
        } else {
            parts::with_server(client, text, local, &client.entry(launcher, "local", &[]))?
        };
        if client == Client::Gemini && !self.no_local {
            text = parts::without_rcs_server(&text)?;
        }
        let variables = self.variables(wikis);
        let has_docs = has_docs || wikis.has_remote_entries();
        let has_forge = wikis.forgejo.is_configured();
        let toolsets = if has_forge { "pages,forgejo" } else { "pages" };
        if variables.is_empty() && !has_docs {
            return Ok(text);
        }
        let entry = client.entry(launcher, toolsets, &launcher.not_in_file(&variables));
        let text = parts::with_server(client, &text, REMOTE_SERVER, &entry)?;
        parts::without_variables(client, &text, REMOTE_SERVER, &launcher.variables_in_file)
    }

    /// Those that the server `wikismith` needs.
    fn variables<'a>(&self, wikis: &'a Wikis) -> Vec<&'a str> {
        let is_wanted =
            |names: &&[&str]| self.remote || names.first().and_then(|url| variable(url)).is_some();
        let of_kinds = Wikis::VARIABLES.into_iter().filter(is_wanted).flatten().copied();
        of_kinds.chain(wikis.variables_of_entries()).collect()
    }

    fn hooks(&self, client: Client, launcher: &Launcher, text: &str) -> Parsed<String> {
        hooks::of(client).into_iter().try_fold(text.to_owned(), |text, hook| {
            if self.remove || hook.is_reminder() && self.no_remind {
                hook.without(&text)
            } else if !hook.is_reminder() || self.remind || hook.is_in(&text)? {
                hook.with(&text, launcher)
            } else {
                Ok(text)
            }
        })
    }

    fn configure(
        &self,
        client: Client,
        places: &Places,
        launcher: &Launcher,
        offer: Offer<'_>,
        report: &mut Report,
    ) {
        let files = client.files(places, self.scope);
        let update = |path: &Path, change: &dyn Fn(&str) -> Parsed<String>| {
            (places.show(path), file::update(path, self.dry_run, change))
        };
        let servers = |text: &str| self.servers(client, launcher, offer, text);
        let hooks = |text: &str| self.hooks(client, launcher, text);
        let mut outcomes = if files.hooks == files.servers {
            vec![update(&files.servers, &|text| hooks(&servers(text)?))]
        } else {
            vec![update(&files.servers, &servers)]
        };
        // A client whose only hook is the reminder has no say in this until it is to have one.
        let has_hooks = || {
            file::read(&files.hooks)
                .is_ok_and(|text| text.is_some_and(|text| text.contains("wikismith")))
        };
        if files.hooks != files.servers && (files.skill.is_some() || self.remind || has_hooks()) {
            outcomes.push(update(&files.hooks, &hooks));
        }
        for (path, ours) in files.skill.iter().flat_map(|folder| {
            parts::skill_files(client).map(|(name, text)| (folder.join(name), text))
        }) {
            if file::read(&path).is_ok_and(|text| parts::is_foreign(&text.unwrap_or_default())) {
                report.say(client.title(), "kept", format!("{} is your own", places.show(&path)));
                break;
            }
            let skill = |text: &str| {
                let wanted = if text.lines().eq(ours.lines()) { text } else { ours };
                Ok(if self.remove { "" } else { wanted }.to_owned())
            };
            outcomes.push(update(&path, &skill));
        }
        let is_changed = outcomes
            .iter()
            .any(|(_, outcome)| matches!(outcome, Ok(Effect::Created | Effect::Updated)));
        for (file, outcome) in outcomes {
            let statuses = if self.dry_run {
                ["to create", "to update", "to delete", "unchanged"]
            } else {
                ["created", "updated", "deleted", "unchanged"]
            };
            match outcome {
                Ok(effect) => report.say(client.title(), statuses[effect as usize], file),
                Err(error) => report.left_alone(client.title(), &file, error),
            }
        }
        if is_changed && !self.remove {
            report.say(client.title(), "to do", client.approval(self.scope));
        }
    }
}
