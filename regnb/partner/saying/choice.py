"""Choosing the words for a picture: proposers fill one table of candidates, and one fitted ranker chooses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from regnb.corpus import Picture
from regnb.models.choice import Cues, stacked, weigh
from regnb.partner.english import DETERMINED, content, gloss, split
from regnb.partner.saying.candidates import Proposal, Slot, describing, pointing, recalling, renaming
from regnb.partner.saying.pronouns import plural_pronoun

# A look takes seconds, so it waits until no candidate so far is found with this chance.
LOOK, LOOK_CLOSER = 0.7, 0.5
NEWCOMER = 0.3  # the share of the bare words' chance from which new pictures contest a name
RIVAL = 2.0  # the log-odds that a picture gains once it has been taken for the target


class Choice(NamedTuple):
    expression: str
    source: str
    """ "pronoun", "name", "detail", "experience" or "group"."""
    chance: float
    """That the partner itself would find the picture from these words."""


class Row(NamedTuple):
    choice: Choice
    cues: dict[str, float]
    found: bool
    """Whether no other picture is likelier."""
    contested: bool
    """Whether the bare words also fit a picture that has come since the target was last named."""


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
    """The candidates that break none of `_demands`, or else the fewest."""
    rows = _rows(slot, [*pointing(slot), *renaming(slot), *recalling(slot)])
    demands = _demands(slot)

    def suffices(chance: float) -> bool:
        return any(row.choice.chance >= chance and all(demand(row) for demand in demands) for row in rows)

    # Where the two sides see different pictures, a name that we only guessed at is often another picture's.
    named = any(name.known or not slot.hearer.memory.apart for name in slot.names)
    if not (named and suffices(LOOK)):
        rows += _rows(slot, describing(slot))
    if not suffices(LOOK_CLOSER):
        rows += _rows(slot, describing(slot, closer=True))
    rows = list({row.choice.expression: row for row in reversed(rows)}.values())[::-1]
    for demand in demands:
        rows = list(filter(demand, rows)) or rows
    return rows


def cues_of(rows: Sequence[Row]) -> Cues:
    return stacked([row.cues for row in rows])


def _demands(slot: Slot) -> list[Callable[[Row], object]]:
    """In the order of their importance."""
    hearer, target = slot.hearer, slot.target
    untrue, balance = hearer.memory.untrue.get(slot.place, frozenset()), hearer.experience.of(target).balance
    return [
        lambda row: not content(row.choice.expression) & untrue,
        lambda row: not slot.miss.tried or content(row.choice.expression) - slot.miss.tried,
        lambda row: balance[content(row.choice.expression)] >= 0,
        lambda row: not (slot.alone and _is_shared_subject(row)),
        lambda row: row.found,
        lambda row: not row.contested,
        lambda row: slot.offered.get(row.choice.expression, (target.id,)) == (target.id,),
    ]


def _is_shared_subject(row: Row) -> bool:
    """Among people, "the person" tells nothing, whichever of them the listener happens to favour."""
    alone = "detail: kind = subject" in row.cues and len(content(row.choice.expression)) == 1
    return alone and row.cues["detail: true of a rival"] > 0.5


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
        chances, length = softmax(heard.scores + among), len(split(words)) / 4
        cues = {source: 1.0, f"{source}, {setting}": 1.0} | {f"{source}: {name}": float(v) for name, v in own.items()}
        cues |= {"found": np.log(chances[slot.place] + 0.01), f"words, {setting}, {source}": length}
        cues |= {"words, once a name has worked": length * worked, "words, squared": length**2}
        contested = False
        if heard.affirmed:
            fits = softmax(np.append(0, 50 * memory.vectors @ heard.affirmed.vector) + among)
            bare, contested = fits[slot.place], fits[known + 1 :].sum() > NEWCOMER
            cues |= {"found bare": np.log(bare + 0.01), f"found bare, {source}": bare}
            cues |= {f"keeps its head, {setting}": float(own.get("keeps its head", 0))}
        choice = Choice(words, source, float(chances[slot.place]))
        rows.append(Row(choice, cues, chances.argmax() == slot.place, contested))
    return rows
