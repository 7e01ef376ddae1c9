"""A generated project in a git repository of its own, and Wikismith running on it."""

import json
import os
import shlex
import subprocess

TIME_LIMIT = 600


def run(words, folder, home, stderr=subprocess.PIPE, **settings):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    return subprocess.run(
        words,
        cwd=folder,
        env=environment | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        check=False,
        timeout=TIME_LIMIT,
    )


def write_files(root, files):
    for name, content in files.items():
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)


class Project:
    def __init__(self, program, site, scratch):
        self.program = program
        self.folder = site.folder
        self.root = scratch / "project"
        self.home = scratch / "home"
        self.home.mkdir(parents=True)
        write_files(self.root, site.files)
        self.git("init", "--quiet", "--template=")
        self.git("add", "--all")
        self.git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-mt")

    def git(self, *words):
        done = run(["git", *words], self.root, self.home)
        assert done.returncode == 0, (words, done.stderr)
        return done.stdout

    def spelled(self, words):
        return shlex.join(["wikismith", "--folder", self.folder, *words])

    def call(self, *words):
        """The reply. A crash or a usage error is given as an error without a kind."""
        command = [self.program, "--folder", self.folder, "--json", *words]
        done = run(command, self.root, self.home)
        try:
            reply = json.loads(done.stdout)
        except json.JSONDecodeError:
            reply = None
        if reply is None or done.returncode not in (0, 1):
            return {"error": f"exit status {done.returncode}: {done.stderr.strip()}"}
        return reply

    def files(self):
        files = {}
        for folder, inner, names in os.walk(self.root):
            inner[:] = [name for name in inner if name != ".git"]
            for name in names:
                file = self.root / folder / name
                files[file.relative_to(self.root).as_posix()] = file.read_bytes()
        return dict(sorted(files.items()))
