//! Replies recorded from XWiki 17.10, when `WIKISMITH_DATA` names the data folder: the client reads
//! each of them, and the stand-in answers in their shape.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};
use wikismith_testkit::xwiki::{Call, PASSWORD, Trap, USER};
use wikismith_wiki::{Change, ErrorKind, History, Queries, Reader, RevisionId};
use wikismith_xwiki::{Config, XWikiStore};

use crate::support::*;

const CHANGELOG: &str = "Tidewater.Showcase.Changelog.WebHome";
const PROBE: &str = "Sandbox.KnobasRestProbe";

fn folder() -> Option<PathBuf> {
    Some(wikismith_testkit::skip::data_folder()?.join("xwiki-captures"))
}

#[test]
fn the_client_reads_every_capture() {
    let Some(folder) = folder() else { return };
    let (xwiki, store) = start();
    let unread = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name());
    let mut unread: BTreeSet<_> = unread.filter(|name| name != "SOURCES.md").collect();
    // Files with no headers of their own get those recorded for a logged-in request.
    let mut answer = |call, status: u16, headers: &str, body: &str| {
        let [headers, text] = [headers, body].map(|name| {
            unread.remove(std::ffi::OsStr::new(name));
            std::fs::read_to_string(folder.join(name)).unwrap()
        });
        let headers = headers.lines().filter_map(|line| line.split_once(": "));
        let is_kept = |name: &str| {
            name.starts_with("XWiki") || name == "Content-Type" && body.ends_with("json")
        };
        let headers = headers.filter(|(name, _)| is_kept(name)).map(|(n, v)| (n.into(), v.into()));
        xwiki.trap(call, Trap::Answer(status, headers.collect(), text));
    };
    let (user, id) = ("page-sepa.headers.txt", page_id(CHANGELOG));

    answer(Call::Root, 200, "rest-root-guest.headers.txt", "rest-root-guest.json");
    answer(Call::Page, 200, user, "page-changelog.json");
    let by_host = XWikiStore::new(Config { url: xwiki.host().into(), ..config(&xwiki) }).unwrap();
    let page = by_host.read(&id).unwrap().unwrap();
    assert_eq!((page.version.as_str(), &*page.syntax_name), ("4.1", "xwiki/2.1"));

    answer(Call::History, 200, user, "page-changelog-history.json");
    let history = store.revisions(&id, 0, 10).unwrap();
    assert_eq!(
        (history.len(), &*history[1].author, history[1].date.as_second()),
        (4, "XWiki.UserC", 1_794_481_698)
    );
    answer(Call::Revision, 200, user, "page-changelog-history-2.1.json");
    assert!(
        page.text.starts_with(&store.read_revision(&id, &RevisionId::new("2.1")).unwrap().text)
    );

    answer(Call::Query, 200, user, "spaces-Tidewater-Engineering-StandupProtocols-pages.json");
    assert_eq!(store.list(&space("Tidewater.Engineering")).unwrap().len(), 2);
    answer(Call::Query, 200, user, "query-solr-modified-since.json");
    assert!(store.search("x", &space("Tidewater"), 2).unwrap()[1].score > 4.0);

    answer(Call::Page, 404, user, "page-missing-404.txt");
    answer(Call::Edit, 201, user, "put-page-json-create.json");
    let probe = wikismith_wiki::Place { id: page_id(PROBE), title: "Probe".into(), file: None };
    let created =
        saved(commit(&store, Change::Create { page: probe.clone(), text: "x".into() }).unwrap());
    assert_eq!(created.version.unwrap().as_str(), "1.1");
    for (capture, version) in
        [("put-page-json-update.json", "2.1"), ("put-page-form-no-token.json", "3.1")]
    {
        answer(Call::Page, 200, user, capture);
        assert_eq!(store.read(&probe.id).unwrap().unwrap().version.as_str(), version);
    }

    // We make none of these three requests. Such an answer must not pass for a page.
    for (status, capture, kind) in [
        (200, "page-sepa-tags.json", ErrorKind::Unavailable),
        (400, "query-hql-refused.txt", ErrorKind::InvalidArgument),
        (403, "post-comment-form-no-token.txt", ErrorKind::Forbidden),
    ] {
        answer(Call::Page, status, user, capture);
        assert_eq!(store.read(&id).unwrap_err().kind, kind);
    }
    answer(Call::Page, 401, "page-sepa-bad-password.headers.txt", "page-sepa-as-guest.txt");
    assert_eq!(store.read(&id).unwrap_err().kind, ErrorKind::Unauthorized);
    assert!(unread.is_empty(), "{unread:?}");
}

/// The keys of an object with the type of each value, and the same of the first item of its list.
fn shape(value: &Value) -> Value {
    let kind = |key: &str, value: &Value| match value {
        Value::Array(items) if key.ends_with("Summaries") || key == "searchResults" => {
            shape(&items[0])
        }
        other => json!(format!("{:?}", std::mem::discriminant(other))),
    };
    value.as_object().unwrap().iter().map(|(key, value)| (key.clone(), kind(key, value))).collect()
}

#[test]
fn the_stand_in_answers_in_the_shape_of_the_captures() {
    let Some(folder) = folder() else { return };
    let (xwiki, _) = start();
    let http = wikismith_testkit::http::http_client();
    let page = "/wikis/xwiki/spaces/Team/pages/WebHome";
    for (path, capture) in [
        ("/", "rest-root-guest.json"),
        (page, "page-changelog.json"),
        (&format!("{page}/history"), "page-changelog-history.json"),
        (&format!("{page}/history/1.1"), "page-changelog-history-2.1.json"),
        ("/wikis/xwiki/pages", "spaces-Tidewater-Engineering-StandupProtocols-pages.json"),
        ("/wikis/xwiki/query?type=solr&q=%22beta%22&start=1", "query-solr-modified-since.json"),
    ] {
        let request = http.get(format!("{}{path}", xwiki.url())).basic_auth(USER, Some(PASSWORD));
        let ours: Value =
            request.header("accept", "application/json").send().unwrap().json().unwrap();
        let real: Value =
            serde_json::from_slice(&std::fs::read(folder.join(capture)).unwrap()).unwrap();
        assert_eq!(shape(&ours), shape(&real), "{capture}");
    }
}
