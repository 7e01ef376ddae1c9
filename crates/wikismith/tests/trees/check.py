"""Usage: check.py accuracy|speed|moves|pages PROGRAM DATA [TREE...]"""

import sys
from pathlib import Path

import accuracy
import moves
import pages
import speed
from tree import each_tree

part, program, data, *names = sys.argv[1:]
check = {"accuracy": accuracy, "speed": speed, "moves": moves, "pages": pages}[part]
check.check(each_tree(Path(program).resolve(), data, names))
