//! The [`Store`] over one MediaWiki.

use std::sync::Arc;
use std::thread::ThreadId;

use parking_lot::Mutex;
use wikismith_wiki::{
    Backend, Capabilities, FilePath, Page, PageId, Provider, Reader, Result, Store,
};

use crate::client::Client;
use crate::config::Config;

pub struct MediaWikiStore {
    pub(crate) client: Client,
    /// Finding a page brings its text, which the same call goes on to read. That read takes it
    /// from here, and saves a request.
    pub(crate) just_found: Mutex<Option<(ThreadId, Page)>>,
}

impl MediaWikiStore {
    /// Checks the settings. No request is made before the first call.
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self { client: Client::new(config)?, just_found: Mutex::default() })
    }

    /// This store as a whole wiki.
    pub fn backend(self: &Arc<Self>) -> Backend {
        Backend::new(self.clone(), self.clone()).with_conventions(self.clone())
    }

    /// Such as `MediaWiki 1.43.9`.
    pub fn server_version(&self) -> Result<String> {
        Ok(wikismith_markup::lines::one_line(&self.client.site()?.general.generator, 60))
    }

    pub(crate) fn take_just_found(&self) -> Option<Page> {
        let thread = std::thread::current().id();
        self.just_found.lock().take_if(|(finder, _)| *finder == thread).map(|(_, page)| page)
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
    fn refresh(&self) -> Result<()> {
        self.take_just_found();
        Ok(())
    }

    fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.client.read_file(path)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        match self.take_just_found().filter(|page| page.id == *id) {
            Some(page) => Ok(Some(page)),
            None => self.client.page(id.as_str()),
        }
    }
}
