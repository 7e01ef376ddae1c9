"""Every page on the review page, beside its source and lint."""

import re
from collections import Counter
from html import unescape
from urllib.parse import parse_qs, unquote, urlsplit

from shown import review_of

FENCE = re.compile(r"((?:[ \t>]|[-*+:] |\d+[.)] )*)(`{3,}(?!.*`)|~{3,})(.*)")
# What readers do not see, and so holds no code block for them.
UNSEEN = re.compile(r"<!--.*?-->|%%.*?%%|\{/\*.*?\*/\}", re.DOTALL)
TAG = re.compile(r"</?[a-z]+\b[^>]*>")
LEFT_AS_TEXT = re.compile(
    r"\]\([^)\s]*\.md\b|\{\{[<%] *(?:rel)?ref |^(:::|!!! |=== )", re.MULTILINE
)


def fenced_blocks(text):
    """The code between fences, by a scanner that shares nothing with the program's."""
    blocks, at = [], 0
    while at < len(text):
        end = text.find("\n", at) + 1 or len(text)
        opener = FENCE.fullmatch(text[at:end].rstrip("\n"))
        if not opener:
            start = re.compile(r"`[^`\n]*`|<!--|%%|\{/\*").search(text, at, end)
            unseen = start and UNSEEN.match(text, start.start())
            at = unseen.end() if unseen else start.end() if start else end
            continue
        margin, run, info = opener.groups()
        prefix = (
            f"(?: *>){{0,{margin.count('>')}}}[ \t]{{0,{len(margin.split('>')[-1])}}}"
        )
        lines, at = [], end
        for line in text[end:].splitlines(keepends=True):
            indent = len(line) - len(line.lstrip(" \t>"))
            has_left = line.strip(" \t>\n") and indent + 3 < len(margin)
            if has_left or ">" in margin and not line.lstrip().startswith(">"):
                break
            at += len(line)
            if len(margin) % 4:
                # In CommonMark, a margin can take a part of a tab.
                line = re.sub(r"^\t", "    ", line)
            line = re.sub(f"^{prefix}", "", line)
            if re.fullmatch(f" {{0,3}}{run}{run[0]}*", line.rstrip()):
                break
            lines.append(line)
        if info.strip() != "mdx-code-block":
            blocks.append("".join(lines))
    return blocks


def is_in_source(code, source):
    """Whether indented code, or that of a `<pre>`, has the lines of the source."""
    if (
        " ".join(code.split()) in " ".join(unescape(TAG.sub("", source)).split())
        and "<pre" in source
    ):
        return True
    lines = [re.escape(line) for line in code.splitlines() if line.strip()]
    pattern = r"^(?P<margin>[ \t>]*)" + r"\n(?:[ \t>]*\n)*(?P=margin)".join(lines)
    return re.search(pattern, source, re.MULTILINE) is not None


def code_faults(article, source):
    def same(code):
        return re.sub(r"^[ \t]+$", "", code, flags=re.MULTILINE).strip("\n")

    shown, fenced = Counter(map(same, article.code)), fenced_blocks(source)
    written = Counter(map(same, fenced))
    others = list(shown - written)
    # A fence within indented code is a part of that.
    within = [" ".join(code.split()) for code in others]
    lost = [
        code
        for code in written - shown
        if not any(" ".join(code.split()) in one for one in within)
    ]
    altered = [code for code in others if not is_in_source(code, source)]
    return [f"code is not shown as written: {code[:80]!r}" for code in lost + altered]


def target_of(address):
    parts = urlsplit(address)
    query = parse_qs(parts.query)
    return query.get("id", query.get("path", [""]))[0], unquote(parts.fragment)


class Check:
    def __init__(self, tree, review):
        self.tree, self.review = tree, review
        self.figures, self.faults = Counter(), []
        self.articles = {page: review.article(page) for page in self.page_ids()}

    def page_ids(self):
        ids, more = [], []
        while True:
            reply = self.tree.json("list", *more)
            ids += [row["page_id"] for row in reply["pages"]]
            if "next_cursor" not in reply:
                return ids
            more = ["--cursor", reply["next_cursor"]]

    def file_of(self, page):
        files = [f"{page}.md", f"{page}.mdx", page]
        return next(name for name in files if (self.tree.folder / name).is_file())

    def text(self, page, article):
        source = self.source(page)
        self.figures.update(pages=1, code=len(article.code))
        yield from code_faults(article, source)
        for found in LEFT_AS_TEXT.finditer(article.prose):
            yield f"markup is left as text: {article.prose[found.start() :][:60]!r}"

    def links(self, page, article):
        """Each leads to a page that has the very element, or to a file."""
        self.figures.update(unfollowed=article.unfollowed, broken=len(article.broken))
        for address in article.links:
            name, anchor = target_of(address)
            if address.startswith("file?"):
                status, _ = self.review.get(address)
                self.figures["files" if status == 200 else "named"] += 1
                file = self.tree.folder / name
                is_hidden = re.search(r"(^|/)\.[^./]", name)
                if status != 200 and not (file.is_dir() or is_hidden):
                    yield f"{address} answers {status}"
                continue
            self.figures.update(links=1, anchors=bool(anchor))
            if anchor and anchor not in self.articles[name or page].ids:
                yield f"{address} finds no element"

    def graph(self):
        """A link that lint has followed is shown, and only what it calls broken is shown so."""
        findings = Counter(finding["page"] for finding in self.tree.findings())
        shown = {
            page: Counter(target_of(link)[0] for link in article.links + article.broken)
            for page, article in self.articles.items()
        }
        targets = {page: set(counts) for page, counts in shown.items()}
        for page, article in self.articles.items():
            if article.broken and not findings[page]:
                yield page, f"lint finds nothing wrong with {article.broken[0]}"
            reply = self.tree.json("read", page, "--backlinks", "--outline-only")
            for source, line in (
                (row["page_id"], row["line"]) for row in reply.get("backlinks", [])
            ):
                if source not in shown or self.is_unseen(source, line):
                    continue
                # A definition stands for links that may have been counted already.
                is_definition = self.label_on(source, line) is not None
                left = shown[source][page]
                shown[source][page] -= not is_definition
                if left < 1 and not (is_definition and page in targets[source]):
                    yield source, f"the link to {page} on line {line} is not shown"

    def source(self, page):
        return (self.tree.folder / self.file_of(page)).read_text()

    def label_on(self, page, number):
        line = self.source(page).split("\n")[number - 1]
        found = re.match(r"[ \t>]*(\[[^\]]+\]):", line)
        return found and found[1].lower()

    def is_unseen(self, page, number):
        """Front matter, code, a comment, and a definition that nothing uses."""
        text, label = self.source(page), self.label_on(page, number)
        lines = text.split("\n")
        line = lines[number - 1].strip()
        prose = " ".join(
            re.sub(r"`!?\[\[[^`]*`", "", UNSEEN.sub("", text)).lower().split()
        )
        is_unused = label and not re.search(re.escape(label) + r"(?![:(])", prose)
        is_property = lines[0] == "---" and "---" not in lines[1:number]
        hidden = self.articles[page].code + UNSEEN.findall(text)
        return is_property or is_unused or any(line in one for one in hidden)

    def run(self):
        for page, article in self.articles.items():
            faults = [*self.text(page, article), *self.links(page, article)]
            self.faults += [(page, fault) for fault in faults]
        self.faults += self.graph()


def check(trees):
    names = [
        "pages",
        "code",
        "links",
        "anchors",
        "files",
        "named",
        "unfollowed",
        "broken",
    ]
    total, faults = Counter(), 0
    print("| Tree |", " | ".join(names), "| faults |")
    for tree in trees:
        with review_of(tree) as review:
            one = Check(tree, review)
            one.run()
        for page, fault in one.faults:
            print(f"  {tree.name}: {page}: {fault}")
        figures = " | ".join(str(one.figures[name]) for name in names)
        print(f"| {tree.name} | {figures} | {len(one.faults)} |", flush=True)
        total, faults = total + one.figures, faults + len(one.faults)
    print("| All |", " | ".join(str(total[name]) for name in names), f"| {faults} |")
    assert faults == 0
