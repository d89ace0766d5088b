"""`best`, which chooses among the dialogue's names, colours, kinds of thing and a pronoun."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.evaluation.stages import Stages


@dataclass(frozen=True)
class Best:
    stages: Stages
    needs_pictures = guided = True

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        from regnb.legacy.best.choice import select_best  # loads the tagger
        from regnb.legacy.best.pool import best_pool

        return select_best(best_pool(self.stages.listener(), corpus, mentions))
