//! Reading what an import is to copy. Each link gets the id that its page has in the target wiki.

use serde::{Deserialize, Serialize};
use wikismith_wiki::{Error, ErrorKind, Incoming, PageId, PageRef, Result, Space, Wiki};

use super::convert::{Document, incoming_page};
use super::naming::Naming;
use crate::call::Call;

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Sources {
    pub(super) pages: Vec<Source>,
    /// The pages that cannot be copied, each with the cause.
    pub(super) unreadable: Vec<(String, String)>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Source {
    /// What it is called where it comes from.
    pub origin: String,
    pub page: PageRef,
    pub incoming: Incoming,
}

fn new_page(wiki: &Wiki, title: &str, space: &Space) -> Result<PageRef> {
    Ok(PageRef { id: wiki.id_for_title(title, space)?, title: title.trim().to_owned() })
}

impl Sources {
    fn one(origin: &str, page: PageRef, incoming: Incoming) -> Self {
        Self {
            pages: vec![Source { origin: origin.to_owned(), page, incoming }],
            unreadable: Vec::new(),
        }
    }

    pub(super) fn file(
        call: &Call<'_>,
        file: &str,
        title: Option<&str>,
        into: &Space,
    ) -> Result<Self> {
        let (wiki, document) = (call.wiki()?, Document::read(call, file, title)?);
        let page = new_page(wiki, &document.title, into)?;
        let incoming = document.incoming(wiki.syntax_for(&page.id)?)?;
        Ok(Self::one(file, page, incoming))
    }

    /// Its links lead to where the other pages would be if they were copied too.
    pub(super) fn page(
        wiki: &Wiki,
        source: &Wiki,
        name: &str,
        title: Option<&str>,
        into: &Space,
    ) -> Result<Self> {
        let original = source.get(name)?;
        let page = new_page(wiki, title.unwrap_or(&original.title), into)?;
        let mut incoming =
            incoming_page(source, &original, &page.title, wiki.syntax_for(&page.id)?)?;
        let mut linked = Vec::new();
        incoming.map_pages(|id| {
            wiki.id_for_title(&source.read(id)?.title, into).inspect(|id| linked.push(id.clone()))
        })?;
        // A page that cannot be read is only named with the missing ones.
        for id in linked
            .iter()
            .filter(|id| **id != page.id && !matches!(wiki.read_if_there(id), Ok(Some(_))))
        {
            incoming.warn(format!("It links to {id}, which is not in this wiki yet."));
        }
        Ok(Self::one(name, page, incoming))
    }

    pub(super) fn space(
        call: &Call<'_>,
        source: &Wiki,
        from: &Space,
        into: &Space,
    ) -> Result<Self> {
        let (wiki, pages) = (call.wiki()?, source.pages().list(from)?);
        if pages.is_empty() {
            let message = format!("The wiki {} has no pages in {:?}", source.name(), from.as_str());
            let hint = "List its pages to find the space.";
            return Err(Error::new(ErrorKind::NotFound, message, hint));
        }
        let (mut naming, mut all) =
            (Naming::new(source, &pages, from, wiki, into), Self::default());
        let mut read = |id: &PageId| {
            let page = naming.page(id)?;
            let mut incoming =
                incoming_page(source, &source.read(id)?, &page.title, wiki.syntax_for(&page.id)?)?;
            let mut left_out = Vec::new();
            incoming.map_pages(|linked| {
                let is_left_out = pages.binary_search_by(|page| page.id.cmp(linked)).is_err();
                left_out.extend(is_left_out.then(|| linked.clone()));
                naming.id(linked)
            })?;
            left_out.iter().for_each(|linked| {
                incoming.warn(format!("It links to {linked}, which is not copied."))
            });
            Ok::<_, Error>(Source { origin: id.to_string(), page, incoming })
        };
        for (at, PageRef { id, .. }) in pages.iter().enumerate() {
            call.client.cancel.check()?;
            match read(id) {
                Ok(page) => all.pages.push(page),
                Err(error) if error.concerns_one_page() => {
                    all.unreadable.push((id.to_string(), error.message))
                }
                Err(error) => return Err(error),
            }
            call.client.on_progress.iter().for_each(|tell| tell(at + 1, pages.len()));
        }
        Ok(all)
    }
}
