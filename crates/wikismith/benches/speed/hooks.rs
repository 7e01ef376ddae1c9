//! The hooks on 10,000 pages, beside reading every page once.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use wikismith_testkit::generated::Generator;
use wikismith_testkit::mcp::Client;

use crate::{figure, median, settle, timed, wikismith};

const RUNS: usize = 21;

/// The time from starting the process to its end, and whether it printed anything.
fn hook(root: &Path, name: &str) -> (f64, bool) {
    let event =
        json!({"session_id": "bench", "cwd": root, "transcript_path": root.join("transcript")})
            .to_string();
    timed(|| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wikismith"));
        let mut child = command
            .args(["hook", name])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
        !child.wait_with_output().unwrap().stdout.is_empty()
    })
}

pub fn run() {
    let scratch = tempfile::tempdir().unwrap();
    let (root, wiki) = (scratch.path(), scratch.path().join(".rcs/wiki"));
    std::fs::write(root.join("transcript"), "").unwrap();
    Generator::default().write_wiki(&wiki, 10_000);
    settle();
    let read_all = || {
        timed(|| {
            std::fs::read_dir(&wiki)
                .unwrap()
                .flatten()
                .filter_map(|file| std::fs::read(file.path()).ok())
                .count()
        })
        .0
    };
    let start = || Some(hook(root, "session-start")).filter(|(_, spoke)| *spoke).unwrap().0;
    let without_index = median([(); RUNS].map(|()| start()));
    Client::start(&mut wikismith(root)).ok("wiki_query", json!({"query": "time"}));
    let pairs = [(); RUNS].map(|()| (read_all(), start()));
    let (reading, with_index) =
        (median(pairs.map(|pair| pair.0)), median(pairs.map(|pair| pair.1)));
    let lock = std::fs::File::create(wiki.join(".wikismith/pages.lock")).unwrap();
    lock.lock().unwrap();
    let end = median([(); RUNS].map(|()| hook(root, "session-end").0));
    println!("| Work | ms | ÷ reading every page |\n|---|--:|--:|");
    for (work, time) in [
        ("Read every page once", reading),
        ("`session-start`, with an index", with_index),
        ("`session-start`, without one", without_index),
        ("`session-end`, while another process holds the lock", end),
    ] {
        println!("| {work} | {} | {:.3} |", figure(time), time / reading);
    }
    println!();
}
