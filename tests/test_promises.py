"""What a release promises: its public surface stays, and what users stored with it still opens.

Add to `public-surface.txt` and `stored/` when a release adds a name or a format version. Never take from them.
"""

import argparse
import inspect
import shutil
from pathlib import Path

import papermill

import regnb
import regnb.games
import regnb.situated
import regnb.study
from regnb.cli import build_parser, main
from regnb.models.adapters import Adapter
from regnb.runs import NOTEBOOKS

HERE = Path(__file__).parent
STORED = HERE / "stored"


def arguments(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else place
        if parameter.name != "self":
            yield f"{name} {where}:{parameter.name}" + " required" * (parameter.default is parameter.empty)


def names(module):
    for name in module.__all__:
        thing, name = getattr(module, name), f"{module.__name__}.{name}"
        if not callable(thing) or thing is regnb.RegnbError:
            yield name
        elif not getattr(thing, "_is_protocol", False):
            yield from arguments(name, thing)
        for member, value in vars(thing).items() if inspect.isclass(thing) else ():
            if not member.startswith("_"):
                yield from arguments(f"{name}.{member}", value) if inspect.isfunction(value) else [f"{name}.{member}"]


def flags(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from flags(command)
        elif action.dest != "help":
            for choice in action.choices or [""]:
                yield f"{parser.prog} {' '.join(action.option_strings) or action.dest.upper()} {choice}".strip()


def surface():
    """One line for each promise, so that an addition shows as new lines and a break as lost ones."""
    lines = [*names(regnb), *names(regnb.games), *names(regnb.situated), *names(regnb.study), *flags(build_parser())]
    return lines + [
        f"{path.name} {name}" for path in sorted(NOTEBOOKS.glob("*.ipynb")) for name in papermill.inspect_notebook(path)
    ]


def test_the_public_surface_is_the_pinned_one():
    pinned, found = set((HERE / "public-surface.txt").read_text().splitlines()), set(surface())
    assert sorted(pinned - found) == [], "these were promised"
    assert sorted(found - pinned) == [], "if these are meant to be public, add them to public-surface.txt"


def test_every_import_of_a_released_notebook_resolves():
    imported = {}
    exec((STORED / "notebooks-1/imports.txt").read_text(), imported)
    exec((STORED / "notebooks-2/imports.txt").read_text(), imported)
    assert {"control_expressions", "spread", "Benchmark", "shorter_forms", "span_f1"} <= imported.keys()


def test_a_stored_output_folder_is_known_as_its_runs_own(tmp_path):
    output = shutil.copytree(STORED / "output-1", tmp_path / "out")
    table = regnb.read_results(output / "summary.jsonl")
    regnb.Run("mine", {"source": "live", "output": str(output)}).save("summary", table, origin="made up")
    assert list(tmp_path.iterdir()) == [output] and (output / "summary.tex").exists()
    regnb.Run("another", {"source": "live", "output": str(output)}).save("other", table)
    assert sorted(path.suffix for path in (tmp_path / "out-earlier-1").iterdir()) == [".csv", ".jsonl", ".tex"]


def test_a_stored_table(sample):
    table = regnb.read_results(STORED / "table-1.jsonl")
    assert table.attrs == {"origin": "made up", "settings": {"weight": 0.5}}
    assert list(regnb.select(table)["expression"]) == ["it", "the yellow café", "the yellow café"]
    assert "<mark>the yellow café" in regnb.Selection(table, sample.targets[0])._repr_html_()


def test_a_stored_adapter(tiny_describer, sample):
    adapter = Adapter(STORED / "adapter-1")
    assert [adapter.has_seen(dialogue) for dialogue in sample.dialogues] == [True, False, True]
    plain, adapted = (
        regnb.LocalDescriber(tiny_describer, adapter=folder)._network.model for folder in (None, adapter.folder)
    )
    assert not all(map(lambda a, b: a.equal(b), plain.parameters(), adapted.parameters()))


def test_a_stored_log():
    assert len(regnb.situated.tabulate(regnb.situated.load_log(STORED / "log-1"), min_count=1)) == 2


def test_the_notebooks_are_copied_out_and_never_overwritten(tmp_path):
    (tmp_path / "02-pipeline.ipynb").write_text("mine")
    assert main(["notebooks", str(tmp_path)]) == 0
    assert (tmp_path / "02-pipeline.ipynb").read_text() == "mine"
    assert (tmp_path / "01-data.ipynb").read_bytes() == (NOTEBOOKS / "01-data.ipynb").read_bytes()


if __name__ == "__main__":
    print("\n".join(surface()))
