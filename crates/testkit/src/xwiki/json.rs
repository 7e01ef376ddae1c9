//! The stand-in's replies, with the keys of XWiki 17.10.

use serde_json::{Value, json};

use super::wiki::{Document, Wiki, split_language};

/// The escaped space and the plain name of a reference.
pub fn split(id: &str) -> (&str, String) {
    let mut is_escaped = false;
    let dots = id.char_indices().filter(|(_, c)| {
        let is_separator = *c == '.' && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        is_separator
    });
    let dot = dots.last().expect("a reference has a space").0;
    (&id[..dot], id[dot + 1..].replace("\\.", ".").replace("\\\\", "\\"))
}

/// The plain names of a reference's spaces and of its page.
pub fn names(id: &str) -> Vec<String> {
    let names = id.replace("\\.", "\0");
    names.split('.').map(|name| name.replace('\0', ".")).collect()
}

/// Stands for Velocity, so that a client which writes a rendered title back is found out.
pub fn rendered_title(id: &str, page: &Document) -> String {
    let (space, name) = split(id);
    match page.title.as_str() {
        "" if name == "WebHome" => space.rsplit('.').next().unwrap_or(space).to_owned(),
        "" => name,
        title => title.replace("$doc.name", &name),
    }
}

/// A page's `title` is HTML, while a hit's is plain text.
fn html_title(id: &str, page: &Document) -> String {
    let title = rendered_title(id, page).replace('&', "&amp;").replace('{', "&#123;");
    title.replace('<', "&lt;").replace('>', "&gt;").replace("  ", " &nbsp;")
}

fn join(mut first: Value, second: &Value) -> Value {
    for (key, value) in second.as_object().into_iter().flatten() {
        first[key] = value.clone();
    }
    first
}

pub fn summary(id: &str, page: &Document) -> Value {
    let (space, name) = split(id);
    json!({
        "links": [], "id": format!("xwiki:{id}"), "fullName": id, "wiki": "xwiki", "space": space,
        "name": name, "title": html_title(id, page), "rawTitle": page.title, "parent": "",
        "parentId": "", "version": page.number(), "author": page.author, "authorName": null,
        "xwikiRelativeUrl": "", "xwikiAbsoluteUrl": "", "syntax": page.syntax,
        "translations": {"links": [], "translations": [], "default": ""},
    })
}

/// `ModelFactory`: a page as it is now, with its languages, and its objects if they are asked for.
pub fn current_page(wiki: &Wiki, key: &str, with_objects: bool) -> Option<Value> {
    let (document, (id, language)) = (wiki.page(key)?, split_language(key));
    let mut reply = page(key, document);
    let mut languages = wiki.languages_of(id);
    languages.extend((!languages.is_empty()).then_some("en"));
    let languages: Value =
        languages.iter().map(|name| json!({"links": [], "language": name})).collect();
    reply["translations"] = json!({"links": [], "translations": languages, "default": "en"});
    if with_objects && language.is_empty() {
        let others =
            document.objects.iter().map(|class| json!({"className": class, "properties": []}));
        let redirect = document.redirect.iter().map(|location| {
            json!({"className": "XWiki.RedirectClass", "properties": [{"name": "location", "value": location}]})
        });
        let rights = document.viewers.iter().map(|group| {
            let class = if id.ends_with(".WebPreferences") { "XWiki.XWikiGlobalRights" } else { "XWiki.XWikiRights" };
            let values = [("allow", "1"), ("groups", group), ("levels", "view"), ("users", "")];
            json!({"className": class, "properties": values.map(|(name, value)| json!({"name": name, "value": value}))})
        });
        reply["objects"] = json!({"links": [], "objectSummaries": others.chain(redirect).chain(rights).collect::<Value>()});
    }
    Some(reply)
}

pub fn page(id: &str, page: &Document) -> Value {
    let (id, language) = split_language(id);
    let rest = json!({
        "language": language, "majorVersion": page.version.0, "minorVersion": page.version.1,
        "hidden": page.hidden, "enforceRequiredRights": false, "created": page.created,
        "creator": "XWiki.Other", "creatorName": null, "modified": page.modified,
        "modifier": page.author, "modifierName": null, "comment": page.comment,
        "originalMetadataAuthor": format!("xwiki:{}", page.author),
        "originalMetadataAuthorName": null, "content": page.content, "clazz": null, "objects": null,
        "attachments": null, "hierarchy": {"items": []},
    });
    join(summary(id, page), &rest)
}

pub fn history_entry(id: &str, page: &Document) -> Value {
    let (id, language) = split_language(id);
    let language = Some(language).filter(|name| !name.is_empty());
    let (space, name) = split(id);
    json!({
        "links": [], "pageId": format!("xwiki:{id}"), "wiki": "xwiki", "space": space, "name": name,
        "version": page.number(), "majorVersion": page.version.0, "minorVersion": page.version.1,
        "modified": page.modified, "modifier": format!("xwiki:{}", page.author),
        "modifierName": null, "language": language, "comment": page.comment,
    })
}

pub fn hit(wiki: &str, id: &str, page: &Document, score: usize) -> Value {
    let (id, language) = split_language(id);
    let language = Some(language).filter(|name| !name.is_empty());
    let (space, name) = split(id);
    json!({
        "links": [], "type": "page", "id": format!("{wiki}:{id}"), "pageFullName": id,
        "title": rendered_title(id, page), "wiki": wiki, "space": space, "pageName": name,
        "modified": page.modified, "author": format!("xwiki:{}", page.author), "authorName": null,
        "version": page.number(), "language": language, "className": null, "objectNumber": null,
        "filename": null, "score": score as f64, "object": null, "hierarchy": null,
    })
}
