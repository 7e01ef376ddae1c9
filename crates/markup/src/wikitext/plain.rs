//! A heading's text as a reader sees it. Only the wiki can expand a template, so a call stays.

use super::tags::{Hidden, Tags};

/// The HTML tags that MediaWiki allows. Any other is shown as text.
const HTML_TAGS: &str = "abbr b bdi bdo big blockquote br caption center cite code data dd del dfn \
    div dl dt em font h1 h2 h3 h4 h5 h6 hr i ins kbd li mark ol p q rb rp rt rtc ruby s samp small \
    span strike strong sub sup table td th time tr tt u ul var wbr";
const SCHEMES: [&str; 7] = ["http://", "https://", "ftp://", "//", "mailto:", "irc://", "news:"];
/// Words that set something for the page, and are not shown.
const SWITCHES: [&str; 6] =
    ["__TOC__", "__NOTOC__", "__FORCETOC__", "__NOEDITSECTION__", "__NOINDEX__", "__INDEX__"];
/// How far the end of a link or tag is looked for, which keeps the time linear.
const LONGEST_SPAN: usize = 1_024;

/// Reads the headings of one page, in order.
#[derive(Default)]
pub(super) struct Reader {
    /// External links without a label are shown as numbers.
    numbered_links: usize,
}

impl Reader {
    pub fn shown(&mut self, source: &str, extension_tags: &'static [&'static str]) -> String {
        let text = without_quotes(&self.without_markup(&without_hidden(source, extension_tags)));
        let text = SWITCHES.iter().fold(text, |text, switch| text.replace(switch, ""));
        html_escape::decode_html_entities(text.trim_matches(|c: char| c.is_ascii_whitespace()))
            .into_owned()
    }

    fn without_markup(&mut self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(at) = rest.find(['[', '<']) {
            shown.push_str(&rest[..at]);
            rest = &rest[at..];
            let near = &rest[..rest.floor_char_boundary(LONGEST_SPAN)];
            let found = page_link(near).or_else(|| self.external_link(near));
            let (label, length) = found.or_else(|| html_tag(near)).unwrap_or((rest[..1].into(), 1));
            shown.push_str(&label);
            rest = &rest[length..];
        }
        shown + rest
    }

    /// The label of the link that `text` starts with, and the link's length.
    fn external_link(&mut self, text: &str) -> Option<(String, usize)> {
        let rest = text.strip_prefix('[')?;
        SCHEMES.iter().find(|scheme| starts_with_in_any_case(rest, scheme))?;
        let (inner, _) = rest.split_once(']')?;
        let label = match inner.split_once(' ').filter(|(_, label)| !label.trim().is_empty()) {
            Some((_, label)) => self.without_markup(label.trim_start()),
            None => {
                self.numbered_links += 1;
                format!("[{}]", self.numbered_links)
            }
        };
        Some((label, inner.len() + 2))
    }
}

fn page_link(text: &str) -> Option<(String, usize)> {
    let (inner, _) = text.strip_prefix("[[")?.split_once("]]")?;
    let (target, label) = inner.split_once('|').unwrap_or((inner, ""));
    if target.trim().is_empty()
        || inner.ends_with('|')
        || target.contains(['[', ']', '{', '}', '<', '>', '\n'])
    {
        return None;
    }
    let label = match label {
        _ if starts_with_in_any_case(target.trim_start(), "category:") => String::new(),
        "" => target.strip_prefix(':').unwrap_or(target).to_owned(),
        label if label.contains("[[") => return None,
        label => Reader::default().without_markup(label),
    };
    Some((label, inner.len() + 4))
}

fn html_tag(text: &str) -> Option<(String, usize)> {
    let (inner, _) = text.strip_prefix('<')?.split_once('>')?;
    let name = inner.trim_start_matches('/').split([' ', '\t', '\n', '/']).next()?;
    let is_known = HTML_TAGS.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    (is_known && !inner.contains('<')).then(|| (String::new(), inner.len() + 2))
}

fn starts_with_in_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// What `nowiki` protects becomes entities, which no later step takes for markup.
fn without_hidden(source: &str, extension_tags: &'static [&'static str]) -> String {
    let (mut tags, mut shown, mut done) = (Tags::new(source, extension_tags), String::new(), 0);
    for (at, _) in source.match_indices('<') {
        let found = if at < done { None } else { tags.hidden_at(at) };
        let Some((hidden, end)) = found else { continue };
        shown.push_str(&source[done..at]);
        match hidden {
            Hidden::Element { name: "nowiki" | "pre", content } => {
                let text = source[content].replace('\'', "&#39;");
                shown.push_str(&text.replace('[', "&#91;").replace('<', "&lt;"));
            }
            Hidden::LoneTag => shown.push_str(&source[at..end]),
            Hidden::Element { .. } | Hidden::Comment { .. } => {}
        }
        done = end;
    }
    shown + &source[done..]
}

/// Two, three or five quotes switch italics and bold. Spare ones are text.
fn without_quotes(text: &str) -> String {
    let (mut shown, mut rest) = (String::new(), text);
    let (mut italics, mut bolds, mut first_bold) = (0, 0, None);
    while let Some(at) = rest.find("''") {
        let after = rest[at..].trim_start_matches('\'');
        let count = rest.len() - at - after.len();
        let marker = if count == 4 { 3 } else { count.min(5) };
        shown.push_str(&rest[..at + count - marker]);
        italics += usize::from(marker != 3);
        bolds += usize::from(marker != 2);
        first_bold = first_bold.or((marker == 3).then_some(shown.len()));
        rest = after;
    }
    // With both left open, a bold marker is read as an apostrophe and an italic one.
    if let Some(at) = first_bold.filter(|_| italics % 2 == 1 && bolds % 2 == 1) {
        shown.insert(at, '\'');
    }
    shown + rest
}
