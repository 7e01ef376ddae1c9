//! A wiki on a disk that ignores letter case, which FUSE stands in for.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use wikismith_markup::Syntax;
use wikismith_testkit::behaviour::Subject;

use crate::support::{Project, python, source};

/// A project whose root ignores case while this lives.
struct Folding {
    project: Project,
    server: Child,
}

impl Folding {
    fn new() -> Option<Self> {
        let (project, python) = (Project::new(), python()?);
        let device = |path: &Path| path.metadata().map(|found| found.dev()).ok();
        let (backing, usual) = (project.home().join("disk"), device(&project.home()));
        std::fs::rename(project.root(), &backing).unwrap();
        std::fs::create_dir(project.root()).unwrap();
        let script = source("crates/wikismith/tests/case_folding.py");
        let mut server =
            Command::new(python).arg(script).arg(backing).arg(project.root()).spawn().unwrap();
        while device(&project.root()) == usual {
            if server.try_wait().unwrap().is_some() {
                wikismith_testkit::skip::show_skip("this user cannot mount a FUSE file system");
                return None;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        Some(Self { project, server })
    }
}

/// The server unmounts when it is asked to stop.
impl Drop for Folding {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.server), Signal::TERM).unwrap();
        self.server.wait().unwrap();
    }
}

wikismith_testkit::behaviour_suite!(Folding::new().map(|disk| {
    let backend =
        wikismith_rcs::open(&disk.project.root(), wikismith_rcs::Options::default()).backend;
    Subject::new(backend, Syntax::Markdown, disk)
}));

#[test]
fn an_id_is_spelled_as_its_folder_lists_it() {
    let Some(Folding { project, .. }) = &Folding::new() else { return };
    for (top, flags) in [(".rcs/wiki", &[][..]), ("docs", &["--folder", "docs"])] {
        project.put(&format!("{top}/net/proxy.md"), "text\n");
        project.put(&format!("{top}/a.md"), "[p](net/proxy.md)\n");
        assert!(project.root().join(top).join("NET/Proxy.md").exists());
        let run = |words: &[&str]| project.run(&[words, flags].concat());
        assert!(
            run(&["edit", "Net/Proxy", "-s", "(top)", "new", "--json"])
                .stdout
                .contains(r#""page_id":"net/proxy""#)
        );
        assert!(run(&["add", "T", "x", "--id", "net/PROXY"]).stderr.contains("already_exists"));
        assert!(
            run(&["add", "T", "x", "--id", "NET/other"]).stdout.starts_with("Created net/other")
        );
        assert_eq!(run(&["move", "NET/PROXY", "--to", "net/Proxy"]).code, 0);
        assert!(run(&["list"]).stdout.contains("net/Proxy ") && run(&["lint"]).code == 0);
        assert_eq!(run(&["history", "net/proxy"]).stdout.lines().count(), 3);
    }
}
