//! Any text gives headings with sound offsets and unique ids, and references that can be written anew.
#![no_main]

use std::collections::HashSet;

use wikismith_markup::edit::{Operation, apply};
use wikismith_markup::rst::with_site_references;
use wikismith_markup::{Outline, Parcel, Reach, Splice, Syntax};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (mut anchors, mut done, mut above) = (HashSet::new(), 0, 0);
    for heading in Syntax::Rst.headings(&text) {
        assert!((1..=above + 1).contains(&heading.level) && anchors.insert(heading.anchor));
        let (open, title, close) = (heading.open, heading.title, heading.close);
        let offsets = [done, open.start, open.end, title.start, title.end, close.start, close.end];
        assert!(offsets.is_sorted() && offsets.iter().all(|at| text.is_char_boundary(*at)));
        (done, above) = (heading.end, heading.level);
    }
    let links = Syntax::Rst.survey(&text).links.into_iter();
    let mut splices: Vec<Splice> = links
        .map(|link| Splice { span: link.target_span, text: "\u{e000}new".to_owned() })
        .collect();
    splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    assert!(Syntax::Rst.splice(&text, &splices).matches('\u{e000}').count() >= splices.len());
    assert!(Syntax::Rst.protected(&text).into_iter().all(|(span, _)| text.get(span).is_some()));

    let pinned = with_site_references(&text, &|_| true, &|anchor| format!("page-{anchor}"));
    let page = Outline::parse(pinned, Syntax::Rst);
    for section in page.ids().take(4) {
        let own = Operation::Replace { text: page.body(section, Reach::Body) };
        assert_eq!(
            apply(&page, section, Reach::Body, own).expect("a write-back").page.text(),
            page.text()
        );
        if let Ok(parcel) = Parcel::of_section(&page, section) {
            std::hint::black_box(parcel.at_level(2, &text).fitted_to(&text, &|_, _| false));
        }
    }
});
