"""A Sphinx extension that readies papermill's executed notebooks for reading."""

import hashlib
import json
import re
import shutil
from pathlib import Path

from regnb.runs import NOTEBOOKS

TABLES = Path(__file__).parent / "_build" / "tables"
OWN_PAGE = re.compile(r"(\]\([\w./-]+)\.(?:ipynb|md)(?=[#)])")


def ready_notebook(app, name, source):
    """Drop the cell that papermill injected, and link the tables that the chapter exported."""
    if not name.startswith("notebooks/"):
        return
    notebook, chapter = json.loads(source[0]), Path(name).name
    cells = [cell for cell in notebook["cells"] if "injected-parameters" not in cell["metadata"].get("tags", [])]
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if text := "".join(output.get("data", {}).get("text/markdown", "")):
            output["data"]["text/markdown"] = OWN_PAGE.sub(r"\1.html", text)  # Sphinx sees only the prose's links
    links = [
        f'<li>{table.stem}: <a href="../tables/{chapter}/{table.stem}.csv" download>CSV</a>, '
        f'<a href="../tables/{chapter}/{table.name}" download>LaTeX</a></li>'
        for table in sorted((TABLES / chapter).glob("*.tex"))
    ]
    if links:
        text = f"## Download the tables\n\nThe LaTeX needs the package `booktabs`.\n\n<ul>{''.join(links)}</ul>"
        cells.append({"cell_type": "markdown", "id": "downloads", "metadata": {}, "source": text})
    source[0] = json.dumps(notebook | {"cells": cells})


def drop_cdn_scripts(app, name, template, context, doctree):
    """No page has formulas or live cells, but each would get the scripts for MathJax and Thebe all the same."""
    scripts = context["script_files"]
    scripts[:] = [
        script for script in scripts if not re.search("mathjax|thebe", f"{script.filename}{script.attributes}")
    ]


def add_downloads(app, error):
    """A reader gets each notebook as it is written, so that it runs live."""
    if error is None:
        shutil.copytree(NOTEBOOKS, app.outdir / "_sources/notebooks", dirs_exist_ok=True)
        others = shutil.ignore_patterns("*.jsonl", "*.pdf", ".*", "*-earlier-*")
        shutil.copytree(TABLES, app.outdir / "tables", ignore=others, dirs_exist_ok=True)
        (app.outdir.parent / "sources.txt").write_text(sources())


def sources():
    """A hash of all that the book is built from, by which its tests know a stale build."""
    root = Path(__file__).parents[1]
    files = [path for folder in ("book", "notebooks", "regnb") for path in (root / folder).rglob("*")]
    made = re.compile(r"^book/(?:_build|notebooks)/|__pycache__|/\.")
    files = sorted(path for path in files if path.is_file() and not made.search(path.relative_to(root).as_posix()))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def setup(app):
    app.connect("source-read", ready_notebook)
    app.connect("html-page-context", drop_cdn_scripts, priority=900)
    app.connect("build-finished", add_downloads)
