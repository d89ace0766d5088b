import json
import os
from pathlib import Path

import nbformat
import pytest

import regnb
from regnb.cli import main
from regnb.runs.grid import read_grid

PARAMETERS = 'source: str = "live"\nseed: int = 0\nrate: float = 1\ncorpus: str = ""\noutput: str = ""'
BODY = """
import os, pathlib, pandas, regnb
run = regnb.Run("toy", globals())
if pathlib.Path(f"fail-{seed}").exists():
    raise ValueError("told to fail")
run.save("summary", pandas.DataFrame({"product": [seed * rate], "job": os.environ.get("SLURM_JOB_ID", "")}))
"""
GRID = "notebook: toy.ipynb\nparameters: {rate: 1e-1, corpus: chat.csv}\ngrid:\n  seed: [1, 2]\n"


@pytest.fixture
def sweep(tmp_path, capsys):
    cells = [nbformat.v4.new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}), nbformat.v4.new_code_cell(BODY)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), tmp_path / "toy.ipynb")

    def run(*flags, grid=GRID):
        (tmp_path / "grid.yml").write_text(grid)
        status = main(["sweep", str(tmp_path / "grid.yml"), "--json", *flags])
        out, err = capsys.readouterr()
        return status, json.loads(out) if out else err

    return run


@pytest.mark.slow
def test_a_sweep_carries_on_skips_and_gathers(sweep, tmp_path):
    (tmp_path / "fail-1").touch()
    (tmp_path / "chat.csv").touch()
    status, report = sweep()
    [(notebook, cause)] = report["failed"].items()
    assert (status, report["ran"], cause) == (1, 1, "ValueError: told to fail")
    assert "told to fail" in str(nbformat.read(notebook, 4).cells[-1].outputs)

    (tmp_path / "fail-1").unlink()
    status, report = sweep()
    assert (status, report["ran"], report["skipped"]) == (0, 1, 1)
    assert regnb.read_results(report["table"])[["seed", "product"]].to_numpy().tolist() == [[1, 0.1], [2, 0.2]]

    (tmp_path / "chat.csv").write_text("changed")
    report = sweep(grid=GRID.replace("  seed: [1, 2]", "- {seed: 1}\n- {seed: 2, rate: 3}"))[1]
    assert report["ran"] == 2 and list(regnb.read_results(report["table"])["product"]) == [0.1, 6]


def test_a_change_in_one_of_several_listed_folders_makes_a_new_cell(sweep, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    (tmp_path / "grid.yml").write_text(GRID.replace("chat.csv", "'a, b'"))
    before = read_grid(tmp_path / "grid.yml")[2]
    (tmp_path / "b/choices.jsonl").touch()
    assert not {cell.folder for cell in before} & {cell.folder for cell in read_grid(tmp_path / "grid.yml")[2]}


def test_values_stay_as_typed(sweep, tmp_path):
    grid = "- &a {corpus: [007, 1.10, no, 1_2, 2024-01-02, 5]}\n- {<<: *a, corpus: x, seed: 010, rate: 1.50}"
    (tmp_path / "grid.yml").write_text(f"notebook: toy.ipynb\noutput: 1.10\nslurm: {{time: 4:00:00}}\ngrid:\n{grid}")
    settings, folder, cells = read_grid(tmp_path / "grid.yml")
    assert [cell.point["corpus"] for cell in cells] == ["007", "1.10", "no", "1_2", "2024-01-02", 5, "x"]
    assert (cells[-1].point["seed"], cells[-1].point["rate"]) == (10, 1.5)
    assert (folder.name, settings.slurm) == ("1.10", {"time": "4:00:00"})


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (GRID.replace("seed", "seeds"), "no parameter 'seeds'. Did you mean 'seed'?"),
        (GRID.replace("[1, 2]", "[]"), "grid.0.seed"),
        ("notebook: toy.ipynb\nparameters:\n  seed:\n", "parameters.seed: it has no value"),
        (GRID.replace("toy", "other"), "there is no notebook"),
        (GRID + "  - x: [", "not YAML"),
        (GRID + "  seed: [3]", "row 5: seed is set twice"),
        (GRID + f"  rate: {list(range(5001))}", "limit of 10000 cells"),
    ],
    ids=["misspelt", "no values", "valueless", "no notebook", "not YAML", "twice", "too large"],
)
def test_a_bad_grid_runs_nothing(sweep, tmp_path, grid, message):
    status, error = sweep(grid=grid)
    assert status == 1 and message in error and not (tmp_path / "outputs").exists()


@pytest.mark.skipif(not os.environ.get("REGNB_TEST_SLURM"), reason="opt in with tests/runs/with-slurm.sh")
def test_a_sweep_on_slurm(sweep, tmp_path):
    (tmp_path / "fail-1").touch()
    status, report = sweep("--slurm", grid=GRID + "slurm: {time: 5, cpus_per_task: 1}")
    assert status == 1 and list(report["failed"].values()) == ["ValueError: told to fail"]
    table = regnb.read_results(report["table"])
    assert list(table["product"]) == [0.2] and table["job"][0].isdigit()
    assert list(Path(report["table"]).parent.glob("slurm/*.out"))
