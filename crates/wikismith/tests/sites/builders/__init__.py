"""One module for each builder: its subclass of `Builder` generates a site, and builds sites."""

from .docusaurus import Docusaurus
from .hugo import Hugo
from .jekyll import Jekyll
from .mdbook import MdBook
from .mkdocs import MkDocs
from .sphinx import Sphinx
from .starlight import Starlight
from .vitepress import VitePress
from .zensical import Zensical

BUILDERS = {
    "mkdocs": MkDocs,
    "mdbook": MdBook,
    "hugo": Hugo,
    "docusaurus": Docusaurus,
    "sphinx": Sphinx,
    "vitepress": VitePress,
    "starlight": Starlight,
    "jekyll": Jekyll,
    "zensical": Zensical,
}
