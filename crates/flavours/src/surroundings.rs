//! The project around a site's pages, in the terms of the wiki crate.

use std::collections::BTreeSet;

use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, Syntax};
use wikismith_wiki::{
    Companion, Found, FoundLine, Layout, LineTest, Node, PageId, Result, SourceFile, Surroundings,
    paths,
};

use crate::flavour::Flavour;
use crate::includes::{BOOK_MARKER, SNIPPET_MARKER};
use crate::listing;
use crate::project::VENDORED;
use crate::settings::Document;
use crate::site::Site;

/// With those below, the only hidden files and folders that are searched.
const WORKFLOWS: [&str; 9] = [
    ".github",
    ".gitea",
    ".forgejo",
    ".circleci",
    ".woodpecker",
    ".gitlab-ci.yml",
    ".travis.yml",
    ".readthedocs.yaml",
    ".readthedocs.yml",
];
const HIDDEN_SETTINGS: [&str; 3] = [".vitepress", ".vuepress", ".eleventy.js"];
/// What those builders generate among their settings.
const BUILT: [&str; 2] = ["dist", "cache"];
const LONGEST_ADDRESS: usize = 300;

/// Whether `name` stands anywhere but in the address of another site.
fn has_path_with(text: &str, name: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        let near = &text[text.floor_char_boundary(at.saturating_sub(LONGEST_ADDRESS))..at];
        let before = near.rsplit(|c: char| c.is_whitespace() || "([<\"'".contains(c)).next();
        !before.is_some_and(|before| before.contains("://"))
    })
}

impl Site {
    pub(crate) fn is_listing(&self, file: &SourceFile) -> bool {
        self.builder.navigation_page() == Some(&self.builder_path(&file.path))
    }

    /// Whether it is a page of the wiki that can list others.
    pub(crate) fn may_have_toctree(&self, file: &SourceFile) -> bool {
        self.builder.root_page().is_some()
            && self.is_own_page(&file.path)
            && !paths::is_above_top(&file.path)
    }

    fn is_text_file(&self, path: &str) -> bool {
        self.builder.text_links(&self.builder_path(path), "").is_some()
    }

    pub(crate) fn document(&self, file: &SourceFile) -> Result<Document> {
        self.project.files.parse(&self.project_path(&file.path), &file.text)
    }

    fn source_file(&self, path: String) -> Option<SourceFile> {
        Some(SourceFile { text: self.read(&path)?, path })
    }
}

impl Surroundings for Site {
    fn is_project(&self) -> bool {
        true
    }

    fn has_new_settings(&self) -> bool {
        self.is_outdated()
    }

    fn project_path(&self, path: &str) -> String {
        paths::join(&self.folder, path)
    }

    fn page_at(&self, path: &str) -> Option<PageId> {
        self.page_of(path)
    }

    fn read(&self, path: &str) -> Option<String> {
        self.project.read(&self.builder_path(path))
    }

    fn builder_files(&self) -> Vec<SourceFile> {
        let paths = self.builder.site_files().map(|files| files.paths()).unwrap_or_default();
        paths.into_iter().filter_map(|path| self.source_file(self.wiki_path(path))).collect()
    }

    fn outside_files(&self, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
        let is_own = |path: &str, is_folder: bool| {
            let (name, is_settings) = (paths::name(path), |name| HIDDEN_SETTINGS.contains(&name));
            if name.starts_with('.') {
                return WORKFLOWS.contains(&path) || is_settings(name);
            }
            let above = paths::folder(path);
            let is_generated = || BUILT.contains(&name) && is_settings(paths::name(above));
            let is_foreign =
                || VENDORED.contains(&name) || is_generated() || self.builder.is_copy(path);
            above != self.folder && if is_folder { !is_foreign() } else { is_wanted(name) }
        };
        let mut all = self.project.files.unwatched.walk(&is_own);
        all.sort_unstable();
        all.iter().map(|path| paths::relative(&self.folder, path)).collect()
    }

    fn may_refer(&self, name: &str) -> bool {
        paths::is_markdown(name) || self.builder.text_types().contains(&paths::extension(name))
    }

    fn syntax_outside(&self, path: &str) -> Option<Syntax> {
        if paths::is_markdown(path) {
            return Some(Syntax::MarkdownWith(Markdown::GITHUB));
        }
        let is_code = ["py", "html", "liquid"].contains(&paths::extension(path));
        self.is_text_file(path).then_some(if is_code { Syntax::Other } else { Syntax::Rst })
    }

    fn referrers_among(&self, paths: &[String]) -> Vec<SourceFile> {
        let is_visible = |path: &&String| !path.trim_start_matches("../").starts_with('.');
        let is_wanted = |path: &&String| paths::is_markdown(path) || self.is_text_file(path);
        let wanted: Vec<&String> = paths.iter().filter(is_wanted).filter(is_visible).collect();
        let whole: Vec<String> = wanted.iter().map(|path| self.project_path(path)).collect();
        let name = paths::name(&self.folder);
        let mut names = vec![format!("{name}/"), format!("{}/", paths::encode(name))];
        names.dedup();
        let may_refer = |at: usize, text: &str| {
            let path = self.builder_path(wanted[at]);
            if let Some(links) = self.builder.text_links(&path, text) {
                return !links.is_empty();
            }
            self.builder.is_source(&path)
                || self.host().is_some_and(|host| text.contains(host))
                || names.iter().any(|name| has_path_with(text, name))
        };
        let found = self.project.files.unwatched.read_all(&whole, &may_refer).into_iter();
        found.map(|(at, text)| SourceFile { path: wanted[at].clone(), text }).collect()
    }

    fn references(&self, file: &SourceFile) -> Result<Vec<Link>> {
        if self.is_listing(file) {
            return Ok(listing::entries(&file.text));
        } else if self.may_have_toctree(file) {
            return Ok(self.syntax(&file.path).survey(&file.text).links);
        } else if let Some(links) =
            self.builder.text_links(&self.builder_path(&file.path), &file.text)
        {
            return Ok(links);
        } else if !paths::is_markdown(&file.path) {
            let files = self.builder.site_files();
            return files
                .map_or(Ok(Vec::new()), |files| Ok(files.references(&self.document(file)?)));
        }
        let is_source = self.builder.is_source(&self.builder_path(&file.path));
        let is_mdx = paths::extension(&file.path) == "mdx";
        let syntax = if is_source || is_mdx {
            self.syntax(&file.path)
        } else {
            Syntax::MarkdownWith(Markdown::GITHUB)
        };
        Ok(syntax.survey(&file.text).links)
    }

    fn written(&self, file: &SourceFile, links: &[(&Link, String)]) -> Vec<String> {
        let known = self.builder.site_files().filter(|_| !links.is_empty());
        let known = known.and_then(|files| Some((files, self.document(file).ok()?)));
        let as_they_are = || links.iter().map(|(_, target)| target.clone()).collect();
        known.map_or_else(as_they_are, |(files, file)| files.written_together(&file, links))
    }

    fn rebased(&self, file: &SourceFile, text: String) -> String {
        let rebased = || {
            let files = self.builder.site_files().filter(|_| !paths::is_markdown(&file.path))?;
            files.rebased(&self.document(file).ok()?, &text)
        };
        rebased().unwrap_or(text)
    }

    fn part_markers(&self) -> &[&str] {
        match self.flavour() {
            Flavour::MkDocs | Flavour::Zensical => &[SNIPPET_MARKER],
            Flavour::MdBook => &[BOOK_MARKER],
            _ => &[],
        }
    }

    fn search(&self, paths: &[String], words: &[String], test: LineTest<'_>) -> Result<Found> {
        let whole: Vec<String> = paths.iter().map(|path| self.project_path(path)).collect();
        let own = |path: &str| paths::relative(&self.folder, path);
        let found = self
            .project
            .files
            .unwatched
            .search(&whole, words, &|path, line| test(&own(path), line))?;
        let lines = found.lines.into_iter().map(|line| FoundLine { path: own(&line.path), ..line });
        Ok(Found { lines: lines.collect(), ..found })
    }

    fn host(&self) -> Option<&str> {
        self.builder.site_url().map(|url| &*url.host).filter(|host| !host.is_empty())
    }

    fn addresses(&self, page: Node<'_>) -> Vec<String> {
        // The site's own address stands for the site, whichever page is shown there.
        let path = self.builder.served_path(page).filter(|path| !path.is_empty());
        let Some(path) = path else { return Vec::new() };
        let site = self.builder.site_url().map_or("", |url| &url.path);
        let versions = self.builder.version_aliases().iter().map(|alias| paths::join(site, alias));
        let folders: BTreeSet<String> = versions.chain([site.to_owned(), String::new()]).collect();
        folders.iter().map(|folder| paths::join(folder, &path)).collect()
    }

    fn needs_originals(&self) -> bool {
        self.builder.needs_originals()
    }

    fn is_fixed_folder(&self, folder: &str) -> bool {
        self.builder.is_fixed_folder(&self.builder_path(folder))
    }

    fn companions(&self, path: &str, new_path: &str) -> Vec<Companion> {
        let own = [path, new_path].map(|path| self.builder_path(path).into_owned());
        let mut translations = self
            .builder
            .languages()
            .map(|all| all.moves_with(&own[0], &own[1]))
            .unwrap_or_default();
        translations.retain(|(path, _)| self.project.exists(path));
        let pages = [(own[0].clone(), own[1].clone())].into_iter().chain(translations.clone());
        let files: Vec<_> =
            pages.flat_map(|(path, new_path)| self.builder.own_files(&path, &new_path)).collect();
        let as_companion = |is_translation| {
            move |(path, new_path)| Companion {
                path: self.wiki_path(path),
                new_path: self.wiki_path(new_path),
                is_translation,
            }
        };
        translations
            .into_iter()
            .map(as_companion(true))
            .chain(files.into_iter().map(as_companion(false)))
            .collect()
    }
}
