//! What builders read before or beside the Markdown: shortcodes, includes and extra ids.

use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem::find_iter;

use super::html::{attributes, run};
use super::ids::{slug, split_attributes};
use super::indentation::lines;
use super::options::{Extension, HeadingIds, Markdown};
use super::parser::Spans;
use crate::{Link, LinkRole, LinkStyle};

const LONGEST_DIRECTIVE: usize = 2_000;

/// One `{{< name arguments >}}` or `{{% name arguments %}}`.
pub(super) struct Shortcode<'a> {
    /// With a `/` in front where it ends a pair.
    pub name: &'a str,
    pub arguments: Range<usize>,
}

/// The text from `from` up to `closer`, unless that is far away.
fn up_to<'a>(text: &'a str, from: usize, closer: &str) -> Option<&'a str> {
    let near = &text.as_bytes()[from..text.len().min(from + LONGEST_DIRECTIVE)];
    let mut candidates = memchr::memchr_iter(*closer.as_bytes().first()?, near);
    Some(&text[from..from + candidates.find(|&at| near[at..].starts_with(closer.as_bytes()))?])
}

/// Hugo reads shortcodes before the Markdown, so those in code count too.
pub(super) fn shortcodes(text: &str) -> impl Iterator<Item = Shortcode<'_>> {
    memchr::memchr_iter(b'{', text.as_bytes()).filter_map(|at| {
        text[at..].strip_prefix("{{")?.strip_prefix(['<', '%'])?;
        let inside = up_to(text, at + 3, "}}")?.strip_suffix(['>', '%'])?;
        let within = &text[..at + 3 + inside.len()];
        let start = run(within, at + 3, char::is_whitespace);
        let end = run(within, start, |c| c.is_alphanumeric() || "/-_".contains(c));
        let is_escaped = inside.starts_with("/*");
        (!is_escaped).then(|| Shortcode { name: &text[start..end], arguments: end..within.len() })
    })
}

/// The bodies between `{{< name >}}` and `{{< /name >}}`, by their starts. Hugo
/// renders each by itself.
pub(super) fn separate_bodies(text: &str) -> Vec<Range<usize>> {
    let (mut openers, mut bodies) =
        (HashMap::<&str, Vec<usize>>::new(), Vec::<Range<usize>>::new());
    for Shortcode { name, arguments } in
        shortcodes(text).filter(|found| text[found.arguments.end..].starts_with('>'))
    {
        match name.strip_prefix('/') {
            None => openers.entry(name).or_default().push(arguments.end),
            Some(name) => bodies
                .extend(openers.get_mut(name).and_then(Vec::pop).map(|start| start..arguments.end)),
        }
    }
    bodies.sort_by_key(|body| body.start);
    bodies
}

fn shortcode_link(text: &str, shortcode: &Shortcode<'_>) -> Option<Link> {
    let Range { start, end } = shortcode.arguments;
    let within = &text[..end];
    let named = |wanted: &str| {
        let mut all = attributes(within, start).0.into_iter();
        all.find(|(name, _)| *name == wanted).map(|(_, value)| value)
    };
    match shortcode.name {
        "ref" | "relref" if named("lang").is_none() => {
            let first = run(within, start, |c| c.is_whitespace() || c == '"' || c == '`');
            let is_quoted = within[..first].ends_with(['"', '`']);
            let goes_on = |c: char| c != '"' && c != '`' && (is_quoted || !c.is_whitespace());
            let target = named("path").unwrap_or_else(|| first..run(within, first, goes_on));
            Some(Link::verbatim(LinkStyle::Ref, text, target))
        }
        "figure" => {
            let link = Link::verbatim(LinkStyle::Html, text, named("src")?);
            Some(Link { role: LinkRole::Embed, ..link })
        }
        _ => None,
    }
}

/// mdBook's `{{#include path:lines}}`, which is live in code too.
fn book_includes(text: &str) -> impl Iterator<Item = Link> {
    find_iter(text.as_bytes(), "{{#").filter_map(|at| {
        let inside = up_to(text, at + 3, "}}").filter(|_| !text[..at].ends_with('\\'))?;
        let (name, _) = inside.split_once(' ')?;
        let within = &text[..at + 3 + inside.len()];
        let start = run(within, at + 3 + name.len(), char::is_whitespace);
        let path = start..run(within, start, |c| !c.is_whitespace() && c != ':');
        let is_include = ["include", "rustdoc_include", "playground"].contains(&name);
        is_include.then(|| Link::verbatim(LinkStyle::Include, text, path))
    })
}

/// The relative paths in MDX's `import` lines and `require` calls.
fn imports<'a>(text: &'a str, code: &'a Spans) -> impl Iterator<Item = Link> + 'a {
    lines(text).filter(|(start, _)| !code.contains(*start)).filter_map(|(start, line)| {
        let from = if line.starts_with("import ") || line.starts_with("} from ") {
            line.find(['"', '\''])?
        } else {
            line.find("{require(")? + "{require(".len()
        };
        let path = line[from..].strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
        let span = start + from + 1..start + from + 1 + path.len();
        let is_ours = path.starts_with('.') || path.starts_with("@site/");
        is_ours.then(|| Link::verbatim(LinkStyle::Include, text, span))
    })
}

pub(super) fn links(text: &str, code: &Spans, extension: Extension) -> Vec<Link> {
    match extension {
        Extension::Shortcodes => {
            shortcodes(text).filter_map(|shortcode| shortcode_link(text, &shortcode)).collect()
        }
        Extension::MdBook => book_includes(text).collect(),
        Extension::Mdx => imports(text, code).collect(),
        Extension::None | Extension::Obsidian | Extension::PythonMarkdown => Vec::new(),
    }
}

/// Whether the builder adds text that may have headings of its own.
pub(super) fn generates_text(text: &str, code: &Spans, extension: Extension) -> bool {
    match extension {
        Extension::PythonMarkdown => lines(text).any(|(start, line)| {
            let content = line.trim_start();
            let is_directive =
                ["--8<--", "::: ", "{%", "{{", "{!"].iter().any(|mark| content.starts_with(mark));
            is_directive && !code.contains(start + line.len() - content.len())
        }),
        Extension::Shortcodes => shortcodes(text).any(|shortcode| {
            let name = shortcode.name.to_lowercase();
            let brings_text =
                ["include", "readfile", "import"].iter().any(|word| name.contains(word));
            brings_text && !code.contains(shortcode.arguments.start)
        }),
        Extension::MdBook => book_includes(text).any(|link| !code.contains(link.span.start)),
        Extension::Mdx => imports(text, code).any(|link| link.target.contains(".md")),
        Extension::None | Extension::Obsidian => false,
    }
}

/// The ids that a builder gives to other things than headings and HTML tags.
pub(super) fn ids(body: &str, markdown: Markdown) -> Vec<String> {
    let trimmed_lines = || lines(body).map(|(_, line)| line.trim());
    let attribute_ids = || {
        memchr::memchr_iter(b'{', body.as_bytes()).filter_map(|at| {
            let list = up_to(body, at, "}").filter(|list| list.contains('#'))?;
            Some(split_attributes(&body[at..=at + list.len()])?.1.to_owned())
        })
    };
    match markdown.extension {
        Extension::Obsidian if !body.contains('^') => Vec::new(),
        Extension::Obsidian => trimmed_lines().filter_map(block_id).map(str::to_owned).collect(),
        Extension::PythonMarkdown | Extension::Shortcodes => attribute_ids().collect(),
        Extension::MdBook => {
            let pairs = trimmed_lines().zip(trimmed_lines().skip(1));
            let terms = pairs.filter(|(_, next)| next.starts_with(": "));
            terms.map(|(term, _)| slug(term, HeadingIds::MdBook)).collect()
        }
        Extension::None | Extension::Mdx => Vec::new(),
    }
}

/// Obsidian's `#tags` that start in this stretch of prose. A number alone is none.
pub(super) fn tags(text: &str, prose: Range<usize>) -> impl Iterator<Item = &str> {
    text[prose.clone()].match_indices('#').filter_map(move |(at, _)| {
        let (before, after) = (&text[..prose.start + at], &text[prose.start + at + 1..]);
        let tag = &after[..after
            .find(|c: char| !c.is_alphanumeric() && !"_-/".contains(c))
            .unwrap_or(after.len())];
        let stands_alone = before.chars().next_back().is_none_or(char::is_whitespace);
        (stands_alone && tag.contains(|c: char| !c.is_numeric())).then_some(tag)
    })
}

/// The `^id` that ends a line.
fn block_id(line: &str) -> Option<&str> {
    let id = &line[line.rfind('^')?..];
    let is_id = id.len() > 1 && id[1..].chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_id.then_some(id)
}

/// The titles of Python-Markdown's tabs, with their offsets.
pub(super) fn tabs(body: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(body).filter_map(|(start, line)| {
        let title = line.trim().strip_prefix("===")?.trim_start_matches(['!', '+', ' ']);
        Some((start, title.strip_prefix('"')?.strip_suffix('"')?))
    })
}
