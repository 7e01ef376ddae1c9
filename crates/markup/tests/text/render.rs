//! Pages as HTML.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use wikismith_markup::markdown::{Extension, Markdown};
use wikismith_markup::render::{Extent, Followed, Resolver, Target, element_id};
use wikismith_markup::{Link, Syntax};

/// Every target is there. One that ends in `.png` is a picture, and any other a page.
struct Site;

impl Resolver for Site {
    fn follow(&self, link: &Link) -> Option<Followed> {
        let written =
            link.target.split('|').next().filter(|name| !name.contains("://"))?.to_owned();
        let url = format!("/{written}");
        let target = match written.ends_with(".png") {
            true => Target::File { url, is_picture: true },
            false => Target::Page { url, title: "Title".to_owned() },
        };
        Some(Followed { written, target })
    }

    fn embed(&self, link: &Link) -> Option<String> {
        Some(format!("[{}]", link.target))
    }

    fn highlight(&self, _language: &str, _code: &str) -> Option<String> {
        None
    }
}

fn with(extension: Extension) -> Syntax {
    let wiki_links = extension == Extension::Obsidian;
    Syntax::MarkdownWith(Markdown {
        extension,
        wiki_links,
        explicit_ids: !wiki_links,
        ..Markdown::GITHUB
    })
}

fn html(syntax: Syntax, page: &str) -> String {
    syntax.render(page, &syntax.survey(page), Extent::Whole, &Site)
}

/// Each case is a page, and its HTML with single quotes and without line breaks between tags.
#[track_caller]
fn check(syntax: Syntax, cases: &[(&str, &str)]) {
    for (page, wanted) in cases {
        for page in [(*page).to_owned(), format!("\u{feff}{}", page.replace('\n', "\r\n"))] {
            let html =
                html(syntax, &page).replace('\r', "").replace(">\n", ">").replace("\n<h", "<h");
            assert_eq!(html.replace('"', "'").trim(), *wanted, "{page:?}");
        }
    }
}

#[test]
fn code_is_never_altered() {
    let lines = "#!/bin/sh\n!!! note\n    : a {#b}\n  <div markdown>\n</div>\n%% c %% ==d== [[e]]\n[f]({{ g }}) {{< h >}}\n:::\n";
    let wanted = lines.replace('<', "&lt;").replace('>', "&gt;");
    for extension in [
        Extension::PythonMarkdown,
        Extension::Mdx,
        Extension::Obsidian,
        Extension::Shortcodes,
        Extension::Liquid,
        Extension::Myst,
    ] {
        let indented: String = lines.lines().map(|line| format!("  {line}\n")).collect();
        for page in [format!("```\n{lines}```\n"), format!("- item\n\n  ```\n{indented}  ```\n")] {
            let html = html(with(extension), &page);
            assert!(
                html.contains(&format!("<pre><code>{wanted}</code></pre>")),
                "{extension:?}: {html}"
            );
        }
    }
    let page = "<Tab>\n    ```js\n    if (a) {\n      b\n    }\n    ```\n</Tab>";
    assert!(html(with(Extension::Mdx), page).contains("<code>if (a) {\n  b\n}\n</code>"));
}

#[test]
fn obsidian() {
    check(
        with(Extension::Obsidian),
        &[
            ("%%\n# Hidden\n%%\n\n# A\n\n## B", "<h1 id='s-a'>A</h1><h2 id='s-b'>B</h2>"),
            (
                "a ==b *c*== x == y ^id",
                "<p><span id='s-^id'></span>a <mark>b <em>c</em></mark> x == y </p>",
            ),
            (
                "> [!tip]- *A*\n> text",
                "<div class='box tip'><p class='box-title'><em>A</em></p><p>text</p></div>",
            ),
            (
                "> [!bug]\n\n> quote",
                "<div class='box danger'><p class='box-title'>Bug</p></div><blockquote><p>quote</p></blockquote>",
            ),
            (
                "[[a_b_c|*d*]] ![[e f.png|30x20]]",
                "<p><a href='/a_b_c'>*d*</a> <img src='/e f.png' alt='e f.png' width='30'></p>",
            ),
            (
                "![[a#b]]",
                "<div class='box embed'><p class='box-title'><a href='/a#b'>Title</a></p>[a#b]</div>",
            ),
        ],
    );
}

#[test]
fn python_markdown() {
    check(
        with(Extension::PythonMarkdown),
        &[
            (
                "!!! note \"A `b`\"\n    text\n\n- item",
                "<div class='box note'><p class='box-title'>A <code>b</code></p><p>text</p></div><ul><li><p>item</p></li></ul>",
            ),
            (
                "===  \"A\"\n\n    [b](c)",
                "<div class='box tab'><p class='box-title'><span id='s-a'></span>A</p><p><a href='/c'>b</a></p></div>",
            ),
            (
                "/// warning | A\ntext\n///",
                "<div class='box caution'><p class='box-title'>A</p><p>text</p></div>",
            ),
            (
                "#A {#b}\n\n[c](d){ .e #f }\n\n*[G]: h",
                "<h1 id='s-b'>A</h1><p><span id='s-f'></span><a href='/d'>c</a></p>",
            ),
            ("[a][x]\n\n[x]: first\n[x]: last", "<p><a href='/last'>a</a></p>"),
        ],
    );
}

#[test]
fn mdx() {
    check(
        with(Extension::Mdx),
        &[
            (
                "import {\n  A\n} from 'a'\n\n# B {/* #c */}\n\n{/* d */}e",
                "<h1 id='s-c'>B</h1><p>e</p>",
            ),
            (
                ":::tip[A]\ntext\n:::",
                "<div class='box tip'><p class='box-title'>A</p><p>text</p></div>",
            ),
            (
                "<Tabs\n  values={[{a: b > c}]}>\n<TabItem value=\"a\" label=\"A\">\n  text\n</TabItem>\n</Tabs>",
                "<div><div class='box tab'><p class='box-title'>A</p><p>text</p></div></div>",
            ),
            (
                "import A from './a.md'\n\n<A />",
                "<div class='box embed'><p class='box-title'><a href='/./a.md'>Title</a></p>[./a.md]</div>",
            ),
            (
                "a <img src={require('./b.png').default} alt=\"B\" />",
                "<p>a <img src='/./b.png' alt='B'></p>",
            ),
        ],
    );
}

#[test]
fn templates() {
    check(
        with(Extension::Shortcodes),
        &[
            ("[a *b*]({{< ref \"c\" >}}#d)", "<p><a href='/c#s-d'>a <em>b</em></a></p>"),
            ("[a][x]\n\n[x]: {{< relref \"b\" >}}", "<p><a href='/b'>a</a></p>"),
            (
                "{{< hint \"warning\" >}}\ntext\n{{< /hint >}}",
                "<div class='box caution'><p class='box-title'>Warning</p><p>text</p></div>",
            ),
            (
                "{{< highlight go >}}\n# *a*\n{{< /highlight >}}",
                "<pre><code># *a*\n</code></pre><span id='s-a'></span>",
            ),
            ("a {{< param b >}}", "<p>a <span class='stand-in'>{{&lt; param b &gt;}}</span></p>"),
        ],
    );
    check(
        with(Extension::Liquid),
        &[
            ("[a]({% link b.md %})\n{: .c }", "<p><a href='/{% link b.md %}'>a</a></p>"),
            ("{% highlight sh %}\n# a\n{% endhighlight %}", "<pre><code># a\n</code></pre>"),
        ],
    );
}

#[test]
fn myst() {
    check(
        with(Extension::Myst),
        &[
            (
                "(a)=\n# B\n\n% c\n{doc}`d` {py:func}`~e.f`",
                "<span id='s-a'></span><h1 id='s-b'>B</h1><p><a href='/d'>Title</a> <code>f</code></p>",
            ),
            (
                "```{note}\n[a](b)\n```",
                "<div class='box note'><p class='box-title'>Note</p><p><a href='/b'>a</a></p></div>",
            ),
            (
                ":::{admonition} A\ntext\n:::",
                "<div class='box note'><p class='box-title'>A</p><p>text</p></div>",
            ),
            (
                "```{code-block} sh\n:caption: A\n\n  b\n c\n```",
                "<p class='caption'>A</p><pre><code> b\nc\n</code></pre>",
            ),
        ],
    );
}

#[test]
fn restructured_text() {
    check(
        Syntax::Rst,
        &[
            (
                ".. _a:\n\nB\n=\n\n*c* **d** ``<e>`` :doc:`f <g>`\n\n.. hidden",
                "<span id='s-a'></span><h1 id='s-b'>B</h1><p><em>c</em> <strong>d</strong> <code>&lt;e&gt;</code> <a href='/g'>f</a></p>",
            ),
            (
                "- a\n\n  1. b\n\n- c::\n\n    d\n      e\n\nf",
                "<ul><li><p>a</p><ol><li><p>b</p></li></ol></li><li><p>c:</p><pre><code>d\n  e\n</code></pre></li></ul><p>f</p>",
            ),
            (
                "a\n  b\n\n:c: d",
                "<p class='term'>a</p><div class='definition'><p>b</p></div><p class='term'>c</p><div class='definition'><p>d</p></div>",
            ),
            (
                ".. note:: a\n\n   b\n\nc",
                "<div class='box note'><p class='box-title'>Note</p><p>a</p><p>b</p></div><p>c</p>",
            ),
            (
                "a_ |b|\n\n.. _a: https://c\n.. |b| replace:: d",
                "<p><a href='https://c'>a</a> d</p><span id='s-`a`_'></span>",
            ),
            (
                "==  ==\na   b\n==  ==\nc   d\n==  ==",
                "<table><tr><th><p>a</p></th><th><p>b</p></th></tr><tr><td><p>c</p></td><td><p>d</p></td></tr></table>",
            ),
            (
                "+---+---+\n| a | b |\n| c |   |\n+---+---+\n|   | d |\n+---+---+",
                "<table><tr><td><p>a\nc</p></td><td><p>b</p></td></tr><tr><td></td><td><p>d</p></td></tr></table>",
            ),
            (
                ".. list-table::\n   :widths: 1 1\n\n   * - a\n     - b",
                "<div><table><tr><td><p>a</p></td><td><p>b</p></td></tr></table></div>",
            ),
            (
                ".. confval:: a\n   :default: 1\n\n   ``b``",
                "<div class='box plain'><p class='box-title'>confval <code>a</code></p><p class='stand-in'>default: 1</p><p><code>b</code></p></div>",
            ),
        ],
    );
}

#[test]
fn what_only_a_site_knows_loses_nothing() {
    for (syntax, page, wanted) in [
        (
            Syntax::Rst,
            ".. click:example::\n\n    a = 1\n    b(\"\\n\", *c)\n",
            "<code>a = 1\nb(\"\\n\", *c)\n</code>",
        ),
        (Syntax::Rst, ".. versionadded:: \n   a\n", "Added in version"),
        (
            with(Extension::Liquid),
            "<div markdown=\"1\">\na\n</div>\n```\n</b>\n# c\n```\n",
            "<code>&lt;/b&gt;\n# c\n</code>",
        ),
        (with(Extension::Liquid), "```\n{% raw %}a\n{% endraw %}```\n\n# B\n", "<h1 id=\"s-b\">"),
        (
            with(Extension::Mdx),
            "<LinkCard href=\"a\" title=\"B\" description=\"c\" />",
            "<a href=\"/a\">B</a></p><p>c</p>",
        ),
        (with(Extension::VitePress), "# A <Badge text=\"b\" />", "&lt;Badge text=\"b\" /&gt;"),
        (
            with(Extension::VitePress),
            "::: code-group\n```sh [a]\nb\n```\n:::",
            "box tab\"><p class=\"box-title\">a",
        ),
        (with(Extension::Shortcodes), "{{< highlight go {{< /highlight >}}", "highlight go"),
    ] {
        let html = html(syntax, page);
        assert!(html.contains(wanted), "{page:?}: {html}");
    }
    assert_eq!(html(Syntax::Markdown, &">".repeat(5_000)).matches("<blockquote>").count(), 100);
}

#[test]
fn a_part_has_its_own_blocks_and_the_pages_definitions() {
    let page = "# A\n\n[b][x] <b>c</b><!-- d -->\n\n# E\n\n[x]: f\n";
    let (part, survey) = (5..page.find("# E").unwrap(), Syntax::Markdown.survey(page));
    let html = Syntax::Markdown.render(page, &survey, Extent::Part(part.clone()), &Site);
    assert_eq!(html.trim(), "<p><a href=\"/f\">b</a> <b>c</b><!-- d --></p>");
    assert_eq!(Syntax::Markdown.plain_text(page, part), "b c");
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "    ",
    "\t",
    "é",
    "語",
    "# ",
    "- ",
    "1. ",
    "> ",
    "*",
    "`",
    "```",
    "|",
    "|-|",
    "==",
    "====",
    "[",
    "]",
    "](",
    ")",
    "]: ",
    "[[",
    "]]",
    "![",
    "!",
    "{",
    "}",
    "{#é}",
    "^a",
    "[^é]",
    "[^é]: ",
    "$$",
    "%%",
    "\"",
    "'",
    "\\",
    "&amp;",
    ":",
    "!!! ",
    "=== \"",
    ": ",
    ":::",
    "///",
    "[!é]",
    "{note}",
    "{toctree}",
    "{eval-rst}",
    "(é)=",
    "<",
    ">",
    "</",
    "/>",
    "<Tab",
    "<img src=",
    "<a id=\"é\" href=",
    "<!--",
    "-->",
    "{/*",
    "*/}",
    "import A from './a.md'",
    "<A",
    "mdx-code-block",
    "{{<",
    ">}}",
    " ref ",
    " figure src=",
    "highlight ",
    "/highlight",
    "{{",
    "}}",
    "{% ",
    " %}",
    "include ",
    "link ",
    "endhighlight",
    "#include ",
    "--8<-- ",
    "@include: ",
    ".. ",
    "::",
    "_",
    "__",
    " note::",
    " versionadded:: ",
    " image:: ",
    " list-table::",
    ":ref:",
    "+---+",
    "== ==",
    "{{< highlight ",
    "{{< /highlight >}}",
    ".. versionadded:: ",
    ".. a:b::\n\n ",
    "{% endraw %}",
    "<<< ",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_rendered_with_an_element_for_each_anchor(
        pieces in prop::collection::vec(select(PIECES), 0..16),
        extension in prop::option::weighted(0.8, select(&[Extension::Obsidian, Extension::PythonMarkdown, Extension::MdBook, Extension::Mdx, Extension::Shortcodes, Extension::Myst, Extension::VitePress, Extension::Liquid][..])),
    ) {
        let (page, syntax) = (pieces.concat(), extension.map_or(Syntax::Rst, with));
        let html = html(syntax, &page);
        for anchor in syntax.survey(&page).anchors {
            let id = html_escape::encode_double_quoted_attribute(&element_id(&anchor.id)).into_owned();
            prop_assert!(html.contains(&format!(" id=\"{id}\"")), "{id} in {html}");
        }
    }
}
