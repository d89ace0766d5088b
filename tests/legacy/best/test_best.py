import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regnb
from regnb.corpus.forms import is_bare
from regnb.legacy.best import hints, pronouns
from regnb.runs import RESULTS


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    return regnb.LocalListener(cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def houses(sample):
    return sample.only("houses").targets


@pytest.mark.slow
def test_it_names_the_houses_and_uses_a_pronoun_straight_after_a_name(listener, sample, houses):
    said = list(regnb.select_best(regnb.best_pool(listener, sample, houses))["expression"])
    assert is_bare(said[1]) and is_bare(said[4])
    assert all(colour in said[n] for n, colour in {0: "yellow", 2: "red", 3: "blue", 5: "green"}.items())


def test_an_earlier_name_goes_to_its_own_picture_and_later_text_changes_nothing(listener, sample, houses):
    mention = houses[4]  # "it", after "the blue one"
    pool = regnb.best_pool(listener, sample, [mention])
    assert pool.loc[pool["echo"].idxmax(), "expression"] == "the blue one"

    cut = replace(mention.message, text=mention.message.text[: mention.start] + "the purple tower")
    dialogue = replace(mention.dialogue, messages=(*mention.dialogue.messages[: mention.position], cut))
    without_links = replace(sample, mentions=())
    pd.testing.assert_frame_equal(regnb.best_pool(listener, without_links, [replace(mention, dialogue=dialogue)]), pool)


def test_a_vocabulary_of_your_own(listener, sample, houses):
    pool = regnb.best_pool(listener, sample, houses[:1], vocabulary=["yellow house drawing", "submarine"])
    assert "the yellow house drawing" in set(pool["expression"]) and not pool["expression"].str.contains("sub").any()


def test_the_shipped_embeddings_are_the_listeners(listener):
    [fresh] = hints._kinds(listener, ["minivan"]).values()
    assert hints.weights_of(listener) == np.load(hints.SHIPPED)["weights"]
    assert hints._kinds(listener, None)["minivan"] @ fresh > 0.999


def test_selection():
    pool = pd.DataFrame(
        [("m", "the pug", 0.8, 0.3, None, None), ("m", "the fawn pug", 0.6, 0.9, None, None)]
        + [("m", "it", None, None, 0.5, 0.1)],
        columns=["mention", "expression", "echo", "clarity", "chance", "focus"],
    )
    chosen = [
        regnb.select_best(pool, **changes)["expression"][0] for changes in ({}, {"clarity": 0}, {"pronoun": 0.04})
    ]
    assert chosen == ["the fawn pug", "the pug", "it"]
    with pytest.raises(regnb.RegnbError, match="no column 'echo'"):
        regnb.select_best(pool.drop(columns="echo"))


@pytest.mark.parametrize(
    ("options", "message"), [({"window": -1}, "between 0 and"), ({"vocabulary": "husky"}, "a list of words")]
)
def test_bad_arguments(listener, sample, options, message):
    with pytest.raises(regnb.RegnbError, match=message):
        regnb.best_pool(listener, sample, sample.targets, **options)


def test_pronouns_are_never_predicted_by_a_model_that_saw_the_set(agos):
    seen = json.loads(pronouns.SHIPPED.read_bytes())["dialogues"]
    assert {d.set for d in agos.dialogues if d.fingerprint in seen} == {"paintings", "pastries", "phones"}
    phones = agos.only("phones")
    predicted = pronouns.predict_pronouns(agos, phones.targets)
    assert predicted == list(map(pronouns.train_pronouns(agos.without("phones")).predict, phones.targets))
    assert {expression for expression, _ in predicted} == {"it", "that one"}
    chances = np.array([chance for _, chance in predicted])
    bare = np.array([is_bare(mention.expression) for mention in phones.targets])
    assert chances[bare].mean() > 2 * chances[~bare].mean()
    with pytest.raises(regnb.RegnbError, match="Too few mentions"):
        pronouns.predict_pronouns(phones, phones.targets)


def test_the_leaderboard_is_computed_from_the_committed_scores():
    board = pd.read_csv(RESULTS / "leaderboard.csv").set_index(["system", "set"])
    measures = ["judge_accuracy", "rouge_l", "words", "pronouns"]
    means = regnb.read_results(RESULTS / "leaderboard/scores.jsonl").groupby(["system", "set"])[measures].mean()
    assert ("best", "dogs") in board.index and (board[measures] - means).abs().max(axis=None) < 1e-4
