"""Choosing the words for a picture: one table of candidates, and one fitted choice among them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from regnb.corpus import Picture
from regnb.models.choice import GIVEN, Cues, stacked, weigh
from regnb.partner.english import DETERMINED, content, gloss
from regnb.partner.saying.candidates import Proposal, describing, length_of, pointing, recalling, renaming
from regnb.partner.saying.pronouns import plural_pronoun
from regnb.partner.saying.slot import Slot

LOOK = 0.7  # a look takes seconds, so it waits until no name is found with this chance
NEWCOMER = 0.3  # the share of the bare words' chance from which new pictures contest a name
RIVAL = 2.0  # the log-odds that a picture gains once it has been taken for the target
FAILED = -20.0  # the log-odds of words that have failed, which makes them a last resort


class Choice(NamedTuple):
    expression: str
    source: str
    """ "pronoun", "name", "detail", "experience" or "group"."""
    chance: float
    """That the partner itself would find the picture from these words."""


class Row(NamedTuple):
    choice: Choice
    cues: dict[str, float]


def choose(slot: Slot, others: Sequence[Picture] = ()) -> Choice:
    """The words for the slot's target, or for a group of it and the `others`."""
    if not others:
        return ranked(slot)[0][0]
    memory, group = slot.hearer.memory, {slot.target, *others}
    if group == set(memory.group) and not DETERMINED.search(slot.lead):
        return Choice(plural_pronoun(slot.lead), "pronoun", 1.0)
    if group == set(memory.playing()) and not DETERMINED.search(slot.lead):
        return Choice("both" if len(group) == 2 else "all of them", "pronoun", 1.0)
    memory.recent = ()  # a pronoun is no part of a list
    parts = [choose(slot), *(choose(replace(slot, lead="and", target=other)) for other in others)]
    *first, last = (part.expression for part in parts)
    return Choice(f"{', '.join(first)} and {last}", "group", float(np.prod([part.chance for part in parts])))


def ranked(slot: Slot) -> list[tuple[Choice, float]]:
    """The candidates, best first, with the logarithm of each one's share."""
    rows = table(slot)
    scores = log_softmax(weigh(slot.hearer.parts.weights("ranker"), cues_of(rows)))
    return [(rows[n].choice, float(scores[n])) for n in np.argsort(-scores, kind="stable")]


def table(slot: Slot) -> list[Row]:
    rows = _rows(slot, [*pointing(slot), *renaming(slot), *recalling(slot)])
    # Where the two sides see different pictures, a name that we only guessed at is often another picture's.
    named = any(name.known or not slot.hearer.memory.apart for name in slot.names)
    if not (named and any(row.choice.chance >= LOOK and not row.cues[GIVEN] for row in rows)):
        rows += _rows(slot, describing(slot))
    distinct: dict[str, Row] = {}
    for row in rows:
        distinct.setdefault(row.choice.expression, row)
    return list(distinct.values())


def cues_of(rows: Sequence[Row]) -> Cues:
    return stacked([row.cues for row in rows])


def _rows(slot: Slot, proposed: Iterable[Proposal]) -> list[Row]:
    """Each is heard twice: by one who followed the conversation, and from the bare words."""
    hearer, memory, rows = slot.hearer, slot.hearer.memory, []
    proposals = list(proposed)
    hearer.parts.listener.prepare([gloss(proposal.words) for proposal in proposals if content(proposal.words)])
    among = np.where(memory.in_play, RIVAL * memory.only(slot.miss.rivals), -np.inf)
    setting = "alone" if slot.alone or not slot.lead.strip() or memory.apart else "in a sentence"
    worked = any(name.standing == "settled" for name in slot.names)
    known = slot.names[-1].among if slot.names else len(memory.seen)
    for words, source, own in proposals:
        heard = hearer.resolve(hearer.read(words, respell=False))
        chances, length = softmax(heard.scores + among), length_of(words) / 4
        cues = {source: 1.0, f"{source}, {setting}": 1.0} | {f"{source}: {name}": float(v) for name, v in own.items()}
        cues |= {f"{source}: found": np.log(chances[slot.place] + 0.01), f"words, {setting}, {source}": length}
        cues |= {"words, once a name has worked": length * worked, "words, squared": length**2}
        failed = slot.has_failed(words)
        # For a detail, this would only repeat `found`, and the fit could then favour another picture's name.
        if heard.affirmed and source != "detail":
            fits = softmax(np.append(0, 50 * memory.vectors @ heard.affirmed.vector) + among)
            cues |= {"found bare": np.log(fits[slot.place] + 0.01), f"found bare, {source}": fits[slot.place]}
            # A name is spent once it also fits a picture that has come into play since.
            failed |= source == "name" and fits[known + 1 :].sum() > NEWCOMER
        rows.append(Row(Choice(words, source, float(chances[slot.place])), cues | {GIVEN: FAILED * failed}))
    return rows
