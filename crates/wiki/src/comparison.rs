//! One page or file, before and after a change.

use std::borrow::Cow;

use wikismith_markup::unified_diff;

use crate::{FilePath, PageId, PageOrFile};

/// On either side, `None` stands for no page or file, or for a file that is only moved.
#[derive(Debug, Clone)]
pub struct Comparison<'a> {
    pub name: PageOrFile,
    pub moved_from: Option<PageOrFile>,
    pub old: Option<Cow<'a, [u8]>>,
    pub new: Option<Cow<'a, [u8]>>,
}

impl<'a> Comparison<'a> {
    /// `old` is the id and the text that the page had.
    pub fn of_page(id: &PageId, old: Option<(&PageId, &'a str)>, new: Option<&'a str>) -> Self {
        let (old_id, old) = old.unzip();
        let moved_from = old_id.filter(|old| *old != id).cloned().map(PageOrFile::Page);
        let [old, new] = [old, new].map(|text| text.map(|text| text.as_bytes().into()));
        Self { name: PageOrFile::Page(id.clone()), moved_from, old, new }
    }

    /// `old` and `new` are the link's targets.
    pub fn of_symlink(path: &FilePath, old: &Option<String>, new: &Option<String>) -> Self {
        let line = |target: &String| format!("symbolic link to {target}\n").into_bytes().into();
        let [old, new] = [old, new].map(|target| target.as_ref().map(line));
        Self { name: PageOrFile::File(path.clone()), moved_from: None, old, new }
    }

    pub fn diff(&self) -> String {
        let name = &self.name;
        let moved =
            self.moved_from.as_ref().map(|from| format!("rename from {from}\nrename to {name}\n"));
        let [old, new] = [&self.old, &self.new].map(|bytes| bytes.as_deref().unwrap_or_default());
        let lines = match [old, new].map(str::from_utf8) {
            [Ok(old), Ok(new)] => unified_diff(name.as_ref(), old, new),
            _ => format!("Binary file {name} has {} bytes now\n", new.len()),
        };
        moved.unwrap_or_default() + &lines
    }
}
