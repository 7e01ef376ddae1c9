//! The pages of a space as XWiki's database has them, hidden ones too. This is the list that its
//! own rename form shows; REST and the search index leave hidden pages out.

use serde::Deserialize;
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::client::Client;
use crate::names::{Reference, SpacePath};

/// More pages than any move takes.
const MOST_PAGES: usize = 1_000;

/// It has no name if the account may not view the page.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    doc_viewable: bool,
    #[serde(rename = "doc_fullName")]
    doc_full_name: String,
    doc_hasdelete: bool,
}

pub(crate) struct Listed {
    pub page: Reference,
    pub may_delete: bool,
}

pub(crate) struct Pages {
    pub viewable: Vec<Listed>,
    pub has_others: bool,
}

impl Client {
    /// All that lies in `space` and below it, but its home page.
    pub fn pages_below(&self, space: &SpacePath) -> Result<Pages> {
        self.pages_where("childrenOf", space)
    }

    /// The pages that XWiki would take along with the home page of `space`. It fails if XWiki would
    /// leave one behind.
    pub fn movable_below(&self, space: &SpacePath) -> Result<Vec<Reference>> {
        let Pages { viewable, has_others } = self.pages_below(space)?;
        if has_others || viewable.iter().any(|one| !one.may_delete) {
            let message = format!("{space} has pages that this account may not view or delete");
            let hint = "Nothing was written, since they would stay behind. Ask the user to move it in XWiki.";
            return Err(Error::new(ErrorKind::Forbidden, message, hint));
        }
        Ok(viewable.into_iter().map(|one| one.page).collect())
    }

    /// Whether XWiki says that the account may not delete the page.
    pub fn bars_deleting(&self, page: &Reference) -> Result<bool> {
        let (page, all) = (page.in_language(None), self.pages_where("space", page.space())?);
        Ok(all.viewable.iter().any(|one| one.page == page && !one.may_delete))
    }

    fn pages_where(&self, filter: &str, space: &SpacePath) -> Result<Pages> {
        let query = [
            ("xpage", "getdocuments"),
            (filter, &space.to_string()),
            ("queryFilters", "unique"),
            ("sort", "doc.fullName"),
        ];
        let action = format!("list the pages of {space}");
        let mut pages = Pages { viewable: Vec::new(), has_others: false };
        let mut count = 0;
        let total = self.visit_table(space, &query, &action, MOST_PAGES, |row: Row| {
            count += 1;
            pages.has_others |= !row.doc_viewable;
            // Some databases ignore letter case.
            let page = self.reference(&row.doc_full_name).filter(|page| space.holds(page));
            let is_new = |page: &Reference| pages.viewable.iter().all(|one| one.page != *page);
            let page = page.filter(is_new);
            pages.viewable.extend(page.map(|page| Listed { page, may_delete: row.doc_hasdelete }));
            std::ops::ControlFlow::Continue(())
        })?;
        // Recent versions count such rows, and leave them out.
        pages.has_others |= count < total.min(MOST_PAGES);
        Ok(pages)
    }
}
