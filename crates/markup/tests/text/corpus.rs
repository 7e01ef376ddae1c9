//! Checks on the heading corpora, which run when `WIKISMITH_DATA` names the data folder.

use std::io::Write;

use serde_json::{Value, json};
use wikismith_markup::edit::{EditError, Operation, apply};
use wikismith_markup::wikitext::Wikitext;
use wikismith_markup::{Outline, Reach, Syntax};

use crate::properties::{check_replace, check_write_back};

fn cases(file: &str) -> Option<Vec<Value>> {
    let Some(data) = std::env::var_os("WIKISMITH_DATA") else {
        // The test harness hides `eprintln!` when a test passes, but not a direct write.
        let notice = format!("SKIPPED: {file} needs WIKISMITH_DATA\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    let lines =
        std::fs::read_to_string(std::path::Path::new(&data).join("sections").join(file)).unwrap();
    Some(lines.split_terminator('\n').map(|line| serde_json::from_str(line).unwrap()).collect())
}

/// How many cases get another outline than the expected one.
fn misses(cases: &[Value], syntax: Syntax) -> usize {
    let mut misses = 0;
    for case in cases {
        let text = case["text"].as_str().unwrap();
        let expected = case["headings"].as_array().unwrap();
        let surveyed = syntax.survey(text).parsed_headings;
        assert!(surveyed.is_none_or(|found| found == syntax.headings(text)), "{}", case["id"]);
        let found = syntax.headings(text).into_iter().enumerate().map(|(at, heading)| {
            let mut found = json!({"level": heading.level, "text": heading.text, "id": heading.anchor, "nested": heading.nested});
            if expected.get(at).is_some_and(|heading| heading.get("line").is_some()) {
                let before = text[..heading.open.start].replace("\r\n", "\n");
                found["line"] = (before.matches(['\n', '\r']).count() + 1).into();
            }
            found
        });
        let found: Vec<Value> = found.collect();
        if found != *expected {
            misses += 1;
            let first = found.iter().zip(expected).find(|(found, expected)| found != expected);
            println!(
                "{}: {} for {} headings; {}",
                case["id"],
                found.len(),
                expected.len(),
                json!(first)
            );
        }
    }
    println!("{misses} misses in {} cases", cases.len());
    misses
}

#[test]
fn markdown_outlines_equal_those_of_cmark_gfm() {
    let Some(mut cases) = cases("markdown.jsonl") else { return };
    // The corpus knows only YAML front matter, and takes a comment in TOML for a heading.
    cases.retain(|case| {
        !case["text"].as_str().unwrap().trim_start_matches('\u{feff}').starts_with("+++")
    });
    assert!(misses(&cases, Syntax::Markdown) * 200 <= cases.len());
}

#[test]
fn xwiki_outlines_equal_those_of_xwikis_parser() {
    let Some(cases) = cases("xwiki.jsonl") else { return };
    assert_eq!(misses(&cases, Syntax::XWiki), 0);
}

/// Only the wiki can expand templates, so an id that depends on one is not compared.
#[test]
fn wikitext_outlines_equal_those_of_mediawiki() {
    let Some(cases) = cases("wikitext.jsonl") else { return };
    let is_miss = |case: &&Value| {
        let text = case["text"].as_str().unwrap();
        let mut expected = case["headings"].as_array().unwrap().clone();
        expected.retain(|heading| heading["nested"] != true);
        let found = Syntax::Wikitext(Wikitext::COMMON).headings(text);
        let differing = found.iter().zip(&expected).find(|(found, expected)| {
            let line = text[..found.start].matches('\n').count() + 1;
            // MediaWiki shows a no-break space before some punctuation.
            let words = expected["text"].as_str().unwrap().split_whitespace();
            let has_id = expected["id"] == found.anchor && words.eq(found.text.split_whitespace());
            expected["level"] != found.level
                || expected["line"] != line
                || !(has_id || expected["loose"] == true)
        });
        let is_miss = found.len() != expected.len() || differing.is_some();
        if is_miss {
            println!("{}: {} for {}; {differing:?}", case["id"], found.len(), expected.len());
        }
        is_miss
    };
    let misses = cases.iter().filter(is_miss).count();
    println!("{misses} misses in {} cases", cases.len());
    assert!(misses * 200 <= cases.len());
}

#[test]
fn the_first_sections_of_every_page_can_be_edited() {
    for (file, syntax) in [
        ("markdown.jsonl", Syntax::Markdown),
        ("xwiki.jsonl", Syntax::XWiki),
        ("wikitext.jsonl", Syntax::Wikitext(Wikitext::COMMON)),
    ] {
        let Some(cases) = cases(file) else { return };
        let (mut tried, mut refused) = (0, 0);
        for case in &cases {
            let page = Outline::parse(case["text"].as_str().unwrap(), syntax);
            for section in page.ids().take(4) {
                check_write_back(&page, section);
                // Many random pages have a `<div>` or the like that closes in another section.
                let plain = Operation::Replace { text: "Plain new text." };
                if let Err(EditError::Unbalanced(name)) = apply(&page, section, Reach::Body, plain)
                {
                    assert!(
                        page.body(section, Reach::Body).contains(name.trim_matches(['<', '>']))
                    );
                    continue;
                }
                tried += 1;
                refused +=
                    usize::from(!check_replace(&page, section, Reach::Body, "Plain new text."));
            }
        }
        println!("{file}: {refused} of {tried} replacements refused");
        assert!(refused * 150 < tried, "more than 1 in 150 replacements were refused");
    }
}
