//! A wiki of Azure DevOps. Each folder's `.order` lists its pages, in the order of the sidebar.

use std::collections::{BTreeSet, HashMap};

use wikismith_markup::lines::line_ending;
use wikismith_markup::markdown::HostSyntax;
use wikismith_wiki::{Result, paths};

use super::rules::Rules;
use crate::names::{ListingEdit, PageMove, ReadListing};

const ORDER: &str = ".order";

pub(super) const RULES: Rules = Rules {
    markdown: HostSyntax::Azure,
    has_folders: true,
    ignores_case: false,
    other_markups: &[],
    forbidden: "/\\#",
    spellings: &[
        ('-', "%2D"),
        (':', "%3A"),
        ('<', "%3C"),
        ('>', "%3E"),
        ('*', "%2A"),
        ('?', "%3F"),
        ('|', "%7C"),
        ('"', "%22"),
    ],
    takes_title_from_front_matter: false,
    has_wiki_links: false,
    has_picture_options: false,
    bare_links_start_at_top: false,
    attachment_folder: ".attachments",
    outside_files: None,
    routes: &[["/", "/_wiki/"]],
    folder_listing: Some(ORDER),
    update_listings,
};

fn update_listings(moves: &[PageMove<'_>], files: &dyn ReadListing) -> Result<Vec<ListingEdit>> {
    let touched = moves.iter().flat_map(|page| page.from.into_iter().chain(page.to));
    let folders: BTreeSet<&str> = touched.map(paths::folder).collect();
    // Pages that arrive from one folder keep their order among themselves.
    let mut places = HashMap::new();
    for folder in &folders {
        let order = files.read(&paths::join(folder, ORDER))?.unwrap_or_default();
        let names = order.trim_start_matches('\u{feff}').lines();
        places.extend(names.map(|name| paths::join(folder, name.trim())).zip(0_usize..));
    }
    let mut moves: Vec<_> = moves.iter().collect();
    moves.sort_by_key(|page| {
        page.from.and_then(|from| places.get(paths::without_extension(from))).unwrap_or(&usize::MAX)
    });
    folders.into_iter().map(|folder| update_order(folder, &moves, files)).collect()
}

/// A new page comes last, and one that is renamed within its folder keeps its place.
fn update_order(
    folder: &str,
    moves: &[&PageMove<'_>],
    files: &dyn ReadListing,
) -> Result<ListingEdit> {
    let path = paths::join(folder, ORDER);
    let old = files.read(&path)?.unwrap_or_else(|| {
        // Without the file, pages show in the order of their names.
        let names = files.names_in(folder);
        names.iter().filter_map(|name| Some(format!("{}\n", name.strip_suffix(".md")?))).collect()
    });
    let (bom, lines) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
    let mut names: Vec<&str> = lines.lines().collect();
    for page in moves {
        let [from, to] = [page.from, page.to].map(|path| {
            let here = path.filter(|path| paths::folder(path) == folder);
            here.map(|path| paths::name(paths::without_extension(path)))
        });
        let to = to.filter(|to| !names.contains(to));
        match names.iter().position(|name| Some(name.trim()) == from) {
            Some(at) => drop(names.splice(at..=at, to)),
            None => names.extend(to),
        }
    }
    let eol = line_ending(&old);
    let text = (!names.is_empty()).then(|| format!("{bom}{}{eol}", names.join(eol)));
    Ok(ListingEdit { path, text })
}
