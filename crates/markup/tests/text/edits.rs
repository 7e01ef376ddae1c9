//! Each operation on a minimal page.

use wikismith_markup::edit::Operation::{
    Append, Delete, Insert, Move, Rename, Replace, ReplaceText, SetLevel,
};
use wikismith_markup::edit::{EditError, NearestText, Operation, Side, apply};
use wikismith_markup::{FindError, Outline, Reach, Syntax};

/// A page that starts with `=`, `(` or `{` is XWiki. An anchor that ends in `+` takes subsections.
#[track_caller]
pub fn check(
    text: &str,
    anchor: &str,
    operation: Operation<'_, &str>,
    expected: Result<&str, EditError>,
) {
    let syntax = if text.starts_with(['=', '(', '{']) { Syntax::XWiki } else { Syntax::Markdown };
    let page = Outline::parse(text, syntax);
    let section = page.find(anchor.trim_end_matches('+')).unwrap();
    let operation = operation.with_target(|anchor| page.find(anchor)).unwrap();
    let edited = apply(&page, section, Reach::of(anchor.ends_with('+')), operation);
    assert_eq!(edited.as_ref().map(|edited| edited.page.text()), expected.as_ref().copied());
}

#[test]
fn replace() {
    check("# A\n\nold\n\n# B\n", "a", Replace { text: "\nnew\n\n" }, Ok("# A\n\nnew\n\n# B\n"));
    check("# A\r\nold\r\n", "a", Replace { text: "1\n2" }, Ok("# A\r\n1\r\n2\r\n"));
    check("# A\n\nold\n\n# B\n", "a", Replace { text: "" }, Ok("# A\n\n\n# B\n"));
    check("# A\n\n\n# B\n", "a", Replace { text: "new" }, Ok("# A\n\nnew\n\n# B\n"));
    check("# A\nB\n===\n", "a", Replace { text: "new" }, Ok("# A\nnew\n\nB\n===\n"));
    check("# A\n", "(top)", Replace { text: "intro" }, Ok("intro\n\n# A\n"));
    check("---\nk: v\n---", "(top)", Replace { text: "x" }, Ok("---\nk: v\n---\nx"));
    check("# A\nx\n## B\ny\n# C\n", "a+", Replace { text: "z" }, Ok("# A\nz\n# C\n"));
    check(
        "= A =\nx\n(% id=\"b\" %)\n= B =\n",
        "A",
        Replace { text: "y" },
        Ok("= A =\ny\n(% id=\"b\" %)\n= B =\n"),
    );
    check("= A", "A", Replace { text: "y" }, Ok("= A\n\ny"));
}

#[test]
fn unsafe_bodies_are_refused() {
    let damages = |heading: &str| Err(EditError::DamagesHeading(heading.into()));
    check("# A\nx\n# B\n", "a", Replace { text: "<!-- open" }, damages("B"));
    check("= A =\nx\n= B =\n", "A", Replace { text: "{{code}}" }, damages("B"));
    check("= A{{code}}", "A", Replace { text: "x" }, damages("A"));
    check(
        "# A\nx\n## B\n",
        "a",
        Replace { text: "y\n## b" },
        Err(EditError::RepeatsSubsection("b".into())),
    );
    check("## A\nx\n", "a", Append { text: "# Up" }, Err(EditError::LeavesSection("Up".into())));
    check("---\nk: v\n# A\nx\n", "a", Replace { text: "---" }, Err(EditError::DamagesFrontMatter));
}

fn nearest(text: &str, line: usize, section: &str) -> EditError {
    EditError::OldTextMissing(Some(NearestText {
        text: text.into(),
        line,
        section: section.into(),
    }))
}

#[test]
fn replace_text() {
    check(
        "# A\r\n1\r\n2\r\n# B",
        "a",
        ReplaceText { old: "1\n2\n", new: "3" },
        Ok("# A\r\n3\r\n# B"),
    );
    check(
        "# A\naaa\n",
        "a",
        ReplaceText { old: "aa", new: "b" },
        Err(EditError::OldTextRepeated(vec![2])),
    );
    check("# A\nx\n# B\ny\n", "a", ReplaceText { old: "y", new: "z" }, Err(nearest("y", 4, "b")));
    check(
        "# A\nOne.\nThe *quick* fox jumps.\nTwo.\n",
        "a",
        ReplaceText { old: "the quick fox jumped", new: "z" },
        Err(nearest("The *quick* fox jumps.", 3, "a")),
    );
    let unlike = ReplaceText { old: "nothing like it", new: "z" };
    check("# A\nOne.\n", "a", unlike, Err(EditError::OldTextMissing(None)));
}

#[test]
fn append() {
    check("# A\n\n- 1\n\n# B\n", "a", Append { text: "- 2" }, Ok("# A\n\n- 1\n- 2\n\n# B\n"));
    check("# A\n\n- 1\n\n# B\n", "a", Append { text: "More." }, Ok("# A\n\n- 1\n\nMore.\n\n# B\n"));
    check("# A\none\n", "a", Append { text: "---" }, Ok("# A\none\n\n---\n"));
    check("# A\none", "a", Append { text: "two" }, Ok("# A\none\ntwo"));
}

#[test]
fn insert() {
    let (before, after) =
        (|text| Insert { side: Side::Before, text }, |text| Insert { side: Side::After, text });
    check("# A\n\n## A1\n\n# B\n", "a", after("# N\n\nn"), Ok("# A\n\n## A1\n\n# N\n\nn\n\n# B\n"));
    check("# A\nx", "a", after("# N"), Ok("# A\nx\n# N\n"));
    check("= A =\nx\n", "A", before("= N ="), Ok("= N =\n= A =\nx\n"));
    check("# A\n# B\n", "a", after("# b"), Err(EditError::SiblingExists("b".into())));
    check("# A\n", "a", after("text"), Err(EditError::NoLeadingHeading));
    check("# T\n## A\n## B\n", "a", after("# N"), Err(EditError::Adopts("B".into())));
}

#[test]
fn rename() {
    check("## A ##\nx", "a", Rename { text: "New" }, Ok("## New ##\nx"));
    check("A\n===\n", "a", Rename { text: "# New" }, Ok("New\n===\n"));
    check("#\n", "(untitled)", Rename { text: "Step #" }, Ok("# Step \\#\n"));
    check("= A =\n", "A", Rename { text: "x = 1" }, Ok("= x ~= 1 =\n"));
    check("# A\n", "a", Rename { text: "two\nlines" }, Err(EditError::BadHeadingText));
}

#[test]
fn move_beside() {
    let page = "# A\na\n## A1\n\n# B\nb";
    check(page, "a", Move { side: Side::After, target: "b" }, Ok("# B\nb\n\n# A\na\n## A1"));
    check(page, "b", Move { side: Side::Before, target: "a" }, Ok("# B\nb\n\n# A\na\n## A1"));
    check(page, "a", Move { side: Side::Before, target: "b" }, Ok(page));
    check(page, "a", Move { side: Side::After, target: "a1" }, Err(EditError::TargetInside));
}

#[test]
fn set_level() {
    check("A\n===\nB\n---\n# C\n", "a", SetLevel { level: 2 }, Ok("A\n---\n### B\n# C\n"));
    check("= A =\n== B\n", "A", SetLevel { level: 2 }, Ok("== A ==\n=== B\n"));
    check("# A\n## B\n", "a", SetLevel { level: 6 }, Err(EditError::LevelOutOfRange("B".into())));
}

#[test]
fn delete() {
    check("# A\n## B\n# C\n", "a", Delete, Err(EditError::HasSubsections("b".into())));
    check("# A\n## B\n# C\n", "a+", Delete, Ok("# C\n"));
    check("x\n# A\n\nB\n===\n", "a", Delete, Ok("x\n\nB\n===\n"));
}

#[test]
fn a_heading_is_found_by_its_text_only_if_unique() {
    let page = Outline::parse("# Café `x`\n## Notes\n## Notes\n", Syntax::Markdown);
    for name in ["CAFE\u{301} x", "# Café `x`", "#café-x"] {
        assert_eq!(page.find(name).map(|section| page.anchor(section)), Ok("café-x"));
    }
    assert_eq!(
        page.find("Notes"),
        Err(FindError::Ambiguous(vec!["notes".into(), "notes-1".into()]))
    );
    assert_eq!(page.find(""), Err(FindError::Missing));
}

#[test]
fn a_row_joins_the_only_table_and_a_table_stands_alone() {
    let (table, row) = ("| a |\n|---|\n| 1 |\n", Append { text: "| 2 |" });
    for rest in ["\nA sentence.\n", "A sentence.\n", "\n[g]: url\n", ""] {
        check(&format!("# A\n{table}{rest}"), "a", row, Ok(&format!("# A\n{table}| 2 |\n{rest}")));
    }
    check(&format!("# A\n{table}\n{table}\nEnd.\n"), "a", row, Err(EditError::SeveralTables(2)));
    for above in ["- item\n", table] {
        let expected = format!("# A\n{above}\n{table}");
        check(&format!("# A\n{above}"), "a", Append { text: table }, Ok(&expected));
    }
    check(
        &format!("# A\n{table}"),
        "a",
        Append { text: "End." },
        Ok(&format!("# A\n{table}\nEnd.\n")),
    );
}

#[test]
fn an_explicit_id_names_its_section_and_survives_a_rename() {
    for name in ["install", "Setup", "setup-install"] {
        check("## Setup {#install}\n", name, Rename { text: "Start" }, Ok("## Start {#install}\n"));
    }
    check("## Setup {#install}\n", "install", Rename { text: "Go {#go}" }, Ok("## Go {#go}\n"));
}

#[test]
fn front_matter_is_a_section() {
    let name = "(front matter)";
    let done = ReplaceText { old: "draft", new: "done" };
    check("---\r\ns: draft\r\n---\r\n# A\r\n", name, done, Ok("---\r\ns: done\r\n---\r\n# A\r\n"));
    check("+++\ns = 'draft'\n+++\nx", name, done, Ok("+++\ns = 'done'\n+++\nx"));
    check("\u{feff}# A\n", name, Append { text: "k: v" }, Ok("\u{feff}---\nk: v\n---\n# A\n"));
    check("---\nk: v\n---\n", name, Replace { text: "---\nk: w\n---" }, Ok("---\nk: w\n---\n"));
    check("---\nk: v\n---\n", name, Delete, Err(EditError::FrontMatterHasNoHeading));
    check("+++\n# note\n+++\nx\n", "(top)", Replace { text: "y" }, Ok("+++\n# note\n+++\ny\n"));
    let whole = Replace { text: "---\ns: done\n---\nx" };
    check("---\ns: draft\n---\nx\n", "(top)+", whole, Err(EditError::DamagesFrontMatter));

    let page = Outline::parse("---\nk: v\n---\n# A\n", Syntax::Markdown);
    assert_eq!(page.entries().count(), 1);
    for text in ["k: [", "k: again", "---", "Some prose."] {
        let edited = apply(&page, page.find(name).unwrap(), Reach::Body, Append { text });
        assert!(matches!(edited, Err(EditError::BadFrontMatter(_))), "{text}");
    }
    assert_eq!(Outline::parse("x", Syntax::XWiki).find(name), Err(FindError::Missing));
}
