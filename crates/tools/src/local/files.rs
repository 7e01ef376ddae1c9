//! Pages as this toolset names them.

use wikismith_rcs::file_name;
use wikismith_reply::Whole;
use wikismith_wiki::PageId;

pub type FileName = Whole<String>;

pub(super) fn file(id: &PageId) -> FileName {
    Whole(file_name(id.as_str()))
}

pub(super) fn files<'a>(ids: impl IntoIterator<Item = &'a PageId>) -> Vec<FileName> {
    ids.into_iter().map(file).collect()
}
