"""Fitting the ranker. It learns to prefer the candidates with the most merit: found, true, like people's, and brief."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from regnb.corpus import Picture, is_bare
from regnb.metrics import rouge_l
from regnb.models.choice import GIVEN, Cues, Weights, fit, weigh
from regnb.partner.conversation import Conversation
from regnb.partner.english import content, undetermined
from regnb.partner.hearing.hearer import Hearer
from regnb.partner.memory.events import Mentioned, Outcome, Said
from regnb.partner.memory.experience import Experience
from regnb.partner.memory.state import Memory
from regnb.partner.models.parts import Parts
from regnb.partner.saying.candidates import length_of
from regnb.partner.saying.choice import Row, cues_of, table
from regnb.partner.saying.slot import Slot
from regnb.partner.training.hearing import played
from regnb.partner.training.staging import Board, Script
from regnb.progress import progress

WORDING = {"fine": 1.0, "odd": 0.2, "untrue": -0.3}
WORD_COST, WORD_COST_ONCE_AGREED = 0.01, 0.07
SHARPNESS, PENALTY = 8.0, 0.3
AT_FIRST = 0.25  # of the sharpness. With all of it, an untrue phrase counts as no worse than one that fits a rival too

Lesson = tuple[Cues, np.ndarray]


class Judged(NamedTuple):
    """A reader's verdicts on the candidates for one picture of a board."""

    board: Board
    target: Picture
    verdicts: Mapping[str, tuple[str, int]]
    """By its words without an article: one of `WORDING`, and 1 if it fits another picture as well."""


def fit_ranker(lessons: Sequence[Lesson]) -> Weights:
    return fit([(cues, softmax(SHARPNESS * merits)) for cues, merits in lessons if len(merits) > 1], PENALTY)


def game_slot(parts: Parts, board: Board, target: Picture, *earlier: str) -> Slot:
    """A director's turn, after each of the `earlier` words for the target has been understood."""
    conversation = Conversation(Hearer(parts, {picture.id: picture for picture in board}, Memory("shared")))
    conversation.show(board)
    for words in earlier:
        conversation.take(
            Said(words, True), Mentioned(0, len(words), meant=(target.id,)), Outcome(target.id, target.id)
        )
    return replace(conversation.slot(target, ""), alone=True)


def judged_lessons(parts: Parts, judged: Sequence[Judged]) -> Iterator[Lesson]:
    """First mentions, alone and in a sentence, and then the shorter forms of those that were fine."""
    for board, target, verdicts in judged:
        first = game_slot(parts, board, target)
        for slot in (first, replace(first, alone=False, lead="I pick")):
            cues, merits = _by_verdicts(slot, verdicts, WORD_COST)
            yield cues, AT_FIRST * merits
        for row in table(first):
            words = row.choice.expression
            if verdicts.get(undetermined(words)) == ("fine", 0) and _has_shorter(words, verdicts):
                yield _by_verdicts(game_slot(parts, board, target, words), verdicts, WORD_COST_ONCE_AGREED)


def imitated_lessons(parts: Parts, scripts: Sequence[Script], crowd: Experience, weights: Weights) -> Iterator[Lesson]:
    """Our own side's mentions, by their overlap with what the person said, and by whether the crowd finds them.

    Neither tells whether a detail is true, so only the detail that is best by `weights` takes part.
    """
    with progress("Ranker: training", len(scripts)) as bar:
        for script in scripts:
            last: tuple[str, ...] = ()
            for conversation, step in played(script, Hearer(parts, {}, Memory(script.view), script.experience)):
                turn, agreed = step.turn, any(isinstance(event, Outcome) for event in step.after)
                for span, meant in turn.links.items():
                    target = next((picture for picture in turn.pictures if (picture.id,) == meant), None)
                    if target and (turn.ours or agreed):
                        slot = replace(conversation.slot(target, turn.text[: span.start]), alone=agreed)
                        rows, said = _with_one_detail(table(slot), weights), turn.text[span.start : span.end]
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


def _by_verdicts(slot: Slot, verdicts: Mapping[str, tuple[str, int]], cost: float) -> Lesson:
    rows = [row for row in table(slot) if undetermined(row.choice.expression) in verdicts]
    judged = [verdicts[undetermined(row.choice.expression)] for row in rows]
    merits = [min(WORDING[wording], WORDING["odd"] if rivals else 1.0) for wording, rivals in judged]
    return cues_of(rows), np.array(merits) - cost * _lengths(rows)


def _has_shorter(words: str, verdicts: Mapping[str, tuple[str, int]]) -> bool:
    return sum(content(other) < content(words) for other in verdicts) > 1


def _with_one_detail(rows: Sequence[Row], weights: Weights) -> list[Row]:
    ranked = [rows[n] for n in np.argsort(-weigh(weights, cues_of(rows)))]
    details = [_held(row, weights) for row in ranked if row.choice.source == "detail"]
    return [row for row in ranked if row.choice.source != "detail"] + details[:1]


def _held(row: Row, weights: Weights) -> Row:
    """With the detail's own cues as one given score, so that their weights stay as the verdicts made them."""
    own = {name for name in row.cues if name.startswith("detail:")}
    given = row.cues[GIVEN] + sum(weights.get(name, 0.0) * row.cues[name] for name in own)
    return Row(row.choice, {name: value for name, value in row.cues.items() if name not in own} | {GIVEN: given})


def _found(crowd: Experience, slot: Slot, row: Row) -> float:
    """The chance that somebody who knows all that people have said of these pictures finds the target."""
    playing, words = slot.hearer.memory.playing(), content(row.choice.expression)
    odds = crowd.cues(words, playing).get("all words", np.zeros(1 + len(playing)))[1:]
    return float(softmax(odds)[playing.index(slot.target)])


def _lengths(rows: Sequence[Row]) -> np.ndarray:
    return np.array([length_of(row.choice.expression) for row in rows])
