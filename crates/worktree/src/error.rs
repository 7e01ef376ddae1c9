//! Why git gave no answer.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("This needs the git program, and there is none on PATH")]
    NoGit,
    #[error("The repository has no commit yet")]
    NoCommit,
    #[error("The repository has no commit {0:?}")]
    BadRevision(String),
    #[error("No commit is known that both {0:?} and HEAD come from")]
    NoMergeBase(String),
    #[error("Git gave no answer in time")]
    TimedOut,
    /// With what it said.
    #[error("Git failed: {0}")]
    Failed(String),
    #[error("Git cannot be run: {0}")]
    Io(#[from] std::io::Error),
}
