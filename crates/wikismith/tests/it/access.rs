//! `--read-only`, `--only-pages` and `--audit-log`.

use serde_json::{Value, json};

use crate::support::{Project, run, strings};

// https://github.com/ProfessionalWiki/MediaWiki-MCP-Server/issues/411
#[test]
fn read_only_hides_and_refuses_every_write_tool() {
    let project = Project::with(&[("a.md", "text")]);
    let (all, mut client) = (project.serve().tools(), project.serve_with(&["--read-only"]));
    let (reads, writes): (Vec<Value>, Vec<Value>) =
        all.into_iter().partition(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!((client.tools(), writes.len()), (reads, 11));
    for tool in writes {
        let required = strings(&tool["inputSchema"]["required"], "")
            .into_iter()
            .map(|name| (name.to_owned(), json!("a")));
        client.fails(
            "forbidden",
            tool["name"].as_str().unwrap(),
            Value::Object(required.collect()),
        );
    }
    client.ok("wiki_query", json!({"query": "text"}));
    drop(client);
    assert_eq!(
        [&["delete", "a"][..], &["refresh"]]
            .map(|command| project.run(&[command, &["--read-only"]].concat()).code),
        [1, 1]
    );
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn a_page_outside_only_pages_shows_nowhere() {
    let project = Project::with(&[
        ("open/plan.md", "# Team Plan\n\nokapi\n"),
        ("hidden-1.md", "# Team Plan\n\nokapi [[open/plan]] [[nowhere]] hidden\n"),
        ("hidden-2.md", "# Team Plans\n\nhidden"),
        ("hidden-3.md", "hidden"),
    ]);
    project.serve().ok("wiki_delete", json!({"page": "hidden-3"}));
    let mut client = project.serve_with(&["--only-pages", "local:open/*"]);
    let version = client.ok("get_page", json!({"page_id": "Team Plan"}))["version"].take();
    for (is_ok, tool, arguments) in [
        (true, "wiki_list", json!({})),
        (true, "list_pages", json!({})),
        (true, "list_pages", json!({"deleted": true})),
        (true, "wiki_query", json!({"query": "okapi"})),
        (true, "wiki_read", json!({"page": "open/plan"})),
        (true, "wiki_lint", json!({})),
        (
            true,
            "create_page",
            json!({"title": "Team Planning Two", "content": "x", "space": "open"}),
        ),
        (false, "wiki_read", json!({"page": "Team Plans"})),
        (false, "wiki_read", json!({"page": "hidden-1"})),
        (false, "page_history", json!({"page_id": "hidden-3"})),
        (false, "wiki_add", json!({"title": "Team Plans", "content": "x"})),
        (false, "wiki_ingest", json!({"title": "Team Plans", "content": "x"})),
        (
            false,
            "move_page",
            json!({"page_id": "open/plan", "new_title": "Moved", "expected_version": version}),
        ),
        (true, "wiki_delete", json!({"page": "open/plan"})),
    ] {
        let result = client.call(tool, arguments);
        assert_eq!(result.is_ok(), is_ok, "{tool}: {result:?}");
        assert!(is_ok || result.as_ref().unwrap_err()["kind"] == "forbidden", "{tool}: {result:?}");
        assert!(!format!("{result:?}").contains("hidden"), "{tool}: {result:?}");
    }
}

#[test]
fn the_audit_log_has_every_attempt_and_no_text() {
    let project = Project::new();
    let mut client = project.serve_with(&["--audit-log", "audit.jsonl"]);
    let version =
        client.ok("wiki_add", json!({"title": "A", "content": "private"}))["version"].take();
    client.ok("wiki_read", json!({"page": "a"}));
    let edit = json!({"page_id": "A", "section": "a", "new_text": "private too", "message": "private", "expected_version": version});
    let edited = client.ok("apply_edit", edit.clone());
    client.fails("version_conflict", "apply_edit", edit);
    project.run(&["delete", "a", "--audit-log", "audit.jsonl"]);
    let log = std::fs::read_to_string(project.root().join("audit.jsonl")).unwrap();
    let lines: Value = log.lines().map(|line| line.parse::<Value>().unwrap()).collect();
    assert_eq!(strings(&lines, "/outcome"), ["ok", "ok", "version_conflict", "ok"]);
    assert_eq!(strings(&lines, "/who")[2..], ["stdio:tester", "cli:tester"]);
    let second = ["tool", "page", "expected_version", "version"].map(|key| lines[1][key].clone());
    assert_eq!(second, [json!("apply_edit"), json!("a"), version, edited["version"].clone()]);
    assert!(!log.contains("private") && lines[0]["when"].is_string());
}

#[test]
fn the_hooks_and_refresh_are_audited() {
    let project = Project::with(&[("a.md", "text")]);
    let event =
        json!({"cwd": project.root(), "session_id": "018bcfe5-6800-7000-8000-000000000000"})
            .to_string();
    project.run(&["edit", "a", "-s", "(top)", "new"]);
    project.run(&["refresh", "--audit-log", "audit"]);
    let has_ended = (0..20).any(|_| {
        run(
            project.command().args(["hook", "session-end", "--audit-log", "audit"]),
            event.as_bytes(),
        );
        project.text("audit").contains("hook session-end")
    });
    assert!(has_ended && project.text("audit").contains("\"refresh\""));
    assert!(project.run(&["grep", "Edit the section"]).stdout.contains("`1-"));
}

#[test]
fn a_page_of_another_wiki_is_out_of_reach_by_its_path_too() {
    let pay = "# Pay\n\nsecret, see [a](../docs/a.md)\n";
    let project = Project::new();
    for (file, text) in [
        ("docs/a.md", "[pay](../hr/pay.md) ![chart](../hr/chart.png) ![logo](../logo.png)\n"),
        ("hr/pay.md", pay),
        ("hr/chart.png", "png"),
        ("logo.png", "png"),
    ] {
        project.put(file, text);
    }
    let mut client = project.serve_with(&[
        "--folder",
        "docs",
        "--folder",
        "hr",
        "--only-pages",
        "docs:*",
        "--toolsets",
        "pages,files",
    ]);
    assert_eq!(
        strings(&client.ok("list_attachments", json!({"page_id": "a"}))["attachments"], "/name"),
        ["logo.png"]
    );
    for name in ["pay.md", "../hr/pay.md", "chart.png"] {
        client.fails("not_found", "get_attachment", json!({"page_id": "a", "name": name}));
    }
    client.fails("forbidden", "import_page", json!({"file": "hr/pay.md"}));
    let to = json!({"page_id": "a", "new_id": "b", "expected_version": crate::support::version(&mut client, "a")});
    let refusal = client.fails("forbidden", "move_page", to);
    assert!(!refusal.to_string().contains("pay") && project.text("hr/pay.md") == pay, "{refusal}");
}

#[test]
fn a_pages_history_names_no_hidden_page() {
    let project = Project::with_docs(&[
        ("docs/secret.md", "text\n"),
        ("docs/layoffs.md", "text\n"),
        ("docs/pub/a.md", "[x](../layoffs.md)\n"),
    ]);
    project.run(&["move", "secret", "--to", "pub/b"]);
    project.run(&["move", "layoffs", "--to", "plans"]);
    let mut client = project.serve_with(&["--only-pages", "docs:pub/*"]);
    for page in ["pub/a", "pub/b"] {
        let history = client.ok("page_history", json!({"page_id": page}));
        assert_eq!(history["revisions"].as_array().unwrap().len(), 2);
        assert!(
            ["secret", "layoffs", "plans"].iter().all(|name| !history.to_string().contains(name)),
            "{history}"
        );
    }
}

#[test]
fn no_warning_tells_which_headings_a_hidden_page_has() {
    let project =
        Project::with_docs(&[("docs/secret.md", "## Layoffs\n"), ("docs/pub/a.md", "text\n")]);
    let mut client = project.serve_with(&["--only-pages", "docs:pub/*"]);
    let content = "[1](../secret.md#layoffs) [2](../secret.md#raises) [3](a.md#none)";
    let created =
        client.ok("create_page", json!({"title": "B", "space": "pub", "content": content}));
    assert_eq!(strings(&created["link_warnings"], "/target"), ["a.md#none"]);
    let linted = client.ok("lint_pages", json!({"type": "broken-anchor"}));
    assert_eq!(strings(&linted["issues"], "/target"), ["a.md#none"]);
}
