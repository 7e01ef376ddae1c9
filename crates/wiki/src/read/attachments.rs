//! Listing and reading a page's attachments.

use std::collections::BTreeSet;

use crate::links::paths;
use crate::{Attachment, Error, ErrorKind, LinkEnd, Page, Result, Wiki};

/// The files that the page has or links to, by name.
pub fn attachments(wiki: &Wiki, page: &Page) -> Result<Vec<Attachment>> {
    let mut found =
        wiki.links().own_files(&page.id)?.map_or_else(|| linked_files(wiki, page), Ok)?;
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

/// The bytes of an attachment. It need not be linked yet, if it lies where a new one would go.
pub fn attachment(wiki: &Wiki, page: &Page, name: &str) -> Result<Vec<u8>> {
    let named = attachments(wiki, page)?
        .into_iter()
        .find(|file| file.name == name || file.path.as_str() == name);
    let placed = || wiki.links().place_file(&page.id, name).ok().map(|placed| placed.path);
    let path = named.map(|file| file.path).or_else(placed);
    path.map(|path| wiki.links().read_file(Some(&page.id), &path))
        .transpose()?
        .flatten()
        .ok_or_else(|| {
            let message = format!("{} has no attachment {name:?}", page.id);
            let hint = "List its attachments, and use a name from there.";
            Error::new(ErrorKind::NotFound, message, hint)
        })
}

fn linked_files(wiki: &Wiki, page: &Page) -> Result<Vec<Attachment>> {
    let links = wiki.links().follow(&page.id, &page.text, page.syntax.survey(&page.text).links)?;
    let file = |end| if let LinkEnd::File(path) = end { Some(path) } else { None };
    let linked: BTreeSet<_> = links.into_iter().filter_map(|link| file(link.end)).collect();
    let mut found = Vec::new();
    for path in &linked {
        let bytes = match wiki.links().read_file(Some(&page.id), path) {
            Ok(Some(bytes)) => Some(bytes.len() as u64),
            Err(error) if error.kind == ErrorKind::TooLarge => None,
            Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
            // A folder, or a link out of the project.
            Ok(None) | Err(_) => continue,
        };
        let name = paths::name(path.as_str());
        let is_unique =
            linked.iter().filter(|other| paths::name(other.as_str()) == name).count() == 1;
        let name = if is_unique { name } else { path.as_str() }.to_owned();
        found.push(Attachment { name, path: path.clone(), bytes });
    }
    Ok(found)
}
