//! Links that follow a section, the anchors that lint checks, and whom the wiki can contact.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use super::{Site, version};
use crate::support::strings;

fn edit(client: &mut Client, section: &str, operation: &str, text: &str) -> Value {
    let expected = version(client, "Home");
    let edit = json!({"page_id": "Home", "section_anchor": section, "operation": operation, "new_text": text, "expected_version": expected});
    client.ok("apply_edit", edit)
}

#[test]
fn links_follow_a_rename_an_extract_and_a_merge() {
    let Some(site) = Site::new() else { return };
    let linking =
        "[[home#Two]] [[Start#Two|label]] [[Home#One]] [[Part]]s <nowiki>[[Home#Two]]</nowiki>";
    for (title, text) in [
        ("Start", "#REDIRECT [[Home]]"),
        ("Piece", "#REDIRECT [[Part]]"),
        ("Part", "part"),
        ("Linking", linking),
        ("Templated", "[[Home]]\n{{Main|Home#Two}}"),
    ] {
        site.wiki.save(title, text);
    }
    let mut client = site.serve();
    let renamed = edit(&mut client, "Two", "rename", "Q & A");
    assert_eq!(strings(&renamed["links_repaired"], ""), ["Linking"]);
    assert_eq!(strings(&renamed["unrepaired"], "/file"), ["Linking", "Templated"]);
    let extracted = edit(&mut client, "One", "extract", "First");
    assert_eq!(extracted["unrepaired"], json!([]));
    let merge = json!({"page_id": "Part", "merge_into": "Home", "expected_version": version(&mut client, "Part")});
    let refusal =
        super::refusals::as_editor(&site).fails("forbidden", "delete_page", merge.clone());
    assert!(refusal["written"].is_null(), "{refusal}");
    let merged = client.ok("delete_page", merge);
    assert!(!merged["notice"].to_string().contains("is a redirect"), "{merged}");
    assert_eq!(
        [site.wiki.text("Linking"), site.wiki.text("Piece")],
        [
            "[[home#Q & A]] [[Start#Q & A|label]] [[First|Home#One]] [[Home#Part|Part]]s <nowiki>[[Home#Two]]</nowiki>",
            "#REDIRECT [[Home#Part]]"
        ]
    );
    // The wiki itself says that the link now has the heading's id.
    let html =
        |page| site.wiki.api(&[("action", "parse"), ("page", page)])["parse"]["text"].to_string();
    assert!(
        html("Linking").contains("#Q_&amp;_A\\\"") && html("Home").contains("id=\\\"Q_&amp;_A\\\"")
    );
    for change in [merged, extracted, renamed] {
        client.ok("undo_changes", json!({"changes": [change["change"]]}));
    }
    assert_eq!(site.wiki.text("Linking"), linking);
}

#[test]
fn lint_checks_anchors_or_says_that_it_has_not() {
    let Some(site) = Site::new() else { return };
    site.wiki.save("Made", "{{Anchor|x}}");
    site.wiki.save(
        "Help:Links",
        "[[Home#One]] [[Home#Gone]] [[Made#x]] [[Home]] [[Category:None]] [[Special:Random]]",
    );
    let mut client = site.serve();
    let report =
        client.ok("lint_pages", json!({"space": "Help", "type": "broken-anchor,unchecked"}));
    assert_eq!(strings(&report["issues"], "/type"), ["broken-anchor", "unchecked"]);
    assert_eq!(report["stats"]["references"], json!({"checked": 3, "unchecked": 1}));

    site.wiki.save("Help:Links", "[[Made]] [[None]]");
    let mut confined = Client::start(site.command().args(["--only-pages", "*:Help:*", "serve"]));
    let report = confined.ok("lint_pages", json!({"space": "Help", "type": "broken-ref"}));
    assert_eq!(
        (&report["issues"], &report["stats"]["references"]["unchecked"]),
        (&json!([]), &json!(2))
    );

    let folder = tempfile::tempdir().unwrap();
    let write = |number: usize| {
        let path = folder.path().join(format!("P{number}.txt"));
        std::fs::write(&path, "x").map(|()| path.display().to_string()).unwrap()
    };
    let files: Vec<String> = (0..201).map(write).collect();
    site.wiki.maintain("importTextFiles", &files.iter().map(String::as_str).collect::<Vec<_>>());
    let report = client.ok("lint_pages", json!({"type": "unchecked"}));
    assert!(
        report["issues"][0]["message"].as_str().unwrap().starts_with("No link's anchor is checked")
    );
}

#[test]
fn a_contact_goes_into_the_user_agent() {
    let Some(site) = Site::new() else { return };
    site.wiki.configure("if (!str_ends_with($_SERVER['HTTP_USER_AGENT'], ' (ops@example.com)')) { http_response_code(403); exit; }");
    let read = |contact| {
        let env =
            [("MEDIAWIKI_USER", ""), ("MEDIAWIKI_PASSWORD", ""), ("MEDIAWIKI_CONTACT", contact)];
        site.serve_with(&env).call("get_page", json!({"page_id": "Home"}))
    };
    assert!(read("").unwrap_err()["hint"].as_str().unwrap().contains("MEDIAWIKI_CONTACT"));
    assert_eq!(read("a\r\nX-Other: b").unwrap_err()["kind"], "invalid_argument");
    read("ops@example.com").unwrap();
}
