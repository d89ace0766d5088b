"""Per-mention scores averaged into one row a system, in the ways that give the paper's figures."""

import hashlib
from importlib.metadata import version
from typing import Any

import pandas as pd

from regnb.metrics import bleu
from regnb.records.mentions import with_columns

BY_SET = ("rouge_l", "jaccard")
POOLED = ("cosine_tt", "accuracy", "mrr", "ndcg", "cosine_ti", "judge_accuracy", "bare_accuracy", "words", "pronouns")
GRADED = ("accuracy", "judge_accuracy", "bare_accuracy")
BLEU_ORDER = {"expression": 1, "description": 2}


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """BLEU is corpus-level, ROUGE-L and Jaccard are means of the image sets' means, and the rest are pooled."""
    scores = with_columns(scores, "words", "set", "mention")
    if "system" not in scores and "decoding" not in scores:  # one system's expressions, unlike a beam's
        scores = scores.assign(system="system")
    systems = with_columns(scores, "system").groupby("system", sort=False)
    return pd.DataFrame([{"system": system} | _summary(rows) for system, rows in systems])


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    against = rows["against"].iloc[0] if "against" in rows else "expression"
    summary: dict[str, Any] = {"n": len(rows)}
    if "bleu_counts" in rows and (counts := rows["bleu_counts"].dropna().tolist()):
        summary["bleu"] = bleu(counts, BLEU_ORDER[against])
    summary |= {name: rows.groupby("set")[name].mean().mean() for name in BY_SET if name in rows}
    summary |= {name: rows[name].mean() for name in POOLED if name in rows}
    if graded := [name for name in ("accuracy", "judge_accuracy") if name in rows]:
        pictured = rows[rows[graded].notna().any(axis=1)]
        summary |= {"n_pictured": len(pictured), "picture_sets": ",".join(sorted(set(pictured["set"])))}
    unfinished = int((~rows["finished"].astype(bool)).sum()) if "finished" in rows else 0
    summary |= {"empty": int((rows["words"] == 0).sum()), "unfinished": unfinished}
    return summary | {"signature": _signature(rows, against)}


def _signature(rows: pd.DataFrame, against: str) -> str:
    """It differs whenever the score may. Hashes stand for which mentions were scored, and for what was said.

    Another stands for which were found, since a judge of the user's own can change under its name.
    """
    rows = rows.sort_values("mention")
    named = {
        name: sorted(set(rows[name].dropna())) for name in ("listener", "judge", "weight", "setup") if name in rows
    }
    parts = {
        "against": against,
        "sets": ",".join(sorted(set(rows["set"]))),
        "mentions": f"{len(rows)}@{_hash(rows.filter(['mention', 'fingerprint']))}",
        "said": _hash(rows.filter(["expression", "words", *["description"] * ("accuracy" in rows)])),
        **({"found": _hash(rows[graded].astype(float))} if (graded := [n for n in GRADED if n in rows]) else {}),
        "bleu": f"corpus,order-{BLEU_ORDER[against]},cased,13a",
        "rouge_l": "f1,by-set",
        **{name: "+".join(map(str, values)) for name, values in named.items() if values},
        **{package: version(package) for package in ("sacrebleu", "rouge-score", "regnb")},
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _hash(columns: pd.DataFrame) -> str:
    return hashlib.sha256(columns.to_json(orient="values").encode()).hexdigest()[:8]
