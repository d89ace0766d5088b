import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from regnb import RegnbError
from regnb.situated import Planner, compare, cross_predict, draw_trees, score_frames
from regnb.situated.evaluation import splits
from regnb.situated.planner import ORDERS


def table_of(frames, **features):
    table = pd.DataFrame([frame.split("/") for frame in frames], columns=["det", "head", "mod"]).assign(**features)
    return table.assign(mention=[f"m{n}" for n in table.index], dialogue=table.index % 30, speaker=table.index % 5)


@pytest.fixture
def by_distance():
    """Made up: "it" for what is near, "that one" for what is far and was mentioned, and a description for the rest."""
    frames = ["none/it/no", "none/it/no", "that/one/no", "the/noun/yes"] * 31
    return table_of(frames, distance=[1, 1, 9, 9] * 31, seconds=[5, np.nan, 5, np.nan] * 31)


@pytest.mark.parametrize("model", ["independent", "joint", *ORDERS])
def test_every_model_learns_a_clear_rule(by_distance, model):
    planner = Planner(model, ["distance", "seconds"]).fit(by_distance)
    new = pd.DataFrame({"distance": [2, 8, 8], "seconds": [None, 900, None]})
    assert list(map(str, planner.predict(new))) == ["none/it/no", "that/one/no", "the/noun/yes"]


def test_independent_trees_can_disagree_and_conditional_ones_do_not():
    table = table_of(["none/it/no"] * 40 + ["the/noun/yes"] * 30 + ["the/one/yes"] * 29)
    frames = {
        model: str(Planner(model, []).fit(table).predict(table)[0])
        for model in ("majority", "independent", *ORDERS[::2])
    }
    assert frames == {
        "majority": "none/it/no",
        "independent": "the/it/yes",
        "det-head-mod": "the/noun/yes",
        "head-det-mod": "none/it/no",
        "mod-det-head": "the/noun/yes",
    }


def test_later_trees_get_predictions_and_not_the_speakers_slots():
    table = table_of(["none/it/no"] * 40 + ["the/noun/yes"] * 30)
    planner = Planner("mod-det-head", []).fit(table)
    assert planner.importances().loc["mod", "det"] == 1
    assert set(map(str, planner.predict(table))) == {"none/it/no"}


def test_the_drawing_has_the_trees_conditions_and_counts(by_distance):
    draw_trees(Planner("joint", ["distance", "seconds"]).fit(by_distance))
    texts = [text.get_text() for text in plt.gca().texts]
    plt.close()
    assert texts == [
        *["The tree for frame", "distance ≤ 5", "none/it/no", "62 of 62", "distance > 5"],
        *["seconds has a value", "that/one/no", "31 of 31", "seconds has no value", "the/noun/yes", "31 of 31"],
    ]


@pytest.mark.parametrize(
    "split, unit, folds", [("ten-fold", "dialogue", 10), ("dialogue", "dialogue", 30), ("speaker", "speaker", 5)]
)
def test_nothing_is_on_both_sides_of_a_split(by_distance, split, unit, folds):
    parts = list(splits(by_distance, split, seed=3))
    [(rest, held_out)] = splits(by_distance, "held out", seed=3)
    used = rest if split == "ten-fold" else rest | held_out
    assert by_distance["dialogue"][held_out].nunique() == 10 and len(parts) == folds
    assert (sum(test for _, test in parts) == used).all()
    for train, test in parts:
        assert ((train | test) == used).all() and not set(by_distance[unit][train]) & set(by_distance[unit][test])


def test_a_speakers_habit_does_not_pass_for_skill_when_they_are_left_out():
    habits = ["none/it/no", "none/that/no", "that/one/no", "the/noun/yes", "the/one/yes"]
    table = table_of(habits * 30, voice=list("abcde") * 30).sample(frac=1, random_state=0)
    planners = {"joint": Planner("joint", ["voice"])}
    exact = {s: score_frames(cross_predict(planners, table, s), table)["exact"].mean() for s in ("dialogue", "speaker")}
    assert exact == {"dialogue": 1, "speaker": 0}


def test_scores_and_the_paired_test():
    table = table_of(["the/noun/yes"] * 5)
    predicted = pd.DataFrame({"mention": table["mention"], "good": "the/noun/yes", "bad": ["the/it/yes"] * 4 + [None]})
    scores = score_frames(predicted, table)
    assert scores.iloc[-1][["exact", "det", "head", "mod", "well_formed"]].tolist() == [0, 1, 0, 1, 0]
    # Of the 16 ways to swap within four dialogues, two are this extreme.
    # Four wins in a row leave room for a loss in 60% of other mentions, by Clopper and Pearson's bound.
    assert compare(scores, "bad").loc["good"].tolist() == pytest.approx([4, 1, -0.2047, 1, 2 / 16], abs=1e-4)
    assert compare(scores.assign(dialogue=scores["dialogue"] // 2), "bad").loc["good", "p"] == 2 / 4


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda table: Planner("mod-det"), "There is no model 'mod-det'"),
        (lambda table: Planner(depth=0), "depth is 0"),
        (lambda table: Planner(features=["head"]), "cannot be a feature"),
        (lambda table: Planner(features=["colour"]).fit(table), "no column 'colour'"),
        (lambda table: Planner().predict(table), "Call its `fit`"),
        (lambda table: Planner().fit(table.assign(excluded="rare")), "lower min_count"),
        (lambda table: cross_predict({"a": Planner()}, table, "tenfold"), "no split 'tenfold'"),
        (lambda table: cross_predict({"a": Planner()}, table.head(5), "held out"), "at least 3 dialogues, and has 1"),
    ],
)
def test_mistakes_are_named(made_up, mistake, message):
    with pytest.raises(RegnbError, match=message):
        mistake(made_up)
