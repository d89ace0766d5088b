"""A Sphinx extension that tidies papermill's executed notebooks for reading."""

import json


def drop_injected_parameters(app, name, source):
    if name.startswith("notebooks/"):
        notebook = json.loads(source[0])
        cells = notebook["cells"]
        notebook["cells"] = [cell for cell in cells if "injected-parameters" not in cell["metadata"].get("tags", [])]
        source[0] = json.dumps(notebook)


def drop_mathjax(app, name, template, context, doctree):
    """No page has formulas, but notebooks would load MathJax from a CDN all the same."""
    context["script_files"][:] = [script for script in context["script_files"] if "mathjax" not in str(script.filename)]


def setup(app):
    app.connect("source-read", drop_injected_parameters)
    app.connect("html-page-context", drop_mathjax, priority=900)
