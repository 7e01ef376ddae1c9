//! No write takes a page off a site, or puts one on it, unless it is asked to.

use serde_json::json;

use super::{NONE, Site};

const HUGO: (&str, &str) = ("hugo.toml", "contentDir = 'docs'\n");
const MKDOCS: (&str, &str) = ("mkdocs.yml", "site_name: s\n");

#[test]
fn a_move_that_would_hide_a_page_is_refused() {
    for (config, other, to) in [
        (HUGO, "docs/g/b.md", "g/index"),
        (HUGO, "docs/g/index.md", "g/a"),
        (HUGO, "docs/g/b.md", "g"),
        (HUGO, "docs/g.md", "g/a"),
        (MKDOCS, "docs/g/README.md", "g/index"),
        (MKDOCS, "docs/g/index.md", "g/README"),
        (MKDOCS, "docs/g.md", "g/index"),
    ] {
        let site = Site::new(&[config, (other, "text"), ("docs/a.md", "text")]);
        site.refuses("unsafe_edit", "move_page", "a", json!({"new_id": to}));
    }
}

#[test]
fn a_part_of_a_bundle_does_not_become_a_page() {
    let site = Site::new(&[HUGO, ("docs/s/pump/index.md", "a"), ("docs/s/pump/part.md", "b")]);
    site.refuses("unsafe_edit", "move_page", "s/pump/index", json!({"new_id": "s/gear"}));
}

#[test]
fn lint_sees_at_once_that_a_new_file_hides_a_page() {
    let site = Site::new(&[MKDOCS, ("docs/a.md", "[g](g/README.md)"), ("docs/g/README.md", "")]);
    assert_eq!(site.run(&["search", "g"]).code, 0);
    assert_eq!(site.findings(), NONE);
    site.0.put("docs/g/index.md", "");
    site.0.put("docs/g.md", "");
    assert_eq!(site.findings(), ["a:1 error broken-ref", "g/index:null warning name-clash"]);
}

#[test]
fn an_excluded_page_stays_excluded_and_so_do_its_namesakes() {
    for (config, to, expected) in [
        ("exclude_docs: a.md\n", "x/[a] b", "exclude_docs: \"x/\\\\[a] b.md\"\n"),
        ("exclude_docs: |\n  a.md\n", "b", "exclude_docs: |\n  /b.md\n"),
        ("exclude_docs: |\n  a.md\n  b.md\n", "c", "exclude_docs: |\n  c.md\n  b.md\n"),
    ] {
        let site = Site::new(&[("mkdocs.yml", config), ("docs/a.md", ""), ("docs/g/b.md", "")]);
        site.write("move_page", "a", json!({"new_id": to}));
        assert_eq!(site.read("mkdocs.yml"), expected);
    }
    let config = "exclude_docs: |\n  a.md\n";
    let site = Site::new(&[("mkdocs.yml", config), ("docs/a.md", ""), ("docs/g/a.md", "")]);
    let moved = site.write("move_page", "a", json!({"new_id": "c"}));
    assert!(moved["notice"].as_str().unwrap().contains("is now published"));
    assert_eq!(site.read("mkdocs.yml"), config);
}
