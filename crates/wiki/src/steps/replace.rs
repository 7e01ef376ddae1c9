//! Replacing a text in all pages: first as a plan, and then as just that plan.

mod case;
mod exclusions;
mod template;
mod uses;

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;
use wikismith_markup::lines::line_ending;
use wikismith_markup::{Link, LinkRole, LinkStyle, Protected, Splice};

use crate::links::relocations::MovedAnchor;
use crate::read::scan;
use crate::text::digest;
use crate::{Draft, Error, ErrorKind, Page, PageId, Pattern, Result, Space, Version, Wiki, limits};
use exclusions::Exclusions;
use template::Template;
pub use uses::Use;
use uses::{Occurrence, Uses};

/// How many pages are planned between two reports of progress.
const BATCH: usize = 256;

#[derive(Debug, Clone)]
pub struct Replace<'a> {
    pub pattern: Pattern,
    /// With a regular expression, `$1` and `${name}` stand for its groups.
    pub new_text: &'a str,
    /// Whether each replacement gets the letter case of its match.
    pub keep_case: bool,
    pub include_code: bool,
    pub space: Space,
    /// Globs for the pages that are left alone.
    pub exclude: &'a [String],
}

#[derive(Debug)]
pub struct Replaced {
    /// The pages with replacements, and how many each has.
    pub pages: Vec<(PageId, usize)>,
    pub skipped: Vec<Skipped>,
    pub uses: Uses,
    /// Stands for exactly these replacements.
    pub version: Version,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Skipped {
    pub page_id: PageId,
    pub line: usize,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The front matter would no longer parse, or a heading or link would appear or vanish.
    WouldDamagePage,
    #[serde(untagged)]
    Protected(Protected),
}

struct PagePlan {
    page: Page,
    text: String,
    occurrences: Vec<Occurrence>,
    skipped: Vec<Skipped>,
    moved_anchors: Vec<MovedAnchor>,
    /// The digest of each replacement together with its line.
    digest: String,
}

/// `expected` is the version of the plan that a preview has returned.
pub fn replace(
    draft: &mut Draft<'_>,
    replace: &Replace<'_>,
    expected: Option<&Version>,
) -> Result<Replaced> {
    let (wiki, template) = (draft.wiki, Template::new(replace.new_text, &replace.pattern)?);
    let (mut found, notice) =
        scan(wiki, &replace.space, |text| replace.pattern.find(text).map(|_| ()))?;
    draft.notice.extend(notice.text());
    // What the draft holds already counts in place of the wiki's own text.
    let known = draft.known_pages();
    found.retain(|(id, ())| !known.contains_key(id));
    found.extend(
        known.keys().filter(|id| wiki.names().is_in(&replace.space, id)).map(|id| (id.clone(), ())),
    );
    let mut exclusions = Exclusions::new(replace.exclude)?;
    found.retain(|(id, ())| !exclusions.take(wiki, id));
    draft.notice.extend(exclusions.notice());
    let plan = |(id, ()): &(PageId, ())| {
        let page = known.get(id).map_or_else(|| wiki.read_if_there(id), |page| Ok(page.clone()))?;
        page.map(|page| plan_page(wiki, page, replace, &template)).transpose()
    };
    let (mut pages, mut skipped, mut facts, mut anchors) =
        (Vec::new(), Vec::new(), String::new(), Vec::new());
    let mut uses = Uses::default();
    for (done, batch) in (0..).step_by(BATCH).zip(found.chunks(BATCH)) {
        for plan in wiki.workers().map(batch, 1, plan).into_iter().filter_map(Result::transpose) {
            let plan = plan?;
            skipped.extend(plan.skipped);
            if !plan.occurrences.is_empty() {
                let id = plan.page.id.clone();
                facts += &format!("{id:?} {}\n", plan.digest);
                anchors.extend(plan.moved_anchors);
                draft.note_stored(plan.page);
                draft.set_text(&id, plan.text);
                pages.push((id.clone(), plan.occurrences.len()));
                uses.add(id, plan.occurrences);
            }
        }
        draft.report_progress(done + batch.len(), found.len())?;
    }
    draft.moved.move_anchors(anchors);

    let version = Version::new(format!("r:{}", digest(facts)));
    if draft.checks_versions() && expected.is_some_and(|expected| *expected != version) {
        let message = "the replacements are no longer those that were planned";
        let hint = "Nothing was written. Plan again without a version, check the plan, and pass its `version`.";
        return Err(Error::new(ErrorKind::VersionConflict, message, hint));
    }
    Ok(Replaced { pages, skipped, uses, version })
}

fn plan_page(
    wiki: &Wiki,
    page: Page,
    replace: &Replace<'_>,
    template: &Template<'_>,
) -> Result<PagePlan> {
    let (text, links) = (&*page.text, page.syntax.survey(&page.text).links);
    let mut protected = page.syntax.protected(text);
    let code =
        Spans::new(protected.iter().filter(|(_, why)| *why == Protected::Code).cloned().collect());
    protected.retain(|(span, why)| {
        !span.is_empty() && (*why != Protected::Code || !replace.include_code)
    });
    protected.splice(..0, link_targets(wiki, &page, &links));
    let protected = Spans::new(protected);
    let (mut splices, mut skipped) = (Vec::new(), Vec::new());
    let (eol, mut added) = (line_ending(text), 0);
    for found in replace.pattern.matches(text).filter(|found| !found.span.is_empty()) {
        let mut new = template.fill(&found, eol);
        if replace.keep_case {
            new = case::in_case_of(found.group(0), &new);
        }
        added += new.len() as u64;
        limits::check_page("The new text of a page", added)?;
        // Code has no emphasis, so there the underscores of `__init__` are a part of the name.
        let in_a_name = || code.cause(&found.span).filter(|_| found.is_emphasised());
        match protected.cause(&found.span).or_else(in_a_name) {
            _ if new == found.group(0) => {}
            Some(why) => skipped.push((found.span.start, Cause::Protected(why))),
            None => splices.push(Splice { span: found.span, text: new }),
        }
    }
    // What would damage the front matter need not keep the prose from being changed.
    let body = splices.split_off(
        splices.partition_point(|splice| splice.span.start < page.syntax.body_start(text)),
    );
    let mut kept: Vec<Splice> = Vec::new();
    for part in [splices, body].into_iter().filter(|part| !part.is_empty()) {
        if keeps_shape(&page, links.len(), &page.syntax.splice(text, &part)) {
            kept.extend(part);
        } else {
            skipped.extend(part.iter().map(|splice| (splice.span.start, Cause::WouldDamagePage)));
        }
    }
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |at: usize| line_ends.partition_point(|end| *end < at);
    let mut facts = String::new();
    for same_line in kept.chunk_by(|a, b| line_of(a.span.start) == line_of(b.span.start)) {
        let line = line_of(same_line[0].span.start);
        let start = line.checked_sub(1).map_or(0, |above| line_ends[above] + 1);
        facts += &text[start..line_ends.get(line).map_or(text.len(), |end| *end)];
        facts.extend(same_line.iter().map(|Splice { span, text: new }| {
            format!("\0{} {:?} {new:?}", span.start - start, &text[span.clone()])
        }));
    }
    skipped.sort_by_key(|(at, _)| *at);
    let mut seen = HashSet::new();
    skipped.retain(|(at, cause)| seen.insert((line_of(*at), *cause)));
    let skipped = skipped
        .into_iter()
        .map(|(at, cause)| Skipped { page_id: page.id.clone(), line: line_of(at) + 1, cause })
        .collect();
    let new = page.syntax.splice(text, &kept);
    let [before, after] = [text, &new].map(|text| page.syntax.headings(text));
    Ok(PagePlan {
        moved_anchors: MovedAnchor::between((&page.id, &before), (&page.id, &after)),
        text: new,
        occurrences: kept.iter().map(|splice| Occurrence::at(text, &splice.span)).collect(),
        skipped,
        digest: digest(facts),
        page,
    })
}

fn link_targets(wiki: &Wiki, page: &Page, links: &[Link]) -> Vec<(Range<usize>, Protected)> {
    let catalog = wiki.catalog().ok();
    let entry = catalog.map(|catalog| catalog.entry_for(&page.id, ""));
    let target = |link: &Link| {
        let (source, start) = (&page.text[link.target_span.clone()], link.target_span.start);
        let Some(bar) = source
            .find('|')
            .filter(|_| link.style == LinkStyle::Wiki && link.role != LinkRole::Embed)
        else {
            let why = if link.style == LinkStyle::Wiki {
                Protected::BareLink
            } else {
                Protected::LinkTarget
            };
            return (link.target_span.clone(), why);
        };
        // Wikis disagree on which side of the bar is the label.
        let parsed = catalog
            .zip(entry.as_ref())
            .and_then(|(catalog, entry)| catalog.rules().parse_link(entry.node(), link));
        let is_first = parsed
            .and_then(|parsed| parsed.written)
            .is_none_or(|written| source.trim_start().starts_with(&written));
        let is_last = source[bar + 1..].trim() == source[..bar].trim() || !is_first;
        (
            if is_first { start } else { start + bar }..if is_last {
                link.target_span.end
            } else {
                start + bar + 1
            },
            Protected::LinkTarget,
        )
    };
    links.iter().map(target).collect()
}

/// Whether `text` has the page's headings, links and front matter, whatever their words.
fn keeps_shape(page: &Page, link_count: usize, text: &str) -> bool {
    let shape = |text: &str| {
        let headings = page.syntax.headings(text);
        let levels: Vec<_> =
            headings.iter().map(|heading| (heading.level, heading.nested)).collect();
        let metadata = page.syntax.metadata(text);
        let keys: Vec<_> =
            metadata.iter().map(|(key, values)| (key.to_owned(), values.len())).collect();
        (levels, keys, metadata.problem.is_some())
    };
    shape(text) == shape(&page.text) && page.syntax.survey(text).links.len() == link_count
}

/// Spans by their start, each with the furthest end of any up to it.
struct Spans(Vec<(usize, usize, Protected)>);

impl Spans {
    fn new(mut spans: Vec<(Range<usize>, Protected)>) -> Self {
        spans.sort_by_key(|(span, _)| span.start);
        let mut furthest = (0, Protected::Markup);
        let reaching = spans.into_iter().map(|(span, why)| {
            furthest = if span.end > furthest.0 { (span.end, why) } else { furthest };
            (span.start, furthest.0, furthest.1)
        });
        Self(reaching.collect())
    }

    fn cause(&self, found: &Range<usize>) -> Option<Protected> {
        let (_, end, why) =
            self.0[..self.0.partition_point(|(start, ..)| *start < found.end)].last()?;
        (*end > found.start).then_some(*why)
    }
}
