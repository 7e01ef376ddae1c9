//! mdBook: `SUMMARY.md` lists the pages, and a link is an address in which `.md` means `.html`.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::{Link, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, IfMissing, LinkTarget, Node};

use crate::builder::{
    Builder, TitlePlace, aim_of, file_key, shortest_url, source_path, to_a_file, url_key,
};
use crate::project::{Marker, Project, ProjectFiles};
use crate::settings::Settings;

const SUMMARY: &str = "SUMMARY.md";
/// What every book has without a source. Its `index.html` is a copy of the first chapter.
const GENERATED: [&str; 3] = ["", "print.html", "toc.html"];

pub(crate) fn marker(files: &dyn ProjectFiles, home: &str) -> Option<Marker> {
    Some(Marker::read(files, home, &["book.toml"])?.with_pages_in("src", "src"))
}

pub(crate) struct MdBook {
    project: Project,
    has_smart_punctuation: bool,
    /// The addresses that `output.html.redirect` serves.
    redirects: Vec<String>,
}

impl MdBook {
    pub fn new(project: Project) -> Self {
        let config = &project.marker.config;
        let table =
            config.lines().skip_while(|line| line.trim() != "[output.html.redirect]").skip(1);
        let keys = table
            .take_while(|line| !line.starts_with('['))
            .filter_map(|line| line.split('"').nth(1));
        let redirects = keys.map(|address| shortest_url(address).to_owned()).collect();
        let has_smart_punctuation = !Settings(config).is("smart-punctuation", "false");
        Self { project, has_smart_punctuation, redirects }
    }
}

fn names_a_source(from: Node<'_>, link: &Link) -> bool {
    from.path == SUMMARY || link.style == LinkStyle::Include
}

impl Builder for MdBook {
    fn markdown(&self) -> Markdown {
        Markdown {
            ids: HeadingIds::MdBook,
            explicit_ids: true,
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

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let (parsed, path) = (aim_of(link, &href), href.from(paths::folder(from.path)));
        if names_a_source(from, link) {
            let path = self.project.shortest(&path)?;
            return Some(LinkTarget { keys: vec![file_key(&path)], files: vec![path], ..parsed });
        }
        let address =
            path.strip_suffix(".md").map_or_else(|| path.clone(), |stem| format!("{stem}.html"));
        let mut keys = vec![url_key(&address)];
        let has_extension = !paths::extension(&path).is_empty();
        if !has_extension && !href.path.ends_with('/') {
            // Most servers of static files add this by themselves.
            keys.push(url_key(&format!("{address}.html")));
        }
        let short = shortest_url(&address);
        let has_no_source =
            GENERATED.contains(&short) || self.redirects.iter().any(|old| old == short);
        // Links that leave the book usually aim at its siblings on the same server.
        let is_unknown = has_no_source || href.is_absolute() || paths::is_above_top(&path);
        let if_missing = if is_unknown { IfMissing::Unknown } else { IfMissing::Broken };
        let file = if has_extension { address } else { paths::join(&address, "index.html") };
        Some(LinkTarget { keys, files: vec![file], if_missing, ..parsed })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let (href, folder) = (Href::parse(&link.target)?, paths::folder(from.path));
        if link.style == LinkStyle::Include {
            return Some(vec![paths::relative(folder, source_path(to))]);
        }
        let page = match to {
            Destination::Page(page) if !names_a_source(from, link) => page,
            _ => return Some(vec![href.leading_to(folder, source_path(to))]),
        };
        let (stem, short) = (paths::without_extension(page.address), shortest_url(page.address));
        let target = match paths::extension(&href.path) {
            "html" => href.leading_to(folder, page.address),
            "" if !href.path.is_empty() && short != page.address => href.leading_to(folder, short),
            _ => to_a_file(&href).leading_to(folder, &format!("{stem}.md")),
        };
        Some(vec![target])
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::Heading
    }

    fn unrepairable_files(&self) -> Vec<String> {
        vec![self.project.config_file()]
    }

    fn mentions(&self, path: &str) -> Vec<String> {
        vec![self.address(path, &Metadata::default())]
    }
}
