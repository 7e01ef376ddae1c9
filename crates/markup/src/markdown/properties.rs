//! The values in front matter that name a page or a file.

use std::ops::Range;

use super::html::run;
use super::indentation::lines;
use super::links::wiki_links;
use super::options::{Extension, Markdown};
use super::parser::Spans;
use crate::{Link, LinkRole, LinkStyle};

/// These give the page a name or an address of its own, and `links` is kept by the local wiki.
const OWN_NAMES: [&str; 9] =
    ["title", "aliases", "alias", "slug", "url", "permalink", "redirect_from", "tags", "links"];
const NEIGHBOURS: [&str; 2] = ["pagination_next", "pagination_prev"];
const FILE_TYPES: [&str; 14] = [
    "md", "mdx", "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "mp4", "webm", "mp3", "pdf",
    "zip",
];

/// `block` is the page up to the end of its front matter.
pub(super) fn links(block: &str, markdown: Markdown) -> Vec<Link> {
    let mut links = Vec::new();
    if markdown.wiki_links {
        let is_quoted = |link: &Link| {
            block[..link.span.start].ends_with(['"', '\''])
                && block[link.span.end..].starts_with(['"', '\''])
        };
        links.extend(wiki_links(block, &Spans::default()).filter(is_quoted));
    }
    let mut key = "";
    for (start, line) in lines(block) {
        let item = run(line, 0, |c| c.is_whitespace() || c == '-');
        let name_end = run(line, item, |c| c.is_alphanumeric() || "_-".contains(c));
        let separator = run(line, name_end, |c| c == ' ');
        let has_key = name_end > item && line[separator..].starts_with([':', '=']);
        if has_key {
            key = &line[item..name_end];
        }
        let is_neighbour = markdown.extension == Extension::Mdx && NEIGHBOURS.contains(&key);
        let is_address = markdown.link_keys && has_key && key == "link";
        if OWN_NAMES.contains(&key) || !is_neighbour && !is_address && !line.contains('.') {
            continue;
        }
        for value in values(line, if has_key { separator + 1 } else { item }) {
            let style = match &line[value.clone()] {
                "" | "null" => continue,
                _ if is_neighbour && has_key => LinkStyle::Ref,
                _ if is_address => LinkStyle::Html,
                text if is_path(text) => LinkStyle::Path,
                _ => continue,
            };
            links.push(Link::verbatim(style, block, start + value.start..start + value.end));
        }
    }
    links.into_iter().map(|link| Link { role: LinkRole::Property, ..link }).collect()
}

/// The places of the value that starts at `from`, or of the items of its list, without quotes.
fn values(line: &str, from: usize) -> Vec<Range<usize>> {
    let line = &line[..line[from..].find(" #").map_or(line.len(), |at| from + at)];
    let is_list = line[from..].trim_start().starts_with('[');
    let is_filler =
        |c: char| c.is_whitespace() || "\"',".contains(c) || is_list && "[]".contains(c);
    let mut start = from;
    let items = line[from..].split_inclusive(|c| is_list && c == ',').map(|item| {
        let first = start + item.len() - item.trim_start_matches(is_filler).len();
        start += item.len();
        first..first + item.trim_matches(is_filler).len()
    });
    items.collect()
}

/// A sentence can end in a file's name too, so a path with spaces has to have a folder.
fn is_path(value: &str) -> bool {
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let starts_with_folder = value.split(' ').next().is_some_and(|first| first.contains('/'));
    FILE_TYPES.iter().any(|known| extension.eq_ignore_ascii_case(known))
        && !value.contains([':', '*', '{', '[', '|', '\\'])
        && (starts_with_folder || !value.contains(' '))
}
