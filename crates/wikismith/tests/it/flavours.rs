//! A docs folder under each builder's rules.

mod built;
mod detection;
mod finding;
mod generic;
mod headings;
mod hugo;
mod includes;
mod jekyll;
mod navigation;
mod settings;
mod sphinx;
mod starlight;
mod translations;
mod unrepaired;
mod verdicts;
mod vitepress;
mod zensical;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::links::{broken, write};
use crate::support::{BINARY, Output, Project, python, source, strings, version};

/// A project with these files, whose folder `docs` is the wiki.
struct Site(Project);

impl Site {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Project::new();
        files.iter().for_each(|(file, text)| project.put(file, text));
        Self(project)
    }

    fn serve(&self) -> Client {
        self.0.serve_with(&["--folder", "docs"])
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.0.run(&[arguments, &["--folder", "docs"]].concat())
    }

    fn read(&self, file: &str) -> String {
        self.0.text(file)
    }

    fn has(&self, file: &str) -> bool {
        self.0.root().join(file).exists()
    }

    fn flavour(&self) -> String {
        let wikis: Value = serde_json::from_str(&self.run(&["--json", "wikis"]).stdout).unwrap();
        wikis["wikis"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|one| one["flavour"].as_str())
            .collect()
    }

    /// Lint's errors and warnings, each as `page:line severity type`.
    fn findings(&self) -> Vec<String> {
        findings(&mut self.serve())
    }

    #[track_caller]
    fn write(&self, tool: &str, page: &str, arguments: Value) -> Value {
        write(&mut self.serve(), tool, page, arguments)
    }

    #[track_caller]
    fn rename(&self, page: &str, section: &str, heading: &str) -> Value {
        let edit = json!({"section": section, "operation": "rename", "new_text": heading});
        self.write("apply_edit", page, edit)
    }

    #[track_caller]
    fn extract(&self, page: &str, section: &str, title: &str) -> Value {
        let edit = json!({"section": section, "operation": "extract", "new_text": title});
        self.write("apply_edit", page, edit)
    }

    /// Checks that the write fails in this way, and changes nothing.
    #[track_caller]
    fn refuses(&self, kind: &str, tool: &str, page: &str, mut arguments: Value) -> Value {
        let (client, before) = (&mut self.serve(), self.0.files());
        arguments["page_id"] = page.into();
        arguments["expected_version"] = version(client, page);
        let error = client.fails(kind, tool, arguments);
        assert_eq!(self.0.files(), before);
        error
    }

    /// Checks which links are broken, and that they are the same after a move.
    #[track_caller]
    fn check_move(&self, expected: &[&str], page: &str, new_id: &str) {
        let client = &mut self.serve();
        assert_eq!(broken(client), expected);
        write(client, "move_page", page, json!({"new_id": new_id}));
        assert_eq!(broken(client), expected);
    }
}

fn findings(client: &mut Client) -> Vec<String> {
    let reply = client.ok("lint_pages", json!({"limit": 50}));
    let issues = reply["issues"].as_array().unwrap().iter();
    let row = |issue: &Value| {
        let [page, severity, kind] =
            ["page", "severity", "type"].map(|key| issue[key].as_str().unwrap());
        format!("{page}:{} {severity} {kind}", issue["line"])
    };
    issues.filter(|issue| issue["severity"] != "info").map(row).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn github_links_name_any_file_and_the_readme_follows_a_move() {
    let site = Site::new(&[
        ("README.md", "[a](docs/a.md#top-part) [x](nowhere.md)"),
        ("src/lib.rs", ""),
        ("docs/a.md", "# Top part\n\n[s](../src/lib.rs#L1) [r](/README.md) [[no link]]"),
        ("docs/b.mdx", "[a](/docs/a.md) [bare](a) [n](../src/gone.rs)"),
    ]);
    assert_eq!(broken(&mut site.serve()), ["../src/gone.rs", "a"]);
    site.write("move_page", "a", json!({"new_id": "deep/A b"}));
    assert_eq!(broken(&mut site.serve()), ["../src/gone.rs", "deep/A%20b"]);
    assert_eq!(site.read("README.md"), "[a](docs/deep/A%20b.md#top-part) [x](nowhere.md)");
    assert!(site.read("docs/deep/A b.md").contains("(../../src/lib.rs#L1) [r](/README.md)"));
    assert!(site.read("docs/b.mdx").starts_with("[a](/docs/deep/A%20b.md)"));
}

#[test]
fn a_vault_links_by_name_and_keeps_its_titles_and_tags() {
    let site = Site::new(&[
        ("docs/.obsidian/app.json", "{}"),
        ("docs/Work/Plan.md", "# Goals: 2027\n\ntext #project/alpha `#no` #42 ^key"),
        ("docs/a.md", "[[plan#Goals 2027|g]] [[Plan#^key]] [[Plan#^no]] %% [[hidden]] %% [[Twin]]"),
        ("docs/x/Twin.md", ""),
        ("docs/y/Twin.md", ""),
    ]);
    let client = &mut site.serve();
    assert_eq!(broken(client), ["Plan#^no", "Twin"]);
    for (tag, pages) in [("project", 1), ("no", 0), ("42", 0)] {
        assert_eq!(
            client.ok("list_pages", json!({"where": [format!("tag={tag}")]}))["total_count"],
            pages
        );
    }
    write(client, "move_page", "Plan", json!({"new_title": "Road Map"}));
    assert!(site.read("docs/a.md").starts_with("[[Road Map#Goals 2027|g]] [[Road Map#^key]]"));
    assert_eq!(
        client.ok("create_page", json!({"title": "My Note", "content": "x"}))["page_id"],
        "My Note"
    );
    assert_eq!(site.read("docs/My Note.md"), "x");
}

#[test]
fn lint_fixes_the_navigation_and_the_readme_but_lists_no_page_twice() {
    let config = "site_name: s\nnav:\n  - One: a.md # first\n  - b.md\n  - new/b.md\n";
    let site = Site::new(&[
        ("mkdocs.yml", config),
        ("README.md", "[a](docs/a.md#a)\r\n"),
        ("docs/new/a.md", "# A\n"),
        ("docs/new/b.md", "# B\n"),
    ]);
    let fixed = site.run(&["lint", "--fix"]).stdout;
    assert!(fixed.contains("Repaired 2 links in 2 files") && fixed.contains("1 error"), "{fixed}");
    assert_eq!(site.read("mkdocs.yml"), config.replace("a.md", "new/a.md"));
    assert_eq!(site.read("README.md"), "[a](docs/new/a.md#a)\r\n");
    assert_eq!(site.run(&["undo", "--since", "1h"]).code, 0);
    assert_eq!(site.read("mkdocs.yml"), config);
}

#[test]
fn of_two_entries_for_one_page_lint_fixes_only_the_first() {
    let config = "site_name: s\nnav:\n  - a.md\n  - old/a.md\n";
    let site = Site::new(&[("mkdocs.yml", config), ("docs/new/a.md", "# A\n")]);
    assert_eq!(site.run(&["lint", "--fix"]).code, 1);
    assert_eq!(site.read("mkdocs.yml"), config.replace("- a.md", "- new/a.md"));
}

#[test]
fn a_glob_over_a_moved_folder_is_named_and_a_merged_file_name_reads_as_a_heading() {
    let config = "site_name: s\nextra:\n  pages:\n    - ideas/*.md\n    - other/ideas/*.md\n";
    let pages = [("docs/ideas/first-steps.md", "Text\n"), ("docs/index.md", "# Home\n\nHello\n")];
    let site = Site::new(&[("mkdocs.yml", config), pages[0], pages[1]]);
    let moved = site.run(&["move", "ideas/", "--to", "topics/"]);
    let printed = moved.stdout + &moved.stderr;
    assert!(printed.contains("mkdocs.yml:4") && !printed.contains("mkdocs.yml:5"), "{printed}");
    site.run(&["delete", "topics/first-steps", "--merge-into", "index"]);
    assert_eq!(site.read("docs/index.md"), "# Home\n\nHello\n\n## First steps\n\nText\n");
}

#[test]
fn mkdocs_has_its_nav_repaired() {
    let config =
        "site_name: s # mine\nx: !ENV KEY\nnav:\n  - Home: index.md\n  - 'Set up': \"setup.md\"\n";
    let site = Site::new(&[
        ("mkdocs.yml", config),
        ("docs/setup.md", "# Café\n\n# Café\n"),
        (
            "docs/index.md",
            "!!! note\n\n    [a](setup.md#cafe_1) [b](setup.md#café)\n\n<a href=\"setup/\">h</a> [s](setup.md/#cafe)",
        ),
    ]);
    let client = &mut site.serve();
    assert_eq!(broken(client), ["setup.md#café"]);
    let moved = write(client, "move_page", "setup", json!({"new_id": "guide/start"}));
    assert_eq!(broken(client), ["guide/start.md#café"]);
    assert_eq!(site.read("mkdocs.yml"), config.replace("setup.md", "guide/start.md"));
    assert!(site.read("docs/index.md").contains("href=\"guide/start/\""));
    assert!(moved["diff"].as_str().unwrap().contains("+++ b/../mkdocs.yml"));
}

#[test]
fn an_mdbook_publishes_what_its_summary_lists() {
    let site = Site::new(&[
        ("book.toml", "[book]\nsrc = \"docs\"\n"),
        ("docs/SUMMARY.md", "- [A](a.md)\n- [Q](q.md)\n"),
        ("docs/a.md", "[h](q.html#x) [u](unlisted.md)"),
        ("docs/q.md", "# X"),
        ("docs/unlisted.md", ""),
    ]);
    site.check_move(&["unlisted.md"], "q", "part/r");
    assert_eq!(site.read("docs/a.md"), "[h](part/r.html#x) [u](unlisted.md)");
    site.serve().ok("create_page", json!({"title": "New One", "content": "text"}));
    assert_eq!(
        site.read("docs/SUMMARY.md"),
        "- [A](a.md)\n- [New One](new-one.md)\n- [Q](part/r.md)\n"
    );
}

#[test]
fn docusaurus_links_follow_ids_and_a_sidebar_is_repaired() {
    let site = Site::new(&[
        ("website/docusaurus.config.ts", ""),
        ("website/sidebars.js", "export default ['guide/intro']"),
        ("website/static/img/a.png", ""),
        ("docs/01-guide/02-intro.md", "## Own {#mine}"),
        (
            "docs/a.mdx",
            "[f](./01-guide/02-intro.md#mine) [u](guide/intro) ![i](/img/a.png) ![n](/img/b.png)",
        ),
    ]);
    site.check_move(&["/img/b.png"], "01-guide/02-intro", "start");
    assert_eq!(site.read("website/sidebars.js"), "export default ['start']");
    assert!(site.read("docs/a.mdx").starts_with("[f](./start.md#mine) [u](start)"));
}

#[test]
fn hugo_links_are_addresses_or_refs() {
    let site = Site::new(&[
        ("hugo.toml", "contentDir = 'docs'\n"),
        ("docs/t/_index.md", ""),
        ("docs/s/deep/c.md", "{{< ref \"../t\" >}} {{< ref \"t\" >}} {{< ref \"../../../t\" >}}"),
        ("docs/s/My Page.md", "+++\ntitle = 'M'\n+++\n"),
        ("docs/s/b.md", "[u](../my-page/) [r]({{< ref \"My Page\" >}}) [f](b.md)"),
    ]);
    site.check_move(&["../t", "b.md"], "s/My Page", "t/other");
    assert_eq!(
        site.read("docs/s/b.md"),
        "[u](../../t/other/) [r]({{< ref \"../t/other\" >}}) [f](b.md)"
    );
}

#[test]
fn a_folder_moves_with_its_files_as_its_dry_run_showed() {
    let site = Site::new(&[
        ("mkdocs.yml", "nav:\n  - old/a.md\n"),
        ("docs/old/a.md", "![i](img/i.png) [b](b.md) [up](../index.md)"),
        ("docs/old/b.md", ""),
        ("docs/old/img/i.png", "picture"),
        ("docs/index.md", "[a](old/a.md) ![i](old/img/i.png)"),
    ]);
    let (client, before) = (&mut site.serve(), site.0.files());
    let request =
        |version| json!({"page_id": "old/", "new_id": "new/er/", "expected_version": version});
    let dry_run = json!({"page_id": "old/", "new_id": "new/er/", "dry_run": true});
    let outdated = client.ok("move_page", dry_run.clone())["version"].take();
    assert_eq!(site.0.files(), before);
    write(client, "apply_edit", "old/b", json!({"section": "(top)", "new_text": "more"}));
    client.fails("version_conflict", "move_page", request(outdated));
    let version = client.ok("move_page", dry_run)["version"].take();
    assert_eq!(strings(&client.ok("move_page", request(version))["links_repaired"], ""), ["index"]);
    assert_eq!(site.read("docs/new/er/a.md"), "![i](img/i.png) [b](b.md) [up](../../index.md)");
    assert_eq!(site.read("docs/index.md"), "[a](new/er/a.md) ![i](new/er/img/i.png)");
    assert_eq!(site.read("mkdocs.yml"), "nav:\n  - new/er/a.md\n");
    assert!(
        site.read("docs/new/er/img/i.png") == "picture" && !site.0.root().join("docs/old").exists()
    );
    for (kind, from, to) in [
        ("invalid_argument", "new/", "new/x/"),
        ("invalid_argument", "index", "new/"),
        ("not_found", "old/", "x/"),
    ] {
        client.fails(kind, "move_page", json!({"page_id": from, "new_id": to, "dry_run": true}));
    }
}

#[test]
fn the_lint_command_names_lines_and_fixes_only_what_is_evident() {
    let site = Site::new(&[
        ("docs/a.md", "\n[1](Setup.md) [2](ports.md)\n[3](setop.md)"),
        ("docs/setup.md", ""),
        ("docs/net/ports.md", ""),
    ]);
    let lint = site.run(&["lint", "--severity", "error"]);
    assert_eq!(lint.code, 1);
    assert!(
        lint.stdout.starts_with("docs/a.md:2: error broken-ref: Broken link to \"Setup.md\""),
        "{lint:?}"
    );
    assert!(
        site.run(&["lint", "--format", "github"])
            .stdout
            .starts_with("::error file=docs/a.md,line=2,")
    );
    assert!(site.run(&["lint", "--fix", "--dry-run"]).stdout.contains("Would repair 2 links"));
    assert_eq!(site.run(&["lint", "--fix"]).code, 1);
    assert_eq!(site.read("docs/a.md"), "\n[1](setup.md) [2](net/ports.md)\n[3](setop.md)");
    assert_eq!(site.run(&["lint", "--type", "broken-anchor"]).code, 0);
}

#[test]
fn lint_and_outlines_agree_with_the_builders_on_real_trees() {
    let (Some(data), Some(python)) = (wikismith_testkit::skip::data_folder(), python()) else {
        return;
    };
    let script = source("crates/wikismith/tests/trees/check.py");
    let arguments = [Path::new("-B"), &script, Path::new("accuracy"), Path::new(BINARY), &data];
    assert!(Command::new(python).args(arguments).status().unwrap().success());
}
