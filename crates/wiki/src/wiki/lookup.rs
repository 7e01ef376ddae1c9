//! How a caller's names become pages. A page that is out of scope is as if it were not there.

use wikismith_markup::Syntax;

use super::Wiki;
use crate::{Detail, Error, ErrorKind, Lookup, Page, PageId, Provider, Result, Space, limits};

impl Wiki {
    /// The page with this id or title.
    pub fn get(&self, name: &str) -> Result<Page> {
        let (id, page) = self.look_up(name)?.ok_or_else(|| self.not_found(name))?;
        page.map_or_else(|| self.read(&id), Ok)
    }

    pub fn find(&self, name: &str) -> Result<Option<PageId>> {
        Ok(self.look_up(name)?.map(|(id, _)| id))
    }

    /// The page's name and the anchor in `Page#anchor` or `[[Page#anchor|label]]`. A name that is
    /// all a page's own, such as `C#`, has no anchor.
    pub fn split_anchor<'n>(&self, name: &'n str) -> (&'n str, Option<&'n str>) {
        let inner = in_brackets(name).unwrap_or(name);
        let Some((page, anchor)) = inner.rsplit_once('#') else { return (name, None) };
        let ending = inner[page.len()..].trim().to_lowercase();
        let has_ending = |own: &str| own.to_lowercase().contains(&ending);
        let is_whole = |found: Page| {
            has_ending(found.id.as_str())
                || has_ending(&found.title)
                || matches!(self.find(page), Ok(None))
        };
        // If the whole name finds nothing, the error to show is the one about its page.
        if page.trim().is_empty()
            || anchor.is_empty()
            || anchor.starts_with(' ')
            || self.get(inner).is_ok_and(is_whole)
        {
            return (name, None);
        }
        (page, Some(anchor))
    }

    /// The id that `name` means, with the page itself where finding it has read it.
    pub(crate) fn look_up(&self, name: &str) -> Result<Option<(PageId, Option<Page>)>> {
        if name.trim().is_empty() {
            return Err(Error::invalid("The page's name is empty", "Give a page's id or title."));
        }
        let (mut ids, page) = match self.names().find(name)? {
            Lookup::Ids(ids) => (ids, None),
            Lookup::Page(page) => (vec![page.id.clone()], Some(*page)),
        };
        ids.retain(|id| self.permissions.sees(id));
        if ids.is_empty() && self.capabilities().backlinks == Provider::Catalog {
            if let Some(inner) = page_in_link(name) {
                return self.look_up(inner);
            }
            ids = self.catalog()?.pages()?.with_alias(name);
            ids.retain(|id| self.permissions.sees(id));
        }
        Ok(self.unambiguous(name, ids)?.map(|id| (id, page)))
    }

    /// The one page that `name` means, if there is any. Several are `ambiguous`.
    pub(super) fn unambiguous(&self, name: &str, mut pages: Vec<PageId>) -> Result<Option<PageId>> {
        if pages.len() < 2 {
            return Ok(pages.pop());
        }
        pages.sort_unstable();
        let names = pages.iter().map(|id| self.names().exact_name(id)).collect();
        let message = format!("{name:?} names {} pages", pages.len());
        let error =
            Error::new(ErrorKind::Ambiguous, message, "Use one of the ids in `candidates`.");
        Err(error.with(Detail::Candidates(names)))
    }

    /// Out of scope, the answer is the same whether or not the page exists.
    pub(crate) fn not_found(&self, name: &str) -> Error {
        let spelled = self.names().parse_id(name).ok();
        if let Some(refusal) = spelled.and_then(|id| self.permissions.check(id).err()) {
            return refusal;
        }
        let message = format!(
            "Page not found: the wiki {:?} has no page with the id or title {name:?}",
            self.name().as_str()
        );
        let hint = "Search or list the wiki, and use a name from the reply.";
        let error = Error::new(ErrorKind::NotFound, message, hint);
        match self.pages().titled_like(name) {
            Ok(similar) if !similar.is_empty() => error.with(Detail::SimilarPages(similar)),
            // The advice is optional, and its failure would hide the real answer.
            _ => error,
        }
    }

    /// The id that a page with this title has or would get.
    pub fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.check_has_spaces(space)?;
        limits::check_title(title.trim())?;
        self.names().id_for_title(title.trim(), space)
    }

    /// The syntax that a new page with this id gets.
    pub fn syntax_for(&self, id: &PageId) -> Result<Syntax> {
        match self.catalog().map(|catalog| catalog.feed()) {
            Ok(feed) => {
                let path = feed.path_of(id, None);
                let new = self
                    .conventions()
                    .authoring
                    .file_for_new(id)
                    .filter(|_| !self.store().has_file(&path));
                Ok(feed.syntax_of(&new.unwrap_or(path)))
            }
            Err(_) => self.conventions().authoring.new_page_syntax(),
        }
    }

    /// The space that a page lies in, which is the top in a wiki without spaces.
    pub(crate) fn space_of(&self, id: &PageId) -> Result<Space> {
        if self.capabilities().spaces { self.names().space_of(id) } else { Ok(Space::default()) }
    }

    pub(crate) fn check_has_spaces(&self, space: &Space) -> Result<()> {
        if space.is_top() || self.capabilities().spaces {
            return Ok(());
        }
        Err(Error::unsupported("hold pages in spaces").with_hint("Leave `space` out."))
    }
}

/// The page's name in `[[Page|label]]` or `Page#anchor`, which people copy from links.
fn page_in_link(name: &str) -> Option<&str> {
    let inner = match in_brackets(name) {
        Some(inside) => inside,
        None => {
            name.split_once('#')
                .filter(|(_, anchor)| anchor.starts_with(|c: char| c != ' ' && c != '#'))?
                .0
        }
    };
    Some(inner).filter(|inner| !inner.trim().is_empty())
}

/// The target of `[[Page|label]]`.
fn in_brackets(name: &str) -> Option<&str> {
    name.trim().strip_prefix("[[")?.strip_suffix("]]")?.split('|').next()
}
