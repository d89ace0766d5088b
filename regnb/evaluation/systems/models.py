"""The systems that run our models: the four of Willemsen & Skantze (2024), and the partner."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.evaluation.stages import Stages
from regnb.method.pipeline import describe, generate, listen, select


@dataclass(frozen=True)
class Likeliest:
    """Greedy, with a `width` of 1, and Top-1."""

    stages: Stages
    width: int

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        speaker = self.stages.holding_out(mentions).speaker()
        return generate(speaker, mentions, self.width, greedy=False).query("rank == 1").drop(columns="decoding")


@dataclass(frozen=True)
class Guided:
    """Max disc. and Rerank."""

    stages: Stages
    rule: str

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        choices = select(heard_beams(self.stages, mentions, greedy=False), self.stages.settings.weight)
        kept = ["mention", "expression", "rank", "logprob", "finished", "weight"]
        return choices[choices["system"] == self.rule][kept]


def heard_beams(stages: Stages, mentions: Sequence[Mention], greedy: bool) -> pd.DataFrame:
    """Steps 1 to 3 for one fold."""
    stages = stages.holding_out(mentions)
    candidates = generate(stages.speaker(), mentions, stages.settings.beam_width, greedy=greedy)
    return listen(stages.listener(), mentions, describe(stages.describer(), mentions, candidates))


@dataclass(frozen=True)
class AsPartner:
    stages: Stages
    told: bool = False

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        return self.stages.partner(self.told).choose(corpus, mentions)
