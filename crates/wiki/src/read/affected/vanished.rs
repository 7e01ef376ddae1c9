//! Searching the project for the names that the changed files have lost.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use wikismith_drift::{LostNames, is_generated_text};

use crate::wiki::code_change::CodeChange;
use crate::workers::both;
use crate::{Result, Wiki, paths};

const MOST_FILES: usize = 5_000;
const MOST_BYTES: u64 = 1 << 20;
/// A name that is still in use mostly shows in the first lot.
const FILES_IN_A_LOT: usize = 128;

/// Leaves in `lost` the names that no other source has either. The nearest files come first.
pub(super) fn keep_vanished(
    wiki: &Wiki,
    code: &CodeChange<'_>,
    lost: &mut LostNames<'_>,
) -> Result<()> {
    let Some(origin) = lost.origin() else { return Ok(()) };
    let mut paths = sources(code)?;
    let shared = |path: &str| path.bytes().zip(origin.bytes()).take_while(|(a, b)| a == b).count();
    paths.sort_by_cached_key(|path| Reverse(shared(path)));
    paths.truncate(MOST_FILES);
    let mut is_linked: HashMap<String, bool> = HashMap::default();
    paths.retain(|path| {
        !*is_linked
            .entry(paths::folder(path).to_owned())
            .or_insert_with(|| code.project.is_behind_link(path))
    });
    for lot in paths.chunks(FILES_IN_A_LOT) {
        let sifted = |path: &String| {
            let text = code.project.read_in_plain_folder(path, MOST_BYTES)?;
            Some(lost.sift(&text)).filter(|lines| !lines.is_empty() && !is_generated_text(&text))
        };
        for lines in wiki.workers().map(lot, 16, sifted).iter().flatten() {
            lost.forget_those_in(lines);
        }
        if lost.origin().is_none() {
            break;
        }
    }
    Ok(())
}

/// In the order of their paths.
fn sources(code: &CodeChange<'_>) -> Result<Vec<String>> {
    let (CodeChange { project, tree, .. }, root) = (code, &code.project.root_in_tree);
    let (tracked, ignored) = both(|| tree.tracked(root), || tree.tracked_but_ignored(root));
    let (tracked, ignored) = (tracked?, HashSet::from_iter(ignored?));
    let tracked = tracked
        .iter()
        .filter(|path| !ignored.contains(*path))
        .map(|path| project.path_from_tree(path));
    let is_source =
        |path: &String| LostNames::is_source(path) && project.shows(path) && !code.is_in_wiki(path);
    let mut paths: Vec<String> =
        tracked.chain(code.untracked.iter().cloned()).filter(is_source).collect();
    paths.sort_unstable();
    Ok(paths)
}
