//! Which paths may be read and written: none that leads out of the project, or into a hidden place.

use std::path::{Path, PathBuf};

use wikismith_wiki::{Error, ErrorKind, Result};

use super::Tree;
use crate::ignored::is_ignored_by_git;
use crate::item::{Item, Side};
use crate::paths;

/// The only hidden files that are read and written. Each lists the pages of its folder.
const NAVIGATION_FILES: [&str; 2] = [".pages", ".nav.yml"];
/// The only such folder. It holds a site's settings, with the navigation.
const SETTINGS_FOLDER: &str = ".vitepress/";
const SETTINGS_TYPES: [&str; 7] = ["js", "ts", "mjs", "cjs", "mts", "cts", "json"];

impl Tree {
    /// The folder in the project at which `path` starts once its `../` are taken, and the rest.
    fn split<'a>(&self, path: &'a str) -> Option<(&Path, &'a str)> {
        let rest = path.trim_start_matches("../");
        let start = self.path.ancestors().nth((path.len() - rest.len()) / 3)?;
        (start.starts_with(&self.project) && !paths::climbs_out(rest)).then_some((start, rest))
    }

    /// The path from the disk's top, without any `..`.
    pub fn whole_path(&self, path: &str) -> Option<PathBuf> {
        self.split(path).map(|(start, rest)| start.join(rest))
    }

    /// Whether a link to `path` finds something. It may be hidden, or lie beside the wiki.
    pub fn has_file(&self, path: &str) -> bool {
        let Some((start, rest)) = self.split(path).filter(|(_, rest)| !rest.starts_with('/'))
        else {
            return false;
        };
        let file = start.join(rest);
        let Ok(found) = file.symlink_metadata() else { return false };
        let mut folders = file.ancestors().take_while(|above| *above != start).skip(1);
        let has_link = found.is_symlink() || folders.any(Path::is_symlink);
        let is_in_project = || {
            let (file, project) = (file.canonicalize(), self.project.canonicalize());
            file.is_ok_and(|file| project.is_ok_and(|project| file.starts_with(project)))
        };
        (!has_link || is_in_project()) && self.spellings.of(start, rest) == rest
    }

    /// Like [`Tree::is_ignored`], for a file that may also lie beside the wiki.
    pub fn is_ignored_in_project(&self, path: &str) -> bool {
        match self.split(path) {
            Some((start, rest)) if rest.len() < path.len() => is_ignored_by_git(start, rest),
            _ => self.is_ignored(path),
        }
    }

    /// The whole path of a file that may be changed.
    pub fn path_to_write(&self, path: &str) -> Result<PathBuf> {
        let (start, rest) = self.split(path).ok_or_else(|| paths::outside(path))?;
        let in_settings = rest
            .split_once(SETTINGS_FOLDER)
            .filter(|(above, _)| above.is_empty() || above.ends_with('/'))
            .filter(|(_, below)| {
                below.rsplit_once('.').is_some_and(|(_, ending)| SETTINGS_TYPES.contains(&ending))
            });
        let file = match rest.rsplit_once('/').unwrap_or(("", rest)) {
            _ if let Some((above, below)) = in_settings => {
                paths::inside(&[above, below].concat())?;
                start.join(rest)
            }
            ("", name) if NAVIGATION_FILES.contains(&name) => start.join(name),
            (folder, name) if NAVIGATION_FILES.contains(&name) => {
                start.join(paths::inside(folder)?).join(name)
            }
            _ => start.join(paths::inside(rest)?),
        };
        if file.ancestors().take_while(|above| *above != start).any(Path::is_symlink) {
            let message = format!("{path} is a link, or lies behind one");
            let hint = "Name the file by its own path.";
            return Err(Error::new(ErrorKind::Forbidden, message, hint));
        }
        Ok(file)
    }

    /// The whole path of one side of a change. A hidden file, such as `.gitkeep`, can be neither
    /// read nor written, but it goes along when its folder moves.
    pub fn path_to_change(&self, item: &Item, side: &Side) -> Result<PathBuf> {
        if item.is_link() {
            return self.path_of_link(&side.path);
        }
        match side.path.rsplit_once('/') {
            Some((folder, name)) if is_hidden(name) && item.only_changes_folder() => {
                Ok(self.path_to_write(paths::inside(folder)?)?.join(name))
            }
            _ => self.path_to_write(&side.path),
        }
    }

    /// The whole path of a symbolic link that may be changed.
    pub fn path_of_link(&self, path: &str) -> Result<PathBuf> {
        let (start, rest) = self.split(path).ok_or_else(|| paths::outside(path))?;
        match rest.rsplit_once('/') {
            Some((_, name)) if is_hidden(name) || paths::inside(name).is_ok() => {
                Ok(self.path_to_write(&path[..path.len() - name.len() - 1])?.join(name))
            }
            _ => Ok(start.join(paths::inside(rest)?)),
        }
    }

    /// Refuses one side of a change, if its file cannot be changed.
    pub fn check_side(&self, item: &Item, side: &Side) -> Result<()> {
        let file = self.path_to_change(item, side)?;
        // What is only moved may be an ignored file with a page's extension.
        if side.version.is_some() {
            self.check_writable(&side.path, &file)
        } else {
            check_access(&side.path, &file)
        }
    }

    /// `file` is the whole path of `path`.
    pub fn check_writable(&self, path: &str, file: &Path) -> Result<()> {
        if self.page_of(path).is_some() && self.is_ignored(path) {
            let message = format!(
                "{path} is ignored, by git or by the wiki's settings, and so can be no page"
            );
            return Err(Error::invalid(message, "Choose another name or folder."));
        }
        check_access(path, file)
    }

    /// The refusal of a new file at `path`, where something already is.
    pub fn in_the_way(&self, path: &str) -> Error {
        let there = self.spellings.of(&self.path, path);
        if let Some(page) = self.page_of(&there).filter(|_| self.state_of(path).is_some()) {
            return Error::already_exists(&page);
        }
        let is_no_file = self.path.join(&*there).metadata().is_ok_and(|found| !found.is_file());
        let what = if is_no_file { ", as a folder or a special file" } else { "" };
        let message = format!("{there} already exists{what}");
        Error::new(ErrorKind::AlreadyExists, message, "Choose another name.")
    }
}

fn is_hidden(name: &str) -> bool {
    name.strip_prefix('.').is_some_and(|rest| paths::inside(rest).is_ok())
}

/// The mode bits count even for root, and even though a rename would pass them by.
fn check_access(path: &str, file: &Path) -> Result<()> {
    let folder = file.ancestors().skip(1).find(|folder| folder.exists()).filter(|_| cfg!(unix));
    let is_read_only =
        |path: &&Path| path.symlink_metadata().is_ok_and(|found| found.permissions().readonly());
    if let Some(path) = [Some(file), folder].into_iter().flatten().find(is_read_only) {
        let message = format!("{} is read-only", path.display());
        return Err(Error::new(ErrorKind::Forbidden, message, "Make it writable, then retry."));
    }
    // A change of several files must not get stuck half way on a folder that is closed to us.
    #[cfg(unix)]
    if let Some(folder) = folder {
        let denied = |cause| Error::io(format_args!("write in {}", folder.display()), &cause);
        if !folder.is_dir() {
            return Err(denied(std::io::ErrorKind::NotADirectory.into()));
        }
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)
            .map_err(|cause| denied(cause.into()))?;
    }
    match file.symlink_metadata() {
        Err(cause) if cause.kind() == std::io::ErrorKind::InvalidFilename => {
            Err(Error::io(format_args!("write {path}"), &cause))
        }
        _ if path.split('/').any(|name| name.len() > LONGEST_NAME) => Err(Error::io(
            format_args!("write {path}"),
            &std::io::ErrorKind::InvalidFilename.into(),
        )),
        _ => Ok(()),
    }
}

/// In bytes. A folder that does not exist yet cannot be asked.
const LONGEST_NAME: usize = 255;
