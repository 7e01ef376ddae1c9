//! The inline markup of reStructuredText as HTML.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use crate::render::context::Context;
use crate::render::html::{self, fragment, text};
use crate::render::sphinx::role;
use crate::rst::blocks::Block;
use crate::rst::document::{Document, name_of};
use crate::rst::inline::{Inline, Kind, plain_text, scan, unescape};
use crate::sphinx::{Call, fold_name, name_anchor, split_title};

/// What the references and substitutions of one page stand for.
pub(super) struct Prose<'a> {
    pub context: &'a Context<'a>,
    /// By its name, the place of each target's address.
    addresses: HashMap<String, Range<usize>>,
    /// The same for the anonymous targets that no reference has taken yet.
    anonymous: RefCell<VecDeque<Range<usize>>>,
    substitutions: HashMap<&'a str, &'a Call>,
}

impl<'a> Prose<'a> {
    pub fn new(context: &'a Context<'a>, document: &'a Document<'a>) -> Self {
        let inline = document.markup().filter_map(|(markup, _)| document.defined_by(markup));
        let mut addresses: HashMap<_, _> =
            inline.filter_map(|(name, address)| Some((name, address?))).collect();
        let (mut anonymous, mut substitutions) = (VecDeque::new(), HashMap::default());
        let mut blocks = document.blocks.iter().map(|(block, _)| block).peekable();
        while let Some(block) = blocks.next() {
            match (block, blocks.peek()) {
                (Block::Target { name: None, link, .. }, _) => anonymous.push_back(link.clone()),
                (Block::Target { name: Some(name), link, .. }, _) if !link.is_empty() => {
                    addresses.insert(name_of(name), link.clone());
                }
                (Block::Substitution { name, .. }, Some(Block::Directive { call, .. })) => {
                    substitutions.insert(*name, call);
                }
                _ => {}
            }
        }
        Self { context, addresses, anonymous: RefCell::new(anonymous), substitutions }
    }

    /// One paragraph, which is made of these `lines` and has this `markup`.
    pub fn html(&self, lines: &[Range<usize>], markup: &[Inline<'_>]) -> String {
        // In a table, other cells stand between the lines.
        let source = |span: Range<usize>| {
            let parts =
                lines.iter().filter(|line| line.start <= span.end && span.start <= line.end);
            let parts = parts
                .map(|line| &self.context.page[line.start.max(span.start)..line.end.min(span.end)]);
            parts.collect::<Vec<_>>().join("\n")
        };
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return String::new() };
        let (mut html, mut done) = (String::new(), first.start);
        for one in
            markup.iter().filter(|one| first.start <= one.span.start && one.span.end <= last.end)
        {
            html += &text(&unescape(&source(done..one.span.start)));
            html += &self.markup(one, &source(one.inside.clone()));
            done = one.span.end;
        }
        html + &text(&unescape(&source(done..last.end)))
    }

    /// `source` is the text within its marks.
    fn markup(&self, markup: &Inline<'_>, source: &str) -> String {
        let shown = || text(&unescape(source)).into_owned();
        match markup.kind {
            Kind::Emphasis if self.context.page[markup.span.clone()].starts_with("**") => {
                format!("<strong>{}</strong>", shown())
            }
            Kind::Emphasis => format!("<em>{}</em>", shown()),
            Kind::Literal => format!("<code>{}</code>", text(source)),
            Kind::Role(name) => role(self.context, name, source, markup.inside.clone()),
            Kind::Target => shown(),
            Kind::Unclosed => text(source).into_owned(),
            Kind::Footnote
                if self.context.has_ids
                    && source.len() > usize::from(source.starts_with(['#', '*'])) =>
            {
                let anchor = name_anchor(&fold_name(source.trim_start_matches('#')));
                format!("<sup><a href=\"{}\">{}</a></sup>", fragment(&anchor), shown())
            }
            Kind::Footnote => format!("<sup>{}</sup>", shown()),
            Kind::Reference { is_anonymous } => {
                let (title, target) = split_title(source, 0..source.len());
                let has_address = title.is_some();
                let label = text(&unescape(
                    &source[title.filter(|title| !title.is_empty()).unwrap_or(target)],
                ))
                .into_owned();
                self.reference(markup, source, is_anonymous && !has_address, &label)
            }
            Kind::Substitution("") => self.substitution(source),
            Kind::Substitution(marks) => {
                self.reference(markup, source, marks == "__", &self.substitution(source))
            }
        }
    }

    /// A reference by name leads where its target does, and that may be another name.
    fn reference(
        &self,
        markup: &Inline<'_>,
        source: &str,
        is_anonymous: bool,
        label: &str,
    ) -> String {
        const MOST_STEPS: usize = 5;
        let link_in = |span: Range<usize>| self.context.links_in(span).first();
        let place = if is_anonymous {
            self.anonymous.borrow_mut().pop_front()
        } else {
            Some(markup.inside.clone())
        };
        let mut link = place.and_then(link_in);
        for _ in 0..MOST_STEPS {
            let name = link
                .filter(|link| link.style == crate::LinkStyle::Name)
                .map(|link| fold_name(&link.target));
            let Some(address) = name.and_then(|name| self.addresses.get(&name)) else { break };
            link = link_in(address.clone());
        }
        let (_, address) = split_title(source, 0..source.len());
        match link {
            Some(link) => self.context.link(link, Some(label)),
            None if source[address.clone()].contains('@') => {
                let (open, close) =
                    html::external_link_tags(&format!("mailto:{}", &source[address]));
                format!("{open}{label}{close}")
            }
            None => label.to_owned(),
        }
    }

    /// One that the page does not define comes from the site's settings.
    fn substitution(&self, name: &str) -> String {
        let page = self.context.page;
        match self.substitutions.get(name) {
            Some(call) if call.name == "replace" => {
                let span = call.argument.start..call.content.end.max(call.argument.end);
                text(&plain_text(page, span.clone(), &scan(page, span))).into_owned()
            }
            Some(call) if call.name == "image" => {
                let link = self.context.links_in(call.argument.clone()).first();
                link.map(|link| self.context.picture(link, name, None)).unwrap_or_default()
            }
            _ => html::stand_in(&format!("|{name}|")),
        }
    }
}
