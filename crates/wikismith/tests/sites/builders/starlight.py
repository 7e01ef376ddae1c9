"""Starlight, with slugs, sidebars of each form, MDX and redirects, and sometimes a locale."""

import posixpath
import re

from generator import relative
from markers import LANGUAGE

from .driven import NodeDriven
from .spelling import block, dotted, setting

PACKAGE = """{
  "private": true,
  "type": "module",
  "dependencies": {"@astrojs/starlight": "^0.43.3", "astro": "^7.5.3"}
}
"""
COLLECTIONS = """import { defineCollection } from 'astro:content';
import { docsLoader } from '@astrojs/starlight/loaders';
import { docsSchema } from '@astrojs/starlight/schema';

export const collections = {
  docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }),
};
"""
IMPORTS = [
    "import { defineConfig } from 'astro/config';",
    "import starlight from '@astrojs/starlight';",
]
LOCALES = [
    "root: { label: 'English', lang: 'en' },",
    f"{LANGUAGE}: {{ label: 'Deutsch', lang: '{LANGUAGE}' }},",
]
LINK_CARD = "import { LinkCard } from '@astrojs/starlight/components';"


class Starlight(NodeDriven):
    program = "astro"
    folder = "src/content/docs"
    has_includes = False
    has_own_ids = False

    def choose(self):
        self.expected.base = self.draw.choice(["", "", "/manual"])
        self.has_translations = self.falls_back = self.chance(0.3)
        self.sidebar = self.draw.choice(
            ["explicit", "explicit", "mixed", "mixed", None]
        )
        self.lists_moved_pages = self.sidebar != "mixed"
        folder = self.draw.choice(["src/components", f"{self.folder}/_shared"])
        self.partial_file = f"{folder}/_notice.mdx"
        self.partial = self.add_partial(self.partial_file)

    def adapt(self, page):
        page.front_matter["title"] = page.title
        if self.chance(0.4):
            page.path += "x"
        if page.role != "index" and not page.translated and self.chance(0.2):
            folder = self.draw.choice(["", "topics/"])
            page.front_matter["slug"] = f"{folder}the-{page.title.lower()}"

    def syntax(self, path):
        return posixpath.splitext(path)[1]

    def address(self, path, text):
        slug = setting("slug", text) or re.sub(r"((^|/)index)?\.mdx?$", "", path)
        return f"/{slug}/" if slug else "/"

    def destination(self, page, target, fragment):
        return self.href(page, target) + fragment

    def href(self, page, target):
        # Links are left as they are, so they need the base.
        if self.chance(0.3):
            return dotted(super().href(page, target))
        address = self.address_of(target)
        if address != "/" and self.chance(0.2):
            address = address.removesuffix("/")
        return self.expected.base + address

    def picture_source(self, page, marker, html):
        if html or self.chance(0.3):
            self.add_picture(f"public/img/{marker}.png", marker)
            return f"{self.expected.base}/img/{marker}.png"
        here = posixpath.join(self.folder, page.folder)
        file = posixpath.join(self.draw.choice(["src/assets", here]), f"{marker}.png")
        self.add_picture(file, marker)
        return dotted(relative(file, here))

    def add_import(self, page, line):
        page.imports += [] if line in page.imports else [line]

    def extras(self, page):
        blocks = []
        if page.path.endswith(".mdx") and self.chance(0.2):
            path = dotted(relative(self.partial_file, f"{self.folder}/{page.folder}"))
            self.add_import(page, f"import Notice from '{path}';")
            blocks += [self.before_include(self.partial), "<Notice />"]
        if page.path.endswith(".mdx") and self.chance(0.25):
            self.add_import(page, LINK_CARD)
            target, section = self.link_target(page)
            href = self.href(page, target) + (section.anchor and f"#{section.anchor}")
            blocks.append(f'<LinkCard title="goto{section.marker}" href="{href}" />')
        if self.chance(0.1):
            blocks.append(f":::note\n{self.sentence()} See {self.link(page)}.\n:::")
        return blocks

    def translation_file(self, page):
        return f"{self.folder}/{LANGUAGE}/{page.path}"

    def translated_destination(self, page, target):
        if self.chance(0.3):
            return dotted(relative(self.address_of(target), self.base_of(page)))
        return f"{self.expected.base}/{LANGUAGE}{self.address_of(target)}"

    def entry(self, page):
        address = self.address_of(page)
        slug = address.strip("/") or "index"
        return self.draw.choice(
            [
                f"'{slug}',",
                f"{{ slug: '{slug}' }},",
                f"{{ label: '{page.label}', slug: '{slug}' }},",
                f"{{ label: '{page.label}', link: '{address}' }},",
            ]
        )

    def items(self, folder):
        if (
            self.sidebar == "mixed"
            and folder
            and ("gear" in folder or self.chance(0.3))
        ):
            return [f"{{ autogenerate: {{ directory: '{folder}' }} }},"]
        pages, folders = self.children(folder)
        lines = [self.entry(page) for page in pages]
        for inner in folders:
            label = f"label: '{posixpath.basename(inner).title()}',"
            lines += block(
                "{", [label, *block("items: [", self.items(inner), "],")], "},"
            )
        return lines

    def configure(self):
        # The links to the next page would stand in the text.
        starlight = ["title: 'Plant',", "pagefind: false,", "pagination: false,"]
        if self.has_translations:
            starlight += block("locales: {", LOCALES, "},")
        if self.sidebar:
            starlight += block("sidebar: [", self.items(""), "],")
        redirects = []
        for name, page in self.redirected():
            # Astro adds the base to the old address, and not to the new one.
            old = f"/{name}{self.draw.choice(['', '/'])}"
            redirects.append(f"'{old}': '{self.expected.base}{self.address_of(page)}',")
            self.expected.addresses[old] = page.marker
        lines = ["site: 'https://example.com',"]
        if self.expected.base:
            lines.append(f"base: '{self.expected.base}',")
        lines += block("redirects: {", redirects, "},")
        lines += block("integrations: [", block("starlight({", starlight, "}),"), "],")
        config = [*IMPORTS, "", *block("export default defineConfig({", lines, "});")]
        self.files |= {
            "astro.config.mjs": "\n".join(config) + "\n",
            "package.json": PACKAGE,
            "src/content.config.ts": COLLECTIONS,
        }
