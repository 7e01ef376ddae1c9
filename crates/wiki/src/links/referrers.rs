//! The files that refer to a wiki's pages and are none themselves.

use std::collections::HashSet;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, LinkStyle, Splice, Syntax, splice};

use super::graph::{Graph, Resolution};
use super::relink::respelled;
use crate::{
    IndexedPage, LinkRules, Navigation, PageId, Result, SourceFile, Spelling, Surroundings, Wiki,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReferrerKind {
    /// Settings, navigation or redirects.
    Builder,
    /// Markdown elsewhere in the project.
    Markdown,
}

pub(crate) struct Referrer {
    pub file: SourceFile,
    pub kind: ReferrerKind,
    pub links: Vec<Link>,
    /// It lets the graph follow the file's links like a page's, and has the path for an id.
    pub entry: IndexedPage,
}

impl Referrer {
    pub fn new(wiki: &Wiki, file: SourceFile, kind: ReferrerKind) -> Result<Self> {
        let links = wiki.conventions().surroundings.references(&file)?;
        Ok(Self { entry: wiki.catalog()?.entry_outside(&file, &links)?, file, kind, links })
    }

    pub fn of_builder(wiki: &Wiki) -> Result<Vec<Self>> {
        let files = wiki.conventions().surroundings.builder_files().into_iter();
        files.map(|file| Self::new(wiki, file, ReferrerKind::Builder)).collect()
    }

    /// The pages among these that list others, where pages do that.
    pub fn of_pages<'a>(
        wiki: &Wiki,
        pages: impl Iterator<Item = &'a IndexedPage>,
    ) -> Result<Vec<Self>> {
        let file = |page: &IndexedPage| {
            Some(SourceFile {
                text: wiki.conventions().surroundings.read(&page.path)?,
                path: page.path.clone(),
            })
        };
        let files = listing_pages(wiki, pages).into_iter().filter_map(file);
        files.map(|file| Self::new(wiki, file, ReferrerKind::Builder)).collect()
    }

    /// With those that the caller cannot see. It walks through the whole project.
    pub fn all(wiki: &Wiki) -> Result<Vec<Self>> {
        Self::among(wiki, wiki.outside_files())
    }

    /// The same, and sooner for a call that needs no other file of the project.
    pub fn all_alone(wiki: &Wiki) -> Result<Vec<Self>> {
        let around = &wiki.conventions().surroundings;
        Self::among(wiki, &around.outside_files(&|name| around.may_refer(name)))
    }

    fn among(wiki: &Wiki, outside: &[String]) -> Result<Vec<Self>> {
        let mut all = Self::of_builder(wiki)?;
        for file in wiki.conventions().surroundings.referrers_among(outside) {
            all.push(Self::new(wiki, file, ReferrerKind::Markdown)?);
        }
        Ok(all)
    }

    /// The file's text with these of its links written anew.
    pub fn respelled(
        &self,
        around: &dyn Surroundings,
        mut links: Vec<(&Link, Spelling)>,
    ) -> String {
        if let Some(syntax) = around.syntax_outside(&self.file.path) {
            links.retain(|(link, new)| syntax != Syntax::Other || self.stays_text(link, new));
            return respelled(syntax, &self.file.text, links);
        }
        let as_target = |(link, spelling)| {
            let (Spelling::Target(target) | Spelling::WholeLink(target)) = spelling;
            (link, target)
        };
        let links: Vec<(&Link, String)> = links.into_iter().map(as_target).collect();
        let sources = around.written(&self.file, &links).into_iter().zip(&links);
        let mut splices: Vec<Splice> = sources
            .map(|(text, (link, _))| Splice { span: link.target_span.clone(), text })
            .collect();
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        around.rebased(&self.file, splice(&self.file.text, &splices))
    }

    /// Whether a link in a program or a template gains no character that could end its string.
    fn stays_text(&self, link: &Link, new: &Spelling) -> bool {
        let (old, new) = match new {
            Spelling::Target(target) => (link.target_span.clone(), target),
            Spelling::WholeLink(source) => (link.span.clone(), source),
        };
        let marks = ['"', '\'', '\\', '{', '}'];
        self.file.text[old].matches(marks).eq(new.matches(marks))
    }

    /// Its entries that list every page which they match.
    pub fn patterns(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.style == LinkStyle::Glob)
    }

    pub fn has_entry(&self, target: &str) -> bool {
        let is_it =
            |link: &Link| link.target.trim_start_matches("./").trim_end_matches('/') == target;
        self.links.iter().any(|link| link.role == LinkRole::Entry && is_it(link))
    }
}

/// The pages that have entries of the navigation, those nearest to the top first.
pub(crate) fn listing_pages<'a>(
    wiki: &Wiki,
    pages: impl Iterator<Item = &'a IndexedPage>,
) -> Vec<&'a IndexedPage> {
    if !wiki.conventions().navigation.is_in_pages() {
        return Vec::new();
    }
    let lists = |page: &&IndexedPage| {
        page.is_published && page.links.peek().iter().any(|link| link.role == LinkRole::Entry)
    };
    let mut found: Vec<_> = pages.filter(lists).collect();
    found.sort_by_key(|page| (page.path.matches('/').count(), &page.id));
    found
}

/// Which pages a site's navigation lists.
pub(crate) struct Listed<'a> {
    navigation: &'a dyn Navigation,
    rules: &'a dyn LinkRules,
    files: Vec<&'a Referrer>,
    pages: HashSet<PageId>,
}

impl<'a> Listed<'a> {
    pub fn by(
        wiki: &'a Wiki,
        files: impl Iterator<Item = &'a Referrer>,
        graph: &dyn Graph,
    ) -> Result<Self> {
        let (files, mut pages) = (Vec::from_iter(files), HashSet::new());
        for Referrer { entry: from, .. } in &files {
            for link in from.links.iter().filter(|link| link.role == LinkRole::Entry) {
                if let Resolution::Page { entry, .. } = graph.follow(from, &link.parsed) {
                    pages.insert(entry.id.clone());
                }
            }
        }
        Ok(Self {
            navigation: &*wiki.conventions().navigation,
            rules: wiki.catalog()?.rules(),
            files,
            pages,
        })
    }

    /// Whether readers could find the page only if some file listed it, and none does.
    pub fn lacks(&self, page: &IndexedPage) -> bool {
        let has_pattern = |one: &&Referrer| {
            one.patterns().any(|link| self.rules.matches(one.entry.node(), link, &page.path))
        };
        if self.pages.contains(&page.id) || self.files.iter().any(has_pattern) {
            return false;
        }
        let metadata = Metadata::of(page.properties.iter().filter(|(key, _)| *key == "orphan"));
        let should_list = |one: &&Referrer| {
            let target = self.navigation.entry_for(&one.file, &page.path, &metadata);
            target.is_some_and(|target| !one.has_entry(&target))
        };
        self.files.iter().filter(|one| one.kind == ReferrerKind::Builder).any(should_list)
    }
}
