"""VitePress, with sidebars of each form, includes and code snippets, and sometimes a locale."""

import posixpath
import re

from generator import relative
from markers import LANGUAGE

from .driven import NodeDriven
from .spelling import block, dotted

PACKAGE = (
    '{"private": true, "type": "module", "devDependencies": {"vitepress": "^1.6.4"}}\n'
)


class VitePress(NodeDriven):
    program = "vitepress"
    has_footnotes = False
    has_redirects = False

    def choose(self):
        self.folder = self.draw.choice(["docs", "docs", "docs/src"])
        self.expected.base = self.draw.choice(["", "", "/manual"])
        self.expected.clean_urls = self.chance(0.4)
        self.has_translations = self.chance(0.3)
        self.keyed = self.chance(0.4)
        # A folder's sidebar is shown nowhere once its last page has left the folder.
        self.lists_moved_pages = not self.keyed

    def names_folder(self, folder):
        # Only a folder at the top has a sidebar of its own.
        return super().names_folder(folder) and not (self.keyed and "/" in folder)

    def adapt(self, page):
        if page.role != "snippet" and self.chance(0.15):
            page.front_matter["title"] = page.title

    def slug(self, heading):
        return re.sub(r"\W+", "-", heading.lower()).strip("-")

    def address(self, path, text):
        return "/" + spelled(path, "" if self.expected.clean_urls else ".html")

    def destination(self, page, target, fragment):
        path = self.draw.choice(
            [
                target.path,
                target.path,
                spelled(target.path),
                spelled(target.path, ".html"),
            ]
        )
        near = relative(path or "/", page.folder)
        return self.draw.choice([f"/{path}", near, dotted(near)]) + fragment

    def href(self, page, target):
        # HTML is left as it is, so it needs the base.
        if self.chance(0.5):
            return self.expected.base + self.address_of(target)
        return dotted(super().href(page, target))

    def picture_source(self, page, marker, html):
        if self.chance(0.4):
            self.add_picture(f"{self.folder}/public/img/{marker}.png", marker)
            return f"/img/{marker}.png"
        source = super().picture_source(page, marker, html=False)
        return dotted(source) if html or self.chance(0.7) else source

    def source_path(self, page, path):
        return f"@/{path}" if self.chance(0.4) else dotted(relative(path, page.folder))

    def include(self, page, snippet):
        space = self.draw.choice(["", "", " "])
        return f"<!--{space}@include: {self.source_path(page, snippet.path)}{space}-->"

    def extras(self, page):
        blocks = []
        if self.chance(0.12):
            folder = self.draw.choice(["snippets", page.folder])
            path = posixpath.join(folder, f"code-{self.new_marker()}.js")
            marker = self.add_partial(f"{self.folder}/{path}", "// {}")
            more = self.draw.choice(["", "", "{1}", " [pump.js]"])
            blocks += [
                self.before_include(marker),
                f"<<< {self.source_path(page, path)}{more}",
            ]
        if self.chance(0.1):
            kind = self.draw.choice(["tip", "warning Mind this", "details"])
            blocks.append(f"::: {kind}\n{self.sentence()} See {self.link(page)}.\n:::")
        return blocks

    def translation_file(self, page):
        return f"{self.folder}/{LANGUAGE}/{page.path}"

    def translated_destination(self, page, target):
        if self.chance(0.4):
            return f"/{LANGUAGE}/{spelled(target.path)}"
        return super().translated_destination(page, target)

    def entry(self, page, base="", top="/"):
        link = top + spelled(page.path, self.draw.choice(["", "", "", ".md", ".html"]))
        # An empty link is none, so a folder's index needs its name below a base.
        return (
            f"{{ text: '{page.label}', link: '{link.removeprefix(base) or 'index'}' }},"
        )

    def items(self, folder, base=""):
        pages, folders = self.children(folder)
        lines = [self.entry(page, base) for page in pages]
        for inner in folders:
            lines += self.group(inner, base)
        return lines

    def group(self, folder, base=""):
        lines = [f"text: '{posixpath.basename(folder).title()}',"]
        if self.chance(0.35):
            base = f"/{folder}/"
            lines.append(f"base: '{base}',")
        return block(
            "{", lines + block("items: [", self.items(folder, base), "],"), "},"
        )

    def sidebar(self):
        if not self.keyed:
            return block("[", self.items(""), "]")
        pages, folders = self.children("")
        lines = []
        for folder in folders:
            key = f"/{folder}/"
            if self.chance(0.3):
                items = block("items: [", self.items(folder, key), "],")
                lines += block(f"'{key}': {{", [f"base: '{key}',", *items], "},")
            else:
                lines += block(f"'{key}': [", self.group(folder), "],")
        lines += block("'/': [", [self.entry(page) for page in pages], "],")
        return block("{", lines, "}")

    def locales(self):
        top = f"/{LANGUAGE}/"
        entries = [self.entry(page, top=top) for page in self.pages if page.translated]
        theme = block("themeConfig: {", block("sidebar: [", entries, "],"), "},")
        other = block(f"{LANGUAGE}: {{", ["label: 'Deutsch',", *theme], "},")
        return block(
            "locales: {", ["root: { label: 'English', lang: 'en' },", *other], "},"
        )

    def configure(self):
        ending = self.draw.choice(["js", "ts", "mts"])
        head = ["import { defineConfig } from 'vitepress'"]
        nav = [self.entry(page) for page in self.draw.sample(self.pages, 2)]
        theme, sidebar = block("nav: [", nav, "],"), self.sidebar()
        if self.chance(0.3):
            module = "js" if ending == "js" else "ts"
            head.append(
                f"import {{ sidebar }} from './sidebar{self.draw.choice(['', f'.{module}'])}'"
            )
            text = "export const sidebar = " + "\n".join(sidebar) + "\n"
            self.files[f"docs/.vitepress/sidebar.{module}"] = text
            theme.append("sidebar,")
        else:
            theme += [f"sidebar: {sidebar[0]}", *sidebar[1:-1], f"{sidebar[-1]},"]
        lines = ["title: 'Plant',"]
        if self.folder != "docs":
            lines.append(f"srcDir: '{self.draw.choice(['src', './src'])}',")
        if self.expected.base:
            lines.append(f"base: '{self.expected.base}/',")
        if self.expected.clean_urls:
            lines.append("cleanUrls: true,")
        if self.has_translations:
            lines += self.locales()
            # Else the menu of languages leads to translations that are not there.
            theme.append("i18nRouting: false,")
        lines += block("themeConfig: {", theme, "},")
        config = [*head, "", *block("export default defineConfig({", lines, "})")]
        self.files[f"docs/.vitepress/config.{ending}"] = "\n".join(config) + "\n"
        self.files["package.json"] = PACKAGE


def spelled(path, ending=""):
    """A page's path with another ending. An index is its folder."""
    if posixpath.basename(path) == "index.md":
        return path.removesuffix("index.md")
    return path.removesuffix(".md") + ending
