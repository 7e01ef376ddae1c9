//! The patterns in MkDocs' settings that stand for one path, and so are references to it.

use wikismith_markup::lines::{line_end, line_ending, line_start, next_line};
use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::paths;

use crate::project::Project;
use crate::settings::{Document, Editor, Leaf};

/// The settings with a pattern on each line.
pub(super) const KEYS: [&str; 3] = ["not_in_nav", "exclude_docs", "draft_docs"];
const WILDCARDS: [char; 3] = ['*', '?', '['];

/// Whether the pattern is a bare name, and so also matches something deeper down.
fn matches_more(project: &Project, pattern: &str) -> bool {
    let name = pattern.trim_end_matches('/');
    let is_deeper = |path: &String| path.split('/').skip(1).any(|part| part == name);
    !name.contains('/') && project.find("", &|_| true).iter().any(is_deeper)
}

/// The path that a line names, unless it has a wildcard.
fn path_in(pattern: &str) -> Option<String> {
    let is_escaped = |(at, _): (usize, &str)| pattern[..at].ends_with('\\');
    let is_plain = !pattern.is_empty()
        && !pattern.starts_with(['#', '!'])
        && pattern.match_indices(WILDCARDS).all(is_escaped);
    is_plain.then(|| pattern.replace('\\', ""))
}

fn escaped(path: &str) -> String {
    let path =
        WILDCARDS.iter().fold(path.to_owned(), |path, c| path.replace(*c, &format!("\\{c}")));
    if path.starts_with(['#', '!']) { format!("/{path}") } else { path }
}

pub(super) fn links(project: &Project, file: &Document, value: &Leaf<'_>) -> Vec<Link> {
    let whole = value.link(LinkStyle::Ref, LinkRole::Entry);
    let (mut start, source) = (whole.span.start, &file.text[whole.span.clone()]);
    let before = file.text[..start].trim_end();
    let is_block =
        source.contains('\n') || source.starts_with(['|', '>']) || !before.ends_with(':');
    let lines = source.split_inclusive('\n').filter_map(|line| {
        let pattern = line.split(" #").next()?.trim();
        let at = start + line.find(pattern)?;
        start += line.len();
        let span = at..at + pattern.len();
        let target = path_in(pattern).filter(|_| !pattern.starts_with(['|', '>', '"', '\'']))?;
        Some(Link { target, target_span: span.clone(), span, ..whole.clone() })
    });
    let mut links: Vec<Link> = lines.filter(|_| is_block).collect();
    let single = path_in(value.text.trim()).filter(|path| !is_block && !path.contains('\n'));
    links.extend(single.map(|target| Link { target, ..whole }));
    links.retain(|link| !matches_more(project, &link.target));
    links
}

pub(super) fn written(project: &Project, file: &Document, link: &Link, target: &str) -> String {
    let path = paths::decode(target);
    let pattern = escaped(&if matches_more(project, &path) { format!("/{path}") } else { path });
    if is_line(file, link) { pattern } else { Editor(file).string(&pattern, &link.target_span) }
}

/// Whether the link has a line to itself.
fn is_line(file: &Document, link: &Link) -> bool {
    file.text[line_start(&file.text, link.span.start)..link.span.start].trim().is_empty()
}

/// The file with a pattern for `path` after that of `link`.
pub(super) fn with_another(file: &Document, link: &Link, path: &str) -> Option<String> {
    let (editor, text, new) = (Editor(file), &file.text, escaped(&format!("/{path}")));
    if !is_line(file, link) {
        let both = format!("{}\n{new}", escaped(&link.target));
        return editor.replace(link.span.clone(), &editor.string(&both, &link.span));
    }
    let (indent, end) =
        (&text[line_start(text, link.span.start)..link.span.start], line_end(text, link.span.end));
    editor.replace(end..end, &format!("{}{indent}{new}", line_ending(text)))
}

pub(super) fn without(file: &Document, link: &Link) -> Option<String> {
    let line = line_start(&file.text, link.span.start)..next_line(&file.text, link.span.end);
    if is_line(file, link) {
        Editor(file).replace(line, "")
    } else {
        Editor(file).replace(link.span.clone(), "''")
    }
}
