//! A store on the stand-in, and short ways to write through it.

use std::time::Duration;

use wikismith_testkit::xwiki::{PASSWORD, USER, XWiki};
use wikismith_wiki::{
    Author, Change, Commit, Deadline, Names, Note, Outcome, PageId, Place, Reader, Result,
    SavedPage, Space, WRITE_TIMEOUT, Writer,
};
use wikismith_xwiki::{Config, Scripts, XWikiStore};

pub const ID: &str = "Team.WebHome";
pub const TEXT: &str = "= A =\n\nalpha\n\n= B =\n\nbeta\n\n= C =\n\ngamma\n";

pub fn config(xwiki: &XWiki) -> Config {
    Config {
        url: xwiki.url(),
        user: USER.into(),
        password: PASSWORD.into(),
        wiki: "xwiki".into(),
        scripts: Scripts::Refused,
        timeout: Duration::from_secs(20),
        lock_folder: None,
        major_versions: false,
        ca_file: None,
    }
}

/// A wiki that has [`TEXT`] as [`ID`], in version 1.1.
pub fn start() -> (XWiki, XWikiStore) {
    let xwiki = XWiki::start();
    xwiki.wiki().save(ID, TEXT);
    let store = XWikiStore::new(config(&xwiki)).unwrap();
    (xwiki, store)
}

pub fn page_id(text: &str) -> PageId {
    PageId::new(text).unwrap()
}

pub fn space(text: &str) -> Space {
    Space::new(text).unwrap()
}

pub fn commit(store: &XWikiStore, change: Change) -> Result<Outcome> {
    commit_by(store, change, &Deadline::after(WRITE_TIMEOUT))
}

pub fn commit_by(store: &XWikiStore, change: Change, deadline: &Deadline) -> Result<Outcome> {
    store.commit(&Commit {
        changes: &change.into(),
        note: &Note::new("edit", Some("A message"), ""),
        author: &Author::default(),
        deadline,
    })
}

pub fn saved(outcome: Outcome) -> SavedPage {
    let Outcome::Saved(mut saved) = outcome else { panic!("the write was stale") };
    saved.pages.remove(0)
}

pub fn replace(store: &XWikiStore, old: &str, new: &str) -> Result<Outcome> {
    let page = store.read(&page_id(ID))?.unwrap();
    commit(store, Change::Update { text: page.text.replace(old, new), page })
}

pub fn create(
    store: &XWikiStore,
    title: &str,
    within: &str,
    text: &str,
) -> Result<(PageId, Outcome)> {
    let page =
        Place { id: store.id_for_title(title, &space(within))?, title: title.into(), file: None };
    Ok((page.id.clone(), commit(store, Change::Create { page, text: text.into() })?))
}
