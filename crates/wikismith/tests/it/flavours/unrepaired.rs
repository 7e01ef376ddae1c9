//! The mentions of an old path, address or anchor that a write names and leaves alone.

use serde_json::{Value, json};
use wikismith_testkit::http::Served;

use super::Site;

fn site() -> Site {
    Site::new(&[
        ("mkdocs.yml", "site_url: https://example.org/manual/\n"),
        ("docs/install.md", "# Install\n\n## On Linux\n\nText.\n"),
        ("docs/a.md", "To install, see `docs/install.md`.\n"),
        ("src/main.rs", "// install\n// https://example.org/manual/install/#on-linux\n"),
        ("src/other.rs", "// docs/install.mdx, docs/reinstall.md, https://other.org/install/\n"),
        (".github/workflows/ci.yml", "run: cat docs/install.md\n"),
        (".env", "SECRET=docs/install.md\n"),
        (".gitignore", "private/\n"),
        ("private/notes.txt", "docs/install.md\n"),
    ])
}

fn places(reply: &Value) -> Vec<String> {
    let rows = reply["unrepaired"].as_array().into_iter().flatten();
    rows.map(|row| format!("{}:{}", row["file"].as_str().unwrap(), row["line"])).collect()
}

#[test]
fn whole_paths_and_addresses_are_named_and_never_rewritten() {
    let site = site();
    let moved = site.write("move_page", "install", json!({"new_id": "setup"}));
    assert_eq!(places(&moved), [".github/workflows/ci.yml:1", "docs/a.md:1", "src/main.rs:2"]);
    assert_eq!(moved["unrepaired_count"], 3);
    assert_eq!(moved["unrepaired"][0]["text"], "run: cat docs/install.md");
    assert_eq!(site.read("docs/a.md"), "To install, see `docs/install.md`.\n");
}

#[test]
fn a_rename_names_only_the_mentions_of_its_anchor() {
    assert_eq!(places(&site().rename("install", "On Linux", "Linux")), ["src/main.rs:2"]);
}

#[test]
fn a_remote_caller_gets_no_text_from_outside_the_wikis() {
    let site = site();
    let served = Served::start(site.0.command().args(["serve", "--folder", "docs"]));
    let request = json!({"page_id": "install", "new_id": "setup", "dry_run": true});
    let rows = served.ok("move_page", request)["unrepaired"].take();
    let has_text: Vec<_> =
        rows.as_array().unwrap().iter().map(|row| row.get("text").is_some()).collect();
    assert_eq!(has_text, [false, true, false]);
}

#[test]
fn mentions_outside_the_callers_scope_are_only_counted() {
    let site = site();
    let client =
        &mut site.0.serve_with(&["--folder", "docs", "--only-pages", "docs:install,docs:setup"]);
    let moved = crate::links::write(client, "move_page", "install", json!({"new_id": "setup"}));
    assert_eq!((places(&moved), &moved["unrepaired_count"]), (Vec::new(), &json!(3)));
}

#[test]
fn with_mike_an_address_in_a_version_is_not_called_broken_and_one_under_an_alias_is_named() {
    let config = "site_url: https://example.org\nextra:\n  version:\n    provider: mike\n    default: next\n";
    let readme = "https://example.org/latest/guide/why/\nhttps://example.org/1.2/guide/why/\nhttps://example.org/next/guide/why/\n";
    let site = Site::new(&[
        ("mkdocs.yml", config),
        ("docs/guide/why.md", "# Why\n"),
        ("docs/index.md", "[a](/1.2/guide/why/)\n[b](/guied/why/)\n"),
        ("README.md", readme),
    ]);
    let lint = site.run(&["lint"]).stdout;
    assert!(lint.contains("/guied/why/") && lint.contains("1 error"), "{lint}");
    let moved = site.write("move_page", "guide/why", json!({"new_id": "about"}));
    assert_eq!(places(&moved), ["README.md:1", "README.md:3"]);
}
