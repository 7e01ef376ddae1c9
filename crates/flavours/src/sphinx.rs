//! Sphinx: a reference names a document, a label or a file, in reStructuredText or in MyST.

mod config;
mod outside;
mod patterns;
mod spelling;

use std::collections::HashSet;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::sphinx::{fold_name, name_anchor};
use wikismith_markup::{Link, LinkRole, LinkStyle, Survey, Syntax};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{
    Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind, label_key,
};

use self::config::Config;
pub(crate) use self::config::markers;
use crate::builder::{
    Builder, SiteUrl, TitlePlace, aim_of, any_file, asked_path, by_name, file_key, url_key,
};
use crate::coverage::Coverage;
use crate::project::Project;
use crate::recent::Recent;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`conf.py`, which is parsed and never run",
    links: "`:doc:`, `:ref:` and labels, `` `Name`_ ``, `:download:`, `image` and `figure`; in MyST also Markdown links and `project:`. An `:any:` that names a page is repaired. Each heading is a label under autosectionlabel",
    includes: "`include`, `literalinclude`, `graphviz`, and the `:file:` of `raw` and `csv-table`",
    navigation: "`toctree`, with titles, `:glob:` and `:orphan:`",
    translations: "",
    redirects: "",
    unchecked: "A missing label where intersphinx is on, a missing page that an extension may write, and a missing name in a page that includes a file which is no page",
    unseen: "The roles of domains such as `:class:`, `:term:`, citations, undefined substitutions and footnotes, a label that two pages have, a `:ref:` that needs a title, the lines that an include picks, relative paths in an included file that is no page, and `.po` files. An included file beside the docs and a docstring are repaired, but nothing in them is reported",
};
const BUILT_IN: [&str; 4] = ["genindex", "modindex", "py-modindex", "search"];
const PICTURES: [&str; 5] = ["svg", "png", "gif", "jpg", "pdf"];

#[derive(Debug)]
pub(crate) struct Sphinx {
    project: Project,
    config: Config,
    labels_outside: Recent<HashSet<String>>,
}

fn doc_key(name: &str) -> String {
    format!("doc:{name}")
}

/// That of the page with this heading, under autosectionlabel.
fn heading_key(name: &str) -> String {
    format!("heading:{}", fold_name(name))
}

/// Where a path leads from `base`. One that starts with a `/` starts at the pages' top.
fn resolved(base: &str, path: &str) -> String {
    paths::join(if path.starts_with('/') { "" } else { base }, path)
}

/// A pattern's folder, and the rest with the first wildcard in its first part.
fn split_pattern(pattern: &str) -> (&str, &str) {
    let plain = pattern.split(patterns::WILDCARDS).next().unwrap_or_default();
    pattern.split_at(plain.rfind('/').map_or(0, |at| at + 1))
}

impl Sphinx {
    pub fn new(project: Project) -> Result<Self> {
        Ok(Self { config: Config::read(&project)?, project, labels_outside: Recent::default() })
    }

    fn is_page(&self, path: &str) -> bool {
        !paths::is_above_top(path) && self.extensions().contains(&paths::extension(path))
    }

    /// The folder at which a path starts. Text that is included is most likely read at the top.
    fn folder_of<'a>(&self, from: Node<'a>, link: &Link) -> &'a str {
        let is_file_in_settings = link.role == LinkRole::Setting && link.style == LinkStyle::Path;
        if self.is_page(from.path) || is_file_in_settings { paths::folder(from.path) } else { "" }
    }

    /// Whether it is a Markdown link that MyST would also look for among labels and Python's objects.
    fn may_name_object(&self, link: &Link) -> bool {
        let path = link.target.split('#').next().unwrap_or_default();
        let is_file = path.contains('/') || self.is_page(path) || paths::is_attachment(path);
        link.style == LinkStyle::Markdown && link.role != LinkRole::Embed && !is_file
    }

    fn parse_document(&self, base: &str, link: &Link) -> LinkTarget {
        let has_extension = link.role == LinkRole::Entry && self.is_page(paths::name(&link.target));
        let name = resolved(
            base,
            if has_extension { paths::without_extension(&link.target) } else { &link.target },
        );
        // Sphinx lets no `..` lead above the top.
        let name = name.trim_start_matches("../").to_owned();
        let files =
            vec![if name.ends_with(".ipynb") { name.clone() } else { format!("{name}.ipynb") }];
        LinkTarget { keys: vec![doc_key(&name)], files, ..LinkTarget::default() }
    }

    fn parse_label(&self, name: &str) -> LinkTarget {
        let heading = self.config.prefixes_headings.map(|has_prefix| {
            name.split_once(':').filter(|_| has_prefix).map_or(name, |(_, heading)| heading)
        });
        LinkTarget {
            keys: [label_key(&fold_name(name))]
                .into_iter()
                .chain(heading.map(|_| heading_key(name)))
                .collect(),
            keys_with_hash: 1,
            fragment: heading.map(name_anchor),
            ..LinkTarget::default()
        }
    }

    fn parse_file(&self, base: &str, link: &Link) -> Option<LinkTarget> {
        let path = Some(resolved(base, &link.target)).filter(|_| !link.target.contains(':'))?;
        // A picture may leave its kind to the builder.
        let files = match path.strip_suffix(".*") {
            Some(stem) => PICTURES.map(|kind| format!("{stem}.{kind}")).to_vec(),
            None => vec![path],
        };
        let files = files.iter().filter_map(|path| self.project.shortest(path)).collect();
        Some(any_file(files, LinkTarget { kind: TargetKind::File, ..LinkTarget::default() }))
    }

    /// MyST takes a Markdown link for a file, a document or a label.
    fn parse_markdown(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let (aim, path) =
            (aim_of(link, &href), self.project.shortest(&href.from(paths::folder(from.path)))?);
        if href.path.is_empty() {
            let Some(name) = &aim.fragment else { return Some(aim) };
            let keys = vec![label_key(&fold_name(name)), file_key(from.path)];
            let may_be_object = self.config.has_intersphinx || self.config.reads_code;
            let if_missing = if may_be_object {
                IfMissing::Unchecked(Doubt::Inventory)
            } else {
                IfMissing::Broken
            };
            return Some(LinkTarget {
                kind: TargetKind::Page,
                keys,
                keys_with_hash: 1,
                if_missing,
                ..aim
            });
        }
        let kind = if self.is_page(&path) { TargetKind::Page } else { aim.kind };
        let keys = vec![file_key(&path), doc_key(&path), label_key(&fold_name(&href.path))];
        Some(LinkTarget { kind, keys, files: vec![path], ..aim })
    }

    fn parse_address(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let path = href.from(paths::folder(from.path));
        let in_static = paths::inside("_static", &path).into_iter().flat_map(|rest| {
            self.config.static_folders.iter().map(|folder| paths::join(folder, rest))
        });
        // Where the site lies on its host, and whether its pages are folders, is up to the command line.
        let is_certain = !href.is_absolute()
            && !paths::is_above_top(&path)
            && path.ends_with(".html")
            && !path.starts_with('_');
        let if_missing =
            if is_certain { IfMissing::Broken } else { IfMissing::Unchecked(Doubt::Elsewhere) };
        Some(LinkTarget {
            keys: vec![url_key(&path)],
            files: in_static.collect(),
            if_missing,
            ..aim_of(link, &href)
        })
    }
}

impl Builder for Sphinx {
    fn markdown(&self) -> Markdown {
        let (ids, slug_levels) = (HeadingIds::Docutils, self.config.slug_levels);
        Markdown {
            ids,
            slug_levels,
            term_ids: true,
            extension: Extension::Myst,
            ..Markdown::GITHUB
        }
    }

    fn extensions(&self) -> &'static [&'static str] {
        self.config.extensions
    }

    fn syntax(&self, path: &str) -> Syntax {
        if paths::is_markdown(path) { Syntax::MarkdownWith(self.markdown()) } else { Syntax::Rst }
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::Heading
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        format!("{}.html", paths::without_extension(path))
    }

    fn served_path(&self, page: Node<'_>) -> Option<String> {
        Some(paths::without_extension(page.path).to_owned())
    }

    fn is_published(&self, path: &str, _metadata: &Metadata) -> bool {
        self.is_page(path)
            && (self.config.has_myst || !paths::is_markdown(path))
            && !self.config.excludes(path)
    }

    fn keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        let keys = [url_key(page.address), doc_key(paths::without_extension(page.path))];
        keys.into_iter().filter(|_| self.is_published(page.path, metadata)).collect()
    }

    fn keys_of_text(&self, page: Node<'_>, survey: &Survey) -> Vec<String> {
        let of_headings = self.config.prefixes_headings.into_iter().flat_map(|has_prefix| {
            let prefix = if has_prefix {
                format!("{}:", paths::without_extension(page.path))
            } else {
                String::new()
            };
            survey.headings.lines().map(move |heading| heading_key(&format!("{prefix}{heading}")))
        });
        survey.labels.iter().map(|name| label_key(name)).chain(of_headings).collect()
    }

    fn root_page(&self) -> Option<&str> {
        Some(&self.config.root)
    }

    fn entry_in_page(&self, lister: &str, path: &str, metadata: &Metadata) -> Option<String> {
        let is_exempt = [lister, &self.config.root].contains(&path) || metadata.has("orphan");
        let way = paths::relative(paths::folder(lister), paths::without_extension(path));
        (!is_exempt).then(|| {
            if paths::is_above_top(&way) {
                format!("/{}", paths::without_extension(path))
            } else {
                way
            }
        })
    }

    fn matches(&self, from: Node<'_>, pattern: &Link, path: &str) -> bool {
        let pattern = resolved(paths::folder(from.path), &pattern.target);
        path != from.path
            && self.is_page(path)
            && patterns::matches(&pattern, paths::without_extension(path))
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let is_name = matches!(link.style, LinkStyle::Label | LinkStyle::Name | LinkStyle::Glob)
            || BUILT_IN.contains(&&*link.target);
        (!is_name && !self.may_name_object(link)).then(|| self.folder_of(from, link))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let base = self.folder_of(from, link);
        let parsed = match link.style {
            LinkStyle::Name => {
                let known = self
                    .config
                    .shared_names
                    .as_ref()
                    .map(|names| names.contains(&name_anchor(&fold_name(&link.target))));
                let if_missing =
                    known.map_or(IfMissing::Unchecked(Doubt::GeneratedText), |is_shared| {
                        if is_shared { IfMissing::Served } else { IfMissing::Broken }
                    });
                LinkTarget { if_missing, ..by_name(link) }
            }
            LinkStyle::Doc => self.parse_document(base, link),
            LinkStyle::Label => self.parse_label(&link.target),
            LinkStyle::Glob => {
                let files = vec![resolved(base, split_pattern(&link.target).0)];
                LinkTarget { kind: TargetKind::File, files, ..LinkTarget::default() }
            }
            LinkStyle::Path | LinkStyle::Include(_) => self.parse_file(base, link)?,
            LinkStyle::Markdown => self.parse_markdown(from, link)?,
            LinkStyle::Html => self.parse_address(from, link)?,
            LinkStyle::Wiki | LinkStyle::Ref | LinkStyle::Liquid => return None,
        };
        // Whether a file that is no page ever gets into one, and where, shows only in a build.
        Some(
            if self.is_page(from.path) && link.role != LinkRole::Unused
                || link.style == LinkStyle::Name
            {
                parsed
            } else {
                LinkTarget { if_missing: IfMissing::NoReference, ..parsed }
            },
        )
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let (config, path) = (&self.config, asked_path(parsed));
        let name = fold_name(link.target.trim_start_matches('/').trim_end_matches(".html"));
        let is_object = self.may_name_object(link);
        let is_label = link.style == LinkStyle::Label || is_object;
        let folder = if link.style == LinkStyle::Glob { path } else { paths::folder(path) };
        if BUILT_IN.contains(&paths::name(&name)) && !link.style.is_include() {
            IfMissing::Served
        } else if config.has_intersphinx
            && (is_label && !config.has_own_labels_only
                || link.style == LinkStyle::Doc && name.contains(':'))
            || is_object && config.reads_code
        {
            IfMissing::Unchecked(Doubt::Inventory)
        } else if config.makes_pages && (is_label || !self.project.exists(folder)) {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if is_label && self.labels_outside.get(|| self.labels_outside()).contains(&name) {
            IfMissing::Unchecked(Doubt::InsideFile)
        } else if link.style == LinkStyle::Html && !self.project.exists(folder) {
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        self.spellings(from, link, to)
    }

    fn text_types(&self) -> &'static [&'static str] {
        if self.config.reads_code { &["rst", "inc", "rst_", "py"] } else { &["rst", "inc", "rst_"] }
    }

    fn text_links(&self, path: &str, text: &str) -> Option<Vec<Link>> {
        self.links_outside(path, text)
    }

    fn is_source(&self, path: &str) -> bool {
        self.text_types().contains(&paths::extension(path))
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.config)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }
}
