//! A page as HTML, made from the same parse as its outline and its links.
//!
//! The result keeps the page's own HTML, so whoever shows it has to sanitise it. It has the
//! classes that [`CLASSES`] lists, and an id for each anchor of the page's [`Survey`].

pub(crate) mod context;
pub(crate) mod html;
pub(crate) mod sphinx;

use std::ops::Range;

use self::context::Context;
pub use self::context::{Followed, Resolver};
pub use self::html::{CLASSES, ID_PREFIX, Target, element_id, fragment};
use crate::lines::one_line;
use crate::markdown::{self, Markdown};
use crate::{Link, Survey, Syntax, rst};

/// How much of a page is shown.
#[derive(Debug, Clone)]
pub enum Extent {
    Whole,
    /// The blocks that reach into this span. They get no ids, since they go into another page.
    Part(Range<usize>),
}

impl Syntax {
    pub fn can_be_rendered(self) -> bool {
        matches!(self, Self::Markdown | Self::MarkdownWith(_) | Self::Rst)
    }

    /// `survey` is that of `page`. A syntax that cannot be rendered is shown as its source.
    pub fn render(
        self,
        page: &str,
        survey: &Survey,
        extent: Extent,
        resolver: &dyn Resolver,
    ) -> String {
        let body = self.body_start(page)..page.len();
        let context = match extent {
            Extent::Whole => Context::new(page, survey, resolver),
            Extent::Part(span) => Context::of_part(page, survey, resolver, span),
        };
        let html = match self {
            Self::Markdown => markdown::render(&context, body, Markdown::WIKI),
            Self::MarkdownWith(markdown) => markdown::render(&context, body, markdown),
            Self::Rst => rst::render(&context, body),
            Self::XWiki | Self::Wikitext(_) | Self::Other => {
                context.code("", &page[context.part.clone()])
            }
        };
        html + &context.anchors_before(usize::MAX)
    }

    /// The words that a reader sees of `span`, in one line.
    pub fn plain_text(self, page: &str, span: Range<usize>) -> String {
        let html = self.render(page, &self.survey(page), Extent::Part(span), &NoSite);
        one_line(&html::text_of(&html), usize::MAX)
    }
}

/// It knows no page, and shows each link by its label.
struct NoSite;

impl Resolver for NoSite {
    fn follow(&self, _link: &Link) -> Option<Followed> {
        None
    }

    fn embed(&self, _link: &Link) -> Option<String> {
        None
    }

    fn highlight(&self, _language: &str, _code: &str) -> Option<String> {
        None
    }
}
