"""A Sphinx extension that fills in the headline table, and tidies papermill's executed notebooks for reading."""

import json
import re

import regnb
from regnb.runs.shipped import RESULTS


def fill_headline(app, name, source):
    if name == "intro":
        dogs = regnb.read_results(RESULTS / "leaderboard/scores.jsonl").query("set == 'dogs'").groupby("system")
        table = dogs[["judge_accuracy", "accuracy", "rouge_l"]].mean().map("{:.2f}".format).replace("nan", "")
        systems = ["greedy", "top-1", "max-disc", "rerank", "best", "released-rerank", "human"]
        lines = [f"| {' | '.join(row)} |" for row in table.loc[systems].itertuples()]
        source[0] = source[0].replace("| HEADLINE |", "\n".join(lines)).replace("MENTIONS", str(dogs.size()["human"]))


def drop_injected_parameters(app, name, source):
    if name.startswith("notebooks/"):
        notebook = json.loads(source[0])
        cells = notebook["cells"]
        notebook["cells"] = [cell for cell in cells if "injected-parameters" not in cell["metadata"].get("tags", [])]
        source[0] = json.dumps(notebook)


def drop_cdn_scripts(app, name, template, context, doctree):
    """No page has formulas or live cells, but each would get the scripts for MathJax and Thebe all the same."""
    scripts = context["script_files"]
    scripts[:] = [
        script for script in scripts if not re.search("mathjax|thebe", f"{script.filename}{script.attributes}")
    ]


def setup(app):
    app.connect("source-read", fill_headline)
    app.connect("source-read", drop_injected_parameters)
    app.connect("html-page-context", drop_cdn_scripts, priority=900)
