"""Print a notebook with its exercises' answers as cells to run: `python book/answers.py NOTEBOOK`.

In the notebooks an answer is folded text, so that it never slows or stops a run on somebody's own corpus.
One that is tagged `answer` holds only code that needs no model, and the book shows what it prints.
"""

import re
import sys

import nbformat

FOLDED = re.compile(r"<details><summary>Answer</summary>\s+```python\n(.*)\n```\s+</details>", re.DOTALL)
PROMPTS = {"code_prompt_show": "Answer", "code_prompt_hide": "Answer"}

notebook = nbformat.read(sys.argv[1], as_version=4)
for place, cell in enumerate(notebook.cells):
    if "answer" in cell.metadata.get("tags", []):
        code = FOLDED.fullmatch(cell.source) or sys.exit(
            f"{sys.argv[1]}: cell {place} is not one folded block of code."
        )
        notebook.cells[place] = nbformat.v4.new_code_cell(code[1], metadata={"tags": ["hide-cell"], "mystnb": PROMPTS})
nbformat.write(notebook, sys.stdout)
