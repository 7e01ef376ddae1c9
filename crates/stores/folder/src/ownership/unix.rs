//! Owners, modes and extended attributes on Unix.

use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

use super::access::{FileAccess, FolderAccess};

const SETGID: u32 = 0o2000;
const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;

/// Only root may give a file away, and only a member may give it to a group. Some disks know
/// no owners at all. None of that is a reason to refuse the write.
fn where_allowed(what: &str, result: io::Result<()>) {
    if let Err(cause) = result {
        tracing::debug!("cannot set a file's {what}: {cause}");
    }
}

fn take_owner(file: &File, model: &Metadata) -> io::Result<()> {
    give_to(file, model.uid(), model.gid())
}

fn give_to(file: &File, user: u32, group: u32) -> io::Result<()> {
    let own = file.metadata()?;
    if own.gid() != group {
        where_allowed("group", fchown(file, None, Some(group)));
    }
    if own.uid() != user {
        where_allowed("owner", fchown(file, Some(user), None));
    }
    Ok(())
}

/// A group other than the one that `mode` is meant for gets no more than everyone does.
fn set_mode(file: &File, meant_for: u32, mode: u32) -> io::Result<()> {
    let own = file.metadata()?;
    let group = if own.gid() == meant_for { GROUP } else { (mode & OTHERS) << 3 };
    let mode = mode & (!GROUP | group);
    if own.mode() & 0o7777 != mode {
        where_allowed("mode", file.set_permissions(Permissions::from_mode(mode)));
    }
    Ok(())
}

/// The mode bits of those who can read `page`, on their way down from `top`.
fn readers(page: &Path, top: &Path) -> u32 {
    let with = |path: &Path, bit: u32| {
        let mode = path.metadata().map_or(0o777, |found| found.mode());
        let class = |class: u32| if mode & class & bit == 0 { 0 } else { class };
        0o700 | class(GROUP) | class(OTHERS)
    };
    let folders = page.ancestors().skip(1).take_while(|folder| *folder != top);
    folders.fold(with(page, 0o444), |mode, folder| mode & with(folder, 0o111))
}

/// Whether some who can read the files in `top` cannot read `page`.
pub(crate) fn is_private(page: &Path, top: &Path) -> bool {
    let usual = top.metadata().map_or(0, |top| top.mode() & 0o044);
    usual & !readers(page, top) != 0
}

/// Whether some who can read `other` cannot read `file`. Both lie below `top`.
pub(crate) fn is_more_private(file: &Path, other: &Path, top: &Path) -> bool {
    let [own, others] = [file, other].map(|path| readers(path, top));
    let group = |path: &Path| path.metadata().ok().map(|found| found.gid());
    own & OTHERS == 0 && (others & !own != 0 || others & GROUP != 0 && group(file) != group(other))
}

/// Whether the folders on the way to `file` keep out some who can read the files in `top`.
pub(crate) fn lies_in_private_folder(file: &Path, top: &Path) -> bool {
    file.parent().is_some_and(|folder| folder != top && is_private(folder, top))
}

/// Whether more users could read in `folder` if it were moved into `parent`.
pub(crate) fn would_open(folder: &Path, parent: &Path, top: &Path) -> bool {
    let own = readers(folder, folder.parent().unwrap_or(top));
    let of_parent = if parent == top { 0o777 } else { readers(parent, top) };
    own & of_parent & !readers(folder, top) != 0
}

pub(crate) fn owner_of(file: &Metadata) -> Option<[u32; 2]> {
    Some([file.uid(), file.gid()])
}

pub(crate) fn mode_of(file: &Metadata) -> Option<u32> {
    Some(file.mode() & 0o777)
}

fn nearest_folder(path: &Path) -> io::Result<Metadata> {
    let found = path.ancestors().skip(1).find_map(|folder| folder.metadata().ok());
    found.ok_or_else(|| io::ErrorKind::NotFound.into())
}

pub(crate) fn adjust(file: &File, access: FileAccess<'_>) -> io::Result<()> {
    let (model, mode) = match access {
        FileAccess::LikeFile(path) => {
            let Ok(model) = path.metadata() else {
                return take_owner_if_root(file, &nearest_folder(path)?);
            };
            copy_attributes(path, file);
            let mode = model.mode() & 0o777;
            (model, mode)
        }
        FileAccess::Restored { mode, owner: Some([user, group]), .. } => {
            return give_to(file, user, group).and_then(|()| set_mode(file, group, mode & 0o777));
        }
        FileAccess::Restored { path, mode, owner: None } => {
            where_allowed("mode", file.set_permissions(Permissions::from_mode(mode & 0o777)));
            return take_owner_if_root(file, &nearest_folder(path)?);
        }
        FileAccess::Shared(folder) => {
            let model = folder.metadata()?;
            let mode = model.mode() & 0o666;
            (model, mode | 0o600)
        }
        FileAccess::DerivedFrom { page, top } => {
            let folder = top.metadata()?;
            let mode = folder.mode() & 0o666 & readers(page, top);
            (page.metadata().unwrap_or(folder), mode | 0o600)
        }
        FileAccess::Private(folder) => (folder.metadata()?, 0o600),
    };
    take_owner(file, &model)?;
    set_mode(file, model.gid(), mode)
}

/// What root leaves in a user's folder must not lock that user out.
fn take_owner_if_root(file: &File, folder: &Metadata) -> io::Result<()> {
    if rustix::process::geteuid().is_root() { take_owner(file, folder) } else { Ok(()) }
}

/// Access lists and security labels are such attributes too.
fn copy_attributes(from: &Path, to: &File) {
    for name in xattr::list(from).into_iter().flatten() {
        let value = xattr::get(from, &name).map(Option::unwrap_or_default);
        where_allowed("attribute", value.and_then(|value| to.set_xattr(&name, &value)));
    }
}

/// A folder that a group shares passes that on, whatever this user's umask.
pub(crate) fn share_folder(path: &Path) -> io::Result<()> {
    let (folder, parent) = (File::open(path)?, nearest_folder(path)?);
    take_owner_if_root(&folder, &parent)?;
    if parent.mode() & SETGID != 0 {
        set_mode(&folder, parent.gid(), parent.mode() & (SETGID | 0o777))?;
    }
    Ok(())
}

pub(crate) fn create_private_folders(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Nobody else can enter the folder before it has its mode.
pub(crate) fn create_folder_with(path: &Path, access: FolderAccess) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)?;
    set_folder_access(path, access)
}

pub(crate) fn set_folder_access(path: &Path, access: FolderAccess) -> io::Result<()> {
    let folder = File::open(path)?;
    give_to(&folder, access.user, access.group)?;
    set_mode(&folder, access.group, access.mode)
}

pub(crate) fn create_link(path: &Path, target: &str) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}
