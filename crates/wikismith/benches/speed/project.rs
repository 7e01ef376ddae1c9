//! A move in a project of many other files, which it has to search, against ripgrep.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::jobs::{prose, ripgrep};
use crate::{PROGRAM, figure, median, settle, timed};

const PAGES: usize = 100;
const OTHER_FILES: usize = 50_000;
const RUNS: usize = 15;

/// A small MkDocs site. Of the other files, one in 20 is Markdown.
fn generate(root: &Path, other_files: usize) {
    let mut random = fastrand::Rng::with_seed(3);
    let mut put = |path: String, first_line: String| {
        let file = root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, first_line + &prose(&mut random, 40)).unwrap();
    };
    for n in 0..PAGES {
        put(format!("docs/guide/p{n}.md"), format!("# Page {n}\n\n[First](p0.md)\n\n"));
    }
    for n in 0..other_files {
        let extension = if n % 20 == 0 { "md" } else { "rs" };
        let mention = if n == 1 { "// docs/guide/p0.md\n" } else { "" };
        put(format!("src/{}/{}/{n}.{extension}", n % 47, n % 53), mention.to_owned());
    }
    fs::write(root.join("mkdocs.yml"), "site_name: s\n").unwrap();
    fs::create_dir(root.join(".git")).unwrap();
}

/// Moves the first page away, and back again. Returns the time of the first, and its warnings.
fn move_time(root: &Path, state: &Path) -> (f64, String) {
    let run = |from, to| {
        let mut command = Command::new(PROGRAM);
        command.args(["--folder", "docs", "move", from, "--to", to]).current_dir(root);
        let output = command.env("XDG_STATE_HOME", state).env("XDG_CACHE_HOME", state).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let away = timed(|| run("guide/p0", "guide/first"));
    run("guide/first", "guide/p0");
    away
}

pub fn run() {
    let [small, large, state] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    generate(small.path(), 0);
    generate(large.path(), OTHER_FILES);
    settle();
    let one_run = |_| {
        let (among_files, warnings) = move_time(large.path(), state.path());
        assert!(warnings.contains("src/1/1/1.rs"), "{warnings}");
        let mut search = Command::new(ripgrep());
        search.args(["--fixed-strings", "guide/p0"]).current_dir(large.path()).stdin(Stdio::null());
        let (searching, _) = timed(|| search.output().unwrap());
        [among_files, move_time(small.path(), state.path()).0, searching]
    };
    let runs: Vec<[f64; 3]> = (0..RUNS).map(one_run).collect();
    let [among_files, alone, searching] =
        [0, 1, 2].map(|at| median(runs.iter().map(|run| run[at])));
    println!(
        "| A move among {OTHER_FILES} files, ms | Alone, ms | ripgrep, ms | The difference ÷ ripgrep |"
    );
    let row = [among_files, alone, searching, (among_files - alone) / searching];
    println!("|--:|--:|--:|--:|\n| {} |", row.map(figure).join(" | "));
}
