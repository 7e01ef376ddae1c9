//! XWiki's links, for lint and for repairs.

use wikismith_markup::xwiki::{self, ReferenceKind};
use wikismith_markup::{Splice, Syntax};
use wikismith_wiki::{
    Doubt, Error, ErrorKind, NewTarget, Page, PageId, Result, ServedLink, ServedLinks, Sources,
};

use crate::names::{Reference, SpacePath};
use crate::store::XWikiStore;
use crate::targets::Target;

const OLD_SYNTAX: &str = "xwiki/2.0";
/// The anchors of the tabs below every page.
const TABS: [&str; 4] = ["Attachments", "Comments", "History", "Information"];
const CAVEAT: &str = "XWiki's search index named the pages whose links were checked. It lacks hidden pages, and before XWiki 14.8 has no links.";

/// The references of a page that lead to a page or an attachment, each with whether it is in
/// Syntax 2.0. An include is the same in both versions.
fn references(page: &Page) -> Vec<(xwiki::Reference, bool)> {
    let with_version = |one: xwiki::Reference| {
        let is_old =
            page.syntax_name == OLD_SYNTAX && !matches!(one.kind, ReferenceKind::Include { .. });
        Target::parse(&one.link.target, one.kind, is_old).is_some().then_some((one, is_old))
    };
    xwiki::references(&page.text).into_iter().filter_map(with_version).collect()
}

impl ServedLinks for XWikiStore {
    fn links(&self, page: &Page, from: &PageId) -> Result<Option<Vec<ServedLink>>> {
        if page.syntax != Syntax::XWiki {
            return Ok(None);
        }
        let (from, wiki) = (self.reference(from.as_str())?, &self.client.config.wiki);
        let mut links = Vec::new();
        for (reference, is_old) in references(page) {
            let Some(target) = Target::parse(&reference.link.target, reference.kind, is_old) else {
                continue;
            };
            let (documents, file) =
                (target.documents(&from.in_language(None), wiki, is_old), target.file_name());
            // A reader of a translation gets other pages in that language too, where they have it.
            let language = from.language().filter(|_| file.is_none());
            let in_language = |page: &Reference| {
                language.map(|_| page.in_language(language)).into_iter().chain([page.clone()])
            };
            let anchor = if is_old { target.anchor.map(str::to_owned) } else { reference.anchor };
            links.push(ServedLink {
                pages: documents
                    .iter()
                    .flat_map(in_language)
                    .map(|page| page.id())
                    .collect::<Result<_>>()?,
                anchor: anchor.filter(|anchor| !anchor.is_empty() && file.is_none()),
                file,
                is_include: matches!(reference.kind, ReferenceKind::Include { .. }),
                doubt: (!reference.is_certain).then_some(Doubt::Macro),
                link: reference.link,
            });
        }
        Ok(Some(links))
    }

    fn respell(
        &self,
        page: &Page,
        changes: &[(usize, NewTarget<'_>)],
    ) -> Result<Vec<Option<Vec<Splice>>>> {
        let all = if changes.is_empty() { Vec::new() } else { references(page) };
        let respell =
            |(position, new): &(usize, NewTarget<'_>)| {
                let to = new.page.map(|id| self.reference(id.as_str())).transpose()?;
                Ok(all.get(*position).and_then(|(reference, is_old)| {
                    let target = Target::parse(&reference.link.target, reference.kind, *is_old)?;
                    let (in_target, in_parameter) = match target.file_name() {
                        Some(_) => (None, reference.anchor.as_deref()),
                        None if *is_old => (new.anchor, reference.anchor.as_deref()),
                        None => (None, new.anchor),
                    };
                    Some(reference.respelled(
                        &target.respelled(to.as_ref(), in_target, *is_old)?,
                        in_parameter,
                    ))
                }))
            };
        changes.iter().map(respell).collect()
    }

    /// An image has an id made of `I` and its reference.
    fn may_generate_anchor(&self, key: &str) -> bool {
        key.starts_with('I') || TABS.contains(&key)
    }

    fn short_name(&self, id: &PageId) -> String {
        self.reference(id.as_str())
            .map_or_else(|_| id.to_string(), |page| page.default_title().to_owned())
    }

    fn sources(&self, ids: &[PageId]) -> Result<Sources> {
        let pages = ids.iter().map(|id| Ok(self.reference(id.as_str())?.in_language(None)));
        let mut pages: Vec<Reference> = pages.collect::<Result<_>>()?;
        pages.dedup();
        let [linking, others] = [self.linking_to(&pages)?, self.client.just_saved()?]
            .map(|pages| pages.iter().map(Reference::id).collect::<Result<_>>());
        Ok(Sources { linking: linking?, others: others?, caveat: Some(CAVEAT) })
    }

    fn children_moved(&self, page: &Page, to: &PageId) -> Result<Vec<(PageId, PageId)>> {
        let Some((from, to)) = self.moved_spaces(&page.id, to)? else { return Ok(Vec::new()) };
        let children = self.client.movable_below(&from)?;
        let pairs = children.iter().filter_map(|child| Some((child, child.moved(&from, &to)?)));
        pairs.map(|(old, new)| Ok((old.id()?, new.id()?))).collect()
    }

    fn translations_moved(&self, page: &Page, to: &PageId) -> Result<Vec<(PageId, PageId)>> {
        let to = self.reference(to.as_str())?;
        let pair = |id: &PageId| {
            Ok((id.clone(), to.in_language(self.reference(id.as_str())?.language()).id()?))
        };
        page.facts.translations.iter().map(pair).collect()
    }

    fn pages_below(&self, from: &PageId, to: &PageId) -> Result<Vec<PageId>> {
        let Some((_, to)) = self.moved_spaces(from, to)? else { return Ok(Vec::new()) };
        let all = self.client.pages_below(&to)?;
        if all.has_others {
            let message = format!("{to} has pages that this account may not view");
            return Err(Error::new(ErrorKind::Forbidden, message, "Choose another place."));
        }
        all.viewable.iter().map(|one| one.page.id()).collect()
    }

    /// Syntax 2.0 would take `doc` for the name of a wiki.
    fn new_link(&self, from: &Page, to: &Page) -> Option<String> {
        let link = from.syntax.link(to.id.as_str(), &to.title)?;
        Some(if from.syntax_name == OLD_SYNTAX { link.replacen(">>doc:", ">>", 1) } else { link })
    }
}

impl XWikiStore {
    /// The old and the new space, if the move of this page is that of a whole space.
    fn moved_spaces(&self, from: &PageId, to: &PageId) -> Result<Option<(SpacePath, SpacePath)>> {
        let (from, to) = (self.reference(from.as_str())?, self.reference(to.as_str())?);
        if !from.is_nested() || from.language().is_some() {
            return Ok(None);
        } else if from.space().holds(&to) {
            let message = format!("{from} cannot move to {to}, which lies below it");
            return Err(Error::invalid(message, "Choose a place outside the page."));
        }
        Ok(to.is_nested().then(|| (from.space().clone(), to.space().clone())))
    }
}
