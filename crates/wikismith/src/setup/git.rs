//! Whether git tracks the local wiki, and how it merges it. Both are the user's choice.

use std::path::Path;
use std::process::Command;

use wikismith_markup::lines::line_ending;
use wikismith_rcs::WIKI_FOLDER;

use super::file::{self, Effect};
use super::report::Report;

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

/// Both branches of a merge append to the log, and the index is made anew by the next write.
const ATTRIBUTES: [&str; 2] = ["/index.md merge=union", "/log.md merge=union"];
const OFFER: &str = "Branches that change different pages can conflict in index.md and log.md. To have \
    git keep both sides there, run setup with --merge-attributes.";

/// Writes the attributes if they are wanted, and otherwise offers them.
pub fn merge_attributes(root: &Path, is_wanted: bool, is_dry_run: bool, report: &mut Report) {
    let name = format!("{WIKI_FOLDER}/.gitattributes");
    let with_ours = |text: &str| {
        let eol = line_ending(text);
        let missing =
            ATTRIBUTES.iter().filter(|line| !text.lines().any(|own| own.trim() == **line));
        let missing: String = missing.flat_map(|line| [line, eol]).collect();
        let gap =
            if text.is_empty() || text.ends_with('\n') || missing.is_empty() { "" } else { eol };
        Ok([text, gap, &missing].concat())
    };
    match file::update(&root.join(&name), is_dry_run || !is_wanted, with_ours) {
        Ok(Effect::Unchanged) => {}
        _ if !is_wanted && root.ancestors().any(|folder| folder.join(".git").exists()) => {
            report.say("Wikismith", "note", OFFER)
        }
        _ if !is_wanted => {}
        Ok(_) => report.say("Wikismith", if is_dry_run { "to update" } else { "updated" }, name),
        Err(error) => report.left_alone("Wikismith", &name, error),
    }
}
