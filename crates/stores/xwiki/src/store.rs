//! The [`Store`] over one wiki of an XWiki server.

use std::sync::Arc;

use wikismith_wiki::{
    Backend, Capabilities, Conventions, Error, ErrorKind, FilePath, Lookup, Names, Page, PageId,
    Provider, Reader, Result, Space, Store,
};

use crate::client::{Client, MOST_QUERY_BYTES, quoted};
use crate::config::Config;
use crate::names::{Reference, SpacePath, local_part, split_language};
use crate::scripts;

pub struct XWikiStore {
    pub(crate) client: Client,
}

impl XWikiStore {
    /// Checks the settings. No request is made before the first call.
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self { client: Client::new(config)? })
    }

    /// This store as a whole wiki.
    pub fn backend(self: &Arc<Self>) -> Backend {
        let conventions = Conventions {
            authoring: self.clone(),
            attachments: self.clone(),
            served_links: Some(self.clone()),
            ..Conventions::default()
        };
        Backend::new(self.clone(), self.clone()).with_conventions(conventions)
    }

    pub fn server_version(&self) -> Result<String> {
        self.client.connection.server_version()
    }

    pub(crate) fn reference(&self, name: &str) -> Result<Reference> {
        Reference::parse(name, &self.client.config.wiki)
    }

    pub(crate) fn space(&self, name: &str) -> Result<SpacePath> {
        SpacePath::parse(name.trim(), &self.client.config.wiki)
    }

    /// The documents that a caller's name can mean.
    fn meanings(&self, name: &str) -> Vec<Reference> {
        let (page, language) = split_language(name);
        let names = SpacePath::parse(page, &self.client.config.wiki);
        let all = names.map_or(Vec::new(), |names| names.meanings());
        all.iter().map(|page| page.in_language(language)).collect()
    }

    /// Those of `pages` that exist. XWiki answers 401 for a page that one may not view even if
    /// there is none, so that counts only where no other is found.
    fn existing(&self, pages: Vec<Reference>) -> Result<Vec<Page>> {
        let (mut found, mut denied) = (Vec::new(), None);
        for reference in pages {
            match self.client.page(&reference) {
                Ok(Some(document)) => found.push(self.client.page_of(&reference, document)?),
                Ok(None) => {}
                Err(error) if error.kind == ErrorKind::Forbidden => denied = Some(error),
                Err(error) => return Err(error),
            }
        }
        denied.filter(|_| found.is_empty()).map_or(Ok(found), Err)
    }
}

impl Store for XWikiStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            atomic_write: false,
            atomic_batch: false,
            files: true,
            keeps_deleted: true,
            spaces: true,
            list: Provider::Store,
            search: Provider::Store,
            backlinks: Provider::Store,
            lint: Provider::PageByPage,
            moves: Provider::PageByPage,
        }
    }
}

impl Names for XWikiStore {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        self.reference(name)?.id()
    }

    fn id_when_deleted(&self, name: &str) -> Result<PageId> {
        let meanings = self.meanings(name);
        // Only a name with two meanings makes it worth asking the bin.
        let deleted = match &meanings[..] {
            [_, _] if self.existing(meanings.clone())?.is_empty() => {
                self.client.first_in_bin(&meanings[0], |entry| meanings.contains(&entry.page))?
            }
            _ => None,
        };
        deleted.map_or_else(|| self.parse_id(name), |entry| entry.page.id())
    }

    fn id_in_space(&self, id: &PageId, space: &Space) -> Result<Option<PageId>> {
        let (page, space) = (self.reference(id.as_str())?, self.space(space.as_str())?);
        let moved = page.moved(&page.parent(), &space);
        // The top holds no terminal page.
        moved.filter(|moved| !moved.space().is_top()).map(|moved| moved.id()).transpose()
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        let wiki = &self.client.config.wiki;
        let mut meanings = self.meanings(name);
        // Tomcat refuses these in a path, which must not keep a title from being looked up.
        let may_be_refused = name.contains(['/', '\\']);
        // With its wiki in front, an id means just what it spells, as long as that exists.
        if local_part(name, wiki).is_some() && meanings.len() > 1 {
            let exact = self.existing(vec![meanings.remove(0)])?;
            if let Some(page) = exact.into_iter().next() {
                return Ok(Lookup::Page(page.into()));
            }
        }
        match self.existing(meanings) {
            Ok(mut pages) if pages.len() == 1 => return Ok(Lookup::Page(pages.remove(0).into())),
            Ok(pages) if !pages.is_empty() => {
                return Ok(Lookup::Ids(pages.into_iter().map(|page| page.id).collect()));
            }
            Err(error) if !(may_be_refused && error.kind == ErrorKind::InvalidArgument) => {
                return Err(error);
            }
            _ if name.trim().is_empty() || name.len() > MOST_QUERY_BYTES => {
                return Ok(Lookup::Ids(Vec::new()));
            }
            _ => {}
        }
        let hits = self.client.search(&format!("title:{}", quoted(name)), &self.space("")?, 100)?;
        let titled = hits.into_iter().filter(|(_, hit)| hit.title == name);
        titled.map(|(page, _)| page.id()).collect::<Result<_>>().map(Lookup::Ids)
    }

    /// A page that stands for a space lies in the space above, as XWiki's own tree shows it.
    fn space_of(&self, id: &PageId) -> Result<Space> {
        Ok(Space::new(&self.reference(id.as_str())?.parent().to_string())?)
    }

    fn is_in(&self, space: &Space, id: &PageId) -> bool {
        let both = self.space(space.as_str()).ok().zip(self.reference(id.as_str()).ok());
        both.is_some_and(|(space, page)| space.holds(&page))
    }

    /// An attachment lies where its page does.
    fn holds_file(&self, space: &Space, path: &FilePath) -> bool {
        PageId::new(wikismith_wiki::paths::folder(path.as_str()))
            .is_ok_and(|page| self.is_in(space, &page))
    }

    fn exact_name(&self, id: &PageId) -> String {
        let is_exact = self.meanings(id.as_str()).len() == 1;
        if is_exact { id.to_string() } else { format!("{}:{id}", self.client.config.wiki) }
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        scripts::check_title(title, self.client.config.scripts)?;
        let (space, title) = (self.space(space.as_str())?, title.trim());
        let mut id = None;
        for child in space.children_for(title) {
            let meanings = child.meanings();
            id = meanings.last().map(Reference::id).transpose()?;
            let is_its_name = meanings.iter().any(|page| page.default_title() == title);
            let taken = self.existing(meanings)?;
            let is_same =
                |page: &&Page| is_its_name || page.title.to_lowercase() == title.to_lowercase();
            if let Some(page) = taken.iter().find(is_same) {
                return Ok(page.id.clone());
            }
            if taken.is_empty() {
                break;
            }
        }
        id.ok_or_else(|| Error::invalid("The title gives no page name", "Use another title."))
    }
}

impl Reader for XWikiStore {
    fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.client.read_file(path)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        let reference = self.reference(id.as_str())?;
        let document = self.client.page(&reference)?;
        document.map(|document| self.client.page_of(&reference, document)).transpose()
    }
}
