//! The wikis that flags and settings files give a name.

mod file;
mod folder;
mod remote;

use std::path::{Component, Path, PathBuf};

use wikismith_git::GitUrl;
use wikismith_wiki::{Error, Result, WikiName};

use self::file::{SettingsFile, WikiTable, did_you_mean};
pub use self::folder::FolderEntry;
use self::folder::FolderKeys;
pub use self::remote::{RemoteEntry, ServerAddress};
use crate::environment::own_folder;

/// A project's own settings, at its root.
pub const PROJECT_FILE: &str = "wikismith.toml";
const RESERVED: [&str; 3] = ["local", "xwiki", "mediawiki"];

#[derive(Debug, Clone, Default, clap::Args)]
pub struct WikiFlags {
    /// Use this folder of Markdown as a wiki (repeatable); the first is the default
    #[arg(long, global = true, env = "WIKISMITH_FOLDER", value_name = "[NAME=]DIR")]
    pub folder: Vec<String>,

    /// Use this git repository as a wiki (repeatable); the first is the default
    #[arg(
        long,
        global = true,
        env = "WIKISMITH_GIT",
        hide_env_values = true,
        value_name = "[NAME=]URL"
    )]
    pub git: Vec<String>,

    /// Take named wikis from this file [default: wikismith/config.toml in the user's config folder]
    #[arg(long, global = true, env = "WIKISMITH_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Whether `--git` was given before any `--folder`, which the parsed flags do not tell.
    #[arg(skip)]
    pub is_git_first: bool,
}

#[derive(Debug, Clone)]
pub struct Named {
    pub name: WikiName,
    pub entry: WikiEntry,
}

#[derive(Debug, Clone)]
pub enum WikiEntry {
    Folder(FolderEntry),
    Remote(RemoteEntry),
}

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Those of the flags first, then the user's, then the project's. No two share a name.
    pub wikis: Vec<Named>,
    /// The first flag's wiki, or else the `default` of the user's file.
    pub user_default: Option<String>,
    pub project_default: Option<String>,
    /// A sentence for each thing that the project's file may not say.
    pub left_out: Vec<String>,
}

impl Config {
    pub fn load(flags: &WikiFlags, root: &Path) -> Result<Self> {
        let mut config = Self::default();
        let usual = || Some(own_folder("XDG_CONFIG_HOME", dirs::config_dir)?.join("config.toml"));
        if let Some(file) = flags.config.clone().or_else(|| usual().filter(|file| file.exists())) {
            config.add_users(&SettingsFile::read(&file)?)?;
        }
        let mut of_flags = Self::default();
        let mut named: Vec<_> = flags.folder.iter().map(|given| folder_of_flag(given)).collect();
        let at = if flags.is_git_first { 0 } else { named.len() };
        named.splice(at..at, flags.git.iter().map(|given| git_of_flag(given)));
        for named in named {
            of_flags.add_flag(named?)?;
        }
        config.wikis.retain(|named| !of_flags.has(named.name.as_str()));
        let first = of_flags.wikis.first().map(|named| named.name.to_string());
        config.user_default = first.or(config.user_default);
        config.wikis.splice(..0, of_flags.wikis);
        config.add_project(root)?;
        Ok(config)
    }

    /// Only what the file of the project at `root` names.
    pub fn of_project(root: &Path) -> Result<Self> {
        let mut config = Self::default();
        config.add_project(root).map(|()| config)
    }

    pub fn folders(&self) -> impl Iterator<Item = (&WikiName, &FolderEntry)> {
        self.wikis.iter().filter_map(|named| match &named.entry {
            WikiEntry::Folder(folder) => Some((&named.name, folder)),
            WikiEntry::Remote(_) => None,
        })
    }

    pub fn remotes(&self) -> impl Iterator<Item = (&WikiName, &RemoteEntry)> {
        self.wikis.iter().filter_map(|named| match &named.entry {
            WikiEntry::Remote(remote) => Some((&named.name, remote)),
            WikiEntry::Folder(_) => None,
        })
    }

    /// `--only-pages` takes a wiki's name in any letter case, so no two may differ only in that.
    fn has(&self, name: &str) -> bool {
        self.wikis.iter().any(|named| named.name.as_str().eq_ignore_ascii_case(name))
    }

    fn add_flag(&mut self, named: Named) -> Result<()> {
        if self.has(named.name.as_str()) {
            let message = format!("Two wikis would have the name {:?}", named.name.as_str());
            let hint = "Give each a name of its own, as in --folder NAME=DIR.";
            return Err(Error::invalid(message, hint));
        }
        self.wikis.push(named);
        Ok(())
    }

    fn add_users(&mut self, file: &SettingsFile) -> Result<()> {
        let (default, wikis) = file.contents()?;
        for table in &wikis {
            let name = file.parsed(&table.name, check_name)?;
            let entry = match remote::KINDS.into_iter().find(|kind| table.find(kind).is_some()) {
                Some(kind) => WikiEntry::Remote(RemoteEntry::read(file, table, kind)?),
                None => WikiEntry::Folder(FolderEntry::read(file, file.keys(table)?)?),
            };
            self.wikis.push(Named { name, entry });
        }
        self.user_default = default.map(toml::Spanned::into_inner);
        Ok(())
    }

    /// A cloned project must not be able to redirect a credential, or reach outside itself.
    fn add_project(&mut self, root: &Path) -> Result<()> {
        let file = root.join(PROJECT_FILE);
        if file.symlink_metadata().is_err() {
            return Ok(());
        } else if file.canonicalize().is_ok_and(|real| !real.starts_with(root)) {
            self.leave_out(&file.display().to_string(), "the file", "is a link out of the project");
            return Ok(());
        }
        let file = SettingsFile::read(&file)?;
        let ((default, wikis), mut own) = (file.contents()?, vec![RESERVED[0].to_owned()]);
        for table in &wikis {
            let name = file.parsed(&table.name, check_name)?;
            if self.add_projects_entry(&name, &file, table, root)? {
                own.push(name.to_string());
            }
        }
        let Some((span, default)) = default.map(|name| (name.span(), name.into_inner())) else {
            return Ok(());
        };
        let is_known = wikis.iter().any(|table| *table.name.get_ref() == default);
        if own.contains(&default) {
            self.project_default = Some(default);
        } else if is_known || self.has(&default) || check_name(&default).is_err() {
            self.leave_out(&file.place(span), "`default`", "names no folder of this project");
        } else {
            let advice = did_you_mean(&default, &own);
            let hint = format!("{advice}The wikis of this file are: {}.", own.join(", "));
            return Err(file.fault(span, &format!("there is no wiki {default:?}"), hint));
        }
        Ok(())
    }

    /// Returns whether the name now stands for the folder that the entry names.
    fn add_projects_entry(
        &mut self,
        name: &WikiName,
        file: &SettingsFile,
        table: &WikiTable<'_>,
        root: &Path,
    ) -> Result<bool> {
        let what = format!("the wiki {:?}", name.as_str());
        if let Some(span) = remote::KINDS.into_iter().find_map(|kind| table.find(kind)) {
            self.leave_out(&file.place(span), &what, "is no folder");
            return Ok(false);
        }
        let keys: FolderKeys = file.keys(table)?;
        let is_inside = stays_inside(&keys.path(file), root);
        let entry =
            FolderEntry { project: Some(root.to_owned()), ..FolderEntry::read(file, keys)? };
        if !is_inside {
            self.leave_out(&entry.place, &what, "lies outside the project");
            return Ok(false);
        }
        let path = entry.path.clone()?;
        // A flag that names the same folder gets the project's settings for it.
        let mut same = self.wikis.iter_mut().filter_map(|named| match &mut named.entry {
            WikiEntry::Folder(other) if other.path.as_ref().is_ok_and(|other| *other == path) => {
                Some((&named.name, other))
            }
            _ => None,
        });
        let mut is_named = false;
        for (other_name, other) in &mut same {
            other.flavour = other.flavour.or(entry.flavour);
            other.ignore.extend(entry.ignore.iter().cloned());
            is_named |= other_name == name;
        }
        if !self.has(name.as_str()) {
            self.wikis.push(Named { name: name.clone(), entry: WikiEntry::Folder(entry) });
            return Ok(true);
        } else if !is_named {
            self.leave_out(&entry.place, &what, "has the name of one of the user's wikis");
        }
        Ok(is_named)
    }

    fn leave_out(&mut self, place: &str, what: &str, fault: &str) {
        self.left_out.push(format!(
            "{place}: {what} is left out, since it {fault}. A project's file can name only folders \
             inside the project; name other wikis in your own config file, or with --config."
        ));
    }
}

/// Whether `path` is in the project, however much of it exists. Git's own folder is not.
fn stays_inside(path: &Path, root: &Path) -> bool {
    let Some(existing) = path.ancestors().find(|above| above.symlink_metadata().is_ok()) else {
        return false;
    };
    let is_plain = |rest: &Path| {
        rest.components().all(|part| part != Component::ParentDir && part.as_os_str() != ".git")
    };
    existing.canonicalize().is_ok_and(|real| real.strip_prefix(root).is_ok_and(is_plain))
        && path.strip_prefix(existing).is_ok_and(is_plain)
}

fn check_name(name: &str) -> Result<WikiName> {
    if name.contains('/')
        || RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name.trim()))
    {
        let hint = "Choose another name, as in --folder NAME=DIR: local, xwiki, mediawiki and names with / are reserved.";
        return Err(Error::invalid(format!("The name {name:?} is reserved"), hint));
    }
    Ok(WikiName::new(name)?)
}

/// A folder may have `=` in its own name, so one that exists is taken whole.
fn folder_of_flag(given: &str) -> Result<Named> {
    let split = given.split_once('=').filter(|_| !Path::new(given).is_dir());
    let entry = FolderEntry::of_flag(Path::new(split.map_or(given, |(_, path)| path)))?;
    let own_name =
        entry.path.clone()?.file_name().unwrap_or_default().to_string_lossy().replace(':', "-");
    Ok(Named {
        name: check_name(split.map_or(&own_name, |(name, _)| name))?,
        entry: WikiEntry::Folder(entry),
    })
}

fn git_of_flag(given: &str) -> Result<Named> {
    let split = given
        .split_once('=')
        .filter(|(name, _)| !name.contains([':', '/']) && !name.starts_with('-'));
    let url = GitUrl::parse(split.map_or(given, |(_, url)| url), Path::new(""))?;
    let name = check_name(split.map_or(url.short_name(), |(name, _)| name))?;
    Ok(Named { name, entry: WikiEntry::Remote(RemoteEntry::of_flag(url)) })
}
