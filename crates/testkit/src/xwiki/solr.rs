//! The part of Solr's query syntax that we use, and what the stand-in's index makes of it.

use super::json as reply;
use super::wiki::{Document, Wiki, split_language};

const TAG: &str = "property.XWiki.TagClass.tags_string";

pub enum Term {
    /// With its field, which is empty for the text.
    Phrase(String, String),
    Prefix(String),
    /// With the number of letters that may differ.
    Near(String, usize),
}

/// `None` for a syntax error. Unquoted words could be operators, so any but our own are one.
/// Between quotes, `*` and `~` are ordinary characters.
pub fn parse(query: &str) -> Option<Vec<Term>> {
    let (mut terms, mut chars) = (Vec::new(), query.chars());
    loop {
        let between: String = chars.by_ref().take_while(|c| *c != '"').collect();
        let mut words = between.split([' ', '(', ')']);
        let field = words.next_back()?.trim_end_matches(':');
        for word in words {
            let is_plain =
                |stem: &&str| stem.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
            terms.push(match (word, word.split_once('~')) {
                ("" | "AND" | "OR" | "type:DOCUMENT" | "hidden:false", _) => continue,
                (_, Some((stem, distance))) => {
                    Term::Near(Some(stem).filter(is_plain)?.into(), distance.parse().ok()?)
                }
                _ => Term::Prefix(word.strip_suffix('*').filter(is_plain)?.into()),
            });
        }
        if !matches!(field, "" | "title" | "space_prefix" | "wiki" | "links_extended" | TAG) {
            return None;
        } else if chars.as_str().is_empty() {
            return Some(terms);
        }
        let mut phrase = String::new();
        while let Some(c) = Some(chars.next()?).filter(|c| *c != '"') {
            phrase.push(if c == '\\' { chars.next()? } else { c });
        }
        terms.push(Term::Phrase(field.to_owned(), phrase));
    }
}

fn is_near(a: &[char], b: &[char], distance: usize) -> bool {
    match (a, b) {
        ([x, a @ ..], [y, b @ ..]) if x == y => is_near(a, b, distance),
        ([], rest) | (rest, []) => rest.len() <= distance,
        _ => {
            distance > 0
                && [(1, 0), (0, 1), (1, 1)]
                    .iter()
                    .any(|(x, y)| is_near(&a[*x..], &b[*y..], distance - 1))
        }
    }
}

/// Whether the page has a reference that may mean `target`, as `SolrLinkSerializer` writes that. It
/// is coarser than XWiki, and has no code in common with the store.
fn links_to(id: &str, page: &Document, target: &str) -> bool {
    let names = reply::names(split_language(id).0);
    let bases = [0, 1, 2].map(|up| names[..names.len().saturating_sub(up)].join("."));
    let words = page.content.split(['[', ']', '>', '|', '"', '@', '#', '\n']);
    words.map(|word| word.rsplit(':').next().unwrap_or(word)).any(|word| {
        let relative = bases.iter().map(|base| format!("{base}.{word}"));
        let mut meanings =
            relative.chain([word.to_owned()]).flat_map(|id| [format!("{id}.WebHome"), id]);
        target.strip_prefix("entity:page:xwiki:") == Some(word)
            || meanings.any(|id| target.strip_prefix("entity:document:xwiki:") == Some(&id))
    })
}

/// `None` if the page is no hit. A query of nothing but filters finds every page that passes them.
pub fn score(wiki: &Wiki, terms: &[Term], id: &str, page: &Document) -> Option<usize> {
    let title = reply::rendered_title(split_language(id).0, page).to_lowercase();
    let (content, tags) = (page.content.to_lowercase(), &wiki.page(split_language(id).0)?.tags);
    let words = || {
        [&title, &content].into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()))
    };
    let letters = |word: &str| word.chars().collect::<Vec<_>>();
    let (mut score, mut has_words) = (0, false);
    for term in terms {
        score += match term {
            Term::Prefix(prefix) => words().filter(|word| word.starts_with(prefix)).count(),
            Term::Near(near, distance) => {
                words().filter(|word| is_near(&letters(word), &letters(near), *distance)).count()
            }
            Term::Phrase(field, phrase) => {
                let ends_word = |text: &str, at: usize| {
                    !text[at + phrase.to_lowercase().len()..]
                        .starts_with(|c: char| c.is_ascii_alphanumeric())
                };
                let count = |text: &str| {
                    text.match_indices(&phrase.to_lowercase())
                        .filter(|(at, _)| ends_word(text, *at))
                        .count()
                };
                match field.as_str() {
                    "space_prefix" if id.starts_with(&format!("{phrase}.")) => continue,
                    "wiki" if phrase == "xwiki" => continue,
                    "space_prefix" | "wiki" => return None,
                    "links_extended" => usize::from(links_to(id, page, phrase)),
                    TAG => usize::from(tags.contains(phrase)),
                    "title" => count(&title),
                    _ => 2 * count(&title) + count(&content),
                }
            }
        };
        has_words = true;
    }
    (score > 0 || !has_words).then_some(score)
}
