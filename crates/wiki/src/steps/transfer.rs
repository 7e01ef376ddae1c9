//! Text that goes from one page to another without passing through the caller.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use wikismith_markup::edit::{self, Operation, Side};
use wikismith_markup::lines::line_ending;
use wikismith_markup::rst::LocalReference;
use wikismith_markup::sphinx::fold_name;
use wikismith_markup::{Heading, Link, Outline, Parcel, Reach, SectionId, Syntax};

use crate::links::paths;
use crate::links::relocations::MovedAnchor;
use crate::refusal::refusal;
use crate::section::find_section;
use crate::steps::edit::check_no_conflict;
use crate::steps::labels;
use crate::steps::link_to::link_to;
use crate::text::capitalised;
use crate::write::privacy::{check_stays_hidden, create_as_hidden_as};
use crate::{
    Draft, Error, ErrorKind, ExpectedVersion, FilePath, LinkEnd, Page, PageFile, PageId, PageRef,
    Result, Strictness, Wiki,
};

#[derive(Debug, Clone, Copy)]
pub enum Transfer<'a> {
    /// Beside a section of another page, at its level. Without a section, to that page's end.
    Beside { page: &'a str, side: Side, section: Option<&'a str> },
    /// To a new page with this title. The heading stays, with a link below it.
    NewPage { title: &'a str },
}

/// A page that has been given text.
struct Arrival {
    page: Arc<Page>,
    /// The place of that text.
    span: Range<usize>,
    /// The page's headings before.
    before: Vec<Heading>,
}

impl Arrival {
    /// The headings that were brought, and the others.
    fn headings(&self) -> (Vec<Heading>, Vec<Heading>) {
        let all = self.page.syntax.headings(&self.page.text);
        all.into_iter().partition(|heading| self.span.contains(&heading.start))
    }

    /// Notes that the text at `span` of `from` has come here, with the headings `left`.
    /// `anchors` are the other moves of the same step.
    fn note(
        &self,
        draft: &mut Draft<'_>,
        from: &Page,
        span: Range<usize>,
        left: &[Heading],
        mut anchors: Vec<MovedAnchor>,
    ) {
        let ((brought, others), id) = (self.headings(), &self.page.id);
        // A heading may have been put in front of those that were brought.
        anchors.extend(MovedAnchor::between(
            (&from.id, left.iter().rev()),
            (id, brought.iter().rev()),
        ));
        anchors.extend(MovedAnchor::between((id, &self.before), (id, &others)));
        draft.moved.move_anchors(anchors);
        draft.moved.move_text(from, span, &self.page, self.span.clone());
        draft.save_first(id);
    }

    fn moved(
        &self,
        from: &Page,
        anchor: Option<String>,
        new_anchor: Option<String>,
    ) -> MovedAnchor {
        MovedAnchor {
            page: from.id.clone(),
            anchor,
            new_page: self.page.id.clone(),
            new_anchor,
            is_followed: true,
        }
    }
}

/// Deletes the page, and appends it to the page `into` as a section. Returns that page.
pub fn merge(
    draft: &mut Draft<'_>,
    name: &str,
    into: &str,
    expected: Option<&ExpectedVersion>,
) -> Result<PageId> {
    let page = draft.open_to_remove(name)?;
    draft.check_page(&page, expected)?;
    let namesakes = names_in(draft, &page, into)?;
    let page = labels::pin(draft, &page, &|reference| namesakes.contains(reference.name))?;
    let outline = page.outline();
    check_no_conflict(&outline, SectionId::TOP, Reach::Subsections)?;
    let parcel = Parcel::of_page(&outline, &heading_for(draft.wiki, &page)).map_err(refusal)?;
    // A reference to a whole page has to become one to a label.
    let catalog = draft.wiki.catalog().ok().filter(|all| all.rules().has_labels());
    let name =
        catalog.map(|all| all.pages()).transpose()?.map(|all| labels::free_label(&all, &page, ""));
    let (parcel, label) = match name.and_then(|name| parcel.with_label(&name)) {
        Some((parcel, label)) => (parcel, Some(label)),
        None => (parcel, None),
    };
    let arrival = put_beside(draft, &page, parcel, into, Side::After, None)?;
    draft.delete(&page.id);

    let (target, heading) = (&arrival.page.id, arrival.headings().0.into_iter().next());
    let whole = arrival.moved(&page, None, label.or(heading.map(|heading| heading.anchor)));
    arrival.note(draft, &page, 0..page.text.len(), &page.syntax.headings(&page.text), vec![whole]);
    draft.moved.pages.insert(page.id.clone(), target.clone());
    let merged = draft.wiki.conventions().authoring.with_redirects_of(&page, &arrival.page.text)?;
    let rest = if merged.is_some() { ", but for its aliases" } else { "" };
    merged.into_iter().for_each(|text| draft.set_text(target, text));
    if page.syntax.metadata(&page.text).iter().next().is_some() {
        draft.notice.add(format!("The page's front matter was not taken along{rest}."));
    }
    draft.describe("merge", Some(&page.id), format!("Merge {} into {target}", page.id));
    Ok(target.clone())
}

/// Moves a section to another page, with its subsections. Returns that page.
pub fn transfer(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    name: &str,
    to: Transfer<'_>,
    expected: Option<&ExpectedVersion>,
) -> Result<PageId> {
    let outline = page.outline();
    // No text is lost, so the subsections need not have been read.
    let (section, _) = draft.check_section(page, &outline, (name, Reach::Body), expected)?;
    check_no_conflict(&outline, section, Reach::Subsections)?;
    draft.rely_on(|| outline.identity(section));
    let page = &pinned_for(draft, page, (&outline, section), to)?;
    let outline = page.outline();
    let parcel = Parcel::of_section(&outline, section).map_err(refusal)?;
    let span = outline.span(section, Reach::Subsections);
    let headings = page.syntax.headings(&page.text);
    let (mut left, mut staying): (Vec<_>, Vec<_>) =
        headings.into_iter().partition(|heading| span.contains(&heading.start));

    let mut anchors = Vec::new();
    let (arrival, rest) = match to {
        Transfer::Beside { page: target, side, section: beside } => {
            let arrival = put_beside(draft, page, parcel, target, side, beside)?;
            (arrival, edit::apply(&outline, section, Reach::Subsections, Operation::Delete))
        }
        Transfer::NewPage { title } => {
            let parcel = match page.syntax.has_labels() {
                true => parcel.into_page(title.trim(), (&page.text, span.start)),
                false => parcel.without_heading(),
            };
            let arrival = put_on_new_page(draft, page, parcel, title)?;
            let own = left.remove(0);
            anchors.push(arrival.moved(page, Some(own.anchor.clone()), None));
            staying.insert(staying.partition_point(|heading| heading.start < own.start), own);
            let link = link_to(draft.wiki, page, &arrival.page)?;
            (arrival, edit::leave_heading(&outline, section, &link))
        }
    };
    let rest =
        Parcel::without_footnotes_of_others(&outline, rest.map_err(refusal)?.page.into_text());
    let stayed = page.syntax.headings(&rest);
    anchors.extend(MovedAnchor::between((&page.id, &staying), (&page.id, &stayed)));
    // The ids of blocks and HTML elements go along unchanged.
    let survey = page.syntax.survey(&page.text[span.clone()]);
    let ids = survey.anchors.into_iter().filter(|anchor| anchor.heading.is_none());
    anchors.extend(ids.map(|anchor| arrival.moved(page, Some(anchor.id.clone()), Some(anchor.id))));
    arrival.note(draft, page, span, &left, anchors);
    draft.set_text(&page.id, rest);
    draft.describe("edit", Some(&page.id), format!("Move the section {name:?} to another page"));
    Ok(arrival.page.id.clone())
}

/// The names of the headings in the page `target`, where references of `from` could mean those.
fn names_in(draft: &mut Draft<'_>, from: &Page, target: &str) -> Result<HashSet<String>> {
    if from.syntax != Syntax::Rst {
        return Ok(HashSet::new());
    }
    Ok(labels::heading_names(from.syntax, &draft.open(target)?.text))
}

/// The page, with other references for those that would not find their headings once `section` has left.
fn pinned_for(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    (outline, section): (&Outline<'_>, SectionId),
    to: Transfer<'_>,
) -> Result<Arc<Page>> {
    let (span, own) = (outline.span(section, Reach::Subsections), outline.heading(section).start);
    let (namesakes, is_retitled) = match to {
        Transfer::Beside { page: target, .. } => (names_in(draft, page, target)?, false),
        Transfer::NewPage { title } => (HashSet::from([fold_name(title)]), true),
    };
    labels::pin(draft, page, &|&LocalReference { name, offset, target_offset }| {
        let leaves = span.contains(&offset);
        leaves != span.contains(&target_offset)
            || leaves && (namesakes.contains(name) || is_retitled && target_offset == own)
    })
}

fn put_beside(
    draft: &mut Draft<'_>,
    from: &Page,
    parcel: Parcel,
    name: &str,
    side: Side,
    beside: Option<&str>,
) -> Result<Arrival> {
    let target = draft.open(name)?;
    if target.id == from.id {
        let message = "The target page is the page itself";
        return Err(Error::invalid(message, "Name another page, or none."));
    } else if target.syntax_name != from.syntax_name {
        let message = format!(
            "{} is in {}, and {} in {}",
            from.id, from.syntax_name, target.id, target.syntax_name
        );
        let hint = "Choose a page of the same syntax.";
        return Err(Error::new(ErrorKind::Unsupported, message, hint));
    } else if parcel.needs_mdx() && !target.syntax.is_mdx() {
        let message =
            format!("The text has imports or components, and {} is no MDX page", target.id);
        let hint = "Nothing was written. Choose an .mdx page, or extract the section.";
        return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
    }
    check_stays_hidden(draft, from, &target)?;
    let namesakes = labels::heading_names(from.syntax, parcel.text());
    let target = labels::pin(draft, &target, &|reference| namesakes.contains(reference.name))?;
    let outline = target.outline();
    let (section, level) = place_in(&outline, side, beside)?;
    draft.rely_on(|| beside.map(|_| outline.identity(section)).unwrap_or_default());
    let parcel = parcel.at_level(level, &target.text).fitted_to(&target.text, &|own, theirs| {
        let ends =
            [(from, own), (&*target, theirs)].map(|(page, link)| end_of(draft.wiki, page, link));
        ends[0] == ends[1] && (ends[0].is_some() || own.target == theirs.target)
    });
    let insert = Operation::Insert {
        side: if beside.is_some() { side } else { Side::After },
        text: parcel.text(),
    };
    let edited = edit::apply(&outline, section, Reach::Body, insert).map_err(refusal)?;
    let span =
        edited.replaced.start..edited.replaced.end + edited.page.text().len() - target.text.len();
    draft.set_text(&target.id, edited.page.into_text());
    Ok(Arrival {
        page: draft.read(&target.id)?,
        span,
        before: target.syntax.headings(&target.text),
    })
}

/// Where a link of the page leads, if that is within the wiki.
fn end_of(wiki: &Wiki, page: &Page, link: &Link) -> Option<LinkEnd> {
    let followed = wiki.links().follow(&page.id, &page.text, vec![link.clone()]).ok()?.pop()?;
    Some(followed.end).filter(|end| *end != LinkEnd::Missing)
}

fn put_on_new_page(
    draft: &mut Draft<'_>,
    from: &Page,
    parcel: Parcel,
    title: &str,
) -> Result<Arrival> {
    let wiki = draft.wiki;
    let path = from.file.as_ref().map_or("", |file| file.path.as_str());
    let space = wiki.space_of(&from.id)?;
    let mut new = PageRef { id: wiki.id_for_title(title, &space)?, title: title.trim().to_owned() };
    // Text that uses the files of its bundle becomes a bundle too, so that those can go along.
    let files = wiki.conventions().surroundings.companions(path, path);
    if files.iter().any(|file| !file.is_translation && file.is_named_in(parcel.text()))
        && draft.get(&new.id)?.is_none()
    {
        new.id = PageId::new(paths::join(new.id.as_str(), paths::name(from.id.as_str())))?;
    } else {
        new.id = wiki.conventions().authoring.id_when_extracted(path, new.id)?;
    }
    // The text was written for its own kind of file.
    let (extension, is_titled) = (paths::extension(path), from.syntax.has_labels());
    if is_titled && paths::extension(from.id.as_str()) == extension {
        new.id = PageId::new(format!("{}.{extension}", new.id))?;
    }
    let name = new.id.as_str().strip_suffix(&format!(".{extension}")).unwrap_or(new.id.as_str());
    let file =
        (extension == "mdx" || is_titled).then(|| FilePath::new(format!("{name}.{extension}")));
    let file = file.transpose()?.map(|path| PageFile { path, mode: None, owner: None, like: None });
    let content = [parcel.text(), line_ending(&from.text)].concat();
    let text = if is_titled {
        content
    } else {
        wiki.conventions().authoring.new_page(&new, &content, draft)?
    };
    let page = Page { id: new.id.clone(), title: new.title, file, ..from.with_text(text) };
    create_as_hidden_as(draft, from, page)?;
    let page = draft.read(&new.id)?;
    Ok(Arrival { span: 0..page.text.len(), page, before: Vec::new() })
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
    let is_below_title = level == 1 && has_title && side == Side::After;
    Ok((section, if level == 0 || is_below_title { usual } else { level }))
}

/// A site's page without a title goes by its file's name, which makes a poor heading as it is.
fn heading_for(wiki: &Wiki, page: &Page) -> String {
    let is_site = wiki.catalog().is_ok_and(|all| all.rules().strictness() == Strictness::Site);
    if !is_site || page.title != paths::name(page.id.as_str()) {
        return page.title.clone();
    }
    capitalised(&page.title.replace(['-', '_'], " "))
}
