"""`sphinx-build -W -n` for each project, in a fork of its own."""

import importlib
import multiprocessing
import sys

from sphinx.application import builtin_extensions
from sphinx.cmd.build import main


def build(project):
    sys.exit(main(["-W", "-n", "-q", f"{project}/docs", f"{project}-output"]))


# Importing takes longer than building, so it is done once.
for module in (*builtin_extensions, "myst_parser.parsers.sphinx_"):
    importlib.import_module(module)
for project in sys.argv[1:]:
    child = multiprocessing.get_context("fork").Process(target=build, args=[project])
    child.start()
    child.join()
    if child.exitcode:
        sys.exit(1)
    print("=== built", flush=True)
