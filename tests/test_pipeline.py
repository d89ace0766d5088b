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
    candidates = regnb.score(regnb.listen(listener, mentions, candidates), mentions, listener, judge=listener)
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


def test_another_weight_calls_no_model(sample, tiny_speaker, tiny_describer, tiny_listener, monkeypatch):
    def run(weight):
        models = regnb.LocalSpeaker(tiny_speaker), regnb.LocalDescriber(tiny_describer)
        return choose(*models, regnb.LocalListener(tiny_listener), sample.targets[:4], weight)

    first = run(1)
    monkeypatch.setattr(Checkpoint, "load", lambda *_, **__: pytest.fail("a model was loaded"))
    assert list(run(0)["pooled"]) != list(first["pooled"])
    pd.testing.assert_frame_equal(run(1), first)


def test_the_manuals_speaker_runs(notebooks):
    page = (notebooks.parent / "book/manual/models.md").read_text(encoding="utf-8")
    example = {}
    exec(page.split("```python")[1].split("```")[0], example)
    assert list(example["choices"]["expression"]) == ["it", "it", "the yellow house", "the yellow house"]
