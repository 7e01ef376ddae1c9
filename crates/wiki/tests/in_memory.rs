//! The operations, on a store in memory.

use std::cell::Cell;

use wikismith_markup::edit::Operation::Replace;
use wikismith_testkit::behaviour::{Calls, refused};
use wikismith_testkit::memory::subject;
use wikismith_wiki::ErrorKind::{Forbidden, VersionConflict};
use wikismith_wiki::{Draft, Mode, Result, steps, write};

wikismith_testkit::behaviour_suite!(Some(subject()));

fn append_to_each(draft: &mut Draft<'_>, ids: &[&str]) -> Result<()> {
    for id in ids {
        let page = draft.open(id)?;
        draft.set_text(&page.id, format!("{}more\n", page.text));
    }
    Ok(())
}

#[test]
fn a_set_with_one_page_out_of_scope_writes_nothing() {
    let subject = subject();
    let (open, secret) = (subject.create("Open", "a\n"), subject.create("Secret", "b\n"));
    let scoped = subject.with_access(false, &[format!("test:{open}")]);
    for mode in [Mode::Preview, Mode::Propose, Mode::Save] {
        refused(Forbidden, write(&scoped, mode, |draft| append_to_each(draft, &[&open, &secret])));
    }
    assert_eq!([subject.text(&open), subject.text(&secret)], ["a\n", "b\n"]);
}

#[test]
fn a_set_is_computed_again_when_any_of_its_pages_changed() {
    let subject = subject();
    let (one, two) = (subject.create("One", "a\n"), subject.create("Two", "b\n"));
    let is_first_attempt = Cell::new(true);
    let plan = |draft: &mut Draft<'_>| {
        let planned = append_to_each(draft, &[&one, &two]);
        if is_first_attempt.take() {
            subject.change(&two, "(top)", Replace { text: "theirs" });
        }
        planned
    };
    subject.wiki().save(plan).unwrap();
    assert_eq!([subject.text(&one), subject.text(&two)], ["a\nmore\n", "theirs\nmore\n"]);
}

#[test]
fn a_message_cannot_pass_for_a_move() {
    let subject = subject();
    let created = subject.wiki().save(|draft| {
        draft.set_message(Some("Move old to new"));
        steps::create(draft, draft.wiki.id_for_title("New", &subject.space)?, "New", "text\n")
    });
    created.unwrap();
    let moved = subject.wiki().move_page("old", "New", None, "any");
    refused(wikismith_wiki::ErrorKind::NotFound, moved);
}

#[test]
fn no_text_stands_for_the_latest_version() {
    let subject = subject();
    let id = subject.create("Notes", "text\n");
    for version in ["", "latest", "Latest"] {
        refused(VersionConflict, subject.wiki().delete(&id, version));
    }
}
