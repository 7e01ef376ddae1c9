//! Which folder is the project.

use std::path::Path;

/// The wiki's place in a project.
pub const WIKI_FOLDER: &str = ".rcs/wiki";

/// The variable that lists the folders in which a call may name its `workingDirectory`.
pub const WORKDIR_ROOTS: &str = "RCS_MCP_WORKDIR_ROOTS";

/// Whether the folder has a wiki or is a git root.
pub fn is_project(folder: &Path) -> bool {
    folder.join(WIKI_FOLDER).is_dir() || folder.join(".git").exists()
}
