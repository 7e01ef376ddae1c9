//! What the system itself takes for a piece of work, with no program around it.

use std::fs::{self, DirEntry, File, OpenOptions};
use std::hint::black_box;
use std::io::Write;
use std::iter::from_fn;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::thread::available_parallelism;

use crate::{median, settle, timed};

const FILES_AT_ONCE: usize = 512;

pub const ROWS: [&str; 2] = [
    "Watch the folder, list its files and ask for their times, on all cores, ms",
    "Write a new page, its history and two logs, with two syncs, ms",
];

/// The figures of [`ROWS`], for the wiki in this folder.
pub fn measure(wiki: &Path) -> [f64; 2] {
    let listing = median((0..5).inspect(|_| settle()).map(|_| timed(|| list(wiki)).0));
    fs::create_dir(wiki.join(".history")).unwrap();
    [listing, median((0..101).map(|n| timed(|| add(wiki, n)).0))]
}

/// Returns the watcher, since closing that takes long too.
fn list(wiki: &Path) -> impl Sized {
    #[cfg(target_os = "linux")]
    let watcher = {
        use rustix::fs::inotify::{CreateFlags, WatchFlags, add_watch, init};
        let queue = init(CreateFlags::empty()).unwrap();
        add_watch(&queue, wiki, WatchFlags::MODIFY).unwrap();
        queue
    };
    let (mut entries, cores) = (fs::read_dir(wiki).unwrap(), available_parallelism().unwrap());
    let (sender, batches) = channel::<Vec<DirEntry>>();
    let batches = Mutex::new(batches);
    let ask_for_times = || {
        for file in from_fn(|| batches.lock().unwrap().recv().ok()).flatten() {
            black_box(file.metadata().unwrap());
        }
    };
    std::thread::scope(|threads| {
        for _ in 1..cores.get() {
            threads.spawn(ask_for_times);
        }
        let next = || Some(Vec::from_iter(entries.by_ref().take(FILES_AT_ONCE).flatten()));
        from_fn(next)
            .take_while(|batch| !batch.is_empty())
            .for_each(|batch| sender.send(batch).unwrap());
        drop(sender);
        ask_for_times();
    });
    #[cfg(target_os = "linux")]
    watcher
}

fn add(wiki: &Path, number: usize) {
    let (staged, text) = (wiki.join(".history/staged"), [b'x'; 3_000]);
    let mut file = File::create_new(&staged).unwrap();
    file.write_all(&text).and_then(|()| file.sync_all()).unwrap();
    fs::rename(staged, wiki.join(format!("bare-{number}.md"))).unwrap();
    File::open(wiki).and_then(|folder| folder.sync_all()).unwrap();
    fs::write(wiki.join(format!(".history/{number}")), &text[..2_000]).unwrap();
    for log in ["log.md", ".history/changes"] {
        let file = OpenOptions::new().create(true).append(true).open(wiki.join(log));
        file.and_then(|mut file| file.write_all(&text[..200])).unwrap();
    }
}
