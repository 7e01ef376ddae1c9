"""Has the real builder judge a batch of sequences, and finds the step that broke each failure."""

import shutil
import tempfile
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from builders import BUILDERS
from crawler import crawl_readme, crawl_site
from model import Problem
from project import write_files
from sequence import Sequence

MOST_EXPLAINED = 5  # In a batch.
MOST_SHOWN = 6


@dataclass
class Verdict:
    figures: Counter
    refusals: list
    report: str  # Empty if the sequence passed.


class Judge:
    def __init__(self, builder, scratch):
        self.builder = builder
        self.scratch = scratch
        self.found = {}  # By sequence and step.

    def build(self, states):
        """Builds and crawls a copy of each sequence's files, as they were after a step."""
        states = [state for state in states if state not in self.found]
        if not states:
            return
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            scratch = Path(folder)
            projects = [scratch / f"site-{s.site.seed}" for s, _ in states]
            for project, (sequence, number) in zip(projects, states, strict=True):
                write_files(project, sequence.steps[number].files)
            outputs = self.builder.build(projects, scratch)
            for project, output, state in zip(projects, outputs, states, strict=True):
                expected = state[0].steps[state[1]].expected
                if output.failure:
                    found = [Problem("failed build", output.failure)]
                else:
                    found = list(crawl_site(output.root, output.pages, expected))
                found += crawl_readme(project, expected)
                self.found[state] = list(dict.fromkeys(found))

    def problems(self, sequence, number):
        return self.found.get((sequence, number), []) + sequence.steps[number].problems

    def all_problems(self, sequence):
        """Those of the start or else of the end, and each that showed on the way."""
        built = self.found[sequence, 0] or self.found[sequence, last(sequence)]
        on_the_way = [problem for step in sequence.steps for problem in step.problems]
        return built + list(dict.fromkeys(on_the_way)) + sequence.undo_problems

    def first_bad_steps(self, sequences):
        """Each with its first bad step, or with None if only the undo went wrong."""
        steps, number = dict.fromkeys(sequences), 0
        while sequences := [
            s for s in sequences if steps[s] is None and number <= last(s)
        ]:
            self.build([(sequence, number) for sequence in sequences])
            steps |= {s: number for s in sequences if self.problems(s, number)}
            number += 1
        return steps


def last(sequence):
    return len(sequence.steps) - 1


def listing(title, problems):
    lines = [f"  {title}"]
    for problem in problems[:MOST_SHOWN]:
        text = textwrap.indent(problem.text.strip(), " " * 6).lstrip()
        lines.append(f"    {problem.kind}: {text}")
    if len(problems) > MOST_SHOWN:
        lines.append(f"    and {len(problems) - MOST_SHOWN} more")
    return lines


def report(name, judge, sequence, bad_steps):
    seed = sequence.site.seed
    lines = [f"FAILED: {name} --seed {seed} --sequences 1"]
    for number, step in enumerate(sequence.steps[1:], 1):
        command = step.command.replace("\n", "\\n")
        lines.append(f"  {number}. {command}{'  # refused' if step.refusal else ''}")
    number = bad_steps.get(sequence)
    if number is not None:
        title = (
            f"First broken by step {number}:" if number else "Broken before any job:"
        )
        lines += listing(title, judge.problems(sequence, number))
    elif sequence not in bad_steps:
        title = "At the end (run this seed alone for the first bad step):"
        lines += listing(title, judge.all_problems(sequence))
    if sequence.undo_problems:
        lines += listing("After the undo:", sequence.undo_problems)
    return "\n".join(lines)


def keep(sequence, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(sequence.scratch, folder)
    for number, step in enumerate(sequence.steps):
        write_files(folder / f"step-{number}", step.files)


def check_batch(options, name, seeds):
    builder = BUILDERS[name]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        sequences = [
            Sequence(
                options.program,
                builder(seed),
                scratch / str(seed),
                options.jobs,
                options.length,
            )
            for seed in seeds
        ]
        judge = Judge(builder, scratch)
        judge.build([(sequence, 0) for sequence in sequences])
        judge.build([(sequence, last(sequence)) for sequence in sequences])
        builds = Counter(sequence for sequence, _ in judge.found)
        failed = [sequence for sequence in sequences if judge.all_problems(sequence)]
        bad_steps = judge.first_bad_steps(failed[:MOST_EXPLAINED])
        verdicts = []
        for sequence in sequences:
            refusals = [step.refusal for step in sequence.steps if step.refusal]
            figures = Counter(problem.kind for problem in judge.all_problems(sequence))
            figures.update(sequence=1, job=last(sequence), refusal=len(refusals))
            figures.update(build=builds[sequence], failure=int(sequence in failed))
            text = (
                report(name, judge, sequence, bad_steps) if sequence in failed else ""
            )
            verdicts.append(Verdict(figures, refusals, text))
            if text and options.keep:
                keep(sequence, options.keep / f"{name}-{sequence.site.seed}")
        return verdicts
