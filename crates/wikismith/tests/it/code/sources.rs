//! Pages that know when their `sources` have changed.

use serde_json::{Value, json};

use super::{change, commit, commit_in, json_of, project_with, rename_option, shallow_clone};
use crate::support::{Project, run};

const SOURCES: [&str; 7] = [
    "src/client.py#L2",
    "./src/old.py",
    "src/same.py",
    "https://example.org/a.py",
    "session-12",
    "../x.py",
    ".env",
];

fn remember(project: &Project) {
    ["src/old.py", "src/same.py", ".env"].iter().for_each(|file| project.put(file, "pass\n"));
    let page = json!({"title": "Retries", "content": "It tries three times.", "tags": [], "category": "architecture", "sources": SOURCES});
    project.serve().ok("wiki_ingest", page);
}

fn change_the_sources(project: &Project) {
    rename_option(project);
    change(project, ".env", "pass", "secret");
    std::fs::remove_file(project.root().join("src/old.py")).unwrap();
}

fn stale(project: &Project) -> Value {
    project.serve().ok("wiki_read", json!({"page": "Retries"}))["stale_sources"].take()
}

fn both() -> Value {
    json!([{"file": "src/client.py", "change": "changed"}, {"file": "src/old.py", "change": "removed"}])
}

fn start_hook(project: &Project) -> String {
    run(project.command().args(["hook", "session-start"]), b"{}").stdout
}

#[test]
fn reading_finding_and_linting_all_say_so_until_the_page_changes() {
    for has_git in [true, false] {
        let project = project_with(&[]);
        if !has_git {
            std::fs::remove_dir_all(project.root().join(".git")).unwrap();
        }
        remember(&project);
        assert_eq!(stale(&project), Value::Null);
        change_the_sources(&project);
        let (mut client, words) =
            (project.serve(), "src/client.py has changed, and src/old.py is gone");
        assert_eq!(stale(&project), both());
        assert!(
            client.ok("get_page", json!({"wiki": "local", "page_id": "retries"}))["notice"]
                .as_str()
                .unwrap()
                .contains(words)
        );
        assert_eq!(
            client.ok("wiki_query", json!({"query": "tries"}))["results"][0]["stale_sources"],
            both()
        );
        assert_eq!(
            client.ok("search_pages", json!({"wiki": "local", "query": "tries"}))["results"][0]["stale_sources"],
            both()
        );
        let finding = client.ok("wiki_lint", json!({}))["issues"][0].take();
        assert!(
            finding["type"] == "stale-source"
                && finding["message"].as_str().unwrap().ends_with(words),
            "{finding}"
        );
        assert!(start_hook(&project).contains(words));

        std::thread::sleep(std::time::Duration::from_millis(20));
        client.ok("wiki_ingest", json!({"title": "Retries", "content": "It now tries once.", "tags": [], "category": "architecture"}));
        assert_eq!(stale(&project), Value::Null);
        let context = start_hook(&project);
        assert!(
            context.contains("It now tries once.") && !context.contains("three times"),
            "{context}"
        );
    }
}

#[test]
fn commits_decide_where_the_files_times_cannot() {
    let project = project_with(&[]);
    remember(&project);
    commit_in(&project, 2020, "page");
    change(&project, "src/same.py", "pass", "pass");
    assert_eq!(stale(&project), Value::Null);
    change_the_sources(&project);
    commit(&project, "code");
    change(&project, ".rcs/wiki/retries.md", "three", "three");
    assert_eq!(stale(&project), both());

    let clone = shallow_clone(&project);
    let reply = json_of(&clone, &["--wiki", "local", "read", "retries"]);
    assert!(
        reply["stale_sources"].is_null() && reply["notice"].as_str().unwrap().contains("shallow"),
        "{reply}"
    );
    clone.git("fetch -q --unshallow");
    assert_eq!(stale(&clone), both());
}

#[test]
fn committing_the_code_that_a_page_was_written_about_does_not_age_it() {
    let project = project_with(&[(".gitignore", ".rcs/\n")]);
    rename_option(&project);
    remember(&project);
    commit(&project, "code");
    assert_eq!(stale(&project), Value::Null);
}

#[test]
fn a_folder_changes_with_its_visible_files() {
    let page = "---\nsources: [deploy/]\n---\n# Ship\n";
    let project =
        project_with(&[("docs/ship.md", page), ("deploy/up.sh", "up\n"), ("deploy/.env", "a\n")]);
    let stale = || json_of(&project, &["read", "ship"])["stale_sources"].take();
    change(&project, "deploy/.env", "a", "b");
    commit(&project, "hidden");
    assert_eq!(stale(), Value::Null);
    project.put("deploy/down.sh", "down\n");
    assert_eq!(stale(), json!([{"file": "deploy", "change": "changed"}]));
}
