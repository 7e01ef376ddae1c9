"""Pages as GitHub shows them, as far as links into the docs depend on that."""

import re
from collections import Counter

HEADING = re.compile(r"^#{1,6} +(.*)$", re.MULTILINE)
FENCE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
RST_HEADING = re.compile(r"^ *(\w.*)\n([^\w\s])\2{2,}$", re.MULTILINE)


def slug(heading):
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def numberer(separator="-"):
    """A function that numbers the repeats among the ids that it is given."""
    seen = Counter()

    def number(name):
        repeats = seen[name]
        seen[name] += 1
        return f"{name}{separator}{repeats}" if repeats else name

    return number


def render(file):
    text, number = file.read_text(), numberer()
    defined = dict(re.findall(r"^\[(\w[^]]*)\]: (\S+)", text, re.MULTILINE))
    text = FENCE.sub(lambda m: m[0].replace("#", ""), text)
    heading = RST_HEADING if file.suffix == ".rst" else HEADING
    text = heading.sub(lambda m: f'<h2 id="{number(slug(m[1]))}">{m[1]}</h2>', text)
    text = re.sub(r"\[([^]]*)\]\[([^]]*)\]", lambda m: inline(m, defined), text)
    text = re.sub(r"\[([^]]*)\]\(([^) ]*)[^)]*\)", r'<a href="\2">\1</a>', text)
    return f"<main>{text}</main>"


def inline(reference, defined):
    label, name = reference.groups()
    return f"[{label}]({defined[name]})" if name in defined else reference[0]
