//! What lies at and below the old and the new place of a page, and who may see it there.

use serde_json::{Value, json};
use wikismith_testkit::xwiki::{Call, Trap};

use super::site::{Site, assert_refused, unrepaired};
use crate::support::strings;

fn move_to(site: &mut Site, page: &str, to: &str) -> Result<Value, Value> {
    site.change("move_page", page, json!({"new_id": to}))
}

fn extract(site: &mut Site, page: &str) -> Result<Value, Value> {
    let edit = json!({"section_anchor": "Pay", "operation": "extract", "new_text": "Taken"});
    site.change("apply_edit", page, edit)
}

#[test]
fn hidden_children_are_shown_and_repaired_like_others() {
    let mut site = Site::new(&[("A.WebHome", "home"), ("A.Code", "[[A.WebHome]]")]);
    site.xwiki.wiki().edit("A.Code", false, |page| page.hidden = true);
    let plan = site.change("move_page", "A", json!({"new_id": "B", "dry_run": true})).unwrap();
    assert!(plan["diff"].as_str().unwrap().contains("B.Code"), "{plan}");
    move_to(&mut site, "A", "B").unwrap();
    assert_eq!(site.text("B.Code"), "[[B.WebHome]]");
    assert!(site.xwiki.wiki().page("B.Code").unwrap().hidden);
}

#[test]
fn a_move_that_would_overwrite_capture_or_leave_a_page_is_refused() {
    let mut site = Site::new(&[
        ("A.WebHome", ""),
        ("A.Kid", ""),
        ("B.Theirs", ""),
        ("C.WebPreferences", ""),
        ("N.One", ""),
        ("N.Two.WebHome", ""),
        ("N.Two.WebHome;fr", ""),
    ]);
    site.xwiki.wiki().edit("C.WebPreferences", false, |page| page.hidden = true);
    assert_refused(move_to(&mut site, "A", "B"), "already_exists", "B.Theirs");
    assert_refused(move_to(&mut site, "A", "C"), "already_exists", "C.WebPreferences");
    assert_refused(move_to(&mut site, "N.One", "N.Two"), "already_exists", "N.Two");
    assert_refused(move_to(&mut site, "N.One", "N.WebHome"), "invalid_argument", "above");
    let preview = json!({"new_id": "N.New.WebHome;fr", "dry_run": true});
    assert_refused(
        site.change("move_page", "N.Two.WebHome;fr", preview),
        "unsupported",
        "translation",
    );

    site.xwiki.wiki().no_delete.insert("A.Kid".into());
    assert_refused(move_to(&mut site, "A", "D"), "forbidden", "stay behind");
    let merge = site.change("delete_page", "A.Kid", json!({"merge_into": "N.One"}));
    assert_refused(merge, "forbidden", "may not delete");
    site.xwiki.wiki().no_delete.clear();
    site.xwiki.wiki().no_view.insert("A.Kid".into());
    assert_refused(move_to(&mut site, "A", "D"), "forbidden", "stay behind");
    assert!(!site.has_written());
}

#[test]
fn text_does_not_leave_a_hidden_page_or_the_rules_that_guard_it() {
    let text = "= Pay =\n\nsecret\n\n= Rest =\n";
    let pages = ["Z.Hidden.WebHome", "Z.Own.WebHome", "Hr.WebHome", "Hr.Kid.WebHome"];
    let mut site = Site::new(&pages.map(|id| (id, text)));
    site.xwiki.wiki().edit(pages[0], false, |page| page.hidden = true);
    for id in [pages[1], "Hr.WebPreferences", "Board.WebPreferences"] {
        site.xwiki.wiki().edit(id, false, |page| page.viewers = Some("XWiki.Hr".into()));
    }
    for page in &pages[..3] {
        assert_refused(extract(&mut site, page), "unsafe_edit", "hidden text");
    }
    let merge = site.change("delete_page", "Hr.Kid", json!({"merge_into": "Z.Hidden"}));
    assert_refused(merge, "unsafe_edit", "hidden text");
    assert_refused(move_to(&mut site, "Hr.Kid", "Z.Kid"), "unsafe_edit", "hidden text");
    site.xwiki
        .wiki()
        .edit("Hr.Open.WebPreferences", false, |page| page.viewers = Some("XWiki.All".into()));
    assert_refused(move_to(&mut site, "Hr.Kid", "Hr.Open.Kid"), "unsafe_edit", "hidden text");
    assert!(!site.has_written());

    // A page's own rules go with it, and the same rules in another place are as good.
    extract(&mut site, "Hr.Kid").unwrap();
    move_to(&mut site, "Hr.Kid", "Board.Kid").unwrap();
    move_to(&mut site, "Hr", "Z.Hr").unwrap();
    let moved = move_to(&mut site, "Z.Own", "Board.Own").unwrap();
    site.undo(&moved);
}

#[test]
fn another_wikismiths_edit_of_a_child_outlasts_the_move() {
    let mut site = Site::new(&[("A.WebHome", ""), ("A.Kid", "[[A.WebHome]]")]);
    site.xwiki.trap(
        Call::Form,
        Trap::after(|wiki| {
            wiki.edit_as(
                "XWiki.Service",
                "Edit [wikismith 5f0c2a9e on 2.2]",
                "B.Kid",
                true,
                |page| page.content += " more",
            );
        }),
    );
    let moved = move_to(&mut site, "A", "B").unwrap();
    assert_eq!(site.text("B.Kid"), "[[A.WebHome]] more");
    assert_eq!(unrepaired(&moved), ["B.Kid:1"]);
}

#[test]
fn references_that_are_not_understood_are_named() {
    let macros = "{{toc reference=\"A.Old\"/}}\n{{documentTree root=\"document:A.Old\"/}}\n\
                  {{box image=\"A.Old@a.png\"}}x{{/box}}\n{{context document=\"A.Old\"}}\nimage:a.png{{/context}}";
    let mut site = Site::new(&[("A.Old", "[x](Other)"), ("C.Macros", macros)]);
    site.xwiki.wiki().edit("A.Old", false, |page| page.syntax = "markdown/1.2".into());
    let report = site.client.ok("lint_pages", json!({"space": "C"}));
    assert_eq!(report["stats"]["references"], json!({"checked": 0, "unchecked": 5}));
    assert_eq!(
        unrepaired(&move_to(&mut site, "A.Old", "B.New").unwrap()),
        ["B.New:1", "C.Macros:1", "C.Macros:2", "C.Macros:3", "C.Macros:4"]
    );
}

#[test]
fn the_move_of_many_children_has_a_short_id_that_undoes_it() {
    let mut site = Site::new(&[("A.WebHome", "")]);
    (0..120).for_each(|week| site.xwiki.wiki().save(&format!("A.Week {week}"), "notes"));
    let (before, moved) = (site.all(), move_to(&mut site, "A", "B").unwrap());
    assert!(moved["change"].as_str().unwrap().len() < 100);
    site.undo(&moved);
    assert_eq!(site.all(), before);
}

#[test]
fn an_undo_keeps_a_later_title_and_leaves_a_namesake() {
    let mut site = Site::new(&[("A.Old", "text"), ("A.Other", "text")]);
    let moved = move_to(&mut site, "A.Old", "B.New").unwrap();
    site.xwiki.wiki().edit("B.New", false, |page| page.title = "Better".into());
    site.undo(&moved);
    assert_eq!(site.xwiki.wiki().page("A.Old").unwrap().title, "Better");

    let moved = move_to(&mut site, "A.Other", "B.New").unwrap();
    site.xwiki.wiki().delete("B.New");
    ["text", "theirs", "text"].iter().for_each(|text| site.xwiki.wiki().save("B.New", text));
    site.client.fails("not_found", "undo_changes", json!({"changes": [moved["change"]]}));
    assert!(site.xwiki.wiki().page("A.Other").is_none());
}

#[test]
fn a_deleted_translation_comes_back_whole_although_its_text_cannot_be_read() {
    let mut site = Site::new(&[("A.B", "hello"), ("A.B;fr", "bonjour"), ("A.Link", "[[A.B]]")]);
    site.xwiki.wiki().edit("A.WebHome", false, |page| page.redirect = Some("A.B".into()));
    let deleted = site.change("delete_page", "A.B;fr", json!({})).unwrap();
    assert_eq!(deleted["broken_links"], json!([]));
    let french = json!({"page_id": "A.B;fr", "revision": deleted["previous_revision"]});
    site.client.fails("unsupported", "get_page", french.clone());
    let listed = site.client.ok("list_pages", json!({"space": "A", "deleted": true}));
    assert_eq!(strings(&listed["pages"], "/page_id"), ["A.B;fr"]);

    let revision =
        site.change("delete_page", "A.B", json!({})).unwrap()["previous_revision"].take();
    let restored = site.client.ok("restore_page", json!({"page_id": "A.B", "revision": revision}));
    assert!(restored["notice"].as_str().unwrap().contains("A.B;fr"));
    site.client.ok("restore_page", french);
    assert_eq!(site.text("A.B;fr"), "bonjour");
}

#[test]
fn nothing_tells_of_a_page_out_of_scope() {
    let pages = [("A.Probe", "[[Secret.Doc]] [[Secret.None]]"), ("Secret.Doc", "")];
    let mut site = Site::with_flags(&pages, &["--only-pages", "xwiki:A.*"]);
    let report = site.client.ok("lint_pages", json!({"space": "A"}));
    assert_eq!(report["stats"]["references"], json!({"checked": 0, "unchecked": 2}));

    site.xwiki.wiki().edit("A.Old", false, |page| page.redirect = Some("Secret.Doc".into()));
    let replies = [
        site.client.ok("get_page", json!({"page_id": "A.Old"})),
        site.append("A.Old").unwrap_err(),
    ];
    for reply in replies.map(|reply| reply.to_string()) {
        assert!(reply.contains("redirect") && !reply.contains("Secret"), "{reply}");
    }
}

#[test]
fn a_redirect_among_the_children_moves_too() {
    let mut site = Site::new(&[("A.WebHome", ""), ("A.X", "x"), ("C.Link", "[[A.X]]")]);
    for (from, to) in [("A.X", "A.Y"), ("A", "B")] {
        site.change("move_page", from, json!({"new_id": to, "redirect": true})).unwrap();
    }
    assert_eq!(site.text("C.Link"), "[[B.Y]]");
}
