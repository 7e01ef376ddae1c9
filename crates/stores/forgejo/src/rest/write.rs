//! Creating, replacing and deleting whole pages.

use serde::Serialize;
use wikismith_git::{Write, long_name_notice, names_commit, person_trailer};
use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Deadline, Detail, Error, ErrorKind, Hint, Note, PageId, Readable, Result, WRITE_TIMEOUT,
    Writable, check_shrink, digest, limits,
};

use super::collision::Updated;
use super::read::{Located, PageContent, PageName, RestWiki, Source};
use crate::names;

const AUTHOR_CHARS: usize = 100;
const BY_GIT: &str =
    "REST cannot write this page safely, so it was pushed with git, which fires no webhook.";
const SIGNED: &str =
    "So that its commit names you, the delete was pushed with git, which fires no webhook.";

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
    pub page_name: PageId,
    pub commit_sha: String,
    pub changed: bool,
    /// The revision that undoes the write.
    pub previous_revision: Option<String>,
    /// Only where nothing shows that the caller had read it.
    pub replaced: Option<Replaced>,
    pub notice: Option<String>,
}

/// The revision that an update has replaced.
#[derive(Debug, Clone, Serialize)]
pub struct Replaced {
    pub revision: String,
    pub author: String,
    pub date: jiff::Timestamp,
}

#[derive(Debug, Clone, Serialize)]
pub struct Removed {
    pub page_name: PageId,
    /// The revision that brings the page back.
    pub previous_revision: String,
    pub notice: Option<&'static str>,
}

/// An update that has passed every check.
pub struct CheckedUpdate<'a> {
    update: Update<'a>,
    pub permit: Writable,
    page: Located,
    pub old: PageContent,
    target: Writable,
    pub new_title: Option<&'a str>,
    /// Whether the caller is known to have read the text that is replaced.
    was_read: bool,
}

impl CheckedUpdate<'_> {
    pub fn changes_nothing(&self) -> bool {
        self.target == self.permit && self.update.content == self.old.text
    }
}

impl RestWiki {
    pub fn create(&self, title: &str, content: &str, message: Option<&str>) -> Result<Stored> {
        let title = title.trim();
        limits::check_text("content", content)?;
        let target = self.permit_for_title(title)?;
        self.client.writable_repository()?;
        // Some versions of Forgejo are reported to overwrite here.
        self.check_free(target.readable())?;
        let note = Note::new("create", message, &format!("Create \"{title}\""));
        self.deadline().check_not_cancelled()?;
        let page = self.client.create(&target, content, &self.message_for(&note))?;
        let page = page.ok_or_else(|| already_exists(target.id()))?;
        let notice = long_name_notice(&names::file(page.sub_url.as_str()));
        let (title, page_name, commit_sha) = (page.title, page.sub_url, page.last_commit.sha);
        Ok(Stored {
            title,
            page_name,
            commit_sha,
            changed: true,
            previous_revision: None,
            replaced: None,
            notice,
        })
    }

    /// Never creates a page, renames one unasked, or renames one onto another.
    pub fn update(&self, checked: CheckedUpdate<'_>) -> Result<Stored> {
        if checked.changes_nothing() {
            return Ok(unchanged(checked.old));
        }
        let CheckedUpdate { update, permit, page, old, target, new_title, was_read } = checked;
        let title = new_title.unwrap_or(&old.title);
        let note = Note::new("update", update.message, &format!("Update \"{title}\""));
        let is_conditional = update.last_commit_sha.is_some();
        // The server files the page under the title that it is sent, whatever the URL says.
        let keeps_its_name = names::sub_url(title) == target.id().as_str();
        let replaced = (!was_read).then(|| self.last_commit(&page, &old)).transpose()?.flatten();
        let Updated { commit, notice } = if matches!(page.source, Source::Rest(_))
            && keeps_its_name
            && !is_conditional
        {
            self.deadline().check_not_cancelled()?;
            match self.patch((&permit, &target), &old, update.content, note.message())? {
                Some(updated) => updated,
                None => return Err(conflict(&self.get(PageName::Plain(permit.id().as_str()))?)),
            }
        } else {
            let commit = self.push(&permit, &old.text, Some((&target, update.content)), &note)?;
            Updated { commit, notice: (!is_conditional).then(|| BY_GIT.to_owned()) }
        };
        Ok(Stored {
            title: title.to_owned(),
            page_name: target.id().clone(),
            commit_sha: commit,
            changed: true,
            previous_revision: Some(old.commit_sha),
            replaced,
            notice,
        })
    }

    /// `None` if git no longer has that commit.
    fn last_commit(&self, page: &Located, old: &PageContent) -> Result<Option<Replaced>> {
        let replaced = |author: &str, date| Replaced {
            revision: old.commit_sha.clone(),
            author: one_line(author, AUTHOR_CHARS),
            date,
        };
        match &page.source {
            Source::Rest(found) if found.last_commit.sha == old.commit_sha => {
                let author = &found.last_commit.author;
                Ok(Some(replaced(&author.name, author.date)))
            }
            _ => {
                let tree = self.store.fetch()?;
                let log = self.store.log(&tree)?;
                let mut commits =
                    log.of_page(&tree, &old.page_name).into_iter().map(|one| one.commit);
                Ok(commits
                    .find(|one| one.id == old.commit_sha)
                    .map(|one| replaced(&one.author, one.date)))
            }
        }
    }

    /// `last_seen` gives the digest of a page's text as the caller last read or wrote it.
    pub fn check_update<'a>(
        &self,
        name: &str,
        update: Update<'a>,
        last_seen: impl Fn(&PageId) -> Option<String>,
    ) -> Result<CheckedUpdate<'a>> {
        self.permissions.check_writable()?;
        limits::check_text("content", update.content)?;
        let (permit, page) = self.locate_to_write(name)?;
        let seen = last_seen(permit.id());
        let old = self.content_to_replace(&page, &update, seen.as_deref())?;
        let was_read = seen.is_some() || update.last_commit_sha.is_some();
        // A caller that sends back the page's name or title asks for no new one.
        let is_new = |title: &&str| ![old.title.trim(), old.page_name.as_str(), ""].contains(title);
        let new_title = update.title.map(str::trim).filter(is_new);
        let target =
            new_title.map_or_else(|| Ok(permit.clone()), |title| self.permit_for_title(title))?;
        self.check_not_filtered(permit.id())?;
        if target != permit {
            self.check_free(target.readable())?;
        }
        Ok(CheckedUpdate { update, permit, page, old, target, new_title, was_read })
    }

    pub fn delete(&self, name: &str) -> Result<Removed> {
        self.permissions.check_writable()?;
        let (permit, page) = self.locate_to_write(name)?;
        let page_name = permit.id().clone();
        // A delete by REST takes no message, so only a push can name a person.
        let is_signed = self.author.person().is_some() && self.tree_if_possible().is_some();
        if let Source::Rest(found) = &page.source
            && !is_signed
        {
            // A text that we cannot read, we could not bring back.
            self.text_by_rest(found)?;
            self.check_not_filtered(permit.id())?;
            self.deadline().check_not_cancelled()?;
            self.client.delete(&permit)?;
            return Ok(Removed {
                page_name,
                previous_revision: found.last_commit.sha.clone(),
                notice: None,
            });
        }
        let old = self.content(&page)?;
        let note = Note::new("delete", None, &format!("Delete \"{}\"", old.title));
        self.push(&permit, &old.text, None, &note)?;
        Ok(Removed {
            page_name,
            previous_revision: old.commit_sha,
            notice: Some(if is_signed { SIGNED } else { BY_GIT }),
        })
    }

    fn locate_to_write(&self, name: &str) -> Result<(Writable, Located)> {
        self.client.writable_repository()?;
        let page = self.locate(PageName::Plain(name))?;
        let permit = self.permissions.to_write(page.permit.id())?;
        // These writes name no version, so a repeated one must not pass from a page that it
        // deleted to another whose title reads the same.
        if permit.id().as_str() != name && self.is_id_of_deleted_page(name)? {
            let message =
                format!("{name:?} is the name of a deleted page, and the title of another");
            let existing = permit.id().as_str();
            let hint = format!("For the page that exists, give the page_name {existing:?}.");
            return Err(Error::new(ErrorKind::Ambiguous, message, hint));
        }
        Ok((permit, page))
    }

    fn is_id_of_deleted_page(&self, name: &str) -> Result<bool> {
        let id = PageId::new(name)
            .ok()
            .filter(|id| names::is_sub_url(name) && self.permissions.sees(id));
        let Some(id) = id else { return Ok(false) };
        let Some(tree) = self.tree_if_possible() else { return Ok(false) };
        Ok(self.store.log(&tree)?.deleted(&tree).contains(&id))
    }

    /// The page as it is now, unless the update expects another commit or would drop much of it.
    fn content_to_replace(
        &self,
        page: &Located,
        update: &Update<'_>,
        seen: Option<&str>,
    ) -> Result<PageContent> {
        let expected = update.last_commit_sha.map(str::trim);
        let old = match expected {
            Some(_) => self.content_by_git(&page.permit)?,
            None => self.content(page)?,
        };
        let has_changed = match expected {
            Some(sha) => !names_commit(sha, &old.commit_sha),
            None => {
                seen.is_some_and(|seen| seen != digest(&old.text)) && update.content != old.text
            }
        };
        if has_changed {
            return Err(conflict(&old));
        }
        if !update.allow_shrink {
            let hint = "To change a part, use {apply_edit} with operation replace_text. If the rest \
                        is meant to go, set {allow_shrink}.";
            check_shrink(&old.text, update.content, self.reply_bytes)
                .map_err(|refusal| refusal.with_hint(Hint::Naming(hint)))?;
        }
        Ok(old)
    }

    /// Replaces a page that still has `old_text` by a page of this name and text, or by none.
    /// Returns the commit's id.
    fn push(
        &self,
        page: &Writable,
        old_text: &str,
        new: Option<(&Writable, &str)>,
        note: &Note,
    ) -> Result<String> {
        let mut writes = vec![Write::new(page.id(), Some(old_text), None)];
        match new {
            Some((to, text)) if to == page => writes[0].text = Some(text),
            Some((to, text)) => writes.push(Write::new(to.id(), None, Some(text))),
            None => {}
        }
        match self.store.write(
            &writes,
            &self.message_for(note),
            self.author.person(),
            &self.deadline(),
        )? {
            Some(landed) => Ok(landed.commit),
            None => Err(conflict(&self.content_by_git(page.readable())?)),
        }
    }

    fn message_for(&self, note: &Note) -> String {
        let trailer = person_trailer(&self.author).map(|line| format!("\n\n{line}"));
        format!("{}{}", note.message(), trailer.unwrap_or_default())
    }

    fn deadline(&self) -> Deadline {
        Deadline::after(WRITE_TIMEOUT).or_cancelled(&self.cancel)
    }

    fn permit_for_title(&self, title: &str) -> Result<Writable> {
        limits::check_title(title)?;
        self.permissions.to_write(&names::new_sub_url(title)?)
    }

    /// The server would store the page as it is, where git would encrypt it or the like.
    fn check_not_filtered(&self, id: &PageId) -> Result<()> {
        let Some(tree) = self.tree_if_possible() else { return Ok(()) };
        self.store.check_filters(&tree, &[Write::new(id, None, Some(""))], &[])
    }

    /// Refuses a new page's place if it is taken, or if git would filter its file.
    fn check_free(&self, page: &Readable) -> Result<()> {
        if self.client.page(page)?.is_some() {
            return Err(already_exists(page.id()));
        }
        match self.tree_if_possible() {
            Some(tree) if tree.get(page.id()).is_some() => Err(already_exists(page.id())),
            Some(tree) => {
                self.store.check_filters(&tree, &[Write::new(page.id(), None, Some(""))], &[])
            }
            None => Ok(()),
        }
    }
}

fn unchanged(page: PageContent) -> Stored {
    let PageContent { title, page_name, commit_sha, .. } = page;
    Stored {
        title,
        page_name,
        commit_sha,
        changed: false,
        previous_revision: None,
        replaced: None,
        notice: None,
    }
}

fn already_exists(id: &PageId) -> Error {
    let message = format!("The page {:?} already exists", id.as_str());
    let hint = "Change that page with update_wiki_page or {apply_edit}, or choose another title.";
    Error::new(ErrorKind::AlreadyExists, message, Hint::Naming(hint))
        .with(Detail::PageName(id.clone()))
}

fn conflict(now: &PageContent) -> Error {
    let PageContent { page_name, commit_sha, .. } = now;
    let message =
        format!("{page_name} has changed since it was read; its last commit is {commit_sha}");
    let hint = "Nothing was written. Read the page again with get_wiki_page, and make the change on \
                that text. Or make it on `current_text`, and pass `current_commit_sha` as `last_commit_sha`.";
    Error::new(ErrorKind::VersionConflict, message, hint)
        .with(Detail::CurrentCommitSha(commit_sha.clone()))
        .with(Detail::CurrentText(now.text.clone()))
}
