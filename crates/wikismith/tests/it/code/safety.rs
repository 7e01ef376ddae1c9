//! A project's own git settings start no program, and lead nowhere else.

use super::{commit, json_of, project_with, rename_option};
use crate::support::set_mode;

#[test]
fn no_setting_or_attribute_starts_a_program() {
    let project =
        project_with(&[("docs/notes.md", "---\nsources: [src/client.py]\n---\n# Notes\n")]);
    project.put(".gitattributes", "*.py filter=a=b diff=x\n*.md filter=c diff=x\n");
    commit(&project, "attributes");
    let signed = project.git("cat-file commit HEAD~1").replacen(
        "\n\n",
        "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n",
        1,
    );
    std::fs::write(project.home().join("signed"), signed).unwrap();
    let signed = project
        .git(&format!("hash-object -t commit -w {}", project.home().join("signed").display()));
    project.git(&format!("reset -q --soft {}", signed.trim()));
    commit(&project, "attributes");
    let (program, mark) = (project.home().join("program"), project.home().join("ran"));
    std::fs::write(&program, format!("#!/bin/sh\necho \"$0 $*\" >> {}\ncat\n", mark.display()))
        .unwrap();
    set_mode(&program, 0o755);
    for key in [
        "core.fsmonitor",
        "diff.external",
        "diff.x.command",
        "diff.x.textconv",
        "gpg.program",
        "filter.a=b.clean",
        "filter.c.clean",
        "filter.c.smudge",
        "filter.c.process",
    ] {
        project.git(&format!("config {key} {}", program.display()));
    }
    for setting in [
        "filter.c.required true",
        "log.showSignature true",
        "color.ui always",
        "log.showRoot false",
    ] {
        project.git(&format!("config {setting}"));
    }
    project.git(&format!("config core.worktree {}", project.home().display()));
    rename_option(&project);
    project.put("docs/guide.md", project.text("docs/guide.md"));

    assert_eq!(json_of(&project, &["affected"])["unedited"], 3);
    assert_eq!(json_of(&project, &["history", "guide"])["revisions"][0]["message"], "start");
    assert_eq!(json_of(&project, &["read", "notes"])["stale_sources"][0]["file"], "src/client.py");
    for command in [
        "read guide --revision HEAD",
        "list --sort updated",
        "lint",
        "setup --dry-run --client claude",
    ] {
        let output = project.run(&Vec::from_iter(command.split(' ')));
        assert!(output.code == 0 && !output.stderr.contains("Git failed"), "{command}: {output:?}");
    }
    assert!(!mark.exists(), "{}", std::fs::read_to_string(mark).unwrap());
}

#[test]
fn no_symbolic_link_is_followed_out_of_the_project() {
    let project = project_with(&[]);
    std::fs::write(project.home().join("secret.py"), "max_retries = 9\n").unwrap();
    std::os::unix::fs::symlink(project.home().join("secret.py"), project.root().join("link.py"))
        .unwrap();
    std::os::unix::fs::symlink(project.home(), project.root().join("folder")).unwrap();
    let reply = json_of(&project, &["affected"]);
    assert!(reply["files_changed"] == 0 && reply["sections"] == serde_json::json!([]), "{reply}");
}
