//! A GitLab wiki. A rename on the web leaves a redirect in a file, so a push has to do that itself.

use std::collections::BTreeMap;

use wikismith_markup::markdown::HostSyntax;
use wikismith_wiki::{Error, FilePath, Reader, Result, decode, paths};

use super::rules::{OTHER_MARKUPS, Rules};
use crate::names::{ListingEdit, PageMove, ReadListing};
use crate::store::GitStore;

const REDIRECTS: &str = ".gitlab/redirects.yml";

pub(super) const RULES: Rules = Rules {
    markdown: HostSyntax::GitLab,
    has_folders: true,
    ignores_case: true,
    other_markups: &OTHER_MARKUPS,
    forbidden: "/\\",
    spellings: &[],
    takes_title_from_front_matter: true,
    has_wiki_links: true,
    has_picture_options: false,
    bare_links_start_at_top: true,
    attachment_folder: "uploads",
    outside_files: Some("/uploads/"),
    routes: &[["/", "/-/wikis/"], ["/", "/wikis/"], ["/groups/", "/-/wikis/"]],
    folder_listing: None,
    update_listings,
};

/// GitLab follows no redirect of a file that it cannot parse, and neither do we.
pub(super) fn redirects(store: &GitStore) -> Result<BTreeMap<String, String>> {
    let bytes = store.read_file(&FilePath::new(REDIRECTS)?)?.unwrap_or_default();
    Ok(decode(REDIRECTS, bytes).and_then(|text| parse(&text)).unwrap_or_default())
}

fn parse(text: &str) -> Result<BTreeMap<String, String>> {
    let redirects: Option<_> = serde_saphyr::from_str(text).map_err(|_| {
        let message =
            format!("{REDIRECTS} is no list of old and new names, so no redirect can be added");
        Error::invalid(message, "Correct that file in a clone of the wiki.")
    })?;
    Ok(redirects.unwrap_or_default())
}

/// Other lines stay as they are.
fn update_listings(moves: &[PageMove<'_>], files: &dyn ReadListing) -> Result<Vec<ListingEdit>> {
    let renames = moves.iter().filter_map(|page| page.from.zip(page.to));
    let renames: Vec<_> =
        renames.map(|(from, to)| [from, to].map(paths::without_extension)).collect();
    if renames.is_empty() {
        return Ok(Vec::new());
    }
    let old = files.read(REDIRECTS)?.unwrap_or_else(|| "---\n".to_owned());
    let mut wanted = parse(&old)?;
    let is_outdated = |line: &str| {
        let names = parse(line).unwrap_or_default();
        line.trim_end().trim_start_matches("--- ") == "{}"
            || renames.iter().flatten().any(|name| names.contains_key(*name))
    };
    let kept = old.split_inclusive('\n').filter(|line| !is_outdated(line));
    let eol = wikismith_markup::lines::line_ending(&old);
    let mut text: String =
        kept.map(|line| line.trim_end_matches(['\r', '\n']).to_owned() + eol).collect();
    wanted.retain(|name, _| !renames.iter().flatten().any(|moved| moved == name));
    // A page's redirect counts for the subpages that have moved with it.
    let new_names: BTreeMap<&str, &str> = renames.iter().map(|[from, to]| (*from, *to)).collect();
    let follows_parent = |[from, to]: &[&str; 2]| {
        let mut parents = paths::with_folders(from).skip(1);
        let nearest = parents.find_map(|old| Some((old, new_names.get(old)?)));
        nearest.is_some_and(|(old, new)| to.strip_prefix(new) == Some(&from[old.len()..]))
    };
    for [from, to] in renames.iter().copied().filter(|rename| !follows_parent(rename)) {
        text.push_str(&entry(from, to, eol));
        wanted.insert(from.to_owned(), to.to_owned());
    }
    // A file with entries over several lines, or in braces, is written anew.
    if parse(&text).ok().as_ref() != Some(&wanted) {
        text = wanted.iter().map(|(from, to)| entry(from, to, eol)).collect();
    }
    Ok(vec![ListingEdit { path: REDIRECTS.to_owned(), text: Some(text) }])
}

/// Quotes keep a name such as `2024` or `no` a text.
fn entry(from: &str, to: &str, eol: &str) -> String {
    let [from, to] = [from, to].map(|name| name.replace('\'', "''"));
    format!("'{from}': '{to}'{eol}")
}
