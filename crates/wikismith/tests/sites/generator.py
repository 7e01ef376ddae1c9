"""Makes a small project from a seed. Each builder's subclass says how things are spelled."""

import base64
import itertools
import json
import posixpath
import random

import github
from markers import LANGUAGE
from model import Expected, Page, Section

NAMES = ["pump", "valve", "boiler", "filter", "gauge", "hose", "tank", "drain", "fan"]
# Few, so that headings of one name meet on a page.
HEADINGS = ["Setup", "Usage", "Limits", "Spare parts", "What's next?"]
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def relative(target, folder):
    """The way from a folder to a file or an address, which keeps its closing slash."""
    path = posixpath.relpath(f"/{target}", f"/{folder}")
    return path + "/" if target.endswith("/") else path


class Site:
    folder = "docs"
    home = "index.md"
    index = "index.md"
    repeat_separator = "-"
    navigation_pages = ()  # Markdown files whose links are no prose.
    has_includes = True
    has_footnotes = True
    has_own_ids = True
    has_html_ids = True
    has_redirects = True
    has_translations = False
    # Untranslated pages are built in each language, and their links then lead to translations.
    # A fragment cannot be right for both, so nothing makes one for a translated page.
    falls_back = False
    lists_new_pages = True
    # Not so where a page can leave the one folder that a sidebar lists by itself.
    lists_moved_pages = True

    # What a builder must or may say.

    def choose(self):
        """Picks the site's settings, before there are pages."""

    def adapt(self, page):
        """Changes a planned page's path or front matter."""

    def slug(self, heading):
        return github.slug(heading)

    def syntax(self, path):
        """Text may be refused a move between pages that differ in this."""
        return "markdown"

    def prose(self, text):
        """A page without the navigation that stands in it."""
        return text

    def new_page_heading(self, heading, folder, paths):
        """A heading for a page that is added to a folder, among the pages of these paths."""
        return f"## {heading}"

    def lists_new_page(self, listed_neighbours):
        return self.lists_new_pages

    def address(self, path, text):
        """Where the page with this path and text is served."""
        raise NotImplementedError

    def destination(self, page, target, fragment):
        """What a Markdown link holds."""
        return relative(target.path, page.folder) + fragment

    def href(self, page, target):
        """What an HTML link holds."""
        return relative(self.address_of(target), self.base_of(page))

    def picture_source(self, page, marker, html):
        folder = self.draw.choice(["img", page.folder])
        path = posixpath.join(folder, f"{marker}.png")
        self.add_picture(f"{self.folder}/{path}", marker)
        return relative(path, self.base_of(page) if html else page.folder)

    def include(self, page, snippet):
        raise NotImplementedError

    def extras(self, page):
        """Blocks in the builder's own syntax, for the end of a section."""
        return []

    def translation_file(self, page):
        return f"{self.folder}/{page.path.removesuffix('.md')}.{LANGUAGE}.md"

    def configure(self):
        """Adds the builder's own files."""
        raise NotImplementedError

    # The plan.

    def __init__(self, seed):
        self.seed = seed
        self.draw = random.Random(f"{type(self).__name__} {seed}")
        self.numbers = itertools.count(1)
        self.files = {}
        self.expected = Expected()
        self.choose()
        self.pages = self.plan_pages()
        for page in self.pages:
            self.adapt(page)
        for page in self.pages:
            self.files[f"{self.folder}/{page.path}"] = self.page_text(page)
            if page.translated:
                self.files[self.translation_file(page)] = self.translation_text(page)
        self.expected.pages = {page.marker for page in self.pages}
        self.expected.translated = {p.marker for p in self.pages if p.translated}
        if self.lists_new_pages:
            self.expected.listed = set(self.expected.pages)
        self.files["README.md"] = self.readme_text()
        self.configure()

    def chance(self, share):
        return self.draw.random() < share

    def new_marker(self):
        return f"{next(self.numbers):03}"

    def plan_pages(self):
        folders = ["guide", "guide/gear", "reference"][: self.draw.randint(2, 3)]
        pages = [self.plan_page(self.home, "Home", "index")]
        for folder in folders:
            if self.chance(0.5):
                title = posixpath.basename(folder).title()
                pages.append(self.plan_page(f"{folder}/{self.index}", title, "index"))
        count = max(5, self.draw.randint(6, 10) - len(pages))
        roles = [
            "lonely",
            "snippet" if self.has_includes else "plain",
            "plain",
            "plain",
        ]
        roles += self.draw.choices(["plain", "lonely"], [2, 1], k=count - len(roles))
        self.draw.shuffle(roles)
        places = folders + self.draw.choices(["", *folders], k=count - len(folders))
        names = self.draw.sample(NAMES, count)
        for place, name, role in zip(places, names, roles, strict=True):
            path = posixpath.join(place, f"{name}.md")
            pages.append(self.plan_page(path, name.title(), role))
        return pages

    def plan_page(self, path, title, role):
        page = Page(path, title, role, [Section(self.new_marker())])
        if role == "snippet":
            return page
        page.translated = self.has_translations and (
            path == self.home or self.chance(0.4)
        )
        number = github.numberer(self.repeat_separator)
        for position in range(self.draw.randint(2, 4)):
            level = 3 if position and self.chance(0.3) else 2
            section = Section(self.new_marker(), level, self.draw.choice(HEADINGS))
            if self.has_own_ids and self.chance(0.1):
                section.own_id = f"own-{section.marker}"
            elif self.has_html_ids and self.chance(0.15):
                section.html_id = f"old-{section.marker}"
            section.anchor = section.own_id or number(self.slug(section.heading))
            page.sections.append(section)
        return page

    def with_roles(self, *roles):
        return [page for page in self.pages if page.role in roles]

    def children(self, folder):
        """A folder's pages, with its index first, and the folders in it."""
        folders = {page.folder for page in self.pages if not self.is_bundle(page.path)}
        inner = [f for f in sorted(folders) if f and posixpath.dirname(f) == folder]
        return [page for page in self.pages if page.folder == folder], inner

    def is_bundle(self, path):
        """Whether this is a page that has a folder to itself."""
        return False

    def names_folder(self, folder):
        """Whether the navigation follows this folder when it moves."""
        return folder in {page.folder for page in self.pages}

    def address_of(self, page):
        return self.address(page.path, self.front_matter(page))

    def base_of(self, page):
        return posixpath.dirname(self.address_of(page))

    def redirected(self):
        """Some pages, each with a name that it once had."""
        pages = self.draw.sample(self.with_roles("plain", "lonely"), 2)
        return [(f"former-{page.marker}", page) for page in pages]

    # The text.

    def front_matter(self, page):
        lines = [f"{k}: {json.dumps(v)}\n" for k, v in page.front_matter.items()]
        return f"---\n{''.join(lines)}---" if lines else ""

    def page_text(self, page):
        if page.role == "snippet":
            self.expected.repeatable.add(page.marker)
            return self.sentence(page.marker) + "\n"
        blocks = [] if "title" in page.front_matter else [f"# {page.title}"]
        for section in page.sections:
            if section.html_id:
                blocks.append(f'<a id="{section.html_id}"></a>')
            if section.heading:
                own_id = f" {{#{section.own_id}}}" if section.own_id else ""
                blocks.append(f"{'#' * section.level} {section.heading}{own_id}")
            blocks += self.body(page, section)
        head = [self.front_matter(page), "\n".join(page.imports)]
        return "\n\n".join(filter(None, head + blocks + page.definitions)) + "\n"

    def sentence(self, marker=None):
        marker = marker or self.new_marker()
        self.expected.paragraphs.add(marker)
        return f"para{marker} is about the {self.draw.choice(NAMES)}."

    def body(self, page, section):
        words = [self.sentence(section.marker)]
        words += [f"See {self.link(page)}." for _ in range(self.draw.randint(0, 2))]
        if self.has_footnotes and self.chance(0.2):
            words.append(f"Mind this.{self.footnote(page)}")
        blocks = [" ".join(words)]
        if self.chance(0.25):
            blocks.append(f"{self.sentence()} {self.picture(page)}")
        if self.chance(0.1):
            blocks.append(f"- {self.sentence()}\n- {self.link(page)}")
        if self.has_includes and self.chance(0.12):
            snippet = self.with_roles("snippet")[0]
            blocks += [self.before_include(snippet.marker), self.include(page, snippet)]
        return blocks + self.extras(page)

    def before_include(self, included):
        marker = self.new_marker()
        self.expected.includes[marker] = included
        return self.sentence(marker)

    def add_partial(self, file, form="{}"):
        """Adds a file for pages to include that is no page itself, and gives its marker."""
        marker = self.new_marker()
        self.expected.repeatable.add(marker)
        self.files[file] = form.format(f"para{marker} is shared.") + "\n"
        return marker

    def link_target(self, page):
        targets = self.with_roles("plain", "index")
        target = page if self.chance(0.15) else self.draw.choice(targets)
        whole = self.chance(0.3) or (self.falls_back and target.translated)
        return target, self.draw.choice(
            target.sections[:1] if whole else target.sections[1:]
        )

    def needs_html(self, section):
        return False

    def link(self, page):
        target, section = self.link_target(page)
        label, anchor = f"goto{section.marker}", section.html_id or section.anchor
        fragment = f"#{anchor}" if anchor else ""
        on_page = target is page and fragment
        if self.chance(0.15) or self.needs_html(section):
            href = fragment if on_page else self.href(page, target) + fragment
            return f'<a href="{href}">{label}</a>'
        destination = fragment if on_page else self.destination(page, target, fragment)
        return self.markdown_link(page, label, destination)

    def markdown_link(self, page, label, destination):
        title = ' "More"' if self.chance(0.1) else ""
        if self.chance(0.7):
            return f"[{label}]({destination}{title})"
        # Every page has the same names, so they clash when text moves.
        name = f"ref{len(page.definitions) + 1}"
        page.definitions.append(f"[{name}]: {destination}{title}")
        return f"[{label}][{name}]"

    def footnote(self, page):
        notes = [text for text in page.definitions if text.startswith("[^")]
        if notes and self.chance(0.4):
            return self.draw.choice(notes).partition(":")[0]
        marker = self.new_marker()
        self.expected.repeatable.add(marker)
        name = self.draw.choice([f"[^{len(notes) + 1}]", f"[^note-{len(notes) + 1}]"])
        link = f" See {self.link(page)}." if self.chance(0.4) else ""
        page.definitions.append(f"{name}: {self.sentence(marker)}{link}")
        return name

    def add_picture(self, file, marker):
        self.files[file] = PNG + marker.encode()

    def picture(self, page):
        marker, html = f"pic{self.new_marker()}", self.chance(0.4)
        source = self.picture_source(page, marker, html)
        if not html:
            return "!" + self.markdown_link(page, marker, source)
        return self.draw.choice(
            [
                f'<img src="{source}" alt="{marker}" />',
                f'<img src="{source}" srcset="{source} 1x, {source} 2x" alt="{marker}" />',
                f'<picture><source srcset="{source}" /><img src="{source}" alt="{marker}" /></picture>',
            ]
        )

    def translation_text(self, page):
        title = f"{page.title} auf Deutsch"
        in_front = "title" in page.front_matter
        blocks = [f"---\ntitle: {title}\n---" if in_front else f"# {title}"]
        target = self.draw.choice(
            [other for other in self.with_roles("plain", "index") if other.translated]
        )
        link = f"[goto{target.marker}]({self.translated_destination(page, target)})"
        blocks.append(f"{self.sentence(page.marker + LANGUAGE)} Siehe {link}.")
        blocks += ["## Hinweise", self.sentence(self.new_marker() + LANGUAGE)]
        return "\n\n".join(blocks) + "\n"

    def translated_destination(self, page, target):
        return relative(target.path, page.folder)

    def readme_text(self):
        readme, links = Page("README.md", "Project", "plain", []), []
        for target in self.draw.sample(self.with_roles("plain", "index"), 3):
            number, anchors = github.numberer(), {target.marker: ""}
            for section in target.sections[1:]:
                if not section.own_id:
                    anchor = number(github.slug(section.heading))
                    anchors[section.marker] = f"#{section.html_id or anchor}"
            marker, fragment = self.draw.choice(list(anchors.items()))
            start = self.draw.choice(["", "", "./", "/"])
            destination = f"{start}{self.folder}/{target.path}{fragment}"
            links.append(
                "- " + self.markdown_link(readme, f"goto{marker}", destination)
            )
        return "\n\n".join(["# Project", "\n".join(links), *readme.definitions]) + "\n"
