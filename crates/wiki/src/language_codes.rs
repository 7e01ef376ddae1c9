//! The names that projects give to the folders of their languages.

/// ISO 639-1, without the codes that more often name something else, such as `io`, `ts` and `sh`.
const CODES: &str = "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id \
    is it ja ka kk km kn ko lt lv mk ml mn mr ms my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl \
    tr uk ur uz vi yo zh";

/// Whether it is such as `de`, `pt-BR` or `zh_Hans`.
pub fn is_language(name: &str) -> bool {
    let (code, region) = name.split_once(['-', '_']).unwrap_or((name, "xx"));
    let is_region =
        region.len() == 2 || ["hans", "hant", "latn", "419"].contains(&&*region.to_lowercase());
    is_region && CODES.split_whitespace().any(|known| known == code)
}

pub fn is_english(name: &str) -> bool {
    name.starts_with("en") && is_language(name)
}

/// What stands before the language in a path, that language, and what follows it.
pub fn split(path: &str) -> Option<(&str, &str, &str)> {
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
    let mut parts = starts.zip(path.split('/'));
    let (start, name) = parts.find(|(_, name)| is_language(name))?;
    Some((&path[..start], name, &path[start + name.len()..]))
}
