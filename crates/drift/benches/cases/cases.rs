//! The cases, and the clones that they point into.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
struct Project {
    docs: String,
    affected: Vec<Commit>,
    quiet: Vec<Commit>,
}

#[derive(Deserialize)]
pub struct Commit {
    pub commit: String,
    pub code: Vec<String>,
    /// What the maintainers rewrote, by its lines before the commit. A quiet commit has none.
    #[serde(default)]
    pub sections: Vec<Section>,
}

#[derive(Deserialize)]
pub struct Section {
    file: String,
    lines: [usize; 2],
}

pub struct Case {
    pub project: String,
    pub clone: PathBuf,
    pub docs: String,
    pub commit: Commit,
}

impl Case {
    /// The position of the true section that holds this line.
    pub fn truth_at(&self, file: &str, line: usize) -> Option<usize> {
        let holds =
            |one: &Section| one.file == file && (one.lines[0]..=one.lines[1]).contains(&line);
        self.commit.sections.iter().position(holds)
    }
}

pub fn read(file: &Path, clones: &Path) -> Result<Vec<Case>> {
    let projects: BTreeMap<String, Project> = serde_json::from_slice(&std::fs::read(file)?)?;
    let of_project = |(project, Project { docs, affected, quiet }): (String, Project)| {
        let clone = clones.join(project.replace('/', "+"));
        let case = move |commit| Case {
            project: project.clone(),
            clone: clone.clone(),
            docs: docs.clone(),
            commit,
        };
        affected.into_iter().chain(quiet).map(case)
    };
    Ok(projects.into_iter().flat_map(of_project).collect())
}

pub fn git(folder: &Path, words: &[&str]) -> Result<String> {
    let output = Command::new("git").arg("-C").arg(folder).args(words).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
