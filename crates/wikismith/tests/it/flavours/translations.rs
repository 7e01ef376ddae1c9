//! What goes along with a page: its translations, and the files of its bundle.

use serde_json::json;

use super::{NONE, Site};

const PUMP: &str = "---\ntitle: Pump\n---\n\n## Seal\n\n![s](seal.png)\n\n## Rest\n\nText.\n";

#[test]
fn translations_move_with_their_page() {
    let by_suffix = "contentDir = 'docs'\n[languages.en]\n[languages.de]\n";
    let by_folder = "[languages.en]\ncontentDir = 'docs'\n[languages.de]\ncontentDir = 'de'\n";
    let plugin = "plugins:\n  - i18n:\n      languages:\n        - {locale: en, default: true}\n        - locale: de\n";
    for (config, old) in [
        (("hugo.toml", by_suffix), "docs/pump.de.md"),
        (("hugo.toml", by_folder), "de/pump.md"),
        (("mkdocs.yml", plugin), "docs/pump.de.md"),
        (("docusaurus.config.js", ""), "i18n/de/docusaurus-plugin-content-docs/current/pump.md"),
    ] {
        let site = Site::new(&[config, ("docs/pump.md", "# Pump\n"), (old, "# Pumpe\n")]);
        site.write("move_page", "pump", json!({"new_id": "gear/pump"}));
        assert_eq!(site.read(&old.replace("pump", "gear/pump")), "# Pumpe\n");
        assert!(!site.has(old));
    }
}

#[test]
fn a_page_from_a_leaf_bundle_is_built_and_has_its_pictures() {
    let site = Site::new(&[
        ("hugo.toml", "contentDir = 'docs'\n"),
        ("docs/pump/index.md", PUMP),
        ("docs/pump/seal.png", "picture"),
    ]);
    site.extract("pump/index", "Seal", "Seal kit");
    assert!(site.read("docs/seal-kit/index.md").contains("![s](seal.png)"));
    assert_eq!(site.read("docs/seal-kit/seal.png"), "picture");
    assert_eq!(site.findings(), NONE);
}

#[test]
fn a_section_of_a_translation_stays_in_its_language() {
    let config = ("hugo.toml", "contentDir = 'docs'\n[languages.en]\n[languages.de]\n");
    let site =
        Site::new(&[config, ("docs/pump.md", ""), ("docs/pump.de.md", "## Dichtung\n\nText.\n")]);
    site.extract("pump.de", "Dichtung", "Ring");
    assert!(site.read("docs/ring.de.md").contains("Text."));
}
