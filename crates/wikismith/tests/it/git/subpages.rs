//! On Azure DevOps and GitLab, the folder `A/` holds the subpages of `A`.

use serde_json::json;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::mcp::Client;

use super::{User, broken, move_page};
use crate::forgejo::assert_says;
use crate::support::version;

const FAMILY: [(&str, &str); 6] = [
    ("Home.md", "[a](/A) [sub](/A/Sub) [deep](/A/Sub/Deep) ![p](/A/p.png)\n"),
    ("A.md", "[sub](./A/Sub)\n"),
    ("A/Sub.md", "[up](../A) [home](../Home) ![p](p.png)\n"),
    ("A/Zed.md", "last by name\n"),
    ("A/Sub/Deep.md", "deep\n"),
    ("A/p.png", "picture"),
];
const ORDERS: [(&str, &str); 2] = [(".order", "A\nHome\n"), ("A/.order", "Zed\r\nSub\r\n")];

/// Moves `page` to `to`, lets `check` look, and expects an undo to bring back every file.
fn move_and_undo(host: &str, more: &[(&str, &str)], [page, to]: [&str; 2], check: fn(&Bare)) {
    let bare = Bare::with(&[&FAMILY, more].concat());
    let user = User::on(&bare, &format!("host = '{host}'"));
    let (mut client, before) = (user.serve(), bare.git(&["ls-tree", "-r", "HEAD"]));
    let moved = move_page(&mut client, page, json!({"new_id": to}));
    assert_says(&moved["notice"], "subpages");
    assert_eq!(bare.git(&["rev-list", "--count", "HEAD"]), "2\n");
    assert_eq!(broken(&mut client), [""; 0]);
    check(&bare);
    client.ok("undo_changes", json!({"changes": [moved["change"]]}));
    assert_eq!(bare.git(&["ls-tree", "-r", "HEAD"]), before);
}

#[test]
fn on_azure_they_move_with_their_page_and_keep_their_order() {
    move_and_undo("azure", &ORDERS, ["A", "B"], |bare| {
        assert!(bare.files().iter().all(|path| !path.starts_with('A')), "{:?}", bare.files());
        assert_eq!([bare.text(".order"), bare.text("B/.order")], ["B\nHome\n", "Zed\r\nSub\r\n"]);
        assert_eq!(bare.text("Home.md"), FAMILY[0].1.replace("/A", "/B"));
        assert_eq!(bare.text("B.md"), "[sub](./B/Sub)\n");
        assert_eq!(bare.text("B/Sub.md"), "[up](../B) [home](../Home) ![p](p.png)\n");
    });
}

#[test]
fn on_gitlab_they_move_with_their_page_under_one_redirect() {
    move_and_undo("gitlab", &[], ["A", "ops/B"], |bare| {
        assert_eq!(bare.text(".gitlab/redirects.yml"), "---\n'A': 'ops/B'\n");
        assert_eq!(bare.text("Home.md"), FAMILY[0].1.replace("/A", "/ops/B"));
        assert_eq!(bare.text("ops/B/Sub.md"), "[up](../B) [home](../../Home) ![p](p.png)\n");
        assert_eq!(bare.text("ops/B/Sub/Deep.md"), "deep\n");
    });
}

#[test]
fn they_join_the_pages_of_a_folder_that_exists() {
    let more = [ORDERS[0], ORDERS[1], ("B/Own.md", "own\n"), ("B/.order", "Own\n")];
    move_and_undo("azure", &more, ["A", "B"], |bare| {
        assert_eq!(bare.text("B/.order"), "Own\nZed\nSub\n");
        assert!(bare.files().iter().all(|path| !path.starts_with('A')), "{:?}", bare.files());
    });
}

#[test]
fn they_stay_when_their_page_moves_in_among_them() {
    move_and_undo("azure", &ORDERS, ["A", "A/Overview"], |bare| {
        assert_eq!(bare.text("A/.order"), "Zed\r\nSub\r\nOverview\r\n");
    });
}

#[test]
fn one_whose_place_is_taken_or_that_is_hidden_stops_the_move() {
    let bare = Bare::with(&[&FAMILY[..], &[("B/Zed.md", "taken\n")]].concat());
    let user = User::on(&bare, "host = 'gitlab'");
    let mut client = user.serve();
    let version = version(&mut client, "A");
    let request = |to| json!({"page_id": "A", "new_id": to, "expected_version": version});
    assert_says(&client.fails("already_exists", "move_page", request("B"))["error"], "B/Zed");

    let scope = ["--only-pages", "team:{A,C,Home,A/Sub,C/*}", "serve"];
    let refusal =
        Client::start(user.command().args(scope)).fails("forbidden", "move_page", request("C"));
    assert!(!refusal.to_string().contains("Zed"), "{refusal}");
    assert_eq!(bare.git(&["rev-list", "--count", "HEAD"]), "1\n");
}

#[test]
fn a_page_in_another_markup_that_names_the_moved_one_is_listed() {
    let text = "= Notes\n\nlink:Data%20Store/Sub[sub]\n\nData Stores\n";
    let bare = Bare::with(&[("Data-Store.md", "x\n"), ("Notes.adoc", text)]);
    let user = User::on(&bare, "host = 'gitlab'");
    let moved = move_page(&mut user.serve(), "Data-Store", json!({"new_id": "Store"}));
    assert_eq!(
        (&moved["unrepaired_count"], &moved["unrepaired"][0]["line"]),
        (&json!(1), &json!(3))
    );
}
