//! A folder's history: its size, its migration, and getting texts out of it.

use std::fs;

use serde_json::json;

use crate::support::{Project, files_in, source, strings, version};

#[test]
fn a_tiny_edit_to_a_large_page_costs_little() {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |_| (0..80).map(|_| random.alphanumeric()).chain(['\n']).collect::<String>();
    let text = format!("## A\n\n0\n\n## B\n\n{}", (0..1_200).map(line).collect::<String>());
    let project = Project::with(&[("big.md", &text)]);
    let mut client = project.serve();
    let mut now = version(&mut client, "big");
    for n in 1..=100 {
        now = client.ok("apply_edit", json!({"page_id": "big", "section_anchor": "a", "new_text": n.to_string(), "expected_version": now}))["version"].take();
    }
    let bytes: usize = files_in(&project.path(".wikismith/history-2")).values().map(Vec::len).sum();
    assert!(bytes < 2 * text.len(), "{bytes}");
    for n in [1, 2, 57, 101] {
        let old = client
            .ok("get_page", json!({"page_id": "big", "section": "a", "revision": n.to_string()}));
        assert_eq!(old["content"], (n - 1).to_string());
    }
}

fn stored_by_the_first_release() -> Project {
    let project = Project::new();
    for (path, bytes) in files_in(&source("crates/wikismith/tests/fixtures/0.1.0/wiki")) {
        project.write(&path.to_str().unwrap().replace("dot-", "."), bytes);
    }
    project
}

/// Each revision of the fixture's pages, with its text.
fn all_revisions(project: &Project) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for page in ["ops/rollout", "scratch", "認証"] {
        let history = serde_json::from_str::<serde_json::Value>(
            &project.run(&["history", page, "--json"]).stdout,
        )
        .unwrap();
        for revision in strings(&history["revisions"], "/revision") {
            found.push((
                revision.to_owned(),
                project.run(&["read", page, "--revision", revision]).stdout,
            ));
        }
    }
    found
}

#[test]
fn only_a_write_migrates_and_every_revision_id_stays_good() {
    let project = stored_by_the_first_release();
    let (old_files, before) =
        (files_in(&project.path(".wikismith/history")), all_revisions(&project));
    assert_eq!(project.run(&["search", "port"]).code, 0);
    assert_eq!(
        (project.read(".wikismith/format"), files_in(&project.path(".wikismith/history"))),
        ("1\n".to_owned(), old_files.clone())
    );
    assert_eq!(project.run(&["add", "One", "text"]).code, 0);
    assert!(
        project.read(".wikismith/format") == "2\n"
            && files_in(&project.path(".wikismith/history")).is_empty()
    );
    assert_eq!(all_revisions(&project), before);

    // A kill can leave an old file beside its whole copy, or beside a part of that.
    for (at, (name, bytes)) in old_files.iter().enumerate() {
        project.write(&format!(".wikismith/history/{}", name.display()), bytes);
        let copy = fs::File::options()
            .write(true)
            .open(project.path(".wikismith/history-2").join(name))
            .unwrap();
        copy.set_len(copy.metadata().unwrap().len() * at as u64 / 2).unwrap();
    }
    assert_eq!(all_revisions(&project), before);
    assert_eq!(project.run(&["add", "Two", "text"]).code, 0);
    assert_eq!(all_revisions(&project), before);
}

#[test]
fn every_kept_text_can_be_exported() {
    let project = stored_by_the_first_release();
    let target = project.home().join("out");
    assert_eq!(project.run(&["history", "--export", target.to_str().unwrap()]).code, 0);
    let texts: Vec<String> =
        files_in(&target).into_values().map(|bytes| String::from_utf8(bytes).unwrap()).collect();
    assert!(
        ["Port 80.", "443", "Soon gone."]
            .iter()
            .all(|part| texts.iter().any(|text| text.contains(part)))
    );
}

#[test]
fn a_folder_that_was_moved_adopts_its_history() {
    let project = Project::new();
    project.put("old/a.md", "first");
    project.run(&["--folder", "old", "edit", "a", "-s", "(top)", "second"]);
    fs::rename(project.root().join("old"), project.root().join("new")).unwrap();
    project.run(&["--folder", "new", "edit", "a", "-s", "(top)", "third"]);
    assert!(project.run(&["doctor"]).stdout.contains("history --adopt"));
    let adopted = project.run(&["--folder", "new", "history", "--adopt", "old"]);
    assert_eq!(adopted.code, 0, "{adopted:?}");
    assert_eq!(project.run(&["--folder", "new", "undo", "--since", "1h"]).code, 0);
    assert!(
        project.text("new/a.md") == "first" && !project.run(&["doctor"]).stdout.contains("--adopt")
    );
}
