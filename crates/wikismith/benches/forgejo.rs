//! Searching a wiki of 1,000 pages on a real Gitea, against the ways without Wikismith's mirror.
//!
//! `WIKISMITH_TEST_GITEA=$(scripts/ensure-gitea) cargo bench --bench forgejo`
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wikismith_testkit::gitea::{Gitea, Repo};
use wikismith_testkit::mcp::Client;

const PAGES: usize = 1_000;
const PER_LIST: usize = 50;

fn main() {
    let Some(gitea) = Gitea::shared() else { return };
    // Public, so that plain git needs no credential. That only flatters it.
    let repo = gitea.repo_with(json!({"private": false}));
    repo.create_page("Home", "# Home\n");
    let mut random = fastrand::Rng::with_seed(1);
    let pages = (1..PAGES).map(|number| (format!("Page-{number}.md"), page(number, &mut random)));
    repo.commit_files(&pages.collect::<Vec<_>>());
    let scratch = tempfile::tempdir().unwrap();

    let first =
        median(5, |run| search(&mut serve(&repo, &scratch.path().join(run.to_string())), run));
    let cache = scratch.path().join("0");
    let restarted = median(9, |run| search(&mut serve(&repo, &cache), run));
    let mut client = serve(&repo, &cache);
    let later = median(21, |run| search(&mut client, run));

    let git = |args: &[&str]| {
        assert!(
            Command::new("git").current_dir(scratch.path()).args(args).status().unwrap().success()
        )
    };
    git(&[
        "clone",
        "--quiet",
        "--mirror",
        &format!("{}/{}.wiki.git", gitea.url(), repo.wiki()),
        "clone",
    ]);
    let fetch = median(21, |_| git(&["--git-dir=clone", "fetch", "--quiet"]));
    let rest = median(1, |_| read_all_by_rest(&repo));

    for (what, time) in [
        ("every page by REST, one after another", rest),
        ("first search: start, clone, index, exit", first),
        ("git fetch with nothing new", fetch),
        ("later search, in a new process", restarted),
        ("later search, in a running server", later),
    ] {
        println!("{what:<42}{:>10.1} ms", time.as_secs_f64() * 1e3);
    }
    println!("REST / first search: {:.0}", rest.div_duration_f64(first));
    println!("later search / empty fetch: {:.2}", later.div_duration_f64(fetch));
}

/// About 2 KB in five sections, with a few common words and many rare ones.
fn page(number: usize, random: &mut fastrand::Rng) -> String {
    let mut word = || format!("word{} ", (random.f64().powi(3) * 20_000.0) as u32);
    let sections = (1..=5).map(|part| {
        format!("## Part {part}\n\n{}\n\n", (0..45).map(|_| word()).collect::<String>())
    });
    format!("# Page {number}\n\n{}", sections.collect::<String>())
}

fn serve(repo: &Repo, cache: &Path) -> Client {
    std::fs::create_dir_all(cache).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wikismith"));
    command.current_dir(cache).envs(repo.gitea().env()).env("XDG_CACHE_HOME", cache);
    Client::start(command.args(["serve", "--default-wiki", &repo.wiki()]))
}

fn search(client: &mut Client, run: usize) {
    let found = client.ok("search_pages", json!({"query": format!("word{run} word{}", run + 500)}));
    assert_eq!(
        (found["results"].as_array().unwrap().len(), &found["pages_searched"]),
        (10, &json!(PAGES))
    );
}

fn read_all_by_rest(repo: &Repo) {
    for part in 1..=PAGES / PER_LIST {
        let listed =
            repo.api("GET", &format!("/wiki/pages?page={part}&limit={PER_LIST}"), &Value::Null);
        assert_eq!(listed.as_array().unwrap().len(), PER_LIST);
        for page in listed.as_array().unwrap() {
            assert!(!repo.page_text(page["sub_url"].as_str().unwrap()).is_empty());
        }
    }
}

fn median(runs: usize, mut work: impl FnMut(usize)) -> Duration {
    let timed = |run| {
        let started = Instant::now();
        work(run);
        started.elapsed()
    };
    let mut times: Vec<Duration> = (0..runs).map(timed).collect();
    times.sort_unstable();
    times[runs / 2]
}
