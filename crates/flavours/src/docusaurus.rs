//! Docusaurus: a link that ends in `.md` or `.mdx` names a file, and other links are addresses.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, IfMissing, LinkTarget, Node, TargetKind};

use crate::builder::{Builder, aim_of, file_key, served_at, source_path, url_key};
use crate::project::{Marker, Project, ProjectFiles};
use crate::settings::Settings;

const SITE_ALIAS: &str = "@site/";

pub(crate) fn marker(files: &dyn ProjectFiles, home: &str) -> Option<Marker> {
    let names =
        ["js", "ts", "mjs", "cjs", "mts", "cts"].map(|end| format!("docusaurus.config.{end}"));
    let marker = Marker::read(files, home, &names)?;
    let docs = Settings(&marker.config).block("docs").join("\n");
    let guesses = Settings(&docs).get("path").into_iter().chain(["docs", "../docs"]);
    let mut folders = guesses.map(|folder| paths::join(home, folder));
    let top = folders.find(|top| !paths::is_above_top(top) && files.exists(top))?;
    Some(Marker { top, ..marker })
}

pub(crate) struct Docusaurus {
    project: Project,
    /// Where the site serves the docs, if its configuration says.
    route: Option<String>,
}

/// How Docusaurus reads a link.
#[derive(PartialEq, Eq)]
enum Form {
    /// A page's source, an image, a download or an import.
    File,
    Url,
}

impl Docusaurus {
    pub fn new(project: Project) -> Self {
        let settings = Settings(&project.marker.config);
        let docs = settings.block("docs").join("\n");
        let route =
            Settings(&docs).get("routeBasePath").map(|route| route.trim_matches('/').to_owned());
        Self { project, route }
    }

    fn route(&self) -> &str {
        self.route.as_deref().unwrap_or("docs")
    }

    fn form(link: &Link, href: &Href<'_>) -> Form {
        let extension = paths::extension(&href.path);
        let is_file = href.path.is_empty()
            || extension.starts_with(char::is_alphabetic) && extension != "html";
        let is_read =
            link.style == LinkStyle::Markdown || href.is_absolute() && !extension.starts_with("md");
        if link.style == LinkStyle::Include || is_file && is_read { Form::File } else { Form::Url }
    }

    /// The files that a link may mean, best first.
    fn files(&self, from: Node<'_>, href: &Href<'_>) -> Vec<String> {
        let (path, in_site) = (&*href.path, |path: &str| self.project.below_home(path));
        let here = href.from(paths::folder(from.path));
        let is_page = self.extensions().contains(&paths::extension(path));
        let candidates = match path.strip_prefix(SITE_ALIAS) {
            Some(path) => vec![in_site(path)],
            None if href.is_absolute() && is_page => vec![here, in_site(path)],
            None if href.is_absolute() => vec![in_site(&format!("static{path}"))],
            None if is_page && !path.starts_with('.') => vec![here, href.from(""), in_site(path)],
            None => vec![here],
        };
        candidates.iter().filter_map(|path| self.project.shortest(path)).collect()
    }
}

/// `01-guide` is `guide` in an address. A date or a version keeps its numbers.
fn without_numbers(path: &str) -> String {
    let plain = |name| {
        let after_number = str::trim_start_matches(name, |c: char| c.is_ascii_digit());
        let rest = after_number.trim_start().trim_start_matches(['-', '_', '.']);
        let has_prefix =
            after_number.len() < name.len() && rest.len() < after_number.trim_start().len();
        let is_kept = rest.is_empty() || rest.starts_with(|c: char| c.is_ascii_digit());
        if has_prefix && !is_kept { rest.trim_start() } else { name }
    };
    path.split('/').map(plain).collect::<Vec<_>>().join("/")
}

/// What sidebars call a page.
fn doc_id(path: &str, metadata: &Metadata) -> String {
    let stem = without_numbers(paths::without_extension(path));
    metadata.text("id").map_or_else(|| stem.clone(), |id| paths::join(paths::folder(&stem), id))
}

impl Builder for Docusaurus {
    fn markdown(&self) -> Markdown {
        Markdown::MDX
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "mdx"]
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        let folder = without_numbers(paths::folder(path));
        let name = paths::name(paths::without_extension(path)).to_lowercase();
        let folder_name = paths::name(paths::folder(path)).to_lowercase();
        match metadata.text("slug") {
            Some(slug) if slug.starts_with('/') => slug[1..].to_owned(),
            Some(slug) => paths::join(&folder, slug),
            None if ["index", "readme", &folder_name].contains(&&*name) => format!("{folder}/"),
            None => doc_id(path, metadata),
        }
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        !path.split('/').any(|name| name.starts_with('_')) && metadata.text("draft") != Some("true")
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target).filter(|href| !href.path.starts_with(SITE_ALIAS))?;
        Some(paths::folder(if Self::form(link, &href) == Form::File {
            from.path
        } else {
            from.address
        }))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let parsed = aim_of(link, &href);
        if Self::form(link, &href) == Form::File {
            let mut files = self.files(from, &href);
            let keys = files.iter().map(|path| file_key(path)).collect();
            if link.style != LinkStyle::Include
                || parsed.kind == TargetKind::Page && link.target.contains(".md")
            {
                return Some(LinkTarget { keys, files, ..parsed });
            }
            // A bundler tries several extensions for an import, so a miss proves nothing.
            files.truncate(1);
            return Some(LinkTarget { keys, files, if_missing: IfMissing::Unknown, ..parsed });
        }
        let whole = href.from(&paths::join(self.route(), paths::folder(from.address)));
        let within = paths::inside(self.route(), &whole);
        let mut keys = Vec::from_iter(within.map(url_key));
        if self.route.is_none() && href.is_absolute() {
            keys.push(url_key(&whole));
        }
        // The site has more than its docs: a blog, pages of its own, and an index for a category.
        let if_missing = match within {
            None => IfMissing::Unknown,
            Some(path) if href.is_absolute() || path.contains("category/") => IfMissing::Doubtful,
            Some(_) => IfMissing::Broken,
        };
        let files = vec![self.project.below_home(&paths::join("static", &whole))];
        Some(LinkTarget { keys, files, if_missing, ..parsed })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let (href, file) = (Href::parse(&link.target)?, source_path(to));
        let in_site = paths::relative(&self.project.marker.home, &self.project.in_project(file)?);
        if href.path.starts_with(SITE_ALIAS) {
            return Some(vec![href.with_path(&format!("{SITE_ALIAS}{in_site}"))]);
        }
        let folder = paths::folder(from.path);
        if link.style == LinkStyle::Include {
            let way = paths::relative(folder, file);
            return Some(vec![if paths::is_above_top(&way) { way } else { format!("./{way}") }]);
        }
        let base = paths::join(self.route(), paths::folder(from.address));
        let in_static = paths::inside("static", &in_site).map(|path| href.leading_to(&base, path));
        let mut targets = Vec::from_iter(in_static);
        if Self::form(link, &href) == Form::File {
            targets.push(href.leading_to(folder, file));
        } else if href.is_absolute() && paths::inside(self.route(), &href.from("")).is_none() {
            targets.push(href.leading_to("", served_at(to)));
        } else {
            targets.push(href.leading_to(&base, &paths::join(self.route(), served_at(to))));
        }
        Some(targets)
    }

    fn unrepairable_files(&self) -> Vec<String> {
        let sidebars = ["sidebars.js", "sidebars.ts", "sidebars.json"]
            .map(|name| self.project.below_home(name));
        sidebars.into_iter().chain([self.project.config_file()]).collect()
    }

    fn mentions(&self, path: &str) -> Vec<String> {
        let metadata = Metadata::parse(&self.project.read(path).unwrap_or_default());
        vec![doc_id(path, &metadata)]
    }
}
