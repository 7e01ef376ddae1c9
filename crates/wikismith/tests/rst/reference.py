"""The outline that docutils gives a file, with stand-ins for what Sphinx adds.

No transform runs. So a section has only its own id, and a substitution shows its name.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, roles

SETTINGS = {
    "auto_id_prefix": "id",
    "doctitle_xform": False,
    "file_insertion_enabled": False,
    "halt_level": 5,
    "report_level": 5,
    "syntax_highlight": "none",
}
TITLED = re.compile(r"(.+?)\s*(?<!\x00)<.*?>", re.DOTALL)
# Empty options would count as none.
ANY_OPTIONS = defaultdict(lambda: directives.unchanged, name=directives.unchanged)
# Sphinx reads these in another way than docutils.
REPLACED = {"class", "code", "math"}
# The content of these is no reStructuredText.
VERBATIM = {
    "autosummary",
    "code",
    "code-block",
    "digraph",
    "doctest",
    "graph",
    "graphviz",
    "ipython",
    "math",
    "plot",
    "productionlist",
    "sourcecode",
    "testcleanup",
    "testcode",
    "testoutput",
    "testsetup",
    "toctree",
}


class Entry(NamedTuple):
    level: int
    heading: str
    anchor: str


class StandIn(Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = ANY_OPTIONS

    def run(self):
        node = nodes.container()
        self.add_name(node)
        if self.name.lower() not in VERBATIM:
            self.state.nested_parse(self.content, self.content_offset, node)
        return [node]


def stand_in_role(name, source, text, *_):
    """As in Sphinx, `~package.Class` shows its last part."""
    titled = TITLED.fullmatch(text)
    shown = text.rpartition(".")[2] if text.startswith("~") else text.lstrip("!")
    return [nodes.inline(source, titled[1] if titled else shown.lstrip("~"))], []


def find_directive(name, language, document, known=directives.directive):
    found = None if name.lower() in REPLACED else known(name, language, document)[0]
    return found or StandIn, []


def with_title(name, role):
    """Sphinx lets `:pep:` and `:rfc:` have a title, and docutils does not."""

    def either(name, source, text, *rest):
        chosen = stand_in_role if TITLED.fullmatch(text) else role
        return chosen(name, source, text, *rest)

    return either if name.lower() in ("pep", "rfc") else role


def find_role(name, language, line, reporter, known=roles.role):
    found = known(name, language, line, reporter)[0]
    return with_title(name, found) if found else stand_in_role, []


directives.directive, roles.role = find_directive, find_role


def entries(parent, level=1):
    for node in parent.children:
        if isinstance(node, nodes.section):
            yield Entry(level, " ".join(node[0].astext().split()), node["ids"][0])
            yield from entries(node, level + 1)


def outline(content):
    settings = frontend.get_default_settings(Parser)
    vars(settings).update(SETTINGS)
    document = utils.new_document("page.rst", settings)
    roles._roles.clear()  # Those that the file before has defined.
    Parser().parse(content.decode("utf-8-sig"), document)
    return list(entries(document))
