"""A table compares: each system's scores with their intervals, and its difference from a baseline."""

import numpy as np
import pandas as pd
from scipy import stats

from regnb.errors import RegnbError
from regnb.metrics.summary import BY_SET
from regnb.records.mentions import with_columns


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


HEADLINE = ("judge_accuracy", "bare_accuracy", "rouge_l", "words", "pronouns")


def comparison(scores: pd.DataFrame, *, baseline: str | None = None, unit: str = "dialogue") -> pd.DataFrame:
    """A row a system. Each metric has `_low` and `_high` and, with a baseline, `_gap`, `_gap_low` and `_gap_high`."""
    table = with_columns(scores, "system").groupby("system", sort=False).size().to_frame("n")
    check_baseline(baseline, list(table.index))
    for metric in measured(scores):
        found = {metric: intervals(scores, metric, unit=unit)}
        if baseline is not None:
            found[f"{metric}_gap"] = intervals(scores, metric, baseline=baseline, unit=unit)
        for name, rows in found.items():
            table[[name, f"{name}_low", f"{name}_high"]] = (
                rows[["mean", "low", "high"]].reindex(table.index).astype(float)
            )
    return table


def check_baseline(baseline: str | None, systems: list[str]) -> None:
    if baseline is not None and baseline not in systems:
        raise RegnbError(f"The baseline {baseline!r} is not among the systems: {', '.join(systems)}.")


def measured(scores: pd.DataFrame, metrics: tuple[str, ...] = HEADLINE) -> list[str]:
    return [metric for metric in metrics if metric in scores and scores[metric].notna().any()]


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A comparison for reading: each mean, and the gaps in being found and in overlap as "+0.13 (-0.11 to +0.37)"."""
    shown = table.filter(["n", *HEADLINE])
    for metric in ("judge_accuracy", "rouge_l"):
        if (name := f"{metric}_gap") in table:
            gaps = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
            shown.insert(list(shown).index(metric) + 1, name, [spell_gap(*gap) for gap in gaps])
    return shown


def for_print(table: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """A comparison that fits a page: each mean over its interval, and then a row for each gap from the baseline."""

    def cell(row: pd.Series, name: str, sign: str) -> str:
        digits = 1 if name.startswith("words") else 2
        mean, low, high = (row[name + end] for end in ("", "_low", "_high"))
        text = f"{mean:{sign}.{digits}f}" + ("" if pd.isna(low) else f"\n[{low:.{digits}f}, {high:.{digits}f}]")
        return "" if pd.isna(mean) else text.replace("-", "−")

    metrics = measured(table)
    means = [[int(row["n"]), *(cell(row, metric, "") for metric in metrics)] for _, row in table.iterrows()]
    others = table.drop(index=baseline)
    gaps = [["", *(cell(row, f"{metric}_gap", "+") for metric in metrics)] for _, row in others.iterrows()]
    labels = [*table.index, *(f"{system}\n− {baseline}" for system in others.index)]
    return pd.DataFrame(means + gaps, pd.Index(labels, name="System"), ["n", *metrics])


def spell_gap(mean: float, low: float, high: float) -> str:
    return "" if pd.isna(mean) else f"{mean:+.2f}" + ("" if pd.isna(low) else f" ({low:+.2f} to {high:+.2f})")
