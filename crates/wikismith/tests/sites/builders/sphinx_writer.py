"""Writes a page of a Sphinx site, as far as that is the same in both of its syntaxes."""

import posixpath
import textwrap
from functools import partial


class Writer:
    orphan = ""  # The lines that make a page one.

    # What a syntax must or may say.

    def label(self, name):
        raise NotImplementedError

    def heading(self, text, level):
        raise NotImplementedError

    def role(self, name, text):
        raise NotImplementedError

    def directive(self, name, argument="", options=(), content=""):
        raise NotImplementedError

    def footnote(self):
        raise NotImplementedError

    def own_links(self, target, section):
        """Functions that each give a link to a section, in a way that only this syntax has."""
        return []

    def extras(self):
        """Blocks that only this syntax has, for the end of a section."""
        return []

    # The text.

    def __init__(self, site, page):
        self.site, self.page = site, page
        self.draw, self.chance = site.draw, site.chance

    def text(self):
        page = self.page
        blocks = [self.orphan] if page in self.site.orphans else []
        for section in page.sections:
            heading = self.heading(section.heading or page.title, section.level)
            blocks.append(
                self.label(section.label) + heading if section.label else heading
            )
            blocks += self.body(section)
            if page.role == "index" and section is page.sections[0]:
                for options, entries in self.site.toctrees(page):
                    blocks.append(
                        self.directive("toctree", "", options, "\n".join(entries))
                    )
        return "\n\n".join(blocks + page.definitions) + "\n"

    def body(self, section):
        site = self.site
        words = [site.sentence(section.marker)]
        words += [f"See {self.link()}." for _ in range(self.draw.randint(0, 2))]
        if self.chance(0.2):
            words.append(f"Mind this {self.footnote()}.")
        blocks = [self.draw.choice(" \n").join(words)]
        if self.chance(0.25):
            blocks.append(self.picture())
        if self.chance(0.1):
            item = textwrap.indent(self.link(), "  ").lstrip()
            blocks.append(f"- {site.sentence()}\n- {item}")
        if self.chance(0.1):
            blocks.append(
                self.directive("note", content=f"{site.sentence()} See {self.link()}.")
            )
        if self.chance(0.12):
            path, marker = site.partials[site.syntax(self.page.path)]
            include = self.directive("include", site.path_from(self.page, path))
            blocks += [site.before_include(marker), include]
        if self.chance(0.08):
            blocks += self.code()
        if self.chance(0.1):
            blocks.append(
                self.directive("code-block", "text", content=self.look_alike())
            )
        return blocks + self.extras()

    def look_alike(self):
        return f"{self.heading('Setup', 2)}\n\n{self.site.sentence()}"

    def code(self):
        folder = self.draw.choice(["../examples", "code", self.page.folder])
        path = posixpath.join(folder, f"code_{self.site.new_marker()}.py")
        marker = self.site.add_partial(posixpath.normpath(f"docs/{path}"), "# {}")
        if folder.startswith(".."):
            argument = "../" * self.page.path.count("/") + path
        else:
            argument = self.site.path_from(self.page, path)
        include = self.directive("literalinclude", argument, [":language: python"])
        return [self.site.before_include(marker), include]

    def picture_file(self):
        marker = f"pic{self.site.new_marker()}"
        path = posixpath.join(
            self.draw.choice(["img", self.page.folder]), f"{marker}.png"
        )
        self.site.add_picture(f"docs/{path}", marker)
        return marker, self.site.path_from(self.page, path)

    def picture(self):
        marker, path = self.picture_file()
        if self.chance(0.25):
            return f"{self.site.sentence()} Get {self.role('download', f'{marker} <{path}>')}."
        if self.chance(0.5):
            return self.directive("image", path, [f":alt: {marker}"])
        return self.directive("figure", path, [f":alt: {marker}"], self.site.sentence())

    def reference(self, role, name, section):
        if self.chance(0.35):
            return f"{self.role(role, name)} (goto{section.marker})"
        return self.role(role, f"goto{section.marker} <{name}>")

    def link(self):
        site, page = self.site, self.page
        while True:
            target, section = site.link_target(page)
            ways = self.own_links(target, section)
            if section.label:
                ways.append(partial(self.reference, "ref", section.label, section))
            if section is target.sections[0]:
                name = site.name_from(page, target)
                ways += [partial(self.reference, "doc", name, section)] * 2
            if ways:
                return self.draw.choice(ways)()
