import pandas as pd
import pytest

import regnb
from regnb import RegnbError

CHAT = """\
dialogue,set,speaker,text
1,pets,A,I like [dog3](dog3)
1,pets,B,and [dog4](dog4)
2,pets,A,[dog4 there](dog4) or [](dog3)
"""


class Literal:
    """A judge that picks the picture whose id is among the words."""

    def weigh(self, questions):
        return [[picture.id in q.expression for picture in q.mention.context] for q in questions]


class Terse:
    def choose(self, corpus, mentions):
        return ["dog3" for _ in mentions]


@pytest.fixture
def corpus(write_corpus):
    return regnb.load_corpus(write_corpus(CHAT))


def table(*ids):
    return pd.DataFrame({"mention": list(ids), "expression": "dog4"})


def test_a_class_a_table_and_the_players_meet_one_judge_on_the_same_mentions(corpus, warnings):
    scores = regnb.evaluate([Terse(), table("2:1:1", "1:2:1", "1:1:1"), "always-it"], corpus, Literal())
    summary = regnb.summarise(scores).set_index("system")
    assert summary["judge_accuracy"].to_dict() == {"human": 1, "Terse": 1 / 3, "table": 2 / 3, "always-it": 0}
    assert set(summary["n"]) == {3} and set(scores["judge"]) == {"Literal"}
    assert warnings() == ["Left out for all systems, as the corpus has no player's words there: 2:1:2."]


@pytest.mark.parametrize(
    ("ids", "message", "common"),
    [
        (["1:1:1", "2:1:1"], "has no row for: 1:2:1", ["1:1:1", "2:1:1"]),
        (["1:1:1", "1:2:1", "2:1:1", "1:1:1"], "more than once: 1:1:1", ["1:2:1", "2:1:1"]),
        (["1:1:1", "1:2:1", "2:1:1", "9:9:9"], "does not score: 9:9:9", ["1:1:1", "1:2:1", "2:1:1"]),
    ],
)
def test_a_missing_doubled_or_unknown_mention(corpus, ids, message, common):
    with pytest.raises(RegnbError, match=message):
        regnb.evaluate([table(*ids)], corpus, "none")
    scores = regnb.evaluate([table(*ids), Terse], corpus, "none", common=True)
    assert list(scores.groupby("system")["mention"].agg(list)) == [common] * 3


@pytest.mark.parametrize(
    ("said", "message"),
    [(["it"], "a list of 3 expressions"), ("abc", "a list of 3"), ([1, 2, 3], "are text"), (table("1:1:1"), "1:2:1")],
)
def test_a_system_that_does_not_answer_every_mention(corpus, said, message):
    with pytest.raises(RegnbError, match=message):
        regnb.evaluate([type("Mine", (), {"choose": lambda *_: said})], corpus, "none")


@pytest.mark.parametrize(
    ("systems", "settings", "message"),
    [
        (["rerenk"], {}, "Did you mean 'rerank'"),
        (["human"], {"wieght": 1}, "Did you mean 'weight'"),
        (["human"], {"mentions": -1}, "mentions is -1"),
        ([Terse, Terse], {}, "Two systems are called 'Terse'"),
        ({"human": Terse}, {}, "the players' row"),
        (["released-rerank"], {}, "output on agos"),
        (["no_such_module:thing"], {}, "Cannot import"),
        ([object()], {}, "no method `choose`"),
    ],
)
def test_mistakes_are_named(corpus, systems, settings, message):
    with pytest.raises(RegnbError, match=message):
        regnb.evaluate(systems, corpus, "none", **settings)


def test_a_corpus_that_only_asks_for_words_has_no_row_for_the_players(write_corpus):
    scores = regnb.evaluate([Terse], write_corpus("dialogue,speaker,text\n1,A,[](dog3)"), Literal)
    assert scores[["system", "judge_accuracy"]].to_numpy().tolist() == [["Terse", 1]]


def test_a_judge_never_reads_a_systems_descriptions(corpus, tiny_listener):
    said = table("1:1:1", "1:2:1", "2:1:1")
    systems = {"plain": said, "helped": said.assign(description=["a cat", "", "a boat"])}
    scores = regnb.evaluate(systems, corpus, regnb.Judge(regnb.LocalListener(tiny_listener)), players=False)
    plain, helped = scores.groupby("system", sort=False)["judge_accuracy"].agg(list)
    assert plain == helped and sum(plain) in (1, 2)


def test_the_guide_is_refused_as_judge(corpus, tiny_listener):
    with pytest.raises(RegnbError, match="also guides rerank"):
        regnb.evaluate(["rerank"], corpus, tiny_listener, listener=tiny_listener)


def test_the_signature_differs_whenever_the_score_may(corpus, tiny_speaker, tiny_listener, write_corpus):
    models = {"speaker": tiny_speaker, "speaker_adapter": "none", "describer": "none", "listener": tiny_listener}

    def signature(system="rerank", judge=Literal, **settings):
        scores = regnb.evaluate([system], corpus, judge, beam_width=2, **models | settings)
        return regnb.summarise(scores)["signature"].iloc[-1]

    found = [signature(), signature(weight=0.6), signature(mentions=2), signature(judge="none"), signature(Terse)]
    assert signature() == found[0]
    write_corpus(CHAT, ["dog4", "dog3"])  # the same ids for other pictures
    assert len({*found, signature(Terse)}) == 6


def test_choices_are_refused_once_two_rows_of_the_corpus_are_swapped(corpus, write_corpus, tmp_path):
    regnb.write_results(regnb.evaluate([Terse], corpus, "none"), tmp_path / "saved.jsonl")
    header, first, second, third = CHAT.splitlines()
    swapped = regnb.load_corpus(write_corpus("\n".join([header, second, first, third])))
    saved = regnb.read_results(tmp_path / "saved.jsonl").query("system == 'Terse'")
    for use in (
        lambda: regnb.evaluate([saved], swapped, "none"),
        lambda: regnb.read_output(tmp_path / "saved.jsonl", swapped),
        lambda: regnb.score(saved, swapped.targets),
        lambda: regnb.export_choices(saved, swapped, tmp_path / "rows.csv"),
    ):
        with pytest.raises(RegnbError, match="The corpus has changed"):
            use()


def test_two_judges_of_one_class_give_two_signatures(corpus):
    class Place:
        def __init__(self, weights):
            self.weights = weights

        def weigh(self, questions):
            return [self.weights] * len(questions)

    first, second = (regnb.summarise(regnb.evaluate([], corpus, Place(w))).iloc[0] for w in ([1, 0], [0, 1]))
    assert first["judge_accuracy"] != second["judge_accuracy"] and first["signature"] != second["signature"]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (None, "answered 0 of 3"),
        ([[1, 0]], "answered 1 of 3"),
        ([[float("nan"), 0]] * 3, r"gave \[nan, 0\] at mention 1:1:1"),
        *(([odd] * 3, "each of the 2 pictures") for odd in ([1], [1, 0, 0], 1, "dog3", [None, 1], {"dog3": 1})),
    ],
)
def test_a_judge_that_does_not_weigh_every_picture(corpus, answers, message):
    with pytest.raises(RegnbError, match=message):
        regnb.evaluate([], corpus, type("Mine", (), {"weigh": lambda *_: answers}))


class Sure:
    def propose(self, mentions, width):
        return [["dog3", "dog4"] for _ in mentions]


class ById:
    scale = 10

    def embed_texts(self, texts):
        return [["3" in text, "4" in text] for text in texts]

    def embed_pictures(self, pictures):
        return self.embed_texts([picture.id for picture in pictures])


class Contrary:
    def describe(self, mentions, expressions):
        return [{"dog3": "dog4", "dog4": "dog3"}[expression] for expression in expressions]


def test_a_users_own_models_are_settings_and_the_results_name_their_classes(corpus):
    systems = {"plain": "rerank", "contrary": regnb.Variant("rerank", describer=Contrary())}
    scores = regnb.evaluate(systems, corpus, Literal(), speaker=Sure(), describer="none", listener=ById, players=False)
    summary = regnb.summarise(scores).set_index("system")
    assert list(summary["judge_accuracy"]) == [1, 0] and scores.attrs["settings"]["speaker"] == "Sure"
    assert "speaker=Sure,describer=Contrary,listener=ById" in summary["signature"]["contrary"]
    with pytest.raises(RegnbError, match="no method `describe`"):
        regnb.Settings(describer=Sure())


def test_select_takes_a_column_of_the_users_own_scores(corpus):
    candidates = regnb.generate(Sure(), corpus.targets[:2])
    chosen = regnb.select(candidates.assign(mine=candidates["rank"]), by="mine")
    assert chosen[["system", "expression"]].to_numpy().tolist() == [["mine", "dog4"]] * 2
    with pytest.raises(RegnbError, match="a number for every candidate"):
        regnb.select(candidates.assign(mine=None), by="mine")
