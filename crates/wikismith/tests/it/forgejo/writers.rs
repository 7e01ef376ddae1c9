//! Many processes writing to one page.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use wikismith_testkit::gitea::{Fault, Proxy};
use wikismith_testkit::mcp::Client;

use super::site::{HOME, Site, append};

/// How often a writer takes the advice to retry an edit that ran out of time.
const MOST_RETRIES: usize = 10;

/// Returns how often the edit had to be repeated. On a slow machine it can run out of time while
/// others write, and must then have written nothing.
fn append_until_acknowledged(client: &mut Client, section: &str, line: &str) -> usize {
    let is_acknowledged = |_: &usize| match append(client, "Shared", section, line) {
        Ok(_) => true,
        Err(failure) if failure["kind"] == "locked" => false,
        Err(failure) => panic!("{line}: {failure}"),
    };
    (0..=MOST_RETRIES).find(is_acknowledged).expect("the edit gets through")
}

fn race(sites: &[&Site], edits: usize) -> usize {
    let heading = |writer: usize| format!("## W{writer}\n\nstart\n\n");
    sites[0].repo.commit_files(&[("Shared.md", (0..sites.len()).map(heading).collect::<String>())]);
    let text = || sites[0].repo.page_text("Shared");
    race_on_one_page(sites.len(), edits, |writer| sites[writer].serve(), text)
}

/// Each writer's process appends to a section of its own in the page `Shared`, from `W0` on. The
/// page must then hold every edit once, in its place. Returns how many calls had to be repeated.
pub fn race_on_one_page(
    writers: usize,
    edits: usize,
    serve: impl Fn(usize) -> Client + Sync,
    page_text: impl Fn() -> String,
) -> usize {
    let lines = |writer: usize| (0..edits).map(move |edit| format!("edit-{writer}-{edit}."));
    let start = Barrier::new(writers);
    let write = |writer: usize| -> usize {
        let (mut client, section) = (serve(writer), format!("w{writer}"));
        start.wait();
        lines(writer).map(|line| append_until_acknowledged(&mut client, &section, &line)).sum()
    };
    let repeated = std::thread::scope(|scope| {
        let writers: Vec<_> =
            (0..writers).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).sum()
    });
    let text = page_text();
    let found: Vec<&str> = text.lines().filter(|line| line.starts_with("edit-")).collect();
    assert_eq!(found, (0..writers).flat_map(lines).collect::<Vec<_>>());
    println!("{} edits took {repeated} calls more than that", found.len());
    repeated
}

fn race_with_own_mirrors(site: &Site, writers: usize, edits: usize) -> usize {
    let sites: Vec<Site> = (0..writers).map(|_| site.colleague()).collect();
    race(&sites.iter().collect::<Vec<_>>(), edits)
}

fn check_eight_writers(site: Option<Site>) {
    let Some(site) = site else { return };
    race_with_own_mirrors(&site, 8, 10);
}

#[test]
fn an_edit_that_loses_three_races_lands_within_its_call() {
    let Some(site) = Site::quick() else { return };
    let (rival, pushes) = (site.colleague(), AtomicUsize::new(0));
    let proxy = Proxy::start(site.repo.gitea(), move |method, path| {
        if method == "POST" && path.ends_with("/git-receive-pack") {
            let number = pushes.fetch_add(1, Ordering::SeqCst);
            if number < 3 {
                rival.repo.commit_files(&[("Home.md", format!("{HOME}rival {number}\n"))]);
            }
        }
        Fault::None
    });
    append(&mut site.serve_with(&[("FORGEJO_URL", &proxy.url)]), "Home", "one", "ours").unwrap();
    let text = site.text("Home.md");
    assert!(text.matches("ours").count() == 1 && text.ends_with("rival 2\n"), "{text}");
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
    assert_eq!(race_with_own_mirrors(&site, 4, 4), 0);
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
    assert_eq!(race(&[&site; 4], 3), 0);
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
