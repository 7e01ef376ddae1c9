//! The behaviour suite on the local store.

use wikismith_markup::Syntax;
use wikismith_rcs::Options;
use wikismith_testkit::behaviour::Subject;

pub fn subject() -> Option<Subject> {
    let project = tempfile::tempdir().unwrap();
    Some(Subject::new(
        wikismith_rcs::open(project.path(), Options::default()).backend,
        Syntax::Markdown,
        project,
    ))
}

wikismith_testkit::behaviour_suite!(subject());
