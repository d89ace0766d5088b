"""Intervals for a system's mean, and for its difference from another system on the same mentions."""

import numpy as np
import pandas as pd
from scipy import stats

from regnb.errors import RegnbError
from regnb.metrics.summary import BY_SET


def intervals(
    scores: pd.DataFrame, metric: str, *, baseline: str | None = None, unit: str = "dialogue"
) -> pd.DataFrame:
    """Each system's `mean` of a per-mention score, with a 95% interval from `low` to `high`.

    With a `baseline`, these are of the paired difference from that system. The units are whole dialogues, since
    their mentions are not independent; `unit="mention"` gives the paper's narrower intervals.
    """
    if absent := [name for name in ("system", "mention", metric, unit) if name not in scores]:
        raise RegnbError(f"The table has no column {absent[0]!r}.")
    scores = scores.dropna(subset=metric)
    if baseline is not None:
        scores = _differences(scores, metric, baseline)
    rows = {system: _interval(rows, metric, unit) for system, rows in scores.groupby("system", sort=False)}
    found = pd.DataFrame(rows.values(), pd.Index(list(rows), name="system"), ["n", "mean", "low", "high"])
    if baseline is None and len(found) and scores[metric].min() >= 0:  # a length, or a share
        most = 1 if scores[metric].max() <= 1 else None
        found[["low", "high"]] = found[["low", "high"]].clip(0, most)
    return found


def _differences(scores: pd.DataFrame, metric: str, baseline: str) -> pd.DataFrame:
    is_baseline = (scores["system"] == baseline).to_numpy()
    if not is_baseline.any():
        raise RegnbError(f"The table has no {metric} for the system {baseline!r}.")
    theirs, others = scores[is_baseline].groupby("mention"), scores[~is_baseline]
    if metric == "judge_accuracy" and "judge" in scores:
        pairs = others.assign(other=others["mention"].map(theirs["judge"].first()))[["judge", "other"]].dropna()
        for judge, other in pairs.drop_duplicates().itertuples(index=False):
            if judge != other:
                raise RegnbError(f"Scores from two judges cannot be paired: {judge}, and {other}.")
    differences = others[metric] - others["mention"].map(theirs[metric].mean())
    return others.assign(**{metric: differences}).dropna(subset=metric)


def _interval(rows: pd.DataFrame, metric: str, unit: str) -> tuple[int, float, float, float]:
    """Student's t with the jackknife's standard error. A bootstrap is far too narrow over a few dialogues."""
    # Weighted as in `summarise`, so that the two agree on the mean.
    weights = 1 / rows.groupby("set")[metric].transform("size") if metric in BY_SET else 1.0
    units = rows.assign(total=rows[metric] * weights, weight=weights).groupby(unit)[["total", "weight"]].sum()
    mean = units["total"].sum() / units["weight"].sum()
    if len(units) < 2:
        return len(rows), mean, np.nan, np.nan
    without = units.sum() - units  # each unit left out in turn
    error = np.sqrt((len(units) - 1) * np.var(without["total"] / without["weight"]))
    margin = stats.t.ppf(0.975, len(units) - 1) * error
    return len(rows), mean, mean - margin, mean + margin
