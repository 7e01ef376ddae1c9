//! A real Gitea on a loopback port, shared by the tests of one process. The Forgejo that
//! `WIKISMITH_TEST_FORGEJO` names takes its place.
//!
//! ```text
//! let Some(gitea) = Gitea::shared() else { return };
//! let repo = gitea.repo();
//! repo.create_page("Home", "# Home\n");
//! // Start the binary with `gitea.env()`, and call it with `wiki: repo.wiki()`.
//! ```

mod instance;
mod process;
mod proxy;
mod repo;

pub use instance::{Gitea, OWNER};
pub use proxy::{Fault, Proxy};
pub use repo::Repo;
