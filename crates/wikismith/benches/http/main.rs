//! 64 clients mix reads, searches and edits on a local wiki over loopback: first alone, and then
//! while 64 more wait on an XWiki that takes two seconds to answer.
//!
//! `cargo bench --bench http`, and with `-- tokens` only the cost of checking a token.
//! `WIKISMITH_BASELINE` may name another build, which is measured next.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod tokens;

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wikismith_testkit::http::Served;
use wikismith_testkit::xwiki::XWiki;

const CLIENTS: usize = 64;
const PAGES: usize = 1_000;
/// Each client edits a section of its own, so eight of them contend for a page.
const SECTIONS: usize = 8;

static EDITS: AtomicUsize = AtomicUsize::new(0);

fn main() {
    tokens::run(env!("CARGO_BIN_EXE_wikismith"), new_project().path());
    if std::env::args().any(|word| word == "tokens") {
        return;
    }
    run(env!("CARGO_BIN_EXE_wikismith"));
    if let Ok(program) = std::env::var("WIKISMITH_BASELINE") {
        println!("\nthe baseline:");
        run(&program);
    }
}

fn new_project() -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    let folder = project.path().join(".rcs/wiki");
    std::fs::create_dir_all(&folder).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for page in 0..PAGES {
        let mut words =
            || (0..50).map(|_| format!("w{} ", random.usize(..5_000))).collect::<String>();
        let text: String =
            (0..SECTIONS).map(|section| format!("## S{section}\n\n{}\n\n", words())).collect();
        std::fs::write(folder.join(format!("p{page}.md")), text).unwrap();
    }
    project
}

fn run(program: &str) {
    EDITS.store(0, Ordering::Relaxed);
    let project = new_project();
    let folder = project.path().join(".rcs/wiki");
    let xwiki = XWiki::start();
    xwiki.wiki().save("Main.WebHome", "text");
    let mut command = Command::new(program);
    command.env_clear().env("HOME", project.path()).envs(xwiki.env()).current_dir(project.path());
    let served = Served::start(command.args(["serve", "--default-wiki", "local"]));
    let remote = || served.ok("get_page", json!({"wiki": "xwiki", "page_id": "Main.WebHome"}));
    served.ok("search_pages", json!({"query": "w1"}));
    remote();

    measure("local alone", &served, Duration::from_secs(30));
    xwiki.wiki().latency = Duration::from_secs(2);
    let (time, start) = (Duration::from_secs(15), Instant::now());
    std::thread::scope(|scope| {
        for _ in 0..CLIENTS {
            scope.spawn(|| {
                while start.elapsed() < time {
                    remote();
                }
            });
        }
        measure("beside a slow XWiki", &served, time);
    });

    let pages = (0..CLIENTS / SECTIONS)
        .map(|page| std::fs::read_to_string(folder.join(format!("p{page}.md"))));
    let text: String = pages.map(Result::unwrap).collect();
    let mut found: Vec<usize> =
        text.lines().filter_map(|line| line.strip_prefix("- edit ")?.parse().ok()).collect();
    found.sort_unstable();
    assert_eq!(found, Vec::from_iter(0..EDITS.load(Ordering::Relaxed)));
    println!("no error, and each of {} edits is on its page once", found.len());
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", served.pid())) {
        status
            .lines()
            .filter(|line| line.starts_with("VmHWM"))
            .for_each(|line| println!("peak memory, {line}"));
    }
}

fn measure(name: &str, served: &Served, time: Duration) {
    let start = Instant::now();
    let mut calls: Vec<(Duration, &str)> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS)
            .map(|own| scope.spawn(move || client(served, own, start + time)))
            .collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    println!("{name}: {:.0} requests a second", calls.len() as f64 / start.elapsed().as_secs_f64());
    calls.sort_unstable();
    for tool in ["", "get_page", "search_pages", "apply_edit"] {
        let times: Vec<Duration> =
            calls.iter().filter(|call| call.1.starts_with(tool)).map(|call| call.0).collect();
        let at = |percent: usize| times[times.len() * percent / 100];
        println!("  {tool:12} {:6} calls, median {:.1?}, p99 {:.1?}", times.len(), at(50), at(99));
    }
}

/// Six in ten steps are reads, three are searches, and one reads a section and appends to it.
fn client(served: &Served, own: usize, end: Instant) -> Vec<(Duration, &'static str)> {
    let (mut random, mut calls) = (fastrand::Rng::with_seed(own as u64), Vec::new());
    let mut call = |tool, arguments: Value| {
        let start = Instant::now();
        let reply = served.ok(tool, arguments);
        calls.push((start.elapsed(), tool));
        reply
    };
    let (page, section) = (format!("p{}", own / SECTIONS), format!("s{}", own % SECTIONS));
    while Instant::now() < end {
        match random.usize(..10) {
            0..6 => call(
                "get_page",
                json!({"page_id": format!("p{}", random.usize(..PAGES)), "section": section}),
            ),
            6..9 => call(
                "search_pages",
                json!({"query": format!("w{} w{}", random.usize(..5_000), random.usize(..5_000))}),
            ),
            _ => {
                let read = call("get_page", json!({"page_id": page, "section": section}));
                call(
                    "apply_edit",
                    json!({
                        "page_id": page, "section_anchor": section, "operation": "append",
                        "new_text": format!("- edit {}", EDITS.fetch_add(1, Ordering::Relaxed)),
                        "expected_version": read["section_version"],
                    }),
                )
            }
        };
    }
    calls
}
