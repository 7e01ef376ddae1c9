//! What `setup` finds in a project, and the pages of other syntaxes.

use serde_json::json;

use super::Site;
use crate::support::strings;

/// What `setup` says of the docs, and the `wikismith.toml` that it writes.
fn set_up(files: &[&str]) -> (String, String) {
    let site = Site::new(&files.iter().map(|file| (*file, "")).collect::<Vec<_>>());
    site.0.git("init --quiet");
    let said = site.0.run(&["setup", "--client", "claude"]).stdout;
    let named =
        if site.has("wikismith.toml") { site.read("wikismith.toml") } else { String::new() };
    (said.split_once("Docs\n").unwrap().1.to_owned(), named.replace('\n', " "))
}

#[test]
fn a_site_is_found_at_any_depth_but_not_among_examples() {
    let (said, named) = set_up(&[
        "packages/pump/manual/conf.py",
        "packages/pump/manual/index.rst",
        "examples/docs/mkdocs.yml",
        "examples/docs/docs/a.md",
        "lib/site_template/_config.yml",
        "lib/site_template/index.md",
    ]);
    assert_eq!(named, "default = \"manual\"  [wikis.manual] folder = \"packages/pump/manual\" ");
    assert_eq!(
        said.trim(),
        "found      packages/pump/manual: sphinx, 1 page; 0 references checked, 0 unchecked; no errors"
    );
}

#[test]
fn the_original_language_comes_first_and_the_others_are_named_by_theirs() {
    let (_, named) = set_up(&[
        "docs/hi/mkdocs.yml",
        "docs/hi/docs/a.md",
        "docs/en/mkdocs.yml",
        "docs/en/docs/a.md",
        "docs/de/docs/a.md",
    ]);
    let translations = ["de", "hi"]
        .map(|code| format!(" [wikis.{code}] folder = \"docs/{code}/docs\" flavour = \"mkdocs\" "))
        .concat();
    assert_eq!(
        named,
        format!("default = \"docs\"  [wikis.docs] folder = \"docs/en/docs\" {translations}")
    );

    let (_, named) =
        set_up(&["ja/a.md", "ja/b.md", "ja/c.md", "ja/d.md", "en/a.md", "en/b.md", "en/c.md"]);
    assert_eq!(
        named,
        "default = \"docs\"  [wikis.docs] folder = \"en\"  [wikis.ja] folder = \"ja\" "
    );
}

#[test]
fn a_folder_of_markdown_counts_whatever_its_name() {
    let (_, named) = set_up(&[
        "handbook/a.md",
        "handbook/b.md",
        "handbook/c.md",
        "src/README.md",
        "src/main.rs",
    ]);
    assert!(named.contains("folder = \"handbook\""), "{named}");
}

#[test]
fn where_none_stands_out_the_candidates_are_listed() {
    let (said, named) =
        set_up(&["packages/a/docs/x.md", "packages/b/docs/x.md", "packages/b/docs/y.md"]);
    assert_eq!(named, "");
    assert!(
        said.ends_with(
            "--folder packages/b/docs (2 pages)\n  candidate  --folder packages/a/docs (1 page)\n"
        ),
        "{said}"
    );
}

#[test]
fn a_page_of_another_syntax_is_listed_searched_and_edited_whole() {
    let site = Site::new(&[
        ("mkdocs.yml", "nav: [a.md]"),
        ("docs/a.md", "[b](a.adoc#any)"),
        ("docs/a.adoc", "= Pump\n\nxref:gone.adoc[]\n"),
        ("docs/r.Rmd", "text"),
    ]);
    let client = &mut site.serve();
    assert_eq!(
        strings(&client.ok("list_pages", json!({}))["pages"], "/page_id"),
        ["a", "a.adoc", "r.Rmd"]
    );
    assert_eq!(
        strings(&client.ok("search_pages", json!({"query": "pump"}))["results"], "/page_id"),
        ["a.adoc"]
    );
    site.write(
        "apply_edit",
        "a.adoc",
        json!({"section": "(top)", "operation": "append", "new_text": "More."}),
    );
    assert_eq!(site.read("docs/a.adoc"), "= Pump\n\nxref:gone.adoc[]\n\nMore.\n");
    let lint = site.run(&["lint"]);
    assert!(
        lint.code == 0
            && lint.stdout.contains("whose syntax is not read")
            && !lint.stdout.contains("orphan"),
        "{}",
        lint.stdout
    );
}
