"""mdBook, with a nested summary, prefix chapters, includes and redirects."""

import re

from generator import relative

from .base import Builder

CONFIG = """[book]
title = "Plant"
src = "{folder}"

[build]
create-missing = false

[output.html.search]
enable = false

[output.html.redirect]
"""


class MdBook(Builder):
    command = ("mdbook", "build", "--dest-dir")
    unread = ("404.html", "print.html")
    home = "README.md"
    navigation_pages = ("SUMMARY.md",)

    def choose(self):
        self.folder = self.draw.choice(["src", "src", "text"])
        self.index = self.draw.choice(["README.md", "index.md"])

    def address(self, path, text):
        return "/" + built_as(path).removesuffix(".md") + ".html"

    def destination(self, page, target, fragment):
        if self.chance(0.25):
            return self.href(page, target) + fragment
        return relative(built_as(target.path), page.folder) + fragment

    def include(self, page, snippet):
        space = self.draw.choice(["", " "])
        return f"{{{{{space}#include {relative(snippet.path, page.folder)}{space}}}}}"

    def entry(self, page):
        return f"[{page.label}]({'./' if self.chance(0.2) else ''}{page.path})"

    def chapters(self, folder, skipped=()):
        """A folder's first page is the parent of the rest, whether or not it is an index."""
        pages, folders = self.children(folder)
        lines = [f"- {self.entry(page)}" for page in pages if page not in skipped]
        for inner in folders:
            first, *rest = self.chapters(inner)
            lines += [first, *(self.indent + line for line in rest)]
        return lines

    def configure(self):
        self.indent = " " * self.draw.choice([2, 4])
        prefix = self.children("")[0][: self.draw.randint(0, 2)]
        blocks = ["# Summary", "\n".join(map(self.entry, prefix))]
        if self.chance(0.3):
            blocks.append("# The plant")
        blocks.append("\n".join(self.chapters("", prefix)))
        summary = "\n\n".join(filter(None, blocks)) + "\n"
        config = CONFIG.format(folder=self.folder)
        for name, page in self.redirected():
            old, new = f"/old/{name}.html", self.address_of(page)
            config += f'"{old}" = "{self.draw.choice([new, relative(new, "old")])}"\n'
            self.expected.addresses[old] = page.marker
        self.files |= {"book.toml": config, f"{self.folder}/SUMMARY.md": summary}

    @classmethod
    def output(cls, root, part):
        # A script adds the sidebar to each page. This file has it for readers without scripts.
        sidebar = root / "toc.html"
        sidebar.write_text(f"<nav>{sidebar.read_text()}</nav>")
        return super().output(root, part)


def built_as(path):
    return re.sub(r"README\.md$", "index.md", path)
