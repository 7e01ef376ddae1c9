//! nDCG@10 on the test collections in `WIKISMITH_DATA`, through `search_pages`.

use std::path::{Path, PathBuf};
use std::process::Command;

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

/// The scores to reach in inflected languages.
const LANGUAGES: [(&str, f64); 3] = [("xquad-de", 0.940), ("xquad-ru", 0.952), ("xquad-tr", 0.937)];

const MORE_LANGUAGES: [(&str, f64); 4] =
    [("xquad-ar", 0.934), ("xquad-hi", 0.956), ("xquad-el", 0.949), ("xquad-ro", 0.966)];

/// Each docs tree with the folder of its pages, and the least score that it must keep.
const TREES: [(&str, &str, f64); 2] =
    [("rustc-dev-guide", "src", 0.74), ("mkdocs-material", "docs", 0.81)];

fn rows(path: &Path) -> Vec<Value> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

/// The first ten hits but `left_out`, beside the best order that there could be.
fn ndcg(client: &mut Client, query: &Value, relevant: &[&str], left_out: &str) -> f64 {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let found = client.ok("search_pages", json!({"query": query, "limit": 11}));
    let ids =
        found["results"].as_array().unwrap().iter().map(|hit| hit["page_id"].as_str().unwrap());
    let ranked = ids.filter(|id| *id != left_out).take(10).enumerate();
    let gained: f64 =
        ranked.filter(|(_, id)| relevant.contains(id)).map(|(rank, _)| gain(rank)).sum();
    gained / (0..relevant.len().min(10)).map(gain).sum::<f64>()
}

fn mean(scores: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = scores.len();
    scores.sum::<f64>() / count as f64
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
    mean(rows(&set.join("queries.jsonl")).iter().map(|query| {
        let relevant: Vec<&str> =
            query["relevant"].as_object().unwrap().keys().map(String::as_str).collect();
        ndcg(&mut client, &query["text"], &relevant, "")
    }))
}

/// With the queries as they were written, and with a typo in each.
fn score_tree(trees: &Path, name: &str, folder: &str) -> [f64; 2] {
    let (root, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let archive = trees.join(format!("{name}.tar.xz"));
    assert!(
        Command::new("tar").arg("-xf").arg(archive).current_dir(&root).status().unwrap().success()
    );
    let mut command = wikismith(root.path());
    let mut client = Client::start(
        command.env_clear().env("HOME", home.path()).arg("--folder").arg(root.path().join(folder)),
    );
    let queries = rows(&trees.join(format!("{name}.queries.jsonl")));
    ["text", "typo"].map(|key| {
        mean(queries.iter().map(|query| {
            let [relevant, from] = [&query["relevant"][0], &query["from"]]
                .map(|file| file.as_str().unwrap().trim_end_matches(".md"));
            let text = Some(&query[key]).filter(|text| text.is_string()).unwrap_or(&query["text"]);
            ndcg(&mut client, text, &[relevant], from)
        }))
    })
}

pub fn run() {
    let Some(data) = std::env::var_os("WIKISMITH_DATA").map(PathBuf::from) else {
        return println!("Relevance needs WIKISMITH_DATA.");
    };
    println!("| Set | Wikismith | BM25 |\n|---|--:|--:|");
    let mut is_good = true;
    let mut row = |folder: &str, (name, bm25): (&str, f64)| {
        let ours = score(&data.join(folder).join(name));
        println!("| {name} | {ours:.3} | {bm25:.3} |");
        is_good &= ours >= bm25;
        ours
    };
    let ours = mean(SETS.into_iter().map(|set| row("relevance", set)));
    println!("| Mean | {ours:.4} | {:.3} |", mean(SETS.iter().map(|set| set.1)));
    for set in LANGUAGES {
        row("languages", set);
    }
    for set in MORE_LANGUAGES {
        row("more-languages", set);
    }
    println!("\n| Tree | As written | With a typo |\n|---|--:|--:|");
    for (name, folder, least) in TREES {
        let [written, typo] = score_tree(&data.join("trees"), name, folder);
        println!("| {name} | {written:.3} | {typo:.3} |");
        is_good &= written >= least && typo >= written - 0.02;
    }
    assert!(is_good && ours >= 0.805, "the ranking has become worse");
}
