//! No write shows to more people what was hidden.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use super::{assert_same, change, commit_all, link, mode, move_folder, on_page, snapshot, undo};
use crate::support::{Project, set_mode};

const BODY: &str = "# Plans\n\n## Secret\n\nHush.\n";

fn extract() -> Value {
    json!({"section_anchor": "secret", "operation": "extract", "new_text": "New"})
}

/// Fails unless both ways of giving the text of `source` to the page `open` are refused.
#[track_caller]
fn assert_stays_out_of_the_open(project: &Project, source: &str) {
    let (before, mut client) = (snapshot(project), project.serve());
    for (tool, request) in [
        ("delete_page", json!({"merge_into": "open"})),
        (
            "apply_edit",
            json!({"section_anchor": "secret", "operation": "move_after", "target_page": "open"}),
        ),
    ] {
        let failure = on_page(&mut client, tool, source, request).unwrap_err();
        assert_eq!(failure["kind"], "unsafe_edit", "{failure}");
        assert!(failure["hint"].as_str().unwrap().contains("Publish the source page first"));
    }
    assert_same(&snapshot(project), &before, source);
}

#[test]
fn the_text_of_a_draft_stays_in_drafts() {
    for (marker, fence, key) in [
        ("docusaurus.config.js", "---", "draft: true"),
        ("docusaurus.config.js", "---", "unlisted: true"),
        ("docs/.obsidian/app.json", "---", "publish: false"),
        ("no-builder", "---", "published: false"),
        ("no-builder", "---", "publishDate: 2999-01-01"),
        ("no-builder", "+++", "draft = true"),
    ] {
        let source = format!(
            "{fence}\n{key}\n{}{fence}\n{BODY}",
            if fence == "+++" { "title = 'P'\n" } else { "" }
        );
        let open = if fence == "+++" { "+++\ntitle = 'O'\n+++\n" } else { "# Open\n" };
        let project = Project::with_docs(&[
            (marker, "{}"),
            ("docs/plans.md", &source),
            ("docs/open.md", open),
        ]);
        assert_stays_out_of_the_open(&project, "plans");
        let mut client = project.serve();
        change(&mut client, "apply_edit", "plans", extract());
        let new = client.ok("get_page", json!({"page_id": "New"}))["content"].take();
        assert!(new.as_str().unwrap().lines().any(|line| line == key), "{new}");
        change(&mut client, "delete_page", "New", json!({"merge_into": "plans"}));
        change(&mut client, "delete_page", "open", json!({"merge_into": "plans"}));
    }
}

#[test]
fn the_text_of_a_page_that_a_book_does_not_list_stays_unlisted() {
    let summary = "# Summary\n\n- [Open](open.md)\n";
    let project = Project::with_docs(&[
        ("book.toml", "[book]\nsrc = \"docs\"\n"),
        ("docs/SUMMARY.md", summary),
        ("docs/open.md", "# Open\n\n## Secret\n\nNot at all.\n"),
        ("docs/plans.md", BODY),
    ]);
    assert_stays_out_of_the_open(&project, "plans");
    let mut client = project.serve();
    let extracted = change(&mut client, "apply_edit", "plans", extract());
    assert_eq!(project.text("docs/SUMMARY.md"), summary);
    undo(&mut client, &[extracted]);
    change(&mut client, "apply_edit", "open", extract());
    assert!(project.text("docs/SUMMARY.md").contains("new.md"));
}

#[test]
fn an_extract_that_could_not_be_hidden_alike_is_refused() {
    let project = Project::with_docs(&[
        ("mkdocs.yml", "site_name: S\nexclude_docs: |\n  plans.md\n"),
        ("docs/plans.md", BODY),
        ("docs/open.md", "# Open\n"),
    ]);
    assert_stays_out_of_the_open(&project, "plans");
    let failure = on_page(&mut project.serve(), "apply_edit", "plans", extract()).unwrap_err();
    assert_eq!(failure["kind"], "unsafe_edit");
}

#[test]
fn the_text_of_a_private_file_or_folder_stays_private() {
    for (private, bits, source) in
        [("docs/plans.md", 0o600, "plans"), ("docs/own", 0o700, "own/plans")]
    {
        let project = Project::with_docs(&[
            ("docs/plans.md", BODY),
            ("docs/own/plans.md", BODY),
            ("docs/open.md", "# Open\n"),
        ]);
        set_mode(&project.root().join(private), bits);
        assert_stays_out_of_the_open(&project, source);
        let mut client = project.serve();
        let (file, new) =
            (format!("docs/{source}.md"), format!("docs/{}.md", source.replace("plans", "new")));
        let extracted = change(&mut client, "apply_edit", source, extract());
        assert_eq!(mode(&project, &new), mode(&project, &file));
        let undone = undo(&mut client, &[extracted]);
        undo(&mut client, &[undone]);
        assert_eq!(mode(&project, &new), mode(&project, &file));
    }
}

#[test]
fn a_folder_moves_with_its_modes_and_its_empty_folders() {
    let project =
        Project::with_docs(&[("docs/own/deep/a.md", "text\n"), ("docs/open/b.md", "text\n")]);
    fs::create_dir(project.root().join("docs/own/empty")).unwrap();
    let modes = [("", 0o700), ("/deep", 0o750), ("/empty", 0o711)];
    modes
        .iter()
        .for_each(|(path, bits)| set_mode(&project.root().join(format!("docs/own{path}")), *bits));
    let (before, mut client) = (snapshot(&project), project.serve());
    assert_eq!(move_folder(&mut client, "own/", "open/").unwrap_err()["kind"], "unsafe_edit");
    let moved = move_folder(&mut client, "own/", "new/own/").unwrap()["change"].take();
    modes
        .iter()
        .for_each(|(path, bits)| assert_eq!(mode(&project, &format!("docs/new/own{path}")), *bits));
    assert!(!project.root().join("docs/own").exists());
    undo(&mut client, &[moved]);
    assert_same(&snapshot(&project), &before, "after the undo");
}

#[test]
fn what_git_ignores_goes_along_only_if_it_stays_ignored() {
    let staying = ["keys.env", "notes.md", "shot.png", "cache/a", ".keys/id"];
    let moving = ["scratch.local.md", "own.key", "build/out.md", ".gitignore", ".assets/a"];
    let project = Project::with_docs(&[("docs/ops/a.md", "![shot](shot.png)\n")]);
    staying.iter().chain(&moving).for_each(|file| project.put(&format!("docs/ops/{file}"), "x"));
    project.put(
        ".gitignore",
        format!(
            "*.local.md\n/docs/ops/cache/\n{}",
            staying.map(|file| format!("/docs/ops/{file}\n")).concat()
        ),
    );
    project.put("docs/ops/.gitignore", "/own.key\nbuild/\n");
    commit_all(&project);
    let (before, mut client) = (snapshot(&project), project.serve());
    let moved = move_folder(&mut client, "ops/", "run/").unwrap();
    assert!(moved["notice"].as_str().unwrap().contains("ops/keys.env"), "{moved}");
    let now = snapshot(&project);
    assert!(staying.iter().all(|file| now.contains_key(&format!("docs/ops/{file}"))), "{now:?}");
    assert!(moving.iter().all(|file| now.contains_key(&format!("docs/run/{file}"))), "{now:?}");
    assert_eq!(
        project.git("ls-files --others --exclude-standard"),
        "docs/run/.assets/a\ndocs/run/.gitignore\ndocs/run/a.md\n"
    );
    assert_eq!(project.text("docs/run/a.md"), "![shot](../ops/shot.png)\n");
    undo(&mut client, &[moved["change"].clone()]);
    assert_same(&snapshot(&project), &before, "after the undo");
}

#[test]
fn a_gitignore_never_leaves_what_it_hides() {
    let project =
        Project::with_docs(&[("docs/t/a.md", "text\n"), ("docs/t/.gitignore", "*.env\n")]);
    commit_all(&project);
    let mut client = project.serve();
    let moved = move_folder(&mut client, "t/", "u/").unwrap()["change"].take();
    project.put("docs/u/keys.env", "secret");
    client.fails("unsafe_edit", "undo_changes", json!({"changes": [moved]}));

    project.put("wikismith.toml", project.text("wikismith.toml") + "ignore = [\"u/keys.env\"]\n");
    assert_eq!(move_folder(&mut project.serve(), "u/", "v/").unwrap_err()["kind"], "unsafe_edit");
    assert!(!project.git("ls-files --others --exclude-standard").contains("keys.env"));
}

#[test]
fn a_private_folder_stays_private_through_a_restore_an_undo_and_a_move_out_of_it() {
    let project = Project::with_docs(&[("docs/own/sub/a.md", "text\n"), ("docs/t/b.md", "text\n")]);
    set_mode(&project.root().join("docs/own"), 0o700);
    let mut client = project.serve();
    assert_eq!(move_folder(&mut client, "own/sub/", "sub/").unwrap_err()["kind"], "unsafe_edit");
    change(&mut client, "delete_page", "own/sub/a", json!({}));
    client.ok("restore_page", json!({"page_id": "own/sub/a", "revision": "1"}));
    assert_eq!(mode(&project, "docs/own"), 0o700);

    let moved = move_folder(&mut client, "t/", "u/").unwrap()["change"].take();
    set_mode(&project.root().join("docs/u"), 0o700);
    undo(&mut client, &[moved]);
    assert_eq!(mode(&project, "docs/t"), 0o700);
}

#[test]
fn a_page_that_comes_back_has_its_owner_and_group() {
    let project = Project::with_docs(&[("docs/a.md", "text\n")]);
    let file = project.root().join("docs/a.md");
    if std::os::unix::fs::chown(&file, Some(61_001), Some(61_000)).is_err() {
        return wikismith_testkit::skip::show_skip("only root can give a file away");
    }
    let mut client = project.serve();
    let deleted = change(&mut client, "delete_page", "a", json!({}));
    undo(&mut client, &[deleted]);
    assert_eq!([file.metadata().unwrap().uid(), file.metadata().unwrap().gid()], [61_001, 61_000]);
}

#[test]
fn a_new_title_does_not_publish_a_page_that_its_name_hides() {
    let project = Project::with_docs(&[("docusaurus.config.js", ""), ("docs/_plans.md", BODY)]);
    let mut client = project.serve();
    let failure =
        on_page(&mut client, "move_page", "_plans", json!({"new_title": "Better"})).unwrap_err();
    assert_eq!(failure["kind"], "unsafe_edit");
    change(&mut client, "move_page", "_plans", json!({"new_id": "better"}));
}

#[test]
fn a_symbolic_link_is_as_hidden_as_its_file() {
    let project = Project::with_docs(&[("internal/plans.md", BODY), ("docs/open.md", "# Open\n")]);
    link(&project, "docs/l.md", "../internal/plans.md");
    let mut scoped = project.serve_with(&[
        "--folder",
        "internal",
        "--default-wiki",
        "docs",
        "--only-pages",
        "docs:*",
    ]);
    scoped.fails("forbidden", "get_page", json!({"page_id": "l"}));
    assert_eq!(scoped.ok("search_pages", json!({"query": "hush"}))["results"], json!([]));

    set_mode(&project.root().join("internal"), 0o700);
    let mut client = project.serve();
    let beside =
        json!({"section_anchor": "secret", "operation": "move_after", "target_page": "open"});
    assert_eq!(on_page(&mut client, "apply_edit", "l", beside).unwrap_err()["kind"], "unsafe_edit");
    change(&mut client, "apply_edit", "l", extract());
    assert_eq!(mode(&project, "docs/new.md"), 0o600);
}
