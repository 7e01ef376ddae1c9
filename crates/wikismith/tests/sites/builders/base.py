"""How a builder is run."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from generator import Site
from project import run

COMPLAINT = re.compile(r"^\s*(?:WARN|ERROR).*(?:\n +- .*)*", re.MULTILINE)


@dataclass
class Output:
    root: Path | None = None
    pages: list = field(default_factory=list)
    failure: str = ""


class Builder(Site):
    batch = 5  # The most projects that `build` gets at once.
    command = ()  # The folder for the output is added to it.
    unread = ("404.html",)

    @classmethod
    def build(cls, projects, scratch):
        """An `Output` for each project. A warning fails the build."""
        outputs = []
        for project in projects:
            root = scratch / f"{project.name}-output"
            done = run([*cls.command, root], project, scratch)
            log = (done.stdout + done.stderr).replace(f"{project}/", "")
            complaints = "\n".join(COMPLAINT.findall(log))
            if done.returncode or complaints:
                end = "\n".join(log.splitlines()[-2:])
                failure = complaints or f"exit status {done.returncode}: {end}"
                outputs.append(Output(failure=failure))
            else:
                outputs.append(cls.output(root, root))
        return outputs

    @classmethod
    def output(cls, root, part):
        pages = sorted(part.rglob("*.html"))
        return Output(root, [page for page in pages if page.name not in cls.unread])
