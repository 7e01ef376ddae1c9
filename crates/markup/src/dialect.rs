//! What each markup language must tell the rest of this crate.

use std::ops::Range;

use crate::front_matter::Metadata;
use crate::lines::bom_len;
use crate::{Heading, Meaning, Protected, Splice, Survey};

/// What ends a page and concerns all of it, such as its categories. It stays at the end whatever
/// becomes of the last section.
#[derive(Debug)]
pub struct Footer {
    pub start: usize,
    /// What each item sets, of which a page needs only one, and the item's place.
    pub items: Vec<(String, Range<usize>)>,
}

/// The rules of one markup language. The defaults describe plain text, which has no headings,
/// links or front matter.
pub trait Dialect {
    /// Where the text proper starts: after a BOM and any front matter.
    fn body_start(&self, page: &str) -> usize {
        bom_len(page)
    }

    /// The lines between the fences of the page's front matter, or the empty span where they
    /// would go. `None` in a syntax that has no front matter.
    fn front_matter(&self, _page: &str) -> Option<Range<usize>> {
        None
    }

    /// The values in the page's front matter.
    fn metadata(&self, _page: &str) -> Metadata {
        Metadata::default()
    }

    /// Where the text starts that can go to another page: after all that says something of this one.
    fn text_start(&self, page: &str) -> usize {
        self.body_start(page)
    }

    /// Every heading from `body_start` on, nested ones too.
    fn headings(&self, _page: &str, _body_start: usize) -> Vec<Heading> {
        Vec::new()
    }

    /// Where the section of `heading` starts, which is at the anchors just above it if it has any.
    fn section_start(&self, _page: &str, _previous: &Heading, heading: &Heading) -> usize {
        heading.start
    }

    /// The page's links, title and summary.
    fn survey(&self, _page: &str) -> Survey {
        Survey::default()
    }

    /// The title of [`Dialect::survey`], which a dialect may find with less work.
    fn title(&self, page: &str) -> Option<String> {
        self.survey(page).title
    }

    /// What in one of the page's sections can change the meaning of another.
    fn meaning(&self, _page: &str) -> Meaning {
        Meaning::default()
    }

    /// Makes the use or the definition of the label `old` that starts at `at` name `new`, which is
    /// `old` with a suffix.
    fn relabel(
        &self,
        _page: &str,
        _at: usize,
        _old: &str,
        _new: &str,
        _is_definition: bool,
    ) -> Option<Splice> {
        None
    }

    /// A line that gives text in another page the meaning that it has at `at`, if it needs one.
    fn context(&self, _page: &str, _at: usize) -> Option<String> {
        None
    }

    /// Whether the line that starts at `at` and the one above it make the page invalid unless a
    /// blank line parts them.
    fn needs_blank_line(&self, _page: &str, _at: usize) -> bool {
        false
    }

    /// The page's tables, each up to the end of its last row. Those in lists and quotes are left out.
    fn tables(&self, _page: &str) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// The line that ends a table after its last row, where the syntax has one.
    fn table_end(&self) -> &'static str {
        ""
    }

    /// `text` as further rows of a table, if that is what it is.
    fn as_rows(&self, text: &str) -> Option<String> {
        text.lines().all(|line| line.trim_start().starts_with('|')).then(|| text.to_owned())
    }

    /// The footer, if the text from `from` on ends in one.
    fn footer(&self, _page: &str, _from: usize) -> Option<Footer> {
        None
    }

    /// Splits a heading's text from the id that its author wrote after it, if there is one.
    fn explicit_id<'t>(&self, _title: &'t str) -> Option<(&'t str, &'t str)> {
        None
    }

    /// The changes to the markers of `heading` that give it another level.
    fn markers(&self, _page: &str, _heading: &Heading, _level: u8) -> Vec<Splice> {
        Vec::new()
    }

    /// New sections as they are to stand beside one of this `level` in `page`.
    fn beside<'t>(&self, text: &'t str, _page: &str, _level: u8) -> std::borrow::Cow<'t, str> {
        text.into()
    }

    /// The changes that give headings of `text` the `wanted` levels, once it stands in `page`.
    fn at_levels(&self, text: &str, wanted: &[(&Heading, u8)], _page: &str) -> Vec<Splice> {
        let changed = wanted.iter().filter(|(heading, level)| heading.level != *level);
        changed.flat_map(|(heading, level)| self.markers(text, heading, *level)).collect()
    }

    /// All lines of `heading`, with the source `title` in place of its text.
    fn retitled(&self, page: &str, heading: &Heading, title: &str) -> String {
        let Heading { start, open, title: old, close, end, .. } = heading;
        // An empty Markdown heading lacks the blanks that keep text apart from its markers.
        let blank = |needed: bool| if needed && old.is_empty() { " " } else { "" };
        let (before, after) = (&page[*start..old.start], &page[old.end..*end]);
        [before, blank(old.start == open.end), title, blank(!close.is_empty()), after].concat()
    }

    /// Applies splices within lines, and mends the layout that depends on the length of those.
    fn splice(&self, page: &str, splices: &[Splice]) -> String {
        crate::splice(page, splices)
    }

    /// The page's code, and the markup that only this language has.
    fn protected(&self, _page: &str) -> Vec<(Range<usize>, Protected)> {
        Vec::new()
    }

    /// Whether a line is a list item by a marker that only this language has.
    fn is_own_item(&self, _line: &str) -> bool {
        false
    }

    /// Whether a page needs its block of front matter even when that has no keys.
    fn needs_empty_front_matter(&self) -> bool {
        false
    }

    /// A heading of the first level, whose text is the source `title`.
    fn heading(&self, _title: &str) -> Option<String> {
        None
    }

    /// A line that lets any page refer to the heading below it by `name`, in a language that has such.
    fn label(&self, _name: &str) -> Option<String> {
        None
    }

    /// A link to a page, in a language where that is named by its id.
    fn link(&self, _page_id: &str, _label: &str) -> Option<String> {
        None
    }

    /// `text` as source that shows just that text.
    fn escape(&self, text: &str) -> String {
        text.to_owned()
    }

    /// `title` with the characters escaped that would end a heading or start another block.
    fn escape_markers(&self, title: &str) -> String {
        title.to_owned()
    }
}

/// The dialect of a page whose syntax we cannot outline.
pub(crate) struct PlainText;

impl Dialect for PlainText {}
