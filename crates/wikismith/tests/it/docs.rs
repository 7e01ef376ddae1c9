//! The docs say what the product does.

#[cfg(target_os = "linux")]
mod examples;

use crate::support::{Project, files_in, source};

fn read(path: &str) -> String {
    std::fs::read_to_string(source(path)).unwrap()
}

/// The paths of the manual's pages, and of those beside it.
fn pages() -> Vec<String> {
    let in_docs = files_in(&source("docs")).into_keys();
    let in_docs = in_docs.map(|name| format!("docs/{}", name.display()).replace('\\', "/"));
    let beside = ["README.md", "ARCHITECTURE.md", "AGENTS.md", "CHANGELOG.md"].map(String::from);
    in_docs.filter(|name| name.ends_with(".md")).chain(beside).collect()
}

#[test]
fn the_generated_pages_are_current() {
    for (command, page) in [("tools", "tools"), ("flavours", "builders")] {
        let path = format!("docs/reference/{page}.md");
        let is_current = Project::new().run(&[command]).stdout == read(&path);
        assert!(is_current, "run: cargo run -- {command} > {path}");
    }
}

#[test]
fn every_page_is_in_the_contents_and_every_link_leads_somewhere() {
    let contents = read("docs/README.md");
    for page in pages() {
        if let Some(name) = page.strip_prefix("docs/").filter(|name| *name != "README.md") {
            assert!(contents.contains(&format!("]({name})")), "docs/README.md lacks {name}");
        }
        for link in wikismith_markup::markdown::survey(&read(&page)).links.iter().filter(|link| {
            link.style == wikismith_markup::LinkStyle::Markdown && !link.target.contains(':')
        }) {
            let target = source(&page).with_file_name(link.target.split('#').next().unwrap());
            assert!(target.exists(), "{page} links to {}", link.target);
        }
    }
}

#[test]
fn lint_finds_nothing() {
    let (project, root) = (Project::new(), source(""));
    let docs = root.join("docs");
    let flags = ["--root", root.to_str().unwrap(), "--folder", docs.to_str().unwrap()];
    let report = project.run(&[&flags[..], &["lint", "--json"]].concat());
    let report: serde_json::Value = serde_json::from_str(&report.stdout).unwrap();
    assert_eq!(report["issues"], serde_json::json!([]));
}
