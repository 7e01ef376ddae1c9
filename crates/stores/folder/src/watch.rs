//! Which files have changed since the last call.
//!
//! Linux queues an inotify event inside the very call that changes a file. So emptying the queue
//! on demand is a complete barrier, with no thread and no delay. Elsewhere there is no watcher,
//! and the folder is scanned each time.

#[cfg(target_os = "linux")]
pub(crate) use inotify::Watcher;
#[cfg(not(target_os = "linux"))]
pub(crate) use none::Watcher;

#[cfg(target_os = "linux")]
mod inotify {
    use std::collections::{BTreeSet, HashMap};
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use crate::paths::join;

    /// ext4, XFS, Btrfs, tmpfs, overlayfs, F2FS, ZFS and bcachefs. A network or guest file system
    /// says nothing of changes made from its other side.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xef53,
        0x5846_5342,
        0x9123_683e,
        0x0102_1994,
        0x794c_7630,
        0xf2f5_2010,
        0x2fc1_2fc1,
        0xca45_1a4e,
    ];

    pub(crate) struct Watcher {
        queue: OwnedFd,
        folders: HashMap<i32, String>,
        /// The device and inode of the wiki folder, which can be swapped for another.
        identity: (u64, u64),
    }

    fn identity(wiki: &Path) -> Option<(u64, u64)> {
        use std::os::unix::fs::MetadataExt;
        wiki.metadata().ok().map(|state| (state.dev(), state.ino()))
    }

    impl Watcher {
        pub fn new(wiki: &Path) -> Option<Self> {
            let identity = identity(wiki)?;
            let queue = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
            Some(Self { queue, folders: HashMap::new(), identity })
        }

        /// `None` if the folder cannot be watched, as when the system's limit is reached.
        pub fn watching(mut self, path: &Path, folder: &str) -> Option<Self> {
            LOCAL_FILE_SYSTEMS
                .contains(&(rustix::fs::statfs(path).ok()?.f_type as u32))
                .then_some(())?;
            let of_files =
                WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MODIFY;
            let events = of_files
                | WatchFlags::CLOSE_WRITE
                | WatchFlags::ATTRIB
                | WatchFlags::DELETE_SELF
                | WatchFlags::MOVE_SELF;
            self.folders
                .insert(inotify::add_watch(&self.queue, path, events).ok()?, folder.to_owned());
            Some(self)
        }

        /// The files that have changed, or `None` if only a scan can tell.
        pub fn changes(&self, wiki: &Path) -> Option<Vec<String>> {
            (identity(wiki)? == self.identity).then_some(())?;
            let mut buffer = [MaybeUninit::uninit(); 8_192];
            let mut events = inotify::Reader::new(&self.queue, &mut buffer);
            let mut paths = BTreeSet::new();
            loop {
                let event = match events.next() {
                    Err(rustix::io::Errno::AGAIN) => return Some(paths.into_iter().collect()),
                    event => event.ok()?,
                };
                // An event without a name is an overflow, or is about a watched folder itself.
                let (folder, name) = (self.folders.get(&event.wd())?, event.file_name()?);
                if !event.events().contains(ReadFlags::ISDIR) {
                    paths.extend(name.to_str().ok().map(|name| join(folder, name)));
                } else if !name.to_bytes().starts_with(b".") {
                    return None;
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod none {
    use std::path::Path;

    pub(crate) enum Watcher {}

    impl Watcher {
        pub fn new(_wiki: &Path) -> Option<Self> {
            None
        }

        pub fn watching(self, _path: &Path, _folder: &str) -> Option<Self> {
            match self {}
        }

        pub fn changes(&self, _wiki: &Path) -> Option<Vec<String>> {
            match *self {}
        }
    }
}
