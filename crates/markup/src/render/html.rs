//! The pieces of HTML that the renderers of all syntaxes write.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// It starts each id, so that none can be taken for one of the page around the text.
pub const ID_PREFIX: &str = "s-";
pub const CLASSES: [&str; 17] = [
    "box",
    "box-title",
    "note",
    "tip",
    "caution",
    "danger",
    PLAIN,
    TAB,
    EMBED,
    "caption",
    "definition",
    "footnote",
    "math",
    "stand-in",
    "broken",
    "unfollowed",
    "term",
];
/// The kinds of box that have no colour.
pub(crate) const PLAIN: &str = "plain";
pub(crate) const TAB: &str = "tab";
pub(crate) const EMBED: &str = "embed";

const IN_FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Where a link leads, for whoever shows the page.
#[derive(Debug, Clone)]
pub enum Target {
    /// `title` is that of the page, or of the heading that is named.
    Page {
        url: String,
        title: String,
    },
    File {
        url: String,
        is_picture: bool,
    },
    Broken {
        url: String,
        cause: String,
    },
    /// It is not known to be broken, but cannot be followed from here.
    Unknown {
        cause: String,
    },
}

/// The id of the element that stands for an anchor.
pub fn element_id(anchor: &str) -> String {
    format!("{ID_PREFIX}{}", anchor.replace(char::is_whitespace, "+"))
}

/// What ends an address that leads to an anchor, with its `#`.
pub fn fragment(anchor: &str) -> String {
    format!("#{}", utf8_percent_encode(&element_id(anchor), IN_FRAGMENT))
}

pub(crate) fn text(text: &str) -> Cow<'_, str> {
    html_escape::encode_text(text)
}

pub(crate) fn attribute(value: &str) -> Cow<'_, str> {
    html_escape::encode_double_quoted_attribute(value)
}

pub(crate) fn or<'a>(given: &'a str, fallback: &'a str) -> &'a str {
    if given.trim().is_empty() { fallback } else { given }
}

pub(crate) fn link_tags(target: &Target) -> (String, &'static str) {
    match target {
        Target::Page { url, .. } | Target::File { url, .. } => {
            (format!("<a href=\"{}\">", attribute(url)), "</a>")
        }
        Target::Broken { url, cause } => {
            let (url, cause) = (attribute(url), attribute(cause));
            (format!("<a class=\"broken\" title=\"Broken: {cause}\" href=\"{url}\">"), "</a>")
        }
        Target::Unknown { cause } => {
            let cause = attribute(cause);
            (format!("<span class=\"unfollowed\" title=\"Not followed: {cause}\">"), "</span>")
        }
    }
}

/// For a link that the wiki does not know. Only a whole address can be followed from elsewhere.
pub(crate) fn external_link_tags(address: &str) -> (String, &'static str) {
    let has_scheme = address.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'));
    if has_scheme || address.starts_with("//") {
        (format!("<a href=\"{}\">", attribute(address)), "</a>")
    } else {
        link_tags(&Target::Unknown { cause: format!("only the site knows {address}") })
    }
}

pub(crate) fn picture(url: &str, description: &str, width: Option<&str>) -> String {
    let width = width.map(|width| format!(" width=\"{}\"", attribute(width))).unwrap_or_default();
    format!("<img src=\"{}\" alt=\"{}\"{width}>", attribute(url), attribute(description))
}

pub(crate) fn absent_picture(description: &str, address: &str) -> String {
    let name = or(description, address.rsplit('/').next().unwrap_or_default());
    format!(
        "<span class=\"stand-in\" title=\"{}\">Picture: {}</span>",
        attribute(address),
        text(name)
    )
}

/// What stands for a macro or a component, whose output only the site's builder knows.
pub(crate) fn stand_in(source: &str) -> String {
    format!("<span class=\"stand-in\">{}</span>", text(source))
}

pub(crate) fn math(source: &str) -> String {
    format!("<span class=\"math\">{}</span>", text(source))
}

/// The colour of an admonition with this name. `None` if no builder has such a one.
pub(crate) fn admonition(name: &str) -> Option<&'static str> {
    Some(match &*name.to_lowercase() {
        "note" | "info" | "abstract" | "summary" | "seealso" | "todo" | "question" | "faq"
        | "help" | "example" | "admonition" | "aside" | "alert" | "notice" | "callout" => "note",
        "tip" | "hint" | "success" | "check" | "done" => "tip",
        "warning" | "caution" | "attention" | "important" | "deprecated" => "caution",
        "danger" | "error" | "failure" | "fail" | "bug" | "missing" => "danger",
        _ => return None,
    })
}

/// The start of a box, up to the text of its title.
pub(crate) fn open_title(kind: &str) -> String {
    format!("<div class=\"box {kind}\"><p class=\"box-title\">")
}

/// The start of a box, which `</div>` ends. `title` is HTML, and may be empty.
pub(crate) fn open_box(kind: &str, title: &str) -> String {
    match title {
        "" => format!("<div class=\"box {kind}\">"),
        _ => format!("{}{title}</p>", open_title(kind)),
    }
}

/// A name such as `note`, as the HTML of a title.
pub(crate) fn as_title(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    text(&first.chain(letters.flat_map(char::to_lowercase)).collect::<String>()).into_owned()
}

/// The text of HTML, with a space at the edges of each block.
pub(crate) fn text_of(html: &str) -> String {
    const INLINE: [&str; 9] = ["a", "b", "code", "em", "i", "mark", "span", "strong", "sup"];
    let (mut plain, mut rest) = (String::new(), html);
    while let Some((before, tag)) = rest.split_once('<') {
        plain += before;
        let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap_or_default();
        let end = match name {
            _ if tag.starts_with("!--") => "-->",
            "script" | "style" if !tag.starts_with('/') => &format!("</{name}>"),
            _ => ">",
        };
        plain += if INLINE.contains(&name) { "" } else { " " };
        rest = tag.split_once(end).map_or("", |(_, after)| after);
    }
    html_escape::decode_html_entities(&(plain + rest)).into_owned()
}

/// The lines of `block` without the indentation that they share, and without blank ones around them.
pub(crate) fn dedented(block: &str) -> String {
    let lines: Vec<&str> =
        block.trim_end().lines().skip_while(|line| line.trim().is_empty()).collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min();
    let cut = |line: &&str| format!("{}\n", &line[shared.unwrap_or(0).min(indent(line))..]);
    lines.iter().map(cut).collect()
}
