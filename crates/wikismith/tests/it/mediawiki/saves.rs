//! What MediaWiki does to a save, and saves that meet.

use serde_json::json;
use wikismith_testkit::gitea::Fault;

use super::{PAGE, SAVE, Site, version};
use crate::forgejo::{append, assert_says, race_on_one_page};

#[test]
fn eight_writers_under_one_account_lose_nothing() {
    let Some(site) = Site::new() else { return };
    let sections: String = (0..8).map(|writer| format!("== W{writer} ==\n\nstart\n\n")).collect();
    site.wiki.save("Shared", &sections);
    race_on_one_page(8, 10, |_| site.serve(), || site.wiki.text("Shared"));
}

#[test]
fn a_write_whose_answer_is_lost_is_made_once() {
    let Some(site) = Site::new() else { return };
    let losing = |sign| site.behind(sign, |_| Fault::LoseAnswer);
    append(&mut losing(SAVE).0, "Home", "One", "added").unwrap();
    assert_eq!(site.wiki.text("Home").matches("added").count(), 1);
    let made = losing(SAVE).0.ok("create_page", json!({"title": "New", "content": "text"}));
    let request =
        json!({"page_id": "New", "new_title": "Newer", "expected_version": made["version"]});
    let moved = losing("action=move").0.ok("move_page", request);
    let request = json!({"page_id": "Newer", "expected_version": moved["version"]});
    losing("action=delete").0.ok("delete_page", request);
    assert!(site.wiki.revisions("Newer").is_empty());

    let (mut client, _proxy) = site.behind(SAVE, |_| Fault::Answer(504, String::new()));
    let failure = append(&mut client, "Home", "One", "unsent").unwrap_err();
    assert_says(&failure["hint"], "page_history");
    assert!(!site.wiki.text("Home").contains("unsent"));
}

#[test]
fn a_signature_is_expanded_in_the_edit_and_refused_outside_it() {
    let Some(site) = Site::new() else { return };
    let mut client = site.serve();
    let signed = append(&mut client, "Home", "One", "Agreed. ~~~").unwrap();
    assert_says(&signed["diff"], "+Agreed. [[User:Admin|Admin]]");
    assert_says(&signed["notice"], "~~~~");
    let section = client.ok("get_page", json!({"page_id": "Home", "section": "One"}));
    assert_eq!(signed["section_version"], section["section_version"]);

    site.wiki.save("Home", &format!("{PAGE} {{{{subst:Late}}}}"));
    site.wiki.save("Template:Late", "expanded");
    let failure = append(&mut client, "Home", "One", "added").unwrap_err();
    assert_eq!(failure["kind"], "unsafe_edit");
    assert_says(&failure["error"], "subst:Late");
    assert!(site.wiki.text("Home").ends_with("{{subst:Late}}"));
}

#[test]
fn a_merge_is_reported_with_whether_it_touched_our_section() {
    for (old, new, says) in [
        ("second", "theirs", "other sections"),
        ("first", "theirs", "same section"),
        ("intro", "<!-- intro", "same section"),
    ] {
        let Some(site) = Site::new() else { return };
        let (mut client, _proxy) = site.behind(SAVE, move |wiki| {
            wiki.save("Home", &PAGE.replace(old, new));
            Fault::None
        });
        let edited = append(&mut client, "Home", "One", "ours").unwrap();
        assert_says(&edited["notice"], says);
        assert_eq!(site.wiki.text("Home"), PAGE.replace(old, new).replace("more", "more\n\nours"));
        assert_eq!(
            edited["previous_revision"],
            site.wiki.revisions("Home")[1]["revid"].to_string()
        );
    }
}

#[test]
fn a_page_that_is_deleted_or_made_anew_just_before_the_save_is_left_alone() {
    for (anew, kind) in [(None, "not_found"), (Some("== One ==\nother"), "version_conflict")] {
        let Some(site) = Site::new() else { return };
        let (mut client, _proxy) = site.behind(SAVE, move |wiki| {
            wiki.api(&[("action", "delete"), ("title", "Home")]);
            anew.map(|text| wiki.save("Home", text));
            Fault::None
        });
        assert_eq!(append(&mut client, "Home", "One", "ours").unwrap_err()["kind"], kind);
        assert_eq!(site.wiki.revisions("Home").len(), usize::from(anew.is_some()));
    }
}

#[test]
fn a_delete_that_takes_a_newer_change_along_says_so() {
    let Some(site) = Site::new() else { return };
    let (mut client, _proxy) = site.behind("action=delete", |wiki| {
        wiki.save("Home", "theirs");
        Fault::None
    });
    let request = json!({"page_id": "Home", "expected_version": version(&mut client, "Home")});
    let failure = client.fails("version_conflict", "delete_page", request);
    let revision = &failure["displaced_revisions"][0];
    client.ok("restore_page", json!({"page_id": "Home", "revision": revision}));
    assert_eq!(site.wiki.text("Home"), "theirs");
}

#[test]
fn footnotes_categories_and_tables_outlive_edits() {
    let Some(site) = Site::new() else { return };
    site.wiki.configure("wfLoadExtension('Cite');");
    let page = "== Parts ==\n{|\n| Saw<ref name=day/>\n|}\n\n== Use ==\nCut.<ref name=day/>\n\n\
        == Log ==\nSeen.<ref name=\"day\">Daybook</ref>\n\n[[Category:Tools]]";
    site.wiki.save("Shop", page);
    site.wiki.save("Home", "Own.<ref name=day>Diary</ref>\n\n[[Category:Start]]");
    let mut client = site.serve();
    append(&mut client, "Shop", "Parts", "| Plane").unwrap();
    for mut edit in [
        json!({"section_anchor": "Log", "operation": "delete"}),
        json!({"section_anchor": "Use", "operation": "move_after", "target_page": "Home"}),
    ] {
        (edit["page_id"], edit["expected_version"]) = ("Shop".into(), version(&mut client, "Shop"));
        client.ok("apply_edit", edit);
    }
    for (title, category, rows, notes) in [("Shop", "Tools", 2, 1), ("Home", "Start", 0, 2)] {
        let shown = site.wiki.api(&[("action", "parse"), ("page", title)])["parse"].take();
        let html = shown["text"].as_str().unwrap();
        assert!(html.contains("Daybook") && !html.contains("cite-error"), "{html}");
        assert_eq!(
            [html.matches("<tr>").count(), html.matches("reference-text").count()],
            [rows, notes]
        );
        assert_eq!(crate::support::strings(&shown["categories"], "/category"), [category]);
        assert!(site.wiki.text(title).ends_with(&format!("[[Category:{category}]]")));
    }
}
