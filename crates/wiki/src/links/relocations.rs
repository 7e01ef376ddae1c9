//! What the steps of a write have moved where, so that links can follow.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use wikismith_markup::{Heading, Link};

use crate::links::paths;
use crate::{Page, PageId};

/// Each entry leads from a place in the wiki as it is stored to a place in the draft.
#[derive(Debug, Default)]
pub(crate) struct Relocations {
    /// Pages whose readers are to go to another, after a move or a merge.
    pub pages: HashMap<PageId, PageId>,
    /// Files or whole folders, by their paths from the wiki's top.
    pub files: HashMap<String, String>,
    /// Each page that has given text, with the page that has got it.
    pub texts: Vec<(PageId, PageId)>,
    anchors: Vec<MovedAnchor>,
    /// For a page that has given or got text: the target of each link, and the page that it was
    /// written in.
    link_origins: HashMap<PageId, LinkOrigins>,
}

#[derive(Debug, Clone)]
pub(crate) struct MovedAnchor {
    pub page: PageId,
    /// `None` stands for the page as a whole: links without a fragment get one.
    pub anchor: Option<String>,
    pub new_page: PageId,
    /// `None` if the section is now the whole page: links to it lose their fragment.
    pub new_anchor: Option<String>,
    /// Whether links are to follow it.
    pub is_followed: bool,
}

impl MovedAnchor {
    /// Of headings that are the same ones before and after, those that links would no longer find.
    pub fn between<'h>(
        (page, old): (&PageId, impl IntoIterator<Item = &'h Heading>),
        (new_page, new): (&PageId, impl IntoIterator<Item = &'h Heading>),
    ) -> Vec<Self> {
        let differs = |(was, is): &(&Heading, &Heading)| {
            page != new_page || was.anchor != is.anchor || was.text != is.text
        };
        let moved = old.into_iter().zip(new).filter(differs).map(|(was, is)| Self {
            page: page.clone(),
            anchor: Some(was.anchor.clone()),
            new_page: new_page.clone(),
            new_anchor: Some(is.anchor.clone()),
            is_followed: true,
        });
        moved.collect()
    }
}

impl Relocations {
    /// Adds what one step has moved. An anchor that an earlier step has moved there moves on.
    pub fn move_anchors(&mut self, step: Vec<MovedAnchor>) {
        let place = |page: &PageId, anchor: &Option<String>| (page.clone(), anchor.clone());
        let earlier = self.anchors.iter().enumerate();
        let by_end: HashMap<_, usize> =
            earlier.map(|(at, one)| (place(&one.new_page, &one.new_anchor), at)).collect();
        for moved in step {
            match by_end.get(&place(&moved.page, &moved.anchor)) {
                Some(at) => {
                    let earlier = &mut self.anchors[*at];
                    (earlier.new_page, earlier.new_anchor) = (moved.new_page, moved.new_anchor);
                    earlier.is_followed |= moved.is_followed;
                }
                None => self.anchors.push(moved),
            }
        }
    }

    /// In the order of the steps. Of two that start at one place, the first is the stored section.
    pub fn followed_anchors(&self) -> impl Iterator<Item = &MovedAnchor> {
        self.anchors.iter().filter(|anchor| anchor.is_followed)
    }

    /// Every anchor that has moved, whether or not links follow it.
    pub fn anchors(&self) -> &[MovedAnchor] {
        &self.anchors
    }

    /// The page and the anchor that a section of the draft would have in the stored wiki.
    /// `None` if it has only taken the place of one that has moved.
    pub fn origin<'a>(
        &'a self,
        page: &'a PageId,
        anchor: &'a str,
    ) -> Option<(&'a PageId, &'a str)> {
        let is_here =
            |id: &PageId, name: &Option<String>| id == page && name.as_deref() == Some(anchor);
        match self.anchors.iter().find(|moved| is_here(&moved.new_page, &moved.new_anchor)) {
            Some(moved) => Some((&moved.page, moved.anchor.as_deref()?)),
            None if self.anchors.iter().any(|moved| is_here(&moved.page, &moved.anchor)) => None,
            None => Some((page, anchor)),
        }
    }

    /// Notes that the text at `left` in the page `from` is now at `arrived` in the page `into`.
    pub fn move_text(
        &mut self,
        from: &Page,
        left: Range<usize>,
        into: &Page,
        arrived: Range<usize>,
    ) {
        let (mut of_from, mut of_into) = (self.link_origins(&from.id), self.link_origins(&into.id));
        self.texts.push((from.id.clone(), into.id.clone()));
        let (mut gone, mut staying) = (LinkOrigins::default(), LinkOrigins::default());
        for link in from.syntax.survey(&from.text).links {
            let origin = of_from.take(&link).unwrap_or_else(|| from.id.clone());
            if left.contains(&link.span.start) { &mut gone } else { &mut staying }
                .0
                .push((link.target, origin));
        }
        let now = into.syntax.survey(&into.text).links.into_iter().map(|link| {
            let (known, page) = if arrived.contains(&link.span.start) {
                (&mut gone, from)
            } else {
                (&mut of_into, into)
            };
            let origin = known.take(&link).unwrap_or_else(|| page.id.clone());
            (link.target, origin)
        });
        self.link_origins
            .extend([(into.id.clone(), LinkOrigins(now.collect())), (from.id.clone(), staying)]);
    }

    pub fn link_origins(&self, page: &PageId) -> LinkOrigins {
        self.link_origins.get(page).cloned().unwrap_or_default()
    }

    pub fn has_moved_text(&self) -> bool {
        !self.link_origins.is_empty()
    }

    /// Whether links are to follow headings, and nothing has left its page.
    pub fn only_moves_anchors(&self) -> bool {
        self.pages.is_empty() && !self.has_moved_text() && self.followed_anchors().next().is_some()
    }

    pub fn concerns_links(&self) -> bool {
        !self.pages.is_empty() || self.has_moved_text() || self.followed_anchors().next().is_some()
    }
}

/// The links of one page in their order. They go by their targets, since later steps shift them.
#[derive(Debug, Clone, Default)]
pub(crate) struct LinkOrigins(Vec<(String, PageId)>);

impl LinkOrigins {
    /// The page that this link was written in, if that is known. Ask for each link once, in order.
    pub fn take(&mut self, link: &Link) -> Option<PageId> {
        let at = self.0.iter().position(|(target, _)| *target == link.target)?;
        Some(self.0.remove(at).1)
    }
}

/// The pages and files in which references are made to follow.
#[derive(Debug)]
pub(crate) enum Repairs {
    All,
    /// For texts that hold their repairs already.
    None,
    /// For an undo, which leaves the others with the very bytes that they had: those for which
    /// `known` says so by id or path, and else those that were modified after `time`.
    WrittenSince {
        time: Timestamp,
        known: HashMap<String, bool>,
    },
}

impl Repairs {
    pub fn apply_to(&self, name: &str, modified: impl FnOnce() -> Option<Timestamp>) -> bool {
        match self {
            Self::All => true,
            Self::None => false,
            Self::WrittenSince { time, known } => {
                known.get(name).copied().unwrap_or_else(|| modified() > Some(*time))
            }
        }
    }
}

/// The new path of a file that `moves` names, or that lies in a folder which it names.
pub(crate) fn moved_path(moves: &HashMap<String, String>, path: &str) -> Option<String> {
    paths::with_folders(path).find_map(|old| Some(paths::join(moves.get(old)?, &path[old.len()..])))
}
