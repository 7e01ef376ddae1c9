"""Lint and the outlines, beside what each tree's own builder found."""

from tree import page_id


def links(rows):
    return {(page_id(row["page"]), row["target"]) for row in rows}


def is_link_error(tree, finding):
    """The truth covers the links in pages: no navigation, and no includes."""
    is_link = finding["message"].split(" ")[1] == "link"
    is_in_page = (
        page_id(finding["page"]) == finding["page"]
        or not (tree.root / finding["page"]).is_file()
    )
    return finding["severity"] == "error" and is_link and is_in_page


def equal_anchors(tree):
    """How many of the outlines' anchors the builder has too, and how many there are."""
    equal = total = 0
    for file, ids in tree.truth["anchors"].items():
        sections = tree.json("read", file, "--outline-only")["sections"]
        anchors = [section["anchor"] for section in sections if section["level"] > 0]
        # The builder also lists nested headings, which start no section.
        rest = ids
        for anchor in anchors:
            wanted = "" if anchor == "(untitled)" else anchor
            if wanted in rest:
                rest = rest[rest.index(wanted) + 1 :]
                equal += 1
            else:
                print(f"  {tree.name}: {file} has no id {anchor!r}")
        total += len(anchors)
    return equal, total


def leaves_no_trace(tree):
    file = next(iter(tree.truth["anchors"]))
    tree.command("search", "configuration")
    tree.command(
        "edit", file, "--section", "(top)", "--operation", "append", "One more line."
    )
    changed = [line.replace('"', "") for line in tree.changed_files()]
    assert changed == [f" M {tree.truth['folder']}/{file}"], changed


def check(trees):
    rows = []
    for tree in trees:
        flavours = {
            wiki["name"]: wiki.get("flavour") for wiki in tree.json("wikis")["wikis"]
        }
        assert flavours[tree.folder.name] == tree.truth["flavour"], flavours
        errors = [found for found in tree.findings() if is_link_error(tree, found)]
        found = {(error["page"], error["target"]) for error in errors}
        broken, unsure = links(tree.truth["broken"]), links(tree.truth["unsure"])
        false = found - broken - unsure
        for label, wrong in [("missed", broken - found), ("false", false)]:
            for page, target in sorted(wrong):
                print(f"  {tree.name}: {label}: {page}: {target}")
        # Obsidian gives headings no ids.
        anchors = (0, 0) if tree.truth["flavour"] == "obsidian" else equal_anchors(tree)
        leaves_no_trace(tree)
        rows.append((tree.name, len(found & broken), len(broken), len(false), *anchors))
    rows.append(("All", *(sum(column) for column in list(zip(*rows, strict=True))[1:])))
    print(
        "| Tree | True breaks found | False errors | Anchors equal |\n|---|--:|--:|--:|"
    )
    for row in rows:
        print("| {} | {} of {} | {} | {} of {} |".format(*row))
    _, found, broken, false, equal, anchors = rows[-1]
    assert found >= 0.98 * broken
    assert false == 0
    assert equal >= 0.995 * anchors
