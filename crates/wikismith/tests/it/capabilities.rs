//! The table of what each kind of wiki can do, made from what its store declares.

use wikismith_git::hosts::HostKind;
use wikismith_mediawiki::{Config, MediaWikiStore};
use wikismith_wiki::{Capabilities, Provider, Store};

use crate::support::source;

const START: &str = "# What each wiki can do\n\nWhat a wiki cannot do is `unsupported`. Every kind has section edits, history, a list of changes and undo.\n\n";

fn kinds() -> Vec<(&'static str, Capabilities)> {
    let git = |host| crate::git::subject(host, None).unwrap().wiki().capabilities();
    let mediawiki =
        Config { url: "https://example.com".into(), login: None, contact: None, ca_file: None };
    vec![
        ("Folder, `local`", wikismith_wiki::Capabilities::OF_FILES),
        ("Git: GitHub", git(HostKind::GitHub)),
        ("Git: Forgejo, Gitea", git(HostKind::Gitea)),
        ("Git: GitLab", git(HostKind::GitLab)),
        ("Git: Azure DevOps", git(HostKind::Azure)),
        ("Git: a docs folder", git(HostKind::Plain)),
        ("MediaWiki", MediaWikiStore::new(mediawiki).unwrap().capabilities()),
        ("XWiki", crate::xwiki::subject(false).unwrap().wiki().capabilities()),
    ]
}

fn row(name: &str, can: Capabilities) -> String {
    let flags = [can.atomic_write, can.atomic_batch, can.spaces, can.keeps_deleted, can.files];
    let jobs = [can.search, can.backlinks, can.lint, can.moves].map(|provider| match provider {
        Provider::Catalog | Provider::PageByPage => "yes",
        Provider::Store => "its own",
    });
    let cells = [&flags.map(|flag| if flag { "yes" } else { "no" })[..], &jobs].concat();
    format!("| {name} | {} |\n", cells.join(" | "))
}

#[test]
fn the_table_in_the_docs_is_current() {
    let head = "| Wiki | A write is conditional | Several pages at once | Spaces | Restores deleted pages | \
                Attachments | Search | Backlinks | Lint | Move |\n|---|---|---|---|---|---|---|---|---|---|\n";
    let rows: String = kinds().into_iter().map(|(name, can)| row(name, can)).collect();
    let (path, page) = (source("docs/reference/wikis.md"), [START, head, &rows].concat());
    if std::env::var_os("WIKISMITH_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page);
}
