//! Titles, slugs, page ids and file names.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup as Group, UnicodeGeneralCategory};
use wikismith_folder::paths;
use wikismith_wiki::{Error, PageId, Result, digest};

/// Readable, but written only by the session-start hook.
pub(crate) const ENVIRONMENT: &str = "environment";
/// What the names of the pages start with that the session-end hook writes.
pub(crate) const SESSION_LOG: &str = "session-log";
const RESERVED: [&str; 3] = ["index", "log", ENVIRONMENT];
/// Punctuation that makes no difference to a title.
const MARKS: [char; 14] = ['-', '_', '"', '\'', '‘', '’', '“', '”', '.', ',', ':', ';', '!', '?'];
const SLUG_UNITS: usize = 64;

pub(crate) fn is_markdown(name: &str) -> bool {
    let ends_in = |ending: &str| {
        let start = name.len().saturating_sub(ending.len());
        name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
    };
    ends_in(".md") || ends_in(".markdown")
}

/// A file's path without `.md`. Any other spelling of the extension stays, so that no two files
/// share an id.
pub(crate) fn id_of_file(path: &str) -> &str {
    path.strip_suffix(".md").filter(|stem| !is_markdown(stem)).unwrap_or(path)
}

/// The path of a page's file within the wiki folder.
pub fn file_name(id: &str) -> String {
    if is_markdown(id) { id.to_owned() } else { [id, ".md"].concat() }
}

/// A page's folder, empty at the top, and its file's name without the extension.
pub(crate) fn split(id: &str) -> (&str, &str) {
    let (folder, name) = id.rsplit_once('/').unwrap_or(("", id));
    (folder, without_extension(name))
}

fn without_extension(name: &str) -> &str {
    is_markdown(name).then(|| name.rsplit_once('.')).flatten().map_or(name, |(stem, _)| stem)
}

pub(crate) fn is_reserved(id: &str) -> bool {
    let stem = without_extension(id);
    RESERVED.iter().any(|name| stem.eq_ignore_ascii_case(name))
}

pub(crate) fn check_not_reserved(id: &str) -> Result<()> {
    if !is_reserved(id) {
        return Ok(());
    }
    let hint =
        "Choose another title. Wikismith maintains index.md, log.md and environment.md itself.";
    Err(Error::invalid(format!("Cannot write to reserved wiki file: {}", file_name(id)), hint))
}

/// The id that a path spells, with or without its extension.
pub(crate) fn parse_id(name: &str) -> Result<PageId> {
    Ok(PageId::new(id_of_file(paths::inside(name)?))?)
}

pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

pub(crate) fn lower(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// Titles that are equal in this form are one page.
pub(crate) fn normalise(title: &str) -> String {
    let title = lower(title);
    let is_mark = |c: char| !c.is_ascii_alphanumeric() && MARKS.contains(&c);
    let plain = words_joined(&title, |c| !(c.is_whitespace() || is_mark(c)), ' ');
    if plain.is_empty() { title.trim().to_owned() } else { plain }
}

/// The runs of characters that `is_kept` accepts, with `between` between them.
fn words_joined(text: &str, is_kept: impl Fn(char) -> bool, between: char) -> String {
    let mut joined = String::with_capacity(text.len());
    for word in text.split(|c| !is_kept(c)).filter(|word| !word.is_empty()) {
        joined.extend((!joined.is_empty()).then_some(between));
        joined += word;
    }
    joined
}

/// RCS's file name for a title, without `.md`.
pub(crate) fn slug(title: &str) -> String {
    let is_kept = |c: char| {
        c.is_ascii_alphanumeric()
            || (!c.is_ascii()
                && matches!(c.general_category_group(), Group::Letter | Group::Number))
    };
    let mut slug = words_joined(&lower(title), is_kept, '-');
    if slug.is_empty() {
        let hash = title
            .encode_utf16()
            .fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        return format!("page-{:08x}", hash.unsigned_abs());
    }
    let mut units = 0;
    // No character has more units than bytes.
    if slug.len() > SLUG_UNITS {
        slug.retain(|c| {
            units += c.len_utf16();
            units <= SLUG_UNITS
        });
    }
    slug
}

/// The file name of a title whose slug another page has.
pub(crate) fn distinct_slug(title: &str) -> String {
    format!("{}-{}", slug(title), &digest(normalise(title))[..6])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_are_those_of_rcs() {
        let cases = [
            ("C++", "c"),
            ("배포 절차", "배포-절차"),
            ("Cafe\u{301}", "café"),
            ("!!!", "page-00008001"),
            ("🚀🚀", "page-65aa2f06"),
            ("a_b", "a-b"),
        ];
        for (title, expected) in cases {
            assert_eq!(slug(title), expected);
        }
    }

    #[test]
    fn only_spelling_is_normalised_away() {
        assert_eq!(normalise(" On_Call!"), normalise("“on  call”"));
        for (one, other) in [("C++", "C#"), ("दिन", "दान"), ("v1.10", "v11.0"), ("!!!", "???")]
        {
            assert_ne!(normalise(one), normalise(other));
        }
    }

    #[test]
    fn every_markdown_file_has_an_id_that_leads_back_to_it() {
        for file in ["a.md", "dir/v1.2.md", "A.MD", "a.md.md", "a.markdown"] {
            assert_eq!(file_name(parse_id(id_of_file(file)).unwrap().as_str()), file);
        }
    }
}
