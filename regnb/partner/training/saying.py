"""Fitting the ranker. It learns to prefer the candidates with the most merit: found, true, like people's, and brief."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import softmax

from regnb.corpus import Picture, is_bare
from regnb.corpus.folds import spread
from regnb.metrics import rouge_l
from regnb.models.choice import Cues, Weights, fit
from regnb.partner.conversation import Conversation
from regnb.partner.english import content
from regnb.partner.hearing.hearer import Hearer
from regnb.partner.memory.events import Outcome
from regnb.partner.memory.experience import Experience
from regnb.partner.memory.state import Memory
from regnb.partner.models.parts import Parts
from regnb.partner.saying.candidates import Slot
from regnb.partner.saying.choice import Row, cues_of, table
from regnb.partner.saying.details import Detail, Sight
from regnb.partner.training.hearing import played
from regnb.partner.training.staging import Board, Script, Stage
from regnb.progress import progress

VERDICTS = Path(__file__).parent / "verdicts.jsonl"
"""Model-labelled: whether each candidate for the hardest training boards is true and natural, and what else it fits."""
WORDING = {"fine": 1.0, "odd": 0.3, "untrue": 0.0}
WORD_COST, WORD_COST_ONCE_AGREED = 0.02, 0.07
SHARPNESS, PENALTY = 8.0, 0.3

Lesson = tuple[Cues, np.ndarray]


class Glimpses(Sight):
    """Looks only at some pictures, since a look at every training picture would take half an hour."""

    def __init__(self, parts: Parts, allowed: Sequence[Picture]) -> None:
        super().__init__(parts)
        self._allowed = set(allowed)

    def details(self, pictures: Sequence[Picture], closer: bool = False) -> list[list[Detail]]:
        looked = [picture for picture in pictures if picture in self._allowed]
        found = dict(zip(looked, super().details(looked), strict=True))
        return [found.get(picture, []) for picture in pictures]

    def truths(self, details: Sequence[Detail], pictures: Sequence[Picture]) -> np.ndarray:
        return super().truths(details, [picture for picture in pictures if picture in self._allowed])


def fit_ranker(lessons: Sequence[Lesson]) -> Weights:
    return fit([(cues, softmax(SHARPNESS * merits)) for cues, merits in lessons if len(merits) > 1], PENALTY)


def first_slots(parts: Parts, sight: Sight, board: Board, experience: Experience | None = None) -> Iterator[Slot]:
    """Each picture's first mention on the board, and beside each one or two of the others."""
    for size in range(len(board), 1, -1):
        for shown in combinations(board, size):
            hearer = Hearer(parts, {p.id: p for p in shown}, Memory("shared"), experience or Experience())
            conversation = Conversation(hearer, sight)
            conversation.show(shown)
            yield from (conversation.slot(picture, "" if size % 2 == 0 else "I pick") for picture in shown)


def labelled_lessons(parts: Parts, sight: Sight, linked: Stage) -> Iterator[Lesson]:
    """First mentions, by the verdicts. Other people's words count as fine, and are found as the crowd finds them."""
    rows = map(json.loads, VERDICTS.read_text(encoding="utf-8").splitlines())
    verdicts = {(row["picture"], content(row["words"])): row for row in rows}
    for board in linked.hardest_boards():
        crowd, earlier = linked.experience(board, 100), linked.experience(board, linked.chooser.choice((3, 8, 24)))
        slots = list(first_slots(parts, sight, board))
        for slot in [*slots[: len(board)] * 2, *slots, *spread(list(first_slots(parts, sight, board, earlier)), 8)]:
            playing, rows_, merits = {p.id for p in slot.hearer.memory.playing()}, [], []
            for row in table(slot):
                if verdict := verdicts.get((slot.target.id, content(row.choice.expression))):
                    found = 1 / (1 + len(playing & set(verdict["also"])))
                    merits.append(WORDING[verdict["wording"]] * found + 0.3 * (verdict["wording"] != "untrue"))
                elif row.choice.source == "experience":
                    merits.append(_found(crowd, slot, row) + 0.3)
                else:
                    continue
                rows_.append(row)
            yield cues_of(rows_), np.array(merits) - WORD_COST * _lengths(rows_)


def imitated_lessons(parts: Parts, sight: Sight, scripts: Sequence[Script], crowd: Experience) -> Iterator[Lesson]:
    """Our own side's mentions, by their overlap with what the person said, and by whether the crowd finds them."""
    with progress("Ranker: training", len(scripts)) as bar:
        for script in scripts:
            last: tuple[str, ...] = ()
            for conversation, step in played(script, Hearer(parts, {}, Memory(script.view)), sight):
                turn, agreed = step.turn, any(isinstance(event, Outcome) for event in step.after)
                for span, meant in turn.links.items():
                    target = next((picture for picture in turn.pictures if (picture.id,) == meant), None)
                    if target and (turn.ours or agreed):
                        slot = replace(conversation.slot(target, turn.text[: span.start]), alone=agreed)
                        rows, said = table(slot), turn.text[span.start : span.end]
                        merits = [
                            is_bare(said) + (last == meant)
                            if row.choice.source == "pronoun"
                            else rouge_l(row.choice.expression, said) + _found(crowd, slot, row)
                            for row in rows
                        ]
                        cost = WORD_COST_ONCE_AGREED if len(slot.names) + agreed > 1 else WORD_COST
                        yield cues_of(rows), np.array(merits) - cost * _lengths(rows)
                    last = meant
            bar.update()


def _found(crowd: Experience, slot: Slot, row: Row) -> float:
    """The chance that somebody who knows all that people have said of these pictures finds the target."""
    playing, words = slot.hearer.memory.playing(), content(row.choice.expression)
    odds = crowd.cues(words, playing).get("all words", np.zeros(1 + len(playing)))[1:]
    return float(softmax(odds)[playing.index(slot.target)])


def _lengths(rows: Sequence[Row]) -> np.ndarray:
    return np.array([len(row.choice.expression.split()) for row in rows])
