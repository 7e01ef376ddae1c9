//! Any text gives headings with sound offsets and unique ids, and macro calls inside the page.
#![no_main]

use std::collections::HashSet;

use wikismith_markup::xwiki::{headings, macro_calls};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (mut anchors, mut done) = (HashSet::new(), 0);
    for heading in headings(&text) {
        assert!((1..=6).contains(&heading.level) && anchors.insert(heading.anchor));
        let (open, title, close) = (heading.open, heading.title, heading.close);
        let offsets = [
            heading.start,
            open.start,
            open.end,
            title.start,
            title.end,
            close.start,
            close.end,
            heading.end,
        ];
        assert!(offsets.is_sorted() && offsets.iter().all(|at| text.is_char_boundary(*at)));
        assert!(text[open].bytes().chain(text[close].bytes()).all(|byte| byte == b'='));
        if !heading.nested {
            assert!(heading.start >= done);
            done = heading.end;
        }
    }
    for call in macro_calls(&text, &|name| name == "a") {
        assert!(!call.parents.is_empty() || text[call.span] == call.source);
    }
});
