//! Keeping a write from changing which pages a site's builder makes, unless it is asked to.

use wikismith_markup::front_matter::Metadata;

use crate::links::addresses::Addresses;
use crate::links::graph::{CatalogGraph, Graph};
use crate::links::overlay::{ChangedPage, Overlay};
use crate::{ChangeSet, Error, ErrorKind, IndexedPage, PageId, Result, Strictness, Wiki};

/// Refuses a write after which one page keeps another off the site. `named` is the page that the
/// caller has named. Returns a notice for each page that is built, or is not, against expectation.
pub(super) fn check(
    wiki: &Wiki,
    changes: &ChangeSet,
    named: Option<&PageId>,
) -> Result<Vec<String>> {
    let is_fixed = |folder: &&crate::FilePath| {
        wiki.conventions().surroundings.is_fixed_folder(folder.as_str())
    };
    if let Some(folder) = changes.moved_folder().map(|(old, _)| old).filter(is_fixed) {
        let message = format!("The site's builder looks for {folder}/ by that name");
        return Err(Error::new(
            ErrorKind::UnsafeEdit,
            message,
            "Nothing was written. Move the pages or folders in it.",
        ));
    }
    let catalog = wiki.catalog().ok().filter(|all| all.rules().strictness() == Strictness::Site);
    let has_arrivals = changes.pages().iter().any(|change| change.place().is_some());
    let Some(catalog) = catalog.filter(|_| has_arrivals) else { return Ok(Vec::new()) };
    let changed = ChangedPage::all(catalog, changes.pages());
    let pages = catalog.pages()?;
    let before = CatalogGraph::new(&pages, wiki.files());
    let after = Overlay::with_files(&before, &changed, changes.files());
    let name = |page: &IndexedPage| {
        if wiki.permissions().sees(&page.id) { page.id.as_str() } else { "another page" }.to_owned()
    };

    let mut addresses = Addresses::new(catalog.rules());
    for old in pages.entries() {
        let Some(new) = after.successor(&old.id) else { continue };
        if let Some(hider) = after.hider_of(new).filter(|_| before.is_built(old)) {
            return Err(refusal(format!(
                "Beside {}, {} would not be built",
                name(hider),
                name(new)
            )));
        } else if new.path == old.path {
            addresses.claim(&after, new);
        }
    }
    let mut notices = Vec::new();
    // The rules here are those from before the write, and a repair of the settings may hide a page again.
    let writes_settings = changes.files().iter().any(|file| !file.leaves_its_place());
    let is_place_built =
        |page: &IndexedPage| catalog.rules().is_published(&page.path, &Metadata::default());
    for ChangedPage { old, new } in &changed {
        let old = old.as_ref();
        let Some(new) = new.as_ref().filter(|new| old.is_none_or(|old| old.path != new.path))
        else {
            continue;
        };
        let is_freed = old.is_some_and(|old| before.hider_of(old).is_some()) && after.is_built(new);
        let has_shared_address = |old: &IndexedPage| old.address == new.address;
        let rival = addresses.claim(&after, new).filter(|_| !old.is_some_and(has_shared_address));
        if is_freed && Some(&new.id) != named {
            return Err(refusal(format!(
                "{} is a part of its bundle, and would become a page",
                new.id
            )));
        } else if let Some(rival) = rival {
            return Err(refusal(format!("{} would have the address of {}", new.id, name(rival))));
        } else if old.is_none_or(is_place_built) && !is_place_built(new)
            || old.is_none() && after.hider_of(new).is_some()
        {
            notices.push(format!(
                "The site's builder makes no page of {}, because of where it lies.",
                new.id
            ));
        } else if old.is_some_and(|old| !is_place_built(old))
            && after.is_built(new)
            && !writes_settings
        {
            notices.push(format!(
                "{} was kept off the site by its path, and is now published.",
                new.id
            ));
        }
    }
    Ok(notices)
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::UnsafeEdit, message, "Nothing was written. Choose another path.")
}
