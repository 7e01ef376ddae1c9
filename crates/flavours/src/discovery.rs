//! Finding a project's documents, wherever they lie.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_wiki::paths;

use crate::detect::{BY_MARKER, SITE_NAMES, markers_in};
use crate::flavour::Flavour;
use crate::project::{GENERATED, VENDORED, is_sample};
use crate::project_files::ProjectFiles;
use crate::site::OTHER_SYNTAXES;
use crate::watched::Files;
use wikismith_wiki::language_codes::{self, is_english, is_language};

/// What people call a folder of documents.
const USUAL_NAMES: [&str; 5] = ["docs", "doc", "documentation", "wiki", "notes"];
/// How the names of the files and folders start that show a builder.
const MARKERS: [&str; 11] = [
    "mkdocs.",
    "zensical.",
    "book.toml",
    "docusaurus.config",
    "hugo.",
    "config",
    "conf.py",
    "astro.config",
    "_config.",
    ".vitepress",
    ".obsidian",
];
/// A folder of any other name needs this many pages.
const FEWEST_PAGES: usize = 3;

/// One site, vault or folder of documents.
#[derive(Debug, Clone)]
pub struct Docs {
    /// From the project's root, for which it is empty.
    pub folder: String,
    /// That of its marker.
    pub flavour: Option<Flavour>,
    pub page_count: usize,
    /// The languages that have a site of their own, each with its folder.
    pub translations: Vec<(String, String)>,
    /// Whether it lies where a project keeps its own documents, and not those of one of its parts.
    pub is_main: bool,
}

/// Best first. No folder more than `depth` below the root is looked into.
pub fn find_docs(files: Arc<dyn ProjectFiles>, depth: usize) -> Vec<Docs> {
    let project = Survey::of(Files::new(files), depth);
    let mut marked = project.marked();
    marked.sort_by_key(|one| (!one.is_main, one.folder.is_empty(), Reverse(one.page_count)));
    let mut found: Vec<Docs> = Vec::new();
    let add = |found: &mut Vec<Docs>, candidates: Vec<Docs>| {
        for one in candidates.into_iter().map(|one| project.with_translations(one)) {
            let overlaps = |other: &str| {
                paths::inside(other, &one.folder).or(paths::inside(&one.folder, other)).is_some()
            };
            if !found.iter().any(|other| overlaps(&other.folder)) {
                found.push(one);
            }
        }
    };
    add(&mut found, marked);
    if let [only] = &mut found[..] {
        only.is_main = true;
    }
    add(&mut found, project.plain(|folder| has_usual_name(folder) && !folder.contains('/')));
    let guesses: [&dyn Fn(&str) -> bool; 4] = [
        &|folder| project.is_one_of_languages(folder),
        &has_usual_name,
        &|folder| !folder.is_empty() && !folder.contains('/') && project.is_mostly_pages(folder),
        &|folder| folder.is_empty() && project.is_mostly_pages(folder),
    ];
    for guess in guesses {
        let mut candidates = if found.is_empty() { project.plain(guess) } else { Vec::new() };
        // Of several that only their contents suggest, none is the obvious one.
        candidates.iter_mut().for_each(|one| one.is_main = false);
        add(&mut found, candidates);
    }
    if let [only] = &mut found[..] {
        only.is_main = true;
    }
    found
}

fn has_usual_name(folder: &str) -> bool {
    USUAL_NAMES.contains(&&*paths::name(folder).to_lowercase())
}

/// What one walk through a project has shown.
struct Survey {
    files: Files,
    /// The folders that may have a builder's marker.
    homes: BTreeSet<String>,
    /// For each folder, how many pages lie in it and below it, and how many other files.
    counts: BTreeMap<String, (usize, usize)>,
}

impl Survey {
    fn of(files: Files, depth: usize) -> Self {
        let homes = Mutex::new(BTreeSet::new());
        let is_wanted = |path: &str, is_folder: bool| {
            let name = paths::name(path);
            if MARKERS.iter().any(|start| name.starts_with(start)) {
                homes.lock().insert(paths::folder(path).to_owned());
            }
            let is_foreign =
                VENDORED.contains(&name) || GENERATED.contains(&name) || is_sample(name);
            !(name.starts_with('.')
                || is_folder && (is_foreign || path.matches('/').count() >= depth))
        };
        let mut counts: BTreeMap<String, (usize, usize)> = BTreeMap::new();
        for path in files.unwatched.walk(&is_wanted) {
            let is_page = paths::is_markdown(&path)
                || OTHER_SYNTAXES.contains(&&*paths::extension(&path).to_lowercase());
            // Any folder of code has its README, its LICENSE and their kin.
            let stem = paths::without_extension(paths::name(&path));
            let is_own_text = is_page && stem.contains(char::is_lowercase);
            let is_other = !is_own_text && !paths::is_attachment(&path);
            for folder in paths::with_folders(&path).skip(1).chain([""]) {
                let (pages, others) = counts.entry(folder.to_owned()).or_default();
                *pages += usize::from(is_page);
                *others += usize::from(is_other);
            }
        }
        Self { files, homes: homes.into_inner(), counts }
    }

    fn page_count(&self, folder: &str) -> usize {
        self.counts.get(folder).map_or(0, |(pages, _)| *pages)
    }

    fn docs(&self, folder: &str, flavour: Option<Flavour>, is_main: bool) -> Docs {
        Docs {
            folder: folder.to_owned(),
            flavour,
            page_count: self.page_count(folder),
            translations: Vec::new(),
            is_main,
        }
    }

    /// Settings that cannot be read are reported once their folder is opened.
    fn marked(&self) -> Vec<Docs> {
        let first = |home: &String| {
            let of = |flavour: Flavour| {
                Some((flavour, markers_in(flavour, &self.files, home).ok()?.into_iter().next()?))
            };
            let (flavour, marker) = BY_MARKER.into_iter().find_map(of)?;
            // Many a repository has a `_config.yml` only for the theme of its README.
            let has_index = || {
                ["index.md", "index.html", "index.markdown", "_posts"]
                    .iter()
                    .any(|name| self.files.exists(name))
            };
            let is_site = flavour != Flavour::Jekyll || !marker.top.is_empty() || has_index();
            let is_named = |name: &str| has_usual_name(name) || SITE_NAMES.contains(&name);
            let is_main = !home.contains('/') || home.split('/').take(2).any(is_named);
            (is_site && !paths::is_above_top(&marker.top) && self.files.exists(&marker.top))
                .then(|| self.docs(&marker.top, Some(flavour), is_main))
        };
        self.homes.iter().filter_map(first).collect()
    }

    /// The folders with pages that pass the test, the largest first.
    fn plain(&self, test: impl Fn(&str) -> bool) -> Vec<Docs> {
        let folders =
            self.counts.keys().filter(|folder| self.page_count(folder) > 0 && test(folder));
        let mut found: Vec<Docs> = folders.map(|folder| self.docs(folder, None, true)).collect();
        found.sort_by_key(|one| Reverse(one.page_count));
        found
    }

    fn is_mostly_pages(&self, folder: &str) -> bool {
        self.counts
            .get(folder)
            .is_some_and(|(pages, others)| *pages >= FEWEST_PAGES && pages > others)
    }

    /// Whether it is one of several folders at the root that each hold a language.
    fn is_one_of_languages(&self, folder: &str) -> bool {
        let is_one = |folder: &str| is_language(folder) && self.is_mostly_pages(folder);
        is_one(folder) && self.counts.keys().filter(|other| is_one(other)).count() > 1
    }

    /// Where each language has a site of its own, that of the original, with the others.
    fn with_translations(&self, docs: Docs) -> Docs {
        let Some((before, _, after)) = language_codes::split(&docs.folder) else { return docs };
        let sibling = |folder: &String| {
            let code = folder
                .strip_prefix(before)?
                .strip_suffix(after)
                .filter(|code| is_language(code))?;
            (self.page_count(folder) > 0).then(|| (code.to_owned(), folder.clone()))
        };
        let mut translations: Vec<(String, String)> =
            self.counts.keys().filter_map(sibling).collect();
        let rank = |at: &usize| {
            (!is_english(&translations[*at].0), Reverse(self.page_count(&translations[*at].1)))
        };
        let Some(original) = (0..translations.len()).min_by_key(rank) else { return docs };
        let (_, folder) = translations.remove(original);
        Docs { translations, ..self.docs(&folder, docs.flavour, docs.is_main) }
    }
}
