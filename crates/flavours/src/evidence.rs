//! The flavour of a folder that has no marker of ours, as far as its own links show it.

use std::collections::{HashSet, VecDeque};

use wikismith_markup::lines::line_end;
use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::paths::{self, Href};

use crate::flavour::Flavour;
use crate::project::VENDORED;
use crate::project_files::ProjectFiles;
use crate::watched::Files;

/// The markers of builders for which there is no flavour.
const OTHER_BUILDERS: [&str; 23] = [
    ".eleventy.js",
    "eleventy.config.js",
    "eleventy.config.mjs",
    "eleventy.config.cjs",
    "_config.yml",
    ".vuepress",
    "astro.config.mjs",
    "astro.config.ts",
    "astro.config.js",
    "docs.json",
    "mint.json",
    "_sidebar.md",
    "docfx.json",
    "_quarto.yml",
    "gatsby-config.js",
    "gatsby-config.ts",
    "retype.yml",
    "rspress.config.ts",
    "source.config.ts",
    "theme.config.tsx",
    "theme.config.jsx",
    "quartz.config.ts",
    "zola.toml",
];
/// The sample ends with so many names, pages or links, since every command waits for it.
const MOST_NAMES: usize = 2_000;
const MOST_PAGES: usize = 40;
const ENOUGH_LINKS: usize = 30;
const LINKS_OF_A_PAGE: usize = 10;
const BYTES_OF_A_PAGE: usize = 8_000;

pub(crate) struct Evidence {
    pub flavour: Flavour,
    pub habits: Habits,
    /// Whether `[[links]]` are the usual ones.
    pub links_by_name: bool,
}

/// What a site's links show of its addresses.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Habits {
    /// Whether most of those from the site's root follow no rule that we know.
    pub has_own_addresses: bool,
    /// Whether a page is served as a file, at `/guide/a`, and not as the folder `/guide/a/`.
    pub serves_files: bool,
}

/// How many of the sample's links are found by each kind of rule.
#[derive(Default)]
struct Counts {
    as_files: usize,
    as_addresses: usize,
    by_name: usize,
    /// Of the addresses of pages that are no index, those without a `/` at the end, and those with.
    endings: (usize, usize),
    /// Of the addresses from the root, those that are found and those that are not.
    absolute: (usize, usize),
}

pub(crate) fn of(files: &Files, folder: &str) -> Evidence {
    let mut homes = paths::with_folders(folder).chain([""]);
    let has_builder =
        homes.any(|home| OTHER_BUILDERS.iter().any(|name| files.exists(&paths::join(home, name))));
    let Counts { as_files, as_addresses, by_name, endings, absolute: (found, missing) } =
        count(&*files.unwatched, folder);
    let has_own_addresses = missing >= 5 && missing > found;
    let links_by_name = by_name > as_files + as_addresses;
    let flavour = if has_builder || has_own_addresses {
        Flavour::Generic
    } else if links_by_name {
        Flavour::Obsidian
    } else if (as_addresses + by_name) * 3 > as_files {
        Flavour::Generic
    } else {
        Flavour::GitHub
    };
    Evidence {
        flavour,
        links_by_name,
        habits: Habits { has_own_addresses, serves_files: endings.0 > endings.1 },
    }
}

/// The pages nearest to the top, and whether those are all.
fn some_pages(files: &dyn ProjectFiles, top: &str) -> (Vec<String>, bool) {
    let (mut folders, mut pages, mut room) =
        (VecDeque::from([top.to_owned()]), Vec::new(), MOST_NAMES);
    while let Some(folder) = folders.pop_front().filter(|_| room > 0) {
        let mut entries = files.entries(&folder, room);
        room -= entries.len();
        entries.retain(|entry| !entry.name.starts_with('.') && !VENDORED.contains(&&*entry.name));
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for entry in entries {
            let path = paths::join(&folder, &entry.name);
            if entry.is_folder {
                folders.push_back(path);
            } else if entry.is_file && paths::is_markdown(&path) {
                pages.push(path);
            }
        }
    }
    (pages, room > 0)
}

fn count(files: &dyn ProjectFiles, top: &str) -> Counts {
    let ((pages, are_all), mut counts) = (some_pages(files, top), Counts::default());
    let stems = pages.iter().map(|path| paths::without_extension(path));
    let names: HashSet<String> =
        stems.clone().map(|stem| paths::name(stem).to_lowercase()).collect();
    let is_index = |stem: &&str| ["index", "_index"].contains(&paths::name(stem));
    let addresses: HashSet<&str> =
        stems.clone().chain(stems.filter(is_index).map(paths::folder)).collect();
    // Pages from all over the folder come first, so that a sample which ends early is a fair one.
    let stride = pages.len().div_ceil(MOST_PAGES).max(1);
    let sample: Vec<&String> = pages.iter().step_by(stride).collect();
    for path in (0..5).flat_map(|round| sample.iter().skip(round).step_by(5)) {
        let (_, text) =
            files.read_all(std::slice::from_ref(*path), &|_, _| true).pop().unwrap_or_default();
        let links = local_links(&text[..text.floor_char_boundary(BYTES_OF_A_PAGE)]);
        for link in links
            .iter()
            .filter(|link| link.role == LinkRole::Link || link.style == LinkStyle::Wiki)
            .take(LINKS_OF_A_PAGE)
        {
            if link.style == LinkStyle::Wiki {
                let name = link
                    .target
                    .split(['#', '|', '\\'])
                    .next()
                    .unwrap_or_default()
                    .trim()
                    .trim_end_matches(".md");
                counts.by_name +=
                    usize::from(!are_all || names.contains(&paths::name(name).to_lowercase()));
            } else {
                counts.add_path(files, (top, path), link, &addresses);
            }
        }
        if counts.as_files + counts.as_addresses + counts.by_name >= ENOUGH_LINKS {
            break;
        }
    }
    counts
}

/// Most of a page has no link within the project, so it is parsed only as far as the first few may lie.
fn local_links(text: &str) -> Vec<Link> {
    let is_local = |(at, _): &(usize, &str)| {
        let rest = text[at + 1..].strip_prefix('(').or(text[at + 1..].strip_prefix(": "));
        rest.map_or(text[at + 1..].starts_with(']'), |target| {
            !target.starts_with("http") && !target.starts_with('#')
        })
    };
    let last = text.match_indices(']').filter(is_local).take(LINKS_OF_A_PAGE).last();
    let end = last.map_or(0, |(at, _)| line_end(text, at));
    Syntax::Markdown.survey(&text[..end]).links
}

impl Counts {
    /// `addresses` are the pages' paths without their extensions.
    fn add_path(
        &mut self,
        files: &dyn ProjectFiles,
        (top, from): (&str, &str),
        link: &Link,
        addresses: &HashSet<&str>,
    ) {
        let Some(href) = Href::parse(&link.target).filter(|href| !href.path.is_empty()) else {
            return;
        };
        let as_file = href.from(paths::folder(from));
        let address = href.path.trim_end_matches(".html").trim_end_matches(".md");
        let bases = if href.is_absolute() {
            [top, paths::folder(top), ""]
        } else {
            [paths::folder(from), paths::without_extension(from), top]
        };
        let mut wanted = bases.iter().map(|base| paths::join(base, address));
        let found = wanted.find(|address| addresses.contains(&**address));
        let is_address = found.is_some();
        if found.is_some_and(|found| !files.exists(&found)) && !paths::is_markdown(&href.path) {
            *(if href.path.ends_with('/') { &mut self.endings.1 } else { &mut self.endings.0 }) +=
                1;
        }
        // GitHub shows a folder, but not the `index.md` in it.
        let is_file = !paths::is_above_top(&as_file)
            && !addresses.contains(&*as_file)
            && files.exists(&as_file);
        self.as_files += usize::from(is_file);
        self.as_addresses += usize::from(is_address && !is_file);
        if href.is_absolute() && !is_file && paths::extension(address).is_empty() {
            *(if is_address { &mut self.absolute.0 } else { &mut self.absolute.1 }) += 1;
        }
    }
}
