//! Lists in numbered parts. The server's own paging needs care in every detail.

use serde::Serialize;
use wikismith_git::without_trailer;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{PageRef, Readable, Result};

use super::read::{PageName, RestWiki, Source};
use crate::model::{ListedPage, WikiCommit};

const MESSAGE_CHARS: usize = 300;
/// The server takes any smaller window for one of 30.
const SMALLEST_WINDOW: usize = 2;
/// The server multiplies the two numbers, and we stay far from where that overflows.
const LAST_PART: usize = 1 << 24;

/// Which part of a list is wanted.
#[derive(Debug, Clone, Copy)]
pub struct Paging {
    number: usize,
    size: usize,
}

#[derive(Debug, Clone)]
pub struct Paged<T> {
    pub rows: Vec<T>,
    pub has_next: bool,
    /// For pages this is the server's count, which takes in the other files beside them.
    pub total_count: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct RevisionSummary {
    pub sha: String,
    pub author: String,
    pub message: String,
}

impl Paging {
    /// Parts are counted from 1.
    pub fn new(number: usize, size: usize) -> Self {
        Self { number: number.clamp(1, LAST_PART), size: size.max(1) }
    }

    /// How many rows come before this part.
    pub fn skip(self) -> usize {
        (self.number - 1) * self.size
    }

    fn end(self) -> usize {
        self.number * self.size
    }

    fn of<T>(self, all: impl ExactSizeIterator<Item = T>) -> Paged<T> {
        let total_count = all.len();
        Paged {
            rows: all.skip(self.skip()).take(self.size).collect(),
            has_next: self.end() < total_count,
            total_count,
        }
    }
}

impl RestWiki {
    /// The server cuts the wiki's files into parts first and drops those that are no pages
    /// after, so a part can be short or empty although more follow.
    pub fn list(&self, paging: Paging) -> Result<Paged<ListedPage>> {
        if !self.permissions.sees_all() {
            return self.list_in_scope(paging);
        }
        let size = paging.size.max(SMALLEST_WINDOW);
        let number = paging.skip() / size + 1;
        let window = self.client.window(number, size)?;
        // With a limit of 1, two parts share a window.
        let mut rest = window.pages.into_iter().skip(paging.skip() % size);
        let rows = rest.by_ref().take(paging.size).collect();
        let has_next =
            rest.next().is_some() || self.has_page_after(number * size, size, window.entries)?;
        Ok(Paged { rows, has_next, total_count: window.entries })
    }

    /// The server's parts and count would tell of pages that the caller may not see.
    fn list_in_scope(&self, paging: Paging) -> Result<Paged<ListedPage>> {
        let mut pages = self.store.fetch()?.list();
        pages.retain(|page| self.permissions.sees(&page.id));
        pages.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let listed = |page: PageRef| ListedPage { title: page.title, sub_url: page.id };
        Ok(paging.of(pages.into_iter().map(listed)))
    }

    /// Whether a page follows the first `seen` entries, a multiple of `size`.
    fn has_page_after(&self, seen: usize, size: usize, entries: usize) -> Result<bool> {
        // Each row costs the server a walk through the history, and the very next is mostly a page.
        let peek = (SMALLEST_WINDOW..size).find(|small| seen.is_multiple_of(*small));
        let peek = peek.filter(|_| seen < entries).map(|small| (seen, small));
        let windows = (seen..entries).step_by(size).map(|start| (start, size));
        for (start, size) in peek.into_iter().chain(windows) {
            if !self.client.window(start / size + 1, size)?.pages.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Newest first.
    pub fn revisions(&self, name: PageName<'_>, paging: Paging) -> Result<Paged<RevisionSummary>> {
        let page = self.locate(name)?;
        let Source::Mirror(tree, _) = &page.source else {
            return self.revisions_by_rest(&page.permit, paging);
        };
        let log = self.store.log(tree)?;
        let commits = log.of_page(tree, page.permit.id()).into_iter().map(|entry| entry.commit);
        Ok(paging.of(commits.map(|commit| revision(&commit.id, &commit.author, &commit.message))))
    }

    /// The server ignores `limit` here, so its first batch has to show how large its batches are.
    fn revisions_by_rest(&self, page: &Readable, paging: Paging) -> Result<Paged<RevisionSummary>> {
        let batch = |number: usize| -> Result<(Vec<WikiCommit>, usize)> {
            let batch = self.client.commits(page, number)?;
            let batch = batch.ok_or_else(|| self.not_found(page.id().as_str()))?;
            Ok((batch.commits.unwrap_or_default(), batch.count))
        };
        let (mut commits, total_count) = batch(1)?;
        let (size, end) = (commits.len().max(1), paging.end().min(total_count));
        let first = paging.skip() / size;
        if first > 0 {
            commits.clear();
        }
        for number in first.max(1)..end.div_ceil(size) {
            commits.extend(batch(number + 1)?.0);
        }
        let wanted = commits.iter().skip(paging.skip() % size).take(paging.size);
        let rows = wanted
            .map(|commit| revision(&commit.sha, &commit.author.name, &commit.message))
            .collect();
        Ok(Paged { rows, has_next: end < total_count, total_count })
    }
}

fn revision(sha: &str, author: &str, message: &str) -> RevisionSummary {
    let message = one_line(without_trailer(message), MESSAGE_CHARS);
    RevisionSummary { sha: sha.to_owned(), author: one_line(author, MESSAGE_CHARS), message }
}
