//! `affected` against `git diff` and one search, each as a whole process on a warm index.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::jobs::prose;
use crate::{PROGRAM, figure, median, settle, timed};

const SOURCES: usize = 1_000;
const SECTIONS: usize = 8;
const RUNS: usize = 41;

fn source(file: usize) -> String {
    let function = |n| {
        format!(
            "fn step_{file}_{n}(limit_{file}_{n}: u32) -> u32 {{\n    limit_{file}_{n} + {n}\n}}\n\n"
        )
    };
    (0..40).map(function).collect()
}

/// A project whose history is this many commits long.
fn generate(root: &Path, pages: usize, commits: usize) {
    let (mut random, mut stream) = (fastrand::Rng::with_seed(5), String::new());
    let file =
        |path: String, text: String| format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
    for commit in 0..commits {
        writeln!(
            stream,
            "commit refs/heads/main\ncommitter t <t@example.org> {commit} +0000\ndata 0"
        )
        .unwrap();
        stream += &file("notes/count.txt".to_owned(), commit.to_string());
        for n in 0..if commit == 0 { SOURCES } else { 0 } {
            stream += &file(format!("src/{}/{n}.rs", n % 20), source(n));
        }
        for n in 0..if commit == 0 { pages } else { 0 } {
            let section = |part| {
                format!("## Part {part}\n\nSet `limit_{n}_{part}`. {}\n\n", prose(&mut random, 10))
            };
            stream += &file(format!("docs/p{n}.md"), (0..SECTIONS).map(section).collect());
        }
    }
    let git = |words: &[&str], input: &str| {
        let mut child = Command::new("git")
            .args(words)
            .current_dir(root)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    };
    git(&["init", "--quiet", "--initial-branch=main"], "");
    git(&["fast-import", "--quiet"], &stream);
    git(&["reset", "--quiet", "--hard"], "");
    // Git reads a file again for as long as it is not older than the index.
    std::thread::sleep(std::time::Duration::from_secs(2));
    git(&["update-index", "--really-refresh"], "");
}

/// The times of `affected`, `git diff` and a search, once `old` has become `new` in five files.
fn times(root: &Path, state: &Path, old: &str, new: &str) -> [f64; 3] {
    for n in 0..5 {
        let [old, new] = [old, new].map(|text| text.replace('N', &n.to_string()));
        fs::write(root.join(format!("src/{n}/{n}.rs")), source(n).replace(&old, &new)).unwrap();
    }
    let run = |program: &str, words: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(words)
            .current_dir(root)
            .env("XDG_STATE_HOME", state)
            .env("XDG_CACHE_HOME", state);
        let (time, output) = timed(|| command.output().unwrap());
        assert!(output.status.success() && !output.stdout.is_empty(), "{output:?}");
        time
    };
    let one_run = |_| {
        let search = run(PROGRAM, &["--folder", "docs", "search", "limit", "part"]);
        [run(PROGRAM, &["--folder", "docs", "affected"]), run("git", &["diff", "HEAD"]), search]
    };
    let runs: Vec<[f64; 3]> = (0..RUNS).map(one_run).collect();
    [0, 1, 2].map(|at| median(runs.iter().map(|run| run[at])))
}

pub fn run() {
    println!("| Pages | Commits | Change | `affected`, ms | `git diff`, ms | Search, ms | Ratio |");
    println!("|--:|--:|---|--:|--:|--:|--:|");
    for (pages, commits) in [(100, 10), (100, 20_000), (5_000, 10)] {
        let [root, state] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        generate(root.path(), pages, commits);
        settle();
        for (change, old, new) in
            [("A value", "limit_N_3 + 3", "limit_N_3 + 4"), ("A rename", "limit_N_7", "most_N_7")]
        {
            let [affected, diff, search] = times(root.path(), state.path(), old, new);
            let row = [affected, diff, search, affected / (diff + search)].map(figure).join(" | ");
            println!("| {pages} | {commits} | {change} | {row} |");
        }
    }
}
