//! Recording the old addresses of the pages that move, in the way that the builder has.

use std::collections::HashSet;

use crate::links::overlay::ChangedPage;
use crate::{Change, Draft, Error, ErrorKind, FilePath, Provider, Result, SourceFile};

/// Returns the lines that it adds, without the blanks around them.
pub(super) fn record(draft: &mut Draft<'_>, changes: &mut [Change]) -> Result<HashSet<String>> {
    let (conventions, mut lines) = (draft.wiki.conventions(), HashSet::new());
    // A server leaves its own redirects.
    if !draft.wants_redirects || draft.wiki.capabilities().moves != Provider::Catalog {
        return Ok(lines);
    }
    let holder = conventions.navigation.redirects_file()?;
    let mut stored = conventions.surroundings.builder_files().into_iter();
    let stored = stored.find(|file| Some(&file.path) == holder.as_ref());
    let changed = ChangedPage::all(draft.wiki.catalog()?, changes);
    for (change, ChangedPage { old, new }) in changes.iter_mut().zip(&changed) {
        let (Some(old), Some(new), Some(page)) = (old, new, change.new_text_mut()) else {
            continue;
        };
        if old.path == new.path || !old.is_published || !new.is_published {
            continue;
        }
        let file = match &stored {
            None => SourceFile { path: new.path.clone(), text: page.clone() },
            Some(stored) => SourceFile {
                path: stored.path.clone(),
                text: draft.files.text_now(stored, &stored.path)?.unwrap_or_default(),
            },
        };
        let Some(text) = conventions.navigation.with_redirect(&file, old.node(), new.node()) else {
            let name = draft.wiki.name_of_file(&file.path)?;
            let message = format!("{name} is laid out in a way that lets no redirect be added");
            let hint = "Nothing was written. Move without `redirect`, and add it by hand.";
            return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
        };
        let before: HashSet<&str> = file.text.lines().collect();
        lines.extend(
            text.lines().filter(|line| !before.contains(line)).map(|line| line.trim().to_owned()),
        );
        match stored {
            None => *page = text,
            Some(_) => draft.files.write(&FilePath::new(file.path)?, Some(text.into_bytes()), None),
        }
    }
    Ok(lines)
}
