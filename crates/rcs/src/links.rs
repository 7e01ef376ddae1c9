//! How links find pages in a local wiki: `[[Title#fragment|label]]`, and Markdown links by path.

use std::collections::HashMap;

use wikismith_markup::front_matter::{Metadata, Value};
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href, join};
use wikismith_wiki::{
    Destination, Doubt, IfMissing, LinkRules, LinkTarget, Node, PageId, Result, Spelling,
    TargetKind,
};

use crate::front_matter::{set, unique};
use crate::names::{
    file_name, id_of_file, is_markdown, is_reserved, lower, nfc, normalise, slug, split,
};

pub(crate) fn path_key(id: &str) -> String {
    ["path:", &nfc(id)].concat()
}

/// `name` is normalised. Without a folder, the key holds in the whole wiki.
pub(crate) fn name_key(folder: Option<&str>, name: &str) -> String {
    match folder {
        Some(folder) => ["name in ", folder, "/:", name].concat(),
        None => ["name:", name].concat(),
    }
}

pub(crate) struct LocalLinks;

impl LinkRules for LocalLinks {
    fn title(&self, id: &PageId, front_matter: Option<&str>, heading: Option<&str>) -> String {
        front_matter
            .or(heading.filter(|heading| !heading.is_empty()))
            .unwrap_or(split(id.as_str()).1)
            .trim()
            .to_owned()
    }

    fn is_bookkeeping(&self, key: &str) -> bool {
        ["created", "updated", "links", "category", "confidence", "schemaversion"].contains(&key)
    }

    fn is_record(&self, property: &dyn Fn(&str) -> Option<String>) -> bool {
        matches!(property("category").as_deref(), Some("decision" | "session-log"))
    }

    fn page_keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        let id = page.id.as_str();
        let (folder, stem) = split(id);
        // `c.md` is only the slug of `C++`, and no second name for it.
        let own_name = (slug(page.title) != stem).then(|| normalise(stem));
        let names = [Some(normalise(page.title)), own_name].into_iter().flatten();
        let names = names.flat_map(|name| [name_key(Some(folder), &name), name_key(None, &name)]);
        unique([path_key(id), path_key(&lower(&join(folder, stem)))].into_iter().chain(names))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        parse_link(from.id, link)
    }

    fn spellings(
        &self,
        from: Node<'_>,
        link: &Link,
        key: &str,
        to: Destination<'_>,
    ) -> Vec<Spelling> {
        let targets = if link.style == LinkStyle::Wiki {
            wiki_spellings(&link.target, key, to)
        } else {
            Vec::from_iter(Href::parse(&link.target).map(|href| {
                let has_extension = href.path.is_empty() || is_markdown(&href.path);
                let path = match to {
                    Destination::Page(page) if has_extension => page.path,
                    Destination::Page(page) => page.id.as_str(),
                    Destination::File(path) => path,
                };
                href.leading_to(paths::folder(from.path), path)
            }))
        };
        targets.into_iter().map(Spelling::Target).collect()
    }

    fn rebase(&self, from: Node<'_>, to: Node<'_>, link: &Link) -> Option<String> {
        let href = Href::parse(&link.target).filter(|_| link.style != LinkStyle::Wiki)?;
        href.rebased(paths::folder(from.path), paths::folder(to.path))
    }

    /// A fragment may also quote the heading, as in Obsidian.
    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        [anchor.id.clone()].into_iter().chain(anchor.heading.clone()).collect()
    }

    fn after_moves(&self, text: String, moves: &HashMap<PageId, PageId>) -> Result<String> {
        let moved = |file: &String| {
            let new = PageId::new(id_of_file(file)).ok().and_then(|id| moves.get(&id));
            new.map_or_else(|| file.clone(), |id| file_name(id.as_str()))
        };
        let links: Vec<String> = Metadata::parse(&text).list("links").iter().map(moved).collect();
        set(&text, "links", Value::List(&links))
    }
}

pub(crate) fn parse_link(from: &PageId, link: &Link) -> Option<LinkTarget> {
    let folder = split(from.as_str()).0;
    match link.style {
        LinkStyle::Wiki => parse_wiki_link(folder, &link.target),
        LinkStyle::Path => None,
        _ => parse_path_link(folder, link),
    }
}

fn parse_path_link(folder: &str, link: &Link) -> Option<LinkTarget> {
    let href = Href::parse(&link.target)?;
    if href.path.is_empty() {
        return Some(LinkTarget::own_page(href.fragment()));
    }
    let (path, name) = (href.from(folder), paths::name(&href.path));
    let id = id_of_file(&path);
    // We cannot see what lies outside the wiki, and its generated pages are not listed.
    let is_unseen = paths::is_above_top(&path) || is_reserved(id);
    let if_missing = if is_reserved(id) {
        IfMissing::Served
    } else if is_unseen || href.is_absolute() {
        IfMissing::Unchecked(Doubt::Elsewhere)
    } else {
        IfMissing::Broken
    };
    let is_bare = !name.is_empty() && !name.contains('.') && link.role != LinkRole::Embed;
    if is_unseen || !(is_bare || is_markdown(name)) {
        return Some(LinkTarget {
            kind: TargetKind::File,
            if_missing,
            files: vec![path],
            ..LinkTarget::default()
        });
    }
    Some(LinkTarget {
        if_missing,
        keys: unique([path_key(id), path_key(&lower(id))].into_iter()),
        files: Vec::from_iter(is_bare.then(|| path.clone())),
        fragment: href.fragment(),
        wanted: Some(file_name(id)),
        ..LinkTarget::default()
    })
}

fn parse_wiki_link(folder: &str, inside: &str) -> Option<LinkTarget> {
    let (whole, name) = wiki_target(inside);
    let id = id_of_file(name);
    // A `^` starts the id of one of Obsidian's blocks, which we do not read here.
    let fragment = whole.split_once('#').map(|(_, fragment)| fragment.trim().to_owned());
    let fragment = fragment.filter(|fragment| !fragment.is_empty() && !fragment.starts_with('^'));
    let mut parsed = LinkTarget {
        fragment,
        written: (whole != inside).then(|| whole.to_owned()),
        ..LinkTarget::default()
    };
    if name.is_empty() {
        return Some(LinkTarget { kind: TargetKind::OwnPage, ..parsed });
    } else if is_reserved(id) {
        return None;
    } else if name.contains('.') && !is_markdown(name) {
        parsed.files = unique([join(folder, name), join("", name)].into_iter());
        parsed.file_ending = Some(join("", name));
    }
    if paths::is_attachment(id) {
        return Some(LinkTarget { kind: TargetKind::File, ..parsed });
    }
    let slug = slug(id);
    parsed.wanted = Some(file_name(&slug));
    if let Some(from_the_top) = id.strip_prefix('/') {
        return Some(LinkTarget {
            keys: vec![path_key(from_the_top), name_key(None, &normalise(name))],
            ..parsed
        });
    }
    let by_name = |name: &str| {
        let name = normalise(name);
        let own_folder = (!folder.is_empty()).then(|| name_key(Some(folder), &name));
        own_folder.into_iter().chain([name_key(Some(""), &name), name_key(None, &name)])
    };
    // A `#` may belong to the title, as in `C# notes`, and so may `.md`.
    let with_hash = unique((whole != name).then(|| by_name(whole)).into_iter().flatten());
    let by_path = (!folder.is_empty()).then(|| path_key(&join(folder, id)));
    let by_path = by_path.into_iter().chain([path_key(id)]);
    let with_extension = (id != name).then(|| by_name(name)).into_iter().flatten();
    let lower = lower(id);
    let loosely =
        [&lower, &slug].into_iter().filter(|other| *other != id).map(|other| path_key(other));
    let keys_with_hash = with_hash.len();
    let keys = with_hash
        .into_iter()
        .chain(by_path)
        .chain(with_extension)
        .chain(by_name(id))
        .chain(loosely);
    Some(LinkTarget { keys: unique(keys), keys_with_hash, ..parsed })
}

/// `inside` with another name: in the form of the old one, and then by a path from the top.
fn wiki_spellings(inside: &str, key: &str, to: Destination<'_>) -> Vec<String> {
    let (whole, name) = wiki_target(inside);
    let matched = if key.ends_with(&format!(":{}", normalise(whole))) { whole } else { name };
    let names = match to {
        Destination::File(path) if name.contains('/') => vec![path.to_owned()],
        Destination::File(path) => vec![paths::name(path).to_owned(), path.to_owned()],
        Destination::Page(page) => {
            let is_by_file = key == path_key(id_of_file(name)) && name == lower(name)
                || name.contains('/') && !key.starts_with("name");
            let title_works = !is_markdown(page.title)
                && !page.title.contains(['[', ']', '|', '#', '`', '<', '\\', '\n', '\r']);
            let by_title =
                (title_works && !is_by_file && !is_markdown(matched)).then_some(page.title);
            let by_file = if is_markdown(matched) { page.path } else { page.id.as_str() };
            let plain = by_title.into_iter().chain([by_file]).map(str::to_owned);
            plain.chain([format!("/{}", page.id)]).collect()
        }
    };
    let start = inside.len() - inside.trim_start().len();
    let with_name =
        |name: String| [&inside[..start], &name, &inside[start + matched.len()..]].concat();
    names.into_iter().map(with_name).collect()
}

/// What stands before the label: with any fragment, and without.
fn wiki_target(inside: &str) -> (&str, &str) {
    // In a table the bar is written `\|`.
    let whole =
        inside.split_once('|').map_or(inside, |(target, _)| target.trim_end_matches('\\')).trim();
    (whole, whole.split_once('#').map_or(whole, |(name, _)| name.trim_end()))
}
