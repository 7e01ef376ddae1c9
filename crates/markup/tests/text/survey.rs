//! Links and anchors, as each way of reading Markdown finds them.

use wikismith_markup::edit::{Operation, apply};
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::{LinkRole, Outline, Reach, Syntax};

fn with(extension: Extension) -> Markdown {
    Markdown { extension, explicit_ids: true, ..Markdown::WIKI }
}

#[track_caller]
fn check_links(markdown: Markdown, page: &str, expected: &[&str]) {
    let links = Syntax::MarkdownWith(markdown).survey(page).links;
    assert_eq!(links.into_iter().map(|link| &page[link.target_span]).collect::<Vec<_>>(), expected);
}

#[track_caller]
fn check_ids(markdown: Markdown, page: &str, expected: &[&str]) {
    let headings = Syntax::MarkdownWith(markdown).headings(page);
    assert_eq!(headings.iter().map(|heading| &heading.anchor).collect::<Vec<_>>(), expected);
}

#[test]
fn every_link_form_is_found_with_its_place() {
    let page = "---\nx: [[no]]\nup: \"[[P]]\"\n---\n[[A|b]] [t](a(1).md#k \"](x\") [u](<b c.md>) [r]\n\n[r]: r.md\n";
    check_links(Markdown::WIKI, page, &["P", "A|b", "a(1).md#k", "b c.md", "r.md"]);
    check_links(Markdown::WIKI, "> ![i](\n> x.png) [the\n> guide](g.md)\n", &["x.png", "g.md"]);
    check_links(Markdown::WIKI, "x[^1]\n\n[^1]: [a](a.md)\n\n    [b](b.md)\n", &["a.md", "b.md"]);
    let html = "<details>\n[[A]] <a href='b.md'><img\n src=c.png></a>\n</details>\n\n<!-- <a href=\"no\"> -->";
    check_links(Markdown::WIKI, html, &["A", "b.md", "c.png"]);
}

#[test]
fn code_math_footnotes_and_templates_are_no_links() {
    check_links(
        Markdown::WIKI,
        "`[[a]]` \\[[b]] [[c]]\n\n```\n[[d]] [e](f)\n```\n\n    [[g]]\n",
        &["c"],
    );
    let page = "$a[i](x)$ [t]({{site.baseurl}}/x.html) [[_TOC_]]\n\n$$\n[[m]]\n\n[a](b)\n$$\n\n[^1]: Ibid.\n";
    check_links(Markdown::WIKI, page, &[]);
    check_links(Markdown::GITHUB, "[[a]] costs $5, [b](b.md) $6", &["b.md"]);
    check_links(with(Extension::Obsidian), "%% [[a]]\n\n[[b]] %% [[c]] `%%`", &["c"]);
}

#[test]
fn builders_have_links_of_their_own() {
    let python = "!!! note\n\n    [a](a.md)\n\n    === \"Tab\"\n\n        [b](b.md)\n\n        ```\n        [no](no)\n        ```\n\n<div markdown>\n[c](c.md)\n</div>\n";
    check_links(with(Extension::PythonMarkdown), python, &["a.md", "b.md", "c.md"]);
    let mdx = "import P from './_p.mdx'\n\n<Tabs>\n    <Tab>\n    [a](a.md) {/* [no](no) */}\n    ```\n    [no](no)\n    ```\n    </Tab>\n</Tabs>\n";
    check_links(Markdown::MDX, mdx, &["./_p.mdx", "a.md"]);
    let hugo = "[a]({{< ref \"a b#c\" >}}) `{{% relref b %}}` {{</* ref \"no\" */>}}";
    check_links(with(Extension::Shortcodes), hugo, &["a b#c", "b"]);
    check_links(
        with(Extension::MdBook),
        "```\n{{#include a.rs:2}}\n\\{{#include no}}\n```",
        &["a.rs:2"],
    );
}

#[test]
fn each_builder_has_its_own_ids() {
    let page = "# Hi, you!\n# Hi, you!\n# a -- b & c\n# Café 語\n# !!!\n# Own {#my-id}\n";
    let by = |ids, smart_dashes| Markdown { ids, smart_dashes, ..with(Extension::None) };
    check_ids(
        Markdown::GITHUB,
        page,
        &["hi-you", "hi-you-1", "a----b--c", "café-語", "", "own-my-id"],
    );
    check_ids(
        by(HeadingIds::MdBook, true),
        page,
        &["hi-you", "hi-you-1", "a--b--c", "café-語", "", "my-id"],
    );
    check_ids(
        by(HeadingIds::Hugo, true),
        page,
        &["hi-you", "hi-you-1", "a--b--c", "café-語", "heading", "my-id"],
    );
    check_ids(
        by(HeadingIds::PythonAscii, false),
        page,
        &["hi-you", "hi-you_1", "a-b-c", "cafe", "_1", "my-id"],
    );
    check_ids(Markdown::MDX, "## Own {/* #my-id */}\n", &["my-id"]);
    check_ids(with(Extension::PythonMarkdown), "#Tight\n# Bare { hidden }\n", &["tight", "bare"]);
    let tabs = "# A\n{{< tabs >}}\n{{< tab >}}\n# B\n# B\n{{< /tab >}}\n{{< tab >}}\n# B\n{{< /tab >}}\n{{< /tabs >}}\n# A\n";
    check_ids(with(Extension::Shortcodes), tabs, &["a", "b", "b-1", "b", "a-1"]);
}

#[test]
fn math_is_opaque_but_a_stray_opener_hides_nothing() {
    check_ids(Markdown::WIKI, "# A\n\n$$\nS\n=\nw h\n$$\n\n# B\n", &["a", "b"]);
    check_ids(Markdown::WIKI, "# A\n\n$$ is the shell's id\n\n# B\n\n$$\nx\n$$\n", &["a", "b"]);
}

#[test]
fn the_summary_is_a_sentence_of_prose() {
    let found =
        Syntax::Markdown.survey("# Title\n\n```\ncode\n```\n\nUse **v1.2** now. Then more.\n");
    assert_eq!((found.title.as_deref(), found.summary.as_str()), (Some("Title"), "Use v1.2 now."));
}

#[test]
fn a_huge_table_keeps_its_links_and_what_follows_it() {
    let rows = "| plain | row |\r\n".repeat(2_000);
    let page =
        format!("# A\n\n|a|b|\n|-|:-:|\n{rows}| [x](x.md) | y |\n{rows}---\n\nB\n=\n[z](z.md)\n");
    check_links(Markdown::WIKI, &page, &["x.md", "z.md"]);
    check_ids(Markdown::WIKI, &page, &["a", "b"]);
    assert_eq!(page[Syntax::Markdown.headings(&page)[1].title.clone()], *"B");
}

#[test]
fn a_repeated_definition_is_a_link_and_the_builder_decides_which_counts() {
    let page =
        "[a]\n\n[a]: one.md\n\n> [A]: two.md 'T'\n\ntext\n[a]: prose\n\n```\n[a]: code\n```\n";
    for (extension, used) in [(Extension::None, "one.md"), (Extension::PythonMarkdown, "two.md")] {
        check_links(with(extension), page, &["one.md", "two.md"]);
        let mut links = Syntax::MarkdownWith(with(extension)).survey(page).links;
        links.retain(|link| link.role != LinkRole::Unused);
        assert_eq!((links.len(), &*links[0].target), (1, used));
    }
}

#[test]
fn a_vault_has_tags_in_prose_and_block_ids_at_line_ends() {
    let page = "# A #one\n\n`#code` x#glued #12 [l](#frag) #two/b, $#m$\n\n```\n#fenced\n```\n\n\
                - #три ^first \r\n\n2^10 is no id, nor is ^\n\na^b ^last-1";
    let found = Syntax::MarkdownWith(with(Extension::Obsidian)).survey(page);
    assert_eq!(found.tags, ["one", "two/b", "три"]);
    let ids = found.anchors.iter().filter(|anchor| anchor.heading.is_none());
    assert_eq!(ids.map(|anchor| &anchor.id).collect::<Vec<_>>(), ["^first", "^last-1"]);
}

/// The ids are those that Hugo 0.162 gives.
#[test]
fn hugo_has_three_rules_for_ids() {
    let page = "## हिंदी भाषा\n## Area m²\n## Café İ ΟΣ\n## A.b & c_d\n## !\n## ?\n";
    for (ids, expected) in [
        (HeadingIds::Hugo, ["हद-भष", "area-m", "café-i-οσ", "ab--c_d"]),
        (HeadingIds::HugoAscii, ["-", "area-m", "cafe-i-", "ab--c_d"]),
        (HeadingIds::Blackfriday, ["ह-द-भ-ष", "area-m²", "café-i-οσ", "a-b-c-d"]),
    ] {
        let expected = [&expected[..], &["heading", "heading-1"]].concat();
        check_ids(Markdown { ids, ..with(Extension::Shortcodes) }, page, &expected);
    }
}

#[test]
fn python_markdown_puts_its_separator_for_a_space() {
    for (ids, second) in [
        (HeadingIds::PythonAscii, "a_b"),
        (HeadingIds::PythonUnicode, "a_b"),
        (HeadingIds::PyMdown { lower_case: true }, "a___b"),
    ] {
        let markdown = Markdown { ids, separator: '_', ..with(Extension::PythonMarkdown) };
        check_ids(markdown, "## Set-up guide\n## a _ b\n", &["set-up_guide", second]);
    }
}

#[test]
fn a_comment_gives_an_id_in_mdx_and_outlives_a_rename() {
    let text = "## One {x} <!-- #first more -->\n## Two <!-- no #id -->\n";
    check_ids(Markdown::MDX, text, &["first", "two-"]);
    check_ids(Markdown::GITHUB, "## One <!-- #first -->\n", &["one-"]);
    let page = Outline::parse(text, Syntax::MarkdownWith(Markdown::MDX));
    let rename = Operation::Rename { text: "Uno" };
    let edited = apply(&page, page.find("One {x}").unwrap(), Reach::Body, rename).unwrap();
    assert_eq!(edited.page.text(), text.replace("One {x}", "Uno"));
}
