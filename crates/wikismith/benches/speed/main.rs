//! Whole server processes, measured over standard input and output.
//!
//! `cargo bench --profile dist --bench speed -- PART`, where PART is `peers`, `growth`, `corners`, `hooks`,
//! `everyday`, `jobs`, `project`, `affected`, `review` or `relevance`. `WIKISMITH_BASELINE` may name
//! another build, which `peers`, `corners` and `everyday` then measure too.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod affected;
mod corners;
mod everyday;
mod floors;
mod growth;
mod hooks;
mod jobs;
mod peers;
mod project;
mod relevance;
mod review;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

fn main() {
    let asked: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in [
        ("peers", peers::run as fn()),
        ("growth", growth::run),
        ("corners", corners::run),
        ("hooks", hooks::run),
        ("everyday", everyday::run),
        ("jobs", jobs::run),
        ("project", project::run),
        ("affected", affected::run),
        ("review", review::run),
        ("relevance", relevance::run),
    ] {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            run();
        }
    }
}

const PROGRAM: &str = env!("CARGO_BIN_EXE_wikismith");

fn baseline() -> Option<String> {
    std::env::var("WIKISMITH_BASELINE").ok()
}

fn wikismith(root: &Path) -> Command {
    serve(PROGRAM, root)
}

fn serve(program: &str, root: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg("serve").arg("--root").arg(root);
    command
}

/// In milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1_000.0, result)
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// So that no measured fsync pays for writing the generated pages.
fn settle() {
    assert!(Command::new("sync").status().unwrap().success());
}

/// Three significant digits, or a whole number.
fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 2.0) as usize)
}
