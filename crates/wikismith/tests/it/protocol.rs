//! The server as clients meet it: both eras, the schemas and the tool list.

use std::fs;

use serde_json::{Value, json};
use wikismith_testkit::mcp::{Client, Era};

use crate::support::{BINARY, Piped, Project, python, run, source};

#[test]
fn the_official_client_does_the_whole_round_in_both_eras() {
    let Some(python) = python() else { return };
    for (mode, version) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
        let project = Project::new();
        let script = source("crates/wikismith/tests/official_client.py");
        let output = run(
            project.program(&python).arg(script).arg(BINARY).arg(project.root()).arg(mode),
            b"",
        );
        assert_eq!((output.code, output.stdout.trim()), (0, version), "{}", output.stderr);
    }
}

#[test]
fn the_instructions_name_the_wikis_and_nothing_is_created() {
    let project = Project::new();
    for era in [Era::Older, Era::Current] {
        let mut client = Client::start_in(era, project.command().arg("serve"));
        assert!(client.info["instructions"].as_str().unwrap().contains("The default is local"));
        assert_eq!(client.ok("wiki_list", json!({})), json!({"pages": [], "index": null}));
    }
    assert!(!project.root().join(".rcs").exists());
}

#[test]
fn the_seven_local_tools_fit_in_8_kb() {
    let tools = Project::new().serve_with(&["--toolsets", "local"]).tools();
    let size = |tool: &Value| {
        json!([tool["name"], tool["description"], tool["inputSchema"]]).to_string().len()
    };
    assert_eq!(tools.len(), 7);
    assert!(
        json!(tools).to_string().len() <= 8_000,
        "{:?}",
        tools.iter().map(size).collect::<Vec<_>>()
    );
}

#[test]
fn the_pages_toolset_fits_in_13_kb() {
    let tools = Project::with_docs(&[]).serve_with(&["--toolsets", "pages"]).tools();
    let bytes = json!(tools).to_string().len();
    assert!(bytes <= 13_000, "{bytes}");
}

#[test]
fn every_schema_is_flat_and_equals_its_snapshot() {
    let project = Project::new();
    // Listing the tools makes no connection.
    let mut client =
        Client::start(project.command().env("FORGEJO_URL", "http://forge.invalid").arg("serve"));
    for tool in client.tools() {
        assert!(
            tool["description"].as_str().is_some_and(|text| (40..2_000).contains(&text.len())),
            "{tool}"
        );
        for (name, field) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let keys = field.as_object().unwrap().keys();
            assert!(
                keys.into_iter()
                    .all(|key| ["type", "enum", "items", "description"].contains(&key.as_str())),
                "{name}"
            );
            assert!(
                field["type"].is_string()
                    && (field["type"] != "array"
                        || field["items"]["type"] == "string"
                        || name == "edits"),
                "{name}"
            );
        }
        insta::assert_json_snapshot!(tool["name"].as_str().unwrap(), tool);
    }
}

#[test]
fn a_tool_outside_the_toolsets_is_unknown() {
    let project = Project::new();
    let call = json!({"name": "list_pages", "arguments": {}});
    assert_eq!(
        project.serve_with(&["--toolsets", "local"]).request("tools/call", call).unwrap_err()["code"],
        -32602
    );
}

#[test]
fn the_root_is_found_upward_but_not_past_a_git_root() {
    let project = Project::with(&[("a.md", "text")]);
    let (inner, other) = (project.root().join("src/deep"), project.root().join("vendor/lib"));
    for folder in [&inner, &other.join(".git")] {
        std::fs::create_dir_all(folder).unwrap();
    }
    let listed = |folder| run(project.command().current_dir(folder).arg("list"), b"").stdout;
    assert_eq!((listed(inner), listed(other)), ("a  a\n".to_owned(), String::new()));
}

#[test]
fn working_directory_names_another_project_within_the_allowed_roots() {
    let (project, other) = (Project::new(), Project::with(&[("theirs.md", "text")]));
    let there = json!({"workingDirectory": other.root()});
    assert_eq!(project.serve().ok("wiki_list", there.clone())["pages"], json!(["theirs.md"]));
    project.serve().fails(
        "invalid_argument",
        "wiki_add",
        json!({"title": "T", "content": "x", "workingDirectory": "missing"}),
    );
    Client::start(project.command().arg("serve").env("RCS_MCP_WORKDIR_ROOTS", project.root()))
        .fails("forbidden", "wiki_list", there);
    assert!(project.files().is_empty());
}

/// A wiki with the page `a`, and its writers' lock, which is held.
fn locked_project() -> (Project, fs::File) {
    let project = Project::with(&[("a.md", "text")]);
    project.run(&["add", "B", "text"]);
    let lock = fs::File::open(project.path(".wikismith/pages.lock")).unwrap();
    lock.lock().unwrap();
    (project, lock)
}

#[test]
fn a_cancelled_write_is_not_made() {
    let (project, lock) = locked_project();
    let mut server = Piped::greeted(&project);
    server.send_call(1, "wiki_delete", json!({"page": "a"}));
    server.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#);
    // These answers show that the server has acted on what came before.
    for id in [2, 3] {
        server.send(&json!({"jsonrpc": "2.0", "id": id, "method": "ping"}).to_string());
        while server.receive()["id"] != id {}
    }
    drop(lock);
    drop(server);
    assert_eq!(project.read("a.md"), "text");
}

#[cfg(unix)]
#[test]
fn after_a_signal_a_waiting_write_is_stopped_and_answered() {
    let (project, _lock) = locked_project();
    let mut server = Piped::greeted(&project);
    server.send_call(1, "wiki_delete", json!({"page": "a"}));
    server.send_call(2, "wiki_read", json!({"page": "a"}));
    assert_eq!(server.receive()["id"], 2);
    assert!(server.terminate().success());
    let answer = server.receive();
    assert!(answer["id"] == 1 && answer.to_string().contains("nothing was written"), "{answer}");
    assert!(answer.to_string().contains("was cancelled"), "{answer}");
    assert_eq!(project.read("a.md"), "text");
}

#[cfg(unix)]
#[test]
fn after_a_signal_each_write_that_is_saved_is_answered() {
    let project = Project::new();
    let mut server = Piped::greeted(&project);
    for id in 1..=20 {
        server.send_call(id, "wiki_add", json!({"title": format!("Page {id}"), "content": "text"}));
    }
    let first = server.receive();
    assert!(server.terminate().success());
    let answers = [first].into_iter().chain(server.remaining());
    let acknowledged = answers.filter(|answer| answer["result"]["isError"] != true).count();
    assert_eq!(acknowledged, project.run(&["list"]).stdout.lines().count());
}

#[cfg(unix)]
#[test]
fn a_signal_before_the_handshake_ends_the_server() {
    let project = Project::new();
    let mut server = Piped::start(&project);
    // Its answer shows that the server listens.
    server.send("{");
    assert_eq!(server.receive()["error"]["code"], -32700);
    assert!(server.terminate().success());
}

#[test]
fn a_line_that_cannot_be_read_is_answered() {
    let mut server = Piped::greeted(&Project::new());
    let half_a_character = r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"wiki_query","arguments":{"query":"\ud83d"}},"id":7}"#;
    for (line, id, code) in [
        (half_a_character, json!(7), -32700),
        (&"x".repeat(1 << 20), json!(null), -32700),
        (r#"{"id":"a","method":3}"#, json!("a"), -32600),
    ] {
        server.send(line);
        let answer = server.receive();
        assert!(
            answer["id"] == id && answer["error"]["code"] == code && answer.to_string().len() < 500,
            "{answer}"
        );
    }
    for request in [
        json!({"method": "x".repeat(1 << 20)}),
        json!({"method": "resources/read", "params": {"uri": "x".repeat(1 << 20)}}),
        json!({"method": "tools/call", "params": "x".repeat(1 << 20)}),
    ] {
        server.send(&json!({"jsonrpc": "2.0", "id": 8, "method": request["method"], "params": request["params"]}).to_string());
        let answer = server.receive();
        assert!(
            answer["id"] == 8 && answer["error"].is_object() && answer.to_string().len() < 31_000
        );
    }
}

/// The protocol's library gives up on answers five seconds after the input has ended.
#[test]
fn every_call_is_answered_however_late_the_client_reads() {
    use std::io::Write;
    use std::process::Stdio;

    let project = Project::with(&[("a.md", &"word ".repeat(4_000))]);
    let mut command = project.command();
    let mut server =
        command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let greeting = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let call = json!({"name": "get_page", "arguments": {"page_id": "a"}});
    for id in 0..60 {
        let (method, params) =
            if id == 0 { ("initialize", &greeting) } else { ("tools/call", &call) };
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
    }
    drop(input);
    std::thread::sleep(std::time::Duration::from_secs(6));
    let output = server.wait_with_output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 60);
}
