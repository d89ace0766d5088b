"""Every metric for each row of a table of expressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from regnb.corpus import Mention
from regnb.corpus.forms import is_bare
from regnb.describer import Describer
from regnb.errors import RegnbError
from regnb.listener import Listener
from regnb.listener.hearing import contest, listener_name, picture_cosines, text_cosines
from regnb.metrics.overlap import bleu_counts, jaccard, rouge_l
from regnb.metrics.retrieval import retrieval
from regnb.pipeline import describe, look_up


@dataclass(frozen=True)
class Judge:
    """A listener that takes no part in selection. Without a describer of its own, it reads the guide's descriptions."""

    listener: Listener
    describer: Describer | None = None


def score(
    table: pd.DataFrame,
    mentions: Sequence[Mention],
    listener: Listener | None = None,
    *,
    judge: Judge | None = None,
    against: Literal["expression", "description"] = "expression",
) -> pd.DataFrame:
    """Add scores to candidates or choices.

    Text scores compare the column `against` with the corpus's own, where it has one. Picture scores come from
    the descriptions, in sets whose pictures are all there.
    """
    if against not in ("expression", "description"):
        raise RegnbError(f"against is {against!r}; it must be 'expression' or 'description'.")
    owners = look_up(mentions, table)
    rows: list[dict[str, Any]] = [
        {"dialogue": m.dialogue.id, "set": m.dialogue.set, "round": m.message.round, "against": against}
        | {"words": len(expression.split()), "pronouns": float(is_bare(expression))}
        for m, expression in zip(owners, table["expression"], strict=True)
    ]

    texts, references = list(table[against]), [getattr(mention, against) for mention in owners]
    compared = [n for n, reference in enumerate(references) if reference]
    for n in compared:
        pair = texts[n], references[n]
        rows[n] |= {"bleu_counts": bleu_counts(*pair), "rouge_l": rouge_l(*pair), "jaccard": jaccard(*pair)}
    if listener:
        cosines = text_cosines(listener, [texts[n] for n in compared], [references[n] for n in compared])
        for n, cosine in zip(compared, cosines, strict=True):
            rows[n]["cosine_tt"] = cosine
        for row, found in zip(rows, _retrieve(listener, owners, table), strict=True):
            row |= found | {"listener": listener_name(listener)}
    if judge:
        reread = describe(judge.describer, mentions, table) if judge.describer else table
        for row, found in zip(rows, _retrieve(judge.listener, owners, reread), strict=True):
            row |= {"judge_accuracy": found["accuracy"], "judge": listener_name(judge.listener)}
    scores = pd.DataFrame(rows, index=table.index)
    return table.assign(**{name: scores[name] for name in scores.columns})


def _retrieve(listener: Listener, owners: list[Mention], table: pd.DataFrame) -> list[dict[str, float]]:
    names = ("accuracy", "mrr", "ndcg", "cosine_ti")
    found = [dict.fromkeys(names, float("nan")) for _ in owners]
    expressions, descriptions = list(table["expression"]), list(table["description"])
    pictured = [n for n, mention in enumerate(owners) if mention.dialogue.pictured]
    cosines = picture_cosines(listener, [owners[n] for n in pictured], [descriptions[n] for n in pictured])
    for n, row in zip(pictured, cosines, strict=True):
        row, target = contest(owners[n], row)
        # Silence is a miss, even where the listener's guess would have been lucky.
        spoke = expressions[n].strip() and descriptions[n].strip()
        found[n] = retrieval(row, target) | {"cosine_ti": float(row[target])} if spoke else dict.fromkeys(names, 0.0)
    return found
