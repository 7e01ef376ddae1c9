//! Moving pages and sections, and the links that follow them.

use serde_json::json;
use wikismith_testkit::xwiki::{Call, Trap};

use super::site::{Site, assert_refused, unrepaired};

const PAGES: [(&str, &str); 8] = [
    ("Team.WebHome", "See [[Old]]  and\n\n\n[[it>>doc:Team.Old.Child.WebHome||anchor=\"HA\"]].\n"),
    ("Team.Other.WebHome", "other"),
    ("Team.Old.WebHome", "[[Other]]\n\n\n\n[[Child]] image:a.png\n"),
    ("Team.Old.WebHome;fr", "[[Other]] en français\n"),
    ("Team.Old.Child.WebHome", "= A =\n\n[[up>>Team.Old]]\n"),
    ("Team.Old.Leaf", "leaf"),
    (
        "Far.Away",
        "{{include reference=\"Team.Old.Leaf\"/}} [[image:Team.Old@a.png]] [[page:Team/Old]] {{code}}[[Team.Old]]{{/code}}",
    ),
    ("Far.Away;fr", "[[Team.Old.Leaf]]"),
];

#[test]
fn a_move_takes_children_and_translations_changes_only_links_and_is_undone() {
    let mut site = Site::new(&PAGES);
    site.xwiki.wiki().edit("Team.Old.WebPreferences", false, |page| page.hidden = true);
    site.xwiki.wiki().edit("Team.Old.WebHome", false, |page| page.title = "Old".into());
    let before = site.all();
    let moved =
        site.change("move_page", "Team.Old", json!({"new_title": "New", "space": "Docs"})).unwrap();
    assert_eq!(
        (&moved["page_id"], &moved["unrepaired_count"]),
        (&json!("Docs.New.WebHome"), &json!(0))
    );
    let after = [
        ["Docs.New.Child.WebHome", "", "= A =\n\n[[up>>Docs.New.WebHome]]\n"],
        ["Docs.New.Leaf", "", "leaf"],
        ["Docs.New.WebHome", "New", "[[Team.Other.WebHome]]\n\n\n\n[[Child]] image:a.png\n"],
        ["Docs.New.WebHome;fr", "", "[[Team.Other.WebHome]] en français\n"],
        ["Docs.New.WebPreferences", "", ""],
        [
            "Far.Away",
            "",
            "{{include reference=\"Docs.New.Leaf\"/}} [[image:Docs.New.WebHome@a.png]] [[page:Docs/New]] {{code}}[[Team.Old]]{{/code}}",
        ],
        ["Far.Away;fr", "", "[[Docs.New.Leaf]]"],
        ["Team.Other.WebHome", "", "other"],
        [
            "Team.WebHome",
            "",
            "See [[Docs.New.WebHome]]  and\n\n\n[[it>>doc:Docs.New.Child.WebHome||anchor=\"HA\"]].\n",
        ],
    ];
    assert_eq!(site.all(), after);
    assert_eq!(moved["version"], site.xwiki.wiki().page("Docs.New.WebHome").unwrap().number());
    let undone = site.undo(&moved);
    assert_eq!(site.all(), before);
    site.undo(&undone);
    assert_eq!(site.all(), after);
}

#[test]
fn an_undo_keeps_later_edits_and_takes_newer_links_back() {
    let mut site = Site::new(&[("A.Old", "text"), ("A.Home", "[[Old]]")]);
    let moved =
        site.change("move_page", "A.Old", json!({"new_id": "B.New", "redirect": true})).unwrap();
    assert_eq!(site.client.ok("get_page", json!({"page_id": "A.Old"}))["redirects_to"], "B.New");
    site.append("B.New").unwrap();
    site.xwiki.wiki().save("C.Late", "[[B.New]]");
    site.undo(&moved);
    assert_eq!(
        site.all(),
        [["A.Home", "", "[[Old]]"], ["A.Old", "", "text\nmore"], ["C.Late", "", "[[A.Old]]"]]
    );
}

#[test]
fn what_cannot_be_repaired_is_named_and_the_rest_is_repaired() {
    let link = "intro\n[[A.Old]]";
    let mut site = Site::new(&[
        ("A.Old", "text"),
        ("B.Script", "[[A.Old]]\n\n{{groovy}}1{{/groovy}}"),
        ("B.Macro", "{{unknown}}[[A.Old]]{{/unknown}}"),
        ("B.Markdown", link),
        ("B.Locked", link),
        ("B.Protected", link),
        ("B.Unindexed", link),
    ]);
    site.xwiki.wiki().edit("B.Markdown", false, |page| page.syntax = "markdown/1.2".into());
    site.xwiki.wiki().locked.insert("B.Locked".into());
    site.xwiki.wiki().no_edit.insert("B.Protected".into());
    site.xwiki.wiki().not_indexed.insert("B.Unindexed".into());
    let moved = site.change("move_page", "A.Old", json!({"new_id": "A.New"})).unwrap();
    assert_eq!(moved["links_repaired"], json!(["B.Unindexed"]));
    assert_eq!(
        unrepaired(&moved),
        ["B.Macro:1", "B.Markdown:2", "B.Script:1", "B.Locked:2", "B.Protected:2"]
    );
    assert_eq!(site.xwiki.wiki().pages["B.Script"].len(), 1);
}

#[test]
fn a_page_with_a_script_moves_without_being_saved() {
    let mut site =
        Site::new(&[("A.Old", "{{groovy}}1{{/groovy}}\n\n[[doc:Other]]"), ("A.Other", "")]);
    assert_refused(
        site.change("move_page", "A.Old", json!({"new_title": "New"})),
        "unsafe_edit",
        "groovy",
    );
    let moved = site.change("move_page", "A.Old", json!({"new_id": "B.Old"})).unwrap();
    assert_eq!(unrepaired(&moved), ["B.Old:3"]);
    assert!(site.xwiki.requests("PUT").is_empty());
}

#[test]
fn a_move_that_cannot_be_made_whole_writes_nothing_or_says_what_it_wrote() {
    let mut site = Site::with_flags(&PAGES, &["--only-pages", "xwiki:Team.*"]);
    for (to, kind, naming) in [
        ("Team.New", "forbidden", "--only-pages"),
        ("Team.Other", "already_exists", "Team.Other.WebHome"),
        ("Team.Old.Below", "invalid_argument", "below"),
    ] {
        assert_refused(site.change("move_page", "Team.Old", json!({"new_id": to})), kind, naming);
    }
    assert_refused(
        site.change("move_page", "Team.Other", json!({"new_id": "Team.New;fr"})),
        "invalid_argument",
        "language",
    );
    assert!(!site.has_written());

    let mut site = Site::new(&PAGES);
    site.xwiki.wiki().no_edit.insert("Team.Old.Leaf".into());
    let failure = site.change("move_page", "Team.Old", json!({"new_id": "Team.New"})).unwrap_err();
    assert!(
        failure["written"] == true
            && failure["unsaved_pages"].as_array().unwrap().contains(&json!("Team.New.Leaf"))
    );
    assert_eq!(site.text("Far.Away"), PAGES[6].1);
}

#[test]
fn an_edit_during_the_move_is_kept_and_a_lost_answer_is_looked_up() {
    let mut site =
        Site::with_flags(&[("A.Old", "[[Other]]"), ("A.Other", "")], &["--xwiki-timeout", "1"]);
    site.xwiki.trap(Call::Form, Trap::after(|wiki| wiki.save("B.New", "theirs")));
    let moved = site.change("move_page", "A.Old", json!({"new_id": "B.New"})).unwrap();
    assert!(
        site.text("B.New") == "theirs"
            && moved["notice"].as_str().unwrap().contains("during the move")
    );
    site.xwiki.trap(Call::Form, Trap::LoseAnswer);
    site.change("move_page", "B.New", json!({"new_id": "C.New"})).unwrap();
    assert_eq!(site.xwiki.requests("POST").len(), 2);
}

#[test]
fn the_id_of_a_move_shows_no_hidden_page() {
    let mut site = Site::with_flags(
        &[("A.Open", "x"), ("B.Secret", "secret")],
        &["--only-pages", "xwiki:A.*"],
    );
    let created = site.xwiki.wiki().page("B.Secret").unwrap().created;
    site.client.fails(
        "not_found",
        "get_diff",
        json!({"change": format!("move:1:1.1@A.Open:1.1@B.Secret:{created}")}),
    );
    site.client.fails(
        "not_found",
        "get_page",
        json!({"page_id": "A.Open", "revision": "1.1@B.Secret"}),
    );
}

#[test]
fn links_follow_a_rename_an_extract_and_a_merge() {
    let mut site = Site::new(&[
        (
            "A.WebHome",
            "[[||anchor=\"HDeep\"]]\n\n= One =\n\n[[image:a.png]] [[||anchor=\"HTwo\"]]\n\n== Deep ==\n\nx\n\n= Two =\n",
        ),
        (
            "B.Link",
            "[[A.WebHome||anchor=\"HDeep\"]] [[t>>A.WebHome||anchor=\"HTwo\" target=\"_blank\"]] [[C.Part]] image:C.Part@c.png",
        ),
        ("B.Old", "[[A.WebHome#HTwo?a=b]]"),
        ("C.Part", "part image:c.png"),
    ]);
    site.xwiki.wiki().edit("B.Old", false, |page| page.syntax = "xwiki/2.0".into());
    site.xwiki
        .wiki()
        .edit("C.Part", false, |page| drop(page.attachments.insert("c.png".into(), vec![1])));
    let before = site.all();
    let renamed = site
        .change(
            "apply_edit",
            "A",
            json!({"section_anchor": "Two", "operation": "rename", "new_text": "Second"}),
        )
        .unwrap();
    assert_eq!(site.text("B.Old"), "[[A.WebHome#HSecond?a=b]]");
    let extracted = site
        .change(
            "apply_edit",
            "A",
            json!({"section_anchor": "One", "operation": "extract", "new_text": "First"}),
        )
        .unwrap();
    assert!(
        site.text("First.WebHome")
            .starts_with("[[image:A.WebHome@a.png]] [[A.WebHome||anchor=\"HSecond\"]]\n")
    );
    assert!(site.text("A.WebHome").starts_with("[[First.WebHome||anchor=\"HDeep\"]]\n"));
    let merged = site.change("delete_page", "C.Part", json!({"merge_into": "A"})).unwrap();
    assert_eq!(
        site.text("B.Link"),
        "[[First.WebHome||anchor=\"HDeep\"]] [[t>>A.WebHome||anchor=\"HSecond\" target=\"_blank\"]] \
         [[A.WebHome||anchor=\"HPart\"]] image:A.WebHome@c.png"
    );
    assert!(site.text("A.WebHome").contains("part image:c.png"));
    assert!(site.xwiki.wiki().page("A.WebHome").unwrap().attachments.contains_key("c.png"));
    for change in [merged, extracted, renamed] {
        site.undo(&change);
    }
    assert_eq!(site.all(), before);
}

#[test]
fn lint_judges_each_kind_of_link_in_one_space() {
    let mut site = Site::new(&[
        (
            "A.WebHome",
            "= One =\n\n[[Child]] [[doc:A.Child]]\n[[A.WebHome||anchor=\"HGone\"]] [[||anchor=\"HOne\"]]\nimage:no.png [[https://example.com]]",
        ),
        ("A.WebHome;fr", "{{include reference=\"B.Gone\"/}}"),
        (
            "A.Child.WebHome",
            "[[other:X.Y]] [[Secret.Page]] [[B.Made||anchor=\"HAny\"]] {{velocity}}[[$page]]{{/velocity}}",
        ),
        ("B.Made", "{{include reference=\"A.WebHome\"/}} [[Gone]]"),
    ]);
    site.xwiki.wiki().no_view.insert("Secret".into());
    let report = site.client.ok("lint_pages", json!({"space": "A"}));
    let errors =
        report["issues"].as_array().unwrap().iter().filter(|issue| issue["severity"] == "error");
    let found: Vec<_> = errors
        .map(|issue| {
            format!("{} {} {}", issue["page"], issue["line"], issue["type"]).replace('"', "")
        })
        .collect();
    assert_eq!(
        found,
        [
            "A.WebHome 3 broken-ref",
            "A.WebHome 4 broken-anchor",
            "A.WebHome 5 broken-file",
            "A.WebHome;fr 1 broken-ref"
        ]
    );
    assert_eq!(report["stats"]["references"], json!({"checked": 6, "unchecked": 4}));

    (0..201).for_each(|number| site.xwiki.wiki().save(&format!("Many.P{number}"), "[[B.Made]]"));
    site.client.fails("too_large", "lint_pages", json!({"space": "Many"}));
    assert_refused(
        site.change("move_page", "B.Made", json!({"new_id": "B.New"})),
        "too_large",
        "redirect",
    );
    assert!(!site.has_written());
}
