import pandas as pd
import pytest

from regnb import RegnbError, intervals


def table(**systems):
    """Four dialogues of fifty mentions, in which each system gets a constant score."""
    return pd.DataFrame(
        {"system": system, "dialogue": d, "set": min(d, 1), "mention": f"{d}:{n}", "accuracy": value, "rouge_l": value}
        for system, values in systems.items()
        for d, value in enumerate(values)
        for n in range(50)
    )


def test_resampling_mentions_hides_how_much_dialogues_differ():
    scores = table(a=[0, 0, 1, 1])
    assert list(intervals(scores, "accuracy").loc["a"]) == [200, 0.5, 0, 1]
    assert list(intervals(scores, "accuracy", unit="mention").loc["a", ["low", "high"]]) == pytest.approx(
        [0.43, 0.57], abs=0.02
    )


def test_differences_are_paired():
    scores = table(a=[0, 0.2, 0.4, 0.6], b=[0.1, 0.3, 0.5])
    assert list(intervals(scores, "accuracy", baseline="a").loc["b"]) == pytest.approx([150, 0.1, 0.1, 0.1])


def test_rouge_l_weighs_sets_equally_as_the_summary_does():
    assert intervals(table(a=[1, 0, 0, 0]), "rouge_l")["mean"]["a"] == pytest.approx(0.5)


def test_one_dialogue_gives_no_interval():
    assert intervals(table(a=[1]), "accuracy")[["low", "high"]].isna().all(axis=None)


def test_an_unknown_baseline():
    with pytest.raises(RegnbError, match="no accuracy for the system 'c'"):
        intervals(table(a=[1]), "accuracy", baseline="c")
