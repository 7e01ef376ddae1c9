//! Undo where a page's name has passed to another.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use super::site::{Site, assert_says};
use crate::support::strings;
use crate::undo_and_move::write;

fn deleted(client: &mut Client) -> Vec<String> {
    let listed = client.ok("list_pages", json!({"deleted": true}));
    strings(&listed["pages"], "/page_id").into_iter().map(str::to_owned).collect()
}

fn undoing(write: &Value) -> Value {
    json!({"revision": write["previous_revision"]})
}

fn undelete(client: &mut Client, id: &str, deletion: &Value) {
    client.ok("restore_page", json!({"page_id": id, "revision": deletion["previous_revision"]}));
}

#[test]
fn a_deleted_pages_id_never_passes_to_a_page_with_that_title() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("On-call.md", "spaced"), ("On-call.-.md", "dashed")]);
    let client = &mut site.serve();
    let deletion = client.ok("delete_wiki_page", site.page("On-call"));
    client.fails("ambiguous", "delete_wiki_page", site.page("On-call"));
    let update = site.at(json!({"page_name": "On-call", "content": "x"}));
    client.fails("ambiguous", "update_wiki_page", update);
    undelete(client, "On-call", &deletion);
    assert_eq!(["On-call.md", "On-call.-.md"].map(|file| site.text(file)), ["spaced", "dashed"]);
}

#[test]
fn a_rename_by_rest_that_keeps_no_text_can_be_undone() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Old.md", "before")]);
    let client = &mut site.serve();
    let update = site.at(json!({"page_name": "Old", "title": "New", "content": "other"}));
    let renamed = client.ok("update_wiki_page", update);
    write(client, "restore_page", "New", undoing(&renamed)).unwrap();
    assert_eq!(site.text("New.md"), "before");
    assert!(
        !client.ok("get_wiki_revisions", site.page("New")).to_string().contains("Wikismith-Id")
    );
}

#[test]
fn either_of_two_files_with_one_sub_url_comes_back() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("X Y.md", "spaced"), ("X-Y.md", "dashed")]);
    let client = &mut site.serve();
    for (id, path) in [("X-Y", "X-Y.md"), ("X%20Y.md", "X%20Y.md")] {
        let deletion = write(client, "delete_page", id, json!({})).unwrap();
        assert_says(&deletion["notice"], path);
        assert_eq!(deleted(client), [path]);
        undelete(client, path, &deletion);
        assert_eq!(["X Y.md", "X-Y.md"].map(|file| site.text(file)), ["spaced", "dashed"]);
    }
    assert!(deleted(client).is_empty());
}

#[test]
fn a_deleted_page_outlives_a_move_to_its_name() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("A.md", "first")]);
    site.repo.commit_files(&[("B.md", "second")]);
    let client = &mut site.serve();
    let deletion = write(client, "delete_page", "B", json!({})).unwrap();
    write(client, "move_page", "A", json!({"new_title": "B"})).unwrap();
    let old = json!({"page_id": "B", "revision": deletion["previous_revision"]});
    assert_eq!(client.ok("get_page", old)["content"], "second");
    write(client, "move_page", "B", json!({"new_title": "A"})).unwrap();
    assert_eq!(deleted(client), ["B"]);
    undelete(client, "B", &deletion);
    assert_eq!(["A.md", "B.md"].map(|file| site.text(file)), ["first", "second"]);
}

#[test]
fn a_page_that_could_not_be_restored_is_not_deleted() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Latin.md", b"caf\xe9")]);
    let refusal = site.serve().fails("unsupported", "delete_wiki_page", site.page("Latin"));
    assert_says(&refusal["error"], "UTF-8");
    assert_eq!(site.repo.file("Latin.md"), b"caf\xe9");
}
