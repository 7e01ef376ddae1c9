//! Whether a reference is good, broken or unchecked, and what can be wrong with one.

use wikismith_markup::{Directive, LinkRole, LinkStyle};

use super::graph::{Graph, Resolution};
use super::paths;
use super::rules::LinkRules;
use super::target::{Doubt, IfMissing, TargetKind};
use crate::indexed_page::{LinkRef, Problem};
use crate::{IndexedPage, IssueKind, Permissions};

/// Includes are followed this deep, which also ends a circle of them.
pub(crate) const INCLUDE_DEPTH: usize = 3;
/// What the repository's host puts before a heading's id. Its links leave that out.
pub(crate) const ON_HOST: &str = "user-content-";

#[derive(Debug, Clone)]
pub(crate) enum Verdict<'a> {
    Good,
    Broken(Fault<'a>),
    Unchecked(Doubt),
    /// Nothing depends on where it leads.
    NoReference,
}

#[derive(Debug, Clone)]
pub(crate) enum Fault<'a> {
    NoPage,
    NoLabel,
    NoFile,
    NoAnchor(&'a IndexedPage),
    /// The file lacks the lines that an include asks for.
    NoPart,
    /// Only the rules of another flavour find its target.
    OtherFlavour,
    /// The page is there, but readers do not get to see it.
    Unpublished,
    /// With two of the pages or files that it could mean.
    Ambiguous(String, String),
}

impl<'a> Verdict<'a> {
    /// `target` is where `graph` says that the link leads.
    pub fn of(
        rules: &dyn LinkRules,
        graph: &dyn Graph,
        (from, link): (&IndexedPage, &LinkRef),
        target: &Resolution<'a>,
    ) -> Self {
        let parsed = &link.parsed;
        if matches!(link.role, LinkRole::Unused | LinkRole::Redirected) {
            return Self::NoReference;
        }
        let is_by_name = matches!(link.style, LinkStyle::Wiki | LinkStyle::Ref | LinkStyle::Label)
            || parsed.file_ending.is_some();
        let is_trusted = rules.trusts_guesses() || link.style == LinkStyle::Path;
        let is_wrong_guess = target.guess(parsed).is_some() && !is_trusted;
        let is_on_site = || !parsed.is_on_host && graph.is_built(from);
        let verdict = match target {
            Resolution::Missing => Self::of_missing(rules, from, link),
            _ if is_wrong_guess && parsed.if_missing != IfMissing::Broken => {
                Self::of_missing(rules, from, link)
            }
            _ if is_wrong_guess => Self::Broken(Fault::OtherFlavour),
            Resolution::File { .. } if parsed.if_missing == IfMissing::NoReference => {
                Self::NoReference
            }
            Resolution::File { path, rival: Some(rival) } => {
                Self::Broken(Fault::Ambiguous(path.clone(), rival.clone()))
            }
            Resolution::File { path, .. }
                if parsed.fragment.is_some() && paths::is_markdown(path) =>
            {
                Self::Unchecked(Doubt::InsideFile)
            }
            Resolution::File { .. } => Self::Good,
            Resolution::Page { entry, rival: Some(rival), .. } if is_by_name => {
                Self::Broken(Fault::Ambiguous(entry.id.to_string(), rival.id.to_string()))
            }
            Resolution::Page { .. } if !link.is_followed() => Self::Good,
            // A setting may name a page in order to leave it out.
            Resolution::Page { .. }
                if link.role == LinkRole::Setting && link.style == LinkStyle::Path =>
            {
                Self::Good
            }
            Resolution::Page { entry, .. } if !graph.is_built(entry) && is_on_site() => {
                Self::Broken(Fault::Unpublished)
            }
            Resolution::Page { entry, key, .. } => match parsed.anchor(*key) {
                None => Self::Good,
                Some(_) if link.style == LinkStyle::Label => Self::Good,
                Some(fragment) if parsed.is_on_host => Self::of_anchor_on_host(entry, fragment),
                Some(fragment) if rules.may_generate_anchor(fragment) => {
                    Self::Unchecked(Doubt::GeneratedText)
                }
                Some(fragment) => {
                    Self::of_anchor(graph, entry, &rules.anchor_key(fragment), INCLUDE_DEPTH)
                }
            },
        };
        match (verdict, parsed.if_missing) {
            (
                Self::Broken(_),
                IfMissing::Unchecked(doubt @ (Doubt::LiveSite | Doubt::Inventory)),
            ) => Self::Unchecked(doubt),
            (Self::Broken(_), IfMissing::Unchecked(doubt)) if link.style == LinkStyle::Name => {
                Self::Unchecked(doubt)
            }
            (Self::Broken(_), IfMissing::Served) if link.style == LinkStyle::Name => Self::Good,
            (verdict, _) => verdict,
        }
    }

    pub fn of_missing(rules: &dyn LinkRules, from: &IndexedPage, link: &LinkRef) -> Self {
        let is_file = link.parsed.kind == TargetKind::File;
        let if_missing = match link.parsed.if_missing {
            IfMissing::Broken => rules.if_missing(from.node(), &link.to_link()),
            known => known,
        };
        match if_missing {
            IfMissing::Broken if link.style == LinkStyle::Label => Self::Broken(Fault::NoLabel),
            IfMissing::Broken => Self::Broken(if is_file { Fault::NoFile } else { Fault::NoPage }),
            IfMissing::Served => Self::Good,
            IfMissing::NoReference => Self::NoReference,
            IfMissing::Unchecked(doubt) => Self::Unchecked(doubt),
        }
    }

    /// A page also has the anchors of what it includes.
    fn of_anchor(graph: &dyn Graph, page: &'a IndexedPage, key: &str, depth: usize) -> Self {
        if page.has_anchor(key) {
            return Self::Good;
        }
        // A component of Astro can bring headings of its own.
        let is_component =
            |link: &LinkRef| link.style.is_include() && link.target.ends_with(".astro");
        let mut is_doubtful = page.has_generated_text
            || page.links.iter().any(is_component)
            || matches!(page.problem, Some(Problem::Unreadable(_)));

        for link in page.links.iter().filter(|link| link.brings_text()) {
            match graph.follow(page, &link.parsed) {
                Resolution::Page { entry, .. } if depth > 0 => {
                    match Verdict::of_anchor(graph, entry, key, depth - 1) {
                        Verdict::Good => return Self::Good,
                        other => is_doubtful |= matches!(other, Verdict::Unchecked(_)),
                    }
                }
                Resolution::File { path, .. } => {
                    is_doubtful |= paths::is_markdown(&path)
                        || paths::extension(&path) == "html"
                        || link.style == LinkStyle::Include(Directive::Sphinx)
                }
                _ => is_doubtful |= link.parsed.kind == TargetKind::Page,
            }
        }
        if is_doubtful {
            Self::Unchecked(Doubt::GeneratedText)
        } else {
            Self::Broken(Fault::NoAnchor(page))
        }
    }

    /// The catalog has the builder's ids, which differ from the host's in punctuation, and in the
    /// letters beyond ASCII.
    fn of_anchor_on_host(page: &'a IndexedPage, fragment: &str) -> Self {
        let letters = |id: &str| id.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let wanted = letters(fragment);
        if page.anchors.iter().any(|anchor| letters(anchor.trim_start_matches(ON_HOST)) == wanted) {
            Self::Good
        } else if wanted.is_ascii() {
            Self::Broken(Fault::NoAnchor(page))
        } else {
            Self::Unchecked(Doubt::Elsewhere)
        }
    }

    pub fn fault(self) -> Option<Fault<'a>> {
        if let Self::Broken(fault) = self { Some(fault) } else { None }
    }
}

impl Fault<'_> {
    pub fn kind(&self) -> IssueKind {
        match self {
            Self::NoPage | Self::NoLabel | Self::Unpublished | Self::OtherFlavour => {
                IssueKind::BROKEN_REF
            }
            Self::NoFile | Self::NoPart => IssueKind::BROKEN_FILE,
            Self::NoAnchor(_) => IssueKind::BROKEN_ANCHOR,
            Self::Ambiguous(..) => IssueKind::AMBIGUOUS_LINK,
        }
    }

    /// Whether it would tell the caller what a hidden page holds.
    pub fn is_hidden(&self, permissions: &Permissions) -> bool {
        matches!(self, Self::NoAnchor(page) if !permissions.sees(&page.id))
    }

    /// A clause that says what is wrong.
    pub fn cause(&self, permissions: &Permissions) -> String {
        match self {
            Self::NoPage => "there is no such page".to_owned(),
            Self::NoLabel => "no page has such a label".to_owned(),
            Self::NoFile => "there is no such file".to_owned(),
            Self::NoAnchor(_) => "the page has no such anchor".to_owned(),
            Self::NoPart => "the file has no such lines".to_owned(),
            Self::OtherFlavour => {
                "it works only on a site. If these pages are one, set `flavour = \"generic\"`"
                    .to_owned()
            }
            Self::Unpublished => "the page is a draft, unlisted or excluded".to_owned(),
            Self::Ambiguous(one, other) if permissions.sees(one) && permissions.sees(other) => {
                format!("it could mean {one} or {other}")
            }
            Self::Ambiguous(..) => "it could mean several pages".to_owned(),
        }
    }
}
