//! The behaviour suite on the local store.

use wikismith_local::{LocalStore, Options};
use wikismith_markup::Syntax;
use wikismith_testkit::behaviour::Subject;

pub fn subject() -> Option<Subject> {
    let project = tempfile::tempdir().unwrap();
    Some(Subject::new(
        LocalStore::open(project.path(), Options::default()),
        Syntax::Markdown,
        project,
    ))
}

wikismith_testkit::behaviour_suite!(subject());
