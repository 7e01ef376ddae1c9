//! nDCG@10 on the test collections in `WIKISMITH_DATA`, through `search_pages`.

use std::path::Path;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::wikismith;

/// Each set with its score under bm25s 0.3.17, with a stemmer for the set's own language.
const SETS: [(&str, f64); 7] = [
    ("cranfield", 0.375),
    ("cisi", 0.385),
    ("xquad-en", 0.969),
    ("xquad-es", 0.964),
    ("xquad-vi", 0.962),
    ("cmrc2018-zh", 0.983),
    ("jsquad-ja", 0.946),
];

fn rows(path: &Path) -> Vec<Value> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn score(set: &Path) -> f64 {
    let root = tempfile::tempdir().unwrap();
    let wiki = root.path().join(".rcs/wiki");
    std::fs::create_dir_all(&wiki).unwrap();
    for page in rows(&set.join("corpus.jsonl")) {
        let [id, title, text] = ["id", "title", "text"].map(|key| page[key].as_str().unwrap());
        std::fs::write(
            wiki.join(format!("{id}.md")),
            format!("---\ntitle: {}\n---\n\n# {title}\n\n{text}\n", page["title"]),
        )
        .unwrap();
    }
    let mut client = Client::start(&mut wikismith(root.path()));
    let queries = rows(&set.join("queries.jsonl"));
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let scores = queries.iter().map(|query| {
        let relevant = query["relevant"].as_object().unwrap();
        let found = client.ok("search_pages", json!({"query": query["text"], "limit": 10}));
        let hits = found["results"].as_array().unwrap().iter().enumerate();
        let gained: f64 = hits
            .filter(|(_, hit)| relevant.contains_key(hit["page_id"].as_str().unwrap()))
            .map(|(rank, _)| gain(rank))
            .sum();
        gained / (0..relevant.len().min(10)).map(gain).sum::<f64>()
    });
    scores.sum::<f64>() / queries.len() as f64
}

pub fn run() {
    let Some(data) = std::env::var_os("WIKISMITH_DATA") else {
        return println!("Relevance needs WIKISMITH_DATA.");
    };
    let scores = SETS.map(|(name, _)| score(&Path::new(&data).join("relevance").join(name)));
    println!("| Set | Wikismith | BM25 |\n|---|--:|--:|");
    SETS.iter()
        .zip(scores)
        .for_each(|((name, bm25), ours)| println!("| {name} | {ours:.3} | {bm25:.3} |"));
    let mean = |scores: [f64; 7]| scores.iter().sum::<f64>() / 7.0;
    println!("| Mean | {:.4} | {:.3} |", mean(scores), mean(SETS.map(|set| set.1)));
    assert!(
        mean(scores) >= 0.8
            && SETS.iter().zip(scores).all(|((_, bm25), ours)| ours >= bm25 - 0.015),
        "the ranking has become worse"
    );
}
