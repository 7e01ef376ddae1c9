//! Each way in which a request fails has its own error, and none shows the password.

use std::time::Duration;

use wikismith_testkit::xwiki::{Call, Trap, XWiki};
use wikismith_wiki::{
    Cancel, Change, Deadline, Error, ErrorKind, Names, Reader, Result, WRITE_TIMEOUT, Written,
};
use wikismith_xwiki::{Config, XWikiStore};

use crate::support::*;

#[track_caller]
fn check<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error: Error = result.unwrap_err();
    assert!(error.kind == kind && error.message.contains(cause), "{error:?}");
    let shown = format!("{error:?}");
    assert!(!shown.contains("wörd") && !shown.contains("Basic U2Vy"), "{shown}");
}

fn json_from_xwiki() -> Vec<(String, String)> {
    let headers = [("content-type", "application/json"), ("xwiki-user", "xwiki:XWiki.Service")];
    headers.map(|(name, value)| (name.into(), value.into())).into()
}

fn impatient(xwiki: &XWiki) -> XWikiStore {
    XWikiStore::new(Config { timeout: Duration::from_secs(2), ..config(xwiki) }).unwrap()
}

#[test]
fn locks_and_missing_rights() {
    let (xwiki, store) = start();
    xwiki.wiki().locked.insert(ID.into());
    check(replace(&store, "alpha", "x"), ErrorKind::Locked, "editor");
    xwiki.wiki().no_edit.insert(ID.into());
    check(replace(&store, "alpha", "x"), ErrorKind::Forbidden, "Cannot save Team.WebHome");
    xwiki.wiki().no_view.insert(ID.into());
    check(store.find(ID), ErrorKind::Forbidden, "lacks the right");
    assert_eq!(xwiki.wiki().text(ID), TEXT);
}

#[test]
fn answers_that_are_not_the_rest_apis() {
    let (xwiki, _) = start();
    let store = impatient(&xwiki);
    for call in [Call::Page, Call::Edit] {
        for (trap, kind, cause) in [
            (Trap::LoginRedirect, ErrorKind::Unauthorized, "redirected"),
            (Trap::Page(200), ErrorKind::Unavailable, "web page"),
            (Trap::Page(403), ErrorKind::Forbidden, "proxy"),
            (Trap::Page(429), ErrorKind::RateLimited, "fewer requests"),
            (Trap::Page(500), ErrorKind::Unavailable, "500"),
            (
                Trap::Answer(200, json_from_xwiki(), "{}".into()),
                ErrorKind::Unavailable,
                "missing field",
            ),
        ] {
            xwiki.trap(call, trap);
            check(replace(&store, "alpha", "x"), kind, cause);
        }
    }
    assert_eq!((xwiki.wiki().text(ID), xwiki.requests("PUT").len()), (TEXT.to_owned(), 6));
}

#[test]
fn a_wrong_address_is_not_a_wiki_without_pages() {
    let xwiki = XWiki::start();
    for path in ["/other", "/other/rest"] {
        let url = format!("{}{path}", xwiki.host());
        let store = XWikiStore::new(Config { url, ..config(&xwiki) }).unwrap();
        check(store.read(&page_id(ID)), ErrorKind::Unavailable, "No XWiki REST API");
    }
    let url = xwiki.url().replace("://", "://user:wörd@");
    let store = XWikiStore::new(Config { url, ..config(&xwiki) });
    check(store.map(drop), ErrorKind::InvalidArgument, "holds a login");
}

#[test]
fn a_guest_gets_nothing_and_a_failed_login_is_never_repeated() {
    for guests_may_view in [false, true] {
        let (xwiki, _) = start();
        xwiki.wiki().guests_may_view = guests_may_view;
        let store =
            XWikiStore::new(Config { password: "wrong wörd".into(), ..config(&xwiki) }).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| check(store.read(&page_id(ID)), ErrorKind::Unauthorized, "guest"));
            }
        });
        assert_eq!(xwiki.wiki().failed_logins, 1);
    }
}

#[test]
fn a_server_that_never_answers() {
    let (xwiki, _) = start();
    let store = impatient(&xwiki);
    xwiki.trap(Call::Page, Trap::Hang);
    check(store.read(&page_id(ID)), ErrorKind::Unavailable, "did not answer within 2s");
    xwiki.trap(Call::Edit, Trap::Hang);
    check(replace(&store, "alpha", "x"), ErrorKind::Unavailable, "not found in the history");
    assert_eq!(xwiki.requests("PUT").len(), 1);
}

#[test]
fn a_put_that_times_out_is_looked_up_and_not_sent_again() {
    let (xwiki, _) = start();
    xwiki.trap(Call::Edit, Trap::LoseAnswer);
    let saved = saved(replace(&impatient(&xwiki), "alpha", "ours").unwrap());
    assert_eq!((saved.version.unwrap().as_str(), xwiki.requests("PUT").len()), ("1.2", 1));
    assert_eq!(xwiki.wiki().text(ID), TEXT.replace("alpha", "ours"));
}

#[test]
fn a_failure_after_a_save_warns_against_sending_it_again() {
    let (xwiki, _) = start();
    xwiki.trap(Call::Edit, Trap::LoseAnswer);
    xwiki.trap(Call::Revision, Trap::Page(200));
    let error = replace(&impatient(&xwiki), "alpha", "ours").unwrap_err();
    assert_eq!(error.written, Written::Something);
    assert!(error.hint.to_string().contains("Do not send it again"), "{error:?}");
}

#[test]
fn a_call_that_is_cancelled_during_its_last_read_writes_nothing() {
    let (xwiki, store) = start();
    let page = store.read(&page_id(ID)).unwrap().unwrap();
    for change in [Change::Update { page: page.clone(), text: "x".into() }, Change::Delete { page }]
    {
        let cancel = Cancel::default();
        let deadline = Deadline::after(WRITE_TIMEOUT).or_cancelled(&cancel);
        xwiki.trap(Call::Page, Trap::before(move |_| cancel.cancel()));
        check(commit_by(&store, change, &deadline), ErrorKind::Unavailable, "cancelled");
        assert_eq!(xwiki.wiki().text(ID), TEXT);
    }
}
