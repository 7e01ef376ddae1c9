//! Tests that need something from outside say so when they go without it.

use std::io::Write;
use std::path::PathBuf;

/// Shows why a test does not run. Under `CI=true` that fails it.
pub fn fail_or_skip(reason: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{reason}");
    show_skip(reason);
}

/// For what even CI may lack, such as a right that only root has.
pub fn show_skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    // The test harness would swallow `eprintln!`.
    std::io::stderr().write_all(format!("SKIPPED {test}: {reason}\n").as_bytes()).unwrap();
}

/// The folder of corpora that `WIKISMITH_DATA` names. They are no part of the repository.
pub fn data_folder() -> Option<PathBuf> {
    let folder = std::env::var_os("WIKISMITH_DATA").map(PathBuf::from);
    if folder.is_none() {
        show_skip("its corpus needs WIKISMITH_DATA");
    }
    folder
}
