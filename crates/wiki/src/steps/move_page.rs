//! Giving a page another title, space or id.

use wikismith_markup::edit::{self, Operation};
use wikismith_markup::{Reach, SectionId};

use crate::links::relocations::MovedAnchor;
use crate::refusal::refusal;
use crate::write::privacy::check_name_hides;
use crate::{
    Draft, Error, ExpectedVersion, Page, PageId, PageRef, Place, Provider, Result, Space, Wiki,
    paths,
};

#[derive(Debug, Clone, Copy)]
pub enum MoveTo<'a> {
    /// The name follows from the title. Without a space, the page stays in its own.
    Title { title: &'a str, space: Option<&'a Space> },
    /// Exactly this id. The title stays.
    Id(&'a str),
}

/// Returns the page's new id.
pub fn move_page(
    draft: &mut Draft<'_>,
    name: &str,
    to: MoveTo<'_>,
    expected: Option<&ExpectedVersion>,
) -> Result<PageId> {
    let wiki = draft.wiki;
    let found = draft.find(name)?;
    let from = found.clone().map_or_else(|| wiki.names().parse_id(name), Ok)?;
    let (id, title) = match to {
        MoveTo::Id(name) => {
            (wiki.conventions().authoring.id_when_moved(&from, wiki.names().parse_id(name)?)?, None)
        }
        MoveTo::Title { title, space } => {
            let space = space.cloned().map_or_else(|| wiki.space_of(&from), Ok)?;
            (destination(draft, found.as_ref(), title.trim(), &space)?, Some(title.trim()))
        }
    };
    draft.describe("move", Some(&id), format!("Move {from} to {id}"));
    if found.is_none() {
        return if has_moved(draft, &from, &id)? { Ok(id) } else { Err(not_found(wiki, name)) };
    }

    let page = draft.open_to_remove(name)?;
    draft.check_page(&page, expected)?;
    if matches!(to, MoveTo::Title { space: None, .. }) {
        check_name_hides(draft, &page, &id)?;
    }
    let authoring = &wiki.conventions().authoring;
    let to = PageRef { id: id.clone(), title: title.unwrap_or(&page.title).to_owned() };
    let provider = wiki.capabilities().moves;
    if provider == Provider::PageByPage && id == from && to.title != page.title {
        return Err(Error::unsupported("give a page a title that has the same name")
            .with_hint("Choose a title that differs in more than letter case and punctuation."));
    }
    // A wiki that moves its pages itself saves no text with the move.
    let text = if to.title == page.title || provider == Provider::Store {
        page.text.clone()
    } else {
        draft.notice.extend(children_by_title(wiki, &page)?);
        draft.retitled.push((from.clone(), [page.title.clone(), to.title.clone()]));
        authoring.retitle(with_first_heading(draft, &page, &to)?, &to.title)?
    };
    draft.notice.extend(title.and_then(|_| authoring.title_notice(&to, &text)));
    draft.set_text(&from, text);
    draft.rename(&from, Place { id: to.id, title: to.title, file: None })?;
    Ok(id)
}

fn not_found(wiki: &Wiki, name: &str) -> Error {
    let holds_pages =
        |ids: Vec<PageId>| ids.iter().any(|id| paths::inside(name, id.as_str()).is_some());
    if wiki.catalog().is_ok() && wiki.pages().ids().is_ok_and(holds_pages) {
        return wiki
            .not_found(name)
            .with_hint("It is a folder. To move that, end both paths with a `/`.");
    }
    wiki.not_found(name)
}

/// Some themes build their navigation from a `parent` in the front matter, which is a title.
fn children_by_title(wiki: &Wiki, page: &Page) -> Result<Option<String>> {
    const MOST_NAMED: usize = 10;
    if !wiki.conventions().surroundings.is_project() {
        return Ok(None);
    }
    let (pages, title) = (wiki.pages().entries(&Space::default())?, page.title.to_lowercase());
    let names_it = |(key, value): (&str, &str)| {
        ["parent", "grand_parent", "ancestor"].contains(&key) && value == title
    };
    let children = pages.iter().filter(|child| child.properties.iter().any(names_it));
    let ids: Vec<&str> = children.map(|child| child.id.as_str()).collect();
    Ok((!ids.is_empty()).then(|| {
        let first = ids[..ids.len().min(MOST_NAMED)].join(", ");
        format!("The old title is still the `parent` in the front matter of {} pages, such as: {first}.", ids.len())
    }))
}

/// The page's text with the new title in its first heading, where that shows the title.
fn with_first_heading(draft: &mut Draft<'_>, page: &Page, to: &PageRef) -> Result<String> {
    let outline = page.outline();
    let is_title = |first: &SectionId| {
        let heading = outline.heading(*first);
        let is_shown = draft.wiki.conventions().authoring.shows_heading_as_title(&page.text);
        // Among several of the first level, one that differs from the title starts a section.
        let is_alone = || outline.ids().skip(2).all(|id| outline.heading(id).level > 1);
        heading.level == 1 && (heading.text.trim() == page.title || is_shown && is_alone())
    };
    let Some(first) = outline.ids().nth(1).filter(is_title) else { return Ok(page.text.clone()) };
    let rename = Operation::Rename { text: &page.syntax.escape_heading(&to.title) };
    let new = edit::apply(&outline, first, Reach::Body, rename).map_err(refusal)?.page;
    let [old_headings, new_headings] =
        [&outline, &new].map(|outline| outline.ids().skip(1).map(|id| outline.heading(id)));
    draft
        .moved
        .move_anchors(MovedAnchor::between((&page.id, old_headings), (&to.id, new_headings)));
    Ok(new.into_text())
}

/// A page that only changes its space keeps its name, which a person may have chosen.
fn destination(
    draft: &mut Draft<'_>,
    page: Option<&PageId>,
    title: &str,
    space: &Space,
) -> Result<PageId> {
    let wiki = draft.wiki;
    if let Some(id) = page
        && let Some(kept) = wiki.names().id_in_space(id, space)?
        && draft.read(id)?.title == title
    {
        return Ok(kept);
    }
    let by_title = wiki.id_for_title(title, space)?;
    let has_folders = wiki.capabilities().spaces && wiki.capabilities().moves == Provider::Catalog;
    let Some(id) = page.filter(|_| has_folders) else { return Ok(by_title) };
    let path = wiki.catalog()?.feed().path_of(id, None);
    if let Some(own) = wiki.conventions().authoring.id_when_retitled(&path, &by_title) {
        return Ok(own);
    }
    let kept =
        wiki.names().parse_id(&space.join(id.as_str().rsplit('/').next().unwrap_or_default()))?;
    let is_taken = |id| wiki.read_if_there(id).is_ok_and(|page| page.is_some());
    let keeps_name = draft.read(id)?.title == title && !is_taken(&by_title) && !is_taken(&kept);
    Ok(if keeps_name { kept } else { by_title })
}

/// Whether this very move was done already, as it is when its reply never came.
fn has_moved(draft: &mut Draft<'_>, from: &PageId, to: &PageId) -> Result<bool> {
    let last = if draft.get(to)?.is_some() {
        draft.wiki.history().revisions(to, 0, 1)?.pop()
    } else {
        None
    };
    Ok(last.is_some_and(|last| last.moved_from.as_ref() == Some(from)))
}
