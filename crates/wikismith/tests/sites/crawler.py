"""Follows every link of a built site, and of the README, and looks for every paragraph."""

import base64
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import github
from document import Document
from markers import AWAY, LABEL, LANGUAGE, OTHER_SITE, PICTURE, original
from model import Problem

HOST = "example.com"
MOST_REDIRECTS = 8


class DeadEnd(Exception):
    pass


class Crawler:
    def __init__(self, root, expected, render=Path.read_text):
        self.root = root
        self.expected = expected
        self.render = render
        self.documents = {}

    def document(self, file):
        if file not in self.documents:
            self.documents[file] = Document(self.render(file))
        return self.documents[file]

    def address(self, file):
        path = file.relative_to(self.root).as_posix()
        return "/" + path.removesuffix("index.html")

    def locate(self, page, url):
        """The file and the fragment that a URL on a page names."""
        top = self.expected.base
        base = f"https://{HOST}/"
        if page:
            document = self.document(page)
            own = not document.redirect and document.canonical
            base = urljoin(base, own or top + self.address(page))
        parts = urlsplit(urljoin(base, url))
        if parts.netloc != HOST or not f"{parts.path}/".startswith(f"{top}/"):
            raise DeadEnd("leaves the site")
        file = self.root / unquote(parts.path).removeprefix(top).lstrip("/")
        if file.is_dir():
            file /= "index.html"
        elif self.expected.clean_urls and not file.suffix and parts.path[-1] != "/":
            file = file.with_suffix(".html")
        if not file.is_file():
            raise DeadEnd("leads to no file")
        return file, unquote(parts.fragment)

    def follow(self, page, url):
        """The same for a link, after redirects."""
        file, fragment = self.locate(page, url)
        for _ in range(MOST_REDIRECTS):
            document = self.document(file)
            if not document.redirect:
                if fragment and fragment not in document.ids:
                    raise DeadEnd("leads to no such anchor")
                return file, fragment
            file, new_fragment = self.locate(file, document.redirect)
            fragment = new_fragment or fragment
        raise DeadEnd("is redirected in a circle")

    def check_link(self, page, link):
        if away := AWAY.search(link.label):
            if link.url != OTHER_SITE + away[0]:
                raise DeadEnd("has another link's address")
            return
        if PICTURE.search(link.label):
            self.check_picture(page, link.url, link.label)
            return
        label = LABEL.search(link.label)
        if label and not link.url:
            raise DeadEnd("is empty")
        file, fragment = self.follow(page, link.url)
        if label:
            reached = self.document(file).marker_at(fragment)
            right = {label[1]} if link.in_text else self.expected.stand_ins(label[1])
            if reached not in right:
                raise DeadEnd(
                    f"leads to para{reached}" if reached else "leads to no text"
                )

    def check_picture(self, page, url, text):
        if url.startswith("data:image/png;base64,"):
            content = base64.b64decode(url.partition(",")[2])
        elif url.startswith("data:"):
            return
        else:
            content = self.locate(page, url)[0].read_bytes()
        marker = PICTURE.search(text)
        if marker and not content.endswith(marker[0].encode()):
            raise DeadEnd("is another picture")

    def check_page(self, page):
        document, here = self.document(page), self.address(page)
        for link in [] if document.redirect else document.links:
            try:
                self.check_link(page, link)
            except DeadEnd as why:
                # Each page repeats the navigation, and spells its links in another way.
                what = f"{here}: [{link.label}]({link.url})"
                if link.label and not link.in_text:
                    what = f'the entry "{link.label}"'
                yield Problem("dead link", f"{what} {why}")
        for url, text in document.pictures:
            try:
                self.check_picture(page, url, text)
            except DeadEnd as why:
                yield Problem("dead picture", f"{here}: ![{text}]({url}) {why}")
        if document.redirect:
            try:
                self.follow(None, self.expected.base + here)
            except DeadEnd as why:
                yield Problem("dead link", f"the redirect at {here} {why}")

    def listed(self, pages):
        """The pages that the navigation reaches."""
        markers = set()
        for page in pages:
            for link in self.document(page).links:
                # A page's own table of contents does not list it.
                if link.in_navigation and not link.url.startswith("#"):
                    try:
                        file, _ = self.follow(page, link.url)
                    except DeadEnd:
                        continue  # `check_page` reports it.
                    markers.update(self.document(file).markers[:1])
        return markers


def crawl_site(root, pages, expected):
    crawler = Crawler(root, expected)
    documents = {crawler.address(page): crawler.document(page) for page in pages}
    for page in pages:
        yield from crawler.check_page(page)
    for address, document in documents.items():
        for text in document.unrendered():
            yield Problem("dead link", f"{address} shows the source {text}")
    yield from check_paragraphs(documents, expected)
    yield from check_pages(documents, expected)
    for marker in sorted(expected.listed - crawler.listed(pages)):
        yield Problem("not listed", f"the page of para{marker} is in no navigation")
    for address, marker in expected.addresses.items():
        try:
            file, _ = crawler.follow(None, expected.base + address)
            if expected.stand_ins(marker).isdisjoint(crawler.document(file).markers):
                raise DeadEnd(f"leads to a page without para{marker}")
        except DeadEnd as why:
            yield Problem("dead link", f"the old address {address} {why}")


def is_translation(address):
    return address.startswith(f"/{LANGUAGE}/")


def check_paragraphs(documents, expected):
    counts = Counter(
        marker
        for address, document in documents.items()
        for marker in document.markers
        if is_translation(address) == (marker != original(marker))
    )
    for marker in sorted(expected.paragraphs):
        if not counts[marker]:
            yield Problem("paragraph lost", f"para{marker} is on no page")
        elif counts[marker] > 1 and marker not in expected.repeatable:
            yield Problem("paragraph repeated", f"para{marker}, {counts[marker]} times")
    pairs = {pair for page in documents.values() for pair in pairwise(page.markers)}
    for before, included in sorted(expected.includes.items() - pairs):
        yield Problem("paragraph lost", f"para{included} does not follow para{before}")


def check_pages(documents, expected):
    starts = {(at, page.markers[0]) for at, page in documents.items() if page.markers}
    homes = {marker: at for at, marker in starts if not is_translation(at)}
    for marker in sorted(expected.pages - homes.keys()):
        yield Problem("not built", f"no page starts with para{marker}")
    for marker in sorted(expected.translated & homes.keys()):
        if (f"/{LANGUAGE}{homes[marker]}", marker + LANGUAGE) not in starts:
            yield Problem("not paired", f"{homes[marker]} has lost its translation")


def crawl_readme(project, expected):
    on_github = replace(expected, base="", clean_urls=False)
    return Crawler(project, on_github, github.render).check_page(project / "README.md")
