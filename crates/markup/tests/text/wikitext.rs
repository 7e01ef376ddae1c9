//! What an edit of wikitext keeps: footnotes, the footer, tables and pairs of tags.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use wikismith_markup::edit::Operation::{
    Append, Delete, Insert, Move, Replace, ReplaceText, Split,
};
use wikismith_markup::edit::{EditError, Side, apply, leave_heading};
use wikismith_markup::wikitext::Wikitext;
use wikismith_markup::{Outline, Reach, Syntax};

use crate::properties::check_write_back;
use crate::support::Pages;

const SYNTAX: Syntax = Syntax::Wikitext(Wikitext::COMMON);
const PAGES: Pages = Pages(SYNTAX);
const REF: &str = "<ref name=\"day\">Daybook</ref>";

#[test]
fn a_named_footnote_outlives_its_section() {
    let b = "== B ==\nb<ref name=day/><ref name='day' />\n";
    let page = format!("== A ==\na{REF}<ref name=own>x</ref>\n\n{b}");
    let filled = b.replace("<ref name=day/>", REF);
    PAGES.check(&page, "A", Delete, &filled);
    PAGES.check(&page, "A", Replace { text: "new" }, &format!("== A ==\nnew\n\n{REF}\n\n{b}"));
    PAGES.check(
        &page,
        "A",
        Replace { text: "x<ref name=day />y" },
        &format!("== A ==\nx{REF}y\n\n{b}"),
    );
    let outline = Outline::parse(&*page, SYNTAX);
    let left = leave_heading(&outline, outline.find("A").unwrap(), "link").unwrap();
    assert_eq!(left.page.text(), format!("== A ==\nlink\n\n{filled}"));
    let removal = PAGES.edit(&page, "A", ReplaceText { old: REF, new: "" });
    assert_eq!(removal, Err(EditError::RemovesDefinition("ref day".into())));
    let rival = PAGES.edit(&page, "B", Append { text: "<ref name=day>Other</ref>" });
    assert_eq!(rival, Err(EditError::ShadowsDefinition("ref day".into())));
    let listed = format!("{b}== Notes ==\n<references>\n{REF}\n</references>");
    PAGES.check(&listed, "Notes", Delete, &filled);
}

#[test]
fn a_named_footnote_goes_along_under_a_free_name() {
    let page = format!(
        "== A ==\n{REF}\n== B ==\n<ref name=day/><ref name=day/><ref group=n name=day>n</ref>"
    );
    let deliver = |target: &str| PAGES.deliver(PAGES.parcel(&page, "B"), target).unwrap();
    assert!(
        deliver(REF)
            .ends_with(&format!("== B ==\n{REF}<ref name=day/><ref group=n name=day>n</ref>\n"))
    );
    let renamed =
        "<ref name=\"day-2\">Daybook</ref><ref name=day-2/><ref group=n name=day>n</ref>\n";
    assert!(deliver("<ref name=day>Other</ref>").ends_with(renamed));
}

#[test]
fn a_section_can_be_split_before_an_item_but_not_inside_one() {
    let page = "== A ==\n#one\n#two\n##inner\n#:rest\n*three\n;term\n:meaning\n";
    let split = |before| PAGES.edit(page, "A", Split { before, text: "== B ==" });
    for (before, item) in [("two", "#two"), ("three", "*three"), ("term", ";term")] {
        let text = split(before).unwrap();
        assert!(text.split_once("== B ==").unwrap().1.trim_start().starts_with(item), "{text}");
    }
    for inside in ["inner", "rest", "meaning"] {
        assert_eq!(split(inside), Err(EditError::SplitsBlock));
    }
}

#[test]
fn the_footer_stays_at_the_end_of_the_page() {
    for footer in [
        "[[Category:Tools]]",
        "{{DEFAULTSORT:Saw}}\n[[kategorie:A|{{PAGENAME}}]] <!-- c -->\n\n{{stub}}\n[[de:Säge]]\n",
        "<noinclude>\n[[Category:Tools]]\n</noinclude>",
    ] {
        let (a, b) = ("== A ==\na\n\n", "== B ==\nb [[:Category:Shown]]\n{{nav}}\n\n");
        let page = &*[a, b, footer].concat();
        PAGES.check(page, "B", Delete, &[a, footer].concat());
        for text in ["new", &format!("new\n\n{footer}")] {
            PAGES.check(page, "B", Replace { text }, &[a, "== B ==\nnew\n\n", footer].concat());
        }
        PAGES.check(page, "B", Append { text: "\nnew" }, &[a, b, "new\n\n", footer].concat());
        PAGES.check(page, "B", Move { side: Side::Before, target: "A" }, &[b, a, footer].concat());
        PAGES.check(page, "A", Move { side: Side::After, target: "B" }, &[b, a, footer].concat());
        let insert = Insert { side: Side::After, text: "== C ==" };
        PAGES.check(page, "B", insert, &[a, b, "== C ==\n\n", footer].concat());
        assert_eq!(PAGES.parcel(page, "B").text(), b.trim());
    }
    PAGES.check("a [[Category:X]]", "(top)", Append { text: "b" }, "a\nb\n[[Category:X]]");
}

#[test]
fn the_footer_changes_where_an_edit_names_it() {
    let page = "== A ==\na\n{{DEFAULTSORT:a}}\n[[Category:X]]";
    PAGES.check(page, "A", ReplaceText { old: "X", new: "Y" }, &page.replace('X', "Y"));
    PAGES.check(page, "A", Append { text: "[[Category:Y]]" }, &format!("{page}\n[[Category:Y]]"));
    PAGES.check(
        page,
        "A",
        Replace { text: "b\n{{DEFAULTSORT:b}}" },
        "== A ==\nb\n{{DEFAULTSORT:b}}\n[[Category:X]]",
    );
    let merged = PAGES.deliver(
        PAGES.whole("m\n{{DEFAULTSORT:m}}\n[[Category:X]]\n[[Category:M]]").at_level(2, ""),
        page,
    );
    assert!(merged.unwrap().ends_with("\nm\n[[Category:M]]\n{{DEFAULTSORT:a}}\n[[Category:X]]"));
}

#[test]
fn a_row_joins_its_table() {
    let table = "{| class=\"wikitable\"\n|-\n|\n{|\n| inner\n|}\n<!--\n|}\n-->\n";
    for (text, rows) in [
        ("|-\n| b\nmore", "|-\n| b\nmore"),
        ("| b || c", "|-\n| b || c"),
        ("! h\n| b", "|-\n! h\n| b"),
    ] {
        for after in ["", "\n\nProse.\n", "\n[[Category:X]]"] {
            let page = format!("== A ==\n{table}|}}{after}");
            PAGES.check(
                &page,
                "A",
                Append { text },
                &format!("== A ==\n{table}{rows}\n|}}{after}"),
            );
        }
    }
    let two = "{|\n| a\n|}\n{|\n| b\n|}";
    PAGES.check(two, "(top)", Append { text: "| c" }, &two.replace("| b", "| b\n|-\n| c"));
    PAGES.check(two, "(top)", Append { text: "Prose." }, &format!("{two}\nProse."));
    let doubtful = PAGES.edit(&format!("{two}\nProse."), "(top)", Append { text: "| c" });
    assert_eq!(doubtful, Err(EditError::SeveralTables(2)));
}

#[test]
fn the_tags_of_a_template_stay_in_pairs() {
    for name in ["noinclude", "onlyinclude"] {
        let page = format!("== A ==\n<{name}>\n== B ==\n</{name}><{name}/>\n== C ==\n");
        let refusal = Err(EditError::Unbalanced(format!("<{name}>")));
        assert_eq!(PAGES.edit(&page, "A", Delete), refusal);
        assert_eq!(PAGES.edit(&page, "B", Move { side: Side::After, target: "C" }), refusal);
        PAGES.check(&page, "C", Append { text: "x" }, &format!("{page}x\n"));
    }
    for old in ["<includeonly>", "</includeonly>"] {
        let parted =
            PAGES.edit("<includeonly>x</includeonly>", "(top)", ReplaceText { old, new: "" });
        assert_eq!(parted, Err(EditError::Unbalanced("<includeonly>".into())));
    }
}

const PIECES: &[&str] = &[
    "\n== A ==\n",
    "\n=== B ===\n",
    "\n",
    "\r\n",
    " ",
    "é",
    REF,
    "<ref name=day/>",
    "[[Category:é]]",
    "[[de:é]]",
    "{{t}}",
    "{{",
    "}}",
    "<noinclude>",
    "</noinclude>",
    "<includeonly>",
    "<!--",
    "-->",
    "\n{|\n",
    "\n|}",
    "| é",
];

fn text(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_accepted_edit_keeps_the_last_category(body in text(10), new in text(3), section: Index, other: Index, kind in 0..5) {
        let text = format!("{body}\n[[Category:Last]]");
        let page = Outline::parse(&*text, SYNTAX);
        let ids: Vec<_> = page.ids().collect();
        let (section, inserted) = (*section.get(&ids), format!("== N ==\n{new}"));
        check_write_back(&page, section);
        let operation = [
            Replace { text: &new },
            Append { text: &new },
            Insert { side: Side::After, text: &inserted },
            Move { side: Side::After, target: *other.get(&ids) },
            Delete,
        ][kind as usize];
        let may_be_hidden = ["{{", "<!--", "<includeonly>"].iter().any(|opener| body.contains(opener));
        if let Ok(edited) = apply(&page, section, Reach::Subsections, operation) {
            prop_assert!(may_be_hidden || edited.page.text().contains("[[Category:Last]]"));
            prop_assert!(text.get(edited.replaced).is_some());
        }
    }
}
