"""Jekyll, with permalinks, a collection, Liquid's links and includes, and a navigation in data."""

import posixpath
import re

from .driven import DRIVERS, Driven
from .spelling import dotted, indented, setting

CONFIG = """title: Plant
url: https://example.com
strict_front_matter: true
liquid:
  error_mode: strict
  strict_filters: true
plugins:
  - jekyll-redirect-from
defaults:
  - scope:
      path: ""
    values:
      layout: default
"""
LAYOUT = """<nav>{% for entry in site.data.navigation %}
{% if entry.url %}<a href="{{ entry.url | relative_url }}">{{ entry.title }}</a>{% endif %}
{% for child in entry.children %}<a href="{{ child.url | relative_url }}">{{ child.title }}</a>
{% endfor %}{% endfor %}</nav>
<main><h1>{{ page.title }}</h1>{{ content }}</main>
"""
PATTERNS = ["/topics/:path/", "/:collection/:path/", "/:collection/:path:output_ext"]


class Jekyll(Driven):
    has_includes = False

    def choose(self):
        self.expected.base = self.draw.choice(["", "", "/manual"])
        self.pretty = self.chance(0.5)
        self.pattern = self.draw.choice([None, *PATTERNS])  # Of the collection `guide`.
        self.partial = self.add_partial("docs/_includes/notice.md")

    def adapt(self, page):
        page.front_matter["title"] = page.title
        if self.pattern:
            page.path = re.sub("^guide/", "_guide/", page.path)
        if page.role == "index":
            return
        if self.chance(0.2):
            ending = self.draw.choice(["/", "/", ".html"])
            page.front_matter["permalink"] = f"/the-{page.title.lower()}{ending}"
        if self.chance(0.3):
            old = f"/old/former-{page.marker}{self.draw.choice(['/', '.html'])}"
            forms = [old, f"[{old}]", f"\n  - {old}", f"\n  - {old}"]
            page.front_matter["redirect_from"] = self.draw.choice(forms)
            self.expected.addresses[old] = page.marker

    def front_matter(self, page):
        lines = "".join(f"{key}: {value}\n" for key, value in page.front_matter.items())
        return f"---\n{lines}---".replace(" \n", "\n")

    def lists_new_page(self, listed_neighbours):
        return bool(listed_neighbours)

    def address(self, path, text):
        name = path.removesuffix(".md")
        if permalink := setting("permalink", text):
            return permalink
        if name.startswith("_guide/"):
            address = self.pattern.replace(":collection", "guide").replace(
                ":output_ext", ".html"
            )
            return address.replace(":path", name.removeprefix("_guide/"))
        if posixpath.basename(name) == "index":
            return "/" + name.removesuffix("index")
        return f"/{name}/" if self.pretty else f"/{name}.html"

    def from_top(self, address):
        return self.draw.choice(
            [
                f"{{{{ '{address}' | relative_url }}}}",
                f"{{{{ site.baseurl }}}}{address}",
                self.expected.base + address,
            ]
        )

    def destination(self, page, target, fragment):
        if self.chance(0.1):
            return f'{{{{ "{self.address_of(target)}{fragment}" | relative_url }}}}'
        return self.href(page, target) + fragment

    def href(self, page, target):
        if self.chance(0.35):
            return f"{{% link {target.path} %}}"
        if self.chance(0.15):
            return dotted(super().href(page, target))
        return self.from_top(self.address_of(target))

    def picture_source(self, page, marker, html):
        self.add_picture(f"docs/assets/img/{marker}.png", marker)
        return self.from_top(f"/assets/img/{marker}.png")

    def extras(self, page):
        blocks = []
        if self.chance(0.12):
            blocks += [self.before_include(self.partial), "{% include notice.md %}"]
        # It cannot reach upward, so it binds a page to its folder, and is kept rare.
        if self.chance(0.03):
            name = f"_part-{self.new_marker()}.md"
            marker = self.add_partial(posixpath.join("docs", page.folder, name))
            blocks += [self.before_include(marker), f"{{% include_relative {name} %}}"]
        return blocks

    def entry(self, page):
        quote = self.draw.choice(["", "", '"'])
        return [
            f"- title: {page.label}",
            f"  url: {quote}{self.address_of(page)}{quote}",
        ]

    def navigation(self):
        nested, lines = self.chance(0.6), []
        for folder in sorted({page.folder for page in self.pages}):
            entries = [line for p in self.children(folder)[0] for line in self.entry(p)]
            if nested and folder:
                lines += [
                    f"- title: {posixpath.basename(folder).strip('_').title()}",
                    "  children:",
                ]
                entries = indented(entries, 4)
            lines += entries
        return "\n".join(lines) + "\n"

    def configure(self):
        config = CONFIG
        if self.expected.base:
            config += f"baseurl: {self.expected.base}\n"
        if self.pretty:
            config += "permalink: pretty\n"
        if self.pattern:
            config += f"collections:\n  guide:\n    output: true\n    permalink: {self.pattern}\n"
        self.files |= {
            "docs/_config.yml": config,
            "docs/_data/navigation.yml": self.navigation(),
            "docs/_layouts/default.html": LAYOUT,
        }

    @classmethod
    def build(cls, projects, scratch):
        return cls.drive(["ruby", DRIVERS / "jekyll.rb"], projects, scratch)
