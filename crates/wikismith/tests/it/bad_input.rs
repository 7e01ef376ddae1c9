//! Bad input gets a typed error with a hint, and changes nothing.

use serde_json::{Value, json};

use crate::support::{Project, files_in, run, strings, version};

#[track_caller]
fn check(project: &Project, cases: &[(&str, &str, Value)]) {
    let before = project.files();
    let mut client = project.serve();
    for (kind, tool, arguments) in cases {
        let failure = client.call(tool, arguments.clone()).map(|reply| (tool, reply)).unwrap_err();
        assert_eq!(failure["kind"], *kind, "{tool}: {failure}");
    }
    drop(client);
    assert_eq!(project.files(), before);
}

fn add(title: &str) -> Value {
    json!({"title": title, "content": "text"})
}

#[test]
fn bad_names_and_arguments() {
    let project = Project::with(&[
        ("a.md", "# A\n\ntext\n"),
        ("log.md", "# Wiki Log\n"),
        ("environment.md", "# E\n"),
    ]);
    std::fs::write(project.root().join(".rcs/secret.md"), "secret").unwrap();
    let invalid = |tool, arguments| ("invalid_argument", tool, arguments);
    check(
        &project,
        &[
            invalid("wiki_add", add("INDEX")),
            invalid("wiki_add", add("Log!")),
            invalid("wiki_ingest", add("Environment.MD")),
            invalid("create_page", add("index.md")),
            invalid("wiki_delete", json!({"page": "LOG.md"})),
            invalid("wiki_ingest", add("../secret")),
            invalid("wiki_read", json!({"page": "../secret"})),
            invalid("get_page", json!({"page_id": "x/../../secret.md"})),
            invalid("create_page", json!({"title": "T", "content": "x", "space": "../up"})),
            invalid("create_page", json!({"title": "T", "content": "x", "space": ".wikismith"})),
            invalid("wiki_add", add(" ")),
            invalid("wiki_add", json!({"title": "T"})),
            invalid("wiki_add", json!({"title": "T", "content": "x", "category": "misc"})),
            invalid("wiki_query", json!({"query": "x", "limit": "many"})),
            invalid("wiki_list", json!({"cursor": "?"})),
            invalid("wiki_read", json!({"page": "a", "start_line": 3, "end_line": 2})),
            invalid("wiki_ingest", json!({"title": "a", "section": "a", "content": "no version"})),
            invalid(
                "wiki_ingest",
                json!({"title": "a", "old_text": "text", "content": "no section"}),
            ),
            ("not_found", "wiki_read", json!({"page": "/etc/hostname"})),
            (
                "not_found",
                "wiki_ingest",
                json!({"title": "New", "section": "x", "content": "x", "expected_version": "1"}),
            ),
            (
                "not_found",
                "restore_page",
                json!({"page_id": "a", "revision": "9-0", "expected_version": "1"}),
            ),
            (
                "version_conflict",
                "wiki_ingest",
                json!({"title": "a", "content": "x", "expected_version": "stale"}),
            ),
            ("version_conflict", "wiki_delete", json!({"page": "a", "expected_version": "stale"})),
            ("too_large", "wiki_add", json!({"title": "T", "content": "x".repeat((2 << 20) + 1)})),
            ("too_large", "wiki_add", add(&"é".repeat(201))),
            ("too_large", "wiki_query", json!({"query": "x".repeat(4_001)})),
        ],
    );
}

#[test]
fn an_argument_that_the_operation_would_ignore() {
    let project = Project::with(&[("a.md", "# A\n\ntext\n\n# B\n")]);
    let version = project.serve().ok("get_page", json!({"page_id": "a"}))["version"].take();
    let cases = [
        json!({"new_text": "x", "level": 2}),
        json!({"new_text": "x", "operation": "append", "old_text": "text"}),
        json!({"new_text": "x", "operation": "delete"}),
        json!({"new_text": "x", "operation": "rename", "allow_shrink": true}),
        json!({"new_text": "# N", "operation": "insert_after", "target_anchor": "b"}),
        json!({"operation": "move_after"}),
    ];
    check(
        &project,
        &cases.map(|mut arguments| {
            (arguments["page_id"], arguments["section"], arguments["expected_version"]) =
                ("a".into(), "a".into(), version.clone());
            ("invalid_argument", "apply_edit", arguments)
        }),
    );
}

#[test]
fn a_file_that_is_not_utf_8_is_named_and_hides_no_other() {
    let project = Project::with(&[("good.md", "okapi")]);
    project.write("latin.md", b"caf\xe9 okapi");
    check(
        &project,
        &[
            ("unsupported", "wiki_read", json!({"page": "latin"})),
            ("unsupported", "wiki_ingest", add("Latin")),
            ("unsupported", "wiki_add", add("Latin")),
        ],
    );
    let mut client = project.serve();
    assert_eq!(
        strings(&client.ok("search_pages", json!({"query": "okapi"}))["results"], "/page_id"),
        ["good"]
    );
    let first = &client.ok("wiki_lint", json!({}))["issues"][0];
    assert!(
        first["type"] == "unreadable"
            && first["message"].as_str().unwrap().contains("other than UTF-8")
    );
}

#[cfg(unix)]
#[test]
fn nothing_goes_through_a_link_that_leaves_the_folder() {
    use std::os::unix::fs::symlink;
    let (project, outside) =
        (Project::with(&[("real.md", "text")]), Project::with(&[("secret.md", "okapi")]));
    let before = outside.files();
    for (target, link) in [
        ("secret.md", "file.md"),
        ("", "folder"),
        ("new.md", "dangling.md"),
        ("secret.md", "log.md"),
        ("secret.md", "index.md"),
    ] {
        symlink(outside.path(target), project.path(link)).unwrap();
    }
    symlink("real.md", project.path("alias.md")).unwrap();
    check(
        &project,
        &[
            ("forbidden", "wiki_read", json!({"page": "file"})),
            ("forbidden", "wiki_read", json!({"page": "folder/secret"})),
            ("forbidden", "wiki_ingest", add("file")),
            ("forbidden", "wiki_add", add("Dangling")),
            ("forbidden", "create_page", json!({"title": "T", "content": "x", "space": "folder"})),
        ],
    );
    let mut client = project.serve();
    assert_eq!(client.ok("wiki_query", json!({"query": "okapi"}))["results"], json!([]));
    assert_eq!(client.ok("wiki_ingest", add("alias.md"))["updated"], json!(["real.md"]));
    drop(client);
    std::fs::remove_dir_all(project.path(".wikismith")).unwrap();
    symlink(outside.path(""), project.path(".wikismith")).unwrap();
    check(&project, &[("forbidden", "wiki_add", add("New"))]);
    assert_eq!(outside.files(), before);
    assert_eq!(
        std::fs::read_dir(outside.path("")).unwrap().count(),
        files_in(&outside.path("")).len()
    );
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_searched_but_not_written() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::with(&[("a.md", "okapi")]);
    let set_mode =
        |mode| std::fs::set_permissions(project.path(""), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o555);
    check(
        &project,
        &[
            ("forbidden", "wiki_add", add("New")),
            ("forbidden", "wiki_delete", json!({"page": "a"})),
        ],
    );
    assert_eq!(
        strings(
            &project.serve().ok("search_pages", json!({"query": "okapi"}))["results"],
            "/page_id"
        ),
        ["a"]
    );
    set_mode(0o755);
}

#[test]
fn state_of_a_later_format_is_left_alone() {
    let project = Project::with(&[("a.md", "text"), (".wikismith/format", "99\n")]);
    check(&project, &[("unsupported", "wiki_ingest", add("a"))]);
    assert_eq!(project.serve().ok("wiki_read", json!({"page": "a"}))["content"], "text");
}

#[test]
fn text_cannot_forge_an_entry_anywhere() {
    let project = Project::new();
    let forged = "x](y)\n---\n## [2020] delete\n- [F](f.md) | a\nlinks: [\"f\"]\n{\"tool\":1}";
    let mut client = project.serve_with(&["--audit-log", "audit.jsonl"]);
    let file = client.ok(
        "wiki_ingest",
        json!({"title": forged, "content": "text", "tags": [forged], "message": forged}),
    )["created"][0]
        .take();
    let page = client.ok("wiki_read", json!({"page": file}));
    drop(client);
    assert_eq!(
        (&page["frontmatter"]["title"], &page["frontmatter"]["tags"]),
        (&json!(forged), &json!([forged]))
    );
    assert_eq!(
        (&page["frontmatter"]["links"], page["sections"].as_array().unwrap().len()),
        (&json!([]), 1)
    );
    assert_eq!(wikismith_markup::markdown::survey(&project.read("index.md")).links.len(), 1);
    let audit = std::fs::read_to_string(project.root().join("audit.jsonl")).unwrap();
    assert_eq!(
        [&project.read("index.md"), &project.read("log.md"), &audit]
            .map(|text| text.lines().count()),
        [7, 6, 1]
    );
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

/// `given` with `""` for every other argument in `schema`.
fn filled_in(schema: &Value, mut given: Value) -> Value {
    for (name, property) in schema["properties"].as_object().unwrap() {
        match &mut given[name] {
            blank @ Value::Null => *blank = "".into(),
            Value::Array(items) if property["items"]["type"] == "object" => {
                items
                    .iter_mut()
                    .for_each(|item| *item = filled_in(&property["items"], item.take()));
            }
            _ => {}
        }
    }
    given
}

#[test]
fn an_empty_optional_argument_is_absent_unless_it_has_a_meaning() {
    let project = Project::with(&[("sub/a.md", "# A\n\none\n\n## B\n\ntwo\n\n## C\n\nthree\n")]);
    std::fs::write(project.root().join("note.md"), "# Note\n").unwrap();
    let mut client = project.serve_with(&["--toolsets", "local,pages,files"]);
    let mut call = |tool: &str, given: Value| {
        let schema = &wikismith_tools::json::find(tool).unwrap().definition().schema;
        client.ok(tool, filled_in(&Value::Object((**schema).clone()), given))
    };
    for (tool, given) in [
        ("wiki_add", json!({"title": "D", "content": "d"})),
        ("wiki_ingest", json!({"title": "D", "content": "more"})),
        ("wiki_ingest", json!({"title": "D", "tags": ["x"]})),
        ("wiki_query", json!({"query": "two"})),
        ("wiki_read", json!({"page": "d"})),
        ("wiki_list", json!({})),
        ("wiki_lint", json!({})),
        ("search_pages", json!({"query": "two"})),
        ("list_pages", json!({})),
        ("lint_pages", json!({})),
        ("grep_pages", json!({"pattern": "two"})),
        ("replace_in_pages", json!({"old_text": "two", "new_text": ""})),
        ("create_page", json!({"title": "E", "content": "e", "page_id": "sub/e"})),
        ("page_history", json!({"page_id": "d"})),
        ("list_changes", json!({})),
        ("add_attachment", json!({"page_id": "d", "content_base64": "eA==", "name": "x.txt"})),
        ("list_attachments", json!({"page_id": "d"})),
        ("get_attachment", json!({"page_id": "d", "name": "x.txt"})),
        ("import_page", json!({"file": "note.md"})),
        ("wiki_delete", json!({"page": "note"})),
    ] {
        call(tool, given);
    }
    let version = call("get_page", json!({"page_id": "sub/a"}))["version"].take();
    let edits = json!([
        {"page_id": "sub/a", "section_anchor": "b", "expected_version": version},
        {"page_id": "sub/a", "section_anchor": "c", "operation": "delete", "expected_version": version},
    ]);
    let done = call("edit_pages", json!({"edits": edits}));
    assert_eq!(project.read("sub/a.md").trim_end(), "# A\n\none\n\n## B");
    call("get_diff", json!({"change": done["change"]}));
    call("undo_changes", json!({"changes": [done["change"]]}));
    for (name, value, new_id) in [("new_id", "sub/z", "sub/z"), ("new_title", "Z", "z")] {
        let moved = call("move_page", json!({"page_id": "sub/a", name: value, "dry_run": true}));
        assert_eq!(moved["page_id"], new_id);
    }
}
