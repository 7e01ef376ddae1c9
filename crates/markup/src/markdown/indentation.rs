//! Blocks whose indentation or HTML would make CommonMark take live text for code.

use super::options::Extension;
use crate::Splice;

const BLANKS: [char; 2] = [' ', '\t'];

/// Each line without its line break, with its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |next, end| {
        let start = std::mem::replace(next, end + 1);
        (start < text.len()).then(|| (start, text[start..end].trim_end_matches('\r')))
    })
}

/// What makes CommonMark read `text` as a builder with this extension does.
pub(super) fn splices(text: &str, extension: Extension) -> Vec<Splice> {
    match extension {
        Extension::PythonMarkdown => python_markdown(text),
        Extension::Mdx => mdx(text),
        Extension::Liquid => kramdown(text),
        _ => Vec::new(),
    }
}

/// An element with `markdown="1"` holds Markdown, and so does what follows an end tag. Liquid's
/// `endraw` is gone before the fence after it is read.
fn kramdown(text: &str) -> Vec<Splice> {
    const END_RAW: &str = "{% endraw %}";
    let splice = |(start, line): (usize, &str)| {
        let content = line.trim_start_matches(BLANKS);
        let at = start + line.len() - content.len();
        if content.strip_prefix(END_RAW).and_then(fence_run).is_some() {
            return Some(Splice { span: at..at + END_RAW.len(), text: String::new() });
        }
        let ends_block = content.contains(" markdown=") || content.starts_with("</");
        (ends_block && is_tags(content)).then(|| end_html_block(start, line))
    };
    lines(text).filter_map(splice).collect()
}

fn insertion(at: usize, text: &str) -> Splice {
    Splice { span: at..at, text: text.to_owned() }
}

/// A blank line after a line of tags ends the HTML block, so that what follows is Markdown.
fn end_html_block(start: usize, line: &str) -> Splice {
    insertion(start + line.len(), "\n")
}

/// An admonition, tab or definition becomes a list item, whose body is indented in the same way.
/// Lines in code are rewritten too, which does no harm: they stay code.
fn python_markdown(text: &str) -> Vec<Splice> {
    let mut splices = Vec::new();
    for (start, line) in lines(text) {
        let content = line.trim_start_matches(BLANKS);
        if !content.starts_with(['!', '?', '=', ':', '#', '<']) {
            continue;
        }
        let at = start + line.len() - content.len();
        let after_hashes = line.trim_start_matches('#');
        let level = line.len() - after_hashes.len();
        if let Some(length) = opener_length(content) {
            let as_item = |span| Splice { span, text: "-   ".to_owned() };
            // A definition may start with an admonition.
            let inner = opener_length(&content[length..]).filter(|_| content.starts_with(':'));
            splices.push(as_item(at..at + length));
            splices.extend(inner.map(|more| as_item(at + length..at + length + more)));
        } else if (1..=6).contains(&level) && after_hashes.starts_with(|c| !BLANKS.contains(&c)) {
            splices.push(insertion(start + level, " "));
        } else if is_tags(content) && (content.contains(" markdown") || content.starts_with("</")) {
            splices.push(end_html_block(start, line));
        }
    }
    splices
}

/// The length of what starts an admonition, a tab or a definition, with its blanks.
fn opener_length(content: &str) -> Option<usize> {
    let (marker, rest) = content.split_once(' ')?;
    let rest = match (marker, rest.trim_start_matches(' ')) {
        ("===", rest) => rest.strip_prefix('"')?,
        ("!!!" | "???" | "???+" | "===!" | "===+" | ":", rest) => rest,
        _ => return None,
    };
    Some(content.len() - rest.len())
}

fn is_tags(content: &str) -> bool {
    content.starts_with('<') && content.trim_end().ends_with('>')
}

/// Removes all indentation but that which nests text in a list. Code loses only that of its fence.
fn mdx(text: &str) -> Vec<Splice> {
    let mut splices = Vec::new();
    // The indentation of the outermost list that is open, and the run that opened a fence.
    let (mut list, mut fence): (Option<usize>, Option<&str>) = (None, None);
    let mut fence_margin = 0;
    for (start, line) in lines(text) {
        let content = line.trim_start_matches(BLANKS);
        if content.is_empty() {
            continue;
        }
        let indent = line.len() - content.len();
        let item = list_item_text(content);
        if fence.is_none() && list.is_none_or(|margin| indent <= margin) {
            list = item.map(|_| indent);
        }
        let removed = match fence {
            Some(run) if !closes_fence(content, run) => fence_margin.min(indent),
            _ => list.map_or(indent, |margin| margin.min(indent)),
        };
        if removed > 0 {
            splices.push(Splice { span: start..start + removed, text: String::new() });
        }
        match fence {
            Some(run) if closes_fence(content, run) => fence = None,
            Some(_) => {}
            None if is_tags(content) => splices.push(end_html_block(start, line)),
            None => (fence, fence_margin) = (fence_run(item.unwrap_or(content)), removed),
        }
    }
    splices
}

/// What follows the marker, if the line starts a list item.
pub(super) fn list_item_text(content: &str) -> Option<&str> {
    let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if after_number == content { &['-', '*', '+'] } else { &['.', ')'] };
    Some(after_number.strip_prefix(marks)?.strip_prefix(BLANKS)?.trim_start_matches(BLANKS))
}

/// The run of backticks or tildes with which a line opens a fence.
pub(super) fn fence_run(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = content.trim_start_matches(mark);
    let run = &content[..content.len() - info.len()];
    (run.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some(run)
}

pub(super) fn closes_fence(content: &str, run: &str) -> bool {
    fence_run(content).is_some_and(|own| own.starts_with(run) && own == content.trim_end())
}
