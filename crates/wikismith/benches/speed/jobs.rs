//! `grep_pages` against ripgrep, what history costs for a large page, and the undo of many edits.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use wikismith_testkit::mcp::Client;

use crate::{figure, median, settle, timed, wikismith};

const PAGES: usize = 10_000;
const EDITS: usize = 500;

/// Lines of made-up words, which compress about as well as prose.
pub fn prose(random: &mut fastrand::Rng, lines: usize) -> String {
    let mut word = || format!("w{:x}", (random.f64().powi(4) * 50_000.0) as usize);
    (0..lines).map(|_| (0..14).map(|_| word()).collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// A server for the folder `docs` of `root`, with its state and cache beside that.
pub fn serve_docs(root: &Path) -> Command {
    let mut command = wikismith(root);
    command.arg("--folder").arg(root.join("docs"));
    command.env("XDG_STATE_HOME", root.join("state")).env("XDG_CACHE_HOME", root.join("cache"));
    command
}

pub fn ripgrep() -> String {
    std::env::var("WIKISMITH_TEST_RIPGREP").unwrap_or_else(|_| "rg".to_owned())
}

pub fn run() {
    grep();
    history();
    undo();
}

fn grep() {
    let (root, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    for n in 0..PAGES {
        let folder = root.path().join(format!("docs/{}", n % 100));
        fs::create_dir_all(&folder).unwrap();
        fs::write(
            folder.join(format!("{n}.md")),
            format!("# Page {n}\n\n{}", prose(&mut random, 40)),
        )
        .unwrap();
    }
    settle();
    let mut client = Client::start(&mut serve_docs(root.path()));
    println!("| Pattern | Lines | grep_pages, ms | ripgrep, ms | Ratio |\n|---|---|---|---|---|");
    for pattern in ["w9c40", "w1f ", r"wa\w+ wb\w+"] {
        let (mut ours, mut theirs, mut lines) = (Vec::new(), Vec::new(), json!(0));
        for _ in 0..15 {
            let (time, mut found) =
                timed(|| client.ok("grep_pages", json!({"pattern": pattern, "regex": true})));
            ours.push(time);
            lines = found["total_matches"].take();
            let mut command = Command::new(ripgrep());
            command.args(["--count", pattern]).arg(root.path().join("docs")).stdin(Stdio::null());
            let hint = "install ripgrep, or name it in WIKISMITH_TEST_RIPGREP";
            theirs.push(timed(|| command.output().expect(hint)).0);
        }
        let (ours, theirs) = (median(ours), median(theirs));
        println!(
            "| `{pattern}` | {lines} | {} | {} | {} |",
            figure(ours),
            figure(theirs),
            figure(ours / theirs)
        );
    }
}

fn history() {
    let (root, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let text: String =
        (0..EDITS).map(|n| format!("## S{n}\n\n{}\n", prose(&mut random, 30))).collect();
    fs::create_dir(root.path().join("docs")).unwrap();
    fs::write(root.path().join("docs/big.md"), &text).unwrap();
    let mut client = Client::start(&mut serve_docs(root.path()));
    let mut version = json!(wikismith_wiki::digest(&text));
    for n in 0..EDITS {
        let edit = json!({"page_id": "big", "section_anchor": format!("s{}", random.usize(..EDITS)), "operation": "append", "new_text": format!("Edit {n}."), "expected_version": version});
        version = client.ok("apply_edit", edit)["version"].take();
    }
    let state = fs::read_dir(root.path().join("state/wikismith/folders"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let bytes: u64 = fs::read_dir(state.join("history-2"))
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum();
    let mut read = |revision: Option<usize>| {
        let request = json!({"page_id": "big", "section": "s1", "revision": revision.map(|number| number.to_string())});
        median((0..5).map(|_| timed(|| client.ok("get_page", request.clone())).0))
    };
    let (page, slowest) =
        (read(None), (1..=EDITS).step_by(10).map(|n| read(Some(n))).fold(0.0, f64::max));
    println!(
        "\n{EDITS} edits to a page of {} MB take {} MB. The slowest revision reads in {} times the page's {} ms.",
        figure(text.len() as f64 / 1e6),
        figure(bytes as f64 / 1e6),
        figure(slowest / page),
        figure(page)
    );
}

/// The time to undo this many edits of one page at once. Each adds a line. After every
/// `hand_edit_every` of them a person changes another, which has to stay.
fn undo_time(edits: usize, hand_edit_every: usize) -> f64 {
    let root = tempfile::tempdir().unwrap();
    let (file, start) =
        (root.path().join("docs/page.md"), "# Page\n\nBy hand: 0\n\n## Log\n\nStart.\n");
    fs::create_dir(root.path().join("docs")).unwrap();
    fs::write(&file, start).unwrap();
    let (mut client, mut by_hand) = (Client::start(&mut serve_docs(root.path())), 0);
    let mark = |count: usize| format!("By hand: {count}\n");
    for n in 1..=edits {
        let version = wikismith_wiki::digest(fs::read(&file).unwrap());
        let edit = json!({"page_id": "page", "section_anchor": "log", "operation": "append", "new_text": format!("Edit {n}."), "expected_version": version});
        client.ok("apply_edit", edit);
        if n % hand_edit_every == 0 {
            fs::write(&file, fs::read_to_string(&file).unwrap().replace(&mark(by_hand), &mark(n)))
                .unwrap();
            by_hand = n;
        }
    }
    settle();
    let mut undo = Command::new(crate::PROGRAM);
    undo.args(["--folder", "docs", "undo", "--since", "1h"]).current_dir(root.path());
    undo.env("XDG_STATE_HOME", root.path().join("state"))
        .env("XDG_CACHE_HOME", root.path().join("cache"));
    let (time, output) = timed(|| undo.output().unwrap());
    assert!(output.status.success(), "{output:?}");
    assert_eq!(fs::read_to_string(&file).unwrap(), start.replace(&mark(0), &mark(by_hand)));
    time
}

fn undo() {
    println!("\n| Undo at once | 200 edits, ms | 2,000 edits, ms | Ratio |\n|---|--:|--:|--:|");
    for (name, hand_edit_every) in
        [("In a row", usize::MAX), ("With a hand edit after every 100", 100)]
    {
        let runs: Vec<_> =
            (0..5).map(|_| [200, 2_000].map(|edits| undo_time(edits, hand_edit_every))).collect();
        let [few, many] = [0, 1].map(|at| median(runs.iter().map(|run| run[at])));
        println!("| {name} | {} |", [few, many, many / few].map(figure).join(" | "));
    }
}
