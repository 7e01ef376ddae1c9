//! The docs say what the product does.

use std::path::Path;

use crate::support::{BINARY, Project, files_in, run, source};

fn read(path: &str) -> String {
    std::fs::read_to_string(source(path)).unwrap()
}

/// Runs each `$ ` line of the README in an empty folder, and expects the lines below it.
#[cfg(unix)]
#[test]
fn the_readme_works_word_for_word() {
    let (project, readme) = (Project::new(), read("README.md"));
    std::fs::remove_dir(project.root().join(".git")).unwrap();
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    let blocks = readme.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let steps: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 5);
    for step in steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let output = run(project.program("sh").env("PATH", &path).args(["-c", command]), b"");
        let lines = |text: &str| {
            text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(
            (output.code, lines(&output.stdout)),
            (0, lines(expected)),
            "{command}\n{}{}",
            output.stdout,
            output.stderr
        );
    }
}

#[test]
fn the_tool_reference_is_current() {
    assert!(
        Project::new().run(&["tools"]).stdout == read("docs/tools.md"),
        "run: cargo run -- tools > docs/tools.md"
    );
}

#[test]
fn the_page_on_builders_is_current() {
    assert!(
        Project::new().run(&["flavours"]).stdout == read("docs/builders.md"),
        "run: cargo run -- flavours > docs/builders.md"
    );
}

#[test]
fn every_page_is_in_the_readme_and_every_link_leads_somewhere() {
    let pages = files_in(&source("docs"))
        .into_keys()
        .map(|name| format!("docs/{}", name.display()))
        .filter(|name| name.ends_with(".md"));
    for page in
        pages.chain(["README.md", "ARCHITECTURE.md", "AGENTS.md", "CHANGELOG.md"].map(String::from))
    {
        assert!(
            page == "README.md" || read("README.md").contains(&format!("]({page})")),
            "the README lacks {page}"
        );
        for link in wikismith_markup::markdown::survey(&read(&page)).links.iter().filter(|link| {
            link.style == wikismith_markup::LinkStyle::Markdown && !link.target.contains(':')
        }) {
            let target = source(&page).with_file_name(link.target.split('#').next().unwrap());
            assert!(target.exists(), "{page} links to {}", link.target);
        }
    }
}
