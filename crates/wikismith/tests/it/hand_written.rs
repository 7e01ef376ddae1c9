//! Files are the truth: pages as people write them, and changes made behind our back.

use serde_json::json;

use crate::support::{Project, run, strings};

#[test]
fn every_form_of_a_page_is_found_read_and_edited_in_place() {
    let body = "# Runbook\n\n## Steps\n\nRestart the okapi.\n\n## Notes\n\nNone.";
    let forms = [
        ("plain.md", body.to_owned()),
        ("Sub Folder/Deep/PAGE.MD", format!("\u{feff}{body}\n")),
        (
            "cafe\u{301}.md",
            format!("\u{feff}---\nTitle: Runbook\n---\n{body}\n").replace('\n', "\r\n"),
        ),
        (
            "block.md",
            format!(
                "---\n# mine\nowner: ops # keep\ntags:\n  - a\n  - b\nnested: {{x: 1}}\n---\n{body}"
            ),
        ),
        ("broken.md", format!("---\ntitle: Runbook\nnote: a: b\n---\n{body}")),
    ];
    for (file, text) in forms {
        let project = Project::with(&[(file, &text)]);
        let mut client = project.serve();
        let hit = &client.ok("wiki_query", json!({"query": "okapi"}))["results"][0];
        assert_eq!((&hit["page"]["filename"], &hit["section"]), (&json!(file), &json!("steps")));
        let read = client.ok("wiki_read", json!({"page": " RUNBOOK ", "section": "Steps"}));
        assert_eq!(read["content"], "Restart the okapi.");
        client.fails("already_exists", "create_page", json!({"title": "runbook!", "content": "x", "space": file.rsplit_once('/').map(|(space, _)| space)}));
        client.ok("wiki_ingest", json!({"title": file, "section": "steps", "content": "Wait.", "expected_version": read["section_version"]}));
        assert_eq!(project.read(file), text.replace("Restart the okapi.", "Wait."));
    }
}

#[test]
fn ingest_maintains_only_the_keys_that_a_page_has() {
    let project = Project::with(&[
        ("a.md", "hi\r\n"),
        ("b.md", "---\nUpdated: 31 Jan 2020\nlinks: [by-hand.md]\nconfidence: Low\n---\nhi\n"),
    ]);
    let mut client = project.serve();
    assert_eq!(client.ok("wiki_lint", json!({}))["stats"]["staleCount"], 1);
    for title in ["a", "b"] {
        client.ok("wiki_ingest", json!({"title": title, "content": "See\n[[A]]."}));
    }
    assert!(
        project.read("a.md").starts_with("hi\r\n\r\n---\r\n\r\n## Update (")
            && project.read("a.md").ends_with("See\r\n[[A]].\r\n")
    );
    assert!(
        project
            .read("b.md")
            .contains("Z\nlinks: [\"by-hand.md\", \"a.md\"]\nconfidence: Low\n---\n")
    );
    assert_eq!(client.ok("wiki_lint", json!({}))["stats"]["staleCount"], 0);
    client.ok("wiki_ingest", json!({"title": "b", "confidence": "high", "tags": ["x", "y"]}));
    client.ok(
        "wiki_ingest",
        json!({"title": "b", "confidence": "low", "tags": ["z"], "replace_metadata": true}),
    );
    let now = &client.ok("wiki_read", json!({"page": "b"}))["frontmatter"];
    assert_eq!((&now["confidence"], &now["tags"]), (&json!("low"), &json!(["z"])));
}

#[test]
fn a_change_by_another_program_shows_in_the_very_next_query() {
    let project = Project::with(&[("sub/page.md", "start")]);
    let mut client = project.serve();
    let modified = project.path("sub/page.md").metadata().unwrap().modified().unwrap();
    for round in 100..150 {
        project.write("sub/page.md", format!("w{round}x"));
        std::fs::File::options()
            .write(true)
            .open(project.path("sub/page.md"))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        let found = client.ok("wiki_query", json!({"query": format!("w{round}x")}));
        assert_eq!(strings(&found["results"], "/snippet"), [format!("w{round}x")]);
        assert_eq!(
            client.ok("wiki_query", json!({"query": format!("w{}x", round - 1)}))["results"],
            json!([])
        );
    }
}

#[test]
fn a_hand_edit_that_we_overwrite_can_be_brought_back() {
    let project = Project::new();
    let mut client = project.serve();
    client.ok("wiki_add", json!({"title": "A", "content": "ours"}));
    project.write("a.md", "by hand");
    let revision = client.ok("wiki_delete", json!({"page": "a"}))["previous_revision"].take();
    assert_eq!(
        client.fails("not_found", "wiki_read", json!({"page": "a"}))["revisions"][1]["revision"],
        revision
    );
    client.ok("wiki_ingest", json!({"title": "a", "restore_revision": revision}));
    assert_eq!(project.read("a.md"), "by hand");
}

#[test]
fn a_hand_written_index_is_kept_aside() {
    let project = Project::with(&[("index.md", "My own contents"), ("a.md", "text")]);
    let output = project.run(&["refresh"]);
    assert!(project.read("index.md").contains("- [a](a.md) — text"));
    assert_eq!(
        std::fs::read_to_string(output.stderr.trim().rsplit(" now ").next().unwrap()).unwrap(),
        "My own contents"
    );
}

#[test]
fn lint_honours_the_config_and_names_what_it_cannot_read() {
    let project = Project::with(&[("a.md", "---\nupdated: 01/02/2026\n---\n[[a]] 0123456789")]);
    let config =
        |text: &str| std::fs::write(project.root().join(".rcs-config.json"), text).unwrap();
    let mut client = project.serve();
    config("\u{feff}{\"Wiki\": {\"MaxPageSize\": \"10\"}}");
    assert_eq!(
        strings(&client.ok("wiki_lint", json!({}))["issues"], "/type"),
        ["broken-front-matter", "oversized"]
    );
    config("{\"wiki\": ");
    assert!(
        client.fails("invalid_argument", "wiki_lint", json!({}))["error"]
            .as_str()
            .unwrap()
            .contains(".rcs-config.json")
    );
}

#[cfg(unix)]
#[test]
fn a_save_keeps_the_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::with(&[("a.md", "text")]);
    std::fs::set_permissions(project.path("a.md"), PermissionsExt::from_mode(0o640)).unwrap();
    project.serve().ok("wiki_ingest", json!({"title": "a", "content": "more"}));
    assert_eq!(project.path("a.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_link_to_another_kind_of_file_is_broken_only_without_that_file() {
    let links = "[dir](img) [make](Makefile) [[costs.xlsx]] [[img/a.drawio|plan]]";
    let project = Project::with(&[("a.md", links)]);
    let mut client = project.serve();
    let filter = json!({"type": "broken-ref,broken-file"});
    let mut broken =
        || strings(&client.ok("lint_pages", filter.clone())["issues"], "/target").len();
    assert_eq!(broken(), 4);
    ["Makefile", "costs.xlsx", "img/a.drawio"].iter().for_each(|file| project.write(file, ""));
    assert_eq!(broken(), 0);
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

#[test]
fn a_comment_swallows_no_setting_whatever_the_line_ends() {
    let project = Project::new();
    project.put("settings", "# careful\rWIKISMITH_READ_ONLY=true\r");
    assert!(
        project.run(&["add", "A", "text", "--env-file", "settings"]).stderr.contains("read-only")
    );
}
