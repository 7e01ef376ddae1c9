//! The list of changes, their messages, and how fresh an answer is.

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::mcp::Client;

use super::{HOME, User, move_page};
use crate::forgejo::append;
use crate::support::{run, strings, version};

/// Adds a commit that was written years ago and has only now been rebased onto the branch.
fn add_rebased_commit(bare: &Bare, user: &User) {
    bare.commit(&[("Old.md", "old\n")]);
    let mut git = user.0.program("git");
    git.env("GIT_DIR", bare.path()).env("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z");
    git.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]);
    let made = run(git.args(["commit-tree", "HEAD^{tree}", "-p", "HEAD^", "-m", "Old"]), b"");
    bare.git(&["update-ref", "HEAD", made.stdout.trim()]);
}

#[test]
fn a_commit_with_an_old_date_hides_none_of_the_changes_before_it() {
    let bare = Bare::with(&[("Home.md", HOME)]);
    (1..19).for_each(|count| bare.commit(&[("Home.md", &format!("{HOME}{count}\n"))]));
    let user = User::on(&bare, "");
    add_rebased_commit(&bare, &user);
    let listed = user.serve().ok("list_changes", json!({"since": "1h", "limit": 50}));
    assert_eq!(strings(&listed["changes"], "/message"), ["Add"; 19]);
}

#[test]
fn an_undo_follows_a_page_through_a_move_behind_such_a_commit() {
    let bare = Bare::with(&[("Home.md", HOME)]);
    let user = User::on(&bare, "");
    let mut client = user.serve();
    let edit = append(&mut client, "Home", "one", "added").unwrap();
    move_page(&mut client, "Home", json!({"new_id": "start"}));
    add_rebased_commit(&bare, &user);
    client.ok("undo_changes", json!({"changes": [edit["change"]]}));
    assert_eq!(bare.text("start.md"), HOME);
}

#[test]
fn the_call_after_a_failed_one_asks_the_server_again() {
    let bare = Bare::with(&[("Home.md", "first\n")]);
    let user = User::on(&bare, "");
    let mut client = user.serve();
    let read =
        |client: &mut Client| client.ok("get_page", json!({"page_id": "Home"}))["content"].take();
    client.fails("not_found", "get_page", json!({"page_id": "None"}));
    bare.commit(&[("Home.md", "second\n")]);
    assert_eq!(read(&mut client), "second\n");

    bare.commit(&[("Home.md", "third\n")]);
    let away = bare.path().with_file_name("away");
    std::fs::rename(bare.path(), &away).unwrap();
    for _ in 0..2 {
        client.fails("not_found", "get_page", json!({"page_id": "Home"}));
    }
    std::fs::rename(away, bare.path()).unwrap();
    assert_eq!(read(&mut client), "third\n");
}

#[test]
fn a_default_message_names_the_pages() {
    let pages = ["A.md", "B.md", "C.md", "D.md", "E.md"].map(|path| (path, HOME));
    let bare = Bare::with(&pages);
    let user = User::on(&bare, "host = 'github'");
    let mut client = user.serve();
    let write = |client: &mut Client, tool: &str, request: Value, expected: &str| {
        let done = client.ok(tool, request);
        let subject = bare.git(&["log", "-1", "--format=%s"]);
        assert!(subject.starts_with(expected), "{tool}: {subject}");
        done
    };
    let appending = |client: &mut Client, page: &str| {
        json!({"page_id": page, "section_anchor": "one", "operation": "append",
            "new_text": "added", "expected_version": version(client, page)})
    };
    let request = appending(&mut client, "A");
    let edit = write(&mut client, "apply_edit", request, "A: Edit the section \"one\"\n");
    let request = json!({"page_id": "A", "revision": edit["previous_revision"], "expected_version": edit["version"]});
    write(&mut client, "restore_page", request, "A: Restore revision ");

    let edits = ["B", "C"].map(|page| appending(&mut client, page));
    let both = write(&mut client, "edit_pages", json!({"edits": edits}), "B, C: Make 2 edits\n");
    write(&mut client, "undo_changes", json!({"changes": [both["change"]]}), "B, C: Undo ");

    let mut request = json!({"old_text": "first", "new_text": "second"});
    request["expected_version"] = client.ok("replace_in_pages", request.clone())["version"].take();
    write(&mut client, "replace_in_pages", request, "A, B, C and 2 more: Replace \"first\"");

    write(&mut client, "create_page", json!({"title": "F", "content": "x"}), "Create \"F\"\n");
    let request = json!({"page_id": "F", "expected_version": version(&mut client, "F")});
    write(&mut client, "delete_page", request, "Delete F\n");
    let mut request = appending(&mut client, "A");
    request["message"] = "My own words".into();
    write(&mut client, "apply_edit", request, "My own words\n");
}
