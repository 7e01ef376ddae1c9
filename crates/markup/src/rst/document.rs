//! A page's blocks with their inline markup, and its headings with their levels and ids.

use std::ops::Range;

use super::adornments::Style;
use super::blocks::{self, Block, Title};
use super::inline::{self, Inline, Kind, plain_text, unescape};
use crate::Heading;
use crate::docutils_ids::DocutilsIds;
use crate::lines::next_line;
use crate::sphinx::{fold_name, split_title};

pub(super) struct Document<'a> {
    pub page: &'a str,
    /// Each with the markup in its own text.
    pub blocks: Vec<(Block<'a>, Vec<Inline<'a>>)>,
    pub headings: Vec<Heading>,
    /// That of each level.
    pub styles: Vec<Style>,
    /// The titles that start no section, since their style would skip a level.
    pub misplaced: Vec<String>,
}

impl<'a> Document<'a> {
    pub fn parse(page: &'a str, body_start: usize) -> Self {
        let (blocks, headings, styles, misplaced) = Default::default();
        let mut document = Self { page, blocks, headings, styles, misplaced };
        // A heading's id depends on all that has taken one before it.
        let mut ids = DocutilsIds::default();
        for block in blocks::scan(page, body_start) {
            let markup = match &block {
                Block::Title(Title { text: span, .. }) | Block::Prose { span, .. } => {
                    inline::scan(page, span.clone())
                }
                Block::Cell(lines) => inline::scan_cell(page, lines),
                _ => Vec::new(),
            };
            match &block {
                Block::Title(title) => document.add_title(title, &markup, &mut ids),
                Block::Prose { .. } | Block::Cell(_) => document.take_ids(&markup, &mut ids),
                Block::Target { name, .. } => ids.take(name.unwrap_or_default()),
                Block::Footnote { label, .. } => ids.take(label),
                // With content it is an error.
                Block::Directive { call, .. }
                    if call.name == "image" && !call.content.is_empty() => {}
                Block::Directive { call, .. } if call.name == "contents" => {
                    let title = &page[call.argument.clone()];
                    ids.take(if title.is_empty() { "contents" } else { title });
                }
                Block::Directive { call, .. } => {
                    call.option("name").into_iter().for_each(|name| ids.take(&page[name]))
                }
                Block::Table(_) | Block::Verbatim(_) | Block::Substitution { .. } => {}
            }
            document.blocks.push((block, markup));
        }
        document
    }

    fn add_title(&mut self, title: &Title, markup: &[Inline<'_>], ids: &mut DocutilsIds) {
        let text = plain_text(self.page, title.text.clone(), markup);
        let known = self.styles.iter().position(|style| *style == title.style);
        // There are only 64 styles.
        let level = known.unwrap_or(self.styles.len()) as u8 + 1;
        if level > self.headings.last().map_or(0, |above| above.level) + 1 {
            return self.misplaced.push(text);
        }
        if known.is_none() {
            self.styles.push(title.style);
        }
        self.take_ids(markup, ids);
        self.headings.push(Heading {
            level,
            anchor: ids.next(&text),
            text,
            nested: false,
            start: title.overline.start,
            open: title.overline.clone(),
            title: title.text.clone(),
            close: title.underline.clone(),
            end: next_line(self.page, title.underline.end),
        });
    }

    fn take_ids(&self, markup: &[Inline<'_>], ids: &mut DocutilsIds) {
        for one in markup {
            match one.kind {
                Kind::Footnote => ids.take(""),
                // One is for the message about it.
                Kind::Unclosed => (0..2).for_each(|_| ids.take("")),
                _ => self.defined_by(one).iter().for_each(|(name, _)| ids.take(name)),
            }
        }
    }

    /// The name that an inline target or a `` `name <address>`_ `` defines, and the place of that address.
    pub fn defined_by(&self, markup: &Inline<'_>) -> Option<(String, Option<Range<usize>>)> {
        match (markup.kind, split_title(self.page, markup.inside.clone())) {
            (Kind::Target, _) => Some((name_of(&self.page[markup.inside.clone()]), None)),
            (Kind::Reference { is_anonymous: false }, (Some(title), address)) => {
                let name = if title.is_empty() { address.clone() } else { title };
                Some((name_of(&self.page[name]), Some(address)))
            }
            _ => None,
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Range<usize>> {
        self.blocks.iter().filter_map(|(block, _)| match block {
            Block::Table(span) => Some(span),
            _ => None,
        })
    }

    /// All inline markup, each with whether its place is doubtful.
    pub fn markup(&self) -> impl Iterator<Item = (&Inline<'a>, bool)> {
        self.blocks.iter().flat_map(|(block, markup)| {
            markup.iter().map(move |one| {
                (one, matches!(block, Block::Prose { is_doubtful: true, .. } | Block::Cell(_)))
            })
        })
    }

    /// The place of the name, if the link of a target or the address of a reference is `name_`.
    pub fn name_in(&self, link: Range<usize>) -> Option<Range<usize>> {
        let name = self.page[link.clone()]
            .strip_suffix('_')
            .filter(|name| !name.ends_with('\\') && !name.contains("://"))?;
        let quotes = usize::from(name.len() > 1 && name.starts_with('`') && name.ends_with('`'));
        Some(link.start + quotes..link.end - 1 - quotes)
    }

    /// The place of the name that a reference asks for. `None` for other markup, and for a
    /// reference that has an address or is anonymous.
    pub fn asked_by(&self, markup: &Inline<'_>) -> Option<Range<usize>> {
        match (markup.kind, split_title(self.page, markup.inside.clone())) {
            (Kind::Reference { .. }, (Some(_), address)) => self.name_in(address),
            (Kind::Reference { is_anonymous: false } | Kind::Substitution("_"), _) => {
                Some(markup.inside.clone())
            }
            _ => None,
        }
    }
}

/// A name as it is written, in the form in which docutils compares two.
pub(super) fn name_of(source: &str) -> String {
    fold_name(&unescape(source))
}
