import numpy as np
import pandas as pd
import pytest
from scipy import stats

from regnb import RegnbError, intervals


def table(**systems):
    """Four dialogues of fifty mentions, in which each system gets a constant score."""
    return pd.DataFrame(
        {"system": system, "dialogue": d, "set": min(d, 1), "mention": f"{d}:{n}", "accuracy": value, "rouge_l": value}
        for system, values in systems.items()
        for d, value in enumerate(values)
        for n in range(50)
    )


def test_counting_mentions_hides_how_much_dialogues_differ():
    scores = table(a=[0, 0, 1, 1])
    assert list(intervals(scores, "accuracy").loc["a"]) == [200, 0.5, 0, 1]
    assert list(intervals(scores, "accuracy", unit="mention").loc["a", ["low", "high"]]) == pytest.approx(
        [0.43, 0.57], abs=0.02
    )


def test_differences_are_paired():
    gap = intervals(table(a=[0, 0.2, 0.4, 0.6], b=[0.09, 0.3, 0.51]), "accuracy", baseline="a").loc["b"]
    assert list(gap) == pytest.approx([150, 0.1, 0.075, 0.125], abs=1e-3)


def test_a_gap_stays_within_what_is_possible():
    """The players' ROUGE-L is 1 by definition, so nobody is above them, or more than 1 below."""
    gap = intervals(table(human=[1, 1], b=[0.1, 0.4]), "rouge_l", baseline="human").loc["b"]
    assert list(gap) == pytest.approx([100, -0.75, -1, 0])
    lengths = table(a=[3, 3], b=[1, 2]).rename(columns={"accuracy": "words"})
    assert intervals(lengths, "words", baseline="a")["low"]["b"] == -3


def test_twelve_mentions_that_agree_prove_little():
    scores = table(a=[1, 1], b=[1, 1]).groupby(["system", "dialogue"]).head(6)
    exact = stats.binomtest(12, 12).proportion_ci().low
    assert list(intervals(scores, "accuracy").loc["b"]) == pytest.approx([12, 1, exact, 1])
    assert list(intervals(scores, "accuracy", baseline="a").loc["b"]) == pytest.approx([12, 0, exact - 1, 1 - exact])
    lengths = scores.rename(columns={"accuracy": "words"})
    assert intervals(lengths, "words")[["low", "high"]].isna().all(axis=None)


def test_dialogues_with_the_same_mean_leave_doubt():
    scores = table(a=[0, 0]).assign(accuracy=[0, 1] * 50)
    assert list(intervals(scores, "accuracy").loc["a"]) == pytest.approx([100, 0.5, 0.4, 0.6], abs=0.01)


def test_the_bootstrap_is_scipys_over_mentions_and_a_seed_repeats_it():
    words = np.random.default_rng(1).lognormal(1, 0.8, 200)
    scores = table(a=[0, 0, 0, 0]).assign(words=words)
    ours = intervals(scores, "words", method="bootstrap")
    theirs = stats.bootstrap((words,), np.mean, method="percentile", rng=5).confidence_interval
    assert list(ours.loc["a"]) == pytest.approx([200, words.mean(), *theirs], abs=0.03)
    assert ours.equals(intervals(scores, "words", method="bootstrap"))
    assert not ours.equals(intervals(scores, "words", method="bootstrap", seed=1))


def test_rouge_l_weighs_sets_equally_as_the_summary_does():
    assert intervals(table(a=[1, 0, 0, 0]), "rouge_l")["mean"]["a"] == pytest.approx(0.5)


def test_one_dialogue_gives_no_interval():
    assert intervals(table(a=[1]), "accuracy")[["low", "high"]].isna().all(axis=None)


def test_an_unknown_baseline():
    with pytest.raises(RegnbError, match="no accuracy for the system 'c'"):
        intervals(table(a=[1]), "accuracy", baseline="c")


def test_three_dialogues_get_students_t():
    gap = intervals(table(a=[0.5, 0.5, 0.5], b=[0.6, 0.7, 0.8]), "accuracy", baseline="a").loc["b"]
    assert list(gap) == pytest.approx([150, 0.2, 0.2 - 4.303 * 0.1 / 3**0.5, 0.2 + 4.303 * 0.1 / 3**0.5], abs=1e-4)


def test_equal_systems_differ_about_one_time_in_twenty():
    """Each of 600 made-up systems equals its own baseline on average, over three dialogues of the dogs' sizes."""
    chance, dialogue = np.random.default_rng(0), np.repeat([0, 1, 2], [81, 86, 131])

    def found():
        return 1.0 * (chance.random(len(dialogue)) < chance.normal(0.7, 0.05, 3)[dialogue])

    rows = pd.DataFrame({"dialogue": dialogue}).rename_axis("mention").reset_index()
    bounds = intervals(pd.concat([rows.assign(system=n, gap=found() - found()) for n in range(600)]), "gap")
    assert 0.025 < ((bounds["low"] > 0) | (bounds["high"] < 0)).mean() < 0.07


def test_scores_from_two_judges_are_not_paired():
    scores = table(a=[0, 1], b=[1, 1]).rename(columns={"accuracy": "judge_accuracy"})
    with pytest.raises(RegnbError, match="two judges"):
        intervals(scores.assign(judge=scores["system"]), "judge_accuracy", baseline="a")
