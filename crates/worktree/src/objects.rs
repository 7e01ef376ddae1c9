//! Files as commits have them.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use crate::error::Result;
use crate::git::WorkTree;
use crate::revisions::CommitId;

impl WorkTree {
    /// The bytes of each blob. `None` for one that is missing, or that would bring them all above
    /// `most_bytes`.
    pub fn blobs(&self, ids: &[&str], most_bytes: u64) -> Result<Vec<Option<Vec<u8>>>> {
        let room = Cell::new(most_bytes);
        self.for_each_object("--batch", ids, |_, size, output| {
            let mut bytes = Vec::new();
            let mut blob = output.take(size + 1);
            if size > room.get() {
                return io::copy(&mut blob, &mut io::sink()).map(|_| None);
            }
            room.set(room.get() - size);
            blob.read_to_end(&mut bytes)?;
            bytes.pop();
            Ok(Some(bytes))
        })
    }

    /// The id of each file or folder in its commit, which is equal where the contents are.
    pub fn ids_at(&self, places: &[(&CommitId, &str)]) -> Result<Vec<Option<String>>> {
        let names: Vec<String> =
            places.iter().map(|(commit, path)| format!("{commit}:{path}")).collect();
        self.for_each_object("--batch-check", &names, |id, _, _| Ok(Some(id.to_owned())))
    }

    /// A blob as a checkout would write it to `path`, with that file's line ends.
    pub fn checked_out(&self, blob: &str, path: &str) -> Result<Vec<u8>> {
        let words = ["cat-file", "--filters", &format!("--path={path}"), blob];
        self.output(self.command_without_filters(&words)?, &[])
    }

    /// `read` is given the id and the size of each object that is there.
    fn for_each_object<T>(
        &self,
        mode: &str,
        names: &[impl AsRef<str>],
        read: impl Fn(&str, u64, &mut dyn BufRead) -> io::Result<Option<T>>,
    ) -> Result<Vec<Option<T>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        // A name cannot hold a line break here, so such a file is not found.
        let input: String =
            names.iter().map(|name| name.as_ref().replace(['\n', '\r'], "\u{1}") + "\n").collect();
        self.run(self.command(&["cat-file", mode]), input.as_bytes(), |output| {
            let next = |_| {
                let mut header = String::new();
                output.read_line(&mut header)?;
                let size = header.split_whitespace().next_back().and_then(|size| size.parse().ok());
                let id = header.split(' ').next().unwrap_or_default();
                size.map_or(Ok(None), |size| read(id, size, output))
            };
            names.iter().map(next).collect()
        })
    }
}
