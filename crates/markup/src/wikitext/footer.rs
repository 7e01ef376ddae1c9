//! The categories, links to other languages and settings at the end of a page.

use super::tags::{Hidden, INCLUDE_ONLY, Tags};
use crate::dialect::Footer;

/// The namespace of categories in English, which every wiki takes, and in widespread languages.
const CATEGORY: &str = "category kategorie catégorie categoría categoria categorie kategoria kategori \
    kategória kategorija luokka категория категорія категорија κατηγορία 分类 分類 カテゴリ 분류 تصنيف رده קטגוריה";
/// Any other prefix may be a namespace or another site, and then the link shows in the text.
const LANGUAGES: &str = "af als am an ar arz ast az ba be bg bn br bs ca ceb ckb cs cv cy da de el en \
    eo es et eu fa fi fo fr fy ga gd gl gu he hi hr ht hu hy ia id io is it ja jv ka kk km kn ko ku \
    ky la lb lt lv mg mk ml mn mr ms mt my nb nds ne nl nn no oc pa pl ps pt ro ru sa sco sh si \
    simple sk sl sq sr su sv sw ta te tg th tl tr tt uk ur uz vi war yi yo yue zh zu";
const SORT_KEY: [&str; 4] = ["DEFAULTSORT", "DEFAULTSORTKEY", "DEFAULTCATEGORYSORT", "SORTIERUNG"];
const SWITCHES: [&str; 7] = [
    "__NOTOC__",
    "__FORCETOC__",
    "__NOEDITSECTION__",
    "__NOINDEX__",
    "__INDEX__",
    "__HIDDENCAT__",
    "__NEWSECTIONLINK__",
];
/// How far the end of a link is looked for, which keeps the time linear.
const LONGEST_LINK: usize = 1_024;

enum Piece {
    /// It sets something for the page, which this names.
    Item(String),
    /// It may stand among the items, as a comment or the template of a stub does.
    Filler,
    /// `<noinclude>`, which belongs to the items that it holds.
    Opener,
    Text,
}

/// The footer runs from the first item after which there is no more text.
pub(super) fn find(
    page: &str,
    from: usize,
    extension_tags: &'static [&'static str],
) -> Option<Footer> {
    let mut tags = Tags::new(page, extension_tags);
    let (mut at, mut start, mut items) = (from, None, Vec::new());
    loop {
        at = page.len() - page[at..].trim_ascii_start().len();
        if at == page.len() {
            return start.filter(|_| !items.is_empty()).map(|start| Footer { start, items });
        }
        let (piece, end) = piece_at(page, at, &mut tags);
        match piece {
            Piece::Item(key) => {
                start.get_or_insert(at);
                items.push((key, at..end));
            }
            Piece::Opener => start = start.or(Some(at)),
            Piece::Filler => {}
            Piece::Text => {
                start = None;
                items.clear();
            }
        }
        at = end;
    }
}

/// What starts at `at`, and where it ends.
fn piece_at(page: &str, at: usize, tags: &mut Tags<'_>) -> (Piece, usize) {
    let rest = &page[at..];
    let hidden = rest.starts_with('<').then(|| tags.hidden_at(at)).flatten();
    if let Some((hidden, end)) = hidden {
        let piece = match hidden {
            Hidden::Element { name: "noinclude", .. } => Piece::Opener,
            Hidden::Element { name: "/noinclude", .. } | Hidden::Comment { .. } => Piece::Filler,
            Hidden::Element { name: INCLUDE_ONLY, content } => link(page[content].trim())
                .map_or(Piece::Text, |(key, _)| Piece::Item(format!("included {key}"))),
            _ => Piece::Text,
        };
        (piece, end)
    } else if let Some((key, length)) = link(rest) {
        let is_redirect = page[..at].trim_ascii_end().eq_ignore_ascii_case("#redirect");
        (if is_redirect { Piece::Text } else { Piece::Item(key) }, at + length)
    } else if let Some(call) = rest.strip_prefix("{{") {
        let Some(end) = call_end(page, at, tags) else { return (Piece::Text, page.len()) };
        let piece = match call.split([':', '}']).next().unwrap_or_default().trim() {
            name if SORT_KEY.contains(&name) => Piece::Item(SORT_KEY[0].to_owned()),
            name @ "DISPLAYTITLE" => Piece::Item(name.to_owned()),
            _ => Piece::Filler,
        };
        (piece, end)
    } else if let Some(switch) = SWITCHES.into_iter().find(|switch| rest.starts_with(switch)) {
        (Piece::Item(switch.to_owned()), at + switch.len())
    } else {
        let next = rest.bytes().skip(1).position(|byte| b"<[{_".contains(&byte));
        (Piece::Text, next.map_or(page.len(), |length| at + 1 + length))
    }
}

/// What the link at the start of `text` sets and its length, unless it is one that shows.
fn link(text: &str) -> Option<(String, usize)> {
    let inside = text.strip_prefix("[[")?;
    let (inside, _) = inside[..inside.floor_char_boundary(LONGEST_LINK)].split_once("]]")?;
    let (prefix, rest) = inside.split_once(':').filter(|_| !inside.contains(['\n', '[']))?;
    let prefix = prefix.trim().to_lowercase();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let key = if is_in(CATEGORY, &prefix) {
        format!("category {}", rest.split('|').next()?.replace('_', " ").trim())
    } else {
        is_in(LANGUAGES, prefix.split('-').next()?).then(|| format!("language {prefix}"))?
    };
    Some((key, inside.len() + 4))
}

/// The end of the template call or parameter at `at`.
fn call_end(page: &str, mut at: usize, tags: &mut Tags<'_>) -> Option<usize> {
    let mut depth = 0;
    loop {
        at += page[at..].find(['{', '}', '<'])?;
        match page.as_bytes()[at] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(at + 1),
            b'}' => depth -= 1,
            _ => at = tags.hidden_at(at).map_or(at, |(_, end)| end - 1),
        }
        at += 1;
    }
}
