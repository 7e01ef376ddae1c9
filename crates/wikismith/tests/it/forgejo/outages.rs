//! Lost answers, killed processes, damaged mirrors and servers that misbehave.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::json;
use wikismith_testkit::gitea::{Fault, Proxy};

use super::site::{HOME, PUSH, Site, append, appending, assert_says, behind};
use crate::support::files_in;

#[test]
fn a_push_whose_answer_is_lost_is_applied_once() {
    let Some(site) = Site::quick() else { return };
    let (mut client, _proxy) = behind(&site, PUSH, usize::MAX, || Fault::LoseAnswer);
    let before = site.repo.head();
    assert_eq!(append(&mut client, "Home", "one", "added").unwrap()["previous_revision"], before);
    assert_eq!(site.text("Home.md").matches("added").count(), 1);
    assert_eq!(site.repo.git(&["rev-parse", "HEAD^"]), before);
}

#[test]
fn a_first_page_whose_answer_is_lost_is_a_success() {
    let Some(site) = Site::blank() else { return };
    let (mut client, _proxy) = behind(&site, "/wiki/new", 1, || Fault::LoseAnswer);
    client.ok("create_page", json!({"title": "First", "content": "text"}));
    assert_eq!(site.repo.git(&["rev-list", "--count", "HEAD"]), "1");
}

#[test]
fn a_push_that_never_arrived_is_sent_again_but_not_for_ever() {
    let Some(site) = Site::quick() else { return };
    let (mut client, _proxy) = behind(&site, PUSH, 4, || Fault::Answer(502, String::new()));
    let failure = append(&mut client, "Home", "one", "added").unwrap_err();
    assert_eq!((&failure["kind"], site.text("Home.md")), (&json!("unavailable"), HOME.to_owned()));
    append(&mut client, "Home", "one", "added").unwrap();
    assert_eq!(site.text("Home.md").matches("added").count(), 1);
}

#[test]
fn a_process_killed_in_a_push_blocks_nobody() {
    let Some(site) = Site::quick() else { return };
    let pid = Arc::new(AtomicUsize::new(0));
    let victim = Arc::clone(&pid);
    let (mut client, proxy) = behind(&site, PUSH, 1, move || {
        let kill = format!("kill -KILL {}", victim.load(Ordering::SeqCst));
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        Fault::Answer(502, String::new())
    });
    pid.store(client.pid() as usize, Ordering::SeqCst);
    let edit = appending(&mut client, "Home", "one", "added");
    assert_eq!(client.try_call("apply_edit", edit.clone()), None);

    // What a git that died in the middle of an update leaves behind.
    for lock in ["refs/heads/wiki.lock", "refs/drafts/next.lock"] {
        fs::write(site.mirror().join("git").join(lock), "").unwrap();
    }
    site.serve_with(&[("FORGEJO_URL", &proxy.url)]).ok("apply_edit", edit);
    assert_eq!(site.text("Home.md").matches("added").count(), 1);
}

#[test]
fn a_deleted_or_corrupt_mirror_is_made_anew() {
    let Some(site) = Site::quick() else { return };
    let spoil = |folder: &str| {
        let folder = site.mirror().join(folder);
        for file in files_in(&folder).keys().map(|file| folder.join(file)) {
            fs::remove_file(&file).unwrap();
            fs::write(file, "garbage").unwrap();
        }
    };
    let damages: [&dyn Fn(); 5] = [
        &|| fs::remove_dir_all(site.cache()).unwrap(),
        &|| spoil("git/objects"),
        &|| spoil("git/refs"),
        &|| fs::write(site.mirror().join("git/config"), "[garbage").unwrap(),
        &|| spoil(""),
    ];
    let mut running = site.serve();
    running.ok("search_pages", json!({"query": "first"}));
    for (number, damage) in damages.iter().enumerate() {
        damage();
        append(&mut running, "Home", "one", &format!("word{number}")).unwrap();
        damage();
        let found = site.serve().ok("search_pages", json!({"query": format!("word{number}")}));
        assert_eq!(found["results"][0]["page_id"], "Home", "damage {number}");
    }
    assert_eq!(site.text("Home.md").matches("word").count(), 5);
}

#[test]
fn commits_dropped_by_a_forced_push_stay_dropped() {
    let Some(site) = Site::quick() else { return };
    let start = site.repo.head();
    site.repo.commit_files(&[("Leak.md", "a secret")]);
    // The branch is rewound at the worst time: after our fetch, just before our push.
    let (other, rewound) = (site.colleague(), start.clone());
    let (mut client, _proxy) = behind(&site, "service=git-receive-pack", 1, move || {
        other.repo.git(&["update-ref", "HEAD", &rewound]);
        Fault::None
    });
    client.ok("get_page", json!({"page_id": "Leak"}));
    append(&mut client, "Home", "one", "added").unwrap();
    assert_eq!(site.repo.git(&["rev-parse", "HEAD^"]), start);
    client.fails("not_found", "get_page", json!({"page_id": "Leak"}));

    site.repo.git(&["update-ref", "HEAD", &start]);
    assert_eq!(client.ok("get_page", json!({"page_id": "Home"}))["content"], HOME);
}

#[test]
fn a_server_that_is_down_gives_an_error_and_no_stale_text() {
    let Some(site) = Site::quick() else { return };
    let (mut client, proxy) = behind(&site, "", 0, || Fault::None);
    let edit = appending(&mut client, "Home", "one", "added");
    drop(proxy);
    client.fails("unavailable", "get_page", json!({"page_id": "Home"}));
    client.fails("unavailable", "apply_edit", edit);
    client.fails("unavailable", "get_wiki_page", site.page("Home"));
}

#[test]
fn a_silent_server_is_given_up_on() {
    let Some(site) = Site::quick() else { return };
    let (release, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    let (mut client, _proxy) = behind(&site, "", 1, move || {
        held.lock().unwrap().recv().unwrap_err();
        Fault::None
    });
    let failure = client.call("get_page", json!({"page_id": "Home"}));
    drop(release);
    assert_says(&failure.unwrap_err()["error"], "timed out");
}

#[test]
fn a_strange_answer_is_never_a_blank_page() {
    let Some(site) = Site::quick() else { return };
    let read = |fault: fn() -> Fault| {
        let (mut client, _proxy) = behind(&site, "/wiki/page/", usize::MAX, fault);
        client.call("get_wiki_page", site.page("Home"))
    };
    assert_eq!(read(|| Fault::Replace("content_base64", "body")).unwrap()["content"], HOME);
    for (fault, kind) in [
        (
            (|| Fault::Replace("content_base64\":\"", "content_base64\":\"!")) as fn() -> Fault,
            "unavailable",
        ),
        (|| Fault::Answer(200, "<html>Sign in</html>".to_owned()), "unavailable"),
        (|| Fault::Answer(503, String::new()), "unavailable"),
        (|| Fault::Answer(429, String::new()), "rate_limited"),
    ] {
        assert_eq!(read(fault).unwrap_err()["kind"], kind);
    }
}

#[test]
fn a_rest_read_is_sent_again_and_a_write_is_not() {
    let Some(site) = Site::quick() else { return };
    let (mut client, _proxy) = behind(&site, "GET ", 2, || Fault::Answer(502, String::new()));
    client.ok("get_wiki_page", site.page("Home"));
    let update = |fault: fn() -> Fault, content: &str| {
        let arguments = site.at(json!({"page_name": "Home", "content": content}));
        behind(&site, "PATCH ", 1, fault).0.call("update_wiki_page", arguments)
    };
    // One whose answer is lost is looked up in the history.
    assert_eq!(update(|| Fault::LoseAnswer, "x").unwrap()["commit_sha"], site.repo.head());
    let failure = update(|| Fault::Answer(504, String::new()), "y").unwrap_err();
    assert_says(&failure["hint"], "may have been saved");
    assert_eq!(site.repo.git(&["rev-list", "--count", "HEAD"]), "2");
    let (mut client, _proxy) = behind(&site, "DELETE ", 1, || Fault::Answer(200, "{}".to_owned()));
    assert_eq!(client.ok("delete_wiki_page", site.page("Home"))["deleted"], true);
}

#[test]
fn behind_a_proxy_that_rejects_an_encoded_slash_git_takes_over() {
    let Some(site) = Site::quick() else { return };
    for status in [400, 404] {
        let (mut client, _proxy) =
            behind(&site, "%2F", usize::MAX, move || Fault::Answer(status, String::new()));
        client.ok("create_wiki_page", site.at(json!({"title": "Guides/Setup", "content": "one"})));
        let updated = client.ok(
            "update_wiki_page",
            site.at(json!({"page_name": "Guides%2FSetup", "content": "two"})),
        );
        assert_says(&updated["notice"], "no webhook");
        assert_eq!(client.ok("get_wiki_page", site.page("Guides/Setup"))["content"], "two");
        client.ok("delete_wiki_page", site.page("Guides%2FSetup"));
        assert_eq!(site.repo.files(), ["Home.md"]);
    }
}

#[test]
fn no_redirect_is_followed() {
    let Some(site) = Site::quick() else { return };
    let reached = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&reached);
    let elsewhere = Proxy::start(site.repo.gitea(), move |_, _| {
        counter.fetch_add(1, Ordering::SeqCst);
        Fault::None
    });
    let target = format!(
        "{}/{}.wiki.git/info/refs?service=git-receive-pack",
        elsewhere.url,
        site.repo.wiki()
    );
    for sign in ["PATCH ", "service=git-receive-pack"] {
        let target = target.clone();
        let (mut client, _proxy) =
            behind(&site, sign, usize::MAX, move || Fault::Redirect(target.clone()));
        let sha = (sign != "PATCH ").then(|| site.repo.head());
        client.fails(
            "unavailable",
            "update_wiki_page",
            site.at(json!({"page_name": "Home", "content": "x", "last_commit_sha": sha})),
        );
    }
    assert_eq!((reached.load(Ordering::SeqCst), site.text("Home.md")), (0, HOME.to_owned()));
}

#[test]
fn a_push_that_may_have_landed_says_so_in_its_reply_and_in_the_audit_log() {
    let Some(site) = Site::quick() else { return };
    let proxy = Proxy::start(site.repo.gitea(), |_, path| {
        if path.ends_with(PUSH) { Fault::Answer(502, String::new()) } else { Fault::None }
    });
    let mut client =
        site.serve_with(&[("FORGEJO_URL", &proxy.url), ("WIKISMITH_AUDIT_LOG", "audit.log")]);
    let failure = append(&mut client, "Home", "one", "added").unwrap_err();
    assert_eq!(
        (&failure["written"], &failure["perhaps_saved_pages"]),
        (&json!("perhaps"), &json!(["Home"]))
    );
    let line: serde_json::Value = serde_json::from_str(&site.project.text("audit.log")).unwrap();
    assert_eq!((&line["written"], &line["page"]), (&json!("perhaps"), &json!("Home")));
}
