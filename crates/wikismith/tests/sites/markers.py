"""The words by which a paragraph, a link and a picture are known wherever they end up.

A paragraph starts with `para017`, and its translation with `para017de`. The label of a link that
must reach it holds `goto017`. A picture's alternative text and its bytes both hold `pic018`. A link
to another site has `away019` in its label and in its address. A link whose label the builder
writes is followed by `(goto017)`.
"""

import re

LANGUAGE = "de"
PARAGRAPH = re.compile(rf"\bpara(\d{{3}}(?:{LANGUAGE})?)\b")
LABEL = re.compile(r"\bgoto(\d{3})\b")
PICTURE = re.compile(r"\bpic\d{3}\b")
AWAY = re.compile(r"\baway\d{3}\b")
OTHER_SITE = "https://example.org/"


def original(marker):
    return marker.removesuffix(LANGUAGE)
