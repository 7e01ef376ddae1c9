//! The references in a VitePress site's configuration. An address has the style `Html`, or `Path` if
//! it may be any string, and a folder of addresses has the style `Ref`.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::{NewEntry, paths};

use super::routes::Routes;
use crate::languages::Languages;
use crate::project::Project;
use crate::settings::{Document, Editor, Leaf, Node, Step};
use crate::site_files::{SiteFiles, place_for, without_link};

#[derive(Debug)]
pub(super) struct Sidebars {
    /// Each file, with the starts of the addresses for which it has a sidebar.
    files: Vec<(String, Vec<String>)>,
    routes: Routes,
    languages: Languages,
}

/// The leaf with only that part of its trail which lies in a sidebar, and the start of the
/// addresses for which that is shown.
fn in_sidebar<'a>(file: &Document, leaf: &Leaf<'a>) -> Option<(Leaf<'a>, String)> {
    let named = leaf.trail.iter().position(|step| step.key() == Some("sidebar")).map(|at| at + 1);
    let start = named.or(file.path.to_lowercase().contains("sidebar").then_some(0))?;
    let keys = leaf.keys();
    let locale =
        keys.iter().skip_while(|key| **key != "locales").nth(1).filter(|code| **code != "root");
    let scope = keys
        .iter()
        .rfind(|key| key.starts_with('/'))
        .or(locale)
        .map_or("", |key| key.trim_matches('/'));
    Some((Leaf { trail: leaf.trail[start..].to_vec(), ..leaf.clone() }, scope.to_owned()))
}

/// The `base` that VitePress puts before the links at the end of this trail.
fn base_of<'a>(trail: &[Step<'a>]) -> Option<&'a Node> {
    trail
        .iter()
        .rev()
        .find_map(|step| step.container.get("base").filter(|base| base.text().is_some()))
}

fn is_link(leaf: &Leaf<'_>) -> bool {
    !leaf.is_key
        && leaf.trail.last().is_some_and(|step| step.key() == Some("link"))
        && !leaf.text.contains(':')
}

/// The entries of the file's sidebars, each with its scope.
fn entries(file: &Document) -> Vec<(Leaf<'_>, String)> {
    file.root
        .leaves_as_used()
        .iter()
        .filter(|leaf| is_link(leaf))
        .filter_map(|leaf| in_sidebar(file, leaf))
        .collect()
}

/// The source of a `link` to `address` below this `base`. One that lies outside it gets its own.
fn link_source(file: &Document, address: &str, base: Option<&str>, like: &Leaf<'_>) -> String {
    let string = |text: &str| Editor(file).string(&paths::decode(text), &like.node.span);
    let Some(base) = base else { return string(address) };
    match address.strip_prefix(base).filter(|rest| !rest.is_empty()) {
        Some(rest) => string(rest),
        None if like
            .parent()
            .is_some_and(|item| item.get("base").or(item.get("items")).is_some()) =>
        {
            let (folder, name) = address.rsplit_once('/').unwrap_or_default();
            let way = paths::relative(&paths::join("", base), &paths::join("", folder));
            string(
                &format!("{}{}/{name}", if base.ends_with('/') { "./" } else { "/" }, way)
                    .replace("//", "/"),
            )
        }
        None if address == "/" => format!("{}, base: {}", string("index"), string("/")),
        None => format!("{}, base: {}", string(address.trim_start_matches('/')), string("/")),
    }
}

impl Sidebars {
    pub fn new(
        project: &Project,
        files: &[Document],
        (routes, languages): (Routes, Languages),
    ) -> Self {
        let with_scopes = |file: &Document| {
            // A list that is for all pages is still only for those of its language.
            let scope = |(leaf, scope): (Leaf<'_>, String)| {
                let first =
                    paths::join("", base_of(&leaf.trail).and_then(Node::text).unwrap_or(leaf.text));
                let language = languages.named(first.split('/').next().unwrap_or_default());
                language
                    .filter(|_| scope.is_empty())
                    .map_or(scope, |language| language.folder.clone())
            };
            let mut scopes: Vec<String> = entries(file).into_iter().map(scope).collect();
            scopes.sort_unstable();
            scopes.dedup();
            (project.below_root(&file.path), scopes)
        };
        Self { files: files.iter().map(with_scopes).collect(), routes, languages }
    }

    fn language_of(&self, address: &str) -> &str {
        let first = address.trim_start_matches('/').split('/').next().unwrap_or_default();
        self.languages.named(first).map_or("", |language| &language.code)
    }
}

impl SiteFiles for Sidebars {
    fn paths(&self) -> Vec<String> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    fn references(&self, file: &Document) -> Vec<Link> {
        let link = |leaf: &Leaf<'_>| {
            let (entry, key) = (in_sidebar(file, leaf), leaf.trail.last()?.key());
            let base = entry.as_ref().and_then(|(entry, _)| base_of(&entry.trail)?.text());
            if is_link(leaf) && (leaf.text.starts_with('/') || base.is_some()) {
                let role = if entry.is_some() { LinkRole::Entry } else { LinkRole::Setting };
                let target =
                    format!("/{}{}", base.unwrap_or_default(), leaf.text).replace("//", "/");
                return Some(Link { target, ..leaf.link(LinkStyle::Html, role) });
            } else if is_link(leaf) {
                // A `base` in another module may stand before it.
                return Some(Link {
                    target: format!("/{}", leaf.text),
                    ..leaf.link(LinkStyle::Path, LinkRole::Setting)
                });
            }
            let is_of_site = key == Some("base") && entry.is_none();
            let is_folder = leaf.is_key
                || leaf.text.ends_with('/')
                || matches!(key, Some("base" | "activeMatch"));
            let style = if is_folder { LinkStyle::Ref } else { LinkStyle::Path };
            (leaf.text.len() > 1 && leaf.text.starts_with('/') && !is_of_site)
                .then(|| leaf.link(style, LinkRole::Setting))
        };
        file.root.leaves_as_used().iter().filter_map(link).collect()
    }

    fn written_together(&self, file: &Document, links: &[(&Link, String)]) -> Vec<String> {
        let leaves = file.root.leaves_as_used();
        // A `base` may follow its folder in the same change.
        let new_text = |node: &'_ Node| {
            links
                .iter()
                .find(|(link, _)| link.target_span == node.span)
                .map(|(_, new)| new.clone())
                .or(node.text().map(str::to_owned))
        };
        let source = |(link, target): &(&Link, String)| {
            let leaf =
                leaves.iter().find(|leaf| leaf.node.span == link.target_span && is_link(leaf))?;
            let base =
                in_sidebar(file, leaf).and_then(|(entry, _)| new_text(base_of(&entry.trail)?));
            let is_bare = base.is_none() && !leaf.text.starts_with('/');
            Some(link_source(
                file,
                if is_bare { target.trim_start_matches('/') } else { target },
                base.as_deref(),
                leaf,
            ))
        };
        links
            .iter()
            .map(|one| source(one).unwrap_or_else(|| self.written(file, one.0, &one.1)))
            .collect()
    }

    fn entry_for(
        &self,
        (file, _): (&str, &str),
        path: &str,
        metadata: &Metadata,
    ) -> Option<String> {
        let (route, (_, scopes)) =
            (self.routes.of(path), self.files.iter().find(|(own, _)| own == file)?);
        let language = self.language_of(&route);
        let is_shown = |scope: &String| {
            paths::inside(scope, &route).is_some() && self.language_of(scope) == language
        };
        let is_home = [paths::join(language, "index"), "404".to_owned()]
            .contains(&route.to_lowercase())
            || metadata.text("layout") == Some("home");
        let address =
            if paths::name(&route) == "index" { route.trim_end_matches("index") } else { &route };
        (scopes.iter().any(is_shown) && !is_home).then(|| format!("/{address}"))
    }

    fn with_entry(&self, file: &Document, entry: NewEntry<'_>) -> Option<String> {
        let mut all = entries(file);
        all.retain(|(leaf, scope)| {
            let first = base_of(&leaf.trail).and_then(Node::text).unwrap_or(leaf.text);
            paths::inside(scope, &entry.target[1..]).is_some()
                && self.language_of(first) == self.language_of(entry.target)
        });
        let nearest = all.iter().map(|(_, scope)| scope.len()).max()?;
        let is_near = |(leaf, scope): &(Leaf<'_>, String)| {
            scope.len() == nearest
                || entry.source.is_some_and(|link| link.target_span == leaf.node.span)
        };
        let leaves: Vec<Leaf<'_>> = all.into_iter().filter(is_near).map(|(leaf, _)| leaf).collect();
        let (place, model) = place_for(&leaves, entry)?;
        let above = model
            .trail
            .iter()
            .take_while(|step| !std::ptr::eq(step.container, place.container))
            .count();
        let base = base_of(&model.trail[..above]).and_then(Node::text);
        let link =
            link_source(file, entry.target, base, &Leaf { trail: Vec::new(), ..model.clone() });
        let editor = Editor(file);
        editor.insert_after(
            place,
            &format!("{{ text: {}, link: {link} }}", editor.string(entry.title, &model.node.span)),
        )
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String> {
        without_link(file, &file.leaf_of(link).filter(is_link)?)
    }
}
