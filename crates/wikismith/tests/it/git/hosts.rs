//! Each host's names and links. Only Gitea's could be compared with the real service.

use std::sync::Arc;

use serde_json::json;
use wikismith_git::GitUrl;
use wikismith_git::hosts::{self, HostKind, Location, Reach};
use wikismith_markup::Syntax;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::behaviour::Subject;

use super::{User, errors, move_page};
use crate::support::strings;

pub fn subject(host: HostKind, link_ending: Option<&'static str>) -> Option<Subject> {
    let (bare, cache) = (Bare::empty(), tempfile::tempdir().unwrap());
    let url = GitUrl::parse(bare.path().to_str().unwrap(), cache.path()).unwrap();
    let path = if host == HostKind::Plain { "docs" } else { "" }.to_owned();
    let location =
        Location { url, host: Some(host), branch: None, base: None, path, flavour: None };
    let reach = Reach { token: None, ca_file: None, cache: cache.path().to_owned() };
    let backend = hosts::open(&location, reach, wikismith_forgejo::git_rules).unwrap().backend;
    let mut subject = Subject::new(Arc::new(backend), Syntax::Markdown, (bare, cache));
    (subject.link_extension, subject.lacks_wiki_links) =
        (link_ending.unwrap_or_default(), link_ending.is_some());
    Some(subject)
}

macro_rules! suites {
    ($($name:ident: $host:ident, $ending:expr;)*) => {$(
        mod $name {
            wikismith_testkit::behaviour_suite!(super::subject(super::HostKind::$host, $ending));
        }
    )*};
}

suites! {
    github: GitHub, None;
    gitlab: GitLab, None;
    azure: Azure, Some("");
    gitea: Gitea, None;
    plain: Plain, Some(".md");
}

#[test]
fn the_host_is_taken_from_an_address_only_where_that_is_certain() {
    for (url, host) in [
        ("git@github.com:o/r.wiki.git", Some(HostKind::GitHub)),
        ("https://gitlab.com/group/sub/r.wiki.git", Some(HostKind::GitLab)),
        ("https://o@dev.azure.com/o/p/_git/p.wiki", Some(HostKind::Azure)),
        ("https://tfs.example.com/collection/p/_git/p.wiki", Some(HostKind::Azure)),
        ("https://codeberg.org/o/r.wiki.git", Some(HostKind::Gitea)),
        ("https://github.com/o/r.git", Some(HostKind::Plain)),
        ("https://github.com.example.com/o/r.wiki.git", None),
    ] {
        assert_eq!(HostKind::of(&GitUrl::parse(url, "".as_ref()).unwrap()), host, "{url}");
    }
}

#[test]
fn github_ignores_folders_and_case_and_spells_a_hyphen_its_own_way() {
    let bare = Bare::with(&[
        ("Home.md", "[[see|set up]] [x](Set-Up#a) [[Notes]] [[Gone]] [out](/o/r/issues)\n"),
        ("guides/Set-Up.md", "# A\n"),
        ("Notes.rst", "Title\n=====\n\ntext\n"),
    ]);
    let user = User::on(&bare, "host = 'github'");
    let mut client = user.serve();
    assert_eq!(errors(&mut client), ["Gone"]);
    let other = client.ok("get_page", json!({"page_id": "notes"}));
    assert_eq!(
        (strings(&other["sections"], "/anchor"), &other["syntax"]),
        (vec!["(top)"], &json!("rst"))
    );
    client.fails("already_exists", "create_page", json!({"title": "HOME", "content": "x"}));
    move_page(&mut client, "Set Up", json!({"new_title": "On-call rota"}));
    move_page(&mut client, "Notes", json!({"new_title": "Memo"}));
    assert_eq!(bare.files(), ["Home.md", "Memo.rst", "On\u{2010}call-rota.md"]);
    assert!(
        bare.text("Home.md")
            .starts_with("[[see|On\u{2010}call rota]] [x](On\u{2010}call-rota#a) [[Memo]]")
    );
}

#[test]
fn gitlab_starts_links_at_the_top_and_keeps_its_redirects() {
    let bare = Bare::with(&[
        (".gitlab/redirects.yml", "---\n# By hand\nformer: team\n"),
        ("home.md", "text\n"),
        ("team/a.md", "[[_TOC_]] [top](home) [near](./b) [old](former/b) [file](b.md) [no](b)\n"),
        ("team/b.md", "---\ntitle: The B-side\n---\ntext\n"),
    ]);
    let user = User::on(&bare, "host = 'gitlab'");
    let mut client = user.serve();
    assert_eq!(errors(&mut client), ["b"]);
    assert_eq!(client.ok("get_page", json!({"page_id": "The B-side"}))["page_id"], "team/b");
    move_page(&mut client, "team/b", json!({"new_id": "c"}));
    assert!(bare.text("team/a.md").contains("[near](../c) [old](c) [file](../c.md)"));
    assert_eq!(bare.text(".gitlab/redirects.yml"), "---\n# By hand\nformer: team\n'team/b': 'c'\n");
    move_page(&mut client, "c", json!({"new_id": "team/b"}));
    assert_eq!(bare.text(".gitlab/redirects.yml"), "---\n# By hand\nformer: team\n'c': 'team/b'\n");
    client.ok("create_page", json!({"title": "On-call", "content": "x"}));
    assert_eq!(client.ok("get_page", json!({"page_id": "on-call"}))["title"], "On-call");
}

#[test]
fn azure_encodes_names_and_keeps_each_order_file() {
    let bare = Bare::with(&[
        (".order", "\u{feff}Zoo\r\nApe\r\n"),
        ("Zoo.md", "[ape](/Ape) [kid](./Zoo/Kid)\n"),
        ("Ape.md", "text\n"),
        ("Zoo/Kid.md", "text\n"),
    ]);
    let user = User::on(&bare, "host = 'azure'");
    let mut client = user.serve();
    move_page(&mut client, "Ape", json!({"new_title": "On-call: who?"}));
    assert_eq!(bare.text(".order"), "\u{feff}Zoo\r\nOn%2Dcall%3A-who%3F\r\n");
    assert!(bare.text("Zoo.md").starts_with("[ape](/On%2Dcall%3A-who%3F)"));
    client.ok("create_page", json!({"title": "Cub", "space": "Zoo", "content": "x"}));
    assert_eq!(bare.text("Zoo/.order"), "Kid\nCub\n");
    move_page(&mut client, "Zoo/Kid", json!({"new_id": "Kid"}));
    assert!(bare.text("Zoo/.order") == "Cub\n" && bare.text(".order").ends_with("\r\nKid\r\n"));
    assert_eq!(errors(&mut client), [""; 0]);
    client.fails("invalid_argument", "create_page", json!({"title": "C#", "content": "x"}));
}
