//! A diff as the page shows it: what to beware of, a list of its pages, and a few of those at a time.

mod fate;
mod page;
mod pictures;

use std::ops::Range;

use askama::Template;
use wikismith_markup::word_diff::Kind;
use wikismith_wiki::{Cautions, Comparison, PageOrFile, Result, Touched, Wiki, read};

use self::fate::Fate;
use self::page::{PageDiff, PageDiffer};
use crate::frame::html;
use crate::url::Url;
use crate::visit::Visit;
use crate::words::counted;

const PAGES_AT_ONCE: usize = 25;
const LINES_AT_ONCE: usize = 2_000;
/// No further page is begun beyond this.
const BYTES_AT_ONCE: usize = 1 << 20;
/// How many pages the list names, around those that are shown.
const PAGES_LISTED: usize = 500;
const WARNINGS_SHOWN: usize = 50;

/// The pages and files of one diff.
pub enum Sides<'a> {
    /// Those of a saved change, whose texts are read only as far as they are shown.
    Saved(&'a Wiki, &'a [Touched]),
    /// The wiki may be out of reach, and then the texts are shown without it.
    Given(Option<&'a Wiki>, Vec<Comparison<'a>>),
}

impl<'a> Sides<'a> {
    fn count(&self) -> usize {
        match self {
            Self::Saved(_, touched) => touched.len(),
            Self::Given(_, all) => all.len(),
        }
    }

    fn listed(&self, at: usize) -> Option<(PageOrFile, Fate)> {
        match self {
            Self::Saved(_, touched) => {
                Some((touched[at].names().into_iter().next()?, Fate::of_touched(&touched[at])))
            }
            Self::Given(_, all) => Some((all[at].name.clone(), Fate::of(&all[at]))),
        }
    }

    fn comparison(&self, at: usize) -> Result<Comparison<'a>> {
        match self {
            Self::Saved(wiki, touched) => read::compare(wiki, &touched[at]),
            Self::Given(_, all) => Ok(all[at].clone()),
        }
    }
}

#[derive(Template)]
#[template(path = "diffs.html")]
struct Diffs<'a> {
    own: &'a Url,
    cautions: &'a Cautions,
    count: usize,
    listed: Vec<Listed>,
    shown: Range<usize>,
    pages: Vec<PageDiff>,
    previous: Option<Url>,
    next: Option<Url>,
}

struct Listed {
    name: PageOrFile,
    fate: Fate,
    url: String,
}

/// `own` is the address of the view, without its paging.
pub fn show(visit: &Visit, own: &Url, sides: &Sides<'_>, cautions: &Cautions) -> Result<String> {
    let wiki = match sides {
        Sides::Saved(wiki, _) => Some(*wiki),
        Sides::Given(wiki, _) => *wiki,
    };
    let (count, paging, mut reader) = (sides.count(), visit.paging, PageDiffer::new(visit, wiki));
    let start = paging.skip.min(count.saturating_sub(1));
    let here = own.with("skip", start).with("line", paging.line);
    let (mut pages, mut room, mut next) = (Vec::new(), LINES_AT_ONCE, None);
    for at in start..count {
        let bytes: usize = pages.iter().map(PageDiff::bytes).sum();
        if room == 0 || pages.len() == PAGES_AT_ONCE || bytes > BYTES_AT_ONCE {
            next = Some(own.with("skip", at));
            break;
        }
        let skip = if at == start { paging.line } else { 0 };
        let page = pages.push_mut(reader.page_diff(
            &here,
            at,
            &sides.comparison(at)?,
            skip..skip.saturating_add(room),
        )?);
        room -= page.line_count();
        if page.is_cut {
            next = Some(own.with("skip", at).with("line", skip + page.line_count()));
            break;
        }
    }
    let shown = start..start + pages.len();
    let first_listed = start.saturating_sub(PAGES_LISTED / 2);
    let listed = (first_listed..count.min(first_listed + PAGES_LISTED)).filter_map(|at| {
        let (name, fate) = sides.listed(at)?;
        let address =
            if shown.contains(&at) { String::new() } else { own.with("skip", at).to_string() };
        Some(Listed { name, fate, url: format!("{address}#diff-{at}") })
    });
    let previous = match paging.line {
        0 => (start > 0).then(|| own.with("skip", start.saturating_sub(PAGES_AT_ONCE))),
        line => Some(own.with("skip", start).with("line", line.saturating_sub(LINES_AT_ONCE))),
    };
    html(&Diffs { own, cautions, count, listed: listed.collect(), shown, pages, previous, next })
}
