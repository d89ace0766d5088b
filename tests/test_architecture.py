import ast
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import regnb

PACKAGE = Path(regnb.__file__).parent
# A module imports from its own folder and from earlier layers.
LAYERS = [
    {"errors", "progress"},
    {"settings"},
    {"corpus"},
    {"records"},
    {"models"},
    {"metrics"},
    {"method"},
    {"situated"},
    {"partner"},
    {"pages"},
    {"study"},
    {"evaluation"},
    {"games"},
    {"play"},
    {"runs"},
    {"cli", "__init__"},
]


def test_imports_go_one_way():
    depth = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("regnb."):
                other = node.module.split(".")[1]
                assert own == other or depth[other] < depth[own], f"{path} imports {node.module}"


@pytest.mark.slow
def test_the_corpus_selection_and_text_scores_load_no_torch():
    code = """
import sys, regnb, regnb.cli
mentions = regnb.load_corpus("sample").targets
regnb.summarise(regnb.score(regnb.human(mentions), mentions)), regnb.select, regnb.Run
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_the_core_needs_no_extra():
    code = """
import sys
sys.modules.update(dict.fromkeys(["openai", "flask", "waitress", "open_clip", "submitit"]))
import regnb, regnb.cli, regnb.partner.marking, regnb.partner.training
regnb.Run, regnb.Partner, regnb.evaluate(["always-it"], "sample", "none"), regnb.play_games
try:
    regnb.OpenAISpeaker("model", base_url="http://127.0.0.1:9/v1")
except regnb.RegnbError as error:
    print(error)
"""
    assert "[openai]" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (PACKAGE.parent / "book/manual/api.md").read_text(encoding="utf-8")
    assert [name for name in regnb.__all__ if not re.search(rf"`(regnb\.)?{name}\b", manual)] == []
    assert [getattr(regnb, name).__name__ for name in regnb.__all__] == regnb.__all__


def test_notebooks_hold_no_output(notebooks):
    cells = [cell for path in notebooks.glob("*.ipynb") for cell in json.loads(path.read_bytes())["cells"]]
    assert cells and not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_notebooks_import_only_public_names(notebooks):
    cells = [cell for path in notebooks.glob("*.ipynb") for cell in json.loads(path.read_bytes())["cells"]]
    nodes = [node for c in cells if c["cell_type"] == "code" for node in ast.walk(ast.parse("".join(c["source"])))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("regnb")]
    names = {(node.module, name.name) for node in imports for name in node.names}
    private = {pair for pair in names if pair[1] not in getattr(import_module(pair[0]), "__all__", ())}
    assert private == {("regnb", name) for name in ("games", "situated", "study")}  # each has an __all__ of its own
