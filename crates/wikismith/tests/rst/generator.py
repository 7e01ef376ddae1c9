"""Makes a file from a seed, in which it is hard to tell what is a heading and what its id is."""

import random
import textwrap

from docutils.utils import column_width

COMMON = '=-~^*#"+'
RARE = "!$%&'(),./:;<>?@[\\]_`{|}"
TITLES = ["Setup", "Usage", "Spare parts", "What's next?", "Limits", "SETUP", "Pump"]
ODD_TITLES = [
    "A",
    "Go",
    "FAQ",
    "2.0",
    "3 valves",
    "Version 1.2 (2024-05-01)",
    "1. First",
    "id1",
    "Id 2",
    "C++ & C#",
    "snake_case  name",
    "Größe und Maße",
    "Œuvre, smørrebrød, Łódź",
    "Cafe\u0301 au lait",
    "安装指南",
    "API リファレンス",
    "Ｗｉｄｅ",
    "Установка",
    "Done ✅",
    "Why: a note",
    "For example::",
    "Pump\tand valve",
    "No\u00a0break",
]
MARKED_TITLES = [
    "The ``pump`` command",
    "``*args`` and ``**kwargs``",
    "*Very* **important**",
    "A `title` here",
    ":mod:`pump` --- Pumps",
    ":py:class:`Valve <plant.Valve>` objects",
    ":ref:`Setup <setup>`",
    "H\\ :sub:`2`\\ O",
    "`Pump`:strong: first",
    "See Usage_",
    "See `Spare parts`_",
    "`Home <https://example.com/>`_",
    "`Home <https://example.com/>`__ page",
    "An _`inline target`",
    "Version |release|",
    "Noted [#]_",
    "Noted [1]_",
    "\\*Not emphasis\\*",
    "2 * 3 * 4",
    "a*b*c and (*d*)",
    "https://example.com/a_b",
]
LABELS = [
    "setup",
    "usage",
    "spare-parts",
    "Spare parts",
    "`a: b`",
    "id2",
    "1st",
    "pump_1",
]
SENTENCES = [
    "The pump is loud.",
    "It has two lines\nof text.",
    "Mind this [#]_ and that [#named]_.",
    "As [1]_, [*]_ and [CIT2002]_ say.",
    "See `Setup <https://example.com/setup>`_ and `more <https://example.com/>`__.",
    "An _`usage` target, and ``[1]_`` in a literal.",
    "Use :func:`pump.start` or :doc:`this <that>`.",
    "Text that is\nlong\n----",
]
DIRECTIVES = [
    "note::",
    "code-block:: rst",
    "code:: text",
    "topic:: Setup",
    "admonition:: Mind this",
    "py:function:: start(pump)",
    "versionadded:: 1.2",
    "container:: wide",
    "parsed-literal::",
]
FIXED = [
    "=====  =====\nPump   Valve\n=====  =====\none    two\n=====  =====",
    "====  ====\nPump\n----------\none   two\n\nsix   ten\n====  ====",
    "+------+\n| Pump |\n| ---- |\n+======+\n| one  |\n+------+",
    ">>> print(title)\nSetup\n-----",
    "| Setup\n| -----",
    "| Setup\n-------",
    "Quoted::\n\n> Setup\n> -----",
    "Quoted::\n\n=====\n= one\n=====",
    "Nothing follows::",
    "- Setup\n-------",
    "1. One\n2. Two\n------",
    ":Setup: a field\n---------------",
    "-a  An option\n--all  Another",
    ".. Setup\n--------",
    "..",
    ".. [#] A footnote.",
    ".. [#named] A footnote.",
    ".. [1] A footnote.",
    ".. [*] A footnote.",
    ".. [CIT2002] A citation.",
    ".. __: https://example.com/",
    "__ https://example.com/",
    ".. _limits: https://example.com/limits",
    ".. |release| replace:: 1.2",
    ".. contents::\n   :local:",
    ".. image:: pump.png\n   :name: pump",
    ".. toctree::\n   :maxdepth: 2\n\n   Setup <setup>\n   usage",
    ".. rubric:: Setup",
]


class File:
    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.styles = []  # For each level: a character, and whether there is an overline.
        while len(self.styles) < 5:
            character = self.draw.choice(RARE if self.chance(0.15) else COMMON)
            style = character, self.chance(0.3)
            self.styles += [] if style in self.styles else [style]
        self.level = 0

    def chance(self, share):
        return self.draw.random() < share

    def title(self):
        [titles] = self.draw.choices([TITLES, ODD_TITLES, MARKED_TITLES], [3, 1, 1])
        return self.draw.choice(titles)

    def adorned(self, style):
        (character, overlined), title = style, self.title()
        if self.chance(0.3 if overlined else 0.02):
            title = " " * self.draw.randint(1, 3) + title
        [more] = self.draw.choices([0, 1, 9, -1, -4], [20, 3, 4, 2, 1])
        line = character * max(1, column_width(title.expandtabs()) + more)
        lines = [line, title, line] if overlined else [title, line]
        if overlined and self.chance(0.06):
            lines[2] = self.draw.choice([line + character, "=" * len(line), ""])
        if self.chance(0.05):
            lines[self.draw.randrange(len(lines))] += self.draw.choice(["  ", "\t"])
        return "\n".join(lines)

    def heading(self):
        self.level = self.draw.randint(1, min(self.level + 1, len(self.styles)))
        style = (
            self.draw.choice(self.styles)
            if self.chance(0.08)
            else self.styles[self.level - 1]
        )
        return self.adorned(style)

    def look_alike(self):
        return self.adorned(self.draw.choice(self.styles))

    def indented(self, text):
        return textwrap.indent(
            text, self.draw.choice([" ", "  ", "   ", "   ", "    ", "\t"])
        )

    def holder(self):
        """A block with something like a heading inside."""
        inner = f"{self.look_alike()}\n\n{self.draw.choice(SENTENCES)}"
        if self.chance(0.25):
            marker = self.draw.choice(["- ", "* ", "1. ", "#. ", "(a) ", ":Field: "])
            return marker + textwrap.indent(inner, " " * len(marker)).lstrip()
        directive = f".. {self.draw.choice(DIRECTIVES)}\n\n"
        starts = ["Like this::\n\n", "::\n\n", ".. A comment\n", "..\n", "Term\n", ""]
        return self.draw.choice([*starts, directive, directive]) + self.indented(inner)

    def label(self):
        return f".. _{self.draw.choice(LABELS)}:"

    def transition(self):
        return self.draw.choice(COMMON) * self.draw.choice([2, 3, 4, 4, 10, 40])

    def sentence(self):
        return self.draw.choice(SENTENCES)

    def fixed(self):
        return self.draw.choice(FIXED)

    def content(self):
        weights = {
            self.heading: 9,
            self.sentence: 4,
            self.holder: 3,
            self.fixed: 3,
            self.label: 2,
            self.transition: 1,
        }
        count = self.draw.randint(3, 24)
        text = ""
        for block in self.draw.choices(list(weights), list(weights.values()), k=count):
            [gap] = self.draw.choices(["\n\n", "\n", "\n\n\n", "\n \n"], [24, 2, 2, 1])
            text += block() + gap
        if self.chance(0.2):
            text = text.rstrip()
        if self.chance(0.1):
            text = text.replace("\n", "\r\n")
        return text.encode("utf-8-sig" if self.chance(0.05) else "utf-8")
