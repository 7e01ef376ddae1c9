//! Paths with a `filter` attribute, such as those of git-crypt and LFS.

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::mcp::Client;

use super::{HOME, User, move_page};
use crate::forgejo::{append, assert_says};
use crate::support::version;

#[track_caller]
fn assert_refused(client: &mut Client, tool: &str, request: Value, filter: &str) {
    assert_says(
        &client.fails("unsupported", tool, request)["error"],
        &format!("filter {filter:?}"),
    );
}

#[test]
fn no_page_is_written_moved_or_deleted_there() {
    let bare = Bare::with(&[
        (".gitattributes", "[attr]locked filter=git-crypt\ndocs/secret/** filter=git-crypt\n"),
        ("docs/team/.gitattributes", "*.md locked\nopen.md -filter\n"),
        ("docs/Home.md", HOME),
        ("docs/team/pay.md", HOME),
        ("docs/team/open.md", HOME),
    ]);
    let user = User::on(&bare, "path = 'docs'");
    let mut client = user.serve();
    let [home, pay] = ["Home", "team/pay"].map(|page| version(&mut client, page));
    let edit = json!({"page_id": "team/pay", "section_anchor": "one", "operation": "append",
        "new_text": "x", "expected_version": pay});
    for (tool, request) in [
        ("create_page", json!({"title": "Keys", "space": "secret", "content": "hunter2"})),
        ("preview_edit", edit.clone()),
        ("apply_edit", edit),
        ("move_page", json!({"page_id": "Home", "new_id": "secret/a b", "expected_version": home})),
        ("move_page", json!({"page_id": "team/pay", "new_id": "pay", "expected_version": pay})),
        ("delete_page", json!({"page_id": "team/pay", "expected_version": pay})),
    ] {
        assert_refused(&mut client, tool, request, "git-crypt");
    }
    assert_eq!(bare.git(&["rev-list", "--count", "HEAD"]), "1\n");
    for page in ["Home", "team/open"] {
        append(&mut client, page, "one", "added").unwrap();
    }
}

#[test]
fn no_file_is_attached_there_but_one_moves_where_its_filter_stays() {
    let bare = Bare::with(&[
        (".gitattributes", "*.png filter=lfs\nsecret/**/*.pdf filter=git-crypt\n"),
        ("A.md", HOME),
        ("A/.gitattributes", "*.zip filter=lfs\n"),
        ("A/p.png", "pointer"),
        ("A/q.zip", "pointer"),
        ("A/r.pdf", "plain"),
    ]);
    let user = User::on(&bare, "host = 'gitlab'");
    let mut client = Client::start(user.command().args(["serve", "--toolsets", "pages,files"]));
    let attach = json!({"page_id": "A", "name": "new.png", "content_base64": "eA=="});
    assert_refused(&mut client, "add_attachment", attach, "lfs");
    let request = json!({"page_id": "A", "new_id": "secret/A", "expected_version": version(&mut client, "A")});
    assert_refused(&mut client, "move_page", request, "git-crypt");

    move_page(&mut client, "A", json!({"new_id": "B"}));
    assert_eq!([bare.text("B/p.png"), bare.text("B/q.zip")], ["pointer"; 2]);
}
