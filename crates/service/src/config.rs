//! The wikis that flags and settings files give a name.

mod folder;
mod remote;
mod table;

use std::path::{Component, Path, PathBuf};

use toml_edit::Document;
use wikismith_git::GitUrl;
use wikismith_wiki::{Error, Result, WikiName};

pub use self::folder::FolderEntry;
pub use self::remote::{RemoteEntry, Server};
use self::table::{Source, Table, did_you_mean};

/// A project's own settings, at its root.
pub const PROJECT_FILE: &str = "wikismith.toml";
const RESERVED: [&str; 3] = ["local", "xwiki", "mediawiki"];
/// The keys that say of which kind an entry is. A project's file may use only the first.
const KIND_KEYS: [&str; 4] = ["folder", "git", "mediawiki", "xwiki"];
const FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, clap::Args)]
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
}

#[derive(Debug, Clone)]
pub struct Named {
    pub name: WikiName,
    pub entry: Entry,
}

#[derive(Debug, Clone)]
pub enum Entry {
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
        let users = flags.config.clone().or_else(|| user_file().filter(|file| file.exists()));
        if let Some(file) = users {
            read(&file, |top| config.add_users(top))?;
        }
        let mut of_flags = Self::default();
        let mut named: Vec<_> = flags.folder.iter().map(|given| folder_of_flag(given)).collect();
        let at = if is_git_first() { 0 } else { named.len() };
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
            Entry::Folder(folder) => Some((&named.name, folder)),
            Entry::Remote(_) => None,
        })
    }

    pub fn remotes(&self) -> impl Iterator<Item = (&WikiName, &RemoteEntry)> {
        self.wikis.iter().filter_map(|named| match &named.entry {
            Entry::Remote(remote) => Some((&named.name, remote)),
            Entry::Folder(_) => None,
        })
    }

    /// `--only-pages` takes a wiki's name in any letter case, so no two may differ only in that.
    fn has(&self, name: &str) -> bool {
        self.wikis.iter().any(|named| named.name.as_str().eq_ignore_ascii_case(name))
    }

    fn add_flag(&mut self, named: Named) -> Result<()> {
        if self.has(named.name.as_str()) {
            let message = format!("Two wikis would have the name {:?}", named.name.as_str());
            return Err(Error::invalid(
                message,
                "Give each a name of its own, as in --folder NAME=DIR.",
            ));
        }
        self.wikis.push(named);
        Ok(())
    }

    fn add_users(&mut self, top: Table<'_>) -> Result<()> {
        for (name, table) in entries(top)? {
            let entry = if table.has("folder") {
                Entry::Folder(FolderEntry::read(table)?)
            } else {
                Entry::Remote(RemoteEntry::read(table)?)
            };
            self.wikis.push(Named { name, entry });
        }
        self.user_default = top.text("default")?.map(str::to_owned);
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
        read(&file, |top| {
            let (entries, mut own) = (entries(top)?, vec![RESERVED[0].to_owned()]);
            for (name, table) in &entries {
                if self.add_projects_entry(name, *table, root)? {
                    own.push(name.to_string());
                }
            }
            let Some(default) = top.text("default")? else { return Ok(()) };
            let is_known = entries.iter().any(|(name, _)| name.as_str() == default);
            if own.iter().any(|name| name == default) {
                self.project_default = Some(default.to_owned());
            } else if is_known || self.has(default) || check_name(default).is_err() {
                self.leave_out(
                    &top.place("default"),
                    "`default`",
                    "names no folder of this project",
                );
            } else {
                let hint = format!(
                    "{}The wikis of this file are: {}.",
                    did_you_mean(default, &own),
                    own.join(", ")
                );
                return Err(top.fault(
                    "default",
                    format_args!("there is no wiki {default:?}"),
                    hint,
                ));
            }
            Ok(())
        })
    }

    /// Returns whether the name now stands for the folder that the entry names.
    fn add_projects_entry(
        &mut self,
        name: &WikiName,
        table: Table<'_>,
        root: &Path,
    ) -> Result<bool> {
        let what = format!("the wiki {:?}", name.as_str());
        if let Some(key) = KIND_KEYS[1..].iter().find(|key| table.has(key)) {
            self.leave_out(&table.place(key), &what, "is no folder");
            return Ok(false);
        }
        let entry = FolderEntry { project: Some(root.to_owned()), ..FolderEntry::read(table)? };
        if !stays_inside(&folder::path_in(table, table.text("folder")?.unwrap_or_default()), root) {
            self.leave_out(&entry.place, &what, "lies outside the project");
            return Ok(false);
        }
        let path = entry.path.clone()?;
        // A flag that names the same folder gets the project's settings for it.
        let mut same = self.wikis.iter_mut().filter_map(|named| match &mut named.entry {
            Entry::Folder(other) if other.path.as_ref().is_ok_and(|other| *other == path) => {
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
            self.wikis.push(Named { name: name.clone(), entry: Entry::Folder(entry) });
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

pub fn user_file() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let folder = chosen.filter(|folder| folder.is_absolute()).or_else(dirs::config_dir)?;
    Some(folder.join("wikismith/config.toml"))
}

fn read(path: &Path, take: impl FnOnce(Table<'_>) -> Result<()>) -> Result<()> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::invalid(
            format!("Cannot read {}: {cause}", path.display()),
            "Name a TOML file that is saved as UTF-8.",
        )
    };
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > FILE_BYTES) {
        return Err(unreadable(&"it is no file of up to 1 MiB"));
    }
    let text = std::fs::read_to_string(path).map_err(|cause| unreadable(&cause))?;
    let source = Source { path, text: &text };
    // The library's full message quotes the line, which may hold a secret.
    let document = Document::parse(&*text).map_err(|fault| {
        Error::invalid(
            format!("{}: {}", source.place(fault.span()), fault.message()),
            "Correct that line of TOML.",
        )
    })?;
    let top = Table { source, items: document.as_table() };
    top.check_keys(&["default", "wikis"])?;
    take(top)
}

fn entries(top: Table<'_>) -> Result<Vec<(WikiName, Table<'_>)>> {
    let Some(wikis) = top.table("wikis")? else { return Ok(Vec::new()) };
    let entry = |key| {
        let name =
            check_name(key).map_err(|fault| wikis.fault(key, &fault, fault.hint.to_string()))?;
        let table = wikis.table(key)?.filter(|table| KIND_KEYS.iter().any(|kind| table.has(kind)));
        let Some(table) = table else {
            wikis.table(key)?.map_or(Ok(()), |table| {
                table.check_keys(&[&folder::KEYS[..], &KIND_KEYS[1..]].concat())
            })?;
            let hint = "Add a line such as folder = \"docs\".";
            return Err(wikis.fault(
                key,
                format_args!("the wiki {key:?} does not say where it is"),
                hint,
            ));
        };
        Ok((name, table))
    };
    wikis.keys().map(entry).collect()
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
        entry: Entry::Folder(entry),
    })
}

fn git_of_flag(given: &str) -> Result<Named> {
    let split = given
        .split_once('=')
        .filter(|(name, _)| !name.contains([':', '/']) && !name.starts_with('-'));
    let url = GitUrl::parse(split.map_or(given, |(_, url)| url), Path::new(""))?;
    let name = check_name(split.map_or(url.short_name(), |(name, _)| name))?;
    Ok(Named { name, entry: Entry::Remote(RemoteEntry::of_flag(url)) })
}

/// The parsed flags do not tell which of two came first.
fn is_git_first() -> bool {
    let flag = |word: std::ffi::OsString| Some(word.to_str()?.split('=').next()?.to_owned());
    let first =
        std::env::args_os().filter_map(flag).find(|flag| flag == "--git" || flag == "--folder");
    first.is_some_and(|flag| flag == "--git")
}
