//! The files that refer to a wiki's pages and are none themselves.

use std::collections::HashSet;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, Splice, splice};

use super::graph::{Graph, Resolution};
use super::paths;
use super::relink::respelled;
use crate::{IndexedPage, Navigation, PageId, Result, SourceFile, Spelling, Surroundings, Wiki};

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

    /// With those that the caller cannot see. It walks through the whole project.
    pub fn all(wiki: &Wiki) -> Result<Vec<Self>> {
        Self::among(wiki, wiki.outside_files())
    }

    /// The same, and sooner for a call that needs no other file of the project.
    pub fn all_alone(wiki: &Wiki) -> Result<Vec<Self>> {
        Self::among(wiki, &wiki.conventions().surroundings.outside_files(paths::is_markdown))
    }

    fn among(wiki: &Wiki, outside: &[String]) -> Result<Vec<Self>> {
        let mut all = Self::of_builder(wiki)?;
        for file in wiki.conventions().surroundings.markdown_among(outside) {
            all.push(Self::new(wiki, file, ReferrerKind::Markdown)?);
        }
        Ok(all)
    }

    /// The file's text with these of its links written anew.
    pub fn respelled(&self, around: &dyn Surroundings, links: Vec<(&Link, Spelling)>) -> String {
        if self.kind == ReferrerKind::Markdown {
            return respelled(&self.file.text, links);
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

    pub fn has_entry(&self, target: &str) -> bool {
        let is_it =
            |link: &Link| link.target.trim_start_matches("./").trim_end_matches('/') == target;
        self.links.iter().any(|link| link.role == LinkRole::Entry && is_it(link))
    }
}

/// Which pages a site's navigation lists.
pub(crate) struct Listed<'a> {
    navigation: &'a dyn Navigation,
    files: &'a [Referrer],
    pages: HashSet<PageId>,
}

impl<'a> Listed<'a> {
    pub fn by(wiki: &'a Wiki, files: &'a [Referrer], graph: &dyn Graph) -> Self {
        let mut pages = HashSet::new();
        for Referrer { entry: from, .. } in files {
            for link in from.links.iter().filter(|link| link.role == LinkRole::Entry) {
                if let Resolution::Page { entry, .. } = graph.follow(from, &link.parsed) {
                    pages.insert(entry.id.clone());
                }
            }
        }
        Self { navigation: &*wiki.conventions().navigation, files, pages }
    }

    pub fn has(&self, page: &PageId) -> bool {
        self.pages.contains(page)
    }

    /// Whether readers could find the page only if some file listed it, and none does.
    pub fn lacks(&self, page: &IndexedPage) -> bool {
        let should_list = |one: &Referrer| {
            let target = self.navigation.entry_for(&one.file, &page.path, &Metadata::default());
            target.is_some_and(|target| !one.has_entry(&target))
        };
        let mut of_builder = self.files.iter().filter(|one| one.kind == ReferrerKind::Builder);
        !self.has(&page.id) && of_builder.any(should_list)
    }
}
