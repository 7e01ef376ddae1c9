//! The lines of git's `--raw -z` format.

use std::io;

/// How one file differs between two states.
#[derive(Debug)]
pub(crate) struct Entry {
    /// Its blobs before and after, where it is a plain file. One in the work tree has zeros for an id.
    pub old: Option<String>,
    pub new: Option<String>,
    /// Such as `M`, `D`, `R` for a rename or `C` for a copy.
    pub status: char,
    /// What a renamed or copied file was called.
    pub old_path: Option<String>,
    pub path: String,
}

impl Entry {
    /// `None` unless `first` starts an entry, whose paths are then taken from `rest`.
    pub fn read(
        first: &str,
        rest: &mut impl Iterator<Item = io::Result<String>>,
    ) -> io::Result<Option<Self>> {
        let words: Vec<&str> =
            first.trim_start().strip_prefix(':').unwrap_or_default().split(' ').collect();
        // A merge has a mode and a blob for each parent, and a letter for each in its status.
        let Some((status, states)) = words.split_last() else { return Ok(None) };
        let ([old_mode, .., new_mode], [old, .., new]) = states.split_at(states.len() / 2) else {
            return Ok(None);
        };
        let blob = |mode: &str, id: &str| mode.starts_with("100").then(|| id.to_owned());
        let mut path = || rest.next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()));
        let status = status.chars().next().filter(|_| states.len() == 4).unwrap_or('M');
        let old_path = matches!(status, 'R' | 'C').then(&mut path).transpose()?;
        Ok(Some(Self {
            old: blob(old_mode, old),
            new: blob(new_mode, new),
            status,
            old_path,
            path: path()?,
        }))
    }
}
