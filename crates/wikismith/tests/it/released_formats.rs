//! What each release stored and offered must keep working. These fixtures never change.

use serde_json::{Value, json};

use crate::support::{Project, files_in, source, strings};

fn fixture(path: &str) -> std::path::PathBuf {
    source("crates/wikismith/tests/fixtures").join(path)
}

#[test]
fn a_stored_wiki_opens_whole_with_its_history() {
    let project = Project::new();
    // Under its real name, the state's own .gitignore would keep it out of the repository.
    for (path, bytes) in files_in(&fixture("0.1.0/wiki")) {
        project.write(&path.to_str().unwrap().replace("dot-", "."), bytes);
    }
    let mut client = project.serve();
    assert_eq!(
        strings(&client.ok("list_pages", json!({}))["pages"], "/page_id"),
        ["by-hand", "ops/rollout", "認証"]
    );
    assert_eq!(
        strings(&client.ok("search_pages", json!({"query": "443"}))["results"], "/section"),
        ["ports"]
    );
    assert_eq!(client.ok("wiki_read", json!({"page": "Rollout"}))["backlinks"], json!(["認証.md"]));

    let history = client.ok("page_history", json!({"page_id": "Rollout"}))["revisions"].take();
    assert_eq!(
        strings(&history, "/message"),
        ["Move deploy to ops/rollout", "Use TLS", "Created new page \"Deploy\""]
    );
    let first = client.ok(
        "get_page",
        json!({"page_id": "Rollout", "revision": history[2]["revision"], "section": "ports"}),
    );
    assert_eq!(first["content"], "Port 80.");

    assert_eq!(
        strings(&client.ok("list_pages", json!({"deleted": true}))["pages"], "/page_id"),
        ["scratch"]
    );
    let revision =
        client.ok("page_history", json!({"page_id": "scratch"}))["revisions"][1]["revision"].take();
    client.ok("restore_page", json!({"page_id": "scratch", "revision": revision}));
    assert!(project.read("scratch.md").ends_with("Soon gone.\n"));
}

#[test]
fn every_call_that_was_valid_still_is() {
    calls_are_still_valid("0.1.0/tools.json", 24);
    calls_are_still_valid("0.2.0/tools.json", 34);
}

fn calls_are_still_valid(tools: &str, count: usize) {
    let project = Project::new();
    let now = wikismith_testkit::mcp::Client::start(
        project
            .command()
            .args(["serve", "--toolsets", "local,pages,files,forgejo"])
            .env("FORGEJO_URL", "http://127.0.0.1:9"),
    )
    .tools();
    let frozen: Vec<Value> =
        serde_json::from_slice(&std::fs::read(fixture(tools)).unwrap()).unwrap();
    let within = |some: &Value, all: &Value| {
        some.as_array()
            .into_iter()
            .flatten()
            .all(|item| all.as_array().is_some_and(|all| all.contains(item)))
    };
    assert_eq!(frozen.len(), count);
    for old in frozen {
        let new = now
            .iter()
            .find(|tool| tool["name"] == old["name"])
            .unwrap_or_else(|| panic!("{} is gone", old["name"]));
        assert!(
            within(&new["inputSchema"]["required"], &old["inputSchema"]["required"]),
            "{} requires more",
            old["name"]
        );
        assert_eq!(new["annotations"]["readOnlyHint"], old["annotations"]["readOnlyHint"]);
        for (name, was) in old["inputSchema"]["properties"].as_object().unwrap() {
            let is = &new["inputSchema"]["properties"][name];
            assert!(
                is["type"] == was["type"]
                    && (is["enum"].is_null()
                        || was["enum"].is_array() && within(&was["enum"], &is["enum"])),
                "{}: {name}",
                old["name"]
            );
        }
    }
}

/// The project and the state that 0.2.0 left.
fn of_the_second_release() -> Project {
    let project = Project::new();
    let (root, state) = (project.root(), project.home().join(".local/state/wikismith"));
    let key = |path: &std::path::Path| wikismith_wiki::digest(path.as_os_str().as_encoded_bytes());
    let places = [
        ("project", root.clone()),
        ("folder-state", state.join(format!("folders/docs-{}", key(&root.join("docs"))))),
        ("proposals", state.join("proposals").join(key(&root))),
    ];
    for (name, place) in places {
        for (path, bytes) in files_in(&fixture("0.2.0").join(name)) {
            // The state names its project by its path, for which the fixture has a stand-in.
            let bytes = String::from_utf8(bytes).map_or_else(
                |binary| binary.into_bytes(),
                |text| text.replace("/PROJECT", root.to_str().unwrap()).into_bytes(),
            );
            project.put(
                place.join(path.to_str().unwrap().replace("dot-", ".")).to_str().unwrap(),
                bytes,
            );
        }
    }
    project
}

#[test]
fn a_config_history_journal_and_proposal_of_the_second_release_open_whole() {
    let project = of_the_second_release();
    let mut client = project.serve();
    let changes = client.ok("list_changes", json!({}))["changes"].take();
    assert_eq!(
        strings(&changes, "/message"),
        ["Interrupted", "Move deploy to ops/deploy", "Use TLS"]
    );
    // This history lacks the old text of `a`, so that page cannot be rolled back.
    assert_eq!([&changes[0]["partial"], &changes[0]["pages"]], [&json!(true), &json!(["a"])]);
    assert_eq!([project.text("docs/a.md"), project.text("docs/b.md")], ["new", "old"]);
    assert!(!project.root().join("docs/.wikismith-change").exists());
    let first = client
        .ok("get_page", json!({"page_id": "ops/deploy", "revision": "1", "section": "ports"}));
    assert_eq!(first["content"], "Port 80.");

    let proposals = client.ok("list_changes", json!({"proposals": true}))["changes"].take();
    assert_eq!(project.run(&["approve", proposals[0]["proposal"].as_str().unwrap()]).code, 0);
    client.ok("undo_changes", json!({"changes": [changes[2]["change"]]}));
    assert_eq!(
        project.text("docs/ops/deploy.md"),
        "# Deploy\n\n## Ports\n\nPort 80.\n\n## Owner\n\nThe night shift.\n"
    );
}

/// It has no request that could be run again, and merging its lines could misplace a person's text.
#[test]
fn a_proposal_of_the_second_release_is_stale_once_its_page_has_changed() {
    let project = of_the_second_release();
    let proposals =
        project.serve().ok("list_changes", json!({"proposals": true}))["changes"].take();
    let edited = project.text("docs/ops/deploy.md") + "\nA person's words.\n";
    project.put("docs/ops/deploy.md", &edited);
    assert_eq!(project.run(&["approve", proposals[0]["proposal"].as_str().unwrap()]).code, 1);
    assert!(project.run(&["proposals", "--all"]).stdout.contains("stale"));
    assert_eq!(project.text("docs/ops/deploy.md"), edited);
}
