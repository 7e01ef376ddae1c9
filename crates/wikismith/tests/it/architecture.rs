//! The boundaries that ARCHITECTURE.md describes, checked on the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::{files_in, source};

/// Each product source file by its path below `crates/`, without its unit tests.
fn sources() -> BTreeMap<String, String> {
    let is_product = |path: &Path| {
        path.extension().is_some_and(|extension| extension == "rs")
            && path.iter().any(|part| part == "src")
            && !path.starts_with("testkit")
            && !path.ends_with("tests.rs")
    };
    let files = files_in(&source("crates")).into_iter().filter(|(path, _)| is_product(path));
    let without_tests = |(path, bytes): (PathBuf, Vec<u8>)| {
        let text = String::from_utf8(bytes).unwrap();
        let end = text.find("#[cfg(test)]\nmod tests {").unwrap_or(text.len());
        (path.to_str().unwrap().replace('\\', "/"), text[..end].to_owned())
    };
    files.map(without_tests).collect()
}

#[track_caller]
fn assert_none(is_offender: impl Fn(&str, &str) -> bool) {
    let sources = sources();
    assert!(sources.len() > 100);
    let offenders: Vec<_> = sources.iter().filter(|(path, text)| is_offender(path, text)).collect();
    assert_eq!(offenders.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn only_its_own_crate_and_the_front_ends_know_rcs() {
    assert_none(|path, text| {
        // The tools have to import the crate, and Unicode has a "general category" of its own.
        let text = text.to_lowercase().replace("wikismith_rcs", "");
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let may_know = ["rcs/", "wikismith/"].iter().any(|own| path.starts_with(own));
        // Docusaurus, Jekyll and MediaWiki have categories of their own.
        let may_know = may_know
            || ["flavours/src/docusaurus.rs", "flavours/src/jekyll/addresses.rs"].contains(&path)
            || path.contains("wikitext");
        !may_know && ["rcs", "category", "confidence"].iter().any(|word| words.contains(word))
    });
}

#[test]
fn the_git_store_names_no_forge_outside_the_hosts_rules() {
    assert_none(|path, text| {
        let names_forge = ["forgejo", "gitea", "github", "gitlab"]
            .iter()
            .any(|name| text.to_lowercase().contains(name));
        path.starts_with("stores/git/") && !path.contains("/hosts") && names_forge
    });
}

#[test]
fn json_is_built_by_key_only_at_the_transports() {
    let is_transport =
        |path: &str| path.starts_with("wikismith/src/mcp/") || path == "wikismith/src/hooks.rs";
    assert_none(|path, text| text.contains("json!") && !is_transport(path));
}

#[test]
fn a_call_takes_in_its_wikis_state_in_one_place() {
    assert_none(|path, text| {
        path.starts_with("wiki/") && path != "wiki/src/wiki.rs" && text.contains(".refresh(")
    });
}

#[test]
fn no_read_and_no_step_reaches_the_store_or_judges_access() {
    assert_none(|path, text| {
        let is_operation =
            path.starts_with("wiki/src/read/") || path.starts_with("wiki/src/steps/");
        is_operation && [".store()", ".sees(", ".sees_all("].iter().any(|call| text.contains(call))
    });
}

#[test]
fn only_finish_repairs_and_only_a_save_commits() {
    assert_none(|path, text| {
        text.contains("repair::repair(") && path != "wiki/src/write/references.rs"
    });
    assert_none(|path, text| {
        text.contains("store().commit(") && path != "wiki/src/write/commit.rs"
    });
}

#[test]
fn the_shared_threads_never_wait_for_a_server() {
    let is_on_this_machine = ["wiki/src/workers.rs", "stores/folder/", "rcs/", "search/"];
    assert_none(|path, text| {
        text.contains("rayon") && !is_on_this_machine.iter().any(|own| path.starts_with(own))
    });
}

#[test]
fn no_library_reads_the_arguments_of_the_process() {
    assert_none(|path, text| text.contains("env::args") && !path.starts_with("wikismith/"));
}

#[test]
fn modules_have_one_style() {
    assert_none(|path, _| path.ends_with("/mod.rs"));
}

/// The paths that a file's `use` items name, with their braces multiplied out.
fn used_paths(text: &str) -> Vec<Vec<String>> {
    let starts = ["use ", "pub use ", "pub(crate) use "];
    let items = text.split(';').filter_map(|statement| {
        let line = statement
            .lines()
            .find(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))?;
        Some(statement[statement.find(line)?..].split_once("use ")?.1)
    });
    let mut paths = Vec::new();
    for item in items {
        let mut prefixes = vec![String::new()];
        for piece in item.split_inclusive(['{', '}', ',']) {
            let name = piece
                .trim_end_matches(['{', '}', ','])
                .split_whitespace()
                .next()
                .unwrap_or_default();
            let path = format!("{}{name}", prefixes.last().unwrap());
            if piece.ends_with('{') {
                prefixes.push(path);
                continue;
            } else if !name.is_empty() {
                paths.push(path.split("::").map(str::to_owned).collect());
            }
            if piece.ends_with('}') {
                prefixes.pop();
            }
        }
    }
    paths
}

/// The file that defines what `path`, used in `file`, names. `None` if it is in another crate.
fn defining_file(
    sources: &BTreeMap<String, String>,
    file: &str,
    path: &[String],
) -> Option<String> {
    let (package, inside) = file.split_once("/src/")?;
    let root = ["lib", "main"]
        .map(|name| format!("{package}/src/{name}.rs"))
        .into_iter()
        .find(|root| sources.contains_key(root))?;
    let file_of = |module: &[&str]| match module {
        [] => root.clone(),
        _ => format!("{package}/src/{}.rs", module.join("/")),
    };
    let mut module: Vec<&str> =
        if file == root { Vec::new() } else { inside.strip_suffix(".rs")?.split('/').collect() };
    for (at, part) in path.iter().enumerate() {
        match part.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            name if sources.contains_key(&file_of(&[&module[..], &[name]].concat())) => {
                module.push(name)
            }
            _ if at == 0 => return None,
            name => {
                let holder = file_of(&module);
                let passed_on = used_paths(&sources[&holder])
                    .into_iter()
                    .find(|used| used.last().unwrap() == name);
                return passed_on
                    .map_or(Some(holder.clone()), |used| defining_file(sources, &holder, &used));
            }
        }
    }
    Some(file_of(&module))
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let sources = sources();
    let imported_by = |(file, text): (&String, &String)| {
        let imported =
            used_paths(text).into_iter().filter_map(|path| defining_file(&sources, file, &path));
        (file.clone(), imported.filter(|other| other != file).collect::<BTreeSet<_>>())
    };
    let mut imports: BTreeMap<_, _> = sources.iter().map(imported_by).collect();
    assert!(imports["wiki/src/write/commit.rs"].contains("wiki/src/store.rs"));
    // A file that imports none of those that are left, or that none of them imports, is in no circle.
    while let Some(file) = imports.iter().find_map(|(file, imported)| {
        let imports_none = !imported.iter().any(|other| imports.contains_key(other));
        (imports_none || !imports.values().any(|others| others.contains(file)))
            .then(|| file.clone())
    }) {
        imports.remove(&file);
    }
    assert_eq!(imports.keys().collect::<Vec<_>>(), [""; 0]);
}
