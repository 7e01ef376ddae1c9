"""Compares each section's level, title and id in Wikismith's outline with docutils'."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import reference
from generator import File

WORKERS = 2
BATCH = 25  # Files in one site.
LEAST_EQUAL = 0.995


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("program", type=lambda path: Path(path).resolve())
    add("folders", nargs="*", type=Path, help="with .rst files at any depth")
    add("--generated", type=int, default=0, metavar="N", help="files to generate")
    add("--seed", type=int, default=1, help="of the first file; the next count on")
    add(
        "--show",
        type=int,
        default=40,
        metavar="N",
        help="the most differences to print",
    )
    add("--keep", type=Path, help="a folder for the generated files that differ")
    options = parser.parse_intermixed_args()
    if not options.folders and options.generated < 1:
        parser.error("give a folder, or --generated")
    for folder in options.folders:
        if not any(folder.rglob("*.rst")):
            parser.error(f"{folder} has no .rst files")
    return options


def real_files(folders):
    files = {}
    for file in sorted(chain.from_iterable(f.rglob("*.rst") for f in folders)):
        try:
            file.read_bytes().decode()
        except (OSError, UnicodeDecodeError) as why:
            print(f"Passed over {file}: {why}")
        else:
            files[str(file)] = file.read_bytes()
    return files


def our_outline(program, scratch, page):
    """The entries, or else an error's text."""
    settings = ["--folder", "docs", "--json", "--max-output-bytes", "10000000"]
    done = subprocess.run(
        [program, *settings, "read", page, "--outline"],
        cwd=scratch,
        env={"PATH": os.environ["PATH"], "HOME": str(scratch)},
        capture_output=True,
        text=True,
        check=False,
        timeout=60,
    )
    if done.returncode:
        return f"exit status {done.returncode}: {(done.stdout + done.stderr).strip()[:200]}"
    return [
        reference.Entry(s["level"], " ".join(s["heading"].split()), s["anchor"])
        for s in json.loads(done.stdout).get("sections", [])
        if s["anchor"] != "(top)"
    ]


def difference(ours, theirs):
    """The first one, or None."""
    if isinstance(ours, str):
        return ours
    for number, (our, their) in enumerate(zip_longest(ours, theirs), 1):
        if our != their:
            our, their = (
                tuple(entry) if entry else "nothing" for entry in (our, their)
            )
            return f"section {number} is {our}, and for docutils {their}"
    return None


def compare(program, contents):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        docs = scratch / "docs"
        docs.mkdir()
        (docs / "conf.py").touch()
        (docs / "index.rst").write_text("Home\n====\n")
        pages = {f"page-{number}": content for number, content in enumerate(contents)}
        for page, content in pages.items():
            (docs / f"{page}.rst").write_bytes(content)
        return [
            difference(our_outline(program, scratch, page), reference.outline(content))
            for page, content in pages.items()
        ]


def check(options, kind, files):
    """The names of the files that differ."""
    contents = list(files.values())
    batches = [contents[at : at + BATCH] for at in range(0, len(contents), BATCH)]
    with ProcessPoolExecutor(WORKERS) as pool:
        found = chain.from_iterable(
            pool.map(partial(compare, options.program), batches)
        )
        differing = {
            name: text for name, text in zip(files, found, strict=True) if text
        }
    for name in sorted(differing, key=lambda name: len(files[name]))[: options.show]:
        print(f"{name}: {differing[name]}")
    equal = len(files) - len(differing)
    print(f"{equal} of {len(files)} {kind} files are equal: {equal / len(files):.2%}")
    return differing.keys()


def main():
    options = arguments()
    seeds = range(options.seed, options.seed + options.generated)
    generated = {f"seed-{seed}.rst": File(seed).content() for seed in seeds}
    failed = False
    for kind, files in ("real", real_files(options.folders)), ("generated", generated):
        differing = check(options, kind, files) if files else ()
        failed |= len(files) - len(differing) < LEAST_EQUAL * len(files)
        if options.keep and files is generated:
            options.keep.mkdir(parents=True, exist_ok=True)
            for name in differing:
                (options.keep / name).write_bytes(files[name])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
