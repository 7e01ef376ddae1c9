//! Markdown as Azure DevOps reads it.

use serde_json::json;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::mcp::Client;

use super::{User, broken, move_page};
use crate::support::{strings, version};

const AZURE: &str = "host = 'azure'";

fn edit(client: &mut Client, section: &str, operation: &str, text: &str) {
    let version = version(client, "P");
    client.ok(
        "apply_edit",
        json!({"page_id": "P", "section_anchor": section, "operation": operation,
            "new_text": text, "expected_version": version}),
    );
}

#[test]
fn a_heading_needs_no_space_but_a_work_item_is_none() {
    let rest =
        "##Two\n\n[a](#two)\n\n#123 is open\n\n#45\n\n```\n#code\n```\n\n##2024 plans\n\n#1st\n";
    let bare = Bare::with(&[("P.md", &format!("## One\n\ntext\n\n{rest}"))]);
    let user = User::on(&bare, AZURE);
    let mut client = user.serve();
    let page = client.ok("get_page", json!({"page_id": "P"}));
    let mut anchors = strings(&page["sections"], "/anchor");
    anchors.retain(|anchor| *anchor != "(top)");
    assert_eq!(anchors, ["one", "two", "2024-plans", "1st"]);
    assert_eq!(broken(&mut client), [""; 0]);

    edit(&mut client, "one", "replace", "other");
    assert_eq!(bare.text("P.md"), format!("## One\n\nother\n\n{rest}"));
    edit(&mut client, "two", "rename", "Second");
    assert!(bare.text("P.md").contains("Second\n\n[a](#second)\n\n#123 is open\n"));
}

#[test]
fn a_picture_with_a_size_is_checked_and_follows_a_move() {
    let text = |way: &str| {
        format!(
            "![a]({way}p.png =500x) ![b]({way}p.png =500x250) ![c]({way}p.png \"T\" =x20)\n\n\
             ![d](/gone.png =500x) `![e](code.png =1x1)`\n"
        )
    };
    let bare = Bare::with(&[("P.md", &text("")), ("p.png", "picture")]);
    let user = User::on(&bare, AZURE);
    let mut client = user.serve();
    assert_eq!(broken(&mut client), ["/gone.png"]);
    move_page(&mut client, "P", json!({"new_id": "Guides/P"}));
    assert_eq!(bare.text("Guides/P.md"), text("../"));
}

#[test]
fn an_anchor_is_found_with_its_punctuation_and_without_and_keeps_its_spelling() {
    let bare = Bare::with(&[
        ("P.md", "## Version 1.0\n\ntext\n\n## Why, and how?\n\ntext\n"),
        (
            "Q.md",
            "[a](/P#version-1.0) [b](/P#version-10) [c](/P#why%2C-and-how%3F) [d](/P#version-1.1)\n",
        ),
    ]);
    let user = User::on(&bare, AZURE);
    let mut client = user.serve();
    assert_eq!(broken(&mut client), ["/P#version-1.1"]);
    edit(&mut client, "version-10", "rename", "Version 2.0");
    assert!(bare.text("Q.md").starts_with("[a](/P#version-2.0) [b](/P#version-20) [c](/P#why%2C"));
}
