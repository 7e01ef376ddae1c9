//! What a commit does to each file. All of this is worked out, and can be refused, before the lock
//! is taken.

use std::collections::HashMap;

use rayon::prelude::*;
use wikismith_wiki::{
    Change, Commit, Error, ErrorKind, FileChange, FilePath, PageFile, PageId, Result, digest,
    sections_changed,
};

use crate::item::{Item, Side};
use crate::ownership::mode_of;
use crate::record::Description;
use crate::state::Reach;
use crate::tree::Tree;

pub(crate) const FEW_FILES: usize = 8;

/// A change to one file, with its bytes.
pub(crate) struct Step<'a> {
    pub item: Item,
    pub old_title: &'a str,
    pub old: Option<&'a [u8]>,
    pub new: Description<'a>,
}

pub(crate) fn prepare<'a>(tree: &Tree, commit: &Commit<'a>) -> Result<Vec<Step<'a>>> {
    let pages = commit.changes.pages().par_iter().with_min_len(FEW_FILES);
    let files = commit.changes.files().iter().map(|change| Ok(file_step(tree, change)));
    let pages: Vec<_> = pages.map(|change| page_step(tree, change)).collect();
    let steps = pages.into_iter().chain(files).collect::<Result<Vec<_>>>()?;
    for Step { item, .. } in &steps {
        item.sides().try_for_each(|side| tree.check_side(item, side))?;
    }
    check_one_text_each(&steps)?;
    tree.check_stays_ignored(&Vec::from_iter(steps.iter().map(|step| &step.item)))?;
    Ok(steps)
}

/// Several pages can be symbolic links to one file.
fn check_one_text_each(steps: &[Step<'_>]) -> Result<()> {
    let mut versions = HashMap::new();
    for to in steps.iter().filter_map(|step| step.item.written()) {
        if versions.insert(&to.path, &to.version).is_some_and(|other| *other != to.version) {
            let message = format!(
                "Several pages are symbolic links to {}, and the change would give it different texts",
                to.path
            );
            let hint = "Nothing was written. Change one of those pages at a time.";
            return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
        }
    }
    Ok(())
}

pub(crate) fn reach<'a>(items: impl IntoIterator<Item = &'a Item>) -> Reach {
    let mut sides = items.into_iter().flat_map(Item::sides);
    if sides.any(|side| side.path.starts_with("../")) { Reach::Project } else { Reach::Wiki }
}

/// The one item of a change that is one rename, and can be staged where any user can look.
pub(crate) fn single_item<'s>(tree: &Tree, steps: &'s [Step<'_>]) -> Option<&'s Item> {
    let [Step { item, .. }] = steps else { return None };
    (item.as_move().is_none() && !item.is_link() && !tree.lies_in_private_folder(item))
        .then_some(item)
}

fn page_step<'a>(tree: &Tree, change: &'a Change) -> Result<Step<'a>> {
    let side = |id: &PageId, path, version, file: Option<&PageFile>| Side {
        path,
        page: Some(id.clone()),
        version: Some(version),
        mode: file.and_then(|file| file.mode),
        owner: file.and_then(|file| file.owner),
        link: None,
    };
    let (old, restored) = (change.old(), tree.layout.file_to_restore(change));
    let own_path = old.map(|old| tree.name_to_write(&old.id, None)).transpose()?;
    // The link itself is moved by a change of its own.
    let linked = own_path.as_ref().and_then(|path| tree.linked_file(path));
    if linked.is_some() && change.new_text().is_none() {
        return Err(Error::only_a_symlink(change.id().as_str()));
    }
    let from = old
        .zip(linked.clone().or(own_path))
        .map(|(old, path)| side(&old.id, path, old.version.to_string(), old.file.as_ref()));
    let restored = restored.filter(|_| linked.is_none());
    let to = change.new_text().map(|text| {
        let chosen = || tree.name_to_write(change.id(), old.map(|old| &old.id));
        let path = linked.or(restored.map(|file| file.path.to_string())).map_or_else(chosen, Ok)?;
        Ok::<_, Error>(side(change.id(), path, digest(text), restored))
    });
    let sections_changed = match change {
        Change::Update { page, text } => Some(sections_changed(page.syntax, &page.text, text)),
        _ => None,
    };
    Ok(Step {
        item: Item { from, to: to.transpose()?, like: restored.and_then(|file| file.like.clone()) },
        old_title: old.map_or("", |old| &old.title),
        old: old.map(|old| old.text.as_bytes()),
        new: Description {
            title: change.title(),
            text: change.new_text().unwrap_or_default().as_bytes(),
            sections_changed,
        },
    })
}

fn file_step<'a>(tree: &Tree, change: &'a FileChange) -> Step<'a> {
    let side = |path: &FilePath, bytes: Option<&[u8]>, mode| Side {
        path: path.to_string(),
        page: None,
        version: bytes.map(digest),
        mode,
        owner: None,
        link: None,
    };
    let ([from, to], old, new) = match change {
        FileChange::Write { path, old, new, mode } => {
            let old_mode =
                tree.path.join(path.as_str()).metadata().ok().and_then(|file| mode_of(&file));
            let sides = [(old, old_mode), (new, *mode)]
                .map(|(bytes, mode)| bytes.as_deref().map(|bytes| side(path, Some(bytes), mode)));
            (sides, old.as_deref(), new.as_deref())
        }
        FileChange::Move { from, to } => {
            ([from, to].map(|path| Some(side(path, None, None))), None, None)
        }
        FileChange::Symlink { path, old, new } => {
            let link =
                |target: &String| Side { link: Some(target.clone()), ..side(path, None, None) };
            ([old, new].map(|target| target.as_ref().map(link)), None, None)
        }
    };
    Step {
        item: Item::new(from, to),
        old_title: "",
        old,
        new: Description { text: new.unwrap_or_default(), ..Description::default() },
    }
}
