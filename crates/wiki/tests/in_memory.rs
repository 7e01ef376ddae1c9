//! The operations, on a store in memory.

use std::cell::Cell;

use wikismith_markup::edit::Operation::Replace;
use wikismith_testkit::behaviour::refused;
use wikismith_testkit::memory::subject;
use wikismith_wiki::ErrorKind::{Forbidden, VersionConflict};
use wikismith_wiki::{Change, ChangeSet, ExpectedVersion, Mode, Note, Result, Wiki};

wikismith_testkit::behaviour_suite!(Some(subject()));

fn note() -> Note {
    Note::new("edit", None, || "Test".to_owned())
}

fn append_to_each(wiki: &Wiki, ids: &[&str]) -> Result<(ChangeSet, ())> {
    let update = |id: &&str| {
        let page = wiki.get(id)?;
        Ok(Change::Update { text: format!("{}more\n", page.text), page })
    };
    Ok((ids.iter().map(update).collect::<Result<_>>()?, ()))
}

#[test]
fn a_set_with_one_page_out_of_scope_writes_nothing() {
    let subject = subject();
    let (open, secret) = (subject.create("Open", "a\n"), subject.create("Secret", "b\n"));
    let scoped = subject.with_access(false, &[format!("test:{open}")]);
    let plan = || append_to_each(&subject.wiki, &[&open, &secret]);
    refused(Forbidden, scoped.write(Mode::Save(&note()), None, plan));
    refused(Forbidden, scoped.write(Mode::Preview, None, plan));
    assert_eq!([subject.text(&open), subject.text(&secret)], ["a\n", "b\n"]);
}

#[test]
fn a_set_is_computed_again_when_any_of_its_pages_changed() {
    let subject = subject();
    let (one, two) = (subject.create("One", "a\n"), subject.create("Two", "b\n"));
    let is_first_attempt = Cell::new(true);
    let plan = || {
        let planned = append_to_each(&subject.wiki, &[&one, &two]);
        if is_first_attempt.take() {
            subject.change(&two, "(top)", Replace { text: "theirs" });
        }
        planned
    };
    subject.wiki.write(Mode::Save(&note()), None, plan).unwrap();
    assert_eq!([subject.text(&one), subject.text(&two)], ["a\nmore\n", "theirs\nmore\n"]);
}

#[test]
fn a_message_cannot_pass_for_a_move() {
    let subject = subject();
    let message = Some("Move old to new");
    subject.wiki.create("New", &subject.space, "text\n", message).unwrap();
    let moved = subject.wiki.move_page("old", "New", None, &ExpectedVersion::Latest);
    refused(wikismith_wiki::ErrorKind::NotFound, moved);
}

#[test]
fn no_text_stands_for_the_latest_version() {
    let subject = subject();
    let id = subject.create("Notes", "text\n");
    for version in ["", "latest", "Latest"] {
        refused(VersionConflict, subject.wiki.delete(&id, &version.into(), None));
    }
}
