"""Users' copies of the released leaderboard notebook import these from here."""

import random
from collections.abc import Sequence

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.evaluation.judges import Question
from regnb.evaluation.systems import System
from regnb.evaluation.systems.controls import Always, LongCaption, OtherPicture, shuffled


def control_expressions(corpus: Corpus, mentions: Sequence[Mention], seed: int) -> pd.DataFrame:
    controls: dict[str, System] = {
        "always-it": Always("it"),
        "other-picture": OtherPicture(seed),
        "long-caption": LongCaption(),
    }
    ids = [mention.id for mention in mentions]
    return pd.concat(
        pd.DataFrame({"mention": ids, "system": name, "expression": control.choose(corpus, mentions), "finished": True})
        for name, control in controls.items()
    )


def shuffle_histories(mentions: Sequence[Mention], seed: int) -> list[Mention]:
    chooser = random.Random(seed)
    return [shuffled(Question(mention, ""), chooser).mention for mention in mentions]
