"""Every notebook through papermill, with the real default models, from a folder outside the checkout."""

import subprocess
import sys

import pandas as pd
import papermill
import pytest

import regnb
from regnb.corpus.forms import form
from regnb.runs.parameters import RANGES


@pytest.fixture
def execute(notebooks, tmp_path):
    def execute(name, **parameters):
        [notebook] = notebooks.glob(f"*-{name}.ipynb")
        papermill.execute_notebook(notebook, tmp_path / "executed.ipynb", parameters, cwd=tmp_path, progress_bar=False)
        return tmp_path / "outputs" / name

    return execute


def test_the_sample_shows_a_pronoun_a_one_anaphor_and_a_changed_choice(execute):
    choices = regnb.read_results(execute("pipeline") / "choices.jsonl")
    said = choices.pivot(index="mention", columns="system", values="expression")
    assert len(said) == 13
    assert {"pronoun", "one-anaphor"} <= set(said["rerank"].map(form))
    assert (said["rerank"] != said["top-1"]).any()


def test_a_table_of_ones_own_with_training_and_no_describer(execute, write_corpus, tiny_speaker, tiny_listener):
    path = write_corpus("Dialogue;Speaker;Text\n1;A;[the husky](dog3)\n2;A;$x^$ <b>\n2;B;take [](dog4)\n")
    models = {"speaker": tiny_speaker, "describer": "none", "listener": tiny_listener, "judge": "none"}
    output = execute("pipeline", corpus=path.name, held_out=2, speaker_adapter="train", **models)
    choices = regnb.read_results(output / "choices.jsonl")
    assert set(choices["mention"]) == {"2:2:1"} and choices["description"].equals(choices["expression"])


def test_a_misspelt_parameter_stops_papermill(notebooks, tmp_path):
    command = [sys.executable, "-m", "papermill", notebooks / "02-pipeline.ipynb", "out.ipynb", "-p", "wieght", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "Did you mean 'weight'?" in done.stderr


def test_recorded_tables_are_not_passed_off_as_another_run(execute):
    with pytest.raises(papermill.PapermillExecutionError, match="No run was recorded with beam_width=3"):
        execute("pipeline", source="recorded", beam_width=3)


def test_papermill_sees_every_parameter_that_has_a_range(notebooks):
    assert set(RANGES) <= {name for path in notebooks.glob("*.ipynb") for name in papermill.inspect_notebook(path)}


def test_reproduction(execute, agos):
    released = regnb.read_results(execute("reproduction", mentions=2) / "released.jsonl")
    assert list(released.query("scope == 'all'")["n"]) == [10] * 8


def test_speed(execute, agos):
    output = execute("speed", mentions=1, stages="training,pipeline", variants="", scaling=1)
    speed = pd.read_csv(output / "speed.csv")
    assert list(speed["stage"]) == ["training", "pipeline"]
    assert list(speed["speedup"]) == pytest.approx(list(speed["plain_seconds"] / speed["seconds"]), abs=0.01)
