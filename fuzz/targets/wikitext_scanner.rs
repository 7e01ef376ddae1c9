//! Any text gives headings with sound offsets and unique ids.
#![no_main]

use std::collections::HashSet;

use wikismith_markup::Syntax;
use wikismith_markup::wikitext::Wikitext;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (mut anchors, mut done) = (HashSet::new(), 0);
    for heading in Syntax::Wikitext(Wikitext::COMMON).headings(&text) {
        assert!((1..=6).contains(&heading.level) && anchors.insert(heading.anchor));
        let (open, title, close) = (heading.open, heading.title, heading.close);
        let offsets = [done, open.start, open.end, title.start, title.end, close.start, close.end];
        assert!(offsets.is_sorted() && offsets.iter().all(|at| text.is_char_boundary(*at)));
        let run = "=".repeat(heading.level.into());
        assert!(close.end <= heading.end && text[open] == run && text[close] == run);
        done = heading.end;
    }
});
