import pytest

import regnb
from regnb.runs import RESULTS, recordings


def test_every_recording_is_listed_and_none_is_stale():
    assert {path.name for path in RESULTS.iterdir() if path.is_dir()} == set(recordings.listed())
    assert recordings.stale() == [], "`make results` makes these again"


@pytest.mark.slow
def test_other_weights_make_a_recording_stale_and_all_that_read_it(tmp_path, monkeypatch):
    (results := tmp_path / "book" / "results").mkdir(parents=True)
    (weights := tmp_path / "adapters" / "mine").mkdir(parents=True)
    monkeypatch.setattr(recordings, "ADAPTERS", weights.parent)
    (weights / "card.json").write_text("1")
    (results / "stamps.json").write_text("{}")
    (results / "recordings.yml").write_text(
        "data: {notebook: 01-data, parameters: {corpus: sample}, weights: [mine]}\n"
        "it: {command: [regnb, compare, always-it, --corpus, sample, --judge, none, --output, '{output}'],"
        " needs: [data], keep: [summary.jsonl]}\n"
        "labels: {origin: made up}"
    )
    assert recordings.stale(results) == ["data", "it"]
    recordings.record("data", results), recordings.record("it", results)
    assert recordings.stale(results) == [] and [path.name for path in (results / "it").iterdir()] == ["summary.jsonl"]
    assert regnb.read_results(results / "data/summary.jsonl").attrs["settings"]["corpus"] == "sample"
    (weights / "card.json").write_text("2")
    assert recordings.stale(results) == ["data", "it"]
