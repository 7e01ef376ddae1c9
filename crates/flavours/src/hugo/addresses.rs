//! Where Hugo serves a page.

use wikismith_markup::front_matter::Metadata;
use wikismith_wiki::paths;

use super::refs::logical_path;
use crate::languages::Language;

const TOKENS: [&str; 12] = [
    "year",
    "month",
    "day",
    "sections",
    "section",
    "title",
    "slugorfilename",
    "slugorcontentbasename",
    "slug",
    "filename",
    "contentbasename",
    "",
];

#[derive(Debug)]
pub(super) struct Addresses {
    pub keeps_case: bool,
    pub has_ugly_urls: bool,
    /// The language that is served from the site's root, if one is.
    pub root_language: Option<String>,
    /// For a top folder, the pattern of its pages' addresses.
    pub permalinks: Vec<(String, String)>,
}

/// A pattern in pieces: each token without its colon, and the text that follows it.
fn pieces(pattern: &str) -> impl Iterator<Item = (&str, &str)> {
    pattern.split(':').enumerate().map(|(position, piece)| {
        let length =
            piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '[').unwrap_or(piece.len());
        piece.split_at(if position == 0 { 0 } else { length })
    })
}

/// The fixed start of a pattern's addresses, if it has a token that we cannot fill in.
pub(super) fn start_if_unknown(pattern: &str) -> Option<String> {
    let is_known = pieces(pattern).all(|(token, _)| TOKENS.contains(&token));
    (!is_known)
        .then(|| paths::join("", paths::folder(pattern.split(':').next().unwrap_or_default())))
}

impl Addresses {
    pub fn prefix<'a>(&self, language: &'a Language) -> &'a str {
        if self.root_language.as_ref() == Some(&language.code) { "" } else { &language.code }
    }

    /// How a folder's path is spelled in addresses.
    pub fn of_folder(&self, folder: &str) -> String {
        if self.keeps_case { folder.to_owned() } else { folder.to_lowercase() }.replace(' ', "-")
    }

    /// `path` starts at its language's top, and has no language in its name.
    pub fn of_page(&self, language: &Language, path: &str, metadata: &Metadata) -> String {
        if let Some(url) = metadata.text("url") {
            let end = if paths::extension(url).is_empty() { "/" } else { "" };
            let start = if url.starts_with('/') { "" } else { self.prefix(language) };
            return paths::join(start, url) + end;
        }
        let (page, is_section) = (logical_path(path), paths::name(path).starts_with("_index."));
        let usual = || match metadata.text("slug").filter(|_| !is_section) {
            Some(slug) => paths::join(paths::folder(page), slug),
            None => page.to_owned(),
        };
        let own = self.by_pattern(page, metadata).filter(|_| !is_section).unwrap_or_else(usual);
        let own = own
            .trim()
            .replace(' ', "-")
            .replace(|c: char| c.is_ascii_punctuation() && !"-_./~+@#".contains(c), "");
        let address = paths::join(
            self.prefix(language),
            &if self.keeps_case { own } else { own.to_lowercase() },
        );
        address + if self.has_ugly_urls && !is_section { ".html" } else { "/" }
    }

    fn by_pattern(&self, page: &str, metadata: &Metadata) -> Option<String> {
        let section = page.split_once('/').map_or("/", |(section, _)| section);
        let (_, pattern) =
            self.permalinks.iter().find(|(own, _)| own.eq_ignore_ascii_case(section))?;
        let (date, slug) = (metadata.text("date").unwrap_or("0001-01-01"), metadata.text("slug"));
        let filled = pieces(pattern).map(|(token, rest)| {
            let value = match token {
                "" => "",
                "year" => date.get(..4)?.trim_start_matches('0'),
                "month" => date.get(5..7)?,
                "day" => date.get(8..10)?,
                "section" => section,
                "sections" => paths::folder(page),
                "title" => metadata.text("title")?,
                "slug" => slug.or(metadata.text("title"))?,
                "slugorfilename" | "slugorcontentbasename" => slug.unwrap_or(paths::name(page)),
                "filename" | "contentbasename" => paths::name(page),
                _ => return None,
            };
            Some([value, rest].concat())
        });
        filled.collect()
    }
}
