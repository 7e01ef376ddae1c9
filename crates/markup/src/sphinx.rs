//! Sphinx's roles and directives, which reStructuredText and MyST write in different ways.

use std::ops::Range;

use crate::lines::{line_end, line_spans, next_line, one_line};
use crate::{Directive, Link, LinkRole, LinkStyle};

/// Their content, and the text that follows their name, is prose.
const WITH_PROSE: [&str; 27] = [
    "admonition",
    "attention",
    "caution",
    "centered",
    "danger",
    "deprecated",
    "error",
    "hint",
    "important",
    "list-table",
    "note",
    "replace",
    "rubric",
    "seealso",
    "sidebar",
    "table",
    "tip",
    "todo",
    "topic",
    "version-added",
    "version-changed",
    "version-deprecated",
    "version-removed",
    "versionadded",
    "versionchanged",
    "versionremoved",
    "warning",
];
const WITH_MARKUP: [&str; 27] = [
    "attribute",
    "card",
    "class",
    "classmethod",
    "compound",
    "container",
    "data",
    "decorator",
    "describe",
    "dropdown",
    "envvar",
    "epigraph",
    "exception",
    "figure",
    "function",
    "glossary",
    "grid",
    "grid-item",
    "grid-item-card",
    "group-tab",
    "hlist",
    "method",
    "only",
    "option",
    "tab",
    "tab-item",
    "tabs",
];
/// Their argument is a path.
const WITH_PATH: [&str; 5] = ["figure", "graphviz", "image", "include", "literalinclude"];
const VERBATIM: [&str; 24] = [
    "autosummary",
    "console",
    "digraph",
    "doctest",
    "graph",
    "graphviz",
    "highlight",
    "image",
    "index",
    "ipython",
    "jupyter-execute",
    "literalinclude",
    "math",
    "mermaid",
    "meta",
    "plot",
    "productionlist",
    "prompt",
    "raw",
    "testcleanup",
    "testoutput",
    "testsetup",
    "toctree",
    "uml",
];

/// What a directive holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Markup that starts right after the directive's name.
    Prose,
    /// Markup below its argument and its options.
    Markup,
    Verbatim,
    /// That of an extension, which may be either.
    Unknown,
}

/// One use of a directive.
#[derive(Debug)]
pub(crate) struct Call {
    /// In lower case.
    pub name: String,
    pub argument: Range<usize>,
    /// Each name, and the place of its value.
    options: Vec<(String, Range<usize>)>,
    /// Whole lines.
    pub content: Range<usize>,
}

/// `span` without the blanks at its ends.
pub(crate) fn trim(page: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - page[span.clone()].trim_start().len();
    start..start + page[start..span.end].trim_end().len()
}

/// The lines of `span`, each without the blanks at its ends.
fn lines(page: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    line_spans(page, span).map(|line| trim(page, line))
}

/// A name in the form in which docutils compares two.
pub fn fold_name(name: &str) -> String {
    one_line(name, usize::MAX).to_lowercase()
}

/// What stands for a name among a page's anchors. It has the form of a reference, which no id has.
pub fn name_anchor(name: &str) -> String {
    format!("`{name}`_")
}

/// The name, if this is a [`name_anchor`].
pub fn anchor_name(anchor: &str) -> Option<&str> {
    anchor.strip_prefix('`')?.strip_suffix("`_")
}

impl Call {
    /// `rest` runs from after the name to the directive's end.
    pub fn parse(page: &str, name: &str, rest: Range<usize>) -> Self {
        let (within, name) = (&page[..rest.end], name.to_lowercase());
        let mut argument = trim(page, rest.start..line_end(within, rest.start));
        let mut start = next_line(within, rest.start);
        if argument.is_empty() && WITH_PATH.contains(&&*name) {
            let below = trim(page, start..line_end(within, start));
            if !below.is_empty() && !page[below.clone()].starts_with(':') {
                (argument, start) = (below, next_line(within, start));
            }
        }
        let mut option_indent = usize::MAX;
        // MyST also takes its options as YAML, between two lines of dashes.
        let (mut options, mut is_in_yaml) = (Vec::new(), false);
        for line in lines(page, start..rest.end) {
            let text = &page[line.clone()];
            let field = if is_in_yaml { Some(text) } else { text.strip_prefix(':') };
            let field = field.and_then(|field| field.split_once(':'));
            match field.filter(|(_, value)| value.is_empty() || value.starts_with(' ')) {
                Some((name, value)) => {
                    options
                        .push((name.to_lowercase(), trim(page, line.end - value.len()..line.end)));
                    option_indent = line.start - start;
                }
                None if text == "---" && (is_in_yaml || options.is_empty()) => is_in_yaml ^= true,
                None if is_in_yaml || !text.is_empty() && line.start - start > option_indent => {}
                None => break,
            }
            start = next_line(within, line.end);
        }
        Self { name, argument, options, content: start..rest.end }
    }

    /// The same call, with each of its offsets as `place` gives it.
    pub fn placed(self, place: impl Fn(usize) -> usize) -> Self {
        let span = |span: Range<usize>| place(span.start)..place(span.end);
        let options = self.options.into_iter().map(|(name, value)| (name, span(value))).collect();
        Self {
            name: self.name,
            argument: span(self.argument),
            options,
            content: span(self.content),
        }
    }

    pub fn option(&self, name: &str) -> Option<Range<usize>> {
        self.options.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone())
    }

    /// Each option that has a value, with the place of that.
    pub fn options(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let filled = self.options.iter().filter(|(_, value)| !value.is_empty());
        filled.map(|(name, value)| (&**name, value.clone()))
    }

    pub fn holds(&self) -> Content {
        let name = &*self.name;
        if WITH_PROSE.contains(&name) {
            Content::Prose
        } else if VERBATIM.contains(&name) || name.contains("code") && !name.contains(':') {
            Content::Verbatim
        } else if WITH_MARKUP.contains(&name) || name.contains(':') || name.starts_with("auto") {
            Content::Markup
        } else {
            Content::Unknown
        }
    }

    /// Whether it may give its page headings or ids that its source does not show.
    pub fn generates_text(&self) -> bool {
        self.holds() != Content::Prose && (self.name.starts_with("auto") || self.name == "raw")
    }

    /// The files and the documents that it names.
    pub fn links(&self, page: &str) -> Vec<Link> {
        let include = LinkStyle::Include(Directive::Sphinx);
        let (style, role, place) = match &*self.name {
            "toctree" => return self.entries(page),
            "include" if self.option("literal").or(self.option("code")).is_none() => {
                (include, LinkRole::Embed, Some(self.argument.clone()))
            }
            "include" | "literalinclude" | "graphviz" => {
                (include, LinkRole::Link, Some(self.argument.clone()))
            }
            "image" | "figure" => (LinkStyle::Path, LinkRole::Embed, Some(self.argument.clone())),
            "raw" | "csv-table" => (include, LinkRole::Link, self.option("file")),
            // These are the cards and buttons of sphinx-design.
            _ => match self.option("link-type").map(|kind| &page[kind]) {
                Some("doc") => (LinkStyle::Doc, LinkRole::Link, self.option("link")),
                Some("ref") => (LinkStyle::Label, LinkRole::Link, self.option("link")),
                _ => return Vec::new(),
            },
        };
        // A name in angle brackets is one of docutils' own files.
        let places = place.into_iter().chain(self.option("diff"));
        let places =
            places.filter(|place| !place.is_empty() && !page[place.clone()].starts_with('<'));
        places.map(|place| Link { role, ..Link::verbatim(style, page, place) }).collect()
    }

    /// The names of the figure, the terms or the object that it defines. MyST's links can ask for them.
    pub fn defined_names(&self, page: &str) -> Vec<String> {
        let argument = &page[self.argument.clone()];
        let mut names = Vec::from_iter(self.option("name").map(|name| &page[name]));
        match &*self.name {
            "figure-md" => names.push(argument),
            "glossary" => {
                let lines = page[self.content.clone()].lines();
                names.extend(lines.filter(|line| !line.starts_with([' ', '\t', ':'])));
            }
            name if name.contains(':') => names.extend(argument.split('(').next()),
            _ => {}
        }
        names.into_iter().map(fold_name).filter(|name| !name.is_empty()).collect()
    }

    fn entries(&self, page: &str) -> Vec<Link> {
        let has_globs = self.option("glob").is_some();
        let entry = |line: Range<usize>| {
            let (title, place) = split_title(page, line.clone());
            let target = &page[place.clone()];
            let is_glob = has_globs && title.is_none() && target.contains(['*', '?', '[']);
            let style = if is_glob { LinkStyle::Glob } else { LinkStyle::Doc };
            let is_document = !["", "self"].contains(&target) && !target.contains("://");
            let link = Link::verbatim(style, page, place);
            is_document.then_some(Link { role: LinkRole::Entry, span: line, ..link })
        };
        lines(page, self.content.clone()).filter_map(entry).collect()
    }
}

/// The places of the two parts of `title <target>`, or of a target that stands alone.
pub(crate) fn split_title(
    page: &str,
    inside: Range<usize>,
) -> (Option<Range<usize>>, Range<usize>) {
    let open = page[inside.clone()].strip_suffix('>').and_then(|rest| rest.rfind('<'));
    match open.map(|at| inside.start + at).filter(|at| !page[..*at].ends_with('\\')) {
        Some(at) => (Some(trim(page, inside.start..at)), at + 1..inside.end - 1),
        None => (None, inside),
    }
}

/// Sphinx shows only the last part of `~package.Class`, and no `!`.
pub(crate) fn shown_of_target(target: &str) -> &str {
    let name = target.strip_prefix('~').filter(|name| !name.contains('/'));
    name.and_then(|name| name.rsplit('.').next()).or(target.strip_prefix('!')).unwrap_or(target)
}

/// The link that a role is, if it names a document, a label or a file. `span` is all of the role.
pub(crate) fn role_link(
    page: &str,
    name: &str,
    inside: Range<usize>,
    span: Range<usize>,
) -> Option<Link> {
    let (style, role) = match name.to_lowercase().trim_start_matches("std:") {
        "doc" => (LinkStyle::Doc, LinkRole::Link),
        "ref" | "numref" => (LinkStyle::Label, LinkRole::Link),
        "download" => (LinkStyle::Path, LinkRole::Link),
        // It may name anything, and is followed only where it names a document.
        "any" => (LinkStyle::Doc, LinkRole::Unused),
        _ => return None,
    };
    // A `!` turns the link off.
    page[inside.clone()].strip_prefix(|first| first != '!')?;
    let link = Link::verbatim(style, page, split_title(page, inside).1);
    Some(Link { target: one_line(&link.target, usize::MAX), span, role, ..link })
}

/// The source of a link to a document, changed so that it leads to a label. `None` unless it is a role.
pub fn with_label(page: &str, link: &Link, label: &str) -> Option<String> {
    let (before, after) =
        (link.span.start..link.target_span.start, link.target_span.end..link.span.end);
    let (role, title) = page[before].split_once('`')?;
    role.contains("doc")
        .then(|| [&role.replace("doc", "ref"), "`", title, label, &page[after]].concat())
}
