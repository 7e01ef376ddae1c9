//! The menus in Hugo's settings. Its redirects are the `aliases` of each page.

use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::{Node, Result, paths};

use super::refs::logical_path;
use crate::builder::shortest_url;
use crate::languages::Languages;
use crate::settings::{Document, Editor, Leaf};
use crate::site_files::SiteFiles;
use crate::site_files::with_alias;

#[derive(Debug)]
pub(super) struct Menus {
    pub files: Vec<String>,
    pub languages: Languages,
    /// The languages that are served below their codes.
    pub prefixes: Vec<String>,
}

impl SiteFiles for Menus {
    fn paths(&self) -> Vec<String> {
        self.files.clone()
    }

    /// A `pageRef` in the menu of a translation is given as that translation's source.
    fn references(&self, file: &Document) -> Vec<Link> {
        let link = |leaf: &Leaf<'_>| {
            let keys: Vec<String> = leaf.keys().iter().map(|key| key.to_lowercase()).collect();
            let is_menu = |name: &str| matches!(name.split('.').next(), Some("menu" | "menus"));
            let is_in_menu =
                is_menu(paths::name(&file.path)) || keys.iter().any(|key| is_menu(key));
            let style = match keys.last().filter(|_| is_in_menu && !leaf.is_key)?.as_str() {
                "pageref" => LinkStyle::Ref,
                "url" => LinkStyle::Html,
                _ => return None,
            };
            let mut link = leaf.link(style, LinkRole::Setting);
            let file_language = paths::extension(paths::without_extension(&file.path));
            let mut names = keys.iter().map(String::as_str).chain([file_language]);
            let language = names.find_map(|name| self.languages.named(name));
            if let Some(language) =
                language.filter(|one| style == LinkStyle::Ref && !self.languages.is_default(one))
            {
                let page = Some(logical_path(leaf.text.trim_end_matches('/')))
                    .filter(|page| !page.is_empty());
                link.target = format!("{}.{}.md", page.unwrap_or("/_index"), language.code);
            }
            (!leaf.text.is_empty() && !leaf.text.starts_with('#')).then_some(link)
        };
        file.root.leaves().iter().filter_map(link).collect()
    }

    fn written(&self, file: &Document, link: &Link, target: &str) -> String {
        let is_as_written = file.leaf_of(link).is_none_or(|leaf| leaf.text == link.target);
        let (source, _) = self.languages.split_suffix(target);
        let page = Some(logical_path(&source)).filter(|page| !page.is_empty()).unwrap_or("/");
        Editor(file).string(if is_as_written { target } else { page }, &link.target_span)
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String> {
        Editor(file).remove_item(&file.leaf_of(link)?, false)
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn with_redirect(
        &self,
        _path: &str,
        text: &str,
        old: Node<'_>,
        new: Node<'_>,
    ) -> Option<String> {
        if shortest_url(old.address) == shortest_url(new.address) {
            return Some(text.to_owned());
        }
        // An alias starts at the top of its page's language.
        let [old, new] = [old, new].map(|page| {
            let language = self.prefixes.iter().find_map(|code| paths::inside(code, page.address));
            format!("/{}", language.unwrap_or(page.address))
        });
        with_alias(text, "aliases", &old, &new)
    }
}
