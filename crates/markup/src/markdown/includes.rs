//! The directives that bring another file into a page.

use std::ops::Range;

use memchr::memmem::find_iter;

use super::directives::{starts_line, up_to};
use super::html::run;
use super::indentation::lines;
use super::options::Extension;
use super::parser::Spans;
use crate::lines::line_end;
use crate::sphinx::trim;
use crate::{Directive, Link, LinkRole, LinkStyle};

const QUOTES: [char; 2] = ['"', '\''];

/// All but imports are read before the Markdown, and so are live in code too.
pub(super) fn find(text: &str, code: &Spans, extension: Extension) -> Vec<Link> {
    let places = match extension {
        Extension::MdBook => book(text),
        Extension::Mdx => imports(text, code),
        Extension::PythonMarkdown => {
            let mut all = snippets(text);
            all.extend(between(text, Directive::Variants, "{*", "*}"));
            all.extend(between(text, Directive::Braces, "{!", "!}"));
            all.extend(templates(text));
            all
        }
        Extension::VitePress => vitepress(text, code),
        _ => Vec::new(),
    };
    let as_link = |(directive, place): (Directive, Range<usize>)| Link {
        role: if code.contains(place.start) && !is_comment(text, code, place.start)
            || is_snippet(text, place.start)
        {
            LinkRole::Link
        } else {
            LinkRole::Embed
        },
        ..Link::verbatim(LinkStyle::Include(directive), text, place)
    };
    places.into_iter().filter(|(_, place)| !place.is_empty()).map(as_link).collect()
}

fn is_comment(text: &str, code: &Spans, at: usize) -> bool {
    code.around(at).is_some_and(|span| text[span].trim_start().starts_with("<!--"))
        && text[..at].trim_end().ends_with("@include:")
}

/// VitePress shows such a file as code.
fn is_snippet(text: &str, at: usize) -> bool {
    text[..at].trim_end_matches(' ').ends_with("<<<")
}

type Places = Vec<(Directive, Range<usize>)>;

/// The place of what stands in the quotes that open at `at`, on one line.
fn quoted(text: &str, at: usize) -> Option<Range<usize>> {
    let quote = text[at..].chars().next().filter(|first| QUOTES.contains(first))?;
    let end = run(text, at + 1, |c| c != quote && c != '\n');
    text[end..].starts_with(quote).then_some(at + 1..end)
}

fn book(text: &str) -> Places {
    let include = |at: usize| {
        let hash = run(text, at + 2, |c| c == ' ' || c == '\t');
        text[hash..].strip_prefix('#').filter(|_| !text[..at].ends_with('\\'))?;
        let within = &text[..hash + up_to(text, hash, "}}")?.len()];
        let name_end = run(within, hash, |c| !c.is_whitespace());
        let start = run(within, name_end, char::is_whitespace);
        ["#include", "#rustdoc_include", "#playground"]
            .contains(&&text[hash..name_end])
            .then(|| (Directive::Book, start..run(within, start, |c| !c.is_whitespace())))
    };
    find_iter(text.as_bytes(), "{{").filter_map(include).collect()
}

/// Only paths count, and no names of packages. A loader may stand in front, as in `!!raw-loader!./a`.
fn imports(text: &str, code: &Spans) -> Places {
    let in_statements = lines(text).filter_map(|(start, line)| {
        let is_statement = ["import ", "export ", "} from "].iter().any(|s| line.starts_with(s));
        let at = line.find(QUOTES).filter(|_| is_statement)?;
        let before = line[..at].trim_end();
        (before == "import" || before.ends_with("from")).then_some(start + at)
    });
    let in_calls = find_iter(text.as_bytes(), "require(").map(|at| at + "require(".len());
    let paths = in_statements.chain(in_calls).filter(|at| !code.contains(*at)).filter_map(|at| {
        let whole = quoted(text, at)?;
        let start = text[whole.clone()].rfind('!').map_or(whole.start, |at| whole.start + at + 1);
        let is_path = text[start..].starts_with('.') || text[start..].starts_with("@site/");
        is_path.then_some((Directive::Import, start..whole.end))
    });
    paths.collect()
}

fn vitepress(text: &str, code: &Spans) -> Places {
    let in_comments = find_iter(text.as_bytes(), "@include:").filter_map(|at| {
        text[..at].trim_end().strip_suffix("<!--")?;
        let start = at + "@include:".len();
        Some(trim(text, start..start + up_to(text, start, "-->")?.len()))
    });
    let marks = find_iter(text.as_bytes(), "<<<")
        .filter(|at| starts_line(text, *at) && !code.contains(*at));
    let snippets = marks.map(|at| trim(text, at + 3..line_end(text, at)));
    let snippets = snippets.filter(|place| !text[place.clone()].starts_with('<'));
    let mut places: Places =
        in_comments.chain(snippets).map(|place| (Directive::VitePress, place)).collect();
    for script in code.0.iter().filter(|span| text[(*span).clone()].starts_with("<script")) {
        let found = imports(&text[script.clone()], &Spans::default()).into_iter();
        places.extend(found.map(|(directive, place)| {
            (directive, script.start + place.start..script.start + place.end)
        }));
    }
    places
}

/// `--8<-- "path"`, or a path on each line between two markers. A `;` in front turns either off.
fn snippets(text: &str) -> Places {
    let (mut places, mut is_in_block) = (Vec::new(), false);
    if memchr::memmem::find(text.as_bytes(), b"-8<-").is_none() {
        return places;
    }
    for (start, line) in lines(text) {
        let first = run(line, 0, |c| c == ' ' || c == '\t');
        let scissors = run(line, first, |c| c == '-');
        let after = line[scissors..].strip_prefix("8<-").filter(|_| scissors > first);
        let place = match after.map(|rest| rest.trim_start_matches('-').trim_start()) {
            Some("") => {
                is_in_block = !is_in_block;
                None
            }
            Some(rest) => quoted(line, line.len() - rest.len()),
            None => is_in_block.then(|| first..line.trim_end().len().max(first)),
        };
        let place = place.filter(|place| !line[place.clone()].starts_with(';'));
        places.extend(place.map(|at| (Directive::Snippet, start + at.start..start + at.end)));
    }
    places
}

/// A directive that has a line to itself.
fn between(text: &str, directive: Directive, opener: &str, closer: &str) -> Places {
    let include = |at: usize| {
        let inside = up_to(text, at + 2, closer)
            .filter(|all| starts_line(text, at) && !all.contains('\n'))?;
        let start = run(text, at + 2, |c| " ><+-".contains(c));
        let end = at + 2 + inside.trim_end().len();
        text.get(start..end)?.contains('.').then_some((directive, start..end))
    };
    find_iter(text.as_bytes(), opener).filter_map(include).collect()
}

fn templates(text: &str) -> Places {
    let include = |at: usize| {
        let start = run(text, at + 2, |c| c.is_whitespace() || c == '-');
        let end = run(text, start, |c| c.is_ascii_alphabetic() || c == '-');
        ["include", "include-markdown"].contains(&&text[start..end]).then_some(())?;
        Some((Directive::Template, quoted(text, run(text, end, char::is_whitespace))?))
    };
    find_iter(text.as_bytes(), "{%").filter_map(include).collect()
}
