"""Per-mention scores averaged into one row a system, in the ways that give the paper's figures."""

from importlib.metadata import version
from typing import Any

import pandas as pd

from regnb.metrics.overlap import bleu

BY_SET = ("rouge_l", "jaccard")
POOLED = ("cosine_tt", "accuracy", "mrr", "ndcg", "cosine_ti", "judge_accuracy", "words", "pronouns")
BLEU_ORDER = {"expression": 1, "description": 2}


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """BLEU is corpus-level, ROUGE-L and Jaccard are means of the image sets' means, and the rest are pooled."""
    systems = scores.groupby("system", sort=False)
    return pd.DataFrame([{"system": system} | _summary(rows) for system, rows in systems])


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    first = rows.iloc[0]
    summary: dict[str, Any] = {"n": len(rows)}
    if "bleu_counts" in rows and (counts := rows["bleu_counts"].dropna().tolist()):
        summary["bleu"] = bleu(counts, BLEU_ORDER[first["against"]])
    summary |= {name: rows.groupby("set")[name].mean().mean() for name in BY_SET if name in rows}
    summary |= {name: rows[name].mean() for name in POOLED if name in rows}
    if "accuracy" in rows:
        pictured = rows[rows["accuracy"].notna()]
        summary |= {"n_pictured": len(pictured), "picture_sets": ",".join(sorted(set(pictured["set"])))}
    summary |= {"empty": int((rows["words"] == 0).sum()), "unfinished": int((~rows["finished"]).sum())}
    settings = {
        "against": first["against"],
        "sets": ",".join(sorted(set(rows["set"]))),
        "bleu": f"corpus,order-{BLEU_ORDER[first['against']]},cased,13a",
        "rouge_l": "f1,by-set",
        **{role: first[role] for role in ("listener", "judge") if role in rows},
        **{package: version(package) for package in ("sacrebleu", "rouge-score", "regnb")},
    }
    return summary | {"signature": "|".join(f"{name}:{value}" for name, value in settings.items())}
