//! An edit leaves the meaning of the other sections alone.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use wikismith_markup::edit::Operation::{Append, Delete, Insert, Move, Replace, ReplaceText};
use wikismith_markup::edit::{EditError, Side, apply};
use wikismith_markup::markdown::{Extension, Markdown};
use wikismith_markup::{Outline, Reach, Syntax};

use crate::edits::check;
use crate::support::Pages;

#[test]
fn definitions_that_other_sections_use_are_kept() {
    let above = "# A\n\n[x][g] y[^1]\n\n";
    let page = format!("{above}# B\n\nb\n\n[g]: url\n[own]: no\n[h]: deep\n\n[^1]: See [h].\n");
    let kept = "[g]: url\n[h]: deep\n[^1]: See [h].\n";
    check(&page, "b", Delete, Ok(&format!("{above}{kept}")));
    check(&page, "b", Replace { text: "new" }, Ok(&format!("{above}# B\n\nnew\n\n{kept}")));
    let removal = ReplaceText { old: "[g]: url\n", new: "" };
    check(&page, "b", removal, Err(EditError::RemovesDefinition("g".into())));
    check(&page, "b", ReplaceText { old: "url", new: "new" }, Ok(&page.replace("url", "new")));
}

#[test]
fn a_definition_is_not_shadowed() {
    let page = "# A\n\na\n\n# B\n\n[x][1]\n\n[1]: one\n\n# C\n\nc\n";
    for section in ["a", "c"] {
        check(
            page,
            section,
            Append { text: "[1]: other" },
            Err(EditError::ShadowsDefinition("1".into())),
        );
    }
}

#[test]
fn a_pair_is_not_parted() {
    for (open, close, name) in
        [("<details>", "</details>", "<details>"), ("%%", "%%", "%%"), (":::note", ":::", ":::")]
    {
        let page = format!("# A\n\n{open}\n\n# B\n\n{close}\n\n# C\n");
        let refusal = Err(EditError::Unbalanced(name.into()));
        check(&page, "b", Replace { text: "x" }, refusal.clone());
        check(&page, "b", Move { side: Side::After, target: "c" }, refusal);
        check(&page, "b", Append { text: "x" }, Ok(&page.replace("# C", "x\n\n# C")));
    }
    for opener in ["```", "<!--", "$$"] {
        check(
            "# A\n\nx\n",
            "a",
            Append { text: opener },
            Err(EditError::Unbalanced(opener.into())),
        );
    }
    check("# A\n\n<div>\n", "a", Append { text: "</div>" }, Ok("# A\n\n<div>\n\n</div>\n"));
}

const BLOCKS: &[&str] = &[
    "Prose.",
    "See [one][1] and [g].",
    "A note.[^a]",
    "Another.[^b]",
    "[1]: https://example.com/one",
    "[1]: https://example.com/other",
    "[g]: guide.md \"Guide\"",
    "[^a]: First, with [g].\n\n    And more.",
    "[^a]: A rival.",
    "[^b]: Second.",
    "$$\nS = w[1] h\n$$",
    "Inline $a[1]$ math.",
    "<details>",
    "</details>",
    "<details>\n\nInside [g].\n\n</details>",
    "- item\n- item",
    "| a |\n|---|\n| [g] |",
    "```\n[1]: code\n```",
    "```",
    "<!--",
];
/// Every label is defined at the start, so that no edit can turn text into a link by defining one.
const DEFINITIONS: &str =
    "[1]: https://example.com/one\n[g]: guide.md \"Guide\"\n\n[^a]: Last.\n\n[^b]: Second.";

fn body() -> impl Strategy<Value = String> {
    prop::collection::vec(select(BLOCKS), 0..3).prop_map(|blocks| blocks.join("\n\n"))
}

/// What a reader sees of each section: how many `<details>` it lies in, its HTML, and the
/// footnotes that it names. The renderer shares no code with the parser that the edits use.
fn rendered(page: &str) -> HashMap<String, String> {
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.extension.footnotes = true;
    options.extension.math_dollars = true;
    options.render.r#unsafe = true;
    let html = comrak::markdown_to_html(page, &options);
    let (text, notes) = html.split_once("<section class=\"footnotes\"").unwrap_or((&html, ""));
    let note = |label: &str| {
        let item = notes.split(&format!("<li id=\"fn-{label}\">")).nth(1).unwrap_or_default();
        item.split("<a href=\"#fnref").next().unwrap_or_default()
    };
    let (mut sections, mut depth) = (HashMap::new(), 0_usize);
    for section in text.split("<h1>") {
        // A footnote's number depends on the other sections, so its text stands in for it.
        let mut pieces = section.split("<sup class=\"footnote-ref\"><a href=\"#fn-");
        let mut seen = format!("{depth} {}", pieces.next().unwrap());
        pieces.for_each(|piece| {
            seen.extend([note(&piece[..1]), piece.split_once("</sup>").unwrap().1])
        });
        sections.extend(section.split_once("</h1>").map(|(name, _)| (name.to_owned(), seen)));
        for tag in section.split('<') {
            depth += usize::from(tag.starts_with("details>"));
            depth = depth.saturating_sub(usize::from(tag.starts_with("/details>")));
        }
    }
    sections
}

#[test]
fn after_an_accepted_edit_every_other_section_renders_the_same() {
    let config = ProptestConfig {
        cases: 3_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let cases = (prop::collection::vec(body(), 3), body(), any::<[Index; 3]>(), 0..5);
    let (accepted, kept) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let outcome =
        TestRunner::new(config).run(&cases, |(bodies, new, [section, other, holder], kind)| {
            let sections = bodies.iter().enumerate().map(|(number, body)| {
                // A page starts out sound. Its `<details>` may span sections, but they pair up.
                let blocks = body.split("\n\n").filter(|block| !["```", "<!--"].contains(block));
                let definitions = (number == holder.index(3)).then_some(DEFINITIONS);
                format!(
                    "# S{number}\n\n{}\n\n",
                    definitions.into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n")
                )
            });
            let text: String = sections.collect();
            let [opened, closed] = ["<details>", "</details>"].map(|tag| text.matches(tag).count());
            let (start, end) = ("<details>\n\n".repeat(closed), "</details>\n\n".repeat(opened));
            let text = format!("{start}{text}# End\n\n{end}");
            let page = Outline::parse(&*text, Syntax::Markdown);
            let [name, other] = [section, other].map(|index| format!("S{}", index.index(3)));
            let inserted = format!("# New\n\n{new}");
            let operation = match kind {
                0 => Replace { text: &new },
                1 => Append { text: &new },
                2 => Insert { side: Side::After, text: &inserted },
                3 => Move { side: Side::After, target: page.find(&other).unwrap() },
                _ => Delete,
            };
            let Ok(edited) = apply(&page, page.find(&name).unwrap(), Reach::Body, operation) else {
                return Ok(());
            };
            accepted.set(accepted.get() + 1);
            kept.set(kept.get() + usize::from(!edited.kept_definitions.is_empty()));
            let after = rendered(edited.page.text());
            for (heading, seen) in rendered(&text).iter().filter(|(heading, _)| **heading != name) {
                prop_assert_eq!(
                    Some(seen),
                    after.get(heading),
                    "{:?} became {:?}",
                    text,
                    edited.page.text()
                );
            }
            Ok(())
        });
    outcome.unwrap();
    println!("{} edits accepted, {} with definitions kept", accepted.get(), kept.get());
    assert!(accepted.get() > 1_000 && kept.get() > 50);
}

#[test]
fn abbreviations_are_definitions_in_python_markdown() {
    let markdown = Markdown { extension: Extension::PythonMarkdown, ..Markdown::GITHUB };
    let pages = Pages(Syntax::MarkdownWith(markdown));
    let (own, html) = ("## A\n\nHTML, `CSS` and CSS3.", "*[HTML]: Hyper Text");
    let page = format!("{own}\n\n## B\n\n{html}\n*[CSS]: Style\n");
    pages.check(&page, "b", Delete, &format!("{own}\n\n{html}\n"));
    pages.check(&page, "b", ReplaceText { old: html, new: "x" }, &page.replace(html, "x"));
    let deliver = |target: &str| pages.deliver(pages.parcel(&page, "a"), target);
    assert_eq!(deliver("# T\n\nt\n"), Ok(format!("# T\n\nt\n\n{own}\n\n{html}\n")));
    assert_eq!(deliver(&format!("# T\n\n{html}\n")), Ok(format!("# T\n\n{html}\n\n{own}\n")));
    assert_eq!(
        deliver("# T\n\n*[HTML]: Other\n"),
        Err(EditError::ShadowsDefinition("*HTML".into()))
    );
}
