//! How the cost of a call grows with the wiki, a page's past and the log.

use serde_json::json;
use wikismith_testkit::generated::Generator;
use wikismith_testkit::mcp::Client;

use crate::{figure, median, settle, timed, wikismith};

const CALLS: usize = 101;
const ROWS: [&str; 8] = [
    "Read a section, ms",
    "Edit a section, ms",
    "Add a page, ms",
    "Query, ms",
    "Lint, ms",
    "First answer, index on disk, ms",
    "First answer, first time ever, ms",
    "Peak memory, with the lint, MB",
];

/// The times of a read and of the edit that follows it.
fn read_and_edit(client: &mut Client, page: usize, text: &str) -> (f64, f64) {
    let page = format!("page-{page}");
    let (read, found) =
        timed(|| client.ok("wiki_read", json!({"page": page, "section": "part-1"})));
    let edit = json!({"page_id": page, "section": "part-1", "new_text": text, "expected_version": found["section_version"]});
    let (edit, reply) = timed(|| client.ok("apply_edit", edit));
    assert_eq!(reply["changed"], true);
    (read, edit)
}

fn measure(pages: usize) -> [f64; 8] {
    let (root, mut generator) = (tempfile::tempdir().unwrap(), Generator::default());
    generator.write_wiki(&root.path().join(".rcs/wiki"), pages);
    let mut first_answer = || {
        settle();
        timed(|| {
            let mut client = Client::start(&mut wikismith(root.path()));
            assert_eq!(
                client.ok("wiki_query", json!({"query": generator.words(5)}))["pages_searched"],
                pages
            );
            client
        })
    };
    let first_ever = first_answer().0;
    let (first, mut client) = first_answer();
    let query = median(
        (0..CALLS)
            .map(|_| json!({"query": generator.words(5)}))
            .map(|words| timed(|| client.ok("wiki_query", words)).0),
    );
    let lint = timed(|| client.ok("wiki_lint", json!({}))).0;
    let edits: Vec<(f64, f64)> = (0..CALLS)
        .map(|n| read_and_edit(&mut client, n * pages / CALLS, &generator.words(100)))
        .collect();
    let adds = (0..CALLS).map(|n| json!({"title": format!("{} new {n}", generator.words(3)), "content": generator.content(pages)}));
    let add = median(adds.map(|page| timed(|| client.ok("wiki_add", page)).0));
    let (read, edit) =
        (median(edits.iter().map(|times| times.0)), median(edits.iter().map(|times| times.1)));
    [read, edit, add, query, lint, first, first_ever, client.peak_memory() / 1e6]
}

/// A page with a long past beside one with none, in turns, so that both meet the same disk.
fn long_past() {
    let mut generator = Generator::default();
    let roots = [0, 1].map(|_| tempfile::tempdir().unwrap());
    roots.iter().for_each(|root| generator.write_wiki(&root.path().join(".rcs/wiki"), 10));
    std::fs::write(
        roots[1].path().join(".rcs/wiki/log.md"),
        "## An old entry\n\n".repeat(6_000_000),
    )
    .unwrap();
    let mut clients = roots.each_ref().map(|root| Client::start(&mut wikismith(root.path())));
    for _ in 0..10_000 {
        read_and_edit(&mut clients[1], 0, &generator.words(100));
    }
    settle();
    let times: Vec<_> = (0..CALLS)
        .map(|_| clients.each_mut().map(|client| read_and_edit(client, 0, &generator.words(100)).1))
        .collect();
    let [new, old] = [0, 1].map(|at| median(times.iter().map(|pair| pair[at])));
    println!(
        "An edit takes {} ms, and {} ms after 10,000 revisions with a 100 MB log.md: {}×\n",
        figure(new),
        figure(old),
        figure(old / new)
    );
}

pub fn run() {
    let [small, medium, large] = [1_000, 10_000, 100_000].map(measure);
    println!("| Work | 1,000 pages | 10,000 | 100,000 | 100,000 ÷ 1,000 |\n|---|--:|--:|--:|--:|");
    for (at, row) in ROWS.iter().enumerate() {
        println!(
            "| {row} | {} |",
            [small[at], medium[at], large[at], large[at] / small[at]].map(figure).join(" | ")
        );
    }
    println!();
    long_past();
}
