//! The files beside a wiki's pages, as one operation sees them.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::paths;
use crate::Reader;

pub(crate) struct Files<'a> {
    store: &'a dyn Reader,
    /// The paths of all files by their names in lower case. Few operations need them.
    by_name: OnceLock<HashMap<String, Vec<String>>>,
    /// The paths of all files, if the store need not be asked for them.
    listed: Option<&'a [String]>,
}

impl<'a> Files<'a> {
    pub fn new(store: &'a dyn Reader) -> Self {
        Self { store, by_name: OnceLock::new(), listed: None }
    }

    pub fn with_list(self, listed: Option<&'a [String]>) -> Self {
        Self { listed, ..self }
    }

    pub fn has(&self, path: &str) -> bool {
        // The list lacks hidden files and those beside the wiki, so it can only say yes.
        path.is_empty() || self.is_already_listed(path) || self.store.has_file(path)
    }

    /// Making the list costs more than a look at one file, so this never makes it.
    fn is_already_listed(&self, path: &str) -> bool {
        self.by_name.get().is_some() && self.named_like(path).iter().any(|listed| listed == path)
    }

    pub fn by_name(&self) -> &HashMap<String, Vec<String>> {
        self.by_name.get_or_init(|| {
            let listed =
                self.listed.map_or_else(|| self.store.list_files(""), |all| Ok(all.to_vec()));
            let listed = listed.inspect_err(|cause| {
                tracing::warn!(
                    "links that name a file without its folder are not followed: {cause}"
                );
            });
            let mut by_name: HashMap<String, Vec<String>> = HashMap::default();
            for path in listed.unwrap_or_default() {
                by_name.entry(paths::name(&path).to_lowercase()).or_default().push(path);
            }
            by_name
        })
    }

    /// The files with the same name as `path`, in any folder and letter case.
    pub fn named_like(&self, path: &str) -> &[String] {
        self.by_name().get(&paths::name(path).to_lowercase()).map_or(&[], Vec::as_slice)
    }
}

/// Whether the last parts of `path` are `ending`, in any letter case.
pub(crate) fn ends_with(path: &str, ending: &str) -> bool {
    let path = path.to_lowercase();
    path.strip_suffix(&ending.to_lowercase())
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// Whether `address` is `path` with its first folders, one at least, in the form of an address: in
/// lower case, and with hyphens for spaces.
pub(crate) fn is_served_at(path: &str, address: &str) -> bool {
    path.match_indices('/').any(|(at, _)| {
        let (folder, rest) = path.split_at(at);
        address.strip_suffix(rest) == Some(&folder.to_lowercase().replace(' ', "-"))
    })
}
