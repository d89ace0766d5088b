import subprocess
import sys
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest
from check_links import draw

import regnb
from regnb import situated
from regnb.corpus.agos import agos_folder
from regnb.runs import RESULTS
from regnb.situated.minecraft import log_files, mdc_folder

RECORDED = RESULTS / "situated"


@pytest.mark.slow
def test_the_whole_corpus_gives_the_recorded_targets_and_predictions(has_mdc):
    table = situated.tabulate(situated.load_log("mdc"))
    targets, recorded = table.query("excluded == ''"), regnb.read_results(RECORDED / "targets.jsonl")
    assert len(targets) >= 500 and targets["head"].isin(["it", "that"]).sum() >= 150
    pd.testing.assert_frame_equal(targets[recorded.columns].reset_index(drop=True), recorded, atol=1e-5)
    live = situated.cross_predict({"mod-det-head": situated.Planner()}, table, "speaker")
    theirs = regnb.read_results(RECORDED / "predictions.jsonl").query("split == 'speaker'")
    # Another scikit-learn may break ties between splits otherwise.
    assert (live["mod-det-head"].to_numpy() == theirs["mod-det-head"].to_numpy()).mean() > 0.95


def test_a_live_run_on_some_games(execute, has_mdc, agos, monkeypatch, tmp_path):
    for name, content in islice(log_files(mdc_folder()), 30):
        path = tmp_path.joinpath("data", "mdc", *Path(name).parts[-2:])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (tmp_path / "data" / "agos").symlink_to(agos_folder().resolve())
    monkeypatch.setenv("REGNB_DATA", str(tmp_path / "data"))
    output = execute("situated", min_count=1)
    live, recorded = (set(regnb.read_results(folder / "targets.jsonl")["mention"]) for folder in (output, RECORDED))
    assert len(live & recorded) > 20 and len(live - recorded) <= 3  # the whole corpus drops three as rare
    assert {"trees", "our greedy", "released greedy"} <= set(regnb.read_results(output / "agos.jsonl")["system"])


def test_a_log_of_ones_own_needs_no_corpus(execute, log_folder, monkeypatch, tmp_path):
    monkeypatch.setenv("REGNB_DATA", str(tmp_path / "nothing"))
    output = execute("situated", log=log_folder.name, min_count=1, leaf_size=2, slot_order="head-det-mod")
    predictions = regnb.read_results(output / "predictions.jsonl")
    assert (predictions["split"] == "dialogue").sum() == 20 and "mod-det-head" in predictions


def test_the_checked_links_are_the_draw_from_the_recorded_targets():
    """If this fails, the link rules have changed, and the new draw has to be read."""
    targets = regnb.read_results(RECORDED / "targets.jsonl").set_index("mention")
    checked = regnb.read_results(RECORDED / "link-check.jsonl").set_index("mention")
    assert checked[["object", "rule"]].equals(targets.loc[draw(targets.index), ["object", "rule"]])
    assert len(checked) == 100 and checked["correct"].mean() >= 0.85


def test_the_recorded_tables_hold_no_corpus_text():
    columns = {name for path in RECORDED.glob("*.jsonl") for name in regnb.read_results(path)}
    assert "mention" in columns and not columns & {"text", "expression"}


@pytest.mark.slow
def test_the_planner_loads_no_torch_and_fetching_no_tagger():
    code = """
import sys, regnb.situated.download
assert not {"sklearn", "nltk"} & set(sys.modules)
from regnb.situated import *
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_manual_names_all_that_is_public():
    manual = (RESULTS.parent / "manual" / "situated.md").read_text(encoding="utf-8")
    assert [name for name in (*situated.__all__, *situated.HISTORY, *situated.SPACE) if f"`{name}" not in manual] == []
