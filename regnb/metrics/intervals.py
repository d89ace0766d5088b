"""95% intervals for a system's mean score, or for its paired difference from a baseline."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from regnb.errors import RegnbError
from regnb.metrics.summary import BY_SET

Method = Literal["jackknife", "bootstrap"]
UNITS = {"jackknife": "dialogue", "bootstrap": "mention"}
TAIL = 0.025

Limits = tuple[float, float]
Bounds = Callable[[np.ndarray, np.ndarray], tuple[float, float]]


def intervals(
    scores: pd.DataFrame,
    metric: str,
    *,
    baseline: str | None = None,
    unit: str | None = None,
    method: Method = "jackknife",
    seed: int = 0,
) -> pd.DataFrame:
    """Each system's `mean` of a per-mention score, with a 95% interval from `low` to `high`.

    With a `baseline`, these are of the paired difference from that system. The jackknife counts whole dialogues,
    since their mentions are not independent. The bootstrap is the paper's, and counts mentions. `unit` names
    another column to count.
    """
    if method not in UNITS:
        raise RegnbError(f"method is {method!r}; it must be 'jackknife' or 'bootstrap'.")
    unit = unit or UNITS[method]
    if absent := [name for name in ("system", "mention", metric, unit) if name not in scores]:
        raise RegnbError(f"The table has no column {absent[0]!r}.")
    scores = scores.dropna(subset=metric).astype({metric: float}).reset_index(drop=True)
    scores = scores.assign(unit=scores[unit])
    bounds = partial(_bootstrap, seed=seed) if method == "bootstrap" else _jackknife
    least, most = _limits(scores[metric])

    found = {}
    compared = scores if baseline is None else _paired(scores, metric, baseline)
    for system, rows in compared.groupby("system", sort=False):
        if baseline is None:
            own = _interval(rows, metric, rows[metric], bounds, (least, most))
        else:
            own = _interval(rows, metric, rows[metric] - rows["theirs"], bounds, (least - most, most - least))
            # Nobody can gain more than the baseline lacks, or lose more than it has.
            theirs = _interval(rows, metric, rows["theirs"], bounds, (least, most))
            own = own.clip(least - np.nanmax(theirs), most - np.nanmin(theirs))
        found[system] = len(rows), *own
    return pd.DataFrame(found.values(), pd.Index(list(found), name="system"), ["n", "mean", "low", "high"])


def _limits(values: pd.Series) -> Limits:
    """The least and the most that a score can be: a share, a count, or anything."""
    if (values < 0).any():
        return -np.inf, np.inf
    return 0, np.inf if values.name == "words" or (values > 1).any() else 1


def _paired(scores: pd.DataFrame, metric: str, baseline: str) -> pd.DataFrame:
    """The other systems' rows, with the baseline's score at the same mention as `theirs`."""
    is_baseline = scores["system"] == baseline
    if not is_baseline.any():
        raise RegnbError(f"The table has no {metric} for the system {baseline!r}.")
    theirs, others = scores[is_baseline].groupby("mention"), scores[~is_baseline]
    if metric == "judge_accuracy" and "judge" in scores:
        pairs = others.assign(other=others["mention"].map(theirs["judge"].first()))[["judge", "other"]].dropna()
        for judge, other in pairs.drop_duplicates().itertuples(index=False):
            if judge != other:
                raise RegnbError(f"Scores from two judges cannot be paired: {judge}, and {other}.")
    return others.assign(theirs=others["mention"].map(theirs[metric].mean())).dropna(subset="theirs")


def _interval(rows: pd.DataFrame, metric: str, values: pd.Series, bounds: Bounds, limits: Limits) -> np.ndarray:
    """The mean, the low end and the high end."""
    # Weighted as in `summarise`, so that the two agree on the mean.
    weights = 1 / rows.groupby("set")[metric].transform("size") if metric in BY_SET else 1.0
    mentions = pd.DataFrame({"total": values * weights, "weight": weights})
    units = mentions.groupby(rows["unit"]).sum()
    mean = _mean(*mentions.to_numpy().T)
    if len(units) < 2:
        return np.array([mean, np.nan, np.nan])
    # Dialogues that happen to have the same mean do not make it certain, so then the mentions are counted.
    for counted in (units, mentions):
        if not np.allclose(counted["total"] / counted["weight"], mean):
            return np.clip([mean, *bounds(*counted.to_numpy().T)], *limits)
    if metric in BY_SET or np.isinf(limits).any():
        return np.array([mean, np.nan, np.nan])
    # Every mention has the same score. Clopper and Pearson's bound says what share of others might not.
    unlike = 1 - TAIL ** (1 / len(rows))
    return mean + unlike * (np.array([mean, *limits]) - mean)


def _mean(totals: np.ndarray, weights: np.ndarray, axis: int = -1) -> np.ndarray:
    return totals.sum(axis) / weights.sum(axis)


def _jackknife(totals: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Student's t with the jackknife's standard error. A bootstrap is far too narrow over a few dialogues."""
    without = (totals.sum() - totals) / (weights.sum() - weights)  # each unit left out in turn
    error = np.sqrt((len(totals) - 1) * np.var(without))
    return stats.t.interval(1 - 2 * TAIL, len(totals) - 1, _mean(totals, weights), error)


def _bootstrap(totals: np.ndarray, weights: np.ndarray, seed: int) -> tuple[float, float]:
    resampled = stats.bootstrap((totals, weights), _mean, paired=True, method="percentile", batch=500, rng=seed)
    return resampled.confidence_interval
