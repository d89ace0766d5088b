"""The selection of `best`. It calls no model, and its default weights were set on the cars."""

import numpy as np
import pandas as pd

from regnb.errors import RegnbError

ECHO, CLARITY, LENGTH = 1.0, 0.4, 0.035


def merits(pool: pd.DataFrame, echo: float = ECHO, clarity: float = CLARITY, length: float = LENGTH) -> pd.Series:
    """Each name's or hint's weighted sum. The reward for each word brings the mean length near people's."""
    return echo * pool["echo"] + clarity * pool["clarity"] + length * pool["expression"].str.split().map(len)


def select_best(
    pool: pd.DataFrame, *, pronoun: float = 0.1, echo: float = ECHO, clarity: float = CLARITY, length: float = LENGTH
) -> pd.DataFrame:
    """From `best_pool`: the pronoun where its `chance` times its `focus` reaches `pronoun`, and else the top merit."""
    if absent := [name for name in ("echo", "clarity", "chance", "focus") if name not in pool]:
        raise RegnbError(f"The table has no column {absent[0]!r}. Make it with `best_pool`.")
    pool = pool.assign(merit=merits(pool, echo, clarity, length)).reset_index(drop=True)
    ranking = pool["merit"].mask(pool["chance"] * pool["focus"] >= pronoun, np.inf).fillna(-np.inf)
    choices = pool.loc[ranking.groupby(pool["mention"], sort=False).idxmax()].reset_index(drop=True)
    choices.insert(1, "system", "best")
    return choices
