//! What a saved change has left broken, as the wiki stands now. A write's own warnings are not kept.

use std::collections::HashSet;

use super::unrepaired;
use crate::indexed_page::LinkRef;
use crate::links::faults::Verdict;
use crate::links::graph::{CatalogGraph, Graph};
use crate::links::overlay::ChangedPage;
use crate::text::decode;
use crate::{
    FilePath, IndexedPage, LinkWarning, Mentions, Notice, PageOrFile, PageState, Result, Touched,
    Wiki,
};

/// What a reviewer should look at beside a diff.
#[derive(Debug, Default)]
pub struct Cautions {
    pub link_warnings: Vec<LinkWarning>,
    /// The lines that still name what has moved or gone. `None` where none were looked for.
    pub unrepaired: Option<Mentions>,
    pub notice: Notice,
}

/// `touched` is what [`read::change`](crate::read::change) gives. A wiki on a server has nothing to tell.
pub fn aftermath(wiki: &Wiki, touched: &[Touched]) -> Result<Cautions> {
    let (mut changed, mut left_files) = (Vec::new(), Vec::<&FilePath>::new());
    let mut added = Vec::new();
    for one in touched.iter().filter(|_| wiki.catalog().is_ok()) {
        match one {
            Touched::Page { before, after } => {
                if let Some(mut page) = then_and_now(wiki, before, after)? {
                    let left = after.as_ref().map(|state| entry_then(wiki, state)).transpose()?;
                    added.push(added_links(page.old.as_ref(), left.as_ref()));
                    without_later_losses(&mut page, left.as_ref());
                    changed.push(page);
                }
            }
            Touched::File { path, after: None, .. } | Touched::MovedFile { from: path, .. } => {
                left_files.extend(Some(path).filter(|path| !wiki.store().has_file(path.as_str())));
            }
            Touched::File { .. } | Touched::Symlink { .. } => {}
        }
    }
    let mut cautions = Cautions::default();
    if !changed.is_empty() || !left_files.is_empty() {
        cautions.link_warnings = broken_links(wiki, &changed, &added)?;
        let warnings = &cautions.link_warnings;
        cautions.unrepaired =
            unrepaired::still_there(wiki, (&changed, &left_files), warnings, &mut cautions.notice)?;
    }
    Ok(cautions)
}

fn entry_then(wiki: &Wiki, state: &PageState) -> Result<IndexedPage> {
    let catalog = wiki.catalog()?;
    let bytes = wiki.history().bytes(&PageOrFile::Page(state.id.clone()), &state.revision)?;
    let path = state
        .file
        .as_ref()
        .map_or_else(|| catalog.feed().path_of(&state.id, None), |file| file.path.to_string());
    Ok(catalog.entry_at(&state.id, &path, &decode(state.id.as_str(), bytes)?))
}

/// The targets of the links that a change has added. One with an old link's anchor was only spelled anew.
fn added_links(before: Option<&IndexedPage>, after: Option<&IndexedPage>) -> HashSet<String> {
    let old = || before.iter().flat_map(|page| page.links.iter());
    let targets: HashSet<&String> = old().map(|link| &link.target).collect();
    let anchors: HashSet<&String> =
        old().filter_map(|link| link.parsed.fragment.as_ref()).collect();
    let is_new = |link: &&LinkRef| {
        !targets.contains(&link.target)
            && link.parsed.fragment.as_ref().is_none_or(|name| !anchors.contains(name))
    };
    after
        .iter()
        .flat_map(|page| page.links.iter())
        .filter(is_new)
        .map(|link| link.target.clone())
        .collect()
}

/// The anchors that the change has `left` in a page's old place are not its fault if they are gone now.
fn without_later_losses(page: &mut ChangedPage, left: Option<&IndexedPage>) {
    if let Some((old, left)) = page.old.as_mut().zip(left).filter(|(old, left)| old.id == left.id) {
        let lost = old.anchors.iter().filter(|anchor| !left.has_anchor(anchor));
        old.anchors = lost.cloned().collect::<Vec<_>>().into();
    }
}

/// The page before the change, and as it is now. `None` if it has gone elsewhere since, or another
/// has come to its old place.
fn then_and_now(
    wiki: &Wiki,
    before: &Option<PageState>,
    after: &Option<PageState>,
) -> Result<Option<ChangedPage>> {
    let catalog = wiki.catalog()?;
    let old = before.as_ref().map(|state| entry_then(wiki, state)).transpose()?;
    let pages = catalog.pages()?;
    let now = |state: &Option<PageState>| Some(IndexedPage::clone(pages.get(&state.as_ref()?.id)?));
    let new = now(after);
    let is_replaced =
        now(before).is_some_and(|there| new.as_ref().is_none_or(|new| new.id != there.id));
    Ok((new.is_some() == after.is_some() && !is_replaced).then_some(ChangedPage { old, new }))
}

/// The broken ones among the links that each page has had `added`, and those to what it has lost.
fn broken_links(
    wiki: &Wiki,
    changed: &[ChangedPage],
    added: &[HashSet<String>],
) -> Result<Vec<LinkWarning>> {
    let (catalog, permissions) = (wiki.catalog()?, wiki.permissions());
    let (rules, pages) = (catalog.rules(), catalog.pages()?);
    let graph = CatalogGraph::new(&pages, wiki.files());
    let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
    let mut check = |page: &IndexedPage, link: &LinkRef| {
        let fault =
            Verdict::of(rules, &graph, (page, link), &graph.follow(page, &link.parsed)).fault();
        let fault =
            fault.filter(|fault| permissions.sees(&page.id) && !fault.is_hidden(permissions));
        if let Some(fault) =
            fault.filter(|_| seen.insert((page.id.clone(), link.line, link.target.clone())))
        {
            let (page, target) = (page.id.clone(), link.target.clone());
            warnings.push(LinkWarning {
                page,
                line: link.line,
                target,
                cause: fault.cause(permissions),
            });
        }
    };
    for (page, added) in changed.iter().zip(added) {
        if let Some(new) = &page.new {
            new.links
                .iter()
                .filter(|link| added.contains(&link.target))
                .for_each(|link| check(new, link));
        }
        let Some(old) = page.old.as_ref().filter(|_| page.loses_targets()) else { continue };
        let found_it = |link: &&LinkRef| {
            link.parsed.keys.iter().any(|key| old.keys.contains(key))
                && link
                    .parsed
                    .fragment
                    .as_ref()
                    .is_none_or(|name| old.has_anchor(&rules.anchor_key(name)))
        };
        for source in old.keys.iter().flat_map(|key| pages.asking_for(*key)) {
            source.links.iter().filter(found_it).for_each(|link| check(source, link));
        }
    }
    warnings.sort_by(|a, b| (&a.page, a.line).cmp(&(&b.page, b.line)));
    Ok(warnings)
}
