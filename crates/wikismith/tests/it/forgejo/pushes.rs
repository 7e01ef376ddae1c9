//! What became of a push, which branch it goes to, and who may make one.

use std::sync::OnceLock;

use serde_json::{Value, json};
use wikismith_forgejo::{Config, Forge, RepoName, Update};
use wikismith_testkit::behaviour::{Calls, caller};
use wikismith_testkit::gitea::{Fault, Gitea, OWNER, Proxy};
use wikismith_testkit::skip::show_skip;
use wikismith_wiki::{Access, Space, Wiki};

use super::site::{HOME, PUSH, Site, append, assert_says, behind};

/// Git sends a request again when a connection that it had kept open is cut, and is then refused.
#[test]
fn a_push_that_lands_and_is_refused_when_sent_again_is_a_success() {
    let Some(site) = Site::quick() else { return };
    let cut_once = || behind(&site, PUSH, 1, || Fault::LoseAnswer);
    append(&mut cut_once().0, "Home", "one", "added").unwrap();
    assert_eq!(site.text("Home.md").matches("added").count(), 1);
    let made = cut_once().0.ok("create_page", json!({"title": "New", "content": "text"}));
    cut_once().0.ok("delete_page", json!({"page_id": "New", "expected_version": made["version"]}));
    assert_eq!(site.repo.git(&["rev-list", "--count", "HEAD"]), "4");
}

#[test]
fn what_a_hook_prints_is_not_taken_for_gits_verdict() {
    let Some(site) = Site::new() else { return };
    site.repo.set_pre_receive_hook("echo 'stale info: cannot lock ref'; exit 1");
    let failure = append(&mut site.serve(), "Home", "one", "added").unwrap_err();
    assert_eq!((&failure["kind"], site.text("Home.md")), (&json!("forbidden"), HOME.to_owned()));
    assert_says(&failure["error"], "stale info");
}

#[test]
fn the_owner_may_edit_the_wiki_of_a_repository_without_code() {
    let Some(gitea) = Gitea::shared() else { return };
    if gitea.is_forgejo() {
        return show_skip("only Gitea lets a test make a repository without code");
    }
    let site = Site::of(gitea.repo_with(json!({"template": true})));
    site.repo.create_page("Home", HOME);
    assert_eq!(site.repo.api("GET", "", &Value::Null)["permissions"]["push"], false);
    append(&mut site.serve(), "Home", "one", "added").unwrap();
    assert!(site.text("Home.md").contains("added"));
}

/// The proxy changes the field that Forgejo has, or adds it for Gitea.
#[test]
fn the_branch_that_the_server_names_is_the_wiki() {
    let Some(site) = Site::quick() else { return };
    let start = site.repo.head();
    site.repo.git(&["branch", "shown"]);
    let (old, new) = match site.repo.gitea().is_forgejo() {
        true => (r#""wiki_branch":"main""#, r#""wiki_branch":"shown""#),
        false => (r#""has_wiki""#, r#""wiki_branch":"shown","has_wiki""#),
    };
    let names_branch = move || Fault::Replace(old, new);
    let (mut client, _proxy) = behind(&site, "/api/v1/repos/", usize::MAX, names_branch);
    append(&mut client, "Home", "one", "added").unwrap();
    assert!(site.repo.git(&["show", "shown:Home.md"]).contains("added"));
    assert_eq!(site.repo.head(), start);
}

#[test]
fn a_call_that_is_cancelled_after_its_checks_writes_nothing() {
    let Some(site) = Site::quick() else { return };
    let (start, repo) = (site.repo.head(), RepoName::new(OWNER, &site.repo.name).unwrap());
    let update = Update {
        content: "x",
        title: None,
        message: None,
        last_commit_sha: None,
        allow_shrink: true,
    };
    for (way, cancel_at) in [
        ("push", "/info/refs"),
        ("create", "/wiki/page/"),
        ("update", "/wiki/page/"),
        ("delete", "/wiki/page/"),
    ] {
        let caller = caller(Access::default());
        let (cancel, is_writing) = (caller.cancel.clone(), OnceLock::new());
        let proxy = Proxy::start(site.repo.gitea(), move |_, path| {
            // Only a write asks for the repository, and it does so before its last read.
            if path.starts_with("/api/v1/repos/") {
                is_writing.get_or_init(|| ());
            }
            if is_writing.get().is_some() && path.contains(cancel_at) {
                cancel.cancel();
            }
            Fault::None
        });
        let (url, token) = (proxy.url.clone(), Some(site.repo.gitea().token().into()));
        let forge = Forge::new(Config { url, token, cache: site.cache(), ca_file: None }).unwrap();
        let rest = forge.rest_wiki(&repo, caller.clone());
        let wiki = Wiki::open(repo.wiki().clone(), forge.backend(&repo), caller).unwrap();
        let outcome = match way {
            "push" => wiki.create("New", Space::TOP, "x").map(drop),
            "create" => rest.create("New", "x", None).map(drop),
            "update" => {
                rest.check_update("Home", update, |_| None).and_then(|it| rest.update(it)).map(drop)
            }
            _ => rest.delete("Home").map(drop),
        };
        assert!(outcome.is_err_and(|error| error.message.contains("cancelled")), "{way}");
        assert_eq!(site.repo.head(), start);
    }
}

#[test]
fn a_replacement_in_several_pages_is_one_commit() {
    let Some(site) = Site::quick() else { return };
    let mut client = site.serve();
    for title in ["A", "B", "C"] {
        client.ok("create_page", json!({"title": title, "content": "An okapi."}));
    }
    let before = site.repo.head();
    let mut replace = json!({"old_text": "okapi", "new_text": "zebra"});
    replace["expected_version"] = client.ok("replace_in_pages", replace.clone())["version"].take();
    client.ok("replace_in_pages", replace);
    assert_eq!(site.repo.git(&["rev-list", "--count", &format!("{before}..HEAD")]), "1");
    assert!(["A.md", "B.md", "C.md"].iter().all(|page| site.text(page).contains("zebra")));
}
