"""A Sphinx extension that fills in the headline table, and tidies papermill's executed notebooks for reading."""

import json
import re

import regnb
from regnb.runs.shipped import RESULTS


def fill_headline(app, name, source):
    if name == "intro":
        dogs = regnb.read_results(RESULTS / "leaderboard/scores.jsonl").query("set == 'dogs'").groupby("system")
        table = dogs[["rouge_l", "accuracy", "judge_accuracy"]].mean().map("{:.2f}".format).replace("nan", "")
        systems = ["greedy", "top-1", "max-disc", "rerank", "best", "released-rerank", "human"]
        rows = table.assign(n=dogs.size()).loc[systems]
        lines = [f"| {r.Index} | {r.n} | {r.rouge_l} | {r.accuracy} | {r.judge_accuracy} |" for r in rows.itertuples()]
        source[0] = source[0].replace("| HEADLINE |", "\n".join(lines))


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
