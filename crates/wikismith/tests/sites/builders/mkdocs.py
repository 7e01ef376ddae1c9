"""MkDocs, with snippets and redirects, and sometimes translations or `.pages` files."""

import posixpath
import re

from generator import relative
from markers import LANGUAGE

from .base import Builder

CONFIG = """site_name: Plant
site_url: https://example.com/
theme:
  name: null
  custom_dir: theme
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
  absolute_links: {absolute_links}
markdown_extensions:
  - admonition
  - attr_list
  - footnotes
  - pymdownx.snippets:
      check_paths: true
"""
I18N = f"""  - i18n:
      docs_structure: suffix
      languages:
        - locale: en
          name: English
          default: true
        - locale: {LANGUAGE}
          name: Deutsch
"""
THEME = """<nav>{% for item in nav recursive %}
{% if item.children %}{{ loop(item.children) }}
{% elif not item.is_section %}<a href="{{ item.url | url }}">{{ item.title }}</a>{% endif %}
{% endfor %}</nav>
<main>{{ page.content }}</main>
"""


class MkDocs(Builder):
    command = ("mkdocs", "build", "--strict", "--site-dir")
    repeat_separator = "_"
    falls_back = True

    def choose(self):
        self.plugin = self.draw.choice([None, None, "i18n", "awesome-pages"])
        self.has_translations = self.plugin == "i18n"
        self.links_from_top = self.chance(0.3)
        self.snippets_from_docs = self.chance(0.4)

    def adapt(self, page):
        if page.role != "snippet" and self.chance(0.2):
            page.front_matter["title"] = page.title

    def address(self, path, text):
        return "/" + re.sub(r"(^|/)index/$", r"\1", path.removesuffix(".md") + "/")

    def destination(self, page, target, fragment):
        if self.links_from_top and self.chance(0.3):
            return f"/{target.path}{fragment}"
        start = "./" if self.chance(0.1) else ""
        return start + relative(target.path, page.folder) + fragment

    def picture_source(self, page, marker, html):
        source = super().picture_source(page, marker, html)
        # Files are not copied for each language, so only this way suits a page built in both.
        if html and self.has_translations:
            return posixpath.normpath(posixpath.join(self.base_of(page), source))
        return source

    def include(self, page, snippet):
        path = posixpath.join(
            "" if self.snippets_from_docs else self.folder, snippet.path
        )
        return self.draw.choice([f'--8<-- "{path}"', f"--8<--\n{path}\n--8<--"])

    def extras(self, page):
        if self.chance(0.1):
            return [f"!!! note\n\n    {self.sentence()} See {self.link(page)}."]
        return []

    def entry(self, page, path):
        quote = self.draw.choice(["", "", "'", '"'])
        title = f"{page.label}: " if self.chance(0.6) else ""
        return f"- {title}{quote}{path}{quote}"

    def nav(self, folder):
        pages, folders = self.children(folder)
        lines = [self.entry(page, page.path) for page in pages]
        for inner in folders:
            lines.append(f"- {posixpath.basename(inner).title()}:")
            lines += [f"    {line}" for line in self.nav(inner)]
        return lines

    def add_pages_files(self, folder):
        pages, folders = self.children(folder)
        lines = [self.entry(page, posixpath.basename(page.path)) for page in pages]
        lines += [f"- {posixpath.basename(inner)}" for inner in folders]
        if self.chance(0.3):
            lines[-1] = "- ..."
        if self.chance(0.8):
            self.files[posixpath.join("docs", folder, ".pages")] = nav_text(lines)
        for inner in folders:
            self.add_pages_files(inner)

    def configure(self):
        config = CONFIG.format(
            absolute_links="relative_to_docs" if self.links_from_top else "warn"
        )
        if self.snippets_from_docs:
            config += "      base_path: docs\n"
        config += "plugins:\n"
        if self.plugin == "i18n":
            config += I18N
        elif self.plugin:
            config += f"  - {self.plugin}\n"
        config += "  - redirects:\n      redirect_maps:\n"
        for name, page in self.redirected():
            config += f"        {name}.md: {page.path}\n"
            self.expected.addresses[f"/{name}/"] = page.marker
        if self.plugin == "awesome-pages":
            self.add_pages_files("")
        else:
            config += "# The order in which to read.\n" + nav_text(self.nav(""))
        self.files |= {"mkdocs.yml": config, "theme/main.html": THEME}


def nav_text(lines):
    return "nav:\n" + "".join(f"  {line}\n" for line in lines)
