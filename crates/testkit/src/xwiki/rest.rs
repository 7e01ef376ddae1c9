//! The stand-in's REST resources. What XWiki might refuse, it refuses.

use std::collections::HashMap;

use axum::Json;
use axum::extract::Query;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};

use super::json as reply;
use super::wiki::{Document, PASSWORD, USER, Wiki};

pub struct Request<'a> {
    pub method: &'a str,
    pub uri: &'a Uri,
    pub headers: &'a HeaderMap,
    pub body: &'a [u8],
}

type Answer = Result<(StatusCode, Value), StatusCode>;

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

impl Request<'_> {
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    fn parameter(&self, name: &str) -> Option<String> {
        Query::<HashMap<String, String>>::try_from_uri(self.uri).ok()?.0.remove(name)
    }

    /// The part of `items` that `start` and `number` ask for.
    fn batch<T>(
        &self,
        items: impl Iterator<Item = T>,
    ) -> Result<impl Iterator<Item = T>, StatusCode> {
        let number = |name, default| self.parameter(name).map_or(Some(default), |n| n.parse().ok());
        match (number("start", 0), number("number", 1_000)) {
            (Some(start), Some(most @ ..=1_000)) => Ok(items.skip(start).take(most)),
            _ => Err(StatusCode::BAD_REQUEST),
        }
    }
}

fn error_page(status: StatusCode) -> Response {
    (status, Html(format!("<!doctype html><html><h1>HTTP Status {status}</h1></html>")))
        .into_response()
}

pub fn serve(wiki: &mut Wiki, context: &str, request: &Request<'_>) -> Response {
    // Tomcat answers these itself.
    let target = request.uri.to_string();
    let Some(path) = request.uri.path().strip_prefix(&format!("{context}/rest")) else {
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
    }
    response
}

fn route(wiki: &mut Wiki, path: &str, request: &Request<'_>) -> Answer {
    let decode = |segment: &str| {
        percent_encoding::percent_decode_str(&segment.replace('+', " "))
            .decode_utf8_lossy()
            .into_owned()
    };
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
        ("GET", ["query"]) if id.is_empty() => search(wiki, request),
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
        ("GET", []) => reply::page(id, wiki.page(id).ok_or(StatusCode::NOT_FOUND)?),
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
        ("PUT", []) => return put(wiki, id, request),
        ("DELETE", []) if wiki.page(id).is_some() => {
            wiki.delete(id);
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
    wiki.edit_as("XWiki.Service", &fields.comment, id, is_minor, |page| {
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

fn shown(wiki: &Wiki) -> impl Iterator<Item = (&str, &Document)> {
    let pages =
        wiki.pages.iter().filter_map(|(id, versions)| Some((id.as_str(), versions.last()?)));
    pages.filter(|(_, page)| !page.hidden)
}

/// The filter is a substring, home pages come twice, and rights are applied after paging.
fn list(wiki: &Wiki, request: &Request<'_>) -> Answer {
    let filter = request.parameter("space").unwrap_or_default().to_lowercase();
    let pages = shown(wiki).filter(|(id, _)| reply::split(id).0.to_lowercase().contains(&filter));
    let pages = pages.flat_map(|entry| vec![entry; 1 + usize::from(entry.0.ends_with(".WebHome"))]);
    let batch = request.batch(pages)?.filter(|(id, _)| wiki.may_view(id));
    let summaries: Value = batch.map(|(id, page)| reply::summary(id, page)).collect();
    Ok((StatusCode::OK, json!({"links": [], "pageSummaries": summaries})))
}

/// A Solr expression's phrases, each with its field. Unquoted words could be operators, so any but
/// our own are a syntax error.
fn phrases(query: &str) -> Option<Vec<(String, String)>> {
    let (mut phrases, mut chars) = (Vec::new(), query.chars());
    loop {
        let between: String = chars.by_ref().take_while(|c| *c != '"').collect();
        let mut words = between.split([' ', '(', ')']);
        let field = words.next_back()?;
        let is_ours = |word| matches!(word, "" | "AND" | "OR" | "type:DOCUMENT");
        if !words.all(is_ours) || !matches!(field, "" | "title:" | "space_prefix:") {
            return None;
        } else if chars.as_str().is_empty() {
            return Some(phrases);
        }
        let mut phrase = String::new();
        while let Some(c) = Some(chars.next()?).filter(|c| *c != '"') {
            phrase.push(if c == '\\' { chars.next()? } else { c });
        }
        phrases.push((field.to_owned(), phrase));
    }
}

/// Each hit comes again as a translation, and again from another wiki.
fn search(wiki: &Wiki, request: &Request<'_>) -> Answer {
    let phrases = match request.parameter("type").as_deref() {
        None => Vec::new(),
        Some("solr") => {
            request.parameter("q").and_then(|q| phrases(&q)).ok_or(StatusCode::BAD_REQUEST)?
        }
        Some(_) => return Err(StatusCode::BAD_REQUEST),
    };
    let score = |id: &str, page: &Document| {
        let (title, content) =
            (reply::rendered_title(id, page).to_lowercase(), page.content.to_lowercase());
        let scores = phrases.iter().map(|(field, phrase)| match field.as_str() {
            "space_prefix:" => id.starts_with(&format!("{phrase}.")).then_some(0),
            "title:" => Some(title.matches(&phrase.to_lowercase()).count()),
            _ => Some(
                [&title, &title, &content]
                    .map(|text| text.matches(&phrase.to_lowercase()).count())
                    .iter()
                    .sum(),
            ),
        });
        scores.sum::<Option<usize>>().filter(|score| *score > 0)
    };
    let mut hits: Vec<_> =
        shown(wiki).filter_map(|(id, page)| Some((score(id, page)?, id, page))).collect();
    hits.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let hits = hits.into_iter().flat_map(|hit| ["xwiki", "xwiki", "other"].map(|name| (name, hit)));
    let batch = request.batch(hits)?.filter(|(_, (_, id, _))| wiki.may_view(id));
    let results: Value =
        batch.map(|(name, (score, id, page))| reply::hit(name, id, page, score)).collect();
    Ok((StatusCode::OK, json!({"links": [], "searchResults": results, "template": ""})))
}
