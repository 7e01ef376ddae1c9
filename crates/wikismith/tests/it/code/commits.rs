//! Git's history of a folder wiki.

use serde_json::{Value, json};
use wikismith_testkit::http::Served;
use wikismith_testkit::review::Reviewer;

use super::{OPTIONS, change, commit, commit_in, json_of, project_with, shallow_clone};
use crate::support::{Project, strings, version};

/// `options` has been changed, and renamed to `public/settings`. Returns the first commit too.
fn renamed() -> (Project, String) {
    let project = project_with(&[]);
    let first = project.git("rev-parse HEAD").trim().to_owned();
    change(&project, "docs/options.md", "standard error", "a file");
    commit_in(&project, 2020, "logs");
    std::fs::create_dir(project.root().join("docs/public")).unwrap();
    project.git("mv docs/options.md docs/public/settings.md");
    commit_in(&project, 2021, "rename");
    change(&project, "docs/public/settings.md", "a file", "the journal");
    commit_in(&project, 2022, "journal");
    (project, first)
}

fn messages(reply: &Value) -> Vec<&str> {
    strings(&reply["revisions"], "/message")
}

#[test]
fn commits_are_listed_across_renames_and_can_be_read_compared_and_restored() {
    let ((project, first), page) = (renamed(), "public/settings");
    let mut client = project.serve();
    let history = client.ok("page_history", json!({"page_id": page}));
    assert_eq!(messages(&history), ["journal", "rename", "logs", "start"]);
    assert_eq!(history["revisions"][3]["revision"], first);
    let rest = client.ok("page_history", json!({"page_id": page, "limit": 2, "cursor": "1"}));
    assert_eq!((messages(&rest), &rest["next_cursor"]), (vec!["rename", "logs"], &json!("3")));
    for revision in [&*first, &first[..8], "HEAD~3"] {
        assert_eq!(
            client.ok("get_page", json!({"page_id": page, "revision": revision}))["content"],
            OPTIONS
        );
    }
    client.fails("not_found", "get_page", json!({"page_id": page, "revision": "--all"}));
    let diff = client.ok("get_diff", json!({"page_id": page, "from_revision": first}));
    assert!(
        diff["diff"]
            .as_str()
            .unwrap()
            .contains("-They go to standard error.\n+They go to the journal.")
    );

    let now = version(&mut client, page);
    client.ok("restore_page", json!({"page_id": page, "revision": first, "expected_version": now}));
    assert_eq!(project.text("docs/public/settings.md"), OPTIONS);
    let now = version(&mut client, page);
    client.ok("move_page", json!({"page_id": page, "new_id": "moved", "expected_version": now}));
    let history = client.ok("page_history", json!({"page_id": "moved"}));
    assert!(
        messages(&history)[1].starts_with("Restore")
            && messages(&history).ends_with(&["logs", "start"]),
        "{history}"
    );
}

#[test]
fn a_page_that_only_git_remembers_comes_back_in_its_own_file() {
    let project = project_with(&[("docs/old.mdx", "# Old\n")]);
    project.git("rm -q docs/old.mdx");
    commit_in(&project, 2020, "delete");
    assert_eq!(messages(&json_of(&project, &["history", "old"])), ["delete", "start"]);
    assert_eq!(json_of(&project, &["restore", "old", "HEAD"])["kind"], "not_found");
    assert_eq!(project.run(&["restore", "old", "HEAD~1"]).code, 0);
    assert_eq!(project.text("docs/old.mdx"), "# Old\n");
}

#[test]
fn a_restored_commit_has_the_line_ends_of_a_checkout() {
    let project = project_with(&[(".gitattributes", "*.md text eol=crlf\n")]);
    project.put("docs/options.md", "# Other\r\n");
    assert_eq!(project.run(&["restore", "options", "HEAD"]).code, 0);
    assert_eq!(project.text("docs/options.md"), OPTIONS.replace('\n', "\r\n"));
}

#[test]
fn the_walk_stops_at_a_hidden_path_and_http_needs_a_flag() {
    let (project, first) = renamed();
    let (history, old) = (
        json!({"page_id": "public/settings"}),
        json!({"page_id": "public/settings", "revision": first}),
    );
    let mut scoped = project.serve_with(&["--only-pages", "docs:public/*"]);
    assert_eq!(
        messages(&scoped.ok("page_history", history.clone())),
        ["journal", "A change to these pages"]
    );
    scoped.fails("not_found", "get_page", old.clone());
    scoped.fails("forbidden", "page_history", json!({"page_id": "guide"}));

    let served = Served::start(project.command().arg("serve"));
    assert_eq!(
        messages(&served.ok("page_history", history.clone())),
        ["Written outside Wikismith"]
    );
    assert!(served.call_as(wikismith_testkit::http::TOKEN, "get_page", old.clone()).is_err());
    let reviewed = |flags: &[&str]| {
        let served = Served::start(
            project.command().env("MCP_REVIEW_TOKEN", "for-a-person").arg("serve").args(flags),
        );
        let view = format!("compare?id=public/settings&from={first}&to=HEAD");
        let reviewer = Reviewer::new(served.url.trim_end_matches("/mcp"), "for-a-person");
        reviewer.get(&view).send().unwrap().text().unwrap()
    };
    assert!(
        reviewed(&["--git-history"]).contains("standard") && !reviewed(&[]).contains("standard")
    );
    let served = Served::start(project.command().args(["serve", "--git-history"]));
    assert_eq!(messages(&served.ok("page_history", history)).len(), 4);
    assert_eq!(served.ok("get_page", old)["content"], OPTIONS);
}

#[test]
fn an_unchanged_file_is_as_old_as_its_commit_and_a_shallow_clone_says_what_it_lacks() {
    let (project, _) = renamed();
    for (page, year) in [("guide", 2023), ("a", 2024), ("b", 2019)] {
        project.put(&format!("docs/{page}.md"), "# Page\n");
        commit_in(&project, year, page);
    }
    let listed = |project: &Project, flags: &[&str]| {
        json_of(project, &[&["list", "--sort", "updated"], flags].concat())
    };
    assert_eq!(
        strings(&listed(&project, &[])["pages"], "/page_id"),
        ["a", "guide", "public/settings", "b"]
    );
    change(&project, "docs/b.md", "Page", "Newer");
    assert_eq!(
        strings(&listed(&project, &["--updated-since", "2023-06-01"])["pages"], "/page_id"),
        ["b", "a"]
    );

    let clone = shallow_clone(&project);
    for reply in [listed(&clone, &[]), json_of(&clone, &["history", "guide"])] {
        assert!(reply["notice"].as_str().unwrap().contains("shallow"), "{reply}");
    }
}

#[test]
fn a_merge_is_listed_and_any_commit_names_the_page_and_not_its_old_names_heir() {
    let project = project_with(&[]);
    project.git("checkout -qb side");
    change(&project, "docs/options.md", "standard error", "a file");
    commit_in(&project, 2020, "side");
    project.git("checkout -q main");
    change(&project, "docs/options.md", "a client", "the client");
    commit_in(&project, 2021, "main");
    project.git("merge -q side -m merge");
    let merged = project.text("docs/options.md");
    assert_eq!(messages(&json_of(&project, &["history", "options"]))[0], "merge");
    project.git("mv docs/options.md docs/settings.md");
    commit(&project, "rename");
    project.put("docs/options.md", "# Another page\n");
    commit(&project, "heir");
    for revision in ["HEAD", "HEAD~1", "HEAD~2"] {
        assert_eq!(
            json_of(&project, &["read", "settings", "--revision", revision])["content"],
            merged,
            "{revision}"
        );
    }
}

#[test]
fn a_partial_clone_lists_what_it_can_and_fetches_nothing() {
    let project = project_with(&[]);
    project.git("config uploadpack.allowFilter true");
    change(&project, "docs/options.md", "standard error", "a file");
    project.git("mv docs/options.md docs/settings.md");
    commit(&project, "rename");
    let clone = Project::new();
    std::fs::remove_dir(clone.root().join(".git")).unwrap();
    clone.git(&format!("clone -q --filter=blob:none file://{} .", project.root().display()));
    let (before, reply) = (clone.files(), json_of(&clone, &["history", "settings"]));
    assert!(
        messages(&reply) == ["rename"]
            && reply["notice"].as_str().unwrap().contains("may be missing"),
        "{reply}"
    );
    assert!(clone.files() == before);
}
