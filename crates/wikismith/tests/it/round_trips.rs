//! For any page and any accepted edit, through a store: the preview's diff is the applied diff,
//! and a restore gives back the exact bytes.

use serde_json::Value;
use wikismith_markup::Outline;
use wikismith_markup::edit::{Operation, Side};
use wikismith_testkit::behaviour::{Calls, Subject, edit};
use wikismith_wiki::steps::{self, Edit};
use wikismith_wiki::{ErrorKind, Mode, Space};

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
    let (wiki, title) = (subject.wiki(), format!("P{number}"));
    let created = wiki.save(|draft| {
        steps::create_with(draft, wiki.id_for_title(&title, Space::TOP)?, &title, |_, _| {
            Ok(text.to_owned())
        })
    });
    let id = created.unwrap().0.id.to_string();
    let outline = Outline::parse(text, subject.syntax);
    let is_edited = |section: &&str| {
        let version = subject.version(&id).into();
        let edit = Edit { allow_shrink: true, ..edit(section, operation, &version) };
        let [preview, applied] = [Mode::Preview, Mode::Save].map(|mode| {
            wiki.edit(mode, &id, &edit).map(|applied| applied.done).map_err(|error| error.kind)
        });
        assert_eq!(
            preview.as_ref().map(|done| done.changes.diff()),
            applied.as_ref().map(|done| done.changes.diff())
        );
        assert!(!matches!(applied, Err(ErrorKind::Internal | ErrorKind::VersionConflict)));
        let undo = applied.as_ref().ok().and_then(|done| done.previous_revision());
        if let Some(revision) = undo {
            assert_ne!(subject.text(&id), text);
            wiki.restore(&id, revision.as_str(), None).unwrap();
        }
        assert_eq!(subject.text(&id), text);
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
