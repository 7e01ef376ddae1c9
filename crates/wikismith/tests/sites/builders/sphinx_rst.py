"""Writes a page in reStructuredText."""

import textwrap

from markers import OTHER_SITE

from .sphinx_writer import Writer

ADORNMENTS = '==--~^*#"+'


class RstWriter(Writer):
    orphan = ":orphan:"

    def __init__(self, site, page):
        super().__init__(site, page)
        self.indent = " " * self.draw.choice([3, 3, 4])
        self.styles = []  # For each level: a character, and whether there is an overline.
        while len(self.styles) < 3:
            style = (
                self.draw.choice(ADORNMENTS),
                self.chance(0.15 if self.styles else 0.4),
            )
            self.styles += [] if style in self.styles else [style]
        # Footnotes without names pair up by their order, so a page has them in one way.
        self.notes = page.definitions if self.chance(0.5) else []
        self.note_names = []

    def label(self, name):
        return f".. _{name}:\n\n"

    def heading(self, text, level):
        character, overlined = self.styles[level - 1]
        inset = " " if overlined and self.chance(0.3) else ""
        line = character * (len(text) + 2 * len(inset) + self.draw.choice([0, 0, 0, 5]))
        return f"{line}\n{inset}{text}\n{line}" if overlined else f"{text}\n{line}"

    def role(self, name, text):
        wrapped = text.replace(" <", "\n<") if self.chance(0.1) else text
        return f":{name}:`{wrapped}`"

    def directive(self, name, argument="", options=(), content=""):
        lines = [*options, *(["", content] if content else [])]
        inner = textwrap.indent("".join(f"\n{line}" for line in lines), self.indent)
        return f".. {name}:: {argument}".rstrip() + inner

    def new_name(self, start):
        """Every page has the same names, so they clash when text moves."""
        return f"{start}{len(self.page.definitions) + 1}"

    def footnote(self):
        if self.note_names and self.chance(0.4):
            name, marker = self.draw.choice(self.note_names)
            return f"[#{name}]_ (goto{marker})"
        name, marker = "", self.site.new_marker()
        if self.chance(0.6):
            name = f"note-{len(self.note_names) + 1}"
            self.note_names.append((name, marker))
        self.site.expected.repeatable.add(marker)
        text = self.site.sentence(marker)
        text += f" See {self.link()}." if self.chance(0.4) else ""
        self.notes.append(f".. [#{name}] {textwrap.indent(text, self.indent).lstrip()}")
        return f"[#{name}]_ (goto{marker})"

    def own_links(self, target, section):
        if target is not self.page:
            return []
        goto, links = f"goto{section.marker}", []
        if [other.heading for other in target.sections[1:]].count(section.heading) == 1:
            name = f"`{section.heading}`" if " " in section.heading else section.heading
            links += [f"`{section.heading}`_ ({goto})", f"{name}_ ({goto})"]
            links.append(f"`{goto} <{section.heading}_>`__")
        if section.label:
            links.append(f"`{goto} <{section.label}_>`__")
        return [lambda link=link: link for link in links]

    def named_target(self):
        marker = f"away{self.site.new_marker()}"
        name = self.draw.choice([marker, self.new_name("ref")])
        self.page.definitions.append(f".. _{name}: {OTHER_SITE}{marker}")
        link = f"{marker}_" if name == marker else f"`{marker} <{name}_>`__"
        return f"{self.site.sentence()} Ask {link}."

    def substitution(self):
        name, marker = self.new_name("text"), self.site.new_marker()
        self.site.expected.repeatable.add(marker)
        self.page.definitions.append(
            f".. |{name}| replace:: {self.site.sentence(marker)}"
        )
        return f"{self.site.before_include(marker)} |{name}|"

    def extras(self):
        blocks = []
        if self.chance(0.12):
            blocks.append(self.named_target())
        if self.chance(0.12):
            blocks.append(self.substitution())
        if self.chance(0.1):
            blocks.append(
                f"Like this::\n\n{textwrap.indent(self.look_alike(), self.indent)}"
            )
        if self.notes is not self.page.definitions:
            blocks, self.notes = blocks + self.notes, []
        return blocks
