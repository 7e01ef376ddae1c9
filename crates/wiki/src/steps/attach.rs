//! Attaching a file to a page.

use crate::{Draft, Error, ErrorKind, Placement, Result};

/// Never overwrites. The page's text stays as it is.
pub fn attach(draft: &mut Draft<'_>, page: &str, name: &str, bytes: Vec<u8>) -> Result<Placement> {
    let page = draft.find(page)?.ok_or_else(|| draft.wiki.not_found(page))?;
    let placement = draft.wiki.links().place_file(&page, name)?;
    if draft.files.read(&placement.path)?.is_some() {
        let message = format!("The attachment {} already exists", placement.path);
        return Err(Error::new(ErrorKind::AlreadyExists, message, "Give another `name`."));
    }
    draft.files.write(&placement.path, Some(bytes), None);
    draft.describe("attach", Some(&page), format!("Attach {name} to {page}"));
    Ok(placement)
}
