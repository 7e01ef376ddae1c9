"""The plan of a generated site, and what must be true of it once it is built."""

import posixpath
from dataclasses import dataclass, field

from markers import LANGUAGE


@dataclass(eq=False)
class Section:
    marker: str
    level: int = 1
    heading: str = ""
    anchor: str = ""  # The builder's id; a page's top has none.
    own_id: str = ""  # Written as {#id}.
    html_id: str = ""  # Written as <a id> above the heading.
    label: str = ""  # Its name in the whole site, as Sphinx has them.


@dataclass(eq=False)
class Page:
    path: str  # From the pages' folder.
    title: str
    # "index" stands for a folder, other pages include a "snippet", and no prose links to a
    # "lonely" page. The rest are "plain".
    role: str
    sections: list[Section]  # The first is the page's top.
    translated: bool = False
    front_matter: dict = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)

    @property
    def marker(self):
        return self.sections[0].marker

    @property
    def folder(self):
        return posixpath.dirname(self.path)

    @property
    def label(self):
        return f"{self.title} goto{self.marker}"


@dataclass
class Expected:
    """All by marker. A page is known by its first paragraph's."""

    base: str = ""  # The site is served below it, and addresses are given without it.
    clean_urls: bool = False  # The server adds `.html`.
    paragraphs: set = field(default_factory=set)
    repeatable: set = field(default_factory=set)  # Footnotes and included text.
    includes: dict = field(default_factory=dict)  # A paragraph, and the one after it.
    pages: set = field(default_factory=set)
    listed: set = field(default_factory=set)  # In the navigation.
    translated: set = field(default_factory=set)
    addresses: dict = field(default_factory=dict)  # An old one, and its page.
    heirs: dict = field(
        default_factory=dict
    )  # A merged page, and those that took it in.

    def stand_ins(self, marker):
        """Where a menu or a redirect may lead for a page. Neither need follow a mere section."""
        return {marker} | self.heirs.get(marker, set())

    def merge_page(self, marker, receiver):
        self.end_page(marker)
        for page in {marker, *self.heirs}:
            if marker in (stand_ins := self.stand_ins(page)):
                self.heirs[page] = stand_ins | {receiver}

    def end_page(self, marker):
        for markers in (self.pages, self.listed, self.translated):
            markers.discard(marker)

    def end_paragraphs(self, markers):
        self.paragraphs -= {*markers, *(marker + LANGUAGE for marker in markers)}
        self.includes = {a: b for a, b in self.includes.items() if a not in markers}
        self.addresses = {
            address: page
            for address, page in self.addresses.items()
            if not self.stand_ins(page) & markers
        }


@dataclass(frozen=True)
class Problem:
    kind: str
    text: str
