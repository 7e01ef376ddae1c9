//! A wiki whose address does not tell its host.

use serde_json::json;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::mcp::Client;

use super::{HOME, User};
use crate::forgejo::{append, assert_says};
use crate::support::version;

/// The file that a page with a hyphen in its title gets, in which the hosts differ.
fn file_of_new_page(bare: &Bare) -> String {
    let (user, before) = (User::on(bare, ""), bare.files());
    user.serve().ok("create_page", json!({"title": "On-call rota", "content": "x"}));
    bare.files().into_iter().find(|path| path.ends_with(".md") && !before.contains(path)).unwrap()
}

#[test]
fn the_host_is_found_from_the_files_that_only_it_writes() {
    for (trace, file) in [
        (".order", "On%2Dcall-rota.md"),
        (".attachments/p.png", "On%2Dcall-rota.md"),
        (".gitlab/redirects.yml", "On-call-rota.md"),
        ("uploads/0123456789abcdef0123456789abcdef/p.png", "On-call-rota.md"),
        ("Set-up.-.md", "On-call rota.-.md"),
        ("uploads/mine/p.png", "on-call-rota.md"),
    ] {
        assert_eq!(
            file_of_new_page(&Bare::with(&[("Home.md", HOME), (trace, "")])),
            file,
            "{trace}"
        );
    }
    let bare = Bare::with(&[("Home.md", HOME)]);
    bare.git(&["branch", "--move", "trunk", "wikiMaster"]);
    assert_eq!(file_of_new_page(&bare), "On%2Dcall-rota.md");
}

#[test]
fn traces_of_two_hosts_tell_nothing() {
    let bare = Bare::with(&[("Home.md", HOME), (".order", ""), (".gitlab/redirects.yml", "")]);
    let failure = append(&mut User::on(&bare, "").serve(), "Home", "one", "added").unwrap_err();
    assert_says(&failure["hint"], "`host`");
}

#[test]
fn without_traces_it_is_only_read_until_the_host_is_set() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    repo.create_page("Home", HOME);
    let (url, head) = (format!("{}/{}.wiki.git", gitea.url(), repo.wiki()), repo.head());
    let serve =
        |user: &User| Client::start(user.command().env("TOKEN", gitea.token()).arg("serve"));
    let user = User::of(&url, "token_env = 'TOKEN'");
    let mut client = serve(&user);
    assert_says(&client.ok("get_page", json!({"page_id": "Home"}))["notice"], "`host`");
    let version = version(&mut client, "Home");
    for (tool, request) in [
        ("create_page", json!({"title": "On-call rota", "content": "x"})),
        ("delete_page", json!({"page_id": "Home", "expected_version": version})),
        ("move_page", json!({"page_id": "Home", "new_id": "B", "dry_run": true})),
    ] {
        assert_says(&client.fails("invalid_argument", tool, request)["hint"], "gitea");
    }
    assert_eq!(repo.head(), head);

    let user = User::of(&url, "token_env = 'TOKEN'\nhost = 'gitea'");
    append(&mut serve(&user), "Home", "one", "added").unwrap();
    assert!(repo.page_text("Home").contains("added"));
}
