//! MkDocs and Zensical: a Markdown link names a source file, and any other link is an address on the site.

mod config;
mod navigation;
mod plain_patterns;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Directive, Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind};

use self::config::Config;
pub(crate) use self::config::{FILES, ZENSICAL_FILES, markers};
use crate::builder::{
    Builder, SiteUrl, aim_of, any_file, asked_path, file_key, href_of, leading_to, served_at,
    shortest_url, source_path, url_key,
};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::languages::Languages;
use crate::project::Project;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`mkdocs.yml`",
    links: "A source file. HTML and paths without an extension are addresses",
    includes: "`--8<--`, `{* … *}`, `{! … !}`, `{% include-markdown %}`",
    navigation: "`nav`, `not_in_nav`, `.pages`, `.nav.yml`, literate-nav's top file",
    translations: "The plugin `i18n`",
    redirects: "`redirect_maps`, with mkdocs-redirects",
    unchecked: "A missing page, anchor or file that a plugin or the theme may supply, or that lies in one of mike's versions",
    unseen: "mkdocstrings' references, and literate-nav's files in folders",
};
pub(crate) const ZENSICAL_COVERAGE: Coverage = Coverage {
    marker: "`zensical.toml`",
    links: "A source file, in HTML too. A path without an extension is an address",
    translations: "",
    redirects: "`redirect_maps`",
    ..COVERAGE
};

/// How the ids start that extensions give to tabs, lines of code and footnotes.
const NUMBERED_IDS: [&str; 5] = ["__tabbed_", "__codelineno-", "__span-", "fn:", "fnref:"];

#[derive(Debug)]
pub(crate) struct MkDocs {
    project: Project,
    config: Config,
}

impl MkDocs {
    /// Its settings are in the first of these files.
    pub fn new(project: Project, names: &[&str]) -> Result<Self> {
        Ok(Self { config: Config::read(&project, names)?, project })
    }

    fn names_a_file(&self, link: &Link, href: &Href<'_>) -> bool {
        let extension = paths::extension(href.path.trim_end_matches('/'));
        (link.style == LinkStyle::Markdown
            || self.config.is_zensical && link.style == LinkStyle::Html)
            && (self.config.has_absolute_file_links || !href.is_absolute())
            && extension != "html"
            && (href.path.is_empty() || extension.starts_with(char::is_alphabetic))
    }

    /// The folders at which the path of an include may start. `None` if it is only text here.
    fn include_bases(
        &self,
        from: Node<'_>,
        link: &Link,
        include: &Include<'_>,
    ) -> Option<Vec<String>> {
        let own = paths::folder(from.path).to_owned();
        let configured = self.config.includes.iter().find(|(own, _)| *own == include.directive);
        Some(match (include.directive, configured) {
            (Directive::Template, Some(_)) if include.path.starts_with('.') => vec![own],
            (_, Some((_, bases))) => {
                bases.iter().map(|base| base.as_ref().unwrap_or(&own).clone()).collect()
            }
            // Without its extension it is most likely an example, if it stands in code.
            (Directive::Snippet | Directive::Variants, None) if link.role == LinkRole::Embed => {
                vec![self.project.below_home("")]
            }
            _ => return None,
        })
    }

    /// The sources that `path` may mean to a page in the language of `from`, best first.
    fn translated(&self, from: &str, path: String) -> Vec<String> {
        let languages = &self.config.languages;
        if languages.all().len() == 1 {
            return vec![path];
        }
        let own = languages.locate(from).map_or(languages.default_one(), |from| from.language);
        let neutral = match languages.locate(&path) {
            Some(to)
                if languages.split_suffix(&path).1.is_none()
                    && to.language.folder == own.folder =>
            {
                to.path
            }
            Some(_) => return vec![path],
            None => path.clone(),
        };
        let each =
            [own, languages.default_one()].map(|language| languages.files_of(language, &neutral));
        each.into_iter().flatten().chain([path]).collect()
    }

    /// Ways to name the source at `path`, of which the first fit any language.
    fn untranslated(&self, from: &str, path: &str) -> Vec<String> {
        let languages = &self.config.languages;
        let own = languages.locate(from).map_or("", |from| &from.language.folder);
        let neutral = languages.locate(path).map(|to| paths::join(own, &to.path));
        neutral.into_iter().chain([path.to_owned()]).collect()
    }

    /// A value of the settings starts at the pages' top, or at its file if that lies among them.
    fn base_in_settings<'a>(&self, from: Node<'a>) -> &'a str {
        if self.config.navigation.is_for_own_folder(from.path) {
            paths::folder(from.path)
        } else {
            ""
        }
    }

    fn parse_setting(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = href_of(link)?;
        let (aim, path) = (aim_of(link, &href), href.from(self.base_in_settings(from)));
        let is_source = self.extensions().contains(&paths::extension(&path));
        let if_missing = match (link.style, link.role) {
            (LinkStyle::Ref, _) => IfMissing::NoReference,
            (_, LinkRole::Setting) if paths::extension(&path) == "yml" => IfMissing::Broken,
            (_, LinkRole::Setting) if !is_source => IfMissing::NoReference,
            _ if href.is_absolute() && !is_source => IfMissing::Unchecked(Doubt::Elsewhere),
            _ => IfMissing::Broken,
        };
        let mut parsed =
            any_file(self.translated(from.path, path), LinkTarget { if_missing, ..aim });
        // Without a plugin, an entry is a file's path and nothing else.
        let has_plugin =
            self.config.navigation.has_folder_files || self.navigation_page().is_some();
        if link.style == LinkStyle::Path && link.role == LinkRole::Entry && !href.is_absolute() {
            let is_folder = link.target.ends_with('/') && !has_plugin;
            if is_folder || is_source && parsed.fragment.is_some() {
                parsed = any_file(Vec::new(), parsed);
            }
        }
        Some(parsed)
    }
}

impl Builder for MkDocs {
    fn markdown(&self) -> Markdown {
        self.config.markdown
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown", "mdown", "mkdn", "mkd"]
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        let languages = &self.config.languages;
        let path = match languages.locate(path) {
            Some(page) if languages.is_default(page.language) => page.path,
            Some(page) => paths::join(&page.language.code, &page.path),
            None => path.to_owned(),
        };
        let stem = paths::without_extension(&path);
        match paths::name(stem) {
            "index" | "README" => paths::join(paths::folder(&path), "index.html"),
            _ if self.config.has_directory_urls => format!("{stem}/"),
            _ => format!("{stem}.html"),
        }
    }

    fn is_published(&self, path: &str, _metadata: &Metadata) -> bool {
        !paths::is_above_top(path)
            && !path.starts_with("templates/")
            && !self.config.excluded.has(path)
    }

    fn hidden_by(&self, path: &str) -> Vec<String> {
        let index = || file_key(&paths::join(paths::folder(path), "index.md"));
        Vec::from_iter((paths::name(path) == "README.md").then(index))
    }

    fn may_generate_anchor(&self, fragment: &str) -> bool {
        NUMBERED_IDS.iter().any(|start| fragment.starts_with(start))
    }

    fn navigation_page(&self) -> Option<&str> {
        self.config.navigation_page.as_deref()
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target)
            .filter(|_| matches!(link.style, LinkStyle::Markdown | LinkStyle::Html))?;
        Some(paths::folder(if self.config.is_zensical || self.names_a_file(link, &href) {
            from.path
        } else {
            from.address
        }))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        if link.style.is_include() {
            let include = Include::of(link)?;
            let bases = self.include_bases(from, link, &include)?;
            let files = bases
                .iter()
                .filter_map(|base| self.project.shortest(&paths::join(base, include.path)));
            return Some(include.aim(files.collect()));
        } else if matches!(link.style, LinkStyle::Path | LinkStyle::Ref) {
            return self.parse_setting(from, link);
        }
        let href = Href::parse(&link.target)?;
        let (mut path, aim) = (href.from(self.base(from, link)?), aim_of(link, &href));
        let is_source = self.extensions().contains(&paths::extension(&path));
        if self.names_a_file(link, &href) {
            let mut parsed = any_file(self.translated(from.path, path), aim);
            // No source is served as it is, nor anything outside the folder.
            parsed.files.retain(|path| !is_source && !paths::is_above_top(path));
            return Some(parsed);
        }
        let within = paths::inside(&self.config.url.path, &path).filter(|_| href.is_absolute());
        let is_elsewhere = paths::is_above_top(&path) || href.is_absolute() && within.is_none();
        path = within.unwrap_or(&path).to_owned();
        // Only a folder's index page is served.
        let file = if paths::extension(&path).is_empty() {
            paths::join(&path, "index.html")
        } else {
            path.clone()
        };
        let mut files = Vec::from_iter((!is_source && !paths::is_above_top(&path)).then_some(file));
        if link.style == LinkStyle::Markdown && paths::extension(&path) == "html" {
            files.push(href.from(paths::folder(from.path)));
        }
        // A language shows the default one's page or file where it has none of its own.
        let (code, rest) = path.split_once('/').unwrap_or((&path, ""));
        let untranslated = self.config.languages.named(code).map(|_| rest);
        files.extend(untranslated.filter(|_| aim.kind == TargetKind::File).map(str::to_owned));
        let keys = [&*path].into_iter().chain(untranslated).map(url_key).collect();
        // The blog plugin serves a post at an address of its own making.
        let is_in_post = !is_source
            && self
                .config
                .blogs
                .iter()
                .any(|blog| from.path.starts_with(&paths::join(blog, "posts")));
        let if_missing = if is_in_post {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if is_elsewhere {
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else {
            IfMissing::Broken
        };
        Some(LinkTarget { keys, files, if_missing, ..aim })
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let (config, path) = (&self.config, asked_path(parsed));
        let is_address = parsed.keys.first().is_some_and(|key| *key != file_key(path));
        let is_redirected =
            |old: &String| shortest_url(&self.address(old, &Metadata::default())) == path;
        let top = path.split('/').next().unwrap_or_default();
        let is_in_new_folder = path.contains('/') && !self.project.exists(paths::folder(path));
        let is_in_script = || {
            config.scripts.iter().any(|script| {
                self.project
                    .read(script)
                    .is_none_or(|text| text.contains(paths::without_extension(top)))
            })
        };
        let may_be_made = config.makes_pages
            && (link.role == LinkRole::Entry
                || is_in_new_folder
                || is_address && !self.project.exists(top)
                || is_in_script());
        let is_in_blog =
            is_address && config.blogs.iter().any(|blog| paths::inside(blog, path).is_some());
        let is_bare_name = config.finds_by_name && !link.target.contains('/');
        let is_of_theme = parsed.kind == TargetKind::File
            && (is_address
                && ["assets", "css", "img", "js"].contains(&top)
                && !self.project.exists(top)
                || config
                    .theme_folder
                    .as_ref()
                    .is_some_and(|folder| self.project.exists(&paths::join(folder, path))));
        let is_in_a_version = is_address && link.target.starts_with('/') && config.is_version(top);
        if link.style.is_include() {
            IfMissing::Broken
        } else if is_address
            && (config.redirected.iter().any(is_redirected)
                || ["404.html", "sitemap.xml"].contains(&path))
        {
            IfMissing::Served
        } else if may_be_made || is_in_blog || is_bare_name {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if is_of_theme {
            IfMissing::Unchecked(Doubt::Theme)
        } else if is_in_a_version {
            IfMissing::Unchecked(Doubt::LiveSite)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let file = source_path(to);
        if let Some(include) = Include::of(link) {
            let file = self.project.in_project(file)?;
            let bases = self.include_bases(from, link, &include)?;
            let bases = bases.iter().filter_map(|base| self.project.in_project(base));
            return Some(
                bases.map(|base| include.with_path(&paths::relative(&base, &file))).collect(),
            );
        }
        let by_source = |folder| {
            let names = self.untranslated(from.path, file).into_iter();
            names.filter_map(move |path| leading_to(link, folder, &path))
        };
        if matches!(link.style, LinkStyle::Path | LinkStyle::Ref) {
            return Some(by_source(self.base_in_settings(from)).collect());
        }
        let (href, base) = (Href::parse(&link.target)?, self.base(from, link)?);
        let site = &self.config.url.path;
        let has_prefix = href.is_absolute() && paths::inside(site, &href.from("")).is_some();
        let address = paths::join(if has_prefix { site } else { "" }, served_at(to));
        let by_address = (!self.names_a_file(link, &href)).then(|| href.leading_to(base, &address));
        Some(by_address.into_iter().chain(by_source(paths::folder(from.path))).collect())
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.config.navigation)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }

    fn version_aliases(&self) -> &[String] {
        &self.config.version_aliases
    }

    /// The navigation lists a translation only through its original.
    fn needs_originals(&self) -> bool {
        self.config.navigation.lists_all || self.config.navigation.has_folder_files
    }

    fn languages(&self) -> Option<&Languages> {
        Some(&self.config.languages)
    }
}
