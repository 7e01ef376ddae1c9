//! The stand-in's lists and searches.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::json as reply;
use super::request::{Answer, Request};
use super::wiki::{Document, Wiki};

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

/// A Solr expression's phrases, each with its field. Unquoted words could be operators, so any but
/// our own are a syntax error.
fn phrases(query: &str) -> Option<Vec<(String, String)>> {
    let (mut phrases, mut chars) = (Vec::new(), query.chars());
    loop {
        let between: String = chars.by_ref().take_while(|c| *c != '"').collect();
        let mut words = between.split([' ', '(', ')']);
        let field = words.next_back()?;
        let is_ours = |word| matches!(word, "" | "AND" | "OR" | "type:DOCUMENT" | "hidden:false");
        if !words.all(is_ours)
            || !matches!(field, "" | "title:" | "space_prefix:" | "wiki:" | "links_extended:")
        {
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

/// `None` if the page is no hit. A query of nothing but filters finds every page that passes them.
fn score(phrases: &[(String, String)], id: &str, page: &Document) -> Option<usize> {
    let (title, content) = (reply::rendered_title(id, page), &page.content);
    let (mut score, mut has_words) = (0, false);
    for (field, phrase) in phrases {
        let count = |text: &str| text.to_lowercase().matches(&phrase.to_lowercase()).count();
        match field.as_str() {
            "space_prefix:" if id.starts_with(&format!("{phrase}.")) => continue,
            "wiki:" if phrase == "xwiki" => continue,
            "space_prefix:" | "wiki:" => return None,
            "links_extended:" => {
                let target = phrase.strip_prefix("entity:document:xwiki:").unwrap_or("?");
                score += content.matches(&format!("doc:{target}]]")).count();
            }
            "title:" => score += count(&title),
            _ => score += 2 * count(&title) + count(content),
        }
        has_words = true;
    }
    (score > 0 || !has_words).then_some(score)
}

/// Each hit comes first as a translation, and without a filter, again from another wiki. Rights
/// are applied after paging.
pub fn search(wiki: &mut Wiki, request: &Request<'_>) -> Answer {
    let is_lagging = wiki.lagging_queries > 0;
    wiki.lagging_queries = wiki.lagging_queries.saturating_sub(1);
    let phrases = match request.parameter("type").as_deref() {
        Some("solr") if !is_lagging => request.parameter("q").and_then(|q| phrases(&q)),
        Some("solr") | None => return Ok(results(Vec::new())),
        Some(_) => None,
    };
    let phrases = phrases.ok_or(StatusCode::BAD_REQUEST)?;
    let shown = pages(wiki).filter(|(_, page)| !page.hidden);
    let mut hits: Vec<_> =
        shown.filter_map(|(id, page)| Some((score(&phrases, id, page)?, id, page))).collect();
    if request.parameter("orderField").as_deref() != Some("id") {
        hits.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    }
    let has_all_wikis = !phrases.iter().any(|(field, _)| field == "wiki:");
    let copies = [("xwiki", Some("de")), ("xwiki", None), ("other", None)];
    let copies = &copies[..if has_all_wikis { 3 } else { 2 }];
    let denied = (0..wiki.hits_in_other_wiki).filter(|_| has_all_wikis).map(|_| None);
    let rows = hits.iter().flat_map(|hit| copies.iter().map(move |copy| Some((copy, hit))));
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
