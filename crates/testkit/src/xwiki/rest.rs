//! The stand-in's REST resources. What XWiki might refuse, it refuses.

use axum::Json;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};

use super::json as reply;
use super::queries::{decode, list, modifications, search, tags};
use super::request::{Answer, Request};
use super::web;
use super::wiki::{ACCOUNT, Document, FORM_TOKEN, PASSWORD, USER, Wiki};

const UPLOAD_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    content: Option<String>,
    title: Option<String>,
    syntax: Option<String>,
    #[serde(default)]
    hidden: bool,
    #[serde(default)]
    comment: String,
    objects: Option<Value>,
}

fn error_page(status: StatusCode) -> Response {
    (status, Html(format!("<!doctype html><html><h1>HTTP Status {status}</h1></html>")))
        .into_response()
}

pub fn serve(wiki: &mut Wiki, context: &str, request: &Request<'_>) -> Response {
    // Tomcat answers these itself.
    let target = request.uri.to_string();
    let web_path = request.uri.path().strip_prefix(&format!("{context}/bin/"));
    let Some(path) = web_path.or(request.uri.path().strip_prefix(&format!("{context}/rest")))
    else {
        return error_page(StatusCode::NOT_FOUND);
    };
    if ["%2F", "%5C"].iter().any(|slash| path.to_uppercase().contains(slash))
        || target.len() > 8_000
    {
        return error_page(StatusCode::BAD_REQUEST);
    }
    if request.header("user-agent").is_empty() {
        return error_page(StatusCode::FORBIDDEN);
    }

    let login = base64::engine::general_purpose::STANDARD.encode(format!("{USER}:{PASSWORD}"));
    let given = request.header("authorization");
    let is_user = given == format!("Basic {login}") && wiki.failed_logins < 3;
    wiki.failed_logins += u32::from(!is_user && !given.is_empty());
    if web_path.is_some() {
        return web::serve(wiki, path, request, is_user);
    }
    let answer = if matches!(path, "" | "/") {
        Ok((StatusCode::OK, json!({"links": [], "version": "17.10.15", "syntaxes": null})))
    } else if is_user || wiki.guests_may_view && request.method == "GET" {
        route(wiki, path, request)
    } else {
        Err(StatusCode::UNAUTHORIZED)
    };
    let mut response = match answer {
        Err(status) => error_page(status),
        Ok((status @ StatusCode::NO_CONTENT, _)) => status.into_response(),
        // The routes give a file as a list of its bytes.
        Ok((status, Value::Array(bytes))) => {
            let bytes: Vec<u8> = serde_json::from_value(bytes.into()).unwrap();
            (status, bytes).into_response()
        }
        Ok((status, body)) if request.header("accept") == "application/json" => {
            (status, Json(body)).into_response()
        }
        Ok((status, _)) => {
            (status, [("content-type", "application/xml")], "<page/>").into_response()
        }
    };
    response.headers_mut().insert("xwiki-version", HeaderValue::from_static("17.10.15"));
    if is_user {
        response
            .headers_mut()
            .insert("xwiki-user", HeaderValue::from_static("xwiki:XWiki.Service"));
        response.headers_mut().insert("xwiki-form-token", HeaderValue::from_static(FORM_TOKEN));
    }
    response
}

fn route(wiki: &mut Wiki, path: &str, request: &Request<'_>) -> Answer {
    let path = path.strip_prefix("/wikis/xwiki/").ok_or(StatusCode::NOT_FOUND)?;
    let segments: Vec<String> = path.split('/').map(decode).collect();
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let (mut rest, mut id) = (&segments[..], String::new());
    while let ["spaces", space, after @ ..] = rest {
        id.push_str(&space.replace('.', "\\.").replace(':', "\\:"));
        id.push('.');
        rest = after;
    }
    match (request.method, rest) {
        ("GET", ["pages"]) if id.is_empty() => list(wiki, request),
        ("GET", ["modifications"]) if id.is_empty() => modifications(wiki, request),
        ("GET", ["query"]) if id.is_empty() => search(wiki, request),
        ("GET", ["tags"]) if id.is_empty() => tags(wiki),
        // `PageTranslationResourceImpl`
        (_, ["pages", name, "translations", language, after @ ..]) if !id.is_empty() => {
            page(wiki, &format!("{id}{};{language}", name.replace('.', "\\.")), after, request)
        }
        (_, ["pages", name, after @ ..]) if !id.is_empty() => {
            page(wiki, &format!("{id}{}", name.replace('.', "\\.")), after, request)
        }
        _ => Err(StatusCode::NOT_FOUND),
    }
}

fn page(wiki: &mut Wiki, id: &str, rest: &[&str], request: &Request<'_>) -> Answer {
    let is_write = request.method != "GET";
    if !wiki.may_view(id) || is_write && wiki.no_edit.contains(id) {
        return Err(StatusCode::UNAUTHORIZED);
    } else if is_write && wiki.locked.contains(id) {
        return Err(StatusCode::PRECONDITION_FAILED);
    }
    let versions =
        wiki.pages.get(id).filter(|_| !wiki.keeps_no_history).map_or(&[][..], Vec::as_slice);
    let body = match (request.method, rest) {
        ("GET", []) => {
            let with_objects = request.parameter("objects").as_deref() == Some("true");
            reply::current_page(wiki, id, with_objects).ok_or(StatusCode::NOT_FOUND)?
        }

        ("GET", ["history"]) => {
            let mut batch: Vec<&Document> = request.batch(versions.iter().rev())?.collect();
            // The order is by date, so within one second it is anyone's guess.
            batch.sort_by_key(|page| (std::cmp::Reverse(page.modified), page.version));
            let entries: Value = batch.iter().map(|page| reply::history_entry(id, page)).collect();
            json!({"links": [], "historySummaries": entries})
        }
        ("GET", ["history", number]) => {
            let page = versions.iter().find(|page| page.number() == *number);
            reply::page(id, page.ok_or(StatusCode::INTERNAL_SERVER_ERROR)?)
        }
        (_, ["attachments", rest @ ..]) => return attachments(wiki, id, rest, request),
        ("PUT", []) => return put(wiki, id, request),
        ("DELETE", []) if wiki.no_delete.contains(id) => return Err(StatusCode::UNAUTHORIZED),
        ("DELETE", []) if wiki.page(id).is_some() => {
            wiki.delete_as(ACCOUNT, id);
            return Ok((StatusCode::NO_CONTENT, Value::Null));
        }
        _ => return Err(StatusCode::NOT_FOUND),
    };
    Ok((StatusCode::OK, body))
}

/// Creates and overwrites alike, with no precondition.
fn put(wiki: &mut Wiki, id: &str, request: &Request<'_>) -> Answer {
    if !request.header("content-type").starts_with("application/json") {
        return Err(StatusCode::UNSUPPORTED_MEDIA_TYPE);
    }
    let fields: Fields = serde_json::from_slice(request.body).or(Err(StatusCode::BAD_REQUEST))?;
    if fields.comment.encode_utf16().count() > 1_023 {
        return Err(StatusCode::INTERNAL_SERVER_ERROR);
    }
    let status = if wiki.page(id).is_some() { StatusCode::ACCEPTED } else { StatusCode::CREATED };
    let is_minor = request.parameter("minorRevision").as_deref() == Some("true");
    wiki.edit_as(ACCOUNT, &fields.comment, id, is_minor, |page| {
        let kept = [&mut page.content, &mut page.title, &mut page.syntax];
        for (field, given) in kept.into_iter().zip([fields.content, fields.title, fields.syntax]) {
            *field = given.unwrap_or(std::mem::take(field));
        }
        page.hidden = fields.hidden;
        if fields.objects.is_some() {
            page.tags.clear();
        }
    });
    Ok((status, reply::page(id, wiki.page(id).ok_or(StatusCode::NOT_FOUND)?)))
}

/// Each write makes a version of the page, with no comment.
fn attachments(wiki: &mut Wiki, id: &str, rest: &[&str], request: &Request<'_>) -> Answer {
    let page = wiki.page(id).ok_or(StatusCode::NOT_FOUND)?.clone();
    let record = |name: &str, bytes: usize| json!({"name": name, "longSize": bytes, "author": page.author, "date": page.modified});
    match (request.method, rest) {
        ("GET", []) => {
            let files: Value =
                page.attachments.iter().map(|(name, bytes)| record(name, bytes.len())).collect();
            Ok((StatusCode::OK, json!({"links": [], "attachments": files})))
        }
        ("GET", [name]) => {
            Ok((StatusCode::OK, json!(page.attachments.get(*name).ok_or(StatusCode::NOT_FOUND)?)))
        }
        // `FileSizeAttachmentValidationStep` and `MimetypeAttachmentValidationStep`
        ("PUT", [_]) if request.body.len() > UPLOAD_BYTES => Err(StatusCode::PAYLOAD_TOO_LARGE),
        ("PUT", [_]) if request.body.starts_with(b"MZ") => Err(StatusCode::UNSUPPORTED_MEDIA_TYPE),
        ("PUT", [name]) => {
            let status = if page.attachments.contains_key(*name) {
                StatusCode::ACCEPTED
            } else {
                StatusCode::CREATED
            };
            wiki.edit_as(ACCOUNT, "", id, false, |page| {
                drop(page.attachments.insert(name.to_string(), request.body.into()))
            });
            Ok((status, record(name, request.body.len())))
        }
        ("DELETE", [name]) if page.attachments.contains_key(*name) => {
            wiki.edit_as(ACCOUNT, "", id, false, |page| drop(page.attachments.remove(*name)));
            Ok((StatusCode::NO_CONTENT, Value::Null))
        }
        _ => Err(StatusCode::NOT_FOUND),
    }
}
