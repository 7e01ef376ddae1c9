//! Changes of many pages under kills, other writers and editors. `WIKISMITH_KILLS` sets how many.

use std::collections::BTreeSet;
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, files_in, strings};

const PAGES: usize = 20;

fn page(mark: usize) -> String {
    format!("mark{mark}x\n")
}

fn project() -> Project {
    let project = Project::with_docs(&[]);
    (0..PAGES).for_each(|n| project.put(&format!("docs/{}/p{n}.md", n % 3), page(0)));
    project
}

/// The call that gives all pages the next mark.
fn batch(mark: usize) -> Value {
    let edit = |n| json!({"page_id": format!("{}/p{n}", n % 3), "section_anchor": "(top)", "new_text": page(mark + 1), "expected_version": wikismith_wiki::digest(page(mark))});
    json!({"edits": (0..PAGES).map(edit).collect::<Value>()})
}

fn marks(client: &mut Client) -> BTreeSet<String> {
    let found = client.ok("grep_pages", json!({"pattern": "mark"}));
    assert_eq!(found["total_pages"], PAGES);
    strings(&found["matches"], "/text").into_iter().map(str::to_owned).collect()
}

#[test]
fn after_a_kill_a_change_is_whole_or_absent() {
    let kills: usize = std::env::var("WIKISMITH_KILLS").map_or(40, |kills| kills.parse().unwrap());
    let (project, mut random) = (project(), fastrand::Rng::with_seed(13));
    let (mut mark, mut in_flight) = (0, 0);
    for _ in 0..kills {
        let mut client = project.serve();
        // The kill is aimed by how long a change takes on this machine.
        let started = Instant::now();
        client.ok("edit_pages", batch(mark));
        let (pid, delay) =
            (Pid::from_raw(client.pid() as i32).unwrap(), started.elapsed().mul_f32(random.f32()));
        let killer = std::thread::spawn(move || {
            std::thread::sleep(delay);
            kill_process(pid, Signal::KILL).unwrap();
        });
        mark += 1;
        while let Some(reply) = client.try_call("edit_pages", batch(mark)) {
            reply.unwrap();
            mark += 1;
        }
        killer.join().unwrap();
        drop(client);
        in_flight += usize::from(project.root().join("docs/.wikismith-change").exists());
        let mut client = project.serve();
        let found = marks(&mut client);
        mark += usize::from(found.contains(page(mark + 1).trim()));
        assert_eq!(found, BTreeSet::from([page(mark).trim().to_owned()]));
        assert_eq!(files_in(&project.root().join("docs")).len(), PAGES);
        let newest = client.ok("list_changes", json!({"limit": 1}))["changes"][0]["change"].take();
        assert!(
            newest.as_str().unwrap().starts_with(&format!("{mark}-")),
            "{newest} after {mark} changes"
        );
    }
    println!("{in_flight} of {kills} kills left a journal");
}

#[test]
fn a_reader_never_sees_half_a_change() {
    let project = project();
    std::thread::scope(|threads| {
        let writer = threads.spawn(|| {
            let mut client = project.serve();
            (0..40).for_each(|mark| drop(client.ok("edit_pages", batch(mark))));
        });
        let mut reader = project.serve();
        while !writer.is_finished() {
            assert_eq!(marks(&mut reader).len(), 1);
            let titles = reader.ok("lint_pages", json!({}))["stats"]["totalPages"].take();
            assert_eq!(titles, PAGES);
        }
    });
}

/// A journal of format 1, which lay in the wiki.
fn leave_journal(project: &Project, path: &str) {
    let side = |text| json!({"path": path, "page": path.trim_end_matches(".md"), "version": wikismith_wiki::digest(text)});
    let entry = json!({"number": 0, "token": "abc", "date": "2026-01-01T00:00:00Z", "author": "t", "message": "m", "items": [{"from": side("old"), "to": side("new")}]});
    project.put("docs/.wikismith-change/0", "new");
    project
        .put("docs/.wikismith-change/plan.json", json!({"format": 1, "entry": entry}).to_string());
}

/// The change is taken back and made again, or else refused, but the save always stays.
#[test]
fn an_editors_save_in_the_middle_of_a_change_is_kept() {
    let (project, mut overtaken) = (project(), 0);
    let mut client = project.serve();
    for round in 0..20 {
        (0..PAGES).for_each(|n| project.put(&format!("docs/{}/p{n}.md", n % 3), page(0)));
        let (staging, last) = (project.root().join("docs/.wikismith-change"), "docs/1/p19.md");
        let (reply, has_saved) = std::thread::scope(|threads| {
            let writer = threads.spawn(|| client.call("edit_pages", batch(0)));
            while !writer.is_finished() && !staging.exists() {}
            let mut file =
                std::fs::File::options().append(true).open(project.root().join(last)).unwrap();
            std::io::Write::write_all(&mut file, b"saved\n").unwrap();
            let was_in_time = project.text(last).contains("saved");
            (writer.join().unwrap(), was_in_time)
        });
        if let Err(failure) = reply {
            assert!(
                failure["kind"] == "version_conflict" && failure["written"].is_null(),
                "{failure}"
            );
            assert!(has_saved && project.text(last) == page(0) + "saved\n", "round {round}");
            assert_eq!(marks(&mut client).len(), 1);
            overtaken += 1;
        }
    }
    assert!(overtaken > 0);
}

#[test]
fn a_journal_that_came_with_a_clone_writes_nothing() {
    for path in ["a.md", "../../home/x.md", "../.git/x.md"] {
        let project = Project::with_docs(&[]);
        project.put(&format!("docs/{path}"), "old");
        leave_journal(&project, path);
        let before = project.files();
        let notice = project.serve().ok("list_pages", json!({}))["notice"].take();
        assert!(notice.as_str().unwrap().contains("in another copy of this folder"), "{notice}");
        assert!(project.text(&format!("docs/{path}")) == "old" && project.files() == before);
    }
}

#[test]
fn eight_processes_with_overlapping_batches_lose_no_edit() {
    let project = project();
    let pages_of =
        |writer: usize, round: usize| [0, 1, 2].map(|n| (writer * (n + 1) + round + n) % 5);
    std::thread::scope(|threads| {
        for writer in 0..8 {
            let project = &project;
            threads.spawn(move || {
                for round in 0..5 {
                    let edit = |n: usize| json!({"page_id": format!("{}/p{n}", n % 3), "section_anchor": "(top)", "operation": "append", "new_text": format!("w{writer}r{round}x")});
                    let list = json!(pages_of(writer, round).map(edit)).to_string();
                    let output = crate::support::run(project.command().arg("apply"), list.as_bytes());
                    assert_eq!(output.code, 0, "{output:?}");
                }
            });
        }
    });
    for (writer, round, n) in (0..200).map(|at| (at / 25, at / 5 % 5, at % 5)) {
        let found = project
            .text(&format!("docs/{}/p{n}.md", n % 3))
            .matches(&format!("w{writer}r{round}x"))
            .count();
        assert_eq!(found, pages_of(writer, round).iter().filter(|page| **page == n).count());
    }
}
