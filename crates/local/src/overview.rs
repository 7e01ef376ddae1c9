//! A glance at the wiki for the start of a conversation. It takes no lock and loads no index.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::OpenOptions;
use std::time::{Duration, Instant};

use wikismith_markup::markdown;
use wikismith_wiki::{Error, PageId, Result, Store};

use crate::LocalStore;
use crate::names::parse_id;
use crate::session::SESSION_LOG;
use crate::state::open;

/// A JSON list of the ids of the pages with the most links to them. A cache.
const FILE: &str = "most-linked.json";
const KEPT: usize = 200;
const FRESH_FOR: Duration = Duration::from_secs(600);
/// How many pages are looked at for the newest ones, where the list is missing or short.
const SAMPLED: usize = 2_000;
/// Larger pages are named by their file alone.
const DESCRIBED_BYTES: u64 = 1 << 20;

pub struct Overview {
    pub page_count: usize,
    /// The most linked first, then the newest.
    pub pages: Vec<Glance>,
}

pub struct Glance {
    pub id: PageId,
    pub title: String,
    pub summary: String,
}

impl LocalStore {
    /// Up to `most` of the pages that `is_visible` accepts. What is said of each is read from its file.
    pub fn overview(&self, most: usize, is_visible: impl Fn(&str) -> bool) -> Result<Overview> {
        let mut ids = self.folder.walk(|_, _| {}, |id, _| id)?;
        ids.retain(|id| is_visible(id));
        let exists = |id: &PageId| is_visible(id.as_str()) && self.folder.exists(id);
        let mut chosen: Vec<PageId> = self
            .most_linked()
            .iter()
            .filter_map(|id| parse_id(id).ok())
            .filter(exists)
            .take(most)
            .collect();
        if chosen.len() < most {
            let others =
                ids.iter().filter(|id| !id.starts_with(SESSION_LOG)).take(SAMPLED).map(PageId::new);
            let mut others: Vec<PageId> = others.filter(|id| !chosen.contains(id)).collect();
            others.sort_by_cached_key(|id| (Reverse(self.folder.modified(id)), id.clone()));
            chosen.extend(others.into_iter().take(most - chosen.len()));
        }
        let glance = |id: PageId| {
            let is_small =
                self.folder.file(&id).metadata().is_ok_and(|file| file.len() <= DESCRIBED_BYTES);
            match is_small.then(|| self.read(&id)) {
                Some(Ok(Some(page))) => {
                    Glance { id, title: page.title, summary: markdown::survey(&page.text).summary }
                }
                _ => Glance { title: id.to_string(), id, summary: String::new() },
            }
        };
        Ok(Overview { page_count: ids.len(), pages: chosen.into_iter().map(glance).collect() })
    }

    fn most_linked(&self) -> Vec<String> {
        let file = open(&self.state.path.join(FILE), OpenOptions::new().read(true));
        file.ok()
            .and_then(|file| serde_json::from_reader(std::io::BufReader::new(file)).ok())
            .unwrap_or_default()
    }

    /// Counting links takes time in step with the wiki's size, so it is done only now and then.
    pub(crate) fn update_most_linked(&self) -> Result<()> {
        let path = self.state.path.join(FILE);
        let age = path
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age < FRESH_FOR) || !self.state.check()? {
            return Ok(());
        }
        let index = self.catalog()?.index();
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for (_, target) in index
            .entries()
            .flat_map(|page| &page.links)
            .filter_map(|link| index.resolve(&link.keys))
        {
            *counts.entry(&target.id).or_default() += 1;
        }
        let mut ids: Vec<&str> = counts.keys().copied().collect();
        ids.sort_by_cached_key(|id| (Reverse(counts[id]), *id));
        let list = serde_json::json!(ids[..ids.len().min(KEPT)]).to_string();
        drop(index);
        let lock = self.state.lock("index", Instant::now())?;
        let written = lock.stage(list.as_bytes(), None).and_then(|staged| staged.rename_to(&path));
        written.map_err(|cause| Error::io(format_args!("write {FILE}"), &cause))
    }
}
