"""Exclusions, outcomes, agreement and sample size, from a table of answers."""

import math
from bisect import bisect_left

import numpy as np
import pandas as pd
from scipy import stats

from regnb.errors import RegnbError

ALPHA = 0.05
JUDGES = ("accuracy", "judge_accuracy")
QUESTION = ["system", "mention"]


def screen(answers: pd.DataFrame, failures: int = 0) -> pd.DataFrame:
    """The answers without the checks, and with a `verdict` on each sitting: "kept", or why not.

    A sitting may fail up to `failures` attention checks.
    """
    _require(answers, "participant", "sitting", "set", "finished", "check", "correct")
    if answers.empty:
        raise RegnbError("The table holds no answers yet.")
    failed = (answers["check"] & (answers["correct"] == 0)).groupby(answers["sitting"]).transform("sum")
    # The web app rules repeats out, but LimeSurvey cannot. Exports do not say which came first, so all go.
    repeated = answers.groupby(["participant", "set"])["sitting"].transform("nunique") > 1
    reasons = {"unfinished": ~answers["finished"], "failed checks": failed > failures, "saw a set twice": repeated}
    return answers.assign(verdict=np.select(list(reasons.values()), list(reasons), "kept"))[~answers["check"]]


def outcomes(answers: pd.DataFrame) -> pd.DataFrame:
    """For each source, the share of answers that `found` the picture and, in a study of wording, what they said of it.

    `found_and_fine`, `untrue` and `odd` add up to `found`: after a wrong pick, the verdict is about another picture.
    """
    _require(answers, "system", "check", "correct")
    by_source = shares(answers)[~answers["check"]].groupby(answers["system"], sort=False)
    return by_source.mean().assign(answers=by_source.size())


def shares(answers: pd.DataFrame) -> pd.DataFrame:
    """Each answer's outcomes, as 1 or 0."""
    found = pd.DataFrame({"found": answers["correct"]})
    if "wording" not in answers:
        return found
    said = {"found_and_fine": "fine", "untrue": "untrue", "odd": "odd"}
    rated = answers["correct"].where(answers["wording"].notna())
    found = found.assign(**{name: rated * (answers["wording"] == word) for name, word in said.items()})
    return found[["found_and_fine", "found", "untrue", "odd"]]


def agreement(answers: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """How often a person and a judge are both right or both wrong about an expression, with Cohen's kappa.

    The judges are the columns `accuracy` and `judge_accuracy` of `scores`, and another person at the same question.
    """
    if not set(QUESTION) <= set(scores) or scores.duplicated(QUESTION).any():
        raise RegnbError("The scores must have one row for each system and mention.")
    _require(answers, *QUESTION, "sitting", "correct")
    people = answers[[*QUESTION, "sitting", "correct"]]
    others = people.merge(people, on=QUESTION, suffixes=("", "_other")).query("sitting != sitting_other")
    judged = people.merge(scores.filter([*QUESTION, *JUDGES]), on=QUESTION)
    pairs = {name: judged[["correct", name]].dropna() for name in JUDGES if name in judged}
    pairs["another person"] = others[["correct", "correct_other"]]
    rows = {name: _kappa(*pair.to_numpy(float).T) for name, pair in pairs.items() if len(pair)}
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="judge"), ["pairs", "agreement", "kappa"])


def spread(answers: pd.DataFrame, column: str = "correct") -> float:
    """The standard deviation of a sitting's mean in `column`, beyond what its dialogue and its source explain.

    NaN where there are too few sittings to tell.
    """
    _require(answers, "sitting", "dialogue", "system", column)
    sittings = answers.groupby(["sitting", "dialogue", "system"], as_index=False)[column].mean().dropna()
    if sittings.empty:
        return math.nan
    design = pd.get_dummies(sittings[["dialogue", "system"]].astype(str), dtype=float).to_numpy()
    effects, _, rank, _ = np.linalg.lstsq(design, sittings[column].to_numpy(), rcond=None)
    residuals = sittings[column].to_numpy() - design @ effects
    return math.sqrt(residuals @ residuals / (len(sittings) - rank)) if len(sittings) > rank else math.nan


def participants_needed(spread: float, gap: float = 0.04, power: float = 0.8) -> int:
    """How many people each of two sources needs for a two-sided t-test at 5% to find a `gap` in accuracy."""
    if not (0 < spread <= 1 and 0.001 <= gap < 1 and ALPHA < power < 1):
        raise RegnbError(
            f"spread is {spread}, gap {gap} and power {power}. They must lie below 1, "
            f"and above 0, 0.001 and {ALPHA} in that order."
        )

    def enough(people: int) -> bool:
        freedom, shift = 2 * people - 2, gap / spread * math.sqrt(people / 2)
        return bool(stats.nct.sf(stats.t.isf(ALPHA / 2, freedom), freedom, shift) >= power)

    # The normal approximation is never far below the answer.
    roughly = 2 * ((stats.norm.isf(ALPHA / 2) + stats.norm.ppf(power)) * spread / gap) ** 2
    sizes = range(2, math.ceil(roughly) + 10)
    return sizes[bisect_left(sizes, True, key=enough)]


def _require(answers: pd.DataFrame, *columns: str) -> None:
    if absent := [name for name in columns if name not in answers]:
        raise RegnbError(f"The table has no column {absent[0]!r}. Give the answers.jsonl of `regnb study export`.")


def _kappa(ours: np.ndarray, theirs: np.ndarray) -> tuple[int, float, float]:
    observed = float(np.mean(ours == theirs))
    expected = ours.mean() * theirs.mean() + (1 - ours.mean()) * (1 - theirs.mean())
    return len(ours), observed, (observed - expected) / (1 - expected) if expected < 1 else math.nan
