"""Runs random jobs on generated sites, has the real builders build them, and crawls the output."""

import argparse
import math
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from builders import BUILDERS
from jobs import JOBS
from judge import check_batch

WORKERS = 2
MOST_REFUSED = 0.25
COLUMNS = {
    "sequence": "Sequences",
    "failure": "Failed",
    "job": "Jobs run",
    "refusal": "Jobs refused",
    "build": "Builds",
    "failed build": "Failed builds",
    "dead link": "Dead links",
    "dead picture": "Dead pictures",
    "paragraph lost": "Paragraphs lost",
    "undo not exact": "Undos not exact",
}


def job_names(text):
    names = text.split(",")
    if unknown := set(names) - JOBS.keys():
        raise argparse.ArgumentTypeError(f"{min(unknown)} is none of {', '.join(JOBS)}")
    return names


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("program", type=lambda path: Path(path).resolve())
    add("builders", nargs="+", choices=BUILDERS)
    add("--sequences", type=int, default=20, help="for each builder")
    add("--seed", type=int, default=1, help="of the first sequence; the next count on")
    add("--length", type=int, default=6, help="jobs in a sequence")
    add("--jobs", type=job_names, default=list(JOBS), help=f"some of {', '.join(JOBS)}")
    add("--keep", type=Path, help="a folder for each step's files of each failure")
    add("--refusals", action="store_true", help="print why jobs were refused")
    options = parser.parse_args()
    if options.sequences < 1 or options.seed < 0:
        parser.error("--sequences starts at 1, and --seed at 0")
    return options


def batches(options):
    seeds = range(options.seed, options.seed + options.sequences)
    for name in dict.fromkeys(options.builders):
        size = min(BUILDERS[name].batch, math.ceil(len(seeds) / WORKERS))
        for start in range(0, len(seeds), size):
            yield name, seeds[start : start + size]


def print_table(totals):
    print(f"| Builder | {' | '.join(COLUMNS.values())} | Other faults |")
    print("|---|" + "--:|" * (len(COLUMNS) + 1))
    for name, figures in totals.items():
        others = sum(count for kind, count in figures.items() if kind not in COLUMNS)
        cells = [name, *(figures[kind] for kind in COLUMNS), others]
        print(f"| {' | '.join(map(str, cells))} |")


def main():
    options = arguments()
    totals = {name: Counter() for name in options.builders}
    with ProcessPoolExecutor(WORKERS) as pool:
        running = [
            (name, seeds, pool.submit(check_batch, options, name, seeds))
            for name, seeds in batches(options)
        ]
        for name, seeds, batch in running:
            for seed, verdict in zip(seeds, batch.result(), strict=True):
                totals[name].update(verdict.figures)
                for refusal in verdict.refusals if options.refusals else []:
                    print(f"Refused: {name} --seed {seed}: {refusal}")
                if verdict.report:
                    print(verdict.report, end="\n\n", flush=True)
    failed = any(figures["failure"] for figures in totals.values())
    for name, figures in totals.items():
        if figures["refusal"] > figures["job"] * MOST_REFUSED:
            print(f"FAILED: {name}: too many jobs were refused; see --refusals\n")
            failed = True
    print_table(totals)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
