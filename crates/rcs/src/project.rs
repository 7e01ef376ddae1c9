//! Which folder is the project.

use std::path::Path;

/// The wiki's place in a project.
pub const WIKI_FOLDER: &str = ".rcs/wiki";

/// The variable that lists the folders in which a call may name its `workingDirectory`.
pub const WORKDIR_ROOTS: &str = "RCS_MCP_WORKDIR_ROOTS";

/// The nearest folder upward that has a wiki or is a git root, or else `start`.
pub fn find_root(start: &Path) -> &Path {
    let is_root =
        |folder: &&Path| folder.join(WIKI_FOLDER).is_dir() || folder.join(".git").exists();
    start.ancestors().find(is_root).unwrap_or(start)
}
