"""The review page of a tree, and what one of its views holds."""

import contextlib
import http.cookiejar
import os
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from html.parser import HTMLParser

VOID = {"br", "hr", "img", "input", "link", "meta", "col", "wbr", "area"}


class Article(HTMLParser):
    """A rendered page. What it embeds of other pages is left out."""

    def __init__(self, html):
        super().__init__()
        self.ids, self.links, self.broken = set(), [], []
        self.code, self.prose, self.unfollowed = [], "", 0
        self.open = []
        self.feed(html[html.index("<article") : html.index("</article>")])

    def is_in(self, *names):
        return any(name in marks for marks in self.open for name in names)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        marks = [tag, *values.get("class", "").split()]
        is_own = not self.is_in("embed") or self.open[-1][-1] == "box-title"
        if tag not in VOID:
            self.open.append(marks)
        self.ids.add(values.get("id"))
        if not is_own:
            return
        self.unfollowed += "unfollowed" in marks
        address = values.get("href") or values.get("src") or ""
        if tag == "pre":
            self.code.append("")
        elif "broken" in marks:
            self.broken.append(address)
        elif address.startswith(("page?", "file?", "#")):
            self.links.append(address)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, text):
        if self.is_in("embed"):
            return
        if self.is_in("pre"):
            self.code[-1] += text
        elif not self.is_in("code", "math", "stand-in"):
            self.prose += text


class Review:
    def __init__(self, address):
        cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self.browser = urllib.request.build_opener(
            cookies, urllib.request.ProxyHandler({})
        )
        self.base = self.browser.open(address).url

    def get(self, view):
        """The status and the text of a view."""
        try:
            answer = self.browser.open(urllib.parse.urljoin(self.base, view))
        except urllib.error.HTTPError as refusal:
            answer = refusal
        return answer.status, answer.read().decode(errors="replace")

    def article(self, page):
        status, html = self.get("page?" + urllib.parse.urlencode({"id": page}))
        assert status == 200, (page, status)
        return Article(html)


@contextlib.contextmanager
def review_of(tree):
    with subprocess.Popen(
        [tree.program, "--folder", tree.truth["folder"], "review"],
        cwd=tree.root,
        env={"PATH": os.environ["PATH"], "HOME": str(tree.home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        try:
            yield Review(server.stdout.readline().strip())
        finally:
            server.terminate()
