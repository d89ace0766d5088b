"""A table compares: each system's scores with their intervals, and its difference from a baseline."""

import pandas as pd

from regnb.errors import RegnbError
from regnb.metrics.intervals import intervals
from regnb.records.mentions import with_columns

READ = ("read_found", "untrue", "found_and_fine")
HEADLINE = ("judge_accuracy", "bare_accuracy", *READ, "rouge_l", "words", "pronouns")


def comparison(scores: pd.DataFrame, *, baseline: str | None = None, unit: str = "dialogue") -> pd.DataFrame:
    """A row a system. Each metric has `_low` and `_high` and, with a baseline, `_gap`, `_gap_low` and `_gap_high`."""
    table = with_columns(scores, "system").groupby("system", sort=False).size().to_frame("n")
    if "failures" in scores:
        table["failures"] = scores["failures"].max()
    check_baseline(baseline, list(table.index))
    for metric in measured(scores):
        found = {metric: intervals(scores, metric, unit=unit)}
        if baseline in found[metric].index:
            found[f"{metric}_gap"] = intervals(scores, metric, baseline=baseline, unit=unit)
        for name, rows in found.items():
            table[[name, f"{name}_low", f"{name}_high"]] = (
                rows[["mean", "low", "high"]].reindex(table.index).astype(float)
            )
    return table.assign(reader=scores["reader"].iloc[0]) if "reader" in scores else table


def add_intervals(means: pd.DataFrame, scores: pd.DataFrame, unit: str) -> pd.DataFrame:
    """A table of systems' means, with `_low` and `_high` for the main scores in it."""
    for metric in measured(scores, ("accuracy", *HEADLINE)):
        if metric in means:
            means = means.join(intervals(scores, metric, unit=unit)[["low", "high"]].add_prefix(f"{metric}_"))
    return means


def check_baseline(baseline: str | None, systems: list[str]) -> None:
    if baseline is not None and baseline not in systems:
        raise RegnbError(f"The baseline {baseline!r} is not among the systems: {', '.join(systems)}.")


def measured(scores: pd.DataFrame, metrics: tuple[str, ...] = HEADLINE) -> list[str]:
    return [metric for metric in metrics if metric in scores and scores[metric].notna().any()]
