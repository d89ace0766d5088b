"""Tables as people read them: in a terminal, and in a paper."""

import pandas as pd

from regnb.metrics.comparison import HEADLINE, READ, measured

LABELS = {
    "accuracy": "Accuracy",
    "judge_accuracy": "Judge's accuracy",
    "bare_accuracy": "Bare words",
    "read_found": "Reader found",
    "untrue": "Untrue",
    "found_and_fine": "Found and fine",
    "bleu": "BLEU",
    "rouge_l": "ROUGE-L",
    "jaccard": "Jaccard",
    "mrr": "MRR",
    "ndcg": "NDCG",
    "exact": "Whole frames",
    "words": "Words",
    "pronouns": "Share of pronouns",
}
# A page has room for so many columns. Of more, a paper needs these first.
ROOM, FIRST = 7, ("n", "accuracy", "judge_accuracy", "found_and_fine", "bleu", "rouge_l", "words", "pronouns")


def heading(metric: str) -> str:
    return LABELS.get(metric, metric).replace(" ", "\n", 1)


def printed(table: pd.DataFrame) -> list[str]:
    """The scores of a comparison that a page has room for. A reader's take the place of the lesser ones."""
    lesser = ("bare_accuracy", "rouge_l", "pronouns") if measured(table, READ) else ()
    return [metric for metric in measured(table) if metric not in lesser]


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A comparison for a terminal: each mean, and the main gaps as "+0.13 (-0.11 to +0.37)"."""
    shown = table.filter(["n", "failures", *HEADLINE])
    for metric in ("judge_accuracy", "found_and_fine", "rouge_l"):
        if (name := f"{metric}_gap") in table:
            gaps = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
            shown.insert(list(shown).index(metric) + 1, name, [spell_gap(*gap) for gap in gaps])
    return shown


def spell_gap(mean: float, low: float, high: float) -> str:
    return "" if pd.isna(mean) else f"{mean:+.2f}" + ("" if pd.isna(low) else f" ({low:+.2f} to {high:+.2f})")


def for_paper(table: pd.DataFrame) -> pd.DataFrame:
    """Any table with each mean over its interval, plain headings, and no more scores than a page has room for."""
    if {"low", "high"} <= set(table):  # as `intervals` gives them, right after their mean
        mean = table.columns[list(table).index("low") - 1]
        table = table.rename(columns={"low": f"{mean}_low", "high": f"{mean}_high"})
    for name in [name for name in table if {f"{name}_low", f"{name}_high"} <= set(table)]:
        table = table.assign(**{name: _cells(table, name)}).drop(columns=[f"{name}_low", f"{name}_high"])
    if len(table.columns) > ROOM and len(first := [name for name in table if name in FIRST]) > 2:
        table = table[first]
    return table.rename(columns=lambda name: heading(name) if name in LABELS else name)


def comparison_for_paper(table: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each system's scores, and then a row for each gap from the baseline."""
    others = table.drop(index=baseline).rename(lambda system: f"{system}\n− {baseline}")
    means = pd.DataFrame({"n": table["n"].astype(str)} | {metric: _cells(table, metric) for metric in printed(table)})
    gaps = pd.DataFrame({m: _cells(others, f"{m}_gap", "+") for m in printed(table) if f"{m}_gap" in table})
    shown = for_paper(pd.concat([means, gaps]).rename_axis("System"))
    return shown.rename(columns={heading("found_and_fine"): "Found and fine\n(model-labelled)"})


def _cells(table: pd.DataFrame, name: str, sign: str = "") -> pd.Series:
    digits = 1 if name.startswith("words") else 2

    def cell(mean: float, low: float, high: float) -> str:
        text = f"{mean:{sign}.{digits}f}" + ("" if pd.isna(low) else f"\n[{low:.{digits}f}, {high:.{digits}f}]")
        return "" if pd.isna(mean) else text.replace("-", "−")

    bounds = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
    return pd.Series([cell(*row) for row in bounds], table.index, dtype=object)
