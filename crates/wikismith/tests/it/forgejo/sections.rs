//! What is particular to the `pages` tools and the command line over a mirror.

use serde_json::json;
use wikismith_testkit::gitea::Gitea;

use super::site::{HOME, Site, append, assert_says};
use crate::support::{run, strings};

#[test]
fn a_move_is_one_commit_and_its_links_work_on_the_server() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[
        ("Old-Name.md", "[[Old Name]]"),
        ("Index.md", "[[see|Old Name]] [t](Old-Name#a) `[[Old Name]]`\n"),
    ]);
    let (mut client, before) = (site.serve(), site.repo.head());
    let version = client.ok("get_page", json!({"page_id": "Old Name"}))["version"].take();
    let moved = client.ok(
        "move_page",
        json!({"page_id": "Old Name", "new_title": "On-call rota", "expected_version": version}),
    );
    assert_eq!(moved["page_id"], "On-call+rota.-");
    assert_eq!(site.repo.git(&["rev-parse", "HEAD^"]), before);
    assert_eq!(
        site.text("Index.md"),
        "[see](On-call+rota.-) [t](On-call+rota.-#a) `[[Old Name]]`\n"
    );
    assert_eq!(site.repo.page_text("On-call+rota.-"), "[On-call rota](On-call+rota.-)");

    // No line of the page survived, so git alone would not see a move.
    let history = client.ok("page_history", json!({"page_id": "On-call rota"}));
    assert_eq!(strings(&history["revisions"], "/revision"), [site.repo.head(), before]);
    assert_eq!(client.ok("list_pages", json!({"deleted": true}))["pages"], json!([]));
}

#[test]
fn a_copy_has_a_history_of_its_own() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Copy.md", HOME)]);
    let mut client = site.serve();
    append(&mut client, "Copy", "two", "more").unwrap();
    let history = client.ok("page_history", json!({"page_id": "Copy"}));
    assert_eq!(strings(&history["revisions"], "/author"), ["team", "Test"]);
    assert_eq!(history["revisions"][0]["sections_changed"], json!(["two"]));
    assert!(!history.to_string().contains("Wikismith-Id"));
}

#[test]
fn search_shows_a_change_by_others_in_the_next_call() {
    let Some(site) = Site::quick() else { return };
    let mut client = site.serve();
    let mut search = || client.ok("search_pages", json!({"query": "zebra"}))["results"].take();
    assert_eq!(search(), json!([]));
    site.repo
        .commit_files(&[("Zoo.md", &b"## Stripes\n\nA zebra.\n"[..]), ("Latin.md", b"caf\xe9")]);
    assert_eq!(strings(&search(), "/section"), ["stripes"]);
    site.repo.api("DELETE", "/wiki/page/Zoo", &json!(null));
    assert_eq!(search(), json!([]));
}

#[test]
fn a_new_page_never_replaces_a_folder() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Notes.md/kept.txt", "kept")]);
    site.serve().fails("already_exists", "create_page", json!({"title": "Notes", "content": "x"}));
    assert_eq!(site.text("Notes.md/kept.txt"), "kept");
}

#[test]
fn the_command_line_works_on_any_branch_and_hash() {
    let Some(gitea) = Gitea::shared() else { return };
    let site = Site::of(gitea.repo_with(json!({"object_format_name": "sha256"})));
    site.repo.create_page("Home", HOME);
    site.repo.git(&["branch", "--move", "trunk"]);
    append(&mut site.serve(), "Home", "one", "zebra").unwrap();
    assert_eq!(site.repo.head().len(), 64);
    assert_eq!(site.repo.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/trunk");
    let found = run(site.command().args(["search", "zebra", "--wiki", &site.repo.wiki()]), b"");
    assert!(found.code == 0 && found.stdout.contains("Home"), "{found:?}");
}

#[test]
fn without_git_only_the_rest_tools_work() {
    let Some(site) = Site::quick() else { return };
    let mut client = site.serve_with(&[("PATH", site.project.home().to_str().unwrap())]);
    client.fails("unsupported", "get_page", json!({"page_id": "Home"}));
    client.ok("create_wiki_page", site.at(json!({"title": "New", "content": "one"})));
    client.ok("update_wiki_page", site.at(json!({"page_name": "New", "content": "two"})));
    client.fails("not_found", "get_wiki_page", site.page("Nothing"));
    assert_eq!(site.text("New.md"), "two");
}

#[test]
fn a_link_to_a_file_or_to_the_list_of_pages_is_not_broken() {
    let Some(site) = Site::quick() else { return };
    let links = "[a](run.sh) [b](img/a%20b.drawio) [[run.sh]] [c](_pages) [d](gone.sh)";
    site.repo.commit_files(&[("Links.md", links), ("run.sh", ""), ("img/a b.drawio", "")]);
    let report = site.serve().ok("lint_pages", json!({}));
    assert_eq!(report["stats"]["brokenRefCount"], 1, "{report}");
    super::site::assert_says(&report["issues"][0]["message"], "gone.sh");
}

/// Gitea drops a heading's punctuation from its id, and Forgejo makes a dash of it.
#[test]
fn a_repaired_link_has_the_id_that_the_server_gives_the_heading() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Linking.md", "[a](Home#two)\n")]);
    let mut client = site.serve();
    let version = client.ok("get_page", json!({"page_id": "Home"}))["version"].take();
    let rename = json!({"page_id": "Home", "section_anchor": "two", "operation": "rename", "new_text": "What's new in v1.2", "expected_version": version});
    client.ok("apply_edit", rename);
    let link = site.text("Linking.md");
    let id = link.trim().strip_prefix("[a](Home#").unwrap().trim_end_matches(')');
    let html = site.repo.gitea().api(
        "POST",
        "markdown",
        &json!({"Text": site.text("Home.md"), "Wiki": true}),
    );
    assert_says(&html, &format!("id=\"user-content-{id}\""));
}
