//! The stand-in's web interface, as far as moving and restoring need it. Each route names the file
//! of XWiki's source that it was built from.

use std::collections::HashMap;

use axum::Json;
use axum::extract::Query;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::json as reply;
use super::queries::decode;
use super::request::Request;
use super::wiki::{ACCOUNT, FORM_TOKEN, RENAMED, Wiki, split_language};

type Form = HashMap<String, String>;

fn redirect(location: &str) -> Response {
    (StatusCode::FOUND, [("location", location)]).into_response()
}

fn web_page(status: StatusCode) -> Response {
    (status, Html("<!DOCTYPE html><html></html>")).into_response()
}

fn escaped(name: &str) -> String {
    name.replace('.', "\\.")
}

/// `path` is what follows `/bin/`. A guest is sent to the login page.
pub fn serve(wiki: &mut Wiki, path: &str, request: &Request<'_>, is_user: bool) -> Response {
    let Some((action, page)) = path.split_once('/').filter(|_| is_user) else {
        return redirect("/xwiki/bin/login/XWiki/XWikiLogin");
    };
    let id = page.split('/').map(|name| escaped(&decode(name))).collect::<Vec<_>>().join(".");
    let body = format!("/?{}", String::from_utf8_lossy(request.body)).parse::<Uri>();
    let mut form: Form = Query::try_from_uri(&body.expect("a form")).expect("a form").0;
    form.extend(Query::<Form>::try_from_uri(request.uri).expect("a query").0);
    let field = |name: &str| form.get(name).map_or("", String::as_str);
    let is_post = request.method == "POST"
        && request.header("content-type") == "application/x-www-form-urlencoded";
    match (action, field("xpage")) {
        _ if !wiki.may_view(&id) => web_page(StatusCode::FORBIDDEN),
        // `RedirectClassRedirectionFilter`.
        ("get" | "view", _) if wiki.page(&id).is_some_and(|page| page.redirect.is_some()) => {
            redirect("/xwiki/bin/view/Main/")
        }
        ("get", "getdocuments") => list_pages(wiki, &form),
        ("get", "getdeleteddocuments") => list_bin(wiki, &form),
        ("get", "plain") if field("raw") == "2" => deleted_text(wiki, &id, field("rev")),
        _ if is_post && field("form_token") != FORM_TOKEN => {
            redirect("/xwiki/bin/view/A?xpage=resubmit")
        }
        ("view", "rename") if is_post && field("step") == "2" => rename(wiki, &id, &form),
        ("undelete", "") if is_post => undelete(wiki, field("id")),
        _ => web_page(StatusCode::OK),
    }
}

fn batch<T>(all: impl IntoIterator<Item = T>, form: &Form) -> impl Iterator<Item = T> {
    let number =
        |name: &str, default| form.get(name).map_or(default, |n| n.parse().expect("a number"));
    all.into_iter().skip(number("offset", 1) - 1).take(number("limit", 15))
}

/// `getdocuments.vm`, which has hidden pages unless its filter `hidden` is asked for.
fn list_pages(wiki: &Wiki, form: &Form) -> Response {
    let fits = |id: &&String| match (form.get("childrenOf"), form.get("space")) {
        (Some(space), _) => {
            id.strip_prefix(&format!("{space}.")).is_some_and(|rest| rest != "WebHome")
        }
        (None, space) => space.is_none_or(|space| reply::split(id).0 == space),
    };
    let all: Vec<_> =
        wiki.pages.keys().filter(|id| split_language(id).1.is_empty()).filter(fits).collect();
    let rows = batch(&all, form).map(|id| match wiki.may_view(id) {
        false => json!({"doc_viewable": false, "doc_fullName": "obfuscated"}),
        true => json!({
            "doc_viewable": true, "doc_fullName": format!("xwiki:{id}"),
            "doc_hasdelete": !wiki.no_delete.contains(*id),
        }),
    });
    Json(json!({"totalrows": all.len(), "rows": rows.collect::<Value>()})).into_response()
}

/// `getdeleteddocuments.vm`. A row that the account may not restore is there, and empty.
fn list_bin(wiki: &Wiki, form: &Form) -> Response {
    let mut all: Vec<_> = wiki.bin.iter().collect();
    if form.get("dir").is_some_and(|direction| direction == "desc") {
        all.reverse();
    }
    let rows = batch(all, form).map(|(number, entry)| {
        let (id, language) = split_language(&entry.id);
        let names = reply::names(id).into_iter().map(|name| utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string());
        let path = names.collect::<Vec<_>>().join("/");
        let page = entry.versions.last().expect("a page has a version");
        match entry.deleter == ACCOUNT {
            false => json!({"doc_viewable": false}),
            true => json!({
                "doc_viewable": true, "doc_name": reply::rendered_title(id, page), "doc_location": "",
                "doc_date": "2026/01/31 09:30", "doc_deleter": "Service", "doc_locale": language,
                "doc_hasrestore": true,
                "doc_restore_url": format!("/xwiki/bin/undelete/{path}?id={number}&form_token={FORM_TOKEN}"),
            }),
        }
    });
    Json(json!({"totalrows": wiki.bin.len(), "rows": rows.collect::<Value>()})).into_response()
}

/// `plain.vm` with `XWikiAction.handleRevision`. For a translation, it shows the page as it is now.
fn deleted_text(wiki: &Wiki, id: &str, revision: &str) -> Response {
    let entry =
        revision.strip_prefix("deleted:").and_then(|number| wiki.bin.get(&number.parse().ok()?));
    let Some(entry) = entry.filter(|entry| entry.deleter == ACCOUNT) else {
        return web_page(StatusCode::NOT_FOUND);
    };
    let page = if entry.id == id { entry.versions.last() } else { wiki.page(id) };
    format!("{}\n", page.map_or("", |page| &page.content)).into_response()
}

/// `UndeleteAction`, which answers alike whether or not it has restored anything.
fn undelete(wiki: &mut Wiki, number: &str) -> Response {
    let number = number.parse().expect("an entry's number");
    let may_return = wiki.bin.get(&number).is_some_and(|entry| {
        entry.deleter == ACCOUNT
            && !wiki.pages.contains_key(&entry.id)
            && !wiki.no_edit.contains(&entry.id)
    });
    if let Some(entry) = may_return.then(|| wiki.bin.remove(&number)).flatten() {
        wiki.pages.insert(entry.id, entry.versions);
    }
    redirect("/xwiki/bin/view/Main/")
}

/// `rename.vm` and `refactoring_macros.vm`.
fn rename(wiki: &mut Wiki, id: &str, form: &Form) -> Response {
    let field = |name: &str| form.get(name).map_or("", String::as_str);
    let (name, is_terminal) = (escaped(field("newPageName")), field("terminal") == "true");
    let parts = [field("newSpaceName"), &name, if is_terminal { "" } else { "WebHome" }];
    let target = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
    assert_ne!(field("updateLinks"), "true", "XWiki would write each linking page anew");
    let is_taken = wiki.page(&target).is_some_and(|page| page.redirect.is_none());
    let refusals = [
        (wiki.no_edit.contains(id), StatusCode::FORBIDDEN),
        (wiki.page(id).is_none(), StatusCode::NOT_FOUND),
        (name.is_empty() || !form.contains_key("newSpaceName"), StatusCode::BAD_REQUEST),
        (is_taken, StatusCode::CONFLICT),
        (wiki.no_edit.contains(&target), StatusCode::FORBIDDEN),
    ];
    if let Some((_, status)) = refusals.into_iter().find(|(applies, _)| *applies) {
        return web_page(status);
    }
    let spaces = id.strip_suffix("WebHome").zip(target.strip_suffix("WebHome"));
    let new_id = |old: &str| match spaces.filter(|_| field("deep") == "true") {
        Some((from, to)) => Some(format!("{to}{}", old.strip_prefix(from)?)),
        None => (split_language(old).0 == id).then(|| old.replacen(id, &target, 1)),
    };
    let moves: Vec<_> =
        wiki.pages.keys().filter_map(|old| Some((old.clone(), new_id(old)?))).collect();
    for (old, new) in moves {
        run_job(wiki, &old, &new, field("autoRedirect") == "true");
    }
    let own_name = |id: &str| reply::names(id).into_iter().rfind(|name| name != "WebHome");
    let follows_name = wiki.page(&target).map(|page| page.title.clone()) == own_name(id);
    let title = form.get("newPageTitle").cloned().or(own_name(&target).filter(|_| follows_name));
    if let Some(title) = title {
        wiki.edit_as(ACCOUNT, "Update document after refactoring.", &target, true, |page| {
            page.title = title
        });
    }
    redirect("/xwiki/bin/view/A?xpage=rename&renameId=1")
}

/// `MoveJob`, which passes over a page that it may not move, and overwrites any at the new place.
/// `XWikiHibernateStore.renameXWikiDoc` saves it there. `DefaultReferenceUpdater` then writes a page
/// with a relative link anew from its parsed form, which changes other bytes too.
fn run_job(wiki: &mut Wiki, old: &str, new: &str, leaves_redirect: bool) {
    if wiki.no_edit.contains(old) || wiki.no_delete.contains(old) {
        return;
    }
    let versions = wiki.pages.remove(old).expect("the page exists");
    wiki.pages.insert(new.to_owned(), versions);
    wiki.edit_as("XWiki.Other", &format!("{RENAMED}xwiki:{old}"), new, false, |_| ());
    let is_relative =
        |link: &str| link.split("]]").next().is_some_and(|inner| !inner.contains(['.', ':', '|']));
    if wiki.text(new).split("[[").skip(1).any(is_relative) {
        wiki.edit_as("XWiki.Other", "Updated the relative links.", new, true, |page| {
            page.content = page.content.replace("\n\n\n", "\n\n").trim_end().to_owned();
        });
    }
    if leaves_redirect && split_language(old).1.is_empty() {
        wiki.edit_as(ACCOUNT, "", old, false, |page| {
            (page.redirect, page.hidden) = (Some(format!("xwiki:{new}")), true)
        });
    }
}
