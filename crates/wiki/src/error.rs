//! The one error type that callers see.

use serde::Serialize;

use crate::{BadName, Detail, Hint, PageId, PageOrFile};

pub type Result<T> = std::result::Result<T, Error>;

/// Clients of xwiki-surgical-mcp look for this.
const CONFLICT_PREFIX: &str = "VersionConflictError: ";

/// What went wrong, in terms that a program can act on. The names are public contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    InvalidArgument,
    NotFound,
    Ambiguous,
    AlreadyExists,
    VersionConflict,
    UnsafeEdit,
    Unauthorized,
    Forbidden,
    WikiDisabled,
    Locked,
    TooLarge,
    RateLimited,
    Unsupported,
    Unavailable,
    Internal,
}

/// What a call that failed has done to the wiki.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Written {
    Nothing,
    /// The request went out and no answer came back, so only a read can tell.
    Perhaps,
    /// The change, or a part of it, is saved. Repeating the call may repeat the change.
    Something,
}

impl Written {
    pub fn is_nothing(&self) -> bool {
        *self == Self::Nothing
    }
}

/// `false`, `"perhaps"` or `true`, in replies and in the audit log.
impl Serialize for Written {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Perhaps => out.serialize_str("perhaps"),
            known => out.serialize_bool(*known == Self::Something),
        }
    }
}

/// A failure with its cause and the next step. It never holds a secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Hint,
    pub written: Written,
    pub details: Vec<Detail>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<Hint>) -> Self {
        let message = match kind {
            ErrorKind::VersionConflict => format!("{CONFLICT_PREFIX}{}", message.into()),
            _ => message.into(),
        };
        Self { kind, message, hint: hint.into(), written: Written::Nothing, details: Vec::new() }
    }

    /// The message without what only programs need.
    pub fn cause(&self) -> &str {
        self.message.trim_start_matches(CONFLICT_PREFIX)
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<Hint>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message, hint)
    }

    /// `what` completes "This kind of wiki cannot …".
    pub fn no_redirects() -> Self {
        let hint = "Leave {redirect} out. The links in the project are repaired without it.";
        Self::unsupported("redirect an old address").with_hint(Hint::Naming(hint))
    }

    pub fn unsupported(what: &str) -> Self {
        let message = format!("This kind of wiki cannot {what}");
        Self::new(ErrorKind::Unsupported, message, "Use the wiki's own web interface for this.")
    }

    pub fn needs_approval() -> Self {
        let hint = "Ask the user to do this, without --require-approval.";
        Self::new(ErrorKind::Forbidden, "Writes need approval here, and nothing was written", hint)
    }

    pub fn already_exists(id: &PageId) -> Self {
        let message = format!("The page {:?} already exists", id.as_str());
        let hint = "Read that page and change it with {apply_edit}, or choose another title.";
        Self::new(ErrorKind::AlreadyExists, message, Hint::Naming(hint))
            .with(Detail::PageId(PageOrFile::Page(id.clone())))
    }

    /// The refusal of a change that would fail at its delete, after it has saved other pages.
    pub fn may_not_delete(id: &PageId) -> Self {
        let message = format!("This account may not delete {id}");
        let hint =
            "Nothing was written. Ask the user to give it that right, or to make the change.";
        Self::new(ErrorKind::Forbidden, message, hint)
    }

    /// The refusal to move or delete a page whose text lies in a file outside the wiki.
    pub fn only_a_symlink(id: &str) -> Self {
        let message = format!("The page {id:?} is a symbolic link to a file outside the wiki");
        let hint = "It can be edited. Move or remove the link with the system's own tools.";
        Self::new(ErrorKind::UnsafeEdit, message, hint)
    }

    /// A failed file operation. `action` completes "Cannot …", as in "write notes.md".
    pub fn io(action: impl std::fmt::Display, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind as Io;
        let (kind, hint) = match cause.kind() {
            Io::PermissionDenied | Io::ReadOnlyFilesystem => (
                ErrorKind::Forbidden,
                "Give this user access to the file and its folder, then retry.",
            ),
            Io::StorageFull | Io::QuotaExceeded | Io::FileTooLarge => {
                (ErrorKind::Unavailable, "Free some disk space, then retry.")
            }
            Io::InvalidFilename | Io::NotADirectory | Io::IsADirectory => {
                (ErrorKind::InvalidArgument, "Use another name or folder.")
            }
            _ => (
                ErrorKind::Unavailable,
                "Check that the file and its folder are in order, then retry.",
            ),
        };
        Self::new(kind, format!("Cannot {action}: {cause}"), hint)
    }

    /// Whether this refuses one page for what it is, so that other pages may still be written.
    pub fn concerns_one_page(&self) -> bool {
        use ErrorKind::{AlreadyExists, InvalidArgument, NotFound, TooLarge, UnsafeEdit};
        self.written == Written::Nothing
            && matches!(
                self.kind,
                InvalidArgument | NotFound | AlreadyExists | UnsafeEdit | TooLarge
            )
    }

    #[must_use]
    pub fn with(mut self, detail: Detail) -> Self {
        self.details.push(detail);
        self
    }

    #[must_use]
    pub fn with_hint(self, hint: impl Into<Hint>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Marks the failure of a write whose outcome is unknown.
    #[must_use]
    pub fn perhaps_written(self) -> Self {
        let hint = "The change may have been saved all the same. Read the page before you retry.";
        Self { written: Written::Perhaps, hint: hint.into(), ..self }
    }

    /// Marks a failure that came after the change, or a part of it, was saved.
    #[must_use]
    pub fn after_writing(self) -> Self {
        Self { written: Written::Something, ..self }
    }
}

impl From<wikismith_worktree::Error> for Error {
    fn from(cause: wikismith_worktree::Error) -> Self {
        use wikismith_worktree::Error as Git;
        let (kind, hint) = match cause {
            Git::NoGit => (ErrorKind::Unsupported, "Install git 2.31 or later."),
            Git::NoCommit => (
                ErrorKind::NotFound,
                "Commit the project once. Later changes are compared with that.",
            ),
            Git::BadRevision(_) => (
                ErrorKind::InvalidArgument,
                "Name a branch, a tag or a commit, such as origin/main or HEAD~3. A shallow clone may lack it: fetch with `--unshallow`, or check out with `fetch-depth: 0`.",
            ),
            Git::NoMergeBase(_) => (
                ErrorKind::InvalidArgument,
                "If the clone is shallow, fetch with `--unshallow`, or check out with `fetch-depth: 0`.",
            ),
            Git::TimedOut | Git::Failed(_) | Git::Io(_) => (
                ErrorKind::Unavailable,
                "See whether `git status` works in the project. A partial clone has to fetch what it lacks first, as a `git diff` of the same commits does.",
            ),
        };
        Self::new(kind, cause.to_string(), hint)
    }
}

impl From<BadName> for Error {
    fn from(bad: BadName) -> Self {
        Self::invalid(bad.to_string(), format!("Correct the {}, then retry.", bad.what))
    }
}
