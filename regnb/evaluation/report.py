"""The files that a comparison leaves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus import Corpus
from regnb.metrics.comparison import HEADLINE, comparison
from regnb.metrics.printing import comparison_for_paper
from regnb.metrics.summary import summarise
from regnb.pages.explorer.views import MAX_MENTIONS, Explorer
from regnb.pages.plots import draw_comparison, pdf_bytes, use_style
from regnb.records.folder import Folder
from regnb.records.sheets import csv_bytes, latex_bytes
from regnb.records.tables import results_bytes

FILES = ("table.csv", "table.tex", "figure.pdf", "choices.csv", "choices.jsonl", "summary.jsonl", "explorer.html")


def write_report(
    scores: pd.DataFrame, corpus: Corpus, output: Path, baseline: str, settings: Mapping[str, Any]
) -> pd.DataFrame:
    """Write `FILES`, and return the summary with its intervals."""
    table, summary = comparison(scores, baseline=baseline, unit=settings["unit"]), summarise(scores).set_index("system")
    summary = summary.join(table.drop(columns=summary.columns, errors="ignore")).reset_index()
    summary = summary.reindex(columns=list(dict.fromkeys([*summary, "judge_accuracy", "rouge_l"])))
    use_style()
    draw_comparison(table, baseline, settings["unit"])
    choices = scores.filter(
        ["mention", "system", "expression", *HEADLINE, "wording", "dialogue", "set", "round", "fingerprint"]
    )
    explorer = Explorer(choices[choices["mention"].isin(choices["mention"].unique()[:MAX_MENTIONS])], corpus)
    contents = (
        csv_bytes(table.join(summary.set_index("system")["signature"]).reset_index()),
        latex_bytes(comparison_for_paper(table, baseline)),
        pdf_bytes(),
        csv_bytes(choices),
        *(results_bytes(rows, "regnb compare", settings) for rows in (scores, summary)),
        explorer.page().encode(),
    )
    scored = summary.filter(["signature", "reader"]).to_numpy().tolist()
    Folder(output, [settings, scored]).write(dict(zip(FILES, contents, strict=True)))
    return summary
