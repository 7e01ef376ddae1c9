//! A change is killed, and then a person does the natural thing.

use std::fs;

use serde_json::{Value, json};

use super::{Snapshot, assert_same, commit_all, link, snapshot, snapshot_of, undo};
use crate::support::{Project, run, set_mode, strings};

const HAND_EDIT: &str = "\nWritten by hand.\n";

/// Each page has a sentence that no other has.
const SENTENCES: [&str; 4] = ["Alpha okapi.", "Beta tapir.", "Gamma zebu.", "Delta yak."];

fn project() -> Project {
    let project = Project::with_docs(&[
        ("README.md", "See [a](docs/a.md) and [c](docs/ops/c.md).\n"),
        ("docs/a.md", "# A\n\nword\n\n## Part\n\nAlpha okapi.\n\n## Rest\n\nDelta yak.\n"),
        ("docs/b.md", "# B\n\nword [a](a.md#part) [c](ops/c.md)\n\nBeta tapir.\n"),
        ("docs/ops/c.md", "# C\n\nword [a](../a.md) ![p](p.png)\n\nGamma zebu.\n"),
        ("docs/ops/p.png", "picture"),
    ]);
    link(&project, "docs/ops/alias.md", "../b.md");
    commit_all(&project);
    project.git("switch -qc other");
    project.put("docs/b.md", project.text("docs/b.md") + "\nOn the other branch.\n");
    project.git("commit -qam other");
    project.git("switch -q main");
    project
}

fn copy_of(template: &Project) -> Project {
    let project = Project::new();
    assert_eq!(
        run(project.program("cp").arg("-a").arg(template.root().join(".")).arg("."), b"").code,
        0
    );
    project
}

/// Runs a command that is killed after this many steps. Returns false if it had fewer.
fn is_killed(project: &Project, words: &[&str], steps: usize) -> bool {
    let mut command = project.command();
    let output = run(command.args(words).env("WIKISMITH_TEST_CRASH_AFTER", steps.to_string()), b"");
    assert!([0, 137].contains(&output.code), "{words:?}: {output:?}");
    output.code == 137
}

/// A project in which the command was killed at the first step after which `is_there` holds.
fn killed_when(template: &Project, words: &[&str], is_there: impl Fn(&Project) -> bool) -> Project {
    let killed = |steps| Some(copy_of(template)).filter(|project| is_killed(project, words, steps));
    let project = (0..).map_while(killed).find(is_there).unwrap();
    // A file's time is that of the clock's last tick, and what git does next has to be later.
    std::thread::sleep(std::time::Duration::from_millis(20));
    project
}

const REPLACE: &[&str] = &["replace", "word", "term", "--yes"];
const MERGE: &[&str] = &["delete", "a", "--merge-into", "b"];

fn half_replaced() -> Project {
    killed_when(&project(), REPLACE, |project| project.text("docs/b.md").contains("term"))
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Next {
    Nothing,
    Restore,
    Stash,
    Switch,
    Add,
    Clean,
    HandEdit,
    Clone,
}

fn pages_in(files: &Snapshot) -> impl Iterator<Item = (&String, &String)> {
    files.iter().filter(|(path, file)| path.ends_with(".md") && file.starts_with("100"))
}

fn json_of(project: &Project, words: &[&str]) -> Value {
    let output = project.run(&[&["--json"], words].concat());
    assert_eq!(output.code, 0, "{words:?}: {output:?}");
    serde_json::from_str(&output.stdout).unwrap()
}

/// A clone has half a change in it, perhaps, and no command of ours may make anything of that.
fn check_clone(project: &Project, when: &str) {
    for words in ["add -Af", "commit -q --allow-empty -m half", "clone -q . ../clone"] {
        project.git(words);
    }
    let clone = project.root().with_file_name("clone");
    let before = snapshot_of(&clone);
    let output = run(project.command().current_dir(&clone).arg("list"), b"");
    assert_eq!(output.code, 0, "{when}: {output:?}");
    assert_same(&snapshot_of(&clone), &before, when);
}

fn check(
    template: &Project,
    project: &Project,
    next: Next,
    random: &mut fastrand::Rng,
    when: &str,
) {
    let mut expected = snapshot(template);
    match next {
        Next::Nothing => {}
        Next::Restore => drop(project.git("restore .")),
        Next::Stash => drop(project.git("stash -q")),
        Next::Clean => drop(project.git("clean -qfd")),
        Next::Clone => return check_clone(project, when),
        Next::Switch => {
            project.git("switch -qf other");
            expected.get_mut("docs/b.md").unwrap().push_str("\nOn the other branch.\n");
        }
        Next::Add => {
            project.git("add -A");
            assert!(!project.git("ls-files").contains(".wikismith"), "{when}");
        }
        Next::HandEdit => {
            let files = snapshot(project);
            let path =
                random.choice(pages_in(&files).map(|(path, _)| path).collect::<Vec<_>>()).unwrap();
            project.put(path, project.text(path).replacen('\n', &format!("\n{HAND_EDIT}"), 1));
        }
    }
    let has =
        |sentence: &str| pages_in(&snapshot(project)).any(|(_, file)| file.contains(sentence));
    let listed = json_of(project, &["log"])["changes"][0].clone();
    // Git then has the last word on a change that was made whole, as on one that was acknowledged.
    let is_whole = listed.is_object() && listed["partial"].is_null();
    if is_whole && ![Next::Nothing, Next::Add, Next::HandEdit].contains(&next) {
        json_of(project, &["history", "--export", "../kept"]);
        let kept = snapshot_of(&project.root().with_file_name("kept"));
        let is_kept = |sentence| has(sentence) || kept.values().any(|text| text.contains(sentence));
        return assert!(SENTENCES.into_iter().all(is_kept), "{when}");
    }
    assert!(SENTENCES.into_iter().all(has), "{when}: text is lost");
    assert_eq!(has(HAND_EDIT), next == Next::HandEdit, "{when}");

    if let Some(change) = listed["change"].as_str() {
        let undone = project.run(&["undo", change]);
        // As for any change, a new page that has been edited is not deleted.
        if is_whole && undone.code == 1 && project.root().join("docs/new.md").exists() {
            return assert!(project.text("docs/new.md").contains(HAND_EDIT), "{when}: {undone:?}");
        }
        assert_eq!(undone.code, 0, "{when}: {undone:?}");
    }
    assert_eq!(has(HAND_EDIT), next == Next::HandEdit, "{when}");
    let mut found = snapshot(project);
    found.retain(|path, file| path != "docs/new.md" || !file.contains(HAND_EDIT));
    // A single staged file is hidden from git, and is cleared away by the next write.
    found.retain(|path, _| !path.starts_with("docs/.wikismith-new"));
    found.values_mut().for_each(|file| *file = file.replace(HAND_EDIT, ""));
    assert_same(&found, &expected, when);
}

#[test]
fn whatever_a_person_does_after_a_kill_at_any_step_nothing_is_lost() {
    use Next::*;
    let jobs: [&[&str]; 6] = [
        REPLACE,
        MERGE,
        &["move", "a", "--to", "new/er/a"],
        &["move", "ops/", "--to", "run/"],
        &["edit", "a", "-s", "part", "-o", "extract", "New"],
        &["edit", "b", "-s", "b", "--old", "word", "term"],
    ];
    let template = project();
    std::thread::scope(|threads| {
        for (seed, job) in (0..).zip(jobs) {
            let (template, mut random) = (&template, fastrand::Rng::with_seed(seed));
            threads.spawn(move || {
                for steps in 0.. {
                    for next in [Nothing, Restore, Stash, Switch, Add, Clean, HandEdit, Clone] {
                        let project = copy_of(template);
                        if !is_killed(&project, job, steps) {
                            return assert!(steps > 3, "{job:?} has only {steps} steps");
                        }
                        let when = format!("{job:?}, killed after {steps} steps, then {next:?}");
                        check(template, &project, next, &mut random, &when);
                    }
                }
            });
        }
    });
}

#[test]
fn a_rollback_that_is_killed_is_finished_by_the_next_call() {
    let template = project();
    let job = ["move", "ops/", "--to", "run/"];
    for steps in 0.. {
        let project =
            killed_when(&template, &job, |project| project.text("README.md").contains("run/"));
        let was_killed = is_killed(&project, &["list"], steps);
        assert_eq!(json_of(&project, &["log"])["changes"], json!([]));
        assert_same(&snapshot(&project), &snapshot(&template), &format!("after {steps} steps"));
        if !was_killed {
            return assert!(steps > 3);
        }
    }
}

#[test]
fn a_read_only_process_writes_nothing_and_says_what_it_found() {
    let project = half_replaced();
    let state = || snapshot_of(&project.home().join(".local"));
    let before = (snapshot(&project), state());
    let mut reader = project.serve_with(&["--read-only"]);
    for (tool, request) in [("search_pages", json!({"query": "okapi"})), ("lint_pages", json!({}))]
    {
        let notice = reader.ok(tool, request)["notice"].take();
        assert!(notice.as_str().unwrap().contains("half done: it is in 2 files"), "{notice}");
    }
    let listed = reader.ok("list_changes", json!({}))["changes"][0].take();
    assert_eq!([&listed["partial"], &listed["pages"]], [&json!(true), &json!(["a", "b"])]);
    assert!(project.run(&["--read-only", "read", "a"]).stderr.contains("was interrupted"));
    assert!((snapshot(&project), state()) == before);

    let notice = json_of(&project, &["read", "a"])["notice"].take();
    assert_eq!(notice, "A change of 3 files was interrupted, and has been rolled back.");
    assert!(reader.ok("list_pages", json!({}))["notice"].is_null());
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn a_page_that_was_edited_by_hand_is_a_partial_change_that_can_be_undone() {
    let project = half_replaced();
    project.put("docs/a.md", project.text("docs/a.md") + HAND_EDIT);
    let mut client = project.serve();
    let listed = client.ok("list_changes", json!({}))["changes"][0].take();
    assert_eq!(
        [&listed["partial"], &listed["pages"], &listed["unsaved_pages"]],
        [&json!(true), &json!(["a"]), &json!(["b", "ops/c"])]
    );
    assert_eq!(project.git("status --porcelain --ignored"), " M docs/a.md\n");
    undo(&mut client, &[listed["change"].clone()]);
    assert_eq!(project.text("docs/a.md"), project.git("show HEAD:docs/a.md") + HAND_EDIT);
}

#[test]
fn the_target_of_a_merge_keeps_the_text_whose_source_a_person_has_deleted() {
    let project =
        killed_when(&project(), MERGE, |project| project.text("docs/b.md").contains("okapi"));
    fs::remove_file(project.root().join("docs/a.md")).unwrap();
    assert_eq!(json_of(&project, &["log"])["changes"][0]["pages"], json!(["b"]));
    assert!(project.text("docs/b.md").contains("okapi"));
}

#[test]
fn cleaning_away_the_ignored_files_too_loses_nothing() {
    let job = ["move", "a", "--to", "z"];
    let project =
        killed_when(&project(), &job, |project| project.root().join("docs/z.md").exists());
    project.git("clean -qfdx");
    assert_eq!(json_of(&project, &["log"])["changes"], json!([]));
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn a_private_page_comes_back_private() {
    let template = project();
    set_mode(&template.root().join("docs/a.md"), 0o600);
    let job = ["move", "a", "--to", "z"];
    let project = killed_when(&template, &job, |project| project.root().join("docs/z.md").exists());
    project.git("clean -qfd");
    json_of(&project, &["list"]);
    assert_same(&snapshot(&project), &snapshot(&template), "after the rollback");
}

#[test]
fn the_local_wikis_journal_counts_only_where_it_was_written() {
    let template = Project::with(&[("a.md", "word\n"), ("b.md", "word\n")]);
    commit_all(&template);
    let project = killed_when(&template, REPLACE, |project| project.read("a.md") == "term\n");
    for words in ["add -Af", "commit -qm half", "clone -q . ../clone"] {
        project.git(words);
    }
    let clone = project.root().with_file_name("clone");
    assert_eq!(run(project.command().current_dir(&clone).arg("lint"), b"").code, 0);
    assert_eq!(project.git("-C ../clone diff --stat"), "");
    json_of(&project, &["list"]);
    assert_eq!([project.read("a.md"), project.read("b.md")], ["word\n", "word\n"]);
}

/// Git puts half a change away, a call rolls back what it finds, and git brings that half back.
#[test]
fn half_a_change_that_comes_back_from_a_stash_or_a_branch_can_be_undone() {
    let template = project();
    let ways: [(&[&str], &str); 2] = [
        (&["stash -q"], "stash pop -q"),
        (&["add -A", "commit -qm half", "switch -q other"], "switch -q main"),
    ];
    for job in [REPLACE, &["move", "a", "--to", "z"]] {
        for (away, back) in ways {
            let project = killed_when(&template, job, |project| {
                project.text("docs/b.md") != template.text("docs/b.md")
            });
            away.iter().for_each(|words| drop(project.git(words)));
            let log = json_of(&project, &["log"]);
            assert!(
                log["changes"] == json!([]) && log["notice"].as_str().unwrap().contains("stash"),
                "{log}"
            );
            project.git(back);
            let listed = json_of(&project, &["log"])["changes"][0].take();
            assert_eq!(listed["partial"], true);
            json_of(&project, &["undo", listed["change"].as_str().unwrap()]);
            assert_same(&snapshot(&project), &snapshot(&template), &format!("{job:?}, {back}"));
        }
    }
}

#[test]
fn a_page_is_not_written_into_a_branch_that_never_had_it() {
    let template = project();
    for words in ["switch -qc bare", "rm -q docs/a.md", "commit -qm bare", "switch -q main"] {
        template.git(words);
    }
    let project = killed_when(&template, &["move", "a", "--to", "z"], |project| {
        project.root().join("docs/z.md").exists()
    });
    project.git("stash -qu");
    project.git("switch -q bare");
    json_of(&project, &["list"]);
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn a_write_through_a_nested_wiki_is_not_rolled_back() {
    let (outer, inner) = (["--folder", "docs"], ["--folder", "docs/ops"]);
    let template = project();
    template.put("docs/ops/d.md", "word\n");
    template.git("add -A");
    for (killed, writer, page) in [(outer, inner, "c"), (inner, outer, "ops/c")] {
        let job = [&killed[..], REPLACE].concat();
        let project =
            killed_when(&template, &job, |project| project.text("docs/ops/c.md").contains("term"));
        project.git("restore .");
        json_of(
            &project,
            &[&writer[..], &["edit", page, "-s", "c", "--old", "word", "term"]].concat(),
        );
        json_of(&project, &[&killed[..], &["list"]].concat());
        assert!(project.text("docs/ops/c.md").contains("term"));
    }
}

#[test]
fn an_ignored_or_private_file_is_hidden_at_every_step_of_a_move() {
    let template = project();
    template.put("docs/ops/.gitignore", "*.env\n");
    template.put("docs/ops/keys.env", "secret");
    set_mode(&template.root().join("docs/ops"), 0o700);
    template.git("add -A");
    for steps in 0.. {
        let project = copy_of(&template);
        if !is_killed(&project, &["move", "ops/", "--to", "run/"], steps) {
            return assert!(steps > 3);
        }
        assert!(
            !project.git("ls-files --others --exclude-standard").contains("keys.env"),
            "{steps}"
        );
        let files = snapshot(&project);
        for path in files.iter().filter(|(_, file)| file.ends_with(" secret")).map(|(path, _)| path)
        {
            assert!(files[path.rsplit_once('/').unwrap().0].starts_with("40700"), "{path}");
        }
        project.git("clean -qfd");
        if json_of(&project, &["log"])["changes"] == json!([]) {
            assert_same(&snapshot(&project), &snapshot(&template), &format!("after {steps} steps"));
        }
    }
}

#[test]
fn a_page_whose_old_place_is_blocked_stays_and_is_listed() {
    let job = ["move", "ops/c", "--to", "z"];
    let template = Project::with_docs(&[("docs/ops/c.md", "text\n")]);
    let blocks: [fn(&Project); 2] =
        [|project| project.put("docs/ops", "a file"), |project| link(project, "docs/ops", ".")];
    for block in blocks {
        let project =
            killed_when(&template, &job, |project| project.root().join("docs/z.md").exists());
        fs::remove_dir(project.root().join("docs/ops")).unwrap();
        block(&project);
        let failure = project.serve().fails("not_found", "get_page", json!({"page_id": "nothing"}));
        assert!(failure["notice"].as_str().unwrap().contains("except in 1 file"), "{failure}");
        assert_eq!(json_of(&project, &["log"])["changes"][0]["pages"], json!(["z"]));
        json_of(&project, &["add", "New", "text"]);
    }
}

#[test]
fn a_rollback_leaves_nothing_of_the_change_in_a_pages_history() {
    let template = project();
    for steps in 0.. {
        let project = copy_of(&template);
        json_of(&project, &["edit", "a", "-s", "rest", "Earlier."]);
        is_killed(&project, &["move", "a", "--to", "z"], steps);
        if project.root().join("docs/z.md").exists()
            && json_of(&project, &["log"])["changes"][1].is_object()
        {
            return assert!(steps > 3);
        }
        // The text that was found, the edit, and the project's one commit.
        assert_eq!(
            json_of(&project, &["history", "a"])["revisions"].as_array().unwrap().len(),
            3,
            "{steps}"
        );
        assert_eq!(json_of(&project, &["list", "--deleted"])["pages"], json!([]), "{steps}");
    }
}

/// Turns the journal into the one that 0.2.0 leaves at this step.
fn as_first_format(project: &Project) {
    let only =
        |folder: std::path::PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let record =
        only(only(project.home().join(".local/state/wikismith/folders")).join("journal-2"));
    let text = fs::read_to_string(&record).unwrap();
    let header: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let folder = project.root().join("docs/.wikismith-change");
    let staged = only(folder.clone());
    fs::rename(staged.join("2"), folder.join("2")).unwrap();
    fs::remove_dir_all(staged).and_then(|()| fs::remove_file(record)).unwrap();
    fs::write(folder.join("plan.json"), json!({"format": 1, "entry": header["entry"]}).to_string())
        .unwrap();
}

#[test]
fn a_journal_of_the_first_format_is_rolled_back_where_it_was_written_and_nowhere_else() {
    for words in ["status", "restore .", "add -A"] {
        let project = half_replaced();
        as_first_format(&project);
        project.git(words);
        if words == "add -A" {
            check_clone(&project, "a clone");
        }
        let before = snapshot(&project);
        assert_eq!(project.run(&["--read-only", "search", "okapi"]).code, 0);
        assert_same(&snapshot(&project), &before, "read-only");
        assert_eq!(strings(&json_of(&project, &["log"])["changes"], "/change"), [""; 0]);
        assert_same(&snapshot(&project), &snapshot(&self::project()), words);
    }
}

#[test]
fn a_journal_that_came_with_a_download_deletes_nothing() {
    let digest = wikismith_wiki::digest("fn main() {}");
    for made in [
        json!({"path": "../main.rs", "version": null}),
        json!({"path": "../main.rs", "version": digest}),
    ] {
        let project = Project::with_docs(&[("main.rs", "fn main() {}"), ("docs/a.md", "text")]);
        let entry = json!({"number": 0, "token": "abc", "date": "2026-01-01T00:00:00Z", "author": "t", "message": "m", "items": [{"from": null, "to": made}]});
        project.put(
            "docs/.wikismith-change/plan.json",
            json!({"format": 1, "entry": entry}).to_string(),
        );
        json_of(&project, &["edit", "a", "-s", "(top)", "other"]);
        json_of(&project, &["list"]);
        assert_eq!(project.text("main.rs"), "fn main() {}");
    }
}
