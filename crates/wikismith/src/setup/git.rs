//! Whether git tracks the wiki. That is the user's choice, so we only say how to change it.

use std::path::Path;
use std::process::Command;

use wikismith_rcs::WIKI_FOLDER;

const NOT_IN_GIT: &str = "The project is not in git, so the wiki stays on this machine. To share \
    it: git init, then git add .rcs/wiki";
const IGNORED: &str =
    "Git ignores the wiki. To share it, delete this rule, then git add .rcs/wiki:";
const UNTRACKED: &str = "Git does not track the wiki yet. To share it: git add .rcs/wiki. To keep \
    it private, put wiki/ in .rcs/.gitignore.";
const TRACKED: &str = "Git tracks the wiki. To keep it private: git rm -r --cached .rcs/wiki, and \
    put wiki/ in .rcs/.gitignore.";

pub fn tracking(root: &Path) -> String {
    let git = |words: &[&str]| {
        let output = Command::new("git")
            .arg("-C")
            .arg(root)
            .args(words)
            .output()
            .ok()
            .filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let Some(tracked) = git(&["ls-files", "--", WIKI_FOLDER]) else {
        return NOT_IN_GIT.to_owned();
    };
    let page = format!("{WIKI_FOLDER}/page.md");
    // With --verbose, git also succeeds for a rule that takes the file back in.
    let is_ignored = git(&["check-ignore", &page]).is_some();
    match git(&["check-ignore", "--verbose", &page]).filter(|_| is_ignored) {
        Some(rule) => format!("{IGNORED} {}", rule.split('\t').next().unwrap_or_default()),
        None if tracked.is_empty() => UNTRACKED.to_owned(),
        None => TRACKED.to_owned(),
    }
}
