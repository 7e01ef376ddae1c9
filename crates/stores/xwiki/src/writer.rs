//! What may be written, and which requests make each kind of change.

use wikismith_markup::Syntax;
use wikismith_wiki::{
    Change, ChangeSet, Commit, Error, ErrorKind, FileChange, FilePath, Outcome, Page, PageId,
    Place, Result, Saved, SavedPage, Writer,
};

use crate::bin::BinId;
use crate::client::Client;
use crate::config::Scripts;
use crate::lock::lock_page;
use crate::model::{DEFAULT_SYNTAX, Document, Fields};
use crate::moves::Move;
use crate::names::{Reference, SpacePath};
use crate::store::XWikiStore;
use crate::unlisted::Unlisted;
use crate::{scripts, write};

impl Writer for XWikiStore {
    fn check_text(&self, old: Option<&Page>, new: &str) -> Result<Option<String>> {
        let allowed = self.client.config.scripts;
        // A page that only moves is not saved by us.
        if old.is_some_and(|old| old.text == new) {
            return Ok(None);
        } else if let Some(page) = old.filter(|old| old.facts.redirects_to.is_some()) {
            let message = format!("{} is a redirect: its readers do not see its text", page.id);
            let hint = "Nothing was written. Edit the page that it leads to in its place.";
            return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
        }
        let (text, syntax) = old.map_or(("", Syntax::XWiki), |page| (&page.text, page.syntax));
        if allowed != Scripts::Written {
            scripts::check_none_added(text, new, syntax)?;
        }
        let script = scripts::in_text(new, syntax).or_else(|| old?.facts.script.clone());
        let name = old.map_or("The page", |page| page.id.as_str());
        script.map(|script| scripts::check_saving(name, &script, allowed)).transpose()
    }

    fn check_move(&self, page: &Page, to: &Place) -> Result<()> {
        let (old, new) = (self.reference(page.id.as_str())?, self.reference(to.id.as_str())?);
        if old.language() != new.language() {
            let message = format!("{old} cannot become {new}: a page moves with all its languages");
            return Err(Error::invalid(message, "Name both places without a language."));
        }
        // A new title is saved with the page.
        let script =
            page.facts.script.clone().or_else(|| scripts::in_text(&page.text, page.syntax));
        match script.filter(|_| to.title != page.title) {
            Some(script) => {
                scripts::check_saving(page.id.as_str(), &script, self.client.config.scripts)
                    .map(drop)
            }
            None => Ok(()),
        }
    }

    fn check_new_place(&self, page: &Page, to: &PageId) -> Result<()> {
        let (from, to) = (self.reference(page.id.as_str())?, self.reference(to.as_str())?);
        if from.language().is_some() || page.facts.redirects_to.is_some() {
            let message = format!(
                "{from} is a translation or a redirect, which XWiki moves only with its page"
            );
            return Err(Error::new(
                ErrorKind::Unsupported,
                message,
                "Move the page that it belongs to.",
            ));
        }
        if to.is_nested() && to.space().holds(&from) {
            let message = format!("{from} could not be moved back from {to}, which lies above it");
            return Err(Error::invalid(message, "Move it to another place first, and from there."));
        }
        // A link such as `[[A.B]]` finds the terminal page first, and else the nested one.
        let namesakes = SpacePath::new(to.page_names()).map(|name| name.meanings());
        for other in namesakes.iter().flatten().filter(|other| ![&from, &to].contains(other)) {
            if self.client.page(other)?.is_some_and(|found| found.redirect().is_none()) {
                let message = format!("Links could not tell {to} from a page that has its name");
                return Err(Error::new(ErrorKind::AlreadyExists, message, "Choose another name."));
            }
        }
        self.client.check_page_stays_hidden(&from, &to)
    }

    fn check_text_transfer(&self, from: &PageId, into: &PageId) -> Result<()> {
        let (from, into) = (self.reference(from.as_str())?, self.reference(into.as_str())?);
        self.client.check_text_stays_hidden(&from, &into)
    }

    /// A delete that comes after other saves must not be the first to find that it is not allowed.
    fn check_changes(&self, changes: &ChangeSet) -> Result<()> {
        let is_delete = |change: &&Change| matches!(change, Change::Delete { .. });
        for change in changes.pages().iter().skip_while(is_delete).filter(is_delete) {
            if self.client.bars_deleting(&self.reference(change.id().as_str())?)? {
                return Err(Error::may_not_delete(change.id()));
            }
        }
        Ok(())
    }

    /// An upload makes our account the author of the page's objects.
    fn check_file(&self, path: &FilePath) -> Result<()> {
        let (page, allowed) = (self.client.locate_file(path)?.0, self.client.config.scripts);
        let document = if allowed == Scripts::Refused { self.client.page(&page)? } else { None };
        let script = document.as_ref().and_then(scripts::in_objects);
        script.map_or(Ok(()), |script| {
            scripts::check_saving(&page.to_string(), &script, allowed).map(drop)
        })
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let change = match (commit.changes.pages(), commit.changes.files()) {
            ([change], []) => change,
            ([], [FileChange::Write { path, old, new, .. }]) => {
                return self.client.write_file(path, old.as_deref(), new.as_deref());
            }
            _ => return Err(Error::unsupported("move a file")),
        };
        let id = change.old().map_or(change.id(), |page| &page.id);
        let (client, reference) = (&self.client, self.reference(id.as_str())?);
        let _lock = match &client.config.lock_folder {
            Some(folder) => lock_page(folder, &reference, commit.deadline)?,
            None => None,
        };
        let mut base = client.page(&reference)?;
        let is_move = matches!(change, Change::Rename { .. });
        if !is_as_read(client, base.as_ref(), change.old()) {
            // A page that was taken along has left nothing, or a redirect.
            if !is_move || base.take().is_some_and(|other| other.redirect().is_none()) {
                return Ok(Outcome::Stale);
            }
        }
        commit.deadline.check_not_cancelled()?;
        match change {
            Change::Delete { page } if has_more_languages(base.as_ref(), page) => {
                Ok(Outcome::Stale)
            }
            Change::Delete { .. } => client.delete_to_bin(&reference),
            Change::Rename { page, to: place, text } => {
                let to = self.reference(place.id.as_str())?;
                client.move_page(&Move { page, from: reference, to, place, text }, base, commit)
            }
            Change::Update { text, .. } => self.update(&reference, base, text, commit),
            Change::Create { page, text } => {
                let restored = commit.changes.restored(&page.id);
                match restored.and_then(|one| Some((BinId::parse(&one.revision)?, one))) {
                    Some((entry, was)) => {
                        self.restore(&reference, entry, text, was.is_edited(text), commit)
                    }
                    None => {
                        let (title, syntax) = (Some(page.title.as_str()), Some(DEFAULT_SYNTAX));
                        write::write(
                            client,
                            &reference,
                            None,
                            Fields { content: text, hidden: false, title, syntax },
                            commit,
                        )
                    }
                }
            }
        }
    }
}

impl XWikiStore {
    fn update(
        &self,
        page: &Reference,
        base: Option<Document>,
        content: &str,
        commit: &Commit<'_>,
    ) -> Result<Outcome> {
        let hidden = base.as_ref().is_some_and(|base| base.hidden);
        write::write(
            &self.client,
            page,
            base,
            Fields { content, hidden, title: None, syntax: None },
            commit,
        )
    }

    /// `text` is what the bin holds, unless a later step of the change has edited that.
    fn restore(
        &self,
        page: &Reference,
        entry: BinId,
        text: &str,
        is_edited: bool,
        commit: &Commit<'_>,
    ) -> Result<Outcome> {
        let Some(document) = self.client.undelete(page, entry)? else { return Ok(Outcome::Stale) };
        let mut saved =
            SavedPage { version: Some(document.version.version()), ..SavedPage::default() };
        if is_edited {
            let edit = || {
                self.check_text(Some(&self.client.page_of(page, document.clone())?), text)?;
                self.update(page, Some(document.clone()), text, commit)
            };
            match edit().map_err(Error::after_writing)? {
                Outcome::Saved(mut edited) => {
                    saved.version = edited.pages.pop().and_then(|page| page.version)
                }
                Outcome::Stale => saved.merged_text = Some(document.content.clone()),
            }
        } else if document.content != text {
            saved.merged_text = Some(document.content.clone());
        }
        let version = saved.version.as_ref().and_then(|version| version.as_str().parse().ok());
        let after = (version.unwrap_or(document.version).id(), page.clone());
        let change = Some(Unlisted::now(None, Some(after), document.created).id());
        // An undo brings back each language by itself.
        let notice = match page.language().is_none() && commit.note.undoes().is_empty() {
            true => {
                self.client.translations_in_bin(page, &document).map_err(Error::after_writing)?
            }
            false => None,
        };
        Ok(Outcome::Saved(Saved { pages: vec![saved], change, notice }))
    }
}

/// More than the version is compared, since numbers start again when a page is made anew.
fn is_as_read(client: &Client, now: Option<&Document>, read: Option<&Page>) -> bool {
    match (now, read) {
        (Some(now), Some(read)) => {
            let target = now.redirect().map(|location| client.redirect_target(location));
            now.version.to_string() == read.version.as_str()
                && now.content == read.text
                && target == read.facts.redirects_to
        }
        (now, read) => now.is_none() && read.is_none(),
    }
}

/// A new translation makes no version of its page. Those that were read are deleted by now.
fn has_more_languages(now: Option<&Document>, read: &Page) -> bool {
    let is_original = |now: &&Document| now.language.is_empty();
    let is_known = |language: &str| {
        read.facts.translations.iter().any(|id| id.as_str().ends_with(&format!(";{language}")))
    };
    now.filter(is_original).is_some_and(|now| !now.languages().all(is_known))
}
