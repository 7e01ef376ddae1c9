//! The pages that a caller sees, taken together.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use wikismith_markup::{SectionMap, Syntax};
use wikismith_search::{Query, Ranking, Slot};

use super::Wiki;
use crate::links::served::fetched::PAGES_FROM_A_SERVER;
use crate::{
    Error, ErrorKind, FileState, FolderMove, IndexedPage, Issue, ListedPage, Loaded, Page, PageId,
    PageRef, Provider, Result, ScoredPage, Space,
};

/// How many hits of a wiki's own engine are looked through for some that are in scope.
const SCOPED_HITS: usize = 1_000;

#[derive(Clone, Copy)]
pub struct VisiblePages<'a>(&'a Wiki);

impl Wiki {
    pub fn pages(&self) -> VisiblePages<'_> {
        VisiblePages(self)
    }
}

impl VisiblePages<'_> {
    /// Leaves out the items whose page is hidden.
    pub fn only<T>(self, mut items: Vec<T>, id_of: impl Fn(&T) -> &PageId) -> Vec<T> {
        items.retain(|item| self.0.permissions.sees(id_of(item)));
        items
    }

    /// Leaves out the paths that are hidden.
    pub(crate) fn only_files(self, mut paths: Vec<String>) -> Vec<String> {
        paths.retain(|path| self.0.permissions.sees(path));
        paths
    }

    fn has_in(self, space: &Space, id: impl AsRef<str>) -> bool {
        space.contains(&id) && self.0.permissions.sees(id)
    }

    pub(crate) fn check_space(self, space: &Space) -> Result<()> {
        self.0.check_has_spaces(space)?;
        self.0.names().check_space(space)
    }

    /// The pages in `space` and below it, by id.
    pub fn list(self, space: &Space) -> Result<Vec<PageRef>> {
        Ok(self.list_with_versions(space)?.into_iter().map(|row| row.page).collect())
    }

    /// The same, with the versions that the wiki's own list tells.
    pub(crate) fn list_with_versions(self, space: &Space) -> Result<Vec<ListedPage>> {
        self.check_space(space)?;
        let rows: Vec<ListedPage> = match self.0.capabilities().list {
            Provider::Catalog => {
                self.entries(space)?.iter().map(|entry| entry.to_ref().into()).collect()
            }
            Provider::Store | Provider::PageByPage => self.0.store().list(space)?,
        };
        let mut rows = self.only(rows, |row| &row.page.id);
        rows.sort_unstable_by(|a, b| a.page.id.cmp(&b.page.id));
        Ok(rows)
    }

    /// The deleted pages in `space` and below it, by id.
    pub fn deleted(self, space: &Space) -> Result<Vec<PageRef>> {
        self.check_space(space)?;
        Ok(self.by_id(self.0.store().list_deleted(space)?))
    }

    fn by_id(self, pages: Vec<PageRef>) -> Vec<PageRef> {
        let mut pages = self.only(pages, |page| &page.id);
        pages.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        pages
    }

    /// All pages by id. The catalog keeps this list for a caller who sees all of them.
    pub(crate) fn in_order(self) -> Result<Arc<[PageRef]>> {
        match self.0.catalog().ok().filter(|_| self.0.permissions.sees_all()) {
            Some(catalog) => self.0.read_together(|| Ok(catalog.pages()?.in_order())),
            None => self.list(Space::TOP).map(Into::into),
        }
    }

    /// What the catalog has of the pages in `space`, in no order.
    pub fn entries(self, space: &Space) -> Result<Vec<Arc<IndexedPage>>> {
        let catalog = self.0.catalog()?;
        let is_wanted = |entry: &&Arc<IndexedPage>| self.has_in(space, &entry.id);
        self.0.read_together(|| Ok(catalog.pages()?.entries().filter(is_wanted).cloned().collect()))
    }

    /// Every page's id, in no order. It reads no page and no index, so a hook can afford it.
    pub fn ids(self) -> Result<Vec<PageId>> {
        Ok(self.only(self.0.catalog()?.feed().ids()?, |id| id))
    }

    /// All that lies in the folder `from`. It serves a move of all that, which is refused as a
    /// whole if anything is hidden.
    pub(crate) fn folder_move(self, from: &Space, to: &Space) -> Result<FolderMove> {
        self.0.store().folder_move(from.as_str(), to.as_str())
    }

    /// The pages in `space` whose text cannot be read, by id.
    pub(crate) fn unreadable(self, space: &Space) -> Result<Vec<String>> {
        let Ok(catalog) = self.0.catalog() else { return Ok(Vec::new()) };
        Ok(catalog
            .pages()?
            .unreadable()
            .filter(|id| self.has_in(space, id))
            .map(String::from)
            .collect())
    }

    /// A page's text alone, which is quicker than a read. `None` if it is hidden, gone or unreadable.
    pub(crate) fn text(self, id: &PageId) -> Result<Option<(Syntax, String)>> {
        let feed = self.0.catalog()?.feed();
        Ok(match self.0.permissions.sees(id).then(|| feed.load(id)).transpose()? {
            Some(Loaded::Text { syntax, text, .. }) => Some((syntax, text)),
            _ => None,
        })
    }

    /// For a page that the catalog has just shown. `None` if it is gone.
    pub(crate) fn text_with_sections(
        self,
        entry: &IndexedPage,
    ) -> Result<Option<(String, Cow<'_, SectionMap>)>> {
        self.0.permissions.check(&entry.id)?;
        self.0.catalog()?.text_with_sections(entry)
    }

    /// `None` for a page that is hidden, missing, or no file.
    pub fn file_state(self, id: &PageId) -> Option<FileState> {
        self.0.catalog().ok().filter(|_| self.0.permissions.sees(id))?.feed().file_state(id)
    }

    /// Whether `space` is known to have no page, as a misspelt one has not.
    pub(crate) fn lack(self, space: &Space) -> bool {
        !space.is_top() && self.list(space).is_ok_and(|pages| pages.is_empty())
    }

    /// Whether the caller sees the whole wiki, and it is known to have no page. Every search that
    /// finds nothing asks this, so the folder is listed only where the catalog had no page either.
    pub fn are_none(self) -> bool {
        let counted = self.0.catalog().ok().and_then(|catalog| catalog.last_count());
        self.0.permissions.sees_all()
            && counted.is_none_or(|count| count == 0)
            && self.ids().is_ok_and(|ids| ids.is_empty())
    }

    /// Pages whose titles are close to `title`. Empty where we keep no index of the wiki.
    pub(crate) fn titled_like(self, title: &str) -> Result<Vec<PageRef>> {
        if self.0.capabilities().search != Provider::Catalog {
            return Ok(Vec::new());
        }
        self.0.catalog()?.search(|pages| pages.titled_like(title, |id| self.0.permissions.sees(id)))
    }

    /// Ranks the pages in `space` that `filter` accepts by our own index, and counts them.
    pub(crate) fn rank(
        self,
        query: &Query,
        limit: usize,
        space: &Space,
        filter: Option<impl Fn(&IndexedPage) -> bool>,
    ) -> Result<(Ranking<IndexedPage>, usize)> {
        self.0.catalog()?.search(|pages| {
            let index = &pages.index;
            if space.is_top() && filter.is_none() && self.0.permissions.sees_all() {
                return Ok((index.search(query, limit, |_| true)?, pages.count()));
            }
            let is_inside = |slot: &Slot| self.has_in(space, index.id(*slot));
            let slots: HashSet<Slot> = match &filter {
                None => index.slots().filter(is_inside).collect(),
                Some(accepts) => {
                    let entries = index.entries();
                    let wanted = entries.filter(|(slot, entry)| is_inside(slot) && accepts(entry));
                    wanted.map(|(slot, _)| slot).collect()
                }
            };
            Ok((index.search(query, limit, |slot| slots.contains(&slot))?, slots.len()))
        })
    }

    /// The hits of the wiki's own search engine, if need be only those `among` certain pages.
    pub(crate) fn search_store(
        self,
        query: &str,
        space: &Space,
        limit: usize,
        among: Option<&[PageRef]>,
    ) -> Result<Vec<ScoredPage>> {
        let takes_all = self.0.permissions.sees_all() && among.is_none();
        let mut hits =
            self.0.store().search(query, space, if takes_all { limit } else { SCOPED_HITS })?;
        hits.retain(|hit| {
            among.is_none_or(|pages| pages.iter().any(|page| page.id == hit.page.id))
        });
        Ok(self.only(hits, |hit| &hit.page.id))
    }

    /// What the wiki itself finds wrong with its pages.
    pub(crate) fn lint_store(self, space: &Space) -> Result<Vec<Issue>> {
        let mut issues = self.only(self.0.store().lint(space)?, |issue| &issue.page);
        // Such a finding would tell that there is no page of that name.
        issues.retain(|issue| !issue.target.as_deref().is_some_and(|name| self.is_hidden(name)));
        Ok(issues)
    }

    /// Where the page sends its readers, without the name of a page that is out of scope.
    pub fn redirect_target(self, page: &Page) -> Option<String> {
        let target = page.facts.redirects_to.as_ref()?;
        Some(if self.is_hidden(target) { "(a page out of scope)" } else { target }.to_owned())
    }

    /// Whether `name` is the id of a page that is out of scope.
    fn is_hidden(self, name: &str) -> bool {
        PageId::new(name).is_ok_and(|id| !self.0.permissions.sees(&id))
    }

    /// The pages in `space` that have a tag which `is_wanted` accepts, as the wiki itself finds them.
    pub(crate) fn tagged(
        self,
        is_wanted: &dyn Fn(&str) -> bool,
        space: &Space,
    ) -> Result<Vec<PageRef>> {
        self.check_space(space)?;
        Ok(self.by_id(self.0.store().tagged(is_wanted, space)?))
    }

    /// The pages in `space`, unless they are too many to be read from a server one by one.
    pub(crate) fn few_enough_to_read(self, space: &Space) -> Result<Vec<PageId>> {
        let pages = self.list(space)?;
        let total = pages.len();
        if total > PAGES_FROM_A_SERVER {
            let message = format!(
                "This would read {total} pages from the server, and {PAGES_FROM_A_SERVER} is the most"
            );
            return Err(Error::new(ErrorKind::TooLarge, message, "Name a smaller `space`."));
        }
        Ok(pages.into_iter().map(|page| page.id).collect())
    }

    /// Gives `visit` the text of each page in `space`, in any order. `None` stands for a text that
    /// cannot be read.
    pub(crate) fn scan(
        self,
        space: &Space,
        visit: impl Fn(PageId, Option<&str>) + Sync,
    ) -> Result<()> {
        if let Ok(catalog) = self.0.catalog() {
            self.check_space(space)?;
            return catalog.feed().scan(&|id| self.has_in(space, id), &visit);
        }
        let ids = self.few_enough_to_read(space)?;
        let total = ids.len();
        let unreadable = [ErrorKind::Forbidden, ErrorKind::TooLarge, ErrorKind::Unsupported];
        for (at, id) in ids.into_iter().enumerate() {
            self.0.caller.cancel.check()?;
            match self.0.read_if_there(&id) {
                Ok(None) => {}
                Ok(Some(page)) => visit(page.id, Some(&page.text)),
                Err(error) if unreadable.contains(&error.kind) => visit(id, None),
                Err(error) => return Err(error),
            }
            self.0.caller.report_progress(at + 1, total);
        }
        Ok(())
    }
}
