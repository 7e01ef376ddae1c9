//! What a site's builder would misread or drop in the Markdown that pandoc writes.

use serde_json::Value;
use wikismith_markup::Syntax;
use wikismith_markup::markdown::Extension;
use wikismith_wiki::{Incoming, Result};

use crate::tables;
use crate::tree::{element, items, kind, no_attributes};

pub(crate) const MERGED_CELLS: &str =
    "A table's merged cells were split, and the text of each is in the first of its cells.";

#[derive(Clone, Copy)]
pub(crate) struct Builder(Extension);

impl Builder {
    pub fn of(syntax: Syntax) -> Self {
        Self(if let Syntax::MarkdownWith(markdown) = syntax {
            markdown.extension
        } else {
            Extension::None
        })
    }

    /// Hugo drops HTML unless a site allows it, and MDX reads it as JSX, which is stricter.
    pub fn takes_html(self) -> bool {
        !matches!(self.0, Extension::Shortcodes | Extension::Mdx)
    }

    /// Changes one element, after those inside it.
    pub fn fit(self, node: &mut Value, incoming: &mut Incoming) -> Result<()> {
        let is_mdx = self.0 == Extension::Mdx;
        match kind(node) {
            "Str" => self.escape(node),
            "Table" if !self.takes_html() => {
                let line_break = if is_mdx { raw("<br/>") } else { element("Str", " ") };
                let losses = tables::flatten(node, &line_break)?;
                if losses.merged_cells {
                    incoming.warn(MERGED_CELLS.to_owned());
                }
                if losses.lines_in_cells {
                    incoming.warn(
                        "The paragraphs and lists in a table's cells became plain text.".to_owned(),
                    );
                }
            }
            "RawBlock" | "RawInline" if !self.takes_html() && node["c"][0] == "html" => {
                incoming.warn(
                    "Raw HTML was left out, since the site's builder would not show it.".to_owned(),
                );
            }
            // MDX has no `<address>`, which pandoc writes for a link whose text is just its target.
            "Link" if is_mdx => node["c"][1] = [items(&node["c"][1]), &[raw("")]].concat().into(),
            // Indentation makes no code in MDX, and pandoc fences only the code that names a language.
            "CodeBlock" if is_mdx && items(&node["c"][0][1]).is_empty() => {
                node["c"][0][1] = vec!["text"].into()
            }
            "Code" | "CodeBlock" if self.0 == Extension::Shortcodes => {
                node["c"][1] =
                    without_live_shortcodes(node["c"][1].as_str().unwrap_or_default()).into();
            }
            "Para" | "Plain" if is_mdx => escape_statement(node),
            _ => {}
        }
        Ok(())
    }

    /// Pandoc escapes what GitHub would read as markup. This does the rest.
    fn escape(self, node: &mut Value) {
        let text = node["c"].as_str().unwrap_or_default();
        let marks: &[char] = match self.0 {
            Extension::None => return,
            Extension::Obsidian if text.contains("%%") || text.contains("==") => &['%', '='],
            Extension::Obsidian => return,
            Extension::Mdx if text.starts_with(":::") => &['{', '}', ':'],
            Extension::Mdx
            | Extension::Shortcodes
            | Extension::MdBook
            | Extension::Myst
            | Extension::VitePress
            | Extension::Liquid
            | Extension::PythonMarkdown => &['{', '}'],
        };
        if !text.contains(marks) {
            return;
        }
        let pieces =
            text.split_inclusive(marks).flat_map(|piece| match piece.strip_suffix(marks) {
                Some(before) => {
                    vec![element("Str", before), raw(&format!("\\{}", &piece[before.len()..]))]
                }
                None => vec![element("Str", piece)],
            });
        *node = element("Span", vec![no_attributes(), pieces.collect()]);
    }
}

fn raw(markdown: &str) -> Value {
    element("RawInline", vec!["gfm", markdown])
}

/// MDX takes a paragraph that starts with one of these words for JavaScript.
fn escape_statement(paragraph: &mut Value) {
    let Some(first) = paragraph["c"].get_mut(0).filter(|first| kind(first) == "Str") else {
        return;
    };
    match first["c"].as_str() {
        Some("import") => *first = raw("&#105;mport"),
        Some("export") => *first = raw("&#101;xport"),
        _ => {}
    }
}

/// Hugo runs a shortcode in code too, unless it is written as a comment.
fn without_live_shortcodes(code: &str) -> String {
    let mut pieces = code.split("{{");
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let call = [("<", ">}}"), ("%", "%}}")].into_iter().find_map(|(open, close)| {
            let (inside, after) = piece.strip_prefix(open)?.split_once(close)?;
            Some(format!("{open}/*{inside}*/{close}{after}"))
        });
        escaped.extend(["{{", call.as_deref().unwrap_or(piece)]);
    }
    escaped
}
