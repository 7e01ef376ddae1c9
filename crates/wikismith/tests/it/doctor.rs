//! `doctor --try-writing`, on each kind of wiki.

use std::process::Command;

use serde_json::Value;
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::xwiki::{Call, Trap, XWiki};

use crate::support::{Project, run};

const STEPS: [&str; 7] = ["create", "list", "search", "edit", "conflict", "restore", "delete"];

/// The first line's text, and the steps that were made with those that went wrong marked `!`.
fn try_writing(command: &mut Command, arguments: &[&str]) -> (String, Vec<String>) {
    let output = run(command.args(["doctor", "--try-writing", "--json"]).args(arguments), b"");
    println!("{output:?}");
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let lines = report["lines"].as_array().unwrap();
    let text = |line: &Value| line["text"].as_str().unwrap().to_owned();
    let step = |line: &Value| {
        let mark = if line["status"] == "ok" { "" } else { "!" };
        format!("{mark}{}", text(line).split(':').next().unwrap())
    };
    assert_eq!(output.code == 0, lines.iter().all(|line| line["status"] == "ok"));
    (text(&lines[0]), lines[1..].iter().map(step).collect())
}

#[test]
fn on_the_local_wiki_it_leaves_no_page() {
    let project = Project::new();
    for arguments in [&[][..], &["--space", "drafts"]] {
        assert_eq!(try_writing(&mut project.command(), arguments).1, STEPS);
    }
    let listed = run(project.command().args(["list", "--json"]), b"");
    assert_eq!(serde_json::from_str::<Value>(&listed.stdout).unwrap()["total_count"], 0);
}

#[test]
fn on_gitea_it_names_the_version_and_leaves_no_page() {
    let Some(gitea) = Gitea::shared() else { return };
    let (project, repo) = (Project::new(), gitea.repo());
    let mut command = project.command();
    command.envs(gitea.env()).env("XDG_CACHE_HOME", project.home());
    let (server, steps) = try_writing(&mut command, &["--wiki", &repo.wiki()]);
    let version = gitea.api("GET", "version", &Value::Null)["version"].take();
    assert!(server.ends_with(version.as_str().unwrap()), "{server}");
    assert_eq!((steps, repo.files()), (STEPS.map(String::from).into(), Vec::new()));
}

#[test]
fn on_xwiki_it_waits_for_the_index_and_cleans_up_after_a_failure() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let attempt = || try_writing(project.command().envs(xwiki.env()), &["--space", "Sandbox"]);
    xwiki.wiki().lagging_queries = 8;
    let (server, steps) = attempt();
    assert_eq!((&*server, steps), ("It is on XWiki 17.10.15", STEPS.map(String::from).into()));

    xwiki.trap_when(Call::Edit, |wiki| !wiki.pages.is_empty(), Trap::Page(403));
    assert_eq!(attempt().1, ["create", "list", "search", "!edit", "delete"]);
    xwiki.trap_when(
        Call::Edit,
        |wiki| !wiki.pages.is_empty(),
        Trap::after(|wiki| {
            let page = wiki.pages.values_mut().next().unwrap().last_mut().unwrap();
            page.content = page.content.replace('語', "?");
        }),
    );
    assert_eq!(attempt().1, ["create", "list", "search", "!edit", "delete"]);
    assert!(xwiki.wiki().pages.is_empty());

    xwiki.trap(Call::Delete, Trap::Page(403));
    assert_eq!(attempt().1.last().unwrap(), "!delete");
}
