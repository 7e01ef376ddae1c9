//! Reading and editing pages. Each test is headed by a fault that users of other wiki tools report.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, strings};

/// A wiki with the one page `p`. The client comes first, so that it ends before its folder.
struct Page(Client, Project);

impl Page {
    fn new(text: &str) -> Self {
        Self::with_flags(text, &[])
    }

    fn with_flags(text: &str, flags: &[&str]) -> Self {
        let project = Project::with(&[("p.md", text)]);
        Self(project.serve_with(flags), project)
    }

    fn read(&mut self, section: &str) -> Value {
        self.0.ok("get_page", json!({"page_id": "p", "section": section}))
    }

    /// The reply, of either kind. Without a version given, the page's present one.
    fn edit(&mut self, section: &str, mut arguments: Value) -> Value {
        (arguments["page_id"], arguments["section_anchor"]) = ("p".into(), section.into());
        if arguments["expected_version"].is_null() {
            arguments["expected_version"] = self.read("(top)")["version"].take();
        }
        let before = self.text();
        self.0.call("apply_edit", arguments).unwrap_or_else(|failure| {
            assert_eq!(self.text(), before);
            failure
        })
    }

    fn text(&self) -> String {
        self.1.read("p.md")
    }
}

// https://github.com/coddingtonbear/obsidian-local-rest-api/issues/221
#[test]
fn a_nested_heading_is_found_by_its_short_name_and_a_miss_creates_nothing() {
    let mut page = Page::new("# Ops\n## Backup\nold\n");
    page.edit("Backup", json!({"new_text": "new"}));
    assert_eq!(
        strings(&page.edit("Restore", json!({"new_text": "x"}))["sections"], "/anchor"),
        ["ops", "backup"]
    );
    assert_eq!(page.text(), "# Ops\n## Backup\nnew\n");
}

// https://github.com/maxkuminov/obsidian-mcp/issues/150
#[test]
fn a_heading_in_a_fence_is_no_heading() {
    assert_eq!(
        Page::new("# Run\n  ~~~\n# note\n  ~~~~\n").read("run")["content"],
        "  ~~~\n# note\n  ~~~~"
    );
}

// https://github.com/ProfessionalWiki/MediaWiki-MCP-Server/pull/610
#[test]
fn an_anchor_that_has_shifted_is_a_conflict() {
    let mut page = Page::new("# Notes\nx\n# Notes\nx\n");
    let version = page.read("notes-1")["section_version"].take();
    page.1.write("p.md", "# Notes\nx\n".repeat(3));
    assert_eq!(
        page.edit("notes-1", json!({"new_text": "y", "expected_version": version}))["kind"],
        "version_conflict"
    );
}

// https://github.com/ProfessionalWiki/MediaWiki-MCP-Server/issues/530
#[test]
fn subsections_go_only_when_that_is_meant() {
    let mut page = Page::new("## Deploy\nintro\n### Rollback\nsteps\n");
    page.edit("Deploy", json!({"new_text": "new"}));
    assert_eq!(page.text(), "## Deploy\nnew\n### Rollback\nsteps\n");
    assert!(
        page.edit("Deploy", json!({"operation": "delete"}))["error"]
            .as_str()
            .unwrap()
            .contains("rollback")
    );
}

// https://github.com/basicmachines-co/basic-memory/issues/390
#[test]
fn a_repeated_heading_is_dropped_and_the_reply_says_so() {
    let mut page = Page::new("## FAQ\nold\n");
    assert!(
        page.edit("FAQ", json!({"new_text": "## FAQ\nNone yet."}))["notice"]
            .as_str()
            .unwrap()
            .contains("dropped")
    );
    assert_eq!(page.text(), "## FAQ\nNone yet.\n");
}

// https://github.com/Extra-Chill/data-machine/issues/1978
#[test]
fn a_body_cannot_leave_its_section() {
    let mut page = Page::new("## Plan\nold\n## Next\n");
    assert!(
        page.edit("Plan", json!({"new_text": "a\n## Risks\nb"}))["hint"]
            .as_str()
            .unwrap()
            .contains("insert_after")
    );
    assert_eq!(page.edit("Plan", json!({"new_text": "~~~"}))["kind"], "unsafe_edit");
}

// https://github.com/MarkusPfundstein/mcp-obsidian/issues/5
#[test]
fn missing_line_ends_are_supplied() {
    let mut page = Page::new("# A\none\n# B");
    page.edit("A", json!({"operation": "append", "new_text": "two"}));
    page.edit("B", json!({"new_text": "x"}));
    assert_eq!(page.text(), "# A\none\ntwo\n# B\nx");
}

// https://github.com/maxkuminov/obsidian-mcp/issues/140
#[test]
fn writing_back_changes_nothing() {
    let mut page = Page::new("# A\n\ntext\n\n# B\n");
    for _ in 0..3 {
        let text = page.read("A")["content"].take();
        assert_eq!(page.edit("A", json!({"new_text": text}))["changed"], false);
    }
    assert_eq!(
        page.0.ok("page_history", json!({"page_id": "p"}))["revisions"].as_array().unwrap().len(),
        1
    );
}

// https://github.com/bitbonsai/mcpvault/issues/149
#[test]
fn find_and_replace_is_literal() {
    let mut page = Page::new("the cost\n");
    assert_eq!(
        page.edit("(top)", json!({"old_text": "", "new_text": "x"}))["kind"],
        "invalid_argument"
    );
    page.edit("(top)", json!({"old_text": "cost", "new_text": "$1 or $&"}));
    assert_eq!(page.text(), "the $1 or $&\n");
}

// https://github.com/sooperset/mcp-atlassian/issues/413
#[test]
fn source_is_never_converted() {
    let odd = "<details>\n\n*  a\t \n![i](a.png){w=1}\n\n</details>\n\nB\n=\n";
    let mut page = Page::new(&format!("{odd}x"));
    page.edit("B", json!({"new_text": "y"}));
    assert_eq!(page.0.ok("get_page", json!({"page_id": "p"}))["content"], format!("{odd}y"));
}

// https://github.com/sooperset/mcp-atlassian/issues/996
#[test]
fn one_word_in_a_large_page_takes_three_calls_and_four_kilobytes() {
    let line = |n: usize| {
        format!(
            "Step {n} of the rollout is {} by the night shift.\n",
            if n == 3_333 { "chekced" } else { "watched" }
        )
    };
    let text: String = (0..6_000)
        .map(|n| if n % 500 == 0 { format!("\n## Phase {n}\n\n") } else { line(n) })
        .collect();
    let mut page = Page::new(&text);
    let start = page.0.traffic;
    let hit = page.0.ok("search_pages", json!({"query": "chekced"}))["results"][0].take();
    let found = page.0.ok("get_page", json!({"page_id": hit["page_id"], "find": "chekced"}));
    page.edit(
        hit["section"].as_str().unwrap(),
        json!({"old_text": "chekced", "new_text": "checked", "expected_version": found["version"]}),
    );
    assert!(text.len() > 300_000 && page.text() == text.replace("chekced", "checked"));
    println!("{} bytes on the wire", page.0.traffic - start);
    assert!(page.0.traffic - start <= 4_000);
}

// https://github.com/ProfessionalWiki/MediaWiki-MCP-Server/issues/536
#[test]
fn a_part_that_was_read_cannot_be_written_back_as_the_whole() {
    for lines in [100, 300] {
        let mut page = Page::with_flags(
            &format!("# A\n{}", "some text\n".repeat(lines)),
            &["--max-output-bytes", "1024"],
        );
        let read = page.read("A");
        for version in [&read["version"], &read["section_version"]] {
            let refusal =
                page.edit("A", json!({"new_text": read["content"], "expected_version": version}));
            assert!(
                refusal["kind"] == "unsafe_edit"
                    && refusal["hint"].as_str().unwrap().contains("replace_text"),
                "{refusal}"
            );
        }
        assert_eq!(page.edit("A", json!({"new_text": "short", "allow_shrink": true, "expected_version": read["section_version"]}))["changed"], true);
    }
    let mut page = Page::new("# A\n1\n2\n3\n");
    let version = page.0.ok("get_page", json!({"page_id": "p", "section": "a", "end_line": 2}))["section_version"].take();
    assert_eq!(
        page.edit("A", json!({"new_text": "1\n2", "expected_version": version}))["kind"],
        "unsafe_edit"
    );
}

// https://github.com/ProfessionalWiki/MediaWiki-MCP-Server/issues/537
#[test]
fn an_old_revision_of_one_huge_line_is_read_in_pieces() {
    let line = "é".repeat(100_000);
    let mut page = Page::new(&line);
    let revision =
        page.edit("(top)", json!({"new_text": "x", "allow_shrink": true}))["previous_revision"]
            .take();
    assert!(
        crate::bounds::read_whole(
            &mut page.0,
            "get_page",
            json!({"page_id": "p", "revision": revision})
        ) == line
    );
    assert!(page.0.longest_reply <= 30_000);
}

// https://github.com/makenotion/notion-mcp-server/issues/171
#[test]
fn an_edit_leaves_metadata_and_child_pages_alone() {
    let mut page = Page::new("---\nupdated: 2020-01-01\n---\nold\n");
    page.1.write("p/child.md", "child");
    page.edit("(top)", json!({"new_text": "new", "include_subsections": true}));
    assert_eq!(
        [page.text(), page.1.read("p/child.md")],
        ["---\nupdated: 2020-01-01\n---\nnew\n", "child"]
    );
}

// https://github.com/aaronsb/obsidian-mcp-plugin/issues/139
#[test]
fn of_parallel_appends_each_success_is_on_the_page() {
    let mut page = Page::new("# Log\n");
    let version = page.read("Log")["section_version"].take();
    let append = |n| json!({"page_id": "p", "section": "log", "operation": "append", "new_text": format!("- by {n}"), "expected_version": version});
    for (n, result) in
        crate::concurrency::race(&page.1, 5, |n, client| client.call("apply_edit", append(n)))
            .iter()
            .enumerate()
    {
        assert_eq!(page.text().contains(&format!("by {n}")), result.is_ok());
    }
    assert_eq!(page.text().lines().count(), 2);
}

// https://github.com/maxkuminov/obsidian-mcp/issues/205
#[test]
fn a_stale_write_loses_to_a_person() {
    let mut page = Page::new("# Net\nport 80\n");
    let version = page.read("Net")["section_version"].take();
    page.1.write("p.md", "# Net\nport 443\n");
    assert_eq!(
        page.edit("Net", json!({"new_text": "port 81", "expected_version": version}))["current_text"],
        "port 443"
    );
}

// https://github.com/ProfessionalWiki/MediaWiki-MCP-Server/pull/544
#[test]
fn a_replayed_append_is_refused_and_no_write_claims_to_be_repeatable() {
    let mut page = Page::new("# Log\n");
    let append = json!({"operation": "append", "new_text": "- done", "expected_version": page.read("Log")["section_version"]});
    assert_eq!(
        [0, 1].map(|_| page.edit("Log", append.clone())["kind"].take()),
        [Value::Null, json!("version_conflict")]
    );
    assert!(page.0.tools().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true
        || tool["annotations"]["idempotentHint"] == false));
}

// https://github.com/outline/outline/issues/12672
#[test]
fn an_unknown_argument_is_refused_with_the_valid_ones() {
    let refusal = Page::new("# Log\nold\n").edit("Log", json!({"new_text": "x", "append": true}));
    assert!(
        refusal["error"].as_str().unwrap().contains("append")
            && refusal["hint"].as_str().unwrap().contains("operation")
    );
}

// https://github.com/outline/outline/issues/12875
#[test]
fn an_edit_without_text_is_refused_and_the_diff_shows_what_was_stored() {
    let mut page = Page::new("- [ ] a\n");
    assert_eq!(page.edit("(top)", json!({}))["kind"], "invalid_argument");
    let done = page.edit("(top)", json!({"old_text": "- [ ] a", "new_text": "- [x] a\n\nafter"}));
    assert!(done["diff"].as_str().unwrap().ends_with("-- [ ] a\n+- [x] a\n+\n+after\n"));
}

// https://github.com/Yeachan-Heo/oh-my-claudecode/issues/3858
#[test]
fn an_unknown_wiki_never_falls_back_to_another() {
    let mut page = Page::new("text");
    assert!(
        page.0.fails("not_found", "search_pages", json!({"query": "x", "wiki": "docs"}))["error"]
            .as_str()
            .unwrap()
            .contains("local")
    );
    assert_eq!(
        page.0.ok("search_pages", json!({"query": "x"})),
        json!({"wiki": "local", "results": [], "pages_searched": 1})
    );
    assert_eq!(page.1.run(&["search", "x", "--root", "missing"]).code, 1);
}

// https://github.com/basicmachines-co/basic-memory/issues/625
// https://github.com/basicmachines-co/basic-memory/issues/1077
#[test]
fn a_taken_title_is_refused_in_any_spelling_and_close_ones_are_named() {
    let project = Project::with(&[("on-call.md", "rota")]);
    let mut client = project.serve();
    for title in ["on-call", "On Call", "ON_CALL!"] {
        client.fails("already_exists", "wiki_add", json!({"title": title, "content": "x"}));
    }
    assert_eq!(
        client.ok("wiki_add", json!({"title": "Oncall", "content": "x"}))["similar_pages"],
        json!(["on-call.md"])
    );
    assert_eq!(project.read("on-call.md"), "rota");
}

// https://github.com/Yeachan-Heo/oh-my-claudecode/issues/2269
// https://github.com/basicmachines-co/basic-memory/issues/408
// https://github.com/raohwork/forgejo-mcp/issues/5
#[test]
fn every_title_gets_a_page_of_its_own_and_every_id_is_accepted_back() {
    let titles = [
        "設計",
        "Схема",
        "C++",
        "C#",
        "C",
        "???",
        "दिन",
        "दान",
        "Auth: \"v2\" #1",
        "a\nb",
        "C:\\new",
        "ops/on-call rota",
        ".NET",
    ];
    let project = Project::new();
    let mut client = project.serve();
    for title in titles {
        client.ok("wiki_ingest", json!({"title": title, "content": "x"}));
    }
    let listed = client.ok("list_pages", json!({}))["pages"].take();
    assert!(
        strings(&listed, "/page_id").contains(&"схема")
            && titles.iter().all(|title| strings(&listed, "/title").contains(title)),
        "{listed}"
    );
    for (page, key) in
        listed.as_array().unwrap().iter().flat_map(|page| [(page, "page_id"), (page, "title")])
    {
        assert_eq!(
            client.ok("get_page", json!({"page_id": page[key]}))["page_id"],
            page["page_id"]
        );
    }
}

// https://github.com/go-gitea/gitea/issues/39179
#[test]
fn an_edit_never_renames() {
    let mut page = Page::new("# Back-up\nold\n");
    assert_eq!(
        page.edit("Back-up", json!({"operation": "rename", "new_text": "Other"}))["section_anchor"],
        "other"
    );
    assert_eq!(strings(&page.0.ok("list_pages", json!({}))["pages"], "/page_id"), ["p"]);
}

// https://github.com/basicmachines-co/basic-memory/issues/528
#[test]
fn a_tag_joins_the_one_block() {
    let mut page = Page::new("---\nowner: ops # keep\n---\nhi\n");
    page.0.ok("wiki_ingest", json!({"title": "p", "tags": ["new"]}));
    assert_eq!(page.text(), "---\nowner: ops # keep\ntags: [\"new\"]\n---\nhi\n");
}

// https://github.com/tobi/qmd/issues/617
// https://github.com/basicmachines-co/basic-memory/issues/248
#[test]
fn a_page_saved_by_rename_is_found_at_once_in_japanese() {
    let mut page = Page::new("old");
    for query in ["old", "確認", "晩"] {
        assert_eq!(
            strings(&page.0.ok("search_pages", json!({"query": query}))["results"], "/page_id"),
            ["p"]
        );
        page.1.write("p.md.tmp", "毎晩バックアップを確認する");
        std::fs::rename(page.1.path("p.md.tmp"), page.1.path("p.md")).unwrap();
    }
}

// https://github.com/rps321321/obsidian-mcp-pro/issues/3
#[test]
fn a_move_repairs_links_and_a_delete_names_those_it_breaks() {
    let mut page = Page::new("[[Old#Keys]] [[ old |label]] [x](old.md#keys) `[[Old]]`");
    let version = page
        .0
        .ok("create_page", json!({"title": "Old", "content": "[back](p.md) [[Old]]"}))["version"]
        .take();
    let moved = page.0.ok(
        "move_page",
        json!({"page_id": "old", "new_title": "New One", "expected_version": version}),
    );
    assert_eq!(
        (page.text().as_str(), &moved["links_repaired"]),
        ("[[New One#Keys]] [[ new-one |label]] [x](new-one.md#keys) `[[Old]]`", &json!(["p"]))
    );
    let moved = page.0.ok("move_page", json!({"page_id": "New One", "new_title": "Far", "space": "a b", "expected_version": moved["version"]}));
    assert_eq!(page.text(), "[[Far#Keys]] [[ a b/far |label]] [x](a%20b/far.md#keys) `[[Old]]`");
    assert!(
        page.1.read("a b/far.md").starts_with("---\ntitle: \"Far\"\n")
            && page.1.read("a b/far.md").ends_with("[back](../p.md) [[Far]]")
    );
    assert_eq!(
        page.0.ok("delete_page", json!({"page_id": "Far", "expected_version": moved["version"]}))["broken_links"],
        json!(["p"])
    );
}

// https://github.com/nashsu/llm_wiki/issues/536
#[test]
fn the_index_is_derived_and_the_log_only_grows() {
    let project = Project::with(&[("log.md", "my notes")]);
    (0..2_000).for_each(|n| project.write(&format!("p{n}.md"), "text"));
    let mut client = project.serve();
    client.ok("wiki_add", json!({"title": "New", "content": "text"}));
    std::fs::remove_file(project.path("p7.md")).unwrap();
    client.ok("wiki_add", json!({"title": "Newer", "content": "text"}));
    client.fails("invalid_argument", "wiki_ingest", json!({"title": "Index.md", "content": "x"}));
    drop(client);
    assert_eq!(project.read("index.md").matches("\n- [").count(), 2_001);
    assert!(project.read("log.md").starts_with("my notes\n\n## ["));
}

// https://github.com/makenotion/notion-mcp-server/issues/82
#[test]
fn values_sent_as_strings_are_decoded() {
    let mut page = Page::new("text");
    page.0.ok(
        "wiki_add",
        json!({"title": "T", "content": "text", "tags": "[\"db\",\"ops\"]", "category": null}),
    );
    let found = page.0.ok("wiki_query", json!({"query": "text", "tags": "db", "limit": "1"}));
    assert_eq!(strings(&found["results"][0]["page"]["frontmatter"]["tags"], ""), ["db", "ops"]);
    assert!(
        page.0
            .ok("get_page", json!({"page_id": "p", "outline_only": "true"}))
            .get("content")
            .is_none()
    );
}
