//! Hugo: a link is an address on the site, and `ref` and `relref` name a page's source.

mod addresses;
mod config;
mod menus;
mod refs;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, Markdown};
use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind};

use self::config::Config;
pub(crate) use self::config::markers;
use crate::builder::{
    AttachmentPlace, Builder, SiteUrl, TitlePlace, aim_of, asked_path, file_key, shortest_url,
    source_path, url_key,
};
use crate::coverage::Coverage;
use crate::languages::{Language, Languages};
use crate::project::Project;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`hugo.*`, or `config.*` with `baseURL`",
    links: "An address that follows `slug`, `url`, `permalinks` and `aliases`. `ref` and `relref` name a source",
    includes: "",
    navigation: "Menus",
    translations: "By suffix or by `contentDir`",
    redirects: "The page's `aliases`",
    unchecked: "Words that a link hook knows, a menu's `url`, and the files of a theme that is not in the project",
    unseen: "The arguments of a site's own shortcodes",
};

/// What Hugo serves without a source.
const GENERATED: [&str; 5] = ["", "index.xml", "sitemap.xml", "robots.txt", "404.html"];
/// The sources that Hugo builds and that are no pages of ours.
const OTHER_SOURCES: [&str; 4] = ["html", "adoc", "org", "rst"];

#[derive(Debug)]
pub(crate) struct Hugo {
    project: Project,
    config: Config,
}

/// Every page in a top folder answers to it.
fn section_key(language: &Language, folder: &str) -> String {
    format!("section {}:{folder}", language.code)
}

impl Hugo {
    pub fn new(project: Project) -> Result<Self> {
        Ok(Self { config: Config::read(&project)?, project })
    }

    /// A source's language, and its path from that language's top without the language in its name.
    fn locate(&self, path: &str) -> (&Language, String) {
        let languages = &self.config.languages;
        languages
            .locate(path)
            .map_or((languages.default_one(), String::new()), |file| (file.language, file.path))
    }

    /// The sources that a page may have in a language whose folder is not in the wiki.
    fn sources_outside(&self, language: &Language, page: &str) -> Vec<String> {
        if language.folder.is_empty() || self.project.is_in_wiki(&language.folder) {
            return Vec::new();
        }
        let names = [format!("{page}.md"), format!("{page}/index.md"), format!("{page}/_index.md")];
        names.iter().map(|name| paths::join(&language.folder, name)).collect()
    }

    fn parse_ref(&self, from: Node<'_>, link: &Link, href: &Href<'_>) -> LinkTarget {
        let (own, from_path) = self.locate(from.path);
        let (target, named) = self.config.languages.split_suffix(&href.path);
        // A menu serves every language.
        let languages = match named {
            None if link.role == LinkRole::Setting => self.config.languages.all().iter().collect(),
            named => vec![named.unwrap_or(own)],
        };
        let mut wanted = refs::wanted(&from_path, &target);
        if link.style == LinkStyle::Markdown && !self.config.hook_finds_names() {
            wanted.retain(|one| matches!(one, refs::Wanted::Path(_)));
        }
        let keys = languages
            .iter()
            .flat_map(|language| wanted.iter().map(|one| one.key(&language.code)))
            .collect();
        let outside = languages.iter().flat_map(|language| {
            wanted.iter().flat_map(|one| self.sources_outside(language, one.page()))
        });
        // A top folder is a section even without an `_index.md`.
        let section = Some(paths::join("", &target)).filter(|path| !path.contains(['/', '.']));
        let files = outside.chain(section.map(|name| paths::join(&own.folder, &name))).collect();
        LinkTarget { kind: TargetKind::Page, keys, files, ..aim_of(link, href) }
    }

    /// The language that an address is in, and the rest of it.
    fn split_address<'a>(&self, address: &'a str) -> (&Language, &'a str) {
        let (first, rest) = address.split_once('/').unwrap_or((address, ""));
        let languages = &self.config.languages;
        languages
            .named(first)
            .map_or((languages.default_one(), address), |language| (language, rest))
    }

    /// Where a file is served that is no page of the wiki, as the page `from` will find it.
    fn address_of_file(&self, from: Node<'_>, path: &str) -> String {
        if let Some(rest) =
            self.config.static_folders.iter().find_map(|folder| paths::inside(folder, path))
        {
            return rest.to_owned();
        } else if self.extensions().contains(&paths::extension(path)) {
            return shortest_url(&self.address(path, &Metadata::default())).to_owned();
        }
        let Some(file) = self.config.languages.locate(path) else { return path.to_owned() };
        let own = self.locate(from.path).1;
        let is_bundle = refs::logical_path(&own) == paths::folder(&own) && own.contains('/');
        if let Some(rest) = paths::inside(paths::folder(from.path), path).filter(|_| is_bundle) {
            return paths::join(paths::folder(from.address), rest);
        }
        // The file keeps its own path below the folder of its page. A new folder most likely has one.
        let has_page = |folder: &&str| {
            let whole = paths::join(&file.language.folder, folder);
            let has = |name| self.project.exists(&paths::join(&whole, name));
            !folder.contains('/') || !has("") || has("index.md") || has("_index.md")
        };
        let folder =
            paths::with_folders(paths::folder(&file.path)).find(has_page).unwrap_or_default();
        let served = self.config.addresses.of_folder(folder) + &file.path[folder.len()..];
        paths::join(self.config.addresses.prefix(file.language), &served)
    }

    /// With a render hook, a link that ends like a source is looked up as a `ref` is.
    fn is_ref(&self, link: &Link) -> bool {
        let names_a_source =
            |href: Href<'_>| self.extensions().contains(&paths::extension(&href.path));
        let is_hooked = self.config.has_link_hook && link.style == LinkStyle::Markdown;
        link.style == LinkStyle::Ref
            || is_hooked && Href::parse(&link.target).is_some_and(names_a_source)
    }
}

impl Builder for Hugo {
    /// Only a bundle's index page is served from the folder that its files are in.
    fn attachment_place(&self, page_path: &str, _name: &str) -> Option<AttachmentPlace> {
        Some(match paths::without_extension(paths::name(&self.locate(page_path).1)) {
            "index" | "_index" => AttachmentPlace::Folder(paths::folder(page_path).to_owned()),
            _ => AttachmentPlace::served(self.project.below_home("static"), ""),
        })
    }

    fn markdown(&self) -> Markdown {
        Markdown {
            ids: self.config.heading_ids,
            explicit_ids: true,
            smart_dashes: self.config.has_smart_dashes,
            term_ids: self.config.has_term_ids,
            extension: Extension::Shortcodes,
            ..Markdown::GITHUB
        }
    }

    fn builds(&self, extension: &str) -> bool {
        ["adoc", "asciidoc", "org", "rst"].contains(&extension)
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown", "mdown"]
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        let (language, path) = self.locate(path);
        self.config.addresses.of_page(language, &path, metadata)
    }

    fn keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        let (language, path) = self.locate(page.path);
        let (parent, top) = (
            paths::folder(page.address.trim_end_matches('/')),
            self.config.addresses.prefix(language),
        );
        let aliases = metadata.list("aliases").iter().flat_map(|alias| {
            let starts = if alias.starts_with('/') { ["", top] } else { [parent; 2] };
            starts.map(|start| format!("alias {}", url_key(&paths::join(start, alias))))
        });
        aliases
            .chain([url_key(page.address)])
            .chain(refs::page_keys(&language.code, &path))
            .chain(path.split_once('/').map(|(top, _)| section_key(language, top)))
            .collect()
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        let whole_path = || format!("/{}", self.project.in_project(path).unwrap_or_default());
        self.config.languages.locate(path).is_some()
            && metadata.text("draft") != Some("true")
            && !paths::name(path).starts_with('#')
            && !self
                .config
                .ignored
                .as_ref()
                .is_some_and(|patterns| patterns.is_match(&whole_path()))
    }

    /// No other page of a bundle is built, and a top folder takes the place of a page with its name.
    fn hidden_by(&self, path: &str) -> Vec<String> {
        let Some(page) = self.config.languages.locate(path) else { return Vec::new() };
        let is_index = paths::without_extension(paths::name(&page.path)) == "index";
        let folders = paths::with_folders(paths::folder(&page.path)).skip(is_index.into());
        let indexes = folders.filter(|folder| !folder.is_empty()).flat_map(|folder| {
            self.config.languages.files_of(page.language, &paths::join(folder, "index.md"))
        });
        let top = (!page.path.contains('/'))
            .then(|| section_key(page.language, paths::without_extension(&page.path)));
        indexes.map(|file| file_key(&file)).chain(top).collect()
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        if !self.is_ref(link) {
            return Some(paths::folder(from.address));
        }
        link.target.starts_with('.').then(|| refs::base(from.path, &link.target))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target).filter(|_| !link.style.is_include())?;
        let parsed = aim_of(link, &href);
        if self.is_ref(link) && parsed.kind != TargetKind::OwnPage {
            return Some(self.parse_ref(from, link, &href));
        }
        let whole = href.from(if link.role == LinkRole::Setting {
            ""
        } else {
            paths::folder(from.address)
        });
        let address = paths::inside(&self.config.url.path, &whole)
            .filter(|_| href.is_absolute())
            .unwrap_or(&whole);
        let (language, rest) = self.split_address(address);
        let mut keys = vec![url_key(address), format!("alias {}", url_key(address))];
        let mut files: Vec<String> =
            self.config.static_folders.iter().map(|folder| paths::join(folder, address)).collect();
        let (is_file, top) =
            (parsed.kind == TargetKind::File, rest.split_once('/').map_or("", |(top, _)| top));
        let file_ending = (is_file && !top.is_empty()).then(|| paths::join(&language.folder, rest));
        if is_file && self.config.addresses.of_folder(top) == top || !rest.contains(['/', '.']) {
            files.insert(0, paths::join(&language.folder, rest));
        }
        if parsed.kind == TargetKind::Page {
            files.extend(self.sources_outside(language, shortest_url(rest)));
        }
        // A bundle's files are served beside its page, wherever that is, and its translations share them.
        let (_, own) = self.locate(from.path);
        let is_bundle = refs::logical_path(&own) == paths::folder(&own);
        if is_file && (is_bundle && !href.is_absolute() || self.config.has_link_hook) {
            files.push(href.from(paths::folder(from.path)));
            files.push(paths::join(
                &self.config.languages.default_one().folder,
                &href.from(paths::folder(&own)),
            ));
        }
        if self.config.has_link_hook && link.style == LinkStyle::Markdown {
            let is_first = self.config.has_builtin_hook && !href.is_absolute();
            let at = if is_first { 0 } else { keys.len() };
            keys.splice(at..at, self.parse_ref(from, link, &href).keys);
            files.push(self.project.below_home(&paths::join("assets", &href.path)));
        }
        let if_missing = if paths::is_above_top(address) {
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else {
            IfMissing::Broken
        };
        Some(LinkTarget {
            keys,
            files,
            file_ending,
            is_ending_an_address: true,
            if_missing,
            ..parsed
        })
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let (config, asked) = (&self.config, asked_path(parsed));
        let (language, path) = match parsed.keys.first().and_then(|key| refs::language_in(key)) {
            Some(code) => {
                (config.languages.named(code).unwrap_or(config.languages.default_one()), asked)
            }
            None => self.split_address(asked),
        };
        let page = paths::join(&language.folder, path.trim_end_matches(".html"));
        let has_other_source = || {
            let has = |folder: &str, stems: &[&str]| {
                self.project.list(folder).iter().any(|name| {
                    OTHER_SOURCES.contains(&paths::extension(name))
                        && stems.contains(&paths::without_extension(name))
                })
            };
            has(paths::folder(&page), &[paths::name(&page)]) || has(&page, &["index", "_index"])
        };
        let has_adapter = || {
            paths::with_folders(&page)
                .chain([""])
                .any(|folder| self.project.exists(&paths::join(folder, "_content.gotmpl")))
        };
        let is_made = config.generated.iter().any(|start| paths::inside(start, path).is_some());
        let is_outside = !language.folder.is_empty() && !self.project.is_in_wiki(&language.folder);
        // A theme that is not here may have the file, unless the site has a folder of its own for it.
        let top = path.split('/').next().unwrap_or_default();
        let is_of_theme = || {
            let mut folders = config.static_folders.iter().chain([&language.folder]);
            config.has_unseen_theme
                && parsed.kind == TargetKind::File
                && !folders.any(|folder| {
                    path.contains('/')
                        && self.project.exists(&paths::join(
                            folder,
                            if *folder == language.folder { top } else { paths::folder(path) },
                        ))
                })
        };
        // A hook may give a word a meaning of its own, and a shortcode may look among the assets.
        let is_for_template = || {
            let asset = self.project.below_home(&paths::join("assets", &link.target));
            config.link_hook.contains(&format!("\"{}\"", link.target))
                && link.target.contains(char::is_alphanumeric)
                || parsed.kind == TargetKind::File
                    && link.style == LinkStyle::Html
                    && self.project.exists(&asset)
        };
        if GENERATED.contains(&path) || paths::name(path) == "index.xml" || has_other_source() {
            IfMissing::Served
        } else if is_made || has_adapter() {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if is_outside || link.role == LinkRole::Setting && link.style == LinkStyle::Html {
            // A menu's `url` is mostly for what the site itself does not build.
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else if is_of_theme() || is_for_template() {
            IfMissing::Unchecked(Doubt::Theme)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let href = Href::parse(&link.target)?;
        let ((_, from_path), file) =
            (self.locate(from.path), self.config.languages.locate(source_path(to)));
        if self.is_ref(link) {
            let (old, named) = self.config.languages.split_suffix(&href.path);
            let written = |path: String| {
                let path = named.map_or_else(
                    || path.clone(),
                    |language| {
                        format!(
                            "{}.{}.{}",
                            paths::without_extension(&path),
                            language.code,
                            paths::extension(&path)
                        )
                    },
                );
                (if link.style == LinkStyle::Ref { path } else { paths::encode(&path) }) + href.rest
            };
            return Some(
                refs::spellings(&from_path, &old, &file?.path).into_iter().map(written).collect(),
            );
        }
        let served = match to {
            Destination::Page(page) => shortest_url(page.address).to_owned(),
            Destination::File(path) => self.address_of_file(from, path),
        };
        let site = &self.config.url.path;
        let has_prefix = href.is_absolute() && paths::inside(site, &href.from("")).is_some();
        let address = paths::join(if has_prefix { site } else { "" }, &served);
        let base = if link.role == LinkRole::Setting { "" } else { paths::folder(from.address) };
        let by_source = href.leading_to(
            paths::folder(&from_path),
            file.as_ref().map_or(source_path(to), |file| &file.path),
        );
        let by_address = href.leading_to(base, &address);
        let from_root =
            Href { path: format!("/{}", href.path), rest: href.rest }.leading_to("", &address);
        // The hook takes a way that has no name in it for a ref, and reads that by rules of its own.
        let has_no_name = self.config.has_link_hook
            && link.style == LinkStyle::Markdown
            && by_address
                .split('#')
                .next()
                .is_some_and(|way| way.trim_matches(['.', '/']).is_empty());
        Some(if has_no_name { vec![from_root] } else { vec![by_address, from_root, by_source] })
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::FrontMatter
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.config.menus)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }

    fn aliases(&self, path: &str, metadata: &Metadata) -> Vec<String> {
        let address = self.address(path, metadata);
        let parent = paths::folder(self.split_address(&address).1.trim_end_matches('/'));
        let from_top = |alias: &String| {
            if alias.starts_with('/') {
                alias.clone()
            } else {
                format!("/{}", paths::join(parent, alias))
            }
        };
        metadata.list("aliases").iter().map(from_top).collect()
    }

    fn languages(&self) -> Option<&Languages> {
        Some(&self.config.languages)
    }

    fn is_source(&self, path: &str) -> bool {
        self.config.languages.locate(path).is_some()
    }

    fn is_bundle(&self, folder: &str) -> bool {
        let languages = &self.config.languages;
        let Some(index) = languages.locate(&paths::join(folder, "index.md")) else { return false };
        let mut files = languages.files_of(index.language, &index.path).into_iter();
        index.path.contains('/') && files.any(|file| self.project.exists(&file))
    }

    fn own_files(&self, path: &str, new_path: &str) -> Vec<(String, String)> {
        let [old, new] = [path, new_path].map(|path| self.config.languages.locate(path));
        let (Some(old), Some(new)) = (old, new) else { return Vec::new() };
        // Those of a translation by suffix go with its original.
        let is_shared = old.language.folder == self.config.languages.default_one().folder
            && !self.config.languages.is_default(old.language);
        if paths::without_extension(paths::name(&old.path)) != "index"
            || !old.path.contains('/')
            || is_shared
        {
            return Vec::new();
        }
        let (folder, new_folder) =
            (paths::folder(path), paths::join(&new.language.folder, refs::logical_path(&new.path)));
        let files = self.project.find(folder, &|name| {
            !name.starts_with("index.") || !self.extensions().contains(&paths::extension(name))
        });
        files
            .into_iter()
            .map(|file| (paths::join(&new_folder, &file[folder.len()..]), file))
            .map(|(new, old)| (old, new))
            .collect()
    }
}
