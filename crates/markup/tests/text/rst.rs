//! reStructuredText: its outline, its references, and edits that keep both.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use wikismith_markup::edit::Operation::{
    Append, Delete, Insert, Move, Rename, Replace, ReplaceText, SetLevel,
};
use wikismith_markup::edit::{EditError, Side, apply};
use wikismith_markup::{LinkStyle, Outline, Parcel, Reach, Splice, Syntax};

use crate::properties::check_write_back;
use crate::support::Pages;

const PAGES: Pages = Pages(Syntax::Rst);
const PAGE: &str = "#####\nTitle\n#####\n\nTop.\n\n.. _one:\n\nOne\n===\n\nFirst.\n\nInner\n-----\n\nDeep.\n\nTwo\n===\n\nSecond.\n";

fn outline(text: &str) -> Vec<String> {
    Syntax::Rst.headings(text).iter().map(|one| format!("{} {}", one.level, one.anchor)).collect()
}

fn targets(text: &str) -> Vec<String> {
    Syntax::Rst.survey(text).links.iter().map(|link| link.target.clone()).collect()
}

#[test]
fn levels_follow_the_order_of_adornments_and_ids_are_those_of_docutils() {
    assert_eq!(outline(PAGE), ["1 title", "2 id1", "3 inner", "2 two"]);
    assert_eq!(outline("A\n~\n\nB\n=\n\nC\n~\n\nSkips\n-----\n"), ["1 a", "2 b", "1 c"]);
    assert_eq!(outline("\u{feff}1. Größe ``x_y``\r\n================\r\n"), ["1 grosze-x-y"]);
    assert_eq!(outline("[#]_\n\n.. [#] Note.\n\n語\n==\n"), ["1 id3"]);
}

#[test]
fn other_blocks_hide_what_looks_like_a_title() {
    for text in [
        "Code::\n\n  Title\n  =====\n",
        "Quoted::\n\n=====\n= one\n=====\n",
        ".. note::\n\n   Title\n   =====\n",
        "..\n  Title\n  =====\n",
        "Two lines\nof text\n=======\n",
        "=====  =====\nTitle\n------------\n=====  =====\n",
        ">>> 1\nTitle\n=====\n",
        "Too long\n===\n",
        "- Item\n======\n",
    ] {
        assert_eq!(outline(text), [""; 0], "{text}");
    }
}

#[test]
fn references_count_in_prose_and_not_in_code() {
    let text = ":doc:`a` :ref:`x\n<two words>` ``:doc:`no``` Name_ `t <b.html>`__ snake_case :doc:`!no`::\n\n  :doc:`no`\n\n\
        .. toctree::\n   :glob:\n\n   Title <c>\n   d/*\n   self\n\n.. code-block:: rst\n\n   :doc:`no`\n\n\
        .. note:: See :download:`e.zip`.\n\n   .. figure:: f.png\n\n.. This is a comment: :doc:`no`\n";
    assert_eq!(targets(text), ["a", "two words", "Name", "b.html", "c", "d/*", "e.zip", "f.png"]);
    assert_eq!(Syntax::Rst.survey(text).links[5].style, LinkStyle::Glob);
}

#[test]
fn a_renamed_title_gets_adornments_that_fit() {
    PAGES.check(
        PAGE,
        "title",
        Rename { text: "語 and more" },
        &PAGE.replace("#####\nTitle\n#####", "###########\n語 and more\n###########"),
    );
    PAGES.check(
        "=======\n Short\n=======\n",
        "short",
        Rename { text: "Longer" },
        "========\n Longer\n========\n",
    );
    PAGES.check("A\n==========\r\n", "a", Rename { text: "Bb" }, "Bb\n==========\r\n");
    PAGES.check("Old\n===\n", "old", Rename { text: "- new" }, "\\- new\n======\n");
}

#[test]
fn a_new_level_takes_the_pages_own_style_or_a_free_one() {
    PAGES.check(PAGE, "inner", SetLevel { level: 2 }, &PAGE.replace("-----", "====="));
    PAGES.check(PAGE, "two", SetLevel { level: 4 }, &PAGE.replace("Two\n===", "Two\n~~~"));
}

#[test]
fn a_label_goes_with_its_section() {
    let moved = PAGES.edit(PAGE, "two", Move { side: Side::Before, target: "id1" }).unwrap();
    assert!(moved.contains("Second.\n\n.. _one:\n\nOne\n"), "{moved}");
    let text = "A\n=\n\n.. _b:\n.. index::\n   single: b\n\nB\n=\n\nText.\n";
    PAGES.check(text, "B", Delete, "A\n=\n\n");
}

#[test]
fn a_title_that_would_skip_a_level_is_refused() {
    let refusal = PAGES.edit(PAGE, "two", Replace { text: "New\n~~~\n\nText." });
    assert_eq!(refusal, Err(EditError::SkipsLevel("New".to_owned())));
    assert!(PAGES.edit(PAGE, "two", Append { text: "New\n~~~\n" }).is_err());
}

#[test]
fn appended_text_stays_apart_from_a_directive() {
    PAGES.check(
        "A\n=\n.. image:: a.png\n",
        "a",
        Append { text: "Text." },
        "A\n=\n.. image:: a.png\n\nText.\n",
    );
}

#[test]
fn text_that_moves_takes_the_adornments_of_its_target_and_its_definitions() {
    let source = "A\n=\n\nSee |v|, site_, home_ and [#n]_.\n\nB\n-\n\nC\n=\n\n`home <https://h>`_\n\n.. |v| replace:: 1\n.. _site: https://a\n.. [#n] Note.\n";
    let target =
        "***\nTop\n***\n\n|v| site_\n\nOld\n+++\n\n.. |v| replace:: 2\n.. _site: https://b\n";
    let merged = PAGES.deliver(PAGES.parcel(source, "a").at_level(2, target), target).unwrap();
    let brought = "\nA\n+\n\nSee |v-2|, `site <site-2_>`__, home_ and [#n]_.\n\nB\n-\n\n.. _`home`: https://h\n\n.. |v-2| replace:: 1\n\n.. _site-2: https://a\n\n.. [#n] Note.\n";
    assert_eq!(merged, [target, brought].concat());
}

#[test]
fn a_definition_stays_for_the_sections_that_use_it() {
    let text = "A\n=\n\n|v|\n\nB\n=\n\nText.\n\n.. |v| replace:: 1\n";
    PAGES.check(text, "b", Delete, "A\n=\n\n|v|\n\n.. |v| replace:: 1\n");
    let unnamed = "A\n=\n\n[#]_\n\nB\n=\n\n.. [#] Note.\n";
    assert_eq!(PAGES.edit(unnamed, "b", Delete), Err(EditError::Unbalanced("[#]_".to_owned())));
}

#[test]
fn a_table_and_a_title_grow_with_their_text() {
    let longer = |text: &str| {
        let splices = text
            .match_indices('a')
            .map(|(at, _)| Splice { span: at..at + 1, text: "long".to_owned() });
        Syntax::Rst.splice(text, &splices.collect::<Vec<_>>())
    };
    assert_eq!(longer("a\n=\n"), "long\n====\n");
    assert_eq!(
        longer("+---+------+\n| a | a    |\n+===+======+\n| wide one |\n+---+------+\n"),
        "+------+------+\n| long | long |\n+======+======+\n| wide one    |\n+------+------+\n"
    );
    assert_eq!(
        longer("==  ==\na   a\nx   y\n==  ==\n"),
        "====  ==\nlong  long\nx     y\n====  ==\n"
    );
}

const FRAGMENTS: &[&str] = &[
    "A",
    "é 語",
    "=====",
    "-----",
    "==",
    "  inset",
    "",
    "",
    "\tx::",
    ".. _a:",
    ".. _b: c_",
    ".. note:: *x",
    "..",
    ".. toctree::",
    "   :glob:",
    "   a <b>",
    ".. [#n] x",
    ".. |s| image:: a",
    "__ a",
    "|s| [#n]_ `A`_ b_",
    "+---+---+",
    "| a_ | é |",
    "==  ==",
    "- 1. :doc:`é`",
    ":f: `a <b>`_",
    ">>> x",
    "\\",
    "`",
    ".. index::",
];

fn text() -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(select(FRAGMENTS), 0..16);
    (select(&["", "\u{feff}"][..]), lines, select(&["\n", "\r\n"][..]))
        .prop_map(|(start, lines, eol)| start.to_owned() + &lines.join(eol))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_page_reads_back_and_has_sound_references(text in text()) {
        let page = Outline::parse(&*text, Syntax::Rst);
        page.ids().for_each(|section| check_write_back(&page, section));
        let mut splices: Vec<Splice> = (Syntax::Rst.survey(&text).links.into_iter())
            .map(|link| Splice { span: link.target_span, text: "changed".to_owned() })
            .collect();
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        prop_assert_eq!(Syntax::Rst.splice(&text, &splices).matches("changed").count(), splices.len());
        prop_assert!(Syntax::Rst.protected(&text).into_iter().all(|(span, _)| text.get(span).is_some()));
    }

    #[test]
    fn an_accepted_edit_leaves_the_other_headings_as_they_were(text in text(), new in text(), section: Index, kind in 0..4) {
        let page = Outline::parse(&*text, Syntax::Rst);
        let section = *section.get(&page.ids().collect::<Vec<_>>());
        let moved = Parcel::of_section(&page, section).map(|one| one.at_level(2, &new).fitted_to(&new, &|_, _| false));
        let operation = match (kind, &moved) {
            (0, _) => Replace { text: &new },
            (1, _) => Append { text: &new },
            (2, Ok(moved)) => Insert { side: Side::After, text: moved.text() },
            _ => Rename { text: "New title" },
        };
        if let Ok(edited) = apply(&page, section, Reach::Body, operation) {
            let levels = |page: &Outline<'_>| page.ids().map(|id| page.heading(id).level).collect::<Vec<_>>();
            let mut after = levels(&edited.page).into_iter();
            prop_assert!(levels(&page).into_iter().all(|level| after.any(|other| other == level)));
            prop_assert!(edited.page.text().starts_with(&text[..page.heading(section).start]));
        }
    }
}

const GRID: &str = "T\n=\n\n+--------+-------------+\n|:doc:`a`| :doc:`Some  |\n|        | title <b>`  |\n+========+=============+\n| foo and the rest     |\n+----------------------+\n| .. image:: c.png     |\n+----------------------+\n";

#[test]
fn a_table_is_read_cell_by_cell() {
    assert_eq!(targets(GRID), ["a", "b", "c.png"]);
    assert_eq!(targets("=  ========\nx  :doc:`A\n   b <c>`\n=  ========\n"), ["c"]);
    assert_eq!(targets(".. _`café`: a.html\n"), ["a.html"]);
}

#[test]
fn a_column_grows_with_its_text() {
    let grown = "T\n=\n\n+-----------+-------------+\n|:doc:`long`| :doc:`Some  |\n|           | title <b>`  |\n+===========+=============+\n| foo and the rest        |\n+-------------------------+\n| .. image:: c.png        |\n+-------------------------+\n";
    PAGES.check(GRID, "t", ReplaceText { old: "|:doc:`a`|", new: "|:doc:`long`|" }, grown);
    PAGES.check(
        GRID,
        "t",
        ReplaceText { old: "foo and", new: "語" },
        &GRID.replace("foo and the rest", "語 the rest     "),
    );
    let simple = "T\n=\n\n===  =====\nfoo  one\ny\t z\nab 中文字\n----------\n===  =====\n";
    let grown = "T\n=\n\n======  =====\nlonger  one\ny           z\nab 中文字\n-------------\n======  =====\n";
    PAGES.check(simple, "t", ReplaceText { old: "foo", new: "longer" }, grown);
}

#[test]
fn what_sphinx_would_reject_is_refused() {
    let refusal = |text: &str, anchor: &str, operation| {
        let page = Outline::parse(text, Syntax::Rst);
        apply(&page, page.find(anchor).unwrap(), Reach::Body, operation).err()
    };
    let across = ReplaceText { old: "a`| :doc:`Some", new: "ab`| :doc:`Other" };
    let (noted, text) = ("A\n=\n\n[#]_\n\nB\n=\n\n.. [#] One.\n", "C\n=\n\n[#]_\n\n.. [#] Two.");
    assert_eq!(
        refusal(noted, "a", Insert { side: Side::After, text }),
        Some(EditError::Unbalanced("[#]_".into()))
    );
    assert_eq!(refusal(noted, "b", Insert { side: Side::After, text }), None);
    assert_eq!(refusal(GRID, "t", across), Some(EditError::RaggedTable));
    assert_eq!(
        refusal("A\n=\n\nText.\n\n----\n\nB\n=\n", "b", Delete),
        Some(EditError::EndsInTransition)
    );
    assert_eq!(
        refusal(PAGE, "inner", SetLevel { level: 5 }),
        Some(EditError::SkipsLevel("Inner".into()))
    );
}

#[test]
fn an_underline_is_as_long_as_docutils_counts() {
    PAGES.check("A\n=\n", "a", Rename { text: "⚠\u{fe0f} Care" }, "⚠\u{fe0f} Care\n=======\n");
}

#[test]
fn a_new_section_takes_the_style_of_its_sibling() {
    for text in ["Two\n===\n\ny", "Two\n~~~\n\ny"] {
        PAGES.check(
            "Z\n=\n\nOne\n---\n",
            "one",
            Insert { side: Side::After, text },
            "Z\n=\n\nOne\n---\n\nTwo\n---\n\ny\n",
        );
    }
}

#[test]
fn a_title_that_is_a_reference_gets_its_label_above_it() {
    let pinned =
        wikismith_markup::rst::with_site_references("z_\n==\n", &|_| true, &|id| format!("p-{id}"));
    assert_eq!(pinned, ".. _p-z:\n\n:ref:`z <p-z>`\n==============\n");
}
