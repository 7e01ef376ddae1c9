//! MDX's imports and exports are definitions.

use wikismith_markup::Syntax;
use wikismith_markup::edit::EditError;
use wikismith_markup::edit::Operation::{Append, Delete, Replace, ReplaceText};
use wikismith_markup::markdown::{Markdown, as_mdx};

use crate::support::Pages;

const PAGES: Pages = Pages(Syntax::MarkdownWith(Markdown::MDX));
const TABS: &str = "import Tabs from '@theme/Tabs';";

#[test]
fn a_statement_stays_and_goes_along_with_the_text_that_uses_it() {
    for (statement, usage) in [
        (TABS, "<Tabs>\n  <b>x</b>\n</Tabs>"),
        ("import {\n  A as B, // it's this\n} from \"x\"", "<B />"),
        ("import * as ui from 'ui' // all of it", "<ui.Card title=\"x\" />"),
        ("import logo from './logo.png'", "<img src={logo} />"),
        ("export const v = `a\n\nb`", "Version {`v${v}`}."),
        ("export const a = 1, {b: c} = {b: 2}", "<p {...c} />"),
        (
            "import x from 'x'\nexport function Box() {\n  const y = x\n\n  return <b>It's {y}</b>\n}",
            "<Box/>",
        ),
        (TABS, "```mdx-code-block\n<Tabs />\n```"),
    ] {
        let page = format!("import Idle from 'idle'\n{statement}\n\nIntro.\n\n## A\n\n{usage}\n");
        let kept = format!("New.\n\n{statement}\n\n## A\n\n{usage}\n");
        PAGES.check(&page, "(top)", Replace { text: "New." }, &kept);
        let parcel = PAGES.parcel(&page, "a");
        assert!(parcel.needs_mdx());
        assert_eq!(parcel.text(), format!("## A\n\n{usage}\n\n{statement}"));
        assert_eq!(parcel.without_heading().text(), format!("{statement}\n\n{usage}"));
        let page = format!("## B\n\n{statement}\n\nb\n\n## A\n\n{usage}\n");
        PAGES.check(&page, "b", Delete, &format!("{statement}\n\n## A\n\n{usage}\n"));
    }
}

#[test]
fn a_name_in_prose_code_or_a_comment_is_no_use() {
    let body = "Tabs, `<Tabs>`, \\<Tabs>, {a.Tabs} {/* <Tabs> */} <!-- <Tabs> -->\nimport B from 'b'\n\n```js\nimport C from 'c'\n<Tabs />\n```";
    let parcel = PAGES.parcel(&format!("{TABS}\n\n## A\n\n{body}\n"), "a");
    assert_eq!((parcel.text(), parcel.needs_mdx()), (&*format!("## A\n\n{body}"), false));
    assert!(PAGES.parcel("## A\n\n<Global />\n", "a").needs_mdx());
    assert!(PAGES.parcel("## A\n\nimport './a.css'\n", "a").needs_mdx());
}

#[test]
fn a_name_is_never_defined_twice() {
    let page = "import D, {A, B} from 'x'\n\n## S\n\n<A/> <B/> <D/>\n\n## T\n\n<A/>\n";
    let deliver = |section, target| PAGES.deliver(PAGES.parcel(page, section), target);
    assert_eq!(
        deliver("t", "import {A} from \"x\";\n\n# P\n").unwrap(),
        "import {A} from \"x\";\n\n# P\n\n## T\n\n<A/>\n"
    );
    assert!(
        deliver("t", "import B from 'y'\n\n# P\n")
            .unwrap()
            .ends_with("<A/>\n\nimport {A} from 'x';\n")
    );
    let rest = "<D/>\n\nimport {B} from 'x';\nimport D from 'x';\n";
    assert!(deliver("s", "import {A} from 'x'\n\n# P\n").unwrap().ends_with(rest));
    let taken = Err(EditError::NameTaken("A".into()));
    assert_eq!(deliver("t", "import {A} from 'y'\n\n# P\n"), taken);
    assert_eq!(PAGES.edit(page, "t", Append { text: "import {A} from 'x'" }), taken);
    let replaced = PAGES.edit(page, "(top)", Replace { text: "import D, {A} from 'x'" }).unwrap();
    assert!(replaced.starts_with("import D, {A} from 'x'\n\nimport {B} from 'x';\n\n## S"));
}

#[test]
fn an_import_that_is_in_use_is_not_removed() {
    let page = format!("## A\n\n{TABS}\n\n<Tabs/>\n");
    PAGES.check(
        &page,
        "a",
        Replace { text: "<Tabs a/>" },
        &format!("## A\n\n<Tabs a/>\n\n{TABS}\n"),
    );
    let removal = PAGES.edit(&page, "a", ReplaceText { old: TABS, new: "" });
    assert_eq!(removal, Err(EditError::RemovesDefinition("{Tabs}".into())));
    PAGES.check(&page, "a", Replace { text: "x" }, "## A\n\nx\n");
}

#[test]
fn a_statement_is_set_apart_by_blank_lines() {
    let page = format!("---\nid: a\n---\n{TABS}\n\nold\n");
    PAGES.check(&page, "(top)", ReplaceText { old: "old", new: "x" }, &page.replace("old", "x"));
    PAGES.check("# A\na\n# B\n", "a", Append { text: TABS }, &format!("# A\na\n\n{TABS}\n\n# B\n"));
    PAGES.check(&format!("# A\n{TABS}"), "a", Append { text: "x" }, &format!("# A\n{TABS}\n\nx"));
}

#[test]
fn a_merged_page_keeps_its_title_as_the_heading() {
    let parcel =
        PAGES.whole(&format!("---\nid: x\n---\n{TABS}\n\n# Own\n\n<Tabs/>\n")).at_level(2, "");
    assert_eq!(parcel.text(), format!("## Own\n\n<Tabs/>\n\n{TABS}"));
}

#[test]
fn plain_markdown_is_escaped_for_mdx() {
    let page = "---\na: {b: c}\n---\n# A {x} {#id}\n\n{a} \\{b} `{c}` 1 <2 <https://a.example/b_c> <a@b.example><br>\n\n```\n{d}\n```\n";
    let wanted = "---\na: {b: c}\n---\n# A \\{x} {#id}\n\n\\{a} \\{b} `{c}` 1 \\<2 [https://a.example/b\\_c](https://a.example/b_c) [a@b.example](mailto:a@b.example)<br />\n\n```\n{d}\n```\n";
    assert_eq!(as_mdx(page), wanted);
    assert_eq!(as_mdx(wanted), wanted);
    let live = format!("{TABS}\n\n{{Tabs.name}}");
    assert_eq!(as_mdx(&live), live);
}
