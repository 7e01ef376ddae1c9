//! Names, lists, search and plain writes.

use wikismith_markup::Syntax;
use wikismith_testkit::xwiki::XWiki;
use wikismith_wiki::{
    ErrorKind, History, Lookup, Names, Outcome, PageId, Queries, Reader, RevisionId, Space,
};
use wikismith_xwiki::{Config, XWikiStore};

use crate::support::*;

fn find(store: &XWikiStore, name: &str) -> Vec<String> {
    match store.find(name).unwrap() {
        Lookup::Ids(ids) => ids.iter().map(PageId::to_string).collect(),
        Lookup::Page(page) => vec![page.id.to_string()],
    }
}

#[test]
fn a_write_changes_the_content_alone() {
    let (xwiki, store) = start();
    xwiki.wiki().edit(ID, false, |page| {
        (page.title, page.syntax) = ("On $doc.name".into(), "markdown/1.2".into());
        (page.hidden, page.tags) = (true, vec!["ops".into()]);
    });
    let page = store.read(&page_id(ID)).unwrap().unwrap();
    assert_eq!((page.syntax, &*page.title), (Syntax::Markdown, "On WebHome"));
    let saved = saved(replace(&store, "beta", "β\r\n\"q\" \\ \u{1}").unwrap());
    assert_eq!(
        (saved.version.unwrap().as_str(), saved.previous_revision.unwrap().as_str()),
        ("2.2", "2.1")
    );
    let now = xwiki.wiki().page(ID).unwrap().clone();
    assert_eq!(now.content, TEXT.replace("beta", "β\r\n\"q\" \\ \u{1}"));
    assert_eq!((&*now.title, &*now.syntax), ("On $doc.name", "markdown/1.2"));
    assert_eq!((now.hidden, now.tags), (true, vec!["ops".to_owned()]));
}

#[test]
fn a_name_finds_the_terminal_page_the_nested_page_or_both() {
    let (xwiki, store) = start();
    for id in ["A.One", "A.Two.WebHome", "A.Both", "A.Both.WebHome", r"v1\.2.C++"] {
        xwiki.wiki().save(id, "text");
    }
    xwiki.wiki().edit("A.One", false, |page| page.title = "In/out: why?".into());
    assert_eq!(find(&store, "A.One"), ["A.One"]);
    assert_eq!(find(&store, "A.Two"), ["A.Two.WebHome"]);
    assert_eq!(find(&store, "xwiki:A.Two"), ["A.Two.WebHome"]);
    assert_eq!(find(&store, "A.Both"), ["A.Both", "A.Both.WebHome"]);
    assert_eq!(find(&store, "xwiki:A.Both"), ["A.Both"]);
    assert_eq!(find(&store, "Team"), [ID]);
    assert_eq!(find(&store, r"v1\.2.C++"), [r"v1\.2.C++"]);
    assert_eq!(find(&store, "In/out: why?"), ["A.One"]);
    assert!(find(&store, "A.None").is_empty() && find(&store, "...").is_empty());
}

#[test]
fn any_title_gets_a_page_of_its_own_and_is_kept() {
    let (xwiki, store) = start();
    let titles = [
        "v1.2 notes",
        "Why?",
        "C++",
        "C#",
        "100%",
        "a/b",
        r"a\b",
        "設計メモ",
        "..",
        "pages",
        "a:b",
    ];
    for title in titles {
        let (id, outcome) = create(&store, title, "Projects.Alpha", title).unwrap();
        assert_eq!(saved(outcome).version.unwrap().as_str(), "1.1");
        assert_eq!(xwiki.wiki().page(id.as_str()).unwrap().title, title);
        assert_eq!(find(&store, id.as_str()), [id.as_str()]);
    }
    for title in titles {
        let (id, outcome) = create(&store, title, "Projects.Alpha", "again").unwrap();
        assert!(matches!(outcome, Outcome::Stale));
        assert_eq!(xwiki.wiki().text(id.as_str()), title);
    }
    assert_eq!(store.list(&space("Projects")).unwrap().len(), titles.len());
    xwiki.wiki().save("Team.Old", "a terminal page");
    assert_eq!(store.id_for_title("Old", &space("Team")).unwrap().as_str(), "Team.Old");
}

#[test]
fn a_list_is_whole_past_short_batches_and_holds_only_its_space() {
    let (xwiki, store) = start();
    for n in 0..1_100 {
        xwiki.wiki().save(&format!("P.A.Secret.N{n}"), "");
    }
    let visible = ["P.A.First", "P.A.WebHome", "P.A.Z.Deep.WebHome"];
    for id in visible.iter().chain(&["P.AB.Other", "XP.A.Other"]) {
        xwiki.wiki().save(id, "");
    }
    xwiki.wiki().no_view.insert("P.A.Secret".into());
    let ids: Vec<String> =
        store.list(&space("P.A")).unwrap().iter().map(|page| page.page.id.to_string()).collect();
    assert_eq!(ids, visible);
}

#[test]
fn a_query_is_only_ever_words() {
    let (xwiki, store) = start();
    xwiki.wiki().save("Team.Sub.Page", "beta beta a:b\\");
    xwiki.wiki().save("Other.Page", "beta");
    let search = |query, within| -> Vec<String> {
        store
            .search(query, &space(within), 10)
            .unwrap()
            .iter()
            .map(|hit| hit.page.id.to_string())
            .collect()
    };
    assert_eq!(search("beta", "Team"), ["Team.Sub.Page", ID]);
    assert_eq!(search("*:* OR -(x) a:b\\ \"unclosed {!x}", ""), ["Team.Sub.Page"]);
    assert_eq!(search("\"beta beta\"", ""), ["Team.Sub.Page"]);
    assert_eq!(
        store.search(&"語 ".repeat(2_000), Space::TOP, 10).unwrap_err().kind,
        ErrorKind::TooLarge
    );
}

#[test]
fn history_shows_messages_without_our_stamp() {
    let (_xwiki, store) = start();
    let id = page_id(ID);
    replace(&store, "beta", "new").unwrap();
    let history = store.revisions(&id, 0, 10).unwrap();
    let lines: Vec<String> =
        history.iter().map(|r| format!("{} {} {}", r.revision, r.author, r.message)).collect();
    assert_eq!(lines, ["1.2 XWiki.Service A message", "1.1 XWiki.Other "]);
    assert_eq!(store.read_revision(&id, &RevisionId::new("1.1")).unwrap().text, TEXT);
    for unknown in ["9.9", "../x"] {
        let error = store.read_revision(&id, &RevisionId::new(unknown)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::NotFound);
    }
}

#[test]
fn the_url_may_end_at_the_host_the_context_or_rest() {
    for (context, endings) in
        [("/xwiki", &["", "/", "/xwiki/", "/xwiki/rest/"][..]), ("", &["", "/rest"])]
    {
        let xwiki = XWiki::start_at(context);
        xwiki.wiki().save(ID, TEXT);
        for ending in endings {
            let url = format!("{}{ending}", xwiki.host());
            assert_eq!(find(&XWikiStore::new(Config { url, ..config(&xwiki) }).unwrap(), ID), [ID]);
        }
    }
}

#[test]
fn a_list_has_no_hidden_page_and_takes_any_name_for_a_space() {
    let (xwiki, store) = start();
    for id in ["C++.Notes", "Projects.Alpha.Plan", "Projects.Alpha.Code"] {
        xwiki.wiki().save(id, "");
    }
    xwiki.wiki().edit("Projects.Alpha.Code", false, |page| page.hidden = true);
    let titles = |within| -> Vec<String> {
        store.list(&space(within)).unwrap().into_iter().map(|page| page.page.title).collect()
    };
    assert_eq!(titles("Projects.Alpha"), ["Plan"]);
    assert_eq!(titles("C++"), ["Notes"]);
    assert_eq!(titles(""), ["Notes", "Plan", "Team"]);
}

#[test]
fn a_title_is_read_as_text_and_cannot_be_created_twice() {
    let (xwiki, store) = start();
    for title in ["Q&A", "a < {b}", "R&amp;D", "two  & spaces", "C# & F#"] {
        let (id, _) = create(&store, title, "Team", "first").unwrap();
        assert_eq!(store.read(&id).unwrap().unwrap().title, title);
        assert_eq!(store.id_for_title(title, &space("Team")).unwrap(), id);
        assert_eq!(find(&store, title), [id.as_str()]);
    }
    xwiki.wiki().edit(ID, false, |page| page.title = "$doc.name & co".into());
    assert_eq!(store.read(&page_id(ID)).unwrap().unwrap().title, "WebHome & co");
}

#[test]
fn another_wikis_hits_crowd_out_none_of_ours() {
    let (xwiki, store) = start();
    xwiki.wiki().hits_in_other_wiki = 1_000;
    assert_eq!(store.search("beta", Space::TOP, 10).unwrap().len(), 1);
}
