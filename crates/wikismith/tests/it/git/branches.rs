//! Work on a branch that the first write makes.

use serde_json::json;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::mcp::Client;

use super::{HOME, User};
use crate::forgejo::{append, assert_says, race_on_one_page};
use crate::support::run;

const DRAFTS: &str = "branch = 'docs/drafts'\nbase = 'trunk'";

#[test]
fn a_missing_branch_is_read_as_its_base_and_made_by_the_first_write() {
    let bare = Bare::with(&[("Home.md", "old\n")]);
    let user = User::on(&bare, DRAFTS);
    let mut client = user.serve();
    let read =
        |client: &mut Client| client.ok("get_page", json!({"page_id": "Home"}))["content"].take();
    assert_eq!(read(&mut client), "old\n");
    bare.commit(&[("Home.md", HOME)]);
    assert_eq!(read(&mut client), HOME);
    assert_eq!(bare.git(&["branch", "--list", "docs/*"]), "");

    let first = append(&mut client, "Home", "one", "added").unwrap();
    assert_eq!(first["notice"], "The branch \"docs/drafts\" was made from \"trunk\".");
    assert_eq!(bare.git(&["rev-parse", "docs/drafts^"]), bare.git(&["rev-parse", "trunk"]));
    bare.commit(&[("Home.md", "later\n")]);
    assert!(append(&mut client, "Home", "one", "more").unwrap()["notice"].is_null());
    assert_eq!(bare.git(&["show", "docs/drafts:Home.md"]), format!("{HOME}\nadded\n\nmore\n"));

    // A host deletes the branch once its pull request is merged.
    bare.git(&["branch", "-D", "docs/drafts"]);
    assert_eq!(read(&mut client), "later\n");
}

#[test]
fn writers_who_make_the_branch_at_once_lose_nothing() {
    let sections: String = (0..4).map(|writer| format!("## W{writer}\n\nstart\n\n")).collect();
    let bare = Bare::with(&[("Shared.md", &sections)]);
    let users: Vec<_> = (0..4).map(|_| User::on(&bare, DRAFTS)).collect();
    race_on_one_page(
        4,
        2,
        |writer| users[writer].serve(),
        || bare.git(&["show", "docs/drafts:Shared.md"]),
    );
    assert_eq!(bare.text("Shared.md"), sections);
}

#[test]
fn a_base_or_a_branch_that_cannot_be_is_named() {
    let bare = Bare::with(&[("Home.md", HOME)]);
    for (keys, cause) in [
        ("branch = 'a'\nbase = 'main'", "no branch \"main\""),
        ("base = 'trunk'", "needs a `branch`"),
        ("branch = 'trunk'\nbase = 'trunk'", "of another name"),
        ("branch = 'a.lock'\nbase = 'trunk'", "no name of a branch"),
    ] {
        let output = run(User::on(&bare, keys).command().arg("list"), b"");
        assert!(output.code == 1 && output.stderr.contains(cause), "{output:?}");
    }
    bare.git(&["branch", "docs"]);
    let failure = append(&mut User::on(&bare, DRAFTS).serve(), "Home", "one", "x").unwrap_err();
    assert_says(&failure["error"], "in the way");
}

#[test]
fn the_reply_has_the_address_that_gitea_prints() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo_with(json!({"auto_init": true, "default_branch": "main"}));
    let project = format!("{}/{}", gitea.url(), repo.wiki());
    let user =
        User::of(format!("{project}.git"), "branch = 'drafts'\nbase = 'main'\ntoken_env = 'TOKEN'");
    let mut client = Client::start(user.command().env("TOKEN", gitea.token()).arg("serve"));
    let first = append(&mut client, "README", "(top)", "added").unwrap();
    let path = if gitea.is_forgejo() { "compare/main...drafts" } else { "pulls/new/drafts" };
    assert_says(&first["notice"], &format!("<{project}/{path}>"));

    repo.api("POST", "/pulls", &json!({"title": "Drafts", "head": "drafts", "base": "main"}));
    let second = append(&mut client, "README", "(top)", "more").unwrap();
    assert_says(&second["notice"], &format!("<{project}/pulls/1>"));
}

#[cfg(unix)]
#[test]
fn of_all_that_a_host_prints_only_a_plain_address_is_passed_on() {
    let bare = Bare::with(&[("Home.md", HOME)]);
    let (user, said) = (User::on(&bare, ""), bare.path().join("said"));
    super::logins::script(&bare.path().join("hooks/post-receive"), "cat said");
    let mut client = user.serve();
    let others = format!(
        "Other words\nhttps://example.com/o/r/security/alerts\nftp://example.com/pull/1\n\
         https://me:secret@example.com/pull/1\nhttps://example.com/pull/`words`\n\
         https://example.com/pull/\u{1b}[2J\nhttps://example.com/pull/{}\n",
        "a".repeat(600)
    );
    for address in [
        None,
        Some("https://example.com/o/r/pull/new/drafts"),
        Some(
            "https://example.com/g/p/-/merge_requests/new?merge_request%5Bsource_branch%5D=drafts",
        ),
    ] {
        std::fs::write(&said, format!("{others}Visit:\n  {}  \n", address.unwrap_or_default()))
            .unwrap();
        let expected = address.map(|address| {
            format!("The host gives this address for the branch's pull request: <{address}>.")
        });
        let done = append(&mut client, "Home", "one", &format!("{address:?}")).unwrap();
        assert_eq!(done["notice"].as_str(), expected.as_deref());
    }
}
