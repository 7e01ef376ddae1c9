//! What spares an agent calls and bytes.

use serde_json::{Value, json};

use crate::support::{Project, strings, version};

fn edit(project: &Project, page: &str, mut request: Value) -> Result<Value, Value> {
    let mut client = project.serve();
    (request["page_id"], request["expected_version"]) = (page.into(), version(&mut client, page));
    client.call("apply_edit", request)
}

/// The page after an operation on its front matter, or the kind of the refusal.
fn with_keys(page: &str, operation: &str, text: &str) -> String {
    let project = Project::with_docs(&[("docs/a.md", page)]);
    let request =
        json!({"section_anchor": "(front matter)", "operation": operation, "new_text": text});
    match edit(&project, "a", request) {
        Ok(_) => project.text("docs/a.md"),
        Err(failure) => {
            assert_eq!(project.text("docs/a.md"), page);
            failure["kind"].as_str().unwrap().to_owned()
        }
    }
}

#[test]
fn set_changes_its_keys_and_keeps_the_others_with_their_comments() {
    let yaml = "---\n# who\nOwner: ann # for now\ntags:\n  - a\n  - b\nweight: 3\n---\nText\n";
    let toml = "+++\n# who\nowner = \"ann\" # for now\n\n[extra]\nx = 1\n+++\nText\n";
    let json = "{\n  \"title\": \"A\",\n  \"draft\": true\n}\nText\n";
    for (page, given, wanted) in [
        (
            yaml,
            "owner: bo\ndraft: true",
            yaml.replace("ann", "bo").replace("3\n", "3\ndraft: true\n"),
        ),
        (yaml, "tags: [c]", yaml.replace("\n  - a\n  - b", " [c]")),
        (yaml, "weight:\n  menu: 1\n", yaml.replace(" 3", "\n  menu: 1")),
        (yaml, "weight: 3", yaml.to_owned()),
        (yaml, "weight: One: two", yaml.replace('3', "\"One: two\"")),
        (yaml, "weight: #fff", yaml.replace('3', "\"#fff\"")),
        ("\u{feff}Text\r\n", "a: 1\nb: 2", "\u{feff}---\r\na: 1\r\nb: 2\r\n---\r\nText\r\n".into()),
        (yaml, "weight: Fix #12 now", yaml.replace('3', "\"Fix #12 now\"")),
        (toml, "owner: Fix #12 now", toml.replace("ann", "Fix #12 now")),
        (yaml, "owner: \"b\n  c\"", yaml.replace("ann # for now", "\"b\n  c\"")),
        (toml, "extra.x: 2", "invalid_argument".into()),
        (toml, "owner: no", toml.replace("ann", "no")),
        (
            toml,
            "n: 5\nv: 1.10\nday: 2026-01-31\ntags: [a, b]",
            toml.replace(
                "now\n",
                "now\nn = 5\nv = \"1.10\"\nday = 2026-01-31\ntags = [\"a\", \"b\"]\n",
            ),
        ),
        (json, "draft: false", json.replace("true", "false")),
        (yaml, "owner", "invalid_argument".into()),
        (yaml, "a: 1\nA: 2", "invalid_argument".into()),
        (yaml, "a: [1", "invalid_argument".into()),
        (yaml, "a: 1\n---\nb: 2", "invalid_argument".into()),
        ("---\n{a: 1}\n---\nText\n", "b: 2", "unsafe_edit".into()),
    ] {
        assert_eq!(with_keys(page, "set", given), wanted, "{given}");
    }
}

#[test]
fn unset_removes_its_keys_alone() {
    let yaml =
        "---\r\n# who\r\nowner: ann\r\ntags:\r\n- a\r\n\r\n# size\r\nweight: 3\r\n---\r\nText\r\n";
    let toml = "+++\n# who\nowner = \"ann\"\nn = [\n  1,\n]\n\n[extra]\nx = 1\n+++\nText\n";
    let json = "{\n  \"a\": 1,\n  \"title\": \"A\",\n  \"b\": [2]\n}\nText\n";
    for (page, given, wanted) in [
        (yaml, "TAGS, owner", yaml.replace("owner: ann\r\ntags:\r\n- a\r\n", "")),
        (yaml, "missing", yaml.to_owned()),
        ("---\na: 1\n---\nText\n", "a", "Text\n".into()),
        ("---\na: 1\n---\n---\nb: 2\n---\n", "a", "---\n---\n---\nb: 2\n---\n".into()),
        (yaml, "old owner", yaml.to_owned()),
        (toml, "owner\nn", toml.replace("owner = \"ann\"\nn = [\n  1,\n]\n", "")),
        (toml, "extra", toml.replace("\n[extra]\nx = 1\n", "")),
        (json, "a, b", "{\n  \"title\": \"A\"\n}\nText\n".into()),
        (yaml, "owner: ann", "invalid_argument".into()),
        ("---\na: &x 1\nb: *x\n---\nText\n", "a", "unsafe_edit".into()),
    ] {
        assert_eq!(with_keys(page, "unset", given), wanted, "{given}");
    }
}

#[test]
fn jekyll_keeps_a_block_that_has_lost_its_last_key() {
    let config = "default = \"docs\"\n[wikis.docs]\nfolder = \"docs\"\nflavour = \"jekyll\"\n";
    let project =
        Project::with_docs(&[("docs/a.md", "---\na: 1\n---\nText\n"), ("wikismith.toml", config)]);
    assert_eq!(project.run(&["edit", "a", "-s", "(front matter)", "-o", "unset", "a"]).code, 0);
    assert_eq!(project.text("docs/a.md"), "---\n---\nText\n");
}

#[test]
fn a_key_is_set_on_the_pages_that_lack_it_in_two_calls() {
    let long = format!("---\nowner: {}\n---\n", "x".repeat(300));
    let project = Project::with_docs(&[
        ("docs/a.md", "---\nowner: ann\ntags: [x]\n---\n"),
        ("docs/b.md", "# B\n"),
        ("docs/c.md", "---\nOwner:\n  name: bo\ntitle: C\n---\n"),
        ("docs/d.md", &long),
    ]);
    let mut client = project.serve();
    let mut list = |condition: &str| client.call("list_pages", json!({"where": [condition]}));
    for (condition, wanted) in
        [("owner", &["a", "c", "d"][..]), ("!tags", &["b", "c", "d"]), ("title", &["c"])]
    {
        assert_eq!(strings(&list(condition).unwrap()["pages"], "/page_id"), wanted, "{condition}");
    }
    for condition in ["!", "!owner=ann", "owner: ann", "weight>3"] {
        assert_eq!(list(condition).unwrap_err()["kind"], "invalid_argument", "{condition}");
    }
    let row = list("!owner").unwrap()["pages"][0].take();
    client.ok("edit_pages", json!({"edits": [{"page_id": row["page_id"], "section_anchor": "(front matter)", "operation": "set", "new_text": "owner: cy", "expected_version": row["version"]}]}));
    assert_eq!(project.text("docs/b.md"), "---\nowner: cy\n---\n# B\n");
}

#[test]
fn a_heading_before_a_text_splits_its_section() {
    let page = "## A\n\nOne. More. [long\nlabel](a.md)\n-- dash (RFC\n2616) bracket\n\n**Two** here\n\n| x |\n|---|\n| row |\n\n```\ncode\n```\n\n- item\n\n  inner\n\n### Sub\n\n## Z\n";
    let split = |old: &str, heading: &str, with_subsections: bool| {
        let project = Project::with_docs(&[("docs/a.md", page)]);
        let request = json!({"section_anchor": "a", "operation": "insert_before", "old_text": old, "new_text": heading, "include_subsections": with_subsections});
        edit(&project, "a", request)
            .map(|done| (done["section_anchor"].clone(), project.text("docs/a.md")))
    };
    let wanted =
        |heading: &str| Ok((json!("new"), page.replace("**Two", &format!("{heading}\n\n**Two"))));
    assert_eq!(split("Two", "### New", false), wanted("### New"));
    assert_eq!(split("Two", "## New", true), wanted("## New"));
    for (old, heading, kind) in [
        ("Two", "## New", "unsafe_edit"),
        ("More", "### New", "unsafe_edit"),
        ("label", "### New", "unsafe_edit"),
        ("dash", "### New", "unsafe_edit"),
        ("bracket", "### New", "unsafe_edit"),
        ("| row", "### New", "unsafe_edit"),
        ("code", "### New", "unsafe_edit"),
        ("inner", "### New", "unsafe_edit"),
        ("Two", "No heading", "invalid_argument"),
        ("Three", "### New", "not_found"),
    ] {
        assert_eq!(split(old, heading, false).unwrap_err()["kind"], kind, "{old}");
    }
    assert_eq!(split("Two", "# New", true).unwrap_err()["kind"], "unsafe_edit");
}

#[test]
fn an_anchor_in_the_name_reads_that_section() {
    let page = "# A\n\nTop.\n\n## Café\n\nOne <a id=\"spot\"></a>\n\n## Two\n\nMore.\n";
    let project = Project::with_docs(&[("docs/a.md", page), ("docs/c#d.md", "# Sharp\n\nText.\n")]);
    let mut client = project.serve();
    let mut section =
        |name: &str| client.ok("get_page", json!({"page_id": name}))["section"].take();
    for name in ["a#café", "a.md#caf%C3%A9", "[[a#Café|label]]", "a#spot"] {
        assert_eq!(section(name), "café", "{name}");
    }
    assert_eq!([section("c#d"), section("c#d#sharp")], [json!(null), json!("sharp")]);
    let miss = client.fails("not_found", "get_page", json!({"page_id": "a#three"}));
    assert!(miss["sections"].is_array(), "{miss}");
    let delete = json!({"page_id": "a#two", "expected_version": version(&mut client, "a")});
    client.fails("invalid_argument", "delete_page", delete);
    assert_eq!(project.text("docs/a.md"), page);
}

#[test]
fn grep_gives_the_lines_around_a_match() {
    let project =
        Project::with_docs(&[("docs/a.md", "\u{feff}one\r\nx two\r\nx three\r\nfour\r\nfive")]);
    let found = project.serve().ok("grep_pages", json!({"pattern": "two", "context": 2}));
    let row = &found["matches"][0];
    assert_eq!([&row["before"], &row["after"]], [&json!(["one"]), &json!(["x three", "four"])]);
    let printed = project.run(&["grep", "x", "-C", "1"]).stdout;
    assert_eq!(printed, "a-1-one\na:2:x two\na:3:x three\na-4-four\n");
}

#[test]
fn a_replacement_keeps_case_and_leaves_excluded_pages_alone() {
    let text = "Acme, ACME and acme.\n";
    let files = ["docs/a.md", "docs/CHANGELOG.md", "docs/blog/b.md", "docs/old/c.md"];
    let project = Project::with_docs(&files.map(|file| (file, text)));
    let exclude = ["changelog.md", "docs/blog/", "old/*", "blgo"];
    let request =
        json!({"old_text": "acme", "new_text": "Zenith", "keep_case": true, "exclude": exclude});
    let done = super::replace(&mut project.serve(), request);
    assert_eq!(
        files.map(|file| project.text(file)),
        ["Zenith, ZENITH and zenith.\n", text, text, text]
    );
    assert!(done["notice"].as_str().unwrap().ends_with("named by \"blgo\"."), "{done}");
}

/// Each page links to `hub`, and has `Acme` between words that no other page has.
fn many_pages() -> Project {
    let project = Project::with_docs(&[("docs/hub.md", "# Hub\n\nAsk Acme Corp for acme-cli.\n")]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || (0..8).map(|_| random.lowercase()).collect::<String>();
    for n in 0..200 {
        let text = format!(
            "# Page {n}\n\nStart the Acme server. {} Acme {}. `Acme` [hub](../hub.md)\n",
            word(),
            word()
        );
        project.put(&format!("docs/guides/page-number-{n}.md"), text);
    }
    project
}

#[test]
fn the_plan_of_a_rename_on_200_pages_fits_4_kb_and_leads_to_the_rest() {
    let project = many_pages();
    let mut client = project.serve();
    let mut request = json!({"old_text": "Acme", "new_text": "Zenith", "keep_case": true});
    let plan = client.ok("replace_in_pages", request.clone());
    assert!(plan.to_string().len() <= 4_000, "{plan}");
    let uses = json!([
        {"text": "… Acme server", "count": 200},
        {"text": "… Acme …", "count": 200},
        {"text": "… Acme Corp", "count": 1, "page_id": "hub"},
        {"text": "… acme-cli …", "count": 1, "page_id": "hub"},
    ]);
    assert_eq!((&plan["uses"], &plan["pages_truncated"]), (&uses, &json!(true)));
    for budget in ["30000", "2000"] {
        let mut client = project.serve_with(&["--max-output-bytes", budget]);
        request["cursor"] = Value::Null;
        let mut piece = client.ok("replace_in_pages", request.clone());
        let (mut diff, mut rows) = (piece["diff"].as_str().unwrap().to_owned(), [0, 0]);
        while let Some(cursor) = piece.get("next_cursor") {
            request["cursor"] = cursor.clone();
            piece = client.ok("replace_in_pages", request.clone());
            assert!(piece.to_string().len() <= budget.parse::<usize>().unwrap());
            diff += piece["diff"].as_str().unwrap();
            rows[0] += piece["pages"].as_array().unwrap().len();
            rows[1] += piece["skipped"].as_array().unwrap().len();
        }
        assert_eq!((diff.matches("\n+Start the Zenith").count(), rows), (200, [201, 200]));
    }
}

#[test]
fn a_move_that_repairs_200_links_answers_in_3_kb() {
    let project = many_pages();
    let mut client = project.serve();
    let request = json!({"page_id": "hub", "new_id": "centre", "expected_version": version(&mut client, "hub")});
    let moved = client.ok("move_page", request);
    assert!(moved.to_string().len() <= 3_000, "{moved}");
    let flags = ["links_repaired_count", "links_repaired_truncated", "diff_truncated"];
    assert_eq!(flags.map(|key| moved[key].clone()), [json!(200), json!(true), json!(true)]);
    let undone = client.ok("undo_changes", json!({"changes": [moved["change"]]}));
    assert!(undone.to_string().len() <= 3_000 && undone["page_count"] == 201, "{undone}");
}

#[test]
fn a_saved_diff_is_whole_up_to_2_kb_and_a_preview_always() {
    for (lines, is_cut) in [(60, false), (200, true)] {
        let project = Project::with_docs(&[("docs/a.md", "# A\n")]);
        let text: String = (0..lines).map(|n| format!("This is the new line {n}.\n")).collect();
        let request = json!({"page_id": "a", "section_anchor": "a", "new_text": text});
        let preview = project.serve().ok("preview_edit", request.clone())["diff"].take();
        let saved = edit(&project, "a", request).unwrap();
        assert_eq!((saved["diff"] != preview, saved["diff_truncated"] == true), (is_cut, is_cut));
        assert_eq!(
            project.serve().ok("get_diff", json!({"change": saved["change"]}))["diff"],
            preview
        );
    }
}
