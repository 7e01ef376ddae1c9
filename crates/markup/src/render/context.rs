//! What a renderer of any syntax knows of its page: where the links lead, and where the anchors are.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use foldhash::{HashSet, HashSetExt};

use super::html::{self, Target, attribute, element_id, text};
use crate::{Anchor, Link, Survey};

/// What only the wiki around a page can tell.
pub trait Resolver {
    /// `None` for a link that leaves the wiki, or that is no link in it.
    fn follow(&self, link: &Link) -> Option<Followed>;

    /// The HTML of the page, or the part of one, that an embed or an include shows in place.
    fn embed(&self, link: &Link) -> Option<String>;

    /// The HTML of `code`, with the very same text. `None` leaves it plain.
    fn highlight(&self, language: &str, code: &str) -> Option<String>;
}

#[derive(Debug, Clone)]
pub struct Followed {
    /// The target as it is written, without any label.
    pub written: String,
    pub target: Target,
}

pub(crate) struct Context<'a> {
    pub page: &'a str,
    pub survey: &'a Survey,
    pub resolver: &'a dyn Resolver,
    /// Only the blocks that reach into it are shown.
    pub part: Range<usize>,
    pub has_ids: bool,
    /// Those that have no element yet, in page order.
    anchors: RefCell<VecDeque<Anchor>>,
}

impl<'a> Context<'a> {
    pub fn new(page: &'a str, survey: &'a Survey, resolver: &'a dyn Resolver) -> Self {
        let mut taken = HashSet::new();
        let mut anchors: Vec<Anchor> = survey
            .anchors
            .iter()
            .filter(|anchor| taken.insert(element_id(&anchor.id)))
            .cloned()
            .collect();
        anchors.sort_by_key(|anchor| anchor.offset);
        let anchors = RefCell::new(anchors.into());
        Self { page, survey, resolver, part: 0..page.len(), has_ids: true, anchors }
    }

    pub fn of_part(
        page: &'a str,
        survey: &'a Survey,
        resolver: &'a dyn Resolver,
        part: Range<usize>,
    ) -> Self {
        Self { page, survey, resolver, part, has_ids: false, anchors: RefCell::default() }
    }

    pub fn shows(&self, block: &Range<usize>) -> bool {
        block.start < self.part.end && self.part.start < block.end
    }

    /// An empty element for each anchor before `offset` that has none yet.
    pub fn anchors_before(&self, offset: usize) -> String {
        let (mut anchors, mut html) = (self.anchors.borrow_mut(), String::new());
        while let Some(anchor) = anchors.pop_front_if(|anchor| anchor.offset < offset) {
            html += &format!("<span id=\"{}\"></span>", attribute(&element_id(&anchor.id)));
        }
        html
    }

    /// The start tag of the heading at `span`, after the other anchors up to there.
    pub fn open_heading(&self, level: u8, span: Range<usize>) -> String {
        let own = {
            let mut anchors = self.anchors.borrow_mut();
            let mut reached = anchors.iter().take_while(|anchor| anchor.offset <= span.end);
            let position =
                reached.position(|anchor| anchor.heading.is_some() && anchor.offset >= span.start);
            position.and_then(|position| anchors.remove(position))
        };
        let id = own.map(|anchor| format!(" id=\"{}\"", attribute(&element_id(&anchor.id))));
        format!("{}<h{level}{}>", self.anchors_before(span.end), id.unwrap_or_default())
    }

    /// The links whose targets start in `span`.
    pub fn links_in(&self, span: Range<usize>) -> &'a [Link] {
        let position = |at| self.survey.links.partition_point(|link| link.target_span.start < at);
        &self.survey.links[position(span.start)..position(span.end.max(span.start))]
    }

    /// The start tag and the end tag of a link.
    pub fn link_tags(&self, link: &Link) -> (String, &'static str) {
        match self.resolver.follow(link) {
            Some(followed) => html::link_tags(&followed.target),
            None => html::external_link_tags(&link.target),
        }
    }

    /// A link around `label`, which is HTML. Without one, it shows the title of its target.
    pub fn link(&self, link: &Link, label: Option<&str>) -> String {
        let title = || match self.resolver.follow(link).map(|followed| followed.target) {
            Some(Target::Page { title, .. }) => text(&title).into_owned(),
            _ => text(&link.target).into_owned(),
        };
        let (open, close) = self.link_tags(link);
        format!("{open}{}{close}", label.map_or_else(title, str::to_owned))
    }

    /// A picture of another site is not fetched, so that only gets a mention.
    pub fn picture(&self, link: &Link, description: &str, width: Option<&str>) -> String {
        match self.resolver.follow(link).map(|followed| followed.target) {
            Some(Target::File { url, is_picture: true }) => html::picture(&url, description, width),
            Some(Target::Broken { .. } | Target::File { .. } | Target::Page { .. }) => {
                self.link(link, Some(&text(html::or(description, &link.target))))
            }
            Some(Target::Unknown { .. }) | None => html::absent_picture(description, &link.target),
        }
    }

    /// What an embed or an include shows, below a link to it. Without its text, only that link.
    pub fn embed(&self, link: &Link) -> String {
        match self.resolver.embed(link) {
            Some(body) => {
                format!("{}{body}</div>", html::open_box(html::EMBED, &self.link(link, None)))
            }
            None => self.mention_include(link),
        }
    }

    pub fn mention_include(&self, link: &Link) -> String {
        format!("<p class=\"stand-in\">Includes {}</p>", self.link(link, None))
    }

    pub fn code(&self, language: &str, code: &str) -> String {
        let highlighted = self.resolver.highlight(language, code);
        format!("<pre><code>{}</code></pre>", highlighted.as_deref().unwrap_or(&text(code)))
    }
}
