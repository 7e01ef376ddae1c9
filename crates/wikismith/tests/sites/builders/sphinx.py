"""Sphinx, with nested toctrees and labels, and sometimes MyST pages among the others."""

import posixpath
import re

from generator import relative

from .driven import DRIVERS, Driven, installed
from .sphinx_myst import MystWriter
from .sphinx_rst import RstWriter

CONFIG = """project = "Plant"
exclude_patterns = ["_build", "_shared/*"]
templates_path = ["_templates"]
html_theme = "basic"
html_copy_source = False
html_use_index = False
"""
MYST = """extensions = ["myst_parser"]
myst_heading_anchors = 6
"""
LAYOUT = """<nav><a href="{{ pathto(root_doc) }}">Home</a>
{{ toctree(maxdepth=-1, collapse=False, includehidden=True, titles_only=True) }}</nav>
<main>{% block body %}{% endblock %}</main>
"""
TITLED_ENTRY = re.compile(r"^ *[\w ]+ goto\d{3} <.*>$", re.MULTILINE)
TOCTREE_HTML = re.compile(r'<div class="toctree-wrapper.*?</div>', re.DOTALL)


class Sphinx(Driven):
    unread = ("search.html",)
    has_includes = False
    has_own_ids = False
    has_html_ids = False
    has_redirects = False

    def choose(self):
        self.has_myst = self.chance(0.35)
        self.myst_shares = {}  # By folder.
        self.orphans = set()
        names = ["_shared/notice.rst", "_shared/notice.inc", "notice.rst.inc"]
        paths = {".rst": self.draw.choice(names)}
        paths |= {".md": "_shared/notice.md"} if self.has_myst else {}
        self.partials = {
            syntax: (path, self.add_partial(f"docs/{path}"))
            for syntax, path in paths.items()
        }

    def adapt(self, page):
        share = self.myst_shares.setdefault(page.folder, self.draw.choice([0.2, 0.8]))
        if not (self.has_myst and self.chance(share)):
            page.path = page.path.removesuffix(".md") + ".rst"
        if page.role != "index" and self.chance(0.12):
            self.orphans.add(page)
        for section in page.sections:
            if self.chance(0.6):
                form = self.draw.choice(["sec-{}", "sec-{}", "Sec_{}", "part.{}"])
                section.label = form.format(section.marker)
        if self.chance(0.2):
            page.sections[0].label = page.title.lower()

    def syntax(self, path):
        return posixpath.splitext(path)[1]

    def prose(self, text):
        return TITLED_ENTRY.sub("", text)

    def new_page_heading(self, heading, folder, paths):
        while not (near := [p for p in paths if posixpath.dirname(p) == folder]):
            folder = posixpath.dirname(folder)
        if sum(path.endswith(".md") for path in near) * 2 > len(near):
            return f"## {heading}"
        return f"{heading}\n{self.draw.choice('-~=') * len(heading)}"

    def page_text(self, page):
        writer = MystWriter if page.path.endswith(".md") else RstWriter
        return writer(self, page).text()

    def path_from(self, page, path):
        """A file's path or a document's name, as a directive or a role takes it."""
        return f"/{path}" if self.chance(0.3) else relative(path, page.folder)

    def name_from(self, page, target):
        return self.path_from(page, posixpath.splitext(target.path)[0])

    def entry(self, index, page):
        name = self.name_from(index, page)
        name += self.syntax(page.path) if self.chance(0.1) else ""
        return f"{page.label} <{name}>" if self.chance(0.4) else name

    def entries(self, index, folder):
        """Those of the folder, and of the folders in it that have no index of their own."""
        pages, folders = self.children(folder)
        pages = [page for page in pages if page is not index]
        if pages and self.orphans.isdisjoint(pages) and self.chance(0.25):
            entries = [self.path_from(index, posixpath.join(folder, "*"))]
        else:
            entries = [self.entry(index, p) for p in pages if p not in self.orphans]
        for inner in folders:
            first = self.children(inner)[0][0]
            if first.role == "index":
                entries.append(self.entry(index, first))
            else:
                entries += self.entries(index, inner)
        return entries

    def toctrees(self, index):
        """The options and the entries of each toctree of an index."""
        entries = self.entries(index, index.folder)
        cut = self.draw.randint(0, len(entries)) if self.chance(0.4) else 0
        for part in filter(None, [entries[:cut], entries[cut:]]):
            choices = [":maxdepth: 2", ":hidden:", ":caption: Contents", ":titlesonly:"]
            options = self.draw.sample(choices, self.draw.randint(0, 2))
            if any(entry.endswith("*") for entry in part):
                options.append(":glob:")
            yield options, part

    def configure(self):
        self.expected.listed -= {page.marker for page in self.orphans}
        self.files["docs/conf.py"] = CONFIG + (MYST if self.has_myst else "")
        self.files["docs/_templates/layout.html"] = LAYOUT

    @classmethod
    def build(cls, projects, scratch):
        python = installed("sphinx-build").with_name("python")
        return cls.drive([python, DRIVERS / "sphinx_build.py"], projects, scratch)

    @classmethod
    def output(cls, root, part):
        output = super().output(root, part)
        # A toctree is navigation, though it stands in the text.
        for page in output.pages:
            page.write_text(TOCTREE_HTML.sub(r"<nav>\g<0></nav>", page.read_text()))
        return output
