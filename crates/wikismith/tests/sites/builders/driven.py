"""Runs a builder that is slow to start: one process of its driver builds many projects.

A driver takes the projects' folders, and builds each into `FOLDER-output`. It prints warnings and
errors, a line `=== built` after each project, and nothing else. It ends at the first error.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from project import run

from .base import Builder, Output

DRIVERS = Path(__file__).with_name("drivers")
BUILT = "=== built\n"
COLOUR = re.compile(r"\x1b\[[\d;]*m")
# Stack traces, and VitePress' progress.
NOISE = re.compile(
    r"^(\s+at .*|. (building client . server bundles|rendering pages)\.{3})\n",
    re.MULTILINE,
)


def installed(program):
    found = shutil.which(program)
    assert found, f"There is no {program} on PATH: see scripts/ensure-builders"
    return Path(found)


def failure(log, project):
    return NOISE.sub("", COLOUR.sub("", log)).replace(f"{project}/", "").strip()[:1600]


class Driven(Builder):
    batch = 20

    @classmethod
    def drive(cls, driver, projects, scratch):
        outputs = []
        while rest := projects[len(outputs) :]:
            done = run(
                [*driver, *rest],
                scratch,
                scratch,
                stderr=subprocess.STDOUT,
                NO_COLOR="1",
                ASTRO_TELEMETRY_DISABLED="1",
            )
            *logs, end = done.stdout.split(BUILT)
            if len(logs) < len(rest):
                logs.append(f"exit status {done.returncode}: {end}")
            for project, log in zip(rest, logs, strict=False):
                root, text = scratch / f"{project.name}-output", failure(log, project)
                if text:
                    outputs.append(Output(failure=text))
                else:
                    shutil.move(f"{project}-output", root)
                    outputs.append(cls.output(root, root))
        return outputs


class NodeDriven(Driven):
    program = ""  # Its driver has the same name.

    @classmethod
    def build(cls, projects, scratch):
        # Projects must lie below `node_modules`' folder. Astro fails on a symbolic link to it.
        packages = installed(cls.program).parents[2]
        with tempfile.TemporaryDirectory(dir=packages) as name:
            folder = Path(name).resolve()
            driver = shutil.copy(DRIVERS / f"{cls.program}.mjs", folder)
            copies = [shutil.copytree(p, folder / p.name) for p in projects]
            return cls.drive(["node", driver], copies, scratch)
