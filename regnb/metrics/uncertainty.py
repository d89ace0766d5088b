"""Bootstrap intervals for a system's mean, and for its difference from another system on the same mentions."""

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from regnb.errors import RegnbError
from regnb.metrics.summary import BY_SET

RESAMPLES = 2000


def intervals(
    scores: pd.DataFrame, metric: str, *, baseline: str | None = None, unit: str = "dialogue"
) -> pd.DataFrame:
    """Each system's `mean` of a per-mention score, with a 95% interval from `low` to `high`.

    With a `baseline`, these are of the paired difference from that system. Whole dialogues are resampled, since
    their mentions are not independent; `unit="mention"` gives the paper's narrower intervals.
    """
    if absent := [name for name in ("system", "mention", metric, unit) if name not in scores]:
        raise RegnbError(f"The table has no column {absent[0]!r}.")
    scores = scores.dropna(subset=metric)
    if baseline is not None:
        is_baseline = scores["system"] == baseline
        if not is_baseline.any():
            raise RegnbError(f"The table has no {metric} for the system {baseline!r}.")
        theirs = scores[is_baseline].groupby("mention")[metric].mean()
        scores = scores.assign(**{metric: scores[metric] - scores["mention"].map(theirs)})[~is_baseline.to_numpy()]
    rows = {
        system: _interval(rows, metric, unit)
        for system, rows in scores.dropna(subset=metric).groupby("system", sort=False)
    }
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="system"), ["n", "mean", "low", "high"])


def _interval(rows: pd.DataFrame, metric: str, unit: str) -> tuple[int, float, float, float]:
    # Weighted as in `summarise`, so that the two agree on the mean.
    weights = 1 / rows.groupby("set")[metric].transform("size") if metric in BY_SET else 1.0
    units = rows.assign(total=rows[metric] * weights, weight=weights).groupby(unit)[["total", "weight"]].sum()
    sample = units["total"].to_numpy(), units["weight"].to_numpy()
    if len(units) < 2:
        return len(rows), _ratio(*sample), np.nan, np.nan
    options = {"n_resamples": RESAMPLES, "batch": 200, "method": "percentile", "rng": 0}
    low, high = bootstrap(sample, _ratio, paired=True, **options).confidence_interval
    return len(rows), _ratio(*sample), low, high


def _ratio(totals: np.ndarray, weights: np.ndarray, axis: int = -1) -> float:
    return totals.sum(axis) / weights.sum(axis)
