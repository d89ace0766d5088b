"""The notebooks of the 2024 method, live through papermill, from a folder outside the checkout."""

import subprocess
import sys

import pandas as pd
import papermill
import pytest
from PIL import Image

import regnb
from regnb.corpus.forms import form
from regnb.runs.parameters import RANGES


def test_the_sample_offers_a_pronoun_and_a_one_anaphor_and_changes_a_choice(execute):
    output = execute("pipeline", judge="none", held_out="houses")
    assert {"pronoun", "one-anaphor"} <= set(regnb.read_results(output / "candidates.jsonl")["expression"].map(form))
    said = regnb.read_results(output / "choices.jsonl").pivot(index="mention", columns="system", values="expression")
    assert len(said) == 6
    assert (said["rerank"] != said["top-1"]).any()


OWN = """\
Pilot study

Dialogue;Speaker;Text;Notes
1;Zoë;I like [the husky](IMG 7 (copy)), and [it](IMG 7 (copy)) runs;=1+1
2;A;$x^$ <b> </s> >>;
3;A;[the grey one](Café [2]) or [that one](Café [2])?;
2;B;take [](Café [2]) and [](IMG 7 (copy));mine
"""


@pytest.fixture
def own(write_corpus, tiny_speaker, tiny_describer, tiny_listener, tmp_path):
    """A user's table, without sets or reference descriptions, and with one dialogue that only asks for words."""
    path = write_corpus(OWN, ["IMG 7 (copy)"])
    Image.new("CMYK", (30, 40), "red").save(tmp_path / "pictures" / "Café [2].JPG")
    folder = (tmp_path / "pictures").rename(tmp_path / "my photos")
    models = {"speaker": tiny_speaker, "describer": tiny_describer, "listener": tiny_listener}
    return {"corpus": path.name, "pictures": folder.name} | models


def test_from_a_spreadsheet_through_training_to_the_exported_table(execute, own, cache):
    output = execute("pipeline", held_out=2, speaker_adapter="train", describer_adapter="train", judge="none", **own)
    assert [folder.name.partition("-")[0] for folder in (cache / "adapters").iterdir()] == ["speaker"]
    chosen = regnb.read_results(output / "choices.jsonl").query("system == 'rerank'")
    assert list(chosen["mention"]) == ["2:2:1", "2:2:2"] and "rouge_l" not in chosen
    rows = pd.read_csv(output / "chosen-expressions.csv", dtype=str, na_filter=False)
    assert list(rows["Notes"]) == ["'=1+1", "", "", "mine"] and rows["Speaker"][0] == "Zoë"
    assert list(rows["regnb rerank"].str.lstrip("'")) == ["", "", "", " | ".join(chosen["expression"])]
    assert (output / "summary.tex").exists() and (output / "differences.pdf").read_bytes().startswith(b"%PDF")


def test_the_pipeline_on_a_corpus_of_gaps(execute, own):
    output = execute("pipeline", held_out=2, **own | {"judge": own["listener"]})
    assert regnb.read_results(output / "human.jsonl").empty


def test_data(execute, own):
    output = execute("data", corpus=own["corpus"], pictures=own["pictures"])
    assert list(regnb.read_results(output / "summary.jsonl")["targets"]) == [2, 2, 2]


def test_describer(execute, agos, tiny_listener):
    summary = regnb.read_results(
        execute("describer", held_out="dogs", mentions=3, listener=tiny_listener) / "summary.jsonl"
    )
    overlap = summary.set_index("system")["rouge_l"]
    assert list(summary["n"]) == [3] * 5 and overlap["bare mention"] < overlap["ours"] <= overlap["reference"] == 1


def test_in_context(execute, own):
    summary = regnb.read_results(
        execute("in-context", shot_counts="0,1", judge="none", **own | {"describer": "none"}) / "summary.jsonl"
    )
    assert summary.set_index("system")["n"].to_dict() == {"0-shot": 6, "1-shot": 6}


def test_fine_tuning(execute, own):
    output = execute("fine-tuning", held_out=2, judge="none", **own)
    trials, losses = (regnb.read_results(output / f"{name}.jsonl") for name in ("trials", "losses"))
    assert list(trials["inner"]) == ["1", "1", "3", "3"]
    assert list(losses["method"]) == ["lora", "qlora"] and set(losses["trained_on"]) == {4}
    assert losses["loss"][0] != losses["loss"][1]


def test_ablations(execute, own):
    output = execute("ablations", held_out="2", widths=2, judge="none", **own)
    choices = regnb.read_results(output / "choices.jsonl")
    assert pd.read_csv(output / "failures.csv")["mentions"].sum() == 2
    logprobs = choices.groupby("system", sort=False)["logprob"].sum()
    assert list(logprobs.index) == ["unchanged", "width 2", "window 0", "no describer", "no picture", "full context"]
    assert logprobs["unchanged"] not in (logprobs["window 0"], logprobs["no picture"])


def test_length(execute, own):
    output = execute("length", beam_width=2, speaker_adapter="none", **own | {"describer": "none"})
    summary = regnb.read_results(output / "summary.jsonl").set_index("system")
    assert list(summary.loc["human", ["n", "words", "pronouns"]]) == [4, 2, 0.5] and summary["n"]["rerank"] == 4


def test_length_plots_a_users_files_with_no_model(execute, own, tmp_path):
    for name, words in {"terse": "it", "wordy": "the one on the left"}.items():
        pd.DataFrame({"mention": ["1:1:1", "1:1:2"], "expression": words}).to_csv(tmp_path / f"{name}.csv")
    output = execute("length", systems="human,terse.csv,wordy.csv", common=True, **own | {"speaker": "absent"})
    lengths = pd.read_csv(output / "length.csv")
    assert list(lengths) == ["system", "round", "n", "mean", "low", "high"]
    assert list(lengths["mean"]) == [1.5, 1, 5] and list(lengths.loc[0, ["low", "high"]]) == [1, 2]


def test_leaderboard(execute, own, tiny_judge):
    output = execute("leaderboard", beam_width=2, judge=tiny_judge, **own | {"describer": "none"})
    board = pd.read_csv(output / "leaderboard.csv", dtype={"set": str}).set_index(["system", "set"])
    assert list(board.loc[("human", "1"), ["n", "rouge_l", "words", "pronouns"]]) == [2, 1, 1.5, 0.5]
    assert list(board.loc[("always-it", "3"), ["n", "words", "pronouns"]]) == [2, 1, 1]
    assert board["judge_accuracy"].between(0, 1).all() and set(board["n"]) == {2}


def test_the_ablations_on_groups(execute, write_corpus, tiny_speaker, tiny_listener):
    path = write_corpus("dialogue,speaker,text\n1,A,[both](a|b) or [it](c)", "abc")
    models = {"speaker": tiny_speaker, "speaker_adapter": "none", "describer": "none", "listener": tiny_listener}
    output = execute("ablations", corpus=str(path), judge="none", widths="", windows="", beam_width=2, **models)
    scores = regnb.read_results(output / "groups.jsonl")
    assert list(scores["mention"]) == ["1:1:1"] * 5 and list(scores["chance"]) == pytest.approx([1 / 3] * 5, abs=1e-5)


def test_the_data_on_photobook(execute, photobook):
    judged = regnb.read_results(execute("data", corpus="sample", photobook_items=2) / "judged.jsonl")
    assert judged["mention"].nunique() == 2 and judged["judge_accuracy"].isin([0, 1]).all()


def test_games(execute):
    output = execute("games", source="recorded")
    table = pd.read_csv(output / "by-round.csv")
    assert list(table.query("director == 'partner'")["round"]) == [1, 2, 3, 4, 5, 6]
    assert set(regnb.read_results(output / "trials.jsonl").query("director == 'recorded'")["expression"]) == {""}


def test_a_misspelt_parameter_stops_papermill(notebooks, tmp_path):
    command = [sys.executable, "-m", "papermill", notebooks / "02-pipeline.ipynb", "out.ipynb", "-p", "wieght", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "Did you mean 'weight'?" in done.stderr


def test_papermill_sees_every_parameter_that_has_a_range(notebooks):
    assert set(RANGES) <= {name for path in notebooks.glob("*.ipynb") for name in papermill.inspect_notebook(path)}


def test_reproduction(execute, agos, tiny_listener):
    released = regnb.read_results(execute("reproduction", mentions=10, listener=tiny_listener) / "released.jsonl")
    assert list(released["system"].value_counts()) == [10] * 9 and "expression" not in released
