"""The systems that run our models: the four of Willemsen & Skantze (2024), and the partner."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.evaluation.building import build_describer, build_listener, build_partner, build_speaker, for_fold
from regnb.method.pipeline import describe, generate, listen, select
from regnb.settings import Settings, is_served


@dataclass(frozen=True)
class Paper:
    settings: Settings
    rule: str

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        settings = for_fold(self.settings, mentions)
        width = 1 if self.rule == "greedy" else settings.beam_width
        speaker = build_speaker(settings, corpus)
        candidates = generate(speaker, mentions, width, greedy=False)
        if is_served(settings.speaker):  # only now is it known which model answers to that name
            candidates["model"] = str(speaker)
        if self.rule in ("greedy", "top-1"):
            return candidates.query("rank == 1").drop(columns="decoding")
        candidates = describe(build_describer(settings, corpus), mentions, candidates)
        choices = select(listen(build_listener(settings), mentions, candidates), settings.weight)
        kept = ["mention", "expression", "rank", "logprob", "finished", "weight", "model"]
        return choices[choices["system"] == self.rule].filter(kept)


@dataclass(frozen=True)
class AsPartner:
    settings: Settings
    told: bool

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        return build_partner(self.settings, self.told).choose(corpus, mentions)
