//! The unusual calls that could be slow: on huge pages, huge lists, and right after a start.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use wikismith_testkit::generated::Generator;
use wikismith_testkit::mcp::Client;

use crate::{PROGRAM, baseline, figure, median, serve, settle, timed};

const LARGE_PAGE: usize = 10_000_000;

type Rows = Vec<(&'static str, f64)>;

fn project(pages: impl IntoIterator<Item = (String, String)>) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    let wiki = root.path().join(".rcs/wiki");
    std::fs::create_dir_all(&wiki).unwrap();
    pages.into_iter().for_each(|(file, text)| std::fs::write(wiki.join(file), text).unwrap());
    settle();
    root
}

fn generated(pages: usize) -> (TempDir, Generator) {
    let (root, mut generator) = (project([]), Generator::default());
    generator.write_wiki(&root.path().join(".rcs/wiki"), pages);
    settle();
    (root, generator)
}

/// A server that has built its index.
fn started(program: &str, root: &Path) -> Client {
    let mut client = Client::start(&mut serve(program, root));
    query(&mut client, "time");
    client
}

fn query(client: &mut Client, words: &str) -> f64 {
    timed(|| client.ok("wiki_query", json!({"query": words}))).0
}

fn version(client: &mut Client, page: &str) -> Value {
    client.ok("get_page", json!({"page_id": page, "outline_only": true}))["version"].take()
}

fn while_saving(program: &str) -> Rows {
    let (root, mut generator) = generated(10_000);
    let (mut client, start) = (started(program, root.path()), Instant::now());
    let mut early = Vec::new();
    while start.elapsed() < Duration::from_millis(500) {
        early.push(query(&mut client, &generator.words(5)));
    }
    std::thread::sleep(Duration::from_secs(3));
    let usual = median((0..101).map(|_| query(&mut client, &generator.words(5))));
    let mean = early.iter().sum::<f64>() / early.len() as f64;
    vec![("Mean query in the half second after a first answer ÷ a usual one", mean / usual)]
}

fn absent_phrase(program: &str) -> Rows {
    let (root, mut generator) = generated(100_000);
    drop(started(program, root.path()));
    let mut client = started(program, root.path());
    let usual = median((0..101).map(|_| query(&mut client, &generator.words(5))));
    let phrase = json!({"query": "\"the of and to a in is that it for\""});
    let times = [(); 3].map(|()| {
        timed(|| assert_eq!(client.ok("wiki_query", phrase.clone())["results"], json!([]))).0
    });
    let time = median(times);
    vec![
        ("An absent phrase of common words, 100,000 pages, ms", time),
        ("The same ÷ a usual query", time / usual),
    ]
}

fn move_with_backlinks(program: &str) -> Rows {
    let mut generator = Generator::default();
    let linking = (0..2_000)
        .map(|n| (format!("p{n}.md"), format!("{} [hub](hub.md)\n", generator.words(400))));
    let root = project(linking.chain([("hub.md".into(), "# Hub\n".into())]));
    drop(started(program, root.path()));
    let mut client = started(program, root.path());
    let request = json!({"page_id": "hub", "new_title": "Centre", "expected_version": version(&mut client, "hub")});
    let (time, moved) = timed(|| client.ok("move_page", request));
    assert_eq!(moved["links_repaired_count"], 2_000);
    vec![("A move with 2,000 backlinks, ms", time)]
}

fn large_pages(program: &str) -> Rows {
    let mut generator = Generator::default();
    let mut peak = |start: &str, line: &dyn Fn(String) -> String| {
        let mut text = format!("# Large\n\nneedle\n\n{start}");
        while text.len() < LARGE_PAGE {
            text += &line(generator.words(6));
        }
        let root = project([("large.md".into(), text)]);
        let mut client = Client::start(&mut serve(program, root.path()));
        let expected = version(&mut client, "large");
        let edit = json!({"page_id": "large", "section": "large", "old_text": "needle", "new_text": "pin", "expected_version": expected});
        assert_eq!(client.ok("apply_edit", edit)["changed"], true);
        client.peak_memory() / 1e6
    };
    let table = peak("|a|b|c|d|e|f|\n|-|-|-|-|-|-|\n", &|words| {
        format!("| {} |\n", words.replace(' ', " | "))
    });
    let prose =
        peak("", &|words| format!("{words}.\n{}", if words.len() % 4 == 0 { "\n" } else { "" }));
    vec![("Peak memory to edit a table of 10 MB, MB", table), ("The same for prose, MB", prose)]
}

/// As on macOS and Windows. The server runs in a namespace of its own that allows it no watcher.
fn without_watcher(program: &str) -> Rows {
    let (root, mut generator) = generated(10_000);
    drop(started(program, root.path()));
    let script = r#"echo 0 > /proc/sys/user/max_inotify_instances && exec "$0" serve --root "$1""#;
    let mut command = Command::new("unshare");
    let mut client = Client::start(
        command.args(["--user", "--map-root-user", "sh", "-c", script, program]).arg(root.path()),
    );
    let search = median((0..21).map(|_| query(&mut client, &generator.words(5))));
    let moving = median((0..11).map(|n| {
        let page = format!("page-{n}");
        let request = json!({"page_id": page, "new_title": format!("Moved {n}"), "expected_version": version(&mut client, &page)});
        timed(|| client.ok("move_page", request)).0
    }));
    vec![
        ("A query without a watcher, 10,000 pages, ms", search),
        ("A move without one, ms", moving),
    ]
}

/// Four times the input takes four times as long where the work is linear, and 16 where quadratic.
fn growth(program: &str) -> Rows {
    let ingest = |count: usize| {
        let links: Vec<String> = (0..count).map(|n| format!("\"p{n}.md\"")).collect();
        let body: String = (0..count).map(|n| format!("[[p{n}]]\n\n")).collect();
        let root =
            project([("a.md".into(), format!("---\nlinks: [{}]\n---\n{body}", links.join(", ")))]);
        let mut client = started(program, root.path());
        timed(|| client.ok("wiki_ingest", json!({"title": "a.md", "content": "more"}))).0
    };
    let read = |count: usize| {
        let root =
            project((0..count).map(|n| (format!("p{n}.md"), "# Same\n\n[[Same]]\n".to_owned())));
        let mut client = started(program, root.path());
        median([(); 3].map(|()| timed(|| client.ok("wiki_read", json!({"page": "p0.md"}))).0))
    };
    vec![
        ("`wiki_ingest` with 100,000 `links` ÷ with 25,000", ingest(100_000) / ingest(25_000)),
        ("A read among 4,000 pages of one title ÷ among 1,000", read(4_000) / read(1_000)),
    ]
}

pub fn run() {
    println!("| Work | This build | Baseline |\n|---|--:|--:|");
    for measure in
        [while_saving, move_with_backlinks, large_pages, without_watcher, growth, absent_phrase]
    {
        let (ours, old) = (measure(PROGRAM), baseline().map(|program| measure(&program)));
        for (at, (work, value)) in ours.into_iter().enumerate() {
            let old = old.as_ref().map(|rows| figure(rows[at].1)).unwrap_or_default();
            println!("| {work} | {} | {old} |", figure(value));
        }
    }
    println!();
}
