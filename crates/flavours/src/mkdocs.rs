//! MkDocs: a Markdown link names a source file, and any other link is an address on the site.

use std::ops::Range;

use globset::{Glob, GlobSet};
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::{Link, LinkStyle, Splice, splice};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, FileEdit, IfMissing, LinkTarget, Node};

use crate::builder::{Builder, Move, aim_of, file_key, served_at, source_path, url_key};
use crate::project::{Marker, Project, ProjectFiles};
use crate::settings::{Settings, site_path};

/// Plugins that add pages, or that find a link's target by rules of their own.
const GENERATORS: [&str; 9] = [
    "gen-files",
    "monorepo",
    "multirepo",
    "i18n",
    "autolinks",
    "ezlinks",
    "roamlinks",
    "api-autonav",
    "mkdocs-jupyter",
];

pub(crate) fn marker(files: &dyn ProjectFiles, home: &str) -> Option<Marker> {
    let marker = Marker::read(files, home, &["mkdocs.yml", "mkdocs.yaml"])?;
    Some(marker.with_pages_in("docs_dir", "docs"))
}

pub(crate) struct MkDocs {
    project: Project,
    markdown: Markdown,
    has_directory_urls: bool,
    /// Whether `/a.md` names a source file.
    has_absolute_file_links: bool,
    has_generators: bool,
    has_blog: bool,
    site_path: String,
    excluded: GlobSet,
}

impl MkDocs {
    pub fn new(project: Project) -> Self {
        let settings = Settings(&project.marker.config);
        let extensions = settings.block("markdown_extensions");
        let uses = |extension: &str| extensions.iter().any(|line| line.contains(extension));
        let toc = settings.block("toc").join("\n");
        let ids = if toc.contains("slugify_unicode") {
            HeadingIds::PythonUnicode
        } else if toc.contains("pymdownx.slugs") {
            HeadingIds::PyMdown { lower_case: toc.contains("lower") || toc.contains("uslugify") }
        } else {
            HeadingIds::PythonAscii
        };
        let markdown = Markdown {
            ids,
            separator: '-',
            // Another file that this one inherits from may turn the extension on.
            explicit_ids: uses("attr_list") || uses("extra") || settings.has("INHERIT"),
            smart_dashes: uses("smarty"),
            emoji: uses("pymdownx.emoji"),
            wiki_links: false,
            extension: Extension::PythonMarkdown,
        };
        Self {
            markdown,
            has_directory_urls: !settings.is("use_directory_urls", "false"),
            has_absolute_file_links: settings.mentions("relative_to_docs"),
            has_generators: GENERATORS.iter().any(|name| settings.has(name)),
            has_blog: settings.has("blog"),
            site_path: site_path(settings.get("site_url").unwrap_or_default()),
            excluded: excluded(
                &[settings.list("exclude_docs"), settings.list("draft_docs")].concat(),
            ),
            project,
        }
    }

    fn names_a_file(&self, link: &Link, href: &Href<'_>) -> bool {
        let extension = paths::extension(href.path.trim_end_matches('/'));
        link.style == LinkStyle::Markdown
            && (self.has_absolute_file_links || !href.is_absolute())
            && extension != "html"
            && (href.path.is_empty() || extension.starts_with(char::is_alphabetic))
    }
}

/// Patterns as in `.gitignore`. One that takes another back is beyond this, so then none counts.
fn excluded(patterns: &[&str]) -> GlobSet {
    if patterns.iter().any(|pattern| pattern.starts_with('!')) {
        return GlobSet::empty();
    }
    let globs = patterns.iter().flat_map(|pattern| {
        let anywhere = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
        let path = format!("{anywhere}{}", pattern.trim_matches('/'));
        [format!("{path}/**"), path]
    });
    GlobSet::new(globs.filter_map(|glob| Glob::new(&glob).ok())).unwrap_or_default()
}

impl Builder for MkDocs {
    fn markdown(&self) -> Markdown {
        self.markdown
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown", "mdown", "mkdn", "mkd"]
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        let stem = paths::without_extension(path);
        match paths::name(stem) {
            "index" | "README" => paths::join(paths::folder(path), "index.html"),
            _ if self.has_directory_urls => format!("{stem}/"),
            _ => format!("{stem}.html"),
        }
    }

    fn is_published(&self, path: &str, _metadata: &Metadata) -> bool {
        let is_hidden_by_index = paths::name(path) == "README.md"
            && self.project.exists(&paths::join(paths::folder(path), "index.md"));
        !is_hidden_by_index && !path.starts_with("templates/") && !self.excluded.is_match(path)
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let is_file = self.names_a_file(link, &Href::parse(&link.target)?);
        Some(paths::folder(if is_file { from.path } else { from.address }))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let mut path = href.from(self.base(from, link)?);
        let is_file = self.names_a_file(link, &href);
        if href.is_absolute() && !is_file {
            path = paths::inside(&self.site_path, &path).unwrap_or(&path).to_owned();
        }
        let is_source = self.extensions().contains(&paths::extension(&path));
        // The blog plugin serves a post at an address of its own making.
        let is_unsure_url = href.is_absolute() || self.has_blog && from.path.contains("posts/");
        let if_missing = match () {
            () if !is_file && paths::is_above_top(&path) => IfMissing::Unknown,
            () if self.has_generators || !is_file && !is_source && is_unsure_url => {
                IfMissing::Doubtful
            }
            () => IfMissing::Broken,
        };
        // Only a folder's index page is served, and no source is, nor anything outside the folder.
        let is_served = !is_source && !paths::is_above_top(&path);
        let file = if paths::extension(&path).is_empty() {
            paths::join(&path, "index.html")
        } else {
            path.clone()
        };
        let mut files = Vec::from_iter(is_served.then_some(file));
        if link.style == LinkStyle::Markdown && paths::extension(&path) == "html" {
            files.push(href.from(paths::folder(from.path)));
        }
        let key = if is_file { file_key(&path) } else { url_key(&path) };
        Some(LinkTarget { keys: vec![key], files, if_missing, ..aim_of(link, &href) })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let href = Href::parse(&link.target)?;
        let (folder, base) = (paths::folder(from.path), self.base(from, link)?);
        if self.names_a_file(link, &href) {
            return Some(vec![href.leading_to(folder, source_path(to))]);
        }
        let has_prefix =
            href.is_absolute() && paths::inside(&self.site_path, &href.from("")).is_some();
        let address = paths::join(if has_prefix { &self.site_path } else { "" }, served_at(to));
        Some(vec![href.leading_to(base, &address), href.leading_to(folder, source_path(to))])
    }

    /// `nav`, `not_in_nav`, `redirect_maps` and `extra_css` all end a line with a source's path.
    fn navigation(&self, moves: &[Move]) -> Vec<FileEdit> {
        let path = self.project.config_file();
        let Some(old) = self.project.read(&path) else { return Vec::new() };
        let mut splices = Vec::new();
        let mut start = 0;
        for line in old.split_inclusive('\n') {
            let span = path_in(line);
            let moved = moves.iter().find_map(|(from, to)| {
                Some(paths::join(to, paths::inside(from, &line[span.clone()])?))
            });
            if let Some(new) = moved.filter(|new| !paths::extension(new).is_empty()) {
                let text = as_yaml(&new, line[..span.start].chars().next_back());
                splices.push(Splice { span: start + span.start..start + span.end, text });
            }
            start += line.len();
        }
        vec![FileEdit { path, new: splice(&old, &splices), old }]
    }

    fn unrepairable_files(&self) -> Vec<String> {
        vec![self.project.config_file(), ".pages".to_owned(), ".nav.yml".to_owned()]
    }

    fn mentions(&self, path: &str) -> Vec<String> {
        vec![path.to_owned()]
    }
}

/// The place of the value that ends a line of YAML, without quotes, fragment or leading `./`.
fn path_in(line: &str) -> Range<usize> {
    let content = line.split(" #").next().unwrap_or_default().trim_end();
    let after_key = content.rfind(": ").map_or(0, |at| at + 2);
    let value = content[after_key..].trim_start_matches([' ', '-']).trim_start_matches(['"', '\'']);
    let value = value.strip_prefix("./").or(value.strip_prefix('/')).unwrap_or(value);
    let start = content.len() - value.len();
    start..start + value.trim_end_matches(['"', '\'']).split('#').next().unwrap_or_default().len()
}

/// A path as it has to be written after the character `before`.
fn as_yaml(path: &str, before: Option<char>) -> String {
    let is_plain =
        path.starts_with(|c: char| c.is_alphanumeric() || c == '_') && !path.contains([':', '#']);
    match before {
        Some('\'') => path.replace('\'', "''"),
        Some('"') => path.replace('"', "\\\""),
        Some(' ') if !is_plain => format!("'{}'", path.replace('\'', "''")),
        _ => path.to_owned(),
    }
}
