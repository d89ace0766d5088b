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


def check_baseline(baseline: str | None, systems: list[str]) -> None:
    if baseline is not None and baseline not in systems:
        raise RegnbError(f"The baseline {baseline!r} is not among the systems: {', '.join(systems)}.")


def measured(scores: pd.DataFrame, metrics: tuple[str, ...] = HEADLINE) -> list[str]:
    return [metric for metric in metrics if metric in scores and scores[metric].notna().any()]


def printed(table: pd.DataFrame) -> list[str]:
    """The scores that a page has room for. A reader's take the place of the lesser ones."""
    lesser = ("bare_accuracy", "rouge_l", "pronouns") if measured(table, READ) else ()
    return [metric for metric in measured(table) if metric not in lesser]


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A comparison for reading: each mean, and the gaps in being found and in overlap as "+0.13 (-0.11 to +0.37)"."""
    shown = table.filter(["n", *HEADLINE])
    for metric in ("judge_accuracy", "found_and_fine", "rouge_l"):
        if (name := f"{metric}_gap") in table:
            gaps = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
            shown.insert(list(shown).index(metric) + 1, name, [spell_gap(*gap) for gap in gaps])
    return shown


def for_print(table: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """A comparison that fits a page: each mean over its interval, and then a row for each gap from the baseline."""

    def cell(row: pd.Series, name: str, sign: str) -> str:
        digits = 1 if name.startswith("words") else 2
        mean, low, high = (row.get(name + end) for end in ("", "_low", "_high"))
        text = f"{mean:{sign}.{digits}f}" + ("" if pd.isna(low) else f"\n[{low:.{digits}f}, {high:.{digits}f}]")
        return "" if pd.isna(mean) else text.replace("-", "−")

    metrics = printed(table)
    means = [[int(row["n"]), *(cell(row, metric, "") for metric in metrics)] for _, row in table.iterrows()]
    others = table.drop(index=baseline)
    gaps = [["", *(cell(row, f"{metric}_gap", "+") for metric in metrics)] for _, row in others.iterrows()]
    labels = [*table.index, *(f"{system}\n− {baseline}" for system in others.index)]
    return pd.DataFrame(means + gaps, pd.Index(labels, name="System"), ["n", *metrics])


def spell_gap(mean: float, low: float, high: float) -> str:
    return "" if pd.isna(mean) else f"{mean:+.2f}" + ("" if pd.isna(low) else f" ({low:+.2f} to {high:+.2f})")
