//! A page's text, turned into its entry and its searchable words.

use std::collections::HashSet;

use wikismith_markup::Syntax;
use wikismith_markup::front_matter::parse_date;
use wikismith_search::{Document, Text};

use crate::entry::{Entry, LinkKey, LinkRef, Problem, Properties};
use crate::links::rules::LinkRules;
use crate::names::PageId;
use crate::page::PageRef;
use crate::store::{Loaded, Stamp};

/// `None` if the page is gone.
pub(super) fn analyse(
    rules: &dyn LinkRules,
    id: &PageId,
    loaded: Loaded,
) -> Option<(Entry, Document)> {
    match loaded {
        Loaded::Gone => None,
        Loaded::Text { stamp, syntax, text } => Some(readable(rules, id, stamp, syntax, &text)),
        Loaded::Unreadable { stamp, cause } => {
            let (entry, document) = readable(rules, id, stamp, Syntax::Other, "");
            let problem = Some(Problem::Unreadable(format!("{}. {}", cause.message, cause.hint)));
            Some((Entry { problem, ..entry }, document))
        }
    }
}

fn readable(
    rules: &dyn LinkRules,
    id: &PageId,
    stamp: Stamp,
    syntax: Syntax,
    text: &str,
) -> (Entry, Document) {
    let (metadata, survey) = (syntax.metadata(text), syntax.survey(text));
    let title = rules.title(id, metadata.text("title"), survey.title.as_deref());
    let page = PageRef { id: id.clone(), title };
    let mut seen = HashSet::new();
    let links = survey.links.iter().filter(|link| seen.insert(&link.target)).filter_map(|link| {
        let keys = LinkKey::all(&rules.link_keys(id, link));
        (!keys.is_empty()).then(|| LinkRef {
            keys,
            wanted: rules.wanted(id, link),
            files: rules.files(id, link),
        })
    });
    let updated = metadata.text("updated").map(|date| parse_date(date).ok_or(date));
    let problem = match (&metadata.problem, updated) {
        (Some(cause), _) => {
            Some(format!("it is not valid YAML and was read line by line: {cause}"))
        }
        (_, Some(Err(date))) => Some(format!(
            "`updated: {date}` is no date, or could be read in two ways; write it as 2026-01-31"
        )),
        _ => None,
    };
    let (body, tags) = (&text[syntax.body_start(text)..], metadata.list("tags"));
    let document =
        Document::new(Text { title: &page.title, tags, headings: &survey.headings, body });
    let entry = Entry {
        links: links.collect(),
        keys: LinkKey::all(&rules.page_keys(&page)),
        id: page.id,
        title: page.title,
        stamp,
        tags: tags.to_vec(),
        properties: Properties::of(&metadata),
        updated: updated.and_then(|date| Some(date.ok()?.as_second())),
        summary: survey.summary,
        body_bytes: body.len() as u64,
        problem: problem.map(Problem::FrontMatter),
    };
    (entry, document)
}
