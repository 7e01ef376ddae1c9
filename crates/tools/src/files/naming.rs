//! What each page of a source is called in the wiki that it is copied to. The answer depends only
//! on the source, so a copy that is run again finds its own pages.

use std::collections::HashMap;

use wikismith_wiki::{Error, PageId, PageRef, Provider, Result, Space, Wiki, paths};

pub(super) struct Naming<'a> {
    target: &'a Wiki,
    from: &'a Space,
    into: &'a Space,
    /// Where both wikis are files in folders, a page keeps its path.
    keeps_paths: bool,
    /// The title that each page of the source gets.
    titles: HashMap<PageId, String>,
    known: HashMap<PageId, PageId>,
}

impl<'a> Naming<'a> {
    /// `pages` are all that links may lead to.
    pub fn new(
        source: &Wiki,
        pages: &[PageRef],
        from: &'a Space,
        target: &'a Wiki,
        into: &'a Space,
    ) -> Self {
        let has_folders = |wiki: &Wiki| {
            let can = wiki.capabilities();
            can.spaces && can.list == Provider::Catalog
        };
        let keeps_paths = has_folders(source) && has_folders(target);
        // Many wikis make one name of titles that differ only in their signs.
        let fold = |title: &str| title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let mut counts: HashMap<String, usize> = HashMap::new();
        for page in pages {
            *counts.entry(fold(&page.title)).or_default() += 1;
        }
        let title = |page: &PageRef| match counts[&fold(&page.title)] {
            2.. if !keeps_paths => {
                format!("{} ({})", page.title, page.id.as_str().replace('/', " "))
            }
            _ => page.title.clone(),
        };
        let titles = pages.iter().map(|page| (page.id.clone(), title(page))).collect();
        Self { target, from, into, keeps_paths, titles, known: HashMap::new() }
    }

    pub fn page(&mut self, id: &PageId) -> Result<PageRef> {
        Ok(PageRef { id: self.id(id)?, title: self.title(id).to_owned() })
    }

    pub fn id(&mut self, source: &PageId) -> Result<PageId> {
        if let Some(id) = self.known.get(source) {
            return Ok(id.clone());
        }
        let id = if self.keeps_paths {
            let path =
                paths::inside(self.from.as_str(), source.as_str()).unwrap_or(source.as_str());
            self.target.names().parse_id(&self.into.join(path))?
        } else {
            self.by_title(self.title(source))?
        };
        self.known.insert(source.clone(), id.clone());
        Ok(id)
    }

    fn title<'t>(&'t self, id: &'t PageId) -> &'t str {
        self.titles.get(id).map_or(id.as_str(), String::as_str)
    }

    /// A title may hold characters that this wiki cannot have in a name.
    fn by_title(&self, title: &str) -> Result<PageId> {
        self.target.id_for_title(title, self.into).or_else(|refusal: Error| {
            let plain = title.replace(|c| "#|[]{}<>/\\".contains(c), "-");
            if plain == title { Err(refusal) } else { self.target.id_for_title(&plain, self.into) }
        })
    }
}
