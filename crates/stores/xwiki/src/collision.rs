//! What a caller is told when an edit was saved, and yet cannot be called a success.

use std::collections::BTreeSet;

use wikismith_wiki::{Detail, Error, ErrorKind, Hint, Result};

use crate::model::Number;
use crate::names::Reference;
use crate::repair::Settled;

pub(crate) struct Collision<'a> {
    pub page: &'a Reference,
    /// The version that our edit was saved as.
    pub version: Number,
    pub displaced: BTreeSet<Number>,
}

impl Collision<'_> {
    /// The page's version and text if all is well, or else the conflict.
    pub fn verdict(&self, settled: Settled) -> Result<(Number, String)> {
        let conflict = if settled.is_dropped {
            let what = "but an earlier save changed the same lines. Their text is back, and this \
                        edit is not on the page";
            self.conflict(what, "Read the page again, and redo the edit on it.")
        } else if let Some(doubled) = settled.doubled.first() {
            let what = format!(
                "and this edit is on the page. But {doubled} and an earlier save changed the same \
                 lines, and both versions of those are on the page too"
            );
            self.conflict(&what, "Read the page and tidy it. Do not redo this edit.")
        } else {
            return Ok((settled.version, settled.content));
        };
        Err(conflict.with(Detail::Version(settled.version.version())))
    }

    pub fn unrepaired(&self, cause: &Error) -> Error {
        let what = format!(
            "but collided with another save. The page may still lack this change or theirs. {cause}"
        );
        let hint = "Compare the page with its last revisions ({page_history}, and {get_page} with \
                    `{revision}`), and put back what is missing. Do not send this edit again \
                    before you look.";
        self.conflict(&what, hint)
    }

    fn conflict(&self, what: &str, hint: &'static str) -> Error {
        let message = format!("{} was saved as {}, {what}", self.page, self.version);
        let displaced = self.displaced.iter().map(|version| version.id());
        Error::new(ErrorKind::VersionConflict, message, Hint::Naming(hint))
            .after_writing()
            .with(Detail::DisplacedRevisions(displaced.collect()))
    }
}

pub(crate) fn unchecked(page: &Reference, version: Number, cause: &Error) -> Error {
    let message = format!(
        "{page} was saved as {version}, but could not be checked against other saves. {cause}"
    );
    let hint = "Read the page to see that the edit is there. Do not send it again before you look.";
    Error::new(cause.kind, message, hint).after_writing().with(Detail::Version(version.version()))
}

/// `failure` is that of deleting the page once more.
pub(crate) fn deleted_meanwhile(page: &Reference, failure: Option<Error>) -> Error {
    let outcome = match failure {
        None => "so it was deleted again".to_owned(),
        Some(cause) => format!("and it is still there. {cause}"),
    };
    let message = format!("{page} was deleted during the edit. The save made it anew, {outcome}");
    let hint = "If the page should exist, bring it back from XWiki's recycle bin.";
    Error::new(ErrorKind::VersionConflict, message, hint)
        .after_writing()
        .with(Detail::DisplacedRevisions(Vec::new()))
}
