//! The [`Store`] over one MediaWiki.

use std::sync::Arc;

use wikismith_wiki::{
    Backend, Capabilities, Conventions, FilePath, Page, PageId, Provider, Reader, Result, Store,
};

use crate::client::Client;
use crate::config::Config;

pub struct MediaWikiStore {
    pub(crate) client: Client,
}

impl MediaWikiStore {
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

    /// Such as `MediaWiki 1.43.9`.
    pub fn server_version(&self) -> Result<String> {
        Ok(wikismith_markup::lines::one_line(&self.client.site()?.general.generator, 60))
    }
}

impl Store for MediaWikiStore {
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
            lint: Provider::Store,
            moves: Provider::Store,
        }
    }
}

impl Reader for MediaWikiStore {
    fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.client.read_file(path)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        self.client.page(id.as_str())
    }
}
