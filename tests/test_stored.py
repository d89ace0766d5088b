"""What users stored with a release still opens. `stored/` has a file for each version of each format."""

import shutil
from pathlib import Path

import regnb
import regnb.situated
from regnb.cli import main
from regnb.models.adapters import Adapter
from regnb.runs import NOTEBOOKS

STORED = Path(__file__).parent / "stored"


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
