//! A page as a draft for another wiki, with the files that it shows.

use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};

use crate::attachment::is_picture;
use crate::error::{ErrorKind, Result};
use crate::incoming::{Incoming, Reference};
use crate::limits;
use crate::links::files::Files;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::paths;
use crate::links::relink::respelled;
use crate::links::rules::Spelling;
use crate::names::{FilePath, PageId};
use crate::page::Page;
use crate::wiki::Wiki;

/// Where a link leads, with its fragment.
enum Found {
    Page(PageId, Option<String>),
    File(String),
    Nothing,
}

impl Wiki {
    /// In a wiki whose links we do not read, they stay as they are, and the attachments come along.
    pub fn export(&self, page: &Page) -> Result<Incoming> {
        let mut incoming = Incoming::new(&page.title, page.text.as_bytes());
        if self.backend.catalog().is_err() {
            for file in self.attachments(page)? {
                let reference = self.export_file(page, file.path.as_str(), &mut incoming)?;
                incoming.name_unmarked(reference);
            }
            return Ok(incoming.with_text(page.text.clone()));
        }
        let mut links = page.syntax.survey(&page.text).links;
        // The `!` of an embed is written anew with the rest of it.
        for link in links.iter_mut().filter(|link| link.style == LinkStyle::Wiki) {
            link.span.start -= usize::from(page.text[..link.span.start].ends_with('!'));
        }
        let mut marked = Vec::new();
        for (link, found) in self.follow_all(page, &links)? {
            let reference = match found {
                Found::Page(id, fragment) if self.sees(&id) => {
                    let heading = fragment.map(|name| self.heading_of(&id, &name)).transpose()?;
                    let id = Some(id).filter(|id| *id != page.id);
                    Some(Reference::Page { id, heading: heading.flatten() })
                }
                Found::File(path) => self.export_file(page, &path, &mut incoming)?,
                Found::Page(..) | Found::Nothing => None,
            };
            match reference {
                Some(reference) => marked.push((link, spelled(link, reference, &mut incoming))),
                None => incoming.warn(format!(
                    "The link {:?} finds nothing, and is left as it is.",
                    link.target
                )),
            }
        }
        let text = respelled(&page.text, marked);
        Ok(incoming.with_text(text))
    }

    fn follow_all<'l>(&self, page: &Page, links: &'l [Link]) -> Result<Vec<(&'l Link, Found)>> {
        let catalog = self.backend.catalog()?;
        let (entry, pages) = (catalog.entry_for(&page.id, None, &page.text), catalog.pages()?);
        let graph = CatalogGraph::new(&pages, Files::new(&*self.backend.store));
        let follow = |link: &'l Link| {
            let parsed = catalog.rules().parse_link(entry.node(), link)?;
            let found = match graph.follow(&entry, &parsed.hashed()) {
                Resolution::Page { entry, key, .. } => {
                    let is_in_name = key.is_some_and(|key| key < parsed.keys_with_hash);
                    Found::Page(entry.id.clone(), parsed.fragment.filter(|_| !is_in_name))
                }
                Resolution::File { path, .. } => Found::File(path),
                Resolution::Missing => Found::Nothing,
            };
            Some((link, found))
        };
        let is_in_text = |link: &&Link| {
            link.role != LinkRole::Property
                && !matches!(link.style, LinkStyle::Include | LinkStyle::Ref)
        };
        Ok(links.iter().filter(is_in_text).filter_map(follow).collect())
    }

    /// The text of the heading that a fragment names, if it names one.
    fn heading_of(&self, id: &PageId, fragment: &str) -> Result<Option<String>> {
        let (rules, page) = (self.backend.catalog()?.rules(), self.read(id)?);
        let is_wanted = |name: &String| rules.anchor_key(name) == rules.anchor_key(fragment);
        let anchors = page.syntax.survey(&page.text).anchors;
        let found = anchors.iter().find(|anchor| rules.anchor_names(anchor).iter().any(is_wanted));
        let mut headings = page.syntax.headings(&page.text).into_iter();
        let heading =
            headings.find(|heading| found.is_some_and(|found| found.id == heading.anchor));
        Ok(heading.map(|heading| heading.text))
    }

    fn export_file(
        &self,
        page: &Page,
        path: &str,
        incoming: &mut Incoming,
    ) -> Result<Option<Reference>> {
        let Ok(path) = FilePath::new(path) else { return Ok(None) };
        let bytes = match self.shared_file(&page.id, &path) {
            Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
            Err(error) => {
                incoming.warn(format!("{error}."));
                None
            }
            Ok(bytes) => bytes,
        };
        limits::check_draft(incoming.file_bytes())?;
        let name = paths::name(path.as_str());
        // MediaWiki's files go by a title such as `File:Name.png`.
        let name = name.split_once(':').map_or(name, |(_, name)| name).to_owned();
        Ok(bytes.map(|bytes| Reference::File { is_shown: is_picture(&name), name, bytes }))
    }
}

/// Wikis disagree on what `[[…]]` means, so such a link becomes an ordinary one.
fn spelled(link: &Link, mut reference: Reference, incoming: &mut Incoming) -> Spelling {
    let mut shows_picture = false;
    if let Reference::File { is_shown, .. } = &mut reference {
        *is_shown &= link.role == LinkRole::Embed;
        shows_picture = *is_shown;
    }
    if link.style != LinkStyle::Wiki {
        return Spelling::Target(incoming.mark(reference));
    }
    let name = match &reference {
        Reference::Page { id, .. } => id.as_ref().map_or("", |id| paths::name(id.as_str())),
        Reference::File { name, .. } => name,
    };
    let label = label_of(&link.target, name);
    let mark = if shows_picture { "!" } else { "" };
    Spelling::WholeLink(format!(
        "{mark}[{}]({})",
        Syntax::Markdown.escape(label),
        incoming.mark(reference)
    ))
}

/// The label may stand on either side of the `|`. It is the side that does not name the target.
fn label_of<'t>(target: &'t str, name: &str) -> &'t str {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let names_target = |side: &str| {
        letters(paths::name(side.split('#').next().unwrap_or_default()))
            == letters(&paths::decode(name))
    };
    match target.split_once('|') {
        Some((first, second)) if names_target(second) && !names_target(first) => first,
        // A number after a picture's name is its width.
        Some((first, second)) if second.parse::<u32>().is_ok() => first,
        Some((_, second)) => second,
        None => target,
    }
    .trim_end_matches('\\')
    .trim()
}
