"""The everyday jobs, each with default arguments.

A job gives a command, or None where the site has nothing to do it on. It also changes `expected`,
a copy that is kept only if the program does the job.
"""

import posixpath
import re
from dataclasses import dataclass

from generator import HEADINGS
from markers import LABEL, LANGUAGE, PARAGRAPH, original


@dataclass
class Source:
    """A page as it is now."""

    path: str
    text: str

    def __post_init__(self):
        self.id = posixpath.splitext(self.path)[0]
        self.folder = posixpath.dirname(self.path)
        self.markers = PARAGRAPH.findall(self.text)
        self.marker = self.markers[0]


class Jobs:
    def __init__(self, site, project, files, expected):
        self.site, self.project, self.expected = site, project, expected
        self.draw = site.draw
        self.texts = {
            file: content.decode()
            for file, content in files.items()
            if file.endswith((".md", ".mdx", ".rst"))
        }
        sources = [
            Source(file.removeprefix(f"{site.folder}/"), text)
            for file, text in self.texts.items()
            if file.startswith(f"{site.folder}/") and PARAGRAPH.search(text)
        ]
        self.pages = [page for page in sources if page.marker in expected.pages]
        self.snippets = {page.marker for page in site.with_roles("snippet")}
        self.indexes = {page.marker for page in site.with_roles("index")}

    def pick(self, choices):
        return self.draw.choice(choices) if choices else None

    def movable(self):
        return [page for page in self.pages if page.marker not in self.indexes]

    def folders(self):
        folders = set()
        for page in self.pages:
            parts = page.path.split("/")[: -2 if self.site.is_bundle(page.path) else -1]
            folders |= {"/".join(parts[: end + 1]) for end in range(len(parts))}
        return sorted(folders)

    def receiver(self, source):
        """A page that can take text with links."""
        barred = self.snippets | {source.marker}
        if self.site.falls_back:
            barred |= self.expected.translated
        pages = [page for page in self.pages if page.marker not in barred]
        syntax = self.site.syntax(source.path)
        alike = [page for page in pages if self.site.syntax(page.path) == syntax]
        # Another syntax is a reason to refuse, which should stay rare.
        return self.pick(pages if alike == pages or self.site.chance(0.15) else alike)

    def sections(self, page):
        """The outline below the title. The stub that an extract leaves has no marker."""
        outline = self.project.call("read", page.id, "--outline").get("sections", [])
        lines = page.text.splitlines()
        starts = [section["line"] for section in outline] + [len(lines) + 1]
        for section, end in zip(outline, starts[1:], strict=True):
            found = PARAGRAPH.findall("\n".join(lines[section["line"] : end - 1]))
            own = [marker for marker in found if marker not in self.expected.repeatable]
            section["marker"] = own[0] if own else None
        return [
            section
            for section in outline
            if section["marker"] != page.marker
            and not section["anchor"].startswith("(")
        ]

    def some_section(self):
        for page in self.draw.sample(self.pages, len(self.pages)):
            outline = self.sections(page)
            if section := self.pick([found for found in outline if found["marker"]]):
                return page, section, outline
        return None, None, []

    def moved(self, page):
        if not self.site.lists_moved_pages:
            self.expected.listed.discard(page.marker)

    def move_by_id(self, page=None):
        if not (page := page or self.pick(self.movable())):
            return None
        number = self.site.new_marker()
        folder = self.draw.choice(["", *self.folders(), f"new-{number}/deep"])
        new_id = posixpath.join(folder, f"moved-{number}")
        if self.site.is_bundle(page.path) and self.site.chance(0.7):
            new_id += "/index"
        self.moved(page)
        return ["move", page.id, "--new-id", new_id]

    def move_by_title(self, page=None):
        if not (page := page or self.pick(self.movable())):
            return None
        return ["move", page.id, f"Retitled {self.site.new_marker()}"]

    def move_with_redirect(self):
        if not self.site.has_redirects or not (page := self.pick(self.movable())):
            return None
        self.expected.addresses[self.site.address(page.path, page.text)] = page.marker
        move = self.draw.choice([self.move_by_id, self.move_by_title])
        return [*move(page), "--redirect"]

    def move_folder(self):
        if not (folder := self.pick(self.folders())):
            return None
        outside = [f for f in self.folders() if not f"{f}/".startswith(f"{folder}/")]
        parent = self.draw.choice(["", posixpath.dirname(folder), *outside])
        new_id = posixpath.join(parent, f"area-{self.site.new_marker()}")
        named = self.site.names_folder(folder)
        for page in self.pages:
            if page.path.startswith(f"{folder}/") and not named:
                self.moved(page)
        return ["move", f"{folder}/", "--new-id", f"{new_id}/"]

    def rename_heading(self):
        page, section, _ = self.some_section()
        if not page:
            return None
        names = [name for name in HEADINGS if name != section["heading"]]
        name = self.draw.choice(
            [self.draw.choice(names), f"Step {self.site.new_marker()}"]
        )
        return [*edit(page, section, "rename"), name]

    def move_section_within(self):
        page, section, outline = self.some_section()
        if not page:
            return None
        start = outline.index(section)
        end = start + 1
        while end < len(outline) and outline[end]["level"] > section["level"]:
            end += 1
        places = [("move_before", other) for other in outline[:start]]
        places += [("move_after", other) for other in outline[end:]]
        if not places:
            return None
        operation, target = self.draw.choice(places)
        return [*edit(page, section, operation), "--target", target["anchor"]]

    def move_section_away(self):
        page, section, _ = self.some_section()
        if not page or not (receiver := self.receiver(page)):
            return None
        where = ["--target-page", receiver.id]
        outline = self.sections(receiver)
        target = self.pick([None, *outline])
        # A sibling of the same name is a reason to refuse, which should stay rare.
        twin = section["heading"], (target or section)["level"]
        twins = [
            found for found in outline if (found["heading"], found["level"]) == twin
        ]
        if twins and self.site.chance(0.8):
            return None
        if not target:
            return edit(page, section, "move_after") + where
        operation = self.draw.choice(["move_before", "move_after"])
        return [*edit(page, section, operation), *where, "--target", target["anchor"]]

    def extract(self):
        page, section, _ = self.some_section()
        if not page:
            return None
        marker = section["marker"]
        self.expected.pages.add(marker)
        if self.site.lists_new_pages and page.marker in self.expected.listed:
            self.expected.listed.add(marker)
        # The title becomes the label of the link that is left behind.
        title = f"Part {self.site.new_marker()} goto{marker}"
        return [*edit(page, section, "extract"), title]

    def merge(self):
        page = self.pick(self.movable())
        if not page or not (receiver := self.receiver(page)):
            return None
        self.expected.merge_page(page.marker, receiver.marker)
        # A move that a slug made harmless has left no redirect, and a merge adds none.
        if self.expected.addresses:
            self.expected.addresses.pop(self.site.address(page.path, page.text), None)
        return ["delete", page.id, "--merge-into", receiver.id]

    def is_linked(self, page):
        own = set(page.markers)
        # Sphinx shows such a link by its page's title, which a move may have changed.
        untitled = re.compile(rf"`(\S*/)?{re.escape(posixpath.basename(page.id))}`")
        return any(
            own & set(LABEL.findall(self.site.prose(text))) or untitled.search(text)
            for file, text in self.texts.items()
            if file != f"{self.site.folder}/{page.path}"
            and posixpath.basename(file) not in self.site.navigation_pages
        )

    def delete(self):
        pages = [page for page in self.movable() if page.marker not in self.snippets]
        if not (page := self.pick([p for p in pages if not self.is_linked(p)])):
            return None
        gone = set(page.markers)
        for text in self.texts.values():
            if page.marker + LANGUAGE in (markers := PARAGRAPH.findall(text)):
                gone |= set(map(original, markers))
        self.expected.end_page(page.marker)
        self.expected.end_paragraphs(gone)
        return ["delete", page.id]

    def create(self):
        top, lower = self.site.new_marker(), self.site.new_marker()
        self.expected.paragraphs |= {top, lower}
        self.expected.pages.add(top)
        name = self.draw.choice(HEADINGS)
        folder = self.draw.choice(["", *self.folders()])
        neighbours = {page.marker for page in self.pages if page.folder == folder}
        if self.site.lists_new_page(neighbours & self.expected.listed):
            self.expected.listed.add(top)
        heading = self.site.new_page_heading(name, folder, [p.path for p in self.pages])
        text = f"para{top} is new.\n\n{heading}\n\npara{lower} is new too.\n"
        return ["add", f"Fresh {top}", text, *(["--space", folder] if folder else [])]


def edit(page, section, operation):
    return ["edit", page.id, "--section", section["anchor"], "--operation", operation]


JOBS = {
    "move-by-id": Jobs.move_by_id,
    "move-by-title": Jobs.move_by_title,
    "move-with-redirect": Jobs.move_with_redirect,
    "move-folder": Jobs.move_folder,
    "rename-heading": Jobs.rename_heading,
    "move-section-within": Jobs.move_section_within,
    "move-section-away": Jobs.move_section_away,
    "extract": Jobs.extract,
    "merge": Jobs.merge,
    "delete": Jobs.delete,
    "create": Jobs.create,
}
