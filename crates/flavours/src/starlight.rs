//! Starlight: a link is an address that follows `slug`, and a picture in Markdown is a file.

mod config;
mod sidebar;
mod slug;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind};

use self::config::Config;
pub(crate) use self::config::markers;
use self::slug::slug_of;
use crate::builder::{
    AttachmentPlace, Builder, SiteUrl, TitlePlace, address_from, aim_of, any_file, asked_path,
    is_redirected_by_host, source_path, url_key,
};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::languages::Languages;
use crate::project::Project;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`astro.config.*` that names Starlight",
    links: "Addresses, by `slug`, `base` and the fallback to the default language; a component's `href`, pictures, `public/`, and each `link` in front matter",
    includes: "`import` and `export … from`",
    navigation: "`sidebar`, with slugs, links and `autogenerate`, and any other string of the configuration that is a page's address",
    translations: "A folder for each of `locales`",
    redirects: "`redirects`",
    unchecked: "A missing page that a plugin or `src/pages/` may make, and a path with an alias such as `~/`",
    unseen: "Links in Markdoc, in `.astro` files and in expressions",
};

#[derive(Debug)]
pub(crate) struct Starlight {
    project: Project,
    config: Config,
}

impl Starlight {
    pub fn new(project: Project) -> Result<Self> {
        Ok(Self { config: Config::read(&project)?, project })
    }

    fn is_file(link: &Link, href: &Href<'_>) -> bool {
        link.style.is_include()
            || link.style == LinkStyle::Markdown
                && link.role == LinkRole::Embed
                && !href.is_absolute()
    }

    /// The configuration leaves the site's `base` out, but for the target of a redirect.
    fn written_base(&self, link: &Link, href: &Href<'_>) -> &str {
        let base = &*self.config.url.path;
        let is_in_page = matches!(
            link.role,
            LinkRole::Link | LinkRole::Embed | LinkRole::Property | LinkRole::Unused
        );
        let has_it = paths::inside(base, &href.from("")).is_some() && link.role != LinkRole::Entry;
        if is_in_page || has_it && link.style == LinkStyle::Html { base } else { "" }
    }

    /// A sidebar names a page without its language.
    fn language_prefix(&self, link: &Link) -> &str {
        if link.role == LinkRole::Entry { &self.config.languages.default_one().folder } else { "" }
    }

    /// The language's folder at the start of an address, and the same address in the default language.
    fn untranslated<'a>(&self, address: &'a str) -> Option<(&'a str, String)> {
        let (first, rest) = address.split_once('/').unwrap_or((address, ""));
        self.config
            .languages
            .named(first)
            .map(|_| (first, paths::join(&self.config.languages.default_one().folder, rest)))
    }

    /// Where an address leads below the site's own. `None` if that is outside the site.
    fn address_of(&self, from: Node<'_>, link: &Link, href: &Href<'_>) -> Option<String> {
        let base = self.written_base(link, href);
        let start = if link.role == LinkRole::Entry {
            String::new()
        } else {
            paths::join(base, self.config.folder_of(from.address))
        };
        Some(paths::join(self.language_prefix(link), paths::inside(base, &href.from(&start))?))
    }
}

impl Builder for Starlight {
    fn markdown(&self) -> Markdown {
        Markdown { smart_dashes: true, link_keys: true, ..Markdown::GITHUB }
    }

    fn syntax(&self, path: &str) -> Syntax {
        let own = self.markdown();
        let mdx = Markdown { extension: Markdown::MDX.extension, ..own };
        Syntax::MarkdownWith(if paths::extension(path) == "mdx" { mdx } else { own })
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "mdx", "markdown"]
    }

    fn builds(&self, extension: &str) -> bool {
        extension == "mdoc"
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::FrontMatter
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        slug_of(path, metadata) + "/"
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        !paths::is_above_top(path)
            && !paths::name(path).starts_with('_')
            && metadata.text("draft") != Some("true")
    }

    fn model_link(&self) -> (LinkStyle, &'static str) {
        (LinkStyle::Markdown, "/page/")
    }

    /// Astro before version 6 drops a hyphen at an id's end.
    fn anchor_key(&self, fragment: &str) -> String {
        fragment.strip_suffix('-').unwrap_or(fragment).to_owned()
    }

    fn may_generate_anchor(&self, fragment: &str) -> bool {
        fragment.starts_with("tab-panel-")
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target)
            .filter(|href| !href.path.starts_with(['~', '@']) && link.role != LinkRole::Entry)?;
        Some(if Self::is_file(link, &href) {
            paths::folder(from.path)
        } else {
            self.config.folder_of(from.address)
        })
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let mut aim =
            Include::of(link).map_or_else(|| aim_of(link, &href), |import| import.aim(Vec::new()));
        // That is the id of the page's title.
        aim.fragment.take_if(|fragment| fragment == "_top");
        if link.style == LinkStyle::Glob {
            let files = vec![paths::join(self.language_prefix(link), &link.target)];
            return Some(LinkTarget { kind: TargetKind::File, files, ..LinkTarget::default() });
        } else if Self::is_file(link, &href) {
            let by_alias = ["~/", "@/"].iter().find_map(|alias| href.path.strip_prefix(alias));
            let path = by_alias.map_or_else(
                || href.from(paths::folder(from.path)),
                |rest| paths::join("../..", rest),
            );
            let is_certain = !href.path.starts_with(['~', '@'])
                && !["", "js"].contains(&paths::extension(&path));
            let if_missing =
                if is_certain { IfMissing::Broken } else { IfMissing::Unchecked(Doubt::Bundler) };
            return Some(any_file(
                Vec::from_iter(self.project.shortest(&path)),
                LinkTarget { if_missing, ..aim },
            ));
        }
        let aim = if link.style == LinkStyle::Ref { LinkTarget::default() } else { aim };
        let Some(address) = self.address_of(from, link, &href) else {
            return Some(LinkTarget { if_missing: IfMissing::Unchecked(Doubt::Elsewhere), ..aim });
        };
        let keys =
            [Some(address.clone()), self.untranslated(&address).map(|(_, original)| original)];
        let served = [address.clone(), paths::join(&address, "index.html")]
            .into_iter()
            .filter(|file| !paths::extension(file).is_empty());
        let files = served.map(|file| paths::join(&self.config.public, &file)).collect();
        let if_missing =
            if link.style == LinkStyle::Path { IfMissing::NoReference } else { IfMissing::Broken };
        Some(LinkTarget {
            keys: keys.iter().flatten().map(|address| url_key(address)).collect(),
            files,
            if_missing,
            ..aim
        })
    }

    fn matches(&self, _from: Node<'_>, pattern: &Link, path: &str) -> bool {
        self.config.languages.locate(path).is_some_and(|page| {
            paths::inside(&paths::join("", &pattern.target), &page.path).is_some()
        })
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let address = asked_path(parsed);
        let plain = self.untranslated(address).map_or(address.to_owned(), |(_, original)| original);
        let top = plain.split('/').next().unwrap_or_default();
        let is_own_page = |name: &String| {
            name.contains('[')
                || paths::without_extension(name) == if top.is_empty() { "index" } else { top }
                || name.starts_with(&format!("{top}."))
        };
        if link.style == LinkStyle::Glob
            && (self.project.exists(address) || self.config.makes_pages)
        {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if parsed.keys.first() != Some(&url_key(address)) || link.style == LinkStyle::Ref {
            IfMissing::Broken
        } else if self.config.redirected.iter().any(|old| old == address)
            || is_redirected_by_host(&self.project, &self.config.public, address)
        {
            IfMissing::Served
        } else if self.project.list("../../pages").iter().any(is_own_page)
            && !self.project.exists(top)
        {
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else if self.config.makes_pages && (!self.project.exists(top) || top == "blog")
            || ["xml", "txt"].contains(&paths::extension(address))
        {
            IfMissing::Unchecked(Doubt::Plugin)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let (file, href) = (source_path(to), Href::parse(&link.target)?);
        if link.style == LinkStyle::Glob {
            return Some(vec![paths::inside(self.language_prefix(link), file)?.to_owned()]);
        } else if Self::is_file(link, &href) {
            let alias = ["~/", "@/"].into_iter().find(|alias| href.path.starts_with(alias));
            let start =
                self.project.in_project(alias.map_or(paths::folder(from.path), |_| "../.."))?;
            let way = alias.unwrap_or_default().to_owned()
                + &paths::relative(&start, &self.project.in_project(file)?);
            return Some(vec![
                Include::of(link)
                    .map_or_else(|| href.with_path(&way), |import| import.with_path(&way)),
            ]);
        }
        let address = match to {
            Destination::Page(page) => {
                paths::inside(self.language_prefix(link), page.address.trim_end_matches('/'))?
            }
            Destination::File(_) => paths::inside(&self.config.public, file)?,
        };
        if link.style == LinkStyle::Ref {
            return Some(vec![if address.is_empty() { "index" } else { address }.to_owned()]);
        }
        // A link to a page that is not translated yet stays in its language.
        let asked = self
            .address_of(from, link, &href)
            .filter(|_| !href.path.is_empty())
            .unwrap_or(from.address.to_owned());
        let languages = &self.config.languages;
        let is_original =
            languages.locate(file).is_some_and(|page| languages.is_default(page.language));
        let in_default =
            paths::inside(&languages.default_one().folder, address).filter(|_| is_original);
        let in_language = self
            .untranslated(&asked)
            .zip(in_default)
            .map(|((folder, _), rest)| paths::join(folder, rest));
        let slash = if href.path.ends_with('/') || href.path.is_empty() { "/" } else { "" };
        let (base, absolute) =
            (self.written_base(link, &href), Href { path: "/".to_owned(), rest: href.rest });
        let like = if href.path.is_empty() { &absolute } else { &href };
        let start = paths::join(base, self.config.folder_of(from.address));
        let spelled =
            |address: &str| address_from(like, &start, &(paths::join(base, address) + slash));
        Some(in_language.as_deref().into_iter().chain([address]).map(spelled).collect())
    }

    fn is_fixed_folder(&self, folder: &str) -> bool {
        self.config.languages.all().iter().any(|one| one.folder == folder)
    }

    /// Only a picture is taken from beside its page.
    fn attachment_place(&self, _page_path: &str, name: &str) -> Option<AttachmentPlace> {
        (!wikismith_wiki::is_picture(name))
            .then(|| AttachmentPlace::served(self.config.public.clone(), &self.config.url.path))
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.config.sidebar)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }

    fn languages(&self) -> Option<&Languages> {
        Some(&self.config.languages)
    }
}
