//! `--require-approval`, and deciding proposals on the command line.

use serde_json::{Value, json};
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::mcp::Client;

use crate::support::{Project, run, strings, version};

const PAGE: &str = "## One\n\nfirst\n\n## Two\n\nsecond\n";

/// A call that would write, made of those of these values that the tool declares.
fn writing_call(tool: &Value, version: &Value, more: &Value) -> Value {
    let edit = json!({"page_id": "a", "section_anchor": "one", "new_text": "new", "expected_version": version});
    let mut values = json!({
        "page": "a", "page_id": "a", "page_name": "a", "title": "Other", "content": "text", "section_anchor": "one", "new_text": "new",
        "old_text": "second", "new_id": "moved", "expected_version": version, "edits": [edit], "name": "note.txt", "content_base64": "aGk=",
    });
    let name = tool["name"].as_str().unwrap();
    let all = values.as_object_mut().unwrap();
    all.extend(more.as_object().unwrap().clone());
    let wanted = [
        ("wiki_ingest", "content"),
        ("move_page", "new_id"),
        ("move_page", "expected_version"),
        ("apply_edit", "new_text"),
        ("restore_page", "expected_version"),
        ("add_attachment", "name"),
        ("add_attachment", "content_base64"),
        ("import_page", "source_wiki"),
        ("import_page", "source_page"),
        ("import_page", "title"),
    ];
    all.retain(|key, _| {
        tool["inputSchema"]["required"]
            .as_array()
            .is_some_and(|required| required.contains(&json!(key)))
            || wanted.contains(&(name, key))
    });
    values
}

#[test]
fn no_tool_of_any_toolset_changes_a_wiki() {
    let Some(repo) = Gitea::shared().map(Gitea::repo) else { return };
    repo.create_page("a", PAGE);
    let project = Project::with(&[("a.md", PAGE)]);
    let change = serde_json::from_str::<Value>(
        &project.run(&["edit", "a", "-s", "two", "second!", "--json"]).stdout,
    )
    .unwrap()["change"]
        .take();
    let toolsets = project
        .run(&["tools"])
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("## Toolset `")?.strip_suffix('`'))
        .collect::<Vec<_>>()
        .join(",");
    let mut client = Client::start(project.command().envs(repo.gitea().env()).args([
        "serve",
        "--require-approval",
        "--toolsets",
        &toolsets,
    ]));
    let (owner, name) = repo
        .wiki()
        .split_once('/')
        .map(|(owner, name)| (owner.to_owned(), name.to_owned()))
        .unwrap();
    let more = json!({"owner": owner, "repo": name, "revision": "1", "changes": [change], "source_wiki": repo.wiki(), "source_page": "a"});
    let state = |client: &mut Client| {
        (project.files(), client.ok("list_changes", json!({"wiki": repo.wiki()})))
    };
    let (before, version) = (state(&mut client), version(&mut client, "a"));
    let writers: Vec<Value> = client
        .tools()
        .into_iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == false)
        .collect();
    assert!(writers.len() >= 14);
    for tool in writers {
        let (name, mut call) =
            (tool["name"].as_str().unwrap(), writing_call(&tool, &version, &more));
        if name == "replace_in_pages" {
            call["expected_version"] = client.ok(name, call.clone())["version"].take();
        }
        let reply = client.call(name, call).unwrap_or_else(|failure| panic!("{name}: {failure}"));
        assert!(
            reply["pending"] == true && reply["changed"] == false && reply["version"].is_null(),
            "{name}: {reply}"
        );
        assert_eq!(
            client.ok("get_diff", json!({"proposal": reply["proposal"]}))["diff"],
            reply["diff"],
            "{name}"
        );
    }
    assert_eq!(state(&mut client), before);
    assert_eq!(project.run(&["refresh", "--require-approval"]).code, 1);
}

fn propose(project: &Project, flags: &[&str], words: &[&str]) -> String {
    let output = project.run(&[words, flags, &["--require-approval", "--json"]].concat());
    serde_json::from_str::<Value>(&output.stdout).unwrap()["proposal"].as_str().unwrap().to_owned()
}

#[test]
fn two_people_approving_at_once_apply_a_proposal_once() {
    let project = Project::new();
    project.put("notes/a.md", PAGE);
    let id = propose(
        &project,
        &["--folder", "notes"],
        &["edit", "a", "-s", "one", "-o", "append", "more"],
    );
    let codes = std::thread::scope(|threads| {
        [0; 4]
            .map(|_| threads.spawn(|| project.run(&["approve", &id]).code))
            .map(|one| one.join().unwrap())
    });
    assert_eq!(
        (codes.iter().sum::<i32>(), project.text("notes/a.md").matches("more").count()),
        (3, 1)
    );
    let log = project.run(&["log", "--folder", "notes"]).stdout;
    assert!(log.lines().count() == 2 && log.contains("approved by cli (tester)"), "{log}");
}

#[test]
fn a_proposal_keeps_its_proposers_limits_and_is_shown_only_within_a_scope() {
    let project = Project::with(&[("pub/a.md", PAGE), ("secret.md", PAGE)]);
    let hidden = propose(&project, &[], &["delete", "secret"]);
    let own = propose(&project, &["--only-pages", "local:pub/*"], &["delete", "pub/a"]);
    let mut scoped = project.serve_with(&["--only-pages", "local:pub/*"]);
    assert_eq!(
        strings(&scoped.ok("list_changes", json!({"proposals": true}))["changes"], "/proposal"),
        [&own]
    );
    scoped.fails("not_found", "get_diff", json!({"proposal": hidden}));
    for flags in [&["--only-pages", "local:pub/*"][..], &["--read-only"], &["--require-approval"]] {
        assert_eq!(project.run(&[&["approve", &hidden], flags].concat()).code, 1);
    }
    // A delete that named no version still holds the one that it saw.
    project.write("pub/a.md", "changed since");
    assert_eq!(project.run(&["approve", &own]).code, 1);
    assert!(
        project.run(&["proposals", "--all"]).stdout.contains("stale")
            && project.path("pub/a.md").exists()
    );
    assert_eq!(project.run(&["reject", &hidden, "--reason", "Keep it"]).code, 0);
    assert_eq!(project.run(&["proposals"]).stdout, "No proposals.\n");
}

#[test]
fn setup_passes_the_flag_on() {
    let project = Project::new();
    run(project.command().args(["setup", "--client", "claude", "--require-approval"]), b"");
    assert!(project.text(".mcp.json").contains("--require-approval"));
}

#[test]
fn a_proposal_warns_of_the_links_that_it_breaks_until_it_is_approved() {
    let project = Project::with(&[("a.md", PAGE), ("b.md", "[a](a.md)\n")]);
    let proposed = project.run(&["delete", "a", "--require-approval"]);
    assert!(proposed.stderr.contains("b:1: link to \"a.md\""), "{}", proposed.stderr);
    let id = propose(&project, &[], &["delete", "a"]);
    project.write("c.md", "[one](a.md#one)\n");
    for command in ["diff", "approve"] {
        let reply = project.run(&[command, &id, "--json"]).stdout;
        let reply: Value = serde_json::from_str(&reply).unwrap();
        assert_eq!(strings(&reply["link_warnings"], "/page"), ["b", "c"], "{command}");
    }
}

#[test]
fn a_move_that_misses_a_new_link_and_a_delete_that_misses_its_page_are_stale() {
    let project = Project::with(&[("a.md", PAGE), ("b.md", "[a](a.md)\n")]);
    let moves = propose(&project, &[], &["move", "a", "--to", "z"]);
    let deletes = propose(&project, &[], &["delete", "a"]);
    project.write("c.md", "[a](a.md)\n");
    let refused = project.run(&["approve", &moves]);
    assert!(refused.stderr.contains("would now also change c"), "{}", refused.stderr);
    let moves_again = propose(&project, &[], &["move", "a", "--to", "z"]);
    assert_eq!(project.run(&["approve", &moves_again]).code, 0);
    assert_eq!(project.run(&["approve", &deletes]).code, 1);
    assert_eq!(project.run(&["proposals", "--all"]).stdout.matches("stale").count(), 2);
}

#[test]
fn a_paragraph_that_a_person_adds_meanwhile_stays_under_its_heading() {
    let with_theirs = PAGE.replace("first\n", "first\n\ntheirs\n");
    for (words, approved) in [
        (
            &["-s", "one", "-o", "insert_after", "## New"][..],
            Some("## One\n\nfirst\n\ntheirs\n\n## New\n\n## Two\n\nsecond\n"),
        ),
        (
            &["-s", "two", "-o", "insert_before", "## New"],
            Some("## One\n\nfirst\n\ntheirs\n\n## New\n\n## Two\n\nsecond\n"),
        ),
        (
            &["-s", "one", "-o", "move_after", "--target", "two"],
            Some("## Two\n\nsecond\n\n## One\n\nfirst\n\ntheirs\n"),
        ),
        (
            &["-s", "two", "-o", "move_before", "--target", "one"],
            Some("## Two\n\nsecond\n\n## One\n\nfirst\n\ntheirs\n"),
        ),
        (
            &["-s", "one", "-o", "append", "ours"],
            Some("## One\n\nfirst\n\ntheirs\n\nours\n\n## Two\n\nsecond\n"),
        ),
        (
            &["-s", "one", "-o", "rename", "Uno"],
            Some("## Uno\n\nfirst\n\ntheirs\n\n## Two\n\nsecond\n"),
        ),
        (&["-s", "one", "-o", "delete"], None),
        (&["-s", "one", "ours"], None),
    ] {
        let project = Project::with_docs(&[("docs/a.md", PAGE)]);
        let id = propose(&project, &[], &[&["edit", "a"], words].concat());
        project.put("docs/a.md", &with_theirs);
        let code = project.run(&["approve", &id]).code;
        assert_eq!(
            (code == 0, &*project.text("docs/a.md")),
            (approved.is_some(), approved.unwrap_or(&with_theirs)),
            "{words:?}"
        );
    }
}

#[test]
fn an_edit_that_a_person_has_made_too_is_not_made_twice() {
    let project = Project::with_docs(&[("docs/a.md", PAGE)]);
    let append = ["edit", "a", "-s", "one", "-o", "append", "ours"];
    let id = propose(&project, &[], &append);
    project.run(&append);
    assert_eq!(
        (project.run(&["approve", &id]).code, project.text("docs/a.md").matches("ours").count()),
        (0, 1)
    );
}

#[test]
fn a_space_that_is_imported_into_a_book_is_listed_whole_and_keeps_its_warnings() {
    let project = Project::with_docs(&[
        ("book.toml", "[book]\nsrc = \"docs\"\n"),
        ("docs/SUMMARY.md", "# Summary\n"),
    ]);
    project.put("notes/a.md", "# A\n\n[gone](gone.md)\n");
    project.put("notes/b.md", "# B\n");
    let import =
        ["import", "--from", "notes", "--folder", "notes", "--wiki", "docs", "--require-approval"];
    let forbidden = project.run(&[&import[..], &["--only-pages", "notes:*"]].concat());
    assert!(forbidden.code == 1 && forbidden.stderr.contains("forbidden"), "{forbidden:?}");

    let proposed = project.run(&import).stdout;
    assert!(proposed.contains("warning: a: The link \"gone.md\" finds nothing"), "{proposed}");
    // The proposal holds the pages as they were read.
    std::fs::remove_dir_all(project.root().join("notes")).unwrap();
    assert_eq!(project.run(&["approve", proposed.split_whitespace().last().unwrap()]).code, 0);
    let summary = project.text("docs/SUMMARY.md");
    assert!(summary.contains("[A](a.md)") && summary.contains("[B](b.md)"), "{summary}");
}

#[test]
fn a_proposal_has_the_notices_of_its_write() {
    let project = Project::with_docs(&[("docs/a.md", PAGE)]);
    let proposed = project.run(&["edit", "a", "-s", "one", "## One\n\nnew", "--require-approval"]);
    assert!(proposed.stderr.contains("began with the section's own heading"), "{proposed:?}");
}

#[test]
fn other_programs_files_among_the_proposals_are_passed_over() {
    let project = Project::with(&[("a.md", PAGE)]);
    let id = propose(&project, &[], &["delete", "a"]);
    let all = project.home().join(".local/state/wikismith/proposals");
    let open = std::fs::read_dir(all).unwrap().next().unwrap().unwrap().path().join("open");
    for name in [".DS_Store".to_owned(), format!("._{id}.json"), format!("{id}.json~")] {
        std::fs::write(open.join(name), b"\0\x01").unwrap();
    }
    let listed = project.run(&["proposals"]);
    assert_eq!((listed.code, listed.stdout.matches(&id).count()), (0, 1), "{listed:?}");
}

#[test]
fn a_replacement_whose_line_has_gone_to_a_section_of_the_same_name_is_stale() {
    let page = |staging, live| {
        format!("## Staging\n\n### Steps\n\n{staging}\n\n## Live\n\n### Steps\n\n{live}\n")
    };
    let project = Project::with_docs(&[("docs/a.md", &page("wipe it", "keep it"))]);
    let plan: Value =
        serde_json::from_str(&project.run(&["replace", "wipe", "burn", "--json"]).stdout).unwrap();
    let id = propose(
        &project,
        &["--expected-version", plan["version"].as_str().unwrap()],
        &["replace", "wipe", "burn"],
    );
    project.put("docs/a.md", page("keep it", "wipe it"));
    assert_eq!(project.run(&["approve", &id, "--audit-log", "audit"]).code, 1);
    assert_eq!(project.text("docs/a.md"), page("keep it", "wipe it"));
    assert!(project.text("audit").contains(r#""wiki":"docs""#));
}

#[test]
fn a_reviewer_without_the_proposers_settings_approves_on_the_proposers_terms() {
    let project = Project::new();
    project.put(
        "agent.toml",
        "[wikis.docs]\nfolder = 'docs'\nignore = ['old.md']\n[wikis.hr]\nfolder = 'hr'\n",
    );
    for (file, text) in [
        ("docs/a.md", PAGE),
        ("docs/b.md", PAGE),
        ("docs/old.md", "[a](a.md)\n"),
        ("hr/pay.md", PAGE),
    ] {
        project.put(file, text);
    }
    let flags = ["--config", "agent.toml", "--wiki", "docs", "--only-pages", "docs:*"];
    let ids = [["move", "a", "--to", "x"], ["move", "b", "--to", "y"]]
        .map(|words| propose(&project, &flags, &words));
    project.put("hr/pay.md", "[b](../docs/b.md)\n");
    assert_eq!(ids.map(|id| project.run(&["approve", &id]).code), [0, 1]);
    assert_eq!(project.text("docs/old.md"), "[a](a.md)\n");
    let listed =
        project.run(&[&["proposals", "--all", "--json"][..], &flags[..2], &flags[4..]].concat());
    assert!(listed.stdout.contains("open") && !listed.stdout.contains("pay"), "{listed:?}");
}

#[test]
fn a_delete_whose_approval_was_interrupted_is_approved_unless_the_page_has_only_moved() {
    for (meanwhile, code) in [(&["delete", "a"][..], 0), (&["move", "a", "--to", "b"], 1)] {
        let project = Project::with_docs(&[("docs/a.md", PAGE)]);
        let id = propose(&project, &[], &["delete", "a"]);
        let all = project.home().join(".local/state/wikismith/proposals");
        let file = std::fs::read_dir(all)
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path()
            .join(format!("open/{id}.json"));
        let begun =
            std::fs::read_to_string(&file).unwrap().replace("saved\":false", "saved\":true");
        std::fs::write(file, begun).unwrap();
        assert_eq!(project.run(meanwhile).code, 0);
        assert_eq!(project.run(&["approve", &id]).code, code, "{meanwhile:?}");
    }
}
