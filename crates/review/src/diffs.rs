//! Diffs as the page shows them: a few pages at a time, by section, with the changed words marked.

use askama::Template;
use wikismith_markup::word_diff::{self, Kind, Line};
use wikismith_markup::{Outline, Syntax};
use wikismith_wiki::{Comparison, PageOrFile, Result};

use crate::frame::html;
use crate::request::Visit;
use crate::url::Url;

const PAGES_AT_ONCE: usize = 25;
const LINES_OF_A_PAGE: usize = 2_000;

#[derive(Template)]
#[template(path = "diffs.html")]
struct Diffs {
    pages: Vec<PageDiff>,
    /// The address of the next pages, and how many are left.
    more: Option<(Url, usize)>,
}

struct PageDiff {
    name: String,
    url: Option<Url>,
    fate: String,
    hunks: Vec<Hunk>,
    is_cut: bool,
}

struct Hunk {
    section: String,
    lines: Vec<Line>,
}

/// The diffs of `count` pages, from the one that the argument `skip` names. `view` shows the next.
pub fn show<'a>(
    visit: &Visit<'_>,
    view: &str,
    count: usize,
    compare: impl Fn(usize) -> Result<Comparison<'a>>,
) -> Result<String> {
    let start = visit.arguments.number("skip").min(count);
    let end = count.min(start + PAGES_AT_ONCE);
    let pages =
        (start..end).map(|at| Ok(page_diff(visit, &compare(at)?))).collect::<Result<_>>()?;
    html(&Diffs {
        pages,
        more: (end < count).then(|| (visit.url_with(view, "skip", end), count - end)),
    })
}

fn page_diff(
    visit: &Visit<'_>,
    Comparison { name, moved_from, old, new }: &Comparison<'_>,
) -> PageDiff {
    let mut fate = match (moved_from, old, new) {
        (Some(from), ..) => format!("moved from {from}"),
        (_, None, _) => "new".to_owned(),
        (_, _, None) => "deleted".to_owned(),
        _ => String::new(),
    };
    // A page that is gone, or that cannot be read now, is only not linked to.
    let page = match name {
        PageOrFile::Page(id) => visit.look(|wiki| wiki.read_if_there(id)).ok().flatten(),
        PageOrFile::File(_) => None,
    };
    let (old, new) = (old.as_deref(), new.as_deref());
    let mut hunks = match [old, new].map(|bytes| str::from_utf8(bytes.unwrap_or_default())) {
        [Ok(old), Ok(new)] => {
            hunks(old, new, page.as_ref().map_or(Syntax::Markdown, |page| page.syntax))
        }
        _ => {
            fate += &format!(" file of {} bytes", new.or(old).map_or(0, <[u8]>::len));
            Vec::new()
        }
    };
    let mut room = LINES_OF_A_PAGE;
    hunks.retain_mut(|hunk| {
        hunk.lines.truncate(room);
        room -= hunk.lines.len();
        !hunk.lines.is_empty()
    });
    PageDiff {
        name: name.to_string(),
        url: page.map(|_| visit.url("page").with("id", name)),
        fate,
        hunks,
        is_cut: room == 0,
    }
}

fn hunks(old: &str, new: &str, syntax: Syntax) -> Vec<Hunk> {
    let [old_sections, new_sections] = [old, new].map(|text| {
        let outline = Outline::parse(text, syntax);
        outline.entries().map(|entry| (entry.line, entry.heading.to_owned())).collect::<Vec<_>>()
    });
    let named = |lines: Vec<Line>| {
        let has_words = |line: &&Line| line.parts.iter().any(|(_, text)| !text.trim().is_empty());
        let changed = || lines.iter().filter(|line| line.kind != Kind::Same);
        let section = changed().find(has_words).or(changed().next()).and_then(|first| {
            let sections = if first.kind == Kind::Removed { &old_sections } else { &new_sections };
            sections[..sections.partition_point(|(line, _)| *line <= first.number)].last()
        });
        let heading =
            section.map(|(_, heading)| heading.clone()).filter(|heading| !heading.is_empty());
        Hunk { section: heading.unwrap_or_else(|| "Top of the page".to_owned()), lines }
    };
    word_diff::hunks(old, new).into_iter().map(named).collect()
}
