"""Every metric for each row of a table of expressions."""

import logging
import reprlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np
import pandas as pd

from regnb.corpus import Corpus, Mention, load_corpus
from regnb.corpus.forms import is_bare
from regnb.errors import RegnbError
from regnb.evaluation.judges import AnyJudge, Judge, Question, questions_of
from regnb.evaluation.judges.following import Following
from regnb.method.listener import Listener, contest, name_of, picture_cosines, text_cosines, weights_of
from regnb.metrics import bleu_counts, jaccard, retrieval, rouge_l
from regnb.records.mentions import look_up, made_by, with_columns

RETRIEVAL = ("accuracy", "mrr", "ndcg", "cosine_ti")
VERDICTS = ("judge_accuracy", "bare_accuracy", "judge")
SCORES = (*RETRIEVAL, *VERDICTS, "listener", "cosine_tt", "bleu_counts", "rouge_l", "jaccard")

logger = logging.getLogger("regnb")


def score(
    table: pd.DataFrame,
    mentions: Sequence[Mention],
    listener: Listener | None = None,
    *,
    judge: AnyJudge | None = None,
    against: Literal["expression", "description"] = "expression",
    corpus: Corpus | None = None,
) -> pd.DataFrame:
    """Add scores to candidates or choices.

    Text scores compare the column `against` with the corpus's own, where it has one. Picture scores come from
    the descriptions, in sets whose pictures are all there. A judge that follows the dialogue needs the `corpus`.
    """
    if against not in ("expression", "description"):
        raise RegnbError(f"against is {against!r}; it must be 'expression' or 'description'.")
    described = listener or against == "description" or isinstance(judge, Judge) and not judge.describer
    table = with_columns(table, "mention", "expression", *["description"] * bool(described))
    owners = look_up(mentions, table)
    rows: list[dict[str, Any]] = [
        {"dialogue": m.dialogue.id, "set": m.dialogue.set, "round": m.message.round, "against": against}
        | {"fingerprint": m.fingerprint, "words": len(expression.split()), "pronouns": float(is_bare(expression))}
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
            row |= found | {"listener": name_of(listener)}
    scores = pd.DataFrame(rows or {"set": [], "words": []}, index=table.index)  # a corpus may have only gaps
    table = table.assign(**{name: scores[name] for name in scores.columns})
    table = table if judge is None else _judged(table, owners, judge, corpus and load_corpus(corpus), listener)
    return made_by(table, listener=listener, judge=judge)


def _judged(
    table: pd.DataFrame, owners: list[Mention], judge: AnyJudge, corpus: Corpus | None, guide: Listener | None
) -> pd.DataFrame:
    said, name = table["expression"], name_of(judge)
    if isinstance(judge, Judge):
        if guide and weights_of(guide) == weights_of(judge.listener):
            logger.warning("The judge's listener is the guide's, so judge_accuracy is no independent measure.")
        if not judge.describer:
            said, name = (
                table["description"].where(said.map(str.strip) != "", ""),
                f"{name} after the table's descriptions",
            )
    elif corpus is None:
        raise RegnbError("This judge needs the earlier mentions. Give `corpus`, or use `evaluate`.")
    questions = questions_of(corpus or Corpus("", (), ()), owners, list(said))
    return table.assign(**verdicts(judge, questions) | {"judge": name})


def verdicts(judge: AnyJudge, questions: Sequence[Question]) -> dict[str, Any]:
    """The judge's columns. One that follows the dialogue also has a `bare` view, which knows no history."""
    columns = {"judge_accuracy": _found(judge, questions), "judge": name_of(judge)}
    return columns | ({"bare_accuracy": _found(judge.bare, questions)} if isinstance(judge, Following) else {})


def _found(judge: AnyJudge, questions: Sequence[Question]) -> np.ndarray:
    """Silence is a miss, and a set that lacks pictures is not judged."""
    found = np.array([0.0 if question.mention.dialogue.pictured else np.nan for question in questions])
    asked = [n for n, question in enumerate(questions) if found[n] == 0 and question.expression.strip()]
    answers = judge.weigh([questions[n] for n in asked]) if asked else []
    answers = list(answers) if isinstance(answers, Iterable) else []
    if len(answers) != len(asked):
        raise RegnbError(f"The judge {name_of(judge)} answered {len(answers)} of {len(asked)} questions.")
    for n, answer in zip(asked, answers, strict=True):
        mention = questions[n].mention
        found[n] = retrieval(*contest(mention, _weights(judge, mention, answer)))["accuracy"]
    return found


def _weights(judge: AnyJudge, mention: Mention, answer: Any) -> np.ndarray:
    with suppress(TypeError, ValueError):
        weights = np.asarray(answer, dtype=float)
        if weights.shape == (len(mention.context),) and not np.isnan(weights).any():
            return weights
    raise RegnbError(
        f"The judge {name_of(judge)} gave {reprlib.repr(answer)} at mention {mention.id}. "
        f"It must give a number, never NaN, for each of the {len(mention.context)} pictures in play."
    )


def _retrieve(listener: Listener, owners: list[Mention], table: pd.DataFrame) -> list[dict[str, float]]:
    found = [dict.fromkeys(RETRIEVAL, float("nan")) for _ in owners]
    expressions, descriptions = list(table["expression"]), list(table["description"])
    pictured = [n for n, mention in enumerate(owners) if mention.dialogue.pictured]
    cosines = picture_cosines(listener, [owners[n] for n in pictured], [descriptions[n] for n in pictured])
    for n, row in zip(pictured, cosines, strict=True):
        row, target = contest(owners[n], row)
        # Silence is a miss, even where the listener's guess would have been lucky.
        spoke = expressions[n].strip() and descriptions[n].strip()
        found[n] = (
            retrieval(row, target) | {"cosine_ti": float(row[target])} if spoke else dict.fromkeys(RETRIEVAL, 0.0)
        )
    return found
