//! The references in `_config.yml` and `_data/`, where a site lists its pages for its own templates.
//! An address has the style `Ref`, and a page's file the style `Path`.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::{NewEntry, Node as Page, Result, paths};

use super::Jekyll;
use crate::builder::Builder;
use crate::settings::{Document, Editor, Leaf, Node};
use crate::site_files::{SiteFiles, needs_plugin, place_for, with_alias, without_link};

const ADDRESS_KEYS: [&str; 5] = ["url", "link", "href", "path", "permalink"];
const TITLE_KEYS: [&str; 5] = ["title", "name", "text", "label", "page"];

fn meaning(leaf: &Leaf<'_>) -> Option<(LinkStyle, LinkRole)> {
    let (keys, is_address) =
        (leaf.keys(), leaf.text.starts_with('/') && !leaf.text.starts_with("//"));
    if leaf.is_key
        || leaf.text.contains([':', '\n'])
        || matches!(
            keys.first(),
            Some(&"baseurl" | &"defaults" | &"include" | &"exclude" | &"paginate_path")
        )
    {
        return None;
    }
    let is_in_list = leaf.trail.iter().rev().take(2).any(|step| step.is_in_list());
    let is_named = leaf.trail.last()?.key().is_some_and(|key| ADDRESS_KEYS.contains(&key));
    if paths::is_markdown(leaf.text) {
        Some((
            LinkStyle::Path,
            if keys == ["header_pages"] { LinkRole::Entry } else { LinkRole::Setting },
        ))
    } else {
        is_address.then_some((
            LinkStyle::Ref,
            if is_in_list && is_named { LinkRole::Entry } else { LinkRole::Setting },
        ))
    }
}

fn entries(file: &Document) -> Vec<Leaf<'_>> {
    file.root
        .leaves()
        .into_iter()
        .filter(|leaf| meaning(leaf) == Some((LinkStyle::Ref, LinkRole::Entry)))
        .collect()
}

/// The folder of addresses in which this one lies.
fn parent(address: &str) -> &str {
    paths::folder(address.trim_matches('/'))
}

impl SiteFiles for Jekyll {
    fn paths(&self) -> Vec<String> {
        let is_data = |name: &str| ["yml", "yaml"].contains(&paths::extension(name));
        // Jekyll reads more of YAML than we do, so a file that does not parse is passed over.
        let parses = |path: &String| {
            self.project
                .in_project(path)
                .is_some_and(|path| self.project.files.settings(&path).is_ok())
        };
        let data = self.project.find(&self.config.data_folder, &is_data).into_iter().filter(parses);
        self.config.file.iter().cloned().chain(data).chain(self.templates()).collect()
    }

    fn references(&self, file: &Document) -> Vec<Link> {
        let link = |leaf: &Leaf<'_>| meaning(leaf).map(|(style, role)| leaf.link(style, role));
        file.root.leaves().iter().filter_map(link).collect()
    }

    /// A file has to list a page if it lists one that is served beside it.
    fn entry_for(
        &self,
        (file, text): (&str, &str),
        path: &str,
        metadata: &Metadata,
    ) -> Option<String> {
        let is_post = self.config.collection_of(path).is_some_and(|(one, _)| one.label == "posts");
        let file = self
            .project
            .in_project(file)
            .filter(|file| !is_post && !self.text_types().contains(&paths::extension(file)))?;
        let file = self.project.files.parse(&file, text).ok()?;
        let address = self.config.address(path, metadata, None);
        let is_beside = |leaf: &Leaf<'_>| match parent(&address) {
            "" => parent(leaf.text).is_empty(),
            folder => paths::inside(folder, parent(leaf.text)).is_some(),
        };
        (address.len() > 1 && entries(&file).iter().any(is_beside)).then(|| format!("/{address}"))
    }

    fn entry_beside_source(&self, path: &str, metadata: &Metadata) -> Option<String> {
        Some(format!("/{}", self.config.address(path, metadata, None)))
    }

    fn with_entry(&self, file: &Document, entry: NewEntry<'_>) -> Option<String> {
        let (editor, all) = (Editor(file), entries(file));
        let beside = all.iter().filter(|leaf| parent(leaf.text) == parent(entry.target));
        let beside: Vec<Link> =
            beside.map(|leaf| leaf.link(LinkStyle::Ref, LinkRole::Entry)).collect();
        let neighbours: Vec<&Link> =
            beside.iter().chain(entry.neighbours.iter().copied()).collect();
        let (place, model) = place_for(&all, NewEntry { neighbours: &neighbours, ..entry })?;
        // The new item has the keys that its model has for the address and the title.
        let item = model.parent()?;
        let pair = |(key, value): &(Node, Node)| {
            let new = if value.span == model.node.span {
                entry.target
            } else {
                TITLE_KEYS.contains(&key.text()?).then_some(entry.title)?
            };
            Some(format!("{}: {}", key.text()?, editor.string(new, &value.span)))
        };
        editor.insert_map_after(place, &item.pairs().iter().filter_map(pair).collect::<Vec<_>>())
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String> {
        without_link(file, &file.leaf_of(link).filter(|_| link.role == LinkRole::Entry)?)
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        if self.config.has_redirects { Ok(None) } else { Err(needs_plugin("jekyll-redirect-from")) }
    }

    fn with_redirect(
        &self,
        _path: &str,
        text: &str,
        old: Page<'_>,
        new: Page<'_>,
    ) -> Option<String> {
        if old.address == new.address {
            return Some(text.to_owned());
        }
        with_alias(text, self.alias_key(), &format!("/{}", old.address), new.address)
    }
}
