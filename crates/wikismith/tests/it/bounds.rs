//! Every reply is bounded, and following it reaches the end.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::Project;

/// The items under `key` of every page of a list.
fn follow_cursor(client: &mut Client, tool: &str, mut arguments: Value, key: &str) -> Vec<Value> {
    let mut items = Vec::new();
    loop {
        let reply = client.ok(tool, arguments.clone());
        items.extend_from_slice(reply[key].as_array().unwrap());
        let Some(cursor) = reply.get("next_cursor") else { return items };
        assert_ne!(std::mem::replace(&mut arguments["cursor"], cursor.clone()), *cursor);
    }
}

/// Every reply of a read that was cut.
fn follow_lines(client: &mut Client, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut replies = Vec::new();
    loop {
        let (reply, before) = (client.ok(tool, arguments.clone()), arguments.clone());
        (arguments["start_line"], arguments["offset"]) =
            (reply["next_start_line"].clone(), reply["next_offset"].clone());
        let is_last = reply["truncated"] != true;
        assert!(
            is_last || (arguments != before && reply["notice"].as_str().unwrap().contains(tool))
        );
        replies.push(reply);
        if is_last {
            return replies;
        }
    }
}

pub fn read_whole(client: &mut Client, tool: &str, arguments: Value) -> String {
    let piece = |reply: &Value| {
        let ends_a_line = reply["truncated"] == true && reply["next_offset"].is_null();
        format!("{}{}", reply["content"].as_str().unwrap(), if ends_a_line { "\n" } else { "" })
    };
    follow_lines(client, tool, arguments).iter().map(piece).collect()
}

#[test]
fn a_wiki_of_ten_thousand_pages() {
    let project = Project::new();
    (0..10_000).for_each(|n| project.write(&format!("p{n}.md"), "Common text, see [[hub]]."));
    project.write("hub.md", "The hub.");
    let mut client = project.serve();
    assert_eq!(follow_cursor(&mut client, "wiki_list", json!({}), "pages").len(), 10_001);
    assert_eq!(follow_cursor(&mut client, "wiki_lint", json!({}), "issues").len(), 10_000);
    assert_eq!(
        client.ok("wiki_query", json!({"query": "common", "limit": 999}))["results"]
            .as_array()
            .unwrap()
            .len(),
        50
    );
    let hub = client.ok("wiki_read", json!({"page": "hub"}));
    assert_eq!((&hub["content"], &hub["backlinks_truncated"]), (&json!("The hub."), &json!(true)));
    assert_eq!(client.ok("wiki_delete", json!({"page": "hub"}))["broken_links_truncated"], true);
    assert!((20_000..=30_000).contains(&client.longest_reply));
}

#[test]
fn a_page_of_five_megabytes() {
    let section = |n: usize| {
        format!(
            "## Part {n}\n\n{}\n\n",
            "A \"quoted\"\tline of é text. ".repeat(if n == 7 { 9_000 } else { 90 })
        )
    };
    let text: String = (0..2_000).map(section).collect();
    let project = Project::with(&[("big.md", &text)]);
    let mut client = project.serve();
    assert!(
        text.len() > 5_000_000
            && read_whole(&mut client, "get_page", json!({"page_id": "big"})) == text
    );
    for (option, value, key) in
        [("outline_only", json!(true), "sections"), ("find", json!("quoted"), "matches")]
    {
        let replies =
            follow_lines(&mut client, "get_page", json!({"page_id": "big", option: value}));
        assert_eq!(
            replies.iter().map(|reply| reply[key].as_array().unwrap().len()).sum::<usize>(),
            2_000
        );
    }
    assert_eq!(client.ok("wiki_read", json!({"page": "big"}))["truncated"], true);
    let edit = |section| json!({"page_id": "big", "section": section, "new_text": "x", "expected_version": "stale"});
    assert_eq!(
        client.fails("version_conflict", "apply_edit", edit("part-7"))["current_text_truncated"],
        true
    );
    assert_eq!(
        client.fails("not_found", "get_page", json!({"page_id": "big", "section": "?"}))["sections_truncated"],
        true
    );
    let emptied = json!({"page_id": "big", "section": "(top)", "include_subsections": true, "new_text": "", "allow_shrink": true});
    assert_eq!(client.ok("preview_edit", emptied)["diff_truncated"], true);
    assert!(client.longest_reply <= 30_000);
}

#[test]
fn the_smallest_budget_with_the_longest_names() {
    let project = Project::new();
    let mut client = project.serve_with(&["--max-output-bytes", "1000"]);
    let content = format!("## {}\n\n{}", "見".repeat(300), "okapi [[Nowhere]]\n".repeat(30));
    for n in 0..7 {
        let title = format!("{n}{}", "語".repeat(199));
        client.ok(
            "wiki_add",
            json!({"title": title, "content": content, "tags": vec!["t".repeat(900); 9]}),
        );
        client.ok(
            "wiki_ingest",
            json!({"title": title, "content": content, "message": "m".repeat(900)}),
        );
        assert!(read_whole(&mut client, "wiki_read", json!({"page": title})).contains(&content));
        assert_eq!(
            follow_cursor(&mut client, "page_history", json!({"page_id": title}), "revisions")
                .len(),
            2
        );
        client.fails(
            "not_found",
            "get_page",
            json!({"page_id": title, "section": "?".repeat(5_000)}),
        );
    }
    let (query, nothing) = (json!({"query": "okapi"}), json!({}));
    for (tool, arguments, key, count) in [
        ("wiki_query", &query, "results", 7),
        ("search_pages", &query, "results", 7),
        ("wiki_list", &nothing, "pages", 7),
        ("list_pages", &nothing, "pages", 7),
        ("lint_pages", &nothing, "issues", 14),
    ] {
        assert_eq!(follow_cursor(&mut client, tool, arguments.clone(), key).len(), count, "{tool}");
        assert!(client.longest_reply <= 1_000, "{tool}: {}", client.longest_reply);
    }
}

/// The caps are far above what the work needs, and far below what a blow-up would take.
#[cfg(target_os = "linux")]
#[test]
fn hostile_pages_stay_within_caps_on_memory_and_time() {
    let bomb: String =
        (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let pages = [
        ("nested", format!("{}x\n\n{}x\n", "> - ".repeat(50_000), "[*".repeat(100_000))),
        ("bomb", format!("---\na0: &a0 x\n{bomb}tags: *a39\nb: {}\n---\nx\n", "[".repeat(50_000))),
        ("headings", "# h\n".repeat(1_000_000)),
        ("line", "x".repeat((16 << 20) - 100)),
    ];
    let project = Project::new();
    pages.iter().for_each(|(id, text)| project.write(&format!("{id}.md"), text));
    project.write("over.md", vec![b'x'; (16 << 20) + 1]);
    let capped = "ulimit -d 1500000; ulimit -t 120; exec \"$0\" serve";
    let mut client =
        Client::start(project.program("sh").args(["-c", capped, crate::support::BINARY]));
    for (id, _) in &pages {
        let version = client.ok("get_page", json!({"page_id": id}))["version"].take();
        let append = json!({"page_id": id, "section": "(top)", "operation": "append", "new_text": "y".repeat(200), "expected_version": version});
        assert_eq!(
            client.call("preview_edit", append).map_err(|failure| failure["kind"].clone()).err(),
            (*id == "line").then(|| json!("too_large"))
        );
    }
    client.fails("too_large", "get_page", json!({"page_id": "over"}));
    assert_eq!(client.ok("search_pages", json!({"query": "x"}))["pages_searched"], 5);
    assert!(client.longest_reply <= 30_000);
}

#[test]
fn a_section_that_was_read_in_two_parts_can_be_deleted() {
    let project = Project::with(&[(
        "a.md",
        &format!("## A\n\n{}\n## B\n", "a line of text\n".repeat(2_500)),
    )]);
    let mut client = project.serve();
    let first = client.ok("get_page", json!({"page_id": "a", "section": "a"}));
    let last = client.ok(
        "get_page",
        json!({"page_id": "a", "section": "a", "start_line": first["next_start_line"]}),
    );
    let delete = |read: &serde_json::Value| json!({"page_id": "a", "section_anchor": "a", "operation": "delete", "expected_version": read["section_version"]});
    client.fails("unsafe_edit", "apply_edit", delete(&first));
    client.ok("apply_edit", delete(&last));
    assert_eq!(project.read("a.md"), "## B\n");
}
