"""Usage: check.py accuracy|speed|moves PROGRAM DATA [TREE...]"""

import sys
from pathlib import Path

import accuracy
import moves
import speed
from tree import each_tree

part, program, data, *names = sys.argv[1:]
check = {"accuracy": accuracy.check, "speed": speed.check, "moves": moves.check}[part]
check(each_tree(Path(program).resolve(), data, names))
