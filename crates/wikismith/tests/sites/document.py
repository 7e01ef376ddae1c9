"""What the crawler needs of an HTML page."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from markers import LABEL, PARAGRAPH, original

# Source that a builder shows as it is when a definition or a file is missing.
UNRENDERED = re.compile(r"\S*(?:\]\[|\]\(|\[\^|\[goto|--8<--|\{[{%]|<<<|`)\S*")
LABEL_AFTER = re.compile(rf"\s\(({LABEL.pattern})\)")


@dataclass
class Link:
    url: str
    in_navigation: bool
    in_text: bool
    label: str = ""


class Document(HTMLParser):
    """Its text is what stands in <main> and not in <nav>."""

    def __init__(self, html):
        super().__init__()
        self.text = ""
        self.ids = {}  # Each with its place in the text.
        self.links = []
        self.pictures = []  # An address and an alternative text.
        self.redirect = self.canonical = self.open_link = self.closed_link = None
        self.depth = {"main": 0, "nav": 0}
        self.feed(html)
        self.markers = PARAGRAPH.findall(self.text)

    def in_text(self):
        return self.depth["main"] > 0 and not self.depth["nav"]

    def handle_starttag(self, tag, attrs):
        attributes = {name: value or "" for name, value in attrs}
        self.text += " "
        if tag in self.depth:
            self.depth[tag] += 1
        if "id" in attributes:
            self.ids.setdefault(attributes["id"], len(self.text))
        if tag == "a" and "href" in attributes:
            self.open_link = Link(
                attributes["href"], self.depth["nav"] > 0, self.in_text()
            )
            self.links.append(self.open_link)
        elif tag in ("img", "source"):
            # A comma inside a data address parts nothing.
            candidates = re.split(r"(?<!;base64),", attributes.get("srcset", ""))
            sources = [attributes.get("src", ""), *candidates]
            for source in filter(str.strip, sources):
                self.pictures.append((source.split()[0], attributes.get("alt", "")))
        elif tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            self.redirect = attributes["content"].partition("=")[2]
        elif tag == "link" and attributes.get("rel") == "canonical":
            self.canonical = attributes["href"]

    def handle_endtag(self, tag):
        self.text += " "
        if tag in self.depth:
            self.depth[tag] -= 1
        elif tag == "a":
            self.closed_link, self.open_link = self.open_link, None

    def handle_data(self, data):
        if self.open_link:
            self.open_link.label += data
        elif self.closed_link and (label := LABEL_AFTER.match(data)):
            self.closed_link.label = label[1]
        self.closed_link = None
        if self.in_text():
            self.text += data

    def marker_at(self, fragment):
        """The first paragraph from there on, or the one that an extract's stub points to."""
        start = self.ids[fragment] if fragment else 0
        found = [pattern.search(self.text, start) for pattern in (PARAGRAPH, LABEL)]
        first = min(filter(None, found), key=re.Match.start, default=None)
        return first and original(first[1])

    def unrendered(self):
        return UNRENDERED.findall(self.text)
