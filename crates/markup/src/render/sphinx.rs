//! How Sphinx's roles and directives are shown, in reStructuredText and in MyST.

use std::ops::Range;

use super::context::Context;
use super::html::{self, PLAIN, TAB, admonition, as_title, open_box, text};
use crate::lines::one_line;
use crate::sphinx::{Call, Content, shown_of_target, split_title};
use crate::{LinkRole, LinkStyle};

/// They only set something, or are for other kinds of output.
const UNSEEN: [&str; 14] = [
    "contents",
    "currentmodule",
    "default-domain",
    "default-role",
    "highlight",
    "index",
    "meta",
    "module",
    "program",
    "role",
    "rst-class",
    "tabularcolumns",
    "testcleanup",
    "testsetup",
];
/// They only arrange what they hold.
const WRAPPERS: [&str; 9] =
    ["compound", "container", "glossary", "grid", "grid-item", "hlist", "only", "tab-set", "tabs"];

pub(crate) enum Layout {
    /// All that it shows. Nothing in it is markup.
    Whole(String),
    /// The start of an element that `</div>` ends, and the offset of the markup in that.
    Around { open: String, body_start: usize },
}

pub(crate) fn directive(context: &Context<'_>, call: &Call) -> Layout {
    let page = context.page;
    let name = call.name.strip_prefix("py:").unwrap_or(&call.name);
    let (argument, content) = (&page[call.argument.clone()], &page[call.content.clone()]);
    let option = |name| call.option(name).map(|value| &page[value]);
    let links = context.links_in(call.argument.start..call.content.start);
    let title = text(&argument.replace('`', "")).into_owned();
    let around = |open: String| Layout::Around { open, body_start: call.content.start };
    let picture = || {
        let shown = |link| context.picture(link, option("alt").unwrap_or_default(), None);
        format!("<p>{}</p>", links.first().map(shown).unwrap_or_default())
    };
    let by_name = || {
        let option = |(name, value): (&str, Range<usize>)| {
            format!("<p class=\"stand-in\">{}: {}</p>", text(name), text(&page[value]))
        };
        open_box(PLAIN, &format!("{} <code>{title}</code>", text(name)))
            + &call.options().map(option).collect::<String>()
    };
    match name {
        _ if UNSEEN.contains(&name) => Layout::Whole(String::new()),
        "toctree" => Layout::Whole(toctree(context, call)),
        "image" => Layout::Whole(picture()),
        "figure" => around(format!("<div>{}", picture())),
        "rubric" | "centered" => Layout::Whole(format!("<p class=\"term\">{title}</p>")),
        "raw" if argument == "html" && links.is_empty() => Layout::Whole(content.to_owned()),
        "table" | "list-table" => around(format!("<div>{}", caption(argument))),
        "tab" | "tab-item" | "group-tab" => around(open_box(TAB, &title)),
        "admonition" => around(open_box("note", &title)),
        _ if links.iter().any(|link| link.style.is_include()) => {
            let includes = links.iter().filter(|link| link.style.is_include());
            Layout::Whole(includes.map(|link| context.embed(link)).collect())
        }
        _ if call.holds() == Content::Verbatim || name == "csv-table" => {
            let code = context.code(argument, &html::dedented(html::or(content, argument)));
            Layout::Whole(caption(option("caption").unwrap_or_default()) + &code)
        }
        _ if may_be_code(call, content) => Layout::Whole(format!(
            "{}{}</div>",
            by_name(),
            context.code("", &html::dedented(content))
        )),
        _ if WRAPPERS.contains(&name) => around("<div>".to_owned()),
        _ if name.starts_with("version") || name == "deprecated" => version_note(page, call),
        _ => match (admonition(name), links.first()) {
            (Some(kind), _) => Layout::Around {
                open: open_box(kind, &as_title(&name.replace("seealso", "see also"))),
                body_start: if argument.is_empty() {
                    call.content.start
                } else {
                    call.argument.start
                },
            },
            // A card or a button of sphinx-design.
            (None, Some(link)) if call.option("link-type").is_some() => {
                around(open_box(PLAIN, &context.link(link, Some(html::or(&title, name)))))
            }
            (None, _)
                if ["topic", "sidebar", "dropdown"].contains(&name) || name.ends_with("card") =>
            {
                around(open_box(PLAIN, &title))
            }
            (None, _) => around(by_name()),
        },
    }
}

/// An extension's directive may hold code, which prose would lose its line breaks and backslashes
/// in. So its content is taken for markup only if it shows some.
fn may_be_code(call: &Call, content: &str) -> bool {
    const DOMAINS: [&str; 8] = ["c", "cpp", "http", "js", "math", "py", "rst", "std"];
    let is_of_extension = match call.name.split_once(':') {
        Some((domain, _)) => !DOMAINS.contains(&domain),
        None => call.holds() == Content::Unknown && !WRAPPERS.contains(&&*call.name),
    };
    let starts_block = |line: &str| {
        [".. ", ":::", ":param "].iter().any(|start| line.trim_start().starts_with(start))
    };
    let has_markup =
        content.contains('`') || content.contains("](") || content.lines().any(starts_block);
    is_of_extension && !content.trim().is_empty() && !has_markup && call.option("link").is_none()
}

pub(crate) fn caption(title: &str) -> String {
    if title.is_empty() {
        String::new()
    } else {
        format!("<p class=\"caption\">{}</p>", text(title))
    }
}

fn version_note(page: &str, call: &Call) -> Layout {
    let version = page[call.argument.clone()].split(' ').next().unwrap_or_default();
    let what = call.name.trim_start_matches("version").trim_start_matches('-');
    let kind = if ["added", "changed"].contains(&what) { PLAIN } else { "caution" };
    Layout::Around {
        open: open_box(kind, &format!("{} in version {}", as_title(what), text(version))),
        body_start: call.argument.start + version.len(),
    }
}

/// A hidden one is shown too, since the site has it in its navigation.
fn toctree(context: &Context<'_>, call: &Call) -> String {
    let entries = context.links_in(call.content.clone()).iter().map(|link| {
        let title =
            split_title(context.page, link.span.clone()).0.map(|at| text(&context.page[at]));
        match link.style {
            LinkStyle::Glob => format!("<li>{}</li>", html::stand_in(&link.target)),
            _ => format!("<li>{}</li>", context.link(link, title.as_deref())),
        }
    });
    let title = call.option("caption").map_or("", |value| &context.page[value]);
    format!("{}<ul>{}</ul>", caption(title), entries.collect::<String>())
}

/// The role `name`, whose text is `source` and stands at `inside`.
pub(crate) fn role(
    context: &Context<'_>,
    name: &str,
    source: &str,
    inside: Range<usize>,
) -> String {
    let (title, target) = split_title(source, 0..source.len());
    let title = title.filter(|title| !title.is_empty()).map(|title| text(&source[title]));
    let is_followed = |link: &&crate::Link| link.role != LinkRole::Unused;
    if let Some(link) = context.links_in(inside).iter().find(is_followed) {
        return context.link(link, title.as_deref());
    }
    let whole = text(source);
    let shown = || {
        let name = || text(shown_of_target(&one_line(&source[target], usize::MAX))).into_owned();
        title.as_deref().map_or_else(name, str::to_owned)
    };
    match &*name.to_lowercase() {
        "" | "emphasis" | "dfn" | "title-reference" => format!("<em>{whole}</em>"),
        "strong" | "guilabel" | "menuselection" => format!("<strong>{whole}</strong>"),
        "code" | "literal" | "samp" | "file" | "command" => format!("<code>{whole}</code>"),
        tag @ ("sub" | "sup" | "kbd") => format!("<{tag}>{whole}</{tag}>"),
        "math" => html::math(source),
        "pep" | "rfc" if title.is_none() => format!("{} {whole}", name.to_uppercase()),
        "pep" | "rfc" | "term" | "abbr" | "ref" | "doc" => shown(),
        _ => format!("<code>{}</code>", shown()),
    }
}
