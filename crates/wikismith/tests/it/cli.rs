//! The command line.

use serde_json::Value;

use crate::support::{Project, run};

#[test]
fn text_comes_from_an_argument_a_file_or_standard_input() {
    let project = Project::new();
    std::fs::write(project.root().join("text.md"), "\u{feff}- one\r\n- two\r\n").unwrap();
    project.run(&["add", "A", "- one\n- two"]);
    project.run(&["add", "B", "--file", "text.md"]);
    run(project.command().args(["ingest", "C"]), b"- one\n- two\n");
    for page in ["a", "b", "c"] {
        assert_eq!(project.run(&["read", page, "--section", page]).stdout, "- one\n- two\n");
    }
    assert_eq!(
        project.run(&["edit", "a", "--section", "a"]).code,
        1,
        "closed input must not empty a section"
    );
}

#[test]
fn a_dry_run_prints_the_diff_and_writes_nothing() {
    let project = Project::with(&[("a.md", "# A\nold\n")]);
    let output = project.run(&["edit", "a", "-s", "A", "new", "--dry-run", "--wiki", "local"]);
    assert_eq!(
        output.stdout,
        "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n # A\n-old\n+new\nNothing was written.\n"
    );
    assert_eq!(project.read("a.md"), "# A\nold\n");
    let coloured = run(
        project.command().args(["edit", "a", "-s", "A", "new"]).env("CLICOLOR_FORCE", "1"),
        b"",
    );
    assert!(coloured.stdout.contains("\x1b[32m+new"));
}

#[test]
fn a_page_is_moved_deleted_and_restored() {
    let project = Project::with(&[("a.md", "text")]);
    assert!(
        project
            .run(&["move", "a", "B"])
            .stdout
            .starts_with("Moved to b\nTo undo: wikismith undo 1-")
    );
    let deleted = project.run(&["delete", "b"]).stdout;
    assert_eq!(project.run(&["history", "b"]).stdout.lines().count(), 3);
    project
        .run(&deleted.split_once("wikismith ").unwrap().1.split_whitespace().collect::<Vec<_>>());
    assert_eq!(project.read("b.md"), "text");
}

#[test]
fn lint_fails_only_on_errors() {
    let project = Project::with(&[("a.md", "[[b]]")]);
    assert_eq!([project.run(&["lint"]).code, project.run(&["lint", "--json"]).code], [1, 1]);
    project.write("b.md", "text");
    assert_eq!(project.run(&["lint"]).code, 0);
}

#[test]
fn json_is_the_tools_reply_for_failures_too() {
    let project = Project::with(&[("a.md", "okapi")]);
    let json = |arguments: &[&str]| project.run(arguments).stdout.parse::<Value>().unwrap();
    assert_eq!(json(&["query", "okapi", "--json"])["results"][0]["page_id"], "a");
    assert_eq!(json(&["--json", "read", "missing"])["kind"], "not_found");
    let failed = project.run(&["list", "--wiki", "nowhere"]);
    assert!(
        failed.code == 1 && failed.stdout.is_empty() && failed.stderr.contains("hint: "),
        "{failed:?}"
    );
}

#[test]
fn a_hint_names_flags_and_not_arguments() {
    let project = Project::with(&[("a.md", "# A\n## B\n")]);
    assert!(
        project
            .run(&["edit", "a", "-s", "a", "-o", "delete"])
            .stderr
            .contains("--include-subsections")
    );
}

#[test]
fn edits_without_a_version_wait_for_one_another() {
    let project = Project::with(&[("a.md", "# A\n- 0\n")]);
    let append = |line: &str| project.run(&["edit", "a", "-s", "a", "-o", "append", line]).code;
    std::thread::scope(|threads| {
        for n in 1..=8 {
            threads.spawn(move || assert_eq!(append(&format!("- {n}")), 0));
        }
    });
    assert_eq!(project.read("a.md").lines().count(), 10);
}

#[test]
fn a_conflict_prints_the_version_to_retry_with() {
    let project = Project::with(&[("a.md", "# A\nold\n")]);
    let edit = |version: &str| {
        project.run(&["edit", "a", "-s", "a", "new", "--expected-version", version])
    };
    let conflict = edit("stale").stderr;
    let version = conflict.lines().find_map(|line| line.strip_prefix("section_version: "));
    assert_eq!(edit(version.unwrap()).code, 0);
}

#[test]
fn a_fault_in_the_settings_is_named() {
    let project = Project::new();
    std::fs::write(project.root().join("env"), "A=1\n\nsecret words\nB=2\n").unwrap();
    for (flag, value, named) in [
        ("--wiki", "team/docs", "FORGEJO_URL"),
        ("--wiki", "xwiki", "XWIKI_URL"),
        ("--env-file", "env", "line 3"),
    ] {
        let said = project.run(&["list", flag, value]).stderr;
        assert!(said.contains(named) && !said.contains("secret"), "{said}");
    }
}
