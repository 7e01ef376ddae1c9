//! What builders read before or beside the Markdown: shortcodes, plugins and extra ids.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use memchr::memmem::find_iter;

use super::html::{attributes, run};
use super::ids::split_attributes;
use super::options::{Extension, Markdown};
use super::parser::Spans;
use crate::lines::{line_end, line_start};
use crate::{Link, LinkRole, LinkStyle};

const LONGEST_DIRECTIVE: usize = 2_000;

/// One `{{< name arguments >}}` or `{{% name arguments %}}`.
pub(super) struct Shortcode<'a> {
    /// With a `/` in front where it ends a pair.
    pub name: &'a str,
    pub arguments: Range<usize>,
    /// All of it, with its braces.
    pub span: Range<usize>,
}

impl Shortcode<'_> {
    /// Whether it has a line to itself, and Hugo reads its output as the page's own Markdown.
    fn is_markdown_block(&self, text: &str) -> bool {
        let Range { start, end } = self.arguments;
        let before = || text[..start - self.name.len()].trim_end().strip_suffix("{{%");
        let ends_line = |rest: &str| rest.is_empty() || rest.starts_with(['\r', '\n']);
        text[end..].strip_prefix("%}}").is_some_and(ends_line)
            && before().is_some_and(|before| before.is_empty() || before.ends_with('\n'))
    }
}

/// The text from `from` up to `closer`, unless that is far away.
pub(super) fn up_to<'a>(text: &'a str, from: usize, closer: &str) -> Option<&'a str> {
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
        (!is_escaped).then(|| Shortcode {
            name: &text[start..end],
            arguments: end..within.len(),
            span: at..within.len() + 3,
        })
    })
}

/// The bodies between `{{< name >}}` and `{{< /name >}}`, by their starts. Hugo
/// renders each by itself.
pub(super) fn separate_bodies(text: &str) -> Vec<Range<usize>> {
    let (mut openers, mut bodies) =
        (HashMap::<&str, Vec<usize>>::new(), Vec::<Range<usize>>::new());
    for Shortcode { name, arguments, .. } in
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

fn shortcode_links(text: &str, shortcode: &Shortcode<'_>) -> Vec<Link> {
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
            vec![Link::verbatim(LinkStyle::Ref, text, target)]
        }
        "figure" => {
            let link = |(name, role)| {
                Some(Link { role, ..Link::verbatim(LinkStyle::Html, text, named(name)?) })
            };
            [("src", LinkRole::Embed), ("link", LinkRole::Link)]
                .into_iter()
                .filter_map(link)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// What a page's shortcodes link to, and whether they or a plugin bring in text.
#[derive(Default)]
pub(super) struct Directives {
    pub links: Vec<Link>,
    /// Whether the builder adds text that may have headings of its own.
    pub generate_text: bool,
}

impl Directives {
    pub fn of(text: &str, code: &Spans, extension: Extension) -> Self {
        let mut found = Self::default();
        match extension {
            Extension::Shortcodes => {
                let (mut blocks, mut pairs) = (HashSet::new(), HashSet::new());
                for shortcode in shortcodes(text) {
                    found.links.extend(shortcode_links(text, &shortcode));
                    if let Some(name) = shortcode.name.strip_prefix('/') {
                        pairs.insert(name);
                    } else if !code.contains(shortcode.arguments.start) {
                        found.generate_text |= brings_text(shortcode.name);
                        blocks.extend(shortcode.is_markdown_block(text).then_some(shortcode.name));
                    }
                }
                // What a pair shows is in the page already.
                found.generate_text |= !blocks.is_subset(&pairs);
            }
            Extension::PythonMarkdown => found.generate_text = has_plugin_line(text, code),
            _ => {}
        }
        found
    }
}

/// Sites define their own shortcodes, so only the name tells what one does.
fn brings_text(name: &str) -> bool {
    let has = |word: &str| {
        name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    ["include", "readfile", "import"].into_iter().any(has)
}

fn has_plugin_line(text: &str, code: &Spans) -> bool {
    let mut marks =
        ["::: ", "{%", "{{"].into_iter().flat_map(|mark| find_iter(text.as_bytes(), mark));
    marks.any(|at| starts_line(text, at) && !code.contains(at))
}

/// Whether only indentation stands before `at` on its line.
pub(super) fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    matches!(before, "" | "\u{feff}") || before.ends_with('\n')
}

/// The ids that a builder gives to other things than headings, terms and HTML tags, with their offsets.
pub(super) fn ids(body: &str, markdown: Markdown) -> Vec<(usize, &str)> {
    let attribute_ids = || {
        memchr::memchr_iter(b'{', body.as_bytes()).filter_map(|at| {
            body[at + 1..].strip_prefix(|next| !matches!(next, '{' | '<' | '%'))?;
            let list = up_to(body, at, "}").filter(|list| list.contains('#'))?;
            Some((at, split_attributes(&body[at..=at + list.len()])?.1))
        })
    };
    match markdown.extension {
        Extension::Obsidian => block_ids(body).collect(),
        Extension::PythonMarkdown
        | Extension::Shortcodes
        | Extension::Myst
        | Extension::VitePress
        | Extension::Liquid => attribute_ids().collect(),
        Extension::None | Extension::MdBook | Extension::Mdx => Vec::new(),
    }
}

/// The terms of definition lists, with their offsets. Each stands above a line that starts with `: `.
pub(super) fn terms(page: &str) -> impl Iterator<Item = (usize, &str)> {
    find_iter(page.as_bytes(), ": ").filter_map(|at| {
        let above = page[..at].trim_end_matches([' ', '\t']).strip_suffix('\n')?.trim_end();
        let start = line_start(page, above.len());
        let term = above[start..].trim_start();
        (!term.starts_with([':', '#'])).then_some((above.len() - term.len(), term))
    })
}

/// Each `^id` that ends a line, with its offset.
pub(super) fn block_ids(body: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr::memchr_iter(b'^', body.as_bytes()).filter_map(|at| {
        let end = run(body, at + 1, |c| c.is_ascii_alphanumeric() || c == '-');
        let after = &body[run(body, end, |c| c.is_whitespace() && c != '\n')..];
        (end > at + 1 && (after.is_empty() || after.starts_with('\n')))
            .then(|| (at, &body[at..end]))
    })
}

/// The titles of Python-Markdown's tabs, with their offsets.
pub(super) fn tabs(body: &str) -> impl Iterator<Item = (usize, &str)> {
    find_iter(body.as_bytes(), "===").filter(|at| starts_line(body, *at)).filter_map(|start| {
        let line = body[start..line_end(body, start)].trim_end();
        let title = line.strip_prefix("===")?.trim_start_matches(['!', '+', ' ']);
        Some((start, title.strip_prefix('"')?.strip_suffix('"')?))
    })
}
