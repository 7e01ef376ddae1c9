//! Moving a page by XWiki's rename form, since the REST route needs the programming right.

use wikismith_markup::Syntax;
use wikismith_remote::StatusCode;
use wikismith_wiki::{
    Attempt, Commit, Deadline, Error, ErrorKind, Outcome, Page, Place, Result, Saved, SavedPage,
    WRITE_TIMEOUT, Written,
};

use crate::client::Client;
use crate::config::Scripts;
use crate::connection::WebRequest;
use crate::model::{Document, Fields, HistoryEntry, Number};
use crate::names::{Reference, SpacePath};
use crate::save::history_pause;
use crate::stamp::Stamp;
use crate::unlisted::Unlisted;
use crate::{scripts, write};

const HISTORY_DEPTH: usize = 30;
/// How often a move whose answer was lost is looked for.
const LOOKS: usize = 3;
/// How the comments start of the saves that XWiki's own job makes in a page that it moves.
const JOB_COMMENTS: [&str; 4] = [
    "Renamed from ",
    "Update document after refactoring.",
    "Updated parent field.",
    "Updated the relative links.",
];

/// One page's part of a move.
pub(crate) struct Move<'a> {
    pub page: &'a Page,
    pub from: Reference,
    pub to: Reference,
    pub place: &'a Place,
    pub text: &'a str,
}

impl Client {
    /// `base` is the page at its old place, as it was read just now. Without one, it has been
    /// taken along by an earlier part of the same change.
    pub fn move_page(
        &self,
        one: &Move<'_>,
        base: Option<Document>,
        commit: &Commit<'_>,
    ) -> Result<Outcome> {
        let is_taken_along = base.is_none();
        let moved = match base {
            Some(base) => self.rename(one, &base, commit)?,
            None => match self.page(&one.to)? {
                Some(moved) if self.has_version(one, &moved)? => moved,
                _ => return Ok(Outcome::Stale),
            },
        };
        let read: Number = one.page.version.as_str().parse().unwrap_or(moved.version);
        let created = moved.created;
        let (mut page, notice) = self.put_text(one, read, moved, commit).map_err(|cause| {
            let message = format!(
                "{} has moved to {}, but its own links or title could not be saved. {cause}",
                one.from, one.to
            );
            Error { message, ..cause }.after_writing()
        })?;
        page.previous_revision = Some(read.id());
        let version =
            page.version.as_ref().and_then(|version| version.as_str().parse().ok()).unwrap_or(read);
        // The undo of the first page's move takes the others back, and needs only their texts.
        let has_new_text = page.merged_text.is_none() && one.text != one.page.text;
        let change = (!is_taken_along || has_new_text).then(|| {
            let (before, after) = ((read.id(), one.from.clone()), (version.id(), one.to.clone()));
            Unlisted::now(Some(before), Some(after), created).id()
        });
        Ok(Outcome::Saved(Saved { pages: vec![page], change, notice }))
    }

    /// Whether the page at the new place is the one that was read.
    fn has_version(&self, one: &Move<'_>, moved: &Document) -> Result<bool> {
        Ok(match one.page.version.as_str().parse() {
            Ok(read) if read == moved.version => moved.content == one.page.text,
            Ok(read) if read < moved.version => {
                self.revision(&one.to, read)?.content == one.page.text
            }
            _ => false,
        })
    }

    /// Has XWiki move the page with all that lies below it, and change no other page.
    fn rename(&self, one: &Move<'_>, base: &Document, commit: &Commit<'_>) -> Result<Document> {
        let Move { from, to, .. } = one;
        let mut names = to.page_names();
        let (name, space) = (names.pop().unwrap_or_default(), SpacePath::new(names));
        let space = space.map(|space| space.to_string()).unwrap_or_default();
        let flag = |is_on: bool| if is_on { "true" } else { "false" };
        let mut form = vec![
            ("xpage", "rename"),
            ("step", "2"),
            ("newWikiName", &*self.config.wiki),
            ("newSpaceName", &space),
            ("newPageName", &name),
            ("terminal", flag(!to.is_nested())),
            ("deep", "true"),
            ("updateLinks", "false"),
            ("autoRedirect", flag(commit.changes.wants_redirects())),
        ];
        // Left to itself, XWiki changes a title that equals the old name.
        let follows_name = base.raw_title.as_deref() == Some(from.default_title());
        form.extend(
            (follows_name || one.is_retitled()).then_some(("newPageTitle", &*one.place.title)),
        );

        let (path, action) =
            (&format!("/view{}", from.web_path()), &format!("move {from} to {to}"));
        let failure = match self.connection.send_to_web(&WebRequest {
            path,
            query: &[],
            form: &form,
            action,
        }) {
            Ok(answer) if answer.status == StatusCode::CONFLICT => {
                return Err(Error::already_exists(&one.place.id));
            }
            Ok(answer) if answer.header("location").is_some_and(|to| to.contains("renameId=")) => {
                let message = format!("XWiki ran its job to {action}, but has not moved the page");
                let hint = "Some of its children may have moved. See the job's log in XWiki.";
                Error::new(ErrorKind::Forbidden, message, hint).perhaps_written()
            }
            Ok(answer) if answer.leaves_outcome_unknown() => {
                self.connection.web_refusal(action, &answer).perhaps_written()
            }
            Ok(answer) => return Err(self.connection.web_refusal(action, &answer)),
            Err(failure) if failure.written == Written::Perhaps => failure,
            Err(failure) => return Err(failure),
        };
        // Its answer says only that the job has run, so the new place is read.
        let mut looks = if failure.kind == ErrorKind::Forbidden { LOOKS } else { 1 };
        let moved = Deadline::after(WRITE_TIMEOUT).retry(history_pause(self), || {
            let moved = self
                .page(to)?
                .filter(|moved| moved.created == base.created && moved.redirect().is_none());
            looks += 1;
            Ok(if moved.is_some() || looks > LOOKS { Attempt::Done(moved) } else { Attempt::Again })
        });
        moved.map_err(Error::perhaps_written)?.flatten().ok_or(failure)
    }

    /// XWiki's job writes a page anew from its parsed form if it has relative links. This gives the
    /// page the text and title that were asked for, unless someone else has saved it meanwhile.
    fn put_text(
        &self,
        one: &Move<'_>,
        read: Number,
        moved: Document,
        commit: &Commit<'_>,
    ) -> Result<(SavedPage, Option<String>)> {
        let has_title = !one.is_retitled() || moved.plain_title() == one.place.title;
        let as_it_is = |moved: Document, notice: Option<String>| {
            let merged_text = (moved.content != one.text).then_some(moved.content);
            (
                SavedPage {
                    version: Some(moved.version.version()),
                    previous_revision: None,
                    merged_text,
                },
                notice,
            )
        };
        if moved.content == one.text && has_title {
            return Ok(as_it_is(moved, None));
        }
        // The job's comments may be in the wiki's language, but it saves under our account. So does
        // another Wikismith, which stamps its saves.
        let is_foreign = |entry: &HistoryEntry| {
            let is_of_job = JOB_COMMENTS.iter().any(|start| entry.comment.starts_with(start))
                || self.connection.is_own_account(&entry.modifier);
            entry.version > read && (!is_of_job || Stamp::split(&entry.comment).1.is_some())
        };
        let has_script = one.page.facts.script.is_some()
            || scripts::in_text(&moved.content, one.page.syntax).is_some();
        let why_not = if has_script && self.config.scripts == Scripts::Refused {
            Some("it has a script")
        } else if one.page.syntax != Syntax::XWiki && one.text == one.page.text && has_title {
            Some("its links are in a syntax that only XWiki can repair")
        } else if moved.version > read
            && self.history(&one.to, 0, HISTORY_DEPTH)?.iter().any(is_foreign)
        {
            Some("someone saved it during the move")
        } else {
            None
        };
        if let Some(why) = why_not {
            let notice = format!(
                "{} has the text that XWiki gave it, since {why}. Check its links.",
                one.to
            );
            return Ok(as_it_is(moved, Some(notice)));
        }
        let title = (!has_title).then_some(&*one.place.title);
        let fields = Fields { content: one.text, hidden: moved.hidden, title, syntax: None };
        match write::write(self, &one.to, Some(moved), fields, commit)? {
            Outcome::Saved(mut saved) => Ok((saved.pages.pop().unwrap_or_default(), saved.notice)),
            Outcome::Stale => {
                let message = "Someone else saved the page at the same time";
                Err(Error::new(
                    ErrorKind::VersionConflict,
                    message,
                    "Read it, and check its links.",
                ))
            }
        }
    }
}

impl Move<'_> {
    fn is_retitled(&self) -> bool {
        self.place.title != self.page.title
    }
}
