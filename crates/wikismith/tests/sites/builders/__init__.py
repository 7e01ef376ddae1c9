"""One module for each builder: its subclass of `Builder` generates a site, and builds sites."""

from .docusaurus import Docusaurus
from .hugo import Hugo
from .mdbook import MdBook
from .mkdocs import MkDocs

BUILDERS = {"mkdocs": MkDocs, "mdbook": MdBook, "hugo": Hugo, "docusaurus": Docusaurus}
