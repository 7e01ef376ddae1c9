//! Pages and files that are symbolic links.

use std::fs;

use serde_json::json;

use super::{append, assert_same, change, link, move_folder, on_page, snapshot, undo};
use crate::support::{Project, strings};

fn target(project: &Project, path: &str) -> String {
    fs::read_link(project.root().join(path)).unwrap().display().to_string()
}

#[test]
fn a_link_to_the_readme_is_a_page() {
    let readme = "# Home\n\nOkapi, [as on the host](docs/a.md) and [as on the site](a.md).\n";
    let project = Project::with_docs(&[("README.md", readme), ("docs/a.md", "[home](index.md)\n")]);
    link(&project, "docs/index.md", "../README.md");
    let (before, mut client) = (snapshot(&project), project.serve());
    assert_eq!(project.run(&["lint"]).code, 0);
    let found = client.ok("search_pages", json!({"query": "okapi"}))["results"].take();
    assert_eq!(strings(&found, "/page_id"), ["index"]);

    let changes = [
        append(&mut client, "index", "More."),
        change(&mut client, "move_page", "a", json!({"new_id": "sub/b"})),
    ];
    assert!(project.text("README.md").contains("(docs/sub/b.md) and [as on the site](sub/b.md)"));
    assert!(
        project.text("README.md").contains("More.")
            && target(&project, "docs/index.md") == "../README.md"
    );
    for tool in ["delete_page", "move_page"] {
        let request = if tool == "move_page" { json!({"new_id": "z"}) } else { json!({}) };
        assert_eq!(
            on_page(&mut client, tool, "index", request).unwrap_err()["kind"],
            "unsafe_edit"
        );
    }
    undo(&mut client, &changes);
    assert_same(&snapshot(&project), &before, "after the undo");

    project.put("README.md", "Tapir.\n");
    assert_eq!(
        client.ok("search_pages", json!({"query": "tapir"}))["results"][0]["page_id"],
        "index"
    );
    assert_eq!(client.ok("grep_pages", json!({"pattern": "Tapir"}))["total_matches"], 1);
}

#[test]
fn a_link_that_works_only_beside_the_readme_is_never_fixed() {
    let readme = "[guide](docs/guide.md)\n";
    let project = Project::with_docs(&[
        ("mkdocs.yml", "site_name: S\n"),
        ("README.md", readme),
        ("docs/guide.md", "x\n"),
    ]);
    link(&project, "docs/index.md", "../README.md");
    let output = project.run(&["lint", "--fix"]);
    assert!(output.code == 0 && output.stdout.contains("works only in ../README.md"), "{output:?}");
    assert_eq!(project.text("README.md"), readme);
}

#[test]
fn any_other_link_is_passed_over() {
    let project = Project::with_docs(&[(".gitignore", "/local.md\n"), ("docs/a.md", "text\n")]);
    for file in ["local.md", ".github/hidden.md", "keys.env", "../outside.md"] {
        project.put(file, "okapi a");
    }
    let targets = [
        "local.md",
        ".github/hidden.md",
        "keys.env",
        "../outside.md",
        "missing.md",
        "docs",
        "docs/l6.md",
    ];
    for (at, target) in targets.into_iter().enumerate() {
        link(&project, &format!("docs/l{at}.md"), &format!("../{target}"));
    }
    let mut client = project.serve();
    assert_eq!(strings(&client.ok("list_pages", json!({}))["pages"], "/page_id"), ["a"]);
    assert_eq!(client.ok("grep_pages", json!({"pattern": "okapi"}))["total_matches"], 0);
    (0..targets.len()).for_each(|at| {
        assert!(client.call("get_page", json!({"page_id": format!("l{at}")})).is_err())
    });
    assert_eq!(project.run(&["lint"]).code, 0);
    change(&mut client, "move_page", "a", json!({"new_id": "b"}));
}

#[test]
fn a_link_follows_its_target() {
    let project = Project::with_docs(&[("docs/a.md", "# A\n"), ("docs/b.md", "# B\n")]);
    let whole = project.root().canonicalize().unwrap().join("docs/a.md").display().to_string();
    let links =
        [("docs/sub/alias.md", "./../a.md"), ("README.md", "docs/a.md"), ("docs/whole.md", &whole)];
    links.iter().for_each(|(path, target)| link(&project, path, target));
    let (before, mut client) = (snapshot(&project), project.serve());
    for (tool, request, new) in [
        ("move_page", json!({"new_id": "new/a"}), "new/a.md"),
        ("delete_page", json!({"merge_into": "b"}), "b.md"),
    ] {
        let made = change(&mut client, tool, "a", request);
        let expected = [format!("../{new}"), format!("docs/{new}"), whole.replace("a.md", new)];
        assert_eq!(links.map(|(path, _)| target(&project, path)), expected);
        undo(&mut client, &[made]);
        assert_same(&snapshot(&project), &before, tool);
    }
    let deleted = on_page(&mut client, "delete_page", "a", json!({})).unwrap();
    assert!(deleted["notice"].as_str().unwrap().contains("sub/alias.md now leads nowhere"));
}

#[test]
fn the_links_in_a_folder_move_with_it() {
    let project = Project::with_docs(&[
        ("README.md", "[guide](docs/b.md)\n"),
        ("docs/ops/a.md", "text\n"),
        ("docs/b.md", "[home](ops/index.md)\n"),
    ]);
    let links = [
        ("index.md", "../../README.md", "../../../README.md"),
        ("same.md", "a.md", "a.md"),
        ("up.md", "../b.md", "../../b.md"),
        ("dead", "../nothing", "../../nothing"),
    ];
    links.iter().for_each(|(name, old, _)| link(&project, &format!("docs/ops/{name}"), old));
    let (before, mut client) = (snapshot(&project), project.serve());
    let moved = move_folder(&mut client, "ops/", "new/ops/").unwrap()["change"].take();
    links.iter().for_each(|(name, _, new)| {
        assert_eq!(target(&project, &format!("docs/new/ops/{name}")), *new)
    });
    assert_eq!(project.text("docs/b.md"), "[home](new/ops/index.md)\n");
    assert_eq!(project.text("README.md"), "[guide](docs/b.md)\n");
    undo(&mut client, &[moved]);
    assert_same(&snapshot(&project), &before, "after the undo");
}
