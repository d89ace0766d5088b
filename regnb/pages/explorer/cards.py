"""What the explorer knows about one mention, whether it is a corpus's or typed into a notebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from regnb.corpus import SAMPLE, Dialogue, Mention, Message, Picture
from regnb.corpus.files import tidy
from regnb.corpus.forms import is_bare
from regnb.corpus.pictures import read_pictures
from regnb.errors import RegnbError
from regnb.method.pipeline import rerank, select
from regnb.metrics import retrieval
from regnb.records.mentions import look_up

MAX_SHOWN = 20
CANDIDATES = ("decoding", "rank", "logprob", "description", "logits", "target")


@dataclass(frozen=True)
class Row:
    """An expression. Whatever the table does not say is None."""

    expression: str
    description: str
    systems: list[str]
    """Those that chose it."""
    in_beam: bool
    logprob: float | None
    heard: Picture | None
    """The picture that the listener takes it for."""
    right: bool | None
    tim: float | None
    itm: float | None
    pooled: float | None

    @property
    def pronoun(self) -> bool:
        return is_bare(self.expression)


@dataclass(frozen=True)
class Card:
    mention: Mention
    rows: list[Row]
    grader: str
    """Who says what is right: the listener or, in a table without its scores, the judge."""

    @property
    def pictures(self) -> list[Picture]:
        """The pictures in play or, of too many, the target, those that the listener picks and the first few."""
        wanted = [self.mention.target, *(row.heard for row in self.rows), *self.mention.context]
        shown = set(list(dict.fromkeys(filter(None, wanted)))[:MAX_SHOWN])
        return [picture for picture in self.mention.context if picture in shown]


def make_cards(table: pd.DataFrame, mentions: Sequence[Mention], weight: float) -> list[Card]:
    """A card for each mention in a table. Rows without a `system` are candidates, among which the paper's choose."""
    needed = ("mention", "expression", *(() if "system" in table else CANDIDATES))
    if absent := [name for name in needed if name not in table]:
        raise RegnbError(f"The table has no column {absent[0]!r}. Give choices, or candidates after `listen`.")
    owners = look_up(mentions, table)
    for mention, logits in zip(owners, table.get("logits", ()), strict=False):
        if np.ndim(logits) and len(logits) != len(mention.context):
            raise RegnbError(
                f"The table scores {len(logits)} pictures at mention {mention.id}, but {len(mention.context)} are in "
                "play. Give the corpus and pictures that the table was made from."
            )
    table = table.reset_index(drop=True)
    said = table["system"].notna() if "system" in table else pd.Series(False, table.index)
    choices, candidates = table[said], table[~said].drop(columns="system", errors="ignore")
    parts = [choices.assign(systems=[[str(system)] for system in choices.get("system", ())], in_beam=False)]
    if len(candidates):
        chosen = select(candidates.assign(row=candidates.index), weight).groupby("row")["system"].agg(list)
        systems = [chosen.get(row, []) for row in candidates.index]
        parts.append(rerank(candidates, weight).assign(systems=systems, in_beam=candidates["decoding"] == "beam"))
    table = pd.concat([part for part in parts if len(part)]).sort_index()

    grader = "judge" if "judge_accuracy" in table and not {"accuracy", "logits"} & set(table) else "listener"
    table = table.rename(columns={"judge_accuracy": "accuracy"}) if grader == "judge" else table
    rows = defaultdict(list)
    for mention, record in zip(owners, table.to_dict("records"), strict=True):
        known = {name: value for name, value in record.items() if np.ndim(value) or not pd.isna(value)}
        rows[mention].append(_row(mention, known))
    return [Card(mention, own, grader) for mention, own in rows.items()]


def _row(mention: Mention, known: dict[str, Any]) -> Row:
    expression, description = known.get("expression", ""), known.get("description", "")
    heard, tim, right = None, None, bool(known["accuracy"]) if "accuracy" in known else None
    if "logits" in known:
        logits, target = np.asarray(known["logits"], dtype=float), mention.context.index(mention.target)
        tim, right = float(softmax(logits)[target]), False
        # As in `score`, silence is a miss and a tie counts against the target.
        if expression.strip() and description.strip():
            right = bool(retrieval(logits, target)["accuracy"])
            heard = mention.context[max(range(len(logits)), key=lambda place: (logits[place], place != target))]
    # A greedy expression has no rivals, so its ITM says nothing.
    rivalled = {} if known.get("decoding") == "greedy" else known
    scores = {"tim": tim, "itm": rivalled.get("itm"), "pooled": rivalled.get("pooled")}
    return Row(
        expression, description, known["systems"], known["in_beam"], known.get("logprob"), heard, right, **scores
    )


def typed_mention(dialogue: str, target: str, in_play: Sequence[str] = (), pictures: str | Path = "") -> Mention:
    """A mention of `target` at the very end of lines such as "Ann: I like". `pictures` defaults to the sample's."""
    folder = Path(pictures).expanduser() if pictures else SAMPLE.parent / "pictures"
    by_id = read_pictures(folder)
    names = list(dict.fromkeys(map(tidy, [*(in_play or by_id), target])))
    if unknown := [name for name in names if name not in by_id]:
        raise RegnbError(f"There is no picture {unknown[0]!r} in {folder}. It has {', '.join(list(by_id)[:30])}.")
    context = tuple(by_id[name] for name in names)

    messages = []
    for line in filter(None, map(tidy, dialogue.splitlines())):
        speaker, colon, text = line.partition(":")
        if not (colon and speaker):
            raise RegnbError(f"The line {line!r} does not start with a speaker's name and a colon.")
        messages.append(Message(speaker.strip(), text.strip(), context=context))
    if not messages:
        raise RegnbError('The dialogue is empty. Type at least a speaker, such as "A:".')
    end = len(messages[-1].text)
    return Mention(Dialogue("typed", "typed", tuple(messages)), len(messages) - 1, 1, end, end, (by_id[tidy(target)],))
