//! A site's references in the terms of the wiki crate, and the kinds that every flavour has: paths
//! in front matter, addresses on the site's own host, and links from the rest of the project.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::sphinx::{anchor_name, fold_name};
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle, Survey};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{
    Destination, Doubt, IfMissing, Layout, LinkRules, LinkTarget, Node, PageId, Spelling,
    Strictness, TargetKind,
};

use crate::builder::{Builder, asked_path, by_name, file_key, source_path};
use crate::flavour::Flavour;
use crate::site::Site;
use wikismith_wiki::language_codes;

/// Which rules a link is read by.
enum Reading {
    Builder,
    /// As the repository's host shows it.
    OnHost,
    /// As this link from the site's root. The text is the address of that root, as it is written.
    OwnHost(Link, String),
    /// As the first of these links that finds something.
    FrontMatter(Vec<Link>),
}

/// `own`, which also asks for what `other` does, as guesses.
fn with_guesses(mut own: LinkTarget, other: LinkTarget) -> LinkTarget {
    let count = |all: &[String]| u8::try_from(all.len()).unwrap_or(u8::MAX);
    own.guesses = (own.guesses.0 + count(&other.keys), own.guesses.1 + count(&other.files));
    own.keys.extend(other.keys);
    own.files.extend(other.files);
    own
}

impl Site {
    /// `from` is a builder's path.
    fn reading(&self, from: &str, link: &Link) -> Reading {
        let is_in_settings =
            matches!(link.role, LinkRole::Entry | LinkRole::Setting | LinkRole::Redirected);
        if let Some((link, root)) = self.on_own_host(link) {
            Reading::OwnHost(link, root)
        } else if !is_in_settings
            && paths::is_above_top(from)
            && !self.project.is_in_wiki(from)
            && !self.builder.is_source(from)
        {
            Reading::OnHost
        } else if link.style == LinkStyle::Path && link.role == LinkRole::Property {
            let role =
                if self.is_page_file(&link.target) { LinkRole::Link } else { LinkRole::Embed };
            let as_link =
                |target| Link { style: LinkStyle::Markdown, role, target, ..link.clone() };
            // Themes differ on where a bare path starts, but one with a folder mostly does at the top.
            let (path, is_bare) =
                (paths::encode(&link.target), !link.target.starts_with(['.', '/']));
            let mut forms = Vec::from_iter(
                [path.clone()].into_iter().chain(is_bare.then(|| format!("/{path}"))),
            );
            if path.contains('/') {
                forms.reverse();
            }
            Reading::FrontMatter(forms.into_iter().map(as_link).collect())
        } else {
            Reading::Builder
        }
    }

    fn on_own_host(&self, link: &Link) -> Option<(Link, String)> {
        let url = self.builder.site_url().filter(|url| !url.host.is_empty())?;
        let rest = ["https://", "http://", "//"]
            .iter()
            .find_map(|scheme| link.target.strip_prefix(scheme))?;
        let rest = rest.strip_prefix(&*url.host)?;
        let rest = if url.path.is_empty() {
            rest
        } else {
            rest.strip_prefix('/')?.strip_prefix(&*url.path)?
        };
        let root = link.target[..link.target.len() - rest.len()].to_owned();
        let is_address =
            matches!(link.style, LinkStyle::Markdown | LinkStyle::Html) && rest.starts_with('/');
        is_address.then(|| {
            (Link { style: LinkStyle::Html, target: rest.to_owned(), ..link.clone() }, root)
        })
    }

    /// Outside Sphinx, reStructuredText is read as the repository's host shows it.
    fn parse_in_rst(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let unchecked = LinkTarget {
            if_missing: IfMissing::Unchecked(Doubt::UnknownBuilder),
            ..LinkTarget::default()
        };
        match link.style {
            LinkStyle::Name => {
                Some(LinkTarget { if_missing: unchecked.if_missing, ..by_name(link) })
            }
            LinkStyle::Html | LinkStyle::Path | LinkStyle::Include(_) => {
                let parsed = self
                    .on_host
                    .parse_link(from, &Link { style: LinkStyle::Html, ..link.clone() })?;
                Some(LinkTarget { if_missing: unchecked.if_missing, ..parsed })
            }
            _ => Some(unchecked),
        }
    }

    /// What a link asks for, in the builder's paths.
    fn parse(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        if paths::extension(from.path) == "rst" && !self.is_own_page(from.path) {
            return self.parse_in_rst(from, link);
        }
        match self.reading(from.path, link) {
            Reading::Builder => {
                let own = self.builder.parse_link(from, link);
                let Some(fallback) = &self.fallback else { return own };
                let address = fallback.address(from.path, &Metadata::default());
                let Some(other) = fallback.parse_link(Node { address: &address, ..from }, link)
                else {
                    return own;
                };
                let text = || LinkTarget {
                    keys: Vec::new(),
                    files: Vec::new(),
                    if_missing: IfMissing::NoReference,
                    ..other.clone()
                };
                Some(with_guesses(own.unwrap_or_else(text), other))
            }
            Reading::OnHost => {
                let link = match link.style {
                    LinkStyle::Path => &Link {
                        style: LinkStyle::Markdown,
                        target: paths::encode(&link.target),
                        ..link.clone()
                    },
                    _ => link,
                };
                let parsed = self
                    .on_host
                    .parse_link(from, link)
                    .filter(|parsed| parsed.kind != TargetKind::OwnPage)?;
                // An address from the root may be meant for some site, and not for the repository.
                let is_address = link.target.starts_with('/')
                    && paths::extension(asked_path(&parsed)).is_empty();
                let is_ours = parsed.files.iter().any(|path| self.project.is_in_wiki(path))
                    && link.role != LinkRole::Property
                    && !is_address;
                let if_missing = if is_ours { parsed.if_missing } else { IfMissing::NoReference };
                Some(LinkTarget { is_on_host: true, if_missing, ..parsed })
            }
            Reading::OwnHost(link, _) => {
                let parsed = self.builder.parse_link(from, &link)?;
                Some(LinkTarget { if_missing: IfMissing::Unchecked(Doubt::LiveSite), ..parsed })
            }
            Reading::FrontMatter(forms) => {
                let parsed = forms
                    .iter()
                    .filter_map(|form| self.builder.parse_link(from, form))
                    .reduce(with_guesses)?;
                let is_file = parsed.kind == TargetKind::File;
                let if_missing = if is_file {
                    IfMissing::Unchecked(Doubt::Theme)
                } else {
                    IfMissing::NoReference
                };
                Some(LinkTarget { if_missing, ..parsed })
            }
        }
    }

    /// The files that would give a link its missing target, from the project's root.
    fn sources_for(&self, link: &Link, parsed: &LinkTarget) -> Vec<String> {
        let path = asked_path(parsed);
        let sources = if parsed.keys.first() == Some(&file_key(path)) {
            vec![path.to_owned()]
        } else if parsed.kind == TargetKind::Page && link.style != LinkStyle::Label {
            let stem = path.trim_end_matches(".html");
            self.builder.extensions().iter().map(|ending| format!("{stem}.{ending}")).collect()
        } else {
            Vec::from_iter(parsed.files.first().cloned())
        };
        sources.iter().filter_map(|path| self.project.in_project(path)).collect()
    }

    /// A translation with a site of its own takes the files that it lacks from the original's.
    fn is_in_original(&self, path: &str) -> bool {
        let own =
            language_codes::split(&self.project.marker.top).map(|(before, code, _)| (before, code));
        language_codes::split(path).is_some_and(|(before, code, after)| {
            own == Some((before, code))
                && code != "en"
                && self.project.files.unwatched.exists(&format!("{before}en{after}"))
        })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Vec<String> {
        let by = |builder: &dyn Builder, link: &Link| {
            builder.targets(from, link, to).unwrap_or_default()
        };
        if paths::extension(from.path) == "rst" && !self.is_own_page(from.path) {
            return by(&self.on_host, &Link { style: LinkStyle::Html, ..link.clone() });
        }
        match self.reading(from.path, link) {
            Reading::Builder => {
                let guessed = self.fallback.iter().flat_map(|fallback| {
                    let [own, theirs] = [from.path, source_path(to)]
                        .map(|path| fallback.address(path, &Metadata::default()));
                    let to = match to {
                        Destination::Page(page) => {
                            Destination::Page(Node { address: &theirs, ..page })
                        }
                        file => file,
                    };
                    fallback.targets(Node { address: &own, ..from }, link, to).unwrap_or_default()
                });
                by(&*self.builder, link).into_iter().chain(guessed).collect()
            }
            Reading::OnHost if link.style == LinkStyle::Path => {
                by(&self.on_host, link).iter().map(|target| paths::decode(target)).collect()
            }
            Reading::OnHost => by(&self.on_host, link),
            Reading::OwnHost(link, root) => {
                by(&*self.builder, &link).into_iter().map(|path| format!("{root}{path}")).collect()
            }
            Reading::FrontMatter(forms) => {
                let targets = forms
                    .iter()
                    .flat_map(|form| by(&*self.builder, form))
                    .map(|target| paths::decode(&target));
                let is_absolute = link.target.starts_with('/');
                targets
                    .map(|target| {
                        if is_absolute { target } else { target.trim_start_matches('/').to_owned() }
                    })
                    .collect()
            }
        }
    }
}

impl LinkRules for Site {
    fn title(&self, id: &PageId, front_matter: Option<&str>, heading: Option<&str>) -> String {
        self.title_of(id, front_matter, heading)
    }

    fn page_keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        let page = Node { path: &self.builder_path(page.path), ..page };
        let mut keys = self.builder.keys(page, metadata);
        keys.extend(self.fallback.iter().flat_map(|fallback| fallback.keys(page, metadata)));
        keys.push(file_key(page.path));
        keys
    }

    fn keys_of_text(&self, page: Node<'_>, survey: &Survey) -> Vec<String> {
        self.builder.keys_of_text(Node { path: &self.builder_path(page.path), ..page }, survey)
    }

    fn has_labels(&self) -> bool {
        self.builder.root_page().is_some()
    }

    fn matches(&self, from: Node<'_>, pattern: &Link, path: &str) -> bool {
        self.builder.matches(
            Node { path: &self.builder_path(from.path), ..from },
            pattern,
            &self.builder_path(path),
        )
    }

    fn model_link(&self) -> (LinkStyle, &'static str) {
        self.builder.model_link()
    }

    fn language_count(&self) -> usize {
        self.builder.languages().map_or(1, |languages| languages.all().len())
    }

    fn translation(&self, path: &str) -> Option<(String, bool)> {
        let (languages, path) = (self.builder.languages()?, self.builder_path(path));
        let page = languages.locate(&path)?;
        Some((paths::without_extension(&page.path).to_owned(), languages.is_default(page.language)))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let mut parsed = self.parse(Node { path: &self.builder_path(from.path), ..from }, link)?;
        parsed.files = parsed.files.into_iter().map(|path| self.wiki_path(path)).collect();
        Some(parsed)
    }

    fn if_missing(&self, from: Node<'_>, link: &Link) -> IfMissing {
        let parsed = self.parse(Node { path: &self.builder_path(from.path), ..from }, link);
        let Some(parsed) = parsed.filter(|parsed| !parsed.is_on_host) else {
            return IfMissing::Broken;
        };
        let path = asked_path(&parsed);
        // A wiki that is only a part of a site cannot see the site's other pages.
        let part = paths::inside(&self.project.marker.top, &self.folder).unwrap_or_default();
        if parsed.kind == TargetKind::Page
            && paths::inside(&part.to_lowercase(), &path.to_lowercase()).is_none()
            && !link.style.is_include()
        {
            return IfMissing::Unchecked(Doubt::Elsewhere);
        }
        match self.builder.if_missing(link, &parsed) {
            IfMissing::Broken if self.strictness() == Strictness::Site => {
                let sources = self.sources_for(link, &parsed);
                if sources.first().is_some_and(|path| self.is_in_original(path)) {
                    IfMissing::Unchecked(Doubt::Elsewhere)
                } else if sources.iter().any(|path| self.project.files.unwatched.is_ignored(path)) {
                    IfMissing::Unchecked(Doubt::Ignored)
                } else {
                    IfMissing::Broken
                }
            }
            verdict => verdict,
        }
    }

    fn trusts_guesses(&self) -> bool {
        self.flavour() == Flavour::Generic
    }

    fn spellings(
        &self,
        from: Node<'_>,
        link: &Link,
        _key: &str,
        to: Destination<'_>,
    ) -> Vec<Spelling> {
        let (from_path, path) = (self.builder_path(from.path), self.builder_path(source_path(to)));
        let to = match to {
            Destination::Page(page) => Destination::Page(Node { path: &path, ..page }),
            Destination::File(_) => Destination::File(&path),
        };
        self.targets(Node { path: &from_path, ..from }, link, to)
            .into_iter()
            .map(Spelling::Target)
            .collect()
    }

    fn rebase(&self, from: Node<'_>, to: Node<'_>, link: &Link) -> Option<String> {
        let base = |page: Node<'_>| {
            let path = self.builder_path(page.path);
            self.builder.base(Node { path: &path, ..page }, link).map(str::to_owned)
        };
        Href::parse(&link.target)?.rebased(&base(from)?, &base(to)?)
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        let path = self.builder_path(path);
        if self.is_passed_over(&path) {
            path.into_owned()
        } else {
            self.builder.address(&path, metadata)
        }
    }

    fn builder_id(&self, path: &str, metadata: &Metadata) -> String {
        self.builder.builder_id(&self.builder_path(path), metadata)
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        self.builder.is_published(&self.builder_path(path), metadata)
    }

    fn hidden_by(&self, path: &str) -> Vec<String> {
        self.builder.hidden_by(&self.builder_path(path))
    }

    fn may_generate_anchor(&self, fragment: &str) -> bool {
        self.builder.may_generate_anchor(fragment)
    }

    fn listing(&self) -> Option<PageId> {
        self.page_of(&self.wiki_path(self.builder.listing()?.to_owned()))
    }

    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        let mut names = self.builder.anchor_names(anchor);
        // A new fragment gets the first, which must not be a name of reStructuredText.
        if let Some(name) = &anchor.name {
            names.insert(if anchor_name(name).is_some() { names.len() } else { 0 }, name.clone());
        }
        names
    }

    fn anchor_key(&self, fragment: &str) -> String {
        if anchor_name(fragment).is_some() {
            fold_name(fragment)
        } else {
            self.builder.anchor_key(fragment)
        }
    }

    fn find_anchor(&self, anchors: &[Anchor], fragment: &str) -> Option<usize> {
        let key = self.anchor_key(fragment);
        let by_name = anchors.iter().position(|anchor| {
            anchor.name.as_ref().is_some_and(|name| self.anchor_key(name) == key)
        });
        by_name.or_else(|| self.builder.find_anchor(anchors, fragment))
    }

    fn longer_anchor_names(&self, anchors: &[Anchor], position: usize, like: &str) -> Vec<String> {
        self.builder.longer_anchor_names(anchors, position, like)
    }

    fn strictness(&self) -> Strictness {
        self.builder.strictness()
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}
