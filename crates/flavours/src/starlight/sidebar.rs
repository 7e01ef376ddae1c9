//! The references in a Starlight site's configuration. A slug has the style `Ref`, a folder that
//! lists itself `Glob`, an address `Html`, and a string that only may be one `Path`.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::{NewEntry, Node as Page, Result, paths};

use super::slug::slug_of;
use crate::languages::Languages;
use crate::project::Project;
use crate::settings::{Document, Editor, Leaf, Node, Value};
use crate::site_files::{SiteFiles, place_for};

#[derive(Debug)]
pub(super) struct Sidebar {
    /// Each file, with whether it has entries. The first is the main one.
    files: Vec<(String, bool)>,
    languages: Languages,
    base: String,
}

/// The object with Astro's own settings.
pub(super) fn of_astro(main: &Document) -> Option<&Node> {
    main.root.descendants().into_iter().find(|object| object.get("integrations").is_some())
}

/// How an entry names its page, and the entry with only that part of its trail which lies in the sidebar.
fn as_entry<'a>(file: &Document, leaf: &Leaf<'a>) -> Option<(LinkStyle, Leaf<'a>)> {
    let named = leaf.trail.iter().position(|step| matches!(step.key(), Some("sidebar" | "items")));
    let start =
        named.map(|at| at + 1).or(file.path.to_lowercase().contains("sidebar").then_some(0))?;
    let (keys, step) =
        (leaf.keys(), leaf.trail.last().filter(|_| !leaf.is_key && !leaf.text.contains(':'))?);
    let style = match step.key() {
        None if step.is_in_list() && matches!(keys.last(), None | Some(&"sidebar" | &"items")) => {
            LinkStyle::Ref
        }
        Some("slug") => LinkStyle::Ref,
        Some("link") => LinkStyle::Html,
        Some("directory") if keys.contains(&"autogenerate") => LinkStyle::Glob,
        _ => return None,
    };
    Some((style, Leaf { trail: leaf.trail[start..].to_vec(), ..leaf.clone() }))
}

fn entries(file: &Document) -> Vec<Leaf<'_>> {
    file.root.leaves_as_used().iter().filter_map(|leaf| Some(as_entry(file, leaf)?.1)).collect()
}

impl Sidebar {
    pub fn new(
        project: &Project,
        files: &[Document],
        (languages, base): (Languages, String),
    ) -> Self {
        let files =
            files.iter().map(|file| (project.below_root(&file.path), !entries(file).is_empty()));
        Self { files: files.collect(), languages, base }
    }
}

impl SiteFiles for Sidebar {
    fn paths(&self) -> Vec<String> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    fn references(&self, file: &Document) -> Vec<Link> {
        let link = |leaf: &Leaf<'_>| {
            let (keys, is_address) =
                (leaf.keys(), leaf.text.starts_with('/') && !leaf.text.contains('['));
            let is_redirect = keys.contains(&"redirects") || file.path.contains("redirects");
            match as_entry(file, leaf) {
                Some((LinkStyle::Ref, _)) if leaf.text == "index" => Some(Link {
                    target: "/".to_owned(),
                    ..leaf.link(LinkStyle::Ref, LinkRole::Entry)
                }),
                Some((style, _)) => Some(leaf.link(style, LinkRole::Entry)),
                None if !is_address => None,
                None if is_redirect => Some(leaf.link(
                    LinkStyle::Html,
                    if leaf.is_key { LinkRole::Redirected } else { LinkRole::Setting },
                )),
                None => (leaf.text.len() > 1 && !leaf.is_key && keys.last() != Some(&"base"))
                    .then(|| leaf.link(LinkStyle::Path, LinkRole::Setting)),
            }
        };
        file.root.leaves_as_used().iter().filter_map(link).collect()
    }

    fn entry_for(
        &self,
        (file, _): (&str, &str),
        path: &str,
        metadata: &Metadata,
    ) -> Option<String> {
        self.files.iter().find(|(own, has_entries)| own == file && *has_entries)?;
        let page =
            self.languages.locate(path).filter(|page| self.languages.is_default(page.language))?;
        let slug = paths::inside(&page.language.folder, &slug_of(path, metadata))?.to_owned();
        (!["", "404"].contains(&&*slug) && metadata.text("template") != Some("splash"))
            .then_some(slug)
    }

    fn with_entry(&self, file: &Document, entry: NewEntry<'_>) -> Option<String> {
        let (place, model) = place_for(&entries(file), entry)?;
        Editor(file).insert_after(place, &Editor(file).string(entry.target, &model.node.span))
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String> {
        let (editor, mut leaf) = (Editor(file), file.leaf_of(link)?);
        match (link.style, link.role) {
            (LinkStyle::Html, LinkRole::Redirected | LinkRole::Setting) => editor.remove(
                *leaf
                    .trail
                    .iter()
                    .rfind(|step| step.key().is_some_and(|key| key.starts_with('/')))?,
            ),
            (style, LinkRole::Entry) => {
                leaf.trail.truncate(leaf.trail.len() - usize::from(style == LinkStyle::Glob));
                editor.remove_item(&leaf, true)
            }
            _ => None,
        }
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        self.files
            .first()
            .map(|(main, _)| Some(main.clone()))
            .ok_or_else(wikismith_wiki::Error::no_redirects)
    }

    fn with_redirect(
        &self,
        path: &str,
        text: &str,
        old: Page<'_>,
        new: Page<'_>,
    ) -> Option<String> {
        if old.address == new.address {
            return Some(text.to_owned());
        }
        let file = Document::parse(path, text.to_owned()).ok()?;
        let (editor, astro) = (Editor(&file), of_astro(&file)?);
        let like = file.root.leaves().first().map_or(0..0, |leaf| leaf.node.span.clone());
        // Astro puts the site's base before the old address only.
        let [from, to] = [("", old), (&*self.base, new)].map(|(base, page)| {
            format!("/{}/", paths::join(base, page.address)).replace("//", "/")
        });
        let pair = format!("{}: {}", editor.string(&from, &like), editor.string(&to, &like));
        match astro.get("redirects") {
            Some(table) if matches!(table.value, Value::Map(_)) => editor.append(table, &pair),
            Some(_) => None,
            None => editor.append(astro, &format!("redirects: {{ {pair} }}")),
        }
    }
}
