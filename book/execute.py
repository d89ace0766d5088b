"""Run a notebook on the recorded tables, with its exercises' answers: `python book/execute.py NOTEBOOK CHAPTER`.

In the notebooks an answer is folded text, so that it never slows or stops a run on somebody's own corpus.
One that is tagged `answer` has one block of code, which needs no model. It becomes a cell inside the same fold.
"""

import re
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from regnb.runs.sweep import execute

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
(chapter := Path(sys.argv[2])).parent.mkdir(exist_ok=True)
nbformat.write(notebook, chapter)
execute(chapter, chapter, {"source": "recorded", "output": f"book/_build/tables/{chapter.stem}"}, Path.cwd())
