//! An anchor just above a heading belongs to that heading's section.

use wikismith_markup::edit::Operation::{
    Append, Delete, Insert, Move, Rename, Replace, ReplaceText, SetLevel,
};
use wikismith_markup::edit::{Side, leave_heading};
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Outline, Reach, Syntax};

use crate::support::Pages;

const PAGES: Pages = Pages(Syntax::Markdown);
const ANCHORS: [&str; 6] = [
    "<a id=\"old\"></a>\n",
    "<a name='old'></a>\n\n",
    "<span id=\"old\"></span> <A NAME=older></A>\n",
    "<a id=\"old\"/>\n\n",
    "[](){#old}\n",
    "[](){ #old }\n\n<div id=\"older\"></div>\n\n",
];

#[test]
fn an_anchor_stays_with_its_heading_through_every_edit() {
    for anchor in ANCHORS {
        let (a, b, c) = ("## A\n\na\n\n", &*format!("{anchor}## B\n\nb\n\n"), "## C\n\nc\n");
        let page = &*[a, b, c].concat();
        PAGES.check(page, "b", Move { side: Side::Before, target: "a" }, &[b, a, c].concat());
        PAGES.check(page, "a", Move { side: Side::After, target: "b" }, &[b, a, c].concat());
        PAGES.check(page, "a", Delete, &[b, c].concat());
        PAGES.check(page, "b", Delete, &[a, c].concat());
        let insert = Insert { side: Side::Before, text: "## N" };
        PAGES.check(page, "b", insert, &[a, "## N\n\n", b, c].concat());
        PAGES.check(page, "a", Append { text: "x" }, &[a, "x\n\n", b, c].concat());
        for text in ["x", &format!("x\n\n{anchor}")] {
            PAGES.check(page, "a", Replace { text }, &["## A\n\nx\n\n", b, c].concat());
        }
        for text in ["x", &format!("{anchor}## B\n\nx")] {
            PAGES.check(page, "b", Replace { text }, &page.replace("\nb\n", "\nx\n"));
        }
        PAGES.check(page, "b", Rename { text: "N" }, &page.replace("## B", "## N"));
        PAGES.check(page, "b", SetLevel { level: 3 }, &page.replace("## B", "### B"));
        PAGES.check(
            page,
            "b",
            ReplaceText { old: anchor.trim(), new: "" },
            &page.replace(anchor, ""),
        );
    }
}

#[test]
fn an_anchor_goes_to_another_page_with_its_section() {
    for anchor in ANCHORS {
        let text = format!("## A\n\na\n\n{anchor}## B\n\nb\n\n<a id=\"c\"></a>\n## C\n");
        let parcel = PAGES.parcel(&text, "b");
        assert_eq!(
            PAGES.deliver(parcel.clone(), "# T\n\nt\n"),
            Ok(format!("# T\n\nt\n\n{anchor}## B\n\nb\n"))
        );
        assert_eq!(parcel.without_heading().text(), format!("{}\n\nb", anchor.trim()));
        let page = Outline::parse(&*text, Syntax::Markdown);
        let left = leave_heading(&page, page.find("b").unwrap(), "link").unwrap();
        assert_eq!(left.page.text(), "## A\n\na\n\n## B\n\nlink\n\n<a id=\"c\"></a>\n## C\n");
        let titled = format!("{anchor}# Own\n\nx");
        assert_eq!(PAGES.whole(&titled).text(), titled);
    }
}

#[test]
fn other_lines_above_a_heading_stay_in_the_section_above() {
    for body in [
        "<a id=\"x\">text</a>",
        "text <a id=\"x\"></a>",
        "<div id=\"x\">",
        "    <a id=\"x\"></a>",
        "<a id=\"a\"></a>",
    ] {
        let page = Outline::parse(format!("## A\n{body}\n\n## B\n"), Syntax::Markdown);
        assert_eq!(page.body(page.find("a").unwrap(), Reach::Body), body);
    }
}

#[test]
fn the_outline_gives_the_line_of_the_heading_itself() {
    let page = Outline::parse("<a id=\"x\"></a>\n\n# A\n", Syntax::Markdown);
    let entries: Vec<_> = page.entries().map(|entry| (entry.anchor, entry.line)).collect();
    assert_eq!(entries, [("(top)", 1), ("a", 3)]);
}

#[test]
fn only_a_term_outside_code_and_front_matter_takes_the_id_of_a_later_heading() {
    let syntax = Syntax::MarkdownWith(Markdown { term_ids: true, ..Markdown::GITHUB });
    for (above, id) in [
        ("Name\n: meaning", "name-1"),
        ("```\nName\n: meaning\n```", "name"),
        ("    Name\n    : meaning", "name"),
        ("<!--\nName\n: meaning\n-->", "name"),
        ("---\ntitle: T\n? Name\n: meaning\n---", "name"),
    ] {
        assert_eq!(syntax.headings(&format!("{above}\n\n# Name\n"))[0].anchor, id, "{above}");
    }
}
