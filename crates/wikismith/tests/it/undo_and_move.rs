//! Undo and move where names shift or collide.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, strings, version};

/// A write to `page` as it is now.
pub fn write(
    client: &mut Client,
    tool: &str,
    page: &str,
    mut arguments: Value,
) -> Result<Value, Value> {
    arguments["expected_version"] =
        client.ok("get_page", json!({"page_id": page}))["version"].take();
    arguments["page_id"] = page.into();
    client.call(tool, arguments)
}

#[test]
fn a_section_is_restored_from_itself_and_not_from_its_twin() {
    let project = Project::with(&[("p.md", "# Linux\n## Install\napt\n# Mac\n## Install\nbrew\n")]);
    let client = &mut project.serve();
    let delete = json!({"section": "linux", "operation": "delete", "include_subsections": true});
    let revision = write(client, "apply_edit", "p", delete).unwrap()["previous_revision"].take();
    write(client, "apply_edit", "p", json!({"section": "install", "new_text": "port"})).unwrap();
    let restore = json!({"section": "install", "revision": revision});
    write(client, "restore_page", "p", restore.clone()).unwrap();
    assert_eq!(project.read("p.md"), "# Mac\n## Install\nbrew\n");
    project.write("p.md", "# Mac\n## Install\nnew\n## Install\nbrew\n");
    assert_eq!(write(client, "restore_page", "p", restore).unwrap_err()["kind"], "ambiguous");
}

#[test]
fn a_whole_page_can_be_written_back_with_its_front_matter() {
    let text = "\u{feff}---\r\ntitle: P\r\n---\r\n\r\nbody\r\n";
    let project = Project::with(&[("p.md", text)]);
    let client = &mut project.serve();
    let mut replace = |text: &str| {
        write(
            client,
            "apply_edit",
            "p",
            json!({"section": "(top)", "include_subsections": true, "new_text": text}),
        )
    };
    assert_eq!(replace(text).unwrap()["changed"], false);
    assert_eq!(replace(&text.replace('P', "Q")).unwrap_err()["kind"], "unsafe_edit");
    replace(&text.replace("body", "new")).unwrap();
    assert_eq!(project.read("p.md"), text.replace("body", "new"));
}

#[test]
fn a_repaired_link_leads_to_the_moved_page() {
    let project =
        Project::with(&[("old.md", "text"), ("team/setup.md", "other"), ("team/x.md", "[[Old]]")]);
    let client = &mut project.serve();
    let unlinkable = json!({"new_title": "Setup", "space": "C|D"});
    assert_eq!(write(client, "move_page", "old", unlinkable).unwrap_err()["kind"], "unsafe_edit");
    write(client, "move_page", "old", json!({"new_title": "Setup"})).unwrap();
    assert_eq!(
        client.ok("wiki_read", json!({"page": "setup.md"}))["backlinks"],
        json!(["team/x.md"])
    );
}

#[test]
fn a_page_that_only_changes_its_folder_keeps_its_name() {
    let project = Project::with(&[("README.md", "# Welcome")]);
    let client = &mut project.serve();
    for (space, id) in [("Docs", "Docs/README"), ("", "README")] {
        assert_eq!(
            write(client, "move_page", "Welcome", json!({"new_title": "Welcome", "space": space}))
                .unwrap()["page_id"],
            id
        );
    }
}

#[test]
fn images_and_other_files_are_still_found_from_another_folder() {
    let text = |[image, code, defined, page, folder]: [&str; 5]| {
        format!(
            "# P\n\n[![i]({image})]({page}#k) [c](<{code}#L1> \"t\") ![d] [f]({folder})\n\n[d]: {defined}\n\n\
            ![u](https://example.com/u.png) [r](/r.png) [s](#p) [e]() `![c](c.png)` [[w.png]]\n"
        )
    };
    let at_the_top = text(["i.png", "../../src/a b.rs", "My%20Docs/d.svg", "q.md", "My%20Docs/"]);
    let below = text(["../i.png", "../../../src/a b.rs", "d.svg", "../q.md", "./"]);
    let project = Project::with(&[("p.md", &at_the_top), ("q.md", "")]);
    let client = &mut project.serve();
    for (space, file, expected) in [("My Docs", "My Docs/p.md", &below), ("", "p.md", &at_the_top)]
    {
        write(client, "move_page", "P", json!({"new_title": "P", "space": space})).unwrap();
        assert_eq!(project.read(file), *expected);
    }
}

#[test]
fn a_deleted_page_outlives_the_reuse_of_its_name() {
    let project = Project::with(&[("a.md", "first"), ("b.md", "second"), ("c.md", "# C++")]);
    let client = &mut project.serve();
    let revisions = ["b", "c"].map(|page| {
        write(client, "delete_page", page, json!({})).unwrap()["previous_revision"].take()
    });
    for (from, to) in [("a", "b"), ("b", "a")] {
        write(client, "move_page", from, json!({"new_title": to})).unwrap();
    }
    client.ok("wiki_add", json!({"title": "C#", "content": "other"}));
    assert_eq!(
        strings(&client.ok("list_pages", json!({"deleted": true}))["pages"], "/title"),
        ["b", "C++"]
    );
    for (page, revision) in ["b", "C++"].into_iter().zip(revisions) {
        client.ok("restore_page", json!({"page_id": page, "revision": revision}));
    }
    assert_eq!(
        ["a.md", "b.md", "c.md"].map(|file| project.read(file)),
        ["first", "second", "# C++"]
    );
    assert!(
        client.fails("not_found", "wiki_read", json!({"page": "log"})).get("revisions").is_none()
    );
}

#[test]
fn a_move_never_merges_two_pages_with_the_same_text() {
    let project = Project::with(&[("a.md", "to do"), ("b.md", "to do")]);
    let refusal = write(&mut project.serve(), "move_page", "a", json!({"new_title": "b"}));
    assert_eq!(refusal.unwrap_err()["kind"], "already_exists");
    assert!(project.path("a.md").exists());
}

#[test]
fn a_deleted_pages_id_wins_over_a_title_in_its_undo() {
    let project = Project::with(&[("plan.md", "mine"), ("team/x.md", "# plan")]);
    let client = &mut project.serve();
    let revision =
        write(client, "delete_page", "plan", json!({})).unwrap()["previous_revision"].take();
    client.ok("restore_page", json!({"page_id": "plan", "revision": revision}));
    assert_eq!(["plan.md", "team/x.md"].map(|file| project.read(file)), ["mine", "# plan"]);
}

#[test]
fn restoring_from_before_a_move_says_that_paths_may_be_old() {
    let project = Project::with(&[("p.md", "![i](img/10:30.png)")]);
    let client = &mut project.serve();
    let revision = client.ok("get_page", json!({"page_id": "p"}))["version"].take();
    write(client, "move_page", "p", json!({"new_title": "p", "space": "img"})).unwrap();
    assert_eq!(project.read("img/p.md"), "![i](./10:30.png)");
    let restored = write(client, "restore_page", "img/p", json!({"revision": revision})).unwrap();
    assert!(restored["notice"].as_str().unwrap().contains("before the page moved"));
    assert_eq!(restored["page_id"], "img/p");
    assert_eq!(project.read("img/p.md"), "![i](img/10:30.png)");
}

#[test]
fn a_folder_takes_its_pictures_and_hidden_files_along_and_back_without_a_warning() {
    let project = Project::new();
    project.put("notes/index.md", "![x](old/img/x.png) [all](old/img/)\n");
    project.put("notes/old/a.md", "![x](img/x.png)\n");
    for file in ["img/x.png", ".authors.yml"] {
        project.put(&format!("notes/old/{file}"), "bytes");
    }
    let run = |words: &[&str]| {
        let output = project.run(&[words, &["--folder", "notes", "--json"]].concat());
        assert!(output.code == 0 && !output.stdout.contains("link_warnings"), "{}", output.stdout);
        serde_json::from_str::<serde_json::Value>(&output.stdout).unwrap()
    };
    let moved = run(&["move", "old/", "--to", "new/"]);
    assert_eq!(project.text("notes/new/.authors.yml"), "bytes");
    run(&["undo", moved["change"].as_str().unwrap()]);
    assert_eq!(project.text("notes/old/.authors.yml"), "bytes");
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
fn a_deleted_page_gets_back_its_extension_and_mode() {
    let files = [
        ("docusaurus.config.js", ""),
        ("docs/a.mdx", "a\n"),
        ("docs/sub/c.md", "c\n"),
        ("notes/b.markdown", "b\n"),
    ];
    let project = Project::with_docs(&files);
    #[cfg(unix)]
    crate::support::set_mode(&project.root().join("docs/sub/c.md"), 0o600);
    let before = crate::support::files_with_modes(&project.root());
    for (folder, page) in [("docs", "a"), ("docs", "sub/c"), ("notes", "b")] {
        let mut client = project.serve_with(&["--folder", folder]);
        let delete = json!({"page_id": page, "expected_version": version(&mut client, page)});
        let deleted = client.ok("delete_page", delete.clone());
        client.ok("undo_changes", json!({"changes": [deleted["change"]]}));
        assert_eq!(crate::support::files_with_modes(&project.root()), before, "{page}");
        let deleted = client.ok("delete_page", delete);
        client
            .ok("restore_page", json!({"page_id": page, "revision": deleted["previous_revision"]}));
        assert_eq!(crate::support::files_with_modes(&project.root()), before, "{page}");
    }
}

#[test]
fn adding_and_deleting_a_local_page_each_return_their_change() {
    let project = Project::new();
    let mut client = project.serve();
    let added = client.ok("wiki_add", json!({"title": "New", "content": "text"}));
    let deleted = client.ok("wiki_delete", json!({"page": "New"}));
    client.ok("undo_changes", json!({"changes": [deleted["change"]]}));
    client.ok("wiki_read", json!({"page": "New"}));
    client.ok("undo_changes", json!({"changes": [added["change"]]}));
    client.fails("not_found", "wiki_read", json!({"page": "New"}));
}

/// Runs a command that writes, and returns its change.
fn change_of(project: &Project, words: &[&str]) -> String {
    let output = project.run(&[words, &["--json"]].concat());
    let reply: Value = serde_json::from_str(&output.stdout).unwrap();
    reply["change"].as_str().unwrap_or_else(|| panic!("{output:?}")).to_owned()
}

#[test]
#[cfg(unix)]
fn a_page_that_comes_back_in_the_place_of_another_has_its_own_mode() {
    let project = Project::with_docs(&[("docs/a.md", "secret\n")]);
    crate::support::set_mode(&project.root().join("docs/a.md"), 0o600);
    let state = || crate::support::files_with_modes(&project.root());
    let before = state();
    let deleted = change_of(&project, &["delete", "a"]);
    let created = project.serve().ok("create_page", json!({"title": "A", "content": "open"}));
    let after = state();
    let undo = change_of(&project, &["undo", &deleted, created["change"].as_str().unwrap()]);
    assert_eq!(state(), before);
    change_of(&project, &["undo", &undo]);
    assert_eq!(state(), after);
}

#[test]
fn links_follow_the_undo_of_a_move_onto_a_name_that_had_just_become_free() {
    let project = Project::with_docs(&[("docs/a.md", "first\n"), ("docs/c.md", "second\n")]);
    let moves =
        [("a", "b"), ("c", "a")].map(|(from, to)| change_of(&project, &["move", from, "--to", to]));
    project
        .serve()
        .ok("create_page", json!({"title": "Z", "content": "[first](b.md) [second](a.md)"}));
    change_of(&project, &["undo", &moves[0], &moves[1]]);
    assert!(project.text("docs/z.md").contains("[first](a.md) [second](c.md)"));
}

#[test]
fn a_folder_does_not_move_onto_its_own_files() {
    let project =
        Project::with_docs(&[("docs/g/z/a.md", "outer\n"), ("docs/g/z/z/a.md", "inner\n")]);
    let refused = project.run(&["move", "g/z/", "--to", "g/", "--json"]);
    assert!(refused.stdout.contains("already_exists"), "{refused:?}");
}

#[test]
fn a_page_that_cannot_be_read_holds_up_no_undo() {
    let project = Project::with_docs(&[("docs/a.md", "text\n")]);
    let moved = change_of(&project, &["move", "a", "--to", "c"]);
    project.put("docs/latin.md", b"caf\xe9\n");
    change_of(&project, &["undo", &moved]);
    assert_eq!(project.text("docs/a.md"), "text\n");
}

#[test]
fn an_undo_leaves_later_text_under_its_own_heading() {
    let project = Project::with_docs(&[("docs/a.md", "## One\n\nfirst\n")]);
    let inserted =
        change_of(&project, &["edit", "a", "-s", "one", "-o", "insert_after", "## Two\n\nsecond"]);
    let appended = change_of(&project, &["edit", "a", "-s", "two", "-o", "append", "theirs"]);
    let refused = project.run(&["undo", &inserted]);
    assert!(refused.code == 1 && refused.stderr.contains(&appended), "{refused:?}");

    let deleted = change_of(&project, &["edit", "a", "-s", "two", "-o", "delete"]);
    project.put("docs/a.md", project.text("docs/a.md") + "under one\n");
    change_of(&project, &["undo", &deleted]);
    assert!(project.text("docs/a.md").contains("under one\n## Two\n"));
}
