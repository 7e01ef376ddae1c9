//! Attachments. A file's path is its page's id, a slash and its name.

use serde::Deserialize;
use wikismith_markup::Syntax;
use wikismith_remote::{Method, StatusCode};
use wikismith_wiki::{
    Attachment, Attachments, Authoring, ChangeId, Error, FilePath, Outcome, PageId, Placement,
    Result, Saved, Written, digest, is_picture, limits,
};

use crate::changes::ADDED;
use crate::client::Client;
use crate::connection::{Body, Request};
use crate::model::Batch;
use crate::names::{Reference, SpacePath, segment, split_language};
use crate::store::XWikiStore;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileRecord {
    name: String,
    long_size: u64,
    #[serde(default)]
    pub author: String,
    #[serde(default)]
    pub date: i64,
}

impl Authoring for XWikiStore {
    fn new_page_syntax(&self) -> Result<Syntax> {
        Ok(Syntax::XWiki)
    }

    /// People call a nested page by its space's name, so such a page stays nested.
    fn id_when_moved(&self, old: &PageId, wanted: PageId) -> Result<PageId> {
        let (old, wanted) = (self.reference(old.as_str())?, self.reference(wanted.as_str())?);
        let nested = SpacePath::new(wanted.page_names()).and_then(|space| space.home());
        nested
            .filter(|_| old.is_nested())
            .map_or(wanted.id(), |page| page.in_language(wanted.language()).id())
    }

    fn link_to(&self, page: &PageId, anchor: Option<&str>) -> String {
        let anchor = anchor.map_or(String::new(), |anchor| format!("||anchor=\"{anchor}\""));
        format!("doc:{}{anchor}", in_link(split_language(page.as_str()).0))
    }
}

impl Attachments for XWikiStore {
    fn list(&self, page: &PageId) -> Result<Option<Vec<Attachment>>> {
        // All languages of a page have the same files.
        let page = self.reference(page.as_str())?.in_language(None);
        let attachment = |file: FileRecord| {
            let path = FilePath::new(format!("{page}/{}", file.name)).ok()?;
            Some(Attachment { path, name: file.name, bytes: Some(file.long_size) })
        };
        let files = self.client.files(&page)?;
        Ok(Some(files.into_iter().filter_map(attachment).collect()))
    }

    fn place(&self, page: &PageId, _page_path: &str, name: &str) -> Result<Placement> {
        // In a reference, an `@` would part a page from its file.
        let picture_target = in_link(&name.replace('@', "\\@"));
        let link_target = format!("attach:{picture_target}");
        Ok(Placement {
            path: FilePath::new(format!("{}/{name}", split_language(page.as_str()).0))?,
            name: name.to_owned(),
            markup: if is_picture(name) {
                format!("[[image:{picture_target}]]")
            } else {
                format!("[[{link_target}]]")
            },
            picture_target,
            link_target,
        })
    }
}

/// Escapes what would end the reference of a link.
fn in_link(reference: &str) -> String {
    reference
        .chars()
        .flat_map(|c| "~[]>|".contains(c).then_some('~').into_iter().chain([c]))
        .collect()
}

impl Client {
    fn files(&self, page: &Reference) -> Result<Vec<FileRecord>> {
        let path = format!("{}/attachments", page.path());
        let batch = self.get(&path, &[("number", "1000")], &format!("list the files of {page}"))?;
        Ok(batch.map_or(Vec::new(), |batch: Batch<FileRecord>| batch.items))
    }

    pub fn locate_file<'p>(&self, path: &'p FilePath) -> Result<(Reference, &'p str)> {
        let (page, name) = path.as_str().rsplit_once('/').unwrap_or_default();
        Ok((Reference::parse(page, &self.config.wiki)?.in_language(None), name))
    }

    pub fn file_record(&self, path: &FilePath) -> Result<Option<FileRecord>> {
        let (page, name) = self.locate_file(path)?;
        Ok(self.files(&page)?.into_iter().find(|file| file.name == name))
    }

    pub fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        let Some(file) = self.file_record(path)? else { return Ok(None) };
        limits::check_file(path.as_str(), file.long_size)?;
        let answer = self.send_about(path, Method::GET, Body::NoneForBytes)?;
        Ok(answer.status.is_success().then_some(answer.body))
    }

    /// XWiki has no condition for this either, so the file is compared just before.
    pub fn write_file(
        &self,
        path: &FilePath,
        old: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<Outcome> {
        if self.read_file(path)?.as_deref() != old {
            return Ok(Outcome::Stale);
        }
        let sent = match new {
            Some(bytes) => self.send_about(path, Method::PUT, Body::Bytes(bytes)),
            None => self.send_about(path, Method::DELETE, Body::None),
        };
        let notice = match sent {
            Ok(answer) if !answer.status.is_success() => {
                return Err(Error::invalid(format!("The page of {path} is missing or busy"), "Read the page, then retry."));
            }
            Ok(answer) if old.is_none() && answer.status == StatusCode::ACCEPTED => Some(
                "Someone attached a file of this name just before. Theirs is now the attachment's earlier version.".to_owned(),
            ),
            Ok(_) => None,
            Err(failure) if failure.written == Written::Perhaps && self.read_file(path).is_ok_and(|now| now.as_deref() == new) => None,
            Err(failure) => return Err(failure),
        };
        let added = new.filter(|_| old.is_none() && notice.is_none());
        let change = added.map(|bytes| {
            ChangeId::new(format!("{ADDED}{}:{}", digest(bytes), segment(path.as_str())))
        });
        Ok(Outcome::Saved(Saved { pages: Vec::new(), change, notice }))
    }

    fn send_about(
        &self,
        file: &FilePath,
        method: Method,
        body: Body<'_>,
    ) -> Result<wikismith_remote::Answer> {
        let (page, name) = self.locate_file(file)?;
        let path = &format!("{}/attachments/{}", page.path(), segment(name));
        self.connection.send(&Request {
            method,
            path,
            query: &[],
            body,
            action: &format!("reach the attachment {file}"),
        })
    }
}
