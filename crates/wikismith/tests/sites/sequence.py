"""Runs one seed's jobs and undoes them, keeping the project's files as they were after each."""

import copy
from dataclasses import dataclass, field

from jobs import JOBS, Jobs
from model import Expected, Problem
from project import Project

REFUSALS = ("unsafe_edit", "already_exists", "unsupported")
MOST_DRAWS = 20


@dataclass
class Step:
    command: str
    files: dict
    expected: Expected
    refusal: str = ""
    problems: list = field(default_factory=list)  # Those that show without a build.


class Sequence:
    def __init__(self, program, site, scratch, kinds, length):
        self.site = site
        self.scratch = scratch
        self.project = Project(program, site, scratch)
        self.changes = []
        first = Step("", self.project.files(), site.expected, problems=self.lint())
        self.steps = [first]
        for _ in range(length):
            if not self.do_job(kinds):
                break
        self.undo_problems = self.undo()

    def draw_job(self, kinds):
        last = self.steps[-1]
        for _ in range(MOST_DRAWS):
            expected = copy.deepcopy(last.expected)
            jobs = Jobs(self.site, self.project, last.files, expected)
            if words := JOBS[self.site.draw.choice(kinds)](jobs):
                return words, expected
        return None, None

    def do_job(self, kinds):
        """Whether the sequence can go on."""
        words, expected = self.draw_job(kinds)
        if not words:
            return False
        last, reply = self.steps[-1], self.project.call(*words)
        step = Step(self.project.spelled(words), self.project.files(), last.expected)
        self.steps.append(step)
        changed = step.files != last.files
        if "change" in reply:
            self.changes.append(reply["change"])
        if "error" not in reply and changed:
            step.expected, step.problems = expected, self.lint()
        elif reply.get("kind") in REFUSALS and not changed:
            step.refusal = f"{reply['kind']}: {reply['error']}"
        elif "error" in reply or not may_change_nothing(words):
            what = "changed files" if changed else "changed no file"
            step.problems = [Problem("failed job", f"{what}, and replied {reply}")]
            return False
        return True

    def lint(self):
        reply = self.project.call("lint", "--severity", "error")
        if "error" in reply:
            return [Problem("lint error", reply["error"])]
        return [
            Problem("lint error", f"{issue.get('page')}: {issue['message']}")
            for issue in reply["issues"]
        ]

    def undo(self):
        reply = self.project.call("undo", *self.changes) if self.changes else {}
        left = self.project.git("status", "--porcelain", "--ignored")
        if "error" in reply or left or self.project.files() != self.steps[0].files:
            return [Problem("undo not exact", reply.get("error", left))]
        return []


def may_change_nothing(words):
    """A section may be where it is sent already."""
    return "--target" in words and "--target-page" not in words
