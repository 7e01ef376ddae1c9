//! The references of a page in reStructuredText, and the names that references can ask for.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::blocks::Block;
use super::document::{Document, name_of};
use super::inline::{Kind, plain_text, unescape};
use crate::docutils_ids::docutils_id;
use crate::lines::one_line;
use crate::sphinx::{fold_name, name_anchor, role_link, split_title};
use crate::survey::{conflict_marker, summary_of};
use crate::{Anchor, Link, LinkRole, LinkStyle, Survey};

impl Document<'_> {
    /// In page order.
    pub(super) fn links(&self) -> Vec<Link> {
        let mut links = Vec::new();
        for (block, _) in &self.blocks {
            match block {
                Block::Directive { call, .. } => links.extend(call.links(self.page)),
                Block::Target { link, .. } => links.extend(match self.name_in(link.clone()) {
                    Some(name) => Some(self.by_name(name, link.clone())),
                    None => self.by_address(link.clone()),
                }),
                _ => {}
            }
        }
        for (markup, is_doubtful) in self.markup() {
            let (span, inside) = (markup.span.clone(), markup.inside.clone());
            links.extend(match (markup.kind, self.asked_by(markup)) {
                // What only may be a reference is repaired, and is never reported.
                (_, Some(name)) if is_doubtful => {
                    Some(Link { role: LinkRole::Unused, ..self.by_name(name, span) })
                }
                (_, Some(name)) => Some(self.by_name(name, span)),
                (Kind::Role(name), _) => role_link(self.page, name, inside, span),
                (Kind::Reference { .. }, _) => {
                    let (title, address) = split_title(self.page, inside);
                    title.and_then(|_| self.by_address(address))
                }
                _ => None,
            });
        }
        // A target that goes on in the next line of its cell has other cells in between.
        let tables: Vec<&Range<usize>> = self.tables().collect();
        links.retain(|Link { target_span: place, .. }| {
            let table = tables.get(tables.partition_point(|table| table.end <= place.start));
            !(table.is_some_and(|table| table.contains(&place.start))
                && self.page[place.clone()].contains('\n'))
        });
        links.sort_by_key(|link| link.target_span.start);
        links
    }

    fn by_name(&self, name: Range<usize>, span: Range<usize>) -> Link {
        let link = Link::verbatim(LinkStyle::Name, self.page, name);
        Link { target: one_line(&unescape(&link.target), usize::MAX), span, ..link }
    }

    fn by_address(&self, address: Range<usize>) -> Option<Link> {
        let link = Link::verbatim(LinkStyle::Html, self.page, address);
        let target: String = unescape(&link.target).split_whitespace().collect();
        // Docutils makes a link for mail of what looks like such an address.
        let is_mail = target.contains('@') && !target.contains('/');
        (!target.is_empty() && !is_mail).then_some(Link { target, ..link })
    }

    /// The names that any page of a Sphinx site can refer to, each with its offset.
    pub(super) fn labels(&self) -> Vec<(String, usize)> {
        let of_blocks = self.blocks.iter().filter_map(|(block, _)| match block {
            Block::Target { span, name: Some(name), link } if link.is_empty() => {
                Some((name_of(name), span.start))
            }
            Block::Directive { span, call } => {
                Some((fold_name(&self.page[call.option("name")?]), span.start))
            }
            _ => None,
        });
        let inline = self.markup().filter(|(markup, _)| markup.kind == Kind::Target);
        of_blocks
            .chain(
                inline.map(|(markup, _)| {
                    (name_of(&self.page[markup.inside.clone()]), markup.span.start)
                }),
            )
            .collect()
    }

    /// The other names that its own references can ask for, but for those of headings. Each has
    /// its offset.
    fn other_names(&self) -> Vec<(String, usize)> {
        let of_blocks = self.blocks.iter().filter_map(|(block, _)| match block {
            Block::Target { name, link, span } if !link.is_empty() => {
                Some((name_of((*name)?), span.start))
            }
            Block::Footnote { label, span } => {
                Some((fold_name(label.trim_start_matches('#')), span.start))
            }
            Block::Directive { call, span } if call.name == "contents" => {
                let title = fold_name(&self.page[call.argument.clone()]);
                Some((if title.is_empty() { "contents".to_owned() } else { title }, span.start))
            }
            _ => None,
        });
        let inline = self.markup().filter_map(|(markup, _)| {
            let (name, address) = self.defined_by(markup)?;
            address.map(|_| (name, markup.span.start))
        });
        of_blocks.chain(inline).collect()
    }

    /// The positions of the headings that a name finds: it is no target's, and no other heading's.
    pub(super) fn named_headings(&self) -> HashMap<String, usize> {
        let targets = self.blocks.iter().filter_map(|(block, _)| match block {
            Block::Target { name, .. } => name.map(name_of),
            _ => None,
        });
        let (mut taken, mut named): (HashSet<String>, _) = (targets.collect(), HashMap::default());
        for (position, heading) in self.headings.iter().enumerate() {
            let name = fold_name(&heading.text);
            if named.insert(name.clone(), position).is_some() {
                taken.insert(name);
            }
        }
        named.retain(|name, _| !taken.contains(name));
        named
    }

    pub(super) fn survey(&self) -> Survey {
        let named: HashSet<usize> = self.named_headings().into_values().collect();
        let of_headings = self.headings.iter().enumerate().map(|(position, heading)| Anchor {
            name: named.contains(&position).then(|| name_anchor(&heading.text)),
            ..Anchor::of_heading(self.page, heading)
        });
        let labels = self.labels();
        let of_labels = labels.iter().flat_map(|(label, at)| {
            let in_html = Some(docutils_id(label)).filter(|id| id != label && !id.is_empty());
            let own = Anchor { name: Some(name_anchor(label)), ..Anchor::at(*at, label.clone()) };
            std::iter::once(own).chain(in_html.map(|id| Anchor::at(*at, id)))
        });
        let others =
            self.other_names().into_iter().map(|(name, at)| Anchor::at(at, name_anchor(&name)));
        let is_verbatim = |at: usize| {
            self.blocks
                .iter()
                .any(|(block, _)| matches!(block, Block::Verbatim(span) if span.contains(&at)))
        };
        let mut calls = self.blocks.iter().filter_map(|(block, _)| match block {
            Block::Directive { call, .. } => Some(call),
            _ => None,
        });
        Survey {
            links: self.links(),
            anchors: of_headings.chain(of_labels).chain(others).collect(),
            has_generated_text: calls.any(|call| call.generates_text()),
            conflict: conflict_marker(self.page, is_verbatim),
            title: self.headings.first().map(|first| first.text.clone()),
            headings: self.headings.iter().map(|heading| heading.text.clone() + "\n").collect(),
            summary: self.summary(),
            labels: labels.iter().map(|(name, _)| name.clone()).collect(),
            ..Survey::default()
        }
    }

    /// It comes from the first paragraph that lies in no other block.
    fn summary(&self) -> String {
        let first = self.blocks.iter().find_map(|(block, markup)| match block {
            Block::Prose { span, .. }
                if span.start <= 3 || self.page[..span.start].ends_with(['\n', '\r']) =>
            {
                Some(plain_text(self.page, span.clone(), markup))
            }
            _ => None,
        });
        summary_of(&first.unwrap_or_default())
    }
}
