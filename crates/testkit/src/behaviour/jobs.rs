//! Jobs that span pages.

use wikismith_markup::edit::Operation;
use wikismith_wiki::{
    BatchEdit, ChangeFilter, Detail, ErrorKind, Mode, Note, Pattern, PatternOptions, Replace, Step,
    Transfer,
};

use super::{Subject, edit, refused};

fn note() -> Note {
    Note::new("test", None, || "A job".to_owned())
}

fn swap<'a>(page: &'a str, old: &'a str, new: &'a str, version: &str) -> BatchEdit<'a> {
    BatchEdit { page, step: Step::Edit(edit("One", Operation::ReplaceText { old, new }, version)) }
}

/// Whether the wiki lists its changes, which undoing one needs.
fn has_changes(subject: &Subject) -> bool {
    let listed = subject.wiki.changes(&ChangeFilter::default(), None, 1);
    listed.inspect_err(|error| assert_eq!(error.kind, ErrorKind::Unsupported)).is_ok()
}

pub fn a_batch_is_refused_whole(subject: &Subject) {
    let [a, b] = ["Alpha", "Beta"].map(|title| subject.create(title, "## One\n\nred green"));
    let (before, [of_a, of_b]) = (subject.text(&a), [&a, &b].map(|id| subject.version(id)));
    let batch = |last| {
        [
            swap(&a, "red", "blue", &of_a),
            swap(&a, "blue green", "cyan", &of_a),
            swap(&b, "red", "pink", last),
        ]
    };
    let stale = refused(
        ErrorKind::VersionConflict,
        subject.wiki.edit_pages(&batch("0"), Mode::Save(&note())),
    );
    assert!(stale.details.contains(&Detail::Edit(3)) && subject.text(&a) == before);
    subject.wiki.edit_pages(&batch(&of_b), Mode::Save(&note())).unwrap();
    assert_eq!(subject.text(&a), before.replace("red green", "cyan"));
    assert!(subject.text(&b).ends_with("pink green"));
    assert_eq!(subject.wiki.history(&a, 0, 9).unwrap().1.len(), 2);
}

pub fn a_replacement_is_what_was_planned(subject: &Subject) {
    let [a, b] = ["Alpha", "Beta"].map(|title| {
        subject.create(title, "## One\n\nokapi https://example.org/okapi\n\n## Two\n\nend")
    });
    let pattern = Pattern::new("okapi", PatternOptions::default()).unwrap();
    assert_eq!(subject.wiki.grep(&pattern, &subject.space, None, 9).unwrap().total_lines, 2);
    let replace =
        Replace { pattern, new_text: "zebra", include_code: false, space: subject.space.clone() };
    let plan = || subject.wiki.replace(&replace, None, &note()).unwrap().planned;
    let first = plan();
    assert_eq!((first.pages.len(), first.skipped.len()), (2, 2));
    subject.change(&a, "Two", Operation::Append { text: "another okapi" });
    refused(
        ErrorKind::VersionConflict,
        subject.wiki.replace(&replace, Some(&first.version), &note()),
    );
    let second = plan();
    subject.change(&b, "Two", Operation::Append { text: "no animal" });
    subject.wiki.replace(&replace, Some(&second.version), &note()).unwrap();
    assert!(subject.text(&a).contains("another zebra"));
    assert!(
        subject.text(&b).contains("zebra https://example.org/okapi")
            && subject.text(&b).contains("no animal")
    );
}

pub fn an_undo_keeps_later_edits_to_other_lines(subject: &Subject) {
    let id = subject.create("Alpha", "## One\n\nred\ngreen\nblue");
    if !has_changes(subject) {
        return;
    }
    let swap = |old, new| {
        subject.change(&id, "One", Operation::ReplaceText { old, new }).written.change.unwrap()
    };
    let [first, second, third] =
        [swap("red", "RED"), swap("green", "GREEN"), swap("GREEN", "lime")];
    let undo = |ids: &[&_]| {
        subject.wiki.undo(&ids.iter().copied().cloned().collect::<Vec<_>>(), false, None)
    };
    undo(&[&first]).unwrap();
    assert!(subject.text(&id).ends_with("red\nlime\nblue"));
    refused(ErrorKind::VersionConflict, undo(&[&first]));
    let overlap = refused(ErrorKind::VersionConflict, undo(&[&second]));
    assert!(
        overlap.details.contains(&Detail::ConflictsWith(third.clone()))
            && subject.text(&id).contains("lime")
    );
    undo(&[&second, &third]).unwrap();
    assert!(subject.text(&id).ends_with("red\ngreen\nblue"));
}

pub fn a_section_becomes_a_page_and_comes_back(subject: &Subject) {
    let id = subject.create("Alpha", "## One\n\nfirst\n\n### Deep\n\nokapi\n\n## Two\n\nend");
    let before = subject.text(&id);
    let step = Step::Transfer {
        section: "One",
        expected_version: Some(subject.version(&id).into()),
        to: Transfer::NewPage { title: "Split" },
    };
    let done =
        subject.wiki.edit_pages(&[BatchEdit { page: &id, step }], Mode::Save(&note())).unwrap();
    let new = done.planned[0].1.as_ref().unwrap().as_str();
    assert!(
        subject.text(new).contains(&subject.markup("first\n\n## Deep\n\nokapi")),
        "{}",
        subject.text(new)
    );
    assert!(!subject.text(&id).contains("okapi") && subject.text(&id).contains("Split"));
    if has_changes(subject) {
        subject.wiki.undo(&[done.change.unwrap()], false, None).unwrap();
        assert_eq!(subject.text(&id), before);
        refused(ErrorKind::NotFound, subject.wiki.get(new));
    }
}
