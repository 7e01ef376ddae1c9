//! The XWiki store against the stand-in.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod captures;
mod collisions;
mod failures;
mod pages;

use std::time::{Duration, Instant};

use wikismith_testkit::xwiki::{PASSWORD, USER, XWiki};
use wikismith_wiki::{Change, Commit, Outcome, PageId, PageRef, Result, Saved, Store};
use wikismith_xwiki::{Config, XWikiStore};

const ID: &str = "Team.WebHome";
const TEXT: &str = "= A =\n\nalpha\n\n= B =\n\nbeta\n\n= C =\n\ngamma\n";

fn config(xwiki: &XWiki) -> Config {
    Config {
        url: xwiki.url(),
        user: USER.into(),
        password: PASSWORD.into(),
        wiki: "xwiki".into(),
        allow_scripts: false,
        timeout: Duration::from_secs(20),
        lock_folder: None,
    }
}

/// A wiki that has [`TEXT`] as [`ID`], in version 1.1.
fn start() -> (XWiki, XWikiStore) {
    let xwiki = XWiki::start();
    xwiki.wiki().save(ID, TEXT);
    let store = XWikiStore::new(config(&xwiki)).unwrap();
    (xwiki, store)
}

fn commit(store: &XWikiStore, change: Change<'_>) -> Result<Outcome> {
    let deadline = Instant::now() + Duration::from_secs(45);
    store.commit(&Commit { change, action: "edit", message: "A message", deadline })
}

fn saved(outcome: Outcome) -> Saved {
    let Outcome::Saved(saved) = outcome else { panic!("the write was stale") };
    saved
}

fn replace(store: &XWikiStore, old: &str, new: &str) -> Result<Outcome> {
    let page = store.read(&PageId::new(ID))?.unwrap();
    commit(store, Change::Update { page: &page, text: &page.text.replace(old, new) })
}

fn create(store: &XWikiStore, title: &str, space: &str, text: &str) -> Result<(PageId, Outcome)> {
    let page = PageRef { id: store.place(title, space)?, title: title.into() };
    Ok((page.id.clone(), commit(store, Change::Create { page: &page, text })?))
}
