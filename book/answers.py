"""Print a notebook with its exercises' answers as cells to run: `python book/answers.py NOTEBOOK`.

In the notebooks an answer is folded text, so that it never slows or stops a run on somebody's own corpus.
One that is tagged `answer` has one block of code, which needs no model. It becomes a cell inside the same fold.
"""

import re
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

FOLDED = re.compile(r"(<details><summary>Answer</summary>.*?)\n```python\n(.*)\n```\s+(</details>)", re.DOTALL)

notebook, cells = nbformat.read(sys.argv[1], as_version=4), []
for place, cell in enumerate(notebook.cells):
    if "answer" in cell.metadata.get("tags", []):
        if not (folded := FOLDED.fullmatch(cell.source)):
            sys.exit(f"{sys.argv[1]}: cell {place} is not a folded answer that ends in a block of code.")
        before, code, after = folded.groups()
        cells += [new_markdown_cell(before), new_code_cell(code), new_markdown_cell(after)]
    else:
        cells.append(cell)
notebook.cells = cells
nbformat.write(notebook, sys.stdout)
