//! What holds for any page and any edit.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use wikismith_markup::edit::{Operation, Side, apply};
use wikismith_markup::{Outline, Reach, SectionId, Syntax, markdown};

const FRAGMENTS: &[&str] = &[
    "# A",
    "## B",
    "## B",
    "### C ##",
    "#",
    "Title",
    "===",
    "---",
    "text",
    "é 語",
    "",
    "",
    " ",
    "- item",
    "> # quoted",
    "```",
    "~~~",
    "    code",
    "<div>",
    "<!--",
    "-->",
    "| a | b |",
    "|---|---|",
    "[a]: b",
    "[[a]] [b](c)",
    "= A =",
    "== B ==",
    "== B",
    "=== C = rest",
    "(% a=\"b\" %)",
    "{{code}}",
    "{{/code}}",
    "{{{",
    "}}}",
    "(((",
    ")))",
    "[[",
    "]]",
    "~",
    "* item",
    "$$",
    "%%",
    "!!! note",
    "#Tight",
    "  <Tab>",
    "import Tab from 'tab'",
    "export const é = `{",
    "*[text]: more",
    "<a id=\"x\"></a>",
    "(label)=",
    "```{note} {doc}`é`",
    "<<< é",
    "[a]({% link é %})",
];
const ENDINGS: &[&str] = &["\n", "\n", "\n\n", "\r\n", "\r", "\u{85}", "\u{2028}"];

fn text(most: usize) -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(
        (select(FRAGMENTS), prop::option::weighted(0.15, select(ENDINGS))),
        0..most,
    );
    (lines, select(ENDINGS), any::<bool>()).prop_map(|(lines, usual, final_break)| {
        let mut pieces: Vec<&str> =
            lines.iter().flat_map(|(line, odd)| [*line, odd.unwrap_or(usual)]).collect();
        if !final_break {
            pieces.pop();
        }
        pieces.concat()
    })
}

fn syntax() -> impl Strategy<Value = Syntax> {
    use markdown::Extension::{
        Liquid, MdBook, Mdx, Myst, Obsidian, PythonMarkdown, Shortcodes, VitePress,
    };
    let with = |extension| {
        Syntax::MarkdownWith(markdown::Markdown { extension, ..markdown::Markdown::MDX })
    };
    let builders =
        [Obsidian, PythonMarkdown, MdBook, Mdx, Shortcodes, Myst, VitePress, Liquid].map(with);
    prop_oneof![Just(Syntax::Markdown), Just(Syntax::XWiki), select(builders.to_vec())]
}

fn page() -> impl Strategy<Value = (String, Syntax)> {
    let start = select(&["", "", "\u{feff}", "---\nk: v\n---\n", "\u{feff}---\r\nk: v\r\n---"][..]);
    (start, text(14), syntax()).prop_map(|(start, text, syntax)| (format!("{start}{text}"), syntax))
}

fn pick(page: &Outline<'_>, index: Index) -> SectionId {
    *index.get(&page.ids().collect::<Vec<_>>())
}

pub fn check_write_back(page: &Outline<'_>, section: SectionId) {
    for reach in [Reach::Body, Reach::Subsections] {
        let text = page.body(section, reach);
        let edited = apply(page, section, reach, Operation::Replace { text }).unwrap();
        assert_eq!(edited.page.text(), page.text());
    }
}

fn assert_same_outside(old: &str, target: std::ops::Range<usize>, new: &str) {
    let inner = new
        .strip_prefix(&old[..target.start])
        .and_then(|rest| rest.strip_suffix(&old[target.end..]));
    assert!(inner.is_some(), "{old:?} became {new:?}, with {target:?} as the target");
}

/// Whether a one-line replacement was accepted. If so, it is all that changed.
pub fn check_replace(page: &Outline<'_>, section: SectionId, reach: Reach, text: &str) -> bool {
    let Ok(edited) = apply(page, section, reach, Operation::Replace { text }) else { return false };
    let target = page.heading(section).end..page.span(section, reach).end;
    assert_same_outside(page.text(), target, edited.page.text());
    let body = edited.page.body(edited.section.unwrap(), Reach::Body);
    let own = if edited.kept_definitions.is_empty() { body } else { body.lines().next().unwrap() };
    assert_eq!(own, text, "in {:?}", page.text());
    true
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn writing_back_what_was_read_changes_no_byte((text, syntax) in page()) {
        let page = Outline::parse(&*text, syntax);
        page.ids().for_each(|section| check_write_back(&page, section));
    }

    #[test]
    fn a_replacement_reads_back((text, syntax) in page(), section: Index, wide: bool) {
        let page = Outline::parse(&*text, syntax);
        check_replace(&page, pick(&page, section), Reach::of(wide), "new text");
    }

    #[test]
    fn an_accepted_edit_changes_no_byte_outside_its_target(
        (text, syntax) in page(), new in text(4), old in select(FRAGMENTS), section: Index, other: Index,
        kind in 0..8, level in 0..8_usize, wide: bool, after: bool,
    ) {
        let page = Outline::parse(&*text, syntax);
        let (section, other, reach) = (pick(&page, section), pick(&page, other), Reach::of(wide));
        let side = if after { Side::After } else { Side::Before };
        let beside = |id: SectionId| {
            let span = page.span(id, Reach::of(id != SectionId::TOP));
            if after { span.end } else { span.start }
        };
        let (heading, tree) = (page.heading(section), page.span(section, Reach::Subsections));
        let body = heading.end..page.span(section, reach).end;
        let (operation, target) = match kind {
            0 => (Operation::Replace { text: &new }, body),
            1 => (Operation::ReplaceText { old, new: &new }, body),
            2 => (Operation::Append { text: &new }, body),
            3 => (Operation::Insert { side, text: &new }, beside(section)..beside(section)),
            4 => (Operation::Rename { text: old }, heading.title.clone()),
            5 => (Operation::Move { side, target: other }, tree.start.min(beside(other))..tree.end.max(beside(other))),
            6 => (Operation::SetLevel { level }, tree),
            _ => (Operation::Delete, page.span(section, reach)),
        };
        if let Ok(edited) = apply(&page, section, reach, operation) {
            assert_same_outside(&text, target, edited.page.text());
            if let (Some(now), false) = (edited.section, kind == 4) {
                prop_assert!(edited.page.heading(now).text.split_whitespace().eq(heading.text.split_whitespace()));
            }
        }
    }

    #[test]
    fn any_text_is_cut_into_sections_that_cover_it(text in "(\\PC|[#=\\[\\](){}%$*!~<>`\r\n\t -]){0,120}", syntax in syntax()) {
        let page = Outline::parse(&*text, syntax);
        let joined: String = page.ids().map(|section| &text[page.span(section, Reach::Body)]).collect();
        prop_assert_eq!(joined, &text[syntax.body_start(&text)..]);
        prop_assert!(syntax.survey(&text).links.iter().all(|link| text.get(link.target_span.clone()).is_some()));
    }
}
