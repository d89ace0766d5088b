"""A Sphinx extension that fills in the front page's table, and readies papermill's executed notebooks for reading."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import regnb
from regnb.runs import NOTEBOOKS, RESULTS

TABLES = Path(__file__).parent / "_build" / "tables"
OWN_PAGE = re.compile(r"(\]\([\w./-]+)\.(?:ipynb|md)(?=[#)])")
HEADLINE = {
    "human": "The players",
    "partner": "Our `partner`",
    "rerank": "The paper's Rerank, our small models",
    "released-rerank": "The paper's Rerank, its 80B model",
}


def headline(corpus, folder):
    scores = regnb.comparison(regnb.read_results(RESULTS / folder / "scores.jsonl"))
    answers = regnb.read_results(RESULTS / "blind-read/answers.jsonl").query("corpus == @corpus")
    fine = (answers["correct"] * (answers["wording"] == "fine")).groupby(answers["system"]).mean().map("{:.2f}".format)
    return "\n".join(
        f"| {HEADLINE[row.Index]} | {row.judge_accuracy:.2f} | {fine.get(row.Index, 'not read')} | {row.words:.1f} |"
        for row in scores.reindex(HEADLINE).dropna(subset="n").itertuples()
    )


def games():
    """The first round, and the last that was read blind."""
    trials = regnb.read_results(RESULTS / "games/trials.jsonl")
    scores = trials.groupby(["director", "round"])[["accuracy", "words"]].mean()
    answers = regnb.read_results(RESULTS / "blind-games/answers.jsonl")
    fine = (answers["found"] & (answers["wording"] == "fine")).groupby([answers["director"], answers["round"]]).mean()
    names = {"recorded": "People", "partner": HEADLINE["partner"]}
    return "\n".join(
        f"| {names[row.Index[0]]} | {row.Index[1]} | {row.accuracy:.2f} | {row.fine:.2f} | {row.words:.1f} |"
        for row in scores.join(fine.rename("fine"), how="inner").itertuples()
    )


def fill_headline(app, name, source):
    if name == "intro":
        source[0] = source[0].replace("| GAMES |", games())
        source[0] = source[0].replace("| DOGS |", headline("agos", "leaderboard-dogs"))
        source[0] = source[0].replace("| PHOTOBOOK |", headline("photobook", "leaderboard-photobook"))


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
    app.connect("source-read", fill_headline)
    app.connect("source-read", ready_notebook)
    app.connect("html-page-context", drop_cdn_scripts, priority=900)
    app.connect("build-finished", add_downloads)
