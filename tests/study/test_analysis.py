import math

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regnb
from regnb.cli import main
from regnb.study import agreement, participants_needed, screen, simulate_answers, spread


def test_screening():
    sittings = [("good", True, 1, 1), ("slip", True, 1, 0), ("careless", True, 0, 0), ("left", False, 1, 1)]
    answers = pd.DataFrame(
        {"participant": name, "sitting": name, "set": "dogs", "finished": finished, "check": check, "correct": correct}
        for name, finished, *checks in sittings
        for check, correct in [(False, 0), *((True, passed) for passed in checks)]
    )
    assert list(screen(answers)["verdict"]) == ["kept", "failed checks", "failed checks", "unfinished"]
    assert list(screen(answers, failures=1)["verdict"]) == ["kept", "kept", "failed checks", "unfinished"]


def test_agreement():
    question = {"system": "rerank", "mention": list("abcd")}
    answers = pd.DataFrame(question | {"sitting": "ann", "correct": [1, 1, 1, 0]})
    scores = pd.DataFrame(question | {"accuracy": [1, 1, 0, 0], "judge_accuracy": [1, None, None, 0]})
    assert agreement(answers, scores).T.to_dict("list") == {"accuracy": [4, 0.75, 0.5], "judge_accuracy": [2, 1, 1]}
    second = answers.assign(sitting="bo", correct=[0, 0, 0, 1])
    assert list(agreement(pd.concat([answers, second]), scores).loc["another person"]) == [8, 0, -1]


def test_spread_leaves_out_dialogues_and_sources():
    chance = np.random.default_rng(0)
    rows = [
        (f"d{d}", f"s{s}", 0.5 + 0.02 * d + 0.1 * s + chance.normal(0, 0.05))
        for d in range(15)
        for s in range(3)
        for _ in range(20)
    ]
    sittings = pd.DataFrame(rows, columns=["dialogue", "system", "correct"]).reset_index(names="sitting")
    assert spread(sittings) == pytest.approx(0.05, abs=0.003)
    assert math.isnan(spread(sittings[:1])) and math.isnan(spread(sittings[:0]))


@pytest.mark.parametrize(("effect", "people"), [(0.2, 394), (0.5, 64), (0.8, 26)])
def test_participants_needed_gives_the_textbook_sizes(effect, people):
    assert participants_needed(0.04 / effect) == people


def test_that_many_participants_find_the_gap_that_often():
    people, chance = participants_needed(0.06, gap=0.04, power=0.9), np.random.default_rng(0)
    tests = stats.ttest_ind(chance.normal(0.74, 0.06, (people, 5000)), chance.normal(0.78, 0.06, (people, 5000)))
    assert np.mean(tests.pvalue < 0.05) == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize("arguments", [(math.nan,), (0,), (0.05, 4), (0.05, 0), (0.05, 0.04, 80)])
def test_participants_needed_refuses(arguments):
    with pytest.raises(regnb.RegnbError):
        participants_needed(*arguments)


def test_simulated_answers_say_so_and_favour_no_source(study):
    answers = screen(simulate_answers(study, people=30))
    assert set(answers["platform"]) == {"simulated"}
    assert set(answers["verdict"]) == {"kept", "failed checks", "unfinished"}
    assert simulate_answers(study, seed=1).equals(simulate_answers(study, seed=1))


@pytest.fixture
def chapter(execute, tmp_path):
    def chapter(**parameters):
        output = execute("study", **parameters)
        executed = nbformat.read(tmp_path / "executed.ipynb", as_version=4)
        conclusion = [cell for cell in executed.cells if cell.cell_type == "code"][-1]
        return output, conclusion.outputs[0].data["text/markdown"]

    return chapter


@pytest.mark.slow
def test_the_chapter_simulates_on_a_table_of_ones_own(chapter, write_corpus, tmp_path):
    path = write_corpus("Dialogue;Speaker;Text\n1;A;$x^$ take [](dog3)\n")
    (tmp_path / "run").mkdir()
    choices = pd.DataFrame({"mention": ["1:1:1"], "system": "rerank", "expression": "it"})
    regnb.write_results(choices, tmp_path / "run/choices.jsonl")
    output, conclusion = chapter(corpus=path.name, results="run", systems="rerank")
    assert list(pd.read_csv(output / "table-4.csv")["system"]) == ["rerank"] and "simulated" in conclusion


@pytest.mark.slow
def test_the_chapter_turns_an_export_into_table_4(chapter, study, store):
    from regnb.pages.visits.store import Visitor

    for person in range(18):
        token = store.start(Visitor(f"browser{person}"), patience=60)
        while not (progress := store.progress(token)).finished:
            step = progress.questionnaire.steps[progress.answered]
            errs = progress.questionnaire.system == "greedy" and progress.answered == 0
            store.answer(progress, next(name for name in step.pictures if (name != step.target) == errs))
    assert main(["study", "export", str(study.folder)]) == 0
    output, conclusion = chapter(answers=str(study.folder / "answers.jsonl"))
    table = pd.read_csv(output / "table-4.csv", index_col="system")
    assert table["accuracy"].to_dict() == pytest.approx({"greedy": 10 / 13, "rerank": 1, "human": 1}, abs=1e-4)
    assert "simulated" not in conclusion
