//! The stand-in's lists and searches.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::json as reply;
use super::request::{Answer, Request};
use super::solr::{self, Term};
use super::wiki::{Document, Wiki, split_language};

/// About what a fresh XWiki has.
const HIDDEN_SYSTEM_PAGES: usize = 2_000;

/// XWiki reads a `+` as a space, in a path too.
pub fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
}

fn pages(wiki: &Wiki) -> impl Iterator<Item = (&str, &Document)> {
    wiki.pages.iter().filter_map(|(id, versions)| Some((id.as_str(), versions.last()?)))
}

/// `/pages`, which is unfit for listing. It has hidden pages too, and no order. It decodes `space`
/// a second time and takes it for one name, so that a dot in it is no separator.
pub fn list(wiki: &Wiki, request: &Request<'_>) -> Answer {
    let filter = decode(&request.parameter("space").unwrap_or_default());
    let filter = filter.replace('.', "\\.").to_lowercase();
    let system_page = Document { hidden: true, ..Document::default() };
    let system_ids: Vec<_> = (0..HIDDEN_SYSTEM_PAGES).map(|n| format!("XWiki.Code{n}")).collect();
    let all = pages(wiki).chain(system_ids.iter().map(|id| (id.as_str(), &system_page)));
    let mut found: Vec<_> =
        all.filter(|(id, _)| reply::split(id).0.to_lowercase().contains(&filter)).collect();
    fastrand::Rng::with_seed(request.uri.to_string().len() as u64).shuffle(&mut found);
    let batch = request.batch(found.into_iter())?.filter(|(id, _)| wiki.may_view(id));
    let summaries: Value = batch.map(|(id, page)| reply::summary(id, page)).collect();
    Ok((StatusCode::OK, json!({"links": [], "pageSummaries": summaries})))
}

/// Every version of every page, newest first.
pub fn modifications(wiki: &Wiki, request: &Request<'_>) -> Answer {
    let mut all: Vec<_> = wiki
        .pages
        .iter()
        .flat_map(|(id, versions)| versions.iter().map(move |page| (id, page)))
        .collect();
    all.sort_by_key(|(_, page)| std::cmp::Reverse((page.modified, page.version)));
    let batch = request.batch(all.into_iter())?.filter(|(id, _)| wiki.may_view(id));
    let entries: Value = batch.map(|(id, page)| reply::history_entry(id, page)).collect();
    Ok((StatusCode::OK, json!({"links": [], "historySummaries": entries})))
}

/// `TagsResourceImpl`.
pub fn tags(wiki: &Wiki) -> Answer {
    let names: BTreeSet<&String> = pages(wiki).flat_map(|(_, page)| &page.tags).collect();
    let tags: Value = names.into_iter().map(|name| json!({"links": [], "name": name})).collect();
    Ok((StatusCode::OK, json!({"links": [], "tags": tags})))
}

/// Each hit comes first as a translation, and without a filter, again from another wiki. Rights
/// are applied after paging.
pub fn search(wiki: &mut Wiki, request: &Request<'_>) -> Answer {
    let is_lagging = wiki.lagging_queries > 0;
    wiki.lagging_queries = wiki.lagging_queries.saturating_sub(1);
    let terms = match request.parameter("type").as_deref() {
        Some("solr") if !is_lagging => request.parameter("q").and_then(|q| solr::parse(&q)),
        Some("solr") | None => return Ok(results(Vec::new())),
        Some(_) => None,
    };
    let terms = terms.ok_or(StatusCode::BAD_REQUEST)?;
    let shown = pages(wiki).filter(|(id, page)| !page.hidden && !wiki.not_indexed.contains(*id));
    let mut hits: Vec<_> = shown
        .filter_map(|(id, page)| Some((solr::score(wiki, &terms, id, page)?, id, page)))
        .collect();
    if request.parameter("orderField").as_deref() != Some("id") {
        hits.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    }
    let has_all_wikis =
        !terms.iter().any(|term| matches!(term, Term::Phrase(field, _) if field == "wiki"));
    let copies = [("xwiki", Some("de")), ("xwiki", None), ("other", None)];
    let copies = &copies[..if has_all_wikis { 3 } else { 2 }];
    let denied = (0..wiki.hits_in_other_wiki).filter(|_| has_all_wikis).map(|_| None);
    let rows = hits.iter().flat_map(|hit| {
        let is_translation = !split_language(hit.1).1.is_empty();
        copies.iter().skip(usize::from(is_translation)).map(move |copy| Some((copy, hit)))
    });
    let batch = request.batch(denied.chain(rows))?.flatten();
    let visible = batch.filter(|(_, (_, id, _))| wiki.may_view(id));
    let rows = visible.map(|((name, language), (score, id, page))| {
        let mut hit = reply::hit(name, id, page, *score);
        if let Some(language) = language {
            (hit["language"], hit["title"]) = (json!(language), json!("Übersetzung"));
        }
        hit
    });
    Ok(results(rows.collect()))
}

fn results(hits: Vec<Value>) -> (StatusCode, Value) {
    (StatusCode::OK, json!({"links": [], "searchResults": hits, "template": ""}))
}
