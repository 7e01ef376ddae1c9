//! Any text can be rendered, and compared with another by section, in each syntax.
#![no_main]

use wikismith_markup::Syntax;
use wikismith_markup::markdown::Extension::{
    Liquid, MdBook, Mdx, Myst, Obsidian, PythonMarkdown, Shortcodes, VitePress,
};
use wikismith_markup::markdown::Markdown;
use wikismith_markup::section_diff::section_diffs;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let with = |extension| {
        Syntax::MarkdownWith(Markdown { extension, wiki_links: true, emoji: true, ..Markdown::MDX })
    };
    let builders =
        [Obsidian, PythonMarkdown, MdBook, Mdx, Shortcodes, Myst, VitePress, Liquid].map(with);
    for syntax in builders.into_iter().chain([Syntax::Rst]) {
        std::hint::black_box(syntax.plain_text(&text, 0..text.len()));
        let half = &text[..text.floor_char_boundary(text.len() / 2)];
        assert_eq!(section_diffs(half, &text, syntax).is_empty(), text.is_empty());
    }
});
