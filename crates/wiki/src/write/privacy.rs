//! Keeping text that goes to another page as hidden as it was.
//!
//! A page can be hidden by its front matter, by its builder's rules, by not being listed, and by
//! its file's permissions.

use jiff::Timestamp;
use wikismith_markup::front_matter::{self, Metadata, Value, parse_date};

use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::{Draft, Error, ErrorKind, FilePath, Hint, Page, PageFile, PageId, Result, Strictness};

/// Who gets to see a page on its site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Audience {
    Nobody,
    /// Those who know its address.
    Told,
    Everyone,
}

/// The keys and values by which the common builders hide a page. They count for every flavour,
/// since the pages of a builder that we do not know have them too.
const SWITCHES: [(&str, &str, Audience); 7] = [
    ("draft", "true", Audience::Nobody),
    ("published", "false", Audience::Nobody),
    ("publish", "false", Audience::Nobody),
    ("private", "true", Audience::Nobody),
    ("headless", "true", Audience::Nobody),
    ("unlisted", "true", Audience::Told),
    ("hidden", "true", Audience::Told),
];

/// A key of front matter that hides its page.
struct Mark {
    key: &'static str,
    /// `None` for a value that cannot be copied.
    value: Option<String>,
    audience: Audience,
}

fn marks(draft: &Draft<'_>, page: &Page) -> Vec<Mark> {
    let (metadata, now) = (page.syntax.metadata(&page.text), draft.terms.clock);
    let mark = |key, value: Option<&str>, audience| Mark {
        key,
        value: value.map(str::to_owned),
        audience,
    };
    let switches =
        SWITCHES.into_iter().filter(|(key, value, _)| metadata.word(key).as_deref() == Some(value));
    let mut marks: Vec<Mark> =
        switches.map(|(key, value, audience)| mark(key, Some(value), audience)).collect();

    let is_site =
        draft.wiki.catalog().is_ok_and(|all| all.rules().strictness() == Strictness::Site);
    let dates: [(_, &dyn Fn(Timestamp) -> bool); 3] = [
        ("publishDate", &|date| date > now),
        ("expiryDate", &|date| date < now),
        ("date", &|date| date > now && is_site),
    ];
    for (key, hides) in dates {
        let date = metadata.text(key).filter(|date| parse_date(date).is_some_and(hides));
        marks.extend(date.map(|date| mark(key, Some(date), Audience::Nobody)));
    }
    // Hugo's table of build options, as in `build: {render: never}`.
    let block = &page.text[..page.syntax.body_start(&page.text)];
    let is_off =
        |key: &&str| metadata.has(key) && metadata.list(key).is_empty() && block.contains("never");
    marks.extend(
        ["build", "_build"].into_iter().filter(is_off).map(|key| mark(key, None, Audience::Nobody)),
    );
    marks
}

/// Whether the page is in the wiki's listing, or is going to be. It is where there is no listing.
fn is_listed(draft: &Draft<'_>, id: &PageId) -> Result<bool> {
    let Ok(catalog) = draft.wiki.catalog() else { return Ok(true) };
    let Some(listing) = catalog.rules().listing().filter(|listing| listing != id) else {
        return Ok(true);
    };
    if draft.has_created(id) {
        return Ok(!draft.unlisted.contains(id));
    }
    let pages = catalog.pages()?;
    let graph = CatalogGraph::new(&pages, draft.wiki.files());
    Ok(pages.get(&listing).is_none_or(|listing| {
        let mut ends = listing.links.iter().map(|link| graph.follow(listing, &link.parsed));
        ends.any(|end| matches!(end, Resolution::Page { entry, .. } if entry.id == *id))
    }))
}

fn audience(draft: &Draft<'_>, page: &Page) -> Result<Audience> {
    let is_built = draft.wiki.catalog().map_or(Ok(true), |catalog| {
        catalog.is_built(&catalog.feed().path_of(&page.id, None), &page.syntax.metadata(&page.text))
    })?;
    if !is_built || !is_listed(draft, &page.id)? {
        return Ok(Audience::Nobody);
    }
    Ok(marks(draft, page).iter().map(|mark| mark.audience).min().unwrap_or(Audience::Everyone))
}

/// The file whose permissions the page has, or is going to get.
fn model_file(page: &Page) -> Option<&FilePath> {
    page.file.as_ref().map(|file| file.like.as_ref().unwrap_or(&file.path))
}

/// Refuses to give text of `from` to the page `into`, if more people would then see it.
pub(crate) fn check_stays_hidden(draft: &Draft<'_>, from: &Page, into: &Page) -> Result<()> {
    draft.wiki.store().check_text_transfer(&from.id, &into.id)?;
    // In a vault, only the notes that ask for it are published.
    let asks = |page: &Page| {
        let metadata: Metadata = page.syntax.metadata(&page.text);
        metadata.word("publish").as_deref() == Some("true")
    };
    let is_private = |file| draft.wiki.store().is_more_private(file, model_file(into));
    let (cause, hint) = if audience(draft, from)? < audience(draft, into)?
        || asks(into) && !asks(from)
    {
        (
            "is a draft, unlisted or not published, unlike",
            "Nothing was written. Publish the source page first, or choose a target that is as hidden.",
        )
    } else if model_file(from).is_some_and(is_private) {
        (
            "is in a file that fewer users can read than that of",
            "Nothing was written. Publish the source page first, by giving its file the target's permissions, or choose a target that is as private.",
        )
    } else {
        return Ok(());
    };
    let message = format!("This would show hidden text: {} {cause} {}", from.id, into.id);
    Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
}

/// Adds the page `new`, which holds text of `from`, and hides it in the same ways.
pub(crate) fn create_as_hidden_as(draft: &mut Draft<'_>, from: &Page, mut new: Page) -> Result<()> {
    for Mark { key, value, .. } in marks(draft, from) {
        // A key that cannot be set leaves the page in the open, which is refused below.
        let marked =
            value.and_then(|value| front_matter::set(&new.text, key, Value::Word(&value)).ok());
        new.text = marked.unwrap_or(new.text);
    }
    let store = draft.wiki.store();
    store.check_text_transfer(&from.id, &new.id)?;
    if let Some(like) = model_file(from).filter(|file| store.is_more_private(file, None)) {
        let path = match &new.file {
            Some(file) => file.path.clone(),
            None => FilePath::new(draft.wiki.catalog()?.feed().path_of(&new.id, None))?,
        };
        // The file behind a symbolic link may be private only through its folder, where the new one is not.
        let file = match from.file.clone().filter(|_| draft.wiki.linked_file(&from.id).is_none()) {
            Some(file) => PageFile { path, like: Some(like.clone()), ..file },
            None => PageFile { path, mode: Some(0o600), owner: None, like: None },
        };
        new.file = Some(file);
    }
    let id = new.id.clone();
    if !is_listed(draft, &from.id)? {
        draft.unlisted.push(id.clone());
    }
    draft.sources.insert(id.clone(), from.id.clone());
    draft.create(new)?;
    let new = draft.read(&id)?;
    if audience(draft, from)? >= audience(draft, &new)? {
        return Ok(());
    }
    let message = format!(
        "This would show hidden text: {id} cannot be hidden in the way that {} is",
        from.id
    );
    let hint = "Nothing was written. Publish the source page first, or create a page that is as hidden, and move the section there.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
}

/// Refuses a new title that would publish a page whose file's name is all that hides it.
pub(crate) fn check_name_hides(draft: &Draft<'_>, page: &Page, new_id: &PageId) -> Result<()> {
    let Ok(catalog) = draft.wiki.catalog() else { return Ok(()) };
    let metadata = page.syntax.metadata(&page.text);
    let [was, is] = [&page.id, new_id]
        .map(|id| catalog.is_built(&catalog.feed().path_of(id, Some(&page.id)), &metadata));
    if was? || !is? {
        return Ok(());
    }
    let message = format!("{} is not published under its name, and would be as {new_id}", page.id);
    let hint = "Nothing was written. Give the exact new path as {new_id}: one that hides it, or that one to publish it.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, Hint::Naming(hint)))
}
