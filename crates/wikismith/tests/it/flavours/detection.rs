//! Finding a folder's flavour: by settings as people write them, or else by its own links.

use serde_json::json;

use super::{NONE, Site, findings};

#[test]
fn settings_are_parsed() {
    let python = "markdown_extensions:\n  - toc:\n      slugify: !!python/name:a.b\n";
    let plugin = "plugins:\n  - other:\n      docs_dir: elsewhere\n";
    let languages = "[languages.en]\ncontentDir = 'en'\n[languages.de]\ncontentDir = 'docs'\n";
    for (flavour, file, text) in [
        ("mkdocs", "mkdocs.yml", "docs_dir: !ENV [DOCS, docs]\n"),
        ("mkdocs", "mkdocs.yml", python),
        ("mkdocs", "mkdocs.yml", plugin),
        ("mkdocs", "site/mkdocs.yml", "\u{feff}INHERIT: ../base.yml\r\n"),
        ("mdbook", "book.toml", "book.src = 'docs'\n"),
        ("hugo", "config.json", r#"{"baseURL": "/", "contentDir": "docs"}"#),
        ("hugo", "hugo.toml", languages),
    ] {
        let site = Site::new(&[(file, text), ("base.yml", "docs_dir: ../docs"), ("docs/a.md", "")]);
        assert_eq!(site.flavour(), flavour, "{text}");
    }
}

#[test]
fn settings_that_do_not_parse_are_named() {
    for (file, text) in
        [("mkdocs.yml", "nav: [a.md"), ("book.toml", "[book"), ("docusaurus.config.js", "a = {")]
    {
        let lint = Site::new(&[(file, text), ("docs/a.md", "")]).run(&["lint"]);
        assert!(lint.code != 0 && lint.stderr.contains(file), "{lint:?}");
    }
}

#[test]
fn a_server_reads_settings_that_appear_or_change() {
    let site = Site::new(&[("docs/a.md", "# Café\n\n[c](#cafe)\n")]);
    let client = &mut site.serve();
    assert_eq!(findings(client), ["a:3 error broken-anchor"]);
    site.0.put("mkdocs.yml", "site_name: s\n");
    assert_eq!(findings(client), NONE);
    site.0.put("mkdocs.yml", "nav: [a.md, b.md]\n");
    assert_eq!(findings(client), ["mkdocs.yml:1 error broken-ref"]);
}

#[test]
fn a_vault_is_known_without_its_settings() {
    let site =
        Site::new(&[("docs/a.md", "[[Plan]] [[Plan#Goals|g]]"), ("docs/x/Plan.md", "# Goals")]);
    assert_eq!(site.flavour(), "obsidian");
    site.write("move_page", "x/Plan", json!({"new_id": "y/Road"}));
    assert_eq!(site.read("docs/a.md"), "[[Road]] [[Road#Goals|g]]");
}

#[test]
fn settings_that_do_not_parse_hold_up_no_other_folder() {
    let site = Site::new(&[
        ("config.yaml", "baseUrl: {{ .Values.url }}/x\n"),
        ("docs/a.md", "# A\n"),
        ("notes/a.md", "# A\n"),
    ]);
    assert_eq!(site.findings(), NONE);
    site.0.put("mkdocs.yml", "nav: [a.md");
    assert_eq!(site.0.run(&["--folder", "notes", "list"]).code, 0);
}

#[test]
fn a_script_may_be_long_and_have_brackets_in_its_comments() {
    let config = format!(
        "// {}\nconst a = {}1;\nconst b = 1{};",
        "(".repeat(200),
        "!".repeat(20_000),
        "+1".repeat(20_000)
    );
    let site = Site::new(&[("docusaurus.config.js", &config), ("docs/a.md", "")]);
    assert_eq!(site.flavour(), "docusaurus");
}
