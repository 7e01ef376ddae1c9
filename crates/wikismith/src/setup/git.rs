//! Whether git tracks the local wiki, and how it merges it. Both are the user's choice.

use std::path::Path;
use std::time::{Duration, Instant};

use wikismith_markup::lines::line_ending;
use wikismith_rcs::WIKI_FOLDER;
use wikismith_worktree::WorkTree;

use super::file::{self, Effect};
use super::report::Report;

pub const SUBJECT: &str = "The local wiki";
const PATIENCE: Duration = Duration::from_secs(30);
const NOT_IN_GIT: &str = "The project is not in git, so the wiki stays on this machine. To share \
    it: git init, then git add .rcs/wiki";
const IGNORED: &str =
    "Git ignores the wiki. To share it, delete this rule, then git add .rcs/wiki:";
const UNTRACKED: &str = "Git does not track the wiki yet. To share it: git add .rcs/wiki. To keep \
    it private, put wiki/ in .rcs/.gitignore.";
const TRACKED: &str = "Git tracks the wiki. To keep it private: git rm -r --cached .rcs/wiki, and \
    put wiki/ in .rcs/.gitignore.";

pub fn tracking(root: &Path) -> String {
    let state = || {
        let tree = WorkTree::holding(root, Instant::now() + PATIENCE)?;
        let folder = tree.path_of(&root.join(WIKI_FOLDER))?;
        let is_tracked = !tree.tracked(&folder).ok()?.is_empty();
        let rule = tree
            .ignored(&[&format!("{folder}/page.md")])
            .ok()
            .and_then(|rules| rules.into_values().next());
        Some(match rule {
            Some(rule) => format!("{IGNORED} {rule}"),
            None if is_tracked => TRACKED.to_owned(),
            None => UNTRACKED.to_owned(),
        })
    };
    state().unwrap_or_else(|| NOT_IN_GIT.to_owned())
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
            report.say(SUBJECT, "note", OFFER)
        }
        _ if !is_wanted => {}
        Ok(_) => report.say(SUBJECT, if is_dry_run { "to update" } else { "updated" }, name),
        Err(error) => report.left_alone(SUBJECT, &name, error),
    }
}
