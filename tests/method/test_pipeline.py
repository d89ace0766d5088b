import logging

import pandas as pd
import pytest

import regnb
from regnb import Candidate
from regnb.models.checkpoint import Checkpoint


class Parrot:
    """A speaker of one's own, which says the same at every mention."""

    def __init__(self, *beam):
        self.beam = beam

    def propose(self, mentions, width):
        return [self.beam[:width] for _ in mentions]


def choose(speaker, describer, listener, mentions, weight=2 / 3):
    candidates = regnb.describe(describer, mentions, regnb.generate(speaker, mentions))
    judge = regnb.Judge(listener)
    candidates = regnb.score(regnb.listen(listener, mentions, candidates), mentions, listener, judge=judge)
    return regnb.select(candidates, weight)


def test_empty_and_unfinished_candidates_are_scored(sample, tiny_listener):
    speaker = Parrot(Candidate(""), Candidate("the the", -9, finished=False))
    choices = choose(speaker, regnb.NoDescriber(), regnb.LocalListener(tiny_listener), sample.targets)
    summary = regnb.summarise(choices).set_index("system")
    assert list(summary.index) == ["greedy", "top-1", "max-disc", "rerank"] and set(summary["n"]) == {13}
    assert list(summary.loc["top-1", ["empty", "accuracy", "mrr", "rouge_l", "bleu"]]) == [13, 0, 0, 0, 0]
    assert list(summary.loc["rerank", ["empty", "unfinished"]]) == [0, 13]


def test_a_speaker_with_nothing_to_say(sample, tiny_describer, tiny_listener):
    choices = choose(Parrot(), regnb.LocalDescriber(tiny_describer), regnb.LocalListener(tiny_listener), sample.targets)
    assert len(choices) == 4 * 13 and set(choices["description"]) == {""} and set(choices["accuracy"]) == {0}


def test_equal_descriptions_go_to_the_likelier_expression(sample, tiny_listener):
    speaker = Parrot(Candidate("It", -5), Candidate("it", -1))
    choices = choose(speaker, regnb.NoDescriber(), regnb.LocalListener(tiny_listener), sample.targets[:1])
    assert list(choices["expression"]) == ["It", "It", "it", "it"]


def test_a_mention_without_a_reference_gets_no_overlap_score(sample, tiny_listener):
    asked = [mention for mention in sample.targets if not mention.expression]
    choices = choose(Parrot(Candidate("it")), regnb.NoDescriber(), regnb.LocalListener(tiny_listener), asked)
    summary = regnb.summarise(choices)
    assert "accuracy" in summary and "rouge_l" not in summary


class Ranking:
    """A listener that prefers the pictures that a text names, such as "dog3 dog4"."""

    scale = 10
    ids = ("dog3", "dog4", "dog5")

    def embed_texts(self, texts):
        return [[text.count(name) for name in self.ids] for text in texts]

    def embed_pictures(self, pictures):
        return self.embed_texts([picture.id for picture in pictures])


def test_several_pictures_are_found_only_if_all_beat_the_rest(write_corpus, tiny_speaker):
    text = "dialogue,speaker,text\n1,A,[both](dog3|dog4) of [them](dog3|dog4|dog5) and [it](dog5)"
    groups = regnb.load_corpus(write_corpus(text, Ranking.ids)).groups
    assert [mention.expression for mention in groups] == ["both"]
    speaker = Parrot(Candidate("dog3 dog3 dog4 dog5", -1), Candidate("dog3 dog4", -2))
    choices = choose(speaker, regnb.NoDescriber(), Ranking(), groups).set_index("system")
    assert list(choices.loc[["top-1", "rerank"], "accuracy"]) == [0, 1]
    speaker = regnb.LocalSpeaker(tiny_speaker)
    assert "<dog3><dog4>" in speaker.prompt(groups[0]) and len(speaker.propose(groups, 2)[0]) == 2


def test_a_judge_with_a_describer_ignores_the_guides_descriptions(write_corpus):
    mentions = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,[dog4](dog3)", Ranking.ids)).targets
    said = regnb.human(mentions).assign(description="dog3")
    judges = regnb.Judge(Ranking()), regnb.Judge(Ranking(), regnb.NoDescriber())
    assert [regnb.score(said, mentions, judge=judge)["judge_accuracy"][0] for judge in judges] == [1, 0]


def test_another_weight_calls_no_model(sample, tiny_speaker, tiny_describer, tiny_listener, monkeypatch):
    def run(weight):
        models = regnb.LocalSpeaker(tiny_speaker), regnb.LocalDescriber(tiny_describer)
        return choose(*models, regnb.LocalListener(tiny_listener), sample.targets[:4], weight)

    first = run(1)
    monkeypatch.setattr(Checkpoint, "load_model", lambda *_, **__: pytest.fail("a model was loaded"))
    assert list(run(0)["pooled"]) != list(first["pooled"])
    pd.testing.assert_frame_equal(run(1), first)


def test_a_long_history_loses_its_start_and_the_run_says_how_often(
    write_corpus, tiny_speaker, tiny_describer, caplog, monkeypatch
):
    monkeypatch.setattr(logging.getLogger("regnb"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("regnb"), "propagate", False)
    rows = [f"{start},A,{start} {'and so on ' * 300}take [it](dog3)" for start in ("one", "two")] + ["3,A,[it](dog3)"]
    mentions = regnb.load_corpus(write_corpus("\n".join(["dialogue,speaker,text", *rows]))).targets
    first, second, _ = regnb.LocalSpeaker(tiny_speaker, adapter=None, precision="float32").propose(mentions, 1)
    assert first[0].expression == second[0].expression
    regnb.LocalDescriber(tiny_describer, adapter=None).describe(mentions, ["it"] * 3)
    assert [message[:26] for message in caplog.messages] == ["2 of the speaker's 3 promp", "2 of the describer's 3 pro"]


def test_the_export_never_replaces_the_corpus(write_corpus):
    corpus = regnb.load_corpus(path := write_corpus("dialogue,speaker,text\n1,A,[it](dog3)"))
    with pytest.raises(regnb.RegnbError, match="is the corpus itself"):
        regnb.export_choices(regnb.human(corpus.targets), corpus, path)
