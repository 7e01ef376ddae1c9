//! Text that goes from one page to another without passing through the caller.

use std::collections::HashMap;
use std::ops::Range;

use wikismith_markup::edit::{self, Edited, Operation, Side};
use wikismith_markup::{Heading, Outline, Parcel, Reach, SectionId};

use super::edit::check_no_conflict;
use crate::change::Note;
use crate::draft::Draft;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::links::relocations::{MovedAnchor, MovedText, Relocations};
use crate::names::{PageId, Space};
use crate::page::{Page, PageRef};
use crate::refusal::refusal;
use crate::section::find_section;
use crate::store::Provider;
use crate::version::ExpectedVersion;
use crate::wiki::Wiki;
use crate::write::{Done, Mode, Notice};

#[derive(Debug, Clone, Copy)]
pub enum Transfer<'a> {
    /// Beside a section of another page, at its level. Without a section, to that page's end.
    Beside { page: &'a str, side: Side, section: Option<&'a str> },
    /// To a new page with this title. The heading stays, with a link below it.
    NewPage { title: &'a str },
}

/// A page that has been given text.
struct Arrival {
    id: PageId,
    /// The place of that text.
    span: Range<usize>,
    /// The page's headings before, and the old ones and the brought ones now.
    before: Vec<Heading>,
    others: Vec<Heading>,
    brought: Vec<Heading>,
}

impl Wiki {
    /// Deletes the page, and appends it to the page `into` as a section. It plans the ids of the two.
    pub fn merge(
        &self,
        name: &str,
        into: &str,
        expected: &ExpectedVersion,
    ) -> Result<Done<(PageId, PageId)>> {
        let (id, target) = (self.locate(name)?, self.locate(into)?);
        self.check_is_no_link(name, &id)?;
        let note = Note::new("merge", None, || format!("Merge {id} into {target}"));
        let mut notice = Notice::default();
        let mut done = self.write(Mode::Save(&note), None, || {
            let mut draft = Draft::new(self);
            // The page that gets the text comes first, so that a wiki which saves page by page loses none.
            draft.read(&target)?;
            let page = draft.read(&id)?;
            expected.check_page(&page)?;
            let outline = page.outline();
            check_no_conflict(&outline, SectionId::TOP, Reach::Subsections)?;
            let parcel = Parcel::of_page(&outline, &page.title).map_err(refusal)?;
            let arrival = self.put_beside(&mut draft, &page, parcel, &target, Side::After, None)?;
            draft.delete(&id)?;
            let own = page.syntax.headings(&page.text);
            let mut moved = self.relocations(&page, &own, &arrival);
            moved.pages = HashMap::from([(id.clone(), target.clone())]);
            let heading = arrival.brought.first().map(|heading| heading.anchor.clone());
            moved.anchors.push(MovedAnchor {
                page: id.clone(),
                anchor: None,
                new_page: target.clone(),
                new_anchor: heading,
            });
            self.follow(&mut draft, &moved, &mut notice)?;
            if page.syntax.metadata(&page.text).iter().next().is_some() {
                notice.add("The page's front matter was not taken along.");
            }
            Ok((draft.finish()?, (id.clone(), target.clone())))
        })?;
        done.notice.extend(notice.text());
        Ok(done)
    }

    /// Returns the page that the section has gone to.
    pub(super) fn transfer(
        &self,
        draft: &mut Draft<'_>,
        page: &Page,
        section: SectionId,
        to: &Transfer<'_>,
        notice: &mut Notice,
    ) -> Result<PageId> {
        let outline = page.outline();
        check_no_conflict(&outline, section, Reach::Subsections)?;
        let parcel = Parcel::of_section(&outline, section).map_err(refusal)?;
        let span = outline.span(section, Reach::Subsections);
        let (mut left, mut staying): (Vec<_>, Vec<_>) = page
            .syntax
            .headings(&page.text)
            .into_iter()
            .partition(|heading| span.contains(&heading.start));
        let leave = |operation| {
            edit::apply(&outline, section, Reach::Subsections, operation).map_err(refusal)
        };
        let mut anchors = Vec::new();
        let (arrival, rest): (Arrival, Edited) = match *to {
            Transfer::Beside { page: name, side, section: beside } => {
                let target = self.find_in(draft, name)?;
                (
                    self.put_beside(draft, page, parcel, &target, side, beside)?,
                    leave(Operation::Delete)?,
                )
            }
            Transfer::NewPage { title } => {
                let (arrival, new) =
                    self.put_on_new_page(draft, page, parcel.without_heading(), title)?;
                let own = left.remove(0);
                anchors.push(MovedAnchor {
                    page: page.id.clone(),
                    anchor: Some(own.anchor.clone()),
                    new_page: new.id.clone(),
                    new_anchor: None,
                });
                staying.insert(staying.partition_point(|heading| heading.start < own.start), own);
                let link = self.link_to(&draft.page_changes(), page, &new)?;
                (arrival, leave(Operation::Replace { text: &link })?)
            }
        };
        draft.set_text(&page.id, rest.page.text().to_owned())?;
        let mut moved = self.relocations(page, &left, &arrival);
        moved.anchors.splice(..0, anchors);
        moved.anchors.extend(MovedAnchor::between(
            &page.id,
            &staying,
            &page.id,
            &page.syntax.headings(rest.page.text()),
        ));
        // The ids of blocks and HTML elements go along unchanged.
        let ids = page
            .syntax
            .survey(&page.text[span])
            .anchors
            .into_iter()
            .filter(|anchor| anchor.heading.is_none());
        moved.anchors.extend(ids.map(|anchor| MovedAnchor {
            page: page.id.clone(),
            anchor: Some(anchor.id.clone()),
            new_page: arrival.id.clone(),
            new_anchor: Some(anchor.id),
        }));
        self.follow(draft, &moved, notice)?;
        draft.save_first(&arrival.id);
        Ok(arrival.id)
    }

    /// `left` are the headings that went from `page`. They are the last that were brought.
    fn relocations(&self, page: &Page, left: &[Heading], arrival: &Arrival) -> Relocations {
        let Arrival { id, span, before, others, brought } = arrival;
        let brought = &brought[brought.len().saturating_sub(left.len())..];
        let anchors = MovedAnchor::between(&page.id, left, id, brought)
            .chain(MovedAnchor::between(id, before, id, others));
        let texts = vec![MovedText { from: page.id.clone(), into: id.clone(), span: span.clone() }];
        Relocations { anchors: anchors.collect(), texts, ..Relocations::default() }
    }

    fn follow(
        &self,
        draft: &mut Draft<'_>,
        moved: &Relocations,
        notice: &mut Notice,
    ) -> Result<()> {
        if self.capabilities().backlinks != Provider::Catalog {
            notice.add(
                "In this kind of wiki, the links to and in the text that moved are not repaired.",
            );
        }
        draft.repair_links(moved)
    }

    fn put_beside(
        &self,
        draft: &mut Draft<'_>,
        from: &Page,
        parcel: Parcel,
        id: &PageId,
        side: Side,
        beside: Option<&str>,
    ) -> Result<Arrival> {
        let target = draft.read(id)?;
        if *id == from.id {
            return Err(Error::invalid(
                "The target page is the page itself",
                "Name another page, or none.",
            ));
        } else if target.syntax_name != from.syntax_name {
            let message = format!(
                "{} is in {}, and {id} in {}",
                from.id, from.syntax_name, target.syntax_name
            );
            return Err(Error::new(
                ErrorKind::Unsupported,
                message,
                "Choose a page of the same syntax.",
            ));
        }
        let outline = target.outline();
        let (section, level) = place_in(&outline, side, beside)?;
        let parcel = parcel.at_level(level).fitted_to(&target.text);
        let side = if beside.is_some() { side } else { Side::After };
        let edited = edit::apply(
            &outline,
            section,
            Reach::Body,
            Operation::Insert { side, text: parcel.text() },
        )
        .map_err(refusal)?;
        let text = edited.page.text();
        let span = edited.replaced.start..edited.replaced.end + text.len() - target.text.len();
        let (brought, others) = target
            .syntax
            .headings(text)
            .into_iter()
            .partition(|heading| span.contains(&heading.start));
        draft.set_text(id, text.to_owned())?;
        Ok(Arrival {
            id: id.clone(),
            span,
            before: target.syntax.headings(&target.text),
            others,
            brought,
        })
    }

    fn put_on_new_page(
        &self,
        draft: &mut Draft<'_>,
        from: &Page,
        parcel: Parcel,
        title: &str,
    ) -> Result<(Arrival, PageRef)> {
        let title = title.trim();
        limits::check_title(title)?;
        let space = if self.capabilities().spaces {
            self.backend.names.space_of(&from.id)?
        } else {
            Space::default()
        };
        let new = PageRef {
            id: self.backend.names.id_for_title(title, &space)?,
            title: title.to_owned(),
        };
        if draft.get(&new.id)?.is_some() {
            return Err(Error::already_exists(&new.id));
        }
        let content = [parcel.text(), wikismith_markup::lines::line_ending(&from.text)].concat();
        let text = self.backend.conventions.new_page(&new, &content, self)?;
        let brought = from.syntax.headings(&text);
        let arrival = Arrival {
            id: new.id.clone(),
            span: 0..text.len(),
            before: Vec::new(),
            others: Vec::new(),
            brought,
        };
        draft.create(Page {
            id: new.id.clone(),
            title: new.title.clone(),
            text,
            ..from.without_text()
        })?;
        let listing = self.backend.catalog().ok().and_then(|catalog| catalog.rules().listing());
        if let Some(listing) = listing.map(|id| draft.get(&id)).transpose()?.flatten() {
            draft.set_text(&listing.id, self.backend.conventions.list_page(&listing.text, &new))?;
        }
        Ok((arrival, new))
    }
}

/// The section to insert beside, and the level that the new one gets.
fn place_in(outline: &Outline<'_>, side: Side, beside: Option<&str>) -> Result<(SectionId, u8)> {
    let levels: Vec<u8> = outline.ids().map(|id| outline.heading(id).level).skip(1).collect();
    // A single heading of the first level is the page's title, and the sections lie below it.
    let has_title =
        levels.iter().filter(|level| **level == 1).count() == 1 && levels.first() == Some(&1);
    let usual = levels.iter().skip(usize::from(has_title)).min().copied().unwrap_or(2);
    let last = outline.ids().last().unwrap_or(SectionId::TOP);
    let Some(name) = beside else {
        return match side {
            Side::After => Ok((last, usual)),
            Side::Before => Err(Error::invalid(
                "move_before needs `target_anchor`",
                "Name a section of the target page.",
            )),
        };
    };
    let section = find_section(outline, name)?;
    let level = outline.heading(section).level;
    Ok((
        section,
        if level == 0 || level == 1 && has_title && side == Side::After { usual } else { level },
    ))
}
