//! A site's navigation and redirects, in the terms of the wiki crate.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole};
use wikismith_wiki::{
    Error, Layout, Navigation, NewEntry, Node, PageId, Result, SourceFile, Surroundings,
};

use crate::settings::{Editor, Value};
use crate::site::Site;
use crate::{listing, toctree};

impl Navigation for Site {
    fn page(&self) -> Option<PageId> {
        self.page_at(
            &self
                .wiki_path(self.builder.navigation_page().or(self.builder.root_page())?.to_owned()),
        )
    }

    fn is_in_pages(&self) -> bool {
        self.builder.root_page().is_some()
    }

    fn entry_for(&self, file: &SourceFile, path: &str, metadata: &Metadata) -> Option<String> {
        let path = Some(self.builder_path(path)).filter(|path| !self.is_passed_over(path))?;
        if self.may_have_toctree(file) {
            return self.builder.entry_in_page(&self.builder_path(&file.path), &path, metadata);
        } else if self.is_listing(file) {
            let is_listed_anyway =
                self.builder.listing().is_none() && listing::covers(&file.text, &path);
            let is_wanted = self.builder.navigation_page() != Some(&path) && !is_listed_anyway;
            return is_wanted.then(|| path.into_owned());
        }
        self.builder.site_files()?.entry_for(
            (&self.builder_path(&file.path), &file.text),
            &path,
            metadata,
        )
    }

    fn entry_beside_source(&self, path: &str, metadata: &Metadata) -> Option<String> {
        self.builder.site_files()?.entry_beside_source(&self.builder_path(path), metadata)
    }

    fn is_for_own_folder(&self, file: &SourceFile) -> bool {
        self.builder.site_files().is_some_and(|files| files.is_for_own_folder(&file.path))
    }

    fn with_entry(&self, file: &SourceFile, entry: NewEntry<'_>) -> Option<String> {
        if self.may_have_toctree(file) {
            return toctree::with_entry(self.syntax(&file.path), &file.text, entry);
        } else if self.is_listing(file) {
            return listing::with_entry(&file.text, entry);
        }
        self.builder.site_files()?.with_entry(&self.document(file).ok()?, entry)
    }

    fn without(&self, file: &SourceFile, link: &Link) -> Option<String> {
        if self.may_have_toctree(file) {
            return toctree::without(&file.text, link);
        } else if self.is_listing(file) {
            return listing::without(&file.text, link);
        }
        self.builder.site_files()?.without(&self.document(file).ok()?, link)
    }

    /// A label is the key of its entry, as in MkDocs, or stands beside it.
    fn relabelled(&self, file: &SourceFile, link: &Link, [old, new]: [&str; 2]) -> Option<String> {
        if self.may_have_toctree(file) {
            return toctree::relabelled(&file.text, link, [old, new]);
        } else if self.is_listing(file) {
            return listing::relabelled(&file.text, link, [old, new]);
        }
        let file = self.document(file).ok().filter(|_| link.role != LinkRole::Redirected)?;
        let item = file.leaf_of(link)?.parent()?;
        let label = match item.pairs() {
            [(key, _)] => key,
            _ => ["label", "name", "text", "title"].iter().find_map(|key| item.get(key))?,
        };
        let is_title = matches!(&label.value, Value::Text(text) if text == old);
        Editor(&file)
            .replace(label.span.clone(), &Editor(&file).string(new, &label.span))
            .filter(|_| is_title)
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        let file = self.builder.site_files().ok_or_else(Error::no_redirects)?.redirects_file()?;
        Ok(file.map(|path| self.wiki_path(path)))
    }

    fn with_redirect(&self, file: &SourceFile, old: Node<'_>, new: Node<'_>) -> Option<String> {
        let paths = [old, new].map(|page| self.builder_path(page.path));
        let (old, new) = (Node { path: &paths[0], ..old }, Node { path: &paths[1], ..new });
        self.builder.site_files()?.with_redirect(
            &self.project_path(&file.path),
            &file.text,
            old,
            new,
        )
    }
}
