//! Each view of the review page, on a small wiki and on one with a hundred times its pages and changes.

use std::fs;

use serde_json::json;
use wikismith_testkit::http::Served;
use wikismith_testkit::mcp::Client;
use wikismith_testkit::review::Reviewer;

use crate::jobs::{prose, serve_docs};
use crate::{figure, median, settle, timed};

const SECRET: &str = "a-secret-for-the-benchmark";

struct Wiki {
    views: Vec<String>,
    reviewer: Reviewer,
    _served: Served,
    _root: tempfile::TempDir,
}

/// Every page links to five others, and has been changed once. Three proposals wait.
fn wiki(size: usize) -> Wiki {
    let (root, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
    let id = |n: usize| format!("{}/{n}", n % size.isqrt());
    let mut edits = Vec::new();
    for n in 0..size {
        let links: String =
            (0..5).map(|_| format!("[see](../{}.md) ", id(random.usize(..size)))).collect();
        let (text, file) = (
            format!("# Page {n}\n\n{links}\n\n## Notes\n\n{}", prose(&mut random, 20)),
            root.path().join(format!("docs/{}.md", id(n))),
        );
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, &text).unwrap();
        edits.push(json!({"page_id": id(n), "section_anchor": "notes", "operation": "append", "new_text": "More.", "expected_version": wikismith_wiki::digest(text)}));
    }
    let mut agent = Client::start(&mut serve_docs(root.path()));
    edits.into_iter().for_each(|edit| drop(agent.ok("apply_edit", edit)));
    let mut careful = Client::start(serve_docs(root.path()).arg("--require-approval"));
    let proposals = [1, 2, 3].map(|n| careful.ok("create_page", json!({"title": format!("New {n}"), "content": "Text."}))["proposal"].take());
    drop((agent, careful));
    settle();
    let served = Served::start(serve_docs(root.path()).env("MCP_REVIEW_TOKEN", SECRET));
    let (page, recent) = (id(7), size - 20);
    let mut views = ["changes", "proposals", "pages", "pages?space=3", "search?q=w20+w300"]
        .map(String::from)
        .to_vec();
    views.extend([
        format!("change?id={recent}"),
        format!("undo?change={recent}"),
        "change?id=1".to_owned(),
        format!("proposal?id={}", proposals[0].as_str().unwrap()),
    ]);
    views.extend(["page", "source", "history", "graph"].map(|view| format!("{view}?id={page}")));
    views.push(format!("compare?id={page}&from=1&to=2"));
    Wiki {
        views,
        reviewer: Reviewer::new(served.url.trim_end_matches("/mcp"), SECRET),
        _served: served,
        _root: root,
    }
}

pub fn run() {
    let (small, large) = (wiki(100), wiki(10_000));
    println!("| View | 100, ms | 10,000, ms | Ratio |\n|---|---|---|---|");
    for at in 0..small.views.len() {
        let visit = |wiki: &Wiki| {
            timed(|| {
                wiki.reviewer
                    .get(&wiki.views[at])
                    .send()
                    .unwrap()
                    .error_for_status()
                    .unwrap()
                    .text()
                    .unwrap()
            })
            .0
        };
        let (few, many): (Vec<f64>, Vec<f64>) =
            (0..101).map(|_| (visit(&small), visit(&large))).unzip();
        let (few, many) = (median(few), median(many));
        println!(
            "| `{}` | {} | {} | {} |",
            large.views[at],
            figure(few),
            figure(many),
            figure(many / few)
        );
    }
}
