"""A real docs tree, unpacked in a scratch folder, and Wikismith running on it."""

import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path


class Tree:
    def __init__(self, program, truth_file, scratch):
        self.program = program
        self.name = truth_file.stem
        self.truth = json.loads(truth_file.read_text())
        self.scratch = scratch
        self.root = scratch / "project"
        self.folder = self.root / self.truth["folder"]
        self.home = scratch / "home"
        self.root.mkdir()
        self.home.mkdir()
        self.run("tar", "-xf", truth_file.with_suffix(".tar.xz"))
        self.run("git", "init", "--quiet")
        self.run("git", "add", "--all", "--force")
        self.run(
            "git",
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com",
            "commit",
            "-qm",
            "t",
        )

    def run(self, *words, check=True):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
        }
        done = subprocess.run(
            words,
            cwd=self.root,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert not check or done.returncode == 0, (
            words,
            done.stdout,
            done.stderr,
        )
        return done

    def command(self, *words, check=True):
        return self.run(
            self.program, "--folder", self.truth["folder"], *words, check=check
        )

    def json(self, *words, check=True):
        return json.loads(self.command("--json", *words, check=check).stdout)

    def findings(self):
        issues, more = [], []
        while True:
            reply = self.json("lint", *more, check=False)
            issues += reply["issues"]
            if "next_cursor" not in reply:
                return [issue for issue in issues if "target" in issue]
            more = ["--cursor", reply["next_cursor"]]

    def changed_files(self):
        return self.run("git", "status", "--porcelain", "--ignored").stdout.splitlines()


def page_id(file):
    return file.rsplit(".", 1)[0]


def each_tree(program, data, names):
    truth_files = sorted(Path(data).glob("*trees/*.json"), key=lambda file: file.stem)
    truth_files = [file for file in truth_files if not names or file.stem in names]
    assert truth_files, f"{data} has no such trees"
    for truth_file in truth_files:
        with contextlib.ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            yield Tree(program, truth_file.resolve(), Path(scratch))
