//! Who makes a call, and on what terms.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::{Access, Author, Cancel};

/// Is told how many pages are done, and of how many.
pub type OnProgress = Arc<dyn Fn(usize, usize) + Send + Sync>;

#[derive(Clone)]
pub struct Caller {
    pub access: Access,
    pub author: Author,
    /// Whether it comes over a network, and so cannot simply read the project's other files.
    pub is_remote: bool,
    /// The folder of its project, whose code the pages are about.
    pub project: Option<PathBuf>,
    /// Whether it may read the commits of the git repository that a folder wiki lies in.
    pub sees_commits: bool,
    /// How long after its start the call still waits for git in the project.
    pub patience: Duration,
    /// The caller's reply budget. It cannot have read a larger text in one piece.
    pub reply_bytes: usize,
    /// When the call began. It sees all that was saved before then.
    pub started: Instant,
    pub cancel: Cancel,
    pub on_progress: Option<OnProgress>,
}

impl Caller {
    pub(crate) fn report_progress(&self, done: usize, total: usize) {
        self.on_progress.iter().for_each(|tell| tell(done, total));
    }
}
