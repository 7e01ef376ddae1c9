//! The writes of the `local` toolset, which also maintain a page's metadata.

use jiff::Timestamp;
use wikismith_markup::front_matter::{self, Key as Field, Metadata};
use wikismith_markup::lines::with_line_ending;
use wikismith_markup::{Outline, markdown};
use wikismith_wiki::{
    Applied, Created, Deleted, Edit, Error, ErrorKind, Key, LinkRules, Note, Page, PageId, PageRef,
    Restore, Result, Store, Wiki, limits,
};

use crate::links::{LocalLinks, unique};
use crate::names::{check_not_reserved, file_name, id_of_file};
use crate::page_format::{first_body, set, with_update};
use crate::{Labels, LocalStore};

#[derive(Debug, Clone, Copy)]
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
    pub labels: Labels,
    pub replace_metadata: bool,
    pub expected_version: Option<&'a str>,
    pub message: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub enum Ingested {
    Created(Created),
    Updated(Box<Applied>),
}

/// In each of these, `wiki` is this store as the caller sees it.
impl LocalStore {
    pub fn add(&self, wiki: &Wiki, title: &str, content: &str, labels: &Labels) -> Result<Created> {
        let created = self.create(wiki, title, content, labels, None).map_err(|error| {
            let Some(file) = error.detail("page_id").and_then(|id| id.as_str()).map(file_name)
            else {
                return error;
            };
            let message =
                format!("Page \"{file}\" already exists. Use wiki_ingest to merge into it.");
            Error::new(
                error.kind,
                message,
                "Read it with wiki_read, then correct a section or add an update with wiki_ingest.",
            )
        })?;
        let file = file_name(created.id.as_str());
        self.log("add", &[&created.id], &format!("Created wiki page {file}"));
        Ok(created)
    }

    pub fn delete(
        &self,
        wiki: &Wiki,
        name: &str,
        expected_version: Option<&str>,
    ) -> Result<Deleted> {
        check_not_reserved(id_of_file(name.trim()))?;
        let message = format!("Deleted wiki page {}", file_name(wiki.locate(name)?.as_str()));
        wiki.delete(name, expected_version, Some(&message))
    }

    pub fn ingest(&self, wiki: &Wiki, ingest: &Ingest<'_>) -> Result<Ingested> {
        let name = ingest.name.trim();
        wiki.access.check_writable()?;
        check_not_reserved(id_of_file(name))?;
        let content = match ingest.text {
            IngestText::Restore(restore) => {
                return Ok(Ingested::Updated(Box::new(wiki.restore(name, &restore)?)));
            }
            IngestText::Update(content) if ingest.expected_version.is_none() => content,
            _ => return self.update(wiki, &wiki.locate(name)?, ingest),
        };
        if let Some(id) = wiki.find(name)? {
            return self.update(wiki, &id, ingest);
        }
        match self.create(wiki, name, content, &ingest.labels, ingest.message) {
            // Another writer has just made the page.
            Err(error) if error.kind == ErrorKind::AlreadyExists => {
                self.update(wiki, &wiki.locate(name)?, ingest)
            }
            created => created.map(Ingested::Created),
        }
    }

    fn create(
        &self,
        wiki: &Wiki,
        title: &str,
        content: &str,
        labels: &Labels,
        message: Option<&str>,
    ) -> Result<Created> {
        limits::check_title(title)?;
        let note = Note::new("ingest", message, || format!("Created new page \"{title}\""));
        wiki.create_with(title, "", &note, |page| {
            self.new_page(page, labels, &first_body(&page.title, content))
        })
    }

    fn update(&self, wiki: &Wiki, id: &PageId, ingest: &Ingest<'_>) -> Result<Ingested> {
        let note = Note::new("ingest", ingest.message, || match ingest.text {
            IngestText::Edit(edit) => {
                format!("Edited the section \"{}\" of \"{}\"", edit.section, ingest.name)
            }
            IngestText::None => format!("Updated the metadata of \"{}\"", ingest.name),
            _ => format!("Updated \"{}\" with new content", ingest.name),
        });
        let finish = |old: &Page, text| {
            self.maintained(old, ingest.labels.apply(text, ingest.replace_metadata)?)
        };
        let mut applied = if let IngestText::Edit(edit) = &ingest.text {
            wiki.edit(id, edit, Some(&note), finish)?
        } else {
            let (written, ()) = wiki.rewrite(id, Some(&note), |page| {
                ingest.expected_version.map_or(Ok(()), |version| page.check_version(version))?;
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
        let now = Metadata::parse(&applied.written.page.text);
        let differs = |key, given: &Option<String>| given.is_some() && now.word(key) != *given;
        if differs(Field::Category, &ingest.labels.category)
            || differs(Field::Confidence, &ingest.labels.confidence)
        {
            applied.written.add_notice(
                "The page kept its own category or higher confidence; replace_metadata sets them.",
            );
        }
        Ok(Ingested::Updated(Box::new(applied)))
    }

    /// A new page's source. Content that brings front matter of its own keeps that.
    pub(crate) fn new_page(&self, page: &PageRef, labels: &Labels, body: &str) -> Result<String> {
        if front_matter::has_block(body) {
            return set(body, Field::Title, std::slice::from_ref(&page.title));
        }
        let block =
            labels.block(&page.title, &self.linked_files(&page.id, body)?, Timestamp::now());
        let body = body.trim_start_matches('\u{feff}');
        Ok([&*with_line_ending(&block, wikismith_markup::lines::line_ending(body)), body].concat())
    }

    /// `text` with `updated` and `links` brought up to date, where the page has those keys.
    fn maintained(&self, old: &Page, mut text: String) -> Result<String> {
        let metadata = Metadata::parse(&text);
        if text == old.text {
            return Ok(text);
        }
        if metadata.has(Field::Links) {
            // An entry that no link in the old text explains was put there by hand, and stays.
            let (before, after) =
                (self.linked_files(&old.id, &old.text)?, self.linked_files(&old.id, &text)?);
            let kept = metadata
                .list(Field::Links)
                .iter()
                .filter(|file| after.contains(file) || !before.contains(file));
            text = set(&text, Field::Links, &unique(kept.chain(&after).cloned()))?;
        }
        if metadata.has(Field::Updated) {
            text = set(&text, Field::Updated, &[crate::timestamp(Timestamp::now())])?;
        }
        Ok(text)
    }

    fn linked_files(&self, from: &PageId, text: &str) -> Result<Vec<String>> {
        let links = markdown::survey(text).links;
        if links.is_empty() {
            return Ok(Vec::new());
        }
        let index = self.catalog()?.index();
        Ok(unique(links.iter().filter_map(|link| {
            let keys: Vec<Key> =
                LocalLinks.link_keys(from, link).iter().map(|name| Key::new(name)).collect();
            let target = index.resolve(&keys).map(|(_, page)| file_name(&page.id));
            target.or_else(|| (!keys.is_empty()).then(|| LocalLinks.wanted(from, link)))
        })))
    }
}

fn appended(page: &Page, content: &str) -> Result<String> {
    let text = with_update(&page.text, content, Timestamp::now());
    let outline = Outline::parse(&*text, page.syntax);
    let last = outline.ids().last().map_or(0, |section| outline.heading(section).start);
    if last >= page.text.trim_end().len() {
        return Ok(text);
    }
    let message = format!(
        "{} ends inside an unclosed code fence or comment, which would swallow the update",
        page.id
    );
    Err(Error::new(
        ErrorKind::UnsafeEdit,
        message,
        "Close it with an edit of the last section, then retry.",
    ))
}
