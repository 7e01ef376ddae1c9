//! The `[[links]]` of a page, and the ids that its author has set.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tags::{Hidden, Tags};
use crate::{Link, LinkRole, LinkStyle};

/// The tags whose content is wikitext again.
const WIKI_TEXT: [&str; 6] = ["gallery", "imagemap", "indicator", "poem", "ref", "references"];
const MOST_NESTING: usize = 4;

/// No title has one of these characters.
static TARGET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\[([^\[\]|<>\n]+)(\||\]\])").expect("the pattern is valid"));
static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)[\s|!]id\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s>|]+))"#)
        .expect("the pattern is valid")
});

/// The spans of `text` that are read as wikitext.
fn visible(text: &str, tags: &'static [&'static str], depth: usize) -> Vec<Range<usize>> {
    let (mut spans, mut at) = (Vec::new(), 0);
    for (hidden, span) in Tags::new(text, tags).all(0) {
        spans.push(at..span.start);
        at = span.end;
        if let Hidden::Element { name, content } = hidden
            && WIKI_TEXT.contains(&name)
            && depth < MOST_NESTING
        {
            let inner = visible(&text[content.clone()], tags, depth + 1).into_iter();
            spans.extend(inner.map(|span| content.start + span.start..content.start + span.end));
        }
    }
    spans.push(at..text.len());
    spans
}

/// The links in page order, and the ids. The span of a link with a label ends at the bar.
pub(super) fn scan(text: &str, tags: &'static [&'static str]) -> (Vec<Link>, Vec<String>) {
    let (mut links, mut ids) = (Vec::new(), Vec::new());
    for part in visible(text, tags, 0) {
        let in_page = |span: Range<usize>| part.start + span.start..part.start + span.end;
        for found in TARGET.captures_iter(&text[part.clone()]) {
            let (Some(whole), Some(target)) = (found.get(0), found.get(1)) else { continue };
            links.push(Link {
                style: if whole.as_str().ends_with('|') { LinkStyle::Ref } else { LinkStyle::Wiki },
                role: LinkRole::Link,
                target: target.as_str().to_owned(),
                target_span: in_page(target.range()),
                span: in_page(whole.range()),
            });
        }
        let values = ID.captures_iter(&text[part.clone()]);
        ids.extend(
            values.filter_map(|found| {
                Some(found.iter().skip(1).flatten().next()?.as_str().to_owned())
            }),
        );
    }
    (links, ids)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wikitext::Wikitext;

    #[test]
    fn links_stand_in_captions_and_footnotes_but_not_in_code() {
        let text = "[[File:a.png|[[A#b|c]]]] <nowiki>[[B]]</nowiki><!-- [[C]] --><ref>[[D]]</ref> <b id=x>";
        let (links, ids) = scan(text, Wikitext::COMMON.extension_tags);
        let targets: Vec<_> = links.iter().map(|link| &text[link.target_span.clone()]).collect();
        assert_eq!((targets, ids), (vec!["File:a.png", "A#b", "D"], vec!["x".to_owned()]));
    }
}
