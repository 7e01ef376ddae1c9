//! The six REST tools.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use super::site::{HOME, Site, assert_says};
use crate::support::strings;

/// The values at `pointer` in all parts of a list. The last part must have a row.
fn walk(
    client: &mut Client,
    tool: &str,
    mut arguments: Value,
    key: &str,
    pointer: &str,
) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let reply = client.ok(tool, arguments.clone());
        let rows = strings(&reply[key], pointer);
        assert!(rows.len() as u64 <= arguments["limit"].as_u64().unwrap());
        all.extend(rows.iter().map(|row| row.to_string()));
        if reply["has_next"] == false {
            assert!(!rows.is_empty(), "has_next promised more before {reply}");
            return all;
        }
        arguments["page"] = (reply["page"].as_u64().unwrap() + 1).into();
        arguments["limit"] = reply["limit"].clone();
    }
}

#[test]
fn paging_yields_each_page_once_among_other_files() {
    let Some(site) = Site::quick() else { return };
    let mut pages: Vec<String> = (0..120).map(|number| format!("Page-{number:03}")).collect();
    let others =
        [".gitignore", "A.png", "B.txt", "Page-060.png", "assets/x.png", "y.MD", "z.png", "zz.png"];
    let files = pages.iter().map(|page| format!("{page}.md")).chain(others.map(String::from));
    site.repo.commit_files(&files.map(|file| (file, "text")).collect::<Vec<_>>());
    pages.insert(0, "Home".to_owned());

    let mut client = site.serve();
    for limit in [1, 2, 30, 50] {
        let arguments = site.at(json!({"limit": limit}));
        assert_eq!(
            walk(&mut client, "list_wiki_pages", arguments, "pages", "/page_name"),
            pages,
            "limit {limit}"
        );
    }
    let mut tight = site.serve_with(&[("WIKISMITH_MAX_OUTPUT_BYTES", "1500")]);
    assert_eq!(
        walk(&mut tight, "list_wiki_pages", site.at(json!({"limit": 50})), "pages", "/sub_url"),
        pages
    );
    assert!(tight.longest_reply <= 1500);
}

#[test]
fn revisions_come_in_parts_of_any_size() {
    let Some(site) = Site::quick() else { return };
    (0..60).for_each(|number| site.repo.commit_files(&[("Home.md", number.to_string())]));
    let commits = site.repo.git(&["rev-list", "HEAD"]);
    let mut client = site.serve();
    for limit in [7, 30, 50] {
        let arguments = site.at(json!({"page_name": "Home", "limit": limit}));
        assert_eq!(
            walk(&mut client, "get_wiki_revisions", arguments, "revisions", "/sha").join("\n"),
            commits
        );
    }
    let beyond = client.ok("get_wiki_revisions", site.at(json!({"page_name": "Home", "page": 9})));
    assert_eq!((&beyond["revisions"], &beyond["total_count"]), (&json!([]), &json!(61)));
    client.fails("not_found", "get_wiki_revisions", site.page("Nothing"));
}

#[test]
fn a_wiki_starts_empty_and_create_never_overwrites() {
    let Some(site) = Site::blank() else { return };
    let mut client = site.serve();
    let listed = client.ok("list_wiki_pages", site.at(json!({})));
    assert_eq!((&listed["pages"], &listed["has_next"]), (&json!([]), &json!(false)));
    assert_eq!(client.ok("list_pages", json!({}))["pages"], json!([]));
    client.ok("create_wiki_page", site.at(json!({"title": "Diary", "content": "old"})));
    let refusal = client.fails(
        "already_exists",
        "create_wiki_page",
        site.at(json!({"title": "Diary", "content": "new"})),
    );
    assert_says(&refusal["hint"], "update_wiki_page");
    assert_eq!(site.text("Diary.md"), "old");
    assert_eq!(site.repo.git(&["log", "--format=%s"]), "Create \"Diary\"");
}

#[test]
fn a_read_takes_a_line_range() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Lf.md", "a\nb\n"), ("Crlf.md", "a\r\nb\r\n")]);
    let mut client = site.serve();
    let [lf, crlf] = ["Lf", "Crlf"].map(|name| client.ok("get_wiki_page", site.page(name)));
    assert_eq!((&lf["total_lines"], &crlf["total_lines"]), (&json!(3), &json!(3)));
    assert_eq!(crlf["content"], "a\r\nb\r\n");
    let range = |start: u32, end: u32| {
        site.at(json!({"page_name": "Lf", "start_line": start, "end_line": end}))
    };
    assert_eq!(client.ok("get_wiki_page", range(2, 2))["content"], "b");
    client.fails("invalid_argument", "get_wiki_page", range(2, 1));
}

#[test]
fn a_page_is_blank_only_when_it_is() {
    let Some(site) = Site::quick() else { return };
    let huge = "a line of the page above the server's limit\n".repeat(250_000);
    let files = [
        ("Huge.md", huge.as_bytes()),
        ("Empty.md", b""),
        ("Latin.md", b"caf\xe9"),
        ("Vast.md", &vec![b'x'; 17 << 20]),
    ];
    site.repo.commit_files(&files);
    assert_eq!(site.repo.page_text("Huge"), "");
    let mut client = site.serve();
    let read = client.ok("get_wiki_page", site.page("Huge"));
    assert_eq!((&read["total_lines"], &read["truncated"]), (&json!(250_001), &json!(true)));
    client.fails(
        "unsafe_edit",
        "update_wiki_page",
        site.at(json!({"page_name": "Huge", "content": read["content"]})),
    );
    client.fails("too_large", "get_wiki_page", site.page("Vast"));
    assert_eq!(client.ok("get_wiki_page", site.page("Empty"))["content"], "");
    assert_says(
        &client.fails("unsupported", "get_wiki_page", site.page("Latin"))["error"],
        "UTF-8",
    );
}

#[test]
fn update_never_creates_renames_unasked_or_overwrites_another_page() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("On-call rota.-.md", "rota")]);
    let (mut client, head) = (site.serve(), site.repo.head());
    let update = |name: &str, title: Option<&str>, content: &str| {
        site.at(json!({"page_name": name, "title": title, "content": content}))
    };
    client.fails("not_found", "update_wiki_page", update("Nothing", None, "x"));
    client.fails("already_exists", "update_wiki_page", update("Home", Some("On-call rota"), "x"));
    client.fails("invalid_argument", "update_wiki_page", update("Home", Some("raw"), "x"));
    assert_eq!(client.ok("update_wiki_page", update("Home", None, HOME))["changed"], false);
    assert_eq!(site.repo.head(), head);

    for title in [None, Some(""), Some("On-call+rota.-"), Some("On-call rota")] {
        let updated =
            client.ok("update_wiki_page", update("On-call rota", title, &format!("{title:?}")));
        assert_eq!(updated["commit_sha"], site.repo.head());
        assert_eq!(site.repo.files(), ["Home.md", "On-call rota.-.md"]);
    }
    let renamed = client.ok("update_wiki_page", update("Home", Some("Start here"), HOME));
    assert_eq!(renamed["page_name"], "Start-here");
    assert_eq!(site.repo.files(), ["On-call rota.-.md", "Start-here.md"]);
}

#[test]
fn last_commit_sha_guards_that_page_alone() {
    let Some(site) = Site::new() else { return };
    let mut client = site.serve();
    let sha = client.ok("get_wiki_page", site.page("Home"))["commit_sha"].take();
    let update = |sha: &Value, title: Option<&str>| {
        site.at(
            json!({"page_name": "Home", "content": "mine", "last_commit_sha": sha, "title": title}),
        )
    };
    site.repo.commit_files(&[("Other.md", "theirs")]);
    assert_eq!(client.ok("update_wiki_page", update(&sha, None))["commit_sha"], site.repo.head());

    site.repo.commit_files(&[("Home.md", "theirs")]);
    let head = site.repo.head();
    let conflict = client.fails("version_conflict", "update_wiki_page", update(&sha, None));
    assert_eq!((&conflict["current_commit_sha"], site.repo.head()), (&json!(head), head.clone()));

    client.ok("update_wiki_page", update(&json!(head), Some("Start")));
    assert_eq!(site.repo.files(), ["Other.md", "Start.md"]);
    assert_eq!(site.text("Start.md"), "mine");
}

#[test]
fn the_causes_of_a_404_are_told_apart() {
    let Some(site) = Site::quick() else { return };
    let mut client = site.serve();
    assert_says(
        &client.fails("not_found", "get_wiki_page", site.page("Nothing"))["error"],
        "Page not found",
    );
    for (tool, arguments) in [
        ("get_wiki_page", json!({"owner": "team", "repo": "nothing", "page_name": "Home"})),
        ("list_wiki_pages", json!({"owner": "team", "repo": "nothing"})),
        ("list_pages", json!({"wiki": "team/nothing"})),
    ] {
        assert_says(&client.fails("not_found", tool, arguments)["error"], "Repository not found");
    }
    client.fails("invalid_argument", "list_wiki_pages", json!({"owner": "..", "repo": "x"}));

    let external = json!({"has_wiki": true, "external_wiki": {"external_wiki_url": "https://wiki.example.com/"}});
    for (settings, cause) in [(json!({"has_wiki": false}), "turned off"), (external, "external")] {
        site.repo.api("PATCH", "", &settings);
        for (tool, arguments) in [
            ("get_wiki_page", site.page("Home")),
            ("list_wiki_pages", site.at(json!({}))),
            ("create_wiki_page", site.at(json!({"title": "New", "content": "x"}))),
            ("get_page", json!({"page_id": "Home"})),
        ] {
            assert_says(&client.fails("wiki_disabled", tool, arguments)["error"], cause);
        }
    }
}
