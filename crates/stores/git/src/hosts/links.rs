//! Links as the hosts' own renderers follow them.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{GITLAB_PAGE_PREFIX, HostSyntax};
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{
    Destination, Doubt, IfMissing, LinkRules, LinkTarget, Node, PageId, Spelling, TargetKind,
    is_picture,
};

use super::rules::HostWiki;

/// GitLab gives up after this many redirects.
const MOST_HOPS: usize = 50;

/// A link's target in pieces.
struct Target<'a> {
    form: Form,
    /// What stands before the path: a label with its `|`, a prefix, or the wiki's own address.
    before: &'a str,
    href: Href<'a>,
    /// Whether its path starts at the wiki's top, and not at the folder of its page.
    starts_at_top: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A destination in Markdown or HTML.
    Address,
    /// `[[Page]]` or `[[label|Page]]`.
    Name,
    /// `[[p.png|alt=x]]`, whose options are the `rest` of its `href`.
    Picture,
    /// `[wiki_page:Page]`.
    Reference,
}

impl HostWiki {
    /// `None` if the link leads out of the wiki.
    fn target<'a>(&self, link: &'a Link) -> Option<Target<'a>> {
        match link.style {
            LinkStyle::Wiki if self.rules.has_wiki_links => self.in_brackets(&link.target),
            LinkStyle::Wiki => None,
            _ => self.address(&link.target),
        }
    }

    fn in_brackets<'a>(&self, text: &'a str) -> Option<Target<'a>> {
        // In a table, the bar has a backslash before it.
        let first = text.split('|').next().unwrap_or_default().trim_end_matches('\\');
        let reference = text.strip_prefix(GITLAB_PAGE_PREFIX);
        let reference = reference.filter(|_| self.rules.markdown == HostSyntax::GitLab);
        let is_shown = first.split(['?', '#']).next().is_some_and(|path| is_picture(path.trim()));
        let (form, start) = match reference {
            Some(name) => (Form::Reference, text.len() - self.without_own_project(name)?.len()),
            None if self.rules.has_picture_options && is_shown => (Form::Picture, 0),
            None => (Form::Name, text.rfind('|').map_or(0, |bar| bar + 1)),
        };
        let (before, rest) = text.split_at(start);
        let end = if form == Form::Picture {
            first.find(['?', '#']).or(Some(first.len()))
        } else {
            rest.find('#')
        };
        let (path, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let href = Href { path: path.trim().to_owned(), rest };
        let is_link = path != "_TOC_" && !path.contains("://");
        is_link.then_some(Target { form, before, href, starts_at_top: true })
    }

    /// The page in `Page` or `PROJECT:Page`. `None` if that is another project.
    fn without_own_project<'a>(&self, name: &'a str) -> Option<&'a str> {
        let named = name.split_once(':').filter(|(project, _)| !project.contains('#'));
        let Some((project, page)) = named else { return Some(name) };
        let is_named = |own: &&str| own.eq_ignore_ascii_case(project.trim_start_matches('/'));
        [&self.project, paths::name(&self.project)].iter().any(is_named).then_some(page)
    }

    fn address<'a>(&self, text: &'a str) -> Option<Target<'a>> {
        let own = self.addresses.iter().find(|address| text.starts_with(*address));
        let (before, rest) = text.split_at(own.map_or(0, String::len));
        let href = Href::parse(rest)?;
        let starts_at_top = !before.is_empty() || self.starts_at_top(&href.path);
        // Where the wiki has no folders, its top is not the site's.
        let is_link = self.rules.has_folders || !href.is_absolute();
        is_link.then_some(Target { form: Form::Address, before, href, starts_at_top })
    }

    /// Whatever follows a dot in the name counts as an extension, as in `Release-1.2`.
    fn starts_at_top(&self, path: &str) -> bool {
        let is_bare = !path.starts_with('.') && paths::extension(path).is_empty();
        !self.rules.has_folders
            || (is_bare && self.rules.bare_links_start_at_top)
            || path.starts_with(&format!("{}/", self.rules.attachment_folder))
    }

    /// The ways to write a destination in Markdown or HTML so that it may lead to `path`.
    fn as_address(&self, from: Node<'_>, target: &Target<'_>, path: &str) -> Vec<Spelling> {
        let Target { before, href, .. } = target;
        let base = target.base(from);
        let first = match paths::inside(path, base).filter(|_| !href.is_absolute()) {
            // A parent page has to be named: `./` is only the folder of its subpages.
            Some(_) => {
                let up = paths::relative(base, paths::folder(path));
                href.with_path(&paths::join(&up, paths::name(path)))
            }
            None => href.leading_to(base, path),
        };
        let ways = [first, href.with_path(&format!("/{path}"))];
        // Azure's names are percent-encoded already, and its links have them as they are.
        let is_encoded = self.rules.spellings.iter().any(|(_, own)| own.starts_with('%'));
        let as_linked = |way: String| if is_encoded { way.replace("%25", "%") } else { way };
        ways.map(|way| Spelling::Target(format!("{before}{}", as_linked(way)))).into()
    }

    /// Markdown links in place of one in brackets, which cannot hold `path`.
    fn as_whole_link(&self, target: &Target<'_>, path: &str) -> Vec<Spelling> {
        let label = match target.before.trim_end_matches(['|', '\\']) {
            label if target.form == Form::Name && !label.is_empty() => label.to_owned(),
            _ => Syntax::Markdown.escape(&self.title_of(path)),
        };
        let ways = [path.to_owned(), format!("/{path}")].map(|way| target.href.with_path(&way));
        ways.map(|way| Spelling::WholeLink(format!("[{label}]({way})"))).into()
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
        let href = &target.href;
        let path = href.from(target.base(from));
        let is_outside = |start| target.before.is_empty() && href.path.starts_with(start);
        if target.form == Form::Picture {
            // Gollum, on which GitHub's wikis are built, also looks beside the page.
            let files = vec![path, href.from(paths::folder(from.path))];
            let (kind, written) = (TargetKind::File, Some(href.path.clone()));
            return Some(LinkTarget { kind, files, written, ..LinkTarget::default() });
        } else if target.form == Form::Address && self.rules.outside_files.is_some_and(is_outside) {
            let (kind, if_missing) = (TargetKind::File, IfMissing::Unchecked(Doubt::Elsewhere));
            return Some(LinkTarget { kind, if_missing, ..LinkTarget::default() });
        }
        let is_labelled = target.before.ends_with('|');
        let written = is_labelled.then(|| link.target[target.before.len()..].to_owned());
        let parsed = LinkTarget { fragment: href.fragment(), written, ..LinkTarget::default() };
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
        let shows_spaces = matches!(to, Destination::Page(_)) && !href.path.contains('-');
        let name = match target.form {
            Form::Address => return self.as_address(from, &target, path),
            Form::Picture if path.contains(['|', '#', '?']) => return Vec::new(),
            Form::Reference if path.contains(':') => return self.as_whole_link(&target, path),
            Form::Name | Form::Reference if path.contains(['[', ']', '|', '#']) => {
                return self.as_whole_link(&target, path);
            }
            Form::Name if shows_spaces => path.replace('-', " "),
            Form::Name | Form::Picture | Form::Reference => path.to_owned(),
        };
        vec![Spelling::Target(format!("{before}{name}{}", href.rest))]
    }

    fn rebase(&self, from: Node<'_>, to: Node<'_>, link: &Link) -> Option<String> {
        let target = self.target(link).filter(|target| !target.starts_at_top)?;
        let way = target.href.rebased(target.base(from), target.base(to))?;
        let needs_dot = !target.base(to).is_empty() && self.starts_at_top(&Href::parse(&way)?.path);
        Some(if needs_dot { format!("./{way}") } else { way })
    }

    /// Only Azure's headings have a second name.
    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        [anchor.id.clone()].into_iter().chain(anchor.name.clone()).collect()
    }

    fn anchor_key(&self, fragment: &str) -> String {
        fragment.strip_prefix("user-content-").unwrap_or(fragment).to_lowercase()
    }

    fn fingerprint(&self) -> u64 {
        let all = || format!("{:?}", (&self.addresses, &self.redirects));
        *self.fingerprint.get_or_init(|| xxhash_rust::xxh3::xxh3_64(all().as_bytes()))
    }
}
