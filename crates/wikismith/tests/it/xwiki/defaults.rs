//! What a save would harm without a word: scripts, redirects and translations. And what search takes.

use serde_json::{Value, json};

use super::site::{Site, assert_refused};
use crate::support::strings;

const SCRIPTED: &str = "intro\n\n= A =\n\ntext\n\n= B =\n\n{{velocity}}$doc.title{{/velocity}}\n";

#[test]
fn a_page_with_a_script_anywhere_is_not_saved() {
    let mut site = Site::new(&[
        ("A.Text", SCRIPTED),
        ("A.Title", "x"),
        ("A.Object", "x"),
        ("A.Html", "{{html}}<b>x</b>{{/html}}"),
    ]);
    site.xwiki
        .wiki()
        .edit("A.Title", false, |page| page.title = "$services.localization.render('a')".into());
    site.xwiki
        .wiki()
        .edit("A.Object", false, |page| page.objects = vec!["XWiki.JavaScriptExtension".into()]);
    for page in ["A.Text", "A.Title", "A.Object"] {
        assert_refused(site.append(page), "unsafe_edit", "--allow-script-pages");
    }
    assert!(!site.has_written());
    site.append("A.Html").unwrap();
}

#[test]
fn the_flag_for_such_pages_lets_no_script_be_added() {
    let mut site = Site::with_flags(&[("A.Text", SCRIPTED)], &["--allow-script-pages"]);
    assert!(site.append("A.Text").unwrap()["notice"].as_str().unwrap().contains("velocity"));
    let edit = json!({"section_anchor": "B", "old_text": "title", "new_text": "save()"});
    assert_refused(site.change("apply_edit", "A.Text", edit), "unsafe_edit", "--allow-scripts");
}

#[test]
fn a_redirect_names_its_target_and_takes_no_edit() {
    let mut site = Site::new(&[]);
    site.xwiki
        .wiki()
        .edit("A.Old", false, |page| page.redirect = Some("xwiki:B.New.WebHome".into()));
    assert_eq!(
        site.client.ok("get_page", json!({"page_id": "A.Old"}))["redirects_to"],
        "B.New.WebHome"
    );
    assert_refused(site.append("A.Old"), "unsafe_edit", "B.New.WebHome");
    assert!(!site.has_written());
}

#[test]
fn a_translation_is_read_found_edited_and_undone_by_itself() {
    let mut site = Site::new(&[("A.WebHome", "hello"), ("A.WebHome;fr", "bonjour")]);
    assert_eq!(
        site.client.ok("get_page", json!({"page_id": "A"}))["translations"],
        json!(["A.WebHome;fr"])
    );
    let found = site.client.ok("search_pages", json!({"query": "bonjour"}));
    assert_eq!(strings(&found["results"], "/page_id"), ["A.WebHome;fr"]);
    let edited = site.append("A;fr").unwrap();
    assert_eq!([site.text("A.WebHome"), site.text("A.WebHome;fr")], ["hello", "bonjour\nmore"]);
    assert_eq!(
        site.client.ok("list_changes", json!({}))["changes"][0]["pages"],
        json!(["A.WebHome;fr"])
    );
    site.undo(&edited);
    assert_eq!(site.text("A.WebHome;fr"), "bonjour");
    site.client.fails("not_found", "get_page", json!({"page_id": "A;de"}));
}

#[test]
fn a_delete_takes_the_translations_and_its_undo_brings_all_back() {
    let mut site = Site::new(&[("A.B", SCRIPTED), ("A.B;fr", "bonjour\n"), ("A.C", "")]);
    site.xwiki
        .wiki()
        .edit("A.B", false, |page| drop(page.attachments.insert("a.png".into(), vec![1])));
    let before = site.xwiki.wiki().pages.clone();
    assert_refused(
        site.change("delete_page", "A.B", json!({"merge_into": "A.C"})),
        "unsafe_edit",
        "A.B;fr",
    );
    let deleted = site.change("delete_page", "A.B", json!({})).unwrap();
    assert_eq!(site.xwiki.wiki().pages.len(), 1);
    let listed = site.client.ok("list_pages", json!({"deleted": true}));
    assert_eq!(strings(&listed["pages"], "/page_id"), ["A.B", "A.B;fr"]);
    let restored = site.undo(&deleted);
    assert_eq!(site.xwiki.wiki().pages, before);
    assert!(site.xwiki.requests("PUT").is_empty(), "the script has kept its author");
    site.undo(&restored);
    assert_eq!(site.xwiki.wiki().pages.len(), 1);
}

#[test]
fn a_delete_that_cannot_reach_a_translation_deletes_nothing() {
    let mut site =
        Site::with_flags(&[("A.B", "x"), ("A.B;fr", "y")], &["--only-pages", "xwiki:A.B"]);
    assert_refused(site.change("delete_page", "A.B", json!({})), "forbidden", "--only-pages");
    assert!(!site.has_written());
}

#[test]
fn only_a_pages_own_entry_in_the_bin_is_read_and_a_missing_bin_is_told() {
    let mut site = Site::new(&[("A.Open", "x"), ("B.Secret", "secret"), ("A.Last", "y")]);
    let revision =
        site.change("delete_page", "B.Secret", json!({})).unwrap()["previous_revision"].take();
    site.client.fails("not_found", "get_page", json!({"page_id": "A.Open", "revision": revision}));
    assert_eq!(
        site.client.ok("get_page", json!({"page_id": "B.Secret", "revision": revision}))["content"],
        "secret"
    );
    site.xwiki.wiki().has_no_bin = true;
    let deleted = site.change("delete_page", "A.Last", json!({})).unwrap();
    assert!(
        deleted["change"].is_null()
            && deleted["notice"].as_str().unwrap().contains("administrator")
    );
}

#[test]
fn search_takes_prefixes_typos_and_tags() {
    let mut site = Site::new(&[
        ("A.One", "deploy"),
        ("A.Two", "rollback"),
        ("A.Lock", "lock"),
        ("A.Look", "look deploy"),
    ]);
    for (page, tags) in
        [("A.One", ["Ops/Night", "x"]), ("A.Two", ["ops", "y"]), ("A.Look", ["opsec", "x"])]
    {
        site.xwiki.wiki().edit(page, false, |page| page.tags = tags.map(String::from).into());
    }
    let mut found = |tool: &str, key: &str, arguments: Value| {
        let reply = site.client.ok(tool, arguments);
        let mut ids = strings(&reply[key], "/page_id");
        ids.sort_unstable();
        ids.join(" ")
    };
    assert_eq!(
        found("search_pages", "results", json!({"query": "Deplo* rollbak"})),
        "A.Look A.One A.Two"
    );
    // A word that some page has is no typo, and nothing of a caller's becomes an operator.
    assert_eq!(
        found("search_pages", "results", json!({"query": "lock NOT* a:b~ * x\\-y*"})),
        "A.Lock"
    );
    assert_eq!(
        found("search_pages", "results", json!({"query": "deploy", "where": ["tag=ops"]})),
        "A.One"
    );
    assert_eq!(found("list_pages", "pages", json!({"where": ["tag=ops"]})), "A.One A.Two");
    assert_eq!(found("list_pages", "pages", json!({"where": ["tag=ops", "tag=y"]})), "A.Two");
    site.client.fails("unsupported", "list_pages", json!({"where": ["status=draft"]}));
}
