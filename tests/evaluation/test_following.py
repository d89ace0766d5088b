import hashlib

import numpy as np
import pytest

import regnb
from regnb.evaluation.judges import questions_of
from regnb.evaluation.judges.english import claims
from regnb.evaluation.judges.following import WEIGHTS, Following

IDS = ("dog3", "dog4", "dog5")


class Literal:
    """A listener that sees a picture only in its id, and takes all other words for the same."""

    scale = 10

    def embed_texts(self, texts):
        return np.array([[*(0.2 * (name in text) for name in IDS), 1] for text in texts])

    def embed_pictures(self, pictures):
        return np.array([[*(name == picture.id for name in IDS), 0] for picture in pictures])


@pytest.fixture
def weigh(write_corpus):
    """The judge's scores for the expression in the place of the `place`th target."""

    def weigh(messages, expression, place=-1, listener=None):
        rows = "\n".join(f"1,{'AB'[n % 2]},{text}" for n, text in enumerate(messages))
        corpus = regnb.load_corpus(write_corpus(f"dialogue,speaker,text\n{rows}", IDS))
        judge = Following(listener or Literal())
        return judge.weigh(questions_of(corpus, [corpus.targets[place]], [expression]))[0]

    return weigh


@pytest.mark.parametrize(
    ("messages", "expression", "pick"),
    [
        (["[](dog3)"], "dog5 there", "dog5"),
        (["[the grump](dog3)", "and [the fluffy cloud](dog4)", "take [](dog5)"], "it", "dog4"),
        (["[Sir Grumps](dog3)", "and [the fluffy cloud](dog4)", "take [](dog5)"], "grumps", "dog3"),
        (["[the grump](dog3)", "take [](dog3)"], "dog4 there", "dog4"),
        (["[a small dog](dog3)", "[a black cat](dog4)", "[](dog5)"], "a wet dog that runs fast", "dog5"),
        (["[the grump](dog3)", "[the cloud](dog4)", "[](dog5)"], "not the grump, and not dog4", "dog5"),
        (["[the dog in a hat](dog3)", "[the dog with no hat](dog4)", "[](dog5)"], "dog with no hat", "dog4"),
    ],
    ids=["fit at first", "focus", "a private name", "fit against focus", "a new name", "denials", "a denial as a name"],
)
def test_what_it_picks(weigh, messages, expression, pick):
    scores = weigh(messages, expression)
    assert [name for name, score in zip(IDS, scores, strict=True) if score == scores.max()] == [pick]


@pytest.mark.parametrize("expression", ["it", "the cloud"])
def test_it_knows_nothing_of_this_mention_or_of_later_text(weigh, tiny_listener, expression):
    listener = regnb.LocalListener(tiny_listener)
    ours = ["[the grump](dog3)", "[a cloud](dog4) or [the pup by [it](dog3)](dog5) is nice", "yes [the cloud](dog5)"]
    changed = [ours[0], "[a cloud](dog4) or [that](dog3) and [the cloud](dog3)"]
    scores = weigh(ours, expression, 2, listener)
    assert list(scores) == list(weigh(changed, expression, 2, listener))
    assert list(scores) != list(weigh([ours[0], ours[1].replace("dog4", "dog5")], expression, 2, listener))


def test_a_pronoun_with_no_history_is_a_miss_and_the_bare_view_has_its_own_column(write_corpus):
    corpus = regnb.load_corpus(
        write_corpus("dialogue,speaker,text\n1,A,[it](dog4) and [it](dog4) or [dog5](dog5)", IDS)
    )
    scores = regnb.evaluate(["human"], corpus, Following(Literal()))
    assert (list(scores["judge_accuracy"]), list(scores["bare_accuracy"])) == ([0, 1, 1], [0, 0, 1])
    assert "judge:following-2,Literal" in regnb.summarise(scores)["signature"][0]


def test_the_players_words_denied_are_not_found(write_corpus):
    corpus = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,[dog4](dog4) or [dog5](dog5)? [it](dog5)", IDS))
    scores = regnb.evaluate(["negated"], corpus, Following(Literal()), players=False)
    assert list(scores["judge_accuracy"]) == [0, 0, 0]


@pytest.mark.parametrize(
    ("expression", "affirmed", "denied"),
    [
        ("the house that is not red", "the house that is", ["red"]),
        ("a guy with no shirt on a bike", "a guy with on a bike", ["shirt"]),
        ("not the bus but the van", "but the van", ["the bus"]),
        ("he isn't smiling, without a hat", "he ,", ["smiling", "a hat"]),
        ("no, the notebook (not sure)", "no, the notebook (not sure)", []),
    ],
)
def test_what_an_expression_denies(expression, affirmed, denied):
    assert claims(expression) == (affirmed, denied)


def test_it_is_frozen(weigh):
    assert hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12] == "bd537edfb2f9"
    messages = ["[the grey grump](dog3)", "[a grey cloud](dog4)", "[](dog5)"]
    assert weigh(messages, "the grey dog5, not the cloud") == pytest.approx([-0.895, -3.452, 11.548], abs=1e-3)


def test_the_first_version_says_what_to_do():
    with pytest.raises(regnb.RegnbError, match="Score the table's choices again"):
        regnb.evaluate(["always-it"], "sample", "following-1")
