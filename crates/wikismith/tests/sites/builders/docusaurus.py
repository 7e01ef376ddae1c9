"""Docusaurus, with sidebars, a navbar, imports, number prefixes and client redirects.

A build takes seconds to start, so one site hosts many projects, each as a plugin instance. That
is why each project's docs are served under the project's own name.
"""

import json
import os
import posixpath
import re
import shutil
from pathlib import Path

from generator import relative
from project import run

from .base import Builder, Output
from .spelling import dotted, indented, setting

HOST = Path(__file__).with_name("docusaurus-host")
CONFIG = """const config = {{
  title: 'Plant',
  url: 'https://example.com',
  baseUrl: '/',
  onBrokenLinks: 'throw',
  onBrokenAnchors: 'throw',
  markdown: {{hooks: {{onBrokenMarkdownLinks: 'throw'}}}},
  presets: [
    [
      'classic',
      {{
        docs: {{routeBasePath: '{route}', sidebarPath: './sidebars.js'}},
        blog: false,
      }},
    ],
  ],
  plugins: [
    [
      '@docusaurus/plugin-client-redirects',
      {{
        redirects: [
{redirects}
        ],
      }},
    ],
  ],
  themeConfig: {{
    navbar: {{
      items: [
{items}
      ],
    }},
  }},
}};

{export} config;
"""
TABS = ["import Tabs from '@theme/Tabs';", "import TabItem from '@theme/TabItem';"]


class Docusaurus(Builder):
    batch = 25

    def choose(self):
        self.route = f"site-{self.seed}"
        self.sidebar = self.draw.choice(["explicit", "explicit", "generated", "mixed"])
        self.lists_moved_pages = self.sidebar != "mixed"
        self.numbered = self.chance(0.4)
        self.partial = self.add_partial("docs/_shared/_notice.mdx")

    def adapt(self, page):
        if page.role != "snippet" and self.chance(0.3):
            page.front_matter["title"] = page.title
        if self.chance(0.35):
            page.path += "x"
        if page.role in ("plain", "lonely") and self.chance(0.25):
            name = f"the-{page.title.lower()}"
            key, value = self.draw.choice([("id", name), ("slug", f"/{name}")])
            page.front_matter[key] = value
        if self.numbered:
            page.path = re.sub("^guide/", "01-guide/", page.path)
            if page.role != "index":
                name = f"{self.pages.index(page):02}-{posixpath.basename(page.path)}"
                page.path = posixpath.join(page.folder, name)

    def address(self, path, text):
        if slug := setting("slug", text):
            return f"/{self.route}{slug}"
        if posixpath.basename(doc_id(path, "")) == "index":
            return f"/{self.route}/" + doc_id(path, "").removesuffix("index")
        return f"/{self.route}/{doc_id(path, text)}"

    def id_of(self, page):
        return doc_id(page.path, self.front_matter(page))

    def destination(self, page, target, fragment):
        path = relative(target.path, page.folder)
        forms = [dotted(path), dotted(path), f"/{target.path}", self.address_of(target)]
        if target.role != "index":
            forms += [
                path,
                dotted(relative(self.address_of(target), self.base_of(page))),
            ]
        return self.draw.choice(forms) + fragment

    def href(self, page, target):
        return self.address_of(target)

    def needs_html(self, section):
        # The check of Markdown links knows no ids but those of headings.
        return bool(section.html_id)

    def picture_source(self, page, marker, html):
        if html or self.chance(0.3):
            self.add_picture(f"static/img/{self.route}/{marker}.png", marker)
            return f"/img/{self.route}/{marker}.png"
        return dotted(super().picture_source(page, marker, html))

    def markdown_link(self, page, label, destination):
        # A picture is bundled only where it is written inline.
        if label.startswith("pic"):
            return f"[{label}]({destination})"
        return super().markdown_link(page, label, destination)

    def component(self, page, name, path):
        if not any(line.startswith(f"import {name} ") for line in page.imports):
            forms = [dotted(relative(path, page.folder)), f"@site/docs/{path}"]
            page.imports.append(f"import {name} from '{self.draw.choice(forms)}';")
        return f"<{name} />"

    def include(self, page, snippet):
        return self.component(page, "Snippet", snippet.path)

    def extras(self, page):
        blocks = []
        if self.chance(0.1):
            blocks.append(self.before_include(self.partial))
            blocks.append(self.component(page, "Notice", "_shared/_notice.mdx"))
        if page.path.endswith(".mdx") and self.chance(0.4):
            page.imports += [line for line in TABS if line not in page.imports]
            text = f"{self.sentence()} See {self.link(page)}."
            blocks.append(
                f'<Tabs>\n<TabItem value="a">\n\n{text}\n\n</TabItem>\n</Tabs>'
            )
        if self.chance(0.1):
            blocks.append(f":::note\n\n{self.sentence()} See {self.link(page)}.\n\n:::")
        return blocks

    def items(self, folder):
        pages, folders = self.children(folder)
        if self.sidebar == "generated" or (
            self.sidebar == "mixed" and "gear" in folder
        ):
            return [f"{{type: 'autogenerated', dirName: '{folder or '.'}'}},"]
        lines = [
            f"{{type: 'doc', id: '{self.id_of(page)}', label: '{page.label}'}},"
            if self.chance(0.3)
            else f"'{self.id_of(page)}',"
            for page in pages
            if not (folder and page.role == "index")
        ]
        for inner in folders:
            lines += self.category(inner)
        return lines

    def category(self, folder):
        lines = ["type: 'category',", f"label: '{posixpath.basename(folder)}',"]
        first = self.children(folder)[0][0]
        if first.role == "index":
            lines.append(f"link: {{type: 'doc', id: '{self.id_of(first)}'}},")
        lines += ["items: [", *indented(self.items(folder)), "],"]
        return ["{", *indented(lines), "},"]

    def configure(self):
        export = self.draw.choice(["export default", "module.exports ="])
        sidebar = "\n".join(indented(self.items(""), 4))
        self.files["sidebars.js"] = f"{export} {{\n  main: [\n{sidebar}\n  ],\n}};\n"
        redirects = []
        for name, page in self.redirected():
            old = f"/{self.route}/{name}"
            redirects.append(f"{{from: '{old}', to: '{self.address_of(page)}'}},")
            self.expected.addresses[old] = page.marker
        by_id, by_address = self.draw.sample(self.pages, 2)
        items = [
            f"{{type: 'doc', docId: '{self.id_of(by_id)}', label: '{by_id.label}'}},",
            f"{{to: '{self.address_of(by_address)}', label: '{by_address.label}'}},",
        ]
        self.files["docusaurus.config.js"] = CONFIG.format(
            route=self.route,
            redirects="\n".join(indented(redirects, 10)),
            items="\n".join(indented(items, 8)),
            export=export,
        )
        if self.chance(0.3):
            snippet = self.with_roles("snippet")[0]
            self.files["src/pages/about.mdx"] = (
                f"import Snippet from '../../docs/{snippet.path}';\n\n# About\n\n"
                f"{self.before_include(snippet.marker)}\n\n<Snippet />\n"
            )

    @classmethod
    def build(cls, projects, scratch):
        """Builds again without the projects that an error names, until the rest pass."""
        host = scratch / "host"
        shutil.copytree(HOST, host)
        program = shutil.which("docusaurus")
        assert program, "There is no Docusaurus on PATH: see scripts/ensure-builders"
        (host / "node_modules").symlink_to(Path(program).parent.parent)
        for project in projects:
            copy_project(project, host / "projects" / project.name)
        outputs, groups = {}, [[project.name for project in projects]]
        while groups:
            names = groups.pop()
            root = scratch / f"output-{names[0]}-{len(names)}"
            log = build_host(host, names, root)
            if log is None:
                outputs |= {name: cls.output(root, root / name) for name in names}
            elif blamed := blame(log, names):
                outputs |= {name: Output(failure=text) for name, text in blamed.items()}
                rest = [name for name in names if name not in blamed]
                groups += [rest] if rest else []
            else:
                groups += [names[: len(names) // 2], names[len(names) // 2 :]]
        return [outputs[project.name] for project in projects]


def copy_project(project, copy):
    shutil.copytree(project, copy)
    for page in [*copy.rglob("*.md"), *copy.rglob("*.mdx")]:
        text = page.read_text().replace("@site/", f"@site/projects/{project.name}/")
        page.write_text(text)


def build_host(host, names, root):
    """The error, if there is one."""
    done = run(
        ["docusaurus", "build", "--no-minify", "--out-dir", root],
        host,
        host,
        PROJECTS=json.dumps(names),
        NO_COLOR="1",
        NO_UPDATE_NOTIFIER="1",
    )
    if done.returncode == 0:
        return None
    log = done.stderr.replace(f"{host}{os.sep}", "")
    log = log[max(log.find("[ERROR]"), 0) :].partition("Valid paths you can")[0]
    log = re.sub(r"Available doc\w* ids are:(\n *- .*)*", "", log)
    return re.sub(r"(?m)^[\s│]*(at .*|\.\.\. .*)?\n", "", log)


def blame(log, names):
    """The projects that an error names, each with its part of it."""
    blamed = {}
    for name in names:
        if found := re.search(
            rf"(?m)^.*\b{name}\b.*(\n(?!.*\b(?!{name}\b)site-\d).*)*", log
        ):
            blamed[name] = found[0][:800]
    if len(names) == 1 or len(blamed) == 1:
        return {next(iter(blamed), names[0]): log[:1600] or "no message"}
    return blamed


def doc_id(path, text):
    *folders, name = re.sub(r"(^|/)\d+-", r"\1", posixpath.splitext(path)[0]).split("/")
    return "/".join([*folders, setting("id", text) or name])
