//! Many processes writing to one page.

use std::sync::Barrier;

use serde_json::{Value, json};

use super::{Site, append};

/// Each site's process appends to a section of its own. Returns the failures, after checking that
/// the page holds each acknowledged edit once and no other.
fn race(sites: &[&Site], edits: usize) -> Vec<Value> {
    let page: String =
        (0..sites.len()).map(|writer| format!("## W{writer}\n\nstart\n\n")).collect();
    sites[0].repo.commit_files(&[("Shared.md", page)]);
    let start = Barrier::new(sites.len());
    let write = |writer: usize| {
        let mut client = sites[writer].serve();
        start.wait();
        let lines = (0..edits).map(|edit| format!("edit-{writer}-{edit}."));
        lines
            .map(|line| (append(&mut client, "Shared", &format!("w{writer}"), &line), line))
            .collect::<Vec<_>>()
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let writers: Vec<_> =
            (0..sites.len()).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let text = sites[0].repo.page_text("Shared");
    for (outcome, line) in &outcomes {
        assert_eq!(text.matches(line).count(), usize::from(outcome.is_ok()), "{line} {outcome:?}");
    }
    let failures: Vec<_> = outcomes.into_iter().filter_map(|(outcome, _)| outcome.err()).collect();
    println!(
        "{} of {} edits acknowledged",
        sites.len() * edits - failures.len(),
        sites.len() * edits
    );
    failures
}

fn race_with_own_mirrors(site: &Site, writers: usize, edits: usize) -> Vec<Value> {
    let sites: Vec<Site> = (0..writers).map(|_| site.colleague()).collect();
    race(&sites.iter().collect::<Vec<_>>(), edits)
}

fn check_eight_writers(site: Option<Site>) {
    let Some(site) = site else { return };
    let failures = race_with_own_mirrors(&site, 8, 10);
    assert!(
        failures.len() < 40 && failures.iter().all(|failure| failure["kind"] == "locked"),
        "{failures:?}"
    );
}

#[test]
fn eight_writers_lose_nothing() {
    check_eight_writers(Site::quick());
}

#[test]
#[ignore = "slow: each of several hundred pushes starts the server's hooks"]
fn eight_writers_lose_nothing_with_the_servers_hooks() {
    check_eight_writers(Site::new());
}

fn check_four_writers(site: Option<Site>) {
    let Some(site) = site else { return };
    assert_eq!(race_with_own_mirrors(&site, 4, 4), [Value::Null; 0]);
}

#[test]
fn four_writers_all_get_through() {
    check_four_writers(Site::quick());
}

#[test]
#[ignore = "needs an idle machine: on a busy one the server's hooks can use up an edit's 45 s"]
fn four_writers_all_get_through_with_the_servers_hooks() {
    check_four_writers(Site::new());
}

#[test]
fn writers_that_share_a_mirror_all_get_through() {
    let Some(site) = Site::quick() else { return };
    assert_eq!(race(&[&site; 4], 3), [Value::Null; 0]);
}

#[test]
fn one_of_those_who_start_a_wiki_with_one_title_wins() {
    let Some(site) = Site::blank() else { return };
    let create = |text: &'static str| {
        let site = site.colleague();
        (text, site.serve().call("create_page", json!({"title": "First", "content": text})))
    };
    let outcomes = std::thread::scope(|scope| {
        ["a", "b", "c"]
            .map(|text| scope.spawn(move || create(text)))
            .map(|writer| writer.join().unwrap())
    });
    for (text, outcome) in outcomes {
        assert_eq!(outcome.is_ok(), site.text("First.md") == text, "{outcome:?}");
    }
}
