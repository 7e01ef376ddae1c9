//! Reading a page within the budget, for `get_page` and `wiki_read` alike.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use wikismith_markup::lines::{Excerpt, LineRange, line_ending, total_lines, with_line_ending};
use wikismith_markup::{Outline, OutlineEntry, Reach};
use wikismith_wiki::{Error, Page, Result, SectionVersion, Wiki, find_section};

use super::Call;
use super::budget::{merge, shrink, size, start_within};

/// Room for the keys that say where a reply was cut and how to go on.
const WAY_ON_BYTES: usize = 270;
const MATCH_MARGIN: usize = 80;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct View {
    /// Anchor or unique heading; returns its body and section_version
    section: Option<String>,
    #[serde(default)]
    include_subsections: bool,
    #[serde(default)]
    outline_only: bool,
    /// Literal text; returns the matching lines
    find: Option<String>,
    /// 1-based; counted within the section, if one is given
    start_line: Option<usize>,
    end_line: Option<usize>,
    /// A cut reply's next_offset
    offset: Option<usize>,
    /// Read this old revision
    revision: Option<String>,
}

impl View {
    pub fn page(&self, wiki: &Wiki, name: &str) -> Result<Page> {
        let ignored = match self {
            Self { section: None, include_subsections: true, .. } => {
                Some("`include_subsections` needs `section`")
            }
            Self { outline_only: true, section: Some(_), .. }
            | Self { outline_only: true, find: Some(_), .. } => {
                Some("`outline_only` goes with neither `section` nor `find`")
            }
            Self { offset: Some(1..), outline_only: true, .. }
            | Self { offset: Some(1..), find: Some(_), .. } => {
                Some("`offset` goes with neither `outline_only` nor `find`")
            }
            Self { find: Some(text), .. } if text.is_empty() => Some("`find` is empty"),
            _ => None,
        };
        if let Some(message) = ignored {
            return Err(Error::invalid(message, "Leave that argument out, then retry."));
        }
        self.revision
            .as_deref()
            .map_or_else(|| wiki.get(name), |revision| wiki.get_revision(name, revision))
    }

    /// `head` and the part of the page that was asked for. Lines count from the byte `start`.
    pub fn reply(&self, call: &Call<'_>, page: &Page, start: usize, head: Value) -> Result<Value> {
        let outline = Outline::parse(&*page.text, page.syntax);
        let reach = Reach::of(self.include_subsections);
        let section =
            self.section.as_deref().map(|name| find_section(&outline, name)).transpose()?;
        let anchor = section.map(|section| outline.anchor(section));
        let mut head = merge(
            head,
            json!({"version": page.version, "revision": self.revision, "section": anchor}),
        );
        shrink(&mut head, call.room() / 3);
        let range =
            LineRange { start_line: self.start_line, end_line: self.end_line, offset: self.offset };
        if let (Some(section), None) = (section, &self.find) {
            let body = outline.body(section, reach);
            let version = SectionVersion::of(&page.id, &outline, section, reach);
            head = merge(head, json!({"section_version": version.clone().partial()}));
            let mut reply = call.with_content(head, select(range, body)?);
            if reply["content"].as_str().map(str::len) == Some(body.len()) {
                reply["section_version"] = json!(version);
            }
            return Ok(reply);
        }

        let excerpt = select(range, &page.text[start..])?;
        let skipped = total_lines(&page.text[..start]) - 1;
        let lines = excerpt.start_line..=excerpt.end_line;
        let entries = outline
            .entries()
            .map(|entry| OutlineEntry { line: entry.line.saturating_sub(skipped).max(1), ..entry });
        let entries = entries
            .filter(|entry| lines.contains(&entry.line))
            .map(|entry| (entry.line, json!(entry)));
        head["total_lines"] = excerpt.total_lines.into();
        if let Some(wanted) = &self.find {
            let within =
                section.map_or(start..page.text.len(), |section| outline.span(section, reach));
            let found = matches(&outline, start, wanted)
                .filter(|(at, line, _)| within.contains(at) && lines.contains(line));
            return Ok(call.with_rows(head, "matches", found.map(|(_, line, row)| (line, row))));
        } else if self.outline_only {
            return Ok(call.with_rows(head, "sections", entries));
        }
        // The text comes first: the outline gets a quarter of the room, or what the text leaves.
        let room = call.room().saturating_sub(size(&head) + WAY_ON_BYTES);
        let (sections, next) = rows_within(
            entries,
            (room / 4).max(room.saturating_sub(size(&start_within(excerpt.text, room)))),
            0,
        );
        let has_room = room > 4 * WAY_ON_BYTES;
        let more = next.filter(|_| has_room).map(|line| {
            format!("For the rest of the outline, set outline_only and start_line={line}.")
        });
        let head = merge(
            head,
            json!({"sections": sections, "sections_truncated": next.map(|_| true), "sections_notice": more}),
        );
        Ok(call.with_content(head, excerpt))
    }
}

pub fn select(range: LineRange, text: &str) -> Result<Excerpt<'_>> {
    range.select(text).map_err(|cause| {
        Error::invalid(
            cause.to_string(),
            "Give start_line <= end_line, and `offset` only as a reply's next_offset.",
        )
    })
}

impl Call<'_> {
    /// `head` and as much of an excerpt as fits: whole lines, or else a piece of the first.
    pub fn with_content(&self, head: Value, excerpt: Excerpt<'_>) -> Value {
        let Excerpt { text, start_line, end_line, offset, total_lines: total } = excerpt;
        let reply = |head, content: &str, end_line| {
            merge(
                head,
                json!({"content": content, "start_line": start_line, "end_line": end_line, "total_lines": total}),
            )
        };
        let room = self.room().saturating_sub(size(&reply(head.clone(), "", end_line)));
        if start_within(text, room).len() == text.len() {
            return reply(head, text, end_line);
        }
        let way_on = |line: usize, offset: Option<usize>| self.way_on(line, offset);
        let room = room.saturating_sub(size(&way_on(end_line, Some(offset + text.len()))));
        let start = start_within(text, room.max(6));
        match start.rfind('\n') {
            Some(end) => {
                let next = start_line + total_lines(&start[..end]);
                merge(reply(head, &start[..end], next - 1), way_on(next, None))
            }
            None => merge(
                reply(head, start, start_line),
                way_on(start_line, Some(offset + start.len())),
            ),
        }
    }

    /// `head` and as many rows as fit, each of which belongs to a line.
    fn with_rows(
        &self,
        head: Value,
        key: &str,
        rows: impl Iterator<Item = (usize, Value)>,
    ) -> Value {
        let (rows, next) =
            rows_within(rows, self.room().saturating_sub(size(&head) + WAY_ON_BYTES), 1);
        merge(
            merge(head, json!({key: rows})),
            next.map_or(Value::Null, |line| self.way_on(line, None)),
        )
    }

    fn way_on(&self, line: usize, offset: Option<usize>) -> Value {
        let and_offset =
            offset.map_or(", without offset".to_owned(), |offset| format!(" and offset={offset}"));
        let notice = format!(
            "Cut. For more, repeat this {} call with start_line={line}{and_offset}.",
            self.tool.name
        );
        json!({"truncated": true, "next_start_line": line, "next_offset": offset, "notice": notice})
    }
}

/// The rows that fit, but no fewer than `at_least`, and the line to go on from.
fn rows_within(
    rows: impl Iterator<Item = (usize, Value)>,
    mut room: usize,
    at_least: usize,
) -> (Vec<Value>, Option<usize>) {
    let (mut fitting, mut first_line) = (Vec::new(), 0);
    for (line, mut row) in rows {
        if size(&row) >= room && fitting.len() >= at_least {
            // Lone CRs can put more headings on a line than fit, and the way on must still advance.
            return (fitting, Some(line.max(first_line + 1)));
        }
        first_line = if fitting.is_empty() { line } else { first_line };
        shrink(&mut row, room);
        room = room.saturating_sub(size(&row) + 1);
        fitting.push(row);
    }
    (fitting, None)
}

/// The first match on each line after the byte `start`: its offset, its line, and its row.
fn matches<'a>(
    outline: &'a Outline<'_>,
    start: usize,
    wanted: &str,
) -> impl Iterator<Item = (usize, usize, Value)> + use<'a> {
    let text = outline.text();
    let wanted = with_line_ending(wanted, line_ending(text)).into_owned();
    let (mut line, mut line_start) = (1, start);
    std::iter::from_fn(move || {
        let at = line_start + text.get(line_start..)?.find(&wanted)?;
        line += total_lines(&text[line_start..at]) - 1;
        let first = text[line_start..at].rfind('\n').map_or(line_start, |end| line_start + end + 1);
        let last = text[at..].find('\n').map_or(text.len(), |end| at + end);
        let from = text.floor_char_boundary(at.saturating_sub(MATCH_MARGIN).max(first));
        let to = text.floor_char_boundary(
            (at + wanted.len().min(2 * MATCH_MARGIN) + MATCH_MARGIN).min(last),
        );
        let mark = |is_cut: bool| if is_cut { "…" } else { "" };
        let shown = format!(
            "{}{}{}",
            mark(from > first),
            text[from..to].trim_end_matches('\r'),
            mark(to < last)
        );
        let found = (
            at,
            line,
            json!({"section": outline.anchor(outline.section_at(at)), "line": line, "text": shown}),
        );
        (line, line_start) = (line + 1, last + 1);
        Some(found)
    })
}
