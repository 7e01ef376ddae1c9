//! In both syntaxes, writing back changes nothing, and an accepted edit stays inside its target.
#![no_main]

use wikismith_markup::edit::{Operation, Side, apply};
use wikismith_markup::{Outline, Reach, SectionId, Syntax, unified_diff};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [choice, first, second, rest @ ..] = bytes else { return };
    let rest = String::from_utf8_lossy(rest);
    let mut parts = rest.splitn(3, '\0');
    let [text, new, old] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let flag = |bit: u8| choice & 1 << bit != 0;
    let (reach, side) = (Reach::of(flag(3)), if flag(4) { Side::After } else { Side::Before });
    let page = Outline::parse(text, if flag(5) { Syntax::XWiki } else { Syntax::Markdown });
    let ids: Vec<SectionId> = page.ids().collect();
    let [section, other] = [first, second].map(|index| ids[usize::from(*index) % ids.len()]);

    let write_back = Operation::Replace { text: page.body(section, reach) };
    assert_eq!(apply(&page, section, reach, write_back).expect("a write-back").page.text(), text);

    let beside = |id: SectionId| {
        let span = page.span(id, Reach::of(id != SectionId::TOP));
        if side == Side::After { span.end } else { span.start }
    };
    let (heading, tree) = (page.heading(section), page.span(section, Reach::Subsections));
    let body = heading.end..page.span(section, reach).end;
    let (operation, target) = match choice % 8 {
        0 => (Operation::Replace { text: new }, body),
        1 => (Operation::ReplaceText { old, new }, body),
        2 => (Operation::Append { text: new }, body),
        3 => (Operation::Insert { side, text: new }, beside(section)..beside(section)),
        4 => (Operation::Rename { text: new }, heading.title.clone()),
        5 => {
            let to = beside(other);
            (Operation::Move { side, target: other }, tree.start.min(to)..tree.end.max(to))
        }
        6 => (Operation::SetLevel { level: usize::from(second % 8) }, tree),
        _ => (Operation::Delete, page.span(section, reach)),
    };
    let Ok(edited) = apply(&page, section, reach, operation) else { return };
    let result = edited.page.text();
    let context =
        || format!("{operation:?} on {section:?} of {:?} {text:?} gave {result:?}", page.syntax());
    let inner = result.strip_prefix(&text[..target.start]);
    assert!(inner.is_some_and(|inner| inner.ends_with(&text[target.end..])), "{}", context());
    if let Some(now) = edited.section.filter(|_| !matches!(operation, Operation::Rename { .. })) {
        let words = edited.page.heading(now).text.split_whitespace();
        assert!(words.eq(heading.text.split_whitespace()), "{}", context());
    }
    assert_eq!(unified_diff("page", text, result).is_empty(), text == result, "{}", context());
});
