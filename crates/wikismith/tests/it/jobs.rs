//! Jobs that span pages, through MCP and the command line.

mod cheaper;
#[cfg(unix)]
mod crashes;
mod trees;
mod undo_everything;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, run, strings, version};

fn swap(client: &mut Client, page: &str, old: &str, new: &str) -> Value {
    json!({"page_id": page, "section_anchor": "(top)", "old_text": old, "new_text": new, "expected_version": version(client, page)})
}

fn replace(client: &mut Client, mut request: Value) -> Value {
    request["expected_version"] = client.ok("replace_in_pages", request.clone())["version"].take();
    client.ok("replace_in_pages", request)
}

#[test]
fn a_replacement_changes_prose_and_lists_what_it_skips() {
    let page = "---\r\ntitle: Acme\r\nslug: Acme\r\nAcme: 1\r\n---\r\n# Acme\r\n\r\n## Why Acme\r\n\r\n[Acme](Acme.md) `Acme` [x][Acme] <img alt=\"Acme\"> Acmes\r\n\r\n[Acme]: https://Acme.example\r\n";
    let project =
        Project::with_docs(&[("docs/Acme.md", page), ("docs/b.md", "[why](Acme.md#why-acme)\n")]);
    let (before, mut client) = (project.files(), project.serve());
    let request = json!({"old_text": "Acme", "new_text": "Zenith", "whole_words": true});
    assert_eq!(client.ok("replace_in_pages", request.clone())["changed"], false);
    assert_eq!(project.files(), before);
    let done = replace(&mut client, request);
    let wanted = page
        .replace("title: Acme", "title: Zenith")
        .replace("# Acme", "# Zenith")
        .replace("Why Acme", "Why Zenith")
        .replace("[Acme](", "[Zenith](");
    assert_eq!(
        [project.text("docs/Acme.md"), project.text("docs/b.md")],
        [&*wanted, "[why](Acme.md#why-zenith)\n"]
    );
    assert_eq!(
        strings(&done["skipped"], "/cause"),
        [
            "address",
            "front_matter_key",
            "link_target",
            "code",
            "markup",
            "link_target",
            "link_target"
        ]
    );
    client.ok("undo_changes", json!({"changes": [done["change"]]}));
    assert_eq!(project.files(), before);
}

#[test]
fn a_group_in_a_replacement_is_filled_in_or_refused() {
    let project = Project::with_docs(&[("docs/a.md", "Open web_80 first.\n")]);
    let mut client = project.serve();
    let request = |new: &str| json!({"old_text": "(?<name>[a-z]+)_80", "new_text": new, "regex": true, "whole_words": true});
    for new in ["$2", "$10", "$name_443", "${host}", "\\1_443"] {
        client.fails("invalid_argument", "replace_in_pages", request(new));
    }
    replace(&mut client, request("$1_443 ${name}s ($0, $$5, $ \\n)"));
    assert_eq!(project.text("docs/a.md"), "Open web_443 webs (web_80, $5, $ \\n) first.\n");
}

#[test]
fn a_replacement_reaches_emphasis_and_spares_what_only_the_builder_reads() {
    let front = "aliases: [/old/acme/]\nlayout: acme\nimage: acme.png\n---\n";
    let page = format!("---\ntitle: acme\n{front}_acme_ __acme__ my_acme `acme`\n`__acme__`\n");
    let project = Project::with_docs(&[("docs/a.md", &page)]);
    let request =
        json!({"old_text": "acme", "new_text": "zen", "whole_words": true, "include_code": true});
    let done = replace(&mut project.serve(), request);
    let wanted = format!("---\ntitle: zen\n{front}_zen_ __zen__ my_acme `zen`\n`__acme__`\n");
    assert_eq!(project.text("docs/a.md"), wanted);
    assert_eq!(strings(&done["skipped"], "/cause"), ["address", "setting", "link_target", "code"]);
}

#[test]
fn a_version_from_grep_permits_small_edits_alone() {
    let project = Project::with_docs(&[
        ("docs/a.md", "\u{feff}# A\n## Ports\nPort 80\n\nport 81\n"),
        ("docs/b.md", "port"),
    ]);
    let mut client = project.serve();
    let first = client.ok(
        "grep_pages",
        json!({"pattern": "^port", "regex": true, "ignore_case": true, "limit": 2}),
    );
    assert_eq!(
        [&first["total_matches"], &first["total_pages"], &first["matches"][1]["line"]],
        [3, 2, 5]
    );
    let rest = client.ok("grep_pages", json!({"pattern": "^port", "regex": true, "ignore_case": true, "cursor": first["next_cursor"]}));
    assert_eq!(strings(&rest["matches"], "/page_id"), ["b"]);
    let mut edit = json!({"page_id": "a", "section_anchor": "ports", "new_text": "Port 8080 and nothing else", "expected_version": first["matches"][0]["section_version"]});
    client.fails("unsafe_edit", "apply_edit", edit.clone());
    edit["old_text"] = "Port 80".into();
    client.ok("apply_edit", edit);
    client.fails(
        "invalid_argument",
        "grep_pages",
        json!({"pattern": "(\\pL{500}){500}", "regex": true}),
    );
}

#[test]
fn text_moves_between_pages_with_its_links_and_footnotes() {
    let project = Project::with_docs(&[
        (
            "docs/a.md",
            "# A\n\n## Keep\n\nSee [deep](#deep).\n\n## Go\n\n![i](i.png) [up](#keep) note[^1]\n\n### Deep\n\nx\n\n## End\n\n[^1]: From A.\n",
        ),
        ("docs/sub/b.md", "# B\n\n## One\n\nmine[^1]\n\n### Two\n\n[^1]: From B.\n"),
        ("docs/c.md", "[d](a.md#deep) [b](sub/b.md) [two](sub/b.md#two)\n"),
        ("docs/i.png", "png"),
    ]);
    let (before, mut client) = (project.files(), project.serve());
    let request = json!({"page_id": "a", "section_anchor": "go", "operation": "move_after", "target_page": "sub/b", "target_anchor": "two", "expected_version": version(&mut client, "a")});
    let moved = client.ok("apply_edit", request);
    assert!(project.text("docs/sub/b.md").ends_with("### Go\n\n![i](../i.png) [up](../a.md#keep) note[^1-2]\n\n#### Deep\n\nx\n\n[^1-2]: From A.\n"), "{}", project.text("docs/sub/b.md"));
    assert!(project.text("docs/a.md").contains("[deep](sub/b.md#deep)"));
    let request =
        json!({"page_id": "sub/b", "merge_into": "a", "expected_version": moved["target_version"]});
    let merged = client.ok("delete_page", request);
    assert_eq!(project.text("docs/c.md"), "[d](a.md#deep) [b](a.md#b) [two](a.md#two)\n");
    assert_eq!(client.ok("lint_pages", json!({}))["stats"]["errorCount"], 0);
    client.ok("undo_changes", json!({"changes": [moved["change"], merged["change"]]}));
    assert_eq!(project.files(), before);
}

#[test]
fn undoing_a_move_repairs_the_links_made_since() {
    let project =
        Project::with_docs(&[("docs/old.md", "text\n"), ("docs/a.md", "[x](old.md)\n\nend\n")]);
    let mut client = project.serve();
    let request = json!({"page_id": "old", "new_id": "sub/new", "expected_version": version(&mut client, "old")});
    let moved = client.ok("move_page", request);
    let later = [
        swap(&mut client, "a", "end", "[y](sub/new.md)"),
        swap(&mut client, "sub/new", "text", "[a](../a.md)"),
    ];
    client.ok("edit_pages", json!({"edits": later}));
    client.ok("undo_changes", json!({"changes": [moved["change"]]}));
    assert_eq!(
        [project.text("docs/a.md"), project.text("docs/old.md")],
        ["[x](old.md)\n\n[y](old.md)\n", "[a](a.md)\n"]
    );
    assert!(!project.root().join("docs/sub").exists());
}

#[test]
fn a_page_that_was_edited_since_it_was_created_is_not_taken_away() {
    let project = Project::with_docs(&[]);
    let mut client = project.serve();
    let created = client.ok("create_page", json!({"title": "New", "content": "text"}));
    project.put("docs/new.md", project.text("docs/new.md") + "\nby hand");
    let refusal =
        client.fails("version_conflict", "undo_changes", json!({"changes": [created["change"]]}));
    assert!(
        refusal["error"].as_str().unwrap().contains("outside Wikismith")
            && project.text("docs/new.md").contains("by hand")
    );
    client.fails("not_found", "undo_changes", json!({"changes": ["1-000000x"]}));
}

#[test]
fn nothing_out_of_scope_is_written_or_shown_and_each_write_is_audited() {
    let project = Project::with_docs(&[
        ("docs/pub/a.md", "okapi"),
        ("docs/pub/b.md", "okapi"),
        ("docs/secret.md", "okapi hush"),
    ]);
    let mut free = project.serve();
    let [a, b, secret] =
        ["pub/a", "pub/b", "secret"].map(|page| swap(&mut free, page, "okapi", "okapi!"));
    let log = project.home().join("audit");
    let mut scoped =
        project.serve_with(&["--only-pages", "docs:pub/*", "--audit-log", log.to_str().unwrap()]);
    let (before, mut unsafe_edit) = (project.files(), b.clone());
    unsafe_edit["new_text"] = "```".into();
    assert_eq!(scoped.fails("forbidden", "edit_pages", json!({"edits": [a, secret]}))["edit"], 2);
    assert_eq!(
        scoped.fails("unsafe_edit", "edit_pages", json!({"edits": [a, unsafe_edit]}))["edit"],
        2
    );
    assert_eq!(project.files(), before);

    let mixed = free.ok("edit_pages", json!({"edits": [a, secret], "message": "hush the secret"}))
        ["change"]
        .take();
    let replies = [
        scoped.ok("list_changes", json!({})),
        scoped.ok("get_diff", json!({"change": mixed})),
        scoped.ok("grep_pages", json!({"pattern": "okapi"})),
        scoped.fails("forbidden", "undo_changes", json!({"changes": [mixed]})),
        replace(&mut scoped, json!({"old_text": "okapi", "new_text": "zebra"})),
    ];
    assert!(
        replies
            .iter()
            .all(|reply| !reply.to_string().contains("secret")
                && !reply.to_string().contains("hush")),
        "{replies:?}"
    );
    assert_eq!(
        [
            &replies[0]["changes"][0]["page_count"],
            &replies[2]["total_pages"],
            &replies[4]["replacements"]
        ],
        [1, 2, 2]
    );
    let lines: Vec<Value> = std::fs::read_to_string(log)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let written: Value =
        lines.into_iter().filter(|line| line["change"] == replies[4]["change"]).collect();
    assert_eq!(strings(&written, "/page"), ["pub/a", "pub/b"]);
}

#[test]
fn the_command_line_tells_the_agent_from_the_person_and_undoes_either() {
    let project = Project::with_docs(&[("docs/a.md", "one\ntwo\nthree\n")]);
    let mut client = project.serve();
    let edit = swap(&mut client, "a", "one", "agent");
    client.ok("apply_edit", edit);
    let list =
        br#"[{"page_id": "a", "section": "(top)", "old_text": "two", "new_text": "person"}]"#;
    assert!(
        run(project.command().arg("apply"), list).stdout.contains("To undo: wikismith undo 2-")
    );
    assert!(project.run(&["replace", "three", "bot"]).stdout.contains("Nothing was written"));
    assert_eq!(project.run(&["replace", "three", "bot", "--yes", "--author", "nightly"]).code, 0);
    assert_eq!(
        strings(&client.ok("list_changes", json!({"since": "2h"}))["changes"], "/author"),
        ["nightly", "cli (tester)", "test (tester)"]
    );
    assert!(project.run(&["diff", "2"]).stdout.contains("-two\n+person\n"));
    assert!(
        project
            .run(&["diff", "--page", "a", "--from", "1", "--to", "2"])
            .stdout
            .contains("-one\n+agent\n")
    );
    assert_eq!(project.run(&["undo", "--since", "1h", "--author", "test"]).code, 0);
    assert_eq!(
        project.run(&["grep", "-E", "^(one|person|bot)$"]).stdout,
        "a:1:one\na:2:person\na:3:bot\n"
    );
    assert_eq!(project.run(&["log", "--author", "cli"]).stdout.lines().count(), 4);
    let again = project.run(&["undo", "--since", "1h", "--author", "test"]);
    assert!(again.code == 1 && again.stderr.contains("left to undo"), "{again:?}");
}

#[test]
fn replies_stay_in_budget_for_a_change_of_5000_pages() {
    let project = Project::with_docs(&[]);
    (0..5_000)
        .for_each(|n| project.put(&format!("docs/part-{}/page-{n}.md", n % 10), "okapi `okapi`\n"));
    let mut client = project.serve();
    let done = replace(&mut client, json!({"old_text": "okapi", "new_text": "zebra"}));
    assert_eq!([&done["replacements"], &done["skipped_count"]], [5_000, 5_000]);
    assert_eq!(client.ok("list_changes", json!({}))["changes"][0]["page_count"], 5_000);
    let (mut request, mut diff) = (json!({"change": done["change"], "cursor": ""}), String::new());
    while !request["cursor"].is_null() {
        let mut piece = client.ok("get_diff", request.clone());
        diff += piece["diff"].as_str().unwrap();
        request["cursor"] = piece["next_cursor"].take();
    }
    assert_eq!(diff.matches("\n+zebra").count(), 5_000);
    assert_eq!(
        client.ok("undo_changes", json!({"changes": [done["change"]], "dry_run": true}))["page_count"],
        5_000
    );
    assert!(client.longest_reply <= 30_000, "{}", client.longest_reply);
}

#[test]
fn a_client_that_asks_for_progress_is_told() {
    let project = Project::with_docs(&[("docs/a.md", "okapi")]);
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "replace_in_pages", "arguments": {"old_text": "okapi", "new_text": "x"}, "_meta": {"progressToken": "p"}}});
    let mut server = crate::support::Piped::greeted(&project);
    server.send(&call.to_string());
    assert_eq!(
        server.receive()["params"],
        json!({"progressToken": "p", "progress": 1.0, "total": 1.0})
    );
}

#[test]
fn no_edit_of_a_batch_replaces_a_subsection_that_was_not_read() {
    let page = "## B\n\nbody\n\n### Sub\n\ntheirs\n\n## D\n\nother\n\n### Deep\n\ntheirs too\n";
    let project = Project::with_docs(&[("docs/a.md", page)]);
    let mut client = project.serve();
    let mut read = |section, subsections| {
        client.ok(
            "get_page",
            json!({"page_id": "a", "section": section, "include_subsections": subsections}),
        )["section_version"]
            .take()
    };
    let (body, whole, other) = (read("b", false), read("b", true), read("d", false));
    let rename = json!({"page_id": "a", "section_anchor": "b", "operation": "rename", "new_text": "C", "expected_version": body});
    let demote = json!({"page_id": "a", "section_anchor": "d", "operation": "set_level", "level": 3, "expected_version": other});
    let replace = |version| json!({"page_id": "a", "section_anchor": "c", "new_text": "ours", "include_subsections": true, "expected_version": version});
    client.fails("version_conflict", "edit_pages", json!({"edits": [rename, replace(&body)]}));
    client.fails(
        "version_conflict",
        "edit_pages",
        json!({"edits": [rename, demote, replace(&whole)]}),
    );
    assert_eq!(project.text("docs/a.md"), page);
    client.ok("edit_pages", json!({"edits": [rename, replace(&whole)]}));
    assert!(project.text("docs/a.md").starts_with("## C\n\nours\n\n## D"));
}

#[test]
fn no_edit_of_a_batch_replaces_an_unread_section_that_an_earlier_one_has_moved() {
    let page = "## X\n\n### Notes\n\nof x\n\n## Y\n\n### Notes\n\nof y\n\n### Sub\n\nunread\n";
    let project = Project::with_docs(&[("docs/a.md", page), ("docs/b.md", "## B\n")]);
    let mut client = project.serve();
    let mut read = |section| {
        client.ok("get_page", json!({"page_id": "a", "section": section}))["section_version"].take()
    };
    let (y, notes_of_x) = (read("y"), read("notes"));
    let of_b = version(&mut client, "b");
    let of_y = |more: Value| {
        let mut edit = json!({"page_id": "a", "section_anchor": "y", "expected_version": y});
        edit.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        edit
    };
    let replace = |page, section, version: &Value| json!({"page_id": page, "section_anchor": section, "new_text": "ours", "expected_version": version});
    let swap = of_y(json!({"operation": "move_before", "target_anchor": "x"}));
    for edits in [
        json!([swap, replace("a", "notes", &notes_of_x)]),
        json!([
            of_y(json!({"operation": "move_after", "target_page": "b"})),
            replace("b", "sub", &of_b)
        ]),
        json!([
            of_y(json!({"operation": "extract", "new_text": "New"})),
            replace("new", "sub", &of_b)
        ]),
    ] {
        client.fails("version_conflict", "edit_pages", json!({"edits": edits}));
    }
    client.ok("edit_pages", json!({"edits": [swap, replace("a", "notes-1", &notes_of_x)]}));
    assert!(project.text("docs/a.md").ends_with("unread\n\n## X\n\n### Notes\n\nours\n"));
}
