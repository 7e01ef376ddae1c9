//! Zensical.

use serde_json::json;

use super::{NONE, Site};

#[test]
fn its_settings_are_toml_and_its_html_links_start_at_the_source() {
    let config = "[project]\nnav = [\n  { \"Pump\" = \"pump.md\" },\n]\n";
    let site = Site::new(&[
        ("zensical.toml", config),
        ("mkdocs.yml", "docs_dir: other"),
        (
            "docs/pump.md",
            "# Pump\n\n[a](#cafe-tea) [b](#own) [c](#same_1) <img src=\"a.png\">\n\n## Café & tea\n\n## Named {#own}\n\n## Same\n\n## Same\n\nText.\n",
        ),
        ("docs/a.png", ""),
    ]);
    assert_eq!((site.flavour(), site.findings()), ("zensical".to_owned(), Vec::new()));
    site.extract("pump", "same_1", "More");
    site.write("move_page", "pump", json!({"new_id": "gear/engine", "redirect": true}));
    assert_eq!(
        site.read("zensical.toml"),
        "[project]\nnav = [\n  { \"Pump\" = \"gear/engine.md\" },\n  { \"More\" = \"more.md\" },\n]\n\n[project.plugins.redirects.redirect_maps]\n\"pump.md\" = \"gear/engine.md\"\n"
    );
    assert!(site.read("docs/gear/engine.md").contains("src=\"../a.png\""));
    assert_eq!(site.findings(), NONE);
}

#[test]
fn a_page_of_another_syntax_keeps_it_in_a_move() {
    let site = Site::new(&[
        ("zensical.toml", "[project]\n"),
        ("docs/index.md", "# A\n"),
        ("docs/x.adoc", "= X\n"),
    ]);
    assert_eq!(site.run(&["move", "x.adoc", "--to", "g/x"]).code, 0);
    assert_eq!(site.read("docs/g/x.adoc"), "= X\n");
}

#[test]
fn an_id_that_ends_in_an_underscore_keeps_its_letter_case() {
    let site = Site::new(&[
        ("zensical.toml", "[project]\n"),
        ("docs/index.md", "# foo_\n\n[a](#foo_) [b](#Foo_)\n"),
    ]);
    assert_eq!(crate::links::broken(&mut site.serve()), ["#Foo_"]);
}
