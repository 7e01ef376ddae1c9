//! `wikismith doctor`: what is configured, reachable and permitted. It writes to no wiki.

use clap::ValueEnum;
use serde_json::Value;
use wikismith_forgejo::RepoName;
use wikismith_local::{Config, LocalStore, NAME as LOCAL, Options};
use wikismith_wiki::{Error, Result};

use super::clients::{Client, Places, Scope, is_on_path};
use super::parts::{self, REMOTE_SERVER};
use super::toml::Toml;
use super::{Report, file, git};
use crate::settings::{Settings, variable};
use crate::wikis::{Wikis, xwiki};

const OK: &str = "ok";
const OFF: &str = "off";

/// `repository` is a Forgejo wiki to check, as OWNER/REPO.
pub fn run(settings: &Settings, repository: Option<&str>) -> Result<Report> {
    let wikis = Wikis::new(&Settings { default_wiki: None, ..settings.clone() })?;
    let mut report = Report::default();
    check_local(settings, &mut report);
    check_forgejo(&wikis, repository.and_then(|name| name.split_once('/')), &mut report);
    check_xwiki(&wikis, &mut report);
    let places = Places::new(&settings.root)?;
    for &client in Client::value_variants() {
        check_client(client, &places, &mut report);
    }
    Ok(report)
}

impl Report {
    /// Returns whether all is well.
    fn check(&mut self, subject: &str, result: Result<impl Into<String>>) -> bool {
        let is_ok = result.is_ok();
        match result {
            Ok(text) => self.say(subject, OK, text),
            Err(error) => self.problem(subject, error.message, error.hint),
        }
        is_ok
    }
}

fn check_local(settings: &Settings, report: &mut Report) {
    let (subject, store) =
        (format!("Wiki {LOCAL}"), LocalStore::open(&settings.root, Options::default()));
    let pages = store.overview(0, &settings.access);
    report.check(
        &subject,
        pages.map(|found| format!("{} holds {} pages", store.folder().display(), found.page_count)),
    );
    if settings.access.read_only {
        report.say(&subject, OFF, "Writing is turned off by --read-only");
    } else {
        report.check(&subject, store.check_access().map(|()| "It can be written"));
    }
    let hooks = |config: Config| {
        if config.enabled { "Its settings are in order" } else { "Its settings turn the hooks off" }
    };
    report.check(&subject, Config::load(&settings.root).map(hooks));
    report.say(&subject, "note", git::tracking(&settings.root));
}

fn check_forgejo(wikis: &Wikis, repository: Option<(&str, &str)>, report: &mut Report) {
    let subject = "Forgejo";
    if !wikis.has_forge() && repository.is_none() {
        return report.say(
            subject,
            OFF,
            "Not configured; to use it, set FORGEJO_URL and FORGEJO_ACCESS_TOKEN",
        );
    }
    let reached = wikis
        .forge()
        .and_then(|forge| Ok(format!("{} answers as version {}", forge.url(), forge.version()?)));
    let (true, Ok(forge)) = (report.check(subject, reached), wikis.forge()) else { return };
    let has_token = variable("FORGEJO_ACCESS_TOKEN").is_some();
    if has_token {
        report.say(subject, OK, "It accepts the token");
    } else {
        report.say(
            subject,
            OFF,
            "Only public wikis can be read; to write, set FORGEJO_ACCESS_TOKEN",
        );
    }
    if !is_on_path("git") {
        report.problem(
            subject,
            "git is not on PATH, and search and section edits need it",
            "Install git.",
        );
    }
    let Some((owner, name)) = repository else {
        return report.say(subject, "note", "To check one wiki's rights, pass --wiki OWNER/REPO");
    };
    let check = |write| {
        RepoName::new(owner, name).and_then(|repository| forge.check_access(&repository, write))
    };
    if report.check(subject, check(false).map(|()| format!("{owner}/{name} can be read")))
        && has_token
    {
        report.check(
            subject,
            check(true)
                .map(|()| "The account may write to it, given the token's scope write:repository"),
        );
    }
}

fn check_xwiki(wikis: &Wikis, report: &mut Report) {
    if !wikis.names().contains(&xwiki::NAME) {
        return report.say(
            "XWiki",
            OFF,
            "Not configured; to use it, set XWIKI_URL and the service account's name and password",
        );
    }
    // One request only, since three failed logins lock the account.
    let read = wikis.remote(xwiki::NAME).and_then(|store| store.read(&store.id("Main.WebHome")?));
    report.check(
        "XWiki",
        read.map(|_| "It answers and accepts the login; the right to edit shows only at a write"),
    );
}

fn check_client(client: Client, places: &Places, report: &mut Report) {
    let (title, name) = (client.title(), format!("{client:?}").to_lowercase());
    let run_setup = format!("Run: wikismith setup --client {name}");
    let mut parsed =
        |path: &std::path::Path, parse: &dyn Fn(&str) -> std::result::Result<Value, String>| {
            let value = file::read(path).and_then(|text| {
                parse(text.unwrap_or_default().trim_start_matches(file::BOM))
                    .map_err(|cause| Error::invalid(cause, "Correct the file."))
            });
            value.unwrap_or_else(|error| {
                report.problem(title, format!("{}: {error}", places.show(path)), error.hint);
                Value::Null
            })
        };
    let (mut servers, mut hooks, mut has_skill) = (Vec::new(), 0, false);
    for scope in [Scope::Project, Scope::User] {
        let files = client.files(places, scope);
        let names = [client.local_server(), REMOTE_SERVER];
        let entries = parsed(&files.servers, &|text| {
            names.iter().map(|name| parts::server(client, text, name)).collect()
        });
        let found = (0..).zip(names).filter(|(at, _)| !entries[at].is_null());
        servers.extend(
            found.map(|(at, name)| (scope, name, entries[at].clone(), places.show(&files.servers))),
        );
        hooks += files
            .hooks
            .and_then(|path| {
                parsed(&path, &|text| parts::count_hooks(text).map(Value::from)).as_u64()
            })
            .unwrap_or(0);
        has_skill |= files.skill.is_some_and(|folder| folder.join("SKILL.md").is_file());
    }
    if servers.is_empty() {
        return report.say(
            title,
            OFF,
            if client.is_found(places) {
                format!("Found, but not set up. {run_setup}")
            } else {
                "Not found".to_owned()
            },
        );
    }
    for (_, name, entry, file) in &servers {
        let command = entry["command"].as_str().unwrap_or_default();
        if !parts::is_ours(entry) || entry["enabled"] == false {
            report.problem(title, format!("{name} in {file} does not start Wikismith"), &run_setup);
        } else if !is_on_path(command) {
            report.problem(
                title,
                format!("{name} in {file} runs `{command}`, which is not found"),
                "Put it on PATH, or run setup with --command.",
            );
        } else {
            report.say(title, OK, format!("{name} is registered in {file}"));
        }
    }
    match (client.files(places, Scope::User).hooks, hooks >= 3 && has_skill) {
        (None, _) => {}
        (_, true) => report.say(title, OK, "The hooks and the skill are installed"),
        (_, false) => report.problem(title, "A hook or the skill is missing", &run_setup),
    }
    if client == Client::Codex
        && servers.iter().all(|(scope, ..)| *scope == Scope::Project)
        && !codex_trusts(places)
    {
        report.problem(
            title,
            "Codex does not trust this project yet, so it ignores these files",
            client.approval(Scope::Project),
        );
    }
}

/// A file that cannot be read grants no trust, and has been reported.
fn codex_trusts(places: &Places) -> bool {
    let text = file::read(&Client::Codex.files(places, Scope::User).servers)
        .ok()
        .flatten()
        .unwrap_or_default();
    let project = Toml::parse(&text)
        .and_then(|toml| toml.get("projects", &places.root.display().to_string()));
    project.is_ok_and(|project| project["trust_level"] == "trusted")
}
