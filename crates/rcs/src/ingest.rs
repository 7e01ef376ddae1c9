//! The steps of the `local` toolset's writes, which also maintain a page's metadata.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use wikismith_markup::Outline;
use wikismith_markup::front_matter::{Metadata, Value};
use wikismith_wiki::steps::{self, Created, Edit, EditedSection, Restore};
use wikismith_wiki::{
    Draft, Error, ErrorKind, ExpectedVersion, Hint, Page, PageId, Result, Space, WriteContext,
};

use crate::authoring::{linked_files, new_page};
use crate::front_matter::{set, timestamp, unique};
use crate::labels::Labels;
use crate::names::{check_not_reserved, file_name, id_of_file, normalise};
use crate::page_text::{first_body, with_update};

#[derive(Debug, Clone)]
pub enum IngestText<'a> {
    /// The first text of a new page, or a dated update to an existing one.
    Update(&'a str),
    Edit(Edit<'a>),
    Restore(Restore<'a>),
    /// Only the metadata changes.
    None,
}

#[derive(Debug, Clone)]
pub struct Ingest<'a> {
    /// A title or a file name.
    pub name: &'a str,
    pub text: IngestText<'a>,
    pub labels: &'a Labels,
    pub replace_metadata: bool,
    pub expected_version: Option<&'a ExpectedVersion>,
}

#[derive(Debug, Clone)]
pub enum Ingested {
    Created(Created),
    /// With the section, if one was edited.
    Updated(Option<EditedSection>),
}

pub fn add(draft: &mut Draft<'_>, title: &str, content: &str, labels: &Labels) -> Result<Created> {
    let id = draft.wiki.id_for_title(title, Space::TOP)?;
    if draft.get(&id)?.is_some() {
        let message = format!(
            "Page \"{}\" already exists. Use wiki_ingest to merge into it.",
            file_name(id.as_str())
        );
        let hint =
            "Read it with {wiki_read}, then correct a section or add an update with {wiki_ingest}.";
        return Err(Error::new(ErrorKind::AlreadyExists, message, Hint::Naming(hint)));
    }
    create(draft, "add", id, title, content, labels)
}

/// Returns the pages whose links will lead nowhere.
pub fn delete(
    draft: &mut Draft<'_>,
    name: &str,
    expected: Option<&ExpectedVersion>,
) -> Result<Vec<PageId>> {
    check_not_reserved(id_of_file(name.trim()))?;
    let id = draft.open(name)?.id.clone();
    let broken_links = steps::delete(draft, name, expected.or(Some(&ExpectedVersion::Latest)))?;
    draft.describe("delete", Some(&id), format!("Deleted wiki page {}", file_name(id.as_str())));
    Ok(broken_links)
}

pub fn ingest(draft: &mut Draft<'_>, ingest: &Ingest<'_>) -> Result<Ingested> {
    let name = ingest.name.trim();
    check_not_reserved(id_of_file(name))?;
    let page = match (&ingest.text, ingest.expected_version) {
        (IngestText::Restore(restore), _) => {
            return steps::restore(draft, name, restore).map(Ingested::Updated);
        }
        (IngestText::Update(content), None) if draft.find(name)?.is_none() => {
            let id = draft.wiki.id_for_title(name, Space::TOP)?;
            match draft.get(&id)?.filter(|page| normalise(&page.title) == normalise(name)) {
                // Another writer has just made the page.
                Some(page) => page,
                None => {
                    return create(draft, "ingest", id, name, content, ingest.labels)
                        .map(Ingested::Created);
                }
            }
        }
        _ => draft.open(name)?,
    };
    update(draft, &page, ingest).map(Ingested::Updated)
}

fn create(
    draft: &mut Draft<'_>,
    action: &'static str,
    id: PageId,
    title: &str,
    content: &str,
    labels: &Labels,
) -> Result<Created> {
    let created = steps::create_with(draft, id, title, |draft, page| {
        new_page(page, labels, &first_body(&page.title, content), draft)
    })?;
    draft.describe(action, Some(&created.id), format!("Created new page \"{title}\""));
    Ok(created)
}

fn update(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    ingest: &Ingest<'_>,
) -> Result<Option<EditedSection>> {
    let (name, mut section) = (ingest.name, None);
    if let IngestText::Edit(edit) = &ingest.text {
        section = steps::edit(draft, page, edit)?;
    } else if ingest.expected_version.is_some() {
        draft.check_page(page, ingest.expected_version)?;
    }
    let text = match ingest.text {
        IngestText::Update(content) if !content.trim().is_empty() => {
            appended(page, content, draft.now())?
        }
        _ => draft.read(&page.id)?.text.clone(),
    };
    let text =
        with_links_and_date(draft, page, ingest.labels.apply(text, ingest.replace_metadata)?)?;
    if ingest.labels.were_overruled_in(&text) {
        draft.notice.add(
            "The page kept its own category or higher confidence; replace_metadata sets them.",
        );
    }
    draft.set_text(&page.id, text);
    let message = match &ingest.text {
        IngestText::Edit(edit) => format!("Edited the section \"{}\" of \"{name}\"", edit.section),
        IngestText::None => format!("Updated the metadata of \"{name}\""),
        _ => format!("Updated \"{name}\" with new content"),
    };
    draft.describe("ingest", Some(&page.id), message);
    Ok(section)
}

/// `text` with `links` and `updated` brought up to date, where the page has those keys.
fn with_links_and_date(draft: &Draft<'_>, old: &Page, mut text: String) -> Result<String> {
    if text == old.text {
        return Ok(text);
    }
    let metadata = Metadata::parse(&text);
    if metadata.has("links") {
        let before = linked_files(&old.id, &old.text, draft)?;
        let after = linked_files(&old.id, &text, draft)?;
        // An entry that no link in the old text explains was put there by hand, and stays.
        let dropped = &HashSet::<&String>::from_iter(&before) - &HashSet::from_iter(&after);
        let stays = |file: &&String| !dropped.contains(file);
        let links = unique(metadata.list("links").iter().filter(stays).chain(&after).cloned());
        text = set(&text, "links", Value::List(&links))?;
    }
    if metadata.has("updated") {
        text = set(&text, "updated", Value::Word(&timestamp(draft.now())))?;
    }
    Ok(text)
}

fn appended(page: &Page, content: &str, now: Timestamp) -> Result<String> {
    let text = with_update(&page.text, content, now);
    let outline = Outline::parse(&*text, page.syntax);
    let last_heading = outline.ids().last().map_or(0, |section| outline.heading(section).start);
    if last_heading >= page.text.trim_end().len() {
        return Ok(text);
    }
    let message = format!(
        "{} ends inside an unclosed code fence or comment, which would swallow the update",
        page.id
    );
    let hint = "Close it with an edit of the last section, then retry.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
}
