"""Every example in the README and the manual.

Python is run, page by page. A comment after `print(...)` is what it prints, and `# a pronoun`, `# a description` or
words in quotation marks are what the line gives. Commands may need a corpus or hours, so they are only parsed.
"""

import ast
import re
import shlex
import shutil
from pathlib import Path
from textwrap import dedent

import papermill
import pytest

from regnb.cli import app, main
from regnb.corpus import SAMPLE, is_bare
from regnb.runs import NOTEBOOKS, RESULTS
from regnb.runs.parameters import refuse_unknown

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("book/manual/*.md"))]
PHOTOS = {"p1": "house1", "p2": "house2", "p3": "boat1", "dog3": "balloon1"}


def blocks(page, language):
    return [dedent(code) for code in re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)]


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name)


@pytest.fixture
def desk(request, page, shared_cache, tiny_speaker, tiny_describer, tiny_listener, tmp_path, monkeypatch):
    """A working directory with the files that the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REGNB_CACHE", str(shared_cache))
    code = "".join(blocks(page, "python"))
    links = {"regnb": ROOT / "regnb", "book": ROOT / "book"}
    links |= {"my-speaker": tiny_speaker, "my-describer": tiny_describer, "my-listener": tiny_listener}
    for name, target in links.items():
        Path(name).symlink_to(target)
    Path("photos").mkdir()
    for name, drawing in PHOTOS.items():
        shutil.copy(SAMPLE.parent / f"pictures/{drawing}.png", f"photos/{name}.png")
    if "outputs/dogs" in code:
        request.getfixturevalue("agos")
        shutil.copytree(RESULTS / "pipeline-dogs", "outputs/dogs")
    if "my-games" in code:
        shutil.copytree(ROOT / "tests/stored/play-1", "my-games")
        assert main(["play", "export", "my-games"]) == 0


def check(statement, comment, names, capsys):
    if not isinstance(statement, ast.Expr):
        exec(ast.unparse(statement), names)
        return
    capsys.readouterr()
    value = eval(ast.unparse(statement), names)
    if comment and ast.unparse(statement).startswith("print("):
        assert capsys.readouterr().out.strip() == comment
    elif quoted := re.fullmatch(r'"(.*)"', comment):
        assert value == quoted[1]
    elif comment in ("a pronoun", "a description"):
        assert value and is_bare(value) == (comment == "a pronoun"), f"{value!r} is not {comment}"


@pages_with("python")
def test_python_runs_and_does_what_its_comments_say(page, desk, capsys):
    names = {"__name__": "example"}
    exec("import regnb", names)
    for code in blocks(page, "python"):
        for statement in ast.parse(code).body:
            last_line = code.splitlines()[statement.end_lineno - 1]
            check(statement, last_line.partition("  # ")[2], names, capsys)


@pages_with("sh")
def test_commands_have_only_flags_parameters_and_targets_that_exist(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").replace("&&", "\n").splitlines()
    for program, *words in filter(None, (shlex.split(line, comments=True) for line in lines)):
        if program == "regnb":
            app.parse_args([word for word in words if word != "--json"], exit_on_error=False)
        elif program == "papermill":
            declared = papermill.inspect_notebook(NOTEBOOKS / Path(words[0]).name)
            refuse_unknown([words[n + 1] for n, word in enumerate(words) if word in ("-p", "-r")], list(declared))
        elif program == "make":
            assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
        elif program == "python" and words[0].endswith(".py"):
            assert (ROOT / words[0]).is_file()
