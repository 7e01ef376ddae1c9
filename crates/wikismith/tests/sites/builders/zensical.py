"""Zensical, which has MkDocs' pages and its settings in TOML."""

import posixpath

from generator import relative
from project import run

from .base import Builder, Output
from .driven import failure
from .mkdocs import MkDocs
from .spelling import block

CONFIG = """[project]
site_name = "Plant"
site_url = "https://example.com/"
{docs_dir}
# The order in which to read.
{nav}

[project.theme]
custom_dir = "theme"

[project.validation]
unresolved_references = true
unresolved_footnotes = true
{absolute_links}
{extensions}
{redirects}
"""
EXTENSIONS = [
    """[project.markdown_extensions]
admonition = {{}}
attr_list = {{}}
footnotes = {{}}
pymdownx.snippets.check_paths = true
pymdownx.snippets.base_path = ["{base_path}"]
""",
    """[project.markdown_extensions.admonition]
[project.markdown_extensions.attr_list]
[project.markdown_extensions.footnotes]
[project.markdown_extensions.pymdownx.snippets]
check_paths = true
base_path = ["{base_path}"]
""",
]
THEME = """<nav>{% for item in nav.items recursive %}
{% if item.children %}{{ loop(item.children) }}
{% elif item.url is not none %}<a href="{{ item.url | url }}">{{ item.title }}</a>{% endif %}
{% endfor %}</nav>
<main>{{ page.content }}</main>
"""


class Zensical(MkDocs):
    falls_back = False

    def choose(self):
        self.folder = self.draw.choice(["docs", "docs", "manual"])
        self.links_from_top = self.chance(0.3)
        self.snippets_from_docs = self.chance(0.4)

    # Unlike MkDocs, it takes paths in HTML from the page's file, as it does those in Markdown.

    def href(self, page, target):
        return relative(target.path, page.folder)

    def picture_source(self, page, marker, html):
        return Builder.picture_source(self, page, marker, html=False)

    def entry(self, page, path):
        quote = self.draw.choice(['"', '"', "'"])
        value = f"{quote}{path}{quote}"
        return f'{{ "{page.label}" = {value} }},' if self.chance(0.6) else f"{value},"

    def nav(self, folder):
        pages, folders = self.children(folder)
        lines = [self.entry(page, page.path) for page in pages]
        for inner in folders:
            key = self.draw.choice(['"{}"', "{}"]).format(
                posixpath.basename(inner).title()
            )
            entries = self.nav(inner)
            if self.chance(0.25):
                inline = " ".join(map(str.strip, entries)).removesuffix(",")
                lines.append(f"{{ {key} = [{inline}] }},")
            else:
                lines += block(f"{{ {key} = [", entries, "] },")
        return lines

    def redirects(self):
        pairs = []
        for name, page in self.redirected():
            pairs.append(f'"{name}.md" = "{page.path}"')
            self.expected.addresses[f"/{name}/"] = page.marker
        if self.chance(0.7):
            return "\n".join(["[project.plugins.redirects.redirect_maps]", *pairs])
        return f"[project.plugins.redirects]\nredirect_maps = {{ {', '.join(pairs)} }}"

    def configure(self):
        base_path = self.folder if self.snippets_from_docs else "."
        from_top = 'absolute_links = "relative_to_docs"\n'
        self.files["zensical.toml"] = CONFIG.format(
            docs_dir="" if self.folder == "docs" else f'docs_dir = "{self.folder}"\n',
            nav="\n".join(block("nav = [", self.nav(""), "]")),
            absolute_links=from_top if self.links_from_top else "",
            extensions=self.draw.choice(EXTENSIONS).format(base_path=base_path),
            redirects=self.redirects(),
        )
        self.files["theme/main.html"] = THEME

    @classmethod
    def build(cls, projects, scratch):
        outputs = []
        for project in projects:
            done = run(["zensical", "build", "--strict"], project, scratch)
            if done.returncode or "Warning" in done.stderr:
                log = done.stderr.partition("Traceback")[0] or done.stderr[-800:]
                text = f"exit status {done.returncode}: {failure(log, project)}"
                outputs.append(Output(failure=text))
            else:
                outputs.append(cls.output(project / "site", project / "site"))
        return outputs

    @classmethod
    def output(cls, root, part):
        output = super().output(root, part)
        # This is how it spells an index page's link to itself.
        for page in output.pages:
            page.write_text(page.read_text().replace('href=""', 'href="./"'))
        return output
