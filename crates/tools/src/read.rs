//! Reading a page within the budget, for `get_page` and `wiki_read` alike.

use std::ops::{Range, RangeInclusive};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_markup::lines::{
    Excerpt, LineRange, line_ending, one_line, total_lines, with_line_ending,
};
use wikismith_markup::{Outline, Reach, SectionId};
use wikismith_reply::{Rows, Whole, size, size_when_cut, start_within};
use wikismith_wiki::{
    Error, Extent, Page, Result, Section, SectionVersion, StaleSource, Version, Wiki, find_section,
    section_of_fragment,
};

use super::content::{Content, More, select};
use crate::call::Call;
use crate::seen::Portion;

/// Room for the keys that say where a reply was cut and how to go on.
const MORE_BYTES: usize = 300;
const MATCH_MARGIN: usize = 80;
const STALE_CHARS: usize = 200;

#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct View {
    /// Anchor or unique heading; returns its body and section_version
    #[arg(short, long, help = "Only this section, by anchor or heading")]
    pub section: Option<String>,
    #[serde(default)]
    #[arg(long, help = "With its subsections")]
    pub include_subsections: bool,
    #[serde(default)]
    #[arg(long = "outline", visible_alias = "outline-only", help = "Only the outline")]
    pub outline_only: bool,
    /// Literal text; returns the matching lines
    #[schemars(title = "Only lines with this text")]
    #[arg(long, allow_hyphen_values = true)]
    pub find: Option<String>,
    /// 1-based; counted within the section, if one is given
    #[arg(long)]
    pub start_line: Option<usize>,
    #[arg(long, help = "The last line")]
    pub end_line: Option<usize>,
    /// A cut reply's next_offset
    #[arg(long, help = "Bytes to skip in the first line")]
    pub offset: Option<usize>,
    /// Read this old revision
    #[arg(long)]
    pub revision: Option<String>,
    /// The anchor in the page's name, which stands for `section`.
    #[serde(skip)]
    #[arg(skip)]
    pub fragment: Option<String>,
}

/// `About` is what the tool says about the page as a whole.
#[derive(Debug, Serialize)]
pub struct Reading<About> {
    #[serde(flatten)]
    pub head: Head<About>,
    #[serde(flatten)]
    pub part: Part,
}

#[derive(Debug, Serialize)]
pub struct Head<About> {
    #[serde(flatten)]
    pub about: About,
    pub version: Version,
    pub revision: Option<String>,
    pub section: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_sources: Vec<StaleSource>,
    /// Says that the page holds an unfinished merge.
    pub notice: Option<Whole<String>>,
}

/// The part of the page that was asked for.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Part {
    Section {
        section_version: SectionVersion,
        #[serde(flatten)]
        content: Content,
    },
    Page {
        #[serde(flatten)]
        outline: ShortOutline,
        #[serde(flatten)]
        content: Content,
    },
    Outline {
        total_lines: usize,
        sections: Rows<Section>,
        #[serde(flatten)]
        more: Option<More>,
    },
    Matches {
        total_lines: usize,
        matches: Rows<Match>,
        #[serde(flatten)]
        more: Option<More>,
    },
}

/// As much of the outline as has room beside the text.
#[derive(Debug, Serialize)]
pub struct ShortOutline {
    pub sections: Whole<Vec<Section>>,
    sections_truncated: Option<bool>,
    sections_notice: Option<Whole<String>>,
}

#[derive(Debug, Serialize)]
pub struct Match {
    pub section: String,
    pub line: usize,
    pub text: String,
}

impl View {
    pub(crate) fn page(&mut self, wiki: &Wiki, name: &str) -> Result<Page> {
        let (name, anchor) = wiki.split_anchor(name);
        self.fragment = anchor.filter(|_| !self.outline_only).map(str::to_owned);
        if let Some(message) = self.ignored_argument() {
            return Err(Error::invalid(message, "Leave that argument out, then retry."));
        }
        match &self.revision {
            Some(revision) => wikismith_wiki::read::revision(wiki, name, revision),
            None => wiki.get(name),
        }
    }

    fn ignored_argument(&self) -> Option<&'static str> {
        if self.include_subsections && self.section.is_none() && self.fragment.is_none() {
            Some("`include_subsections` needs `section`")
        } else if self.outline_only && (self.section.is_some() || self.find.is_some()) {
            Some("`outline_only` goes with neither `section` nor `find`")
        } else if self.offset > Some(0) && (self.outline_only || self.find.is_some()) {
            Some("`offset` goes with neither `outline_only` nor `find`")
        } else {
            (self.find.as_deref() == Some("")).then_some("`find` is empty")
        }
    }

    /// `about` and the part of the page that was asked for. Lines count from the byte `start`.
    pub(crate) fn read<About: Serialize>(
        &self,
        call: &Call<'_>,
        page: &Page,
        start: usize,
        about: About,
    ) -> Result<Reading<About>> {
        let outline = page.outline();
        let section = match (&self.section, &self.fragment) {
            (Some(name), _) => Some(find_section(&outline, name)?),
            (None, Some(fragment)) => Some(section_of_fragment(&outline, fragment)?),
            (None, None) => None,
        };
        let mut head = Head {
            about,
            version: page.version.clone(),
            revision: self.revision.clone(),
            section: section.map(|section| outline.anchor(section).to_owned()),
            stale_sources: if self.revision.is_none() { stale_sources(call, page)? } else { Vec::new() },
            notice: outline.conflicts().first().map(|conflict| {
                let anchor = one_line(outline.anchor(outline.section_at(conflict.start)), 80);
                Whole(format!("This page has the conflict markers of an unfinished merge, first in the section {anchor:?}. Resolve them with replace_text."))
            }),
        };
        let room = call.room().saturating_sub(size_when_cut(&head, call.room() / 3));
        let mut part = match (section, &self.find) {
            (Some(section), None) => self.section_part(call, page, &outline, section, room)?,
            _ => self.page_part(call, &outline, section, start, room)?,
        };
        if let Some(seen) = call.client.seen.as_ref().filter(|_| self.revision.is_none()) {
            let portion = match &part {
                Part::Page { content, .. } => content.portion(self.offset),
                _ => Portion::NOTHING,
            };
            seen.note(call.wiki_name, &page.id, &page.text, portion);
        }
        // A reply has one notice, so where it was cut, that one says both things.
        let (Part::Section { content: Content { more, .. }, .. }
        | Part::Page { content: Content { more, .. }, .. }
        | Part::Outline { more, .. }
        | Part::Matches { more, .. }) = &mut part;
        if let Some((more, conflict)) =
            more.as_mut().and_then(|more| Some((more, head.notice.take()?)))
        {
            more.notice = Whole(format!("{} {}", *more.notice, *conflict));
        }
        Ok(Reading { head, part })
    }

    fn range(&self) -> LineRange {
        LineRange { start_line: self.start_line, end_line: self.end_line, offset: self.offset }
    }

    fn section_part(
        &self,
        call: &Call<'_>,
        page: &Page,
        outline: &Outline<'_>,
        section: SectionId,
        room: usize,
    ) -> Result<Part> {
        let reach = Reach::of(self.include_subsections);
        let body = outline.body(section, reach);
        let whole = SectionVersion::of(&page.id, outline, section, reach);
        let longest = whole.clone().covering(Extent::Part);
        let room = room.saturating_sub(size(&longest) + r#""section_version":,"#.len());
        let content = call.content(select(self.range(), body)?, room);
        let is_last = content.more.is_none() && content.end_line == content.total_lines;
        let needs_parts = || start_within(body, room.saturating_sub(MORE_BYTES)).len() < body.len();
        let extent = match content.content.len() == body.len() {
            true => Extent::Whole,
            false if is_last && needs_parts() => Extent::End,
            false => Extent::Part,
        };
        Ok(Part::Section { section_version: whole.covering(extent), content })
    }

    fn page_part(
        &self,
        call: &Call<'_>,
        outline: &Outline<'_>,
        section: Option<SectionId>,
        start: usize,
        room: usize,
    ) -> Result<Part> {
        let excerpt = select(self.range(), &outline.text()[start..])?;
        let (lines, total_lines) = (excerpt.start_line..=excerpt.end_line, excerpt.total_lines);
        let row_room = room.saturating_sub(MORE_BYTES);
        let more = |line: Option<usize>| line.map(|line| call.more(line, None));
        if let Some(wanted) = &self.find {
            let reach = Reach::of(self.include_subsections);
            let within =
                section.map_or(start..outline.text().len(), |section| outline.span(section, reach));
            let found =
                matches(outline, start, wanted, within).filter(|found| lines.contains(&found.line));
            let (matches, next) = rows_within(found, |found| found.line, row_room, 1);
            return Ok(Part::Matches { total_lines, matches: Rows(matches), more: more(next) });
        }
        let entries = sections_in(outline, start, lines);
        if self.outline_only {
            let (sections, next) = rows_within(entries, |entry| entry.line, row_room, 1);
            return Ok(Part::Outline { total_lines, sections: Rows(sections), more: more(next) });
        }
        let outline = short_outline(entries, excerpt, row_room);
        let content = call.content(excerpt, room.saturating_sub(size(&outline)));
        Ok(Part::Page { outline, content })
    }
}

/// The reply's notice tells of them too.
fn stale_sources(call: &Call<'_>, page: &Page) -> Result<Vec<StaleSource>> {
    let sources = page.sources();
    let stale = call.wiki()?.stale_sources([(&page.id, &sources[..])].into_iter());
    let found = stale.of_pages.concat();
    let warning = (!found.is_empty()).then(|| {
        format!(
            "This page may be out of date: since it last changed, {}.",
            one_line(&StaleSource::describe(&found), STALE_CHARS)
        )
    });
    call.notice.borrow_mut().extend(warning.into_iter().chain(stale.notice));
    Ok(found)
}

/// The headings on these lines, which count from the byte `start`.
fn sections_in(
    outline: &Outline<'_>,
    start: usize,
    lines: RangeInclusive<usize>,
) -> impl Iterator<Item = Section> {
    let skipped = total_lines(&outline.text()[..start]) - 1;
    let renumbered =
        move |entry: Section| Section { line: entry.line.saturating_sub(skipped).max(1), ..entry };
    outline
        .entries()
        .map(Section::from)
        .map(renumbered)
        .filter(move |entry| lines.contains(&entry.line))
}

/// The text comes first: the outline gets a quarter of the room, or what the text leaves.
fn short_outline(
    entries: impl Iterator<Item = Section>,
    text: Excerpt<'_>,
    room: usize,
) -> ShortOutline {
    let left_by_text = room.saturating_sub(size(&start_within(text.text, room)));
    let (sections, next) = rows_within(entries, |entry| entry.line, left_by_text.max(room / 4), 0);
    let notice =
        |line| format!("For the rest of the outline, set outline_only and start_line={line}.");
    ShortOutline {
        sections: Whole(sections),
        sections_truncated: next.map(|_| true),
        sections_notice: next.filter(|_| room > 4 * MORE_BYTES).map(notice).map(Whole),
    }
}

/// The rows that fit, but no fewer than `at_least`, and the line to go on from.
fn rows_within<T: Serialize>(
    rows: impl Iterator<Item = T>,
    line_of: impl Fn(&T) -> usize,
    mut room: usize,
    at_least: usize,
) -> (Vec<T>, Option<usize>) {
    let mut fitting = Vec::new();
    for row in rows {
        let bytes = size(&row) + 1;
        if bytes > room && fitting.len() >= at_least {
            // Lone CRs can put more headings on a line than fit, and the next call must still advance.
            let after_first = fitting.first().map_or(1, |first| line_of(first) + 1);
            return (fitting, Some(line_of(&row).max(after_first)));
        }
        room = room.saturating_sub(bytes);
        fitting.push(row);
    }
    (fitting, None)
}

/// The first match on each line after the byte `start`, if it lies `within` that span.
fn matches<'a>(
    outline: &'a Outline<'_>,
    start: usize,
    wanted: &str,
    within: Range<usize>,
) -> impl Iterator<Item = Match> + use<'a> {
    let text = outline.text();
    let wanted = with_line_ending(wanted, line_ending(text)).into_owned();
    let (mut line, mut line_start) = (1, start);
    let all = std::iter::from_fn(move || {
        let at = line_start + text.get(line_start..)?.find(&wanted)?;
        line += total_lines(&text[line_start..at]) - 1;
        let first = text[line_start..at].rfind('\n').map_or(line_start, |end| line_start + end + 1);
        let last = text[at..].find('\n').map_or(text.len(), |end| at + end);
        let shown = around(&text[first..last], at - first..at - first + wanted.len());
        let section = outline.anchor(outline.section_at(at)).to_owned();
        let found = Match { section, line, text: shown };
        (line, line_start) = (line + 1, last + 1);
        Some((at, found))
    });
    all.filter(move |(at, _)| within.contains(at)).map(|(_, found)| found)
}

/// A line, clipped to what stands around a match in it.
pub(crate) fn around(line: &str, found: Range<usize>) -> String {
    let from = line.floor_char_boundary(found.start.saturating_sub(MATCH_MARGIN));
    let to =
        line.floor_char_boundary(found.start + found.len().min(2 * MATCH_MARGIN) + MATCH_MARGIN);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    [mark(from > 0), line[from..to].trim_end_matches('\r'), mark(to < line.len())].concat()
}
