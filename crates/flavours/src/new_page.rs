//! What a new page takes from its neighbours: the style of its name, and the place of its title.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wikismith_markup::front_matter::Metadata;
use wikismith_wiki::{Layout, PageId, paths};

use crate::builder::TitlePlace;
use crate::site::Site;

/// Reading this many pages is enough to see a folder's habits.
const SAMPLE: usize = 7;
const NAME_CHARS: usize = 80;
/// A link or a file system cannot hold these in a note's name.
const NOT_IN_NAMES: &str = "#|^:%[]/\\*?\"<>";

pub(crate) struct Neighbours<'a> {
    site: &'a Site,
    /// From the project's root.
    folder: String,
    /// The names of the pages' files, in no order.
    pages: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NameStyle {
    Hyphens,
    Underscores,
    Capitals,
    Spaces,
}

impl NameStyle {
    /// `None` for a name of one word, which shows no style.
    fn of(name: &str) -> Option<Self> {
        let has_inner_capital =
            name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
        let by_separator = [(' ', Self::Spaces), ('-', Self::Hyphens), ('_', Self::Underscores)];
        let separated =
            by_separator.into_iter().find(|(mark, _)| name.trim_start_matches('_').contains(*mark));
        separated.map(|(_, style)| style).or(has_inner_capital.then_some(Self::Capitals))
    }
}

impl<'a> Neighbours<'a> {
    /// The pages in a folder of the wiki, or in the nearest one above it that has any.
    pub fn of(site: &'a Site, folder: &str) -> Self {
        let in_project = paths::join(&site.folder, folder);
        let entries = site.project.files.unwatched.entries(&in_project, usize::MAX);
        let mut pages: Vec<String> = entries.into_iter().map(|entry| entry.name).collect();
        pages.retain(|name| site.is_own_page(name));
        if pages.is_empty() && !folder.is_empty() {
            return Self::of(site, paths::folder(folder));
        }
        Self { site, folder: in_project, pages }
    }

    /// The texts of the first few.
    fn sample(&self) -> impl Iterator<Item = String> {
        let mut names = BinaryHeap::from_iter(self.pages.iter().map(Reverse));
        let first = std::iter::from_fn(move || names.pop()).take(SAMPLE);
        first.filter_map(|Reverse(name)| {
            self.site.project.files.read(&paths::join(&self.folder, name))
        })
    }

    /// The value that most of them give to a key of their front matter.
    pub fn usual_value(&self, key: &str) -> Option<String> {
        let all: Vec<_> =
            self.sample().map(|text| Metadata::parse(&text).text(key).map(str::to_owned)).collect();
        all.iter().max_by_key(|value| all.iter().filter(|other| other == value).count()).cloned()?
    }

    /// The extension that most of them have. On a tie it is the builder's first.
    pub fn usual_extension(&self) -> Option<&'static str> {
        let is_built = |name: &&String| self.site.builder.is_published(name, &Metadata::default());
        let count = |extension: &&str| {
            self.pages
                .iter()
                .filter(is_built)
                .filter(|name| paths::extension(name) == *extension)
                .count()
        };
        self.site.builder.extensions().iter().copied().rev().max_by_key(count)
    }

    /// The fence of their front matter, if most of them keep their title there.
    pub fn front_matter_fence(&self) -> Option<&'static str> {
        let (titled, others): (Vec<_>, Vec<_>) =
            self.sample().partition(|text| Metadata::parse(text).has("title"));
        let first = titled.first().filter(|_| titled.len() > others.len())?;
        Some(if first.trim_start_matches('\u{feff}').starts_with("+++") { "+++" } else { "---" })
    }

    /// The name, without an extension, for a page with this title. It is empty if none can be made.
    pub fn name_for(&self, title: &str) -> String {
        let styles: Vec<NameStyle> = self
            .pages
            .iter()
            .filter_map(|name| NameStyle::of(paths::without_extension(name)))
            .collect();
        let count = |style: &NameStyle| styles.iter().filter(|other| *other == style).count();
        let all =
            [NameStyle::Spaces, NameStyle::Capitals, NameStyle::Underscores, NameStyle::Hyphens];
        let usual = all.into_iter().max_by_key(count).unwrap_or(NameStyle::Hyphens);
        let is_title = self.site.builder.title_place() == TitlePlace::FileName;

        let unquoted = title.replace(['\'', '’'], "");
        let is_gap = |c: char| {
            if c.is_ascii() {
                !c.is_ascii_alphanumeric()
            } else {
                c.is_whitespace() || "–—“”«»…".contains(c)
            }
        };
        let words: Vec<&str> = unquoted.split(is_gap).filter(|word| !word.is_empty()).collect();
        let name = match if is_title { NameStyle::Spaces } else { usual } {
            NameStyle::Hyphens => words.join("-").to_lowercase(),
            NameStyle::Underscores => words.join("_").to_lowercase(),
            NameStyle::Capitals => words.iter().map(|word| capitalised(word)).collect(),
            NameStyle::Spaces => {
                let kept = title.replace(|c: char| c.is_control() || NOT_IN_NAMES.contains(c), " ");
                kept.split_whitespace().collect::<Vec<_>>().join(" ")
            }
        };
        name.chars().take(NAME_CHARS).collect::<String>().trim_matches(['.', ' ']).to_owned()
    }
}

impl Site {
    /// The path of a new page's file. Where pages differ in their syntax, it has that of most of its neighbours.
    pub(crate) fn new_file(&self, id: &PageId) -> String {
        let first = self.files_of(id).swap_remove(0);
        if self.builder.root_page().is_none() || self.is_page_file(id.as_str()) {
            return first;
        }
        let usual = Neighbours::of(self, paths::folder(id.as_str())).usual_extension();
        usual.map_or(first, |extension| format!("{id}.{extension}"))
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
