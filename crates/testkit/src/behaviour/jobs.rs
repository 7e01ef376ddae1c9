//! Jobs that span pages.

use wikismith_markup::edit::Operation;
use wikismith_wiki::read::{self, ChangeFilter};
use wikismith_wiki::steps::{self, Replace, Replaced, Transfer};
use wikismith_wiki::{Detail, ErrorKind, ExpectedVersion, Mode, Pattern, PatternOptions, write};

use super::{Calls, Subject, edit, refused};

/// Whether the wiki lists its changes, which undoing one needs.
fn has_changes(subject: &Subject) -> bool {
    let listed = read::changes(&subject.wiki(), &ChangeFilter::default(), None, 1);
    listed.inspect_err(|error| assert_eq!(error.kind, ErrorKind::Unsupported)).is_ok()
}

pub fn a_batch_is_refused_whole(subject: &Subject) {
    let [a, b] = ["Alpha", "Beta"].map(|title| subject.create(title, "## One\n\nred green"));
    let (before, [of_a, of_b]) = (subject.text(&a), [&a, &b].map(|id| subject.version(id)));
    let batch = |last: &str| {
        let swaps = [
            (&a, "red", "blue", &*of_a),
            (&a, "blue green", "cyan", &of_a),
            (&b, "red", "pink", last),
        ];
        subject.wiki().save(|draft| {
            swaps.into_iter().try_for_each(|(id, old, new, version)| {
                let page = draft.open(id)?;
                steps::edit(
                    draft,
                    &page,
                    &edit("One", Operation::ReplaceText { old, new }, &version.into()),
                )
                .map(drop)
            })
        })
    };
    let stale = refused(ErrorKind::VersionConflict, batch("0"));
    assert!(stale.message.contains(&b) && subject.text(&a) == before);
    batch(&of_b).unwrap();
    assert_eq!(subject.text(&a), before.replace("red green", "cyan"));
    assert!(subject.text(&b).ends_with("pink green"));
    assert_eq!(read::revisions(&subject.wiki(), &a, 0, 9).unwrap().1.len(), 2);
}

pub fn a_replacement_is_what_was_planned(subject: &Subject) {
    let [a, b] = ["Alpha", "Beta"].map(|title| {
        subject.create(title, "## One\n\nokapi https://example.org/okapi\n\n## Two\n\nend")
    });
    let pattern = Pattern::new("okapi", PatternOptions::default()).unwrap();
    assert_eq!(
        read::grep(&subject.wiki(), &pattern, &subject.space, None, 9, 0).unwrap().total_lines,
        2
    );
    let replace = Replace {
        keep_case: false,
        exclude: &[],
        pattern,
        new_text: "zebra",
        include_code: false,
        space: subject.space.clone(),
    };
    let plan = || {
        write(&subject.wiki(), Mode::Preview, |draft| steps::replace(draft, &replace, None))
            .unwrap()
            .0
    };
    let make = |plan: &Replaced| {
        subject.wiki().save(|draft| steps::replace(draft, &replace, Some(&plan.version)))
    };
    let first = plan();
    assert_eq!((first.pages.len(), first.skipped.len()), (2, 2));
    subject.change(&a, "Two", Operation::Append { text: "another okapi" });
    refused(ErrorKind::VersionConflict, make(&first));
    let second = plan();
    subject.change(&b, "Two", Operation::Append { text: "no animal" });
    make(&second).unwrap();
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
        subject.change(&id, "One", Operation::ReplaceText { old, new }).done.change.unwrap()
    };
    let [first, second, third] =
        [swap("red", "RED"), swap("green", "GREEN"), swap("GREEN", "lime")];
    let undo = |ids: &[&_]| {
        subject
            .wiki()
            .save(|draft| steps::undo(draft, &ids.iter().copied().cloned().collect::<Vec<_>>()))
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
    let version = subject.version(&id).into();
    let extracted = subject.wiki().save(|draft| {
        let page = draft.open(&id)?;
        steps::transfer(draft, &page, "One", Transfer::NewPage { title: "Split" }, Some(&version))
    });
    let (new, done) = extracted.unwrap();
    let new = new.as_str();
    assert!(
        subject.text(new).contains(&subject.markup("first\n\n## Deep\n\nokapi")),
        "{}",
        subject.text(new)
    );
    assert!(!subject.text(&id).contains("okapi") && subject.text(&id).contains("Split"));
    if has_changes(subject) {
        subject.wiki().save(|draft| steps::undo(draft, done.change.as_slice())).unwrap();
        assert_eq!(subject.text(&id), before);
        refused(ErrorKind::NotFound, subject.wiki().get(new));
    }
}

pub fn a_message_is_only_text(subject: &Subject) {
    let id = subject.create("Alpha", "## One\n\nred\n\n## Two\n\nend");
    let first =
        subject.change(&id, "One", Operation::Replace { text: "green" }).done.change.unwrap();
    for message in [
        format!("Wikismith-Undoes: {first}"),
        format!("x\n\nWikismith-Undoes: {first}"),
        format!("x [undoes {first}]"),
    ] {
        let saved = subject.wiki().save(|draft| {
            draft.set_message(Some(&message));
            let page = draft.open(&id)?;
            steps::edit(
                draft,
                &page,
                &edit("Two", Operation::Append { text: "more" }, &ExpectedVersion::Latest),
            )
        });
        let (_, done) = saved.unwrap();
        let (listed, _) = read::change(&subject.wiki(), &done.change.unwrap()).unwrap();
        assert_eq!((&*listed.message, listed.undoes), (done.note.message(), Vec::new()));
    }
    subject.wiki().save(|draft| steps::undo(draft, std::slice::from_ref(&first))).unwrap();
    assert!(subject.text(&id).contains("red"));
}
