//! The table `output.html.redirect` of `book.toml`.

use wikismith_markup::lines::line_ending;
use wikismith_markup::{Link, LinkRole, LinkStyle, Splice, splice};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Node, Result};

use crate::settings::{Document, Editor, Leaf};
use crate::site_files::SiteFiles;

const TABLE: [&str; 3] = ["output", "html", "redirect"];

#[derive(Debug)]
pub(super) struct Redirects {
    pub file: String,
}

/// The folder of the old address, at which the new one starts.
fn start_of(leaf: &Leaf<'_>) -> String {
    let old = leaf.keys().last().and_then(|old| Href::parse(old));
    old.map(|old| paths::folder(&old.from("")).to_owned()).unwrap_or_default()
}

impl SiteFiles for Redirects {
    fn paths(&self) -> Vec<String> {
        vec![self.file.clone()]
    }

    /// A new address is given from the book's top, so that it can be followed without its old one.
    fn references(&self, file: &Document) -> Vec<Link> {
        let link = |leaf: &Leaf<'_>| {
            leaf.keys().split_last().filter(|(_, table)| **table == TABLE)?;
            let href = Href::parse(leaf.text)?;
            if leaf.is_key && href.rest.is_empty() {
                return Some(leaf.link(LinkStyle::Html, LinkRole::Redirected));
            } else if leaf.is_key {
                // One with a fragment takes only that section's place, and needs the page.
                let target = format!("/{}", paths::encode(&href.from("")));
                return Some(Link { target, ..leaf.link(LinkStyle::Path, LinkRole::Setting) });
            }
            let target = format!("/{}{}", paths::encode(&href.from(&start_of(leaf))), href.rest);
            let is_relative = !href.is_absolute() && !href.path.is_empty();
            let link = leaf.link(LinkStyle::Html, LinkRole::Setting);
            (!href.path.is_empty()).then_some(if is_relative {
                Link { target, ..link }
            } else {
                link
            })
        };
        file.root.leaves().iter().filter_map(link).collect()
    }

    fn written(&self, file: &Document, link: &Link, target: &str) -> String {
        let relative = file.leaf_of(link).and_then(|leaf| {
            let (old, new) = (Href::parse(leaf.text)?, Href::parse(target)?);
            if leaf.is_key {
                return Some(format!("/{}{}", new.from(""), old.rest));
            }
            let old = Href { path: old.path.trim_end_matches('/').to_owned(), rest: new.rest };
            Some(old.leading_to(&start_of(&leaf), &new.from("")))
        });
        Editor(file).string(relative.as_deref().unwrap_or(target), &link.target_span)
    }

    /// The old address of a section's redirect moves with its page, and the new one starts there.
    fn rebased(&self, old: &Document, new: &str) -> Option<String> {
        let new = &Document::parse(&old.path, new.to_owned()).ok()?;
        let rebased = |(before, leaf): (&Leaf<'_>, &Leaf<'_>)| {
            leaf.keys().split_last().filter(|(_, table)| **table == TABLE && !leaf.is_key)?;
            let (old_start, start) = (start_of(before), start_of(leaf));
            let href = Href::parse(leaf.text).filter(|_| old_start != start)?;
            let is_relative = !href.is_absolute() && !href.path.is_empty();
            let way = is_relative.then(|| href.leading_to(&start, &href.from(&old_start)))?;
            let span = leaf.node.span.clone();
            Some(Splice { text: Editor(new).string(&way, &span), span })
        };
        let (before, after) = (old.root.leaves(), new.root.leaves());
        let mut splices: Vec<Splice> = before.iter().zip(&after).filter_map(rebased).collect();
        splices.sort_by_key(|one| one.span.start);
        (!splices.is_empty()).then(|| splice(&new.text, &splices))
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String> {
        let leaf = file.leaf_of(link)?;
        // The redirects of an old page's sections cannot stay without that of the page.
        let start = format!("{}#", leaf.keys().last()?);
        let is_of_section = |other: &Leaf<'_>| other.is_key && other.text.starts_with(&start);
        let section = file.root.leaves().into_iter().find(is_of_section).filter(|_| !leaf.is_key);
        Editor(file).remove(*section.unwrap_or(leaf).trail.last()?)
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        Ok(Some(self.file.clone()))
    }

    fn with_redirect(
        &self,
        path: &str,
        text: &str,
        old: Node<'_>,
        new: Node<'_>,
    ) -> Option<String> {
        if old.address == new.address {
            return Some(text.to_owned());
        }
        let file = Document::parse(path, text.to_owned()).ok()?;
        let (editor, eol) = (Editor(&file), line_ending(text));
        let way = paths::encode(&paths::relative(paths::folder(old.address), new.address));
        let [from, to] =
            [&format!("/{}", old.address), &way].map(|address| editor.string(address, &(0..0)));
        let pair = format!("{from} = {to}");
        match file.root.at(&TABLE) {
            Some(table) if table.pairs().is_empty() && !editor.has_brackets(table) => {
                editor.replace(table.span.end..table.span.end, &format!("{eol}{pair}"))
            }
            Some(table) => editor.append(table, &pair),
            None => {
                let end = text.trim_end().len();
                editor.replace(
                    end..text.len(),
                    &format!("{eol}{eol}[{}]{eol}{pair}{eol}", TABLE.join(".")),
                )
            }
        }
    }
}
