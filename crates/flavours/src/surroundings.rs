//! The project around a site's pages, in the terms of the wiki crate.

use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, Syntax};
use wikismith_wiki::{
    Companion, Found, FoundLine, Layout, LineTest, Node, PageId, Result, SourceFile, Surroundings,
    paths,
};

use crate::listing;
use crate::project::VENDORED;
use crate::settings::Document;
use crate::site::Site;

/// The only hidden files and folders that are searched.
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

impl Site {
    pub(crate) fn is_listing(&self, file: &SourceFile) -> bool {
        self.builder.listing() == Some(&self.builder_path(&file.path))
    }

    pub(crate) fn document(&self, file: &SourceFile) -> Result<Document> {
        Document::parse(&self.project_path(&file.path), file.text.clone())
    }

    fn is_markdown(&self, path: &str) -> bool {
        ["md", "mdx", "markdown"].contains(&&*paths::extension(path).to_lowercase())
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

    fn outside_files(&self) -> Vec<String> {
        let own = self.folder.clone();
        let is_wanted = move |path: &str| {
            let name = paths::name(path);
            path != own
                && !VENDORED.contains(&name)
                && (!name.starts_with('.') || WORKFLOWS.contains(&path))
        };
        let all = if self.folder.is_empty() {
            Vec::new()
        } else {
            self.project.files.unwatched.walk(Box::new(is_wanted))
        };
        let is_in_copy = |path: &String| {
            paths::with_folders(paths::folder(path)).any(|folder| self.builder.is_copy(folder))
        };
        all.iter()
            .filter(|path| !is_in_copy(path))
            .map(|path| paths::relative(&self.folder, path))
            .collect()
    }

    fn markdown_among(&self, paths: &[String]) -> Vec<SourceFile> {
        // Any way into the wiki has its folder's name, or the site's host.
        let name = paths::name(&self.folder);
        let words =
            [Some(name.to_owned()), Some(paths::encode(name)), self.host().map(str::to_owned)];
        let may_refer = |file: &SourceFile| {
            self.builder.is_source(&self.builder_path(&file.path))
                || words.iter().flatten().any(|word| file.text.contains(word))
        };
        let is_visible = |path: &&String| !path.trim_start_matches("../").starts_with('.');
        let markdown = paths.iter().filter(|path| self.is_markdown(path)).filter(is_visible);
        let whole: Vec<String> = markdown.clone().map(|path| self.project_path(path)).collect();
        self.project.files.unwatched.prefetch(&whole);
        markdown.filter_map(|path| self.source_file(path.clone())).filter(may_refer).collect()
    }

    fn references(&self, file: &SourceFile) -> Result<Vec<Link>> {
        if self.is_listing(file) {
            return Ok(listing::entries(&file.text));
        } else if !self.is_markdown(&file.path) {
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

    fn written(&self, file: &SourceFile, link: &Link, target: &str) -> String {
        let known = self.builder.site_files().zip(self.document(file).ok());
        known.map_or_else(|| target.to_owned(), |(files, file)| files.written(&file, link, target))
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
        let Some(path) = self.builder.served_path(page) else { return Vec::new() };
        let on_host = self.builder.site_url().map(|url| paths::join(&url.path, &path));
        on_host.filter(|whole| *whole != path).into_iter().chain([path]).collect()
    }

    fn needs_originals(&self) -> bool {
        self.builder.needs_originals()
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
