//! Upkeep on real documents, counted in calls and bytes. `--nocapture` prints the counts.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::skip::fail_or_skip;

use crate::support::{TREES, run, strings, unpack};

struct Agent {
    client: Client,
    calls: usize,
    bytes: usize,
}

impl Agent {
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.client.ok(tool, arguments.clone());
        (self.calls, self.bytes) =
            (self.calls + 1, self.bytes + arguments.to_string().len() + reply.to_string().len());
        reply
    }

    /// Ends a job, which must have broken no link.
    fn done(&mut self, job: &str, (most_calls, most_bytes): (usize, usize), errors: &Value) {
        let (calls, bytes) = (std::mem::take(&mut self.calls), std::mem::take(&mut self.bytes));
        println!("{job}: {calls} calls, {bytes} bytes");
        assert!(calls <= most_calls && bytes <= most_bytes, "{job}: {calls} calls, {bytes} bytes");
        assert_eq!(self.errors(), *errors, "{job}");
    }

    fn errors(&mut self) -> Value {
        self.client.ok("lint_pages", json!({"limit": 1}))["stats"]["errorCount"].take()
    }
}

#[test]
fn upkeep_of_a_vault_takes_few_calls_and_breaks_nothing() {
    let Some((project, folder)) = unpack("obsidian-tasks") else { return };
    let mut agent =
        Agent { client: project.serve_with(&["--folder", &folder]), calls: 0, bytes: 0 };
    let errors = agent.errors();

    let mut rename = json!({"old_text": "Dataview", "new_text": "Datalens"});
    rename["expected_version"] = agent.call("replace_in_pages", rename.clone())["version"].take();
    let renamed = agent.call("replace_in_pages", rename);
    println!(
        "{} places on {} pages, {} lines skipped",
        renamed["replacements"], renamed["page_count"], renamed["skipped_count"]
    );
    agent.done("Rename a product", (2, 15_000), &errors);
    let change = agent.call("list_changes", json!({}))["changes"][0].take();
    assert_eq!(
        change["pages"].as_array().unwrap().len(),
        project.git("status --porcelain").lines().count()
    );
    agent.done("Find what was changed", (1, 15_000), &errors);
    agent.call("undo_changes", json!({"changes": [change["change"]]}));
    agent.done("Undo it", (1, 15_000), &errors);
    assert_eq!(project.git("status --porcelain --ignored"), "");

    let (page, section) = ("Queries/Filters", "Filters for Dates in Tasks");
    let read = agent.call("get_page", json!({"page_id": page, "section": section, "end_line": 1}));
    let split = json!({"page_id": page, "section_anchor": section, "operation": "extract", "new_text": "Date Filters", "expected_version": read["section_version"]});
    let split = agent.call("apply_edit", split);
    println!(
        "{} bytes were split off",
        project.text(&format!("{folder}/Queries/Date Filters.md")).len()
    );
    agent.done("Split a section off", (2, 6_000), &errors);

    let found = agent.call(
        "grep_pages",
        json!({"pattern": "recurring task", "space": "Getting Started", "limit": 1}),
    )["matches"][0]
        .take();
    let fix = json!({"page_id": found["page_id"], "section_anchor": found["section"], "old_text": found["text"].as_str().unwrap().trim_matches('…'), "new_text": "Fixed.", "expected_version": found["section_version"]});
    let fixed = agent.call("apply_edit", fix);
    agent.done("Fix a known word", (2, 6_000), &errors);

    let outline = agent.client.ok("get_page", json!({"page_id": page, "outline_only": true}));
    let edit = |anchor| json!({"page_id": page, "section_anchor": anchor, "operation": "append", "new_text": "Checked.", "expected_version": outline["version"]});
    let six = agent.call("edit_pages", json!({"edits": strings(&outline["sections"], "/anchor").into_iter().take(6).map(edit).collect::<Value>()}));
    agent.done("Six fixes on one page", (1, 6_000), &errors);
    agent
        .client
        .ok("undo_changes", json!({"changes": [split["change"], fixed["change"], six["change"]]}));
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn grep_finds_the_lines_that_ripgrep_finds() {
    let Some(ripgrep) = std::env::var_os("WIKISMITH_TEST_RIPGREP") else {
        return fail_or_skip("it needs ripgrep; scripts/test installs it");
    };
    for (project, folder) in TREES.into_iter().map_while(unpack) {
        for (flags, pattern) in [
            ("-F", "config"),
            ("-iF", "É"),
            ("-i", r"^#+ .*\b(install|use)\w*$"),
            ("-s", r"\d{4}\s+\w|^\s+$"),
        ] {
            let mut theirs = project.program(&ripgrep);
            theirs.current_dir(project.root().join(&folder)).args([
                "--no-ignore",
                "--crlf",
                "-n",
                "-g*.{md,mdx,markdown}",
                flags,
                pattern,
                ".",
            ]);
            let place = |line: &str| {
                let mut parts = line.trim_start_matches("./").split(':');
                let page = parts.next().unwrap();
                let page = [".md", ".mdx", ".markdown"]
                    .iter()
                    .find_map(|extension| page.strip_suffix(extension))
                    .unwrap_or(page);
                Some((page.to_owned(), parts.next()?.to_owned()))
            };
            let mut ours = vec!["--folder", &folder, "grep", pattern];
            ours.extend(
                flags
                    .contains('i')
                    .then_some("-i")
                    .into_iter()
                    .chain((!flags.contains('F')).then_some("-E")),
            );
            let [theirs, ours] = [run(&mut theirs, b""), project.run(&ours)]
                .map(|output| output.stdout.lines().filter_map(place).collect::<BTreeSet<_>>());
            assert!(pattern != "config" || !ours.is_empty());
            assert_eq!(ours.symmetric_difference(&theirs).next(), None, "{folder}: {pattern}");
        }
    }
}

#[test]
fn an_edit_a_rename_and_a_move_break_nothing_in_any_tree_and_can_be_undone() {
    for (project, folder) in TREES.into_iter().map_while(unpack) {
        let mut agent =
            Agent { client: project.serve_with(&["--folder", &folder]), calls: 0, bytes: 0 };
        let errors = agent.errors();
        let hit = agent.call("search_pages", json!({"query": "install configuration"}))["results"]
            [0]
        .take();
        let page = hit["page_id"].as_str().unwrap();
        let outline = agent.call("get_page", json!({"page_id": page, "outline_only": true}));
        let section = *strings(&outline["sections"], "/anchor").last().unwrap();
        let (mut version, mut changes) = (outline["version"].clone(), Vec::new());
        for (tool, mut request) in [
            (
                "apply_edit",
                json!({"section_anchor": section, "operation": "append", "new_text": "Checked."}),
            ),
            (
                "apply_edit",
                json!({"section_anchor": section, "operation": "rename", "new_text": "Renamed", "repair_links": true}),
            ),
            ("move_page", json!({"new_id": format!("{page}-moved")})),
        ] {
            (request["page_id"], request["expected_version"]) = (page.into(), version);
            let mut reply = agent.call(tool, request);
            version = reply["version"].take();
            changes.push(reply["change"].take());
            assert_eq!(agent.errors(), errors, "{folder}: {tool} {reply}");
        }
        assert_ne!(project.git("status --porcelain"), "");
        agent.call("undo_changes", json!({"changes": changes}));
        assert_eq!(project.git("status --porcelain --ignored"), "", "{folder}");
    }
}
