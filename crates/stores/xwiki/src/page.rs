//! XWiki's documents as pages.

use wikismith_wiki::{Page, PageFacts, PageRef, Result};

use crate::client::Client;
use crate::model::{Document, syntax_of};
use crate::names::Reference;
use crate::scripts;

pub(crate) fn page_ref(page: &Reference, title: &str) -> Result<PageRef> {
    let title = if title.is_empty() { page.default_title() } else { title };
    Ok(PageRef { id: page.id()?, title: title.to_owned() })
}

impl Client {
    pub fn page_of(&self, reference: &Reference, document: Document) -> Result<Page> {
        let PageRef { id, title } = page_ref(reference, &document.plain_title())?;
        let is_original = reference.language().is_none();
        let translations = document.languages().filter(|_| is_original);
        let translations = translations.map(|name| reference.in_language(Some(name)));
        // Saving a translation leaves the author of the objects as it is.
        let in_objects = || scripts::in_objects(&document).filter(|_| is_original);
        let facts = PageFacts {
            translations: translations
                .filter(|one| one != reference)
                .map(|one| one.id())
                .collect::<Result<_>>()?,
            redirects_to: document.redirect().map(|location| self.redirect_target(location)),
            script: document.raw_title.as_deref().and_then(scripts::in_title).or_else(in_objects),
            is_translation: !is_original,
            in_bin: None,
        };
        Ok(Page {
            id,
            title,
            syntax: syntax_of(&document.syntax),
            syntax_name: document.syntax,
            text: document.content,
            version: document.version.version(),
            file: None,
            facts,
        })
    }

    /// A location is a page of this wiki, with or without its prefix, or else anything.
    pub fn redirect_target(&self, location: &str) -> String {
        let is_local = !location.contains(':');
        let page = is_local.then(|| Reference::of_server(location, &self.config.wiki).ok());
        let page = page.flatten().or_else(|| self.reference(location));
        page.map_or_else(|| location.to_owned(), |page| page.to_string())
    }
}
