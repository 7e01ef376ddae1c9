//! The program's own answers, in a checkout of each commit's parent with only its code applied.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;

use crate::Result;
use crate::cases::{Case, git};
use crate::tally::{Row, Tally};

#[derive(Deserialize)]
struct Reply {
    sections: Vec<Section>,
}

#[derive(Deserialize)]
struct Section {
    page_id: String,
    line: usize,
    likely: bool,
}

pub fn score(cases: &[Case], program: &Path) -> Result<()> {
    let (scratch, mut all) = (tempfile::tempdir()?, Tally::default());
    let mut by_project: BTreeMap<&str, Tally> = BTreeMap::new();
    for case in cases {
        let tree = scratch.path().join(case.project.replace('/', "+"));
        apply(case, &tree)?;
        let mut command = Command::new(program);
        command
            .env("HOME", scratch.path())
            .env_remove("XDG_CACHE_HOME")
            .env_remove("XDG_STATE_HOME");
        command.args(["--json", "--folder", &case.docs, "affected", "--limit", "50"]);
        let output = command.current_dir(&tree).output()?.stdout;
        let reply: Reply = serde_json::from_slice(&output)
            .map_err(|_| format!("{}: {}", case.commit.commit, String::from_utf8_lossy(&output)))?;
        let rows = reply.sections.iter().map(|section| {
            let file = format!("{}/{}.md", case.docs, section.page_id);
            Row { is_true: case.truth_at(&file, section.line).is_some(), is_likely: section.likely }
        });
        let (rows, is_quiet) = (Vec::from_iter(rows), case.commit.sections.is_empty());
        by_project.entry(&case.project).or_default().add(is_quiet, &rows);
        all.add(is_quiet, &rows);
    }
    println!("| Project {}", Tally::HEADER);
    by_project.iter().for_each(|(project, tally)| println!("| {project} {tally}"));
    println!("| All {all}");
    Ok(())
}

fn apply(case: &Case, tree: &Path) -> Result<()> {
    if !tree.exists() {
        git(
            &case.clone,
            &["clone", "--quiet", "--shared", "--no-checkout", ".", &tree.to_string_lossy()],
        )?;
    }
    let commit = &case.commit.commit;
    git(tree, &["checkout", "--quiet", "--force", &format!("{commit}^")])?;
    git(tree, &["clean", "--quiet", "-dfx"])?;
    let code = case.commit.code.iter().map(String::as_str);
    let restore =
        ["--literal-pathspecs", "restore", "--source", commit, "--"].into_iter().chain(code);
    git(tree, &Vec::from_iter(restore)).map(drop)
}
