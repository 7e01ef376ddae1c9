"""A first lint in a new process with no cache, beside lychee on the same pages."""

import shutil
import statistics
import time

RUNS = 51


def milliseconds(tree, work):
    shutil.rmtree(tree.home)
    tree.home.mkdir()
    start = time.perf_counter()
    done = work(tree)
    elapsed = (time.perf_counter() - start) * 1000
    assert "error" in done.stdout.lower(), done
    return elapsed


def check(trees):
    print(
        "| Tree | Wikismith, ms | lychee, ms | lychee ÷ Wikismith |\n|---|--:|--:|--:|"
    )
    for tree in trees:
        top = tree.root if tree.truth["flavour"] == "github" else tree.folder
        pages = [tree.folder / file for file in tree.truth["anchors"]]
        lychee = [
            "lychee",
            "--offline",
            "--include-fragments",
            "--root-dir",
            top,
            *pages,
        ]
        works = [
            lambda tree: tree.command("lint", check=False),
            lambda tree, lychee=lychee: tree.run(*lychee, check=False),
        ]
        runs = [[milliseconds(tree, work) for work in works] for _ in range(RUNS)]
        ours, theirs = (statistics.median(times) for times in zip(*runs, strict=True))
        print(f"| {tree.name} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |")
