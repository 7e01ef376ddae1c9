"""Small things that several builders write or read alike."""

import re


def setting(key, text):
    """A value in a page's front matter."""
    found = re.search(rf"""^{key}: ["']?([\w/.-]+)""", text, re.MULTILINE)
    return found and found[1]


def dotted(path):
    return path if path.startswith(".") else f"./{path}"


def indented(lines, width=2):
    return [" " * width + line for line in lines]


def block(start, lines, end):
    return [start, *indented(lines), end]
