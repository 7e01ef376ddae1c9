"""Hugo, with refs, bundles, aliases and menus, and sometimes a second language."""

import json
import posixpath
import re

from generator import relative
from markers import LANGUAGE

from .base import Builder

CONFIG = """baseURL = "https://example.com/"
title = "Plant"
disableKinds = ["taxonomy", "term", "rss", "sitemap"]

[markup.goldmark.renderer]
unsafe = true
"""
LAYOUT = """<nav>{{ range site.Menus.main }}<a href="{{ .URL }}">{{ .Name }}</a>{{ end }}</nav>
<main><h1>{{ .Title }}</h1>{{ .Content }}</main>
"""


class Hugo(Builder):
    command = ("hugo", "--noBuildLock", "--printPathWarnings", "--destination")
    home = index = "_index.md"
    has_includes = False
    lists_new_pages = False

    def choose(self):
        self.languages = self.draw.choice([None, None, "suffix", "folders"])
        self.has_translations = bool(self.languages)
        self.folder = "content/en" if self.languages == "folders" else "content"
        self.toml = self.chance(0.3)

    def adapt(self, page):
        page.front_matter["title"] = page.title
        if page.role == "index":
            return
        if self.chance(0.3):
            page.path = page.path.removesuffix(".md") + "/index.md"
        elif not page.translated and self.chance(0.15):
            page.front_matter["slug"] = f"the-{page.title.lower()}"
        if self.chance(0.3):
            alias = f"/old/former-{page.marker}/"
            page.front_matter["aliases"] = [alias]
            self.expected.addresses[alias] = page.marker

    def is_bundle(self, path):
        return posixpath.basename(path) == "index.md"

    def front_matter(self, page):
        if not self.toml:
            return super().front_matter(page)
        lines = [f"{k} = {json.dumps(v)}\n" for k, v in page.front_matter.items()]
        return f"+++\n{''.join(lines)}+++"

    def address(self, path, text):
        name = logical(path)
        if slug := re.search(r'^slug(?::| =) "?([\w-]+)', text, re.MULTILINE):
            name = posixpath.join(posixpath.dirname(name), slug[1])
        return name.lower().rstrip("/") + "/"

    def ref(self, page, target, fragment):
        names = [f"/{target.path}", logical(target.path)]
        if not self.is_bundle(page.path) and target.role != "index":
            names.append(relative(target.path, page.folder))
        if target.role != "index":
            names.append(posixpath.basename(logical(target.path)))
        shortcode = self.draw.choice(["ref", "relref"])
        return f'{{{{< {shortcode} "{self.draw.choice(names)}{fragment}" >}}}}'

    def destination(self, page, target, fragment):
        if self.chance(0.6):
            return self.ref(page, target, fragment)
        return self.href(page, target) + fragment

    def href(self, page, target):
        # With languages, a render hook first tries a link as a path, where `../` is another page.
        if self.chance(0.5) or (self.languages and target.role == "index"):
            return self.address_of(target)
        if self.languages and target is page:
            return self.address_of(target)
        return super().href(page, target)

    def picture_source(self, page, marker, html):
        if not self.is_bundle(page.path):
            self.add_picture(f"static/images/{marker}.png", marker)
            return f"/images/{marker}.png"
        # Bundles have pictures of the same names.
        folder = f"{self.folder}/{page.folder}"
        name = f"photo-{sum(file.startswith(f'{folder}/') for file in self.files)}.png"
        self.add_picture(f"{folder}/{name}", marker)
        return name

    def extras(self, page):
        if self.is_bundle(page.path) and self.chance(0.4):
            return [f"{self.sentence()} {self.picture(page)}"]
        return []

    def translation_file(self, page):
        if self.languages == "folders":
            return f"content/{LANGUAGE}/{page.path}"
        return super().translation_file(page)

    def translated_destination(self, page, target):
        if self.chance(0.3):
            return f"/{LANGUAGE}{self.address_of(target)}"
        return f'{{{{< relref "{logical(target.path)}" >}}}}'

    def menu(self, table, pages):
        return "".join(
            f'\n[[{table}]]\nname = "{page.label}"\npageRef = "{logical(page.path)}"\n'
            for page in pages
        )

    def configure(self):
        config = CONFIG
        listed = self.draw.sample(self.pages, 4)
        self.expected.listed = {page.marker for page in listed}
        if not self.languages:
            config += self.menu("menus.main", listed)
        for weight, code in enumerate(["en", LANGUAGE] if self.languages else [], 1):
            config += f"\n[languages.{code}]\nweight = {weight}\n"
            if self.languages == "folders":
                config += f'contentDir = "content/{code}"\n'
            pages = [page for page in listed if code == "en" or page.translated]
            config += self.menu(f"languages.{code}.menus.main", pages)
        self.files |= {"hugo.toml": config, "layouts/all.html": LAYOUT}


def logical(path):
    """The path by which Hugo knows a page."""
    return "/" + re.sub(r"(?:(?:^|/)_?index)?\.md$", "", path)
