//! The writes of the `local` toolset, which also maintain a page's metadata.

use std::collections::HashSet;

use jiff::Timestamp;
use wikismith_markup::Outline;
use wikismith_markup::front_matter::{Metadata, Value};
use wikismith_wiki::{
    Applied, Created, Deleted, Detail, Edit, Error, ErrorKind, ExpectedVersion, Hint, Mode, Note,
    Page, PageId, Restore, Result, Space,
};

use crate::conventions::{linked_files, new_page};
use crate::front_matter::{set, timestamp, unique};
use crate::labels::Labels;
use crate::names::{check_not_reserved, file_name, id_of_file};
use crate::page_text::{first_body, with_update};
use crate::wiki::LocalWiki;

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
    pub message: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub enum Ingested {
    Created(Created),
    Updated(Box<Applied>),
}

impl LocalWiki {
    pub fn add(&self, title: &str, content: &str, labels: &Labels) -> Result<Created> {
        let created = self.create(title, content, labels, None).map_err(|error| {
            let [Detail::PageId(existing)] = &error.details[..] else { return error };
            let file = file_name(existing.as_str());
            let message = format!("Page \"{file}\" already exists. Use wiki_ingest to merge into it.");
            let hint = "Read it with {wiki_read}, then correct a section or add an update with {wiki_ingest}.";
            Error::new(error.kind, message, Hint::Naming(hint))
        })?;
        let file = file_name(created.id.as_str());
        self.rcs.log.add("add", [&created.id], &format!("Created wiki page {file}"));
        Ok(created)
    }

    pub fn delete(&self, name: &str, expected: &ExpectedVersion) -> Result<Deleted> {
        check_not_reserved(id_of_file(name.trim()))?;
        let message = format!("Deleted wiki page {}", file_name(self.wiki.locate(name)?.as_str()));
        self.wiki.delete(name, expected, Some(&message))
    }

    pub fn ingest(&self, ingest: &Ingest<'_>) -> Result<Ingested> {
        let name = ingest.name.trim();
        check_not_reserved(id_of_file(name))?;
        let content = match &ingest.text {
            IngestText::Restore(restore) => {
                return Ok(Ingested::Updated(Box::new(self.wiki.restore(name, restore)?)));
            }
            IngestText::Update(content) if ingest.expected_version.is_none() => content,
            _ => return self.update(&self.wiki.locate(name)?, ingest),
        };
        if let Some(id) = self.wiki.find(name)? {
            return self.update(&id, ingest);
        }
        match self.create(name, content, ingest.labels, ingest.message) {
            // Another writer has just made the page.
            Err(error) if error.kind == ErrorKind::AlreadyExists => {
                self.update(&self.wiki.locate(name)?, ingest)
            }
            created => created.map(Ingested::Created),
        }
    }

    fn create(
        &self,
        title: &str,
        content: &str,
        labels: &Labels,
        message: Option<&str>,
    ) -> Result<Created> {
        let note = Note::new("ingest", message, || format!("Created new page \"{title}\""));
        self.wiki.create_with(title, Space::TOP, &note, |page| {
            new_page(page, labels, &first_body(&page.title, content), &self.wiki)
        })
    }

    fn update(&self, id: &PageId, ingest: &Ingest<'_>) -> Result<Ingested> {
        let note = Note::new("ingest", ingest.message, || match &ingest.text {
            IngestText::Edit(edit) => {
                format!("Edited the section \"{}\" of \"{}\"", edit.section, ingest.name)
            }
            IngestText::None => format!("Updated the metadata of \"{}\"", ingest.name),
            _ => format!("Updated \"{}\" with new content", ingest.name),
        });
        let finish = |old: &Page, text| {
            self.with_links_and_date(old, ingest.labels.apply(text, ingest.replace_metadata)?)
        };
        let mut applied = if let IngestText::Edit(edit) = &ingest.text {
            self.wiki.edit(id, edit, Mode::Save(&note), finish)?
        } else {
            let (written, ()) = self.wiki.rewrite(id, Mode::Save(&note), |page| {
                ingest.expected_version.map_or(Ok(()), |expected| expected.check_page(page))?;
                let text = match ingest.text {
                    IngestText::Update(content) if !content.trim().is_empty() => {
                        appended(page, content)?
                    }
                    _ => page.text.clone(),
                };
                Ok((finish(page, text)?, ()))
            })?;
            Applied { written, section: None }
        };
        if ingest.labels.were_overruled_in(&applied.written.page.text) {
            applied.written.notice.add(
                "The page kept its own category or higher confidence; replace_metadata sets them.",
            );
        }
        Ok(Ingested::Updated(Box::new(applied)))
    }

    /// `text` with `links` and `updated` brought up to date, where the page has those keys.
    fn with_links_and_date(&self, old: &Page, mut text: String) -> Result<String> {
        if text == old.text {
            return Ok(text);
        }
        let metadata = Metadata::parse(&text);
        if metadata.has("links") {
            let before = linked_files(&old.id, &old.text, &self.wiki)?;
            let after = linked_files(&old.id, &text, &self.wiki)?;
            // An entry that no link in the old text explains was put there by hand, and stays.
            let dropped = &HashSet::<&String>::from_iter(&before) - &HashSet::from_iter(&after);
            let stays = |file: &&String| !dropped.contains(file);
            let links = unique(metadata.list("links").iter().filter(stays).chain(&after).cloned());
            text = set(&text, "links", Value::List(&links))?;
        }
        if metadata.has("updated") {
            text = set(&text, "updated", Value::Word(&timestamp(Timestamp::now())))?;
        }
        Ok(text)
    }
}

fn appended(page: &Page, content: &str) -> Result<String> {
    let text = with_update(&page.text, content, Timestamp::now());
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
