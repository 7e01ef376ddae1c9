//! Finding the lines that hold a text, in all pages.

use std::ops::Range;

use parking_lot::Mutex;
use wikismith_markup::Reach;

use crate::{Extent, Notice, PageId, Pattern, Result, SectionVersion, Space, Wiki};

#[derive(Debug, Default)]
pub struct Grep {
    pub lines: Vec<GrepLine>,
    pub total_lines: usize,
    pub total_pages: usize,
    pub notice: Notice,
}

#[derive(Debug)]
pub struct GrepLine {
    pub page: PageId,
    pub section: String,
    pub section_version: SectionVersion,
    /// Counted from the first line of the file.
    pub line: usize,
    pub text: String,
    /// The first match in `text`.
    pub found: Range<usize>,
    /// The lines above and below it.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// Each line with a match: its number, its offset, its text, and the first match in that.
fn matching_lines<'a>(
    pattern: &'a Pattern,
    text: &'a str,
) -> impl Iterator<Item = (usize, usize, &'a str, Range<usize>)> {
    let (mut start, mut number) = (if text.starts_with('\u{feff}') { 3 } else { 0 }, 1);
    let first = start;
    std::iter::from_fn(move || {
        while start < text.len() {
            // A match in the whole text may span lines, so it only says which line to look at.
            let at = first + pattern.next_candidate(&text[first..], start - first)?;
            let line_start = text[start..at].rfind('\n').map_or(start, |end| start + end + 1);
            let line_end = text[at..].find('\n').map_or(text.len(), |end| at + end);
            let line_number = number + text[start..line_start].matches('\n').count();
            let line = text[line_start..line_end].trim_end_matches('\r');
            (start, number) = (line_end + 1, line_number + 1);
            if let Some(found) = pattern.find(line).filter(|_| line_start < text.len()) {
                return Some((line_number, line_start, line, found));
            }
        }
        None
    })
}

/// Up to `count` lines above the one that starts at `at`, and as many below it.
fn lines_around(text: &str, at: usize, count: usize) -> (Vec<String>, Vec<String>) {
    let above = text[..at].trim_start_matches('\u{feff}').lines().rev();
    let mut above: Vec<String> = above.take(count).map(str::to_owned).collect();
    above.reverse();
    (above, text[at..].lines().skip(1).take(count).map(str::to_owned).collect())
}

/// Up to `limit` lines after `after`, which is a page and a line, and the totals of all. Each has
/// up to `context` lines on either side.
pub fn grep(
    wiki: &Wiki,
    pattern: &Pattern,
    space: &Space,
    after: Option<(&str, usize)>,
    limit: usize,
    context: usize,
) -> Result<Grep> {
    wiki.read_together(|| {
        let count =
            |text: &str| Some(matching_lines(pattern, text).count()).filter(|count| *count > 0);
        let (counts, notice) = scan(wiki, space, count)?;
        let total_lines = counts.iter().map(|(_, count)| count).sum();
        let mut grep = Grep { lines: Vec::new(), total_lines, total_pages: counts.len(), notice };
        let after = after.unwrap_or_default();
        for (id, _) in counts.iter().filter(|(id, _)| id.as_str() >= after.0) {
            if grep.lines.len() >= limit {
                break;
            }
            let Some(page) = wiki.read_if_there(id)? else { continue };
            let (outline, mut last) = (page.outline(), None);
            let lines = matching_lines(pattern, &page.text)
                .filter(|(line, ..)| (id.as_str(), *line) > after);
            for (line, at, text, found) in lines.take(limit - grep.lines.len()) {
                let section = outline.section_at(at);
                let version = || {
                    (
                        section,
                        SectionVersion::of(id, &outline, section, Reach::Body)
                            .covering(Extent::Line),
                    )
                };
                let known =
                    last.take().filter(|(last, _)| *last == section).unwrap_or_else(version);
                let (section, section_version) =
                    (outline.anchor(section).to_owned(), last.insert(known).1.clone());
                let (before, after) = lines_around(&page.text, at, context);
                grep.lines.push(GrepLine {
                    before,
                    after,
                    page: id.clone(),
                    section,
                    section_version,
                    line,
                    text: text.to_owned(),
                    found,
                });
            }
        }
        Ok(grep)
    })
}

/// What `look` finds in the pages of `space`, by id, with a notice of those that cannot be read.
pub(crate) fn scan<T: Send>(
    wiki: &Wiki,
    space: &Space,
    look: impl Fn(&str) -> Option<T> + Sync,
) -> Result<(Vec<(PageId, T)>, Notice)> {
    let (found, unread) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let has_pages = std::sync::atomic::AtomicBool::new(false);
    let visit = |id: PageId, text: Option<&str>| {
        has_pages.store(true, std::sync::atomic::Ordering::Relaxed);
        match text.map(&look) {
            Some(Some(value)) => found.lock().push((id, value)),
            Some(None) => {}
            None => unread.lock().push(id),
        }
    };
    wiki.pages().scan(space, visit)?;
    let (mut found, unread, mut notice) =
        (found.into_inner(), unread.into_inner(), Notice::default());
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    if let Some(first) = unread.iter().min() {
        notice.add(format!(
            "Some pages cannot be read and were left out: {} in all, such as {first}.",
            unread.len()
        ));
    }
    notice.extend(space.emptiness().filter(|_| !has_pages.into_inner()));
    Ok((found, notice))
}
