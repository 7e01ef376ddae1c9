//! What a replacement must leave alone.

use proptest::prelude::*;
use wikismith_markup::Syntax;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::wikitext::Wikitext;

const SITE: Syntax = Syntax::MarkdownWith(Markdown::GITHUB);

/// In `page`, each `keep` in any letter case must be protected, and no `swap`.
#[track_caller]
fn check(syntax: Syntax, page: &str) {
    let (spans, lower) = (syntax.protected(page), page.to_ascii_lowercase());
    for (word, expected) in [("keep", true), ("swap", false)] {
        for (at, _) in lower.match_indices(word) {
            let is_protected = spans.iter().any(|(span, _)| span.contains(&at));
            assert_eq!(is_protected, expected, "{}", page[at..].lines().next().unwrap());
        }
    }
}

#[test]
fn only_the_yaml_values_that_people_read_are_open() {
    let page = "---
title: 'swap''s: swap' # a comment
sidebar_label: swap
tags: [swap, \"swap\"]
aliases: [/old/keep/,
  keep]
redirect_from:
- Keep
keywords:
  - swap
layout: Keep
heroImage: Keep it
og:image: Keep
description: >
  swap: layout
  swap
cover:
  big: Keep
  alt: swap
menu: {main: {name: Swap, identifier: Keep, keep: 1}}
steps:
  - url: Keep
    note: The swap way.
  - Swap
vendor: keep
company: Swap
plan: Keep plan.pdf
---
swap";
    check(SITE, page);
    check(SITE, &page.replace('\n', "\r\n"));
    check(Syntax::Markdown, "---\naliases: [swap, /keep/]\ncssclasses: [Keep]\n---\n");
}

#[test]
fn only_the_toml_values_that_people_read_are_open() {
    let page = "+++
linkTitle = 'swap'
aliases = [
  \"Keep\", # why
  'keep',
]
summary = \"\"\"
swap = \"swap\"
\"\"\"
cover.image = 'Keep'
hero = { title = 'swap', src = 'Keep' }
[params.keep]
motto = 'We swap'
[[images]]
large = 'Keep'
+++
";
    check(SITE, page);
}

#[test]
fn the_files_of_a_gallery_are_link_targets() {
    let page = "swap\n<gallery mode=packed>\nFile:Keep.png|A swap|link=Keep\nKeep two.jpg\n</gallery>\nswap";
    check(Syntax::Wikitext(Wikitext::COMMON), page);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_front_matter_gives_spans_of_the_page(block in "[aé:=,#|>'\"\\\\\\[\\]{}\r\n\t\u{a0} -]{0,40}", is_toml: bool) {
        let fence = if is_toml { "+++" } else { "---" };
        let page = format!("{fence}\nk: v\n{block}\n{fence}\n");
        prop_assert!(SITE.protected(&page).into_iter().all(|(span, _)| page.get(span).is_some()));
    }
}
