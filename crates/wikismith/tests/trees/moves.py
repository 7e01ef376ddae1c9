"""Pages move to other names and folders, no link breaks, and an undo gives back every byte."""

import os
import random
from collections import Counter

from builders import BUILDERS, complaints
from tree import page_id

MOVES = 20
MOST_LINKED = 5


def chosen_pages(tree, draw):
    # Some builders take a folder's index for more than a page, so those stay where they are.
    pages = [page_id(file) for file in tree.truth["anchors"]]
    pages = [page for page in pages if page.split("/")[-1] not in ("index", "_index")]
    counts = {
        page: len(tree.json("read", page, "--outline-only", "--backlinks")["backlinks"])
        for page in pages
    }
    most_linked = sorted(pages, key=counts.get, reverse=True)[:MOST_LINKED]
    others = [page for page in pages if page not in most_linked]
    return most_linked + draw.sample(others, MOVES - MOST_LINKED)


def broken(tree, old_ids):
    """A move may spell a broken link anew, but it stays on its line."""
    return Counter(
        (old_ids.get(found["page"], found["page"]), found["line"], found["type"])
        for found in tree.findings()
    )


def move_and_undo(tree):
    draw = random.Random(f"{os.environ.get('WIKISMITH_SEED', '')}{tree.name}")
    has_builder = tree.truth["flavour"] in BUILDERS
    before, built_before = broken(tree, {}), has_builder and complaints(tree)
    pages = chosen_pages(tree, draw)
    folders = sorted(
        {page.rpartition("/")[0] for page in pages} | {"", "new", "new/deep er"}
    )
    old_ids, changes, repaired = {}, [], 0
    for number, page in enumerate(pages):
        name = draw.choice(
            [f"moved-{number}", f"Moved Page {number}", f"Moved_{number}"]
        )
        new_id = f"{draw.choice(folders)}/{name}".lstrip("/")
        moved = tree.json("move", page, "--new-id", new_id)
        assert moved["page_id"] == new_id
        old_ids[new_id] = page
        changes.append(moved["change"])
        repaired += moved["links_repaired_count"]
    after = broken(tree, old_ids)
    assert after == before, (tree.name, after - before, before - after)
    built = "not run"
    if has_builder:
        built_after = complaints(tree)
        built = "{} and {}, then {} and {}".format(*built_before, *built_after)
        assert all(
            new <= old for new, old in zip(built_after, built_before, strict=True)
        ), built
    tree.command("undo", *changes)
    assert tree.changed_files() == [], tree.changed_files()
    return f"| {tree.name} | {repaired} | {before.total()} | {built} |"


def check(trees):
    print(
        "| Tree | Pages repaired | Findings | Builder's warnings and dead links in its HTML |"
    )
    print("|---|--:|--:|---|")
    for tree in trees:
        print(move_and_undo(tree), flush=True)
