"""The four steps. Each takes a table with a row for every candidate, and returns it with more columns."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from regnb.corpus import Candidate, Mention
from regnb.errors import RegnbError
from regnb.method.describer import Describer
from regnb.method.listener import Listener, contest, picture_cosines
from regnb.method.selection import TIM_WEIGHT, matching_scores, pooled_scores
from regnb.method.speaker import Speaker
from regnb.records.arguments import as_mentions
from regnb.records.mentions import look_up, made_by, with_columns
from regnb.settings import Settings, with_method


def generate(
    speaker: Speaker, mentions: Sequence[Mention], beam_width: int = Settings.beam_width, *, greedy: bool = True
) -> pd.DataFrame:
    """Step 1: the beam for each mention and, unless `greedy` is off, the greedy expression."""
    speaker, mentions = with_method(speaker, "propose"), as_mentions(mentions)
    if not mentions:
        raise RegnbError("There are no mentions to generate expressions for.")
    if beam_width < 1:
        raise RegnbError(f"beam_width is {beam_width}; it must be at least 1.")
    widths = {"greedy": 1, "beam": beam_width} if greedy else {"beam": beam_width}
    pools = {decoding: _beams(speaker, mentions, width) for decoding, width in widths.items()}
    candidates = pd.DataFrame(
        {"mention": mention.id, "decoding": decoding, "rank": rank}
        | asdict(candidate)
        | {"fingerprint": mention.fingerprint}
        for mention, *beams in zip(mentions, *pools.values(), strict=True)
        for decoding, beam in zip(pools, beams, strict=True)
        # A speaker that has nothing to say still gets a row, and so a score.
        for rank, candidate in enumerate(beam or [Candidate("")], start=1)
    )
    return made_by(candidates, speaker=speaker)


def human(mentions: Sequence[Mention]) -> pd.DataFrame:
    """What people said, as a table for `describe` and `score`."""
    rows = [(m.id, "human", m.expression, True, m.fingerprint) for m in as_mentions(mentions) if m.expression]
    return pd.DataFrame(rows, columns=["mention", "system", "expression", "finished", "fingerprint"])


def describe(describer: Describer, mentions: Sequence[Mention], candidates: pd.DataFrame) -> pd.DataFrame:
    """Step 2: add `description`. An empty expression gets none, or the history would speak in its place."""
    describer, mentions = with_method(describer, "describe"), as_mentions(mentions)
    candidates = with_columns(candidates, "mention", "expression")
    said = candidates["expression"].map(str.strip) != ""
    spoken = candidates[said]
    described = candidates.assign(description="")
    descriptions = describer.describe(look_up(mentions, spoken), list(spoken["expression"]))
    described.loc[said, "description"] = _each(descriptions, len(spoken), "The describer", "descriptions")
    return made_by(described, describer=describer)


def listen(listener: Listener, mentions: Sequence[Mention], candidates: pd.DataFrame) -> pd.DataFrame:
    """Step 3: add `logits`, one for each picture in play, and `target`, the place of the right one among them."""
    listener, candidates = with_method(listener, "embed_texts"), with_columns(candidates, "mention", "description")
    owners = look_up(mentions, candidates)
    if stray := [m.id for m in owners if not all(picture in m.context for picture in m.referents)]:
        raise RegnbError(f"The picture of mention {stray[0]} is not in play. Use `corpus.targets`.")
    contests = list(map(contest, owners, picture_cosines(listener, owners, list(candidates["description"]))))
    heard = candidates.assign(
        target=[target for _, target in contests],
        logits=[(listener.scale * row).round(5).tolist() for row, _ in contests],
    )
    return made_by(heard, listener=listener)


def rerank(candidates: pd.DataFrame, weight: float = TIM_WEIGHT) -> pd.DataFrame:
    """Step 4: add `tim`, `itm` and `pooled`, which compare the candidates of one beam. No model is called."""
    candidates = with_columns(candidates, "mention", "logits", "target", "decoding")
    columns = np.empty((len(candidates), 3))
    for rows in candidates.groupby(["mention", "decoding"]).indices.values():
        logits, target = np.stack(candidates["logits"].iloc[rows].tolist()), int(candidates["target"].iloc[rows[0]])
        columns[rows] = np.column_stack([*matching_scores(logits, target), pooled_scores(logits, target, weight)])
    return candidates.assign(tim=columns[:, 0], itm=columns[:, 1], pooled=columns[:, 2])


def select(candidates: pd.DataFrame, weight: float = TIM_WEIGHT, *, by: str | None = None) -> pd.DataFrame:
    """The row that each `system` picks for each mention: greedy, top-1, max-disc and rerank.

    `by` names a column of your own scores. The one system, of that name, then picks the beam's highest.
    """
    candidates = with_columns(candidates, "mention", "decoding", "rank", "logprob").reset_index(drop=True)
    if "system" in candidates:
        raise RegnbError("The table already has a column 'system'. Give `select` the candidates, not its own choices.")
    is_beam = candidates["decoding"] == "beam"
    if by is None:
        candidates = with_columns(rerank(candidates, weight), "description").assign(weight=weight)
        merits = candidates.assign(first=-candidates["rank"], spoken=candidates["description"] != "")
        picks = {
            "greedy": _highest(merits[~is_beam], "first"),
            "top-1": _highest(merits[is_beam], "first"),
            "max-disc": _highest(merits[is_beam], "spoken", "tim"),
            "rerank": _highest(merits[is_beam], "spoken", "pooled"),
        }
    else:
        scores = with_columns(candidates, by)[by][is_beam]
        if not pd.api.types.is_numeric_dtype(scores) or scores.isna().any():
            raise RegnbError(f"The column {by!r} must hold a number for every candidate.")
        picks = {by: _highest(candidates[is_beam], by)}
    chosen = [(system, rows[m]) for m in candidates["mention"].unique() for system, rows in picks.items() if m in rows]
    choices = candidates.loc[[row for _, row in chosen]].reset_index(drop=True)
    choices.insert(1, "system", [system for system, _ in chosen])
    return choices


def _highest(candidates: pd.DataFrame, *columns: str) -> dict[str, int]:
    """Each mention's best row. An earlier column outranks a later one, and ties go to the likelier candidate."""
    best = candidates.sort_values([*columns, "logprob"], ascending=False, kind="stable").drop_duplicates("mention")
    return dict(zip(best["mention"], best.index, strict=True))


def _beams(speaker: Speaker, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
    """A speaker of the user's may give plain text for a candidate, or for a beam of one."""
    beams = _each(speaker.propose(mentions, width), len(mentions), "The speaker", "lists of candidates")
    beams = [[beam] if isinstance(beam, str | Candidate) else beam or [] for beam in beams]
    return [[Candidate(each) if isinstance(each, str) else each for each in beam] for beam in beams]


def _each(answers: Any, count: int, who: str, what: str) -> list[Any]:
    answers = list(answers) if isinstance(answers, Iterable) and not isinstance(answers, str) else []
    if len(answers) != count:
        raise RegnbError(f"{who} must give a list of {count} {what}, one for each mention. It gave {len(answers)}.")
    return answers
