//! For any page and any accepted edit, through a store: the preview's diff is the applied diff,
//! and a restore gives back the exact bytes.

use serde_json::Value;
use wikismith_markup::edit::{Operation, Side};
use wikismith_markup::{Outline, Reach};
use wikismith_testkit::behaviour::Subject;
use wikismith_wiki::{Edit, ErrorKind, Note, Restore, Space};

const LINES: [&str; 16] = [
    "# A",
    "## B",
    "### C",
    "Title",
    "---",
    "```",
    "= A =",
    "== B ==",
    "=== C",
    "{{code}}",
    "{{/code}}",
    "(% a=\"b\" %)",
    "text é",
    "text",
    "",
    "",
];
const ENDINGS: [&str; 7] = ["\n", "\n", "\r\n", "\r\n", "\r", "\u{85}", "\u{2028}"];

/// Tries `operation` on the first sections of a page. Returns how many edits were made.
fn round_trip(
    subject: &Subject,
    number: usize,
    text: &str,
    operation: Operation<'_, &str>,
) -> usize {
    let (wiki, note) = (&subject.wiki, Note::new("add", None, || "Add".to_owned()));
    let id = wiki
        .create_with(&format!("P{number}"), Space::TOP, &note, |_| Ok(text.to_owned()))
        .unwrap()
        .id
        .to_string();
    let outline = Outline::parse(text, subject.syntax);
    let is_edited = |section: &&str| {
        let version = wiki.get(&id).unwrap().version;
        let edit = Edit {
            section,
            operation,
            reach: Reach::Body,
            allow_shrink: true,
            repair_links: false,
            expected_version: Some(version.as_str().into()),
        };
        let outcomes = [wiki.preview_edit(&id, &edit), wiki.apply_edit(&id, &edit, None)];
        let [preview, applied] = outcomes
            .map(|outcome| outcome.map(|applied| applied.written).map_err(|error| error.kind));
        assert_eq!(
            preview.as_ref().map(|written| &written.diff),
            applied.as_ref().map(|written| &written.diff)
        );
        assert!(!matches!(applied, Err(ErrorKind::Internal | ErrorKind::VersionConflict)));
        let undo = applied
            .ok()
            .and_then(|written| Some((written.previous_revision?, written.page.version)));
        if let Some((revision, version)) = &undo {
            assert_ne!(wiki.get(&id).unwrap().text, text);
            let (revision, expected_version) = (revision.as_str(), Some(version.as_str().into()));
            wiki.restore(
                &id,
                &Restore {
                    revision,
                    expected_version,
                    section: None,
                    dry_run: false,
                    message: None,
                },
            )
            .unwrap();
        }
        assert_eq!(wiki.get(&id).unwrap().text, text);
        undo.is_some()
    };
    outline.ids().take(2).map(|section| outline.anchor(section)).filter(is_edited).count()
}

fn check(subject: &Subject, heading: &str, corpus: &str) {
    let mut random = fastrand::Rng::with_seed(5);
    let operations = [
        Operation::Replace { text: "new\ntext" },
        Operation::ReplaceText { old: "é", new: "e" },
        Operation::Append { text: "more" },
        Operation::Insert { side: Side::After, text: heading },
        Operation::Rename { text: "New" },
        Operation::Move { side: Side::After, target: "C" },
        Operation::SetLevel { level: 4 },
        Operation::Delete,
    ];
    let generated = (0..160).map(|number| {
        let ending = ENDINGS[random.usize(..ENDINGS.len())];
        let lines = [(); 10].map(|()| LINES[random.usize(..LINES.len())]).join(ending);
        let text =
            [["", "\u{feff}"][random.usize(..2)], &lines, ["", ending][random.usize(..2)]].concat();
        round_trip(subject, number, &text, operations[number % operations.len()])
    });
    assert!(generated.sum::<usize>() > 80);

    let Some(data) = wikismith_testkit::skip::data_folder() else { return };
    let cases = std::fs::read_to_string(data.join("sections").join(corpus)).unwrap();
    let cases: Vec<Value> =
        cases.split_terminator('\n').map(|case| case.parse().unwrap()).collect();
    let edits = (1_000..).zip(&cases).map(|(number, case)| {
        round_trip(subject, number, case["text"].as_str().unwrap(), operations[0])
    });
    assert!(edits.sum::<usize>() > cases.len());
}

#[test]
fn in_markdown() {
    check(&crate::local_store::subject().unwrap(), "### New", "markdown.jsonl");
}

#[test]
fn in_xwiki_syntax() {
    // The corpus has pages with scripts.
    check(&crate::xwiki::subject(true).unwrap(), "=== New ===", "xwiki.jsonl");
}
