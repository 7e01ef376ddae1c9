//! The wikis that are plain folders of Markdown.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_flavours::{Site, has_marker};
pub use wikismith_folder::Orphan;
use wikismith_folder::{FolderStore, Options, Plain, ProjectFolder};
use wikismith_settings::{Config, FolderEntry, PROJECT_FILE, Settings, cache_folder, state_folder};
use wikismith_wiki::paths::with_slashes;
use wikismith_wiki::{Backend, Error, ErrorKind, Result, WikiName};

use crate::kind::{Described, Kind};
use crate::project_files::OnDisk;

/// Outside git, a builder's configuration is looked for this many folders above the pages.
const FOLDERS_ABOVE: usize = 3;

pub struct Folders {
    entries: Vec<(WikiName, FolderEntry)>,
    root: ProjectFolder,
    options: Options,
    /// By name and folder, since another project can have a wiki of the same name.
    open: Mutex<HashMap<(WikiName, PathBuf), Open>>,
}

#[derive(Clone)]
pub(crate) struct Open {
    store: Arc<FolderStore>,
    pub backend: Arc<Backend>,
}

fn states() -> Result<PathBuf> {
    Ok(state_folder()?.join("folders"))
}

/// The path from `project` to `folder`.
fn below(project: &Path, folder: &Path) -> String {
    folder.strip_prefix(project).map(with_slashes).unwrap_or_default()
}

impl Folders {
    pub(crate) fn new(settings: &Settings, root: ProjectFolder) -> Self {
        let entries = settings.config.folders().map(|(name, entry)| (name.clone(), entry.clone()));
        Self {
            entries: entries.collect(),
            root,
            options: settings.folder_options(),
            open: Mutex::default(),
        }
    }

    pub fn describe_one(&self, name: &str) -> Result<Described> {
        let entry = self.entry(&WikiName::new(name)?, &|| Ok(self.root.path.clone()))?;
        Ok(Described {
            name: name.to_owned(),
            kind: "folder",
            flavour: Some(self.site(&entry)?.0.flavour().to_string()),
            location: entry.path?.display().to_string(),
        })
    }

    /// The histories whose folder is gone, or has been replaced.
    pub fn orphans() -> Vec<Orphan> {
        states().map(|states| wikismith_folder::orphans(&states)).unwrap_or_default()
    }

    /// Whether a page of this wiki could be written, as far as that shows without writing one.
    pub fn check_access(&self, name: &str) -> Result<()> {
        self.opened(&WikiName::new(name)?, &|| Ok(self.root.path.clone()))?.store.check_access()
    }

    pub fn adopt(&self, name: &str, old: &Path) -> Result<()> {
        self.opened(&WikiName::new(name)?, &|| Ok(self.root.path.clone()))?.store.adopt(old)
    }

    /// The folder whose other files the pages can link to, and which holds their builder's settings.
    fn project_of(&self, entry: &FolderEntry, folder: &Path) -> PathBuf {
        let in_git = || folder.ancestors().find(|above| above.join(".git").exists());
        let is_marked = |above: &&Path| {
            has_marker(Arc::new(OnDisk::new(above.to_path_buf())), &below(above, folder))
        };
        let marked = || folder.ancestors().take(FOLDERS_ABOVE + 1).find(is_marked);
        let in_root = || Some(&*self.root.path).filter(|root| folder.starts_with(root));
        let found = entry.project.as_deref().or_else(in_git).or_else(marked).or_else(in_root);
        found.unwrap_or(folder).to_owned()
    }

    fn site(&self, entry: &FolderEntry) -> Result<(Arc<Site>, PathBuf)> {
        let folder = entry.path.clone()?;
        let project = self.project_of(entry, &folder);
        let (files, folder) = (Arc::new(OnDisk::new(project.clone())), below(&project, &folder));
        Ok((Arc::new(Site::open(entry.flavour, files, &folder)?), project))
    }

    /// A project's own wiki is that of the project which the call names, such as another worktree.
    pub fn entry(
        &self,
        name: &WikiName,
        project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<FolderEntry> {
        let own = self.entries.iter().find(|(own, _)| own == name).map(|(_, entry)| entry);
        let own = own.ok_or_else(|| {
            let message = format!("The wiki {name} is no folder");
            Error::invalid(message, "Name a folder wiki with --wiki.")
        })?;
        let named = own.project.as_ref().map(|_| project()).transpose()?;
        let Some(other) = named.filter(|other| *other != self.root.path) else {
            return Ok(own.clone());
        };
        let config = Config::of_project(&other)?;
        let entry = config.folders().find(|(other, _)| *other == name);
        entry.map(|(_, entry)| entry.clone()).ok_or_else(|| {
            let file = other.join(PROJECT_FILE);
            let message = format!("{} names no wiki {:?}", file.display(), name.as_str());
            let hint = "Leave workingDirectory out, or name another wiki.";
            Error::new(ErrorKind::NotFound, message, hint)
        })
    }

    fn opened(&self, name: &WikiName, project: &dyn Fn() -> Result<PathBuf>) -> Result<Open> {
        self.open_entry(name, &self.entry(name, project)?)
    }

    pub(crate) fn open_entry(&self, name: &WikiName, entry: &FolderEntry) -> Result<Open> {
        let key = (name.clone(), entry.path.clone()?);
        let mut all = self.open.lock();
        // A call that names another project means the one that is there now.
        let is_of_another =
            entry.project.as_ref().is_some_and(|project| *project != self.root.path);
        let is_current = |open: &&Open| {
            !open.backend.is_outdated() && (!is_of_another || open.store.is_in_place())
        };
        if let Some(open) = all.get(&key).filter(is_current) {
            return Ok(open.clone());
        }
        if key.1.starts_with(&self.root.path) {
            self.root.check_in_place()?;
        }
        wikismith_folder::warm_up();
        let (site, project) = self.site(entry)?;
        let index = cache_folder().ok();
        let index = index.map(|cache| FolderStore::index_folder_in(&cache.join("folders"), &key.1));
        let plain =
            Plain { folder: &key.1, project: &project, states: &states(), ignore: &entry.ignore };
        let store = Arc::new(FolderStore::open_plain(plain, site.clone(), self.options).map_err(
            |fault| {
                let message = format!("{}: in `ignore`: {fault}", entry.place);
                Error::invalid(message, "Write patterns as in .gitignore.")
            },
        )?);

        let backend =
            Arc::new(wikismith_flavours::backend(site, store.clone(), store.clone(), index));
        let open = Open { store, backend };
        all.insert(key, open.clone());
        Ok(open)
    }
}

impl Kind for Folders {
    fn names(&self) -> Vec<String> {
        self.entries.iter().map(|(name, _)| name.to_string()).collect()
    }

    fn describe(&self, _root: &Path) -> Result<Vec<Described>> {
        self.names().iter().map(|name| self.describe_one(name)).collect()
    }

    /// This needs no search for the flavour, and no other folder.
    fn location(&self, name: &WikiName, root: &Path) -> Result<String> {
        Ok(self.entry(name, &|| Ok(root.to_owned()))?.path?.display().to_string())
    }

    fn open(&self, name: &WikiName, project: &dyn Fn() -> Result<PathBuf>) -> Result<Arc<Backend>> {
        Ok(self.opened(name, project)?.backend)
    }

    fn tops(&self, project: &dyn Fn() -> Result<PathBuf>) -> Vec<(String, String)> {
        // The folder that a call opens comes first. Its `file` can also name one in this project.
        let both = self.entries.iter().flat_map(|(name, own)| {
            [self.entry(name, project), Ok(own.clone())].map(|entry| (name, entry))
        });
        both.filter_map(|(name, entry)| {
            Some((name.to_string(), with_slashes(&entry.ok()?.path.ok()?)))
        })
        .collect()
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn how_to_configure(&self, name: &str) -> Option<&'static str> {
        (!name.contains('/'))
            .then_some("name a folder with --folder, in wikismith.toml or with --config")
    }

    fn close(&self) {
        self.open.lock().values().for_each(|open| open.backend.close());
    }
}
