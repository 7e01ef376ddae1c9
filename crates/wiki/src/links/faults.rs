//! What can be wrong with a link.

use wikismith_markup::{LinkRole, LinkStyle};

use super::graph::Resolution;
use super::rules::LinkRules;
use super::target::{IfMissing, TargetKind};
use crate::indexed_page::{LinkRef, Problem};
use crate::{IndexedPage, IssueKind, Permissions};

#[derive(Debug, Clone)]
pub(crate) enum Fault<'a> {
    NoPage,
    NoFile,
    NoAnchor(&'a IndexedPage),
    /// The page is there, but readers do not get to see it.
    Unpublished,
    /// With two of the pages or files that it could mean.
    Ambiguous(String, String),
}

impl<'a> Fault<'a> {
    pub fn of(
        rules: &dyn LinkRules,
        from: &IndexedPage,
        link: &LinkRef,
        target: &Resolution<'a>,
    ) -> Option<Self> {
        let is_by_name = matches!(link.style, LinkStyle::Wiki | LinkStyle::Ref)
            || link.parsed.file_ending.is_some();
        match target {
            _ if link.role == LinkRole::Unused => None,
            Resolution::Missing if link.parsed.if_missing == IfMissing::Unknown => None,
            Resolution::Missing if link.parsed.kind == TargetKind::File => Some(Self::NoFile),
            Resolution::Missing => Some(Self::NoPage),
            Resolution::File { path, rival } => Some(Self::Ambiguous(path.clone(), rival.clone()?)),
            Resolution::Page { entry, rival: Some(rival), .. } if is_by_name => {
                Some(Self::Ambiguous(entry.id.to_string(), rival.id.to_string()))
            }
            Resolution::Page { .. } if link.style == LinkStyle::Include => None,
            Resolution::Page { entry, .. } if !entry.is_published && from.is_published => {
                Some(Self::Unpublished)
            }
            Resolution::Page { entry, key, .. } => {
                let anchor = rules.anchor_key(link.parsed.anchor(*key)?);
                let is_readable = !matches!(entry.problem, Some(Problem::Unreadable(_)));
                (is_readable && !entry.has_anchor(&anchor)).then_some(Self::NoAnchor(entry))
            }
        }
    }

    pub fn kind(&self) -> IssueKind {
        match self {
            Self::NoPage | Self::Unpublished => IssueKind::BROKEN_REF,
            Self::NoFile => IssueKind::BROKEN_FILE,
            Self::NoAnchor(_) => IssueKind::BROKEN_ANCHOR,
            Self::Ambiguous(..) => IssueKind::AMBIGUOUS_LINK,
        }
    }

    /// Whether something that we cannot see may make the link work after all.
    pub fn is_doubtful(&self, link: &LinkRef) -> bool {
        match self {
            Self::NoPage | Self::NoFile => link.parsed.if_missing == IfMissing::Doubtful,
            Self::NoAnchor(page) => page.has_generated_text,
            Self::Unpublished | Self::Ambiguous(..) => false,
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
            Self::NoFile => "there is no such file".to_owned(),
            Self::NoAnchor(_) => "the page has no such anchor".to_owned(),
            Self::Unpublished => "the page is a draft, unlisted or excluded".to_owned(),
            Self::Ambiguous(one, other) if permissions.sees(one) && permissions.sees(other) => {
                format!("it could mean {one} or {other}")
            }
            Self::Ambiguous(..) => "it could mean several pages".to_owned(),
        }
    }
}
