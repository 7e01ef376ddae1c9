//! Creating, replacing and deleting whole pages.

use std::time::Instant;

use serde::Serialize;
use wikismith_wiki::{Error, ErrorKind, Note, PATIENCE, PageId, Result, check_shrink, limits};

use super::{Located, PageContent, PageName, RestWiki};
use crate::api::WikiPage;
use crate::git::new_trailer;
use crate::names;
use crate::store::{long_name_notice, names_commit};
use crate::write::Write;

const BY_GIT: &str =
    "REST cannot write this page safely, so it was pushed with git, which fires no webhook.";

#[derive(Debug, Clone, Copy)]
pub struct Update<'a> {
    pub content: &'a str,
    /// Renames the page.
    pub title: Option<&'a str>,
    pub message: Option<&'a str>,
    /// Makes the write conditional, and with that a push.
    pub last_commit_sha: Option<&'a str>,
    pub allow_shrink: bool,
}

/// A page after a write.
#[derive(Debug, Clone, Serialize)]
pub struct Stored {
    pub title: String,
    pub page_name: String,
    pub commit_sha: String,
    pub changed: bool,
    /// The revision that undoes the write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Removed {
    pub page_name: String,
    /// The revision that brings the page back.
    pub previous_revision: String,
    pub notice: Option<&'static str>,
}

impl RestWiki {
    pub fn create(&self, title: &str, content: &str, message: Option<&str>) -> Result<Stored> {
        let title = title.trim();
        limits::check_text("content", content)?;
        let sub_url = self.target(title)?;
        self.api().check_writable()?;
        // Some versions of Forgejo are reported to overwrite here.
        self.check_free(&sub_url)?;
        let note = Note::new("create", message, || format!("Create \"{title}\""));
        let page = self
            .api()
            .create(title, content, note.message())?
            .ok_or_else(|| already_exists(&sub_url))?;
        Ok(Stored { notice: long_name_notice(&page.sub_url), ..stored(page, None) })
    }

    /// Never creates a page, renames one unasked, or renames one onto another.
    pub fn update(&self, name: &str, update: &Update<'_>) -> Result<Stored> {
        self.access.check_writable()?;
        limits::check_text("content", update.content)?;
        self.api().check_writable()?;
        let page = self.locate_to_write(name)?;
        let expected = update.last_commit_sha.map(str::trim);
        let old = match expected {
            Some(_) => self.mirrored_content(&self.mirrored(page.id())?)?,
            None => self.content(&page)?,
        };
        if expected.is_some_and(|sha| !names_commit(sha, &old.commit_sha)) {
            return Err(conflict(&old));
        } else if !update.allow_shrink {
            check_shrink(&old.text, update.content, self.reply_bytes).map_err(|refusal| Error {
                hint: "To change a part, use apply_edit with operation replace_text. If the rest is meant to go, set allow_shrink.".to_owned(),
                ..refusal
            })?;
        }

        // A caller that sends back the page's name or title asks for no new one.
        let new_title = update
            .title
            .map(str::trim)
            .filter(|title| ![old.title.trim(), &old.page_name, ""].contains(title));
        let sub_url =
            new_title.map_or_else(|| Ok(old.page_name.clone()), |title| self.target(title))?;
        let title = new_title.unwrap_or(&old.title);
        if sub_url != old.page_name {
            self.check_free(&sub_url)?;
        } else if update.content == old.text {
            let PageContent { title, page_name, commit_sha, .. } = old;
            return Ok(Stored {
                title,
                page_name,
                commit_sha,
                changed: false,
                previous_revision: None,
                notice: None,
            });
        }

        let note = Note::new("update", update.message, || format!("Update \"{title}\""));
        // The server files the page under the title that it is sent, whatever the URL says.
        let rest_is_safe = matches!(page, Located::Rest(_)) && names::sub_url(title) == sub_url;
        if rest_is_safe && expected.is_none() {
            // By the trailer, history follows a rename that keeps none of the text.
            let message = match new_title {
                Some(_) => format!("{}\n\n{}", note.message(), new_trailer()),
                None => note.message().to_owned(),
            };
            let page = self.api().update(&old.page_name, title, update.content, &message)?;
            return Ok(stored(page, Some(old.commit_sha)));
        }
        let commit_sha = self.push(&old, Some((&sub_url, update.content)), &note)?;
        Ok(Stored {
            title: title.to_owned(),
            page_name: sub_url,
            commit_sha,
            changed: true,
            previous_revision: Some(old.commit_sha),
            notice: expected.is_none().then(|| BY_GIT.to_owned()),
        })
    }

    pub fn delete(&self, name: &str) -> Result<Removed> {
        self.access.check_writable()?;
        self.api().check_writable()?;
        match self.locate_to_write(name)? {
            Located::Rest(page) => {
                // A text that we cannot read, we could not bring back.
                if let Some(encoded) = &page.content_base64 {
                    self.decoded(&page.sub_url, encoded)?;
                }
                self.api().delete(&page.sub_url)?;
                Ok(Removed {
                    page_name: page.sub_url,
                    previous_revision: page.last_commit.sha,
                    notice: None,
                })
            }
            Located::Mirror(page) => {
                let old = self.mirrored_content(&page)?;
                self.push(
                    &old,
                    None,
                    &Note::new("delete", None, || format!("Delete \"{}\"", old.title)),
                )?;
                Ok(Removed {
                    page_name: old.page_name,
                    previous_revision: old.commit_sha,
                    notice: Some(BY_GIT),
                })
            }
        }
    }

    /// These writes name no version, so a repeated one must not pass from a page that it deleted
    /// to another whose title reads the same.
    fn locate_to_write(&self, name: &str) -> Result<Located> {
        let page = self.locate(PageName::Plain(name))?;
        if page.id() == name || !names::is_sub_url(name) || !self.sees(name) {
            return Ok(page);
        }
        let Some(tree) = self.tree_if_possible() else { return Ok(page) };
        if !self.store.mirror.log(&tree)?.deleted(&tree).contains(&PageId::new(name)) {
            return Ok(page);
        }
        let message = format!("{name:?} is the name of a deleted page, and the title of another");
        let hint = format!("For the page that exists, give the page_name {:?}.", page.id());
        Err(Error::new(ErrorKind::Ambiguous, message, hint))
    }

    /// Replaces `old` by a page of this name and text, or by none, if it is still as it was read.
    fn push(&self, old: &PageContent, new: Option<(&str, &str)>, note: &Note) -> Result<String> {
        let from = PageId::new(&old.page_name);
        let to = new.map(|(sub_url, text)| (PageId::new(sub_url), text));
        let mut writes = vec![Write { id: &from, expected: Some(&old.text), text: None }];
        match &to {
            Some((id, text)) if *id == from => writes[0].text = Some(text),
            Some((id, text)) => writes.push(Write { id, expected: None, text: Some(text) }),
            None => {}
        }
        match self.store.write(&writes, note.message(), Instant::now() + PATIENCE)? {
            Some(landed) => Ok(landed.commit),
            None => Err(conflict(&self.mirrored_content(&self.mirrored(&old.page_name)?)?)),
        }
    }

    /// The `sub_url` for a new title, if the caller may write there.
    fn target(&self, title: &str) -> Result<String> {
        limits::check_title(title)?;
        let sub_url = names::new_sub_url(title)?;
        self.access.check_write(&self.wiki_name(), &sub_url)?;
        Ok(sub_url)
    }

    fn check_free(&self, sub_url: &str) -> Result<()> {
        let is_taken = self.api().page(sub_url)?.is_some()
            || self.mirrored_if_possible(|_| Some(PageId::new(sub_url))).is_some();
        if is_taken { Err(already_exists(sub_url)) } else { Ok(()) }
    }
}

fn stored(page: WikiPage, previous_revision: Option<String>) -> Stored {
    let WikiPage { title, sub_url, last_commit, .. } = page;
    Stored {
        title,
        page_name: sub_url,
        commit_sha: last_commit.sha,
        changed: true,
        previous_revision,
        notice: None,
    }
}

fn already_exists(sub_url: &str) -> Error {
    let hint = "Change that page with update_wiki_page or apply_edit, or choose another title.";
    Error::new(ErrorKind::AlreadyExists, format!("The page {sub_url:?} already exists"), hint)
        .with("page_name", sub_url)
}

fn conflict(now: &PageContent) -> Error {
    let message = format!(
        "{} has changed since it was read; its last commit is {}",
        now.page_name, now.commit_sha
    );
    let hint = "Nothing was written. Read the page again with get_wiki_page, and retry with its `commit_sha`.";
    Error::new(ErrorKind::VersionConflict, message, hint)
        .with("current_commit_sha", now.commit_sha.as_str())
}
