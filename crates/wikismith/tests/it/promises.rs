//! Places where text could be lost, or an answer be false.

use std::fs;

use serde_json::json;

use crate::support::{Piped, Project, run, strings, version};

#[test]
fn a_hand_written_index_is_left_alone_until_refresh() {
    let own = "# Wiki Index\n\n> Start here\n\n- [A](a.md)\n";
    let project = Project::with(&[("index.md", own), ("a.md", "text")]);
    let notices = ["one", "two"].map(|text| {
        project.run(&["edit", "a", "-s", "(top)", text]).stderr.contains("written by hand")
    });
    assert_eq!((notices, &*project.read("index.md")), ([true, false], own));
    assert!(project.run(&["lint"]).stdout.contains("info hand-written-index"));
    project.run(&["refresh"]);
    assert!(project.read("index.md").contains("> 1 pages"));
    assert!(
        fs::read_dir(project.path(".wikismith"))
            .unwrap()
            .any(|file| fs::read_to_string(file.unwrap().path()).is_ok_and(|text| text == own))
    );
}

#[test]
fn the_index_changes_only_with_a_pages_line_and_merges_without_a_conflict() {
    let project = Project::with(&[("a.md", "A.\n\n## S\n\nx"), ("b.md", "B.\n\n## S\n\nx")]);
    project.git("init -qb one");
    assert!(project.run(&["setup", "--client", "cursor"]).stdout.contains("--merge-attributes"));
    project.run(&["setup", "--client", "cursor", "--merge-attributes"]);
    let mut client = project.serve();
    client.ok("wiki_add", json!({"title": "C", "content": "C."}));
    let index = project.read("index.md");
    assert!(index.contains("(c.md)"));
    drop(client);
    for words in ["add .", "commit -qm start", "branch two"] {
        project.git(words);
    }
    for (branch, page) in [("one", "a"), ("two", "b")] {
        project.git(&format!("checkout -q {branch}"));
        project.run(&["edit", page, "-s", "s", "y"]);
        assert_eq!(project.read("index.md"), index);
        project.run(&["add", &format!("New {page}"), "text"]);
        for words in ["add .", "commit -qm more"] {
            project.git(words);
        }
    }
    project.git("merge -q one -m both");
    assert_eq!(project.run(&["add", "Last", "text"]).stderr, "");
    assert_eq!(project.read("index.md").matches("> 6 pages").count(), 1);
}

#[test]
fn a_mistyped_flag_is_no_text() {
    let project = Project::with(&[("d.md", "## Ports\n\nold\n")]);
    for flag in ["--dryrun", "-z", "--mesage=x"] {
        assert_eq!(run(project.command().args(["edit", "d", "-s", "Ports", flag]), b"new").code, 2);
    }
    assert_eq!(project.read("d.md"), "## Ports\n\nold\n");
    for words in [&["- item"][..], &["-5"], &["--", "--dryrun"]] {
        project.run(&[&["edit", "d", "-s", "Ports"], words].concat());
        assert!(project.read("d.md").contains(words[words.len() - 1]));
    }
}

#[test]
fn a_number_that_would_lose_its_digits_is_refused() {
    let project = Project::with(&[("a.md", "1.9")]);
    let mut client = project.serve();
    let mut edit = json!({"page_id": "a", "section_anchor": "(top)", "new_text": 1.10, "expected_version": version(&mut client, "a")});
    client.fails("invalid_argument", "apply_edit", edit.clone());
    edit["new_text"] = 110.into();
    client.ok("apply_edit", edit);
    assert_eq!(project.read("a.md"), "110");
}

#[test]
fn a_cancelled_write_is_not_made() {
    let project = Project::with(&[("a.md", "text")]);
    project.run(&["add", "B", "text"]);
    let lock = fs::File::open(project.path(".wikismith/pages.lock")).unwrap();
    lock.lock().unwrap();
    let mut server = Piped::greeted(&project);
    server.send(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "wiki_delete", "arguments": {"page": "a"}}}).to_string());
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

#[test]
fn conflict_markers_mislead_no_read_and_no_edit() {
    let conflict = "<<<<<<< HEAD\nPort 80\n=======\nPort 81\n>>>>>>> other";
    let project = Project::with(&[("a.md", &format!("## Ports\n{conflict}\n\n## Next\n\nx\n"))]);
    let mut client = project.serve();
    let read = client.ok("get_page", json!({"page_id": "a", "section": "ports"}));
    assert!(read["content"] == conflict && read.to_string().contains("conflict markers"));
    let mut edit = json!({"page_id": "a", "section_anchor": "ports", "new_text": "Port 82", "expected_version": read["section_version"]});
    client.fails("unsafe_edit", "apply_edit", edit.clone());
    assert_eq!(project.run(&["edit", "a", "-s", "next", "y"]).code, 0);
    edit["old_text"] = conflict.into();
    client.ok("apply_edit", edit);
    assert_eq!(project.read("a.md"), "## Ports\nPort 82\n\n## Next\n\ny\n");
}

#[test]
fn restoring_a_section_gives_back_its_bytes() {
    for page in [
        "## A\n\n## B\nb\n",
        "## A\n## B\n",
        "## A\r\none\ntwo\r\nthree\n\n## B\r\nb\r\n",
        "## B\n\n## A",
    ] {
        let project = Project::with(&[("a.md", page)]);
        project.run(&["edit", "a", "-s", "a", "new\ntext"]);
        assert_eq!(project.run(&["restore", "a", "1", "-s", "a"]).code, 0);
        assert_eq!(project.read("a.md").trim_end_matches('\n'), page.trim_end_matches('\n'));
    }
}

#[test]
fn a_section_that_was_read_in_two_parts_can_be_deleted() {
    let project = Project::with(&[(
        "a.md",
        &format!("## A\n\n{}\n## B\n", "a line of text\n".repeat(2_500)),
    )]);
    let mut client = project.serve();
    let first = client.ok("get_page", json!({"page_id": "a", "section": "a"}));
    let last = client.ok(
        "get_page",
        json!({"page_id": "a", "section": "a", "start_line": first["next_start_line"]}),
    );
    let delete = |read: &serde_json::Value| json!({"page_id": "a", "section_anchor": "a", "operation": "delete", "expected_version": read["section_version"]});
    client.fails("unsafe_edit", "apply_edit", delete(&first));
    client.ok("apply_edit", delete(&last));
    assert_eq!(project.read("a.md"), "## B\n");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_page_neither_deletes_it_nor_shows_it() {
    let project = Project::with(&[("private/plans.md", "# Plans\n\nHush."), ("pub/a.md", "text")]);
    std::os::unix::fs::symlink("../private/plans.md", project.path("pub/link.md")).unwrap();
    let mut client = project.serve();
    client.fails("unsafe_edit", "wiki_delete", json!({"page": "pub/link"}));
    assert_eq!(
        project.run(&["delete", "pub/link"]).code
            + project.run(&["move", "pub/link", "Other"]).code,
        2
    );
    assert!(project.path("private/plans.md").exists());

    let scope = ["--only-pages", "local:pub/*"];
    project
        .serve_with(&scope)
        .ok("create_page", json!({"title": "New", "space": "pub", "content": "[[Plans]]"}));
    let event = json!({"cwd": project.root()}).to_string();
    let mut starts = (0..20).map(|_| {
        run(project.command().args(["hook", "session-start"]).args(scope), event.as_bytes()).stdout
    });
    let started = starts.find(|output| !output.is_empty()).unwrap();
    assert!(
        !project.read("pub/new.md").contains("private") && !started.contains("Hush"),
        "{started}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_that_fails_for_a_moment_hides_no_page() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let project = Project::with(&[("old.md", "text"), ("a.md", "nothing")]);
    let mut client = project.serve();
    client.ok("search_pages", json!({"query": "text"}));
    project.write("a.md", "okapi [[old]]");
    let (pid, usual) = (Pid::from_raw(client.pid() as i32), getrlimit(Resource::Nofile));
    prlimit(pid, Resource::Nofile, Rlimit { current: Some(1), ..usual }).unwrap();
    let _without_descriptors = client.call("search_pages", json!({"query": "okapi"}));
    prlimit(pid, Resource::Nofile, usual).unwrap();
    assert_eq!(
        strings(&client.ok("search_pages", json!({"query": "okapi"}))["results"], "/page_id"),
        ["a"]
    );
}

#[test]
fn a_comment_swallows_no_setting_whatever_the_line_ends() {
    let project = Project::new();
    project.put("settings", "# careful\rWIKISMITH_READ_ONLY=true\r");
    assert!(
        project.run(&["add", "A", "text", "--env-file", "settings"]).stderr.contains("read-only")
    );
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
fn setup_keeps_a_users_own_hook_and_writes_where_each_client_reads() {
    let project = Project::new();
    let own = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hi && wikismith hook session-start"}]}]}});
    project.put(".claude/settings.json", own.to_string());
    for flags in [&[][..], &["--remove"]] {
        project.run(&[&["setup", "--client", "claude"], flags].concat());
    }
    assert_eq!(project.text(".claude/settings.json"), own.to_string());

    let mut setup = project.command();
    setup
        .env("CLAUDE_CONFIG_DIR", project.home().join(".claude"))
        .env("GEMINI_CLI_HOME", project.home().join("g"));
    run(
        setup.args([
            "setup",
            "--scope",
            "user",
            "--remote",
            "--client",
            "claude,gemini,vscode,codex",
        ]),
        b"",
    );
    let files = crate::support::files_in(&project.home());
    let text = |ending: &str| {
        files
            .iter()
            .find(|(path, _)| path.ends_with(ending))
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .unwrap()
    };
    assert!(
        text(".claude/.claude.json").contains("rcs_wiki")
            && text("g/.gemini/settings.json").contains("rcs-wiki")
    );
    assert!(text("User/mcp.json").contains("${workspaceFolder}"));
    assert!(
        ["HTTPS_PROXY", "NO_PROXY", "XDG_STATE_HOME"]
            .iter()
            .all(|name| text(".codex/config.toml").contains(name))
    );
}

#[test]
fn a_space_that_does_not_exist_is_not_reported_as_sound() {
    let project = Project::with(&[("guides/a.md", "[[missing]]")]);
    let mut client = project.serve();
    let plain = client.ok("lint_pages", json!({"space": "guides"}));
    assert_eq!(client.ok("lint_pages", json!({"space": "./guides/"})), plain);
    assert!(plain.to_string().contains("missing"));
    client.fails("not_found", "lint_pages", json!({"space": "giudes"}));
    let listed = client.ok("list_pages", json!({"space": "giudes"}));
    let found = client.ok("search_pages", json!({"space": "giudes", "query": "missing"}));
    assert_eq!([&listed["pages"], &found["results"]], [&json!([]); 2]);
    assert!([listed, found].iter().all(|it| it["notice"].as_str().unwrap().contains("giudes")));
}

#[test]
fn a_move_is_refused_while_a_page_that_may_link_cannot_be_read() {
    let project = Project::with_docs(&[("docs/old.md", "text")]);
    project.put("docs/a.md", b"\xff\x00\xfe [it](old.md)");
    let refused = project.run(&["move", "old", "new"]);
    assert!(refused.code != 0 && refused.stderr.contains("cannot be read"), "{}", refused.stderr);
    assert_eq!(project.text("docs/old.md"), "text");
    project.put("docs/a.md", "[it](old.md)");
    assert_eq!(project.run(&["move", "old", "new"]).code, 0);
    assert_eq!(project.text("docs/a.md"), "[it](new.md)");
}

#[test]
fn an_empty_local_wiki_points_to_the_docs_beside_it() {
    let project = Project::new();
    project.put("docs/a.md", "# A\n\ntext\n");
    let listed = project.serve().ok("list_pages", json!({}));
    assert!(listed["notice"].as_str().unwrap().contains("--folder ./docs"));
}
