//! `wikismith doctor`: what is configured, reachable and permitted. These checks write to no wiki.

use clap::ValueEnum;
use serde_json::Value;
use wikismith_forgejo::RepoName;
use wikismith_rcs::{Config, NAME, WIKI_FOLDER};
use wikismith_registry::{Docs, Folders, Forgejo, Kind, Orphan, find_docs, mediawiki, xwiki};
use wikismith_settings::{PROJECT_FILE, Settings};
use wikismith_tools::{App, Call};
use wikismith_wiki::{Error, ErrorKind, Result};

use super::clients::{Client, Places, Scope, is_on_path};
use super::parts::{self, REMOTE_SERVER};
use super::report::{OFF, OK, Report};
use super::toml::Toml;
use super::{file, git, sharing};
use crate::cli::output::counted;

/// Where the default wiki is given as OWNER/REPO, the rights to that one are checked too.
pub fn run(mut settings: Settings, server: &sharing::Flags) -> Result<Report> {
    let named = settings.default_wiki.take();
    let app = App::new(Settings { audit_log: None, ..settings })?;
    let mut report = Report::default();
    check_local(&app, &mut report);
    check_folders(&app, &mut report);
    check_forgejo(
        &app.wikis.forgejo,
        named.as_deref().and_then(|name| name.split_once('/')),
        &mut report,
    );
    check_xwiki(&app, &mut report);
    check_other_servers(&app, &mut report);
    sharing::check(&app, server, &mut report);
    let places = Places::new(&app.settings.root)?;
    for &client in Client::value_variants() {
        check_client(client, &places, &mut report);
    }
    Ok(report)
}

fn check_local(app: &App, report: &mut Report) {
    let (subject, settings) = (format!("Wiki {NAME}"), &app.settings);

    let folder = settings.root.join(WIKI_FOLDER);
    let pages = app.look_at("doctor", NAME, |call| call.local()?.overview(0));
    let pages = pages.map(|found| counted(found.page_count, "page"));
    report.check(&subject, pages.map(|pages| format!("{} holds {pages}", folder.display())));
    if settings.access.read_only {
        report.say(&subject, OFF, "Writing is turned off by --read-only");
    } else {
        let access = app.look_at("doctor", NAME, |call| call.local()?.check_access());
        report.check(&subject, access.map(|()| "It can be written"));
    }
    let hooks = |config: Config| {
        if config.enabled { "Its settings are in order" } else { "Its settings turn the hooks off" }
    };
    report.check(&subject, Config::load(&settings.root).map(hooks));
    report.say(&subject, "note", git::tracking(&settings.root));
}

fn check_folders(app: &App, report: &mut Report) {
    let (folders, settings) = (&app.wikis.folders, &app.settings);
    for name in folders.names() {
        let subject = format!("Wiki {name}");
        let found = folders.describe_one(&name).and_then(|wiki| {
            let ids = app.look_at("doctor", &name, |call| call.wiki()?.pages().ids())?;
            let (pages, flavour) = (counted(ids.len(), "page"), wiki.flavour.unwrap_or_default());
            Ok(format!("{} holds {pages}, read as {flavour}", wiki.location))
        });
        if report.check(&subject, found) && !settings.access.read_only {
            report.check(&subject, folders.check_access(&name).map(|()| "It can be written"));
        }
    }
    for sentence in &settings.config.left_out {
        report.problem(PROJECT_FILE, sentence, "Move that entry to your own config file.");
    }
    if folders.names().is_empty()
        && let Some(Docs { folder, .. }) = find_docs(&settings.root).first()
    {
        report.say(
            "Wikismith",
            "note",
            format!("The project has pages in ./{folder}. To use them, run: wikismith setup"),
        );
    }
    for Orphan { folder, history } in Folders::orphans() {
        let text = format!(
            "{0} is gone or replaced, and its history is still in {1}. If it was moved or restored: wikismith --folder NEW history --adopt {0}",
            folder.display(),
            history.display()
        );
        report.say("History", "note", text);
    }
}

fn check_forgejo(forgejo: &Forgejo, repository: Option<(&str, &str)>, report: &mut Report) {
    let subject = "Forgejo";
    if !forgejo.is_configured() && repository.is_none() {
        return report.say(
            subject,
            OFF,
            "Not configured; to use it, set FORGEJO_URL and FORGEJO_ACCESS_TOKEN",
        );
    }
    let reached = forgejo
        .forge()
        .and_then(|forge| Ok(format!("{} answers as version {}", forge.url(), forge.version()?)));
    let (true, Ok(forge)) = (report.check(subject, reached), forgejo.forge()) else { return };
    let has_token = forgejo.has_token();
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

fn check_xwiki(app: &App, report: &mut Report) {
    if !app.wikis.names().iter().any(|name| name == xwiki::NAME) {
        return report.say(
            "XWiki",
            OFF,
            "Not configured; to use it, set XWIKI_URL and the service account's name and password",
        );
    }
    // The first refusal ends the call, which matters since three failed logins lock the account.
    let read = match app.look_at("doctor", xwiki::NAME, |call| call.wiki()?.get("Main.WebHome")) {
        Err(error) if error.kind != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    };
    report.check(
        "XWiki",
        read.map(|()| "It answers and accepts the login; the right to edit shows only at a write"),
    );
}

/// MediaWiki, and the servers that flags or the user's settings name.
fn check_other_servers(app: &App, report: &mut Report) {
    let mut names = Vec::from_iter(app.settings.config.remotes().map(|(name, _)| name.to_string()));
    names.extend(app.wikis.names().into_iter().filter(|name| name == mediawiki::NAME));
    for name in names {
        let home = |call: &Call<'_>| call.wiki()?.get("Home");
        let reached =
            app.wikis.server(&name).and_then(|server| match app.look_at("doctor", &name, home) {
                Err(error)
                    if matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::Unavailable) =>
                {
                    Err(error)
                }
                _ => Ok(format!("It can be read on {}", server.unwrap_or_default())),
            });
        report.check(&format!("Wiki {name}"), reached);
    }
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
        if files.skill.is_some() {
            hooks += parsed(&files.hooks, &|text| {
                super::hooks::count_usual(client, text).map(Value::from)
            })
            .as_u64()
            .unwrap_or(0);
        }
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
    match (client.files(places, Scope::User).skill, hooks >= 3 && has_skill) {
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
