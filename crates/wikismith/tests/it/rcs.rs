//! A wiki passes between RCS and Wikismith in both directions.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, files_in, source, strings};

const LONG: &str = "a-very-long-title-that-goes-on-past-the-limit-of-sixty-four-cha-.md";
const C_SHARP: &str = "c-951a4d.md";

/// With each time, such as `2026-01-31T09:05:00.123Z`, written as `TS`.
fn timeless(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some(at) = (0..text.len()).find(|&at| {
        text.get(at..at + 24)
            .is_some_and(|time| time.ends_with('Z') && time.parse::<jiff::Timestamp>().is_ok())
    }) {
        text.replace_range(at..at + 24, "TS");
    }
    text
}

fn pages(folder: &std::path::Path) -> BTreeMap<String, String> {
    let text = |(path, bytes): (std::path::PathBuf, _)| {
        (path.display().to_string(), timeless(&String::from_utf8(bytes).unwrap()))
    };
    files_in(folder).into_iter().map(text).collect()
}

/// The front matter by RCS's line rules, written here apart from the product's reader.
fn read_as_rcs(page: &str) -> Value {
    let page = page.replace("\r\n", "\n");
    let block = page.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap().0;
    let text = |value: &str| {
        serde_json::from_str::<String>(value.trim()).unwrap_or_else(|_| value.trim().to_owned())
    };
    let fields = block.lines().map(|line| line.split_once(':').unwrap()).map(|(key, value)| {
        let items = value.trim().strip_prefix('[').and_then(|items| items.strip_suffix(']'));
        let list = items.map(|items| {
            items.split(',').map(text).filter(|item| !item.is_empty()).collect::<Value>()
        });
        (
            key.to_owned(),
            list.unwrap_or_else(|| {
                value.trim().parse::<u32>().map_or_else(|_| text(value).into(), Value::from)
            }),
        )
    });
    Value::Object(fields.collect())
}

#[test]
fn the_sample_opens_whole_and_reading_changes_nothing() {
    let project = Project::new();
    let sample = files_in(&source("crates/wikismith/tests/fixtures/rcs-wiki-sample"));
    sample.iter().for_each(|(path, bytes)| project.write(path.to_str().unwrap(), bytes));
    let mut client = project.serve();
    let listed = client.ok("wiki_list", json!({}));
    assert_eq!(strings(&listed["pages"], "").len(), 16);
    for file in strings(&listed["pages"], "") {
        let (page, text) = (client.ok("wiki_read", json!({"page": file})), project.read(file));
        assert_eq!(page["content"], text.split_once("\n---\n").unwrap().1);
        assert!(file == "comma-tags.md" || page["frontmatter"] == read_as_rcs(&text), "{page}");
        let found = client.ok(
            "wiki_query",
            json!({"query": page["frontmatter"]["title"], "tags": page["frontmatter"]["tags"]}),
        );
        assert_eq!(found["results"][0]["page"]["filename"], file);
    }
    assert_eq!(client.ok("wiki_lint", json!({}))["stats"]["brokenFrontMatterCount"], 0);
    drop(client);
    assert_eq!(files_in(&project.path("")), sample);
}

#[test]
fn rcs_reads_the_pages_that_we_write() {
    let project = Project::new();
    let mut client = project.serve();
    let (title, tags) = ("A: \"b\" \\n #c\n---", json!(["x: y", "[z]", "\"q\""]));
    client.ok("wiki_add", json!({"title": title, "content": "[[Other]]", "tags": tags}));
    client.ok(
        "wiki_ingest",
        json!({"title": title, "content": "more", "sources": ["C:\\new"], "confidence": "high"}),
    );
    client.ok("create_page", json!({"title": "Other", "content": "text"}));
    for file in ["a-b-n-c.md", "other.md"] {
        assert_eq!(
            read_as_rcs(&project.read(file)),
            client.ok("wiki_read", json!({"page": file}))["frontmatter"]
        );
    }
    let written = read_as_rcs(&project.read("a-b-n-c.md"));
    assert_eq!((&written["title"], &written["tags"]), (&json!(title), &tags));
}

#[test]
fn the_transcript_replays_with_only_the_listed_differences() {
    let project = Project::new();
    let mut client = project.serve();
    let transcript =
        std::fs::read_to_string(source("crates/wikismith/tests/fixtures/rcs-transcript.jsonl"))
            .unwrap();
    for (number, line) in (1..).zip(transcript.lines()) {
        let call: Value = serde_json::from_str(line).unwrap();
        let (tool, arguments) = (call["tool"].as_str().unwrap(), call["arguments"].clone());
        if number > 40 {
            assert_eq!(
                client
                    .request("tools/call", json!({"name": tool, "arguments": arguments}))
                    .unwrap_err()["code"],
                -32602
            );
            continue;
        }
        let theirs: Value =
            serde_json::from_str(&timeless(call["result"]["content"][0]["text"].as_str().unwrap()))
                .unwrap();
        let result = client.call(tool, arguments);
        assert_eq!(
            result.is_err(),
            call["result"]["isError"] == true && number != 27,
            "call {number}"
        );
        compare(
            number,
            &serde_json::from_str(&timeless(&result.unwrap_or_else(|failure| failure).to_string()))
                .unwrap(),
            theirs,
        );
    }
    drop(client);

    let (mut ours, mut theirs) = (
        pages(&project.path("")),
        pages(&source("crates/wikismith/tests/fixtures/rcs-wiki-sample")),
    );
    // The sample's last page came from a hook, after the transcript.
    theirs.retain(|file, _| !file.starts_with("session-log"));
    assert!(ours.remove(C_SHARP).unwrap().ends_with("# C#\n\nNullable reference types are on.\n"));
    let mut differs = |file: &str, change: &dyn Fn(&str) -> String| {
        let changed = change(&theirs[file]);
        assert_ne!(theirs.insert(file.to_owned(), changed).as_ref(), theirs.get(file));
    };
    differs("two-line-title.md", &|text| text.replace("\r\n", "\n"));
    differs("c.md", &|text| {
        text.replace(", \"csharp\"", "").split("\n---\n\n## Update").next().unwrap().to_owned()
    });
    differs(LONG, &|text| {
        text.replace(
            "-alias.md\", \"auth-architecture-sessions.md\", \"token-refresh-md",
            ".md\", \"token-refresh",
        )
    });
    differs("log.md", &|text| {
        let is_write = |entry: &&str| {
            ["] query", "] lint", "] session", "Refreshed"].iter().all(|read| !entry.contains(read))
        };
        let writes: String = text.split_inclusive("\n\n").filter(is_write).collect();
        let c_sharp = format!("{C_SHARP}\n- **Summary:** Created new page \"C#\"");
        writes
            .replace("c.md\n- **Summary:** Updated \"C#\" with new content", &c_sharp)
            .replace("line\ntitle", "line title")
    });
    let index = ours.remove("index.md").unwrap();
    let links = |index: &str| {
        index
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let but = |file: &'static str| move |link: &String| !link.starts_with(file);
    assert!(
        links(&index).into_iter().filter(but(C_SHARP)).eq(links(
            &theirs.remove("index.md").unwrap()
        )
        .into_iter()
        .filter(but("session-log")))
    );
    assert!(index.contains("\n- [Two line title](two-line-title.md) — title\n"), "{index}");
    assert!(ours.keys().eq(theirs.keys()));
    ours.iter().for_each(|(file, text)| assert_eq!(text, &theirs[file], "{file}"));
}

fn compare(number: usize, ours: &Value, mut theirs: Value) {
    let hits = || strings(&ours["results"], "/page/filename");
    match number {
        17 => theirs = json!({"created": [C_SHARP], "updated": [], "totalAffected": 1}),
        // A quoted comma is text to YAML.
        26 => {
            theirs["frontmatter"]["tags"] = json!(["red, green", "blue"]);
            theirs["frontmatter"]["sources"] = json!(["Doe, J. (2020)"]);
        }
        27 => theirs = json!({"filename": "auth-architecture.md"}),
        28 | 37 => theirs = json!({"kind": "not_found"}),
        38 => {
            theirs = json!({"kind": "invalid_argument", "error": "Cannot write to reserved wiki file: log.md"})
        }
        // The second place goes by BM25.
        29 => return assert_eq!(hits(), ["token-refresh.md", "auth-architecture.md"]),
        30..=33 | 35 => {
            let (mut found, mut expected) = (hits(), strings(&theirs, "/page/filename"));
            assert!(number == 31 || found.first() == expected.first(), "call {number}");
            found.sort_unstable();
            expected.sort_unstable();
            assert!(
                found == expected && !ours.to_string().contains("\"content\""),
                "call {number}: {ours}"
            );
            return;
        }
        34 => return assert_eq!(hits(), ["café-déjà-vu-naïve-résumé.md"]),
        39 => {
            let issues = theirs["issues"].as_array_mut().unwrap();
            issues.retain(|issue| issue["page"] != LONG || issue["type"] != "broken-ref");
            issues.insert(2, json!({"page": C_SHARP, "severity": "info", "type": "orphan", "message": "No other pages link to \"C#\""}));
            issues.sort_by_key(|issue| {
                ["error", "warning", "info"]
                    .iter()
                    .position(|severity| issue["severity"] == *severity)
            });
            // Ours also have a link's place, and know anchors.
            let found = ours["issues"].as_array().unwrap().iter();
            let (anchors, others): (Vec<_>, Vec<_>) =
                found.partition(|issue| issue["type"] == "broken-anchor");
            assert_eq!(
                (anchors.len(), &anchors[0]["target"]),
                (1, &json!("Auth Architecture#Sessions"))
            );
            let shared = |issue: &Value| {
                ["page", "severity", "type", "message"].map(|key| issue[key].clone())
            };
            assert!(others.into_iter().map(shared).eq(issues.iter().map(shared)), "{ours}");
            for (key, count) in [
                ("totalPages", 16),
                ("orphanCount", 9),
                ("brokenRefCount", 1),
                ("errorCount", 1),
                ("unreadableCount", 0),
                ("brokenFrontMatterCount", 0),
            ] {
                theirs["stats"][key] = count.into();
            }
            let mut stats = theirs["stats"].as_object().unwrap().iter();
            return assert!(stats.all(|(key, count)| ours["stats"][key] == *count), "{ours}");
        }
        40 => {
            theirs["pages"].as_array_mut().unwrap().insert(2, C_SHARP.into());
            assert!(ours["index"].as_str().unwrap().contains(
                "(auth-architecture.md) — Sessions use signed tokens that last 15 minutes.\n"
            ));
            theirs.as_object_mut().unwrap().remove("index");
        }
        _ => {}
    }
    for (key, value) in theirs.as_object().unwrap() {
        assert_eq!(&ours[key], value, "call {number}: {key}");
    }
}

#[test]
fn a_hand_written_index_is_left_alone_until_refresh() {
    let own = "# Wiki Index\n\n> Start here\n\n- [A](a.md)\n";
    let project = Project::with(&[("index.md", own), ("a.md", "text")]);
    let notices = ["one", "two"].map(|text| {
        project.run(&["edit", "a", "-s", "(top)", text]).stderr.contains("written by hand")
    });
    assert_eq!((notices, &*project.read("index.md")), ([true, false], own));
    assert!(project.run(&["lint"]).stdout.contains("info hand-written-index"));
    project.run(&["refresh"]);
    assert!(project.read("index.md").contains("> 1 pages"));
    assert!(
        fs::read_dir(project.path(".wikismith"))
            .unwrap()
            .any(|file| fs::read_to_string(file.unwrap().path()).is_ok_and(|text| text == own))
    );
}

#[test]
fn the_index_changes_only_with_a_pages_line_and_merges_without_a_conflict() {
    let project = Project::with(&[("a.md", "A.\n\n## S\n\nx"), ("b.md", "B.\n\n## S\n\nx")]);
    project.git("init -qb one");
    assert!(project.run(&["setup", "--client", "cursor"]).stdout.contains("--merge-attributes"));
    project.run(&["setup", "--client", "cursor", "--merge-attributes"]);
    let mut client = project.serve();
    client.ok("wiki_add", json!({"title": "C", "content": "C."}));
    let index = project.read("index.md");
    assert!(index.contains("(c.md)"));
    drop(client);
    for words in ["add .", "commit -qm start", "branch two"] {
        project.git(words);
    }
    for (branch, page) in [("one", "a"), ("two", "b")] {
        project.git(&format!("checkout -q {branch}"));
        project.run(&["edit", page, "-s", "s", "y"]);
        assert_eq!(project.read("index.md"), index);
        project.run(&["add", &format!("New {page}"), "text"]);
        for words in ["add .", "commit -qm more"] {
            project.git(words);
        }
    }
    project.git("merge -q one -m both");
    assert_eq!(project.run(&["add", "Last", "text"]).stderr, "");
    assert_eq!(project.read("index.md").matches("> 6 pages").count(), 1);
}
