//! The five promises, for edits.

use wikismith_markup::Reach;
use wikismith_markup::edit::Operation::{Append, Insert, Rename, Replace, ReplaceText};
use wikismith_markup::edit::Side;
use wikismith_wiki::ErrorKind::{AlreadyExists, Ambiguous, NotFound, UnsafeEdit, VersionConflict};
use wikismith_wiki::{Detail, Edit, Mode, Note, Restore};

use super::{Subject, edit, refused};

const PAGE: &str = "intro\r\n\r\n# One\r\n\r\nfirst  \r\n\r\n## Inner\r\n\r\ndeep\u{2028}é\r\n\r\n# Two\r\n\r\nsecond";

pub fn an_edit_changes_only_its_section(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let before = subject.text(&id);
    let applied = subject.change(&id, "One", Replace { text: "new\nlines" });
    assert_eq!(subject.text(&id), before.replace("first  ", &subject.as_saved("new\r\nlines")));
    assert_eq!(applied.written.page.version.as_str(), subject.version(&id));
    assert_eq!(applied.section.unwrap().1.as_str(), subject.section_version(&id, "One"));
}

pub fn a_preview_shows_the_applied_diff(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let (version, operation) = (subject.version(&id), ReplaceText { old: "second", new: "last" });
    let preview =
        subject.wiki.preview_edit(&id, &edit("Two", operation, &version)).unwrap().written;
    assert!(preview.changed && preview.diff.contains("+last"));
    assert_eq!(subject.apply(&id, "Two", operation, &version).unwrap().written.diff, preview.diff);
}

pub fn writing_back_makes_no_revision(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    assert!(!subject.change(&id, "One", Replace { text: "first  " }).written.changed);
    assert_eq!(subject.wiki.history(&id, 0, 9).unwrap().1.len(), 1);
}

pub fn a_stale_version_writes_nothing(subject: &Subject) {
    let id = subject.create("Notes", PAGE);
    let stale = [subject.version(&id), subject.section_version(&id, "Two")];
    let theirs = subject.change(&id, "Two", Replace { text: "theirs" }).written.page;
    for version in &stale {
        let conflict =
            refused(VersionConflict, subject.apply(&id, "Two", Replace { text: "ours" }, version));
        assert!(conflict.message.starts_with("VersionConflictError"));
        assert!(conflict.details.contains(&Detail::CurrentText("theirs".to_owned())));
        assert!(conflict.details.contains(&Detail::CurrentVersion(theirs.version.clone())));
        refused(VersionConflict, subject.wiki.delete(&id, &version.as_str().into(), None));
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
    let wider = Edit { reach: Reach::Subsections, ..edit("Two", replace, &version) };
    refused(VersionConflict, subject.wiki.apply_edit(&id, &wider, None));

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
    let (stale, note) = (subject.wiki.get(&id).unwrap(), Note::new("edit", None, || "Late".into()));
    subject.change(&id, "Two", Replace { text: "theirs" });
    let mut attempts = 0;
    let written = subject.wiki.write(Mode::Save(&note), None, || {
        attempts += 1;
        let page = if attempts == 1 { stale.clone() } else { subject.wiki.get(&id)? };
        let text = page.text.replace("intro", "ours");
        Ok((wikismith_wiki::Change::Update { page, text }.into(), ()))
    });
    written.unwrap();
    assert_eq!(attempts, 2, "the store must refuse the stale page");
    assert_eq!(subject.text(&id), stale.text.replace("intro", "ours").replace("second", "theirs"));
    if subject.wiki.capabilities().atomic_write {
        return;
    }

    // Such a store cannot refuse a page that changes after its check, so it has to repair.
    let (before, save_in_between) = (subject.text(&id), subject.save_in_between.as_ref().unwrap());
    save_in_between(&id, "theirs", "in between");
    let reported = subject.change(&id, "Inner", ReplaceText { old: "deep", new: "late" }).written;
    let both = before.replace("theirs", "in between").replace("deep", "late");
    assert_eq!((subject.text(&id), reported.page.text), (both.clone(), both));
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
    let revision =
        subject.change(&id, "One", Replace { text: "changed" }).written.previous_revision.unwrap();
    subject.change(&id, "Two", Replace { text: "later" });
    let restore = |section, dry_run| {
        let version = subject.version(&id);
        let expected_version = Some(version.as_str().into());
        subject
            .wiki
            .restore(
                &id,
                &Restore {
                    revision: revision.as_str(),
                    expected_version,
                    section,
                    dry_run,
                    message: None,
                },
            )
            .unwrap();
        subject.text(&id)
    };
    assert!(restore(None, true).contains("changed"));
    assert_eq!(restore(Some("One"), false), original.replace("second", "later"));
    assert_eq!(restore(None, false), original);
    assert_eq!(subject.wiki.history(&id, 0, 9).unwrap().1.len(), 5);
}
