//! mdBook: `SUMMARY.md` lists the pages, and a link is an address in which `.md` means `.html`.

mod redirects;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::{Link, LinkRole};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result};

use self::redirects::Redirects;
use crate::builder::{
    Builder, SiteUrl, TitlePlace, aim_of, any_file, asked_path, shortest_url, source_path,
    to_a_file, url_key,
};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::listing;
use crate::project::{Marker, Project};
use crate::settings::{Layers, Node as Setting};
use crate::site_files::SiteFiles;
use crate::watched::Files;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`book.toml`",
    links: "An address, in which `.md` means `.html`. Only listed pages are built",
    includes: "`{{#include}}`, `{{#rustdoc_include}}`, `{{#playground}}`",
    navigation: "`SUMMARY.md`",
    translations: "",
    redirects: "`output.html.redirect`",
    unchecked: "A missing target outside the book",
    unseen: "What a preprocessor adds",
};

const SUMMARY: &str = "SUMMARY.md";
/// What every book has without a source. Its `index.html` is a copy of the first chapter.
const GENERATED: [&str; 4] = ["", "print.html", "toc.html", "404.html"];

fn settings(files: &Files, home: &str) -> Result<Layers> {
    Ok(Layers(Vec::from_iter(files.first_settings(home, &["book.toml"])?.map(|one| one.root))))
}

pub(crate) fn markers(files: &Files, home: &str) -> Result<Vec<Marker>> {
    let settings = settings(files, home)?;
    let pages = settings.text(&["book", "src"]).unwrap_or("src");
    Ok(Vec::from_iter((!settings.0.is_empty()).then(|| Marker::new(home, pages))))
}

#[derive(Debug)]
pub(crate) struct MdBook {
    project: Project,
    has_smart_punctuation: bool,
    url: SiteUrl,
    /// The addresses that `output.html.redirect` serves.
    redirected: Vec<String>,
    redirects: Redirects,
}

impl MdBook {
    pub fn new(project: Project) -> Result<Self> {
        let settings = settings(&project.files, &project.marker.home)?;
        let file = project.files.first_settings(&project.marker.home, &["book.toml"])?;
        let file = file
            .map_or_else(|| project.below_home("book.toml"), |one| project.below_root(&one.path));
        let html = |key| settings.at(&["output", "html", key]);
        let mut url = SiteUrl::parse(html("site-url").and_then(Setting::text).unwrap_or_default());
        if let Some(host) = html("cname").and_then(Setting::text) {
            url.host = host.to_lowercase();
        }
        let redirected = html("redirect").into_iter().flat_map(Setting::keys);
        Ok(Self {
            has_smart_punctuation: html("smart-punctuation").and_then(Setting::switch)
                != Some(false),
            redirected: redirected
                .filter(|old| !old.contains('#'))
                .map(|old| shortest_url(old).to_owned())
                .collect(),
            redirects: Redirects { file },
            url,
            project,
        })
    }
}

impl Builder for MdBook {
    fn markdown(&self) -> Markdown {
        Markdown {
            ids: HeadingIds::MdBook,
            explicit_ids: true,
            term_ids: true,
            smart_dashes: self.has_smart_punctuation,
            extension: Extension::MdBook,
            ..Markdown::GITHUB
        }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        let stem = paths::without_extension(path);
        let is_readme = paths::name(stem).eq_ignore_ascii_case("readme");
        if is_readme {
            paths::join(paths::folder(path), "index.html")
        } else {
            format!("{stem}.html")
        }
    }

    fn listing(&self) -> Option<&'static str> {
        Some(SUMMARY)
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        (!link.style.is_include()).then(|| paths::folder(from.path))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let folder = paths::folder(from.path);
        if let Some(include) = Include::of(link) {
            return Some(
                include.aim(vec![self.project.shortest(&paths::join(folder, include.path))?]),
            );
        }
        // An entry without a path is a chapter that is yet to be written.
        let href = Href::parse(&link.target)
            .filter(|href| from.path != SUMMARY || !href.path.is_empty())?;
        let (parsed, path) = (aim_of(link, &href), href.from(folder));
        if from.path == SUMMARY {
            let file = self.project.shortest(&listing::path_in(&link.target))?;
            return Some(any_file(vec![file], LinkTarget { fragment: None, ..parsed }));
        }
        let within = paths::inside(&self.url.path, &path)
            .filter(|_| href.is_absolute() && !self.url.path.is_empty());
        let is_in_settings = matches!(link.role, LinkRole::Setting | LinkRole::Redirected);
        // Links that leave the book usually aim at its siblings on the same server.
        let is_elsewhere =
            paths::is_above_top(&path) || href.is_absolute() && within.is_none() && !is_in_settings;
        let if_missing =
            if is_elsewhere { IfMissing::Unchecked(Doubt::Elsewhere) } else { IfMissing::Broken };
        let path = within.unwrap_or(&path).to_owned();
        let address =
            path.strip_suffix(".md").map_or_else(|| path.clone(), |stem| format!("{stem}.html"));
        let mut keys = vec![url_key(&address)];
        let has_extension = !paths::extension(&path).is_empty();
        if !has_extension && !href.path.ends_with('/') {
            // Most servers of static files add this by themselves.
            keys.push(url_key(&format!("{address}.html")));
        }
        let file = if has_extension { address } else { paths::join(&address, "index.html") };
        Some(LinkTarget { keys, files: vec![file], if_missing, ..parsed })
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let address = asked_path(parsed);
        let is_served =
            GENERATED.contains(&address) || self.redirected.iter().any(|old| old == address);
        if is_served && !link.style.is_include() { IfMissing::Served } else { IfMissing::Broken }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let folder = paths::folder(from.path);
        if let Some(include) = Include::of(link) {
            let [folder, file] =
                [folder, source_path(to)].map(|path| self.project.in_project(path));
            return Some(vec![include.with_path(&paths::relative(&folder?, &file?))]);
        }
        let href = Href::parse(&link.target)?;
        let has_prefix =
            href.is_absolute() && paths::inside(&self.url.path, &href.from("")).is_some();
        let served = |path: &str| paths::join(if has_prefix { &self.url.path } else { "" }, path);
        let page = match to {
            _ if from.path == SUMMARY => {
                let dot = if link.target.starts_with("./") { "./" } else { "" };
                return Some(vec![format!("{dot}{}", listing::target_for(source_path(to))?)]);
            }
            Destination::Page(page) => page,
            Destination::File(_) => {
                return Some(vec![href.leading_to(folder, &served(source_path(to)))]);
            }
        };
        let (stem, short) = (paths::without_extension(page.address), shortest_url(page.address));
        let target = match paths::extension(&href.path) {
            "html" => href.leading_to(folder, &served(page.address)),
            "" if !href.path.is_empty() && short != page.address => {
                href.leading_to(folder, &served(short))
            }
            // Only a Markdown link has its `.md` turned into `.html`.
            _ if link.role == LinkRole::Setting => {
                to_a_file(&href).leading_to(folder, &served(page.address))
            }
            _ => to_a_file(&href).leading_to(folder, &served(&format!("{stem}.md"))),
        };
        Some(vec![target])
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::Heading
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.redirects)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.url)
    }
}
