//! The one error type that callers see.

use serde::Serialize;
use serde_json::Value;

pub type Result<T> = std::result::Result<T, Error>;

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

/// A failure with its cause and the next step. It never holds a secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: String,
    /// More keys for the reply, such as the outline or the current text.
    pub details: Vec<(&'static str, Value)>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let message = match kind {
            // Clients of xwiki-surgical-mcp look for this prefix.
            ErrorKind::VersionConflict => format!("VersionConflictError: {}", message.into()),
            _ => message.into(),
        };
        Self { kind, message, hint: hint.into(), details: Vec::new() }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message, hint)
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

    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.details.push((key, value.into()));
        self
    }

    pub fn detail(&self, key: &str) -> Option<&Value> {
        self.details.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }
}
