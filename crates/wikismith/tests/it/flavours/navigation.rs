//! Navigation and redirects, as lint reads them and as writes keep them.

use serde_json::json;

use super::{NONE, Site};
use crate::support::strings;

const NAV: &str = "site_name: s\nnav:\n  - index.md # first\n  - Gear:\n      - Pump: gear/pump.md\n      - gear/valve.md\n  - about.md\n";

fn mkdocs(config: &str) -> Site {
    Site::new(&[
        ("mkdocs.yml", config),
        ("docs/index.md", "# Home\n"),
        ("docs/about.md", "# About\n"),
        ("docs/gear/pump.md", "# Pump\n\nText.\n\n## Seal\n\nRubber.\n"),
        ("docs/gear/valve.md", "# Valve\n"),
    ])
}

#[test]
fn a_dead_entry_is_an_error_and_a_page_without_one_an_orphan() {
    let site = mkdocs(&NAV.replace("about.md", "gone.md"));
    assert_eq!(site.findings(), ["mkdocs.yml:7 error broken-ref"]);
    let orphans = site.serve().ok("lint_pages", json!({"type": "orphan"}));
    assert_eq!(strings(&orphans["issues"], "/page"), ["about"]);
}

#[test]
fn an_entry_whose_page_git_ignores_is_unchecked() {
    let site = mkdocs(&format!("{NAV}  - made/cli.md\n"));
    site.0.put(".gitignore", "docs/made/\n");
    site.0.git("init --quiet");
    let lint = site.serve().ok("lint_pages", json!({}));
    assert_eq!(strings(&lint["issues"], "/type"), ["unchecked"]);
    assert_eq!(lint["stats"]["references"], json!({"checked": 4, "unchecked": 1}));
}

#[test]
fn a_new_page_is_listed_beside_its_source_or_last_among_its_neighbours() {
    let site = mkdocs(NAV);
    site.extract("gear/pump", "Seal", "Seal kit");
    site.serve().ok("create_page", json!({"title": "Hose", "content": "x", "space": "gear"}));
    let added = "      - gear/seal-kit.md\n      - gear/valve.md\n      - gear/hose.md\n";
    let expected = NAV.replace("      - gear/valve.md\n", added);
    assert_eq!(site.read("mkdocs.yml").replace("Seal kit: ", ""), expected);
}

#[test]
fn entries_go_with_their_pages_and_come_back_with_an_undo() {
    let site = mkdocs(NAV);
    let before = site.0.files();
    site.write("delete_page", "gear/valve", json!({}));
    site.write("delete_page", "gear/pump", json!({"merge_into": "about"}));
    assert_eq!(site.read("mkdocs.yml"), "site_name: s\nnav:\n  - index.md # first\n  - about.md\n");
    let changes = site.serve().ok("list_changes", json!({}));
    for change in strings(&changes["changes"], "/change") {
        assert_eq!(site.run(&["undo", change]).code, 0);
    }
    assert_eq!(site.0.files(), before);
}

#[test]
fn a_new_title_shows_in_the_heading_and_the_entry() {
    let site = mkdocs(NAV);
    site.0.put("docs/about.md", "[p](gear/pump.md#pump)\n");
    site.write("move_page", "gear/pump", json!({"new_title": "Big pump"}));
    assert!(site.read("docs/gear/big-pump.md").starts_with("# Big pump\n"));
    assert_eq!(site.read("mkdocs.yml"), NAV.replace("Pump: gear/pump", "Big pump: gear/big-pump"));
    assert_eq!(site.read("docs/about.md"), "[p](gear/big-pump.md#big-pump)\n");
}

#[test]
fn a_merged_chapter_leaves_its_children_in_the_summary() {
    let site = Site::new(&[
        ("book.toml", "book.src = 'docs'\n"),
        ("docs/SUMMARY.md", "- [Oven](oven.md)\n- [Grill](grill.md)\n  - [Coal](coal.md)\n"),
        ("docs/oven.md", "# Oven\n"),
        ("docs/grill.md", "# Grill\n"),
        ("docs/coal.md", "# Coal\n\n[g](grill.md)\n"),
    ]);
    site.write("delete_page", "grill", json!({"merge_into": "oven"}));
    assert_eq!(site.read("docs/SUMMARY.md"), "- [Oven](oven.md)\n- [Coal](coal.md)\n");
    assert_eq!(site.read("docs/coal.md"), "# Coal\n\n[g](oven.md#grill)\n");
}

#[test]
fn a_deleted_doc_leaves_its_sidebar() {
    let site = Site::new(&[
        ("docusaurus.config.js", "export default {}"),
        ("sidebars.js", "export default { main: ['a', {type: 'doc', id: 'b'}, 'c'] };\n"),
        ("docs/a.md", "# A\n"),
        ("docs/b.md", "# B\n"),
        ("docs/c.md", "# C\n"),
    ]);
    site.write("delete_page", "b", json!({}));
    assert_eq!(site.read("sidebars.js"), "export default { main: ['a', 'c'] };\n");
    assert_eq!(site.findings(), NONE);
}

#[test]
fn each_builder_records_a_redirect_in_its_own_way() {
    let plugin = "plugins:\n  - redirects:\n      redirect_maps:\n        older.md: a.md\n";
    for (config, text, holder, expected) in [
        ("mkdocs.yml", plugin, "mkdocs.yml", "older.md: b.md\n        a.md: b.md\n"),
        ("book.toml", "[book]\nsrc = 'docs'\n", "book.toml", "\"/a.html\" = \"b.html\""),
        ("hugo.toml", "contentDir = 'docs'\n", "docs/b.md", "/a/"),
    ] {
        let summary = ("docs/SUMMARY.md", "- [A](a.md)\n");
        let site = Site::new(&[(config, text), ("docs/a.md", "# A\n")]);
        if config == "book.toml" {
            site.0.put(summary.0, summary.1);
        }
        let moved = site.write("move_page", "a", json!({"new_id": "b", "redirect": true}));
        assert!(site.read(holder).contains(expected), "{}", site.read(holder));
        assert_eq!((site.findings(), &moved["unrepaired"]), (Vec::new(), &json!([])));
    }
    let request = json!({"new_id": "b", "redirect": true});
    mkdocs(NAV).refuses("unsupported", "move_page", "about", request);
}

#[test]
fn backlinks_come_from_the_navigation_and_the_rest_of_the_project() {
    let site = mkdocs(NAV);
    site.0.put("tools/a/b/c/NOTES.md", "\n[p](../../../../docs/gear/pump.md#seal)\n");
    let page = site.serve().ok("get_page", json!({"page_id": "gear/pump", "backlinks": true}));
    assert_eq!(strings(&page["backlinks"], "/page_id"), ["mkdocs.yml", "tools/a/b/c/NOTES.md"]);
    site.rename("gear/pump", "Seal", "Gasket");
    assert!(site.read("tools/a/b/c/NOTES.md").contains("pump.md#gasket)"));
}

#[test]
fn a_merge_has_a_dry_run_and_its_undo_warns_of_nothing_after_a_move() {
    let site = Site::new(&[
        ("mkdocs.yml", "site_name: s\n"),
        ("docs/about.md", "# About\n\nText.\n"),
        ("docs/block.md", "::: plugin\n"),
        ("docs/a.md", "[about](about.md)\n"),
    ]);
    let before = site.0.files();
    let preview = site.run(&["delete", "about", "--merge-into", "block", "--dry-run"]).stdout;
    assert!(preview.contains("+[about](block.md#about)"), "{preview}");
    assert_eq!(site.0.files(), before);

    site.run(&["delete", "about", "--merge-into", "block"]);
    assert!(site.read("docs/block.md").starts_with("::: plugin\n\n#"));
    site.run(&["move", "a", "--to", "sub/a"]);
    let undone = site.run(&["undo", "--since", "1h"]);
    assert!(!(undone.stdout + &undone.stderr).contains("warning"));
    assert_eq!(site.read("docs/a.md"), "[about](about.md)\n");
}
