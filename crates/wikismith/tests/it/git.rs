//! Any git remote: on bare repositories, and on the real Gitea.

mod azure;
mod branches;
mod filters;
mod history;
mod hosts;
mod links;
#[cfg(unix)]
mod logins;
mod self_hosted;
mod subpages;

use std::process::Command;

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::mcp::Client;

pub use self::hosts::subject;
use crate::forgejo::{append, assert_says, race_on_one_page};
use crate::support::{Project, files_in, run, strings};

const HOME: &str = "# Home\n\n## One\n\nfirst\n";

/// A user whose own settings file names one git wiki, `team`.
pub struct User(pub Project);

impl User {
    /// `more` is further lines of the wiki's entry.
    pub fn of(url: impl std::fmt::Display, more: &str) -> Self {
        let user = Self(Project::new());
        user.write("wikis.toml", &format!("default = 'team'\n[wikis.team]\ngit = '{url}'\n{more}"));
        user
    }

    pub fn on(bare: &Bare, more: &str) -> Self {
        Self::of(bare.path().display(), more)
    }

    /// Writes a file in the user's home.
    fn write(&self, name: &str, text: &str) -> std::path::PathBuf {
        let path = self.0.home().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    pub fn command(&self) -> Command {
        let mut command = self.0.command();
        command.env("WIKISMITH_CONFIG", self.0.home().join("wikis.toml"));
        command.env("XDG_CACHE_HOME", self.0.home().join("cache"));
        command
    }

    pub fn serve(&self) -> Client {
        Client::start(self.command().arg("serve"))
    }
}

fn move_page(client: &mut Client, page: &str, mut to: Value) -> Value {
    to["page_id"] = page.into();
    to["expected_version"] = client.ok("get_page", json!({"page_id": page}))["version"].take();
    client.ok("move_page", to)
}

fn errors(client: &mut Client) -> Vec<String> {
    let report = client.ok("lint_pages", json!({"severity": "error"}));
    strings(&report["issues"], "/target").into_iter().map(str::to_owned).collect()
}

/// The targets of the links that find no page, file or anchor.
fn broken(client: &mut Client) -> Vec<String> {
    let report = client.ok("lint_pages", json!({}));
    let issues = report["issues"].as_array().unwrap().iter();
    let broken = issues.filter(|issue| issue["type"].as_str().unwrap().starts_with("broken"));
    broken.map(|issue| issue["target"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn eight_writers_lose_nothing() {
    let sections: String = (0..8).map(|writer| format!("## W{writer}\n\nstart\n\n")).collect();
    let bare = Bare::with(&[("docs/Shared.md", &sections)]);
    let users: Vec<_> = (0..8).map(|_| User::on(&bare, "path = 'docs'")).collect();
    race_on_one_page(8, 10, |writer| users[writer].serve(), || bare.text("docs/Shared.md"));
}

#[test]
fn the_flag_names_a_wiki_and_its_first_page_goes_to_the_branch_that_head_names() {
    let (bare, project) = (Bare::empty(), Project::new());
    let url = bare.path().display().to_string();
    let trial = project.run(&["--git", &url, "--folder", ".", "doctor", "--try-writing"]);
    assert!(trial.code == 0 && trial.stdout.contains("Wiki team"), "{trial:?}");
    assert_eq!(bare.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/trunk\n");
    let listed = project.run(&["--git", &format!("x={url}"), "wikis", "--json"]);
    assert!(listed.stdout.contains(r#""name":"x","kind":"git""#), "{listed:?}");
    assert!(trial.stdout.contains("by the rules for plain"), "{trial:?}");
}

#[test]
fn a_docs_folder_has_its_flavour_and_is_fetched_without_the_other_files() {
    let bare = Bare::with(&[
        ("mkdocs.yml", "site_name: x\nnav:\n  - Home: index.md\n  - guides/old.md\n"),
        ("docs/index.md", "# Start\n\n[old](guides/old.md) ![picture](logo.png)\n"),
        ("docs/guides/old.md", "# Old\n\nearlier\n"),
        ("docs/logo.png", "picture"),
        ("src/big.c", "// docs/guides/old.md"),
        ("README.md", "# No page\n"),
    ]);
    bare.commit(&[("docs/guides/old.md", "# Old\n\ntext\n")]);
    let user = User::on(&bare, "path = './docs/'");
    let mut client = user.serve();
    assert_eq!(strings(&client.ok("list_pages", json!({}))["pages"], "/title"), ["Old", "Start"]);
    assert_eq!(errors(&mut client), [""; 0]);
    let mirrors = user.0.home().join("cache/wikismith/git-v1");
    let mirror = std::fs::read_dir(mirrors).unwrap().next().unwrap().unwrap().path().join("git");
    let has = |path: &str| {
        let mut list = user.0.program("git");
        list.arg("--git-dir").arg(&mirror);
        let objects = run(list.args(["cat-file", "--batch-all-objects", "--batch-check"]), b"");
        objects.stdout.contains(bare.git(&["rev-parse", &format!("HEAD:{path}")]).trim())
    };
    assert!(has("docs/index.md") && !has("src/big.c"));
    let moved = move_page(&mut client, "guides/old", json!({"new_id": "new"}));
    assert_eq!(strings(&moved["unrepaired"], "/file"), ["src/big.c"]);
    assert!(bare.text("docs/index.md").contains("[old](new.md)"));
    assert!(bare.text("mkdocs.yml").ends_with("  - new.md\n"));
    let history = client.ok("page_history", json!({"page_id": "new"}));
    let first = json!({"page_id": "new", "revision": history["revisions"][2]["revision"]});
    assert_eq!(client.ok("get_page", first)["content"], "# Old\n\nearlier\n");

    assert!(has("docs/new.md") && !has("docs/logo.png"));
}

#[test]
fn a_missing_repository_branch_or_folder_is_named() {
    let bare = Bare::with(&[("Home.md", HOME)]);
    for (user, cause) in [
        (User::of(bare.path().join("none").display(), ""), "is no repository"),
        (User::on(&bare, "branch = 'other'"), "no branch \"other\""),
        (User::on(&bare, "path = 'docs'"), "no folder \"docs\""),
    ] {
        assert_says(&user.serve().fails("not_found", "list_pages", json!({}))["error"], cause);
    }
    bare.git(&["branch", "other"]);
    append(&mut User::on(&bare, "branch = 'other'").serve(), "Home", "one", "added").unwrap();
    assert!(bare.text("Home.md") == HOME && bare.git(&["show", "other:Home.md"]).contains("added"));
}

#[test]
fn an_address_that_names_a_program_and_a_projects_remote_run_and_reach_nothing() {
    let (project, bare) = (Project::new(), Bare::with(&[("Home.md", HOME)]));
    std::fs::write(project.home().join(".gitconfig"), "[protocol]\nallow = always\n").unwrap();
    for url in ["ext::touch ran", "--upload-pack=touch ran", "x=-oProxyCommand=touch ran"] {
        let output = project.run(&[&format!("--git={url}"), "list"]);
        assert!(output.code != 0 && output.stderr.contains("The git address"), "{output:?}");
    }
    let entry = format!("default = 'x'\n[wikis.x]\ngit = '{}'\n", bare.path().display());
    std::fs::write(project.root().join("wikismith.toml"), entry).unwrap();
    let output = project.run(&["list", "--wiki", "x"]);
    assert!(output.code != 0 && output.stderr.contains("There is no wiki"), "{output:?}");
    assert_eq!((project.files().len(), files_in(&project.home()).len()), (1, 1));
}

#[test]
fn the_users_file_names_servers_of_every_kind_and_secrets_only_by_variable() {
    let Some(site) = crate::mediawiki::Site::new() else { return };
    let xwiki = wikismith_testkit::xwiki::XWiki::start();
    xwiki.wiki().save("Main.Home", "text");
    let entries = format!(
        "[wikis.m]\nmediawiki = '{}'\nuser = 'Admin@test'\npassword_env = 'M'\n\
         [wikis.x]\nxwiki = '{}'\nuser = 'Service'\npassword_env = 'X'\n",
        site.wiki.url(),
        xwiki.url()
    );
    let user = User::of("none", &entries);
    let secrets =
        [("M", wikismith_testkit::mediawiki::PASSWORD), ("X", wikismith_testkit::xwiki::PASSWORD)];
    let mut client = Client::start(user.command().envs(secrets).arg("serve"));
    for wiki in ["m", "x"] {
        assert_eq!(client.ok("list_pages", json!({"wiki": wiki}))["total_count"], 1);
        let failure = user.serve().fails("unauthorized", "list_pages", json!({"wiki": wiki}));
        assert_says(&failure["error"], "is not set");
    }
    let refused = run(User::of("none", "token_env = 'ghp_hunter2'").command().arg("list"), b"");
    assert!(
        refused.stderr.contains("wikis.toml:4") && !refused.stderr.contains("hunter2"),
        "{refused:?}"
    );
}

#[test]
fn a_page_in_a_folder_of_a_github_wiki_comes_back_to_that_folder() {
    let bare = Bare::with(&[("Home.md", HOME), ("guides/Setup.markdown", "text\n")]);
    let (user, before) = (User::on(&bare, "host = 'github'"), bare.git(&["ls-tree", "-r", "HEAD"]));
    let mut client = user.serve();
    let version = crate::support::version(&mut client, "Setup");
    for (tool, request) in [
        ("delete_page", json!({"page_id": "Setup", "expected_version": version})),
        (
            "move_page",
            json!({"page_id": "Setup", "new_title": "Install", "expected_version": version}),
        ),
    ] {
        let done = client.ok(tool, request);
        client.ok("undo_changes", json!({"changes": [done["change"]]}));
        assert_eq!(bare.git(&["ls-tree", "-r", "HEAD"]), before, "{tool}");
    }
}
