//! Links in any Markdown wiki: what counts as one, and what writes and moves do to them.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, strings};

/// Calls a tool on the page as it is now.
pub fn write(client: &mut Client, tool: &str, page: &str, mut arguments: Value) -> Value {
    arguments["page_id"] = page.into();
    arguments["expected_version"] =
        client.ok("get_page", json!({"page_id": page}))["version"].take();
    client.ok(tool, arguments)
}

pub fn broken(client: &mut Client) -> Vec<String> {
    let types = json!({"type": "broken-ref,broken-anchor,broken-file,ambiguous-link", "limit": 50});
    let reply = client.ok("lint_pages", types);
    let mut targets: Vec<String> =
        strings(&reply["issues"], "/target").into_iter().map(String::from).collect();
    targets.sort_unstable();
    targets
}

#[test]
fn footnotes_math_and_templates_are_no_link_targets() {
    let text = "a[^1] b[^a] $a[i](x)$ [t]({{site.baseurl}}/x.html)\n\n> ![i](\n> x.png)\n\n[^1]: Ibid.\n[^a]: Hearsay\n";
    let project = Project::with(&[("p.md", text), ("hearsay.md", ""), ("x.png", "")]);
    let client = &mut project.serve();
    write(client, "move_page", "hearsay", json!({"new_id": "rumour"}));
    write(client, "move_page", "p", json!({"new_id": "sub/p"}));
    assert_eq!(project.read("sub/p.md"), text.replace("> x.png", "> ../x.png"));
}

#[test]
fn links_in_every_place_are_checked_and_repaired() {
    let text = "---\nparent: \"[[q]]\"\n---\nx[^1] [r](/q.md)\n\n> [the\n> guide](q.md)\n\n<details>\n[[q]] <a href=\"q.md\">h</a>\n\
        </details>\n\n[^1]: [a](q.md)\n\n    [b](q.md)\n";
    let project = Project::with(&[("p.md", text), ("q.md", "")]);
    let client = &mut project.serve();
    let links =
        client.ok("get_page", json!({"page_id": "q", "backlinks": true}))["backlinks"].take();
    assert_eq!(
        (links.as_array().unwrap().len(), &links[0]),
        (7, &json!({"page_id": "p", "section": "(front matter)", "line": 2}))
    );
    write(client, "move_page", "q", json!({"new_id": "z"}));
    assert_eq!(project.read("p.md"), text.replace("q.md", "z.md").replace("[[q]]", "[[z]]"));
    let deleted = write(client, "delete_page", "z", json!({}));
    assert!(deleted["link_warnings"].as_array().unwrap().len() >= 6, "{deleted}");
    assert_eq!(broken(client), ["z"]);
}

#[test]
fn a_move_rewrites_nothing_that_still_resolves_and_names_are_exact() {
    let pages = [
        ("Teams/Licence.md", "terms"),
        ("a.md", "[[Licence]]"),
        ("README.md", "# Hi"),
        ("API_Notes.md", "n"),
    ];
    let project = Project::with(&pages);
    let client = &mut project.serve();
    for page in ["Teams/Licence", "README", "API_Notes"] {
        let away = format!("Other/{}", page.trim_start_matches("Teams/"));
        let plan =
            client.ok("move_page", json!({"page_id": page, "new_id": away, "dry_run": true}));
        assert_eq!(plan["diff"], format!("rename from {page}\nrename to {away}\n"));
        assert_eq!(
            write(client, "move_page", page, json!({"new_id": away}))["links_repaired_count"],
            0
        );
        write(client, "move_page", &away, json!({"new_id": page}));
    }
    assert!(pages.iter().all(|(file, text)| project.read(file) == *text));
}

#[test]
fn files_and_anchors_are_checked_and_macros_are_not() {
    let project = Project::with(&[
        ("p.md", "![[song.ogg]] ![x](gone.png) [z](#nope) [[_TOC_]]"),
        ("media/song.ogg", ""),
    ]);
    assert_eq!(broken(&mut project.serve()), ["#nope", "gone.png"]);
}

#[test]
fn a_renamed_heading_warns_or_takes_its_links_along() {
    let project = Project::with(&[
        ("a.md", "# A\n\n## Old\n\n[here](#old)\n"),
        ("b.md", "\n[x](a.md#old) [[a#Old]]"),
    ]);
    let client = &mut project.serve();
    let mut rename = json!({"section": "old", "operation": "rename", "new_text": "New Name"});
    rename["repair_links"] = false.into();
    let preview = write(client, "preview_edit", "a", rename.clone());
    assert_eq!(strings(&preview["link_warnings"], "/target"), ["#old", "a.md#old", "a#Old"]);
    assert_eq!(
        (&preview["link_warnings"][1]["page"], &preview["link_warnings"][1]["line"]),
        (&json!("b"), &json!(2))
    );
    rename["repair_links"] = true.into();
    assert!(write(client, "apply_edit", "a", rename).get("link_warnings").is_none());
    assert_eq!(project.read("b.md"), "\n[x](a.md#new-name) [[a#New Name]]");
    assert_eq!(broken(client), [""; 0]);
}

#[test]
fn front_matter_is_a_section_in_yaml_and_toml() {
    let toml = "+++\n# comment\ntitle = 'T'\n+++\ntop\n";
    let rules = "---\n\n# First\n\ntext\n\n---\n\n# Second\n";
    let project = Project::with(&[
        ("t.md", toml),
        ("y.md", "---\nstatus: draft\naliases: [Other Name]\n---\nbody\n"),
        ("r.md", rules),
    ]);
    let client = &mut project.serve();
    write(client, "apply_edit", "T", json!({"section": "(top)", "new_text": "new"}));
    client.ok("wiki_ingest", json!({"title": "T", "content": "", "tags": ["x"]}));
    assert_eq!(project.read("t.md"), "+++\n# comment\ntitle = 'T'\ntags = [\"x\"]\n+++\nnew\n");

    let page = client.ok("get_page", json!({"page_id": "Other Name"}));
    let whole = page["content"].as_str().unwrap().replace("draft", "done");
    let edit = json!({"page_id": "y", "section": "(top)", "include_subsections": true, "new_text": whole, "expected_version": page["version"]});
    assert!(
        client.fails("unsafe_edit", "apply_edit", edit)["hint"]
            .as_str()
            .unwrap()
            .contains("(front matter)")
    );
    write(
        client,
        "apply_edit",
        "y",
        json!({"section": "(front matter)", "old_text": "draft", "new_text": "done"}),
    );
    assert_eq!(project.read("y.md"), whole);
    assert!(
        client.ok("wiki_read", json!({"page": "y"})).to_string().contains("\"status\":\"done\"")
    );

    assert!(
        strings(&client.ok("get_page", json!({"page_id": "r"}))["sections"], "/anchor")
            .contains(&"first")
    );
    write(client, "move_page", "r", json!({"new_title": "S"}));
    assert_eq!(project.read("s.md"), rules.replace("First", "S"));
}

#[test]
fn a_missed_old_text_says_where_to_look() {
    let project =
        Project::with(&[("p.md", "# A\n\nport 80\n\nport 80\n\n# B\n\nThe proxy listens here.\n")]);
    let client = &mut project.serve();
    let edit = |section, old| json!({"page_id": "p", "section": section, "old_text": old, "new_text": "x"});
    assert_eq!(
        client.fails("ambiguous", "preview_edit", edit("a", "port 80"))["lines"],
        json!([3, 5])
    );
    let missed = client.fails("not_found", "preview_edit", edit("b", "The proxy listen here."));
    assert_eq!(
        (&missed["nearest_text"], &missed["nearest_line"]),
        (&json!("The proxy listens here."), &json!(9))
    );
}

#[test]
fn every_write_that_moves_something_repairs_the_readme() {
    let project = Project::with_docs(&[
        ("docs/a.md", "# A\n\n## One\n\ntext\n"),
        ("docs/b.md", "# B\n"),
        ("README.md", "[x](docs/a.md#one)\n"),
    ]);
    let mut client = project.serve();
    let version = crate::support::version;
    let rename = json!({"page_id": "a", "section_anchor": "one", "operation": "rename", "new_text": "Two", "repair_links": true, "expected_version": version(&mut client, "a")});
    client.ok("edit_pages", json!({"edits": [rename]}));
    assert_eq!(project.text("README.md"), "[x](docs/a.md#two)\n");

    let merge =
        json!({"page_id": "a", "merge_into": "b", "expected_version": version(&mut client, "a")});
    client.ok("delete_page", merge);
    assert_eq!(project.text("README.md"), "[x](docs/b.md#two)\n");

    let to = json!({"page_id": "b", "new_id": "c", "expected_version": version(&mut client, "b")});
    let moved = client.ok("move_page", to);
    project.put("README.md", project.text("README.md") + "\n[later](docs/c.md)\n");
    client.ok("undo_changes", json!({"changes": [moved["change"]]}));
    assert_eq!(project.text("README.md"), "[x](docs/b.md#two)\n\n[later](docs/b.md)\n");
}

#[test]
fn links_follow_a_section_through_all_steps_of_a_batch() {
    let project = Project::with_docs(&[
        ("docs/a.md", "# A\n\n## One\n\n[c](c.md)\n"),
        ("docs/sub/b.md", "# B\n\ntext\n"),
        ("docs/c.md", "[x](a.md#one)\n"),
    ]);
    let mut client = project.serve();
    let [a, b] = ["a", "sub/b"].map(|page| crate::support::version(&mut client, page));
    let edits = json!([
        {"page_id": "a", "section_anchor": "one", "operation": "rename", "new_text": "Two", "repair_links": true, "expected_version": a},
        {"page_id": "a", "section_anchor": "two", "operation": "move_after", "target_page": "sub/b", "expected_version": a},
        {"page_id": "sub/b", "section_anchor": "two", "operation": "rename", "new_text": "Three", "repair_links": true, "expected_version": b},
        {"page_id": "sub/b", "section_anchor": "three", "operation": "append", "new_text": "[new](../a.md)", "expected_version": b},
    ]);
    client.ok("edit_pages", json!({"edits": edits}));
    assert_eq!(project.text("docs/c.md"), "[x](sub/b.md#three)\n");
    assert_eq!(
        project.text("docs/sub/b.md"),
        "# B\n\ntext\n\n## Three\n\n[c](../c.md)\n\n[new](../a.md)\n"
    );
}
