//! Text that one page takes from another file.

use serde_json::json;

use super::{NONE, Site};

const SNIPPETS: (&str, &str) = ("mkdocs.yml", "markdown_extensions:\n  - pymdownx.snippets\n");

#[test]
fn a_missing_snippet_code_file_or_range_is_an_error() {
    let text = "--8<-- \"docs/gone.md\"\n\n{* src/app.py ln[1:2] *}\n\n{* src/app.py ln[1:9] *}\n\n{* src/gone.py *}\n";
    let site = Site::new(&[SNIPPETS, ("docs/a.md", text), ("src/app.py", "a\nb\n")]);
    let expected = ["a:1 error broken-ref", "a:5 error broken-file", "a:7 error broken-file"];
    assert_eq!(site.findings(), expected);
}

#[test]
fn a_snippet_is_followed_and_never_merged_away() {
    let site = Site::new(&[
        SNIPPETS,
        ("docs/a.md", "# A\n\n--8<-- \"docs/kit/gloves.md\"\n"),
        ("docs/b.md", "# B\n"),
        ("docs/kit/gloves.md", "Wear gloves.\n"),
    ]);
    site.refuses("unsafe_edit", "delete_page", "kit/gloves", json!({"merge_into": "b"}));
    assert_eq!(site.run(&["move", "kit/", "--to", "safety/"]).code, 0);
    assert_eq!(site.read("docs/a.md"), "# A\n\n--8<-- \"docs/safety/gloves.md\"\n");
}

#[test]
fn an_include_of_a_book_follows_its_target_its_page_and_its_section() {
    let site = Site::new(&[
        ("book.toml", "[book]\nsrc = 'docs'\n"),
        ("docs/SUMMARY.md", "- [A](a.md)\n- [B](b.md)\n"),
        ("docs/a.md", "# A\n\n## Kit\n\n```\n{{ #include gloves.md:1 }}\n```\n"),
        ("docs/b.md", "# B\n"),
        ("docs/gloves.md", "Wear gloves.\n"),
    ]);
    site.write("move_page", "gloves", json!({"new_id": "parts/gloves"}));
    site.write("move_page", "a", json!({"new_id": "deep/a"}));
    assert!(site.read("docs/deep/a.md").contains("{{ #include ../parts/gloves.md:1 }}"));
    let away = json!({"section": "Kit", "operation": "move_after", "target_page": "b"});
    site.write("apply_edit", "deep/a", away);
    assert!(site.read("docs/b.md").contains("{{ #include parts/gloves.md:1 }}"));
    assert_eq!(site.findings(), NONE);
}

#[test]
fn imports_follow_a_doc_and_go_with_the_text_that_uses_them() {
    let page = "import Tabs from '@theme/Tabs';\n\n# Acid\n\n## Use\n\n<Tabs>x</Tabs>\n";
    let site = Site::new(&[
        ("docusaurus.config.js", "export default {}"),
        ("src/pages/acid.mdx", "import Acid from '../../docs/acid.mdx';\n\n<Acid />\n"),
        ("docs/acid.mdx", page),
    ]);
    site.write("move_page", "acid", json!({"new_id": "lab/acid"}));
    assert!(site.read("src/pages/acid.mdx").contains("'../../docs/lab/acid.mdx'"));
    site.extract("lab/acid", "Use", "Using");
    assert!(site.read("docs/lab/using.mdx").contains("import Tabs from '@theme/Tabs';"));
}

#[test]
fn each_source_of_a_picture_is_repaired() {
    let picture = "<picture><source srcset=\"d.png 1x, e.png 2x\"><img src=\"l.png\"></picture>\n";
    let site = Site::new(&[
        ("docs/a.md", picture),
        ("docs/d.png", ""),
        ("docs/e.png", ""),
        ("docs/l.png", ""),
    ]);
    site.check_move(&[], "a", "x/a");
    assert_eq!(
        site.read("docs/x/a.md"),
        "<picture><source srcset=\"../d.png 1x, ../e.png 2x\"><img src=\"../l.png\"></picture>\n"
    );
}

#[test]
fn an_include_of_a_part_follows_that_part_or_gets_a_warning() {
    let parts =
        "# B\n\n## S\n\n<!-- --8<-- [start:sec] -->\nx\n<!-- --8<-- [end:sec] -->\n\n## T\n\ny\n";
    let includes = "--8<-- \"docs/b.md:sec\"\n\n--8<-- \"docs/b.md:11:11\"\n";
    let site = Site::new(&[SNIPPETS, ("docs/a.md", includes), ("docs/b.md", parts)]);
    let swap = json!({"section": "T", "operation": "move_before", "target_anchor": "S"});
    assert_eq!(
        site.write("apply_edit", "b", swap)["link_warnings"][0]["target"],
        "docs/b.md:11:11"
    );
    site.extract("b", "S", "New");
    assert_eq!(site.read("docs/a.md"), includes.replace("b.md:sec", "new.md:sec"));
    let cut = json!({"section": "New", "new_text": "plain"});
    assert_eq!(
        site.write("apply_edit", "new", cut)["link_warnings"][0]["target"],
        "docs/new.md:sec"
    );
}

#[test]
fn links_in_included_text_start_at_the_page_that_shows_it() {
    let config = format!("{}exclude_docs: |\n  _inc/\n", SNIPPETS.1);
    let site = Site::new(&[
        ("mkdocs.yml", &config),
        ("docs/a.md", "--8<-- \"docs/_inc/part.md\"\n"),
        ("docs/_inc/part.md", "[c](c.md#c)\n[dead](../c.md)\n"),
        ("docs/c.md", "# C\n"),
    ]);
    assert_eq!(site.findings(), ["_inc/part:2 error broken-ref"]);
    site.0.put("docs/_inc/part.md", "[c](c.md#c)\n");
    site.write("move_page", "c", json!({"new_id": "g/c"}));
    site.rename("g/c", "C", "D");
    site.write("move_page", "a", json!({"new_id": "h/a"}));
    assert_eq!(site.run(&["move", "_inc/", "--to", "x/_inc/"]).code, 0);
    assert_eq!(site.read("docs/x/_inc/part.md"), "[c](../g/c.md#d)\n");
    assert_eq!(site.findings(), NONE);
}

#[test]
fn a_snippet_that_every_page_gets_is_followed() {
    let config =
        "markdown_extensions:\n  - pymdownx.snippets:\n      auto_append: [docs/terms.md]\n";
    let site = Site::new(&[("mkdocs.yml", config), ("docs/terms.md", "")]);
    site.write("move_page", "terms", json!({"new_id": "x/terms"}));
    assert_eq!(site.read("mkdocs.yml"), config.replace("terms", "x/terms"));
}
