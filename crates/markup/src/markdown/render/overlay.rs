//! Spans of the parser's text that are shown as something else.

use std::ops::Range;

use foldhash::HashSet;

use crate::render::html;

pub(super) enum Piece {
    /// HTML within a paragraph. It is empty for text that is only hidden.
    Inline(String),
    /// HTML between paragraphs.
    Block(String),
    /// It starts a box, and the text that follows is the title of that.
    OpenTitle(String),
    CloseTitle,
}

pub(super) struct Overlay {
    pub span: Range<usize>,
    pub piece: Piece,
}

#[derive(Default)]
pub(super) struct Overlays {
    all: Vec<Overlay>,
    /// The starts of the list items and quotes that are boxes. An overlay opens each, and it closes
    /// where its item or quote does.
    pub boxed: HashSet<usize>,
}

impl Overlays {
    pub fn inline(&mut self, span: Range<usize>, html: impl Into<String>) {
        self.all.push(Overlay { span, piece: Piece::Inline(html.into()) });
    }

    pub fn block(&mut self, span: Range<usize>, html: impl Into<String>) {
        self.all.push(Overlay { span, piece: Piece::Block(html.into()) });
    }

    pub fn hide(&mut self, span: Range<usize>) {
        self.inline(span, "");
    }

    /// Makes `line` the start of a box. Its `title` lies in that line, or else it shows `label`.
    pub fn open_box(&mut self, line: Range<usize>, kind: &str, title: Range<usize>, label: &str) {
        if title.is_empty() {
            return self.block(line, html::open_box(kind, label));
        }
        let open = Piece::OpenTitle(html::open_title(kind));
        self.all.push(Overlay { span: line.start..title.start, piece: open });
        self.all.push(Overlay { span: title.end..line.end, piece: Piece::CloseTitle });
    }

    /// In order, and without any that starts within another.
    pub fn take_sorted(&mut self) -> Vec<Overlay> {
        let mut all = std::mem::take(&mut self.all);
        all.sort_by_key(|overlay| (overlay.span.start, !overlay.span.is_empty()));
        all.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        all
    }
}
