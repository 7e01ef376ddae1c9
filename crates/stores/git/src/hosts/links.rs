//! Links as the hosts' own renderers follow them.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, LinkRules, LinkTarget, Node, PageId, Spelling, TargetKind};

use super::rules::HostWiki;

/// GitLab gives up after this many redirects.
const MOST_HOPS: usize = 50;

/// A link's target in pieces.
struct Target<'a> {
    /// The label with its `|`, or the wiki's own address.
    before: &'a str,
    href: Href<'a>,
    /// Whether its path starts at the wiki's top, and not at the folder of its page.
    starts_at_top: bool,
}

impl HostWiki {
    /// `None` if the link leads out of the wiki.
    fn target<'a>(&self, link: &'a Link) -> Option<Target<'a>> {
        let text = link.target.as_str();
        if link.style == LinkStyle::Wiki {
            let (before, rest) = text.split_at(text.rfind('|').map_or(0, |bar| bar + 1));
            let (path, rest) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
            let is_link = self.rules.has_wiki_links && path != "_TOC_" && !path.contains("://");
            let href = Href { path: path.trim().to_owned(), rest };
            return is_link.then_some(Target { before, href, starts_at_top: true });
        }
        let (before, rest) =
            text.split_at(text.strip_prefix(&self.address).map_or(0, |_| self.address.len()));
        let href = Href::parse(rest)?;
        let is_bare = !href.path.starts_with('.') && !self.is_file(&href.path);
        let starts_at_top = !before.is_empty()
            || !self.rules.has_folders
            || (is_bare && self.rules.bare_links_start_at_top)
            || href.path.starts_with(&format!("{}/", self.rules.attachment_folder));
        // Where the wiki has no folders, its top is not the site's.
        (self.rules.has_folders || !href.is_absolute()).then_some(Target {
            before,
            href,
            starts_at_top,
        })
    }

    fn is_file(&self, path: &str) -> bool {
        paths::is_attachment(path) || self.is_page_file(path)
    }

    /// The form in which two spellings of one page are equal.
    fn key(&self, id: &str) -> String {
        let id = if self.rules.has_folders { id } else { paths::name(id) };
        let key = paths::decode(id).replace(' ', "-");
        if self.rules.ignores_case { key.to_lowercase() } else { key }
    }

    /// Where the host sends a reader who asks for a missing page. A folder's redirect counts too.
    fn redirected(&self, id: &str) -> Option<String> {
        let folders = std::iter::successors(Some(id), |path| Some(path.rsplit_once('/')?.0));
        let mut known = folders.filter_map(|old| Some((old, self.redirects.get(old)?)));
        known.next().map(|(old, new)| format!("{new}{}", &id[old.len()..]))
    }
}

impl Target<'_> {
    fn base<'a>(&self, from: Node<'a>) -> &'a str {
        if self.starts_at_top { "" } else { paths::folder(from.path) }
    }
}

impl LinkRules for HostWiki {
    fn title(&self, id: &PageId, front_matter: Option<&str>, _heading: Option<&str>) -> String {
        let given = front_matter.filter(|_| self.rules.takes_title_from_front_matter);
        given.map_or_else(|| self.title_of(id.as_str()), str::to_owned)
    }

    fn page_keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        vec![self.key(paths::without_extension(page.path))]
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let target = self.target(link).filter(|_| link.role != LinkRole::Property)?;
        let (href, is_labelled) = (&target.href, target.before.ends_with('|'));
        let written = is_labelled.then(|| link.target[target.before.len()..].to_owned());
        let parsed = LinkTarget { fragment: href.fragment(), written, ..LinkTarget::default() };
        let path = href.from(target.base(from));
        if href.path.is_empty() {
            let is_own = is_labelled || target.before.is_empty();
            return is_own.then_some(LinkTarget { kind: TargetKind::OwnPage, ..parsed });
        } else if paths::is_above_top(&path) || path.is_empty() {
            return None;
        }
        let is_embed = link.role == LinkRole::Embed && link.style != LinkStyle::Wiki;
        if is_embed || (paths::is_attachment(&path) && !self.is_page_file(&path)) {
            return Some(LinkTarget { kind: TargetKind::File, files: vec![path], ..parsed });
        }
        let id = if self.is_page_file(&path) { paths::without_extension(&path) } else { &path };
        let hops = std::iter::successors(Some(id.to_owned()), |id| self.redirected(id));
        let keys = hops.take(MOST_HOPS).map(|id| self.key(&id)).collect();
        Some(LinkTarget { keys, files: vec![path], ..parsed })
    }

    fn spellings(
        &self,
        from: Node<'_>,
        link: &Link,
        _key: &str,
        to: Destination<'_>,
    ) -> Vec<Spelling> {
        let Some(target) = self.target(link) else { return Vec::new() };
        let (before, href) = (target.before, &target.href);
        let path = match to {
            Destination::File(path) => path,
            Destination::Page(page) if self.is_page_file(&href.path) => page.path,
            Destination::Page(page) if self.rules.has_folders => {
                paths::without_extension(page.path)
            }
            Destination::Page(page) => paths::name(paths::without_extension(page.path)),
        };
        if link.style != LinkStyle::Wiki {
            let ways =
                [href.leading_to(target.base(from), path), href.with_path(&format!("/{path}"))];
            // Azure's names are percent-encoded already, and its links have them as they are.
            let as_linked = |way: String| match self
                .rules
                .spellings
                .iter()
                .any(|(_, own)| own.starts_with('%'))
            {
                true => way.replace("%25", "%"),
                false => way,
            };
            return ways.map(|way| Spelling::Target(format!("{before}{}", as_linked(way)))).into();
        }
        if !path.contains(['[', ']', '|', '#']) {
            let name =
                if href.path.contains('-') { path.to_owned() } else { path.replace('-', " ") };
            return vec![Spelling::Target(format!("{before}{name}{}", href.rest))];
        }
        let label = match before.trim_end_matches(['|', '\\']) {
            "" => Syntax::Markdown.escape(&self.title_of(path)),
            label => label.to_owned(),
        };
        vec![Spelling::WholeLink(format!("[{label}]({})", href.with_path(path)))]
    }

    fn rebase(&self, from: Node<'_>, to: Node<'_>, link: &Link) -> Option<String> {
        let target = self.target(link).filter(|target| !target.starts_at_top)?;
        target.href.rebased(target.base(from), target.base(to))
    }

    fn anchor_key(&self, fragment: &str) -> String {
        fragment.strip_prefix("user-content-").unwrap_or(fragment).to_lowercase()
    }

    fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(format!("{:?}", self.redirects).as_bytes())
    }
}
