"""The partner, which replays a corpus's raw text up to each mention."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.evaluation.stages import Stages


@dataclass(frozen=True)
class AsPartner:
    stages: Stages
    told: bool = False
    needs_pictures = guided = True

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        return self.stages.partner(self.told).choose(corpus, mentions)
