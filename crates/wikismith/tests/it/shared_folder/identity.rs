//! A page is not its name, and a project is not its path.

use std::fs;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use super::{append, assert_same, change, mode, on_page, snapshot, undo};
use crate::support::{Project, run, set_mode, strings};

fn replace_v1_by_v2(project: &Project) -> (Client, [Value; 3]) {
    let mut client = project.serve();
    let edited = append(&mut client, "v1", "shared");
    let deleted = change(&mut client, "delete_page", "v1", json!({}));
    let moved = change(&mut client, "move_page", "v2", json!({"new_id": "v1"}));
    (client, [edited, deleted, moved])
}

#[test]
fn an_undo_follows_its_page_and_not_the_name() {
    for groups in [&[&[2][..], &[1], &[0]][..], &[&[2, 1], &[0]], &[&[2], &[1, 0]], &[&[0, 1, 2]]] {
        let project =
            Project::with_docs(&[("docs/v1.md", "one\n"), ("docs/v2.md", "one\nshared\ntwo\n")]);
        let before = snapshot(&project);
        let (mut client, changes) = replace_v1_by_v2(&project);
        for group in groups {
            undo(&mut client, &Vec::from_iter(group.iter().map(|at| changes[*at].clone())));
        }
        assert_same(&snapshot(&project), &before, &format!("{groups:?}"));
    }
}

#[test]
fn the_edit_of_a_deleted_page_is_not_undone_in_its_successor() {
    let project =
        Project::with_docs(&[("docs/v1.md", "one\n"), ("docs/v2.md", "one\nshared\ntwo\n")]);
    let (mut client, [edited, deleted, _]) = replace_v1_by_v2(&project);
    let failure = client.fails("version_conflict", "undo_changes", json!({"changes": [edited]}));
    assert_eq!(failure["conflicts_with"], deleted);
}

#[test]
fn an_edit_is_undone_where_an_undo_of_several_changes_has_put_its_page() {
    let project = Project::with_docs(&[("docs/v1.md", "one\n"), ("docs/v2.md", "two\n")]);
    let (mut client, [_, deleted, moved]) = replace_v1_by_v2(&project);
    let later = append(&mut client, "v1", "shared");
    undo(&mut client, &[deleted, moved]);
    undo(&mut client, &[later]);
    assert_eq!(
        [project.text("docs/v1.md"), project.text("docs/v2.md")],
        ["one\nshared\n", "two\n"]
    );
}

#[test]
fn two_files_with_one_name_are_two_pages() {
    let project =
        Project::with_docs(&[("docs/b.md", "plain okapi\n"), ("docs/b.mdx", "fancy okapi\n")]);
    let (before, mut client) = (snapshot(&project), project.serve());
    let listed = |client: &mut Client| client.ok("list_pages", json!({}))["pages"].take();
    assert_eq!(strings(&listed(&mut client), "/page_id"), ["b", "b.mdx"]);
    assert_eq!(client.ok("grep_pages", json!({"pattern": "okapi"}))["total_matches"], 2);
    let issues = client.ok("lint_pages", json!({"severity": "warning"}))["issues"].take();
    assert_eq!([&issues[0]["type"], &issues[0]["page"]], ["name-clash", "b.mdx"]);
    assert!(issues[0]["message"].as_str().unwrap().starts_with("b.md and b.mdx"));

    for (gone, stays) in [("b.mdx", "b.md"), ("b.md", "b.mdx")] {
        let edited = append(&mut client, gone, "more");
        assert!(project.text(&format!("docs/{gone}")).ends_with("more\n"));
        let deleted = change(&mut client, "delete_page", gone, json!({}));
        assert_eq!(
            snapshot(&project).get(&format!("docs/{stays}")),
            before.get(&format!("docs/{stays}"))
        );
        assert_eq!(strings(&listed(&mut client), "/page_id"), ["b"]);
        client.fails("not_found", "get_page", json!({"page_id": gone}));
        undo(&mut client, &[deleted]);
        undo(&mut client, &[edited]);
        assert_same(&snapshot(&project), &before, gone);
        assert_eq!(strings(&listed(&mut client), "/page_id"), ["b", "b.mdx"]);
    }
}

#[test]
fn the_undo_of_a_move_leaves_an_older_link_alone() {
    let project = Project::with_docs(&[("docs/a.md", "text\n"), ("docs/p.md", "[soon](b.md)\n")]);
    let mut client = project.serve();
    let moved = change(&mut client, "move_page", "a", json!({"new_id": "b"}));
    project.put("docs/p.md", "[soon](b.md)\n\n[new](./b.md#x)\n");
    undo(&mut client, &[moved]);
    assert_eq!(project.text("docs/p.md"), "[soon](b.md)\n\n[new](./a.md#x)\n");
}

#[test]
fn the_undo_of_a_move_leaves_an_older_entry_of_the_navigation_alone() {
    let config = "site_name: S\nnav:\n  - Soon: b.md\n  - Now: a.md\n";
    let project = Project::with_docs(&[("mkdocs.yml", config), ("docs/a.md", "text\n")]);
    let mut client = project.serve();
    let moved = change(&mut client, "move_page", "a", json!({"new_id": "b"}));
    project.put("mkdocs.yml", project.text("mkdocs.yml") + "  - New: b.md\n");
    undo(&mut client, &[moved]);
    assert_eq!(project.text("mkdocs.yml"), format!("{config}  - New: a.md\n"));
}

#[test]
fn an_undo_leaves_the_folders_that_were_there() {
    let project = Project::with_docs(&[("docs/own/only.md", "text\n")]);
    fs::create_dir(project.root().join("docs/empty")).unwrap();
    set_mode(&project.root().join("docs/own"), 0o700);
    let (before, mut client) = (snapshot(&project), project.serve());
    for page in ["empty/new", "empty/deep/new", "fresh/new"] {
        let request = json!({"title": "New", "page_id": page, "content": "x"});
        let created = client.ok("create_page", request)["change"].take();
        undo(&mut client, &[created]);
        assert_same(&snapshot(&project), &before, page);
    }
    let deleted = change(&mut client, "delete_page", "own/only", json!({}));
    assert!(!project.root().join("docs/own").exists());
    undo(&mut client, &[deleted]);
    assert_eq!(mode(&project, "docs/own"), 0o700);
}

#[test]
fn a_change_is_undone_in_a_file_that_has_been_converted_since() {
    let conversions: [fn(&str) -> String; 4] = [
        |text| {
            text.split_inclusive('\n')
                .map(|line| {
                    line.strip_suffix('\n')
                        .map_or(format!("{line}\r"), |line| format!("{line}\r\n"))
                })
                .collect()
        },
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ];
    for convert in conversions {
        let old =
            [("README.md", "[a](docs/a.md)\n"), ("docs/p.md", "first\n\n[a](a.md)\n\ngone\n")];
        let project = Project::with_docs(&[old[0], old[1], ("docs/a.md", "text\n")]);
        let mut client = project.serve();
        let edit = json!({"section_anchor": "(top)", "new_text": "other\n\n[a](a.md)", "allow_shrink": true});
        let changes = [
            change(&mut client, "apply_edit", "p", edit),
            change(&mut client, "move_page", "a", json!({"new_id": "b"})),
            client.ok("create_page", json!({"title": "New", "content": "x\n\ny"}))["change"].take(),
        ];
        for file in ["README.md", "docs/p.md", "docs/new.md"] {
            project.put(file, convert(&project.text(file)));
        }
        undo(&mut client, &changes);
        old.into_iter().for_each(|(file, text)| assert_eq!(project.text(file), convert(text)));
        assert!(!project.root().join("docs/new.md").exists());
    }
}

/// Projects are told apart by when their folders were made, which some disks do not keep.
fn keeps_birth_times(project: &Project) -> bool {
    let is_kept = project.root().metadata().unwrap().created().is_ok();
    if !is_kept {
        wikismith_testkit::skip::show_skip("this disk keeps no birth times");
    }
    is_kept
}

#[test]
fn a_running_server_writes_nothing_once_its_project_is_renamed() {
    let project = Project::with_docs(&[("docs/a.md", "text\n")]);
    let mut client = project.serve();
    let writes = [
        ("wiki_add", json!({"title": "New", "content": "x"})),
        ("create_page", json!({"title": "New", "content": "x"})),
    ];
    client.ok("wiki_add", json!({"title": "First", "content": "x"}));
    fs::rename(project.root(), project.root().with_file_name("renamed")).unwrap();
    writes
        .iter()
        .for_each(|(tool, request)| drop(client.fails("unavailable", tool, request.clone())));
    assert!(!project.root().exists());

    project.put("docs/a.md", "another project\n");
    if keeps_birth_times(&project) {
        let before = snapshot(&project);
        writes
            .into_iter()
            .for_each(|(tool, request)| drop(client.fails("unavailable", tool, request)));
        drop(client);
        assert_same(&snapshot(&project), &before, "the new project");
    }
}

#[test]
fn history_and_proposals_go_with_a_renamed_project_and_not_to_its_successor() {
    let project = Project::with_docs(&[("docs/a.md", "text\n")]);
    if !keeps_birth_times(&project) {
        return;
    }
    append(&mut project.serve(), "a", "saved");
    let edit = json!({"section_anchor": "(top)", "operation": "append", "new_text": "proposed"});
    let mut proposer = project.serve_with(&["--require-approval"]);
    let proposal = on_page(&mut proposer, "apply_edit", "a", edit).unwrap()["proposal"].take();
    let renamed = project.root().with_file_name("renamed");
    fs::rename(project.root(), &renamed).unwrap();

    project.put("wikismith.toml", fs::read(renamed.join("wikismith.toml")).unwrap());
    project.put("docs/a.md", "text\nsaved\n");
    let mut successor = project.serve();
    for request in [json!({}), json!({"proposals": true})] {
        assert_eq!(successor.ok("list_changes", request)["changes"], json!([]));
    }
    append(&mut successor, "a", "its own");

    for words in [&["approve", proposal.as_str().unwrap()][..], &["undo", "1"]] {
        let output = run(project.command().current_dir(&renamed).args(words), b"");
        assert_eq!(output.code, 0, "{output:?}");
    }
    assert_eq!(fs::read_to_string(renamed.join("docs/a.md")).unwrap(), "text\nproposed\n");
    assert_eq!(project.text("docs/a.md"), "text\nsaved\nits own\n");
    assert_eq!(successor.ok("list_changes", json!({}))["changes"].as_array().unwrap().len(), 1);
    assert!(!project.run(&["doctor"]).stdout.contains("--adopt"));
}

#[test]
fn a_project_that_is_restored_from_a_backup_adopts_its_history() {
    let project = Project::with_docs(&[("docs/a.md", "text\n")]);
    if !keeps_birth_times(&project) {
        return;
    }
    append(&mut project.serve(), "a", "saved");
    let script = "cd .. && cp -a project backup && rm -r project && mv backup project";
    assert_eq!(run(project.program("sh").args(["-c", script]), b"").code, 0);
    assert!(project.run(&["doctor"]).stdout.contains("history --adopt"));
    for words in [&["history", "--adopt", "docs"][..], &["undo", "1"]] {
        let output = project.run(words);
        assert_eq!(output.code, 0, "{output:?}");
    }
    assert_eq!(project.text("docs/a.md"), "text\n");
}

#[test]
fn each_of_two_files_with_one_name_keeps_its_own_history() {
    let project = Project::with_docs(&[("docs/b.md", "plain\n"), ("docs/b.mdx", "fancy\n")]);
    let mut client = project.serve();
    append(&mut client, "b.mdx", "more");
    let before = snapshot(&project);
    let first_text = |client: &mut Client, page| {
        client.ok("get_page", json!({"page_id": page, "revision": "1"}))["content"].take()
    };
    for gone in ["b.md", "b.mdx"] {
        change(&mut client, "delete_page", gone, json!({}));
        assert_eq!(
            strings(&client.ok("list_pages", json!({"deleted": true}))["pages"], "/page_id"),
            [gone]
        );
        assert_eq!(
            ["b.md", "b.mdx"].map(|page| first_text(&mut client, page)),
            ["plain\n", "fancy\n"]
        );
        let revision =
            client.ok("page_history", json!({"page_id": gone}))["revisions"][1]["revision"].take();
        client.ok("restore_page", json!({"page_id": gone, "revision": revision}));
        assert_same(&snapshot(&project), &before, gone);
        assert_eq!(
            ["b.md", "b.mdx"].map(|page| first_text(&mut client, page)),
            ["plain\n", "fancy\n"]
        );
    }
}

#[test]
fn an_extract_is_undone_after_git_has_cleaned_its_new_page_away() {
    let project = Project::with_docs(&[("docs/a.md", "# A\n\n## Part\n\ntext\n")]);
    let (before, mut client) = (snapshot(&project), project.serve());
    let extracted = change(
        &mut client,
        "apply_edit",
        "a",
        json!({"section_anchor": "part", "operation": "extract", "new_text": "New"}),
    );
    fs::remove_file(project.root().join("docs/new.md")).unwrap();
    undo(&mut client, &[extracted]);
    assert_same(&snapshot(&project), &before, "after the undo");
}
