"""Holding every system of a table to the same mentions. Otherwise one could win by dropping its worst rows."""

import logging
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.corpus.files import mended
from regnb.corpus.folds import Folds
from regnb.errors import RegnbError
from regnb.evaluation.systems import Entrant, Written
from regnb.models.replies import Unanswered
from regnb.records.mentions import look_up

LISTED = 5
REMEDY = "Mend the table, or ask for the part that all systems cover with --common (in Python, common=True)."

logger = logging.getLogger("regnb")


def covered(systems: Mapping[str, Entrant], corpus: Corpus, targets: Sequence[Mention], common: bool) -> list[Mention]:
    """The targets that every written system has exactly once. This is settled before any model runs."""
    known = {mention.id: mention for mention in (*corpus.targets, *corpus.groups, *targets)}
    wanted = {mention.id for mention in targets}
    spoken = {mention.id for mention in targets if mention.expression}
    kept = set(wanted)
    for name, entrant in systems.items():
        if not isinstance(system := entrant.system, Written):
            continue
        table, ids = system.table, system.table["mention"]
        lacking = spoken - set(ids)
        unknown, doubled = table[~ids.isin(known)], table[ids.duplicated(keep=False)]
        look_up(list(known.values()), table[ids.isin(known)])
        faults = {
            f"mentions that {corpus.name} does not score": _places(unknown),
            "mentions more than once": _places(doubled),
            "no row for": [mention.id for mention in targets if mention.id in lacking],
        }
        problems = [f"{system.source}: {name} has {fault}: {_some(found)}." for fault, found in faults.items() if found]
        if problems and not common:
            raise RegnbError("\n".join([*problems, REMEDY]))
        for problem in problems:
            logger.warning("%s", problem)
        kept &= set(ids) - set(doubled["mention"])
    if not kept:
        raise RegnbError("No mention is left that all the systems have words for.")
    if wordless := sorted(wanted - spoken - kept):
        logger.warning("Left out for all systems, as the corpus has no player's words there: %s.", _some(wordless))
    if spoken - kept:
        logger.warning("Scoring the common part: %d of %d mentions.", len(kept), len(wanted))
    return [mention for mention in targets if mention.id in kept]


def without_unanswered(scored: Callable[[Sequence[Mention]], Iterable[pd.DataFrame]], folds: Folds) -> pd.DataFrame:
    """Score each fold. A mention that a service leaves unanswered is left out for all systems, and counted.

    The fold then starts again, at little cost, since the answers so far are in the cache.
    """
    parts: list[pd.DataFrame] = []
    failures = 0
    for sets, mentions in folds.items():
        logger.info("Scoring %d mentions (set: %s).", len(mentions), textwrap.shorten(", ".join(sets), 60))
        while mentions:
            try:
                parts += list(scored(mentions))
                break
            except Unanswered as error:
                rest = [mention for mention in mentions if mention.id not in error.mentions]
                if len(rest) == len(mentions) or not (rest or parts):
                    raise
                logger.warning("%s Left out for all systems: %s.", error, _some(sorted(error.mentions)))
                failures, mentions = failures + len(mentions) - len(rest), rest
    scores = pd.concat(parts, ignore_index=True)
    return scores.assign(failures=failures) if failures else scores


def answered(name: str, said: Any, mentions: Sequence[Mention]) -> pd.DataFrame:
    """What a system's `choose` returned, as a table in the mentions' order."""
    ids = [mention.id for mention in mentions]
    if not isinstance(said, pd.DataFrame):
        said = list(said) if isinstance(said, Iterable) and not isinstance(said, str | Mapping) else []
        if len(said) != len(ids):
            raise RegnbError(f"{name} must give a list of {len(ids)} expressions, one a mention. It gave {len(said)}.")
        said = pd.DataFrame({"mention": ids, "expression": said})
    if absent := [column for column in ("mention", "expression") if column not in said]:
        raise RegnbError(f"The table of {name} has no column {absent[0]!r}.")
    counts = said["mention"].value_counts()
    if wrong := sorted(map(str, {*ids} ^ {*counts.index} | {*counts.index[counts > 1]})):
        raise RegnbError(f"{name} must give each mention once. Missing, doubled or unknown: {_some(wrong)}.")
    said = said.set_index("mention").loc[ids].reset_index()
    expressions = said["expression"].astype(object).fillna("")
    if odd := [text for text in expressions if not isinstance(text, str)]:
        raise RegnbError(f"{name} gave {odd[0]!r} as an expression. Expressions are text.")
    if silent := list(said["mention"][expressions.str.strip() == ""]):
        logger.warning("%s says nothing, which scores as a miss, at: %s.", name, _some(silent))
    finished = said["finished"].astype(object).fillna(True).astype(bool) if "finished" in said else True
    return said.assign(expression=expressions.map(mended), finished=finished)


def _places(rows: pd.DataFrame) -> list[str]:
    return [f"{row.mention} (row {row.row})" if "row" in rows else str(row.mention) for row in rows.itertuples()]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED} more" if len(names) > LISTED else "")
