//! The record of a change that is under way, by which it is settled after a crash.
//!
//! The record lies with the history, where git can neither clean it away nor commit it. It is a
//! line of JSON followed by the new texts, and its extension says how far the change has come.
//! The new files wait in a staging folder in the wiki, and each leaves that by the very rename
//! which puts it in place. So what is still there shows which files have not been touched.

mod apply;
mod first_format;
mod moved_text;
pub(crate) mod remains;
mod roll_back;

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::files::{if_found, open, refuse_link, sync_parent, write_new};
use crate::identity::Identity;
use crate::item::Item;
use crate::logged_change::LoggedChange;
use crate::ownership::{self, FileAccess};
use crate::state::State;
use crate::tree::Tree;
use crate::{crash, staging};

const FORMAT: u32 = 2;
const SMALL_RECORD: usize = 64 << 10;

/// How far a change has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Only its staging folder is left to remove: it has not begun, or it is over.
    Staging,
    /// Its files are being put in place. After a crash it is rolled back, unless it is listed.
    Open,
    /// It is one rename, which is whole or absent by itself. If it is there, it has to be listed.
    Single,
}

impl Stage {
    const ALL: [Self; 3] = [Self::Staging, Self::Open, Self::Single];

    fn extension(self) -> &'static str {
        match self {
            Self::Staging => "staging",
            Self::Open => "open",
            Self::Single => "single",
        }
    }

    pub fn of(record: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| record.extension() == Some(stage.extension().as_ref()))
    }
}

#[derive(Serialize, Deserialize)]
struct Header<E> {
    format: u32,
    /// That of the project in which the change was begun. It counts in no other.
    project: Option<Identity>,
    /// The length of each item's new text.
    lengths: Vec<usize>,
    entry: E,
}

#[derive(Deserialize)]
struct AnyFormat {
    format: u32,
}

/// What a writer that was killed has left.
pub(crate) struct Unfinished {
    pub stage: Stage,
    pub entry: LoggedChange,
    /// For each item, its new bytes, where they are known.
    pub texts: Vec<Vec<u8>>,
    pub progress: Vec<Progress>,
    /// Where it is not sure that the change is ours, what is left of it is only listed.
    pub may_touch_files: bool,
}

/// What has perhaps been done of one item. The rest surely has not.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Progress {
    /// Its old file has been moved or deleted.
    pub has_left: bool,
    /// Its new bytes have been put in place.
    pub is_written: bool,
}

impl Progress {
    pub const ALL: Self = Self { has_left: true, is_written: true };

    pub fn has_begun(self, item: &Item) -> bool {
        if item.leaves() { self.has_left } else { self.is_written }
    }
}

/// Only the holder of the lock among writers may write with one.
pub(crate) struct Journal<'a> {
    tree: &'a Tree,
    state: &'a State,
    record: PathBuf,
    file: RecordFile,
}

/// Whether a journal's record has a file, and what becomes of that once the change is listed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordFile {
    None,
    ToRemove,
    /// It serves the record of the next change.
    ToReuse,
}

impl<'a> Journal<'a> {
    /// A journal that is not on the disk yet. `writer` starts its name.
    pub fn new(tree: &'a Tree, state: &'a State, writer: &str, stage: Stage) -> Self {
        let name = format!("{writer}-{:08x}.{}", fastrand::u32(..), stage.extension());
        Self { tree, state, record: state.journals().join(name), file: RecordFile::None }
    }

    /// `record` is one of [`State::records`].
    pub fn at(tree: &'a Tree, state: &'a State, record: PathBuf) -> Self {
        Self { tree, state, record, file: RecordFile::ToRemove }
    }

    fn staging(&self) -> PathBuf {
        self.state.staging().join(self.record.file_stem().unwrap_or_default())
    }

    fn staged(&self, at: usize) -> PathBuf {
        self.staging().join(at.to_string())
    }

    /// An empty file, which is removed just before the item's old file leaves its place.
    fn marker(&self, at: usize) -> PathBuf {
        self.staging().join(format!("{at}.leaves"))
    }

    /// A second name for a file that is only moved, and so is in no history. `git clean` would
    /// take it for litter in its new place.
    fn spare(&self, at: usize) -> PathBuf {
        self.staging().join(format!("{at}.spare"))
    }

    /// `texts` has the new bytes of each item.
    pub fn write_record(&mut self, entry: &LoggedChange, texts: &[&[u8]]) -> io::Result<fs::File> {
        let header = Header {
            format: FORMAT,
            project: self.state.project.identity,
            lengths: texts.iter().map(|text| text.len()).collect(),
            entry,
        };
        let mut bytes = serde_json::to_vec(&header)?;
        bytes.push(b'\n');
        texts.iter().for_each(|text| bytes.extend_from_slice(text));
        let is_shared = self.state.may_share(&entry.items);
        let is_reusable = is_shared
            && Stage::of(&self.record) == Some(Stage::Single)
            && bytes.len() <= SMALL_RECORD;
        self.file = if is_reusable { RecordFile::ToReuse } else { RecordFile::ToRemove };
        let access =
            if is_shared { self.state.shared() } else { FileAccess::Private(&self.state.path) };
        let mut file = match is_reusable.then(|| self.reuse()).transpose()?.flatten() {
            Some(file) => file,
            None => ownership::create(&self.record, access)?,
        };
        crash::point();
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64).map(|()| file)
    }

    /// Takes the file of an earlier record, since making one adds a tenth to a small write's time.
    /// Until it is overwritten it tells of a change that is listed, which needs nothing done.
    fn reuse(&self) -> io::Result<Option<fs::File>> {
        if fs::rename(self.state.used_record(), &self.record).is_err() {
            return Ok(None);
        }
        let opened = open(&self.record, OpenOptions::new().write(true));
        opened.map(Some).or_else(|_| fs::remove_file(&self.record).map(|()| None))
    }

    /// Makes all ready for the first rename.
    pub fn begin(&mut self, entry: &LoggedChange, texts: &[&[u8]]) -> io::Result<()> {
        self.write_record(entry, texts)?.sync_all()?;
        self.create_staging(&entry.items)?;
        entry.items.par_iter().zip(texts).enumerate().try_for_each(|(at, (item, text))| {
            crash::point();
            if item.leaves() {
                fs::File::create_new(self.marker(at))?;
            }
            if let Some((from, _)) = item.as_move().filter(|(from, _)| from.version.is_none())
                && let Err(cause) = fs::hard_link(self.tree.path.join(&from.path), self.spare(at))
            {
                tracing::debug!("{} moves without a second name: {cause}", from.path);
            }
            match item.written() {
                None => Ok(()),
                Some(side) => match &side.link {
                    Some(target) => ownership::create_link(&self.staged(at), target),
                    None => {
                        write_new(&self.staged(at), text, item.access(&item.model(&self.tree.path)))
                    }
                },
            }
        })?;
        sync_parent(&self.staged(0))?;
        self.advance(Stage::Open)
    }

    fn create_staging(&self, items: &[Item]) -> io::Result<()> {
        refuse_link(&self.state.staging())?;
        ownership::create_folder_like_parent(&self.state.staging())?;
        if items.iter().any(|item| self.tree.lies_in_private_folder(item)) {
            ownership::create_private_folders(&self.staging())?;
        }
        staging::create(&self.staging())
    }

    /// From here on the change is not rolled back, whatever becomes of the machine.
    pub fn close(&mut self) -> io::Result<()> {
        if Stage::of(&self.record) == Some(Stage::Open) {
            self.advance(Stage::Staging)
        } else {
            Ok(())
        }
    }

    /// A state outside the wiki is the project's own. One inside may have come with a clone.
    fn was_written_here(&self, project: Option<Identity>) -> bool {
        let is_proven = project.zip(self.state.project.identity).is_some_and(|(then, now)| {
            now.is_same_as(then).unwrap_or_else(|| !self.state.came_with_clone(&self.record))
        });
        !self.state.is_inside() || is_proven
    }

    fn advance(&mut self, stage: Stage) -> io::Result<()> {
        crash::point();
        let record = self.record.with_extension(stage.extension());
        fs::rename(&self.record, &record)?;
        self.record = record;
        sync_parent(&self.record)
    }

    /// `None` if the record is torn, so that its change was never begun, or is of another project.
    pub fn read(&self) -> Result<Option<Unfinished>> {
        let failed = |cause| Error::io(format_args!("read {}", self.record.display()), &cause);
        refuse_link(&self.record).map_err(failed)?;
        let bytes = if_found(fs::read(&self.record)).map_err(failed)?.unwrap_or_default();
        let end = memchr::memchr(b'\n', &bytes).unwrap_or_default();
        let (line, mut rest) = (&bytes[..end], bytes.get(end + 1..).unwrap_or_default());
        if serde_json::from_slice(line).is_ok_and(|AnyFormat { format }| format > FORMAT) {
            let message = format!("{} is from a newer Wikismith", self.record.display());
            return Err(Error::new(ErrorKind::Unsupported, message, "Upgrade Wikismith."));
        }
        let mut parse = || {
            let Header { project, lengths, entry, .. } =
                serde_json::from_slice::<Header<LoggedChange>>(line).ok()?;
            let is_ours = self.was_written_here(project);
            let texts = lengths.into_iter().map(|length| Some(rest.split_off(..length)?.to_vec()));
            let texts: Vec<_> = texts.collect::<Option<_>>()?;
            let progress = self.progress(&entry.items);
            (is_ours && texts.len() == entry.items.len()).then_some(Unfinished {
                stage: Stage::of(&self.record)?,
                entry,
                texts,
                progress,
                may_touch_files: true,
            })
        };
        Ok(parse())
    }

    /// A change of one file has no staging folder, so only its file can tell.
    pub fn progress(&self, items: &[Item]) -> Vec<Progress> {
        let of_item = |at| Progress {
            has_left: !exists(&self.marker(at)),
            is_written: !exists(&self.staged(at)),
        };
        (0..items.len()).map(of_item).collect()
    }

    /// Ends the journal of a change that is listed.
    pub fn end_listed(&mut self) -> io::Result<()> {
        match self.file {
            RecordFile::None => Ok(()),
            RecordFile::ToRemove => self.end(),
            RecordFile::ToReuse => fs::rename(&self.record, self.state.used_record()),
        }
    }

    /// An open record without its staged files would pass for one that was carried out, so it is
    /// closed first.
    pub fn end(&mut self) -> io::Result<()> {
        self.close()?;
        if Stage::of(&self.record) != Some(Stage::Single) {
            crash::point();
            self.remove_staging()?;
        }
        crash::point();
        if_found(fs::remove_file(&self.record)).map(drop)
    }

    fn remove_staging(&self) -> io::Result<()> {
        if self.state.staging().is_symlink() {
            return Ok(());
        }
        staging::remove(&self.staging())?;
        match if_found(fs::remove_dir(self.state.staging())) {
            Err(cause) if cause.kind() != io::ErrorKind::DirectoryNotEmpty => Err(cause),
            _ => Ok(()),
        }
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
