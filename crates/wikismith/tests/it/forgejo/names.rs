//! Page names. `names.json` holds what Gitea 1.25.5 made of each title.

use serde_json::{Value, json};

use super::site::{Site, append};
use crate::support::strings;

fn cases() -> Vec<Value> {
    serde_json::from_str(include_str!("names.json")).unwrap()
}

#[test]
fn every_title_is_created_listed_read_edited_both_ways_and_deleted() {
    let Some(site) = Site::quick() else { return };
    let mut client = site.serve();
    let mut made = Vec::new();
    for case in cases() {
        let title = case["title"].as_str().unwrap();
        let created =
            client.call("create_wiki_page", site.at(json!({"title": title, "content": "one"})));
        match (case["sub_url"].as_str(), created) {
            (Some(sub_url), Ok(created)) => assert_eq!(created["page_name"], sub_url),
            (Some(sub_url), Err(refusal)) => {
                assert!(
                    title.len() > 200 && refusal["kind"] == "too_large",
                    "{title:?}: {refusal}"
                );
                assert_eq!(site.repo.create_page(title, "one"), sub_url);
            }
            (None, created) => {
                let kind = if title == ".." { "already_exists" } else { "invalid_argument" };
                assert_eq!(created.unwrap_err()["kind"], kind, "{title:?}");
                continue;
            }
        }
        made.push(case);
    }
    assert_eq!(made.len(), 55);

    let by_rest = [1, 2]
        .map(|page| client.ok("list_wiki_pages", site.at(json!({"page": page, "limit": 50}))));
    let by_rest =
        [strings(&by_rest[0]["pages"], "/sub_url"), strings(&by_rest[1]["pages"], "/sub_url")]
            .concat();
    let first = client.ok("list_pages", json!({}));
    let second = client.ok("list_pages", json!({"cursor": first["next_cursor"]}));
    let by_git =
        [strings(&first["pages"], "/page_id"), strings(&second["pages"], "/page_id")].concat();
    assert_eq!((by_rest.len(), by_git.len()), (56, 56));

    for case in &made {
        let [title, sub_url, file] =
            ["title", "sub_url", "git_file"].map(|key| case[key].as_str().unwrap());
        assert!(by_rest.contains(&sub_url) && by_git.contains(&sub_url), "{sub_url}");
        assert_eq!(client.ok("get_wiki_page", site.page(title))["page_name"], sub_url);
        assert_eq!(client.ok("get_page", json!({"page_id": title}))["page_id"], sub_url);
        let updated = client.ok(
            "update_wiki_page",
            site.at(json!({"page_name": sub_url, "content": format!("{sub_url}\n")})),
        );
        assert_eq!((&updated["page_name"], &updated["notice"]), (&json!(sub_url), &Value::Null));
        append(&mut client, sub_url, "(top)", "three").unwrap();
        let text = client.ok("get_wiki_page", site.page(sub_url))["content"].take();
        assert!(
            text.as_str().is_some_and(|text| text.starts_with(sub_url) && text.contains("three"))
        );
        assert_eq!(text, site.text(file));
    }
    assert_eq!(site.repo.files().len(), 56);
    for case in &made {
        client.ok("delete_wiki_page", site.page(case["sub_url"].as_str().unwrap()));
    }
    assert_eq!(site.repo.files(), ["Home.md"]);
}

#[test]
fn a_push_names_files_as_the_server_does() {
    let Some(site) = Site::quick() else { return };
    let mut client = site.serve();
    for title in ["a+b-c d", "Guides/Setup", "q\"x'y", "nl\nx", ".git", "notes.md"] {
        let case = cases().into_iter().find(|case| case["title"] == title).unwrap();
        let created = client.ok("create_page", json!({"title": title, "content": "text"}));
        assert_eq!(created["page_id"], case["sub_url"]);
        assert_eq!(site.repo.page_text(case["sub_url"].as_str().unwrap()), "text");
    }
    client.fails("invalid_argument", "create_page", json!({"title": "_pages", "content": "text"}));
    let long = client.ok("create_page", json!({"title": "文".repeat(29), "content": "text"}));
    super::site::assert_says(&long["notice"], "255 bytes");
}

#[test]
fn files_pushed_under_other_names_are_edited_in_place() {
    let Some(site) = Site::quick() else { return };
    let pages = [
        ("With Space.md", "With-Space"),
        ("中文.md", "%E4%B8%AD%E6%96%87"),
        ("Q&A.md", "Q%26A"),
        ("a+b.md", "a-b"),
        ("x - y.md", "x---y"),
        ("Two-Forms.md", "Two-Forms"),
        ("Two Forms.md", "Two%20Forms.md"),
        ("dir/Sub.md", "dir%2FSub.md"),
        ("100%.md", "100%25.md"),
        ("marked.-.md", "marked.-"),
    ];
    site.repo.commit_files(&pages.map(|(file, _)| (file, format!("I am {file}\n"))));
    let files = site.repo.files();
    let mut client = site.serve();
    let listed = client.ok("list_pages", json!({}));
    for (file, id) in pages {
        assert!(strings(&listed["pages"], "/page_id").contains(&id), "{id} in {listed}");
        append(&mut client, id, "(top)", "by section").unwrap();
        let text = site.text(file);
        assert!(text.starts_with(&format!("I am {file}")) && text.contains("by section"), "{text}");
        assert_eq!(client.ok("get_wiki_page", site.page(id))["content"], text);
        client.ok("update_wiki_page", site.at(json!({"page_name": id, "content": "whole"})));
        assert_eq!(site.text(file), "whole");
        assert_eq!(client.ok("get_wiki_revisions", site.page(id))["total_count"], 3);
    }
    client.fails(
        "already_exists",
        "create_wiki_page",
        site.at(json!({"title": "With Space", "content": "x"})),
    );
    client.fails("already_exists", "create_page", json!({"title": "Q&A", "content": "x"}));
    client.fails("ambiguous", "get_page", json!({"page_id": "Two Forms"}));
    assert_eq!(site.repo.files(), files);
    super::site::assert_says(
        &client.fails("unavailable", "list_wiki_pages", site.at(json!({})))["hint"],
        "list_pages",
    );

    let deleted = client.ok("delete_wiki_page", site.page("With-Space"));
    client.ok(
        "restore_page",
        json!({"page_id": "With-Space", "revision": deleted["previous_revision"]}),
    );
    assert_eq!((site.text("With Space.md"), site.repo.files()), ("whole".to_owned(), files));
    let history = client.ok("page_history", json!({"page_id": "With-Space"}));
    assert_eq!(history["revisions"].as_array().unwrap().len(), 5, "{history}");
}

#[test]
fn an_exact_sub_url_wins_over_a_title() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[
        ("a-b.md", "spaced"),
        ("a-b.-.md", "dashed"),
        ("n.md", "bare"),
        ("n.md.-.md", "dotted"),
    ]);
    let mut client = site.serve();
    for (name, text) in
        [("a-b", "spaced"), ("a b", "spaced"), ("a-b.-", "dashed"), ("n.md", "dotted")]
    {
        assert_eq!(client.ok("get_wiki_page", site.page(name))["content"], text);
        assert_eq!(client.ok("get_page", json!({"page_id": name}))["content"], text);
    }
    client.fails("not_found", "delete_wiki_page", site.page("a+b"));
    client.fails("not_found", "get_page", json!({"page_id": "a+b"}));
}
