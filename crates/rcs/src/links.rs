//! How links find pages in a local wiki: `[[Title#fragment|label]]`, and Markdown links by path.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use wikismith_folder::paths::join;
use wikismith_markup::front_matter::{Metadata, Value, has_block};
use wikismith_markup::{Link, LinkStyle, Splice};
use wikismith_wiki::{LinkRules, PageId, PageRef, Result, is_attachment};

use crate::front_matter::{set, unique};
use crate::names::{
    self, file_name, id_of_file, is_markdown, is_reserved, lower, nfc, normalise, slug, split,
};

/// What would end or change a Markdown destination.
const DESTINATION: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'%')
    .add(b'#')
    .add(b'?')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b':')
    .add(b'&');

pub(crate) fn path_key(id: &str) -> String {
    format!("path:{}", nfc(id))
}

/// `name` is normalised. Without a folder, the key holds in the whole wiki.
pub(crate) fn name_key(folder: Option<&str>, name: &str) -> String {
    folder.map_or_else(|| format!("name:{name}"), |folder| format!("name in {folder}/:{name}"))
}

pub(crate) fn destination(path: &str) -> String {
    let encode = |c: char| {
        if c.is_ascii() {
            utf8_percent_encode(&c.to_string(), DESTINATION).to_string()
        } else {
            c.to_string()
        }
    };
    path.chars().map(encode).collect()
}

pub(crate) struct LocalLinks;

impl LinkRules for LocalLinks {
    fn page_keys(&self, page: &PageRef) -> Vec<String> {
        let id = page.id.as_str();
        let (folder, stem) = split(id);
        // `c.md` is only the slug of `C++`, and no second name for it.
        let own_name = (slug(&page.title) != stem).then(|| normalise(stem));
        let names = [Some(normalise(&page.title)), own_name].into_iter().flatten();
        let names = names.flat_map(|name| [name_key(Some(folder), &name), name_key(None, &name)]);
        unique([path_key(id), path_key(&lower(&join(folder, stem)))].into_iter().chain(names))
    }

    fn link_keys(&self, from: &PageId, link: &Link) -> Vec<String> {
        let folder = split(from.as_str()).0;
        if link.style == LinkStyle::Markdown {
            return unique(
                markdown_target(folder, &link.target)
                    .iter()
                    .flat_map(|id| [path_key(id), path_key(&lower(id))]),
            );
        }
        let (whole, name) = wiki_target(&link.target);
        let id = id_of_file(name);
        let lower_id = lower(id);
        if name.is_empty() || is_reserved(id) || is_attachment(id) {
            return Vec::new();
        }
        if let Some(from_the_top) = id.strip_prefix('/') {
            return vec![path_key(from_the_top), name_key(None, &normalise(name))];
        }
        let by_name = |name: &str| {
            let name = normalise(name);
            [name_key(Some(folder), &name), name_key(Some(""), &name), name_key(None, &name)]
        };
        // A `#` may belong to the title, as in `C# notes`, and so may `.md`.
        let with_hash = (whole != name).then(|| by_name(whole)).into_iter().flatten();
        let by_path = [path_key(&join(folder, id)), path_key(id)];
        let with_extension = (id != name).then(|| by_name(name)).into_iter().flatten();
        let loosely = [path_key(&lower_id), path_key(&slug(id))];
        unique(with_hash.chain(by_path).chain(with_extension).chain(by_name(id)).chain(loosely))
    }

    fn files(&self, from: &PageId, link: &Link) -> Vec<String> {
        let folder = split(from.as_str()).0;
        if link.style == LinkStyle::Markdown {
            let is_bare = relative_path(&link.target).is_some_and(|path| !is_markdown(path));
            return markdown_target(folder, &link.target).filter(|_| is_bare).into_iter().collect();
        }
        let name = wiki_target(&link.target).1;
        if is_markdown(name) || !name.contains('.') {
            return Vec::new();
        }
        unique([join(folder, name), name.trim_start_matches('/').to_owned()].into_iter())
    }

    fn retarget(&self, from: &PageId, link: &Link, key: &str, to: &PageRef) -> Splice {
        if link.style == LinkStyle::Markdown {
            let (path, rest) =
                link.target.split_at(link.target.find(['#', '?']).unwrap_or(link.target.len()));
            let file =
                if is_markdown(path) { file_name(to.id.as_str()) } else { to.id.to_string() };
            let text =
                destination(&relative(split(from.as_str()).0, &file)) + &rest.replace(' ', "%20");
            return Splice { span: link.target_span.clone(), text };
        }
        let name = wiki_target(&link.target).1;
        let (span, matched) = matched_part(link, key);
        let is_by_file = key == path_key(id_of_file(name)) && name == lower(name)
            || name.contains('/') && key.starts_with("path:");
        let title_works = !to.id.as_str().contains('/')
            && !is_markdown(&to.title)
            && !to.title.contains(['[', ']', '|', '#', '`', '<', '\\', '\n', '\r']);
        let text = match (is_markdown(matched), is_by_file || !title_works) {
            (true, _) => file_name(to.id.as_str()),
            (false, true) => to.id.to_string(),
            (false, false) => to.title.clone(),
        };
        Splice { span, text }
    }

    fn retarget_exactly(&self, link: &Link, key: &str, to: &PageId) -> Option<Splice> {
        (link.style == LinkStyle::Wiki)
            .then(|| Splice { span: matched_part(link, key).0, text: format!("/{to}") })
    }

    fn rebase(&self, from: &PageId, to: &PageId, source: &str) -> Option<String> {
        let [old, new] = [from, to].map(|id| destination(split(id.as_str()).0));
        let whole = relative_path(source).filter(|path| !path.is_empty() && old != new)?;
        let (mut folder, mut path) = (&*old, whole.trim_start_matches("./"));
        while let Some(above) = path.strip_prefix("../").filter(|_| !folder.is_empty()) {
            (folder, path) = (folder.rsplit_once('/').map_or("", |(parent, _)| parent), above);
        }
        let path = relative(&new, &join(folder, path));
        let here = if path.is_empty() || has_scheme(&path) { "./" } else { "" };
        Some(format!("{here}{path}{}", &source[whole.len()..]))
    }

    fn title(&self, id: &PageId, front_matter: Option<&str>, heading: Option<&str>) -> String {
        front_matter
            .or(heading.filter(|heading| !heading.is_empty()))
            .unwrap_or(split(id.as_str()).1)
            .trim()
            .to_owned()
    }

    fn wanted(&self, from: &PageId, link: &Link) -> String {
        file_name(&match link.style {
            LinkStyle::Markdown => {
                markdown_target(split(from.as_str()).0, &link.target).unwrap_or_default()
            }
            LinkStyle::Wiki => slug(id_of_file(wiki_target(&link.target).1)),
        })
    }

    fn after_move(
        &self,
        mut text: String,
        from: &PageId,
        to: &PageRef,
        is_moved: bool,
    ) -> Result<String> {
        let (old, new) = (file_name(from.as_str()), file_name(to.id.as_str()));
        let mut links = Metadata::parse(&text).list("links").to_vec();
        links.iter_mut().filter(|link| **link == old).for_each(|link| link.clone_from(&new));
        text = set(&text, "links", Value::List(&links))?;
        if is_moved && has_block(&text) {
            text = set(&text, "title", Value::Text(&to.title))?;
        }
        Ok(text)
    }
}

/// The part of a `[[link]]` that found a page by `key`, and its place.
fn matched_part<'a>(link: &'a Link, key: &str) -> (std::ops::Range<usize>, &'a str) {
    let (whole, name) = wiki_target(&link.target);
    let matched = if key.ends_with(&format!(":{}", normalise(whole))) { whole } else { name };
    let start = link.target_span.start + link.target.len() - link.target.trim_start().len();
    (start..start + matched.len(), matched)
}

/// What stands before the label: with any fragment, and without.
fn wiki_target(inside: &str) -> (&str, &str) {
    // In a table the bar is written `\|`.
    let whole =
        inside.split_once('|').map_or(inside, |(target, _)| target.trim_end_matches('\\')).trim();
    (whole, whole.split_once('#').map_or(whole, |(name, _)| name.trim_end()))
}

/// A destination without its query and fragment, unless it is a URL or starts at the root.
fn relative_path(target: &str) -> Option<&str> {
    target.split(['#', '?']).next().filter(|path| !has_scheme(path) && !path.starts_with('/'))
}

fn has_scheme(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| first.contains(':'))
}

/// The id that a relative destination spells, unless it leaves the wiki or is another kind of file.
fn markdown_target(folder: &str, target: &str) -> Option<String> {
    let path = percent_decode_str(relative_path(target)?).decode_utf8().ok()?;
    let name = path
        .rsplit('/')
        .next()
        .filter(|name| is_markdown(name) || !(name.is_empty() || name.contains('.')))?;
    let mut parts: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in path[..path.len() - name.len()].split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    let id = names::parse_id(&join(&parts.join("/"), name)).ok()?;
    (!is_reserved(id.as_str())).then(|| id.to_string())
}

fn relative(folder: &str, path: &str) -> String {
    let from: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<&str> = path.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
