//! The files of `--env-file` and `--ca-file`, named so that they are found from any folder in which
//! a client starts Wikismith.

use std::path::{Path, PathBuf};

use wikismith_remote::CaFile;
use wikismith_settings::find_root;
use wikismith_wiki::{Error, Result, paths};

use super::clients::Scope;
use super::report::Report;

/// At the start of a path, it stands for the project's folder.
const ROOT: &str = "{root}";
pub const CA_FILE: &str = "--ca-file";

pub struct GivenFile {
    /// Such as `--env-file`.
    pub flag: &'static str,
    pub path: PathBuf,
    /// If not, the flag's variable has named it.
    pub is_on_command_line: bool,
    /// The variables that the file sets.
    pub variables: Vec<String>,
}

/// `path` with the project's folder in place of `{root}`. `root` is what `--root` says.
pub fn with_root(path: PathBuf, root: Option<&Path>) -> Result<PathBuf> {
    let Ok(rest) = path.strip_prefix(ROOT) else { return Ok(path) };
    let here =
        std::env::current_dir().map_err(|cause| Error::io("find the current folder", &cause))?;
    Ok(root.unwrap_or_else(|| find_root(&here)).join(rest))
}

impl GivenFile {
    /// How a client's configuration names it. `None`, with a line in the report, if it cannot.
    pub fn spelled(
        &self,
        root: &Path,
        scope: Scope,
        report: &mut Report,
    ) -> Result<Option<String>> {
        let (flag, path) = (self.flag, self.full_path()?);
        let spelled = match (scope, path.strip_prefix(root)) {
            (Scope::User, _) => path.display().to_string(),
            (Scope::Project, Ok(rest)) => format!("{ROOT}/{}", paths::with_slashes(rest)),
            (Scope::Project, Err(_)) => {
                let message = format!(
                    "A project's files are shared, so they cannot pass on {flag} {}, which lies outside it",
                    path.display()
                );
                let hint = "Use --scope user, or put the file into the project.";
                if self.is_on_command_line {
                    return Err(Error::invalid(message, hint));
                }
                report.say("Wikismith", "note", format!("{message}. {hint}"));
                return Ok(None);
            }
        };
        if spelled.contains('$') {
            let message = format!("Clients would take the `$` in {flag} {spelled} for a variable");
            return Err(Error::invalid(message, "Give the file a path without one."));
        }
        if flag == CA_FILE {
            CaFile::read(&path)?;
        }
        Ok(Some(spelled))
    }

    /// A symbolic link keeps its own name, since it may be given another target.
    fn full_path(&self) -> Result<PathBuf> {
        let find = || {
            let path = std::path::absolute(&self.path)?;
            path.metadata()?;
            match path.parent().zip(path.file_name()) {
                Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
                None => Ok(path),
            }
        };
        find().map_err(|cause: std::io::Error| {
            let message = format!("Cannot find {} {}: {cause}", self.flag, self.path.display());
            Error::invalid(message, "Name a file that exists.")
        })
    }
}
