//! `update_wiki_page` without a `last_commit_sha`, while others write too.

use std::sync::Barrier;

use serde_json::{Value, json};
use wikismith_testkit::gitea::Fault;
use wikismith_testkit::http::Served;
use wikismith_testkit::mcp::Client;

use super::site::{HOME, Site, append, assert_says, behind};

fn update(site: &Site, client: &mut Client, page: &str, text: &str) -> Result<Value, Value> {
    client.call("update_wiki_page", site.at(json!({"page_name": page, "content": text})))
}

fn someone_edits(site: &Site, old: &str, new: &str) {
    site.repo.commit_files(&[("Home.md", site.text("Home.md").replace(old, new))]);
}

#[test]
fn an_edit_since_the_read_is_still_there() {
    let Some(site) = Site::quick() else { return };
    let (mut client, ours) = (site.serve(), HOME.replace("first", "ours"));
    client.ok("get_wiki_page", site.page("Home"));
    someone_edits(&site, "second", "theirs");
    let theirs = site.text("Home.md");
    // Neither the refusal nor a look at a part counts as having read the new text.
    for look in [json!({"start_line": 2}), json!({"end_line": 1}), json!({"start_line": 3})] {
        let failure = update(&site, &mut client, "Home", &ours).unwrap_err();
        assert_eq!(
            (&failure["kind"], &failure["current_text"]),
            (&json!("version_conflict"), &json!(theirs))
        );
        let mut arguments = site.at(look);
        arguments["page_name"] = "Home".into();
        client.ok("get_wiki_page", arguments);
    }
    update(&site, &mut client, "Home", &ours).unwrap_err();
    assert_eq!(site.text("Home.md"), theirs);

    // Its first line has been read, and this is all the rest.
    client.ok("get_wiki_page", site.at(json!({"page_name": "Home", "start_line": 2})));
    let saved = update(&site, &mut client, "Home", &theirs.replace("first", "ours")).unwrap();
    assert_eq!((&saved["replaced"], &saved["notice"]), (&Value::Null, &Value::Null));
    // What it has written itself, by either toolset, it knows.
    append(&mut client, "Home", "one", "more").unwrap();
    update(&site, &mut client, "Home", &(site.text("Home.md") + "end\n")).unwrap();
    someone_edits(&site, "more", "again");
    update(&site, &mut client, "Home", &ours).unwrap_err();
}

#[test]
fn where_no_read_is_known_the_reply_names_what_was_replaced() {
    let Some(site) = Site::quick() else { return };
    let served = Served::start(site.command().arg("serve"));
    served.ok("get_wiki_page", site.page("Home"));
    someone_edits(&site, "second", "theirs");
    let theirs = site.repo.head();
    let saved =
        served.ok("update_wiki_page", site.at(json!({"page_name": "Home", "content": HOME})));
    assert_eq!(
        (&saved["replaced"]["revision"], &saved["replaced"]["author"]),
        (&json!(theirs), &json!("Test"))
    );
    assert_says(&saved["replaced"]["date"], "T");

    let previous = site.repo.head();
    let unread = update(&site, &mut site.serve(), "Home", "# Home\n\nnew\n").unwrap();
    assert_eq!(unread["replaced"]["revision"], previous);
}

/// Has someone replace a text just before our first update reaches the server.
fn update_with_one_in_between(site: &Site, old: &'static str, more: Value) -> Result<Value, Value> {
    let rival = site.colleague();
    let (mut client, _proxy) = behind(site, "PATCH ", 1, move || {
        someone_edits(&rival, old, "theirs");
        Fault::None
    });
    let mut arguments = site.at(more);
    (arguments["page_name"], arguments["content"]) =
        ("Home".into(), HOME.replace("first", "ours").into());
    client.call("update_wiki_page", arguments)
}

#[test]
fn an_edit_between_the_check_and_the_write_is_merged_back() {
    for (file, more) in [("Home.md", json!({})), ("Moved.md", json!({"title": "Moved"}))] {
        let Some(site) = Site::quick() else { return };
        let saved = update_with_one_in_between(&site, "second", more).unwrap();
        assert_eq!(site.text(file), HOME.replace("first", "ours").replace("second", "theirs"));
        assert_says(&saved["notice"], "merged");
    }
}

#[test]
fn an_edit_of_the_same_line_in_between_stays_and_ours_is_a_conflict() {
    let Some(site) = Site::quick() else { return };
    let failure = update_with_one_in_between(&site, "first", json!({})).unwrap_err();
    assert_eq!((&failure["kind"], &failure["written"]), (&json!("version_conflict"), &json!(true)));
    assert_eq!(failure["displaced_revisions"], json!([site.repo.git(&["rev-parse", "HEAD~2"])]));
    assert_eq!(site.text("Home.md"), HOME.replace("first", "theirs"));
}

#[test]
fn an_edit_that_cannot_be_merged_back_is_named() {
    let Some(site) = Site::new() else { return };
    site.repo.set_pre_receive_hook(
        "git log -1 --format=%s $(cut -d' ' -f2) | grep -qv '^Merge updates'",
    );
    let failure = update_with_one_in_between(&site, "second", json!({})).unwrap_err();
    assert_eq!((&failure["kind"], &failure["written"]), (&json!("version_conflict"), &json!(true)));
    assert_eq!(failure["displaced_revisions"], json!([site.repo.git(&["rev-parse", "HEAD~1"])]));
}

/// Each of eight processes reads the whole page, adds a line to its own section, and writes it back.
fn race_eight(site: Option<Site>, edits: usize) {
    const MOST_TRIES: usize = 200;
    let Some(site) = site else { return };
    let heading = |writer: usize| format!("## W{writer}\n\nend {writer}\n\n");
    site.repo.commit_files(&[("Shared.md", (0..8).map(heading).collect::<String>())]);
    let lines = |writer: usize| (0..edits).map(move |edit| format!("edit-{writer}-{edit}."));
    let (start, began) = (Barrier::new(8), std::time::Instant::now());
    let write = |writer: usize| -> usize {
        let (own, end) = (site.colleague(), format!("end {writer}"));
        let mut client = own.serve();
        start.wait();
        let mut tries_for = |line: String| {
            let is_acknowledged = |_: &usize| {
                let read = client.ok("get_wiki_page", own.page("Shared"));
                let text =
                    read["content"].as_str().unwrap().replace(&end, &format!("{line}\n{end}"));
                let outcome = update(&own, &mut client, "Shared", &text);
                outcome
                    .inspect_err(|failure| {
                        assert_eq!(failure["kind"], "version_conflict", "{failure}")
                    })
                    .is_ok()
            };
            (0..MOST_TRIES).find(is_acknowledged).expect("the edit gets through")
        };
        lines(writer).map(&mut tries_for).sum()
    };
    let refused: usize = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).sum()
    });
    let text = site.repo.page_text("Shared");
    let mut found: Vec<&str> = text.lines().filter(|line| line.starts_with("edit-")).collect();
    // A line that is added while the one before it awaits its repair may come to stand first.
    found.sort_unstable();
    assert_eq!(found, (0..8).flat_map(lines).collect::<Vec<_>>());
    let repairs = site.repo.git(&["rev-list", "--count", "--grep=Wikismith-Repairs", "HEAD"]);
    println!(
        "{} edits kept, {refused} refusals, {repairs} repairs, in {:.0?}",
        found.len(),
        began.elapsed()
    );
}

#[test]
fn eight_rest_writers_lose_no_acknowledged_edit() {
    race_eight(Site::quick(), 5);
}

#[test]
#[ignore = "slow: each write starts the server's hooks"]
fn eight_rest_writers_lose_no_acknowledged_edit_with_the_servers_hooks() {
    race_eight(Site::new(), 10);
}

/// The server reads a page's text first and its last commit after, so a write can come between.
#[test]
fn a_text_never_comes_with_the_sha_of_a_later_one() {
    let Some(site) = Site::quick() else { return };
    let mut torn = site.repo.api("GET", "/wiki/page/Home", &Value::Null);
    someone_edits(&site, "second", "theirs");
    torn["last_commit"]["sha"] = site.repo.head().into();
    let (mut client, _proxy) =
        behind(&site, "/wiki/page/", 1, move || Fault::Answer(200, torn.to_string()));
    let read = client.ok("get_wiki_page", site.page("Home"));
    assert_eq!([&read["content"], &read["commit_sha"]], [&site.text("Home.md"), &site.repo.head()]);
}

#[test]
fn no_page_is_written_where_git_would_filter_it() {
    let Some(site) = Site::quick() else { return };
    site.repo
        .commit_files(&[(".gitattributes", "Secret*.md filter=git-crypt\n"), ("Secrets.md", "x")]);
    let (mut client, start) = (site.serve(), site.repo.head());
    let new = json!({"page_name": "Home", "title": "Secret plan", "content": HOME});
    assert_says(&client.call("update_wiki_page", site.at(new)).unwrap_err()["error"], "git-crypt");
    let new = json!({"title": "Secret plan", "content": HOME});
    assert_says(&client.call("create_wiki_page", site.at(new)).unwrap_err()["error"], "git-crypt");
    assert_says(&update(&site, &mut client, "Secrets", HOME).unwrap_err()["error"], "git-crypt");
    assert_says(
        &client.call("delete_wiki_page", site.page("Secrets")).unwrap_err()["error"],
        "git-crypt",
    );
    assert_eq!(site.repo.head(), start);
}
