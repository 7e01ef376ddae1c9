//! The five promises, for edits.

use wikismith_markup::Reach;
use wikismith_markup::edit::Operation::{Append, Insert, Rename, Replace, ReplaceText};
use wikismith_markup::edit::Side;
use wikismith_wiki::ErrorKind::{AlreadyExists, Ambiguous, NotFound, UnsafeEdit, VersionConflict};
use wikismith_wiki::read::{self};
use wikismith_wiki::steps::{self, Edit, Restore};
use wikismith_wiki::{Detail, Mode, write};

use super::{Calls, Subject, edit, refused};

const PAGE: &str = "intro\r\n\r\n# One\r\n\r\nfirst  \r\n\r\n## Inner\r\n\r\ndeep\u{2028}é\r\n\r\n# Two\r\n\r\nsecond";

pub fn an_edit_changes_only_its_section(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let before = subject.text(&id);
    let applied = subject.change(&id, "One", Replace { text: "new\nlines" });
    assert_eq!(subject.text(&id), before.replace("first  ", &subject.as_saved("new\r\nlines")));
    assert_eq!(applied.done.version().unwrap().as_str(), subject.version(&id));
    assert_eq!(applied.section.unwrap().1.as_str(), subject.section_version(&id, "One"));
}

pub fn a_preview_shows_the_applied_diff(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let (version, operation) = (subject.version(&id), ReplaceText { old: "second", new: "last" });
    let preview = subject
        .wiki()
        .edit(Mode::Preview, &id, &edit("Two", operation, &version.as_str().into()))
        .unwrap()
        .done
        .changes
        .diff();
    assert!(preview.contains("+last"));
    assert_eq!(
        subject.apply(&id, "Two", operation, &version).unwrap().done.changes.diff(),
        preview
    );
}

pub fn writing_back_makes_no_revision(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    assert!(subject.change(&id, "One", Replace { text: "first  " }).done.changes.is_empty());
    assert_eq!(read::revisions(&subject.wiki(), &id, 0, 9).unwrap().1.len(), 1);
}

pub fn a_stale_version_writes_nothing(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let stale = [subject.version(&id), subject.section_version(&id, "Two")];
    subject.change(&id, "Two", Replace { text: "theirs" });
    let theirs = subject.wiki().get(&id).unwrap();
    for version in &stale {
        let conflict =
            refused(VersionConflict, subject.apply(&id, "Two", Replace { text: "ours" }, version));
        assert!(conflict.message.starts_with("VersionConflictError"));
        assert!(conflict.details.contains(&Detail::CurrentText("theirs".to_owned())));
        assert!(conflict.details.contains(&Detail::CurrentVersion(theirs.version.clone())));
        refused(VersionConflict, subject.wiki().delete(&id, version));
    }
    assert_eq!(subject.text(&id), theirs.text);
}

pub fn a_section_version_outlives_other_edits(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let (before, version) = (subject.text(&id), subject.section_version(&id, "Two"));
    subject.change(&id, "Inner", ReplaceText { old: "deep", new: "theirs" });
    subject.apply(&id, "Two", Replace { text: "ours" }, &version).unwrap();
    assert_eq!(subject.text(&id), before.replace("deep", "theirs").replace("second", "ours"));
}

pub fn a_section_version_fits_nothing_else(subject: &Subject) {
    let text = "# One\n\nsame\n\n# Two\n\nsame\n\n## Notes\n\nsame\n";
    let (id, other) = (subject.create("Page", text), subject.create("Other", text));
    let replace = Replace { text: "x" };
    let version = subject.section_version(&id, "Two");
    refused(VersionConflict, subject.apply(&other, "Two", replace, &version));
    refused(VersionConflict, subject.apply(&id, "One", replace, &version));
    let expected = version.as_str().into();
    let wider = Edit { reach: Reach::Subsections, ..edit("Two", replace, &expected) };
    refused(VersionConflict, subject.wiki().edit(Mode::Save, &id, &wider));

    let insert = Insert { side: Side::After, text: &subject.markup("# Three\n") };
    subject.apply(&id, "Two", insert, &version).unwrap();
    refused(AlreadyExists, subject.apply(&id, "Two", insert, &version));
    subject.apply(&id, "Two", Append { text: "once" }, &version).unwrap();
    refused(VersionConflict, subject.apply(&id, "Two", Append { text: "once" }, &version));

    let version = subject.section_version(&id, "Notes");
    subject.change(&id, "Two", Rename { text: "Renamed" });
    refused(VersionConflict, subject.apply(&id, "Notes", replace, &version));

    let (anchor, version) =
        subject.change(&other, "Notes", Replace { text: "same" }).section.unwrap();
    subject.change(&other, "One", Append { text: &subject.markup("## Notes\n\nsame\n") });
    refused(VersionConflict, subject.apply(&other, &anchor, replace, version.as_str()));
}

pub fn unsafe_edits_write_nothing(subject: &Subject) {
    let id = subject.create(
        "Notes",
        &format!("# One\n\nx x\n\n## Twin\n\n# Long\n\n{}\n\n## Twin\n", "word ".repeat(600)),
    );
    let version = subject.version(&id);
    let (unclosed, sibling) = (subject.markup("```\nopen"), subject.markup("text\n\n# Sibling\n"));
    for (kind, section, operation) in [
        (UnsafeEdit, "One", Replace { text: &unclosed }),
        (UnsafeEdit, "One", Replace { text: &sibling }),
        (UnsafeEdit, "Long", Replace { text: "word" }),
        (Ambiguous, "TWIN", Replace { text: "x" }),
        (NotFound, "Missing", Replace { text: "x" }),
        (Ambiguous, "One", ReplaceText { old: "x", new: "y" }),
        (NotFound, "One", ReplaceText { old: "word", new: "y" }),
    ] {
        refused(kind, subject.apply(&id, section, operation, &version));
    }
    assert_eq!(subject.version(&id), version);
}

pub fn a_stale_commit_is_refused_or_repaired(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let (stale, mut attempts) = (subject.wiki().get(&id).unwrap(), 0);
    let written = subject.wiki().save(|draft| {
        let page = draft.open(&id)?;
        attempts += 1;
        if attempts == 1 {
            // Another writer comes between our read and our commit. It starts with another page,
            // so that it does not wait for its turn.
            let other = subject.wiki();
            let theirs = other.save(|draft| {
                draft.get(&other.id_for_title("Other", &subject.space)?)?;
                let page = draft.open(&id)?;
                draft.set_text(&page.id, page.text.replace("second", "theirs"));
                Ok(())
            });
            theirs.unwrap();
        }
        draft.set_text(&page.id, page.text.replace("intro", "ours"));
        Ok(())
    });
    written.unwrap();
    assert_eq!(attempts, 2, "the store must refuse the stale page");
    assert_eq!(subject.text(&id), stale.text.replace("intro", "ours").replace("second", "theirs"));
    if subject.wiki().capabilities().atomic_write {
        return;
    }

    // Such a store cannot refuse a page that changes after its check, so it has to repair.
    let (before, save_in_between) = (subject.text(&id), subject.save_in_between.as_ref().unwrap());
    save_in_between(&id, "theirs", "in between");
    let reported = subject
        .change(&id, "Inner", ReplaceText { old: "deep", new: "late" })
        .done
        .saved
        .remove(0)
        .page;
    let both = before.replace("theirs", "in between").replace("deep", "late");
    assert_eq!((subject.text(&id), reported.merged_text), (both.clone(), Some(both)));
}

pub fn parallel_writers_lose_nothing(subject: &Subject) {
    let id = subject.create("Notes", "# W0\n\n-\n\n# W1\n\n-\n\n# W2\n\n-\n");
    let marks = |writer: usize| (0..3).map(move |round| format!("mark{writer}{round}"));
    let write = |writer: usize| {
        let section = format!("W{writer}");
        for text in marks(writer) {
            let version = subject.section_version(&id, &section);
            subject.apply(&id, &section, Append { text: &text }, &version).unwrap();
        }
    };
    std::thread::scope(|threads| {
        for writer in 0..3 {
            threads.spawn(move || write(writer));
        }
    });
    let text = subject.text(&id);
    let found: Vec<&str> = text.lines().filter(|line| line.starts_with("mark")).collect();
    assert_eq!(found, (0..3).flat_map(marks).collect::<Vec<_>>());
}

pub fn restore_gives_back_the_exact_bytes(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let original = subject.text(&id);
    let revision = subject
        .change(&id, "One", Replace { text: "changed" })
        .done
        .previous_revision()
        .cloned()
        .unwrap();
    subject.change(&id, "Two", Replace { text: "later" });
    let restore = |section, mode| {
        let version = subject.version(&id).into();
        let restore =
            Restore { revision: revision.as_str(), expected_version: Some(&version), section };
        write(&subject.wiki(), mode, |draft| steps::restore(draft, &id, &restore)).unwrap();
        subject.text(&id)
    };
    assert!(restore(None, Mode::Preview).contains("changed"));
    assert_eq!(restore(Some("One"), Mode::Save), original.replace("second", "later"));
    assert_eq!(restore(None, Mode::Save), original);
    assert_eq!(read::revisions(&subject.wiki(), &id, 0, 9).unwrap().1.len(), 5);
}
