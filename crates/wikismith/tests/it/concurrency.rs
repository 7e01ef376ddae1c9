//! Several processes on one wiki.

use std::sync::Barrier;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::Project;

/// Runs `work` in so many processes, which all start it at the same moment.
pub fn race<T: Send>(
    project: &Project,
    processes: usize,
    work: impl Fn(usize, &mut Client) -> T + Sync,
) -> Vec<T> {
    let (start, work) = (&Barrier::new(processes), &work);
    std::thread::scope(|threads| {
        let run = |n| {
            let mut client = project.serve();
            threads.spawn(move || {
                start.wait();
                work(n, &mut client)
            })
        };
        (0..processes)
            .map(run)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn eight_processes_ingest_into_one_new_page_and_lose_nothing() {
    let project = Project::new();
    race(&project, 8, |n, client| {
        for round in 0..5 {
            client.ok("wiki_ingest", json!({"title": "Shared", "content": format!("mark-{n}-{round}"), "tags": [format!("t{n}")]}));
        }
    });
    let text = project.read("shared.md");
    assert!((0..40).all(|at| text.matches(&format!("mark-{}-{}", at / 5, at % 5)).count() == 1));
    assert!((0..8).all(|n| text.contains(&format!("\"t{n}\""))));
    assert_eq!(project.read("log.md").matches("] ingest\n").count(), 40);
}

#[test]
fn of_eight_that_add_one_title_one_wins() {
    let project = Project::new();
    let results = race(&project, 8, |n, client| {
        client.call("wiki_add", json!({"title": "Same", "content": format!("by {n}")}))
    });
    let winner = results.iter().position(Result::is_ok).unwrap();
    assert_eq!(
        results
            .iter()
            .filter(|result| result
                .as_ref()
                .is_err_and(|failure| failure["kind"] == "already_exists"))
            .count(),
        7
    );
    assert!(
        project.read("same.md").ends_with(&format!("by {winner}\n"))
            && project.read("index.md").contains("> 1 pages")
    );
}

#[test]
fn eight_processes_edit_their_own_sections_without_a_conflict() {
    let page = |rounds: usize| {
        (0..8)
            .map(|n| format!("# S{n}\n\n- start\n{}\n", "- mark\n".repeat(rounds)))
            .collect::<String>()
    };
    let project = Project::with(&[("page.md", &page(0))]);
    race(&project, 8, |n, client| {
        let section = format!("s{n}");
        let mut last = client.ok("get_page", json!({"page_id": "page", "section": section}));
        for _ in 0..10 {
            let append = json!({"page_id": "page", "section": section, "operation": "append", "new_text": "- mark", "expected_version": last["section_version"]});
            last = client.ok("apply_edit", append);
        }
    });
    assert_eq!(project.read("page.md"), page(10));
}

#[test]
fn of_two_on_one_section_the_loser_gets_the_current_text() {
    let project = Project::with(&[("page.md", "# A\nold\n")]);
    let version = project.serve().ok("get_page", json!({"page_id": "page", "section": "a"}))["section_version"].take();
    let edit = |n: usize| json!({"page_id": "page", "section": "a", "new_text": format!("by {n}"), "expected_version": version});
    let results: Vec<Result<Value, Value>> =
        race(&project, 2, |n, client| client.call("apply_edit", edit(n)));
    let winner = results.iter().position(Result::is_ok).unwrap();
    assert_eq!(results[1 - winner].as_ref().unwrap_err()["current_text"], format!("by {winner}"));
    assert_eq!(project.read("page.md"), format!("# A\nby {winner}\n"));
}
