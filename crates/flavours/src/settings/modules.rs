//! The project's own modules that a configuration in JavaScript imports.

use wikismith_wiki::{Result, paths};

use super::Document;
use crate::watched::Files;

pub(crate) const TYPES: [&str; 6] = ["js", "ts", "mjs", "cjs", "mts", "cts"];
const MOST_MODULES: usize = 200;

/// `first`, and the project's modules that it imports, directly or not. Those in `others` are left out.
pub(crate) fn with_imports(
    files: &Files,
    first: Option<Document>,
    others: &[String],
) -> Result<Vec<Document>> {
    let (mut all, mut next) = (Vec::from_iter(first), 0);
    while let Some(file) = all.get(next).filter(|_| all.len() < MOST_MODULES) {
        let leaves = file.root.leaves();
        let imports = leaves.iter().filter(|leaf| {
            leaf.text.starts_with('.') && leaf.trail.last().is_some_and(|step| step.is_in_code())
        });
        let imports: Vec<String> =
            imports.map(|leaf| paths::join(paths::folder(&file.path), leaf.text)).collect();
        for path in imports.iter().filter_map(|path| module_at(files, path)) {
            if !others.contains(&path) && all.iter().all(|known| known.path != path) {
                all.extend(files.settings(&path)?);
            }
        }
        next += 1;
    }
    Ok(all)
}

pub(crate) fn module_at(files: &Files, path: &str) -> Option<String> {
    let is_module =
        |path: &String| TYPES.contains(&paths::extension(path)) || paths::extension(path) == "json";
    let endings = ["", ".js", ".ts", ".mjs", ".mts", ".json", "/index.js", "/index.ts"];
    // TypeScript is imported by the name that it would have once compiled.
    let compiled =
        [("js", "ts"), ("mjs", "mts")].into_iter().find(|(own, _)| paths::extension(path) == *own);
    let source = compiled.map(|(_, ending)| format!("{}.{ending}", paths::without_extension(path)));
    let all =
        endings.iter().map(|ending| format!("{path}{ending}")).filter(is_module).chain(source);
    // An ignored or hidden module is generated or private, so it is neither quoted nor edited.
    let is_hidden =
        |path: &str| path.split('/').any(|name| name.starts_with('.') && name != ".vitepress");
    let found = all.filter(|path| !is_hidden(path)).find(|path| files.exists(path));
    found.filter(|path| !files.unwatched.is_ignored(path))
}
